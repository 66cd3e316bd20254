"""Compute the stored results in ``data/``: ``make results``."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import condwins
from condwins import mlb
from condwins._numerics.arrays import FloatArray
from condwins.inference import managers
from condwins.inference.analysis import analyze_seasons
from condwins.models.summary import summarize_distributions

MODELS = ("annis", "calibrated")
COLLEGE_YEARS = (1999, 2013, 2019)
RECORD_COLUMNS = ["season", "team", "games", "wins", "runs_scored", "runs_allowed"]
ESTIMATE_COLUMNS = ["expected_wins", "sd_wins", "fewer", "percentile", "mcse"]
DISTRIBUTION_COLUMNS = ["model", "season", "team", "min_wins", "probabilities"]
TEAM_COLUMNS = ["model", *RECORD_COLUMNS, *ESTIMATE_COLUMNS]
PROBABILITY_SCALE = 10_000


def encode_distribution(probabilities: FloatArray) -> tuple[int, str]:
    """Return the first number of wins whose scaled probability is not 0, and the scaled values."""
    scaled = np.rint(PROBABILITY_SCALE * probabilities).astype(int)
    return int(np.flatnonzero(scaled)[0]), " ".join(map(str, np.trim_zeros(scaled)))


def tabulate_result(result: condwins.Result) -> pd.DataFrame:
    """Return ``result.table`` with the further columns of the stored files."""
    table, probabilities = result.table, result.win_distribution.to_numpy()
    min_wins, encoded = zip(*map(encode_distribution, probabilities), strict=True)
    return table.assign(
        model=result.model.name,
        fewer=summarize_distributions(probabilities, table["wins"]).below,
        min_wins=min_wins,
        probabilities=encoded,
    )


def analyze_teams(seasons: Sequence[condwins.Season]) -> pd.DataFrame:
    """Return one row for each of MODELS and each team of ``seasons``."""
    results = (result for model in MODELS for result in analyze_seasons(seasons, model))
    return pd.concat(map(tabulate_result, results))


def build_team_results(years: Iterable[int]) -> dict[str, pd.DataFrame]:
    """Return the files of major-league teams, by name."""
    rows = analyze_teams([condwins.load_season(year) for year in years])
    return {"team_results": rows[TEAM_COLUMNS], "win_distributions": rows[DISTRIBUTION_COLUMNS]}


def build_manager_results(years: Iterable[int]) -> dict[str, pd.DataFrame]:
    """Return the files of stints and careers, by name."""
    stints = managers.analyze_stints(list(years), "calibrated")
    by_season = managers.aggregate_stints(stints, by_season=True).sort_values(managers.STINT_KEY)
    careers = managers.aggregate_stints(stints).sort_values("manager")
    return {
        "stint_results": by_season.drop(columns="name"),
        "career_results": careers.drop(columns="name"),
    }


def convert_team_logs(logs: pd.DataFrame) -> pd.DataFrame:
    """Return one row for each game between two teams that both have a log in that season.

    Args:
        logs: One team's log after another, each in date order, with ``date``, ``field``,
            ``opponent``, ``runs_scored`` and ``runs_allowed``. A log does not name its own team.
    """
    dates = pd.to_datetime(logs["date"])
    starts_log = (dates < dates.shift()) | (dates.dt.year != dates.dt.year.shift())
    logs = logs.assign(season=dates.dt.year, log=starts_log.cumsum())
    # A log's team is the one that the other side's rows of the same games name most often.
    mirrored = logs[["date", "field", "runs_allowed", "runs_scored", "opponent"]].set_axis(
        ["date", "field", "runs_scored", "runs_allowed", "home"], axis="columns"
    )
    candidates = logs.drop(columns="opponent").merge(mirrored).groupby("log")["home"]
    logs = logs.join(candidates.agg(lambda names: names.mode()[0]), on="log", how="inner")
    teams_with_logs = (
        logs[["season", "home"]].drop_duplicates().rename(columns={"home": "opponent"})
    )
    games = logs.merge(teams_with_logs).query("home < opponent")
    columns = {"opponent": "away", "runs_scored": "home_runs", "runs_allowed": "away_runs"}
    return games.rename(columns=columns)[["season", "home", *columns.values()]]


def read_college_seasons(path: Path) -> list[condwins.Season]:
    """Read COLLEGE_YEARS from team logs, or one season from a list of games named by year."""
    rows = pd.read_csv(path)
    if "opponent" in rows:
        games = convert_team_logs(rows)
        games = games[games["season"].isin(COLLEGE_YEARS)]
    else:
        games = rows.assign(season=int(path.stem[-4:]))
    years = sorted(set(games["season"]))
    return [condwins.Season.from_games(games[games["season"] == year], year) for year in years]


def build_college_results(paths: Iterable[Path]) -> dict[str, pd.DataFrame]:
    """Return the file of college teams, by name."""
    seasons = [season for path in sorted(paths) for season in read_college_seasons(path)]
    return {"college_results": analyze_teams(seasons)[TEAM_COLUMNS]}


def write_frames(frames: dict[str, pd.DataFrame], output_directory: Path) -> None:
    """Write each frame as ``NAME.csv``."""
    for name, frame in frames.items():
        path = output_directory / f"{name}.csv"
        frame.round(4).to_csv(path, index=False, lineterminator="\n")
        print(f"Wrote {path}: {len(frame):,} rows", flush=True)


def main() -> None:
    """Rebuild every stored result whose source data is available."""
    parser = argparse.ArgumentParser(description="Compute the stored results in data/.")
    parser.add_argument("output_directory", type=Path)
    parser.add_argument(
        "--college", type=Path, nargs="*", metavar="FILE", help="the college seasons' games"
    )
    arguments = parser.parse_args()
    arguments.output_directory.mkdir(parents=True, exist_ok=True)
    for build in build_team_results, build_manager_results:
        write_frames(build(mlb.get_years()), arguments.output_directory)
    if arguments.college:
        write_frames(build_college_results(arguments.college), arguments.output_directory)
    else:
        print("Kept college_results.csv: --college gave no file of games.")


if __name__ == "__main__":
    main()
