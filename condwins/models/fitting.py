"""Each cell's mean under quasi-independence, by iterative proportional fitting."""

import numpy as np

from condwins._numerics.arrays import FloatArray, IntArray

IPF_ITERATION_COUNT = 50


def fit_cell_means(pairs: IntArray, runs: IntArray, cell_games: IntArray) -> FloatArray:
    """Return games × attack × defence for each cell, with the margins of ``runs``.

    This converges to the Poisson maximum-likelihood estimate.

    Args:
        pairs: The two team indices of each pair, shape (pair, 2).
        runs: The runs of each side of each pair, with the same shape.
        cell_games: Each cell's number of games. A cell with 0 has a mean of 0.
    """
    rows_and_columns = pairs.ravel(), pairs[:, ::-1].ravel()
    margins = [np.bincount(teams, runs.ravel()) for teams in rows_and_columns]
    means = cell_games.astype(np.float64)
    for _ in range(IPF_ITERATION_COUNT):
        for teams, observed_totals in zip(rows_and_columns, margins, strict=True):
            fitted_totals = np.maximum(np.bincount(teams, means), 1e-300)
            means *= (observed_totals / fitted_totals)[teams]
    return means
