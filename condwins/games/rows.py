"""Conversion of a source's sheets to frames whose columns are named by role."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from condwins.games import patterns
from condwins.games.body import parse_body
from condwins.games.columns import format_headings
from condwins.games.header import Header, find_header
from condwins.games.missing_header import NoHeaderError
from condwins.messages import format_quoted_list
from condwins.tabular import text
from condwins.tabular.errors import ReadError
from condwins.tabular.sheets import Row, Sheet

type Selection = Mapping[str, set[str]]


@dataclass(frozen=True)
class ParsedSheet:
    """A sheet with its header and its rows.

    ``rows`` has ``source``, ``unit`` and the fields of ``parse_body``, with a log's own team as
    home. Where one column holds both sides' runs, it is ``score``, and ``first_side`` says whose
    runs come first if nothing shows who won.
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
            rows = _build_frame(sheet, header, body, [key for key in where if key != sheet_key])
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


def _build_frame(
    sheet: Sheet, header: Header, body: Iterable[Row], keys: list[str]
) -> pd.DataFrame:
    fields, records = parse_body(sheet, header, body, keys)
    rows = pd.DataFrame(records, columns=fields, dtype=object)
    if header.layout[0] == "opponent":
        rows = rows.assign(home="")
    if header.layout[-1] in patterns.SCORE_HEADINGS:
        rows = rows.assign(score=rows["home_runs"], first_side=_get_first_side(header))
    return rows.assign(source=sheet.name, unit=sheet.unit)


def _get_first_side(header: Header) -> str:
    """Return the side whose runs come first: by the score's heading, or else the left-hand team."""
    if header.is_log or "home_away_score" in header.layout:
        return "home"
    if "away_home_score" in header.layout:
        return "away"
    return min("home", "away", key=header.roles.__getitem__)
