"""What the functions for writing a sampler accept, and what can be sent to another process."""

import pickle

import numpy as np
import pytest
from leagues import ORDINARY, REDUCIBLE, RING

import condwins
from condwins import (
    Draws,
    GibbsKernel,
    InputError,
    ScheduleGraph,
    TargetDistribution,
    compute_full_conditional,
    sample,
)

OBSERVED = RING.runs.ravel()
SIGN_VECTOR = np.array([1, -1, -1, 1, 1, -1])
[CYCLE] = ScheduleGraph(RING).cycle_basis
INVALID_CYCLES = {
    "sign vector": SIGN_VECTOR,
    "mask": SIGN_VECTOR > 0,
    "empty": [],
    "odd length": CYCLE[:5],
    "fractional": CYCLE + 0.5,
    "out of range": CYCLE + 1,
    "wrong order": np.sort(CYCLE),
    "part of a cycle": CYCLE[:4],
    "repeated": np.tile(CYCLE, 2),
}


@pytest.mark.parametrize("cycle", INVALID_CYCLES.values(), ids=INVALID_CYCLES)
def test_invalid_cycle_is_rejected(cycle):
    with pytest.raises(InputError, match="cycle"):
        compute_full_conditional(OBSERVED, cycle, TargetDistribution(RING))
    with pytest.raises(InputError, match=r"cycles\[1\]"):
        sample(RING, method=GibbsKernel([CYCLE, cycle]), draws=1)


def test_gibbs_kernel_rejects_cycles_of_another_season():
    with pytest.raises(InputError, match="cycles"):
        sample(RING, method=GibbsKernel(ScheduleGraph(ORDINARY).cycle_basis), draws=1)


@pytest.mark.parametrize("forest_cells", [np.arange(6) < 3, np.arange(5), np.arange(6)])
def test_cycle_basis_rejects_cells_that_are_not_a_spanning_mask(forest_cells):
    with pytest.raises(InputError, match="forest_cells"):
        ScheduleGraph(RING).build_cycle_basis(forest_cells)


def test_sum_by_team_rejects_fractions():
    with pytest.raises(InputError, match="per_cell"):
        RING.sum_by_team(ScheduleGraph(RING).cell_means)


def test_full_conditional_accepts_lists_and_matches_enumeration():
    exact = condwins.enumerate_tables(RING)
    target = TargetDistribution(RING)
    steps, pmf = compute_full_conditional(RING.runs.tolist(), CYCLE.tolist(), target)
    exact_steps = exact.runs[:, CYCLE[0]] - OBSERVED[CYCLE[0]]
    np.testing.assert_allclose(pmf[exact_steps - steps[0]], exact.probability)


@pytest.mark.parametrize("table", [OBSERVED + 20 * SIGN_VECTOR, [0, 0, 5, 5, 5, 5]])
def test_infeasible_table_has_no_weight_wins_or_conditional(table):
    target = TargetDistribution(RING)
    assert not target.is_feasible(table)
    assert target.compute_log_weights(table) == -np.inf
    for function in (
        target.compute_expected_wins,
        lambda runs: compute_full_conditional(runs, CYCLE, target),
        lambda runs: Draws(RING, "annis", [[runs]]).expected_wins(),
        lambda runs: Draws(RING, "annis", [[runs]]).simulated_wins(),
    ):
        with pytest.raises(InputError, match=r"A and [BC] .*games=2"):
            function(table)
    with pytest.raises(InputError, match=r"^fiber .*feasible"):
        target.compute_probabilities([table])


def test_expected_wins_reject_tied_single_game():
    with pytest.raises(InputError, match="games=1"):
        TargetDistribution(REDUCIBLE).compute_expected_wins(np.ones(REDUCIBLE.runs.size, int))


@pytest.mark.parametrize("table", [OBSERVED[:4], np.tile(OBSERVED, 2), OBSERVED + 0.5, "runs"])
@pytest.mark.parametrize(
    "name", ["is_feasible", "compute_log_weights", "compute_probabilities", "compute_expected_wins"]
)
def test_target_rejects_array_that_is_not_a_table(name, table):
    with pytest.raises(InputError, match="6 integers"):
        getattr(TargetDistribution(RING), name)(table)


def test_pickled_draws_and_target_give_same_values():
    draws = sample(ORDINARY, draws=20)
    expected_wins = draws.expected_wins()
    restored = pickle.loads(pickle.dumps(draws))
    np.testing.assert_array_equal(restored.expected_wins(), expected_wins)
    target = pickle.loads(pickle.dumps(draws.target))
    np.testing.assert_array_equal(target.compute_log_weights(draws.runs), draws.log_weight())


@pytest.mark.parametrize("function", [condwins.analyze, condwins.enumerate_tables])
def test_pickled_result_has_same_repr(function):
    result = function(RING)
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
