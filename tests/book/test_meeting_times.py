"""The coupling of chapter 15 must leave each chain the paper's sampler, or its bound is void."""

import numpy as np
import pandas as pd
import pytest
from meeting_times import PAIR_COUNT, YEARS, build_meeting_times
from scipy.stats import chisquare

import condwins
from condwins._numerics.threads import call_in_worker
from condwins.mlb import read_data
from condwins.sampler import coupling
from condwins.teaching.leagues import tiny_games


def test_stored_meeting_times_cover_every_season_and_pair():
    stored = read_data("meeting_times")
    expected = [[year, pair] for year in YEARS for pair in range(PAIR_COUNT)]
    assert stored[["season", "pair"]].to_numpy().tolist() == expected


@pytest.mark.slow
def test_stored_meeting_time_is_up_to_date():
    last = read_data("meeting_times").query("season == 1998").tail(1).reset_index(drop=True)
    pd.testing.assert_frame_equal(
        build_meeting_times([1998], range(PAIR_COUNT - 1, PAIR_COUNT)), last
    )


def test_build_scan_rejects_single_game_pair():
    games = [("Ants", "Bees", 6, 4), ("Bees", "Cats", 7, 2), ("Cats", "Ants", 4, 5)]
    with pytest.raises(condwins.InputError, match="1 game"):
        coupling.build_scan(condwins.Season.from_games(games))


@pytest.mark.slow
@pytest.mark.parametrize("year", [*YEARS, "tiny"])
def test_conditional_matches_package(year):
    is_tiny = year == "tiny"  # Its steps are limited by feasibility, not only by negative cells.
    season = condwins.Season.from_games(tiny_games()) if is_tiny else condwins.load_season(year)
    assert season.games.min() >= 2
    scan = coupling.build_scan(season)
    target = condwins.TargetDistribution(season, "annis")
    tables = condwins.enumerate_tables(season, "annis").runs if is_tiny else [season.runs.ravel()]
    for k, cycle in enumerate(condwins.ScheduleGraph(season).cycle_basis):
        for runs in np.array(tables, np.int64):
            steps, expected = condwins.compute_full_conditional(runs, cycle, target)
            min_value, actual = coupling.compute_conditional(runs, k, scan)
            indices = min_value - runs[cycle[0]] - steps[0] + np.arange(len(actual))
            np.testing.assert_allclose(actual, expected[indices], rtol=1e-9, atol=1e-15)


@pytest.mark.slow
def test_propose_uniforms_gives_meeting_and_is_invertible():
    season = condwins.load_season(2004)
    rng = np.random.default_rng(1)
    scan = coupling.build_scan(season)
    gains, _ = coupling.compute_gains(coupling.compute_precision(season, scan))
    uniforms = rng.random((coupling.BLOCK_SWEEPS, len(scan.free_cells)))
    x = coupling.run_sweeps(season.runs.ravel(), rng.random(uniforms.shape), scan)
    y = x + scan.moves[0]

    proposal, jacobian = coupling.propose_uniforms(x, y, uniforms, gains, scan)
    inverse, inverse_jacobian = coupling.propose_uniforms(y, x, proposal, gains, scan)

    np.testing.assert_array_equal(
        coupling.run_sweeps(x, uniforms, scan), coupling.run_sweeps(y, proposal, scan)
    )
    np.testing.assert_allclose(inverse, uniforms, atol=1e-8)
    assert jacobian * inverse_jacobian == pytest.approx(1)


@pytest.mark.slow
@pytest.mark.parametrize("is_corrected", [True, False])
def test_coupled_uniforms_are_uniform_only_with_metropolis_step(is_corrected):
    season = condwins.Season.from_games(tiny_games())
    rng = np.random.default_rng(2)
    scan = coupling.build_scan(season)
    gains = coupling.compute_gains(coupling.compute_precision(season, scan))[0][-1:]
    fiber = condwins.enumerate_tables(season, "annis").runs.astype(np.int64)
    x, y = season.runs.ravel(), fiber[len(fiber) // 4]

    def transform_uniforms(uniforms):
        if is_corrected:
            return coupling.couple_uniforms(x, y, uniforms, gains, scan, rng)
        return coupling.propose_uniforms(x, y, uniforms, gains, scan)[0]

    blocks = rng.random((20_000, 2, len(scan.free_cells)))
    # From the main thread, each of the 40,000 compiled calls would wait for a worker thread.
    samples = call_in_worker(lambda: np.array([transform_uniforms(block) for block in blocks]))
    # Each of the six uniforms is cut into three intervals, so this tests their joint distribution.
    bins = (samples.reshape(len(samples), -1) * 3).astype(int) @ 3 ** np.arange(6)
    assert (chisquare(np.bincount(bins, minlength=3**6)).pvalue > 0.001) == is_corrected
