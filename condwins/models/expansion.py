"""Each team's wins given the margins, by a saddlepoint expansion. Chapter 18 derives it.

The units are tilted so that the margins hold in expectation. One term of an Edgeworth expansion
then corrects for their holding exactly. In the comments, x is a unit's score, f is its first team's
wins, κ is a joint cumulant under the tilt, and A and H are as in ``tilting``.
"""

from typing import NamedTuple

import numpy as np

from condwins._numerics.arrays import FloatArray, IntArray
from condwins.models.distribution import fit_win_distributions
from condwins.models.tilting import Design, find_saddlepoint
from condwins.models.units import Units, compute_moments

ERROR_COEFFICIENT = 0.1


class Expansion(NamedTuple):
    """The terms of the expansion.

    Attributes:
        tilted_wins: For each pair, its first team's mean wins under the tilt.
        correction: For each pair, the change in that mean from conditioning on the margins.
        leverage: For each pair, how much of its two totals the margins determine, from 0 to 2.
        variance: For each team, the variance of its wins given the margins.
    """

    tilted_wins: FloatArray
    correction: FloatArray
    leverage: FloatArray
    variance: FloatArray


class WinApproximation(NamedTuple):
    """Each team's approximate distribution of wins.

    Attributes:
        pmfs: Probabilities, shape (team, wins).
        error: An empirical bound on the error of each team's expected wins.
    """

    pmfs: FloatArray
    error: FloatArray


def expand_wins(pairs: IntArray, runs: IntArray, units: Units) -> Expansion:
    """Return the terms of the expansion. The parameters are those of ``approximate_wins``."""
    design = Design(pairs)
    groups, tilts, means, hessian = find_saddlepoint(design, runs, units)
    inverse_hessian = design.solve_system(hessian, np.eye(len(hessian)))
    precision = design.map_matrix(inverse_hessian)  # C = A H⁻ Aᵀ

    moments = compute_moments(groups, tilts, means, order=3, max_power=2)
    win_mean = moments.get_tensor(0, power=1)
    win_variance = moments.get_tensor(0, power=2) - win_mean**2
    covariance = moments.get_tensor(2)  # κ(x, x)
    skewness = moments.get_tensor(3)  # κ(x, x, x)
    win_covariance = moments.get_tensor(1, power=1)  # κ(f, x)
    win_skewness = (
        moments.get_tensor(2, power=1) - win_mean[:, None, None] * covariance
    )  # κ(f, x, x)

    # Conditioning reduces the variance of each score, and shifts its mean if the margins are skewed.
    contracted_skewness = np.einsum("p,prst,pst->pr", units.counts, skewness, precision)
    tilt_shift = design.map_vector(inverse_hessian @ design.sum_vectors(contracted_skewness))
    variance_term = np.einsum("pst,pst->p", win_skewness, precision)
    mean_term = np.einsum("ps,ps->p", win_covariance, tilt_shift)
    correction = (mean_term - variance_term) / 2

    # The margins explain part of the variance of wins, as the predictors do in a regression.
    pair_covariance = units.counts[:, None] * win_covariance
    margin_covariance = np.zeros((design.node_count // 2, design.node_count))
    for teams, sign in zip(pairs.T, (1, -1), strict=True):
        index = teams[:, None, None], design.nodes
        np.add.at(margin_covariance, index, sign * pair_covariance[:, :, None])
    explained_variance = (margin_covariance @ inverse_hessian * margin_covariance).sum(axis=1)
    tilted_variance = np.bincount(pairs.ravel(), (units.counts * win_variance).repeat(2))
    return Expansion(
        tilted_wins=units.counts * win_mean,
        correction=units.counts * correction,
        leverage=units.counts * np.einsum("pst,pst->p", covariance, precision),
        variance=tilted_variance - explained_variance,
    )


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
    first_wins = (expansion.tilted_wins + expansion.correction).clip(0, units.games)
    wins = np.column_stack([first_wins, units.games - first_wins])
    means = np.bincount(pairs.ravel(), wins.ravel())
    games = np.bincount(pairs.ravel(), units.games.repeat(2)).astype(int)
    pair_errors = ERROR_COEFFICIENT * expansion.leverage**2 / units.games
    error = np.bincount(pairs.ravel(), pair_errors.repeat(2))
    return WinApproximation(fit_win_distributions(games, means, expansion.variance), error)
