"""Read the results in ``data/`` that are too slow to compute in a chapter."""

from typing import Literal

import pandas as pd

from condwins import mlb
from condwins.errors import validate_choice

ERAS = (1871, 1900), (1901, 1920), (1921, 1945), (1946, 1968), (1969, 1997), (1998, 2025)

MIN_GAMES_FOR_RATE = 162
"""By default, chapter 11 shows no rate per 162 games for a career of fewer games."""


def read_results(kind: Literal["team", "stint", "career"]) -> pd.DataFrame:
    """Return stored results, with ``excess_wins``, the manager's ``name`` and the ``team_name``.

    Args:
        kind: What a row is: a team-season under one model, a stint, or a career.
    """
    validate_choice("kind", kind, ("team", "stint", "career"))
    rows = mlb.read_data(f"{kind}_results")
    if "manager" in rows:
        rows = rows.merge(mlb.read_data("managers"))
    if "team" in rows:
        names = mlb.read_data("teams").sort_values("first_season")
        names = names.rename(columns={"first_season": "season", "name": "team_name"})
        by_season = rows.sort_values("season", kind="stable")
        rows = pd.merge_asof(by_season, names.drop(columns="last_season"), on="season", by="team")
    return rows.assign(excess_wins=rows["wins"] - rows["expected_wins"])


def summarize_calibration(rows: pd.DataFrame) -> pd.Series:
    """Return the ``rmse``, mean ``log_loss``, ``correlation`` and ``normal_coverage`` of a fit.

    Args:
        rows: One candidate's rows of ``data/calibration.csv``, each season at most once.
    """
    totals = rows.sum(numeric_only=True)
    # Excess wins and run differentials both sum to zero in each season, so neither needs centring.
    scale = (totals["squared_error"] * totals["squared_differential"]) ** 0.5
    return pd.Series(
        {
            "rmse": (totals["squared_error"] / totals["teams"]) ** 0.5,
            "log_loss": totals["log_loss"] / totals["teams"],
            "correlation": totals["excess_times_differential"] / scale,
            "normal_coverage": totals["inside"] / totals["teams"],
        }
    )
