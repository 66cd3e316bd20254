"""Bounds the total variation distance between a kernel's stationary distribution and the target.

The observed transitions estimate the transition matrix, and so the stationary distribution. The
true distance is the error in the probability of one fixed set of states. It is therefore at most
the estimated distance plus the sampling error for that set, and the bound takes the largest
standard error of any set.
"""

from typing import NamedTuple

import numpy as np

from condwins._numerics.arrays import FloatArray
from condwins.checks.transitions import KernelProbe
from condwins.finite.matrices import compute_total_variation

MAX_STATE_COUNT = 2_000  # The cost of inverting the matrix grows with the cube of this.
BOUND_Z = 2.5
# A transition that is expected this many times is unobserved with a probability under 1%.
MAX_UNOBSERVED_COUNT = 5
INITIAL_SET_COUNT = 8
REFINEMENT_COUNT = 6


class DistanceBound(NamedTuple):
    """An upper confidence limit on the distance.

    Attributes:
        distance: The limit, at a confidence of at least 99%.
        relaxation_times: For each start, the approximate number of steps to stationarity.
    """

    distance: float
    relaxation_times: FloatArray


def compute_distance_bound(probe: KernelProbe) -> DistanceBound:
    """Return the bound. The observed transitions must lead from every state to the mode."""
    target = probe.fiber.probability
    transitions = probe.transitions
    matrix = np.zeros((len(target), len(target)))
    matrix[transitions.sources, transitions.destinations] = transitions.probabilities
    fundamental = np.linalg.inv(np.eye(len(target)) - matrix + target)
    stationary = target @ fundamental
    # Entry [x, y] is the sum over t of Pᵗ[x, y] − stationary[y].
    deviations = fundamental - stationary @ fundamental

    estimate = compute_total_variation(stationary, target)
    standard_error = compute_max_standard_error(probe, stationary, deviations)
    # An unobserved transition adds at most its flow times the maximum relaxation time.
    relaxation_times = np.abs(deviations).sum(axis=1) / 2
    max_unobserved_flow = MAX_UNOBSERVED_COUNT / len(probe.target_edges)
    unobserved_effect = max_unobserved_flow * float(relaxation_times.max())
    return DistanceBound(estimate + BOUND_Z * standard_error + unobserved_effect, relaxation_times)


def compute_max_standard_error(
    probe: KernelProbe, stationary: FloatArray, deviations: FloatArray
) -> float:
    """Return the largest standard error that a search finds for the probability of a set.

    For a set with indicator f, ``deviations @ f`` solves the Poisson equation, and its jumps give
    the variance. Replacing a set by the states where that solution is positive leads to the sets
    that the chain leaves most slowly, whose variance is largest.
    """
    transitions = probe.transitions
    solutions = probe.rng.normal(size=(len(stationary), INITIAL_SET_COUNT))
    for _ in range(REFINEMENT_COUNT):
        solutions = deviations @ (solutions > 0)
    jumps = solutions[transitions.destinations] - solutions[transitions.sources]
    weights = (stationary / transitions.start_counts)[transitions.sources]
    variances = (transitions.counts * weights**2) @ jumps**2
    return float(np.sqrt(variances.max()))
