"""Managers' stints and careers.

A *stint* is one manager's games with one team in one season. Each is a side with run totals of its
own, so :func:`analyze` treats it as a team. A career's wins are the sum of its stints'.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.figure import Figure

from condwins import mlb
from condwins._numerics.arrays import FloatArray
from condwins.defaults import DEFAULT_MCSE, DEFAULT_METHOD, DEFAULT_MODEL, DEFAULT_SEED
from condwins.errors import InputError, validate_integer, validate_type
from condwins.inference.analysis import analyze_seasons
from condwins.inference.estimators import Progress
from condwins.models.score import ScoreModel
from condwins.models.summary import summarize_distributions
from condwins.names import match_names, split_words
lazy from condwins.report import managers as report
lazy from condwins.report.funnel import plot_funnel
lazy from condwins.report.result import format_html, format_text

GAMES_PER_SEASON = 162
MIN_CAREER_SEASONS = 3
MIN_STINT_SEASONS = 0.5
STINT_KEY = ["season", "team", "manager"]
FORFEIT_COLUMNS = ["forfeit_wins", "forfeit_losses"]
RECORD_COLUMNS = ["games", "wins", "losses", "ties", *FORFEIT_COLUMNS]


@dataclass(frozen=True, eq=False, repr=False)
class Managers:
    """Managers' wins, beside the wins that their teams' runs should have brought.

    Attributes:
        table: One row for each career or stint. ``games``, ``wins``, ``losses`` and the runs count
            the games decided by their score; the rest are ``ties``, ``forfeit_wins`` and
            ``forfeit_losses``. ``seasons`` is the length, in teams' whole seasons.
            ``low_per_162`` and ``high_per_162`` bound a 95% interval for ``excess_per_162``.
            ``percentile`` is the mid-percentile: P(wins < observed) + P(wins = observed) / 2.
            ``mcse`` and ``approximation_error`` are as in :class:`Result`.
        title: The seasons and the model.
        notes: What was excluded, and the accuracy of the figures.
    """

    table: pd.DataFrame
    title: str
    notes: tuple[str, ...]

    def summary(self) -> pd.DataFrame:
        """Return the main columns as rounded text."""
        return report.format_summary(self.table)

    def plot(self) -> Figure:
        """Return a funnel plot of excess wins per 162 games against games."""
        return plot_funnel(self.table, self.title)

    def __repr__(self) -> str:
        return format_text(self.title, self.summary(), self.notes)

    def _repr_html_(self) -> str:
        return format_html(self.title, self.summary(), self.notes)


def analyze_managers(
    years: int | Iterable[int] | None = None,
    model: str | ScoreModel = DEFAULT_MODEL,
    *,
    name: str | None = None,
    by_season: bool = False,
    min_games: int | None = None,
    method: str = DEFAULT_METHOD,
    seed: int = DEFAULT_SEED,
    mcse: float = DEFAULT_MCSE,
    progress: Progress | None = None,
) -> Managers:
    """Compare each major-league manager's wins with the distribution that his teams' runs allow.

    Args:
        years: A year, or several, such as ``range(1998, 2005)``. By default, all.
        model: ``"calibrated"``, or ``"annis"`` for the paper's.
        name: Show only the managers with this name, part of a name or Retrosheet code, however
            short their careers. Case, accents and punctuation are ignored.
        by_season: Give a row for each stint instead of each career.
        min_games: Hide rows with fewer games. By default, hide a stint of less than half its
            team's season, and a career of less than three seasons or half of ``years``,
            whichever is shorter.
        method: As for :func:`analyze`.
        seed: As for :func:`analyze`.
        mcse: The largest Monte Carlo standard error to allow in any one stint's expected wins.
        progress: Called periodically with the completed fraction of the work, from 0 to 1.

    Raises:
        InputError: A year has no data, ``name`` matches no manager, or an argument is invalid.
        ConvergenceError: ``mcse`` could not be reached in some season.
    """
    selected_years = _validate_years(years)
    validate_type("by_season", by_season, bool)
    minimum: tuple[str, float]
    if min_games is not None:
        validate_integer("min_games", min_games, 1)
        minimum = "games", min_games
    elif name is not None:
        minimum = "games", 1
    else:
        career_seasons = min(MIN_CAREER_SEASONS, len(selected_years) / 2)
        minimum = "seasons", MIN_STINT_SEASONS if by_season else career_seasons
    if name is not None:
        named_stints = _find_stints(name, selected_years)
        selected_years = sorted(set(named_stints["season"]))

    stints = analyze_stints(selected_years, model, progress, method=method, seed=seed, mcse=mcse)
    if name is None:  # Each game is in two stints.
        tie_count, forfeit_count = stints["ties"].sum() // 2, stints["forfeit_wins"].sum()
    else:
        stints = stints.merge(named_stints[STINT_KEY])
        tie_count, forfeit_count = stints["ties"].sum(), stints[FORFEIT_COLUMNS].to_numpy().sum()
    table = aggregate_stints(stints, by_season=by_season)
    is_shown = table[minimum[0]] >= minimum[1]
    return Managers(
        table[is_shown].reset_index(drop=True),
        report.format_title(selected_years, model if isinstance(model, str) else model.name),
        report.format_notes(table, is_shown, minimum, tie_count, forfeit_count),
    )


def analyze_stints(
    years: Sequence[int], model: str | ScoreModel, progress: Progress | None = None, **options: Any
) -> pd.DataFrame:
    """Return one row for each stint of ``years``, with its record and ``distribution`` of wins."""
    seasons = [mlb.load_season(year, stints=True) for year in years]
    results = list(analyze_seasons(seasons, model, progress=progress, **options))
    stints = pd.concat([result.table for result in results], ignore_index=True)
    stints[["team", "manager"]] = stints["team"].str.split("/", expand=True)
    team_games = stints.groupby(["season", "team"])["games"].transform("sum")
    stints["seasons"] = stints["games"] / team_games
    pmfs = (pmf for result in results for pmf in result.win_distribution.to_numpy())
    rows = zip(pmfs, stints["games"], strict=True)
    stints["distribution"] = pd.Series([pmf[: games + 1] for pmf, games in rows])
    return stints.join(_count_forfeits(), on=STINT_KEY)


def aggregate_stints(stints: pd.DataFrame, *, by_season: bool = False) -> pd.DataFrame:
    """Return ``Managers.table`` for the rows of :func:`analyze_stints`, by excess wins."""
    groups = stints.groupby(["manager", "name", *(["season", "team"] if by_season else [])])
    table = groups[["seasons", *RECORD_COLUMNS, "runs_scored", "runs_allowed"]].sum()
    if not by_season:
        table = groups["season"].agg(first_season="min", last_season="max").join(table)
    # Seasons are independent. A manager's two stints in a season are nearly independent.
    distributions = (reduce(np.convolve, group) for _, group in groups["distribution"])
    summaries = list(map(summarize_record, distributions, table["wins"], strict=True))
    table = table.join(pd.DataFrame(summaries, table.index))
    table["mcse"] = groups["mcse"].agg(np.linalg.norm)
    if "approximation_error" in stints:  # These errors are not random, so they may not cancel.
        table["approximation_error"] = groups["approximation_error"].sum()
    table = table[table["games"] > 0].reset_index()
    return table.sort_values("excess_wins", ascending=False, kind="stable", ignore_index=True)


def summarize_record(distribution: FloatArray, wins: int) -> dict[str, float]:
    """Compare ``wins`` with a ``distribution`` over 0, 1, … games."""
    mean, sd, below, at_most = map(float, summarize_distributions(distribution, wins))
    scale = GAMES_PER_SEASON / max(1, len(distribution) - 1)
    # Each probability is uniform over ±0.5 wins. The interval then excludes zero exactly
    # when the mid-percentile is outside 0.025–0.975.
    edges, cumulative = np.arange(len(distribution) + 1) - 0.5, np.append(0, distribution.cumsum())
    low_wins, high_wins = np.interp([0.025, 0.975], cumulative, edges)
    return {
        "expected_wins": mean,
        "excess_wins": wins - mean,
        "excess_per_162": (wins - mean) * scale,
        "low_per_162": (wins - high_wins) * scale,
        "high_per_162": (wins - low_wins) * scale,
        "percentile": (below + at_most) / 2,
        "sd_wins": sd,
    }


def _validate_years(years: int | Iterable[int] | None) -> list[int]:
    """Return the distinct ``years`` in order, or raise InputError."""
    if years is None:
        return list(mlb.get_years())
    is_collection = isinstance(years, Iterable) and not isinstance(years, str | bytes)
    values: Any = years if is_collection else [years]
    distinct_years = set()
    for year in values:
        mlb.validate_year(year, "each of years" if is_collection else "years")
        distinct_years.add(int(year))
    if not distinct_years:
        raise InputError(f"years is empty: {years!r:.60}. Try range(1998, 2005) for 1998–2004.")
    return sorted(distinct_years)


def _find_stints(name: str, years: Sequence[int]) -> pd.DataFrame:
    """Return the stints in ``years`` of the managers who best match ``name``."""
    validate_type("name", name, str)
    if not split_words(name):
        raise InputError(f"name must contain a letter, not {name!r:.60}.")
    managers = mlb.read_data("managers")
    names = managers["name"].tolist()
    indices = match_names(name, managers["manager"].tolist(), names, by_words=True)
    if not indices:
        names_by_key = {"".join(split_words(other)): other for other in names}
        similar_keys = get_close_matches("".join(split_words(name)), names_by_key, cutoff=0.75)
        similar_names = " or ".join(names_by_key[key] for key in similar_keys)
        suggestion = f" Did you mean {similar_names}?" if similar_names else ""
        raise InputError(f"No manager matches the name {name!r:.60}.{suggestion}")
    stints = mlb.read_data("stints").merge(managers.iloc[indices])
    in_years = stints["season"].isin(years)
    if not in_years.any():
        raise InputError(
            f"No manager who matches the name {name!r:.60} has a game in the given years. "
            f"Try {stints['season'].min()}–{stints['season'].max()}."
        )
    return stints[in_years]


def _count_forfeits() -> pd.DataFrame:
    """Return each stint's games won and lost by a forfeit that overruled the score."""
    meetings, columns = mlb.read_data("meetings"), STINT_KEY + FORFEIT_COLUMNS
    mirrored = meetings[["season", "opponent", "opponent_manager", *FORFEIT_COLUMNS[::-1]]]
    return (
        pd.concat([meetings[columns], mirrored.set_axis(columns, axis=1)]).groupby(STINT_KEY).sum()
    )
