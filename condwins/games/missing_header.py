"""The error for a sheet in which no row has every role of a layout."""

import re
from collections import Counter
from collections.abc import Mapping

from condwins.games import patterns
from condwins.games.columns import (
    Matches,
    Sample,
    find_role,
    find_venues,
    format_headings,
    get_values,
    has_scores,
    match_roles,
)
from condwins.messages import format_list, format_quoted_list, quote_text
from condwins.records.validation import GAME_COLUMNS
from condwins.tabular.errors import ReadError
from condwins.tabular.text import normalize_whitespace

NAME_COLUMNS = "Name the columns with {}."
SCORE_ORDER = (
    " Unless a W, an L or a Winner column decides it, the role score gives its first number to a "
    "log's own team, or to the team in the left-hand column. For the other order, give each side's "
    "runs a column."
)
NAME_SCORE = " If one column has both sides' runs, give it the role score instead." + SCORE_ORDER
ADD_ID = (
    "Each row names one team, so the two rows of a game need the same game id. Add a column of ids "
    "if there is none, and name the columns with {}."
)


class NoHeaderError(ReadError):
    """No row of the sheet names the teams and the scores."""


def build_missing_header_error(
    sheet_name: str, rows: Sample, max_index: int, columns: Mapping[str, str]
) -> NoHeaderError:
    """Return the error for the row, up to ``max_index``, that lacks the fewest roles."""
    if not rows:
        return NoHeaderError(f"{sheet_name} is empty. It needs a header and a row for each game.")
    named_roles = set(columns) & {*GAME_COLUMNS, *patterns.LOG_COLUMNS}
    layouts = [layout for layout in patterns.LAYOUTS[:2] if named_roles <= set(layout)]
    attempts = []
    for index, cells in enumerate(rows[: max_index + 1]):
        sample = rows[index + 1 :]
        names, matches = match_roles(cells, columns, sample)
        numbers = {name for name in names if re.fullmatch(r"\d[\d\W]*", name)}
        has_innings = numbers >= set("123456789")
        if len(numbers) > 1 and sum(map(bool, map(find_role, names))) < 2 and not has_innings:
            break
        if (heading_count := sum(map(bool, names))) >= 3:
            for layout in layouts:
                missing_count = sum(not matches.get(role) for role in layout)
                rank = missing_count, heading_count < 4, layout != GAME_COLUMNS
                attempts.append((rank, layout, names, matches, sample))
    if not attempts:
        return NoHeaderError(
            f"{sheet_name} has no header, or its cells are not separated by commas, semicolons or "
            "tabs. Put a header above the games, with Home, Away, Home Score and Away Score."
        )
    _, layout, names, matches, sample = min(attempts, key=lambda attempt: attempt[0])
    found = format_headings(names)
    if absent := [name for role, name in columns.items() if role not in matches]:
        problem = f"{sheet_name} has no column {format_quoted_list(absent)} {found}."
        return NoHeaderError(problem, "Correct {}.", {"columns": None})
    missing = format_list(role for role in layout if not matches.get(role))
    problem = f"{sheet_name} has no recognised column for {missing} {found}."
    # The caller needs the roles already assigned to choose the sides of the other columns.
    headings = {role: names[matches[role][0]] for role in layout if matches.get(role)}
    if headings:
        assignments = (f"{quote_text(heading)} as {role}" for role, heading in headings.items())
        problem += f" It has {', '.join(assignments)}."
    advice, roles = _build_advice(layout, len(names), matches, sample)
    return NoHeaderError(
        problem, advice, {"columns": dict.fromkeys(roles, "COLUMN")} if roles else {}
    )


def _build_advice(
    layout: tuple[str, ...], column_count: int, matches: Matches, sample: Sample
) -> tuple[str, list[str]]:
    """Return the advice, and the roles that ``columns`` must name for the sheet to be read."""
    teams = [role for role in layout[:2] if not matches.get(role)]
    runs = [role for role in layout[2:] if not matches.get(role)]
    number_counts = [sum(normalize_whitespace(cell).isdigit() for cell in row) for row in sample]
    has_two_numbers = max(number_counts, default=0) >= 2
    has_score_column = any(has_scores(sample, index) for index in range(column_count))

    if teams and _has_one_team_column(column_count, matches, sample):
        has_one_score = not (has_score_column or matches.get("runs_allowed"))
        has_key = matches.get("id") or find_venues(column_count, sample)
        own_roles = [role for role in ("team", "runs_scored") if not matches.get(role)]
        if has_one_score and not matches.get("opponent") and (has_key or len(own_roles) < 2):
            return (
                (NAME_COLUMNS, own_roles) if has_key and own_roles else (ADD_ID, [*own_roles, "id"])
            )
        teams = [role for role in teams if role != "team"]  # The sheet's name gives the team.

    if teams and any(map(matches.get, patterns.SCORE_HEADINGS)):
        return NAME_COLUMNS, teams
    if has_score_column and not has_two_numbers:
        return NAME_COLUMNS + SCORE_ORDER, [*teams, "score"]
    if not has_two_numbers:
        if sample and all(len(row) > column_count for row in sample):
            return "Each row has more cells than headings. Quote text that has a comma.", []
        return "No row has two scores. Give each side's runs a column.", []
    alternative = NAME_SCORE if has_score_column and runs else ""
    return NAME_COLUMNS + alternative, [*teams, *runs]


def _has_one_team_column(column_count: int, matches: Matches, sample: Sample) -> bool:
    """Return whether there are several names, and none of them occurs in two columns."""
    words = [
        {value for value in get_values(sample, index) if re.search(r"[^\W\d]{2}", value)}
        for index in range(column_count)
    ]
    column_counts = Counter(word for column in words for word in column)
    names = words[matches["team"][0]] if matches.get("team") else set(column_counts)
    return len(names) > 1 and all(column_counts[name] == 1 for name in names)
