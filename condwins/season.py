"""A season: who played whom, the runs and the wins."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from condwins._numerics.arrays import BoolArray, IntArray
from condwins.errors import InputError
from condwins.messages import describe_exclusion, format_count
from condwins.records.frames import validate_games
from condwins.records.meetings import Meetings, MeetingSums, build_meetings
from condwins.records.outliers import TrimmedTotals, describe_outliers
from condwins.records.validation import GAME_COLUMNS, validate_limits, validate_rows

type GameRows = pd.DataFrame | Iterable[Sequence[object]]


@dataclass(frozen=True, eq=False, repr=False)
class Season:
    """Every pair of teams that met, with the games, runs and wins between them.

    Only decided games count. Pair ``p`` has two *cells*, ``2p`` and ``2p + 1``: the runs that
    its first team scored against its second, and the reverse. A *table* is one number for each
    cell, so ``runs.ravel()`` is the observed table. Its *margins* are each team's total runs
    scored and allowed.

    Attributes:
        label: The year, or the name of the file.
        teams: The sides' codes, sorted. A side is a team, or one manager's stint with a team.
        names: Each side's display name.
        pairs: Indices into ``teams``, the smaller first, shape (pair, 2).
        games: Decided games in each pair.
        runs: Runs that each team of a pair scored in them, shape (pair, 2).
        wins: Games that each team of a pair won, shape (pair, 2).
        ties: Each team's tied games, which are otherwise excluded.
        scores: ``scores[r]`` is how often a team scored ``r`` runs in a decided game.
        trimmed_totals: The totals without the games that have an outlier score.
        notes: Messages about how the games were read, excluded games and outlier scores.
    """

    label: int | str
    teams: tuple[str, ...]
    names: tuple[str, ...]
    pairs: IntArray
    games: IntArray
    runs: IntArray
    wins: IntArray
    ties: IntArray
    scores: IntArray
    trimmed_totals: TrimmedTotals
    notes: tuple[str, ...] = ()

    @classmethod
    def from_games(cls, frame: GameRows, label: int | str = "games") -> Self:
        """Build a season from one row for each game.

        The notes count the tied games, which are excluded, and name any score far outside the
        league's range. :func:`condwins.read_games` also recognises other column names, and skips
        unplayed games.

        Args:
            frame: A DataFrame with the columns ``home``, ``away``, ``home_runs`` and ``away_runs``,
                or plain rows of those four values, such as ``[("Ants", "Bees", 3, 1)]``.
            label: The season's name in results and error messages.

        Raises:
            InputError: A row is not a valid game, or the league exceeds a limit.
        """
        if not isinstance(frame, pd.DataFrame):
            frame = pd.DataFrame(validate_rows(frame), columns=GAME_COLUMNS)
        home, away, home_runs, away_runs = validate_games(frame, label)
        meetings = build_meetings(home.tolist(), away.tolist(), home_runs, away_runs)
        is_decided = home_runs != away_runs
        scores = np.bincount(np.concatenate([home_runs[is_decided], away_runs[is_decided]]))
        season = cls.from_meetings(pd.DataFrame(meetings), scores, label)
        return replace(season, notes=(*season.notes, *describe_outliers(meetings)))

    @classmethod
    def from_meetings(
        cls,
        meetings: Meetings,
        scores: IntArray,
        label: int | str,
        names: Mapping[str, str] = frozendict(),
    ) -> Self:
        """Sum head-to-head records, each given once and from either team's side.

        Args:
            meetings: Rows like those of ``data/meetings.csv``.
            scores: The frequency of each score.
            label: The season's name in results and error messages.
            names: Display names, by team code.
        """
        if not meetings["games"].any():
            raise InputError(f"{label} has no decided game.")
        sums = MeetingSums(meetings)
        wins = sums.sum_wins()
        runs = sums.sum_by_cell("runs_scored", "runs_allowed")
        games = wins.sum(axis=1)
        validate_limits(label, sums.teams, sums.pairs, games, runs)
        season = cls(
            label=label,
            teams=sums.teams,
            names=tuple(names.get(team, team) for team in sums.teams),
            pairs=sums.pairs,
            games=games,
            runs=runs,
            wins=wins,
            ties=sums.ties,
            scores=scores,
            trimmed_totals=sums.trim_outliers(),
        )
        return season.add_exclusion_note(int(meetings["ties"].sum()), "tied")

    def add_exclusion_note(self, game_count: int, kind: str) -> Self:
        """Return a copy with a note that ``game_count`` games of this ``kind`` were excluded."""
        return replace(self, notes=(*self.notes, *describe_exclusion(game_count, kind)))

    @property
    def scorer(self) -> IntArray:
        """For each cell, the team that scored the runs."""
        return self.pairs.ravel()

    @property
    def opponent(self) -> IntArray:
        """For each cell, the team that allowed the runs."""
        return self.pairs[:, ::-1].ravel()

    @property
    def cell_games(self) -> IntArray:
        """For each cell, the number of games in its pair."""
        return self.games.repeat(2)

    @property
    def cells(self) -> list[tuple[str, str]]:
        """(scoring team, opponent) for each cell."""
        endpoints = zip(self.scorer, self.opponent, strict=True)
        return [(self.teams[scorer], self.teams[opponent]) for scorer, opponent in endpoints]

    def sum_by_team(self, per_cell: IntArray) -> IntArray:
        """Sum ``per_cell``, one integer for each cell, by scoring team."""
        values = np.ravel(per_cell)
        is_integer = values % 1 == 0
        if not is_integer.all():
            raise InputError(f"per_cell must be integers, but it has {values[~is_integer][0]}.")
        return np.bincount(self.scorer, values, len(self.teams)).astype(np.int64)

    @property
    def standings(self) -> pd.DataFrame:
        """One row for each team, with its record and runs."""
        return pd.DataFrame(
            {
                "season": self.label,
                "team": self.teams,
                "name": self.names,
                "games": self.sum_by_team(self.cell_games),
                "wins": self.sum_by_team(self.wins),
                "losses": self.sum_by_team(self.wins[:, ::-1]),
                "ties": self.ties,
                "runs_scored": self.sum_by_team(self.runs),
                "runs_allowed": self.sum_by_team(self.runs[:, ::-1]),
            }
        )

    def grid(self, per_cell: IntArray | None = None) -> pd.DataFrame:
        """Return the table ``per_cell``, by default the observed one, as scorers by opponents.

        Teams that never met have a missing value: a structural zero.
        """
        values = np.full((len(self.teams),) * 2, np.nan)
        values[self.scorer, self.opponent] = np.ravel(self.runs if per_cell is None else per_cell)
        teams = pd.Index(self.teams)
        frame = pd.DataFrame(values, teams.rename("scored by"), teams.rename("against"))
        return frame.astype("Int64")

    def select_pairs(self, pair_mask: BoolArray) -> Self:
        """Return a copy with only the pairs in ``pair_mask``, and only their teams.

        ``scores`` and ``trimmed_totals`` stay those of the whole season, so its model is unchanged.
        """
        indices, pairs = np.unique(self.pairs[pair_mask], return_inverse=True)
        return replace(
            self,
            teams=tuple(self.teams[index] for index in indices),
            names=tuple(self.names[index] for index in indices),
            ties=self.ties[indices],
            pairs=pairs,
            games=self.games[pair_mask],
            runs=self.runs[pair_mask],
            wins=self.wins[pair_mask],
        )

    def __repr__(self) -> str:
        games = format_count(int(self.games.sum()), "game")
        return f"<Season {self.label}: {len(self.teams)} teams, {games}>"
