"""Rebuild ``data/franchises.csv``: python book/tools/franchises.py TEAMS_CSV data

``TEAMS_CSV`` is the Teams table of Sean Lahman's Baseball Database (CC BY-SA 3.0).
"""

import argparse
from pathlib import Path

import pandas as pd

from condwins import mlb

PREVIOUS_TEAM_CODES = frozendict(ATH="OAK")
"""Maps each Retrosheet code that is newer than the database to the same club's previous code."""


def build_franchises(teams_csv: Path) -> pd.DataFrame:
    """Assign each team-season of ``data/stints.csv`` to a franchise.

    A season after the database's last one continues that team's most recent franchise.

    Args:
        teams_csv: Lahman's Teams table, with ``yearID``, ``teamIDretro`` and ``franchID``.

    Returns:
        One row per team code and franchise: ``team``, ``first_season``, ``last_season``,
        ``franchise``.

    Raises:
        ValueError: A team code has no franchise in ``teams_csv``.
    """
    lahman = pd.read_csv(teams_csv, keep_default_na=False).sort_values("yearID")
    team_seasons = mlb.read_data("stints")[["season", "team"]].sort_values("season")
    team_seasons["teamIDretro"] = team_seasons["team"].replace(dict(PREVIOUS_TEAM_CODES))
    matched = pd.merge_asof(
        team_seasons, lahman, left_on="season", right_on="yearID", by="teamIDretro"
    ).rename(columns={"franchID": "franchise"})
    if unmatched := sorted(set(matched.loc[matched["franchise"].isna(), "team"])):
        raise ValueError(f"{teams_csv} has no franchise for {unmatched}: see PREVIOUS_TEAM_CODES.")
    seasons = matched.groupby(["team", "franchise"])["season"]
    ranges = seasons.agg(first_season="min", last_season="max").reset_index()
    columns = ["team", "first_season", "last_season", "franchise"]
    return ranges[columns].sort_values(columns, ignore_index=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Rebuild franchises.csv.")
    parser.add_argument("teams_csv", type=Path, help="the Teams table of Lahman's database")
    parser.add_argument("output_directory", type=Path)
    arguments = parser.parse_args()
    build_franchises(arguments.teams_csv).to_csv(
        arguments.output_directory / "franchises.csv", index=False, lineterminator="\n"
    )
