import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from leagues import ORDINARY, compute_pair_weights, parse_season, simulate_games

from condwins import ScoreModel, Season
from condwins._numerics.components import find_component_roots
from condwins.errors import ExpansionError
from condwins.models import series_units, tilting, units
from condwins.models.distribution import fit_win_distributions
from condwins.models.expansion import approximate_wins, expand_wins
from condwins.models.score import ANNIS
from condwins.models.series_units import SeriesUnits
from condwins.models.summary import summarize_distributions
from condwins.models.units import GameUnits, compute_moments
from condwins.sampler.graph import label_components

LEAGUE = Season.from_games(simulate_games(8, 12, 2))


def approximate_season(season):
    return approximate_wins(season.pairs, season.runs, GameUnits(season.games, 0.2, 2.0))


@given(st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), min_size=1, max_size=14))
def test_component_roots_match_scipy(edges):
    labels = label_components(np.array(edges), 12)
    expected = np.unique(labels, return_index=True)[1]
    assert np.flatnonzero(find_component_roots(np.array(edges), 12)).tolist() == sorted(expected)


def test_game_moments_match_direct_sums():
    model, size, tilt, origin = ScoreModel("test", 0.3, 2.5), 12, [0.4, -0.2], [1.5, 1.0]
    scores = np.array(list(np.ndindex(size, size)))
    weights = np.array([compute_pair_weights(model, 1, *score) for score in scores])
    weights *= np.exp(scores @ tilt)[:, None]
    x = scores - origin
    groups = GameUnits(np.array([1]), 0.3, 2.5).build_groups(np.array([size]))
    moments = compute_moments(groups, np.array([tilt]), np.array([origin]), order=3, max_power=1)
    pmf = weights / weights.sum()
    assert moments.log_normalizer == pytest.approx(np.log(weights.sum()))
    assert moments.get_tensor(3)[0] == pytest.approx(np.einsum("kf,kr,ks,kt->rst", pmf, x, x, x))
    assert moments.get_tensor(2, 1)[0] == pytest.approx(np.einsum("k,kr,ks->rs", pmf[:, 1], x, x))


@pytest.mark.parametrize(
    ("games", "scored", "allowed"), [(1, 3, 1), (2, 4, 4), (3, 5, 2), (4, 1, 6)]
)
def test_series_planes_match_enumerated_splits(games, scored, allowed):
    [group] = SeriesUnits(np.array([games]), ANNIS).build_groups(np.array([8]))
    weights = compute_pair_weights(ANNIS, games, scored, allowed)
    expected = [np.average(np.arange(games + 1) ** power, weights=weights) for power in range(3)]
    assert group.planes[:, scored, allowed] == pytest.approx(expected)


def test_cached_series_planes_do_not_change_result():
    def expand_season(season):
        return expand_wins(season.pairs, season.runs, SeriesUnits(season.games, ANNIS))

    series_units._get_cache.cache_clear()
    expected = expand_season(ORDINARY)
    series_units._get_cache.cache_clear()
    expand_season(LEAGUE)
    assert expand_season(ORDINARY).correction == pytest.approx(expected.correction, abs=1e-12)


def test_saddlepoint_has_observed_margins_as_means():
    design = tilting.Design(LEAGUE.pairs)
    saddlepoint = tilting.find_saddlepoint(design, LEAGUE.runs, GameUnits(LEAGUE.games, 0.2, 2.0))
    mean_margins = design.sum_vectors(LEAGUE.games[:, None] * saddlepoint.means)
    expected = LEAGUE.standings[["runs_scored", "runs_allowed"]].to_numpy().ravel()
    assert mean_margins == pytest.approx(expected, abs=1e-3)


def test_result_does_not_depend_on_initial_sizes_or_blocks(monkeypatch):
    expected = approximate_season(LEAGUE).pmfs
    monkeypatch.setattr(tilting, "_guess_sizes", lambda tilts, *_: np.full(len(tilts), 12.0))
    monkeypatch.setattr(units, "MAX_BLOCK_ELEMENTS", 100)
    assert approximate_season(LEAGUE).pmfs == pytest.approx(expected, abs=1e-5)


def test_iteration_limit_raises(monkeypatch):
    monkeypatch.setattr(tilting, "MAX_ITERATION_COUNT", 1)
    with pytest.raises(ExpansionError, match="Newton"):
        approximate_season(LEAGUE)


def test_game_with_determined_winner_is_exact():
    approximation = approximate_season(parse_season("AB54 CD03"))
    assert approximation.pmfs == pytest.approx(np.eye(2)[[1, 0, 0, 1]], abs=1e-8)
    assert not approximation.error.any()


@given(st.integers(0, 400), st.floats(0, 1), st.floats(-0.1, 1.1))
def test_fitted_distribution_has_given_moments(games, win_fraction, variance_fraction):
    mean = games * win_fraction
    min_variance, max_variance = mean % 1 * (1 - mean % 1), mean * (1 - win_fraction)
    variance = min_variance + variance_fraction * (max_variance - min_variance)
    # The second team is there to pad the first one's row.
    pmfs = fit_win_distributions(*map(np.array, [[games, 402], [mean, 200], [variance, 40]]))
    summary = summarize_distributions(pmfs)
    assert pmfs.sum(axis=1) == pytest.approx(1)
    assert not pmfs[0, games + 1 :].any()
    assert summary.mean == pytest.approx([mean, 200], abs=1e-6)
    expected_variance = np.clip(variance, min_variance, max_variance)
    assert summary.sd**2 == pytest.approx([expected_variance, 40], abs=1e-6)
