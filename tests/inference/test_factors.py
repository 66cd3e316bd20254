"""Leagues whose target has several factors, or a barrier inside one, against enumeration."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from leagues import REDUCIBLE, parse_season, simulate_games

from condwins import ConvergenceError, ScheduleGraph, Season, analyze, enumerate_tables, read_games
from condwins.inference.coverage import CoverageCheck

CASES = Path(__file__).with_name("cases")
EXPECTED = json.loads((CASES / "expected.json").read_text())
TOLERANCE = 0.02
COLUMNS = ["expected_wins", "percentile"]
# Z never scores, so its games connect the host to the rings without making them dependent.
HOST_GAMES = [*simulate_games(6, 30).itertuples(index=False), ("Team 0", "Z", 3, 0)]
SMALL_HOST_GAMES = [("A", "B", 2, 1), ("B", "A", 3, 1), ("B", "C", 2, 0), ("C", "A", 1, 2)]
SCORES = st.lists(st.integers(0, 4), min_size=2, max_size=2, unique=True)


@st.composite
def draw_ring_chain(draw, max_ring_count=2):
    """Return the games of rings that share teams or are bridged, with one-game opponents."""
    pairs, first = [], 0
    for _ in range(draw(st.integers(1, max_ring_count))):
        size = draw(st.integers(3, 6))
        pairs += [(first + k, first + (k + 1) % size) for k in range(size)]
        first += size - 1
        if draw(st.booleans()):
            pairs.append((first, first := first + 1))
    visitor_count = draw(st.integers(0, 8))
    pairs += [(team, f"{team}/{k}") for team in range(first) for k in range(visitor_count)]
    scores = draw(st.lists(SCORES, min_size=12, max_size=12))
    return [(f"X{i}", f"X{j}", *scores[k % 12]) for k, (i, j) in enumerate(pairs)]


def compute_max_error(games, result, model="annis"):
    exact = enumerate_tables(Season.from_games(games), model).result.table.set_index("team")
    exact = exact.drop("Z", errors="ignore")
    return (
        (result.table.set_index("team").loc[exact.index, COLUMNS] - exact[COLUMNS])
        .abs()
        .max(axis=None)
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize(("enumeration", "seed"), [(True, 1), (False, 1), (False, 2)])
def test_rings_with_one_game_opponents_match_expected_values(name, enumeration, seed):
    result = analyze(read_games(CASES / name), "annis", enumeration=enumeration, seed=seed)
    computed = result.table.set_index("team").loc[list(EXPECTED[name]), COLUMNS]
    np.testing.assert_allclose(computed, list(EXPECTED[name].values()), atol=TOLERANCE)


@pytest.mark.slow
@settings(max_examples=25)
@given(draw_ring_chain())
def test_rings_joined_to_host_are_exact(games):
    games.append(("X0", "Z", 5, 0))
    result = analyze(Season.from_games(games + HOST_GAMES), "annis", mcse=0.05)
    assert compute_max_error(games, result) < 1e-9
    assert result.method == "tuned"


@pytest.mark.slow
@settings(max_examples=8)
@given(draw_ring_chain())
def test_rings_joined_to_host_match_enumeration_when_sampled(games):
    games.append(("X0", "Z", 5, 0))
    result = analyze(Season.from_games(games + HOST_GAMES), "annis", enumeration=False, mcse=0.005)
    assert compute_max_error(games, result) < TOLERANCE


@pytest.mark.slow
@settings(max_examples=10)
@given(draw_ring_chain(max_ring_count=1))
def test_ring_that_shares_a_factor_with_its_host_matches_enumeration(games):
    # With an odd ring on each side, the total runs of the connecting game can change.
    games += [("X0", "A", 2, 1), *SMALL_HOST_GAMES]
    result = analyze(Season.from_games(games), "annis", enumeration=False, mcse=0.005)
    assert compute_max_error(games, result) < TOLERANCE


def test_error_check_detects_wrong_factorisation(monkeypatch):
    games = [("X0", "X1", 5, 2), ("X1", "X2", 4, 3), ("X2", "X0", 1, 3)]

    def split_every_pair(graph):
        return graph._split_pairs(np.arange(len(graph.season.pairs)))

    assert compute_max_error(games, analyze(Season.from_games(games), "annis")) < 1e-9
    monkeypatch.setattr(ScheduleGraph, "factors", property(split_every_pair))
    assert compute_max_error(games, analyze(Season.from_games(games), "annis")) > TOLERANCE


def test_factors_separate_even_ring_and_fixed_pairs():
    factors = ScheduleGraph(parse_season("AB52 BC43 CA31 CD25 DE43 EF61 FC12 FG21")).factors
    assert sorted("".join(factor.season.teams) for factor in factors) == ["ABC", "CDEF", "FG"]


def test_errors_of_a_team_in_several_sampled_factors_add_up_within_mcse():
    games = simulate_games(6, 30)
    other = games.replace({f"Team {k}": f"Other {k}" for k in range(1, 6)})
    result = analyze(
        Season.from_games([*games.itertuples(index=False), *other.itertuples(index=False)]),
        mcse=0.003,
    )
    table = result.table.set_index("team")
    assert table["mcse"].max() <= 0.003
    assert table.loc["Team 0", "games"] == 60
    assert result.win_distribution.loc["Team 0"] @ np.arange(61) == pytest.approx(
        table.loc["Team 0", "expected_wins"]
    )


@pytest.fixture
def no_coverage_check(monkeypatch):
    monkeypatch.setattr(CoverageCheck, "verify_coverage", lambda *_: True)


def analyze_reducible_league(seed=1):
    return analyze(REDUCIBLE, "annis", enumeration=False, max_draws=200_000, seed=seed)


@pytest.mark.slow
def test_dispersed_starts_detect_reducible_kernel(no_excursions, no_coverage_check):
    # All four chains start in one class with positive probability, so this defence alone can miss.
    undetected_count = 0
    for seed in range(20):
        with suppress(ConvergenceError):
            analyze_reducible_league(seed)
            undetected_count += 1
    assert undetected_count < 10


def test_coverage_check_detects_reducible_kernel(no_excursions, no_dispersal):
    with pytest.raises(ConvergenceError, match="stuck in a subset"):
        analyze_reducible_league()


def test_reducible_kernel_is_wrong_without_both_checks(
    no_excursions, no_dispersal, no_coverage_check
):
    errors = (
        analyze_reducible_league().table["expected_wins"].to_numpy()
        - enumerate_tables(REDUCIBLE, "annis").expected_wins
    )
    assert errors.abs().max() > TOLERANCE
