"""Validation of games, and the limits on a league's size."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from condwins._numerics.arrays import IntArray
from condwins.errors import InputError
from condwins.messages import quote_text

MAX_TEAMS = 1_000
MAX_GAMES = 100_000
MAX_PAIR_GAMES = 50
MAX_PAIR_RUNS = 500

GAME_COLUMNS = ("home", "away", "home_runs", "away_runs")
WHOLE_LEAGUE = "The method needs the whole league: give every team's games, in one file or several."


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


def validate_whole_league(label: str, home: Sequence[str], away: Sequence[str]) -> None:
    """Raise InputError if there are more than three teams, and one of them is in every game."""
    game_counts = Counter([*home, *away])
    for team, game_count in game_counts.most_common(1):
        if len(game_counts) > 3 and game_count == len(home):
            raise InputError(f"{label} has only the games of {quote_text(team)}. {WHOLE_LEAGUE}")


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
