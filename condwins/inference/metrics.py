"""Metrics of how well a model's win distributions fit many teams' records.

``teams`` is always a frame with the columns of ``data/team_results.csv``.
"""

from itertools import pairwise

import numpy as np
import pandas as pd

from condwins._numerics.arrays import FloatArray
from condwins.formulas import pythagenpat

# Keeps a team whose observed wins have a stored probability of 0 inside the histogram.
MIN_PIT_WIDTH = 1e-9


def compute_pit_fraction(teams: pd.DataFrame, low: float, high: float) -> float:
    """Return the fraction of ``teams`` whose probability integral transform is in [low, high].

    Wins are discrete, so each team's PIT is uniform from P(wins < observed) to P(wins ≤ observed).
    Under a true model the fraction is ``high - low``.
    """
    width = (teams["percentile"] - teams["fewer"]).clip(lower=MIN_PIT_WIDTH)
    start = teams["fewer"].clip(upper=1 - width)
    below_low, below_high = (((level - start) / width).clip(0, 1).mean() for level in (low, high))
    return float(below_high - below_low)


def compute_pit_histogram(teams: pd.DataFrame, edges: FloatArray) -> FloatArray:
    """Return the fraction of ``teams`` whose PIT is in each bin between successive ``edges``."""
    return np.array([compute_pit_fraction(teams, low, high) for low, high in pairwise(edges)])


def compute_log_loss(residuals: FloatArray, variances: FloatArray | float) -> FloatArray:
    """Return the negative log density of each residual under a normal with mean 0."""
    return (np.log(2 * np.pi * variances) + residuals**2 / variances) / 2


def compare_losses(
    losses: pd.Series, baseline_losses: pd.Series, team_counts: pd.Series, *, root: bool = True
) -> tuple[float, float]:
    """Return a method's mean loss less a baseline's, and the standard error of that difference.

    One season's residuals are not independent, so the standard error is a jackknife over seasons.

    Args:
        losses: The method's sum of losses in each season.
        baseline_losses: The same for the baseline.
        team_counts: The number of teams in each season.
        root: Whether to compare the means' square roots, as for RMSE.
    """
    power = 0.5 if root else 1
    team_count = team_counts.sum()
    methods = losses, baseline_losses
    mean, baseline_mean = ((sums.sum() / team_count) ** power for sums in methods)
    replicates, baseline_replicates = (
        ((sums.sum() - sums) / (team_count - team_counts)) ** power for sums in methods
    )
    variance = (len(team_counts) - 1) * np.var(replicates - baseline_replicates)
    return float(mean - baseline_mean), float(np.sqrt(variance))


def compute_metrics(teams: pd.DataFrame) -> pd.Series:
    """Return the accuracy, bias and coverage of the expected wins of ``teams``.

    Returns:
        ``rmse``; ``pythagenpat``, that formula's RMSE; their ``difference`` and its
        ``difference_se``; the ``correlation`` of excess wins with run differential; the
        ``coverage`` of the central 95% interval; and ``normal_coverage``, the fraction of teams
        within 1.96 standard deviations.
    """
    residuals = teams["wins"] - teams["expected_wins"]
    baseline_residuals = teams["wins"] - pythagenpat(teams)
    seasons = teams["season"]
    difference, difference_se = compare_losses(
        (residuals**2).groupby(seasons).sum(),
        (baseline_residuals**2).groupby(seasons).sum(),
        seasons.value_counts(),
    )
    return pd.Series(
        {
            "rmse": np.sqrt((residuals**2).mean()),
            "pythagenpat": np.sqrt((baseline_residuals**2).mean()),
            "difference": difference,
            "difference_se": difference_se,
            "correlation": residuals.corr(teams["runs_scored"] - teams["runs_allowed"]),
            "coverage": compute_pit_fraction(teams, 0.025, 0.975),
            "normal_coverage": (residuals.abs() <= 1.96 * teams["sd_wins"]).mean(),
        }
    )
