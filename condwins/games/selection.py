"""Selection of rows, and validation that the selected games are one regular season."""

from collections.abc import Iterable, Mapping
from datetime import date

import pandas as pd

from condwins.errors import InputError
from condwins.games import patterns
from condwins.games.dates import find_weekday
from condwins.games.frames import format_location, map_unique
from condwins.games.rows import Selection
from condwins.messages import format_count, format_list, format_quoted_list, quote_text
from condwins.tabular import text
from condwins.tabular.errors import ReadError

# An unrecognised game type is proposed as regular only if it has this fraction of the modal count.
MIN_TYPE_FRACTION = 0.1


def select_rows(
    rows: pd.DataFrame, where: Selection, through: date | None, label: str, notes: list[str]
) -> pd.DataFrame:
    """Return the rows that match ``where`` and are not dated after ``through``."""
    is_selected = rows["iso_date"] <= str(through or date.max)
    conditions = [f"dates through {through}"] if through else []
    for name, requested in where.items():
        column = rows.get(f"where:{name}")
        if text.normalize_case(name) == "season":
            column = rows.get("season", rows["dated_season"]) if column is None else column
            column = column.mask(column == "", rows["dated_season"])
        if column is not None:  # A selection of sheets has no column.
            values = map_unique(column, text.normalize_case)
            absent = requested - (present := set(values.unique()))
            missing = f"whose {name} is {format_quoted_list(sorted(absent))}"
            if absent == requested:
                found = format_quoted_list(sorted(present), 20)
                problem = f"{label} has no row {missing} (found: {found})."
                raise ReadError(problem, "Correct {}.", {"where": None})
            notes += [f"There is no row {missing}."] if absent else []
            is_selected &= values.isin(requested)
            conditions.append(name)
    if not is_selected.any():
        raise InputError(f"{label} has no row that meets every condition: {', '.join(conditions)}.")
    if not is_selected.all():
        counts = f"{is_selected.sum():,} of {format_count(len(rows), 'row')}"
        notes.append(f"Selected {counts} by {' and '.join(conditions)}.")
    return rows[is_selected]


def build_selection_error(
    games: pd.DataFrame, column: str, heading: str, proposal: Iterable[str], problem: str
) -> ReadError:
    """Return an error that counts the values of ``column``, and proposes to select some of them."""
    values, proposal = games[column], list(proposal)
    outliers = games[~values.isin(proposal)]
    first = outliers if len(outliers) else games[values != values.iloc[0]]
    counts = (f"{quote_text(str(key))} {n:,}" for key, n in values.value_counts().items())
    return ReadError(
        f"{format_location(first)}: {problem}: {heading} is "
        f"{quote_text(first[column].iloc[0])} here (rows: {format_list(counts, 12)}).",
        candidates=[{"where": {heading: proposal}}] if proposal else [],
    )


def validate_single_season(
    games: pd.DataFrame, headings: Mapping[str, str], prefer_latest: bool
) -> None:
    """Raise ReadError for a mix of seasons. Propose the modal one, unless ``prefer_latest``.

    ``headings`` has the heading of each role to check. The dates have the role ``dated_season``.
    """
    dated_count = len(set(games["dated_season"]) - {""})
    for role in [role for role in ("season", "year", "dated_season") if role in headings]:
        values = games[role][games[role] != ""]
        # One season can span two calendar years.
        if values.nunique() > 1 and not (role == "year" and dated_count == 1):
            proposal = [values.max() if prefer_latest else values.mode()[0]]
            problem = "several seasons are mixed"
            raise build_selection_error(games, role, headings[role], proposal, problem)
        if role == "season" and len(values) == len(games):
            return
    if "dated_season" in headings and "date" in games and not dated_count:
        # Baseball Reference's dates have no year, but a date has one weekday within a season.
        weekdays = map_unique(games["date"], find_weekday)
        named = games.assign(weekday=weekdays)[(weekdays != "") & (games["day"] != "")]
        conflicts = named[named["weekday"] != named.groupby("day")["weekday"].transform("first")]
        if len(conflicts):
            raise InputError(
                f"{format_location(conflicts)}: {quote_text(conflicts['date'].iloc[0])} "
                "has another weekday elsewhere, so several seasons are mixed. Give one season."
            )


def validate_game_types(
    games: pd.DataFrame, headings: Mapping[str, str], is_gameinfo: bool
) -> None:
    """Raise ReadError unless each type column in ``headings`` is constant or all regular."""
    for column, heading in headings.items():
        if (role := column.partition(":")[0]) not in patterns.TYPE_ROLES:
            continue
        keys = {value: text.extract_alphanumeric(value) for value in games[column].unique()}
        outside = {value for value, key in keys.items() if patterns.OUT_OF_SEASON.search(key)}
        regular = {value for value, key in keys.items() if patterns.REGULAR.fullmatch(key)}
        if role == "playoff":
            regular = {value for value, key in keys.items() if key in patterns.FALSE_VALUES}
            outside = set(keys) - regular
        elif is_gameinfo:  # Retrosheet's "playoff" is a tie-breaker, part of the regular season.
            regular |= {value for value, key in keys.items() if key == "playoff"}
        if not regular:
            for value in set(keys) - outside:
                is_numbered = role == "round" and any(map(str.isdigit, value))
                if is_numbered or patterns.IN_SEASON.fullmatch(keys[value]):
                    regular.add(value)
        regular |= {value for value in keys if regular and not keys[value]}
        if len(set(keys.values())) > 1 and len(keys) not in (len(regular), len(outside)):
            problem = "post-season, All-Star or other games may be mixed with the regular season"
            proposal = regular or _infer_regular_types(games[~games[column].isin(outside)], column)
            raise build_selection_error(games, column, heading, sorted(proposal), problem)


def validate_remarks(games: pd.DataFrame, heading: str | None) -> None:
    """Raise ReadError if the column ``heading`` marks only some games as void or out of season."""
    if heading is None:
        return
    remarks = set(games["remark"].unique())
    is_excluding = patterns.EXCLUDING_REMARK.match
    accepted = {remark for remark in remarks if not is_excluding(text.normalize_case(remark[:200]))}
    if accepted and accepted != remarks:
        problem = "a game with this remark counts only if selected"
        raise build_selection_error(games, "remark", heading, sorted(accepted), problem)


def _infer_regular_types(games: pd.DataFrame, column: str) -> set[str]:
    """Return the modal value of ``column``, and the frequent values that are concurrent with it."""
    counts = games[column].value_counts()
    days = games[games["iso_date"] != ""].sort_values("iso_date").groupby(column)["iso_date"]
    medians = days.agg(lambda group: group.iloc[len(group) // 2])
    first, last = days.first().get(counts.index[0], ""), days.last().get(counts.index[0], "")
    frequent = counts.index[counts >= MIN_TYPE_FRACTION * counts.iloc[0]]
    return {counts.index[0], *(key for key in frequent if first < medians.get(key, "") < last)}
