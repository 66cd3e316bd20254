"""The saddlepoint method through the API. test_saddlepoint_accuracy.py has its errors."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from leagues import ORDINARY, draw_small_league, simulate_games

from condwins import (
    ConvergenceError,
    InputError,
    Season,
    analyze,
    analyze_managers,
    analyze_seasons,
    load_season,
    read_games,
    sample,
)
from condwins.errors import ExpansionError
from condwins.inference import analysis

CASE_DIRECTORY = Path(__file__).parent / "cases"


@pytest.mark.parametrize("model", ["calibrated", "annis"])
def test_result_is_complete_and_consistent(model):
    result = analyze(load_season(1961), model, method="saddlepoint")
    table, pmfs = result.table, result.win_distribution.to_numpy()
    assert (result.method, result.draws) == ("saddlepoint", 0)
    assert table["mcse"].isna().all()
    assert result.diagnostics.isna().all(axis=None)
    assert table["approximation_error"].between(0.001, 0.02).all()
    assert table["expected_wins"].sum() == pytest.approx(table["wins"].sum())
    assert pmfs.sum(axis=1) == pytest.approx(1)
    assert pmfs @ np.arange(pmfs.shape[1]) == pytest.approx(table["expected_wins"].to_numpy())
    assert "Error" in result.summary()
    assert "MCSE" not in result.summary()
    assert f"{table['approximation_error'].max():.2g} wins" in result.notes[-1]


@pytest.mark.slow
@pytest.mark.parametrize("team", [None, "Yankees"])
def test_result_plots(team):
    figure = analyze(load_season(1961), method="saddlepoint").plot(team)
    assert figure.axes[0].patches
    plt.close(figure)


def test_result_ignores_seed_and_mcse():
    seasons = [load_season(1961), load_season(1962)]
    results = analyze_seasons(seasons, method="saddlepoint", seed=7, mcse=1e-6)
    for season, result in zip(seasons, results, strict=True):
        pd.testing.assert_frame_equal(result.table, analyze(season, method="saddlepoint").table)


def test_small_factor_is_enumerated():
    result, expected = analyze(ORDINARY, method="saddlepoint"), analyze(ORDINARY)
    assert result.method == expected.method == "enumeration"
    assert result.win_distribution.equals(expected.win_distribution)
    assert not result.table["approximation_error"].any()
    assert "approximation_error" not in expected.table


@settings(max_examples=40)
@given(draw_small_league())
def test_estimates_lie_between_zero_and_games(season):
    try:
        table = analyze(season, method="saddlepoint", enumeration=False).table
    except ExpansionError:
        return
    assert table["expected_wins"].between(0, table["games"]).all()
    assert table["percentile"].between(0, 1).all()


@pytest.mark.parametrize("name", ["barrier-a.csv", "barrier-b.csv"])
def test_barrier_raises_with_advice_to_sample(name):
    with pytest.raises(InputError, match=f"{name}.*Sample") as caught:
        analyze(read_games(CASE_DIRECTORY / name), method="saddlepoint")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_sample_rejects_saddlepoint():
    with pytest.raises(InputError, match="method must be"):
        sample(ORDINARY, method="saddlepoint")


@pytest.mark.slow
def test_career_error_is_sum_of_stint_errors():
    options = {"name": "Torre", "method": "saddlepoint"}
    career = analyze_managers(range(1995, 1999), **options)
    stints = analyze_managers(range(1995, 1999), by_season=True, **options).table
    error = stints["approximation_error"].sum()
    assert career.table["approximation_error"].item() == pytest.approx(error)
    assert career.table["mcse"].isna().all()
    assert any(f"{error:.2g} wins" in note for note in career.notes)


@pytest.mark.slow
def test_convergence_error_suggests_expansion_only_if_accurate():
    sparse_season = Season.from_games(simulate_games(16, 5))
    for season, is_suggested in (load_season(2004), True), (sparse_season, False):
        with pytest.raises(ConvergenceError) as caught:
            analyze(season, mcse=1e-5, max_draws=100)
        assert ("saddlepoint" in str(caught.value)) == is_suggested


@pytest.mark.slow
def test_only_long_run_suggests_expansion(monkeypatch):
    season = load_season(2004)
    result = analyze(season)
    assert "saddlepoint" not in repr(result)
    monkeypatch.setattr(analysis, "MIN_LONG_RUN_ELEMENTS", result.draws * season.runs.size - 1)
    assert "saddlepoint" in analyze(season).notes[-1]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "is_compiled"), [("2004", False), (CASE_DIRECTORY / "ring-of-eight.csv", True)]
)
def test_first_run_compiles_only_to_enumerate(source, is_compiled, tmp_path):
    command = [sys.executable, "-m", "condwins", "analyze", source, "--method", "saddlepoint"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run(command, env=environment, capture_output=True, check=True)
    assert any(tmp_path.rglob("*.nbc")) == is_compiled
