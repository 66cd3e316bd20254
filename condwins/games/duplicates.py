"""Counting each game once: distinguishing a repeated row from the second game of a doubleheader."""

import pandas as pd
lazy from scipy.special import bdtrc

from condwins.errors import InputError
from condwins.games.logs import WHOLE_LEAGUE, pair_logs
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
from condwins.messages import format_count, format_quoted_list
from condwins.records.validation import GAME_COLUMNS
from condwins.tabular.errors import Arguments, ReadError
from condwins.tabular.text import format_location

# In the major leagues, 1.2% of doubleheaders have one score twice.
MIN_REPEAT_PROBABILITY = 0.02
SIGNIFICANCE_LEVEL = 0.005
MIN_DOUBLED_GAME_COUNT = 5
GAME_KEY = ["day", *SCORELINE]
# Rows with equal values here are copies. Otherwise they are two teams' reports of a game.
LISTING = ["source", "is_swapped"]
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
    appearances = pd.concat([games["home"], games["away"]]).value_counts()
    if len(appearances) > 3 and appearances.iloc[0] == len(games):
        team = format_quoted_list(appearances.index[:1])
        raise InputError(f"{label} has only the games of {team}. {WHOLE_LEAGUE}")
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
    if _is_doubled(games):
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
        repeats = dated[dated.duplicated(GAME_KEY) & ~dated.index.isin(dropped.index)]
        if len(repeats) and not has_ids:
            count = format_count(len(repeats), "row")
            notes.append(
                f"Counted as the second game of a doubleheader: {count} "
                f"with the day, teams and score of another, the first at {format_game(repeats)}."
            )
    if len(dropped):
        notes.append(format_dropped_note(dropped))
    return games.drop(dropped.index)


def _is_doubled(games: pd.DataFrame) -> bool:
    """Return whether every game is listed twice, which is evident even without dates."""
    counts = games.groupby(GAME_KEY).size()
    is_even = (counts % 2 == 0).all() and (counts == 2).mean() > 0.5
    return len(counts) >= MIN_DOUBLED_GAME_COUNT and bool(is_even)


def _select_duplicates(games: pd.DataFrame, has_ids: bool, duplicates: str | None) -> pd.DataFrame:
    """Return the rows to drop, or raise ReadError if that needs the caller's decision."""
    # The nth row of a listing matches the nth of another, so a doubleheader remains two games.
    ranks = games.groupby([*GAME_KEY, *LISTING]).cumcount()
    is_mirror = games[GAME_KEY].assign(rank=ranks).duplicated()
    is_copy = (ranks > 0) & ~is_mirror
    meeting = ["day", "first", "second"]
    same_listing_count = _count_pairs(games, [*meeting, *LISTING])
    other_listing_count = _count_pairs(games, meeting) - same_listing_count
    probability = _estimate_repeat_probability(games)
    has_excess_copies = _is_excess(is_copy.sum(), same_listing_count, probability)
    has_excess_mirrors = _is_excess(is_mirror.sum(), other_listing_count, probability)
    if not has_ids:  # No doubleheader is divided between two files.
        has_excess_mirrors |= bool(format_duplicate(games, GAME_KEY, ["source"]))

    excess = games[(is_copy & has_excess_copies) | (is_mirror & has_excess_mirrors)]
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
        return games[is_copy | is_mirror]
    return excess


def _count_pairs(games: pd.DataFrame, key: list[str]) -> int:
    """Count the pairs of rows that share ``key``."""
    return int(games.groupby(key).cumcount().sum())


def _estimate_repeat_probability(games: pd.DataFrame) -> float:
    """Return the probability that two games have the same score and the same winner."""
    runs = games.drop_duplicates(GAME_KEY)[["first_runs", "second_runs"]]
    pair_count = max(1, len(runs) * (len(runs) - 1) // 2)
    return max(MIN_REPEAT_PROBABILITY, _count_pairs(runs, list(runs.columns)) / pair_count)


def _is_excess(repeat_count: int, pair_count: int, probability: float) -> bool:
    """Return whether a binomial test rejects that the repeats are coincidences."""
    if repeat_count < 2:  # One coincidence has at least MIN_REPEAT_PROBABILITY.
        return False
    return bool(bdtrc(repeat_count - 1, pair_count, probability) < SIGNIFICANCE_LEVEL)
