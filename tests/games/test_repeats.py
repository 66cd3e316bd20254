import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from condwins import Season
from condwins.games import read_games

TELLING_GAMES_APART = {
    "dates": lambda logs: logs,
    "ids": lambda logs: logs.drop(columns="Date").assign(game_id=logs.index % 7),
    "nothing": lambda logs: logs.drop(columns="Date"),
}
each_way = pytest.mark.parametrize("keyed", TELLING_GAMES_APART.values(), ids=TELLING_GAMES_APART)


@each_way
def test_both_sides_count_once(keyed, logs, records, expected):
    assert records(keyed(logs)) == expected


@each_way
def test_sides_that_disagree(keyed, logs):
    logs.loc[7, "R"] = 4
    with pytest.raises(
        ValueError, match=r"disagree: .*row 0 \(Otters 5, Moles 3\).*row 7 \(Moles 4"
    ):
        read_games(keyed(logs))


def test_sides_on_different_days(logs):
    logs.loc[7, "Date"] = "2024-04-03"
    with pytest.raises(ValueError, match="disagree"):
        read_games(logs)


@settings(max_examples=40)
@given(
    games=st.lists(
        st.tuples(st.permutations("ABC"), st.permutations(range(3)), st.integers(1, 2)), min_size=1
    ),
    dated=st.booleans(),
    random=st.randoms(),
)
def test_shuffled_logs_are_their_games(games, dated, random):
    """Few teams, scores and days, so that most games have a twin."""
    games = [(*teams[:2], *runs[:2], f"May {day}") for teams, runs, day in games]
    sides = games + [(away, home, lost, won, day) for home, away, won, lost, day in games]
    random.shuffle(sides)
    logs = pd.DataFrame(sides, columns=["Tm", "Opp", "R", "RA", "Date" if dated else "Note"])
    ours = read_games(logs)
    truth = Season.from_games(
        pd.DataFrame(games, columns=["home", "away", "home_runs", "away_runs", ""])
    )
    np.testing.assert_array_equal(ours.runs, truth.runs)
    np.testing.assert_array_equal(ours.wins, truth.wins)


def test_pybaseballs_frames(logs, records, expected, notes):
    unplayed = pd.DataFrame(
        {"Date": "2024-05-01", "Tm": ["Otters", "Moles"], "Opp": ["Moles", "Otters"]}
    )
    sides = pd.concat([logs, unplayed], ignore_index=True)
    sides["Date"] = pd.to_datetime(sides["Date"]).dt.strftime("%A, %b %d")
    sides = sides.assign(Home_Away="@", Win="Smith", Rank=1.0, **{"W/L": "W", "W-L": "1-0"})
    teams = pd.concat(log.reset_index(drop=True) for _, log in sides.groupby("Tm"))
    assert records(teams) == expected
    assert "1 unplayed or postponed game was left out" in notes(teams)


def test_the_venue_before_an_opponent(logs, records, expected):
    assert (
        records(logs.assign(Opp=["vs. "] * 7 + ["@"] * 3 + ["at "] * 4 + logs["Opp"])) == expected
    )


def test_home_and_away_in_each_teams_log(frame, records, expected):
    both = pd.concat([frame.assign(Team=frame["Home"]), frame.assign(Team=frame["Away"])])
    assert records(both) == expected


def test_a_log_that_lists_each_game_once(logs, records):
    mirror = pd.DataFrame([["2024-05-01", "Moles", "Otters", 3, 5]], columns=logs.columns)
    assert records(pd.concat([logs[:7], mirror]))["Otters"] == (3, 2, 19, 17)


def test_one_log_is_refused(logs, frame):
    with pytest.raises(ValueError, match=r'log of one team, "Otters".*whole league'):
        read_games(logs[logs["Tm"] == "Otters"])
    with pytest.raises(ValueError, match=r'only the games of "Otters".*whole league'):
        read_games(frame[(frame["Home"] == "Otters") | (frame["Away"] == "Otters")])


def test_a_missing_log_is_pointed_out(logs, records, expected, notes):
    assert records(logs[logs["Tm"] != "Yetis"]) == expected
    assert 'No log of their own: "Yetis"' in notes(logs[logs["Tm"] != "Yetis"])


def test_a_missing_side_is_pointed_out(logs, records, expected, notes):
    assert records(logs[:-1]) == expected
    assert "opponent's log: 1 game, the first at DataFrame, row 6" in notes(logs[:-1])


def test_opponents_spelt_another_way(logs):
    with pytest.raises(ValueError, match="is ever an opponent"):
        read_games(logs.assign(Opp=logs["Opp"].str[:3]))


@each_way
@pytest.mark.parametrize("column", ["Tm", "Opp"])
def test_a_team_with_two_names_does_not_count_twice(column, keyed, logs):
    logs[column] = logs[column].replace("Yetis", "YET")
    with pytest.raises(ValueError, match=r"two names for a team|game id"):
        read_games(keyed(logs))


def test_a_side_given_twice(logs):
    with pytest.raises(ValueError, match=r"row 14 .* more often"):
        read_games(pd.concat([logs, logs[:1]]))


def test_a_doubleheader_with_one_score(frame, records, notes):
    twice = pd.concat([frame, frame[:1]])
    assert records(twice)["Otters"] == (3, 2, 19, 17)
    assert "doubleheader: 1 row" in notes(twice)


@pytest.mark.parametrize(
    "ids", [[1, 2, 3, 4, 5, 6, 1, 8], [1, 2, 3, 4, 5, 6, 7, 1], [1, 1, *range(2, 8)]]
)
def test_a_repeated_id(ids, frame):
    with pytest.raises(ValueError, match=r'game id "1" is also at DataFrame, row 0|disagree'):
        read_games(pd.concat([frame, frame[:1]]).assign(game_id=ids))


def test_an_id_once_for_each_side(logs, records, expected):
    logs.columns = ["Date", "team1", "team2", "score1", "score2"]
    assert records(logs.assign(gid=logs.index % 7)) == expected
    with pytest.raises(ValueError, match="Every game is given twice"):
        read_games(logs)


def test_a_postponed_games_id_may_return(frame, records, expected):
    postponed = frame[:1].assign(game_id=0, **{"Home Score": None, "Away Score": None})
    assert records(pd.concat([postponed, frame.assign(game_id=frame.index)])) == expected


def test_the_same_games_in_two_sources(league, frame, logs, write):
    for sources, message in (
        ([write(league)] * 2, "hold the same games"),
        ([logs, logs], "hold the same games"),
        ([frame[:4], frame[3:]], r"DataFrame 1, row 3 .* also at DataFrame 2, row 3"),
        ([pd.concat([frame, frame])], "Every game is given twice"),
        ([frame, logs], "Use one layout"),
    ):
        with pytest.raises(ValueError, match=message):
            read_games(sources)
