from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from leagues import draw_small_league, enumerate_splits, simulate_games

from condwins import InputError, Season, enumerate_tables, load_season
from condwins.feasibility import is_feasible


@pytest.mark.slow
@settings(max_examples=40)
@given(draw_small_league(max_runs=2))
def test_enumeration_matches_brute_force(season):
    rows = [np.flatnonzero(season.scorer == team) for team in range(len(season.teams))]
    observed, expected = season.runs.ravel(), set()
    for choice in product(*(enumerate_splits(observed[row].sum(), len(row)) for row in rows)):
        table = np.empty_like(observed)
        table[np.concatenate(rows)] = np.concatenate(choice)
        allowed = np.bincount(season.opponent, table - observed)
        if not allowed.any() and is_feasible(season.games, table[::2], table[1::2]).all():
            expected.add(tuple(table))
    exact = enumerate_tables(season, "annis")
    assert sorted(map(tuple, exact.runs)) == sorted(expected)
    assert exact.probability.sum() == pytest.approx(1)


def test_enumeration_matches_independent_reference(reference_league):
    season, reference = reference_league
    exact = enumerate_tables(season, "annis")
    assert len(exact) == reference["tables"]
    table = exact.result.table.set_index("team")
    for column in "expected_wins", "percentile":
        assert table[column].to_dict() == pytest.approx(reference[column], abs=1e-10)


def test_enumeration_rejects_real_season_and_large_league():
    for season in load_season(2004), Season.from_games(simulate_games(300, 50)):
        with pytest.raises(InputError, match=rf"{season.label} .*limit 1,000,000"):
            enumerate_tables(season)


def test_path_of_teams_has_one_table():
    season = Season.from_games([(f"{k}", f"{k + 1}", 5, 3) for k in range(300)])
    assert len(enumerate_tables(season)) == 1
