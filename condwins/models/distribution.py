"""A distribution of wins with a given mean and variance.

By Bayes' rule, P(k wins | margins) is proportional to P(k wins) P(margins | k wins). The first
factor is nearly binomial. The second is nearly normal, with a mean that is linear in k. So the
product has the form C(games, k) exp(λ₁ k + λ₂ k²), and the mean and the variance determine λ.
"""

import numpy as np

from condwins._numerics.arrays import FloatArray, IntArray

# A mean or a variance at its limit has no finite λ, and takes about 25 iterations.
MAX_ITERATION_COUNT = 100
MOMENT_TOLERANCE = 1e-9
OBJECTIVE_TOLERANCE = 1e-12  # A smaller increase is rounding error.
RIDGE = 1e-13  # If there is only one game, the mean determines the variance.


def fit_win_distributions(games: IntArray, means: FloatArray, variances: FloatArray) -> FloatArray:
    """Return a pmf on 0 … ``games`` for each team, shape (team, wins).

    Args:
        games: Each team's number of games.
        means: The mean of its wins, from 0 to ``games``.
        variances: Their variance. It is clipped between that of the two integers nearest to the
            mean, and that of the binomial.
    """
    binomial_variances = means * (1 - means / games.clip(1))
    variances = variances.clip(means % 1 * (1 - means % 1), binomial_variances)
    deviations = np.arange(games.max() + 1) - means[:, None]
    # The statistics have the shape (team, 2, wins). The fitted pmf gives each a mean of 0.
    statistics = np.stack([deviations, deviations**2 - variances[:, None]], axis=1)
    log_odds = np.log((means + 0.5) / (games - means + 0.5))
    precision_gain = 1 / (variances + 0.1) - 1 / (binomial_variances + 0.1)
    initial_parameters = np.column_stack([log_odds, -precision_gain / 2])
    log_weights = _compute_log_binomials(games) + np.vecmat(initial_parameters, statistics)

    # Newton's method minimises log Σ weights, which is convex in λ.
    log_pmfs = log_weights - _compute_log_sums(log_weights)
    step_sizes = np.ones((len(games), 1))
    for _ in range(MAX_ITERATION_COUNT):
        pmfs = np.exp(log_pmfs)
        gradients = np.matvec(statistics, pmfs)
        if np.abs(gradients).max() < MOMENT_TOLERANCE:
            break
        centred = statistics - gradients[:, :, None]
        hessians = centred * pmfs[:, None] @ centred.mT + RIDGE * np.eye(2)
        steps = -step_sizes * np.linalg.solve(hessians, gradients[:, :, None])[:, :, 0]
        log_weights = log_pmfs + np.vecmat(steps, statistics)
        log_sums = _compute_log_sums(log_weights)
        is_descent = log_sums < OBJECTIVE_TOLERANCE
        log_pmfs = np.where(is_descent, log_weights - log_sums, log_pmfs)
        step_sizes = np.where(is_descent, 1, step_sizes / 2)
    return np.asarray(np.exp(log_pmfs))


def _compute_log_binomials(games: IntArray) -> FloatArray:
    """Return log C(games, k), shape (team, k), which is −inf for k > games."""
    wins = np.arange(games.max())
    ratios = (games[:, None] - wins).clip(0) / (wins + 1)
    with np.errstate(divide="ignore"):
        log_ratios: FloatArray = np.log(ratios)
    return np.cumulative_sum(log_ratios, axis=1, include_initial=True)


def _compute_log_sums(log_weights: FloatArray) -> FloatArray:
    peaks = log_weights.max(axis=1, keepdims=True)
    return np.asarray(peaks + np.log(np.exp(log_weights - peaks).sum(axis=1, keepdims=True)))
