"""Enumeration of the fiber: every feasible table with a small league's margins."""

from collections.abc import Iterator

import numpy as np

from condwins._numerics.arrays import IntArray
from condwins.feasibility import is_feasible
from condwins.sampler.graph import ScheduleGraph

MAX_PARTIAL_TABLES = 100_000
MAX_ELEMENTS_PER_TABLE = 200  # Bounds time and memory when tables have many cells.


def enumerate_fiber(graph: ScheduleGraph, limit: int = MAX_PARTIAL_TABLES) -> IntArray | None:
    """Enumerate the feasible tables, by filling one cell at a time in all partial tables.

    Args:
        graph: The schedule and its margins.
        limit: The maximum number of partial tables.

    Returns:
        The tables, shape (table, cell), or None as soon as they would exceed ``limit``.
    """
    max_element_count = MAX_ELEMENTS_PER_TABLE * max(limit, MAX_PARTIAL_TABLES)
    rows, columns = graph.endpoints.T
    residual_margins = graph.margins.astype(np.int32)[None]  # Shape (partial table, node).
    is_unfilled = graph.support.copy()
    # For each filled cell: each partial table's parent, and its value in that cell.
    history: list[tuple[int, IntArray, IntArray]] = []
    element_count = 0
    for cell in _iterate_cells(graph.season.pairs):
        is_unfilled[cell] = False
        row_runs, column_runs = residual_margins[:, graph.endpoints[cell]].T
        # The cell must take the runs that the rest of its row, or of its column, cannot.
        row_capacity = residual_margins[:, columns[is_unfilled & (rows == rows[cell])]]
        column_capacity = residual_margins[:, rows[is_unfilled & (columns == columns[cell])]]
        min_runs = np.maximum(row_runs - row_capacity.sum(1), column_runs - column_capacity.sum(1))
        min_runs, max_runs = min_runs.clip(0), np.minimum(row_runs, column_runs)
        value_counts = (max_runs * graph.support[cell] - min_runs + 1).clip(0)
        table_count = value_counts.sum()
        element_count += table_count * graph.node_count
        if table_count > limit or max(element_count, table_count * len(rows)) > max_element_count:
            return None

        # Each partial table has one child for each value from min_runs to max_runs: its
        # parent's min_runs, plus its index among that parent's children.
        parents = np.arange(len(value_counts)).repeat(value_counts)
        runs = np.arange(table_count) + (min_runs + value_counts - value_counts.cumsum())[parents]
        if cell % 2:  # This cell completes a pair, whose other cell was filled last.
            feasible = is_feasible(graph.season.games[cell // 2], history[-1][2][parents], runs)
            parents, runs = parents[feasible], runs[feasible]
        residual_margins = residual_margins[parents]
        residual_margins[:, graph.endpoints[cell]] -= runs[:, None]
        history.append((cell, parents, runs))

    fiber = np.empty((len(residual_margins), len(rows)), np.int32)
    ancestors: IntArray = np.arange(len(fiber))
    for cell, parent_indices, values in reversed(history):
        fiber[:, cell], ancestors = values[ancestors], parent_indices[ancestors]
    return fiber


def _iterate_cells(pairs: IntArray) -> Iterator[int]:
    """Yield both cells of each pair, completing the team with the fewest remaining pairs first."""
    is_remaining = np.ones(len(pairs), dtype=bool)
    while is_remaining.any():
        teams, pair_counts = np.unique(pairs[is_remaining], return_counts=True)
        is_next = is_remaining & (pairs == teams[pair_counts.argmin()]).any(axis=1)
        is_remaining &= ~is_next
        yield from np.flatnonzero(is_next.repeat(2)).tolist()
