"""The samplers against enumeration. Each statistical test has a negative control."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from leagues import (
    ORDINARY,
    REDUCIBLE,
    RING,
    draw_small_league,
    parse_season,
    simulate_games,
)

from condwins import (
    BatchMeans,
    ScheduleGraph,
    Season,
    TargetDistribution,
    analyze,
    compute_rank_r_hat,
    enumerate_tables,
    load_season,
    sample,
)
from condwins.defaults import DEFAULT_MCSE
from condwins.errors import ReducibleChainError
from condwins.feasibility import is_feasible
from condwins.models.score import ANNIS
from condwins.sampler import TunedKernel
from condwins.sampler.tuned import moves, proposals

MODELS = st.sampled_from(["annis", "calibrated"])
# In standard errors. A correct sampler fails a comparison a few times in a million.
MAX_Z_SCORE = 5


def compute_max_z_score(draws, model):
    """Return the largest error, in standard errors, in a cell's mean or mean square."""
    exact = enumerate_tables(draws.season, model)
    expected = exact.probability @ np.hstack([exact.runs, exact.runs**2])
    batches = BatchMeans.from_draws(
        np.dstack([draws.runs, draws.runs**2]) - expected, len(draws.runs[0]) // 20
    )
    # A table with probability below 1 / draw_count may have no draw, so add one draw's effect.
    return (abs(batches.mean) / (batches.mcse + exact.runs.max() ** 2 / batches.draw_count)).max()


@pytest.mark.slow
@settings(max_examples=40)
@given(draw_small_league(), MODELS)
def test_tuned_sampler_matches_enumeration(season, model):
    assert compute_max_z_score(sample(season, model, draws=10_000), model) < MAX_Z_SCORE


@pytest.mark.slow
@pytest.mark.parametrize("season", [ORDINARY, RING, REDUCIBLE])
@pytest.mark.parametrize("model", ["annis", "calibrated"])
def test_tuned_sampler_matches_enumeration_in_long_run(season, model):
    assert compute_max_z_score(sample(season, model, draws=100_000), model) < MAX_Z_SCORE


@pytest.mark.parametrize("season", [ORDINARY, RING])
def test_gibbs_sampler_matches_enumeration(season):
    draws = sample(season, "annis", draws=10_000, method="gibbs")
    assert compute_max_z_score(draws, "annis") < MAX_Z_SCORE


@pytest.mark.slow
@pytest.mark.parametrize("method", ["tuned", "gibbs"])
def test_moment_check_detects_wrong_weight(method):
    wrong = replace(ANNIS, dispersion=0.05)
    draws = sample(ORDINARY, wrong, draws=100_000, method=method)
    assert compute_max_z_score(draws, "annis") > MAX_Z_SCORE


def test_moment_check_detects_reducible_chain(no_excursions):
    assert compute_max_z_score(sample(REDUCIBLE, "annis", draws=10_000), "annis") > MAX_Z_SCORE


def test_moment_check_detects_wrong_hastings_ratio(monkeypatch, no_excursions):
    def build_wrong_slots(sds):
        slots, *rest = proposals.build_slot_lookup(sds)
        return slots._replace(log_counts=slots.log_counts / 2), *rest

    # Worms would reduce the bias, so the moves on fixed cycles are tested without them.
    assert compute_max_z_score(sample(ORDINARY, "annis", draws=10_000), "annis") < MAX_Z_SCORE
    monkeypatch.setattr(moves, "build_slot_lookup", build_wrong_slots)
    assert compute_max_z_score(sample(ORDINARY, "annis", draws=10_000), "annis") > MAX_Z_SCORE


SPARSE_LEAGUE = parse_season("AB32 BC42 CD52 AE13 ED24 AF23 FG31 GD02")


