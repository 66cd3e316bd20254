"""Conversion and validation of cycles that a user passes in. Compiled code checks no index."""

import numpy as np
from numpy.typing import ArrayLike

from condwins._numerics.arrays import IntArray
from condwins.errors import InputError
from condwins.models.tables import preserves_margins
from condwins.sampler.graph import build_moves
from condwins.season import Season

MIN_CYCLE_LENGTH = 4


def convert_cycle(name: str, cycle: ArrayLike) -> IntArray:
    """Return the parameter ``name`` as an even number of distinct cell indices."""
    cells = np.asarray(cycle)
    has_shape = cells.ndim == 1 and len(cells) >= MIN_CYCLE_LENGTH and len(cells) % 2 == 0
    has_indices = has_shape and cells.dtype.kind in "iu" and cells.min() >= 0
    if not has_indices or len(np.unique(cells)) < len(cells):
        raise InputError(
            f"{name} must be the distinct indices of a cycle's cells, as in "
            f"ScheduleGraph.cycle_basis, not {cells.tolist()!r:.80}. From a vector of signs, take "
            "the indices of +1 and of -1 alternately."
        )
    return cells.astype(np.int64)


def validate_cycle(name: str, cells: IntArray, season: Season) -> None:
    """Raise InputError unless a step on the cycle ``cells`` preserves the margins of ``season``."""
    cell_count = season.runs.size
    if cells.max() >= cell_count:
        raise InputError(f"{name} has the index {cells.max()}, but there are {cell_count} cells.")
    [move] = build_moves([cells], cell_count)
    if not preserves_margins(move, season):
        raise InputError(
            f"{name}={cells.tolist()!r:.80} is not a cycle of {season.label}: adding and "
            "subtracting a run alternately in these cells changes the margins."
        )
