"""Text for the comparison with the paper: its tables' columns, lists and errors."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

FLOAT_TOLERANCE = 1e-9
TABLE_SUBJECTS = frozendict(
    {1: "the most excess wins", 2: "the fewest excess wins", 3: "average rank over the seasons"}
)


def format_title(rows: pd.DataFrame) -> str:
    """Return the title of ``rows``, the entries of one column of one table."""
    table, method = rows.iloc[0][["table", "method"]]
    return f"Table {table}, {method.capitalize()}: {TABLE_SUBJECTS[table]}"


def format_extremes(rows: pd.DataFrame) -> pd.DataFrame:
    """Return ``rows`` of :func:`~condwins.paper.compare_extremes` as text."""
    text = pd.DataFrame(
        {
            "Season": rows["season"].astype(str) + " " + rows["printed_name"],
            "Paper": rows["published"].map("{:+.2f}".format),
            "Ours": rows["computed"].map("{:+.2f}".format),
            "MCSE": rows["mcse"].map("{:.3f}".format, na_action="ignore"),
            "Saddlepoint": rows["saddlepoint"].map("{:+.2f}".format, na_action="ignore"),
            "Our rank": rows["computed_rank"],
        }
    )
    return text.dropna(axis="columns")


def format_ranks(rows: pd.DataFrame) -> pd.DataFrame:
    """Return ``rows`` of :func:`~condwins.paper.compare_ranks` as text."""
    low, high = rows["min_rank"].astype(str), rows["max_rank"].astype(str)
    text = pd.DataFrame(
        {
            "Team": rows["printed_name"],
            "Paper": rows["rank"],
            "Ours": rows["rank_label"],
            "Saddlepoint": rows["saddlepoint_rank"],
            "Rank sum": rows["rank_sum"],
            "Allowed": low.where(low == high, low + "–" + high),
        }
    )
    return text.dropna(axis="columns")


def join_with_and(items: Iterable[object]) -> str:
    """Return ``items`` as "8, 6 and 3", or "none" if there are none."""
    *others, last = [str(item) for item in items] or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def format_max_error(errors: ArrayLike) -> str:
    """Describe the largest of ``errors``, without round-off digits, which vary by processor."""
    max_error = np.abs(errors).max()
    return "less than a billionth" if max_error < FLOAT_TOLERANCE else f"up to {max_error:.2g}"
