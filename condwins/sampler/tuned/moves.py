"""Metropolis–Hastings moves along cycles, packed into one array for sequential access."""

from typing import NamedTuple

import numpy as np

from condwins._numerics.arrays import BoolArray, FloatArray, IntArray
from condwins._numerics.elementary import log
from condwins._numerics.jit import jit_inline
from condwins._numerics.rng import draw_bits, draw_integer, draw_uniform
from condwins.models.lookup import CapacityError
from condwins.sampler.graph import get_cycle_signs
from condwins.sampler.tuned.proposals import SlotLookup, build_slot_lookup
from condwins.sampler.tuned.separable import SeparableLookup, sum_separable_deltas

# A move is a header, followed by a cell and its coefficient for each cell of its cycle.
LENGTH, OFFSET, ORIGIN, RADIUS, CELL, COEFFICIENT = range(6)
HEADER_SIZE, BASIC_MOVE_SIZE = CELL, CELL + 8
# The distance to the mode is computed in fixed point, so the reverse move rounds identically.
FRACTION_BITS = 16
RANDOM_WALK_MAX_SD = 3.5
# log(k / 256), which brackets the logarithm of a uniform variate given its first byte.
LOG_GRID = np.array([log(k / 256) for k in range(257)])


class WeightedTable(NamedTuple):
    """A table and the target's log weights, in the form that the inner loop reads.

    Attributes:
        runs: The table.
        log_weights: A symmetric square of side ``size`` for each series length, flattened.
        base_offsets: For each cell, the offset of its square.
        size: The side of a square.
    """

    runs: IntArray
    log_weights: FloatArray
    base_offsets: IntArray
    size: int


def pack_moves(
    cells: IntArray,
    cycle_lengths: IntArray,
    is_random_walk: BoolArray,
    mode: FloatArray,
    precision: FloatArray,
) -> tuple[IntArray, IntArray, SlotLookup]:
    """Encode cycles, concatenated in ``cells``, as an int32 array of moves.

    ``mode`` and ``precision`` define each cell's Gaussian approximation. Cycles for which
    ``is_random_walk`` holds use random-walk proposals; the others use over-relaxation.

    Returns:
        The moves, the offset of each (and of the end), and their slots.
    """
    cycles, first_cells = np.arange(len(cycle_lengths)), cycle_lengths.cumsum() - cycle_lengths
    cycle_index, scale = cycles.repeat(cycle_lengths), 2 << FRACTION_BITS
    cycle_precision = np.bincount(cycle_index, precision[cells])
    coefficients = (scale * precision[cells] / cycle_precision[cycle_index]).astype(int)
    # A step t must change m by exactly −2t, so a cycle's coefficients must sum to exactly 2.
    coefficients[first_cells] += scale - np.bincount(cycle_index, coefficients).astype(int)
    coefficients *= get_cycle_signs(cells)  # Every cycle has an even length.
    offsets = np.bincount(cycle_index, coefficients * mode[cells]).astype(int)
    sds = 1 / np.sqrt(cycle_precision)
    slots, origins, radii = build_slot_lookup(sds)

    starts = np.cumulative_sum(HEADER_SIZE + 2 * cycle_lengths, include_initial=True)
    moves, headers = np.empty(starts[-1], np.int32), starts[:-1]
    moves[headers + LENGTH] = cycle_lengths
    moves[headers + OFFSET] = offsets + (1 << FRACTION_BITS) // 2  # Rounds m to the nearest.
    moves[headers + ORIGIN] = origins
    moves[headers + RADIUS] = np.where(is_random_walk, -np.ceil(RANDOM_WALK_MAX_SD * sds), radii)
    entries = HEADER_SIZE * cycle_index + 2 * np.arange(len(cells))
    moves[entries + CELL], moves[entries + COEFFICIENT] = cells, coefficients
    return moves, starts, slots


@jit_inline
def apply_basic_moves(
    table: WeightedTable,
    separable: SeparableLookup | None,
    moves: IntArray,
    slots: SlotLookup,
    rng_state: IntArray,
) -> int:
    """Try ``moves`` on 4-cycles, one to a row, and return the number accepted.

    Nearly all moves are these. Straight-line code for them is 1.7 times faster.
    """
    accepted_count, runs = 0, table.runs
    for row in range(np.uint64(len(moves))):
        cells = (
            np.uint32(moves[row, CELL]),
            np.uint32(moves[row, CELL + 2]),
            np.uint32(moves[row, CELL + 4]),
            np.uint32(moves[row, CELL + 6]),
        )
        distance, bits = moves[row, OFFSET], draw_bits(rng_state)
        for k in range(4):
            distance -= moves[row, COEFFICIENT + 2 * k] * runs[cells[k]]
        step, log_ratio = _propose_step(
            distance, moves[row, ORIGIN], moves[row, RADIUS], slots, bits, rng_state
        )
        steps, delta = (step, -step, step, -step), np.nan
        if separable is not None:
            delta = sum_separable_deltas(separable, runs, cells, steps)
        if np.isnan(delta):
            delta = _sum_deltas(table, cells, steps)
        mask = draw_acceptance_mask(log_ratio + delta, bits, rng_state)
        for k in range(4):
            runs[cells[k]] += steps[k] & mask
        accepted_count -= mask
    return accepted_count


