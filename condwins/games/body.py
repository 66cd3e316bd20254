"""Conversion of the rows below a header to records, with a value for each role."""

import re
from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any

from condwins.errors import InputError
from condwins.games import patterns
from condwins.games.columns import MAX_COLUMNS, find_column, find_role, format_headings
from condwins.games.header import Header
from condwins.records.validation import GAME_COLUMNS
from condwins.tabular import text
from condwins.tabular.errors import ReadError
from condwins.tabular.sheets import UNCALCULATED, Row, Sheet, validate_size


def parse_body(
    sheet: Sheet, header: Header, body: Iterable[Row], keys: Sequence[str] = ()
) -> tuple[list[str], list[list[Any]]]:
    """Return the names of the fields, and a record of their values for each row.

    The fields are ``line``; ``comment``, the text of a row that is not a game, such as a total;
    ``GAME_COLUMNS``; the other roles of ``header``; and ``where:NAME`` for each of ``keys``.
    A repeated header has no record.
    """
    roles = header.roles
    width = len(header.names)
    main_indices = _get_main_indices(header)
    has_team_column = header.layout[0] != "opponent"
    has_score_column = header.layout[-1] in patterns.SCORE_HEADINGS
    indices = dict(zip(GAME_COLUMNS, main_indices, strict=True))
    indices |= {role: index for role, index in roles.items() if role not in indices}
    for key in keys:
        if (index := find_column(key, header.names)) is not None:
            indices[f"where:{key}"] = index
        elif text.normalize_case(key) != "season" or not {"date", "season"} & set(roles):
            problem = f'{sheet.name} has no column "{key}" {format_headings(header.names)}.'
            raise ReadError(problem, "Correct {}.", {"where": None})
    headings = [_normalize_heading(header.names[index]) for index in main_indices]
    get_values = itemgetter(*indices.values())
    records = []
    for line, cells in body:
        values = get_values(cells if len(cells) >= width else [*cells, *[""] * width])
        home, away, home_runs, away_runs = values[:4]
        comment = problem = ""
        if not (home.strip() and away.strip() and home != away and away_runs[:1].isdigit()):
            validate_size(sheet.name, len(cells), MAX_COLUMNS, "columns")
            if list(map(_normalize_heading, values[:4])) == headings:
                continue
            nonempty = list(filter(str.strip, cells))
            names = set(map(_normalize_heading, nonempty))
            if any(map(names.issuperset, (headings, GAME_COLUMNS, patterns.LOG_COLUMNS))):
                problem = "a second header has other columns. Move its games to another file."
            elif len({text.normalize_case(home), text.normalize_case(away)} - {""}) < 2:
                is_total = any(map(patterns.TOTAL.fullmatch, map(text.normalize_case, nonempty)))
                is_fixture = not has_team_column and away.strip() and len(nonempty) > 1
                if is_total or not (is_fixture or re.search(r"\d", home_runs + away_runs)):
                    comment = text.normalize_whitespace(" ".join(nonempty))
        if home == UNCALCULATED or (UNCALCULATED in values and not comment):
            problem = "a formula has no stored value. Open the workbook in Excel and save it."
        if len(cells) > width and sheet.unit == "line" and not comment:
            number_count = sum(text.normalize_whitespace(cell).isdigit() for cell in cells)
            if (number_count >= 2 or has_score_column) and "".join(cells[width:]).strip():
                problem = f"there are {len(cells)} cells under {width} headings. Give every column "
                problem += "a heading, and put quotation marks around text with a comma."
        if problem:
            raise InputError(f"{sheet.name}, {sheet.unit} {line}: {problem}")
        records.append([line, comment, *values])
    if records and not "".join(map(str, records[-1][1:4])).strip():  # An unlabelled row of totals.
        records[-1][1] = " ".join(map(str, records[-1][4:6]))
    return ["line", "comment", *indices], records


def _get_main_indices(header: Header) -> list[int]:
    """Return the indices for ``GAME_COLUMNS``. A later stage replaces any that are placeholders."""
    indices = [header.roles[role] for role in header.layout]
    if header.has_own_runs_only:
        team, runs, key = indices
        return [team, header.roles.get("opponent", key), runs, runs]
    if header.layout[0] == "opponent":
        indices.insert(0, indices[0])
    return [*indices[:3], indices[-1]]


def _normalize_heading(heading: str) -> str:
    return find_role(heading) or text.extract_alphanumeric(heading)
