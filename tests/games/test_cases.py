"""Invented files, one for each way in which real files have been misread."""

import json
import re
from pathlib import Path

import pytest

from condwins.errors import InputError
from condwins.games import ReadError, read_games
from condwins.records.validation import GAME_COLUMNS

CASES_DIRECTORY = Path(__file__).parent / "cases"
CASES = json.loads((CASES_DIRECTORY / "expected.json").read_text(encoding="utf-8"))


def parametrize_cases(outcome):
    """Parametrize a test by the cases that have the key ``outcome``."""
    cases = [case for case in CASES if outcome in case]
    return pytest.mark.parametrize("case", cases, ids=[case["file"] for case in cases])


def read_case(case):
    return read_games(CASES_DIRECTORY / case["file"], columns=case.get("columns", {}))


def test_every_case_has_one_outcome():
    for case in CASES:
        assert len(case.keys() & {"standings", "games", "note", "remedy", "error"}) == 1


@parametrize_cases("standings")
def test_case_gives_standings(case, read_records):
    expected = {team: tuple(record) for team, record in case["standings"].items()}
    assert read_records(CASES_DIRECTORY / case["file"]) == expected


@parametrize_cases("games")
def test_case_gives_game_count(case):
    assert read_case(case).games.sum() == case["games"]


@parametrize_cases("note")
def test_case_gives_note(case):
    assert any(re.search(case["note"], note) for note in read_case(case).notes)


@parametrize_cases("remedy")
def test_case_gives_remedy(case):
    with pytest.raises(ReadError) as caught:
        read_case(case)
    assert caught.value.remedy == case["remedy"]


@parametrize_cases("error")
def test_case_gives_error(case):
    with pytest.raises(InputError, match=case["error"]):
        read_case(case)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "exclusions", "value"),
    [
        ("statsapi-suspended.csv", {}, "1 resumed"),
        ("statsapi-live.csv", {"unfinished": 5}, "4 teams"),
        ("baseballr-schedule.csv", {"unfinished": 1}, "4 teams"),
        ("czech-cp1250.csv", {}, "windows-1250"),
        ("gameinfo-tiebreaker.csv", {}, '"gametype"'),
    ],
)
def test_public_layout_needs_no_option(name, exclusions, value, read_exclusions, read_notes):
    path = CASES_DIRECTORY / name
    assert read_games(path).games.sum() == 24
    assert read_exclusions(path) == exclusions
    assert value in read_notes(path)


LAYOUTS_DIRECTORY = CASES_DIRECTORY / "layouts"
STANDINGS = json.loads((LAYOUTS_DIRECTORY / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("mirrored-repeat.csv", {"duplicates": "drop"}),
        ("one-score-column.csv", {}),
        ("result-with-letter.csv", {}),
        ("team-in-sheet-name.xlsx", {}),
        ("paired-rows.csv", {"columns": {"runs_scored": "Final"}}),
    ],
)
def test_layout_gives_expected_standings(name, options, read_records):
    expected = {team: tuple(record) for team, record in STANDINGS[name].items()}
    assert read_records(LAYOUTS_DIRECTORY / name, **options) == expected


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("mirrored-repeat.csv", {"duplicates": "drop"}),
        ("a-score.csv", {"columns": dict.fromkeys(GAME_COLUMNS, "COLUMN")}),
    ],
)
def test_ambiguous_layout_is_rejected(name, arguments):
    with pytest.raises(ReadError) as caught:
        read_games(LAYOUTS_DIRECTORY / name)
    assert caught.value.arguments == arguments


def test_playoff_subtitle_is_rejected():
    with pytest.raises(InputError, match=r'line 57: .*"Playoff Round 1"'):
        read_games(LAYOUTS_DIRECTORY / "playoff-subtitle.csv")


def test_void_games_are_excluded():
    assert read_games(LAYOUTS_DIRECTORY / "void-status.csv").games.sum() == 55


def test_two_typos_are_trimmed():
    season = read_games(LAYOUTS_DIRECTORY / "two-typos.csv")
    assert season.games.sum() - season.trimmed_totals.games.sum() == 2
    assert any(note.count(" 55, ") == 2 for note in season.notes)


def test_czech_names_are_decoded():
    season = read_games(CASES_DIRECTORY / "czech-cp1250.csv")
    assert season.teams == ("Draci", "Hroši", "Plzeň", "Třebíč")


def test_formulas_without_values_are_rejected():
    with pytest.raises(InputError, match=r"row 2: .*formula"):
        read_games(CASES_DIRECTORY / "formulas-without-values.xlsx")
