"""Exact inference for a small league, by enumeration of its fiber."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from condwins.defaults import DEFAULT_MODEL
from condwins.errors import InputError, validate_integer
from condwins.fiber import Fiber
from condwins.inference.estimators import estimate_by_enumeration
from condwins.inference.result import Result, combine_estimates
from condwins.models.score import ScoreModel
from condwins.models.target import TargetDistribution
from condwins.sampler.enumeration import enumerate_fiber
from condwins.sampler.graph import ScheduleGraph
from condwins.season import Season


@dataclass(frozen=True, eq=False, repr=False)
class Enumeration(Fiber):
    """The fiber of a small league: every feasible table with its margins.

    Attributes:
        runs: The tables, shape (table, cell).
        cells: (scoring team, opponent) for each cell.
        probability: Each table's probability.
    """

    target: TargetDistribution

    @cached_property
    def result(self) -> Result:
        """The exact result, in the form that :func:`analyze` returns."""
        estimate = estimate_by_enumeration(self.target, self.runs, self.probability)
        return combine_estimates(self.target, "enumeration", [estimate])

    @property
    def expected_wins(self) -> pd.Series:
        """Each team's exact expected wins."""
        return self.result.table.set_index("team")["expected_wins"]

    def __repr__(self) -> str:
        return f"<Enumeration: {len(self):,} tables of {len(self.cells)} cells>"


def enumerate_tables(
    season: Season, model: str | ScoreModel = DEFAULT_MODEL, *, limit: int = 1_000_000
) -> Enumeration:
    """Enumerate every feasible table with the season's margins.

    Args:
        season: A small league.
        model: ``"calibrated"``, or ``"annis"`` for the paper's.
        limit: The maximum number of tables, complete or partial.

    Returns:
        The tables, their probabilities and the exact result.

    Raises:
        InputError: The search needs more than ``limit`` tables, or the memory of that many.
    """
    target = TargetDistribution(season, model)
    validate_integer("limit", limit, 1)
    runs = enumerate_fiber(ScheduleGraph(season), limit)
    if runs is None:
        raise InputError(
            f"{season.label} has too many tables to enumerate (limit {limit:,}). "
            "Use a smaller league, or estimate its wins with analyze or sample."
        )
    return Enumeration(
        runs=runs,
        probability=target.compute_probabilities(runs),
        model_name=target.model.name,
        teams=list(season.teams),
        cell_teams=np.column_stack([season.scorer, season.opponent]),
        cell_games=season.cell_games,
        observed=season.runs.ravel(),
        target=target,
    )
