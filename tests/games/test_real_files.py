import zipfile
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

from condwins import load_season
from condwins.errors import InputError
from condwins.games import read_games

NPB = {
    "where": {"game_kind_id": ["1", "2", "26"], "game_state": ["2"]},
    "columns": {"home": "home_team_name_en", "away": "away_team_name_en"},
}


def assert_same_season(actual, expected):
    assert actual.teams == expected.teams
    for field in "pairs", "games", "runs", "wins", "ties", "scores":
        np.testing.assert_array_equal(getattr(actual, field), getattr(expected, field), field)


def test_gameinfo_matches_bundled_season(shared, read_records):
    path = shared / "data/samples/retrosheet_2025gameinfo.csv"
    found = read_records(path, where={"gametype": "regular"})
    assert (found["MIL"], found["COL"]) == ((97, 65, 806, 634), (43, 119, 597, 1021))
    assert_same_season(read_games(path, where={"gametype": "regular"}), load_season(2025))
    with pytest.raises(InputError, match=r"line 1448: post-season.*'gametype': \['regular'\]"):
        read_games(path)


def test_fivethirtyeight_standings(shared, read_records, read_notes):
    path = shared / "data/samples/fivethirtyeight_2021.csv"
    found = read_records(path)
    assert (found["SFG"], found["BAL"]) == ((84, 45, 627, 471), (40, 88, 523, 750))
    assert "1,940 decided games among 30 teams.\n488 unplayed" in read_notes(path)


def test_npb_standings(shared, read_records, read_notes):
    path = shared / "data/samples/npb_2024_schedule.csv"
    found = read_records(path, **NPB)
    assert (found["Hawks"], found["Lions"]) == ((91, 49, 594, 377), (49, 91, 345, 480))
    assert "828 decided games among 12 teams.\n30 tied" in read_notes(path, **NPB)
    assert "does not suit" not in read_notes(path, **NPB)
    with pytest.raises(InputError, match=r"'game_kind_id': \['1', '2', '26'\].* 828 decided"):
        read_games(path, columns=NPB["columns"])


# 1871 has the league code NA, 1924 and 1937 no-decisions, 1971 a forfeit, and 2025 CRLF line ends.
# In 2000 the Yankees beat the Mets 4–2 twice in one day, once in each park.
@pytest.mark.parametrize("year", [1871, 1884, 1924, 1937, 1971, 1981, 2000, 2004, 2025])
def test_game_log_matches_bundled_season(shared, year):
    actual, expected = read_games(shared / f"data/retrosheet/gl{year}.zip"), load_season(year)
    assert_same_season(actual, expected)
    assert set(expected.notes) <= set(actual.notes)
    assert actual.label == f"gl{year}.zip"


def test_game_log_reads_unzipped_or_as_frame(shared, tmp_path):
    path = zipfile.ZipFile(shared / "data/retrosheet/gl1971.zip").extract("GL1971.TXT", tmp_path)
    assert_same_season(read_games(path), load_season(1971))
    assert_same_season(read_games(pd.read_csv(path, header=None)), load_season(1971))


def test_two_game_logs_require_season_selection(shared):
    paths = [shared / f"data/retrosheet/gl{year}.zip" for year in (2003, 2004)]
    with pytest.raises(InputError, match="several seasons"):
        read_games(paths)
    assert_same_season(read_games(paths, where={"season": 2004}), load_season(2004))


@pytest.mark.parametrize("dated", [True, False])
def test_thirty_team_logs_match_bundled_season(shared, dated):
    games = pd.read_csv(shared / "data/samples/retrosheet_2025gameinfo.csv")
    games = games.query("gametype == 'regular'")[["date", "hometeam", "visteam", "hruns", "vruns"]]
    headings = ["Date", "Tm", "Opp", "R", "RA"], ["Date", "Opp", "Tm", "RA", "R"]
    sides = pd.concat(games.set_axis(names, axis="columns") for names in headings)
    logs = [log if dated else log.drop(columns="Date") for _, log in sides.groupby("Tm")]
    assert_same_season(read_games(logs), load_season(2025))


def test_college_logs_match_extract(shared):
    season = read_games(shared / "data/college/games_1992_2021.zip", where={"season": 2019})
    extract = read_games(shared / "data/college/division1_2019.csv")
    has_log = np.isin(season.teams, extract.teams)
    selected = season.select_pairs(has_log[season.pairs].all(axis=1))
    assert selected.teams == extract.teams
    np.testing.assert_array_equal(selected.runs, extract.runs)
    np.testing.assert_array_equal(selected.wins, extract.wins)


def test_example_league_notes():
    season = read_games(files("condwins.data") / "example_league.csv")
    assert season.notes[1:] == (
        "Found 82 decided games among 8 teams.",
        "1 tied game was left out.",
        "1 unplayed or postponed game was left out.",
    )
