import re

import pandas as pd
import pytest

from condwins import load_season
from condwins.errors import InputError
from condwins.games import read_games


@pytest.mark.slow
@pytest.mark.parametrize(
    "scores", [",", "PPD,PPD", "ppd.,", "-,-", "NA,NA", "Cancelled,", "TBD,TBD"]
)
def test_unplayed_games_are_excluded(
    scores, league, write_file, read_records, expected, read_exclusions
):
    path = write_file(f"{league}2024-04-20,Otters,Yetis,{scores}\n")
    assert read_records(path) == expected
    assert read_exclusions(path) == {"unplayed": 1}


def test_status_overrides_score(frame, read_records, expected):
    live = frame[:2].assign(Date="2024-04-20", status=["In Progress", "Scheduled"])
    assert read_records(pd.concat([frame.assign(status="Final"), live])) == expected


def test_ties_are_excluded(league, write_file, read_records, expected, read_notes, read_exclusions):
    path = write_file(f"{league}2024-04-20,Otters,Yetis,0,0\n")
    assert read_records(path) == expected
    assert read_exclusions(path) == {"tied": 1}
    assert re.search("1 row.*0–0", read_notes(path))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Otters,Yetis,-1,2", "-1 .*negative"),
        ("Otters,Yetis,1,2.5", "2.5 .*integer"),
        ("Otters,Yetis,4,", "missing"),
        ("Otters,Yetis,4,PPD", '"ppd" .*number'),
        ("Otters,Yetis,four,two", '"four" .*number'),
        ("Otters,Yetis,5 (10),2", r'"5 \(10\)" .*number'),
        ('Otters,Yetis,"1,000",2', '"1,000" .*number'),
        (f"Otters,Yetis,{'9' * 30},2", "9{30} .*500"),
        ("Otters, OTTERS,1,2", '"Otters"'),
        ("Otters,,1,2", "no name"),
        (",,1,2", "no name"),
    ],
)
def test_impossible_games_are_rejected(row, message, league, write_file):
    text = league.replace("\n2024-04-02", f"\n\n2024-04-02,{row}\n2024-04-02", 1)
    with pytest.raises(InputError, match=rf"^league\.csv, line 5: .*{message}"):
        read_games(write_file(text))


def test_invalid_row_error_names_its_source(frame):
    frame.loc[5, "Away Score"] = -1
    with pytest.raises(InputError, match=r"^DataFrame 2, row 5: "):
        read_games(frame[:3], frame[3:])


def test_names_merge_case_and_whitespace(league, write_file, read_records, expected, read_notes):
    path = write_file(
        league.replace("Otters", " OTTERS\xa0", 1).replace("Moles", "\x1b[1mMoles ", 1)
    )
    assert read_records(path) == expected
    assert '"OTTERS" as "Otters"' in read_notes(path)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["NA", "None", "=SUM(A1)", "{0}", "007", "Total", "Home", "Average Joes"]
)
def test_names_remain_text(name, league, write_file, read_records, expected):
    assert read_records(write_file(league.replace("Otters", name)))[name] == expected["Otters"]


def test_numeric_names_are_accepted(frame, read_records, expected):
    numbers = dict(zip(expected, range(1, 5), strict=True))
    frame = frame.assign(Home=frame["Home"].map(numbers), Away=frame["Away"].map(numbers) * 1.0)
    assert read_records(frame) == {str(numbers[team]): record for team, record in expected.items()}


def test_where_selects_rows(frame, read_records, expected, read_notes):
    mixed = pd.concat([frame.assign(level=2.0, Pool=" a"), frame.assign(level=3.0, Pool="A")])
    assert read_records(mixed, where={"level": 2}) == expected
    assert read_records(mixed, where={"Level": ["2", "4"], "pool": "A"}) == expected
    message = read_notes(mixed, where={"level": ["2", "4"]})
    assert re.search('level.*"4"', message)
    assert "7 of 14" in message


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"level": 1}, '"level".*Date, Home'),
        ({"Home": "Owls"}, 'Home.*"owls".*"moles"'),
        ({"Home": "Otters", "Away": "Otters"}, "condition.*Home, Away"),
    ],
)
def test_where_rejects_empty_selection(where, message, frame):
    with pytest.raises(InputError, match=message):
        read_games(frame, where=where)


@pytest.mark.parametrize("marks", [("V", "H", "T"), ("Y", "Y", "")])
def test_gameinfo_forfeits_follow_winner(marks, write_file, read_records, read_exclusions):
    path = write_file(
        "gid,visteam,hometeam,forfeit,vruns,hruns,wteam\n"
        "1,NYA,WS2,{},5,7,NYA\n"  # Against the score: left out.
        "2,NYA,WS2,{},1,2,WS2\n"  # With the score: an ordinary game.
        "3,NYA,WS2,{},4,0,\n"  # No decision: a tie.
        "4,NYA,WS2,,6,3,NYA\n".format(*marks)
    )
    assert read_records(path) == {"NYA": (1, 1, 7, 5), "WS2": (1, 1, 5, 7)}
    assert read_exclusions(path) == {"tied": 1, "forfeited": 1}


def test_forfeit_without_winner_is_excluded(frame, read_records, expected):
    awarded = frame[:1].assign(Date="2024-04-20", Forfeit="yes")
    assert read_records(pd.concat([frame.assign(Forfeit="no"), awarded])) == expected


