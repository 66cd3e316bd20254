"""Win distributions from a subset of the draws, corrected to the moments of all of them.

A team's expected wins in a table are cheap, but its whole distribution needs a convolution. So the
distribution is averaged over every k-th draw, and then reweighted to have the mean and the variance
that all the draws give. ``book/performance.md`` has the measured effect on time and on percentiles.
"""

from collections.abc import Sequence
from typing import override

import numpy as np

from condwins._numerics.arrays import FloatArray, IntArray
from condwins.inference.estimators import MIN_WEIGHT, Estimate
from condwins.models.score import ScoreModel
from condwins.models.summary import summarize_distributions
from condwins.models.wins import WinMixture
from condwins.sampler.diagnostics import BatchMeans
from condwins.season import Season

# A convolution costs games², and the more games a team has, the less it depends on the table.
SQUARED_GAMES_PER_THINNING_STEP, MAX_THINNING_INTERVAL = 400, 64
MIN_TILT_VARIANCE, MIN_TILT_NORM = 1e-9, 1e-2


class ThinnedMixture(WinMixture):
    """A sum over every k-th draw of one chain, where k depends on the team's number of games.

    Attributes:
        squared_means: The sum over the same draws of E[wins | table]², for each team.
    """

    def __init__(self, season: Season, model: ScoreModel) -> None:
        super().__init__(season, model, is_exact=False)
        self.squared_means = np.zeros(len(season.teams))
        intervals = 1 + self.team_games**2 // SQUARED_GAMES_PER_THINNING_STEP
        self._intervals = intervals.clip(max=MAX_THINNING_INTERVAL)

    def add_draws(self, runs: IntArray, expected_wins: FloatArray, iterations: IntArray) -> None:
        """Add consecutive draws, given each one's table, expected wins and index in its chain."""
        is_used = iterations[:, None] % self._intervals == 0
        self.add_tables(runs, np.ones(len(runs)), is_used)
        self.squared_means += (expected_wins**2 * is_used).sum(axis=0)


class ThinnedEstimate(Estimate):
    """An estimate whose mixtures have only some of the draws in its batches."""

    mixtures: Sequence[ThinnedMixture]
    batches: BatchMeans

    @override
    def compute_pmfs(self) -> FloatArray:
        """Return the mixtures' distributions, with the mean and variance of all the draws."""
        pmfs = super().compute_pmfs()
        summary = summarize_distributions(pmfs)
        draw_counts = np.sum([mixture.weights for mixture in self.mixtures], axis=0).sum(axis=1)
        squared_means = np.sum([mixture.squared_means for mixture in self.mixtures], axis=0)
        # By the law of total variance, the part within tables plus the part between them.
        within_variances = summary.sd**2 + summary.mean**2 - squared_means / draw_counts.clip(1)
        return _tilt_to_moments(pmfs, self.batches.mean, within_variances + self.batches.variance)


def _tilt_to_moments(pmfs: FloatArray, means: FloatArray, variances: FloatArray) -> FloatArray:
    """Reweight each row of ``pmfs`` by a quadratic in wins, to have these means and variances."""

    def compute_mean(values: FloatArray) -> FloatArray:
        return np.asarray((pmfs * values).sum(axis=1, keepdims=True))

    summary = summarize_distributions(pmfs)
    linear = np.arange(pmfs.shape[1]) - summary.mean[:, None]
    variance, shift = summary.sd[:, None] ** 2, (means - summary.mean)[:, None]
    skew = compute_mean(linear * linear * linear) / variance.clip(MIN_TILT_VARIANCE)
    quadratic = linear**2 - skew * linear - variance  # It is uncorrelated with 1 and with wins.
    norm = compute_mean(quadratic**2)
    # The mean of a distribution on two values already determines its variance.
    change = np.where(
        norm > MIN_TILT_NORM, variances[:, None] + shift**2 - variance - skew * shift, 0
    )
    factors = 1 + shift / variance.clip(MIN_TILT_VARIANCE) * linear
    tilted = pmfs * (factors + change / norm.clip(MIN_TILT_NORM) * quadratic).clip(0)
    return np.asarray(tilted / tilted.sum(axis=1, keepdims=True).clip(MIN_WEIGHT))
