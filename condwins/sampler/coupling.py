"""Two coupled copies of the paper's Gibbs sampler, which run until they meet (chapter 15).

The sampler is written as a function of its random numbers: one uniform for each step. Chain Y uses
chain X's uniforms, after a Metropolis step on them that can take both chains to the same table.
Each chain alone is still the paper's sampler, so the meeting times bound its distance from the
target distribution (Biswas, Jacob and Vanetti, 2019).

Unlike the other compiled samplers, this one uses NumPy's generator and library functions, so two
processors agree only to rounding error.
"""

from math import erfc, exp, sqrt
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import ndtr, ndtri

from condwins._numerics.arrays import FloatArray, IntArray
from condwins._numerics.jit import jit
from condwins.errors import InputError
from condwins.sampler.graph import ScheduleGraph, build_moves
from condwins.season import Season

BLOCK_SWEEPS = 12
LAG_SWEEPS = 2_000
MAX_COST = 4  # A meeting is attempted only below this cost. See compute_gains.


class Scan(NamedTuple):
    """A season's cycles, in the order of a sweep, as arrays that compiled code can read."""

    cells: IntArray  # Cycle k is cells[indptr[k]:indptr[k + 1]].
    indptr: IntArray
    moves: IntArray  # Shape (free cell, cell)
    cell_games: IntArray
    free_cells: IntArray


def build_scan(season: Season) -> Scan:
    """Return the cycles of ``season``, in which every pair must have at least two games."""
    cycles = ScheduleGraph(season).cycle_basis
    if season.games.min() < 2:  # compute_conditional does not exclude a tied single game.
        raise InputError(f"season {season.label} has a pair with 1 game. Each needs at least 2.")
    cells = np.concatenate(cycles)
    indptr = np.cumsum([0, *map(len, cycles)])
    moves = build_moves(cycles, season.runs.size).astype(np.int8)
    return Scan(cells, indptr, moves, season.cell_games, free_cells=cells[indptr[:-1]])


