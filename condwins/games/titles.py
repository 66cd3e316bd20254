"""The team of a log that has no team column, taken from the name of its sheet or file."""

import re
from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from condwins.errors import InputError
from condwins.games import patterns
from condwins.games.rows import ParsedSheet
from condwins.tabular import text
from condwins.tabular.errors import ReadError

MIN_ABBREVIATION_LENGTH = 3


def add_teams(parsed_sheets: list[ParsedSheet]) -> list[ParsedSheet]:
    """Fill in the team of each such log, spelled as its opponents' logs spell it."""
    if all(parsed.header.layout[0] != "opponent" for parsed in parsed_sheets):
        return parsed_sheets
    opponents = [_get_opponents(parsed.rows) for parsed in parsed_sheets]
    all_teams = {key: name for names in opponents for key, name in names.items()}
    completed = []
    is_out_of_season = {}
    for parsed, own_opponents in zip(parsed_sheets, opponents, strict=True):
        if parsed.header.layout[0] == "opponent" and len(parsed.rows):
            candidates = {key: all_teams[key] for key in all_teams.keys() - own_opponents.keys()}
            titles = parsed.sheet.title, parsed.sheet.name
            team = next(filter(None, (_find_team(title, candidates) for title in titles)), None)
            if team is None:
                raise _build_missing_team_error(parsed.sheet.name, len(parsed_sheets))
            remainder = text.extract_alphanumeric(parsed.sheet.title or parsed.sheet.name)
            remainder = remainder.replace(text.extract_alphanumeric(team), "")
            is_out_of_season[parsed.sheet.name] = bool(patterns.OUT_OF_SEASON.search(remainder))
            teams = parsed.rows["comment"].map({"": team})
            parsed = replace(parsed, rows=parsed.rows.assign(home=teams.fillna("")))
        completed.append(parsed)
    if len(set(is_out_of_season.values())) > 1:
        name = max(is_out_of_season, key=is_out_of_season.__getitem__)
        raise InputError(f"{name} may not be of the regular season. Remove it, or rename it.")
    return completed


def _get_opponents(rows: pd.DataFrame) -> dict[str, str]:
    """Return the opponents' names, keyed by their letters and digits."""
    cells = rows["away"][rows["comment"] == ""].unique()
    names = (patterns.VENUE_PREFIX.sub("", cell) for cell in cells)
    return {key: name for name in names if (key := text.extract_alphanumeric(name))}


def _find_team(title: str, candidates: Mapping[str, str]) -> str | None:
    """Return the candidate that is the longest phrase in ``title``, or that it abbreviates."""
    title = re.sub(r"\.(csv|tsv|txt|xlsx?|html)\b", " ", text.normalize_case(title[-200:]))
    words = re.findall(r"[^\W\d_]+|\d+", title)
    keys = {
        text.extract_alphanumeric("".join(words[start:stop]))
        for stop in range(1, len(words) + 1)
        for start in range(stop)
    }
    contained = keys & candidates.keys()
    matches = [key for key in contained if not any(key in other for other in contained - {key})]
    # Excel truncates a sheet's name to 31 characters.
    abbreviation = text.extract_alphanumeric(title)
    if not matches and len(abbreviation) >= MIN_ABBREVIATION_LENGTH:
        matches = [k for k in candidates if k.startswith(abbreviation) or k.endswith(abbreviation)]
    return candidates[matches[0]] if len(matches) == 1 else None


def _build_missing_team_error(sheet_name: str, sheet_count: int) -> ReadError:
    if sheet_count == 1:
        problem = f"{sheet_name} has no recognised column for team."
        advice = "If it is one team's log, give every team's, each named after its team."
    else:
        problem = f"{sheet_name} has no team column, and is not named after an opponent elsewhere."
        advice = "Rename it as the other logs spell its team, or remove it if it is not a log."
    advice += " Or put the team in a column, and name that with {}."
    return ReadError(problem, advice, {"columns": {"team": "COLUMN"}})
