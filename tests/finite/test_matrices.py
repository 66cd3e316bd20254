import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from condwins import finite

UP, DOWN = 0.1, 0.3
TWO_STATES = np.array([[1 - UP, UP], [DOWN, 1 - DOWN]])
ROTATION = np.roll(np.eye(3), 1, axis=1)
WEIGHTS = np.array([1.0, 4, 2, 3])
METROPOLIS = finite.build_metropolis_matrix(0.7 * np.eye(4, k=1) + 0.3 * np.eye(4, k=-1), WEIGHTS)


def test_two_state_chain_matches_closed_forms():
    stationary, eigenvalue = np.array([DOWN, UP]) / (UP + DOWN), 1 - UP - DOWN
    assert finite.compute_stationary_distribution(TWO_STATES) == pytest.approx(stationary)
    assert finite.compute_spectral_gap(TWO_STATES) == pytest.approx(1 - eigenvalue)
    variance = stationary.prod() * (1 + eigenvalue) / (1 - eigenvalue)
    assert finite.compute_asymptotic_variance(TWO_STATES, [0, 1]) == pytest.approx(variance)
    for tolerance in 0.9, 0.5, 0.25, 0.01, 1e-6:
        expected = np.ceil(np.log(tolerance / stationary.max()) / np.log(eigenvalue))
        assert finite.compute_mixing_time(TWO_STATES, tolerance) == expected


def test_metropolis_matrix_applies_hastings_term():
    assert METROPOLIS[1, 2] == pytest.approx(0.7 * (2 * 0.3) / (4 * 0.7))
    assert finite.is_reversible(METROPOLIS, WEIGHTS)
    assert finite.compute_stationary_distribution(METROPOLIS) == pytest.approx(WEIGHTS / 10)


def test_metropolis_matrix_leaves_state_of_zero_weight():
    matrix = finite.build_metropolis_matrix([[0, 1], [1, 0]], [0, 1])
    assert matrix.tolist() == [[0, 1], [0, 1]]


def test_censored_and_jump_chains_have_known_stationary_distributions():
    is_kept = np.array([True, False, True, True])
    censored = finite.build_censored_matrix(METROPOLIS, is_kept)
    assert finite.compute_stationary_distribution(censored) == pytest.approx(WEIGHTS[is_kept] / 6)
    exit_flow = WEIGHTS * (1 - METROPOLIS.diagonal())
    limit = finite.compute_stationary_distribution(finite.build_jump_matrix(METROPOLIS))
    assert limit == pytest.approx(exit_flow / exit_flow.sum())


def test_rotation_is_periodic_and_not_reversible():
    assert finite.compute_period(ROTATION) == 3 and finite.compute_period(METROPOLIS) == 1
    assert not finite.is_reversible(ROTATION, np.ones(3))
    assert finite.compute_spectral_gap(ROTATION) == pytest.approx(0)
    assert finite.compute_limit_distribution(ROTATION, 0) == pytest.approx([1 / 3] * 3)
    with pytest.raises(ValueError, match="period 3"):
        finite.compute_mixing_time(ROTATION)


def test_reducible_chain_has_limit_but_no_unique_stationary_distribution():
    matrix = [[1, 0, 0], [0.1, 0.6, 0.3], [0, 0, 1]]
    limit = finite.compute_limit_distribution(matrix, 1)
    assert limit == pytest.approx([0.25, 0, 0.75])
    assert finite.compute_total_variation(limit, [1, 0, 0]) == pytest.approx(0.75)
    with pytest.raises(ValueError, match="2 closed classes"):
        finite.compute_stationary_distribution(matrix)


@pytest.mark.parametrize("seed", range(10))
def test_communicating_classes_match_scipy(seed):
    adjacency = np.random.default_rng(seed).random((30, 30)) < 0.05
    labels = finite.label_communicating_classes(finite.build_transition_matrix(adjacency / 30))
    expected = connected_components(adjacency, connection="strong")[1]
    assert np.array_equal(labels[:, None] == labels, expected[:, None] == expected)


@pytest.mark.parametrize("matrix", [[1], [[0.5, 0.4], [0, 1]], [[2, -1], [0, 1]], [[np.nan]]])
def test_invalid_transition_matrix_is_rejected(matrix):
    with pytest.raises(ValueError, match="transition matrix must"):
        finite.compute_spectral_gap(matrix)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (finite.build_metropolis_matrix, (TWO_STATES, [-1.2, -0.4]), "weights must be non-neg"),
        (finite.build_metropolis_matrix, (TWO_STATES, [1, np.nan]), "weights must be finite"),
        (finite.build_metropolis_matrix, (TWO_STATES, [1]), "weights must have the shape"),
        (finite.build_metropolis_matrix, (1 - np.eye(3), [1, 9, 99]), "sum to 1"),
        (finite.build_censored_matrix, (METROPOLIS, [0, 1, 2, 3]), "is_kept"),
        (finite.compute_total_variation, ([30, 70], [0.3, 0.7]), "first must sum to 1"),
        (finite.compute_total_variation, ([0.3, 0.7], [1]), "second must have the shape"),
        (finite.is_reversible, (ROTATION, [0, 0, 0]), "target must be non-negative"),
        (finite.compute_asymptotic_variance, (TWO_STATES, [0, np.nan]), "values must be finite"),
    ],
)
def test_invalid_state_vector_is_rejected(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)
