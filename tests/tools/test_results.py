"""If a result here is stale, run: make results"""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import results
from leagues import simulate_games

import condwins
from condwins import formulas, mlb
from condwins.defaults import DEFAULT_MCSE
from condwins.inference import managers
from condwins.inference.metrics import compute_metrics
from condwins.mlb import read_data
from condwins.notebook.stored import ERAS, summarize_calibration

RECORD = ["games", "wins", "runs_scored", "runs_allowed"]
# Differs from the stored results' seed, so agreement cannot come from identical draws.
SEED = 2
# A sample's standard deviation has 1/√2 of the standard error of its mean, and a difference of two
# runs has √2 times that. It is an upper bound: only the variance between tables is sampled.
MAX_SD_DIFFERENCE_ERROR = DEFAULT_MCSE
NOMINAL_COVERAGE = 0.95
MIN_COVERAGE = 0.92
UNDERCOVERED_ERA = 1901, 1920


def get_stored_rows(year, model):
    rows = read_data("team_results")
    return rows[(rows["season"] == year) & (rows["model"] == model)].reset_index(drop=True)


def compute_rows(year, model):
    return results.tabulate_result(condwins.analyze(condwins.load_season(year), model, seed=SEED))


def get_held_out_rows(first, last):
    """Return an era's rows of ``calibration.csv``, with constants fitted to the other eras."""
    fit = "form == 'margins and inequality' and loss == 'log_loss' and fitted_on == 'other eras'"
    return read_data("calibration").query(f"{fit} and {first} <= season <= {last}")


def assert_up_to_date(old, new):
    errors = (old["expected_wins"] - new["expected_wins"]) / np.hypot(
        np.hypot(old["mcse"], new["mcse"]), 1e-4
    )
    assert errors.abs().max(skipna=False) < 5.5
    assert (errors**2).mean() < 2.5
    sd_errors = (old["sd_wins"] - new["sd_wins"]) / MAX_SD_DIFFERENCE_ERROR
    assert sd_errors.abs().max(skipna=False) < 4
    assert (sd_errors**2).mean() < 1
    np.testing.assert_allclose(old["percentile"], new["percentile"], atol=0.015)


@pytest.mark.slow
@pytest.mark.parametrize("model", results.MODELS)
def test_team_records_match_data(model):
    standings = pd.concat(condwins.load_season(year).standings for year in mlb.get_years())
    rows = read_data("team_results").query("model == @model")
    columns = ["season", "team", *RECORD]
    assert rows[columns].to_numpy().tolist() == standings[columns].to_numpy().tolist()
    totals = rows.groupby("season").sum(numeric_only=True)
    np.testing.assert_allclose(totals["expected_wins"], totals["wins"], atol=0.002)


@pytest.mark.slow
def test_stint_records_match_data():
    standings = pd.concat(
        condwins.load_season(year, stints=True).standings for year in mlb.get_years()
    )
    rows = read_data("stint_results")
    rows["team"] += "/" + rows["manager"]
    columns = ["season", "team", *RECORD]
    played = standings.query("games > 0")
    assert rows[columns].to_numpy().tolist() == played[columns].to_numpy().tolist()


