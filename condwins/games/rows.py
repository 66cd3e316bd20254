"""Conversion of a source's sheets to frames whose columns are named by role."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from operator import itemgetter

import pandas as pd

from condwins.errors import InputError
from condwins.games import patterns
from condwins.games.columns import MAX_COLUMNS, find_column, find_role, format_headings
from condwins.games.header import Header, find_header
from condwins.games.missing_header import NoHeaderError
from condwins.messages import format_quoted_list
from condwins.records.validation import GAME_COLUMNS
from condwins.tabular import text
from condwins.tabular.errors import ReadError
from condwins.tabular.sheets import UNCALCULATED, Row, Sheet, validate_size

type Selection = Mapping[str, set[str]]


@dataclass(frozen=True)
class ParsedSheet:
    """A sheet with its header and its rows.

    ``rows`` has ``source``, ``unit`` and ``line``; ``GAME_COLUMNS``, with a log's own team as home;
    the other roles found; ``where:NAME`` for each selected column; and ``comment``, the text of a
    row that is not a game, such as a total. Where one column holds both sides' runs, it is
    ``score``, and ``first_side`` says whose runs come first if nothing shows who won.
    """

    sheet: Sheet
    header: Header
    rows: pd.DataFrame


def parse_sheets(
    name: str, sheets: list[Sheet], columns: Mapping[str, str], where: Selection, notes: list[str]
) -> list[ParsedSheet]:
    """Parse those sheets of the source ``name`` that contain games and that ``where`` selects."""
    titles = [sheet.title for sheet in sheets]
    sheet_key = next((key for key in where if key.lower().strip() == "sheet" and any(titles)), None)
    if sheet_key:
        if unknown := sorted(where[sheet_key] - set(map(text.normalize_case, titles))):
            found = format_headings(titles)
            problem = f"{name} has no sheet {format_quoted_list(unknown)} {found}."
            raise ReadError(problem, "Correct {}.", {"where": None})
        sheets = [sheet for sheet in sheets if text.normalize_case(sheet.title) in where[sheet_key]]
    parsed_sheets = []
    errors = {}
    for sheet in sheets:
        try:
            header, body = find_header(sheet, columns)
        except NoHeaderError as error:
            errors[sheet.title] = error
        else:
            rows = _parse_rows(sheet, header, body, [key for key in where if key != sheet_key])
            parsed_sheets.append(ParsedSheet(sheet, header, rows))
    if not parsed_sheets:
        no_sheet = ReadError(f"{name} contains no CSV or text file. Unzip it and name a file.")
        raise max(errors.values(), key=lambda error: bool(error.advice), default=no_sheet)
    if len(parsed_sheets) > 1 and not sheet_key and not all(map(_is_single_log, parsed_sheets)):
        titles = [parsed.sheet.title for parsed in parsed_sheets]
        problem = f"{name} has games in several sheets: {format_quoted_list(titles, 50)}."
        search = patterns.OUT_OF_SEASON.search
        regular = [title for title in titles if not search(text.extract_alphanumeric(title))]
        # Without dates, a trial cannot show that several sheets belong to one season.
        has_dates = all("date" in parsed.header.roles for parsed in parsed_sheets)
        is_verifiable = len(regular) == 1 or has_dates
        candidates = [{"where": {"sheet": regular}}] if regular and is_verifiable else []
        template = {"where": {"sheet": ["NAME"]}}
        raise ReadError(problem, "List those of one regular season in {}.", template, candidates)
    if errors:
        skipped = format_quoted_list(errors)
        notes.append(f"Skipped in {name}, with no columns of games: {skipped}.")
    return parsed_sheets


def _is_single_log(parsed: ParsedSheet) -> bool:
    games = parsed.rows[parsed.rows["comment"] == ""]
    teams = set(map(text.normalize_case, games["home"].unique()))
    return parsed.header.is_log and len(teams) <= 1


def _parse_rows(sheet: Sheet, header: Header, body: Iterable[Row], keys: list[str]) -> pd.DataFrame:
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
    rows = pd.DataFrame(records, columns=["line", "comment", *indices], dtype=object)
    if not has_team_column:
        rows = rows.assign(home="")
    if has_score_column:
        rows = rows.assign(score=rows["home_runs"], first_side=_get_first_side(header))
    return rows.assign(source=sheet.name, unit=sheet.unit)


def _get_main_indices(header: Header) -> list[int]:
    """Return the indices for ``GAME_COLUMNS``. A later stage replaces any that are placeholders."""
    indices = [header.roles[role] for role in header.layout]
    if header.has_own_runs_only:
        team, runs, key = indices
        return [team, header.roles.get("opponent", key), runs, runs]
    if header.layout[0] == "opponent":
        indices.insert(0, indices[0])
    return [*indices[:3], indices[-1]]


def _get_first_side(header: Header) -> str:
    """Return the side whose runs come first: by the score's heading, or else the left-hand team."""
    if header.is_log or "home_away_score" in header.layout:
        return "home"
    if "away_home_score" in header.layout:
        return "away"
    return min("home", "away", key=header.roles.__getitem__)


def _normalize_heading(heading: str) -> str:
    return find_role(heading) or text.extract_alphanumeric(heading)
