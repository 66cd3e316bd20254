import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, norm

from condwins.inference.metrics import (
    compare_losses,
    compute_log_loss,
    compute_metrics,
    compute_pit_fraction,
    compute_pit_histogram,
)


def make_coin_teams(head_probability):
    """Heads in ten fair tosses, in exact proportions, under a model with ``head_probability``."""
    wins = np.arange(11).repeat(np.rint(1024 * binom.pmf(range(11), 10, 0.5)).astype(int))
    return pd.DataFrame(
        {
            "fewer": binom.cdf(wins - 1, 10, head_probability),
            "percentile": binom.cdf(wins, 10, head_probability),
        }
    )


def test_pit_is_uniform_under_true_discrete_model():
    np.testing.assert_allclose(
        compute_pit_histogram(make_coin_teams(0.5), np.linspace(0, 1, 21)), 0.05
    )
    assert compute_pit_fraction(make_coin_teams(0.5), 0.025, 0.975) == pytest.approx(0.95)


def test_pit_coverage_is_low_under_false_model():
    assert compute_pit_fraction(make_coin_teams(0.3), 0.025, 0.975) < 0.8


def test_pit_counts_percentiles_rounded_to_0_or_1():
    teams = pd.DataFrame({"fewer": [0.0, 1.0], "percentile": [0.0, 1.0]})
    np.testing.assert_allclose(compute_pit_histogram(teams, np.linspace(0, 1, 5)), [0.5, 0, 0, 0.5])


def test_compare_losses_standard_error_matches_simulation():
    rng, teams = np.random.default_rng(1), pd.Series(30, range(28))

    def simulate_comparison():
        noise, bias = rng.normal(size=(2, 28, 30))
        losses, baseline = (
            pd.Series((error**2).sum(axis=1)) for error in (noise, noise + 0.3 * bias)
        )
        return compare_losses(losses, baseline, teams)

    differences, errors = np.transpose([simulate_comparison() for _ in range(300)])
    assert differences.mean() == pytest.approx(1 - np.hypot(1, 0.3), abs=0.003)
    assert errors.mean() == pytest.approx(differences.std(), rel=0.15)


def test_metrics_of_biased_model_match_closed_form():
    teams = pd.DataFrame(
        {"runs_scored": [60, 40], "runs_allowed": [40, 60], "games": 10, "wins": [7, 3]}
    ).assign(expected_wins=[9, 1], sd_wins=[1, 1.1], fewer=[0.0, 0.5], percentile=[0.05, 0.6])
    metrics = compute_metrics(
        pd.concat([teams.assign(season=year) for year in (1, 2)], ignore_index=True)
    )
    pythagenpat = abs(7 - 10 / (1 + (2 / 3) ** 10**0.287))
    assert metrics.to_dict() == pytest.approx(
        {"rmse": 2, "pythagenpat": pythagenpat, "difference": 2 - pythagenpat, "difference_se": 0}
        | {"correlation": -1, "coverage": 0.75, "normal_coverage": 0.5}
    )


def test_log_loss_is_negative_normal_log_density():
    residuals, variances = np.array([-3.0, 0.5]), np.array([16.0, 2.0])
    expected = -norm.logpdf(residuals, scale=np.sqrt(variances))
    np.testing.assert_allclose(compute_log_loss(residuals, variances), expected)
