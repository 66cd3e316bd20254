"""A season: who played whom, the runs and the wins."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from condwins._numerics.arrays import BoolArray, IntArray
from condwins._numerics.outliers import find_outlier_games
from condwins.errors import InputError, validate_type

MAX_TEAMS = 1_000
MAX_GAMES = 100_000
MAX_PAIR_GAMES = 50
MAX_PAIR_RUNS = 500
MAX_NAMED_OUTLIERS = 5

GAME_COLUMNS = ("home", "away", "home_runs", "away_runs")


class GameError(InputError):
    """An invalid game: ``value``, in ``column`` at position ``row_index``, fails for ``reason``."""

    row_index: int
    column: str
    value: object
    reason: str


class TrimmedTotals(NamedTuple):
    """A season's totals without its outlier games, from which the dispersion is estimated."""

    pairs: IntArray
    games: IntArray
    runs: IntArray
    squared_difference_sum: int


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
    def from_games(cls, frame: pd.DataFrame, label: int | str = "games") -> Self:
        """Build a season from one row for each game.

        The notes count the tied games, which are excluded, and name any score far outside the
        league's range. :func:`condwins.read_games` also recognises other column names, and skips
        unplayed games.

        Args:
            frame: The columns ``home``, ``away``, ``home_runs`` and ``away_runs``.
            label: The season's name in results and error messages.

        Raises:
            InputError: A row is not a valid game, or the league exceeds a limit.
        """
        home, away, home_runs, away_runs = validate_games(frame, label)
        is_decided, is_outlier = home_runs != away_runs, find_outlier_games(home_runs, away_runs)
        meetings = pd.DataFrame(
            {
                "team": home,
                "opponent": away,
                "games": is_decided,
                "wins": home_runs > away_runs,
                "runs_scored": home_runs * is_decided,
                "runs_allowed": away_runs * is_decided,
                "ties": ~is_decided,
                "outliers": is_outlier,
                "outlier_runs_scored": home_runs * is_outlier,
                "outlier_runs_allowed": away_runs * is_outlier,
                "squared_margins": (home_runs - away_runs) ** 2 * ~is_outlier,
            }
        )
        scores = np.bincount(np.concatenate([home_runs[is_decided], away_runs[is_decided]]))
        season = cls.from_meetings(meetings, scores, label)
        return replace(season, notes=(*season.notes, *_describe_outliers(meetings[is_outlier])))

    @classmethod
    def from_meetings(
        cls,
        meetings: pd.DataFrame,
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
        codes, teams = pd.factorize(meetings[["team", "opponent"]].to_numpy().ravel(), sort=True)
        has_games = meetings["games"].to_numpy() > 0
        if not has_games.any():
            raise InputError(f"{label} has no decided game.")
        sides, decided = codes.reshape(-1, 2)[has_games], meetings[has_games]
        pairs, pair_index = np.unique(np.sort(sides), axis=0, return_inverse=True)
        # The runs of the team with the smaller index go to cell 2p, and the other's to 2p + 1.
        cell_index = 2 * pair_index[:, None] + (sides > sides[:, ::-1])

        def sum_by_cell(team_column: str, opponent_column: str) -> IntArray:
            values = np.column_stack([decided[team_column], decided[opponent_column]])
            return np.bincount(cell_index.ravel(), values.ravel()).astype(np.int64).reshape(-1, 2)

        decided = decided.assign(losses=decided["games"].astype(int) - decided["wins"])
        wins, runs = sum_by_cell("wins", "losses"), sum_by_cell("runs_scored", "runs_allowed")
        trimmed_games = wins.sum(axis=1) - sum_by_cell("outliers", "outliers")[:, 0]
        trimmed_runs = runs - sum_by_cell("outlier_runs_scored", "outlier_runs_allowed")
        mask = trimmed_games > 0
        squared_difference_sum = int(decided["squared_margins"].sum())
        season = cls(
            label=label,
            teams=tuple(teams),
            names=tuple(names.get(team, team) for team in teams),
            pairs=pairs,
            games=wins.sum(axis=1),
            runs=runs,
            wins=wins,
            ties=np.bincount(codes, meetings["ties"].repeat(2)).astype(np.int64),
            scores=scores,
            trimmed_totals=TrimmedTotals(
                pairs[mask], trimmed_games[mask], trimmed_runs[mask], squared_difference_sum
            ),
        )
        _validate_limits(season)
        return season.add_exclusion_note(int(meetings["ties"].sum()), "tied")

    def add_exclusion_note(self, game_count: int, kind: str) -> Self:
        """Return a copy with a note that ``game_count`` games of this ``kind`` were excluded."""
        if not game_count:
            return self
        subject = f"1 {kind} game was" if game_count == 1 else f"{game_count:,} {kind} games were"
        return replace(self, notes=(*self.notes, f"{subject} left out."))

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
        if not (is_integer := values % 1 == 0).all():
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
        games = "1 game" if self.games.sum() == 1 else f"{self.games.sum():,} games"
        return f"<Season {self.label}: {len(self.teams)} teams, {games}>"


def validate_games(
    frame: pd.DataFrame, label: int | str
) -> tuple[pd.Series, pd.Series, IntArray, IntArray]:
    """Return the names and integer scores in ``frame``, or raise GameError for an invalid row."""
    validate_type("frame", frame, pd.DataFrame, "To read a file, use read_games.")
    if any(list(frame.columns).count(column) != 1 for column in GAME_COLUMNS):
        raise InputError(
            f"{label} needs one column each of {', '.join(GAME_COLUMNS)} "
            f"(found: {', '.join(map(str, frame.columns))})."
        )

    def reject_rows(is_invalid: BoolArray, column: str, template: str) -> None:
        if is_invalid.any():
            index = int(is_invalid.argmax())
            value = frame[column].iloc[index]
            reason = template.format(value)
            error = GameError(
                f"{label}, {frame.index.name or 'row'} {frame.index[index]}: {reason}"
            )
            error.row_index, error.column, error.value, error.reason = index, column, value, reason
            raise error

    home, away = frame["home"].astype("str"), frame["away"].astype("str")
    blank_names = [name for name in {*home.unique(), *away.unique()} if not str(name).strip()]
    for column, names in ("home", home), ("away", away):
        reject_rows(
            names.isna().to_numpy() | np.isin(names, blank_names), column, "a team has no name."
        )
    reject_rows(
        home.to_numpy() == away.to_numpy(),
        "home",
        '"{}" is on both sides, and a team cannot play itself.',
    )

    scores: list[IntArray] = []
    over_limit = f"the score {{}} is past the limit of {MAX_PAIR_RUNS} runs against one opponent."
    for column in "home_runs", "away_runs":
        runs = pd.to_numeric(frame[column], errors="coerce").to_numpy(float, na_value=np.nan)
        reject_rows(frame[column].isna().to_numpy(), column, "a score is missing.")
        reject_rows(np.isnan(runs), column, 'the score "{}" is not a number.')
        reject_rows(runs < 0, column, "the score {} is negative.")
        reject_rows(runs > MAX_PAIR_RUNS, column, over_limit)
        reject_rows(runs % 1 != 0, column, "the score {} is not an integer.")
        scores.append(np.asarray(runs, dtype=np.int64))
    return home.reset_index(drop=True), away.reset_index(drop=True), scores[0], scores[1]


def _validate_limits(season: Season) -> None:
    """Raise InputError if ``season`` exceeds a limit that bounds time and memory."""
    longest_pair = (season.teams[team] for team in season.pairs[season.games.argmax()])
    largest_cell = season.runs.argmax()
    scorer, opponent = season.scorer[largest_cell], season.opponent[largest_cell]
    names = *longest_pair, season.teams[scorer], season.teams[opponent]
    for count, limit, template in (
        (len(season.teams), MAX_TEAMS, "there are {} teams"),
        (season.games.sum(), MAX_GAMES, "there are {} games"),
        (season.games.max(), MAX_PAIR_GAMES, '"{1}" and "{2}" played each other {0} times'),
        (season.runs.max(), MAX_PAIR_RUNS, '"{3}" scored {0} runs against "{4}"'),
    ):
        if count > limit:
            raise InputError(
                f"{season.label}: {template.format(f'{count:,}', *names)}, and the limit is "
                f"{limit:,}. Analyse one season of one league at a time."
            )


def _describe_outliers(games: pd.DataFrame) -> list[str]:
    """Return a note that names the highest-scoring of the outlier ``games``, if there are any."""
    rows = games[["team", "runs_scored", "opponent", "runs_allowed"]].to_numpy().tolist()
    rows.sort(key=lambda row: -max(row[1], row[3]))
    descriptions = "; ".join(
        '"{:.60}" {}, "{:.60}" {}'.format(*row) for row in rows[:MAX_NAMED_OUTLIERS]
    )
    if len(rows) > MAX_NAMED_OUTLIERS:
        descriptions += f"; and {len(rows) - MAX_NAMED_OUTLIERS:,} more games"
    note = f"A score is far outside the league's range: {descriptions}. It is included: verify it."
    return [note] if rows else []
