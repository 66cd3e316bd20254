"""The saddlepoint method against enumeration, exact elimination and long chains."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import random_leagues
from elimination import compute_exact_wins, list_games, simulate_barrier_paths

from condwins import Season, analyze, analyze_seasons, load_season, read_games, score_model
from condwins.errors import ExpansionError
from condwins.inference.saddlepoint import create_units, estimate_by_saddlepoint
from condwins.mlb import get_years, read_data
from condwins.models.expansion import expand_wins
from condwins.models.summary import summarize_distributions

pytestmark = pytest.mark.slow

CASE_DIRECTORY = Path(__file__).parent / "cases"
ROUNDING_ERROR = 1e-4  # Of a stored value.
# The probability that one of 10,000 normal errors exceeds this is 0.6%.
MAX_STANDARD_ERRORS = 5


def expand_factors(season, model):
    table = analyze(season, model, method="saddlepoint", enumeration=False).table
    return table["expected_wins"].to_numpy(), table["approximation_error"].to_numpy()


def expand_whole_league(season, model):
    """This is what book/league.html does."""
    estimate = estimate_by_saddlepoint(season, score_model(model, season))
    return summarize_distributions(estimate.pmfs).mean, estimate.approximation_error


@pytest.mark.parametrize("expand_league", [expand_factors, expand_whole_league])
def test_bound_holds_on_random_leagues(expand_league):
    ratios, kinds = [], set()
    for reference in json.loads(random_leagues.REFERENCE_PATH.read_text()):
        seed = reference["seed"]
        season = random_leagues.simulate_league(seed)
        assert season.runs.sum() == reference["runs"], "Run tests/random_leagues.py."
        with suppress(ExpansionError):
            wins, bounds = expand_league(season, random_leagues.get_model(seed))
            assert ((wins >= 0) & (wins <= season.standings["games"])).all()
            if "expected_wins" in reference:
                ratios.append(np.abs(wins - reference["expected_wins"]) / (bounds + ROUNDING_ERROR))
                kinds.add(random_leagues.get_kind(seed))
    assert len(ratios) > 0.9 * len(random_leagues.SEEDS)
    assert kinds == set(random_leagues.KINDS)
    assert np.concatenate(ratios).max() <= 1
    # The bound is not vacuous: a fifth of it fails for over 1% of the teams.
    assert np.quantile(np.concatenate(ratios), 0.99) > 0.2


def test_generated_barriers_are_refused_or_within_bound():
    refused_count = 0
    for seed in range(200, 230):
        rng = np.random.default_rng(seed)
        paths = simulate_barrier_paths(rng, rng.integers(2, 9), 4, rng.integers(2, 5))
        season = Season.from_games(list_games(paths))
        try:
            wins, bounds = expand_factors(season, "calibrated")
        except ExpansionError:
            refused_count += 1
            continue
        exact = compute_exact_wins(paths, score_model("calibrated", season))
        assert (np.abs(wins - [exact[team] for team in season.teams]) <= bounds).all()
    assert 0 < refused_count < 30


@pytest.mark.parametrize("name", ["ring-of-six-a.csv", "ring-of-six-b.csv", "ring-of-eight.csv"])
def test_ring_is_enumerated_beside_expanded_factor(name):
    season = read_games(CASE_DIRECTORY / name)
    chain = analyze(season).table
    result = analyze(season, method="saddlepoint")
    errors = (result.table["expected_wins"] - chain["expected_wins"]).abs()
    assert result.method == "saddlepoint"
    assert (errors <= result.table["approximation_error"] + 1e-9).all()
    assert (result.table["approximation_error"] == 0).sum() >= 5


@pytest.mark.parametrize("model", ["calibrated", "annis"])
def test_expansion_matches_every_stored_team_season(model):
    stored = read_data("team_results").query("model == @model").set_index(["season", "team"])
    results = analyze_seasons(list(map(load_season, get_years())), model, method="saddlepoint")
    computed = pd.concat(result.table for result in results).set_index(["season", "team"])
    assert computed.index.equals(stored.index)
    columns = ["expected_wins", "sd_wins", "percentile"]
    errors = (computed[columns] - stored[columns]).abs()
    noise = MAX_STANDARD_ERRORS * stored["mcse"] + ROUNDING_ERROR
    assert (errors["expected_wins"] <= computed["approximation_error"] + noise).all()

    # In a full season, the chain's own error accounts for nearly all of the difference.
    modern_errors = errors.loc[1901:]
    z_scores = modern_errors["expected_wins"] / stored.loc[1901:, "mcse"]
    assert np.sqrt((z_scores**2).mean()) < 1.1
    assert modern_errors["sd_wins"].max() < 0.02
    assert modern_errors["percentile"].max() < 0.004


@pytest.mark.parametrize(("year", "model"), [(2020, "calibrated"), (1918, "annis")])
def test_short_season_matches_long_chain(year, model):
    season = load_season(year)
    chain = analyze(season, model, mcse=0.002).table
    table = analyze(season, model, method="saddlepoint").table
    for column, tolerance in {"expected_wins": 0.012, "sd_wins": 0.02, "percentile": 0.004}.items():
        assert table[column].to_numpy() == pytest.approx(chain[column].to_numpy(), abs=tolerance)

    # A negative control: the tilt alone is far less accurate.
    terms = expand_wins(season.pairs, season.runs, create_units(season, score_model(model, season)))
    tilted_wins = np.column_stack([terms.tilted_wins, season.games - terms.tilted_wins])
    team_wins = np.bincount(season.scorer, tilted_wins.ravel())
    assert np.abs(team_wins - chain["expected_wins"]).max() > 0.1
