import io
import json
import os
import re
import subprocess
import sys
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from condwins import analyze, load_season
from condwins.cli import app, main, output

NAMES = ["=SUM(A1)", "[bold]", "$5 Dogs$", "<b>", "Águilas", "阪神"]


@pytest.fixture
def run_analyze(monkeypatch, capsys):
    def run_analyze(*arguments):
        monkeypatch.setattr(sys, "argv", ["condwins", "analyze", *map(str, arguments)])
        with pytest.raises(SystemExit) as caught:
            main()
        return caught.value.code, *capsys.readouterr()

    return run_analyze


@pytest.fixture
def file_arguments(tmp_path):
    rows = [f"{a},{b},4,2,{k % 3}" for k, (a, b) in enumerate(pairwise(NAMES))]
    path = tmp_path / "league.csv"
    path.write_text("\n".join(["Host,Away,Home Score,Away Score,Kind", *rows]), encoding="utf-8")
    return path, "--columns", "home=Host"


def count_games(csv_text):
    return pd.read_csv(io.StringIO(csv_text))["wins"].sum()


@pytest.mark.slow
def test_csv_and_json_match_result(run_analyze):
    expected = pd.concat(analyze(load_season(year), "annis").table for year in (1901, 1902))
    for output_format, read in (
        ("csv", pd.read_csv),
        ("json", lambda text: pd.DataFrame(json.load(text))),
    ):
        code, out, err = run_analyze("1901-1902", "--model", "annis", "--format", output_format)
        assert code == 0
        pd.testing.assert_frame_equal(
            read(io.StringIO(out)), expected.round(4).reset_index(drop=True)
        )
        assert "1902: " in err
        assert "R-hat" in err


@pytest.mark.slow
def test_game_log_matches_bundled_year(run_analyze, source_directory):
    sources = 2004, source_directory / "data/retrosheet/gl2004.zip"
    year, file = (
        pd.read_csv(io.StringIO(run_analyze(source, "--format", "csv")[1])) for source in sources
    )
    assert year.drop(columns=["season", "name"]).equals(file.drop(columns=["season", "name"]))


def test_names_remain_text(run_analyze, file_arguments, tmp_path):
    code, out, err = run_analyze(*file_arguments, "--plot", tmp_path / "plot.svg")
    assert code == 0
    assert all(name in out for name in NAMES)
    assert "major-league" in err
    assert "<svg" in (tmp_path / "plot.svg").read_text(encoding="utf-8")
    assert {
        row["team"] for row in json.loads(run_analyze(*file_arguments, "--format", "json")[1])
    } == set(NAMES)
    assert "league.csv,'=SUM(A1),'=SUM(A1),1," in run_analyze(*file_arguments, "--format", "csv")[1]


@pytest.mark.parametrize(
    ("options", "game_count"),
    [("--where kind=0,1", 4), ("--where kind=0,1 --where Kind=1.0,2", 2)],
)
def test_where_is_union_of_values_and_intersection_of_options(
    options, game_count, run_analyze, file_arguments
):
    _, out, _ = run_analyze(*file_arguments, *options.split(), "--format", "csv")
    assert count_games(out) == game_count


@pytest.mark.slow
def test_team_option_shows_distribution(run_analyze):
    assert "◀ actual" in run_analyze(1901, "--team", "PIT")[1]
    detail = pd.read_csv(io.StringIO(run_analyze(1901, "--team", "PIT", "--format", "csv")[1]))
    assert detail.loc[detail["observed"], "wins"].item() == 90
    assert detail["probability"].sum() == pytest.approx(1, abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("1850", "1850.*1871.*2025"),
        ("2020-2030", "2030.*1871.*2025"),
        ("2004-1998", "2004-1998.*1998-2004"),
        ("2004 --model poisson", "poisson"),
        ("2004 --mcse 0", "^mcse .*0"),
        ("2004 --seed -1", "^seed .*-1"),
        ("2004 --where a=b", "--where.*years"),
        ("2004 --plot picture.bmp", "picture.bmp.*png.*svg.*pdf"),
        ("2004 --plot nowhere/picture.png", "directory nowhere"),
        ("1901 --team Nobody", "Nobody.*1901.*PIT"),
        ("1875 --method gibbs", "1875.*tuned"),
        ("2004 --through 2004-07-11", "--through.*years"),
        ("2004 --duplicates drop", "--duplicates.*years"),
        ("missing.csv --through July", "^through .*July"),
        ("missing.csv --encoding klingon", "^encoding .*klingon"),
        ("missing.csv", "missing.csv"),
        ("missing.csv --where kind", '--where "kind"'),
        ("missing.csv --where a=1 --where a=2", r"--where.* a\b"),
    ],
)
def test_invalid_input_exits_2_with_one_message(run_analyze, arguments, message):
    code, out, err = run_analyze(*arguments.split())
    assert (code, out) == (2, "")
    assert re.search(message, err.splitlines()[-1])


def test_unattainable_mcse_exits_1_without_estimate(run_analyze):
    code, out, err = run_analyze(1901, "--mcse", 1e-7)
    assert (code, out) == (1, "")
    assert "max_draws" in err


