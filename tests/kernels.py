"""Exact transition matrices of correct and buggy kernels, and adapters for checking them."""

from bisect import bisect
from functools import reduce
from itertools import combinations, product

import numpy as np
from scipy.special import gammaln

from condwins import Season, enumerate_tables
from condwins.checks.kernel import run_stages
from condwins.checks.transitions import KernelProbe
from condwins.sampler.enumeration import enumerate_fiber
from condwins.sampler.graph import ScheduleGraph

BUGS = ("no_hastings", "wrong_weight", "missing_moves", "accepted_only", "repair")
CORRECT_KERNELS = ("metropolis", "barker", "gibbs", "scan", "lazy")


def find_moves(fiber):
    """Return every simple cycle of the cell graph, in both directions, shape (move, cell)."""
    incidence = np.hstack(
        [np.eye(len(fiber.teams), dtype=int)[teams] for teams in fiber.cell_teams.T]
    )
    # Two sign vectors, one for each half of the cells, form a move if their margins cancel.
    signs = np.array(list(product((-1, 0, 1), repeat=len(incidence) // 2)))
    left_margins, right_margins = (signs @ half for half in np.split(incidence, 2))
    left, right = np.nonzero(~(left_margins[:, None] + right_margins).any(axis=2))
    moves = np.hstack([signs[left], signs[right]])
    moves = moves[moves.any(axis=1)]
    has_subcycle = (moves @ moves.T == np.abs(moves).sum(axis=1)).sum(axis=1) > 1
    return moves[~has_subcycle]


def fill_diagonal(moves):
    return moves + np.diag(1 - moves.sum(axis=1))


class KernelMatrices:
    """The kernels of chapter 7, and other correct ones, for any small league."""

    def __init__(self, season):
        fiber = enumerate_tables(season, "annis")
        self.fiber = fiber
        self.moves = find_moves(fiber)
        self.state_count = len(fiber)
        # The states, followed by the non-negative tables that need a tie.
        tables = fiber.runs.tolist()
        index_by_table = dict(fiber.state_by_table)
        neighbours = []
        for table in tables:
            neighbours.append([])
            for proposal in map(tuple, (table + self.moves).tolist()):
                if min(proposal) >= 0 and proposal not in index_by_table:
                    index_by_table[proposal] = len(tables)
                    tables.append(list(proposal))
                neighbours[-1].append(index_by_table.get(proposal, -1))
        self.tables, self.neighbours = np.array(tables), np.array(neighbours)
        self.log_factorials = gammaln(self.tables + 1).sum(axis=1)
        self.log_weights = self.tables @ np.log(fiber.cell_games) - self.log_factorials

    def build_proposals(self, is_used=slice(None), size=None):
        size, neighbours = size or self.state_count, self.neighbours[:, is_used]
        proposals = np.zeros((size, size))
        for column in neighbours[:size].T:
            is_valid = (column >= 0) & (column < size)
            proposals[is_valid, column[is_valid]] += 1 / neighbours.shape[1]
        return proposals

    def build_metropolis(self, proposals, log_weights=None, accept=lambda r: np.minimum(1, r)):
        log_weights = (self.log_weights if log_weights is None else log_weights)[: len(proposals)]
        return fill_diagonal(proposals * accept(np.exp(log_weights - log_weights[:, None])))

    def build_gibbs_updates(self):
        """Return the transition matrix of the Gibbs update along each cycle."""
        tables, updates = self.fiber.runs, []
        for move in self.moves[: len(self.moves) // 2]:
            cell = np.abs(move).argmax()
            line_origins = tables - np.outer(tables[:, cell] * move[cell], move)
            lines = np.unique(line_origins, axis=0, return_inverse=True)[1]
            weights = (lines[:, None] == lines) * self.fiber.probability
            updates.append(weights / weights.sum(axis=1, keepdims=True))
        return updates

    def build_matrix(self, name):
        """Return the transition matrix of one of CORRECT_KERNELS or BUGS."""
        proposals = self.build_proposals()
        state_count = self.state_count
        metropolis = self.build_metropolis(proposals)
        match name:
            case "metropolis":
                return metropolis
            case "barker":
                return self.build_metropolis(proposals, accept=lambda ratio: ratio / (1 + ratio))
            case "gibbs":
                return np.mean(self.build_gibbs_updates(), axis=0)
            case "scan":
                return reduce(np.matmul, self.build_gibbs_updates())
            case "lazy":
                return fill_diagonal(0.1 * metropolis)
            case "no_hastings":
                return self.build_metropolis(normalize_rows(proposals))
            case "wrong_weight":
                return self.build_metropolis(proposals, -self.log_factorials)
            case "missing_moves":
                is_basic_move = np.abs(self.moves).sum(axis=1) == 4
                return self.build_metropolis(self.build_proposals(is_basic_move))
            case "accepted_only":
                return fill_diagonal(normalize_rows(metropolis * (1 - np.eye(state_count))))
            case "repair":
                step = self.build_metropolis(self.build_proposals(size=len(self.tables)))
                sweep, ties = np.linalg.matrix_power(step, 5)[:state_count], step[state_count:]
                repair = np.linalg.solve(
                    np.eye(len(ties)) - ties[:, state_count:], ties[:, :state_count]
                )
                return sweep[:, :state_count] + sweep[:, state_count:] @ repair

    def build_bottleneck(self, is_inside, crossing_rate, weight_factor=1):
        """Return Metropolis with the proposals across a cut thinned, and one side reweighted."""
        is_crossing = is_inside[:, None] != is_inside
        proposals = self.build_proposals() * np.where(is_crossing, crossing_rate, 1)
        log_weights = self.log_weights[: self.state_count] + np.log(weight_factor) * is_inside
        return self.build_metropolis(proposals, log_weights)

    def build_blocked(self, is_source, is_destination, rate=0):
        """Return Metropolis with the moves from one mask to another scaled by ``rate``."""
        factors = np.where(np.outer(is_source, is_destination), rate, 1)
        return fill_diagonal(self.build_matrix("metropolis") * factors)

    def select_half(self, values):
        """Return a mask of the states with the lowest ``values``, of probability about 1/2."""
        order = np.argsort(values, stable=True)
        return (self.fiber.probability[order].cumsum() <= 0.5)[np.argsort(order)]

    def select_state(self, probability):
        """Return a mask of the one state whose probability is closest to ``probability``."""
        state = np.abs(np.log(self.fiber.probability / probability)).argmin()
        return np.arange(self.state_count) == state

    def compute_bias(self, matrix):
        """Return the total variation between the target and the limit from the observed table."""
        start = self.fiber.state_by_table[tuple(self.fiber.observed.tolist())]
        power = (matrix + np.eye(len(matrix))) / 2
        for _ in range(36):
            power = normalize_rows(power @ power)
        return np.abs(power[start] - self.fiber.probability).sum() / 2


def normalize_rows(matrix):
    return matrix / matrix.sum(axis=1, keepdims=True).clip(1e-300)


def build_step(fiber, matrix):
    """Return a step function with this transition matrix."""
    successors = [np.flatnonzero(row > 1e-15) for row in matrix]
    thresholds = [
        row[states].cumsum()[:-1].tolist() for row, states in zip(matrix, successors, strict=True)
    ]

    def step(runs, rng):
        state = fiber.state_by_table[tuple(runs.tolist())]
        return fiber.runs[successors[state][bisect(thresholds[state], rng.random())]]

    return step


class MatrixProbe(KernelProbe):
    """Samples all the steps of a round at once, from a transition matrix."""

    def __init__(self, fiber, matrix, seed):
        super().__init__(fiber, None, seed)
        self.cumulative = (matrix * (matrix > 1e-15)).cumsum()

    def compute_destinations(self, starts):
        indices = self.cumulative.searchsorted(starts + self.step_rng.random(len(starts)))
        return indices % len(self.fiber)


def examine_matrix(fiber, matrix, seed=1):
    """Return the findings of ``check_kernel`` for a transition matrix."""
    wins_by_state = fiber.target.compute_expected_wins(fiber.runs)
    return run_stages(MatrixProbe(fiber, matrix, seed), wins_by_state)


def generate_kernels(league_count, max_state_count, seed=1):
    """Return the KernelMatrices of random leagues of three or four teams."""
    rng = np.random.default_rng(seed)
    kernels = []
    while len(kernels) < league_count:
        max_score = rng.integers(2, 7)
        season = Season.from_games(
            [
                (*pair, *rng.choice(max_score + 1, 2, replace=False))
                for pair in combinations("ABCD"[: rng.integers(3, 5)], 2)
                for _ in range(rng.integers(pair[1] != "D", 4))
            ]
        )
        tables = enumerate_fiber(ScheduleGraph(season), limit=max_state_count)
        if tables is not None and len(tables) > 1:
            kernels.append(KernelMatrices(season))
    return kernels
