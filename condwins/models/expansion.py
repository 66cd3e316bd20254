"""Each team's wins given the margins, by a saddlepoint expansion. Chapter 18 derives it.

The units are tilted so that the margins hold in expectation. One term of an Edgeworth expansion
then corrects for their holding exactly. In the comments, x is a unit's score, f is its first team's
wins, κ is a joint cumulant under the tilt, and A and H are as in ``tilting``.
"""

from typing import NamedTuple

import numpy as np

from condwins._numerics.arrays import BoolArray, FloatArray, IntArray
from condwins.errors import ExpansionError
from condwins.models.distribution import fit_win_distributions
from condwins.models.tilting import Design, find_saddlepoint
from condwins.models.units import Units, compute_moments

DIFFERENCE = np.array([1, -1])  # DIFFERENCE · x is a unit's run difference.
LEVERAGE_TOLERANCE = 1e-6
# Each of n single games in series, as along a path of teams, has a leverage of at least 1 − 1/n.
# The ties that they exclude can form a barrier, which no cumulant of one game shows.
MIN_BARRIER_GAMES = 5
HIGH_LEVERAGE = 1 - 1 / MIN_BARRIER_GAMES


class Expansion(NamedTuple):
    """The terms of the expansion.

    Attributes:
        tilted_wins: For each pair, its first team's mean wins under the tilt.
        correction: For each pair, the change in that mean from conditioning on the margins.
        leverage: For each pair, the fraction of its run difference's variance that the margins
            explain. It is 1 if they determine the difference.
        mean_runs: For each pair, both teams' mean runs under the tilt.
        is_exact: Whether each pair is a single game whose winner the margins determine.
        variance: For each team, the variance of its wins given the margins.
    """

    tilted_wins: FloatArray
    correction: FloatArray
    leverage: FloatArray
    mean_runs: FloatArray
    is_exact: BoolArray
    variance: FloatArray


class WinApproximation(NamedTuple):
    """Each team's approximate distribution of wins.

    Attributes:
        pmfs: Probabilities, shape (team, wins).
        error: An empirical bound on the error of each team's expected wins.
    """

    pmfs: FloatArray
    error: FloatArray


def approximate_wins(pairs: IntArray, runs: IntArray, units: Units) -> WinApproximation:
    """Return each team's distribution of wins, given the margins of ``runs``.

    Args:
        pairs: The two team indices of each pair, shape (pair, 2).
        runs: The runs of each side of each pair, with the same shape.
        units: The units of those pairs under a score model.

    Raises:
        ExpansionError: The expansion is not valid for this league.
    """
    expansion = expand_wins(pairs, runs, units)
    pair_errors = bound_errors(expansion, units.games)
    first_wins = (expansion.tilted_wins + expansion.correction).clip(0, units.games)
    means = _sum_by_team(pairs, first_wins, units.games - first_wins)
    games = _sum_by_team(pairs, units.games, units.games).astype(int)
    pmfs = fit_win_distributions(games, means, expansion.variance)
    return WinApproximation(pmfs, _sum_by_team(pairs, pair_errors, pair_errors))


