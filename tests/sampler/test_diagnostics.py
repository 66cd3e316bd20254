from functools import partial

import numpy as np
import pytest
from arviz_stats.base import array_stats
from scipy.signal import lfilter

from condwins import BatchMeans, InputError, compute_rank_r_hat, compute_split_r_hat
from condwins.inference.stopping import find_convergence_failure


def simulate_chains(correlation=0.0, draw_count=4096, quantity_count=200):
    """Return four autoregressive chains of variance 1."""
    noise = np.random.default_rng(0).normal(size=(4, draw_count, quantity_count))
    return lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], noise, axis=1)


R_HAT_FUNCTIONS = {"split": compute_split_r_hat, "rank": compute_rank_r_hat}
SEPARATED_CHAINS = simulate_chains(0, 100, 1)[..., 0] + [[0], [5], [10], [15]]


def find_criterion(values, batch_size, mcse):
    failure = find_convergence_failure(BatchMeans.from_draws(values, batch_size), mcse)
    return failure and failure.criterion


def test_mcse_and_ess_of_correlated_draws_match_theory():
    batches = BatchMeans.from_draws(simulate_chains(0.5), 128)
    assert batches.mcse.mean() == pytest.approx(np.sqrt(3 / batches.draw_count), rel=0.03)
    assert batches.ess.mean() == pytest.approx(batches.draw_count / 3, rel=0.05)
    assert batches.r_hat.max() < 1.01


def test_mcse_check_detects_ignored_correlation():
    batches = BatchMeans.from_draws(simulate_chains(0.5), 1)
    assert batches.mcse.mean() != pytest.approx(np.sqrt(3 / batches.draw_count), rel=0.03)


def test_appended_and_merged_batches_match_whole_run():
    values = simulate_chains(quantity_count=2)
    early, late = (BatchMeans.from_draws(part, 64) for part in np.split(values, [1024], axis=1))
    joined, whole = early.append_batches(late).merge_batches(2), BatchMeans.from_draws(values, 128)
    np.testing.assert_allclose(
        [joined.means, joined.mean_squares], [whole.means, whole.mean_squares]
    )
    assert joined.draw_count == whole.draw_count == 4 * 4096


@pytest.mark.parametrize("draw_count", [4, 5, 7, 20, 101, 2000])
@pytest.mark.parametrize(("shift", "scale"), [(0, 1), (0.5, 1), (0, 4)])
@pytest.mark.parametrize("decimals", [0, 9])
@pytest.mark.parametrize("method", R_HAT_FUNCTIONS)
def test_r_hat_matches_arviz(draw_count, shift, scale, decimals, method):
    values = simulate_chains(0.5, draw_count, 3)
    values[0] = values[0] * scale + shift
    values = (3 * values).round(decimals)
    expected = array_stats.rhat(values, chain_axis=0, draw_axis=1, method=method)
    np.testing.assert_allclose(R_HAT_FUNCTIONS[method](values), expected, atol=1e-12, rtol=0)


def test_r_hat_of_batches_matches_r_hat_of_draws():
    values = simulate_chains(0.9, 640, 3)
    np.testing.assert_allclose(BatchMeans.from_draws(values, 32).r_hat, compute_split_r_hat(values))


@pytest.mark.parametrize(("location", "scale"), [(0, 1e-7), (0, 1e-200), (0, 1e200), (1e9, 1)])
@pytest.mark.parametrize("function", R_HAT_FUNCTIONS.values())
def test_r_hat_is_invariant_to_location_and_scale(function, location, scale):
    assert function(location + scale * SEPARATED_CHAINS) == pytest.approx(
        function(SEPARATED_CHAINS)
    )
    assert function(SEPARATED_CHAINS) > 2


@pytest.mark.parametrize(("location", "scale"), [(0, 1e-7), (1e9, 1)])
def test_batch_means_are_invariant_to_location_and_scale(location, scale):
    expected = BatchMeans.from_draws(SEPARATED_CHAINS, 10)
    batches = BatchMeans.from_draws(location + scale * SEPARATED_CHAINS, 10)
    assert batches.r_hat == pytest.approx(expected.r_hat)
    assert batches.ess == pytest.approx(expected.ess)
    assert batches.mcse == pytest.approx(scale * expected.mcse)


@pytest.mark.parametrize("function", R_HAT_FUNCTIONS.values())
def test_r_hat_of_constant_chains_is_one_only_if_they_agree(function):
    assert function(np.full((4, 100), 0.1)) == 1
    assert function(np.full((4, 100), 0.1) * [[1], [1], [2], [2]]) > 1e6


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize(
    "function", [*R_HAT_FUNCTIONS.values(), partial(BatchMeans.from_draws, batch_size=10)]
)
def test_diagnostics_reject_non_finite_draws(function, value):
    values = SEPARATED_CHAINS.copy()
    values[:, 7] = value
    with pytest.raises(InputError, match=r"values\[0, 7\]"):
        function(values)


@pytest.mark.parametrize("name", ["mcse", "r_hat"])
def test_single_batch_has_no_diagnostics(name):
    with pytest.raises(InputError, match="batch_size=100"):
        getattr(BatchMeans.from_draws(SEPARATED_CHAINS[:1], 100), name)


def test_rank_r_hat_detects_unequal_variances_that_split_r_hat_misses():
    values = simulate_chains(quantity_count=1)[..., 0] * [[1], [1], [1], [5]]
    assert compute_split_r_hat(values) < 1.01 < 1.1 < compute_rank_r_hat(values)


def test_r_hat_rejects_one_dimensional_draws():
    with pytest.raises(InputError, match=r"^values .*\(chain, draw"):
        compute_rank_r_hat(np.zeros(100))


def test_stopping_rule_accepts_mixed_and_constant_chains():
    assert find_criterion(simulate_chains(quantity_count=3), 128, 0.02) is None
    assert find_criterion(np.ones((4, 4096, 3)), 128, 0.02) is None


def test_stopping_rule_detects_one_stuck_chain():
    values = simulate_chains(quantity_count=3)
    values[2, :, 1] = 0  # At the mean, where R-hat cannot detect it.
    assert BatchMeans.from_draws(values, 128).r_hat.max() < 1.01
    assert find_criterion(values, 128, 0.02) == "stuck"


def test_stopping_rule_rejects_high_r_hat_high_mcse_or_low_ess():
    shifted = simulate_chains(quantity_count=3) + np.array([0, 0, 0, 0.5])[:, None, None]
    assert find_criterion(shifted, 128, 1) == "r_hat"
    assert find_criterion(simulate_chains(quantity_count=3), 128, 0.001) == "mcse"
    assert find_criterion(simulate_chains(0.8, quantity_count=3), 16, 1) == "ess"
