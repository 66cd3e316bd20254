"""Parsing of dates, and their division into seasons."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from condwins.tabular.text import normalize_case

# Longer than a mid-season break, and shorter than baseball's off-season.
MIN_OFF_SEASON = timedelta(days=120)
MAX_SEASON_LENGTH = timedelta(days=366)
LEAP_YEAR = 2000
EXCEL_EPOCH = date(1899, 12, 30)
WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*")
SPANISH_MONTHS = {"ene": "jan", "abr": "apr", "ago": "aug", "dic": "dec"}
UNAMBIGUOUS = ("%Y %m %d", "%b %d %Y", "%d %b %Y", "%d %b %y", "%Y %b %d")
MONTH_FIRST, DAY_FIRST = ("%m %d %Y", "%m %d %y"), ("%d %m %Y", "%d %m %y")
ALL_FORMATS = UNAMBIGUOUS + MONTH_FIRST + DAY_FIRST


class GameDate(NamedTuple):
    """The meaning of a cell in a column of dates.

    Attributes:
        iso_date: The date, or "" if it is not parsed.
        day: A key that is equal for equal dates, even if they have no year.
        dated_season: The label of the date's season, or "" if it is not parsed.
    """

    iso_date: str
    day: str
    dated_season: str


def tokenize_date(text: str) -> str:
    """Reduce ``Friday, April 1st 2024 (2)`` to ``apr 1 2024``."""
    text = re.sub(r"t?\d\d?:\d\d.*|\(\d\)", "", WEEKDAY.sub("", normalize_case(text[:100])))
    text = re.sub(r"\A(\d{4})(\d\d)(\d\d)\b", r"\1 \2 \3", text)
    tokens = re.findall(r"\d+|(?<![a-z])(?!del\b)[a-z]{3}", text)[:3]
    return " ".join(SPANISH_MONTHS.get(token, token) for token in tokens)


def parse_date(tokens: str, formats: tuple[str, ...]) -> date | None:
    """Return the date in the first of ``formats`` that matches ``tokens``, or None."""
    for pattern in formats if tokens.count(" ") == 2 else ():
        with suppress(ValueError):
            if 1800 < (parsed := date.strptime(tokens, pattern)).year < 2200:
                return parsed
    return None


def get_sort_key(day: str) -> str:
    """Return ``day``, a value of the column of that name, as an ISO date, or "" if it is none."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", day):
        return day
    return str(parse_date(f"{day} {LEAP_YEAR}", UNAMBIGUOUS) or "")


def find_weekday(text: str) -> str:
    """Return the first three letters of the weekday in ``text``, or "" if it has none."""
    return "".join(WEEKDAY.findall(text.lower()))


def parse_date_column(
    texts: Iterable[str], through: date | None, notes: list[str]
) -> dict[str, GameDate]:
    """Return the meaning of each of ``texts``, which are the distinct values of one column."""
    tokens = {text: tokenize_date(text) for text in texts}
    dates = _parse_dates(set(tokens.values()), notes)
    parsed = {text: dates.get(key) or _infer_year(text, through) for text, key in tokens.items()}
    seasons = _label_seasons(sorted({day for day in parsed.values() if day}))
    return {
        text: GameDate(str(day or ""), str(day or tokens[text]), seasons.get(day, ""))
        for text, day in parsed.items()
    }


def _parse_dates(keys: set[str], notes: list[str]) -> dict[str, date]:
    """Choose the order of day and month that parses the most dates, then the shortest range."""
    known = {key: day for key in keys if (day := parse_date(key, UNAMBIGUOUS))}
    serials = (key for key in keys if re.fullmatch(r"[3-6]\d{4}", key))
    known |= {key: EXCEL_EPOCH + timedelta(int(key)) for key in serials}
    candidates = []
    for formats in MONTH_FIRST, DAY_FIRST:
        ordered = {key: day for key in keys - set(known) if (day := parse_date(key, formats))}
        candidates.append((known | ordered, False))
        # Excel in the wrong locale transposes the dates that it can, and leaves the others as text.
        if ordered and known and all(day.day <= 12 for day in known.values()):
            transposed = {key: date(day.year, day.day, day.month) for key, day in known.items()}
            candidates.append((transposed | ordered, True))
    ranges = [sorted(dates.values()) or [date.min] for dates, _ in candidates]
    ranks = [(-len(days), days[-1] - days[0], days[0] == date.min) for days in ranges]
    dates, is_transposed = candidates[ranks.index(min(ranks))]
    if is_transposed:
        notes.append("Corrected dates whose day and month a spreadsheet had swapped.")
    return dates


def _infer_year(text: str, through: date | None) -> date | None:
    """Date ``Friday, Apr 1`` in the year next to ``through`` in which it falls on that weekday."""
    for year in range(through.year - 1, through.year + 2) if through else ():
        day = parse_date(f"{tokenize_date(text)} {year}", UNAMBIGUOUS)
        if day and WEEKDAY.findall(normalize_case(text)) == [day.ctime()[:3].lower()]:
            return day
    return None


def _label_seasons(days: list[date]) -> dict[date | None, str]:
    """Label each day with its season's first year, or first month if two begin in one year."""
    date_ranges: list[list[date]] = []
    for day in days:
        if not date_ranges or day - date_ranges[-1][-1] > MIN_OFF_SEASON:
            date_ranges.append([])
        date_ranges[-1].append(day)
    years = [date_range[0].year for date_range in date_ranges]
    labels: dict[date | None, str] = {}
    for date_range in date_ranges:
        start = date_range[0]
        label = start.isoformat()[: 4 if years.count(start.year) == 1 else 7]
        exceeds_one_year = date_range[-1] - start > MAX_SEASON_LENGTH
        labels |= {day: str(day.year) if exceeds_one_year else label for day in date_range}
    return labels
