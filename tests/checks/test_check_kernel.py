import numpy as np
import pytest
from kernels import BUGS, KernelMatrices, build_step, fill_diagonal, normalize_rows
from leagues import ORDINARY, parse_season

from condwins import InputError, check_kernel, enumerate_tables

CHAPTER_7 = parse_season("AB10 AD43 AC20 AC30 AC10 BC43 BC31 BD10 BD01 BD32")
ONE_CYCLE = parse_season("AB12 AB78 BC32 BC62 CA10 CA31")
TIE_BARRIER = parse_season("AB64 BC72 CA45")


@pytest.fixture(scope="module")
def kernels():
    return KernelMatrices(CHAPTER_7)


def check_matrix(season, matrix, seed=1):
    return check_kernel(season, build_step(KernelMatrices(season).fiber, matrix), seed=seed)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["metropolis", "barker", "gibbs"])
def test_check_kernel_passes_correct_kernel(kernels, name):
    check = check_matrix(CHAPTER_7, kernels.build_matrix(name))
    assert check.passed and check.is_reversible and not check.faults and not check.likely_bug
    assert check.verdict == "passed" and check.findings.unentered_states.state_count == 0
    assert 0 < check.distance_bound < 0.1
    exact = enumerate_tables(CHAPTER_7, "annis").expected_wins
    assert check.wins["exact"].to_dict() == pytest.approx(exact.to_dict())


@pytest.mark.slow
@pytest.mark.parametrize("bug", BUGS)
def test_check_kernel_identifies_each_bug_of_chapter_7(kernels, bug):
    matrix = kernels.build_matrix(bug)
    check = check_matrix(CHAPTER_7, matrix)
    assert not check and check.likely_bug == bug
    assert (check.verdict, check.model_name, check.distance_bound) == ("failed", "annis", None)
    target = kernels.fiber.probability
    assert all((target @ matrix)[state] > target[state] for state in check.findings.excess_mass)
    assert bool(check.findings.excess_mass) == (bug != "missing_moves")


@pytest.mark.parametrize(("power", "bug"), [(0, "no_acceptance_test"), (-1, "inverted_ratio")])
def test_check_kernel_identifies_wrong_acceptance_rule(kernels, power, bug):
    matrix = kernels.build_metropolis(kernels.build_proposals(), power * kernels.log_weights)
    check = check_matrix(CHAPTER_7, matrix)
    assert "too flat" in check.faults and check.likely_bug == bug


@pytest.mark.slow
def test_check_kernel_is_inconclusive_for_lazy_kernel(kernels):
    check = check_matrix(CHAPTER_7, fill_diagonal(0.001 * kernels.build_matrix("metropolis")))
    assert (check.verdict, check.passed, check.distance_bound) == ("inconclusive", False, None)
    assert list(check.faults) == ["too few moves"]


@pytest.mark.slow
@pytest.mark.parametrize(("power", "verdict"), [(1, "inconclusive"), (0.9, "failed")])
def test_check_kernel_cannot_pass_on_oversized_fiber(power, verdict):
    fiber = enumerate_tables(ORDINARY, "annis")
    cumulative = (fiber.probability**power).cumsum()

    def draw_exact_table(runs, rng):
        return fiber.runs[cumulative.searchsorted(rng.random() * cumulative[-1])]

    check = check_kernel(ORDINARY, draw_exact_table, "annis")
    assert check.verdict == verdict and check.findings.sample_size > len(fiber)
    assert ("too many tables" in check.faults) == (verdict == "inconclusive")


def test_check_kernel_passes_non_reversible_systematic_scan(kernels):
    check = check_matrix(CHAPTER_7, kernels.build_matrix("scan"))
    assert check.passed and check.is_reversible is False


def test_check_kernel_passes_periodic_kernel():
    check = check_matrix(parse_season("AB10 BC10 CA10"), np.array([[0.0, 1], [1, 0]]))
    assert check.passed and check.findings.period == 2


