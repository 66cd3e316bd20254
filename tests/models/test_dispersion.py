import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from leagues import draw_small_league, parse_season, simulate_games

import condwins
from condwins import Season, load_season, retrosheet
from condwins.mlb import get_years
from condwins.models import dispersion
from condwins.models.dispersion import compute_margin_statistics, estimate_dispersion


def simulate_league(overdispersion, strength_sd, park_sd=0.0):
    """Return 12,000 games among 40 teams. `park_sd` scales both teams' means in each game."""
    rng = np.random.default_rng(1)
    games = simulate_games(40, 600)
    teams = pd.factorize(games[["home", "away"]].to_numpy().ravel())[0].reshape(-1, 2)
    attack, defence = rng.normal(0, strength_sd, (2, 40))
    park = rng.normal(0, park_sd, (len(games), 1))
    means = 8 * np.exp(attack[teams] + defence[teams[:, ::-1]] + park)
    runs = rng.negative_binomial(1 / overdispersion, 1 / (1 + overdispersion * means))
    runs[:, 0] += runs[:, 0] == runs[:, 1]
    return Season.from_games(games.assign(home_runs=runs[:, 0], away_runs=runs[:, 1]))


@pytest.mark.parametrize("overdispersion", [0.1, 0.3])
@pytest.mark.parametrize(("strength_sd", "park_sd"), [(0, 0), (0.15, 0), (0, 0.15)])
def test_overdispersion_ignores_team_strength_and_park(overdispersion, strength_sd, park_sd):
    statistics = compute_margin_statistics(simulate_league(overdispersion, strength_sd, park_sd))
    # The standard error is about 0.005. Pooled scores would add 0.025 to 0.06.
    assert statistics.overdispersion == pytest.approx(overdispersion, abs=0.02)
    assert (statistics.inequality > 0.1) == (strength_sd > 0)


def test_margin_statistics_match_game_level_computation():
    games = simulate_games(10, 30)
    teams = pd.factorize(games[["home", "away"]].to_numpy().ravel())[0].reshape(-1, 2)
    runs = games[["home_runs", "away_runs"]].to_numpy()
    design = np.hstack([np.eye(10)[teams.ravel()], np.eye(10)[teams[:, ::-1].ravel()]])
    log_means = np.full(runs.size, np.log(runs.mean()))
    for _ in range(20):  # Newton's method for the Poisson regression.
        means = np.exp(log_means)
        hessian, gradient = design.T * means @ design, design.T @ (runs.ravel() - means)
        log_means += design @ np.linalg.lstsq(hessian, gradient)[0]
    residuals = np.diff(runs - means.reshape(-1, 2))
    variance = (residuals**2).sum() / (150 - 9)
    unshrunk = (150 * variance - means.sum()) / (means**2).sum()
    overdispersion = (141 * unshrunk + 100 * 0.22) / 241
    shrunk_variance = (means.sum() + overdispersion * (means**2).sum()) / 150
    differentials = np.bincount(teams.ravel(), (runs - runs[:, ::-1]).ravel()) / 30
    inequality = np.sqrt((differentials**2).mean() / shrunk_variance - 1 / 30)
    actual = compute_margin_statistics(Season.from_games(games))
    assert actual == pytest.approx((overdispersion, inequality))


def test_calibrated_model_uses_estimate_and_bonus():
    season = load_season(2004)
    overdispersion, inequality = compute_margin_statistics(season)
    fraction = dispersion.DISPERSION_SHARE * np.exp(-dispersion.INEQUALITY_DECAY * inequality)
    expected = condwins.ScoreModel(
        "calibrated", round(fraction * overdispersion, 4), dispersion.CLOSE_BONUS
    )
    assert condwins.score_model("calibrated", season) == expected


@pytest.mark.slow
def test_prior_is_major_league_mean_and_stints_agree_with_teams():
    seasons = [load_season(year) for year in get_years()]
    mean = np.mean([compute_margin_statistics(season).overdispersion for season in seasons])
    assert round(mean, 2) == dispersion.PRIOR_OVERDISPERSION
    by_stints = [estimate_dispersion(load_season(year, stints=True)) for year in get_years()]
    ratios = np.divide(by_stints, list(map(estimate_dispersion, seasons)))
    assert np.median(ratios) == pytest.approx(1, abs=0.005)
    # A team's stints have separate strengths, which explain part of a short season's variance.
    # The extreme is 1879, with 13 stints in 316 games.
    assert 0.85 < ratios.min() <= ratios.max() < 1.05


def test_underdispersed_league_has_zero_dispersion():
    games = simulate_games(10, 30).assign(home_runs=4, away_runs=[3, 5, 3] * 50)
    result = condwins.analyze(Season.from_games(games), mcse=0.1)
    assert result.model == condwins.ScoreModel("calibrated", 0, dispersion.CLOSE_BONUS)
    assert result.table["expected_wins"].sum() == pytest.approx(len(games))


@pytest.mark.parametrize("games", ["AB10", "AB52 CD31 EF90", "AB52 BC31 CD40", "AB52 CD33"])
def test_league_without_degrees_of_freedom_has_prior(games):
    statistics = compute_margin_statistics(parse_season(games))
    assert statistics.overdispersion == pytest.approx(dispersion.PRIOR_OVERDISPERSION, abs=1e-4)


def test_league_of_only_outliers_has_prior():
    assert compute_margin_statistics(Season.from_games([("A", "B", 500, 0)])) == (0.22, 0)


@pytest.mark.slow
@given(draw_small_league(max_runs=12))
def test_small_league_dispersion_is_bounded(season):
    assert 0 < estimate_dispersion(season) < 0.3


def test_dispersion_is_invariant_to_row_order_and_sides():
    games = simulate_games(12, 20)
    swapped = games[::-1].set_axis(["away", "home", "away_runs", "home_runs"], axis=1)
    expected = compute_margin_statistics(Season.from_games(games))
    assert compute_margin_statistics(Season.from_games(swapped)) == expected


def read_mistyped_season(source_directory, year):
    """Return a season, the same with a score of 5 typed as 99, and that game's two teams."""
    games = retrosheet.read_log(source_directory / f"data/retrosheet/gl{year}.zip")
    mistyped, index = games.copy(), (games["home_runs"] == 5).idxmax()
    mistyped.loc[index, "home_runs"] = 99
    return *map(Season.from_games, (games, mistyped)), games.loc[index, ["home", "away"]].tolist()


@pytest.mark.slow
def test_mistyped_score_changes_other_teams_less_than_its_own(source_directory):
    *seasons, teams = read_mistyped_season(source_directory, 2024)
    before, after = (condwins.analyze(season, mcse=0.02) for season in seasons)
    changes = (after.table["expected_wins"] - before.table["expected_wins"]).abs()
    is_involved = before.table["team"].isin(teams)
    assert changes[~is_involved].max() <= 0.3 < changes[is_involved].min()
    assert any(f'"{teams[0]}" 99' in note for note in after.notes)


# In a league of eight teams, the 94 extra runs move other teams by up to 0.5 wins through the
# margins of the table alone, with the model unchanged.
@pytest.mark.parametrize("year", [1899, 1927, 1954, 2020, 2024])
def test_mistyped_score_leaves_dispersion_unchanged(source_directory, year):
    season, mistyped, _ = read_mistyped_season(source_directory, year)
    assert estimate_dispersion(mistyped) == pytest.approx(estimate_dispersion(season), abs=0.0005)
