"""Validation of games, and the limits on a league's size."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from condwins._numerics.arrays import BoolArray, IntArray
from condwins.errors import InputError

MAX_TEAMS = 1_000
MAX_GAMES = 100_000
MAX_PAIR_GAMES = 50
MAX_PAIR_RUNS = 500

GAME_COLUMNS = ("home", "away", "home_runs", "away_runs")

type GameRows = pd.DataFrame | Iterable[Sequence[object]]


class GameError(InputError):
    """An invalid game: ``value``, in ``column`` at position ``row_index``, fails for ``reason``."""

    row_index: int
    column: str
    value: object
    reason: str


def validate_rows(frame: Iterable[Sequence[object]]) -> list[Sequence[object]]:
    """Return the rows of ``frame``, or raise InputError unless each has ``GAME_COLUMNS``."""
    expected = f"a DataFrame, or rows of ({', '.join(GAME_COLUMNS)})"
    if isinstance(frame, str | bytes) or not isinstance(frame, Iterable):
        raise InputError(
            f"frame must be {expected}, not {frame!r:.60}. To read a file, use read_games."
        )
    rows = list(frame)
    for index, row in enumerate(rows):
        if not isinstance(row, tuple | list | np.ndarray) or len(row) != len(GAME_COLUMNS):
            raise InputError(f"frame must be {expected}, but row {index} is {row!r:.60}.")
    return rows


def validate_games(
    frame: pd.DataFrame, label: int | str
) -> tuple[pd.Series, pd.Series, IntArray, IntArray]:
    """Return the names and integer scores in ``frame``, or raise GameError for an invalid row."""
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


def validate_limits(
    label: int | str, teams: Sequence[str], pairs: IntArray, games: IntArray, runs: IntArray
) -> None:
    """Raise InputError if a season with these attributes exceeds a limit on time and memory."""
    first, second = (teams[team] for team in pairs[games.argmax()])
    longest_series = f'"{first}" and "{second}" played each other {games.max():,} times'
    pair, side = divmod(int(runs.argmax()), 2)
    scorer = teams[pairs[pair, side]]
    opponent = teams[pairs[pair, 1 - side]]
    for count, limit, problem in (
        (len(teams), MAX_TEAMS, f"there are {len(teams):,} teams"),
        (games.sum(), MAX_GAMES, f"there are {games.sum():,} games"),
        (games.max(), MAX_PAIR_GAMES, longest_series),
        (runs.max(), MAX_PAIR_RUNS, f'"{scorer}" scored {runs.max():,} runs against "{opponent}"'),
    ):
        if count > limit:
            raise InputError(
                f"{label}: {problem}, and the limit is {limit:,}. "
                "Analyse one season of one league at a time."
            )
