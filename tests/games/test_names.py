from collections import deque
from itertools import permutations

import pandas as pd
import pytest
from leagues import simulate_games

from condwins import Season, load_season
from condwins.errors import InputError
from condwins.games import read_games
from condwins.games.names import describe_team_names
from condwins.games.renames import describe_renames


def build_season(meetings):
    games = pd.DataFrame(meetings, columns=["home", "away"])
    return Season.from_games(games.assign(home_runs=5, away_runs=3))


@pytest.mark.parametrize("misspelling", ["Oters", "Ottesr", "Ötters", "Otters.", "River Otters"])
def test_misspelt_name_is_reported(misspelling):
    season = build_season([*permutations(["Otters", "Moles", "Yetis"], 2), (misspelling, "Moles")])
    few, near = describe_team_names(season)
    assert f'Far fewer games than the usual 4: "{misspelling}" (1 game)' in few
    assert f'"{misspelling}"' in near
    assert '"Otters"' in near


def test_equally_frequent_spellings_are_reported():
    names = ["Red Sox", "RedSox"]
    (near,) = describe_team_names(build_season([(a, b) for a in names for b in ("Moles", "Yetis")]))
    assert '"Red Sox" and "RedSox"' in near


def test_similar_names_of_opponents_are_not_reported():
    names = ["Team 1", "Team 2", "Team 11", "Texas", "Texas Tech", "Reds", "Red"]
    assert describe_team_names(build_season(permutations(names, 2))) == []


@pytest.mark.parametrize("year", [1871, 1908, 1990, 2020])
def test_major_league_season_has_no_warning(year, shared, read_notes):
    notes = read_notes(shared / f"data/retrosheet/gl{year}.zip")
    assert "does not suit" not in notes
    assert "Only ever" not in notes
    assert not any("nearly match" in note for note in describe_team_names(load_season(year)))


def test_basketball_scores_are_reported(frame, read_notes):
    frame[["Home Score", "Away Score"]] += 100
    assert "does not suit these scores: a side averages 104" in read_notes(frame)
    with pytest.raises(InputError, match=r"limit is 500.*does not suit these scores"):
        read_games(pd.concat([frame] * 3), duplicates="keep")


def test_frequent_ties_are_reported(frame, read_notes):
    draws = frame[:3].assign(**{"Home Score": 1, "Away Score": 1})
    assert "does not suit these scores: 30% of the games were tied" in read_notes(
        pd.concat([frame, draws])
    )


def test_home_only_and_away_only_names_are_reported(frame, read_notes):
    assert "Only ever" not in read_notes(frame)
    frame = pd.concat([frame, frame.assign(Date="2024-05-01")])
    frame["Away"] = frame["Away"].replace("Moles", "MOL")
    assert 'at home: "Moles". Only ever away: "MOL"' in read_notes(frame)


def schedule_games(team_count, round_count, seed=0):
    games = simulate_games(team_count, round_count, seed=seed)
    days = pd.to_timedelta(games.index // (team_count // 2), "D")
    return games.assign(day=(pd.Timestamp("2024-04-01") + days).strftime("%F"))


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
    assert '"Otters" and then "Newts"' in note


def test_consecutive_leagues_are_not_renamed_teams():
    first, second = schedule_games(6, 10), schedule_games(6, 10, seed=1)
    second[["home", "away"]] += "b"
    second["day"] = second["day"].str.replace("-04-", "-05-")
    assert describe_renames(pd.concat([first, second], ignore_index=True), False) == []


def test_alphabetical_sides_are_not_reported_as_venues(shared, read_notes):
    assert "Only ever" not in read_notes(shared / "data/college/division1_2019.csv")
