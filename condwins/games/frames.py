"""Operations that every stage applies to its DataFrame of rows."""

from collections.abc import Callable

import pandas as pd


def map_unique(column: pd.Series, function: Callable[[str], object]) -> pd.Series:
    """Map ``function`` over ``column``, calling it once for each distinct value."""
    codes, values = pd.factorize(column)
    return pd.Series(list(map(function, values.tolist()))).take(codes).set_axis(column.index)


def format_location(rows: pd.DataFrame, index: int = 0) -> str:
    """Return the source location of ``rows.iloc[index]``, such as ``league.csv, line 41``."""
    return "{source}, {unit} {line}".format_map(rows.iloc[index])
