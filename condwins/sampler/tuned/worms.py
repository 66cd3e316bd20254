"""The worm algorithm of statistical physics (Prokof'ev and Svistunov), for sparse schedules.

Such a schedule has only long cycles, and a step on a long cycle is nearly always rejected by one of
its pairs. A worm changes one pair at a time instead. Its *head* is at a team, and adds a *shift*,
some runs scored and some allowed, to one of that team's pairs. That breaks the opponent's margins,
so the head moves to the opponent, with the shift that repairs them in another pair. If the change
is rejected, the head stays and tries another pair. The worm closes, with all margins restored, when
the head is at its first team with its first shift.

Each change is a Metropolis step, and the head chooses uniformly among its team's other pairs. So a
closed path and its reverse satisfy detailed balance. They have the same length, so a limit on the
length preserves it.
"""

from typing import NamedTuple

import numpy as np

from condwins._numerics.arrays import BoolArray, FloatArray, IntArray
from condwins._numerics.jit import jit_inline
from condwins._numerics.rng import draw_bits, draw_integer, draw_uniform
from condwins.models.fitting import IPF_ITERATION_COUNT
from condwins.models.lookup import CapacityError
from condwins.sampler.graph import ScheduleGraph
from condwins.sampler.tuned.adjacency import Adjacency, draw_cell, get_degree
from condwins.sampler.tuned.moves import WeightedTable, draw_acceptance_mask

# The rate reaches its maximum when SATURATION_FRACTION of the cells need worms.
MAX_WORMS_PER_DRAW, SATURATION_FRACTION = 16, 0.25
MAX_STEPS_PER_CELL = 32
MAX_DIFFERENCE = 5  # The maximum change in a run difference from one shift.


class WormPlan(NamedTuple):
    """What a schedule's worms share.

    Attributes:
        adjacency: Teams are its nodes. A team lists its own cell of each pair that can change.
        tilts: For each cell, a log weight per run that keeps an open worm near the cell's mean.
            It is a row's term plus a column's, so it cancels when the worm closes.
        start_teams: The teams at which a worm starts, repeated in proportion to their weight.
        rate: The mean number of worms in a draw.
        max_cell_value: A worm rejects a change from or to a larger value.
    """

    adjacency: Adjacency
    tilts: FloatArray
    start_teams: IntArray
    rate: float
    max_cell_value: int


def plan_worms(
    graph: ScheduleGraph,
    is_unmixed: BoolArray,
    slopes: FloatArray,
    variance: FloatArray,
    max_cell_value: int,
) -> WormPlan:
    """Return a plan for worms that start at the cells which the other moves leave unmixed.

    Args:
        graph: The schedule and its margins.
        is_unmixed: A mask of those cells.
        slopes: The derivative of each cell's log weight, at its mean.
        variance: Each cell's variance.
        max_cell_value: The largest value that a cell is likely to take.
    """
    season = graph.season
    is_movable_pair = graph.movable_cells.reshape(-1, 2).any(axis=1)
    cells = np.flatnonzero(is_movable_pair.repeat(2))
    cells = cells[np.argsort(season.scorer[cells], stable=True)]
    indptr = np.searchsorted(season.scorer[cells], np.arange(len(season.teams) + 1))
    endpoints = np.column_stack([season.scorer, season.opponent])

    # In a low-scoring league, zeros and ties reject most steps even on short cycles.
    needs_worms = (is_unmixed | graph.is_low_scoring) & graph.movable_cells
    return WormPlan(
        adjacency=Adjacency(endpoints, indptr, cells),
        tilts=_fit_tilts(graph, slopes, variance) if needs_worms.any() else np.zeros(len(slopes)),
        start_teams=season.scorer[needs_worms],
        rate=MAX_WORMS_PER_DRAW * min(1.0, float(needs_worms.mean()) / SATURATION_FRACTION),
        max_cell_value=max_cell_value,
    )


