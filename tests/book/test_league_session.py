"""The league page's Python, in CPython, against ``read_games`` and the command."""

import csv
import io
import json
import shlex
from pathlib import Path
from types import SimpleNamespace

import league_session
import numpy as np
import pandas as pd
import pytest
from league_analysis import build_league
from league_files import convert_file
from league_reader import read_game_list

import condwins
from condwins.cli.options import parse_where
from condwins.cli.output import format_csv
from condwins.errors import InputError
from condwins.models.dispersion import estimate_dispersion
from condwins.records.validation import MAX_GAMES

ROOT = Path(__file__).parents[2]
CASE_PATHS = sorted(
    path for path in ROOT.glob("tests/games/cases/**/*.*") if path.suffix != ".json"
)
READ_CASES = {
    "czech-cp1250.csv",
    "encoding.csv",
    "split-team.csv",
    "swapped-dates.xlsx",
    "two-typos.csv",
    "wrong-header-row.csv",
}
EXAMPLE = (ROOT / "data/example_league.csv").read_text("utf-8")
HEADER, *ROWS = EXAMPLE.splitlines()


def join_lines(*lines):
    return "\n".join(lines) + "\n"


def add_column(heading, value, last_value=None):
    """Return the example with a column that has ``value``, except in its last row."""
    last_row = f"{ROWS[-1]},{value if last_value is None else last_value}"
    return join_lines(f"{HEADER},{heading}", *(f"{row},{value}" for row in ROWS[:-1]), last_row)


def swap_sides(row):
    day, home, away, home_runs, away_runs = row.split(",")
    return ",".join([day, away, home, away_runs, home_runs])


def remove_dates(text):
    return join_lines(*(line.partition(",")[2] for line in text.splitlines()))


READ_TEXTS = {
    "example": EXAMPLE,
    "semicolons": EXAMPLE.replace(",", ";"),
    "tabs-crlf": EXAMPLE.replace(",", "\t").replace("\n", "\r\n"),
    "byte-order-mark": "\ufeff" + EXAMPLE,
    "upper-case": EXAMPLE.upper(),
    "title-and-blank-rows": join_lines("Summer league", "", HEADER, *ROWS[:9], ",,,,", *ROWS[9:]),
    "repeated-header": join_lines(HEADER, *ROWS[:9], HEADER, *ROWS[9:]),
    "week-subtitle": join_lines(HEADER, "Week 1", *ROWS[:9], "Week 2", *ROWS[9:]),
    "total": EXAMPLE + "Total,,,400,380\n",
    "unplayed": EXAMPLE + "2026-08-30,Moonbeam Otters,Pickle Pirates,,\n",
    "tie": EXAMPLE + "2026-08-30,Moonbeam Otters,Pickle Pirates,4,4\n",
    "team-with-only-a-tie": EXAMPLE + "2026-08-30,Moonbeam Otters,Newts,4,4\n",
    "outlier": EXAMPLE + "2026-08-30,Moonbeam Otters,Pickle Pirates,55,4\n",
    "spellings": EXAMPLE.replace("Moonbeam Otters", " moonbeam  OTTERS", 3),
    "decimal-scores": EXAMPLE.replace(",3\n", ",3.0\n"),
    "no-dates": remove_dates(EXAMPLE),
    "doubleheader": join_lines(HEADER, ROWS[0], *ROWS),
    "final-status": add_column("Status", "Final"),
    "one-type": add_column("Game Type", "R"),
    "rounds": add_column("Round", "1", "2"),
    "harmless-remark": add_column("Notes", "", "10 innings"),
    "no-forfeit": add_column("Forfeit", "no"),
}
# Each text, and a part of the message that locates the cause.
UNSUPPORTED_TEXTS = {
    "logs": (join_lines("Date,Tm,Opp,R,RA", *ROWS, *map(swap_sides, ROWS)), "logs"),
    "one-score-column": ("Home,Away,Score\nA,B,5-3\nB,A,2-4\n", '"Score"'),
    "status": (add_column("Status", "Final", "In Progress"), "line 85"),
    "forfeit": (add_column("Forfeit", "", "yes"), "line 85"),
    "void-remark": (add_column("Notes", "", "Void"), "line 85"),
    "types": (add_column("Game Type", "R", "P"), '"P", "R"'),
    "seasons": (add_column("Season", "2026", "2027"), '"2026", "2027"'),
    "years": (remove_dates(add_column("Year", "2026", "2027")), '"2026", "2027"'),
    "dated-seasons": (EXAMPLE + "2027-05-01,Newts,Yaks,3,2\n", '"2026", "2027"'),
    "weekdays": (join_lines(HEADER, "Fri Apr 5,A,B,3,2", "Sat Apr 5,B,A,4,2"), "line 3"),
    "playoff-subtitle": (join_lines(HEADER, *ROWS[:-3], "Playoffs", *ROWS[-3:]), "line 83"),
    "doubled": (remove_dates(join_lines(HEADER, *ROWS, *ROWS)), "twice"),
    "copies": (join_lines(HEADER, *ROWS, *ROWS[:6]), "line 86"),
    "mirrors": (join_lines(HEADER, *ROWS, *map(swap_sides, ROWS[:6])), "line 86"),
    "repeated-id": (add_column("Game ID", "7"), "line 3"),
    "unknown-headings": (join_lines("Fecha,Local,Visitante,CL,CV", *ROWS), "Visitante"),
}
INVALID_TEXTS = {
    "empty": ("", "empty"),
    "no-header": (join_lines(*ROWS), "header"),
    "no-games": (HEADER, "no game"),
    "only-ties": (join_lines(HEADER, "2026-05-01,A,B,2,2"), "no decided game"),
    "one-team": (join_lines(HEADER, ",A,B,2,1", ",A,C,2,3", ",D,A,5,1"), '"A"'),
    **{
        f"row-{row}": (f"{EXAMPLE}2026-08-30,{row}\n", "line 86")
        for row in ["A,B,-1,2", "A,B,1.5,2", "A,B,3,", "A,B,x,2", "A,B,501,2", "A,a,3,2", ",B,3,2"]
    },
    "long-series": (join_lines(HEADER, *(f",A,B,{n % 7},{7 + n % 2}" for n in range(51))), "50"),
}


