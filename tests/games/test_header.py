import re

import numpy as np
import pandas as pd
import pytest

from condwins.errors import InputError
from condwins.games import ReadError, read_games


def replace_header(league, header):
    return header + league[league.index("\n") :]


@pytest.mark.parametrize(
    "header",
    [
        "date,home,away,home_runs,away_runs",
        "DATE, HOME TEAM ,VISITOR,Home-Score,Visitor Score",
        "Date,HomeName,VisitingTeam,HomeTeamRuns,VisitingTeamRuns",
        "date,team1,team2,score1,score2",
        "date,hometeam,visteam,hruns,vruns",
        "Date,Team,Opponent,Runs For,Runs Against",
    ],
)
def test_header_recognizes_common_headings(header, league, write_file, read_records, expected):
    assert read_records(write_file(replace_header(league, header))) == expected


def test_notes_report_roles_and_size(league, write_file):
    season = read_games(write_file(league))
    assert season.label == "league.csv"
    roles_note, size_note = season.notes
    assert re.search(r"league\.csv.*utf-8", roles_note)
    assert dict(re.findall(r'"(.+?)" as (\w+)', roles_note)) == {
        "Home": "home",
        "Away": "away",
        "Home Score": "home_runs",
        "Away Score": "away_runs",
        "Date": "date",
    }
    assert re.findall(r"\d+", size_note) == ["7", "4"]


def test_header_matches_only_whole_headings(frame, read_records, expected):
    assert read_records(frame.assign(**{"Home Pitcher": "x", "away_score_1st": 0})) == expected


@pytest.mark.parametrize("order", [[2, 4, 1, 3], [1, 3, 4, 2]])
def test_header_assigns_scores_adjacent_to_teams(order, frame, read_records, expected):
    frame.columns = ["Date", "Home", "Visitor", "R", "R"]
    assert read_records(frame.iloc[:, order]) == expected


def test_header_rejects_scores_not_adjacent_to_teams(league, write_file, read_records, expected):
    path = write_file(replace_header(league, "Date,Home,Away,Score,Score"))
    with pytest.raises(ReadError, match=r"Score, Score\.1") as caught:
        read_games(path)
    assert list(caught.value.arguments["columns"]) == ["home_runs", "away_runs"]
    assert read_records(path, columns={"home_runs": "Score", "away_runs": "Score.1"}) == expected


@pytest.mark.parametrize("duplicate_heading", ["Home Team", "Home"])
def test_header_rejects_two_candidates_for_one_role(
    duplicate_heading, frame, read_records, expected
):
    frame.insert(5, duplicate_heading, "Nobody", allow_duplicates=True)
    with pytest.raises(ReadError, match=f'"Home", "{duplicate_heading}') as caught:
        read_games(frame)
    assert caught.value.remedy == {"columns": {"home": "Home"}}
    assert read_records(frame, columns={"home": "Home"}) == expected


def test_columns_accepts_subset_of_roles(league, write_file, read_records, expected):
    path = write_file("Spring league\n" + replace_header(league, "Date,H,Away,HS,Away Score"))
    with pytest.raises(ReadError, match="Date, H, Away, HS, Away Score") as caught:
        read_games(path)
    assert list(caught.value.arguments["columns"]) == ["home", "home_runs"]
    assert read_records(path, columns={"Home Team": "h", "home-score": "HS"}) == expected


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"umpire": "Home"}, 'roles "umpire"'),
        ({"home": "Home", "opponent": "Away"}, 'roles "home", "opponent"'),
        ({"home": "Hom"}, 'column "Hom"'),
        ({"home": "Home", "away": "Home"}, "two roles"),
    ],
)
def test_columns_rejects_invalid_roles_and_headings(columns, message, frame):
    with pytest.raises(ReadError, match=message) as caught:
        read_games(frame, columns=columns)
    assert caught.value.arguments == {"columns": None}


def test_header_may_differ_between_sources(frame, read_records, expected):
    later = frame[4:].iloc[:, ::-1].rename(columns={"Away": "Visitor"}).drop(columns="Date")
    assert read_records(frame[:4], later) == expected


def test_header_below_games_is_rejected(league, write_file):
    header, first, *rest = league.splitlines()
    with pytest.raises(InputError, match=r"line 2: .*header"):
        read_games(write_file("\n".join([first, header, *rest])))


def test_game_log_is_detected_without_first_date(write_file, read_records):
    games = [",0,Tue,NYA,AL,1,TBA,AL,1,3,8", "20040331,0,Wed,NYA,AL,2,TBA,AL,2,12,1"]
    path = write_file("\n".join(game + "," * 150 for game in games))
    assert read_records(path) == {"NYA": (1, 1, 15, 9), "TBA": (1, 1, 9, 15)}


