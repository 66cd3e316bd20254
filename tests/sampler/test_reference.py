"""The plain implementation against exact values, and the compiled code against it."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from leagues import ORDINARY
from scipy.stats import chisquare

import condwins
from condwins._numerics.rng import draw_uniform, spawn_rng_states
from condwins.models.score import ANNIS
from condwins.sampler import reference
from condwins.sampler.chain import Chain
from condwins.sampler.graph import build_moves
from condwins.sampler.kernel import ChainState
from condwins.teaching.leagues import tiny_games

TINY = condwins.Season.from_games(tiny_games())
# 1968 has two leagues that never meet. In 1871 some pairs met once.
SEASONS = {"tiny": TINY, "single games": ORDINARY, "1871": 1871, "1968": 1968, "2004": 2004}


@pytest.fixture(params=SEASONS)
def season(request):
    value = SEASONS[request.param]
    return condwins.load_season(value) if isinstance(value, int) else value


@pytest.mark.slow
def test_reference_imports_no_compiled_code():
    script = "import sys, condwins.sampler.reference; assert 'numba' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_log_weights_match_hand_computation():
    tables = np.array([[2, 1, 3, 0], [2, 2, 3, 0], [2, 1, 1, 1], [2, 1, 4, -1]])
    weights = np.exp(reference.compute_log_weights(tables, games=np.array([1, 3])))
    assert weights == pytest.approx([1 / 2 * 27 / 6, 0, 0, 0])


def test_moves_keep_margins_and_each_changes_one_free_cell(season):
    moves, is_constraint = reference.find_moves(season), reference.find_constraint_cells(season)
    assert len(moves) == len(condwins.ScheduleGraph(season).cycle_basis)
    np.testing.assert_array_equal(moves[:, ~is_constraint], np.eye(len(moves)))
    assert set(np.unique(moves)) == {-1, 0, 1}
    for teams in season.scorer, season.opponent:
        assert not any(np.bincount(teams, move).any() for move in moves)


@pytest.mark.slow
def test_compiled_log_weights_match_reference(season):
    tables = reference.run_chain(season, 3, np.random.default_rng(1))
    tables = np.vstack([tables, tables + reference.find_moves(season)[0] * 3])
    actual = condwins.TargetDistribution(season, "annis").compute_log_weights(tables)
    np.testing.assert_allclose(actual, reference.compute_log_weights(tables, season.games))


@pytest.mark.slow
def test_compiled_full_conditional_matches_reference(season):
    target, runs = condwins.TargetDistribution(season, "annis"), season.runs.ravel()
    cycles = condwins.ScheduleGraph(season).cycle_basis
    for cycle, move in zip(cycles, build_moves(cycles, len(runs)), strict=True):
        steps, probabilities = condwins.compute_full_conditional(runs, cycle, target)
        tables, expected = reference.compute_full_conditional(runs, move, season.games)
        np.testing.assert_array_equal(runs + steps[:, None] * move, tables)
        np.testing.assert_allclose(probabilities, expected, atol=1e-12)


@pytest.mark.slow
def test_compiled_sweeps_match_reference_given_same_random_numbers(season):
    cycles, runs = condwins.ScheduleGraph(season).cycle_basis, season.runs.ravel()
    [rng_state] = spawn_rng_states(1, 1)
    target = condwins.TargetDistribution(season, "annis")
    chain = Chain(condwins.GibbsKernel(cycles), target, ChainState(runs, rng_state.copy()))
    compiled_tables = np.concatenate([*chain.iterate_blocks(1 + 1_000 // len(cycles))])

    def choose_index(count, p):
        with np.errstate(over="ignore"):
            return p.cumsum().searchsorted(draw_uniform(rng_state), side="right")

    moves, rng = build_moves(cycles, len(runs)), SimpleNamespace(choice=choose_index)
    for compiled_runs in compiled_tables:
        runs = reference.run_sweep(runs, moves, season.games, rng)
        np.testing.assert_array_equal(compiled_runs, runs)
    assert len(np.unique(compiled_tables, axis=0)) > 1


@pytest.mark.slow
@pytest.mark.parametrize("totals", [(2, 3, 1), (3, 5, 3), (4, 2, 3), (9, 44, 31), (19, 106, 105)])
def test_win_lookup_matches_simulated_pair_wins(totals):
    rng, draw_count = np.random.default_rng(1), 3_000
    wins = [reference.simulate_pair_wins(*totals, rng) for _ in range(draw_count)]
    counts = np.bincount(wins, minlength=totals[0] + 1)
    expected = draw_count * ANNIS.win_distribution(*totals)
    assert not counts[expected == 0].any()
    is_common = expected > 5
    expected = expected[is_common] * counts[is_common].sum() / expected[is_common].sum()
    assert chisquare(counts[is_common], expected).pvalue > 1e-4


@pytest.mark.slow
def test_expected_wins_lookup_matches_simulated_seasons():
    season, rng = condwins.load_season(1903), np.random.default_rng(1)
    [runs] = reference.run_chain(season, 1, rng)
    wins = np.array([reference.simulate_wins(season, runs, rng) for _ in range(100)])
    expected = condwins.TargetDistribution(season, "annis").compute_expected_wins(runs)
    assert (np.abs(wins.mean(axis=0) - expected) < 4.5 * wins.std(axis=0) / 10).all()
    assert (wins.sum(axis=1) == season.games.sum()).all()


@pytest.mark.slow
def test_estimates_match_enumeration():
    rng = np.random.default_rng(1)
    estimates = reference.estimate_wins(
        TINY, rng, warm_up=50, batch_count=60, batch_size=25, seasons_per_table=3
    )
    exact = condwins.enumerate_tables(TINY, "annis").result.table
    assert (estimates.mcse < 0.02).all()
    assert (np.abs(estimates.expected_wins - exact["expected_wins"]) < 4.5 * estimates.mcse).all()
    # A proportion of 1,500 independent tables has a standard error of at most 0.013.
    np.testing.assert_allclose(estimates.percentile, exact["percentile"], atol=4 * 0.013)
