"""The verdicts of the check, on kernels whose exact transition matrices are known."""

import numpy as np
import pytest
from kernels import (
    BUGS,
    CORRECT_KERNELS,
    KernelMatrices,
    examine_matrix,
    fill_diagonal,
    generate_kernels,
)
from leagues import parse_season

from condwins import Season
from condwins.checks.findings import StateSet
from condwins.finite import compute_spectral_gap
from condwins.teaching.leagues import tiny_games


@pytest.fixture(scope="module")
def random_kernels():
    return generate_kernels(league_count=80, max_state_count=100)


@pytest.fixture(scope="module")
def kernel_matrices():
    return KernelMatrices(Season.from_games(tiny_games()))


def examine_leagues(random_kernels, name, is_selected):
    """Return the findings for the kernel on each league whose bias is selected."""
    findings = []
    for seed, kernel_matrices in enumerate(random_kernels):
        matrix = kernel_matrices.build_matrix(name)
        if is_selected(kernel_matrices.compute_bias(matrix)):
            findings.append(examine_matrix(kernel_matrices.fiber, matrix, seed))
    return findings


@pytest.mark.slow
@pytest.mark.parametrize("name", CORRECT_KERNELS)
def test_correct_kernel_passes_wherever_it_is_irreducible(random_kernels, name):
    findings = examine_leagues(random_kernels, name, lambda bias: bias < 1e-6)
    assert len(findings) >= 25 and {result.verdict for result in findings} == {"passed"}


@pytest.mark.slow
@pytest.mark.parametrize("bug", BUGS)
def test_bug_is_reported_wherever_it_shifts_the_target(random_kernels, bug):
    findings = examine_leagues(random_kernels, bug, lambda bias: bias >= 0.02)
    assert len(findings) >= 10
    assert all(
        result.verdict == "failed" or result.likely_bug == "never_moves" for result in findings
    )


@pytest.mark.slow
@pytest.mark.parametrize("cell", range(4))
def test_bias_across_bottleneck_fails(kernel_matrices, cell):
    is_inside = kernel_matrices.select_half(kernel_matrices.fiber.runs[:, cell])
    matrix = kernel_matrices.build_bottleneck(is_inside, crossing_rate=0.05, weight_factor=2)
    assert kernel_matrices.compute_bias(matrix) > 0.15
    assert examine_matrix(kernel_matrices.fiber, matrix).verdict == "failed"


@pytest.mark.slow
def test_bias_across_irregular_bottleneck_fails(kernel_matrices):
    is_inside = kernel_matrices.select_half(
        np.random.default_rng(1).random(kernel_matrices.state_count)
    )
    matrix = kernel_matrices.build_bottleneck(is_inside, crossing_rate=0.05, weight_factor=2)
    assert examine_matrix(kernel_matrices.fiber, matrix).verdict == "failed"


@pytest.mark.slow
@pytest.mark.parametrize("crossing_rate", [0.01, 1e-3, 1e-6])
@pytest.mark.parametrize(("weight_factor", "wrong_verdict"), [(1, "failed"), (2, "passed")])
def test_narrow_bottleneck_gets_no_wrong_verdict(
    kernel_matrices, crossing_rate, weight_factor, wrong_verdict
):
    is_inside = kernel_matrices.select_half(kernel_matrices.fiber.runs[:, 0])
    matrix = kernel_matrices.build_bottleneck(is_inside, crossing_rate, weight_factor)
    assert examine_matrix(kernel_matrices.fiber, matrix).verdict != wrong_verdict


def test_distance_bound_holds_behind_natural_bottleneck():
    kernel_matrices = KernelMatrices(parse_season("AB40 AB12 AC10 AC01 AD30 BC10 BC02 BC03 BD23"))
    matrix = kernel_matrices.build_matrix("wrong_weight")
    assert compute_spectral_gap(matrix) < 0.002
    findings = examine_matrix(kernel_matrices.fiber, matrix)
    assert findings.verdict != "passed" or findings.distance_bound > kernel_matrices.compute_bias(
        matrix
    )


@pytest.mark.slow
@pytest.mark.parametrize("probability", [1e-2, 2.5e-5, 1e-8])
def test_absorbing_table_fails(kernel_matrices, probability):
    is_closed = kernel_matrices.select_state(probability)
    findings = examine_matrix(
        kernel_matrices.fiber, kernel_matrices.build_blocked(is_closed, ~is_closed)
    )
    assert findings.faults[0] == StateSet.from_mask(
        "absorbing tables", kernel_matrices.fiber, is_closed
    )


@pytest.mark.slow
def test_closed_class_of_improbable_tables_fails(kernel_matrices):
    is_neighbour = (
        kernel_matrices.build_matrix("metropolis")[kernel_matrices.select_state(1e-6)][0] > 0
    )
    assert is_neighbour.sum() > 3 and kernel_matrices.fiber.probability @ is_neighbour < 1e-3
    findings = examine_matrix(
        kernel_matrices.fiber, kernel_matrices.build_blocked(is_neighbour, ~is_neighbour)
    )
    assert findings.faults == [
        StateSet.from_mask("absorbing tables", kernel_matrices.fiber, is_neighbour)
    ]


@pytest.mark.slow
def test_nearly_absorbing_table_does_not_pass(kernel_matrices):
    is_slow = kernel_matrices.select_state(2.5e-5)
    matrix = kernel_matrices.build_blocked(is_slow, ~is_slow, rate=1e-4)
    assert kernel_matrices.compute_bias(matrix) > 0.15
    verdicts = {examine_matrix(kernel_matrices.fiber, matrix, seed).verdict for seed in range(3)}
    assert "passed" not in verdicts


@pytest.mark.slow
@pytest.mark.parametrize(
    ("probability", "kind"), [(1e-2, "unreached tables"), (2.5e-5, "no observed entry")]
)
def test_table_without_entry_does_not_pass(kernel_matrices, probability, kind):
    is_transient = kernel_matrices.select_state(probability)
    findings = examine_matrix(
        kernel_matrices.fiber, kernel_matrices.build_blocked(~is_transient, is_transient)
    )
    assert findings.faults[0] == StateSet.from_mask(kind, kernel_matrices.fiber, is_transient)


@pytest.mark.slow
@pytest.mark.parametrize("move_rate", [1e-2, 1e-3, 1e-4, 1e-6])
def test_lazy_kernel_is_inconclusive(kernel_matrices, move_rate):
    findings = examine_matrix(
        kernel_matrices.fiber, fill_diagonal(move_rate * kernel_matrices.build_matrix("metropolis"))
    )
    assert findings.verdict == "inconclusive" and findings.distance_bound is None


@pytest.mark.slow
def test_distance_bound_covers_undetected_bias(random_kernels):
    rng = np.random.default_rng(1)
    bounds, biases = [], []
    for seed, kernel_matrices in enumerate(random_kernels):
        is_inside = kernel_matrices.select_half(rng.random(kernel_matrices.state_count))
        matrix = kernel_matrices.build_bottleneck(is_inside, crossing_rate=0.05, weight_factor=1.1)
        findings = examine_matrix(kernel_matrices.fiber, matrix, seed)
        if findings.verdict == "passed":
            bounds.append(findings.distance_bound)
            biases.append(kernel_matrices.compute_bias(matrix))
    assert len(bounds) >= 25 and np.median(biases) > 0.01
    assert np.less(bounds, biases).sum() <= 1
