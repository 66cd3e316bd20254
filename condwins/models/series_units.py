"""The units of a score model with ``weigh_ties=False``, such as the paper's.

Its weight for a pair's totals is not a product over the pair's games, so each pair is one unit.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from condwins._numerics.arrays import FloatArray, IntArray
from condwins.feasibility import is_feasible
from condwins.models import recursion
from condwins.models.score import ScoreModel
from condwins.models.units import UnitGroup


@dataclass(frozen=True)
class SeriesUnits:
    """Each pair is a unit, whose score is the totals of its ``games`` games."""

    games: IntArray
    model: ScoreModel

    @property
    def counts(self) -> IntArray:
        """The number of units in each pair."""
        return np.ones_like(self.games)

    @property
    def dispersion(self) -> float:
        """The score model's dispersion."""
        return self.model.dispersion

    def build_groups(self, sizes: IntArray) -> list[UnitGroup]:
        """Return a group for each series length, with at least ``sizes[pair]`` scores."""
        lengths = np.unique(self.games)
        size_by_length = {length: sizes[self.games == length].max() for length in lengths.tolist()}
        planes_by_length = _get_planes(self.model, size_by_length)
        log_weights = recursion.compute_total_log_weights(self.model, lengths, int(sizes.max()))
        return [
            UnitGroup(
                np.flatnonzero(self.games == length),
                log_weights[index, :size],
                planes_by_length[length][:, :size, :size],
            )
            for index, (length, size) in enumerate(size_by_length.items())
        ]


@lru_cache(maxsize=1)
def _get_cache(model: ScoreModel) -> dict[int, FloatArray]:
    """Return the planes that were built for the latest model, by series length."""
    return {}


def _get_planes(model: ScoreModel, size_by_length: dict[int, int]) -> dict[int, FloatArray]:
    """Return ``UnitGroup.planes`` of at least these sizes. No value depends on the size.

    They take longer than the rest of the expansion, and the paper's model is the same in every
    season, so they are cached.
    """
    cache = _get_cache(model)
    planes_by_length = cache.copy()  # Another thread may change the cache.
    missing_sizes = {
        length: size
        for length, size in size_by_length.items()
        if length not in planes_by_length or planes_by_length[length].shape[1] < size
    }
    if missing_sizes:
        totals = np.arange(max(missing_sizes.values()))
        win_moments = recursion.iterate_win_moments(model, list(missing_sizes), len(totals))
        for length, moments in zip(missing_sizes, win_moments, strict=True):
            planes = np.array([is_feasible(length, totals[:, None], totals), *moments])
            planes_by_length[length] = cache[length] = planes
    return planes_by_length
