import numpy as np
import pandas as pd
import pytest

from condwins import analyze, load_season
from condwins.paper.study import STUDY_MCSE, include_tied_games


def test_run_study_matches_independent_implementation(study, reference_teams):
    reference = reference_teams
    computed = study.teams.loc[reference.index]
    counts = ["games", "wins", "runs_scored", "runs_allowed"]
    assert len(reference) == len(study.teams) == 210
    assert (computed[counts] == reference[counts]).all(axis=None)
    assert (computed["expected_wins"] - reference["expected_wins"]).abs().max() < 0.05
    assert (computed["percentile"] - reference["percentile"]).abs().max() < 0.01


def test_run_study_uses_annis_model_and_meets_mcse(study):
    assert {result.model.name for result in study.results.values()} == {"annis"}
    assert 0 < study.teams["mcse"].max() <= STUDY_MCSE


@pytest.mark.slow
def test_gibbs_matches_tuned_within_four_standard_errors(study):
    tuned = study.results[1998].table
    gibbs = analyze(study.seasons[1998], "annis", method="gibbs").table
    differences = tuned["expected_wins"] - gibbs["expected_wins"]
    assert (differences.abs() < 4 * np.hypot(tuned["mcse"], gibbs["mcse"])).all()


@pytest.mark.parametrize("year", [1998, 2002, 2004])
def test_include_tied_games_matches_lahman_totals(year, source_directory):
    lahman = pd.read_csv(source_directory / "data/lahman/teams.csv").query("yearID == @year")
    computed = include_tied_games(load_season(year)).standings.set_index("team")
    totals = computed.loc[lahman["teamIDretro"], ["games", "wins", "runs_scored", "runs_allowed"]]
    assert totals.to_numpy().tolist() == lahman[["G", "W", "R", "RA"]].to_numpy().tolist()
