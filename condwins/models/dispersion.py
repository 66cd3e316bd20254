"""The calibrated model's parameters for one season.

Games are decided by the margin of victory, so the dispersion is estimated from its variance around
the teams' strengths. The variance of pooled scores would also count differences in strength, and
whatever raises both teams' scores in one game.
"""

import math
from typing import NamedTuple, Protocol

import numpy as np

from condwins._numerics.components import find_component_roots
from condwins.models.fitting import fit_cell_means
from condwins.records.outliers import TrimmedTotals

# Fitted to the major leagues of 1871–2025 by book/tools/calibration.py.
DISPERSION_SHARE = 0.83
INEQUALITY_DECAY = 0.89
CLOSE_BONUS = 2.37

# A small league's overdispersion is shrunk toward the major leagues' mean.
PRIOR_OVERDISPERSION = 0.22
PRIOR_DEGREES_OF_FREEDOM = 100
# Rounding removes the last-bit differences between processors' sums and exponentials.
DISPERSION_DECIMALS = 4


class TrimmedSeason(Protocol):
    """A ``Season``, or any object with its ``trimmed_totals``: Pyodide cannot import ``Season``."""

    @property
    def trimmed_totals(self) -> TrimmedTotals: ...


class MarginStatistics(NamedTuple):
    """What a league's margins of victory show.

    Attributes:
        overdispersion: φ such that scores with variance μ + φμ² have the observed residual margins.
        inequality: The standard deviation of the teams' true run differentials per game, divided
            by that of one game's margin.
    """

    overdispersion: float
    inequality: float


def estimate_dispersion(season: TrimmedSeason) -> float:
    """Return the calibrated model's ``dispersion`` for ``season``."""
    overdispersion, inequality = compute_margin_statistics(season)
    dispersion = DISPERSION_SHARE * overdispersion * math.exp(-INEQUALITY_DECAY * inequality)
    return round(dispersion, DISPERSION_DECIMALS)


def compute_margin_statistics(season: TrimmedSeason) -> MarginStatistics:
    """Estimate the overdispersion and inequality of ``season``, without its outlier games."""
    pairs, games, runs, squared_difference_sum = season.trimmed_totals
    if not len(games):
        return MarginStatistics(PRIOR_OVERDISPERSION, 0.0)
    team_count, game_count = int(pairs.max(initial=0)) + 1, games.sum()
    means = fit_cell_means(pairs, runs, games.repeat(2)).reshape(-1, 2) / games[:, None]
    fitted_margins, margin_sums = means[:, 0] - means[:, 1], runs[:, 0] - runs[:, 1]
    residual_sum_of_squares = (
        squared_difference_sum - (fitted_margins * (2 * margin_sums - games * fitted_margins)).sum()
    )
    # Margins identify one strength for each team, less one for each connected component.
    component_count = find_component_roots(pairs, team_count).sum()
    degrees_of_freedom = game_count - team_count + component_count

    # One margin's variance is poisson_variance + overdispersion * squared_mean.
    poisson_variance = (games[:, None] * means).sum() / game_count
    squared_mean = (games[:, None] * means * means).sum() / game_count
    excess = (residual_sum_of_squares - degrees_of_freedom * poisson_variance) / squared_mean
    prior_excess = PRIOR_DEGREES_OF_FREEDOM * PRIOR_OVERDISPERSION
    overdispersion = max(
        0.0, (excess + prior_excess) / (degrees_of_freedom + PRIOR_DEGREES_OF_FREEDOM)
    )

    # Each team's squared z-score has mean 1 + team_games * inequality².
    team_games = np.bincount(pairs.ravel(), games.repeat(2))
    differentials = np.bincount(pairs.ravel(), (runs - runs[:, ::-1]).ravel())
    has_games = team_games > 0
    variances = team_games[has_games] * (poisson_variance + overdispersion * squared_mean)
    squared_z_scores = differentials[has_games] ** 2 / variances
    inequality = math.sqrt(max(0.0, (squared_z_scores - 1).sum() / team_games.sum()))
    return MarginStatistics(float(overdispersion), inequality)