def sample_with_worms_and_jumps_only(model, **plan_changes):
    kernel = TunedKernel(
        ScheduleGraph(SPARSE_LEAGUE), TargetDistribution(SPARSE_LEAGUE, model).model
    )
    assert kernel._worms.rate > 0
    assert len(kernel._jumps.cells) > 0
    kernel._schedule[:], kernel._excursion_rate = 0, 0.0
    kernel._worms = kernel._worms._replace(**plan_changes)
    return sample(SPARSE_LEAGUE, model, method=kernel, draws=40_000)


@pytest.mark.slow
@pytest.mark.parametrize("model", ["annis", "calibrated"])
@pytest.mark.parametrize("max_steps_per_cell", [1, 32])
def test_worms_and_jumps_match_enumeration(model, max_steps_per_cell, monkeypatch):
    monkeypatch.setattr("condwins.sampler.tuned.kernel.MAX_STEPS_PER_CELL", max_steps_per_cell)
    assert compute_max_z_score(sample_with_worms_and_jumps_only(model), model) < MAX_Z_SCORE


@pytest.mark.slow
def test_moment_check_detects_worm_tilts_that_do_not_cancel():
    tilts = -(np.linspace(0.5, 1.5, SPARSE_LEAGUE.runs.size) ** 2)
    draws = sample_with_worms_and_jumps_only("annis", tilts=tilts)
    assert compute_max_z_score(draws, "annis") > MAX_Z_SCORE


def compute_max_error(season, reference, **options):
    table = analyze(season, "annis", mcse=0.003, **options).table.set_index("team")
    expected = pd.DataFrame({name: reference[name] for name in ("expected_wins", "percentile")})
    return (table[expected.columns] - expected).abs().max(axis=None, skipna=False)


@pytest.mark.slow
@pytest.mark.parametrize("enumeration", [True, False])
def test_analyze_matches_reference_leagues(reference_league, enumeration):
    assert compute_max_error(*reference_league, enumeration=enumeration) < 0.015


# Gibbs must reject these reference leagues, for these reasons, and analyse every other.
GIBBS_REJECTIONS = {
    "gibbs-stuck-every-forest": "unreachable",
    "cycles-stuck-on-ties": "unreachable",
    "cycles-stuck-on-low-totals": "unreachable",
    "cycles-stuck-behind-two-infeasible-pairs": "unreachable",
    "bipartite-schedule": "bottleneck",
}


@pytest.mark.slow
def test_gibbs_matches_reference_league_unless_listed_as_rejected(reference_league):
    season, reference = reference_league
    if reference["name"] in GIBBS_REJECTIONS:
        with pytest.raises(ReducibleChainError) as caught:
            analyze(season, "annis", method="gibbs")
        assert caught.value.reason == GIBBS_REJECTIONS[reference["name"]]
    else:
        assert compute_max_error(season, reference, method="gibbs") < 0.03


def test_gibbs_rejects_reducible_schedule():
    with pytest.raises(ReducibleChainError) as caught:
        sample(REDUCIBLE, "annis", method="gibbs")
    assert caught.value.reason == "unreachable"
    reachable_count, table_count = caught.value.values
    assert 0 < reachable_count < table_count == len(enumerate_tables(REDUCIBLE))


def test_gibbs_rejects_large_schedule_with_single_game_pair():
    season = load_season(1875)
    with pytest.raises(ReducibleChainError) as caught:
        analyze(season, "annis", method="gibbs")
    assert caught.value.reason == "single_game"
    assert season.cell_games[season.cells.index(caught.value.values)] == 1


def test_barrier_inside_large_league_is_crossed():
    # Z never scores, so its games connect the two leagues, but no move changes both.
    small = [
        (REDUCIBLE.teams[i], REDUCIBLE.teams[j], a, b)
        for (i, j), (a, b) in zip(REDUCIBLE.pairs, REDUCIBLE.runs, strict=True)
    ] + [("A", "Z", 1, 0)]
    large = [*simulate_games(20, 30).itertuples(index=False), ("Team 0", "Z", 3, 0)]
    exact = enumerate_tables(Season.from_games(small), "annis").expected_wins.drop("Z")
    table = analyze(Season.from_games(small + large), "annis").table.set_index("team")
    errors = table["expected_wins"][exact.index] - exact
    assert errors.abs().max(skipna=False) < MAX_Z_SCORE * DEFAULT_MCSE


