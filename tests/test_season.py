import numpy as np
import pandas as pd
import pytest
from leagues import parse_season, simulate_games

from condwins import InputError, Season
from condwins.records.outliers import find_outlier_games
from condwins.records.validation import GameError


def test_from_games_sums_each_pair_from_either_side():
    season = parse_season("BA52 AB31 AC20 CA33")
    assert season.teams == ("A", "B", "C")
    assert season.cells == [("A", "B"), ("B", "A"), ("A", "C"), ("C", "A")]
    assert season.games.tolist() == [2, 1]
    assert season.runs.tolist() == [[5, 6], [2, 0]]
    assert season.wins.tolist() == [[1, 1], [1, 0]]
    assert season.scores.tolist() == [1, 1, 2, 1, 0, 1]
    assert [note.split()[:2] for note in season.notes] == [["1", "tied"]]
    assert season.standings.iloc[0].tolist() == ["games", "A", "A", 3, 2, 1, 1, 7, 6]
    assert season.grid().loc["B", "A"] == 6
    assert season.grid().isna().loc["B", "C"]


def test_from_games_counts_identical_rows_as_two_games():
    assert parse_season("AB52 AB52").games.tolist() == [2]


@pytest.mark.parametrize(
    ("game", "column", "cause"),
    [
        (("A", "A", 1, 0), "home", '"A"'),
        (("A", "B", -1, 0), "home_runs", "-1 .*negative"),
        (("A", "B", 1.5, 0), "home_runs", "1.5 .*integer"),
        (("A", "B", "x", 0), "home_runs", '"x" .*number'),
        (("A", "B", 1, None), "away_runs", "missing"),
        (("A", "B", float("inf"), 0), "home_runs", "inf .*500"),
        ((None, "B", 1, 0), "home", "no name"),
    ],
)
def test_from_games_names_invalid_row(game, column, cause):
    with pytest.raises(GameError, match=f"row 1: .*{cause}") as caught:
        Season.from_games([("A", "B", 2, 1), game])
    assert (caught.value.row_index, caught.value.column) == (1, column)


@pytest.mark.parametrize(
    ("games", "message"),
    [
        ([], "decided"),
        ([("A", "B", 1, 1)], "decided"),
        ([("A", "B", 1, 0)] * 51, '"A".*"B".*51.*50'),
        ([("A", "B", 2, 1), ("A", "B", 499, 0)], '"A".*501.*"B".*500'),
        ([("A", f"{{team}} {k}", 1, 0) for k in range(1000)], "1,001 teams.*1,000"),
    ],
)
def test_from_games_rejects_empty_or_oversized_league(games, message):
    with pytest.raises(InputError, match=message):
        Season.from_games(games)


def test_from_games_names_required_columns():
    with pytest.raises(InputError, match=r"home, away, home_runs, away_runs .*home\)"):
        Season.from_games(pd.DataFrame({"home": ["A"]}))


@pytest.mark.parametrize("convert", [list, iter, np.array, lambda rows: [*map(list, rows)]])
def test_from_games_accepts_plain_rows(convert):
    frame = simulate_games(4, 2)
    season = Season.from_games(convert(list(frame.itertuples(index=False))))
    pd.testing.assert_frame_equal(season.standings, Season.from_games(frame).standings)


@pytest.mark.parametrize(
    ("frame", "value"),
    [("games.csv", "games.csv"), (None, "None"), (["AB31"], "AB31"), ([("A", "B", 3)], "row 0")],
)
def test_from_games_rejects_other_types(frame, value):
    with pytest.raises(InputError, match=f"frame .*{value}"):
        Season.from_games(frame)


def test_game_error_carries_row_column_and_value():
    games = simulate_games(4, 2).set_axis(pd.Index([7, 9, 11, 13], name="line"))
    games.loc[11, "away_runs"] = -3
    with pytest.raises(GameError, match=r"^games, line 11: ") as caught:
        Season.from_games(games)
    error = caught.value
    assert (error.row_index, error.column, error.value) == (2, "away_runs", -3)
    assert "-3" in error.reason
    assert str(error).endswith(error.reason)


def test_outlier_is_named_and_trimmed_but_counted():
    games = [("A", "B", 5, 2), ("B", "C", 3, 4), ("C", "A", 1, 7)]
    season = Season.from_games([*games, ("B", "A", 4, 99), ("A", "D", 6, 6)])
    assert '"B" 4, "A" 99' in season.notes[1]
    assert season.runs[0].tolist() == [104, 6]
    assert season.trimmed_totals.runs.tolist() == Season.from_games(games).runs.tolist()
    assert season.trimmed_totals.squared_difference_sum == 3**2 + 1**2 + 6**2


@pytest.mark.parametrize("typos", [[55, 55], [44, 55, 66], [55] * 5])
def test_outliers_do_not_mask_each_other(typos):
    games = simulate_games(8, 10)
    clean = Season.from_games(games[len(typos) :])
    games.loc[: len(typos) - 1, "home_runs"] = typos
    season = Season.from_games(games)
    assert season.trimmed_totals.runs.tolist() == clean.runs.tolist()
    assert all(f'" {typo}, ' in season.notes[-1] for typo in typos)


@pytest.mark.parametrize("typos", [[33, 44], [33, 33, 33]])
def test_outlier_remains_outlier_beside_higher_ones(typos):
    home_runs = np.tile([2, 3, 5, 7, 14], 10)
    home_runs[: len(typos)] = typos
    is_outlier = find_outlier_games(home_runs, np.full(50, 4))
    assert np.flatnonzero(is_outlier).tolist() == list(range(len(typos)))


@pytest.mark.slow
def test_outlier_notes_are_rare_in_clean_small_leagues():
    leagues = [simulate_games(8, 10, seed=seed) for seed in range(1_000)]
    masks = [find_outlier_games(games["home_runs"], games["away_runs"]) for games in leagues]
    assert sum(mask.any() for mask in masks) < 20


def test_plausible_score_in_tiny_league_is_not_outlier():
    assert Season.from_games([("A", "B", 17, 0), ("A", "B", 1, 2)]).notes == ()


def test_outlier_note_lists_highest_scores_first_and_counts_the_rest():
    games = simulate_games(30, 80)
    games.loc[:6, "home_runs"] = range(91, 98)
    (note,) = Season.from_games(games).notes
    assert note.index('" 97') < note.index('" 93')
    assert '" 92' not in note
    assert " 2 more" in note
