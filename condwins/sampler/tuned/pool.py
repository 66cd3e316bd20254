"""Selection of the tuned kernel's 4-cycles. It affects the speed of mixing, never the target.

A move mostly changes its cells with the smallest variance, so uniform 4-cycles would barely
change the longest series. Cycles are therefore added greedily, until every cell reaches a target
decorrelation per sweep: roughly −log of its lag-1 autocorrelation.
"""

import numpy as np

from condwins._numerics.arrays import BoolArray, FloatArray, IntArray
from condwins._numerics.jit import jit, jit_inline
from condwins._numerics.rng import draw_integer
from condwins.sampler.graph import ScheduleGraph
from condwins.sampler.tuned.adjacency import Adjacency, draw_cell

TARGET_DECORRELATION = 1.2
OVERLAP_FACTOR = 0.5
MIN_LONG_CYCLE_MULTIPLIER, MIN_LONG_CYCLE_FRACTION = 2, 0.05
MAX_PASS_COUNT = 12  # The maximum number of cycles added for one cell.
CANDIDATE_COUNT, MAX_ATTEMPT_COUNT = 16, 96
# 1 − the correlation of a move's step: 85% are accepted, and a proposal's correlation is −0.8.
MOVE_DECORRELATION = 0.85 * 1.8


def select_basic_moves(
    adjacency: Adjacency,
    precision: FloatArray,
    multipliers: FloatArray,
    sweep_count: int,
    rng_state: IntArray,
) -> list[tuple[IntArray, BoolArray]]:
    """For each sweep, return 4-cycles, shape (cycle, 4), and a mask of the cells left unmixed.

    Each cell's target is its multiplier times ``TARGET_DECORRELATION``.
    """
    team_count, cells = len(adjacency.indptr) // 2, np.unique(adjacency.cells)
    cell_index = np.full((team_count, team_count), -1, np.int32)
    cell_index[tuple(adjacency.endpoints[cells].T // 2)] = cells
    cycles = np.empty((MAX_PASS_COUNT * len(cells), 4), np.int32)
    sweeps: list[tuple[IntArray, BoolArray]] = []
    for _ in range(sweep_count):
        deficits = TARGET_DECORRELATION * multipliers
        cycle_filters = np.zeros(len(precision), np.int64)
        arguments = adjacency, cell_index, cells, precision, deficits, cycle_filters, rng_state
        count = _fill_sweep(*arguments, cycles)
        sweeps.append((cycles[:count].copy(), deficits > TARGET_DECORRELATION * multipliers / 2))
    return sweeps


def select_long_cycles(
    graph: ScheduleGraph, precision: FloatArray, multipliers: FloatArray
) -> list[IntArray]:
    """Return the cycles of the paper's basis that move a cell with a high multiplier well.

    Every other cell of such a cycle is larger than its free cell. That helps a cell whose few
    4-cycles all have a small cell, which limits their steps.
    """
    return [
        cycle
        for cycle in (graph.cycle_basis if multipliers.max() > MIN_LONG_CYCLE_MULTIPLIER else [])
        if multipliers[cycle[0]] > MIN_LONG_CYCLE_MULTIPLIER
        and precision[cycle[0]] > MIN_LONG_CYCLE_FRACTION * precision[cycle].sum()
    ]


@jit
def _fill_sweep(
    adjacency: Adjacency,
    cell_index: IntArray,
    cells: IntArray,
    precision: FloatArray,
    deficits: FloatArray,
    cycle_filters: IntArray,
    rng_state: IntArray,
    cycles: IntArray,
) -> int:
    """Write 4-cycles to ``cycles`` and reduce ``deficits`` by their effect. Return the count.

    A move partly undoes a recent one with which it shares two cells. To detect that,
    ``cycle_filters`` has a Bloom filter of each cell's cycles, with one bit for each cycle.
    """
    for index in range(len(cells)):  # A Fisher–Yates shuffle.
        other = draw_integer(rng_state, index + 1)
        cells[index], cells[other] = cells[other], cells[index]
    cycle_count = 0
    for visit in range(MAX_PASS_COUNT * len(cells)):
        cell, best_score, candidate_count = cells[visit % len(cells)], 0.0, 0
        for _ in range(MAX_ATTEMPT_COUNT if deficits[cell] > 0 else 0):
            in_row = draw_cell(adjacency, adjacency.endpoints[cell, 0], rng_state)
            in_column = draw_cell(adjacency, adjacency.endpoints[cell, 1], rng_state)
            scorer, opponent = adjacency.endpoints[in_column, 0], adjacency.endpoints[in_row, 1]
            opposite = np.int64(cell_index[scorer // 2, opponent // 2])
            if opposite < 0 or in_row == cell or in_column == cell:
                continue
            candidate, score = (cell, in_column, opposite, in_row), 0.0
            total = precision[cell] + precision[in_column] + precision[opposite] + precision[in_row]
            for member in candidate:
                decorrelation = _estimate_decorrelation(precision[member] / total)
                score += decorrelation * max(deficits[member], 0.0)
            diagonal = cycle_filters[cell] | cycle_filters[opposite]
            if diagonal & (cycle_filters[in_row] | cycle_filters[in_column]):
                is_repeat = cycle_filters[cell] & cycle_filters[opposite] & cycle_filters[in_row]
                score *= 0.0 if is_repeat else OVERLAP_FACTOR
            if score > best_score:
                best_score = score
                for position in range(4):
                    cycles[cycle_count, position] = candidate[position]
            candidate_count += 1
            if candidate_count == CANDIDATE_COUNT:
                break
        if best_score > 0:
            total, bit = 0.0, 1 << draw_integer(rng_state, 63)
            for position in range(4):
                total += precision[cycles[cycle_count, position]]
            for position in range(4):
                member = cycles[cycle_count, position]
                cycle_filters[member] |= bit
                deficits[member] -= _estimate_decorrelation(precision[member] / total)
            cycle_count += 1
    return cycle_count


@jit_inline
def _estimate_decorrelation(precision_fraction: float) -> float:
    """Return the decorrelation of a cell that has this fraction of its cycle's precision."""
    correlation = abs(1 - MOVE_DECORRELATION * precision_fraction)
    return 2 * (1 - correlation) / (1 + correlation)  # A bounded form of −log(correlation).
