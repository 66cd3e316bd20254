"""If calibration.csv is stale, run: make calibration"""

import calibration
import numpy as np
import pandas as pd
import pytest
from calibration import FORMS, GRID, LOSSES, Parameters, Surface

import condwins
from condwins.inference.metrics import compute_metrics
from condwins.mlb import read_data
from condwins.models import dispersion
from condwins.notebook.stored import ERAS, summarize_calibration

FORM = FORMS["margins and inequality"]
DEFAULT_FIT = "form == 'margins and inequality' and loss == 'log_loss' and fitted_on == 'all eras'"
YEARS = [1875, 1965]


@pytest.fixture(scope="module")
def cache_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("grid")


@pytest.fixture(scope="module")
def surface(cache_directory):
    return calibration.build_surface(YEARS, cache_directory)


def simulate_surface(parameters):
    """Return a random surface on which `parameters` give residuals of 0 and constant variance."""
    rng, team_count = np.random.default_rng(1), 60
    teams = pd.DataFrame(
        {
            "season": np.resize([first for first, _ in ERAS], team_count),
            "overdispersion": rng.uniform(0.15, 0.3, team_count),
            "pooled_overdispersion": rng.uniform(0.15, 0.3, team_count),
            "inequality": rng.uniform(0.1, 0.7, team_count),
            "runs_scored": rng.integers(500, 900, team_count),
            "runs_allowed": 700,
            "wins": 0.0,
        }
    )
    coefficients = np.zeros((len(GRID), 2, team_count))
    coefficients[:, 0], coefficients[0, 1] = rng.normal(size=(len(GRID), team_count)), 1
    residuals, _ = Surface(teams, coefficients).compute_residuals(FORM, parameters)
    return Surface(teams.assign(wins=-residuals), coefficients)


@pytest.mark.parametrize("loss", LOSSES)
def test_fit_recovers_known_parameters(loss):
    expected = Parameters(0.47, 1.9, 0.96)
    assert calibration.fit_parameters(simulate_surface(expected), FORM, LOSSES[loss]) == expected


def test_log_loss_recovers_variance():
    surface = simulate_surface(Parameters(0.5, 2, 1))
    surface.teams["wins"] = np.resize([-2, 2], len(surface.teams))
    surface.coefficients[:] = 0
    # The variance is 3 + log2(close_bonus), which equals the squared residual at a bonus of 2.
    surface.coefficients[0, 1], surface.coefficients[2, 1] = 3, 1 / np.log(2)
    assert calibration.fit_parameters(surface, FORM, LOSSES["log_loss"]).close_bonus == 2


@pytest.mark.slow
def test_held_out_era_does_not_affect_its_parameters():
    expected = Parameters(0.47, 1.9, 0.96)
    surface = simulate_surface(expected)
    surface.teams.loc[surface.teams["season"] == 1901, "wins"] += 3
    rows = calibration.fit_candidates(surface)
    assert rows.columns.equals(read_data("calibration").columns)
    rows = rows.query("form == 'margins and inequality' and loss == 'log_loss' and season == 1901")
    fits = rows.set_index("fitted_on")[list(Parameters._fields)]
    assert tuple(fits.loc["other eras"]) == expected != tuple(fits.loc["all eras"])


def test_default_constants_are_the_stored_fit():
    fit = read_data("calibration").query(DEFAULT_FIT).iloc[0]
    constants = dispersion.DISPERSION_SHARE, dispersion.CLOSE_BONUS, dispersion.INEQUALITY_DECAY
    # A fit from other draws can differ in the last digit.
    assert fit[list(Parameters._fields)].tolist() == pytest.approx(constants, abs=0.015)


def test_interpolated_metrics_match_stored_results():
    interpolated = summarize_calibration(read_data("calibration").query(DEFAULT_FIT))
    direct = compute_metrics(read_data("team_results").query("model == 'calibrated'"))
    names = ["rmse", "correlation", "normal_coverage"]
    np.testing.assert_allclose(interpolated[names], direct[names], atol=0.003)


@pytest.mark.slow
def test_stored_candidates_are_up_to_date(surface):
    for row in read_data("calibration").query("season in @YEARS").itertuples():
        parameters = Parameters(row.dispersion_share, row.close_bonus, row.inequality_decay)
        sums = calibration.sum_by_season(surface, FORMS[row.form], parameters)
        new = sums.set_index("season").loc[row.season]
        assert new["teams"] == row.teams
        # Two runs differ by about 0.025 in a team's expected wins. Allow five standard errors.
        tolerance = 5 * 2 * np.sqrt(row.squared_error) * 0.025
        assert new["squared_error"] == pytest.approx(row.squared_error, abs=tolerance)
        assert new["log_loss"] == pytest.approx(row.log_loss, abs=tolerance / (2 * 12))


@pytest.mark.slow
def test_build_surface_reuses_cache(surface, cache_directory, monkeypatch):
    monkeypatch.setattr(condwins, "analyze", None)
    cached = calibration.build_surface(YEARS, cache_directory)
    np.testing.assert_array_equal(cached.coefficients, surface.coefficients)