def _fit_tilts(graph: ScheduleGraph, slopes: FloatArray, variance: FloatArray) -> FloatArray:
    """Fit −``slopes`` by weighted least squares, alternating between rows and columns."""
    tilts = np.zeros(len(slopes))
    for _ in range(IPF_ITERATION_COUNT):
        for nodes in graph.endpoints.T:
            residual_sums = np.bincount(nodes, variance * (slopes + tilts))
            tilts -= residual_sums[nodes] / np.bincount(nodes, variance)[nodes]
    return tilts


@jit_inline
def run_worms(table: WeightedTable, plan: WormPlan, rng_state: IntArray, path: IntArray) -> None:
    """Run one draw's worms. ``path`` is a buffer, whose length limits a worm's."""
    if plan.rate == 0:
        return
    for _ in range(int(plan.rate + draw_uniform(rng_state))):
        team = plan.start_teams[draw_integer(rng_state, len(plan.start_teams))]
        difference = draw_integer(rng_state, 2 * MAX_DIFFERENCE + 1) - MAX_DIFFERENCE
        # The shift changes the pair's total by at most 3.
        scored = (difference + draw_integer(rng_state, 6) - 2) // 2
        _run_worm(table, plan, team, (scored, scored - difference), rng_state, path)


@jit_inline
def _run_worm(
    table: WeightedTable,
    plan: WormPlan,
    first_team: int,
    first_shift: tuple[int, int],
    rng_state: IntArray,
    path: IntArray,
) -> None:
    """Move a head from ``first_team`` until the worm closes, or restore the table."""
    adjacency, runs = plan.adjacency, table.runs
    scored, allowed = first_shift
    if scored == 0 and allowed == 0:
        return
    cell = draw_cell(adjacency, first_team, rng_state)
    change_count = 0
    for _ in range(len(path)):
        bits = draw_bits(rng_state)
        log_ratio = _compute_log_ratio(table, plan, cell, scored, allowed)
        if draw_acceptance_mask(log_ratio, bits, rng_state):
            runs[cell] += scored
            runs[cell ^ 1] += allowed
            path[change_count] = cell
            change_count += 1
            # The opponent must now score fewer by `allowed`, and allow fewer by `scored`.
            cell ^= 1
            scored, allowed = -allowed, -scored
        team = adjacency.endpoints[cell, 0]
        if team == first_team and (scored, allowed) == first_shift:
            return
        # Draw from all but the team's last cell, which then replaces the current one.
        offset = (bits >> 15) * (get_degree(adjacency, team) - 1) >> 48
        other_cell = adjacency.cells[adjacency.indptr[team] + offset]
        last_cell = adjacency.cells[adjacency.indptr[team + 1] - 1]
        cell = last_cell if other_cell == cell else other_cell
    for index in range(change_count - 1, -1, -1):
        scored, allowed = -allowed, -scored
        runs[path[index]] -= scored
        runs[path[index] ^ 1] -= allowed


@jit_inline
def _compute_log_ratio(
    table: WeightedTable, plan: WormPlan, cell: int, scored: int, allowed: int
) -> float:
    """Return the change in tilted log weight from adding a shift to the pair of ``cell``."""
    old_scored, old_allowed = table.runs[cell], table.runs[cell ^ 1]
    new_scored, new_allowed = old_scored + scored, old_allowed + allowed
    max_runs = max(old_scored, old_allowed, new_scored, new_allowed)
    if min(new_scored, new_allowed) < 0 or max_runs > plan.max_cell_value:
        return -np.inf
    if max_runs >= table.size:
        raise CapacityError
    offset = table.base_offsets[cell]
    old_log_weight = table.log_weights[np.uint64(offset + table.size * old_allowed + old_scored)]
    new_log_weight = table.log_weights[np.uint64(offset + table.size * new_allowed + new_scored)]
    tilt = scored * plan.tilts[cell] + allowed * plan.tilts[cell ^ 1]
    return new_log_weight - old_log_weight + tilt  # type: ignore[no-any-return]
