"""Reading of a list of games without pandas. It gives the games of ``read_games``, or raises."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from condwins._numerics.arrays import IntArray
from condwins.errors import InputError
from condwins.games import patterns
from condwins.games.body import parse_body
from condwins.games.dates import parse_date_column
from condwins.games.header import Header, find_header
from condwins.games.names import choose_spellings
from condwins.messages import describe_exclusion, format_count, quote_text
from condwins.records.validation import (
    GAME_COLUMNS,
    MAX_GAMES,
    MAX_PAIR_RUNS,
    validate_whole_league,
)
from condwins.tabular import sheets
from condwins.tabular.text import normalize_case, normalize_whitespace

import league_refusals as refusals
from league_files import select_sheet
from league_refusals import Row

SIDES = GAME_COLUMNS[:2]
SCORE_FIELDS = GAME_COLUMNS[2:]


class Games(NamedTuple):
    """The games that have a score, including ties, and notes on how they were read."""

    home: list[str]
    away: list[str]
    home_runs: IntArray
    away_runs: IntArray
    notes: list[str]


def read_game_list(text: str, name: str) -> Games:
    """Return the games in ``text``, which messages call ``name``.

    Raises:
        InputError: The text is invalid. An ``UnsupportedError`` means that it needs the command.
    """
    sheet = select_sheet(sheets.parse_file(text.encode(errors="replace"), name, "utf-8-sig"), name)
    header, body = find_header(sheet, {})
    refusals.validate_layout(header, name)
    headings = header.headings.items()
    roles = (f"{quote_text(heading)} as {role.partition(':')[0]}" for role, heading in headings)
    notes = [f"Read {', '.join(roles)}."]

    rows = _parse_rows(sheet, header, body)
    _add_dates(rows, notes)
    _unify_spellings(rows, name, notes)
    games, subtitles = _classify_rows(rows, notes)
    if not games:
        raise InputError(f"{name} has no game with a score. Add a row for each game.")
    refusals.validate_single_season(games, header)
    refusals.validate_game_types(games, header)
    refusals.validate_subtitles(subtitles, games)
    for game in games:
        refusals.validate_outcome(game)
        _validate_game(game)
    refusals.validate_ids(games)
    refusals.validate_repeats(games, notes)

    home, away = ([game[side] for game in games] for side in SIDES)
    validate_whole_league(name, home, away)
    home_runs, away_runs = (np.array([int(game[key]) for game in games]) for key in SCORE_FIELDS)
    return Games(home, away, home_runs, away_runs, notes)


def _parse_rows(sheet: sheets.Sheet, header: Header, body: Iterable[sheets.Row]) -> list[Row]:
    """Return the rows, with every field normalised except the date and the teams."""
    body = list(islice(body, MAX_GAMES + 1))
    sheets.validate_size(sheet.name, len(body), MAX_GAMES, "rows")
    fields, records = parse_body(sheet, header, body)
    rows = [dict(zip(fields, map(str, record), strict=True)) for record in records]
    for field in header.roles.keys() - {"date", *SIDES}:
        normalize = cache(normalize_case if field in SCORE_FIELDS else normalize_whitespace)
        for row in rows:
            row[field] = normalize(row[field])
    for row in rows:
        row["location"] = f"{sheet.name}, {sheet.unit} {row['line']}"
    return rows


def _add_dates(rows: list[Row], notes: list[str]) -> None:
    dates = parse_date_column({row.get("date", "") for row in rows}, None, notes)
    for row in rows:
        row |= dates[row.get("date", "")]._asdict()


def _unify_spellings(rows: list[Row], name: str, notes: list[str]) -> None:
    counts = Counter(row[side] for row in rows for side in SIDES)
    get_spelling = cache(choose_spellings(counts, name, notes))
    for row in rows:
        row |= {side: get_spelling(row[side]) for side in SIDES}


def _classify_rows(rows: list[Row], notes: list[str]) -> tuple[list[Row], list[Row]]:
    """Return the games that were played, and the rows that are not games, each with a comment."""
    teams = {row[side] for row in rows if _has_digit(row) for side in SIDES}
    games, subtitles = [], []
    for row in rows:
        # A footer that contains commas can fill both team cells, but not with the names of teams.
        if row["comment"] or teams.isdisjoint(row[side] for side in SIDES):
            comment = row["comment"] or normalize_whitespace(f"{row['home']} {row['away']}")
            subtitles.append(row | {"comment": comment})
        elif not all(patterns.NO_SCORE.fullmatch(row[field]) for field in SCORE_FIELDS):
            games.append(row)
    if subtitles:
        notes.append(
            f"Skipped {format_count(len(subtitles), 'row')} with no game, the first at "
            f"{subtitles[0]['location']}: {quote_text(subtitles[0]['comment'])}."
        )
    notes += describe_exclusion(len(rows) - len(games) - len(subtitles), patterns.UNPLAYED)
    return games, subtitles


def _has_digit(row: Row) -> bool:
    return bool(re.search(r"\d", row["home_runs"] + row["away_runs"]))


def _validate_game(game: Row) -> None:
    """Raise InputError unless ``game`` has two teams, and two integer scores within the limit."""
    invalid_scores = [game[field] for field in SCORE_FIELDS if not _is_valid_score(game[field])]
    if not all(game[side] for side in SIDES):
        problem = "a team has no name"
    elif game["home"] == game["away"]:
        problem = f"home and away are both {quote_text(game['home'])}"
    elif "" in invalid_scores:
        problem = "a score is missing"
    elif invalid_scores:
        score = quote_text(invalid_scores[0])
        problem = f"the score {score} is not an integer from 0 to {MAX_PAIR_RUNS}"
    else:
        return
    remedy = "Correct it, or clear both scores to leave the game out."
    raise InputError(f"{game['location']}: {problem}. {remedy}")


def _is_valid_score(text: str) -> bool:
    return bool(re.fullmatch("[0-9]{1,3}", text)) and int(text) <= MAX_PAIR_RUNS
