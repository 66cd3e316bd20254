"""Application of ``dates`` and ``names`` to the DataFrame of rows."""

from datetime import date

import pandas as pd

from condwins.games.dates import parse_date_column
from condwins.games.frames import map_unique
from condwins.games.names import choose_spellings
from condwins.games.patterns import VENUE_PREFIX


def add_dates(rows: pd.DataFrame, through: date | None, notes: list[str]) -> pd.DataFrame:
    """Add a column for each field of ``GameDate``."""
    column = rows.get("date", pd.Series("", rows.index))
    dates = parse_date_column(column.unique(), through, notes)
    return rows.assign(
        iso_date=map_unique(column, lambda text: dates[text].iso_date),
        day=map_unique(column, lambda text: dates[text].day),
        dated_season=map_unique(column, lambda text: dates[text].dated_season),
    )


def unify_spellings(rows: pd.DataFrame, is_log: bool, label: str, notes: list[str]) -> pd.DataFrame:
    """Replace names that differ only in case or whitespace with their most frequent spelling."""
    if is_log:
        rows = rows.assign(away=map_unique(rows["away"], lambda name: VENUE_PREFIX.sub("", name)))
    counts = pd.concat([rows["home"], rows["away"]]).value_counts()
    get_spelling = choose_spellings({str(name): n for name, n in counts.items()}, label, notes)
    columns = [column for column in ("home", "away", "team", "winner") if column in rows]
    return rows.assign(**{key: map_unique(rows[key], get_spelling) for key in columns})
