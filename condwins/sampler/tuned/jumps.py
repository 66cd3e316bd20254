"""Jumps, which cross a barrier of consecutive ties (``sampler/barriers.py``) in one step.

A jump adds or subtracts a fixed move, with a Metropolis test. The move shifts a class of games in
series by many runs. One cycle could return those runs only at a large cost in weight, so the move
is a sum of unit steps on many cycles, each of minimum cost given the earlier ones.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from condwins._numerics.arrays import FloatArray, IntArray
from condwins._numerics.jit import jit_inline
from condwins._numerics.rng import draw_bits, draw_integer
from condwins.models.lookup import CapacityError
from condwins.sampler.barriers import find_series_classes
from condwins.sampler.graph import ScheduleGraph
from condwins.sampler.tuned.moves import (
    WeightedTable,
    compute_log_weight_delta,
    draw_acceptance_mask,
)

MIN_CLASS_SIZE = 3  # Worms and excursions cross the barriers of a smaller class.
MIN_ARC_COST = 1e-6  # Dijkstra's algorithm needs positive costs.


class Jumps(NamedTuple):
    """Moves in compressed sparse row form: each adds its ``steps`` to its ``cells``."""

    indptr: IntArray
    cells: IntArray
    steps: IntArray


def build_jumps(graph: ScheduleGraph, precision: FloatArray) -> Jumps:
    """Return a jump of each size that a barrier may need. ``precision`` is each cell's."""
    # No cell can change by more than its margins.
    max_changes = graph.margins[graph.endpoints].min(axis=1).reshape(-1, 2).sum(axis=1)
    cells, steps = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for pairs, _ in find_series_classes(graph):
        if len(pairs) < MIN_CLASS_SIZE:
            continue
        move = np.zeros(len(precision), np.int64)
        for _ in range(min(len(pairs) + 2, max_changes[pairs].min())):
            _add_min_cost_cycle(graph, precision, pairs[0], move)
            cells.append(np.flatnonzero(move))
            steps.append(move[cells[-1]])
    return Jumps(np.cumsum([*map(len, cells)]), np.concatenate(cells), np.concatenate(steps))


def _add_min_cost_cycle(
    graph: ScheduleGraph, precision: FloatArray, pair: int, move: IntArray
) -> None:
    """Add the cycle that raises a − b of ``pair`` at the minimum cost in Σ precision × move²."""
    # An arc from a cell's row to its column adds a run, and the reverse arc subtracts one.
    cells = np.flatnonzero(graph.movable_cells)
    arcs = np.vstack([graph.endpoints[cells], graph.endpoints[cells, ::-1]])
    arc_cells = np.tile(cells, 2)
    arc_signs = np.repeat([1, -1], len(cells))
    costs = precision[arc_cells] * (2 * arc_signs * move[arc_cells] + 1)
    difference_changes = arc_signs * (arc_cells // 2 == pair) * (1 - 2 * (arc_cells % 2))

    # The cycle is an arc that raises a − b, and the shortest path back that does not lower it.
    is_allowed = difference_changes >= 0
    shape = graph.node_count, graph.node_count
    matrix = csr_array((costs[is_allowed].clip(MIN_ARC_COST), tuple(arcs[is_allowed].T)), shape)
    first_arcs = np.flatnonzero(difference_changes > 0)
    tails, heads = arcs[first_arcs].T
    distances, predecessors = dijkstra(matrix, indices=heads, return_predecessors=True)
    best = np.argmin(costs[first_arcs] + distances[np.arange(len(tails)), tails])

    # For each node of the cycle, record the node before it.
    previous_nodes = np.full(graph.node_count, -1)
    previous_nodes[heads[best]] = node = tails[best]
    while node != heads[best]:
        previous_nodes[node] = predecessors[best, node]
        node = previous_nodes[node]
    is_on_cycle = previous_nodes[arcs[:, 1]] == arcs[:, 0]
    move[arc_cells[is_on_cycle]] += arc_signs[is_on_cycle]


@jit_inline
def apply_jumps(table: WeightedTable, jumps: Jumps, rng_state: IntArray) -> None:
    """Try every jump, in a random direction."""
    for index in range(len(jumps.indptr) - 1):
        cells = jumps.cells[jumps.indptr[index] : jumps.indptr[index + 1]]
        steps = jumps.steps[jumps.indptr[index] : jumps.indptr[index + 1]]
        _apply_jump(table, cells, steps, 2 * draw_integer(rng_state, 2) - 1, rng_state)


@jit_inline
def _apply_jump(
    table: WeightedTable, cells: IntArray, steps: IntArray, sign: int, rng_state: IntArray
) -> None:
    max_runs = 0
    for k in range(len(cells)):
        runs = table.runs[cells[k]] + sign * steps[k]
        if runs < 0:
            return
        max_runs = max(max_runs, runs)
    if max_runs >= table.size:
        raise CapacityError
    log_ratio = 0.0
    for k in range(len(cells)):
        log_ratio += compute_log_weight_delta(table, cells[k], sign * steps[k])
        table.runs[cells[k]] += sign * steps[k]
    if not draw_acceptance_mask(log_ratio, draw_bits(rng_state), rng_state):
        for k in range(len(cells)):
            table.runs[cells[k]] -= sign * steps[k]
