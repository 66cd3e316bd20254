"""The stages that turn sheets of text into a season, in order."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date

import pandas as pd

from condwins.errors import InputError
from condwins.games import logs, names, outcomes, patterns, selection
from condwins.games.columns import find_role
from condwins.games.duplicates import deduplicate_games, deduplicate_logs, drop_resumed_games
from condwins.games.frames import format_location, map_unique
from condwins.games.header import Header
from condwins.games.missing_header import NoHeaderError
from condwins.games.normalization import add_dates, unify_spellings
from condwins.games.renames import describe_renames, describe_venues
from condwins.games.rows import ParsedSheet, Selection, parse_sheets
from condwins.games.scorelines import count_excluded_games
from condwins.games.scores import split_scores
from condwins.games.sources import NamedSheets
from condwins.games.subtitles import validate_subtitles
from condwins.games.titles import add_teams
from condwins.messages import format_count, format_list, format_quoted_list, quote_text
from condwins.records.outliers import describe_unsuitable_scores
from condwins.records.validation import GAME_COLUMNS, MAX_GAMES
from condwins.season import Season
from condwins.tabular import sheets, text
from condwins.tabular.errors import Arguments, ReadError


def read_season(
    named_sheets: NamedSheets,
    where: Mapping[str, object],
    columns: Mapping[str, str],
    through: date | None,
    duplicates: str | None,
) -> Season:
    """Return the season in ``named_sheets``. The other parameters are those of ``read_games``."""
    requested = {str(name): _normalize_values(values) for name, values in where.items()}
    label = format_list((name for name, _ in named_sheets), 1)
    notes: list[str] = []
    parsed_sheets = _parse_sources(named_sheets, _parse_roles(columns), requested, label, notes)
    summary = _summarize_sheets(parsed_sheets)
    header = parsed_sheets[0].header
    headings = {**parsed.header.headings for parsed in parsed_sheets}
    validated = _get_headings_to_validate(headings, requested)

    all_rows = pd.concat([parsed.rows for parsed in parsed_sheets], ignore_index=True).fillna("")
    if all_rows.empty:
        raise InputError(f"{label} has a header and no games. Add a row for each game.")
    for role in headings.keys() - {"date", *patterns.LAYOUT_ROLES}:
        all_rows[role] = map_unique(all_rows[role], text.normalize_whitespace)
    if header.layout == patterns.PAIRED_COLUMNS:
        all_rows = logs.add_pair_ids(all_rows)
    all_rows = add_dates(all_rows.assign(id=all_rows.get("id", "")), through, notes)
    rows = selection.select_rows(all_rows, requested, through, label, notes)
    if header.has_own_runs_only and "opponent" not in headings:
        rows = rows.assign(away="")
    rows = unify_spellings(rows, header.is_log, label, notes)
    classified = outcomes.classify_rows(rows, validated.get("status"), notes)
    games = classified[classified["state"] == patterns.FINAL]
    if games.empty:
        raise InputError(f"{label} has no finished game with a score. {summary}")
    if through and len(undated := games[games["iso_date"] == ""]):
        problem = f"{format_location(undated)}: the game has no readable date with a year."
        raise ReadError(problem, "Give it one, or omit {}.", {"through": None})
    selection.validate_single_season(games, validated, through is not None)
    selection.validate_game_types(games, validated, headings.get("away") == "visteam")
    selection.validate_remarks(games, validated.get("remark"))
    validate_subtitles(all_rows, games, rows.index.difference(classified.index))
    max_row_count = MAX_GAMES * (2 if header.is_log else 1)
    sheets.validate_size(label, len(games), max_row_count, "rows of games")

    if header.has_own_runs_only:
        games = logs.join_sides(games, "opponent" in headings)
    if "score" in games:
        games = split_scores(games, header.is_log, notes)
    games = drop_resumed_games(outcomes.parse_games(games, notes), duplicates, notes)
    deduplicate = deduplicate_logs if header.is_log else deduplicate_games
    games = deduplicate(games, label, _get_other_layout(header), duplicates, notes)
    # A postponed or suspended game that was completed later, under the same id, is not excluded.
    is_completed = classified["id"].isin(set(games["id"]) - {""})
    season = _build_season(games, classified[~is_completed], header.is_log, label, notes)
    notes += describe_renames(games, header.is_log and not header.has_own_runs_only)
    game_counts = season.sum_by_team(season.cell_games) + season.ties
    notes += names.describe_team_names(season.teams, season.pairs, game_counts)
    if not header.is_log:
        notes += describe_venues(games)
    game_count = format_count(int(season.games.sum()), "decided game")
    size = f"Found {game_count} among {len(season.teams):,} teams."
    return replace(season, notes=(summary, size, *season.notes, *notes))


def _normalize_values(values: object) -> set[str]:
    values = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    return {text.normalize_case(text.convert_to_text(value)) for value in values}


def _parse_roles(columns: Mapping[str, str]) -> dict[str, str]:
    """Return ``columns`` keyed by the standard name of each role."""
    known = {*patterns.HEADINGS, *patterns.SCORE_HEADINGS, "decision"} - {"school"}
    keys = (key if key in known else find_role(str(key)) or "" for key in columns)
    roles = dict(zip(keys, map(text.convert_to_text, columns.values()), strict=True))
    layout_roles = roles.keys() & patterns.LAYOUT_ROLES
    has_layout = any(layout_roles <= set(layout) for layout in patterns.LAYOUTS)
    has_empty = not all(roles[role] for role in layout_roles)
    if not has_layout or has_empty or roles.keys() - known or len(roles) < len(columns):
        raise ReadError(
            f"The roles {format_quoted_list(map(str, columns))} are not valid. Give each role "
            f"once, from {', '.join(GAME_COLUMNS)}, or from {', '.join(patterns.LOG_COLUMNS)}, and "
            "from date, season, id, status, type. The role score replaces both roles of runs.",
            "Correct {}.",
            {"columns": None},
        )
    return roles


def _parse_sources(
    named_sheets: NamedSheets,
    roles: Mapping[str, str],
    where: Selection,
    label: str,
    notes: list[str],
) -> list[ParsedSheet]:
    """Return the sheets that contain games, from every source."""
    parsed_sheets: list[ParsedSheet] = []
    errors: list[NoHeaderError] = []
    for name, source_sheets in named_sheets:
        try:
            parsed_sheets += parse_sheets(name, source_sheets, roles, where, notes)
        except NoHeaderError as error:
            errors.append(error)
        row_count = sum(len(parsed.rows) for parsed in parsed_sheets)
        sheets.validate_size(label, row_count, sheets.MAX_ROWS, "rows")
    if errors and parsed_sheets:
        raise InputError(f"{errors[0].problem} Omit it, or give it the other files' headings.")
    if errors:
        raise errors[0]
    return add_teams(parsed_sheets)


def _get_headings_to_validate(headings: Mapping[str, str], where: Selection) -> dict[str, str]:
    """Return the headings by role, except those in ``where``, whose values may be mixed."""
    selected = set(map(text.extract_alphanumeric, where))
    validated = {
        role: name
        for role, name in headings.items()
        if text.extract_alphanumeric(name) not in selected
    }
    if "season" in selected:
        validated.pop("season", None)
    elif all(role in validated for role in ("season", "year") if role in headings):
        validated["dated_season"] = "season"
    return validated


def _get_other_layout(header: Header) -> Arguments:
    """Return the argument that reads a list of games as teams' logs, or the reverse."""
    layouts = patterns.LAYOUTS[:2]
    old_roles, new_roles = layouts if header.is_log else reversed(layouts)
    renamed = dict(zip(old_roles, new_roles, strict=True))
    return {"columns": {renamed.get(role, role): header.headings[role] for role in header.layout}}


