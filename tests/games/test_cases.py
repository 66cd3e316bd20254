"""Invented files, one for each way in which real files have been misread."""

import json
from pathlib import Path

import pytest

from condwins.cli.options import format_flag, parse_columns
from condwins.errors import InputError
from condwins.games import ReadError, read_games

CASES_DIRECTORY = Path(__file__).parent / "cases"
CASES = json.loads((CASES_DIRECTORY / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_case_has_expected_outcome(case, read_records):
    path, columns = CASES_DIRECTORY / case["file"], parse_columns(case["args"][1:])
    if "standings" in case:
        expected = {team: tuple(record) for team, record in case["standings"].items()}
        assert read_records(path) == expected
    elif "note_mentions" in case:
        assert any(case["note_mentions"] in note for note in read_games(path).notes)
    elif case.get("may_read") and path.suffix == ".csv":
        assert read_games(path).games.sum() == 12
    else:
        with pytest.raises(InputError) as caught:
            read_games(path, columns=columns)
        error = caught.value
        message = error.format_message(format_flag) if isinstance(error, ReadError) else str(error)
        assert case["refusal_mentions"] in message


@pytest.mark.parametrize(
    ("name", "expected_text"),
    [
        ("statsapi-suspended.csv", "1 resumed game"),
        ("statsapi-live.csv", "4 teams.\n5 unfinished games were left out."),
        ("baseballr-schedule.csv", "4 teams.\n1 unfinished game was left out."),
        ("czech-cp1250.csv", "(windows-1250)"),
        ("gameinfo-tiebreaker.csv", '"gametype" as type'),
    ],
)
def test_public_layout_needs_no_option(name, expected_text, read_notes):
    notes = read_notes(CASES_DIRECTORY / name)
    assert "Found 24 decided games" in notes
    assert expected_text in notes


LAYOUTS_DIRECTORY = CASES_DIRECTORY / "layouts"
LAYOUTS = json.loads((LAYOUTS_DIRECTORY / "expected.json").read_text(encoding="utf-8"))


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
    expected = {team: tuple(record) for team, record in LAYOUTS[name]["standings"].items()}
    assert read_records(LAYOUTS_DIRECTORY / name, **options) == expected


@pytest.mark.parametrize("name", ["mirrored-repeat.csv", "a-score.csv", "playoff-subtitle.csv"])
def test_ambiguous_layout_is_rejected(name):
    with pytest.raises(InputError) as caught:
        read_games(LAYOUTS_DIRECTORY / name)
    error = caught.value
    message = error.format_message(format_flag) if isinstance(error, ReadError) else str(error)
    assert LAYOUTS[name]["refusal_mentions"] in message


def test_void_games_are_excluded():
    season = read_games(LAYOUTS_DIRECTORY / "void-status.csv")
    assert season.games.sum() == LAYOUTS["void-status.csv"]["games"]


def test_two_typos_are_trimmed():
    season = read_games(LAYOUTS_DIRECTORY / "two-typos.csv")
    assert season.games.sum() - season.trimmed_totals.games.sum() == 2
    assert any(note.count(" 55, ") == 2 for note in season.notes)


def test_czech_names_are_decoded():
    season = read_games(CASES_DIRECTORY / "czech-cp1250.csv")
    assert season.teams == ("Draci", "Hroši", "Plzeň", "Třebíč")


def test_formulas_without_values_are_rejected():
    with pytest.raises(InputError, match="Open the workbook in Excel and save it"):
        read_games(CASES_DIRECTORY / "formulas-without-values.xlsx")
