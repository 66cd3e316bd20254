"""Both sides' runs in one column."""

from datetime import datetime, time

import pandas as pd
import pytest

from condwins.errors import InputError
from condwins.games import ReadError, read_games

WORDS = {"W": "Won", "L": "Lost"}


def join_scores(frame, template="{home}-{away}", heading="Result"):
    scores = [
        template.format(home=home, away=away, high=max(home, away), low=min(home, away))
        for home, away in zip(frame["Home Score"], frame["Away Score"], strict=True)
    ]
    return frame[["Date", "Home", "Away"]].assign(**{heading: scores})


def join_log_scores(logs, template, heading="Result"):
    scores = []
    for own, other in zip(logs["R"], logs["RA"], strict=True):
        letter = "W" if own > other else "L"
        values = {"own": own, "other": other, "high": max(own, other), "low": min(own, other)}
        scores.append(template.format(letter=letter, word=WORDS[letter], **values))
    return logs.drop(columns=["R", "RA"]).assign(**{heading: scores})


@pytest.mark.slow
@pytest.mark.parametrize("separator", ["-", " - ", ":", " : ", "–", " — ", "−", "－", " to "])
@pytest.mark.parametrize("heading", ["Result", "Score"])
def test_score_accepts_separator(separator, heading, frame, read_records, expected):
    assert read_records(join_scores(frame, f"{{home}}{separator}{{away}}", heading)) == expected


@pytest.mark.parametrize("order", [[1, 3, 2], [2, 3, 1], [2, 1, 3]])
def test_score_follows_order_of_team_columns(order, frame, read_records, expected):
    template = "{home}-{away}" if order[0] == 1 else "{away}-{home}"
    assert read_records(join_scores(frame, template).iloc[:, order]) == expected


def test_score_before_away_and_home_needs_stated_order(frame, read_records, expected):
    games = join_scores(frame).iloc[:, ::-1]
    with pytest.raises(ReadError) as caught:
        read_games(games)
    (role,) = caught.value.arguments["columns"]
    assert read_records(games, columns={role: "Result"}) == expected


def test_score_heading_or_role_states_order(frame, read_records, expected):
    assert read_records(join_scores(frame, "{away}-{home}", "Score (A-H)")) == expected
    games = join_scores(frame, "{away}-{home}")
    assert read_records(games, columns={"away_home_score": "Result"}) == expected
    assert read_records(join_scores(frame, heading="Home-Away").iloc[:, ::-1]) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    "template",
    [
        "{own}-{other}",
        "{letter} {own}-{other} (10)",
        "{letter},{own}-{other}",
        "{letter}{high}-{low} F/10",
        "{letter}, {high}–{low}*",
        "{other}-{own} ({letter})",
        "{word} {high}:{low} (7 inn.)",
    ],
)
def test_log_score_accepts_format(template, logs, read_records, expected):
    assert read_records(join_log_scores(logs, template)) == expected
    assert read_records(join_log_scores(logs, template)[:7]) == expected


@pytest.mark.parametrize("heading", ["W/L", "Result"])
def test_letter_may_have_own_column(heading, logs, read_records, expected):
    letters = (logs["R"] > logs["RA"]).map({True: "W", False: "L"})
    games = join_log_scores(logs, "{high}-{low}", "Score").assign(**{heading: letters})
    assert read_records(games) == expected


def test_record_and_start_time_are_not_scores(logs, read_records, expected):
    games = join_log_scores(logs, "{letter} {high}-{low}")
    assert read_records(games.assign(**{"W-L": "1-0", "Record": "2-1", "": "7:15"})) == expected


def test_scores_sorted_by_size_need_winner(frame, logs, read_records, expected):
    games = join_scores(frame, "{high}-{low}")
    for source in games, join_log_scores(logs, "{high}-{low}"):
        with pytest.raises(InputError, match=r"row 0: .*(\d+) of \1 scores"):
            read_games(source)
    winners = frame["Home"].where(frame["Home Score"] > frame["Away Score"], frame["Away"])
    assert read_records(games.assign(Winner=winners)) == expected


def test_letter_in_team_schedule_refers_to_that_team(frame, logs, read_records, expected):
    sides = join_log_scores(logs, "{letter} {own}-{other}")
    sides[["Home", "Away"]] = pd.concat([frame, frame])[["Home", "Away"]].to_numpy()
    schedules = [log.drop(columns=["Tm", "Opp"]) for _, log in sides.groupby("Tm")]
    assert read_records(schedules, duplicates="drop") == expected


@pytest.mark.parametrize("template", ["{letter} {own}-{other}", "{letter} {high}-{low}"])
def test_letter_in_game_list_needs_its_team(template, logs, read_records, expected):
    games = join_log_scores(logs[:7], template).rename(columns={"Tm": "Home", "Opp": "Away"})
    with pytest.raises(ReadError) as caught:
        read_games(games)
    (role,) = caught.value.arguments["columns"]
    assert read_records(games, columns={role: "Result"}) == expected
    assert read_records(games.assign(Team=games["Home"])) == expected