@jit_inline
def apply_moves(
    table: WeightedTable, moves: IntArray, slots: SlotLookup, rng_state: IntArray, buffer: IntArray
) -> int:
    """Try ``moves`` on cycles of any length, and return the number accepted."""
    accepted_count = start = 0
    while start < len(moves):
        cycle = buffer[: moves[start + LENGTH]]
        distance, bits = moves[start + OFFSET], draw_bits(rng_state)
        for k in range(len(cycle)):
            cycle[k] = moves[start + CELL + 2 * k]
            distance -= moves[start + COEFFICIENT + 2 * k] * table.runs[cycle[k]]
        step, log_ratio = _propose_step(
            distance, moves[start + ORIGIN], moves[start + RADIUS], slots, bits, rng_state
        )
        if is_nonnegative_after(table, cycle, step):
            if draw_acceptance_mask(log_ratio + apply_step(table, cycle, step), bits, rng_state):
                accepted_count += 1
            else:
                revert_step(table.runs, cycle, step)
        start += HEADER_SIZE + 2 * len(cycle)
    return accepted_count


@jit_inline
def _propose_step(
    fixed_point_distance: int,
    origin: int,
    radius: int,
    slots: SlotLookup,
    bits: int,
    rng_state: IntArray,
) -> tuple[int, float]:
    """Return a move's step, and the log of its Hastings ratio."""
    distance = fixed_point_distance >> FRACTION_BITS
    if abs(distance) <= radius:
        index = origin + distance
        first_slot = slots.indptr[np.uint64(index)]
        slot_count = slots.indptr[np.uint64(index + 1)] - first_slot
        partner = slots.partners[np.uint64(first_slot + ((bits >> 15) * slot_count >> 48))]
        log_ratio = slots.log_counts[np.uint64(index)] - slots.log_counts[np.uint64(partner)]
        return (index - partner) >> 1, log_ratio
    # A random walk. It may not enter the range of the slots, which could not reverse it.
    width = -radius if radius < 0 else radius // 2
    step = draw_integer(rng_state, 2 * width + 1) - width
    return step * (abs(distance - 2 * step) > radius), 0.0


@jit_inline
def _sum_deltas(
    table: WeightedTable, cells: tuple[np.uint32, ...], steps: tuple[int, ...]
) -> float:
    """Return the change in log weight from adding ``steps`` to ``cells``, in different pairs."""
    for k in range(len(cells)):
        # As unsigned, a negative value is huge, so one comparison checks both bounds.
        if np.uint64(table.runs[cells[k]] + steps[k]) >= np.uint64(table.size):
            if table.runs[cells[k]] + steps[k] < 0:
                return -np.inf
            raise CapacityError
    delta = 0.0
    for k in range(len(cells)):
        delta += compute_log_weight_delta(table, cells[k], steps[k])
    return delta


@jit_inline
def compute_log_weight_delta(table: WeightedTable, cell: np.uint32, step: int) -> float:
    """Return the change in log weight from adding ``step`` runs to ``cell`` alone."""
    own, other = np.uint64(cell), np.uint64(cell) ^ np.uint64(1)
    index = table.base_offsets[own] + table.size * table.runs[other] + table.runs[own]
    return table.log_weights[np.uint64(index + step)] - table.log_weights[np.uint64(index)]  # type: ignore[no-any-return]


@jit_inline
def draw_acceptance_mask(log_ratio: float, bits: int, rng_state: IntArray) -> int:
    """Return −1 (all bits set) if log(u) ≤ ``log_ratio``, else 0. u starts with a byte of bits."""
    byte = bits & 255
    lower_bound, log_threshold = LOG_GRID[np.uint64(byte)], LOG_GRID[np.uint64(byte + 1)]
    if (log_ratio - lower_bound) * (log_ratio - log_threshold) < 0:  # 1 in 256 needs all of u.
        log_threshold = log((byte + 1 - draw_uniform(rng_state)) / 256)
    # A comparison would compile to a branch, whose mispredictions halve the speed. The arithmetic
    # shift copies the sign of the difference into every bit.
    return int(~(np.float64(log_ratio - log_threshold).view(np.int64) >> 63))


@jit_inline
def is_nonnegative_after(table: WeightedTable, cycle: IntArray, step: int) -> bool:
    """Return whether ``step`` leaves no cell negative. Raise CapacityError if it is too large."""
    min_runs, max_runs = table.size, 0
    for cell in cycle:
        runs = table.runs[cell] + step
        min_runs, max_runs, step = min(min_runs, runs), max(max_runs, runs), -step
    if min_runs >= 0 and max_runs >= table.size:
        raise CapacityError
    return bool(min_runs >= 0)


@jit_inline
def apply_step(table: WeightedTable, cycle: IntArray, step: int) -> float:
    """Add and subtract ``step`` alternately around ``cycle``. Return the change in log weight.

    Cells change one at a time, so the sum is right when both cells of a pair are on the cycle.
    """
    log_weight_delta = 0.0
    for cell in cycle:
        log_weight_delta += compute_log_weight_delta(table, np.uint32(cell), step)
        table.runs[cell] += step
        step = -step
    return log_weight_delta


@jit_inline
def revert_step(runs: IntArray, cycle: IntArray, step: int) -> None:
    """Undo :func:`apply_step`."""
    for cell in cycle:
        runs[cell] -= step
        step = -step
