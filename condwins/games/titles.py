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


def add_teams(parts: list[ParsedSheet]) -> list[ParsedSheet]:
    """Fill in the team of each such log, spelled as its opponents' logs spell it."""
    if all(part.header.layout[0] != "opponent" for part in parts):
        return parts
    opponents = [_get_opponents(part.rows) for part in parts]
    all_teams = {key: name for names in opponents for key, name in names.items()}
    completed = []
    is_out_of_season = {}
    for part, own_opponents in zip(parts, opponents, strict=True):
        if part.header.layout[0] == "opponent" and len(part.rows):
            candidates = {key: all_teams[key] for key in all_teams.keys() - own_opponents.keys()}
            titles = part.sheet.title, part.sheet.name
            team = next(filter(None, (_find_team(title, candidates) for title in titles)), None)
            if team is None:
                raise _explain_missing_team(part.sheet.name, len(parts))
            remainder = text.extract_alphanumeric(part.sheet.title or part.sheet.name)
            remainder = remainder.replace(text.extract_alphanumeric(team), "")
            is_out_of_season[part.sheet.name] = bool(patterns.OUT_OF_SEASON.search(remainder))
            teams = part.rows["comment"].map({"": team})
            part = replace(part, rows=part.rows.assign(home=teams.fillna("")))
        completed.append(part)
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


def _explain_missing_team(sheet_name: str, sheet_count: int) -> ReadError:
    if sheet_count == 1:
        problem = f"{sheet_name} has no recognised column for team."
        advice = "If it is one team's log, give every team's, each named after its team."
    else:
        problem = f"{sheet_name} has no team column, and is not named after an opponent elsewhere."
        advice = "Rename it as the other logs spell its team, or remove it if it is not a log."
    advice += " Or put the team in a column, and name that with {}."
    return ReadError(problem, advice, {"columns": {"team": "COLUMN"}})