def test_unquoted_comma_after_score_is_rejected(write_file):
    with pytest.raises(InputError, match=r"line 3: .*4 cells"):
        read_games(write_file("Result,Home,Away\n5-3,Otters,Moles\n1-2,Paris, Texas,Moles"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("score", "tie_count"),
    [
        ("T 4-4", 1),
        ("4-4", 1),
        ("", 0),
        ("PPD", 0),
        ("vs", 0),
        ("P - P", 0),
        ("7:05 PM", 0),
        ("7-0 (forfeit)", 0),
    ],
)
def test_undecided_score_is_excluded(score, tie_count, frame, read_records, expected):
    games = pd.concat([join_scores(frame), join_scores(frame[:1]).assign(Result=score)])
    assert read_records(games) == expected
    assert read_games(games).ties.sum() == 2 * tie_count


@pytest.mark.parametrize(
    ("score", "cause"),
    [
        (datetime(2024, 5, 3), "spreadsheet"),
        ("3-May", "spreadsheet"),
        ("May-03", "spreadsheet"),
        ("5/3/2024", "spreadsheet"),
        (45415, "spreadsheet"),
        (time(5, 3), "spreadsheet"),
        ("19:15", "time"),
        ("5-3 (protested)", "W 5-3"),
        ("5-3-1", "time"),
        ("5", "W 5-3"),
        ("T 5-3", "result"),
    ],
)
def test_unreadable_score_is_rejected(score, cause, frame):
    games = join_scores(frame).astype(object)
    games.loc[2, "Result"] = score
    with pytest.raises(InputError, match=f"row 2: .*{cause}"):
        read_games(games)


def test_column_of_converted_scores_is_rejected(frame):
    with pytest.raises(InputError, match=r"row 0: .*spreadsheet"):
        read_games(join_scores(frame).assign(Result=datetime(2024, 5, 3)))


def test_unrecognised_score_heading_gives_usable_arguments(frame, read_records, expected):
    games = join_scores(frame, heading="Marcador")
    with pytest.raises(ReadError) as caught:
        read_games(games)
    assert caught.value.arguments == {"columns": {"score": "COLUMN"}}
    assert read_records(games, columns={"score": "Marcador"}) == expected


def test_sources_may_mix_one_and_two_score_columns(frame, read_records, expected):
    assert read_records(frame[:3], join_scores(frame[3:])) == expected


@pytest.mark.parametrize("labels", [("Home", "Away"), ("H", "V")])
def test_winner_may_be_named_by_side(labels, frame, read_records, expected):
    winners = (frame["Home Score"] > frame["Away Score"]).map({True: labels[0], False: labels[1]})
    games = join_scores(frame, heading="Score")[["Date", "Away", "Home", "Score"]]
    assert read_records(games.assign(Winner=winners)) == expected


def test_heading_states_first_side(frame, read_records, expected):
    assert read_records(join_scores(frame, "{away}-{home}", "Score (away first)")) == expected


@pytest.mark.parametrize("headings", [("Winner", "Loser"), ("Winning Team", "Losing Team")])
def test_winner_and_loser_are_teams(headings, logs, read_records, expected):
    winner, loser = headings
    wins = logs[logs["R"] > logs["RA"]].rename(columns={"Tm": winner, "Opp": loser})
    games = join_log_scores(wins, "{high}-{low}", "Score")
    assert read_records(games) == expected
    assert read_records(games[[loser, winner, "Score"]]) == expected
    games = wins.rename(columns={"R": f"{winner} Score", "RA": f"{loser} Score"})
    assert read_records(games) == expected


def test_winner_and_loser_do_not_take_home_and_away_scores(frame):
    with pytest.raises(ReadError) as caught:
        read_games(frame.rename(columns={"Home": "Loser", "Away": "Winner"}))
    assert list(caught.value.arguments["columns"]) == ["home", "away"]


def test_named_teams_do_not_take_winner_and_loser_scores(frame):
    games = frame.set_axis(["Date", "X", "Y", "Winner Score", "Loser Score"], axis="columns")
    with pytest.raises(ReadError) as caught:
        read_games(games.assign(Winner="", Loser=""), columns={"home": "X", "away": "Y"})
    assert list(caught.value.arguments["columns"]) == ["home_runs", "away_runs"]


def test_lettered_teams_share_score_column(frame, read_records, expected):
    games = join_scores(frame).rename(columns={"Home": "Team A", "Away": "Team B"})
    assert read_records(games) == expected


def test_logs_with_home_runs_first_have_no_remedy(logs):
    games = join_log_scores(logs, "{own}-{other}")
    games.loc[7:, "Result"] = games["Result"][:7].to_numpy()
    with pytest.raises(ReadError, match=r"row 0 .*row 7 .*W or L") as caught:
        read_games(games)
    assert caught.value.remedy is None
