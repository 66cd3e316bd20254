"""The units of a score model with ``weigh_ties=False``, such as the paper's.

Its weight for a pair's totals is not a product over the pair's games, so each pair is one unit.
"""

from dataclasses import dataclass

import numpy as np

from condwins._numerics.arrays import IntArray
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

    def build_groups(self, size: int) -> list[UnitGroup]:
        """Return a group for each series length, for totals below ``size``."""
        lengths = np.unique(self.games)
        totals = np.arange(size)
        log_weights = recursion.compute_total_log_weights(self.model, lengths, size)
        win_moments = recursion.iterate_win_moments(self.model, lengths, size)
        groups = []
        for length, team_log_weights, moments in zip(
            lengths, log_weights, win_moments, strict=True
        ):
            planes = np.array([is_feasible(length, totals[:, None], totals), *moments])
            groups.append(UnitGroup(np.flatnonzero(self.games == length), team_log_weights, planes))
        return groups
