"""Comparison of rows that may be one game, whichever side each lists first."""

from collections.abc import Sequence

import pandas as pd

from condwins.games.frames import format_location
from condwins.messages import format_count, truncate_text
from condwins.records.validation import GAME_COLUMNS
from condwins.tabular.errors import ReadError

SCORELINE = ["first", "second", "first_runs", "second_runs"]


def add_keys(games: pd.DataFrame) -> pd.DataFrame:
    """Add ``SCORELINE``, which is the same from either side, and ``key``: the id, or the day."""
    is_swapped = games["home"] > games["away"]
    keys = [games[column] for column in ("id", "day") if (games[column] != "").all()]
    ordered = swap_sides(games, is_swapped)
    scoreline = {new: ordered[old] for new, old in zip(SCORELINE, GAME_COLUMNS, strict=True)}
    return games.assign(is_swapped=is_swapped, key=keys[0] if keys else "", **scoreline)


def swap_sides(rows: pd.DataFrame, mask: pd.Series) -> pd.DataFrame:
    """Exchange the home and away teams, and their runs, where ``mask`` is true."""
    pairs = zip(GAME_COLUMNS, ("away", "home", "away_runs", "home_runs"), strict=True)
    return rows.assign(**{one: rows[one].mask(mask, rows[other]) for one, other in pairs})


def match_sides(sides: pd.DataFrame, key: list[str]) -> tuple[pd.Series, pd.Series]:
    """Return whether each row matches one from the other side, and whether it is the later one.

    The nth row with a key matches the other side's nth, so a doubleheader remains two games.
    """
    numbered = sides[key].assign(rank=sides.groupby([*key, "is_swapped"], sort=False).cumcount())
    return numbered.duplicated(keep=False), numbered.duplicated()


def format_game(rows: pd.DataFrame, index: int = 0) -> str:
    """Return the location, teams and score of ``rows.iloc[index]``."""
    home, away, home_runs, away_runs = rows[list(GAME_COLUMNS)].iloc[index]
    score = f"{truncate_text(home)} {home_runs}, {truncate_text(away)} {away_runs}"
    return f"{format_location(rows, index)} ({score})"


def format_duplicate(rows: pd.DataFrame, key: list[str], distinct: Sequence[str] = ()) -> str:
    """Describe the first two rows that share ``key`` and differ in ``distinct``, or return ""."""
    rows = rows.drop_duplicates([*key, *distinct]) if distinct else rows
    if (rows := rows[rows.duplicated(key, keep=False)]).empty:
        return ""
    group = rows[(rows[key] == rows[key].iloc[0]).all(axis=1)]
    return f"{format_game(group)} and {format_game(group, 1)}"


def format_dropped_note(rows: pd.DataFrame) -> str:
    """Return the note that ``rows`` were dropped."""
    count = format_count(len(rows), "row")
    return f"Dropped as duplicates: {count}, the first at {format_game(rows)}."


def validate_ids(games: pd.DataFrame) -> None:
    """Raise ReadError unless each id occurs once, or once from each side of one game."""
    games = games[games["id"] != ""]
    same_side = format_duplicate(games, ["id", "is_swapped"])
    if locations := same_side or format_duplicate(games, ["id"], ["first", "second"]):
        raise ReadError(
            f"{locations} have the same game id, and are not the two sides of one game.",
            "Delete the duplicate, or correct its id or its teams.",
            candidates=[{"duplicates": "drop"}],
        )


def count_excluded_games(rows: pd.DataFrame, is_log: bool) -> int:
    """Count the games in ``rows``, which may list one on two days or from two sides."""
    if (rows["id"] != "").all():
        return rows["id"].nunique()
    is_later = match_sides(add_keys(rows), ["key", "first", "second"])[1] if is_log else ()
    return len(rows) - sum(is_later)
