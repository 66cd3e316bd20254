"""The saddlepoint: the tilt under which every margin has its observed value as its mean.

Each margin is a node, with a parameter θ. Node 2t is team t's runs scored, and node 2t + 1 its runs
allowed. A cell's tilt is the sum of its two nodes' parameters, so a pair's tilts are Aθ for a
matrix A of zeros and ones. Every table with the observed margins gains the same factor, so no tilt
changes the target distribution.
"""

from typing import NamedTuple

import numpy as np

from condwins._numerics.arrays import FloatArray, IntArray
from condwins._numerics.components import find_component_roots
from condwins.errors import ExpansionError
from condwins.models.units import UnitGroup, UnitMoments, Units, compute_moments

# Newton's method stops when the margins' squared Mahalanobis distance from their means is below
# this. A margin at its minimum, such as 0 runs, has no finite θ, and takes about 20 iterations.
MAX_SQUARED_DISTANCE = 1e-9
MAX_ITERATION_COUNT = 100
MAX_TILT_CHANGE = 2.0
OBJECTIVE_TOLERANCE = 1e-12  # A smaller relative increase is rounding error.
MAX_TAIL_RATIO = 1e-6
MAX_SIZE = 1_000
SIZE_STEP = 16  # Sizes are rounded up to a multiple of this, so that few are distinct.
MIN_INVERSE_VARIANCE_RATIO = 0.1


class Design:
    """The matrices A of all pairs, which are stored as the nodes of each cell.

    Args:
        pairs: The two team indices of each pair, shape (pair, 2).

    Attributes:
        nodes: The row node and the column node of each cell, shape (pair, side, 2).
        is_free: Whether each node's θ is a parameter. In each connected component the runs scored
            and allowed have equal sums, so one margin is redundant, and its θ is fixed.
    """

    def __init__(self, pairs: IntArray) -> None:
        self.nodes = np.stack([2 * pairs, 2 * pairs[:, ::-1] + 1], axis=2)
        self.node_count = 2 * int(pairs.max()) + 2
        self.is_free = ~find_component_roots(self.nodes.reshape(-1, 2), self.node_count)
        # Indices into a flat (node, node) matrix, shape (pair, side, side, 2, 2).
        rows = self.nodes[:, :, None, :, None]
        columns = self.nodes[:, None, :, None, :]
        self._entries = rows * self.node_count + columns

    def map_vector(self, per_node: FloatArray) -> FloatArray:
        """Return A x for each pair, shape (pair, 2)."""
        return np.asarray(per_node[self.nodes].sum(axis=2))

    def map_matrix(self, matrix: FloatArray) -> FloatArray:
        """Return A M Aᵀ for each pair, shape (pair, 2, 2)."""
        return np.asarray(matrix.ravel()[self._entries].sum(axis=(3, 4)))

    def sum_vectors(self, per_cell: FloatArray | IntArray) -> FloatArray:
        """Return Σ Aᵀ x over the pairs, shape (node,). For a table, these are its margins."""
        sums = np.bincount(self.nodes.ravel(), per_cell.repeat(2), self.node_count)
        return np.asarray(sums, float)

    def sum_matrices(self, per_pair: FloatArray) -> FloatArray:
        """Return Σ Aᵀ M A over the pairs, shape (node, node)."""
        sums = np.bincount(self._entries.ravel(), per_pair.repeat(4), self.node_count**2)
        return np.asarray(sums, float).reshape(self.node_count, -1)

    def solve_system(self, hessian: FloatArray, right_side: FloatArray) -> FloatArray:
        """Return H⁻ b, which is 0 at each node that is not free."""
        free_block = hessian[np.ix_(self.is_free, self.is_free)]
        solution = np.zeros_like(right_side)
        solution[self.is_free] = np.linalg.solve(free_block, right_side[self.is_free])
        return solution


class Saddlepoint(NamedTuple):
    """The tilted units.

    Attributes:
        groups: The units before the tilt.
        tilts: (s, t) for each pair.
        means: The mean score of one unit of each pair, shape (pair, 2).
        hessian: The covariance matrix of the margins, H = Σ AᵀΣA over all units.
    """

    groups: list[UnitGroup]
    tilts: FloatArray
    means: FloatArray
    hessian: FloatArray


