from dataclasses import replace

import numpy as np
import pytest
from leagues import ORDINARY, RING

import condwins
from condwins import Draws, InputError, check_sampler, enumerate_tables, sample
from condwins.sampler.graph import get_cycle_signs


def test_draws_give_log_weights_and_wins():
    exact, draws = enumerate_tables(ORDINARY), sample(ORDINARY, draws=5_000)
    log_weights = replace(draws, runs=exact.runs[None]).log_weight()[0]
    np.testing.assert_allclose(np.exp(log_weights) / np.exp(log_weights).sum(), exact.probability)
    for wins in draws.expected_wins(), draws.simulated_wins(10).mean(axis=2):
        np.testing.assert_allclose(wins.mean(axis=(0, 1)), exact.expected_wins, atol=0.03)
    assert ((draws.acceptance_rate > 0.1) & (draws.acceptance_rate < 1)).all()


def test_draws_accept_model_name_and_follow_replaced_model():
    draws = sample(RING, "calibrated", draws=5)
    named = Draws(RING, "annis", draws.runs.tolist())
    assert np.array_equal(named.log_weight(), replace(draws, model=named.model).log_weight())
    assert not np.array_equal(named.log_weight(), draws.log_weight())


@pytest.mark.slow
def test_step_function_is_a_reproducible_sampler():
    target, basis = (
        condwins.TargetDistribution(RING, "annis"),
        condwins.ScheduleGraph(RING).cycle_basis,
    )

    def step(runs, rng):
        cycle, proposal = basis[rng.integers(len(basis))], runs.copy()
        proposal[cycle] += rng.integers(-3, 4) * get_cycle_signs(cycle)
        current, proposed = target.compute_log_weights(np.array([runs, proposal]))
        return proposal if np.log(rng.random()) < proposed - current else runs

    draws = sample(RING, "annis", method=step, draws=1500)
    assert check_sampler(RING, draws).passed
    assert np.array_equal(sample(RING, "annis", method=step, draws=20).runs, draws.runs[:, :20])
    assert not np.array_equal(draws.runs[0], draws.runs[1])


def test_start_is_one_table_or_one_per_chain():
    fiber = enumerate_tables(RING).runs
    for start in fiber[0], fiber[:4], fiber[:4].reshape(4, -1, 2):
        draws = sample(RING, method=lambda runs, rng: runs, draws=2, start=start)
        assert (draws.runs[:, 0] == np.reshape(start, (-1, 6))).all()
        assert not draws.acceptance_rate.any()


def test_to_arviz_labels_cells_and_teams():
    import arviz

    tree = sample(ORDINARY, draws=500).to_arviz()
    assert tree.posterior["runs"].dims == ("chain", "draw", "cell")
    assert tree.posterior["team"].to_numpy().tolist() == list(ORDINARY.teams)
    summary = arviz.summary(tree)
    assert {"runs[A vs B]", "expected_wins[D]", "log_weight"} <= set(summary.index)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"draws": 0}, "^draws .*0"),
        ({"chains": 1.5}, "^chains .*1.5"),
        ({"method": 3}, "^method .*tuned.*gibbs.*3"),
        ({"start": [1, 2]}, r"^start .*6.*\(2,\)"),
        ({"start": [1] * 6}, "^start.*margins"),
        ({"start": RING.runs.ravel() + 20 * np.array([1, -1, -1, 1, 1, -1])}, "^start .*games=2"),
        ({"start": [RING.runs] * 3}, "^start .*3.*chains=4"),
    ],
)
def test_sample_rejects_invalid_arguments(options, message):
    with pytest.raises(InputError, match=message):
        sample(RING, **options)
