import io
import json
import re

import pandas as pd
import pytest
from typer.testing import CliRunner

import condwins
from condwins.cli import app


def run_managers(*options):
    return CliRunner().invoke(app, ["managers", "--mcse", "0.1", *options], catch_exceptions=False)


@pytest.mark.slow
def test_careers_go_to_stdout_and_notes_to_stderr():
    process = run_managers("1998-1999")
    assert re.search("1998–1999.*calibrated", process.stdout.splitlines()[0])
    assert "Joe Torre" in process.stdout
    assert max(map(len, process.stdout.splitlines())) <= 80
    notes = condwins.analyze_managers([1998, 1999], mcse=0.1).notes
    assert process.stderr.splitlines() == list(notes)
    assert not any(note in process.stdout for note in notes)


@pytest.mark.slow
def test_csv_matches_analyze_managers():
    options = "--by-season --min-games 1 --model annis --seed 5 --format csv"
    printed = pd.read_csv(io.StringIO(run_managers("2010", *options.split()).stdout))
    expected = condwins.analyze_managers(
        2010, "annis", by_season=True, min_games=1, seed=5, mcse=0.1
    )
    pd.testing.assert_frame_equal(printed, expected.table, atol=1e-4, rtol=0)


@pytest.mark.slow
def test_json_and_plot_contain_names(tmp_path):
    process = run_managers("2004", "--format", "json", "--plot", str(tmp_path / "funnel.svg"))
    rows = json.loads(process.stdout)
    assert next(row["wins"] for row in rows if row["name"] == "Terry Francona") == 98
    assert max(rows, key=lambda row: row["percentile"])["name"] in (
        tmp_path / "funnel.svg"
    ).read_text(encoding="utf-8")


def test_min_games_above_every_career_prints_only_headings():
    process = run_managers("1876", "--min-games", "500")
    _, headings = process.stdout.strip().splitlines()
    assert headings.split()[:2] == ["Manager", "When"]
    assert "500 games" in process.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["2004-1998"], "2004-1998.*1998-2004"),
        (["league.csv"], "league.csv.*year"),
        (["--plot", "funnel.txt"], "funnel.txt.*png"),
        (["--min-games", "-1"], "^min_games .*-1"),
    ],
)
def test_invalid_input_raises_input_error(options, message):
    with pytest.raises(condwins.InputError, match=message):
        run_managers(*options)


@pytest.mark.slow
def test_name_option_selects_manager():
    rows = json.loads(run_managers("2004", "--name", "francona", "--format", "json").stdout)
    assert [(row["name"], row["wins"]) for row in rows] == [("Terry Francona", 98)]
