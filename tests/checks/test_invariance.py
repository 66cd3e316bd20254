import numpy as np
import pytest

from condwins.checks.invariance import estimate_drift
from condwins.checks.transitions import Transitions
from condwins.finite import build_metropolis_matrix

TARGET = np.array([0.6, 0.3, 0.099, 0.001])
MATRIX = build_metropolis_matrix(np.full((4, 4), 0.1), TARGET)


def sample_transitions(start_distribution, rng):
    counts = rng.multinomial(12_000, (start_distribution[:, None] * MATRIX).ravel())
    return Transitions(*np.divmod(np.arange(16), 4), counts, 4)


def test_drift_z_scores_are_standardised_under_invariance():
    rng, values = np.random.default_rng(1), np.arange(4.0)[:, None]
    drifts = [estimate_drift(sample_transitions(TARGET, rng), TARGET, values) for _ in range(1000)]
    z_scores = np.concatenate([drift.z_scores for drift in drifts])
    assert abs(z_scores.mean()) < 0.15 and z_scores.std() == pytest.approx(1, abs=0.1)


def test_drift_is_not_significant_after_one_visit_to_improbable_state():
    transitions = Transitions(np.array([0, 0]), np.array([0, 1]), np.array([11_999, 1]), 2)
    drift = estimate_drift(transitions, np.array([1 - 1e-6, 1e-6]), np.array([[0.0], [1.0]]))
    assert 0 < drift.z_scores[0] < 1
