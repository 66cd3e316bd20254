"""The estimator that needs no chain: the saddlepoint expansion of one factor."""

from dataclasses import dataclass, field
from typing import override

from condwins._numerics.arrays import FloatArray
from condwins.errors import ExpansionError
from condwins.inference.estimators import Estimate
from condwins.models.expansion import approximate_wins
from condwins.models.score import ScoreModel
from condwins.models.series_units import SeriesUnits
from condwins.models.units import GameUnits, Units
from condwins.season import Season


@dataclass(frozen=True)
class ExpansionEstimate(Estimate):
    """An estimate that has each team's distribution, and so no mixtures of tables."""

    pmfs: FloatArray = field(kw_only=True)

    @override
    def compute_pmfs(self) -> FloatArray:
        """Return each team's distribution, shape (team, wins)."""
        return self.pmfs


def create_units(season: Season, model: ScoreModel) -> Units:
    """Return the smallest units of ``season`` that are independent under ``model``."""
    if model.weigh_ties:
        return GameUnits(season.games, model.dispersion, model.close_bonus)
    return SeriesUnits(season.games, model)


def estimate_by_saddlepoint(season: Season, model: ScoreModel) -> Estimate:
    """Return the expansion's estimate for ``season``, or raise ExpansionError."""
    try:
        pmfs, error = approximate_wins(season.pairs, season.runs, create_units(season, model))
    except ExpansionError as failure:
        raise ExpansionError(failure.reason, season.label) from None
    return ExpansionEstimate(season, mixtures=[], approximation_error=error, pmfs=pmfs)