def _get_row_kind(header: Header) -> object:
    """Return a value that is equal for sheets whose rows can be read together."""
    return header.layout if header.has_own_runs_only else header.is_log


def _summarize_sheets(parsed_sheets: list[ParsedSheet]) -> str:
    """Return the note on encodings and roles. Raise if the sheets could count a game twice."""
    sources: dict[str, list[str]] = {}
    names_by_hash: dict[int, str] = {}
    first = parsed_sheets[0]
    for parsed in parsed_sheets:
        name, header = parsed.sheet.name, parsed.header
        if _get_row_kind(header) != _get_row_kind(first.header):
            raise InputError(
                f"{first.sheet.name} and {name} have different layouts, such as a row for each "
                "game and a row for each side, so a game could count twice. Use one layout."
            )
        if len(parsed_sheets) > 1 and len(parsed.rows):
            content = parsed.rows.filter([*GAME_COLUMNS, "date", "id", "season", "year"]).to_numpy()
            if (key := hash(tuple(content.ravel()))) in names_by_hash:
                raise InputError(f"{names_by_hash[key]} and {name} have the same games. Omit one.")
            names_by_hash[key] = name
        roles = ", ".join(
            f"{quote_text(heading)} as {role.partition(':')[0]}"
            for role, heading in header.headings.items()
            if role in header.layout or role not in GAME_COLUMNS + patterns.LOG_COLUMNS
        )
        encoding = f" ({parsed.sheet.encoding.lower()})" if parsed.sheet.encoding else ""
        sources.setdefault(f"{encoding}: {roles}.", []).append(name)
    return " ".join(f"Read {format_list(files, 1)}{key}" for key, files in sources.items())


def _build_season(
    games: pd.DataFrame, rows: pd.DataFrame, is_log: bool, label: str, notes: list[str]
) -> Season:
    """Build the season, with a note for each state in ``rows`` that excludes a game."""
    is_forfeit, is_tie = games["outcome"] == patterns.FORFEITED, games["outcome"] == "tied"
    warnings = describe_unsuitable_scores(
        games[list(GAME_COLUMNS[2:])].to_numpy(), is_tie.to_numpy()
    )
    games = games.assign(home_runs=games["home_runs"].mask(is_tie, games["away_runs"]))
    try:
        season = Season.from_games(games[~is_forfeit], label)
    except InputError as error:  # Basketball exceeds the limit on runs, and the warning says why.
        raise InputError(" ".join([str(error), *warnings])) from None
    for state in patterns.FORFEITED, patterns.VOID, patterns.UNFINISHED, patterns.UNPLAYED:
        count = count_excluded_games(rows[rows["state"] == state], is_log)
        season = season.add_exclusion_note(count + int((games["outcome"] == state).sum()), state)
    notes += warnings
    return season