def test_check_kernel_reports_mass_beyond_tie_barrier():
    kernels = KernelMatrices(TIE_BARRIER)
    check = check_matrix(TIE_BARRIER, kernels.build_matrix("metropolis"))
    mass = kernels.fiber.probability[kernels.fiber.runs[:, 0] < 5].sum()
    [fault] = check.findings.faults
    assert fault.kind == "unreached tables" and fault.mass == pytest.approx(min(mass, 1 - mass))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("is_exit_blocked", "is_entry_blocked", "kind"),
    [
        (True, False, "absorbing tables"),
        (True, True, "no observed exit"),
        (False, True, "no observed entry"),
    ],
)
def test_check_kernel_names_improbable_unconnected_table(
    kernels, is_exit_blocked, is_entry_blocked, kind
):
    is_improbable = kernels.select_state(2.5e-5)
    matrix = kernels.build_matrix("metropolis")
    matrix[is_improbable] *= not is_exit_blocked
    matrix[:, is_improbable] *= not is_entry_blocked
    check = check_matrix(CHAPTER_7, fill_diagonal(matrix))
    mode_by_kind = {fault.kind: getattr(fault, "mode", None) for fault in check.findings.faults}
    assert kind in check.faults and mode_by_kind[kind] == is_improbable.argmax()


def test_check_kernel_fails_identity_unless_fiber_has_one_table():
    check = check_kernel(ONE_CYCLE, lambda runs, rng: runs)
    assert (check.verdict, check.likely_bug) == ("failed", "never_moves")
    assert check_kernel(parse_season("AB31"), lambda runs, rng: runs).passed


def test_check_kernel_is_inconclusive_for_random_kernel_with_no_observed_move():
    check = check_matrix(ONE_CYCLE, np.eye(6))
    assert (check.verdict, check.likely_bug) == ("inconclusive", "never_moves")


@pytest.mark.slow
@pytest.mark.parametrize(("model", "other"), [("annis", "calibrated"), ("calibrated", "annis")])
def test_check_kernel_is_strict_only_for_named_model(model, other):
    fiber = enumerate_tables(TIE_BARRIER, model)
    step = build_step(fiber, [fiber.probability] * len(fiber))
    check = check_kernel(TIE_BARRIER, step)
    assert check.passed and check.model_name == model
    assert check_kernel(TIE_BARRIER, step, model).passed
    assert check_kernel(TIE_BARRIER, step, other).verdict == "failed"


def test_check_kernel_diagnoses_bug_against_closer_model(kernels):
    log_weights = enumerate_tables(CHAPTER_7, "calibrated").log_probability
    matrix = kernels.build_metropolis(normalize_rows(kernels.build_proposals()), log_weights)
    check = check_matrix(CHAPTER_7, matrix)
    assert (check.model_name, check.likely_bug) == ("calibrated", "no_hastings")
    assert check.tested_models == ("annis", "calibrated")


@pytest.mark.slow
def test_check_kernel_verdict_is_independent_of_return_type_and_mutation():
    kernels = KernelMatrices(ONE_CYCLE)
    step = build_step(kernels.fiber, kernels.build_matrix("gibbs"))

    def step_in_place(runs, rng):
        runs[:] = step(runs, rng)
        return runs

    variants = [
        step_in_place,
        lambda runs, rng: step(runs, rng).tolist(),
        lambda runs, rng: step(runs, rng).astype(float).reshape(-1, 2),
    ]
    expected = check_kernel(ONE_CYCLE, step)
    assert expected.passed
    for variant in variants:
        check = check_kernel(ONE_CYCLE, variant)
        np.testing.assert_equal(vars(check.findings), vars(expected.findings))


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
    assert list(check.faults) == [kind] and check.wins is None
    [fault] = check.findings.faults
    assert check.fiber.runs[fault.start_state].tolist() == observed.tolist()
    assert fault.table == (observed + change).tolist()


@pytest.mark.parametrize(
    "arguments", [{"season": 2004}, {"step": [1]}, {"seed": -1}, {"seed": 0.5}, {"model": "x"}]
)
def test_check_kernel_validates_arguments(arguments):
    with pytest.raises(InputError, match=next(iter(arguments))):
        check_kernel(**{"season": ONE_CYCLE, "step": lambda runs, rng: runs} | arguments)
