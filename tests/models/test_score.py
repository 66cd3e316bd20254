from math import factorial, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from leagues import compute_pair_weights, parse_season
from scipy.stats import binom

from condwins import InputError, ScoreModel, score_model
from condwins.models.lookup import SeriesLookups
from condwins.models.recursion import iterate_win_weights
from condwins.models.score import ANNIS

OVERDISPERSED = ScoreModel("overdispersed", dispersion=0.3, close_bonus=1.7)


def test_win_distribution_matches_papers_examples():
    assert ANNIS.win_distribution(2, 2, 1).tolist() == [0, 1, 0]
    assert ANNIS.win_distribution(2, 20, 10)[2] == pytest.approx(0.9547, abs=5e-5)


@given(
    st.sampled_from([ANNIS, OVERDISPERSED]), st.integers(1, 4), st.integers(0, 6), st.integers(0, 6)
)
def test_pair_weights_match_enumeration_of_scores(model, games, scored, allowed):
    weights = compute_pair_weights(model, games, scored, allowed)
    log_weight = model.log_weight(games, scored, allowed)
    if not weights.any():
        assert log_weight == -np.inf
        with pytest.raises(InputError, match=f"games={games} .*{scored}–{allowed}"):
            model.win_distribution(games, scored, allowed)
        return
    poisson = games ** (scored + allowed) / (factorial(scored) * factorial(allowed))
    assert log_weight == pytest.approx(log(poisson if model is ANNIS else weights.sum()), abs=1e-12)
    distribution = model.win_distribution(games, scored, allowed)
    np.testing.assert_allclose(distribution, weights / weights.sum(), atol=1e-13)


@pytest.mark.parametrize(("scored", "allowed"), [(60, 3), (30, 12), (500, 480), (500, 0)])
def test_win_distribution_is_accurate_for_extreme_totals(scored, allowed):
    team_runs, opponent_runs = np.arange(scored + 1)[:, None], np.arange(allowed + 1)
    probability = binom.pmf(team_runs, scored, 0.5) * binom.pmf(opponent_runs, allowed, 0.5)
    first, second = team_runs - opponent_runs, (scored - team_runs) - (allowed - opponent_runs)
    wins = np.where(first * second == 0, 3, 1 * (first > 0) + (second > 0))
    weights = np.bincount(wins.ravel(), probability.ravel(), 4)[:3]
    distribution = ANNIS.win_distribution(2, scored, allowed)
    np.testing.assert_allclose(distribution, weights / weights.sum(), atol=1e-11)


@pytest.mark.parametrize("model", [ANNIS, OVERDISPERSED])
def test_lookup_values_do_not_depend_on_size(model):
    small, large = (
        SeriesLookups(model, np.array([1, 3, 12])).log_weights.ensure_capacity(size - 1)
        for size in (70, 131)
    )
    assert np.array_equal(small, large[:, :70, :70])
    small, large = (np.array([*iterate_win_weights(model, 12, size)][-1]) for size in (70, 131))
    assert np.array_equal(small, large[:, :70, :70])


def test_score_model_rejects_unknown_name():
    with pytest.raises(InputError, match=r"^model .*annis.*calibrated.*poisson"):
        score_model("poisson", parse_season("AB10"))


@pytest.mark.parametrize(
    ("parameter", "value"),
    [("dispersion", -0.1), ("dispersion", np.nan), ("close_bonus", 0), ("close_bonus", "2")],
)
def test_score_model_rejects_invalid_parameters(parameter, value):
    with pytest.raises(InputError, match=f"^{parameter} .*{value!r}"):
        ScoreModel("x", **{parameter: value})
