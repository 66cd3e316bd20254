"""Convergence diagnostics: Monte Carlo standard error, effective sample size and R-hat."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.stats import norm, rankdata

from condwins._numerics.arrays import BoolArray, FloatArray
from condwins.errors import InputError, validate_integer

MIN_RELATIVE_SD = 1e-13  # A standard deviation below this fraction of the mean is rounding error.
STUCK_VARIANCE_RATIO = 1e-8
MIN_R_HAT_DRAW_COUNT = 4  # Each half of a chain needs two draws to have a variance.


@dataclass(frozen=True)
class BatchMeans:
    """Draws of several chains, reduced to the means and variances of equal batches.

    Long batches are nearly independent, so the variance of their means estimates the Monte Carlo
    error of correlated draws. Each property has one value per quantity.

    Attributes:
        means: Each batch's mean, shape (chain, batch, quantity).
        variances: Each batch's mean squared deviation from its mean, with the same shape.
        batch_size: The number of draws in a batch.
    """

    means: FloatArray
    variances: FloatArray
    batch_size: int

    @classmethod
    def from_draws(cls, values: ArrayLike, batch_size: int) -> Self:
        """Batch ``values``, shape (chain, draw, ...), dropping an incomplete last batch."""
        validate_integer("batch_size", batch_size, 1)
        draws = _convert_draws(values, batch_size)
        batch_count = draws.shape[1] // batch_size
        shape = len(draws), batch_count, batch_size, *draws.shape[2:]
        batches = draws[:, : batch_count * batch_size].reshape(shape)
        return cls(batches.mean(axis=2), batches.var(axis=2), batch_size)

    @classmethod
    def from_moments(cls, means: FloatArray, mean_squares: FloatArray, batch_size: int) -> Self:
        """Return the batches with these ``means`` and ``mean_squares``."""
        return cls(means, np.maximum(mean_squares - means**2, 0.0), batch_size)

    def append_batches(self, subsequent: Self) -> Self:
        """Return these batches followed by ``subsequent`` ones of the same size."""
        if subsequent.batch_size != self.batch_size:
            raise InputError(
                f"subsequent must have batch_size={self.batch_size}, not {subsequent.batch_size}."
            )
        means = np.hstack([self.means, subsequent.means])
        variances = np.hstack([self.variances, subsequent.variances])
        return type(self)(means, variances, self.batch_size)

    def merge_batches(self, group_size: int) -> Self:
        """Return the same draws with every ``group_size`` consecutive batches merged into one."""
        between = self.from_draws(self.means, group_size)
        within = self.from_draws(self.variances, group_size)
        # This is the law of total variance.
        variances = within.means + between.variances
        return type(self)(between.means, variances, self.batch_size * group_size)

    @property
    def mean_squares(self) -> FloatArray:
        """Each batch's mean square, with the shape of ``means``."""
        return self.variances + self.means**2

    @property
    def batch_count(self) -> int:
        """The number of batches in one chain."""
        return int(self.means.shape[1])

    @property
    def draw_count(self) -> int:
        """The number of draws in all chains."""
        return len(self.means) * self.batch_count * self.batch_size

    @property
    def mean(self) -> FloatArray:
        """The mean of all draws, which is the estimate."""
        return np.asarray(self.means.mean(axis=(0, 1)))

    @cached_property
    def variance(self) -> FloatArray:
        """The variance of one draw."""
        return np.asarray(self.variances.mean(axis=(0, 1)) + self.means.var(axis=(0, 1)))

    @cached_property
    def mcse(self) -> FloatArray:
        """The Monte Carlo standard error of ``mean``."""
        total_batch_count = len(self.means) * self.batch_count
        if total_batch_count < 2:
            raise InputError(f"mcse needs 2 batches, and batch_size={self.batch_size} gives 1.")
        return np.asarray(self.means.std(axis=(0, 1), ddof=1) / np.sqrt(total_batch_count))

    @property
    def ess(self) -> FloatArray:
        """The effective sample size, or number of independent draws with the same error."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(self._is_constant, self.draw_count, self.variance / self.mcse**2)

    @cached_property
    def r_hat(self) -> FloatArray:
        """Split R-hat, as in :func:`compute_split_r_hat`. An odd middle batch is left out."""
        half_count = self.batch_count // 2
        half_length = half_count * self.batch_size
        if half_length < 2:
            raise InputError(
                f"r_hat needs 2 batches and {MIN_R_HAT_DRAW_COUNT} draws in each chain, but "
                f"batch_count={self.batch_count} and batch_size={self.batch_size}."
            )
        split = type(self)(
            _split_chains(self.means), _split_chains(self.variances), self.batch_size
        )
        halves = split.merge_batches(half_count)
        correction = (half_length - 1) / half_length
        within = halves.variances.mean(axis=(0, 1)) / correction
        between = halves.means.var(axis=(0, 1), ddof=1)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(halves._is_constant, 1.0, np.sqrt(correction + between / within))

    def find_stuck_quantities(self, min_sd: float) -> BoolArray:
        """Return whether each is constant in one chain but varies by ``min_sd`` in another."""
        variances = self.merge_batches(self.batch_count).variances[:, 0]
        max_variance = variances.max(axis=0)
        has_constant_chain = variances.min(axis=0) <= STUCK_VARIANCE_RATIO * max_variance
        return np.asarray(has_constant_chain & (max_variance > min_sd**2))

    @property
    def _is_constant(self) -> BoolArray:
        return np.asarray(np.sqrt(self.variance) <= MIN_RELATIVE_SD * np.abs(self.mean))


def compute_split_r_hat(values: ArrayLike) -> FloatArray:
    """Return the classic split R-hat, which compares only the means of half-chains.

    It is √((n − 1)/n + B/W), where half-chains have n draws, B is the variance of their means and
    W is the mean of their variances. It is 1 if all draws are equal.

    Args:
        values: Finite draws, shape (chain, draw, ...).
    """
    draws = _convert_draws(values, MIN_R_HAT_DRAW_COUNT)
    # R-hat depends on neither location nor scale, but rounding error and underflow do.
    deviations = draws - draws[0, 0]
    scale = np.abs(deviations).max(axis=(0, 1))
    return BatchMeans.from_draws(deviations / np.where(scale > 0, scale, 1), 1).r_hat


def compute_rank_r_hat(values: ArrayLike) -> FloatArray:
    """Return the larger of the rank-normalised and the folded split R-hat (Vehtari et al., 2021).

    Ranks make it valid for heavy tails. Folding about the median detects chains that have the same
    mean but different variances.

    Args:
        values: Finite draws, shape (chain, draw, ...).
    """
    draws = _convert_draws(values, MIN_R_HAT_DRAW_COUNT)
    if draws.shape[1] % 2:  # The middle draw is in neither half, so it gets no rank.
        draws = np.delete(draws, draws.shape[1] // 2, axis=1)
    folded = np.abs(draws - np.median(draws, axis=(0, 1)))
    bulk_r_hat = compute_split_r_hat(_normalize_ranks(draws))
    tail_r_hat = compute_split_r_hat(_normalize_ranks(folded))
    # Two values that are equally frequent fold into one, which says nothing about the tails.
    return np.where(np.ptp(folded, axis=(0, 1)) > 0, np.maximum(bulk_r_hat, tail_r_hat), bulk_r_hat)


def _split_chains(values: FloatArray) -> FloatArray:
    """Return the first and the last half of each chain as separate chains."""
    half_length = values.shape[1] // 2
    return np.vstack([values[:, :half_length], values[:, -half_length:]])


def _normalize_ranks(draws: FloatArray) -> FloatArray:
    """Replace each draw by the normal quantile of its rank among all chains."""
    ranks = rankdata(draws.reshape(-1, *draws.shape[2:]), axis=0)
    return np.reshape(norm.ppf((ranks - 3 / 8) / (len(ranks) + 1 / 4)), draws.shape)


def _convert_draws(values: ArrayLike, min_draw_count: int) -> FloatArray:
    expected = f"values must have shape (chain, draw, ...) with at least {min_draw_count} draws"
    try:
        draws = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"{expected}, but it is not an array of numbers.") from error
    if draws.ndim < 2 or draws.shape[1] < min_draw_count or not len(draws):
        raise InputError(f"{expected}, not {draws.shape}.")
    if not np.isfinite(draws).all():
        index = np.argwhere(~np.isfinite(draws))[0].tolist()
        raise InputError(f"values must be finite, but values{index} is {draws[*index]}.")
    return draws
