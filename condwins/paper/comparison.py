"""The computed Tables 1–3 beside the published ones, and the criteria for their agreement."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from condwins._numerics.arrays import IntArray
from condwins.mlb import read_data
from condwins.paper.study import STUDY_MCSE

# The maximum difference from a published conditional value, in wins. The paper's procedure has a
# standard error of 0.01 to 0.02, ours adds to it, and the paper does not say how it counted ties.
TOLERANCE = 0.10
ROUNDING_TOLERANCE = 0.005  # Half of the last printed digit.
ENTRIES_PER_COLUMN = 5
MAX_STANDARD_ERRORS = 4


def compare_extremes(teams: pd.DataFrame) -> pd.DataFrame:
    """Compare Tables 1 and 2: the five team-seasons with the most excess wins, and the fewest.

    An entry agrees if its computed rank is at most 5 and its difference is within its tolerance.
    So nearly equal entries may exchange ranks.

    Args:
        teams: The ``teams`` of a :class:`Study`.

    Returns:
        One row per entry, with the ``published`` and ``computed`` excess wins, their
        ``difference``, and its ``tolerance``, ``mcse``, ``computed_rank`` and ``agrees``.
        A conditional entry also has the ``saddlepoint`` value and its ``approximation_error``.
    """
    columns = []
    published = read_data("published").query("table < 3").astype({"season": int})
    for (table, method), entries in published.groupby(["table", "method"]):
        excess_wins, is_sampled = teams[str(method)], method == "conditional"
        ranks = excess_wins.rank(method="min", ascending=table == 2, na_option="bottom")
        computed = pd.DataFrame(
            {
                "computed": excess_wins,
                "tolerance": TOLERANCE if is_sampled else ROUNDING_TOLERANCE,
                "mcse": teams["mcse"] if is_sampled else np.nan,
                "saddlepoint": teams["saddlepoint"] if is_sampled else np.nan,
                "approximation_error": teams["approximation_error"] if is_sampled else np.nan,
                "computed_rank": ranks.astype(int),
            }
        )
        columns.append(entries.join(computed, on=["season", "team"]))
    rows = pd.concat(columns).rename(columns={"excess_wins": "published"})
    rows["difference"] = rows["computed"] - rows["published"]
    is_close = rows["difference"].abs() <= rows["tolerance"]
    return rows.assign(agrees=is_close & (rows["computed_rank"] <= ENTRIES_PER_COLUMN))


def compare_ranks(teams: pd.DataFrame) -> pd.DataFrame:
    """Compare Table 3: the five best and five worst teams by their average rank in excess wins.

    Args:
        teams: The ``teams`` of a :class:`Study`.

    Returns:
        One row per entry, with the published ``rank``, the columns of :func:`rank_teams`, and
        ``agrees``: whether ``rank`` is between ``min_rank`` and ``max_rank``. A conditional entry
        also has its ``saddlepoint_rank``, by the expansion.
    """
    published = read_data("published").query("table == 3").drop(columns=["season", "excess_wins"])
    rows = pd.concat(
        entries.join(rank_teams(teams, str(method)), on="team")
        for method, entries in published.groupby("method", sort=False)
    )
    rank_sums = rank_teams(teams, "saddlepoint")["rank_sum"]
    expansion_ranks = rows["team"].map(rank_sums.rank(method="min")).astype("Int64")
    return rows.assign(
        saddlepoint_rank=expansion_ranks.where(rows["method"] == "conditional"),
        agrees=rows["rank"].between(rows["min_rank"], rows["max_rank"]),
    )


def compare_estimators(teams: pd.DataFrame) -> pd.DataFrame:
    """Compare the chain with the saddlepoint expansion, which shares none of its moves.

    Args:
        teams: The ``teams`` of a :class:`Study`.

    Returns:
        One row per team-season, with the ``difference`` of its excess wins, and ``agrees``: whether
        that is within four MCSEs plus the ``approximation_error``.
    """
    difference = teams["conditional"] - teams["saddlepoint"]
    tolerance = MAX_STANDARD_ERRORS * teams["mcse"] + teams["approximation_error"]
    return pd.DataFrame({"difference": difference, "agrees": difference.abs() <= tolerance})


def rank_teams(teams: pd.DataFrame, method: str) -> pd.DataFrame:
    """Order the teams by the sum, over seasons, of their rank in excess wins.

    Args:
        teams: The ``teams`` of a :class:`Study`.
        method: The column of ``teams`` that has the excess wins.

    Returns:
        One row per team, in order of ``rank_sum``. Teams share a ``rank_label``, such as ``"4="``,
        if their sums are equal or Monte Carlo error could make them so. ``min_rank`` and
        ``max_rank`` bound the ranks that the paper's run could have given: equal sums may come in
        any order, and so may two teams of one season whose values are within ``tolerance``.
    """
    excess_wins, is_sampled = teams[method].unstack("team"), method == "conditional"
    sums = excess_wins.rank(axis="columns", ascending=False, method="min").sum().astype(int)
    sums = sums.sort_values(kind="stable")
    excess_wins = excess_wins[sums.index]

    noise = MAX_STANDARD_ERRORS * STUDY_MCSE if is_sampled else 0
    low, high = _compute_rank_sum_bounds(excess_wins, noise)
    starts_group = np.array([k == 0 or high[:k].max() < low[k:].min() for k in range(len(sums))])
    ranks = pd.Series(range(1, len(sums) + 1), sums.index).where(starts_group).ffill().astype(int)

    tolerance = TOLERANCE if is_sampled else 0.0
    low, high = _compute_rank_sum_bounds(excess_wins, tolerance)
    return pd.DataFrame(
        {
            "rank_sum": sums,
            "rank_label": ranks.astype(str) + np.where(ranks.duplicated(keep=False), "=", ""),
            "tolerance": tolerance,
            "min_rank": 1 + (high < low[:, None]).sum(axis=1),
            "max_rank": (low <= high[:, None]).sum(axis=1),
        }
    )


def compute_rms(values: ArrayLike) -> float:
    """Return the root mean square of ``values``."""
    return float(np.sqrt(np.square(values).mean()))


def _compute_rank_sum_bounds(
    excess_wins: pd.DataFrame, tolerance: float
) -> tuple[IntArray, IntArray]:
    """Return each team's minimum and maximum rank sum, if teams within ``tolerance`` may swap."""
    values = excess_wins.to_numpy()
    differences = values[:, None, :] - values[:, :, None]  # Shape (season, team, other team).
    is_greater = differences > tolerance
    may_be_greater = differences >= -tolerance
    # may_be_greater includes the team itself, which supplies the 1 at which ranks start.
    return len(values) + is_greater.sum(axis=(0, 2)), may_be_greater.sum(axis=(0, 2))
