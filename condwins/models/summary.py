"""Summary statistics of win distributions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from condwins._numerics.arrays import FloatArray

ZERO_VARIANCE_TOLERANCE = 1e-12  # A smaller variance of wins is rounding error.


class WinSummary(NamedTuple):
    """Statistics of win distributions, each with the shape of the observed wins.

    Attributes:
        mean: E[wins].
        sd: The standard deviation of wins.
        below: P(wins < observed).
        at_most: P(wins ≤ observed), the percentile.
    """

    mean: FloatArray
    sd: FloatArray
    below: FloatArray
    at_most: FloatArray


def summarize_distributions(pmfs: FloatArray, observed_wins: ArrayLike = 0) -> WinSummary:
    """Summarise ``pmfs``, shape (..., wins), against ``observed_wins``, shape (...)."""
    wins, observed = np.arange(pmfs.shape[-1]), np.asarray(observed_wins)[..., None]
    mean = (pmfs * wins).sum(axis=-1)
    variance = (pmfs * (wins - mean[..., None]) ** 2).sum(axis=-1)
    cdf = np.cumulative_sum(pmfs, axis=-1, include_initial=True).clip(max=1)
    observed = np.broadcast_to(observed, (*pmfs.shape[:-1], 1))
    below, at_most = (np.take_along_axis(cdf, observed + k, axis=-1)[..., 0] for k in (0, 1))
    return WinSummary(mean, np.sqrt(variance), below, at_most)
