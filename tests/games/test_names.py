import re
from collections import deque
from itertools import permutations

import pandas as pd
import pytest
from leagues import simulate_games

from condwins import Season, load_season
from condwins.errors import InputError
from condwins.games import read_games
from condwins.games.names import describe_team_names
from condwins.games.renames import describe_renames, describe_venues


def build_season(meetings):
    return Season.from_games([(home, away, 5, 3) for home, away in meetings])


def describe_names(season):
    return describe_team_names(season.teams, season.pairs, season.standings["games"].to_numpy())


def find_quoted_names(note):
    return re.findall('"(.*?)"', note)


@pytest.mark.parametrize("misspelling", ["Oters", "Ottesr", "Ötters", "Otters.", "River Otters"])
def test_misspelt_name_is_reported(misspelling):
    season = build_season([*permutations(["Otters", "Moles", "Yetis"], 2), (misspelling, "Moles")])
    count_note, similarity_note = describe_names(season)
    assert find_quoted_names(count_note) == [misspelling]
    assert re.findall(r"\d+", count_note) == ["4", "1"]
    assert set(find_quoted_names(similarity_note)) == {misspelling, "Otters"}


def test_equally_frequent_spellings_are_reported():
    names = ["Red Sox", "RedSox"]
    (note,) = describe_names(build_season([(a, b) for a in names for b in ("Moles", "Yetis")]))
    assert find_quoted_names(note) == names


def test_similar_names_of_opponents_are_not_reported():
    names = ["Team 1", "Team 2", "Team 11", "Texas", "Texas Tech", "Reds", "Red"]
    assert describe_names(build_season(permutations(names, 2))) == []


# Each has a note on its encoding and one on its size. The others count ties and forfeits (1871),
# ties and doubleheaders (1908), and an outlier (2020).
@pytest.mark.parametrize(("year", "note_count"), [(1871, 4), (1908, 4), (1990, 2), (2020, 3)])
def test_major_league_season_has_no_warning(year, note_count, source_directory):
    season = read_games(source_directory / f"data/retrosheet/gl{year}.zip")
    assert len(season.notes) == note_count
    assert describe_names(load_season(year)) == []


def test_basketball_scores_are_reported(frame, read_notes):
    frame[["Home Score", "Away Score"]] += 100
    assert re.search("104.*basketball", read_notes(frame))
    with pytest.raises(InputError, match=r"500.*basketball"):
        read_games(pd.concat([frame] * 3), duplicates="keep")


def test_frequent_ties_are_reported(frame, read_notes):
    ties = frame[:3].assign(**{"Home Score": 1, "Away Score": 1})
    assert re.search("30%.*tied", read_notes(pd.concat([frame, ties])))


def test_home_only_and_away_only_names_are_reported(frame):
    assert read_games(frame).notes[2:] == ()
    frame = pd.concat([frame, frame.assign(Date="2024-05-01")])
    frame["Away"] = frame["Away"].replace("Moles", "MOL")
    assert re.search('home.*"Moles".*away.*"MOL"', read_games(frame).notes[-1])


def schedule_games(team_count, round_count, seed=0):
    games = simulate_games(team_count, round_count, seed=seed)
    days = pd.to_timedelta(games.index // (team_count // 2), "D")
    return games.assign(day=(pd.Timestamp("2024-04-01") + days).strftime("%F"))


@pytest.mark.slow
@pytest.mark.parametrize("first_game", [12, 40, 68])
@pytest.mark.parametrize("date_format", ["%F", "%a, %b %d", None])
def test_renamed_team_is_reported(first_game, date_format):
    games = schedule_games(8, 20)
    old_name = games["home"][0]
    games[first_game:] = games[first_game:].replace(old_name, "Newts")
    if date_format:
        games["date"] = pd.to_datetime(games["day"]).dt.strftime(date_format)
        games = games.sample(frac=1, random_state=1)
    notes = read_games(games.drop(columns="day")).notes
    assert sum(f'"{old_name}"' in note and '"Newts"' in note for note in notes) == 1


@pytest.mark.parametrize(("team_count", "day_count", "rename_day"), [(12, 11, 5), (6, 10, 2)])
def test_rename_in_round_robin_is_reported(team_count, day_count, rename_day):
    rotation = deque(f"Team {number}" for number in range(1, team_count))
    rows = []
    for day in range(day_count):
        teams = ["Otters" if day < rename_day else "Newts", *rotation]
        rows += [(f"2024-04-{day + 1:02}", teams[i], teams[-1 - i]) for i in range(team_count // 2)]
        rotation.rotate()
    (note,) = describe_renames(pd.DataFrame(rows, columns=["day", "home", "away"]), False)
    assert find_quoted_names(note) == ["Otters", "Newts"]


def test_consecutive_leagues_are_not_renamed_teams():
    first, second = schedule_games(6, 10), schedule_games(6, 10, seed=1)
    second[["home", "away"]] += "b"
    second["day"] = second["day"].str.replace("-04-", "-05-")
    assert describe_renames(pd.concat([first, second], ignore_index=True), False) == []


def test_alphabetical_sides_are_not_reported_as_venues(source_directory):
    assert describe_venues(pd.read_csv(source_directory / "data/college/division1_2019.csv")) == []