@jit
def compute_conditional(runs: IntArray, k: int, scan: Scan) -> tuple[int, FloatArray]:
    """Return the smallest value of free cell ``k``, and the probabilities of values from it up."""
    cycle = scan.cells[scan.indptr[k] : scan.indptr[k + 1]]
    move = scan.moves[k]
    min_step, max_step = -runs[cycle[0]], runs[cycle[1]]
    for cell in cycle:
        # No cell may become negative.
        if move[cell] > 0:
            min_step = max(min_step, -runs[cell])
        else:
            max_step = min(max_step, runs[cell])
        # A pair needs a run for each game. Its cells are 2p and 2p + 1.
        opposite_cell = cell ^ 1
        slack = runs[cell] + runs[opposite_cell] - scan.cell_games[cell]
        pair_change = move[cell] + move[opposite_cell]
        if pair_change > 0:
            min_step = max(min_step, -(slack // pair_change))
        elif pair_change < 0:
            max_step = min(max_step, slack // -pair_change)

    # Each weight is the previous one times a ratio, which avoids the factorials.
    value_count = max_step - min_step + 1
    numerators, denominators = np.ones(value_count), np.ones(value_count)
    for position in range(0, len(cycle), 2):
        plus_cell, minus_cell = cycle[position], cycle[position + 1]
        plus_runs = float(runs[plus_cell] + min_step)
        minus_runs = float(runs[minus_cell] - min_step)
        games_ratio = scan.cell_games[plus_cell] / scan.cell_games[minus_cell]
        for index in range(value_count):
            numerators[index] *= games_ratio * (minus_runs + 1 - index)
            denominators[index] *= plus_runs + index
    weights = np.ones(value_count)
    total = 1.0
    for index in range(1, value_count):
        weights[index] = weights[index - 1] * (numerators[index] / denominators[index])
        total += weights[index]
    for index in range(value_count):
        weights[index] /= total
    return runs[cycle[0]] + min_step, weights


@jit
def update_cell(runs: IntArray, k: int, uniform: float, scan: Scan) -> tuple[float, float]:
    """Make one Gibbs step on free cell ``k``, in place, by inverting its cumulative distribution.

    Return the new value's probability, and the offset of ``uniform`` in that value's interval.
    """
    min_value, probabilities = compute_conditional(runs, k, scan)
    index = 0
    while uniform >= probabilities[index] and index < len(probabilities) - 1:
        uniform -= probabilities[index]
        index += 1
    step = min_value + index - runs[scan.free_cells[k]]
    for cell in scan.cells[scan.indptr[k] : scan.indptr[k + 1]]:
        runs[cell] += step * scan.moves[k, cell]
    return probabilities[index], uniform


@jit
def run_sweeps(runs: IntArray, uniforms: FloatArray, scan: Scan) -> IntArray:
    """Return the table after one sweep for each row of ``uniforms``, shape (sweep, free cell)."""
    runs = runs.copy()
    for sweep in range(len(uniforms)):
        for k in range(uniforms.shape[1]):
            update_cell(runs, k, uniforms[sweep, k], scan)
    return runs


def compute_precision(season: Season, scan: Scan) -> FloatArray:
    """Return Q. A cell of mean m has variance m, and each cycle is a signed sum of cells."""
    return (scan.moves / ScheduleGraph(season).cell_means) @ scan.moves.T


def compute_gains(precision: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the gains that minimise the expected squared shift, and that cost as a matrix.

    This is a linear-quadratic regulator for the Gaussian approximation, solved backwards from the
    block's last sweep. Its accuracy affects only how often the chains meet.
    """
    scaled = precision / np.sqrt(precision.diagonal())[:, None]
    lower, upper = np.tril(scaled), np.triu(scaled, 1)
    cost = upper.T @ upper
    gains = []
    for _ in range(BLOCK_SWEEPS - 1):
        # Reversing both axes makes the factor lower triangular, with root.T @ root as the product.
        root = cholesky((lower.T @ lower + cost)[::-1, ::-1])[::-1, ::-1]
        cross_term = solve_triangular(root.T, lower.T @ upper)
        row_scales = scaled.diagonal() / root.diagonal()
        gains.append(scaled - (root + cross_term) * row_scales[:, None])
        cost = upper.T @ upper - cross_term.T @ cross_term
    return np.array(gains[::-1]), cost / 2


@jit
def steer_sweeps(
    leader: IntArray, follower: IntArray, normals: FloatArray, gains: FloatArray, scan: Scan
) -> float:
    """Advance both tables in place, shifting ``normals`` for the follower. Return the Jacobian."""
    difference = np.zeros(len(scan.free_cells))
    for k, cell in enumerate(scan.free_cells):
        difference[k] = follower[cell] - leader[cell]
    log_jacobian = 0.0
    for sweep in range(len(normals)):
        for k, cell in enumerate(scan.free_cells):
            normal = normals[sweep, k]
            shift = gains[sweep, k] @ difference
            # erfc(−z / √2) / 2 is the normal distribution function, which turns z into a uniform.
            update_cell(leader, k, erfc(-normal / sqrt(2)) / 2, scan)
            update_cell(follower, k, erfc(-(normal + shift) / sqrt(2)) / 2, scan)
            difference[k] = follower[cell] - leader[cell]
            normals[sweep, k] += shift
            log_jacobian -= normal * shift + shift**2 / 2
    return exp(log_jacobian)


@jit
def match_sweep(leader: IntArray, follower: IntArray, uniforms: FloatArray, scan: Scan) -> float:
    """Change ``uniforms`` so that the follower draws the leader's values. Return the Jacobian."""
    jacobian = 1.0
    for k, cell in enumerate(scan.free_cells):
        leader_probability, offset = update_cell(leader, k, uniforms[k], scan)
        min_value, probabilities = compute_conditional(follower, k, scan)
        index = leader[cell] - min_value
        if not 0 <= index < len(probabilities):
            return 0.0
        probability_ratio = probabilities[index] / leader_probability
        uniforms[k] = probabilities[:index].sum() + probability_ratio * offset
        update_cell(follower, k, uniforms[k], scan)
        jacobian *= probability_ratio
    return jacobian


def propose_uniforms(
    leader: IntArray, follower: IntArray, uniforms: FloatArray, gains: FloatArray, scan: Scan
) -> tuple[FloatArray, float]:
    """Return uniforms that give ``follower`` the final table of ``leader``, and the Jacobian."""
    leader, follower = leader.copy(), follower.copy()
    normals = ndtri(uniforms[:-1])
    last_sweep = uniforms[-1].copy()
    jacobian = steer_sweeps(leader, follower, normals, gains, scan)
    jacobian *= match_sweep(leader, follower, last_sweep, scan)
    return np.vstack([ndtr(normals), last_sweep]), jacobian


def couple_uniforms(
    x: IntArray,
    y: IntArray,
    uniforms: FloatArray,
    gains: FloatArray,
    scan: Scan,
    rng: np.random.Generator,
) -> FloatArray:
    """Return Y's uniforms: one Metropolis step from X's."""
    leader, follower = (x, y) if rng.random() < 0.5 else (y, x)  # The map, or its inverse
    proposal, jacobian = propose_uniforms(leader, follower, uniforms, gains, scan)
    return proposal if rng.random() < jacobian else uniforms


def sample_meeting_sweeps(season: Season, rng: np.random.Generator) -> int:
    """Return the number of sweeps that Y makes before it meets X, which is ``LAG_SWEEPS`` ahead."""
    scan = build_scan(season)
    free_count = len(scan.free_cells)
    gains, cost = compute_gains(compute_precision(season, scan))
    y = season.runs.ravel()
    x = run_sweeps(y, rng.random((LAG_SWEEPS, free_count)), scan)
    sweep_count = 0
    while not np.array_equal(x, y):
        x_uniforms = y_uniforms = rng.random((BLOCK_SWEEPS, free_count))
        difference = (y - x)[scan.free_cells]
        if difference @ cost @ difference < MAX_COST:
            y_uniforms = couple_uniforms(x, y, x_uniforms, gains, scan, rng)
        x = run_sweeps(x, x_uniforms, scan)
        y = run_sweeps(y, y_uniforms, scan)
        sweep_count += BLOCK_SWEEPS
    return sweep_count
