import io
import re
import shlex

import pandas as pd
import pytest

from condwins.cli.options import format_flag, parse_columns, parse_where
from condwins.errors import InputError
from condwins.games import read_games
from condwins.games.remedies import merge_arguments

LEAGUE = """\
Date,Home,Away,Home Score,Away Score
2024-04-01,Otters,Moles,5,3
2024-04-01,Águilas,Yetis,2,7
2024-04-02,Moles,Águilas,4,1
2024-04-02,Yetis,Otters,6,8
2024-04-13,Otters,Águilas,0,2
2024-04-13,Moles,Yetis,9,10
2024-04-14,Moles,Otters,3,1
"""
# Wins, losses, runs scored and runs allowed in LEAGUE.
RECORDS = {
    "Moles": (2, 2, 19, 17),
    "Otters": (2, 2, 14, 14),
    "Yetis": (2, 1, 23, 19),
    "Águilas": (1, 2, 5, 11),
}


@pytest.fixture
def league():
    """A small, clean file's text."""
    return LEAGUE


@pytest.fixture
def expected():
    return dict(RECORDS)


@pytest.fixture
def frame():
    """The same league as a DataFrame."""
    return pd.read_csv(io.StringIO(LEAGUE))


@pytest.fixture
def logs(frame):
    """The same league with a row for each side of each game."""
    home = frame.set_axis(["Date", "Tm", "Opp", "R", "RA"], axis="columns")
    away = frame.set_axis(["Date", "Opp", "Tm", "RA", "R"], axis="columns")
    return pd.concat([home, away], ignore_index=True)


@pytest.fixture
def write_file(tmp_path):
    def write_content(content, name="league.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_content


@pytest.fixture
def read_records():
    """Return a reader that gives each team's wins, losses, runs scored and runs allowed."""

    def read_standings(*sources, **options):
        standings = read_games(*sources, **options).standings.set_index("team")
        rows = standings[["wins", "losses", "runs_scored", "runs_allowed"]].itertuples()
        return {team: tuple(record) for team, *record in rows}

    return read_standings


@pytest.fixture
def read_notes():
    """Return a reader that gives the notes as one string."""
    return lambda *sources, **options: "\n".join(read_games(*sources, **options).notes)


@pytest.fixture
def read_exclusions():
    """Return a reader that gives the number of excluded games of each kind, from the notes."""
    pattern = re.compile(r"([\d,]+) (tied|forfeited|void|unfinished|unplayed)\b")

    def count_exclusions(*sources, **options):
        matches = filter(None, map(pattern.match, read_games(*sources, **options).notes))
        return {match[2]: int(match[1].replace(",", "")) for match in matches}

    return count_exclusions


def assert_remedy_works(error, sources, options):
    """Apply the remedy as Python data and as printed flags, and compare with the message."""
    assert not re.search("--(where|columns|encoding|through|duplicates)", str(error))
    if not getattr(error, "remedy", None):
        assert all(re.search("COLUMN|NAME", text) for text in re.findall("={.*}", str(error)))
        return
    flag_text = " ".join(format_flag(*item) for item in error.remedy.items())
    assert flag_text in error.format_message(format_flag)
    (game_count,) = re.findall(r"\d[\d,]*", error.advice)
    words = shlex.split(flag_text)
    flags = list(zip(words[::2], words[1::2], strict=True))
    parsed = {
        "where": parse_where([text for flag, text in flags if flag == "--where"]),
        "columns": parse_columns([text for flag, text in flags if flag == "--columns"]),
    }
    base_arguments = {key: options.get(key, {}) for key in parsed}
    parsed["duplicates"] = dict(flags).get("--duplicates", options.get("duplicates"))
    for remedy in error.remedy, parsed:
        season = read_games(*sources, **options | merge_arguments(base_arguments, remedy))
        assert f"{season.games.sum():,}" == game_count
        if set(remedy.get("where", {})) - {"sheet"}:
            assert any(re.search(r"\d of [\d,]+ rows", note) for note in season.notes)


@pytest.fixture(autouse=True)
def verify_remedies(request, monkeypatch):
    """Make the test module's ``read_games`` check the remedy of every error that it raises."""

    def read_and_verify_remedy(*sources, **options):
        try:
            return read_games(*sources, **options)
        except InputError as error:
            assert_remedy_works(error, sources, options)
            raise

    monkeypatch.setattr(request.module, "read_games", read_and_verify_remedy, raising=False)
