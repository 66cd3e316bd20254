"""The paper's 210 team-seasons, under its model and under the formulas that it criticises."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from condwins import formulas
from condwins.defaults import DEFAULT_SEED
from condwins.inference.analysis import analyze, analyze_seasons
from condwins.inference.estimators import Progress
from condwins.inference.result import Result
from condwins.mlb import load_season, read_data
from condwins.season import Season

YEARS = range(1998, 2005)
EXAMPLE_YEAR = 2004  # For the checks that need only one season.
# The largest true difference from a published value is 0.05 wins, and the tolerance is 0.10. At
# this MCSE, an estimate must be six standard errors from its mean to exceed the tolerance.
STUDY_MCSE = 0.008


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """The paper's seven seasons and their analyses.

    Attributes:
        seasons: Each season, by year.
        results: Each season's result under the paper's model, by year.
        seed: The seed of the analyses.
    """

    seasons: dict[int, Season]
    results: dict[int, Result]
    seed: int

    @cached_property
    def teams(self) -> pd.DataFrame:
        """One row per season and team: the result's columns, and excess wins by each method.

        The methods are ``conditional``, ``pythagorean``, ``horowitz`` and ``scully``. The two
        regressions are fitted to each season separately. ``saddlepoint`` is the conditional value
        by the expansion instead of the chain, with its ``approximation_error``.
        """
        tables = map(self._build_table, self.results)
        return pd.concat(tables).set_index(["season", "team"])

    def _build_table(self, year: int) -> pd.DataFrame:
        result = self.results[year]
        table = result.table
        expansion = analyze(self.seasons[year], result.model, method="saddlepoint").table
        return table.assign(
            conditional=table["excess_wins"],
            pythagorean=table["wins"] - table["pythagorean_wins"],
            horowitz=table["wins"] - formulas.horowitz(table),
            scully=table["wins"] - formulas.scully(table),
            saddlepoint=expansion["excess_wins"],
            approximation_error=expansion["approximation_error"],
        )


def run_study(seed: int = DEFAULT_SEED, progress: Progress | None = None) -> Study:
    """Analyse 1998–2004 under the paper's model, to an MCSE of 0.008 wins.

    Args:
        seed: The seed of every season's analysis.
        progress: A function that receives the completed fraction of the work, from 0 to 1.

    Returns:
        The seasons and their results.
    """
    seasons = {year: load_season(year) for year in YEARS}
    results = analyze_seasons(
        list(seasons.values()), "annis", seed=seed, mcse=STUDY_MCSE, progress=progress
    )
    return Study(seasons, dict(zip(YEARS, results, strict=True)), seed)


def include_tied_games(season: Season) -> Season:
    """Add a major-league season's tied games and their runs to its pairs, with no winner.

    Args:
        season: From :func:`~condwins.load_season`, which excludes tied games.

    Returns:
        A season with the same wins, and more games and runs.
    """
    games, runs = season.games.copy(), season.runs.copy()
    for tie in read_data("meetings").query(f"season == {season.label} and ties > 0").itertuples():
        cell = season.cells.index((str(tie.team), str(tie.opponent)))
        games[cell // 2] += tie.ties
        runs.flat[[cell, cell ^ 1]] += np.array([tie.tie_runs_scored, tie.tie_runs_allowed])
    return replace(season, games=games, runs=runs)
