import re

import numpy as np
import pandas as pd
import pytest

from condwins import InputError, load_season, read_games, score_model
from condwins.mlb import get_years, read_data


@pytest.fixture(scope="module")
def lahman_differences(source_directory):
    """Each team-season's record and runs, with ties and forfeits added back, less Lahman's."""
    meetings = read_data("meetings")
    added_back = pd.DataFrame(
        {
            "W": meetings["forfeit_wins"],
            "L": meetings["forfeit_losses"],
            "R": meetings["tie_runs_scored"] + meetings["forfeit_runs_scored"],
            "RA": meetings["tie_runs_allowed"] + meetings["forfeit_runs_allowed"],
        }
    )
    mirrored = added_back.rename(columns={"W": "L", "L": "W", "R": "RA", "RA": "R"})
    standings = pd.concat(load_season(year).standings for year in get_years())
    names = {"wins": "W", "losses": "L", "runs_scored": "R", "runs_allowed": "RA"}
    rows = pd.concat(
        [
            standings[["season", "team", *names]].rename(columns=names),
            added_back.assign(season=meetings["season"], team=meetings["team"]),
            mirrored.assign(season=meetings["season"], team=meetings["opponent"]),
        ]
    )
    computed = rows.groupby(["season", "team"]).sum().loc[:2024]
    lahman = pd.read_csv(source_directory / "data/lahman/teams.csv").set_index(
        ["yearID", "teamIDretro"]
    )
    expected = lahman[list(computed)].sort_index()
    assert computed.index.equals(expected.index)
    return computed - expected.to_numpy()


@pytest.mark.slow
def test_records_and_runs_equal_lahman_from_1949(lahman_differences):
    assert not lahman_differences.loc[1949:].any(axis=None)


def test_known_differences_lists_every_record_that_differs_from_lahman(lahman_differences):
    differing = lahman_differences.query("W != 0 or L != 0")
    known = read_data("known_differences").set_index(["season", "team"])
    assert differing.index.tolist() == known.index.tolist()
    assert differing[["W", "L"]].abs().sum(axis=1).tolist() == [1] * 4


def test_early_runs_differ_from_lahman_as_documented(lahman_differences):
    runs = lahman_differences.loc[:1948, ["R", "RA"]]
    assert runs.abs().max(axis=None) == 10
    assert round(runs.any(axis=1).mean(), 1) == 0.2


# 1897 and 2007 have an outlier game; 1924, 1939 and 1940 have a protested no-decision.
@pytest.mark.slow
@pytest.mark.parametrize("year", [1871, 1897, 1924, 1939, 1940, 2007])
def test_load_season_and_game_log_give_same_model(source_directory, year):
    from_log, shipped = (
        read_games(source_directory / f"data/retrosheet/gl{year}.zip"),
        load_season(year),
    )
    for actual, expected in zip(from_log.trimmed_totals, shipped.trimmed_totals, strict=True):
        np.testing.assert_array_equal(actual, expected)
    assert score_model("calibrated", from_log) == score_model("calibrated", shipped)


@pytest.mark.slow
def test_every_season_matches_its_scores_and_stints():
    assert get_years() == range(1871, 2026)
    for year in get_years():
        season, stints = load_season(year), load_season(year, stints=True)
        assert season.scores.sum() == 2 * season.games.sum() == 2 * stints.games.sum()
        assert season.scores @ np.arange(len(season.scores)) == season.runs.sum()
        assert not set(season.names) & set(season.teams)
        assert not set(stints.names) & set(stints.teams)


def test_load_season_notes_excluded_games():
    counts = [note.split()[:2] for note in load_season(1971).notes]
    assert counts == [["1", "tied"], ["1", "forfeited"]]
    assert load_season(2004).notes == ()


@pytest.mark.parametrize("year", [1870, 2026, "2004", 2004.5, None, True, [2004]])
def test_load_season_rejects_invalid_year(year):
    with pytest.raises(InputError, match=f"{re.escape(repr(year))}.*1871.*2025"):
        load_season(year)


def test_load_season_names_parameter_of_wrong_type():
    with pytest.raises(InputError, match=r"^year .*integer.*'2004'"):
        load_season("2004")
    with pytest.raises(InputError, match=r"^stints .*bool.*'no'"):
        load_season(2004, stints="no")


def test_read_data_rejects_unknown_name():
    with pytest.raises(InputError, match=r"^name .*'meetings'.*'meetings\.csv'"):
        read_data("meetings.csv")