def test_header_ignores_unrelated_columns(frame, read_records, expected):
    assert read_records(frame.assign(Innings=list(np.eye(7)), Delay=pd.NaT)) == expected


@pytest.mark.parametrize(
    "columns", [{}, {"home": "Otters", "away": "Moles", "hruns": 5, "vruns": 3}]
)
def test_file_without_header_is_rejected(columns, league, write_file):
    path = write_file("Spring league\n" + league.partition("\n")[2])
    for source in path, pd.read_csv(path, skiprows=1):
        with pytest.raises(ReadError, match="no header") as caught:
            read_games(source, columns=columns)
        assert not caught.value.arguments


def test_integer_column_labels_are_a_header(frame, read_records, expected):
    columns = {"home": 1, "away": 2, "home_runs": 3, "away_runs": 4}
    assert read_records(frame.set_axis(range(5), axis=1), columns=columns) == expected


def test_error_lists_headings_not_data(frame):
    frame = frame.set_axis(["Fecha", "Local", "Visitante", "CL", "CV"], axis=1).assign(Tipo="R")
    with pytest.raises(InputError, match=r"Fecha, Local.*columns="):
        read_games(frame)


def test_sheet_without_scores_gets_no_columns_advice(frame):
    with pytest.raises(ReadError) as caught:
        read_games(frame[["Date", "Home", "Away"]].assign(Result="home win"))
    assert not caught.value.arguments


@pytest.mark.parametrize(
    "header",
    ["Date,a,b,a_score,b_score", "Date,team_a,team_b,a_runs,b_runs", "Date,x,y,A Score,B Score"],
)
def test_lettered_sides_are_not_home_and_away(header, league, write_file, read_records, expected):
    path = write_file(replace_header(league, header))
    with pytest.raises(ReadError) as caught:
        read_games(path)
    roles = list(caught.value.arguments["columns"])
    assert roles == ["home", "away", "home_runs", "away_runs"]
    headings = header.split(",")[1:]
    assert read_records(path, columns=dict(zip(roles, headings, strict=True))) == expected
    with pytest.raises(ReadError):
        read_games(path, columns={"home": headings[0], "away": headings[1], "hruns": headings[3]})


def test_a_score_beside_h_score_is_away(league, write_file, read_records, expected):
    path = write_file(replace_header(league, "Date,Home,Away,h_score,a_score"))
    assert read_records(path) == expected


def test_numbered_scores_need_teams_in_same_order(league, write_file, read_records, expected):
    path = write_file(replace_header(league, "Date,Home,Visitor,score1,score2"))
    assert read_records(path) == expected
    path = write_file(replace_header(league, "Date,Visitor,Home,score1,score2"))
    with pytest.raises(ReadError) as caught:
        read_games(path)
    assert list(caught.value.arguments["columns"]) == ["home_runs", "away_runs"]


def test_school_is_team_only_without_team_column(logs, read_records, expected):
    assert read_records(logs.rename(columns={"Tm": "School"})) == expected
    assert read_records(logs.assign(School="Central High")) == expected


def test_score_candidate_must_contain_integers(logs, read_records, expected):
    logs.insert(0, "Score", "8 - 6")
    assert read_records(logs) == expected


def test_remedy_pairs_team_columns_with_same_names(frame):
    frame.insert(0, "home_name", frame["Home"].str[:3])
    frame["away_name"] = frame["Away"].str[:3]
    frame["home_runs"] = 1  # Home runs, in the other sense.
    with pytest.raises(InputError) as caught:
        read_games(frame)
    columns = {"home": "home_name", "away": "away_name", "home_runs": "Home Score"}
    assert caught.value.remedy == {"columns": columns}


def test_columns_names_optional_roles(frame, read_notes, read_exclusions):
    frame = frame.assign(a=range(7), b=["Final"] + ["Live"] * 6, c="x", d="24/25")
    columns = {"id": "a", "status": "b", "type": "c", "season": "d"}
    notes = read_notes(frame, columns=columns)
    assert all(f'"{heading}" as {role}' in notes for role, heading in columns.items())
    assert read_exclusions(frame, columns=columns) == {"unfinished": 6}
    with pytest.raises(InputError, match='column "e"'):
        read_games(frame, columns={"date": "e"})


def test_empty_heading_disables_optional_role(frame, read_records, expected):
    frame["Status"] = list("abcdefg")
    assert read_records(frame, columns={"status": ""}) == expected
