import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from leagues import simulate_games

from condwins import Season
from condwins.errors import InputError
from condwins.games import read_games

GAME_KEYS = {
    "dates": lambda logs: logs,
    "ids": lambda logs: logs.drop(columns="Date").assign(game_id=logs.index % 7),
    "nothing": lambda logs: logs.drop(columns="Date"),
}
parametrize_game_key = pytest.mark.parametrize("set_game_key", GAME_KEYS.values(), ids=GAME_KEYS)


@parametrize_game_key
def test_logs_count_each_game_once(set_game_key, logs, read_records, expected):
    assert read_records(set_game_key(logs)) == expected


@parametrize_game_key
def test_logs_reject_conflicting_scores(set_game_key, logs):
    logs.loc[7, "R"] = 4
    with pytest.raises(InputError, match=r"disagree.*row 0 \(Otters 5, Moles 3\).*row 7 \(Moles 4"):
        read_games(set_game_key(logs))


def test_logs_reject_conflicting_dates(logs):
    logs.loc[7, "Date"] = "2024-04-03"
    with pytest.raises(InputError, match=r"disagree.*row 0 .*row 7 "):
        read_games(logs)


@pytest.mark.slow
@settings(max_examples=40)
@given(
    games=st.lists(
        st.tuples(st.permutations("ABC"), st.permutations(range(3)), st.integers(1, 2)), min_size=1
    ),
    dated=st.booleans(),
    random=st.randoms(),
)
def test_shuffled_logs_match_game_list(games, dated, random):
    """Few teams, scores and days, so that most games have a duplicate."""
    games = [(*teams[:2], *runs[:2], f"May {day}") for teams, runs, day in games]
    sides = games + [
        (away, home, allowed, scored, day) for home, away, scored, allowed, day in games
    ]
    random.shuffle(sides)
    logs = pd.DataFrame(sides, columns=["Tm", "Opp", "R", "RA", "Date" if dated else "Note"])
    actual = read_games(logs)
    expected = Season.from_games([game[:4] for game in games])
    np.testing.assert_array_equal(actual.runs, expected.runs)
    np.testing.assert_array_equal(actual.wins, expected.wins)


def test_logs_read_pybaseball_frames(logs, read_records, expected, read_exclusions):
    unplayed = pd.DataFrame(
        {"Date": "2024-05-01", "Tm": ["Otters", "Moles"], "Opp": ["Moles", "Otters"]}
    )
    sides = pd.concat([logs, unplayed], ignore_index=True)
    sides["Date"] = pd.to_datetime(sides["Date"]).dt.strftime("%A, %b %d")
    sides = sides.assign(Home_Away="@", Win="Smith", Rank=1.0, **{"W/L": "W", "W-L": "1-0"})
    teams = pd.concat(log.reset_index(drop=True) for _, log in sides.groupby("Tm"))
    assert read_records(teams) == expected
    assert read_exclusions(teams) == {"unplayed": 1}


def test_logs_strip_venue_prefix(logs, read_records, expected):
    assert (
        read_records(logs.assign(Opp=["vs. "] * 7 + ["@"] * 3 + ["at "] * 4 + logs["Opp"]))
        == expected
    )


def test_logs_read_home_and_away_columns(frame, read_records, expected):
    both = pd.concat([frame.assign(Team=frame["Home"]), frame.assign(Team=frame["Away"])])
    assert read_records(both) == expected


def test_logs_may_list_each_game_once(logs, read_records):
    mirror = pd.DataFrame([["2024-05-01", "Moles", "Otters", 3, 5]], columns=logs.columns)
    assert read_records(pd.concat([logs[:7], mirror]))["Otters"] == (3, 2, 19, 17)


def test_single_team_log_is_rejected(logs, frame):
    with pytest.raises(InputError, match=r'"Otters".*whole league'):
        read_games(logs[logs["Tm"] == "Otters"])
    with pytest.raises(InputError, match=r'"Otters".*whole league'):
        read_games(frame[(frame["Home"] == "Otters") | (frame["Away"] == "Otters")])


def test_missing_log_is_reported(logs, read_records, expected):
    assert read_records(logs[logs["Tm"] != "Yetis"]) == expected
    assert re.findall('"(.*?)"', read_games(logs[logs["Tm"] != "Yetis"]).notes[-1]) == ["Yetis"]


def test_missing_side_is_reported(logs, read_records, expected, read_notes):
    assert read_records(logs[:-1]) == expected
    assert re.search(r"missing.* 1 game.*DataFrame, row 6", read_notes(logs[:-1]))


