import pytest
from scipy.stats import binom

from condwins.games.repeats import compute_binomial_tail


@pytest.mark.parametrize(
    ("success_count", "trial_count", "probability"),
    [(2, 2, 0.02), (2, 6, 0.02), (9, 150, 0.02), (3, 3, 1), (2_100, 100_000, 0.02), (40, 60, 0.5)],
)
def test_binomial_tail_matches_scipy(success_count, trial_count, probability):
    expected = binom.sf(success_count - 1, trial_count, probability)
    tail = compute_binomial_tail(success_count, trial_count, probability)
    assert tail == pytest.approx(expected, abs=1e-9)
