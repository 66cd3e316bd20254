"""The roles that a row of headings, and a sample of the values below it, give to the columns."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from condwins.games import dates, patterns
from condwins.messages import format_list, truncate_text
from condwins.tabular.text import (
    extract_alphanumeric,
    is_majority,
    normalize_case,
    normalize_whitespace,
)

MAX_COLUMNS = 16_384
SCORE_SAMPLE_ROWS = 20
# In a team's own log, home and away alternate about half of the time or less.
MIN_ALTERNATION = 0.7
# A column with an unrecognised heading takes one of these roles if most of its values match.
VALUE_TESTS: Mapping[str, Callable[[str], object]] = {
    "date": lambda text: dates.parse_date(dates.tokenize_date(text), dates.ALL_FORMATS),
    "status": re.compile("final|completed|finished|game over|(경기)?종료|(試合)?終了").fullmatch,
    "type": lambda text: len(text) > 2 and patterns.REGULAR.fullmatch(extract_alphanumeric(text)),
    "year": re.compile(r"(18|19|20)\d\d").fullmatch,
}

type Sample = Sequence[Sequence[str]]
type Matches = dict[str, list[int]]


@lru_cache(maxsize=MAX_COLUMNS)
def find_role(heading: str) -> str | None:
    """Return the role in ``HEADINGS`` that ``heading`` names, or None."""
    match = patterns.ROLE.fullmatch(_get_heading_key(heading))
    return match.lastgroup if match else None


def _get_heading_key(heading: str) -> str:
    return extract_alphanumeric(re.sub(r"\.\d+$", "", heading))


def find_column(name: str, names: Sequence[str]) -> int | None:
    """Return the index of the only match for ``name``, under the strictest normalisation."""
    for normalize in normalize_whitespace, normalize_case, extract_alphanumeric:
        key = normalize(name)
        indices = [index for index, other in enumerate(names) if normalize(other) == key]
        if key and len(indices) == 1:
            return indices[0]
    return None


def format_headings(names: Iterable[str]) -> str:
    """Return the non-empty headings as a parenthesis for a message."""
    return f"(found: {format_list((truncate_text(name) for name in names if name), 80)})"


def get_values(sample: Sample, index: int) -> list[str]:
    """Return the normalised non-empty values in column ``index`` of the sample rows."""
    return [text for row in sample if index < len(row) and (text := normalize_case(row[index]))]


def match_roles(
    cells: Sequence[str], columns: Mapping[str, str], sample: Sample
) -> tuple[list[str], Matches]:
    """Return the headings, and the candidate indices of each role. A disabled role has none."""
    counts: Counter[str] = Counter()
    names = []
    for name in map(normalize_whitespace, cells):
        names.append(f"{name}.{counts[name]}" if name and counts[name] else name)
        counts[name] += 1
    named = {role: find_column(name, names) for role, name in columns.items()}
    matches = {role: [index] for role, index in named.items() if index is not None}
    matches |= {role: [] for role, name in columns.items() if not name}
    for index, role in enumerate(_find_roles(names, columns)):
        if role and role not in named and index not in named.values():
            matches.setdefault(role, []).append(index)
    if schools := matches.pop("school", []):
        matches.setdefault("team", schools)
    _match_sides(names, matches, columns)
    is_complete = any(all(map(matches.get, layout)) for layout in patterns.LAYOUTS[:2])
    if not is_complete and {"team", "opponent", "home", "away"} & set(matches):
        _match_score(names, matches, columns, sample)
        if matches.get("team") and not matches.get("runs_allowed"):
            matches["venue"] = find_venues(len(names), sample)
    return names, matches


def _find_roles(names: list[str], columns: Mapping[str, str]) -> list[str | None]:
    """Return the role of each heading, using ``SIDE_SYNONYMS`` if no heading names a side."""
    roles = list(map(find_role, names))
    team_roles = {"home", "away", "team", "school", "opponent"}
    if team_roles & {*roles, *columns} or {"home_runs", "away_runs"} & set(roles):
        return roles
    for home, away in patterns.SIDE_SYNONYMS:
        keys = (re.sub(home, "home", _get_heading_key(name)) for name in names)
        synonym_roles = [find_role(re.sub(away, "away", key)) for key in keys]
        if {"home", "away"} <= set(synonym_roles):
            return synonym_roles
    return roles


def _match_sides(names: list[str], matches: Matches, columns: Mapping[str, str]) -> None:
    """Give ``home_runs`` and ``away_runs`` only columns whose side is unambiguous."""
    # a_score is the away team's beside h_score, but not beside b_score.
    if "away_runs" not in columns and "home_runs" not in map(find_role, names):
        indices = matches.pop("away_runs", [])
        indices = [i for i in indices if _get_heading_key(names[i]) not in ("ascore", "aruns")]
        if indices:
            matches["away_runs"] = indices
    if {"home_runs", "away_runs"} & set(columns):
        return
    teams = sorted((index, side) for side in ("home", "away") for index in matches.get(side, []))
    runs = sorted((i, side) for side in ("home", "away") for i in matches.get(f"{side}_runs", []))
    scores = matches.get("runs_scored", [])
    if len(scores) == len(teams) == 2 and not runs:
        # In "Visitor, R, Home, R" or "Home, Score, Score, Away", each score is next to its team.
        for score, (team, side) in zip(scores, teams, strict=True):
            if abs(score - team) == 1:
                matches[f"{side}_runs"] = [score]
    elif len(runs) == len(teams) == 2 and teams[0][1] != runs[0][1]:
        # In "Visitor, Home, score1, score2", 1 need not be the home team.
        is_team_numbered = bool(re.search("[12]", names[teams[0][0]]))
        is_score_numbered = bool(re.search("[12]", names[runs[0][0]]))
        if is_team_numbered != is_score_numbered:
            matches.pop("home_runs", None)
            matches.pop("away_runs", None)


def _match_score(
    names: list[str], matches: Matches, columns: Mapping[str, str], sample: Sample
) -> None:
    """Add the columns that hold both sides' runs, and the ``decision`` that names the winner."""
    is_named = bool(set(columns) & {"runs_scored", *patterns.SCORE_HEADINGS})
    for index, name in enumerate(names):
        role = _find_score_role(name, sample, index)
        if role and not is_named:
            matches.setdefault(role, []).append(index)
            if index in matches.get("runs_scored", []):
                matches["runs_scored"].remove(index)
        elif not role and patterns.DECISION_HEADING.fullmatch(_get_heading_key(name)):
            matches.setdefault("decision", []).append(index)


