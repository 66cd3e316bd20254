import numpy as np
import pytest
from kernels import BUGS, CORRECT_KERNELS, KernelMatrices, build_step
from leagues import parse_season

import condwins
from condwins import InputError, check_kernel
from condwins.finite import compute_spectral_gap

CHAPTER_7 = parse_season("AB10 AD43 AC20 AC30 AC10 BC43 BC31 BD10 BD01 BD32")
ONE_CYCLE = parse_season("AB12 AB78 BC32 BC62 CA10 CA31")
TIE_BARRIER = parse_season("AB64 BC72 CA45")


@pytest.fixture(scope="module")
def kernels():
    return KernelMatrices(CHAPTER_7)


def check_matrix(season, matrix, seed=1):
    return check_kernel(season, build_step(KernelMatrices(season).fiber, matrix), seed=seed)


@pytest.mark.parametrize("name", CORRECT_KERNELS)
def test_check_kernel_passes_correct_kernel(kernels, name):
    check = check_matrix(CHAPTER_7, kernels.build(name))
    assert check.passed and check.is_reversible and not check.faults and not check.likely_bug
    assert repr(check).startswith("Passed: ") and "irreducible" in repr(check)
    exact = condwins.enumerate_tables(CHAPTER_7, "annis").expected_wins
    assert check.wins["exact"].to_dict() == pytest.approx(exact.to_dict())


@pytest.mark.parametrize("bug", BUGS)
def test_check_kernel_identifies_each_bug_of_chapter_7(kernels, bug):
    matrix = kernels.build(bug)
    check = check_matrix(CHAPTER_7, matrix)
    assert not check and check.likely_bug == bug and "Likely bug" in repr(check)
    target = kernels.fiber.probability
    assert all((target @ matrix)[state] > target[state] for state in check.findings.excess_mass)
    assert bool(check.findings.excess_mass) == (bug != "missing_moves")


@pytest.mark.parametrize(("power", "bug"), [(0, "no_acceptance_test"), (-1, "inverted_ratio")])
def test_check_kernel_identifies_wrong_acceptance_rule(kernels, power, bug):
    matrix = kernels.build_metropolis(kernels.build_proposals(), power * kernels.log_weights)
    check = check_matrix(CHAPTER_7, matrix)
    assert "too flat" in check.faults and check.likely_bug == bug


def test_check_kernel_does_not_overstate_sensitivity_behind_bottleneck():
    season = parse_season("AB40 AB12 AC10 AC01 AD30 BC10 BC02 BC03 BD23")
    kernels = KernelMatrices(season)
    matrix = kernels.build("wrong_weight")
    assert compute_spectral_gap(matrix) < 0.002
    check = check_matrix(season, matrix)
    assert not check.passed or check.findings.detectable_distance > kernels.compute_bias(matrix)


def test_check_kernel_passes_non_reversible_systematic_scan(kernels):
    check = check_matrix(CHAPTER_7, np.linalg.multi_dot(kernels.build_gibbs_updates()))
    assert check.passed and check.is_reversible is False
    assert "Detailed balance does not hold" in check.notes[1]


def test_check_kernel_passes_periodic_kernel_with_note():
    check = check_matrix(parse_season("AB10 BC10 CA10"), np.array([[0.0, 1], [1, 0]]))
    assert check.passed and "period 2" in repr(check)


def test_check_kernel_reports_mass_beyond_tie_barrier():
    kernels = KernelMatrices(TIE_BARRIER)
    check = check_matrix(TIE_BARRIER, kernels.build("metropolis"))
    mass = kernels.fiber.probability[kernels.fiber.tables[:, 0] < 5].sum()
    assert list(check.faults) == ["unreached tables"]
    assert f"{min(mass, 1 - mass):.1%}" in check.faults["unreached tables"]


def test_check_kernel_detects_improbable_absorbing_state(kernels):
    matrix, target = kernels.build("metropolis"), kernels.fiber.probability
    state = np.abs(np.log(target / 0.001)).argmin()
    matrix[state] = np.arange(len(matrix)) == state
    check = check_matrix(CHAPTER_7, matrix)
    assert str(kernels.fiber.tables[state].tolist()) in check.faults["absorbing tables"]


def test_check_kernel_fails_identity_unless_fiber_has_one_table():
    assert check_kernel(ONE_CYCLE, lambda runs, rng: runs).likely_bug == "never_moves"
    assert check_kernel(parse_season("AB31"), lambda runs, rng: runs).passed


def test_check_kernel_uses_requested_model():
    exact = condwins.enumerate_tables(TIE_BARRIER, "calibrated")
    step = build_step(KernelMatrices(TIE_BARRIER).fiber, [exact.probability] * len(exact))
    assert check_kernel(TIE_BARRIER, step, model="calibrated").passed
    assert not check_kernel(TIE_BARRIER, step).passed


def test_check_kernel_verdict_is_independent_of_return_type_and_mutation():
    kernels = KernelMatrices(ONE_CYCLE)
    step = build_step(kernels.fiber, kernels.build("gibbs"))

    def step_in_place(runs, rng):
        runs[:] = step(runs, rng)
        return runs

    variants = [
        step_in_place,
        lambda runs, rng: step(runs, rng).tolist(),
        lambda runs, rng: step(runs, rng).astype(float).reshape(-1, 2),
    ]
    expected = repr(check_kernel(ONE_CYCLE, step))
    assert expected.startswith("Passed")
    assert [repr(check_kernel(ONE_CYCLE, variant)) for variant in variants] == [expected] * 3


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        ([1, 0, 0, 0, 0, 0], "broken margins"),
        ([50, -50, -50, 50, 50, -50], "negative runs"),
        ([-1, 1, 1, -1, -1, 1], "infeasible tables"),
    ],
)
def test_check_kernel_reports_step_out_of_fiber(change, kind):
    observed = TIE_BARRIER.runs.ravel()
    check = check_kernel(
        TIE_BARRIER, lambda runs, rng: runs + (runs == observed).all() * np.array(change)
    )
    assert list(check.faults) == [kind] and f"from {observed.tolist()}" in check.faults[kind]
    assert check.wins is None


@pytest.mark.parametrize(
    "arguments", [{"season": 2004}, {"step": [1]}, {"seed": -1}, {"seed": 0.5}, {"model": "x"}]
)
def test_check_kernel_validates_arguments(arguments):
    with pytest.raises(InputError, match=next(iter(arguments))):
        check_kernel(**{"season": ONE_CYCLE, "step": lambda runs, rng: runs} | arguments)