def expand_wins(pairs: IntArray, runs: IntArray, units: Units) -> Expansion:
    """Return the terms of the expansion. The parameters are those of ``approximate_wins``."""
    design = Design(pairs)
    groups, tilts, means, hessian = find_saddlepoint(design, runs, units)
    inverse_hessian = design.solve_system(hessian, np.eye(len(hessian)))
    precision = design.map_matrix(inverse_hessian)  # C = A H⁻ Aᵀ

    moments = compute_moments(groups, tilts, means, order=3, max_power=2)
    covariance = moments.get_tensor(2)  # κ(x, x)
    skewness = moments.get_tensor(3)  # κ(x, x, x)
    win_mean = moments.get_tensor(0, power=1)
    win_variance = moments.get_tensor(0, power=2) - win_mean**2
    win_covariance = moments.get_tensor(1, power=1)  # κ(f, x)
    win_products = moments.get_tensor(2, power=1)
    win_skewness = win_products - win_mean[:, None, None] * covariance  # κ(f, x, x)

    # Conditioning reduces a score's variance. It also shifts its mean, if the margins are skewed.
    contracted_skewness = np.einsum("p,prst,pst->pr", units.counts, skewness, precision)
    tilt_shift = design.map_vector(inverse_hessian @ design.sum_vectors(contracted_skewness))
    variance_term = np.einsum("pst,pst->p", win_skewness, precision)
    mean_term = np.einsum("ps,ps->p", win_covariance, tilt_shift)
    correction = (mean_term - variance_term) / 2

    # If the margins determine a single game's run difference, its winner is the observed one.
    leverage = units.counts * _compute_leverage(covariance, precision)
    is_exact = (units.games == 1) & (leverage > 1 - LEVERAGE_TOLERANCE)
    correction = np.where(is_exact, (runs[:, 0] > runs[:, 1]) - win_mean, correction)

    random_counts = np.where(is_exact, 0, units.counts)
    pair_variance = random_counts * win_variance
    margin_covariance = _sum_covariances(design, pairs, random_counts[:, None] * win_covariance)
    # The margins explain part of the variance of wins, as the predictors do in a regression.
    explained_variance = np.vecdot(margin_covariance @ inverse_hessian, margin_covariance)
    return Expansion(
        tilted_wins=units.counts * win_mean,
        correction=correction * units.counts,
        leverage=leverage,
        mean_runs=units.counts * means.sum(axis=1),
        is_exact=is_exact,
        variance=_sum_by_team(pairs, pair_variance, pair_variance) - explained_variance,
    )


def bound_errors(expansion: Expansion, games: IntArray) -> FloatArray:
    """Return an empirical bound on the error of each pair's wins.

    The correction to a game is of the order of its leverage h, and the next term of the order of
    h². At h = 1 the error can be half a win, so the bound is h² / 2. It is up to twice that if the
    pair has few runs per game, whose distribution is far from normal.

    Raises:
        ExpansionError: So many games have a high leverage that they may form a barrier.
    """
    game_leverage = np.where(expansion.is_exact, 0, expansion.leverage / games)
    high_leverage_count = (game_leverage > HIGH_LEVERAGE).sum()
    if high_leverage_count >= MIN_BARRIER_GAMES:
        raise ExpansionError(
            f"the schedule is so sparse that the teams' totals nearly determine the run difference "
            f"of {high_leverage_count:,} games (limit {MIN_BARRIER_GAMES - 1})"
        )
    low_score_factor = 1 + games / expansion.mean_runs
    return np.asarray(games * game_leverage**2 / 2 * low_score_factor)


def _compute_leverage(covariance: FloatArray, precision: FloatArray) -> FloatArray:
    """Return R² for the regression of one unit's run difference on the margins."""
    difference_covariance = covariance @ DIFFERENCE
    explained = np.vecdot(difference_covariance, np.matvec(precision, difference_covariance))
    return np.asarray(explained / (difference_covariance @ DIFFERENCE))


def _sum_covariances(design: Design, pairs: IntArray, per_pair: FloatArray) -> FloatArray:
    """Return the covariance of each team's wins with each margin, from κ(f, x) of each pair."""
    sums = np.zeros((design.node_count // 2, design.node_count))
    for teams, sign in zip(pairs.T, DIFFERENCE, strict=True):
        np.add.at(sums, (teams[:, None, None], design.nodes), sign * per_pair[:, :, None])
    return sums


def _sum_by_team(
    pairs: IntArray, first_values: FloatArray | IntArray, second_values: FloatArray | IntArray
) -> FloatArray:
    """Return each team's sum, given a value for the first and the second team of each pair."""
    values = np.column_stack([first_values, second_values]).astype(float)
    return np.asarray(np.bincount(pairs.ravel(), values.ravel()), float)