@pytest.mark.slow
def test_chain_changes_winner_in_league_of_one_nil_games():
    # Only the 2–0 game's winner can change, and only by way of a tie.
    rng = np.random.default_rng(0)
    games = [(f"{i}", f"{j}", *rng.permutation([1, 0])) for i in range(9) for j in range(i)]
    games[0] = ("1", "0", 2, 0)
    runs = sample(Season.from_games(games), "annis", draws=50_000).runs
    assert {*runs[..., 0].ravel()} == {0, 2}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("year", "stints", "method"),
    [(2004, False, "tuned"), (2004, False, "gibbs"), (1875, False, "tuned"), (1946, True, "tuned")],
)
def test_draws_preserve_margins_and_feasibility(year, stints, method):
    season = load_season(year, stints=stints)
    draws = sample(season, draws=200, chains=2, method=method, warm_up=0)
    assert draws.runs.shape == (2, 200, len(draws.cells))
    # Teams that never met have no cell, so they can be given no run.
    assert len(draws.cells) == 2 * np.count_nonzero(season.games)
    change = draws.runs - season.runs.ravel()
    assert change.any(axis=2).all()
    for team in season.scorer, season.opponent:
        assert not (change @ np.eye(len(season.teams), dtype=int)[team]).any()
    assert draws.runs.min() >= 0
    assert is_feasible(season.games, draws.runs[..., ::2], draws.runs[..., 1::2]).all()


@pytest.mark.parametrize("model", ["annis", "calibrated"])
def test_warm_up_moves_outlier_cells_to_typical_values(model):
    games = simulate_games(100, 50)
    games.loc[::50, "home_runs"] = 60
    season = Season.from_games(games)
    is_outlier = season.runs.ravel() >= 60
    assert is_outlier.sum() >= 45
    runs = sample(season, model, draws=200, chains=2).runs
    assert np.ptp(runs, axis=1).all()
    assert runs[..., is_outlier].mean(axis=1).max() < 40


@pytest.mark.parametrize("model", ["annis", "calibrated"])
def test_draws_do_not_depend_on_block_size_or_lookup_growth(model):
    season, runs, sizes = Season.from_games(simulate_games(6, 12)), [], []
    for block_size, max_cell_value in (7, 0), (500, 200):
        kernel = TunedKernel(ScheduleGraph(season), TargetDistribution(season, model).model)
        kernel.block_size, kernel.max_cell_value = block_size, max_cell_value
        draws = sample(season, model, method=kernel, draws=500)
        runs.append(draws.runs)
        sizes.append(draws.target.call_with_log_weights(lambda lookup: lookup.values.shape[1]))
    assert sizes[0] > season.runs.max() * 9 / 8 + 1
    assert np.array_equal(*runs)


@pytest.mark.parametrize("sd", [0.1, 0.7, 2.5, 11, 100])
def test_slot_partners_give_symmetric_transition_counts(sd):
    slots, *_ = proposals.build_slot_lookup(np.array([sd]))
    owners = np.arange(len(slots.log_counts)).repeat(np.diff(slots.indptr))
    counts = np.zeros((len(slots.log_counts),) * 2)
    np.add.at(counts, (owners, slots.partners), 1)
    assert np.array_equal(counts, counts.T)
    assert not ((owners - slots.partners) % 2).any()
    np.testing.assert_allclose(slots.log_counts, np.log(counts.sum(axis=1)), atol=1e-14)


@pytest.mark.parametrize("model", ["annis", "calibrated"])
def test_default_sample_mixes_log_weight(model):
    assert compute_rank_r_hat(sample(load_season(2004), model).log_weight()) <= 1.01
