"""From games to the table of ``condwins analyze FILE --method saddlepoint``, without pandas."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from condwins._numerics.arrays import FloatArray, IntArray
from condwins.errors import InputError
from condwins.games.names import describe_team_names
from condwins.messages import describe_exclusion
from condwins.models.dispersion import CLOSE_BONUS, estimate_dispersion
from condwins.models.expansion import approximate_wins
from condwins.models.summary import summarize_distributions
from condwins.models.units import GameUnits
from condwins.records.meetings import MeetingSums, build_meetings
from condwins.records.outliers import TrimmedTotals, describe_outliers, describe_unsuitable_scores
from condwins.records.validation import validate_limits
from numpy.typing import NDArray

from league_reader import Games

type Table = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class League:
    """The attributes of a ``Season`` that the page needs, with ``standings`` as arrays."""

    pairs: IntArray
    games: IntArray
    runs: IntArray
    trimmed_totals: TrimmedTotals
    standings: Table
    notes: list[str]


class Analysis(NamedTuple):
    """The columns of ``Result.table``, and each team's distribution of wins."""

    table: Table
    pmfs: FloatArray


def build_league(games: Games, label: str) -> League:
    """Sum ``games`` by pair and by team. Raise InputError if the league exceeds a limit."""
    is_tie = games.home_runs == games.away_runs
    if is_tie.all():
        raise InputError(f"{label} has no decided game.")
    meetings = build_meetings(games.home, games.away, games.home_runs, games.away_runs)
    sums = MeetingSums(meetings)
    wins = sums.sum_wins()
    runs = sums.sum_by_cell("runs_scored", "runs_allowed")
    pair_games = wins.sum(axis=1)
    validate_limits(label, sums.teams, sums.pairs, pair_games, runs)
    team_count = len(sums.teams)

    def sum_by_team(per_cell: IntArray) -> IntArray:
        return np.bincount(sums.pairs.ravel(), per_cell.ravel(), team_count).astype(int)

    standings: Table = {
        "season": np.full(team_count, label, object),
        "team": np.array(sums.teams, object),
        "name": np.array(sums.teams, object),
        "games": sum_by_team(pair_games.repeat(2)),
        "wins": sum_by_team(wins),
        "losses": sum_by_team(wins[:, ::-1]),
        "ties": sums.ties,
        "runs_scored": sum_by_team(runs),
        "runs_allowed": sum_by_team(runs[:, ::-1]),
    }
    notes = [
        *games.notes,
        *describe_exclusion(int(is_tie.sum()), "tied"),
        *describe_outliers(meetings),
        *describe_unsuitable_scores(np.column_stack([games.home_runs, games.away_runs]), is_tie),
        *describe_team_names(sums.teams, sums.pairs, standings["games"] + sums.ties),
    ]
    return League(sums.pairs, pair_games, runs, sums.trim_outliers(), standings, notes)


def analyze_league(league: League) -> Analysis:
    """Apply the calibrated model by the saddlepoint expansion, which may raise ExpansionError."""
    standings = league.standings
    team_count = len(standings["team"])
    units = GameUnits(league.games, estimate_dispersion(league), CLOSE_BONUS)
    # A team that has only ties is not in the expansion, and has exactly 0 wins.
    members, pairs = np.unique(league.pairs, return_inverse=True)
    approximation = approximate_wins(pairs, league.runs, units)
    pmfs = np.zeros((team_count, approximation.pmfs.shape[1]))
    pmfs[:, 0] = 1
    pmfs[members] = approximation.pmfs
    errors = np.zeros(team_count)
    errors[members] = approximation.error

    summary = summarize_distributions(pmfs, standings["wins"])
    table = standings | {
        "expected_wins": summary.mean,
        "excess_wins": standings["wins"] - summary.mean,
        "percentile": summary.at_most,
        "sd_wins": summary.sd,
        "mcse": np.full(team_count, math.nan),
        "pythagorean_wins": _compute_pythagorean_wins(standings),
        "approximation_error": errors,
    }
    return Analysis(table, pmfs)


def _compute_pythagorean_wins(standings: Table) -> FloatArray:
    """Return ``formulas.james``, which needs pandas. A team with no runs has no games."""
    scored = standings["runs_scored"].astype(float) ** 2
    allowed = standings["runs_allowed"].astype(float) ** 2
    return np.asarray(standings["games"] * scored / np.maximum(scored + allowed, 1))
