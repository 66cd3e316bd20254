"""Search for a feasible table by integer programming, which can also prove that none exists."""

from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import sparse
lazy from scipy.optimize import Bounds, LinearConstraint, milp

from condwins._numerics.arrays import BoolArray, IntArray
from condwins.sampler.barriers import compute_min_winning_margins
from condwins.sampler.graph import ScheduleGraph

NODE_LIMIT = 2_000  # A limit on nodes, unlike one on time, gives the same result on any machine.
INFEASIBLE_STATUS = 2


class Condition(NamedTuple):
    """The inequality ``first_weight`` a + ``second_weight`` b ≥ ``threshold`` on a pair's runs."""

    pair: int
    first_weight: int
    second_weight: int
    threshold: int

    def is_met(self, runs: IntArray) -> BoolArray:
        """Return whether each table, shape (..., cell), meets the condition."""
        first_term = self.first_weight * runs[..., 2 * self.pair]
        second_term = self.second_weight * runs[..., 2 * self.pair + 1]
        return np.asarray(first_term + second_term >= self.threshold)


def find_feasible_table(
    graph: ScheduleGraph, reference: IntArray, condition: Condition | None = None
) -> IntArray | Literal["infeasible", "unknown"]:
    """Return a feasible table near ``reference``, which has the margins but may be infeasible.

    Args:
        graph: The schedule and its margins.
        reference: A table, shape (cell,).
        condition: If given, the table must meet it.

    Returns:
        The table; "infeasible" if there is none; or "unknown" if ``NODE_LIMIT`` was reached.
    """
    min_margins = compute_min_winning_margins(graph)
    # Excluding a tie takes a binary variable, so a pair gets one only after it has been tied.
    is_single_game = graph.season.games == 1
    is_constrained = is_single_game & (reference[::2] == reference[1::2])
    while True:
        pairs = np.flatnonzero(is_constrained)
        groups = [
            np.array([[pair, 1, -1, min_margins[pair, 0]], [pair, -1, 1, min_margins[pair, 1]]])
            for pair in pairs
        ]
        if condition is not None:
            groups.append(np.array([condition]))
        runs = _solve_program(graph, reference, groups)
        if isinstance(runs, str):
            return runs
        is_tied = is_single_game & (runs[::2] == runs[1::2])
        if not is_tied.any():
            return runs
        is_constrained |= is_tied | (is_single_game & graph.near_infeasible_pairs)


def _solve_program(
    graph: ScheduleGraph, reference: IntArray, groups: list[IntArray]
) -> IntArray | Literal["infeasible", "unknown"]:
    """Minimise the L1 distance to ``reference``, meeting at least one condition of each group.

    The variables are each cell's increase, each cell's decrease, and an indicator per condition.
    """
    cell_count, cells = len(reference), np.arange(len(reference))
    pairs, first, second, threshold = np.vstack([np.empty((0, 4), int), *groups]).T
    rows, max_runs = np.arange(len(pairs)), graph.margins[graph.endpoints].min(axis=1)

    def build_matrix(
        values: object, indices: tuple[IntArray, IntArray], *shape: int
    ) -> sparse.coo_array:
        return sparse.coo_array((np.broadcast_to(values, indices[0].shape), indices), shape)  # type: ignore[call-overload]

    margins = build_matrix(
        1, (graph.endpoints.ravel(), cells.repeat(2)), graph.node_count, cell_count
    )
    pair_totals = build_matrix(1, (cells // 2, cells), cell_count // 2, cell_count)
    condition_cells = np.column_stack([2 * pairs, 2 * pairs + 1]).ravel()
    weights = np.column_stack([first, second]).ravel()
    forms = build_matrix(weights, (rows.repeat(2), condition_cells), len(rows), cell_count)
    min_forms = forms.minimum(0) @ max_runs
    indicators = build_matrix(min_forms - threshold, (rows, rows), len(rows), len(rows))
    group_index = np.arange(len(groups)).repeat(np.array([*map(len, groups)], int))
    group_sums = build_matrix(1, (group_index, rows), len(groups), len(rows))
    blocks: list[list[Any]] = [
        [margins, -margins, None],
        [pair_totals, -pair_totals, None],
        [forms, -forms, indicators],
        [None, None, group_sums],
    ]
    lower = [
        np.zeros(graph.node_count),
        graph.season.games - pair_totals @ reference,
        min_forms - forms @ reference,
        np.ones(len(groups)),
    ]
    upper = np.where(np.arange(sum(map(len, lower))) < graph.node_count, 0, np.inf)
    max_values = np.concatenate(
        [
            (max_runs - reference) * graph.movable_cells,
            reference * graph.movable_cells,
            np.ones(len(rows)),
        ]
    )
    solution = milp(
        np.arange(len(max_values)) < 2 * cell_count,
        integrality=np.ones(len(max_values), int),
        bounds=Bounds(0, max_values),
        constraints=LinearConstraint(sparse.block_array(blocks), np.concatenate(lower), upper),
        options={"node_limit": NODE_LIMIT, "mip_rel_gap": 1.0},  # Stop at the first solution.
    )
    if solution.x is None:
        return "infeasible" if solution.status == INFEASIBLE_STATUS else "unknown"
    increase, decrease = np.rint(solution.x[: 2 * cell_count]).astype(int).reshape(2, -1)
    return np.asarray(reference + increase - decrease)
