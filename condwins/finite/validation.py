"""Validation of transition matrices and distributions."""

import numpy as np
from numpy.typing import ArrayLike

from condwins._numerics.arrays import FloatArray

ROUNDING_TOLERANCE = 1e-9


def to_transition_matrix(matrix: ArrayLike) -> FloatArray:
    """Return ``matrix`` as floats. Raise ValueError unless it is square and row-stochastic."""
    values = np.asarray(matrix, dtype=np.float64)
    if values.ndim != 2 or values.shape[0] != values.shape[1] or not values.size:
        raise ValueError(f"A transition matrix must be square, not of shape {values.shape}.")
    row_sums, row_minima = values.sum(axis=1), values.min(axis=1)
    is_valid = (np.abs(row_sums - 1) < ROUNDING_TOLERANCE) & (row_minima > -ROUNDING_TOLERANCE)
    if not is_valid.all():
        row = is_valid.argmin()
        raise ValueError(
            f"Each row of a transition matrix must be non-negative and sum to 1. Row {row} has "
            f"the sum {row_sums[row]:.10g} and the minimum {row_minima[row]:.3g}."
        )
    return values


def to_state_values(name: str, values: ArrayLike, state_count: int) -> FloatArray:
    """Return the parameter ``name`` as floats. Raise ValueError unless each state has one."""
    array = np.asarray(values, dtype=np.float64)
    if array.shape != (state_count,):
        raise ValueError(f"{name} must have the shape ({state_count},), not {array.shape}.")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, but it has {array[~np.isfinite(array)][0]}.")
    return array


def to_weights(name: str, values: ArrayLike, state_count: int) -> FloatArray:
    """Like :func:`to_state_values`, for a distribution up to its normalising constant."""
    weights = to_state_values(name, values, state_count)
    if weights.max() <= 0 or weights.min() < -ROUNDING_TOLERANCE * weights.max():
        raise ValueError(
            f"{name} must be non-negative and not all 0, but its minimum is {weights.min():.3g}. "
            "Pass weights, not their logarithms."
        )
    return weights
