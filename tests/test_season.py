import numpy as np
import pandas as pd
import pytest
from leagues import build_season, parse_season, simulate_games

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
    assert season.notes == ("1 tied game was left out.",)
    assert season.standings.iloc[0].tolist() == ["games", "A", "A", 3, 2, 1, 1, 7, 6]
    assert season.grid().loc["B", "A"] == 6
    assert season.grid().isna().loc["B", "C"]


def test_from_games_counts_identical_rows_as_two_games():
    assert parse_season("AB52 AB52").games.tolist() == [2]


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (("A", "A", 1, 0), 'row 1: "A" is on both sides'),
        (("A", "B", -1, 0), "row 1: the score -1 is negative"),
        (("A", "B", 1.5, 0), "row 1: the score 1.5 is not an integer"),
        (("A", "B", "x", 0), 'row 1: the score "x" is not a number'),
        (("A", "B", 1, None), "row 1: a score is missing"),
        (("A", "B", float("inf"), 0), "row 1: the score inf is past the limit"),
        ((None, "B", 1, 0), "row 1: a team has no name"),
        (("A", "B", 499, 0), '"A" scored 501 runs against "B", and the limit is 500'),
    ],
)
def test_from_games_names_invalid_row(game, message):
    with pytest.raises(InputError, match=message):
        build_season([("A", "B", 2, 1), game])


@pytest.mark.parametrize(
    ("games", "message"),
    [
        ([], "no decided game"),
        ([("A", "B", 1, 1)], "no decided game"),
        ([("A", "B", 1, 0)] * 51, "played each other 51 times"),
        ([("A", f"{{team}} {k}", 1, 0) for k in range(1000)], "there are 1,001 teams"),
    ],
)
def test_from_games_rejects_empty_or_oversized_league(games, message):
    with pytest.raises(InputError, match=message):
        build_season(games)


def test_from_games_names_required_columns():
    with pytest.raises(InputError, match=r"home, away, home_runs, away_runs \(found: home\)"):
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
    with pytest.raises(GameError, match="games, line 11: the score -3 is negative") as raised:
        Season.from_games(games)
    error = raised.value
    assert (error.row_index, error.column, error.value) == (2, "away_runs", -3)
    assert error.reason == "the score -3 is negative."


def test_outlier_is_named_and_trimmed_but_counted():
    games = [("A", "B", 5, 2), ("B", "C", 3, 4), ("C", "A", 1, 7)]
    season = build_season([*games, ("B", "A", 4, 99), ("A", "D", 6, 6)])
    assert 'range: "B" 4, "A" 99.' in season.notes[1]
    assert season.runs[0].tolist() == [104, 6]
    assert season.trimmed_totals.runs.tolist() == build_season(games).runs.tolist()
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


def test_outlier_notes_are_rare_in_clean_small_leagues():
    leagues = [simulate_games(8, 10, seed=seed) for seed in range(1_000)]
    masks = [find_outlier_games(games["home_runs"], games["away_runs"]) for games in leagues]
    assert sum(mask.any() for mask in masks) < 20


def test_plausible_score_in_tiny_league_is_not_outlier():
    assert build_season([("A", "B", 17, 0), ("A", "B", 1, 2)]).notes == ()


def test_outlier_note_lists_highest_scores_first_and_counts_the_rest():
    games = simulate_games(30, 80)
    games.loc[:6, "home_runs"] = range(91, 98)
    (note,) = Season.from_games(games).notes
    assert note.index('" 97') < note.index('" 93')
    assert '" 92' not in note
    assert "and 2 more games" in note
