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


@pytest.mark.slow
def test_gameinfo_matches_bundled_season(source_directory, read_records):
    path = source_directory / "data/samples/retrosheet_2025gameinfo.csv"
    records = read_records(path, where={"gametype": "regular"})
    assert (records["MIL"], records["COL"]) == ((97, 65, 806, 634), (43, 119, 597, 1021))
    assert_same_season(read_games(path, where={"gametype": "regular"}), load_season(2025))
    with pytest.raises(InputError, match="line 1448:") as caught:
        read_games(path)
    assert caught.value.remedy == {"where": {"gametype": ["regular"]}}


@pytest.mark.slow
def test_fivethirtyeight_file_gives_standings(source_directory, read_records, read_exclusions):
    path = source_directory / "data/samples/fivethirtyeight_2021.csv"
    records = read_records(path)
    assert (records["SFG"], records["BAL"]) == ((84, 45, 627, 471), (40, 88, 523, 750))
    assert (len(records), read_games(path).games.sum()) == (30, 1940)
    assert read_exclusions(path) == {"unplayed": 488}


@pytest.mark.slow
def test_npb_file_gives_standings(source_directory, read_records, read_exclusions):
    path = source_directory / "data/samples/npb_2024_schedule.csv"
    records = read_records(path, **NPB)
    assert (records["Hawks"], records["Lions"]) == ((91, 49, 594, 377), (49, 91, 345, 480))
    season = read_games(path, **NPB)
    assert (len(season.teams), season.games.sum()) == (12, 828)
    assert read_exclusions(path, **NPB) == {"tied": 30}
    assert not any("%" in note for note in season.notes)  # No warning on the fraction of ties.
    with pytest.raises(InputError, match="828") as caught:
        read_games(path, columns=NPB["columns"])
    assert caught.value.remedy["where"]["game_kind_id"] == ["1", "2", "26"]


# 1871 has the league code NA, 1924 and 1937 no-decisions, 1971 a forfeit, and 2025 CRLF line ends.
# In 2000 the Yankees beat the Mets 4–2 twice in one day, once in each park.
@pytest.mark.slow
@pytest.mark.parametrize("year", [1871, 1884, 1924, 1937, 1971, 1981, 2000, 2004, 2025])
def test_game_log_matches_bundled_season(source_directory, year):
    actual, expected = (
        read_games(source_directory / f"data/retrosheet/gl{year}.zip"),
        load_season(year),
    )
    assert_same_season(actual, expected)
    assert set(expected.notes) <= set(actual.notes)
    assert actual.label == f"gl{year}.zip"


@pytest.mark.slow
def test_game_log_reads_unzipped_or_as_frame(source_directory, tmp_path):
    path = zipfile.ZipFile(source_directory / "data/retrosheet/gl1971.zip").extract(
        "GL1971.TXT", tmp_path
    )
    assert_same_season(read_games(path), load_season(1971))
    assert_same_season(read_games(pd.read_csv(path, header=None)), load_season(1971))


@pytest.mark.slow
def test_two_game_logs_require_season_selection(source_directory):
    paths = [source_directory / f"data/retrosheet/gl{year}.zip" for year in (2003, 2004)]
    with pytest.raises(InputError, match=r'"2003".*"2004"|"2004".*"2003"') as caught:
        read_games(paths)
    assert list(caught.value.remedy["where"]) == ["season"]
    assert_same_season(read_games(paths, where={"season": 2004}), load_season(2004))


@pytest.mark.slow
@pytest.mark.parametrize("dated", [True, False])
def test_thirty_team_logs_match_bundled_season(source_directory, dated):
    games = pd.read_csv(source_directory / "data/samples/retrosheet_2025gameinfo.csv")
    games = games.query("gametype == 'regular'")[["date", "hometeam", "visteam", "hruns", "vruns"]]
    headings = ["Date", "Tm", "Opp", "R", "RA"], ["Date", "Opp", "Tm", "RA", "R"]
    sides = pd.concat(games.set_axis(names, axis="columns") for names in headings)
    logs = [log if dated else log.drop(columns="Date") for _, log in sides.groupby("Tm")]
    assert_same_season(read_games(logs), load_season(2025))


@pytest.mark.slow
def test_college_logs_match_extract(source_directory):
    season = read_games(
        source_directory / "data/college/games_1992_2021.zip", where={"season": 2019}
    )
    extract = read_games(source_directory / "data/college/division1_2019.csv")
    has_log = np.isin(season.teams, extract.teams)
    selected = season.select_pairs(has_log[season.pairs].all(axis=1))
    assert selected.teams == extract.teams
    np.testing.assert_array_equal(selected.runs, extract.runs)
    np.testing.assert_array_equal(selected.wins, extract.wins)


def test_example_league_has_one_tied_and_one_unplayed_game(read_exclusions):
    path = files("condwins.data") / "example_league.csv"
    season = read_games(path)
    assert (len(season.teams), season.games.sum(), len(season.notes)) == (8, 82, 4)
    assert read_exclusions(path) == {"tied": 1, "unplayed": 1}