def test_logs_reject_disjoint_team_and_opponent_names(logs):
    with pytest.raises(InputError, match=r'"Moles", "Otters".*"Mol", "Ott"'):
        read_games(logs.assign(Opp=logs["Opp"].str[:3]))


@parametrize_game_key
@pytest.mark.parametrize("column", ["Tm", "Opp"])
def test_logs_reject_team_with_two_names(column, set_game_key, logs):
    logs[column] = logs[column].replace("Yetis", "YET")
    sides = set_game_key(logs)
    cause = "game id" if "game_id" in sides else '"(Yetis", "YET|YET", "Yetis)"'
    with pytest.raises(InputError, match=cause):
        read_games(sides)


def test_logs_reject_duplicate_side(logs):
    with pytest.raises(InputError, match=r"^DataFrame, row 14 .*duplicate"):
        read_games(pd.concat([logs, logs[:1]]))


def test_doubleheader_with_equal_scores_counts_twice(frame, read_records, read_notes):
    twice = pd.concat([frame, frame[:1]])
    assert read_records(twice)["Otters"] == (3, 2, 19, 17)
    assert re.search(r"doubleheader.* 1 row.*row 7 ", read_notes(twice))


@pytest.mark.parametrize(
    ("ids", "pattern"),
    [
        ([1, 2, 3, 4, 5, 6, 1, 8], "disagree.*row 0 .*row 6 "),
        ([1, 2, 3, 4, 5, 6, 7, 1], "row 0 .*row 7 .*game id"),
        ([1, 1, *range(2, 8)], "row 0 .*row 1 .*game id"),
    ],
)
def test_duplicate_id_is_rejected(ids, pattern, frame):
    with pytest.raises(InputError, match=pattern):
        read_games(pd.concat([frame, frame[:1]]).assign(game_id=ids))


def test_id_may_occur_once_per_side(logs, read_records, expected):
    logs.columns = ["Date", "team1", "team2", "score1", "score2"]
    assert read_records(logs.assign(gid=logs.index % 7)) == expected
    with pytest.raises(InputError, match=r"row 0 .*row 7 ") as caught:
        read_games(logs)
    assert read_records(logs, **caught.value.remedy) == expected
    assert caught.value.remedy["columns"]["team"] == "team1"


def test_postponed_game_id_may_recur(frame, read_records, expected):
    postponed = frame[:1].assign(game_id=0, **{"Home Score": None, "Away Score": None})
    assert read_records(pd.concat([postponed, frame.assign(game_id=frame.index)])) == expected


def test_overlapping_sources_are_rejected(league, frame, logs, write_file):
    for sources, message in (
        ([write_file(league)] * 2, r"league\.csv and .*league\.csv .*same games"),
        ([logs, logs], "DataFrame 1 and DataFrame 2 .*same games"),
        ([frame[:4], frame[3:]], "DataFrame 1, row 3 .*DataFrame 2, row 3 .*duplicates='drop'"),
        ([pd.concat([frame, frame])], "twice.*row 0 .*row 7 .*duplicates='drop'"),
        ([frame, logs], "DataFrame 1 and DataFrame 2 .*layout"),
    ):
        with pytest.raises(InputError, match=message):
            read_games(sources)


def build_stats_api_game(game_pk, day, home, away, home_runs, away_runs, state="Final"):
    def build_side(name, runs):
        return {"score": runs, "team": {"id": len(name), "name": name}, "isWinner": False}

    return {
        "gamePk": game_pk,
        "gameType": "R",
        "season": "2024",
        "gameDate": f"{pd.Timestamp(day) + pd.Timedelta(days=1):%F}T02:10:00Z",
        "officialDate": day,
        "status": {"abstractGameState": "Final", "codedGameState": "F", "detailedState": state},
        "teams": {"away": build_side(away, away_runs), "home": build_side(home, home_runs)},
        "seriesDescription": "Regular Season",
    }


@pytest.mark.parametrize("separator", [".", "_"])
def test_flattened_stats_api_schedule_is_read(
    separator, frame, read_records, read_notes, read_exclusions, expected
):
    rows = list(frame.itertuples())
    games = [build_stats_api_game(*row) for row in rows]
    games.append(games[0] | {"gameDate": "2024-04-20T17:05:00Z"})
    games.append(build_stats_api_game(*rows[1][:4], None, None, "Postponed"))
    games.append(build_stats_api_game(*rows[2][:4], 0, 1, "Suspended: Rain"))
    schedule = pd.json_normalize(games, sep=separator)
    assert read_records(schedule) == expected
    assert "1 resumed game" in read_notes(schedule)
    assert read_exclusions(schedule) == {}
    assert read_games(schedule, through="2024-04-01").games.sum() == 2