def _find_score_role(heading: str, sample: Sample, index: int) -> str | None:
    """Return the role in ``SCORE_HEADINGS`` of column ``index``, or None."""
    for role, pattern in patterns.SCORE_HEADINGS.items():
        if re.fullmatch(pattern, _get_heading_key(heading)):
            return (
                role
                if is_majority(patterns.NUMBER_PAIR.search, _get_numeric_values(sample, index))
                else None
            )
    # Under another heading, 5-3 may be a team's record or the score at half time, but not W 5-3.
    sample = sample[:SCORE_SAMPLE_ROWS]
    has_letters = is_majority(patterns.DECISION.search, _get_numeric_values(sample, index))
    return "score" if (has_letters or not heading) and has_scores(sample, index) else None


def _get_numeric_values(sample: Sample, index: int) -> list[str]:
    return [text for text in get_values(sample, index) if re.search(r"\d", text)]


def has_scores(sample: Sample, index: int) -> bool:
    """Return whether column ``index`` holds values such as ``5-3``, and not times of day."""
    values = _get_numeric_values(sample, index)
    return is_majority(patterns.SCORELINE.fullmatch, values) and not is_majority(
        patterns.TIME.search, values
    )


def find_venues(column_count: int, sample: Sample) -> list[int]:
    """Return the first column that marks consecutive rows as a visitor and its host."""
    for index in range(column_count):
        cells = (row[index].strip().lower() for row in sample if index < len(row))
        venues = [venue for cell in cells if (venue := patterns.VENUES.get(cell))]
        sides = [venue for venue in venues if venue != "neutral"]
        change_count = sum(first != second for first, second in pairwise(sides))
        if 2 * len(venues) > len(sample) and change_count > MIN_ALTERNATION * len(sides):
            return [index]
    return []


def has_role(role: str, sample: Sample, index: int) -> bool:
    """Return whether the values of column ``index`` identify it as having ``role``."""
    test = VALUE_TESTS[role]
    if not any(map(test, get_values(sample[:: len(sample) // 5 + 1], index))):
        return False  # Fast path: none of five sampled rows matches.
    values = get_values(sample, index)
    if role == "year":  # Unlike a team's id, a year rarely changes from one row to the next.
        return all(map(test, values)) and 8 * sum(a != b for a, b in pairwise(values)) < len(values)
    return sum(map(bool, map(test, values))) > len(sample) * (0.5 if role == "date" else 0.3)