@pytest.mark.slow
@pytest.mark.parametrize(("choice", "game_count"), [("drop", 24), ("keep", 30)])
def test_duplicates_option_decides_game_count(choice, game_count, run_analyze):
    path = Path(__file__).parents[1] / "games/cases/layouts/mirrored-repeat.csv"
    code, _, err = run_analyze(path)
    assert code == 2
    assert "--duplicates drop" in err
    _, out, _ = run_analyze(path, "--duplicates", choice, "--mcse", 0.1, "--format", "csv")
    assert count_games(out) == game_count


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "condwins", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imported
    assert not [name for name in ("numpy", "pandas", "numba", "matplotlib") if name in imported]


def test_version_option_prints_installed_version():
    process = CliRunner().invoke(app, ["--version"])
    assert (process.exit_code, process.stdout) == (0, f"condwins {version('condwins')}\n")


def test_remedy_is_printed_as_flags(run_analyze, tmp_path):
    path = tmp_path / "league.csv"
    path.write_text('home,away,hruns,vruns,type\nA,B,2,1,"x, y"\nB,C,3,1,"x, y"\nA,C,4,1,Final\n')
    code, _, err = run_analyze(path)
    assert code == 2
    assert "--where 'type=x\\, y'" in err
    assert count_games(run_analyze(path, "--where", "type=x\\, y", "--format", "csv")[1]) == 2


def test_through_and_encoding_are_passed_to_reader(run_analyze, tmp_path):
    path = tmp_path / "league.csv"
    rows = "date,home,away,hruns,vruns\n2024-07-14,Спартак,B,2,1\n2024-07-15,B,C,3,1\n"
    path.write_text(rows, encoding="cp1251")
    out = run_analyze(path, "--through", "2024-07-14", "--encoding", "cp1251", "--format", "csv")[1]
    assert set(pd.read_csv(io.StringIO(out))["team"]) == {"Спартак", "B"}


def test_team_option_skips_seasons_without_team(run_analyze):
    code, out, err = run_analyze("2004-2005", "--team", "Expos", "--mcse", 0.1, "--format", "csv")
    assert (code, set(pd.read_csv(io.StringIO(out))["season"])) == (0, {2004})
    assert re.search('"Expos".*2005', err)


@pytest.mark.slow
@pytest.mark.parametrize(("width", "has_wins"), [(30, False), (40, True), (60, True)])
def test_narrow_terminal_drops_whole_columns(width, has_wins, run_analyze, monkeypatch):
    monkeypatch.setattr(output, "get_output_width", lambda: width)
    _, out, err = run_analyze(2004, "--mcse", 0.1)
    (yankees,) = (line for line in out.splitlines() if line.startswith("New York Yankees "))
    assert max(map(len, out.splitlines())) <= width
    assert ("101" in yankees.split()) == has_wins
    assert "Excess" in out
    assert "Pythag" not in out
    assert "Pythag" in err


@pytest.mark.slow
def test_failed_plot_keeps_other_results(run_analyze, tmp_path):
    (tmp_path / "plot_1901.svg").mkdir()
    code, out, err = run_analyze("1901-1902", "--mcse", 0.1, "--plot", tmp_path / "plot.svg")
    assert code == 2
    assert "1901, " in out
    assert "1902, " in out
    assert (tmp_path / "plot_1902.svg").is_file()
    assert str(tmp_path / "plot_1901.svg") in err.splitlines()[-1]


@pytest.mark.slow
def test_convergence_error_keeps_other_seasons(run_analyze, monkeypatch):
    def analyze_season(season, *arguments, **options):
        mcse = 1e-7 if season.label == 1902 else 0.1
        return analyze(season, *arguments, **options | {"mcse": mcse})

    monkeypatch.setattr("condwins.inference.analysis.analyze", analyze_season)
    code, out, err = run_analyze("1901-1903", "--format", "csv")
    assert (code, set(pd.read_csv(io.StringIO(out))["season"])) == (1, {1901, 1903})
    assert re.search("1902.*max_draws", err.splitlines()[-1])


def test_internal_value_error_is_not_reported_as_input_error(run_analyze, monkeypatch):
    monkeypatch.setattr(
        "condwins.inference.analysis.analyze", lambda *arguments, **options: int("bug")
    )
    with pytest.raises(ValueError, match="bug"):
        run_analyze(1901)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no EPIPE")
def test_closed_pipe_prints_no_error(file_arguments):
    read_end, write_end = os.pipe()
    os.close(read_end)
    command = [sys.executable, "-m", "condwins", "analyze", *file_arguments]
    with os.fdopen(write_end) as pipe:
        process = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, text=True)
    assert (process.returncode, process.stderr) == (1, "")


def test_saddlepoint_records_have_approximation_error_and_no_mcse(run_analyze):
    code, stdout, stderr = run_analyze("1961-1962", "--method", "saddlepoint", "--format", "json")
    records = json.loads(stdout, parse_constant=pytest.fail)
    assert (code, len(records)) == (0, 38)
    assert all(record["mcse"] is None and record["approximation_error"] > 0 for record in records)
    assert stderr.count("Saddlepoint expansion") == 2


def test_saddlepoint_failure_exits_with_advice_to_sample(run_analyze):
    path = Path(__file__).parents[1] / "inference/cases/barrier-a.csv"
    code, stdout, stderr = run_analyze(path, "--method", "saddlepoint")
    assert (code, stdout) == (2, "")
    assert "Sample instead" in stderr