def test_resumed_game_in_logs_counts_once(logs, read_records, expected):
    logs["game_id"] = logs.index % 7
    resumed = logs.loc[[0, 7]].assign(Date="2024-04-20")
    assert read_records(pd.concat([logs, resumed])) == expected
    assert read_records(pd.concat([logs, resumed]).drop(columns="RA")) == expected


@pytest.mark.parametrize("dropped", [["RA"], ["RA", "Opp"], ["RA", "Opp", "Date"]])
def test_sides_with_own_runs_are_joined_by_id(dropped, logs, read_records, expected):
    sides = logs.assign(game_pk=logs.index % 7).drop(columns=dropped)
    assert read_records(sides.sample(frac=1, random_state=1)) == expected
    with pytest.raises(InputError, match=r'row 6: .*game id "6"'):
        read_games(sides[:-1])
    with pytest.raises(InputError, match=r"runs_allowed \(.*game_pk"):
        read_games(sides, columns={"id": ""})
    sides.loc[8, "R"] = -1
    with pytest.raises(InputError, match=r"row 8: .*-1"):
        read_games(sides)


def swap_sides(games):
    return games.set_axis(["Date", "Away", "Home", "Away Score", "Home Score"], axis="columns")


@pytest.mark.slow
@pytest.mark.parametrize("repeat", [swap_sides, pd.DataFrame.copy], ids=["mirrored", "copied"])
@pytest.mark.parametrize("layout", ["games", "ids", "log"])
def test_excess_repeats_need_duplicates_argument(repeat, layout, frame, read_records, expected):
    games = pd.concat([frame, repeat(frame[:3])], ignore_index=True)
    if layout == "ids":
        games["game_id"] = games.index
    elif layout == "log":  # A mirrored row is then the opponent's side.
        games = pd.concat([frame, frame[:3]]).set_axis(["Date", "Tm", "Opp", "R", "RA"], axis=1)
    with pytest.raises(InputError) as caught:
        read_games(games)
    assert caught.value.remedy == {"duplicates": "drop"}
    assert read_records(games, duplicates="drop") == expected
    assert read_games(games, duplicates="keep").games.sum() == 10


def test_single_mirrored_repeat_is_doubleheader_unless_dropped(frame, read_records, expected):
    games = pd.concat([frame, swap_sides(frame[:1])])
    assert read_games(games).games.sum() == 8
    assert read_records(games, duplicates="drop") == expected


def test_drop_keeps_doubleheader_among_mirrored_repeats(frame, read_records):
    games = pd.concat([frame, frame[:1]])
    assert read_records(pd.concat([games, swap_sides(frame[:4])]), duplicates="drop") == (
        read_records(games)
    )


def test_drop_requires_dates(frame):
    with pytest.raises(InputError) as caught:
        read_games(pd.concat([frame, frame[:1]]).drop(columns="Date"), duplicates="drop")
    assert caught.value.arguments == {"duplicates": None}


@pytest.mark.parametrize("ids", [False, True])
def test_drop_merges_one_list_of_games_per_team(ids, frame, read_records, expected):
    frame = frame.assign(game_id=frame.index) if ids else frame
    lists = [frame[(frame["Home"] == team) | (frame["Away"] == team)] for team in expected]
    with pytest.raises(InputError) as caught:
        read_games(lists)
    assert read_records(lists, **caught.value.remedy) == expected


def test_duplicates_applies_to_side_repeated_in_one_log(logs, read_records, expected):
    sides = pd.concat([logs, logs[:1]])
    assert read_records(sides, duplicates="drop") == expected
    assert read_games(sides, duplicates="keep").games.sum() == 8


@pytest.mark.slow
@pytest.mark.parametrize("alternates", [False, True])
def test_league_of_doubleheaders_is_accepted(alternates):
    repeat_count = 0
    for seed in range(20):
        games = simulate_games(8, 20, series_length=2, seed=seed)
        days = pd.Timestamp("2024-04-01") + pd.to_timedelta(games.index // 8, "D")
        games["date"] = days.strftime("%F")
        repeat_count += games.duplicated().sum()
        if alternates:
            second = games[1::2].set_axis(
                ["away", "home", "away_runs", "home_runs", "date"], axis=1
            )
            games = pd.concat([games[::2], second])
        decided_count = (games["home_runs"] != games["away_runs"]).sum()
        assert read_games(games).games.sum() == decided_count
    assert repeat_count > 10
