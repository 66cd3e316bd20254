"""Detection of a sheet's header and its layout."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, product

from condwins.errors import InputError
from condwins.games import dates, patterns
from condwins.games.columns import (
    MAX_COLUMNS,
    VALUE_TESTS,
    Matches,
    Sample,
    find_role,
    get_values,
    has_role,
    has_scores,
    match_roles,
)
from condwins.games.missing_header import build_missing_header_error
from condwins.messages import format_quoted_list
from condwins.records import game_log
from condwins.records.validation import GAME_COLUMNS
from condwins.tabular.errors import ReadError
from condwins.tabular.sheets import Row, Sheet, validate_size
from condwins.tabular.text import extract_alphanumeric

MAX_TITLE_ROWS = 50
SAMPLE_ROWS = 200
RUNS_ROLES = ("home_runs", "away_runs", "runs_scored", "runs_allowed")


@dataclass(frozen=True)
class Header:
    """A sheet's headings, its layout from ``LAYOUTS``, and the column index of each role.

    A repeated heading is numbered as in pandas: ``R``, ``R.1``. Every column of game types is
    checked, so the second has a role such as ``type:7``.
    """

    names: list[str]
    layout: tuple[str, ...]
    roles: dict[str, int]

    @property
    def headings(self) -> dict[str, str]:
        """The heading of each role."""
        return {role: self.names[index] for role, index in self.roles.items()}

    @property
    def is_log(self) -> bool:
        """Whether a row is one team's side of a game."""
        return "home" not in self.layout

    @property
    def has_own_runs_only(self) -> bool:
        """Whether the runs allowed are in another row."""
        return self.layout in (patterns.OWN_RUNS_COLUMNS, patterns.PAIRED_COLUMNS)


def find_header(sheet: Sheet, columns: Mapping[str, str]) -> tuple[Header, Iterable[Row]]:
    """Return the first row that has every role of a layout, and the non-empty rows below it."""
    body = (row for row in sheet.rows if any(map(str.strip, row[1])))
    head = list(islice(body, MAX_TITLE_ROWS + SAMPLE_ROWS))
    named_roles = set(columns) & patterns.LAYOUT_ROLES
    layouts = [layout for layout in patterns.LAYOUTS if named_roles <= set(layout)]
    for index, (line, cells) in enumerate(head[: MAX_TITLE_ROWS + 1]):
        validate_size(sheet.name, len(cells), MAX_COLUMNS, "columns")
        if len(cells) >= game_log.FIELD_COUNT and dates.WEEKDAY.fullmatch(cells[2].lower()):
            names = [f"field {number}" for number in range(1, len(cells) + 1)]
            fields = {role: i for role, i in game_log.FIELDS.items() if role in patterns.HEADINGS}
            return Header(names, GAME_COLUMNS, fields), chain(head[index:], body)
        sample = [row for _, row in head[index + 1 :]]
        names, matches = match_roles(cells, columns, sample)
        if layout := next((layout for layout in layouts if all(map(matches.get, layout))), None):
            location = f"{sheet.name}, {sheet.unit} {line}"
            header = _build_header(names, layout, matches, sample, location)
            if any(_is_game(title, header) for _, title in head[:index]):
                raise InputError(f"{location}: there are games above this header. Move it up.")
            # pandas labels the columns of a headerless file 0, 1, 2, which is not a game.
            labels = {header.headings[role] for role in layout[:2]}
            teams = {*get_values(sample, header.roles[layout[0]])}
            if _is_game(cells, header) and (labels & teams or not "".join(labels).isdigit()):
                break
            if all(role in matches or not name for role, name in columns.items()):
                subtitles = filter(_is_subtitle, head[:index][-1:])
                return header, chain(subtitles, head[index + 1 :], body)
    raise build_missing_header_error(sheet.name, [row for _, row in head], MAX_TITLE_ROWS, columns)


def _is_subtitle(title: Row) -> bool:
    """Return whether a row above the header marks the first games as out of season."""
    nonempty_cells = list(filter(str.strip, title[1]))
    if len(nonempty_cells) != 1:
        return False
    return bool(patterns.OUT_OF_SEASON_TITLE.search(nonempty_cells[0].lower()))


def _is_game(cells: Sequence[str], header: Header) -> bool:
    values = {role: "".join(get_values([cells], header.roles[role])) for role in header.layout}
    if header.layout[-1] in patterns.SCORE_HEADINGS:
        return all(values.values()) and has_scores([cells], header.roles[header.layout[-1]])
    return all(text.isdigit() if role in RUNS_ROLES else text for role, text in values.items())


def _build_header(
    names: list[str],
    layout: tuple[str, ...],
    matches: Matches,
    sample: Sample,
    location: str,
) -> Header:
    for role, indices in matches.items():
        # officialDate is local where gameDate is UTC, and abstractGameState calls a postponed game
        # final. Beside home_score, home_runs may count home runs.
        indices.sort(key=lambda i: bool(re.search("abstract|code|time", names[i].lower())))
        indices.sort(key=lambda i: not re.search("official|detail|score", names[i].lower()))
        if role in RUNS_ROLES and len(indices) > 1:
            numeric = [i for i in indices if any(map(str.isdigit, get_values(sample, i)))]
            indices[:] = numeric or indices
    if ambiguous := [role for role in layout if len(matches[role]) > 1]:
        # The two team columns must use the same names, so rank by the size of their intersection.
        teams = {i: {*get_values(sample, i)} for role in layout[:2] for i in matches[role][:4]}
        choices = list(product(*(matches[role][:4] for role in layout)))
        choices.sort(key=lambda choice: -len(teams[choice[0]] & teams[choice[1]]))
        candidates = [{r: names[choice[layout.index(r)]] for r in ambiguous} for choice in choices]
        headings = format_quoted_list(names[index] for index in matches[ambiguous[0]])
        problem = f"{location}: each of {headings} could be the {ambiguous[0]} column."
        raise ReadError(problem, candidates=[{"columns": choice} for choice in candidates])
    roles = {role: matches[role][0] for role in layout}
    if len(set(roles.values())) < len(layout):
        advice = "Correct {}. A column with both sides' runs has the role score."
        raise ReadError(f"{location}: one column has two roles.", advice, {"columns": None})
    if layout == ("home", "away", "score") and roles["score"] < roles["away"] < roles["home"]:
        raise ReadError(
            f"{location}: the order of the columns does not show whose runs come first.",
            "Add {} if the home team's do, or else give that column the role away_home_score.",
            {"columns": {"home_away_score": "COLUMN"}},
        )
    roles |= {r: indices[0] for r, indices in matches.items() if indices and r in patterns.HEADINGS}
    if layout[-1] in patterns.SCORE_HEADINGS and matches.get("decision"):
        roles["decision"] = matches["decision"][0]
    for role in patterns.TYPE_ROLES:
        roles |= {f"{role}:{index}": index for index in matches.get(role, [])[1:]}
    for role in VALUE_TESTS:
        if role not in matches and not (role == "year" and {"date", "season"} & {*matches, *roles}):
            unused = (i for i, name in enumerate(names) if not find_role(name))
            found = (i for i in unused if i not in roles.values() and has_role(role, sample, i))
            roles |= zip([role], found, strict=False)
    for index, name in enumerate(names):
        is_remark = patterns.REMARK_HEADING.fullmatch(extract_alphanumeric(name))
        if is_remark and index not in roles.values():
            roles.setdefault("remark", index)
    return Header(names, layout, roles)
