"""Retrosheet's game logs, and the files in ``data/`` that are computed from them.

Rebuild those files with ``python -m condwins.retrosheet LOG_DIRECTORY data``.
"""

import argparse
import hashlib
from pathlib import Path
from typing import IO
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from condwins._atomic import replace_files
from condwins.errors import InputError
from condwins.records.game_log import FIELDS
from condwins.records.outliers import find_outlier_games

STINT_PAIR = ["season", "team", "manager", "opponent", "opponent_manager"]


def read_log(source: Path | IO[bytes]) -> pd.DataFrame:
    """Return one row for each game of a game log, zipped or not, with the columns of FIELDS."""
    log = pd.read_csv(source, header=None, usecols=list(FIELDS.values()), keep_default_na=False)
    return log.set_axis(list(FIELDS), axis="columns")


def classify_outcomes(games: pd.DataFrame) -> pd.Series:
    """Return whether each game was ``"decided"`` by its runs, ``"tied"``, or ``"forfeited"``.

    A no-decision has no winner, so it is a tie. A forfeit to the side that led agrees with its
    score, so it is a decided game.

    Args:
        games: The columns ``home_runs``, ``away_runs`` and ``ruling``: H or V for a forfeit to the
            home or visiting team, and T for a no-decision. If it has ``protest`` and
            ``winning_pitcher``, a protested game with no winning pitcher is a no-decision too.
    """
    lead, ruling = games["home_runs"] - games["away_runs"], games["ruling"]
    is_overruled = ((ruling == "H") & (lead <= 0)) | ((ruling == "V") & (lead >= 0))
    is_tied = (ruling == "T") | (lead == 0)
    if "protest" in games and "winning_pitcher" in games:
        is_tied |= (ruling == "") & (games["protest"] != "") & (games["winning_pitcher"] == "")
    outcomes = np.select([is_overruled, is_tied], ["forfeited", "tied"], "decided")
    return pd.Series(outcomes, games.index)


def _read_season(path: Path) -> pd.DataFrame:
    """Return the games of a log named like ``gl2004.zip``, with ``outcome`` and ``is_outlier``."""
    games = read_log(path)
    outcomes = classify_outcomes(games)
    decided_runs = (games[f"{side}_runs"] * (outcomes == "decided") for side in ("home", "away"))
    is_outlier = find_outlier_games(*(runs.to_numpy() for runs in decided_runs))
    return games.assign(season=int(path.stem[2:]), outcome=outcomes, is_outlier=is_outlier)


def _split_sides(games: pd.DataFrame) -> pd.DataFrame:
    """Return two rows for each game, one from each team's side."""
    return pd.concat(
        games[["season", "outcome", "is_outlier"]].assign(
            game=games.index,
            team=games[side],
            manager=games[f"{side}_manager"],
            name=games[f"{side}_manager_name"],
            opponent=games[opposite],
            opponent_manager=games[f"{opposite}_manager"],
            scored=games[f"{side}_runs"],
            allowed=games[f"{opposite}_runs"],
            is_home=side == "home",
            is_awarded=games["ruling"] == ruling,
        )
        for side, opposite, ruling in (("home", "away", "H"), ("away", "home", "V"))
    ).reset_index(drop=True)


def _sum_meetings(sides: pd.DataFrame) -> pd.DataFrame:
    """Return each pair of stints' totals, from the side of the team whose code sorts first."""
    sides = sides[sides["team"] < sides["opponent"]]
    decided, tied, forfeited = (sides["outcome"] == x for x in ("decided", "tied", "forfeited"))
    scored, allowed, is_outlier = sides["scored"], sides["allowed"], sides["is_outlier"]
    counts = sides[STINT_PAIR].assign(
        games=decided,
        home_games=decided & sides["is_home"],
        wins=decided & (scored > allowed),
        runs_scored=scored * decided,
        runs_allowed=allowed * decided,
        ties=tied,
        tie_runs_scored=scored * tied,
        tie_runs_allowed=allowed * tied,
        forfeit_wins=forfeited & sides["is_awarded"],
        forfeit_losses=forfeited & ~sides["is_awarded"],
        forfeit_runs_scored=scored * forfeited,
        forfeit_runs_allowed=allowed * forfeited,
        outliers=is_outlier,
        outlier_runs_scored=scored * is_outlier,
        outlier_runs_allowed=allowed * is_outlier,
        squared_margins=(scored - allowed) ** 2 * (decided & ~is_outlier),
    )
    return counts.groupby(STINT_PAIR).sum().reset_index()


def _find_stint_ranges(sides: pd.DataFrame) -> pd.DataFrame:
    """Return each stint's first and last game number in its team's season."""
    ordered = sides.sort_values(["season", "team", "game"])
    game_numbers = ordered.groupby(["season", "team"]).cumcount() + 1
    by_stint = game_numbers.groupby([ordered[key] for key in ("season", "team", "manager")])
    return by_stint.agg(first_game="min", last_game="max").reset_index()


def build_data(log_directory: Path, output_directory: Path) -> None:
    """Write the computed files of ``data/`` from a directory of zips named like ``gl2004.zip``."""
    paths = sorted(log_directory.glob("gl[0-9][0-9][0-9][0-9].zip"))
    if not paths:
        raise InputError(f"{log_directory} has no game logs named like gl2004.zip.")
    sides = _split_sides(pd.concat(map(_read_season, paths), ignore_index=True))
    decided = sides[sides["outcome"] == "decided"].rename(columns={"scored": "runs"})
    checksums = [(path.name, hashlib.sha256(path.read_bytes()).hexdigest()) for path in paths]
    frames = {
        "meetings": _sum_meetings(sides),
        "stints": _find_stint_ranges(sides),
        "scores": decided.groupby(["season", "runs"]).size().reset_index(name="frequency"),
        "managers": sides.groupby("manager")["name"].last().reset_index(),
        "sources": pd.DataFrame(checksums, columns=["file", "sha256"]),
    }
    output_directory.mkdir(parents=True, exist_ok=True)
    texts = {name: frame.to_csv(index=False, lineterminator="\n") for name, frame in frames.items()}
    replace_files({output_directory / f"{name}.csv": text.encode() for name, text in texts.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Compute data/ from Retrosheet's game logs.")
    parser.add_argument("log_directory", type=Path, help="holds zips named like gl2004.zip")
    parser.add_argument("output_directory", type=Path, help="receives the CSV files")
    try:
        build_data(**vars(parser.parse_args()))
    except (ValueError, OSError, BadZipFile) as error:
        parser.error(str(error))