def send_request(function, *arguments):
    messages = []
    function(*arguments, messages.append)
    [message] = messages
    return json.loads(message)


def analyze_text(text):
    return send_request(league_session.analyze_scores, text, "league.csv")


def read_league(path):
    text = convert_file(path.read_bytes(), path.name)
    return build_league(read_game_list(text, path.name), path.name)


def assert_matches_package(league, path):
    season = condwins.read_games(path)
    assert pd.DataFrame(league.standings).to_dict("list") == season.standings.to_dict("list")
    assert np.array_equal(league.pairs, season.pairs)
    assert np.array_equal(league.runs, season.runs)
    assert estimate_dispersion(league) == estimate_dispersion(season)


@pytest.fixture
def write_text(tmp_path):
    def write_file(text, encoding="utf-8"):
        path = tmp_path / "league.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return write_file


@pytest.mark.parametrize("path", CASE_PATHS, ids=lambda path: path.name)
def test_case_file_matches_package_or_is_refused(path):
    if path.name in READ_CASES:
        assert_matches_package(read_league(path), path)
    else:
        with pytest.raises(InputError):
            read_league(path)


@pytest.mark.parametrize("name", READ_TEXTS)
def test_text_matches_package(name, write_text):
    path = write_text(READ_TEXTS[name])
    assert_matches_package(read_league(path), path)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_encoded_file_matches_package(encoding, write_text):
    path = write_text(EXAMPLE.replace("Otters", "Águilas"), encoding)
    league = read_league(path)
    assert "Moonbeam Águilas" in league.standings["team"]
    assert_matches_package(league, path)


def test_workbook_is_read_unless_several_sheets_have_games(tmp_path):
    path = tmp_path / "league.xlsx"
    games = pd.read_csv(io.StringIO(EXAMPLE), parse_dates=["Date"])
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame({"Rule": ["Nine innings"]}).to_excel(writer, sheet_name="Rules")
        games.to_excel(writer, sheet_name="May", index=False)
    assert_matches_package(read_league(path), path)
    with pd.ExcelWriter(path, mode="a") as writer:
        games.to_excel(writer, sheet_name="June", index=False)
    array_buffer = SimpleNamespace(to_bytes=path.read_bytes)
    refusal = send_request(league_session.open_file, array_buffer, path.name)
    assert '"May", "June"' in refusal["text"] and refusal["command"]


@pytest.mark.parametrize("name", UNSUPPORTED_TEXTS)
def test_unsupported_text_names_cause_and_command(name):
    text, cause = UNSUPPORTED_TEXTS[name]
    refusal = analyze_text(text)
    assert cause in refusal["text"]
    assert refusal["command"].startswith("condwins analyze FILE")


@pytest.mark.parametrize(
    "name", ["seasons", "years", "dated-seasons", "doubled", "copies", "mirrors"]
)
def test_suggested_option_reads_text(name, write_text):
    text, _ = UNSUPPORTED_TEXTS[name]
    flag, value = shlex.split(analyze_text(text)["command"])[-2:]
    options = {"where": parse_where([value])} if flag == "--where" else {"duplicates": value}
    game_count = 1 if flag == "--where" else condwins.read_games(write_text(EXAMPLE)).games.sum()
    assert condwins.read_games(write_text(text), **options).games.sum() == game_count


@pytest.mark.parametrize("name", INVALID_TEXTS)
def test_invalid_text_is_refused_like_package(name, write_text):
    text, cause = INVALID_TEXTS[name]
    refusal = analyze_text(text)
    assert cause in refusal["text"] and not refusal["command"]
    with pytest.raises(InputError):
        condwins.read_games(write_text(text))


def test_too_many_rows_are_refused():
    refusal = analyze_text(join_lines(HEADER, *[ROWS[0]] * (MAX_GAMES + 1)))
    assert f"{MAX_GAMES:,}" in refusal["text"]


def test_failed_expansion_suggests_sampler():
    ring = [f",Team {index},Team {(index + 1) % 12},5,3" for index in range(12)]
    refusal = analyze_text(join_lines(HEADER, *ring))
    assert "sampler" in refusal["text"] and refusal["command"] == "condwins analyze FILE"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["example", "team-with-only-a-tie", "outlier"])
def test_csv_equals_command_output(name, write_text):
    text = READ_TEXTS[name].replace("Pickle Pirates", '"=1+1, ""Pirates"""')
    result = condwins.analyze(condwins.read_games(write_text(text)), method="saddlepoint")
    page_csv = analyze_text(text)["csv"]
    assert page_csv == format_csv(result.table)
    assert '\'=1+1, "Pirates"' in [row["name"] for row in csv.DictReader(io.StringIO(page_csv))]


def test_bands_are_central_intervals():
    record = league_session.add_distribution({"games": 4}, np.array([0.02, 0.2, 0.5, 0.27, 0.01]))
    assert record["bands"] == [[1, 3], [2, 3]]


def test_result_counts_games_and_exclusions():
    result = analyze_text(READ_TEXTS["tie"])
    season = condwins.read_games(pd.read_csv(io.StringIO(READ_TEXTS["tie"])))
    assert season.notes[1].replace("Found", "Read") == result["summary"]
    assert set(season.notes[2:]) == set(result["notes"][1:])
    assert len(result["notes"]) > 2