def find_saddlepoint(design: Design, runs: IntArray, units: Units) -> Saddlepoint:
    """Solve for the tilt, with sums over enough scores for the higher ones to be negligible.

    Args:
        design: The schedule.
        runs: The observed table, shape (pair, 2).
        units: The units of its pairs.
    """
    margins = design.sum_vectors(runs)
    parameters = _guess_parameters(design, margins, units)
    sizes = _guess_sizes(design.map_vector(parameters), runs, units)
    while sizes.max() <= MAX_SIZE:
        groups = units.build_groups(SIZE_STEP * np.ceil(sizes / SIZE_STEP).astype(int))
        parameters, moments = _minimize_objective(design, margins, units.counts, groups, parameters)
        if moments.tail_ratio.max() < MAX_TAIL_RATIO:
            tilts = design.map_vector(parameters)
            hessian = _compute_hessian(design, units.counts, moments)
            return Saddlepoint(groups, tilts, moments.get_tensor(1), hessian)
        # A pair that is near the limit may pass it once the others have changed.
        sizes[moments.tail_ratio > MAX_TAIL_RATIO / 100] *= 1.5
    raise ExpansionError(f"it needs scores of over {MAX_SIZE:,} runs")


def _guess_parameters(design: Design, margins: FloatArray, units: Units) -> FloatArray:
    """Return θ from each margin's runs per game, ignoring the opponents' strength."""
    node_games = design.sum_vectors(units.games.repeat(2))
    rates = (margins + 0.5) / (node_games + 0.5)
    league_rate = np.average(rates, weights=node_games)
    # A negative binomial score with the mean m has the tilt log(m / (1 + dispersion × m)).
    tilts = -np.log(1 / rates + units.dispersion)
    league_tilt = -np.log(1 / league_rate + units.dispersion)
    return np.asarray(tilts - league_tilt / 2)


def _guess_sizes(tilts: FloatArray, runs: IntArray, units: Units) -> FloatArray:
    """Return how many scores to sum for each pair: its mean's tail, and its observed score."""
    # The variance of a negative binomial score is this multiple of its mean.
    variance_ratios = 1 / (1 - units.dispersion * np.exp(tilts)).clip(MIN_INVERSE_VARIANCE_RATIO)
    means = (units.games / units.counts)[:, None] * np.exp(tilts) * variance_ratios
    tail_ends = means + 6 * np.sqrt(means * variance_ratios) + 12 * variance_ratios
    observed_ends = runs / units.counts[:, None] + 2
    return np.asarray(np.maximum(tail_ends.clip(max=MAX_SIZE / 2), observed_ends).max(axis=1))


def _minimize_objective(
    design: Design,
    margins: FloatArray,
    counts: IntArray,
    groups: list[UnitGroup],
    parameters: FloatArray,
) -> tuple[FloatArray, UnitMoments]:
    """Minimise the convex function Σ log normalizer − θ · margins, by damped Newton steps."""

    def evaluate_objective(parameters: FloatArray) -> tuple[float, UnitMoments]:
        tilts = design.map_vector(parameters)
        moments = compute_moments(groups, tilts, np.zeros_like(tilts), order=2, max_power=0)
        return float(counts @ moments.log_normalizer - parameters @ margins), moments

    objective, moments = evaluate_objective(parameters)
    tolerance = OBJECTIVE_TOLERANCE * margins.sum()
    for _ in range(MAX_ITERATION_COUNT):
        residuals = margins - design.sum_vectors(counts[:, None] * moments.get_tensor(1))
        step = design.solve_system(_compute_hessian(design, counts, moments), residuals)
        if abs(step @ residuals) < MAX_SQUARED_DISTANCE:
            return parameters, moments
        step /= max(1, np.abs(design.map_vector(step)).max() / MAX_TILT_CHANGE)
        max_objective = objective + tolerance
        objective, moments = evaluate_objective(parameters + step)
        while objective > max_objective:
            step /= 2
            objective, moments = evaluate_objective(parameters + step)
        parameters = parameters + step
    raise ExpansionError(f"Newton's method did not converge in {MAX_ITERATION_COUNT} iterations")


def _compute_hessian(design: Design, counts: IntArray, moments: UnitMoments) -> FloatArray:
    means = moments.get_tensor(1)
    covariances = moments.get_tensor(2) - means[:, :, None] * means[:, None, :]
    return design.sum_matrices(counts[:, None, None] * covariances)
