"""Sparse schedules, and barriers of consecutive ties, against exact elimination."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from elimination import (
    compute_exact_wins,
    compute_win_probabilities,
    list_games,
    simulate_barrier_paths,
)
from leagues import simulate_games

from condwins import (
    ConvergenceError,
    ScheduleGraph,
    Season,
    analyze,
    enumerate_tables,
    read_games,
    score_model,
)
from condwins.inference.budget import MAX_UNMIXED_COST
from condwins.inference.coverage import CoverageCheck
from condwins.inference.winners import WinnerCounts
from condwins.sampler import TunedKernel
from condwins.sampler.barriers import compute_min_winning_margins, find_series_classes

CASES = Path(__file__).with_name("cases")
EXPECTED = json.loads((CASES / "barriers.json").read_text())
TOLERANCE = 0.03
SMALL_PATHS = [[(3, 2), (4, 2), (1, 4), (5, 2)], [(1, 3), (2, 4)], [(2, 3), (3, 1), (0, 2)]]


def compute_max_error(result, expected_wins):
    errors = result.table.set_index("team")["expected_wins"] - pd.Series(expected_wins)
    return errors.abs().max(skipna=False)


@pytest.fixture
def no_jumps(monkeypatch, no_excursions):
    """Leave the kernel no move that can cross a wide barrier."""
    monkeypatch.setattr("condwins.sampler.tuned.jumps.MIN_CLASS_SIZE", np.inf)


@pytest.mark.parametrize("model", ["annis", "calibrated"])
def test_elimination_matches_enumeration(model):
    season = Season.from_games(list_games(SMALL_PATHS))
    exact_wins = compute_exact_wins(SMALL_PATHS, score_model(model, season))
    assert compute_max_error(enumerate_tables(season, model).result, exact_wins) < 1e-9


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_barrier_league_matches_expected_values(name, seed):
    result = analyze(read_games(CASES / name), seed=seed)
    assert result.model.dispersion == EXPECTED[name]["dispersion"]
    assert compute_max_error(result, EXPECTED[name]["expected_wins"]) < TOLERANCE


@pytest.mark.slow
@pytest.mark.parametrize("model", ["annis", "calibrated"])
@pytest.mark.parametrize("width", [4, 8, 12, 18])
def test_random_barrier_league_matches_elimination(width, model):
    # Take the first league in which both sides of the barrier are probable.
    for seed in range(100):
        paths = simulate_barrier_paths(np.random.default_rng(seed), width, 14, return_path_count=3)
        season = Season.from_games(list_games(paths))
        if 0.05 < compute_win_probabilities(paths, score_model(model, season))[0] < 0.95:
            break
    else:
        pytest.fail("No simulated league has two probable sides.")
    exact_wins = compute_exact_wins(paths, score_model(model, season))
    assert compute_max_error(analyze(season, model, enumeration=False), exact_wins) < TOLERANCE


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_uncrossed_barrier_raises_convergence_error(no_jumps, seed):
    with pytest.raises(ConvergenceError):
        analyze(read_games(CASES / "barrier-a.csv"), seed=seed, max_draws=20_000)


def test_uncrossed_barrier_is_detected_only_by_coverage_check(no_jumps, no_dispersal, monkeypatch):
    season = read_games(CASES / "barrier-a.csv")
    with pytest.raises(ConvergenceError):
        analyze(season, max_draws=20_000)
    monkeypatch.setattr(CoverageCheck, "verify_coverage", lambda *_: True)
    assert compute_max_error(analyze(season), EXPECTED["barrier-a.csv"]["expected_wins"]) > 0.1


@pytest.mark.slow
def test_chains_that_do_not_mix_stop_at_cost_limit(no_jumps, no_dispersal):
    season = read_games(CASES / "barrier-a.csv")
    with pytest.raises(ConvergenceError) as raised:
        analyze(season)
    draw_cost = TunedKernel(ScheduleGraph(season), score_model("calibrated", season)).draw_cost
    assert raised.value.draw_count * draw_cost <= 2 * MAX_UNMIXED_COST


def test_return_time_separates_one_long_visit_from_many_short_ones():
    counts = WinnerCounts(Season.from_games([("A", "B", 2, 1), ("B", "C", 2, 1)]), chain_count=1)
    runs = np.tile([2, 1, 2, 1], (1000, 1))
    runs[400:500, :2] = [1, 2]
    runs[5::10, 2:] = [1, 2]
    for block in np.split(runs, [400, 405]):
        counts.add_draws(0, block)
    assert counts.win_fractions.tolist() == [0.9, 0.9]
    assert counts.return_times.tolist() == [100, 1]


def test_series_classes_and_winning_margins_match_enumeration():
    paths = [[(5, 4), (6, 4), (7, 4)], [(3, 9), (4, 5)], [(2, 7), (6, 8)]]
    season = Season.from_games(list_games(paths))
    graph = ScheduleGraph(season)
    assert sorted(len(pairs) for pairs, _ in find_series_classes(graph)) == [2, 2, 3]
    runs = enumerate_tables(season).runs.reshape(-1, len(season.pairs), 2)
    margins = runs - runs[..., ::-1]
    expected = margins.min(axis=0, where=margins > 0, initial=99)
    np.testing.assert_array_equal(compute_min_winning_margins(graph), expected)
    assert expected.max() == 3


@pytest.mark.slow
@pytest.mark.parametrize("round_count", [3, 5])
def test_league_early_in_its_season_converges_in_few_draws(round_count):
    games = simulate_games(120, round_count).sample(frac=0.8, random_state=0)
    result = analyze(Season.from_games(games), mcse=0.02, max_draws=30_000)
    assert result.table["mcse"].max() <= 0.02


@pytest.mark.slow
@pytest.mark.parametrize("game_count", [300, 700])
def test_random_college_games_give_estimates_that_agree_between_seeds(source_directory, game_count):
    games = pd.read_csv(source_directory / "data/college/division1_2019.csv")
    season = Season.from_games(games.sample(game_count, random_state=0))
    first, second = (analyze(season, seed=seed, mcse=0.02).table for seed in (1, 2))
    differences = (first["expected_wins"] - second["expected_wins"]).abs()
    assert (differences < 5 * np.hypot(first["mcse"], second["mcse"]) + 0.002).all()