@pytest.mark.parametrize("games", [501, 10_001])
def test_team_limit_is_enforced(games):
    names = pd.Series(range(games)).astype(str)
    frame = pd.DataFrame({"home": "H" + names, "away": "A" + names, "hruns": 1, "vruns": 2})
    with pytest.raises(InputError, match=r"limit.* 1,000"):
        read_games(frame)


@pytest.mark.slow
@pytest.mark.parametrize("heading", ["Status", "status.detailedState", "Estado"])
@pytest.mark.parametrize(
    ("status", "kind"),
    [
        ("Umpire review: Home run", "unfinished"),
        ("Player challenge: Pitch Result", "unfinished"),
        ("Instant Replay", "unfinished"),
        ("Suspended: About to Resume", "unfinished"),
        ("STATUS_RAIN_DELAY", "unfinished"),
        ("Top 7th", "unfinished"),
        ("Cancelled: Wet Grounds", "unplayed"),
        ("Forfeit: Game Over", "forfeited"),
        ("Final (void)", "void"),
        ("Completed: result annulled", "void"),
        ("Finished - Cancelled", "unplayed"),
    ],
)
def test_non_final_status_is_excluded(heading, status, kind, frame, read_exclusions):
    statuses = ["Final"] * 4 + ["Game Over", "Completed Early: Rain", "F/10", status]
    games = pd.concat([frame, frame[:1].assign(Date="2024-04-20")]).assign(**{heading: statuses})
    assert read_games(games).games.sum() == 7
    assert read_exclusions(games) == {kind: 1}


def test_stats_api_status_codes_are_classified(frame, read_exclusions):
    games = frame.assign(statusCode=["F", "O", "FR", "I", "MA", "T", "DR"])
    assert read_games(games).games.sum() == 3
    assert read_exclusions(games) == {"unfinished": 3, "unplayed": 1}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("final", "unknown"),
    [
        ("Final", "Final (overturned)"),
        ("Final", "Final - exhibition"),
        ("Finished", "Finished, abandoned"),
        ("Played", "Played: to be replayed"),
        ("Final", "W"),
        ("F", "W"),
        ("F", "X"),
    ],
)
def test_unknown_reason_or_code_is_rejected(final, unknown, frame):
    with pytest.raises(InputError) as caught:
        read_games(frame.assign(Status=[final] * 6 + [unknown]))
    assert caught.value.remedy == {"where": {"Status": [final]}}


@pytest.mark.parametrize(
    "statuses",
    [
        [
            "Final/10",
            "Final (OT)",
            "F (7 inn.)",
            "Final - mercy rule",
            "Final: Tied",
            "FT",
            "Final",
        ],
        list("WLWLLWW"),
    ],
)
def test_known_qualifier_or_result_is_final(statuses, frame, read_records, expected):
    assert read_records(frame.assign(Status=statuses)) == expected


def test_unknown_status_is_rejected_until_selected(frame, read_records, expected):
    frame["Status"] = ["Final"] * 5 + ["Final: Tie, decision by tiebreaker", "Protested"]
    with pytest.raises(InputError, match=r'row 6: .*Status.*"Protested"') as caught:
        read_games(frame)
    assert read_games(frame, **caught.value.remedy).games.sum() == 6
    assert read_records(frame, where={"Status": frame["Status"]}) == expected


@pytest.mark.parametrize(
    ("statuses", "note"),
    [
        (["Terminado"] * 7, '7 games.*"Terminado"'),
        (["Final"] * 6 + [""], '1 game.*""'),
    ],
)
def test_uniform_or_blank_status_is_final_with_note(statuses, note, frame, read_notes):
    assert re.search(f"final.*{note}", read_notes(frame.assign(Status=statuses)))


@pytest.mark.slow
@pytest.mark.parametrize("year", [1924, 1971])
def test_pybaseball_game_log_matches_bundled_season(year, source_directory):
    headings = {
        0: "date",
        3: "visiting_team",
        6: "home_team",
        9: "visiting_score",
        10: "home_score",
        14: "forfeit_info",
        15: "protest_info",
        93: "winning_pitcher_id",
    }
    log = pd.read_csv(source_directory / f"data/retrosheet/gl{year}.zip", header=None)
    season = read_games(log.rename(columns=headings))
    assert season.wins.tolist() == load_season(year).wins.tolist()


@pytest.mark.parametrize("status", ["Official", "Done", "After extra innings"])
def test_synonym_of_final_is_final(status, frame, read_records, expected):
    assert read_records(frame.assign(Status=["Final"] * 6 + [status])) == expected


@pytest.mark.slow
@pytest.mark.parametrize("remark", ["Void", "Result annulled", "Cancelled, no umpire", "(Playoff)"])
def test_excluding_remark_is_rejected(remark, frame, read_records, expected):
    remarks = ["Makeup of cancelled game", "Clinched a playoff berth", *[""] * 5]
    games = pd.concat([frame.assign(Notes=remarks), frame[:1].assign(Notes=remark)])
    with pytest.raises(InputError, match=f'row 7: .*Notes.*"{re.escape(remark)}"') as caught:
        read_games(games)
    assert read_records(games, **caught.value.remedy) == expected
    assert read_games(games, where={"Notes": games["Notes"]}).games.sum() == 8
