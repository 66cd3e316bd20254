"""The bipartite graph of a schedule, whose cycles are the moves that preserve the margins.

Team t has two nodes: 2t for its row of the table (runs scored) and 2t + 1 for its column (runs
allowed). A cell is an edge between a row and a column. Adding and subtracting a run alternately
around a cycle changes no node's total.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from condwins._numerics.arrays import BoolArray, FloatArray, IntArray
from condwins.errors import InputError, validate_type
from condwins.models.fitting import fit_cell_means
from condwins.season import Season

LOW_SCORING_FRACTION = 0.25


class ScheduleGraph:
    """The graph of a season's cells. Its arrays and cycles are computed once, on first use.

    Args:
        season: The season whose schedule and margins define the graph.

    Attributes:
        endpoints: Each cell's row node and column node, shape (cell, 2).
        margins: Each node's total runs.
    """

    def __init__(self, season: Season) -> None:
        validate_type("season", season, Season)
        self.season = season
        self.node_count = 2 * len(season.teams)
        self.endpoints = np.column_stack([2 * season.scorer, 2 * season.opponent + 1])
        runs_scored = season.sum_by_team(season.runs)
        runs_allowed = season.sum_by_team(season.runs[:, ::-1])
        self.margins = np.column_stack([runs_scored, runs_allowed]).ravel()

    @cached_property
    def support(self) -> BoolArray:
        """Whether each cell can be non-zero in a table with these margins.

        Any cell can gain a run (an arc from row to column), and a non-zero cell can lose one (an
        arc back). A cell is in the support if it lies on a directed cycle of such arcs.
        """
        has_runs = self.season.runs.ravel() > 0
        reverse_arcs = self.endpoints[has_runs, ::-1]
        arcs = np.vstack([self.endpoints, reverse_arcs])
        labels = label_components(arcs, self.node_count, directed=True)[self.endpoints]
        return np.asarray(labels[:, 0] == labels[:, 1])

    @cached_property
    def cell_means(self) -> FloatArray:
        """Each cell's mean as games × attack × defence, by iterative proportional fitting."""
        season = self.season
        return fit_cell_means(season.pairs, season.runs, season.cell_games * self.support)

    @cached_property
    def near_infeasible_pairs(self) -> BoolArray:
        """Whether each pair's runs, less 2 standard deviations, are too few for its games."""
        pair_means = self.cell_means.reshape(-1, 2).sum(axis=1)
        return np.asarray(pair_means - 2 * np.sqrt(pair_means) < self.season.games)

    @property
    def is_low_scoring(self) -> bool:
        """Whether more than a quarter of the pairs are ``near_infeasible_pairs``."""
        return bool(self.near_infeasible_pairs.mean() > LOW_SCORING_FRACTION)

    @cached_property
    def constraint_cells(self) -> BoolArray:
        """A spanning forest of the support, whose cells the margins determine from the rest.

        The paper does not say which forest. This one has the largest means, which leaves the other
        cells, the free cells, the widest range of steps.
        """
        descending_cells = np.argsort(-self.cell_means, stable=True)
        cells = descending_cells[: self.support.sum()]  # The others have a mean of 0.
        ranks = np.arange(1.0, len(cells) + 1)
        rows, columns = self.endpoints[cells].T
        matrix = coo_array((ranks, (rows, columns)), shape=(self.node_count, self.node_count))
        forest_ranks = minimum_spanning_tree(matrix.tocsr()).data.astype(int)
        return np.isin(np.arange(len(self.support)), cells[forest_ranks - 1])

    @cached_property
    def cycle_basis(self) -> list[IntArray]:
        """For each free cell, the cycle that it forms with ``constraint_cells``."""
        return self._find_fundamental_cycles(self.constraint_cells)

    @cached_property
    def short_cycle_basis(self) -> list[IntArray]:
        """A cycle basis from a breadth-first forest, whose cycles are short."""
        return self._find_fundamental_cycles(self.support)

    @cached_property
    def movable_cells(self) -> BoolArray:
        """Whether each cell lies on a cycle. The margins fix every other cell."""
        cells = np.concatenate([[], *self.short_cycle_basis])
        return np.isin(np.arange(len(self.support)), cells)

    @property
    def factors(self) -> list[ScheduleGraph]:
        """The subgraph of each independent factor of the target distribution.

        Two pairs are dependent only if a cycle passes through both, or through a chain of pairs
        between them. All pairs with no movable cell form one factor, which has one table.
        """
        cycles = self.short_cycle_basis
        cells = np.concatenate([np.empty(0, int), *cycles])
        free_cells = np.array([cycle[0] for cycle in cycles], int)
        cycle_lengths = np.array([len(cycle) for cycle in cycles], int)
        pair_edges = np.column_stack([free_cells.repeat(cycle_lengths), cells]) // 2
        labels = label_components(pair_edges, len(self.season.pairs))
        is_movable_pair = self.movable_cells.reshape(-1, 2).any(axis=1)
        labels[~is_movable_pair] = -1
        return self._split_pairs(labels)

    @property
    def components(self) -> list[ScheduleGraph]:
        """The subgraph of each connected component of the schedule."""
        pairs = self.season.pairs
        team_labels = label_components(pairs, len(self.season.teams))
        return self._split_pairs(team_labels[pairs[:, 0]])

    def build_cycle_basis(self, forest_cells: BoolArray) -> list[IntArray]:
        """Return the fundamental cycle of each cell of the support outside a spanning forest.

        Args:
            forest_cells: A mask of cells that span the support. If they contain cycles, the forest
                is a breadth-first one within them.

        Returns:
            Each cycle as its cells in order, starting with the cell outside the forest.
        """
        self._validate_forest(np.asarray(forest_cells))
        return self._find_fundamental_cycles(forest_cells)

    def _find_fundamental_cycles(self, forest_cells: BoolArray) -> list[IntArray]:
        endpoints = self.endpoints.tolist()
        neighbours: list[list[tuple[int, int]]] = [[] for _ in range(self.node_count)]
        for cell in np.flatnonzero(forest_cells).tolist():
            row, column = endpoints[cell]
            neighbours[row].append((column, cell))
            neighbours[column].append((row, cell))

        # Breadth-first search records the cells on the path from the root to each node.
        paths: dict[int, list[int]] = {}
        for root in range(self.node_count):
            if root in paths:
                continue
            paths[root] = []
            queue = [root]
            for node in queue:
                for neighbour, cell in neighbours[node]:
                    if neighbour not in paths:
                        paths[neighbour] = [*paths[node], cell]
                        queue.append(neighbour)

        cycles = []
        for cell in np.flatnonzero(self.support).tolist():
            row_path, column_path = (paths[node] for node in endpoints[cell])
            is_in_forest = cell in row_path[-1:] + column_path[-1:]
            if is_in_forest:
                continue
            # The cycle goes from the column up to the lowest common ancestor, and down to the row.
            common_length = len(set(row_path) & set(column_path))
            ascent = reversed(column_path[common_length:])
            descent = row_path[common_length:]
            cycles.append(np.array([cell, *ascent, *descent]))
        return cycles

    def _validate_forest(self, forest_cells: BoolArray) -> None:
        if forest_cells.shape != self.support.shape or not np.isin(forest_cells, [0, 1]).all():
            raise InputError(f"forest_cells must be a mask of {len(self.support)} cells.")
        labels = label_components(self.endpoints[forest_cells > 0], self.node_count)
        row_labels, column_labels = labels[self.endpoints[self.support]].T
        if (row_labels != column_labels).any():
            raise InputError("forest_cells must connect the row and the column of every cell.")

    def _split_pairs(self, labels: IntArray) -> list[ScheduleGraph]:
        if labels.min() == labels.max():
            return [self]
        return [ScheduleGraph(self.season.select_pairs(labels == k)) for k in np.unique(labels)]


def get_cycle_signs(cycle: IntArray) -> IntArray:
    """Return +1, −1, +1, …: the change in each cell of ``cycle`` when its first gains a run."""
    return 1 - 2 * (np.arange(len(cycle)) % 2)


def build_moves(cycles: Sequence[ArrayLike], cell_count: int) -> IntArray:
    """Return each cycle as a vector of +1, −1 and 0, shape (cycle, cell).

    Args:
        cycles: The cell indices of each cycle, in order.
        cell_count: The length of a table.
    """
    moves = np.zeros((len(cycles), cell_count), np.int64)
    for move, cycle in zip(moves, map(np.asarray, cycles), strict=True):
        move[cycle] = get_cycle_signs(cycle)
    return moves


def label_components(edges: IntArray, node_count: int, *, directed: bool = False) -> IntArray:
    """Return a label for each node, equal for nodes that can reach each other along ``edges``."""
    matrix = coo_array((np.ones(len(edges)), tuple(edges.T)), shape=(node_count, node_count))
    return connected_components(matrix, directed=directed, connection="strong")[1]
