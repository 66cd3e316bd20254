"""The contract of a user's step function, for every caller of one."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from condwins._numerics.arrays import IntArray

type StepFunction = Callable[[IntArray, np.random.Generator], ArrayLike]
type Table = tuple[int, ...]

MAX_CELL_VALUE = 2**31 - 1  # Draws are stored as int32.


class KernelOutputError(ValueError):
    """A step function returned something other than one integer for each cell."""


def call_step(step: StepFunction, runs: IntArray, rng: np.random.Generator) -> Table:
    """Call ``step`` on a copy of ``runs``, and return the next table.

    Raises:
        KernelOutputError: The result is not a table.
    """
    try:
        result = step(runs.astype(np.int64), rng)
    except Exception as error:
        error.add_note(f"step was called with runs = np.array({runs.tolist()}).")
        raise
    table = parse_table(result, len(runs))
    if table is None:
        raise KernelOutputError(
            f"step must return {len(runs)} integers, one for each cell. For "
            f"runs = {runs.tolist()} it returned {result!r:.200}."
        )
    return table


def parse_table(value: object, cell_count: int) -> Table | None:
    """Convert whole numbers of shape (cell,) or (pair, 2) to a tuple. Return None for all else."""
    try:
        array = np.asarray(value)
        if array.shape not in ((cell_count,), (cell_count // 2, 2)):
            return None
        numbers = tuple(array.ravel().tolist())
        table = numbers if array.dtype.kind == "i" else tuple(map(int, numbers))
    except TypeError, ValueError, OverflowError:
        return None
    is_in_range = min(table) >= -MAX_CELL_VALUE and max(table) <= MAX_CELL_VALUE
    return table if is_in_range and table == numbers else None