def test_stored_career_is_sum_of_stints():
    careers = read_data("career_results").set_index("manager")
    stints = read_data("stint_results").groupby("manager")
    additive_columns = [*RECORD, "expected_wins", "excess_wins"]
    pd.testing.assert_frame_equal(
        careers[additive_columns], stints[additive_columns].sum(), rtol=0, atol=0.003
    )
    np.testing.assert_allclose(careers["sd_wins"], stints["sd_wins"].agg(np.linalg.norm), atol=1e-3)
    assert careers["excess_wins"].sum() == pytest.approx(0, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("model", results.MODELS)
@pytest.mark.parametrize("year", [1884, 1954, 2019])
def test_sampled_team_results_are_up_to_date(year, model):
    old, new = get_stored_rows(year, model), compute_rows(year, model)
    assert_up_to_date(old, new)
    np.testing.assert_allclose(old["fewer"], new["fewer"], atol=0.015)


@pytest.mark.slow
@pytest.mark.parametrize(("parameter", "increment"), [("dispersion", 0.005), ("close_bonus", 0.1)])
def test_comparison_detects_changed_model(parameter, increment):
    model = condwins.score_model("calibrated", condwins.load_season(2019))
    changed = replace(model, **{parameter: getattr(model, parameter) + increment})
    with pytest.raises(AssertionError):
        assert_up_to_date(get_stored_rows(2019, "calibrated"), compute_rows(2019, changed))


@pytest.mark.parametrize(("team_count", "increment"), [(1, 0.045), (30, 0.011)])
def test_comparison_detects_changed_sd(team_count, increment):
    old = get_stored_rows(2019, "calibrated")
    new = old.copy()
    assert_up_to_date(old, new)
    new.loc[: team_count - 1, "sd_wins"] += increment
    with pytest.raises(AssertionError):
        assert_up_to_date(old, new)


@pytest.mark.slow
def test_sampled_stints_and_careers_are_up_to_date():
    years = [1988, 1989, 1990]
    stints = managers.analyze_stints(years, "calibrated", seed=SEED)
    new = managers.aggregate_stints(stints, by_season=True).set_index(managers.STINT_KEY)
    assert_up_to_date(read_data("stint_results").set_index(managers.STINT_KEY).loc[new.index], new)
    careers = read_data("career_results").query("first_season >= 1988 and last_season <= 1990")
    careers = careers.set_index("manager")
    assert len(careers) > 3
    assert_up_to_date(
        careers, managers.aggregate_stints(stints).set_index("manager").loc[careers.index]
    )


@pytest.mark.slow
@pytest.mark.parametrize("build", [results.build_team_results, results.build_manager_results])
def test_rebuilt_files_have_stored_columns_and_types(build, tmp_path):
    results.write_frames(build([1876]), tmp_path)
    written = list(tmp_path.iterdir())
    assert len(written) == 2
    for path in written:
        assert pd.read_csv(path).dtypes.equals(read_data(path.stem).dtypes)


def test_win_distributions_match_team_results():
    teams, distributions = read_data("team_results"), read_data("win_distributions")
    key = ["model", "season", "team"]
    pd.testing.assert_frame_equal(distributions[key], teams[key])
    for team, row in zip(teams.itertuples(), distributions.itertuples(), strict=True):
        probabilities = np.array(row.probabilities.split(), int) / results.PROBABILITY_SCALE
        wins = row.min_wins + np.arange(len(probabilities))
        # Each of about 30 probabilities is rounded to the nearest 0.0001.
        assert abs(probabilities.sum() - 1) < 0.001
        assert abs(probabilities[wins <= team.wins].sum() - team.percentile) < 0.001
        assert abs(np.average(wins, weights=probabilities) - team.expected_wins) < 0.05


def test_convert_team_logs_recovers_games():
    games = simulate_games(8, 12).assign(date=pd.date_range("2019-03-01", periods=48), field="@")
    games = pd.concat([games, games.assign(date=games["date"] - pd.DateOffset(years=1))])
    columns = ["team", "opponent", "runs_scored", "runs_allowed", "date", "field"]
    mirrored = games[["away", "home", "away_runs", "home_runs", "date", "field"]]
    logs = pd.concat(side.set_axis(columns, axis=1) for side in (games, mirrored))
    logs = logs.query("team != 'Team 3'").sort_values(["team", "date"]).drop(columns="team")
    converted = results.convert_team_logs(logs.reset_index(drop=True))
    expected = games.query("home != 'Team 3' and away != 'Team 3' and date >= '2019'")
    assert len(converted) == 2 * len(expected)
    pd.testing.assert_frame_equal(
        condwins.Season.from_games(converted.query("season == 2019")).standings,
        condwins.Season.from_games(expected).standings,
    )


@pytest.mark.slow
def test_college_results_are_up_to_date(source_directory):
    (season,) = results.read_college_seasons(source_directory / "data/college/division1_1999.csv")
    new = results.tabulate_result(condwins.analyze(season, seed=SEED))
    old = read_data("college_results").query("model == 'calibrated' and season == 1999")
    assert old[RECORD].to_numpy().tolist() == new[RECORD].to_numpy().tolist()
    assert_up_to_date(old.reset_index(drop=True), new)


def test_calibrated_rmse_over_all_seasons_is_below_pythagenpat():
    teams = read_data("team_results").query("model == 'calibrated'")
    metrics = compute_metrics(teams)
    assert len(teams) == 3105
    assert metrics["rmse"] <= 3.91 < metrics["pythagenpat"]


@pytest.mark.parametrize(("first", "last"), ERAS)
def test_calibrated_model_meets_targets_in_each_era(first, last):
    teams = read_data("team_results").query("model == 'calibrated' and @first <= season <= @last")
    metrics = compute_metrics(teams)
    assert abs(metrics["correlation"]) <= 0.16
    assert metrics["rmse"] <= metrics["pythagenpat"] + 0.04
    assert metrics["normal_coverage"] >= MIN_COVERAGE


@pytest.mark.parametrize(("first", "last"), ERAS)
def test_held_out_era_meets_rmse_and_bias_targets(first, last):
    teams = read_data("team_results").query("model == 'calibrated' and @first <= season <= @last")
    metrics = summarize_calibration(get_held_out_rows(first, last))
    baseline_rmse = np.sqrt(((teams["wins"] - formulas.pythagenpat(teams)) ** 2).mean())
    assert metrics["rmse"] <= baseline_rmse + 0.04
    assert abs(metrics["correlation"]) <= 0.16


@pytest.mark.parametrize(("first", "last"), [era for era in ERAS if era != UNDERCOVERED_ERA])
def test_held_out_coverage_meets_minimum_outside_1901_to_1920(first, last):
    metrics = summarize_calibration(get_held_out_rows(first, last))
    assert metrics["normal_coverage"] >= MIN_COVERAGE


def test_held_out_coverage_of_1901_to_1920_is_below_nominal():
    """A known shortfall, which chapter 9 reports: this era does not reach MIN_COVERAGE."""
    rows = get_held_out_rows(*UNDERCOVERED_ERA)
    shortfall = NOMINAL_COVERAGE - summarize_calibration(rows)["normal_coverage"]
    standard_error = np.sqrt(NOMINAL_COVERAGE * (1 - NOMINAL_COVERAGE) / rows["teams"].sum())
    # Significant at the one-sided 5% level, and within the limit that check_accuracy applies.
    assert 1.645 < shortfall / standard_error < 3


@pytest.mark.parametrize(
    ("name", "selection", "team_count", "max_rmse_ratio"),
    [("team_results", "season >= 1998", 840, 1), ("college_results", "games >= 30", 815, 0.95)],
)
def test_calibrated_model_meets_targets_and_annis_does_not(
    name, selection, team_count, max_rmse_ratio
):
    teams = read_data(name).query(selection)
    assert teams["model"].value_counts().tolist() == [team_count] * 2
    annis, calibrated = (compute_metrics(rows) for _, rows in teams.groupby("model"))
    assert calibrated["rmse"] < max_rmse_ratio * calibrated["pythagenpat"] < annis["rmse"]
    assert abs(calibrated["correlation"]) <= 0.10 < abs(annis["correlation"])
    for coverage in "coverage", "normal_coverage":
        assert annis[coverage] < 0.93 <= calibrated[coverage] <= 0.97
