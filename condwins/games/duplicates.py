"""Counting each game once: distinguishing a repeated row from the second game of a doubleheader."""

import pandas as pd

from condwins.games import repeats
from condwins.games.frames import format_location
from condwins.games.logs import pair_logs
from condwins.games.scorelines import (
    SCORELINE,
    add_keys,
    format_dropped_note,
    format_duplicate,
    format_game,
    match_sides,
    swap_sides,
    validate_ids,
)
from condwins.messages import format_count
from condwins.records.validation import GAME_COLUMNS, validate_whole_league
from condwins.tabular.errors import Arguments, ReadError

GAME_KEY = ["day", *SCORELINE]
DROP = frozendict(duplicates="drop")


def drop_resumed_games(
    games: pd.DataFrame, duplicates: str | None, notes: list[str]
) -> pd.DataFrame:
    """Drop the second listing of a suspended game, which repeats its id, teams and final score."""
    if not games["id"].any():
        return games
    key = ["id", *GAME_COLUMNS, *(["team"] if "team" in games else [])]
    is_resumed = games.duplicated(key) & (games["id"] != "")
    # The Stats API, which has a status, gives both listings the same officialDate.
    if "status" not in games and duplicates != "drop":
        is_resumed &= ~games.duplicated([*key, "day"])
    if is_resumed.any():
        count = format_count(games["id"][is_resumed].nunique(), "resumed game")
        location = format_location(games[is_resumed])
        notes.append(f"Counted once: {count} listed twice under one id, the first at {location}.")
    return games[~is_resumed]


def deduplicate_games(
    rows: pd.DataFrame,
    label: str,
    other_layout: Arguments,
    duplicates: str | None,
    notes: list[str],
) -> pd.DataFrame:
    """Return one row for each game, from rows that name the home and the away team.

    ``other_layout`` is the argument that would read the rows as teams' logs.
    """
    if "team" in rows and ((rows["team"] == rows["home"]) | (rows["team"] == rows["away"])).all():
        sides = swap_sides(rows, rows["team"] == rows["away"])
        return deduplicate_logs(sides, label, {}, duplicates, notes)
    games = add_keys(rows)
    if games["id"][games["id"] != ""].duplicated().any():
        validate_ids(games)
        return deduplicate_logs(rows, label, {}, duplicates, notes)
    games = _drop_repeats(games, other_layout, duplicates, notes)
    validate_whole_league(label, games["home"].tolist(), games["away"].tolist())
    return games


def deduplicate_logs(
    rows: pd.DataFrame,
    label: str,
    other_layout: Arguments,
    duplicates: str | None,
    notes: list[str],
) -> pd.DataFrame:
    """Return one row for each game, from rows that each give one team's side of it."""
    games = pair_logs(rows, label, other_layout, duplicates, notes)
    # An opponent's log confirms a repeated score, but the other half of a pair of rows does not.
    is_confirmed = len(games) < len(rows) and "venue" not in rows
    return games if is_confirmed else _drop_repeats(games, {}, duplicates, notes)


def _drop_repeats(
    games: pd.DataFrame, other_layout: Arguments, duplicates: str | None, notes: list[str]
) -> pd.DataFrame:
    """Keep, drop or reject the rows that have the day, teams and score of an earlier row."""
    is_repeat = games.duplicated(GAME_KEY)
    if duplicates == "keep" or not is_repeat.any():
        return games
    has_ids = "" not in set(games["id"]) and "venue" not in games
    dated = games[games["day"] != ""]
    if repeats.is_doubled(_get_listings(games)):
        if duplicates is None:
            problem = f"Every game is given twice, such as {format_duplicate(games, GAME_KEY)}."
            is_mirrored = other_layout and match_sides(games, GAME_KEY)[0].all()
            candidates = [other_layout, DROP] if is_mirrored else [DROP]
            raise ReadError(problem, "Delete the duplicates.", {}, candidates)
        dropped = games[games.groupby(GAME_KEY).cumcount() % 2 == 1]
    elif dated.empty and duplicates == "drop" and not has_ids:
        problem = f"Without dates, {format_duplicate(games, GAME_KEY)} may be one game or two."
        raise ReadError(problem, "Add a date column, or omit {}.", {"duplicates": None})
    else:
        dropped = _select_duplicates(dated, has_ids, duplicates)
        kept = dated[dated.duplicated(GAME_KEY) & ~dated.index.isin(dropped.index)]
        if len(kept) and not has_ids:
            count = format_count(len(kept), "row")
            notes.append(
                f"Counted as the second game of a doubleheader: {count} "
                f"with the day, teams and score of another, the first at {format_game(kept)}."
            )
    if len(dropped):
        notes.append(format_dropped_note(dropped))
    return games.drop(dropped.index)


def _select_duplicates(games: pd.DataFrame, has_ids: bool, duplicates: str | None) -> pd.DataFrame:
    """Return the rows to drop, or raise ReadError if that needs the caller's decision."""
    excess = games.iloc[repeats.find_excess_repeats(_get_listings(games), has_ids)]
    if len(excess) and duplicates is None:
        first = games.merge(excess[GAME_KEY][:1])
        raise ReadError(
            f"{format_duplicate(first, GAME_KEY)} have the same day, teams and score. Such repeats "
            f"({format_count(len(excess), 'row')}) are too frequent for doubleheaders. If every "
            'row is a separate game, set duplicates to "keep".',
            "To count each game once, add {}.",
            DROP,
            [DROP],
        )
    # Where one kind of repeat is in excess, the other kind is still a doubleheader.
    if duplicates == "drop" and excess.empty and not has_ids:
        return games[games.duplicated(GAME_KEY)]
    return excess


def _get_listings(games: pd.DataFrame) -> list[repeats.Listing]:
    columns = (games[field].tolist() for field in repeats.Listing._fields)
    return list(map(repeats.Listing, *columns, strict=True))
