import json
import re
import shutil
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from condwins import InputError, mlb, paper
from condwins.cli import app
from condwins.models.expansion import expand_wins
from condwins.paper import record

DATA_DIRECTORY = Path(__file__).parents[2] / "data"


def run_reproduce(*options):
    return CliRunner().invoke(app, ["reproduce", *map(str, options)])


def find_entry(report, table, method, team):
    (entry,) = (
        entry
        for entry in report["entries"]
        if (entry["table"], entry["method"], entry["team"]) == (table, method, team)
    )
    return entry


@pytest.fixture
def data_copy(tmp_path, monkeypatch):
    """A copy of data/ that the package reads instead of its own."""
    directory = shutil.copytree(DATA_DIRECTORY, tmp_path / "data")
    for module in mlb, record:
        monkeypatch.setattr(module, "files", lambda package: directory)
    mlb._read_cached.cache_clear()
    yield directory
    mlb._read_cached.cache_clear()


@pytest.mark.slow
def test_reproduce_prints_and_records_every_entry(data_copy, tmp_path, monkeypatch):
    read_names, read_csv = set(), pd.read_csv

    def record_read(file, **options):
        read_names.add(Path(file.name).name)
        return read_csv(file, **options)

    monkeypatch.setattr(pd, "read_csv", record_read)
    run = run_reproduce("--seed", 2, "--report", tmp_path / "report.json")
    assert run.exit_code == 0, run.output
    assert len(re.findall(r"^Table \d, ", run.stdout, re.MULTILINE)) == 7
    assert re.search(r"2004 Yankees +\+11.57 +\+11.57 +1 +yes", run.stdout)
    assert re.search(r"1998 Royals +\+13.78 +\+13.8\d +0.00\d +\+13.83 +2 +yes", run.stdout)
    assert re.search(r"Marlins +5 +4= +4 +7\d +4–5 +yes", run.stdout)
    assert re.fullmatch(r"Reproduced\D+50\D+", run.stdout.splitlines()[-1])
    assert max(map(len, run.stdout.splitlines())) <= 80

    text = (tmp_path / "report.json").read_text(encoding="utf-8")
    report = json.loads(text, parse_constant=pytest.fail)  # NaN is not valid JSON.
    assert (report["reproduced"], report["seed"], report["agreeing_count"]) == (True, 2, 50)
    assert len(report["entries"]) == report["entry_count"] == 50
    for entry in report["entries"]:
        assert {"published", "computed", "tolerance", "agrees"} <= entry.keys()
        assert (entry["mcse"] is None) == (entry["method"] != "conditional")
    assert report["saddlepoint_agrees"]
    assert f"{report['saddlepoint_max_difference']:.3f} wins" in run.stdout
    royals = find_entry(report, 1, "conditional", "KCA")
    assert (royals["published"], royals["tolerance"]) == (13.78, 0.1)
    assert f"{royals['computed']:+.2f}" in run.stdout
    assert abs(royals["saddlepoint"] - royals["computed"]) < 0.04
    assert 0 < royals["approximation_error"] < 0.02
    marlins = find_entry(report, 3, "conditional", "FLO")
    assert (marlins["published"], marlins["computed"], marlins["tied"]) == (5, 4, True)
    for name in "condwins", "numba", "numpy", "pandas", "scipy":
        assert report["versions"][name] == version(name)
    assert report["platform"]
    assert report["sha256"] == {
        name: sha256((DATA_DIRECTORY / name).read_bytes()).hexdigest() for name in read_names
    }


@pytest.mark.slow
def test_reproduce_detects_one_extra_run_in_data(data_copy, tmp_path):
    path = data_copy / "meetings.csv"
    meetings = pd.read_csv(path, keep_default_na=False)
    index = meetings.query("season == 2004 and team == 'BOS' and opponent == 'NYA'").index[0]
    meetings.loc[index, "runs_allowed"] += 1
    meetings.to_csv(path, index=False)

    run = run_reproduce("--report", tmp_path / "report.json")
    assert run.exit_code == 1
    assert re.search(r"2004 Yankees +\+11.57 +\+11.48 +1 +NO", run.stdout)
    report = json.loads((tmp_path / "report.json").read_text(encoding="utf-8"))
    assert not report["reproduced"]
    assert f"{50 - report['agreeing_count']} of 50" in run.stdout.splitlines()[-1]
    assert not find_entry(report, 1, "pythagorean", "NYA")["agrees"]
    assert report["sha256"]["meetings.csv"] == sha256(path.read_bytes()).hexdigest()


@pytest.mark.slow
def test_reproduce_fails_if_expansion_disagrees_with_chain(tmp_path, monkeypatch):
    def expand_without_correction(*arguments):
        return expand_wins(*arguments)._replace(correction=0)

    monkeypatch.setattr("condwins.models.expansion.expand_wins", expand_without_correction)
    run = run_reproduce("--report", tmp_path / "report.json")
    report = json.loads((tmp_path / "report.json").read_text(encoding="utf-8"))
    assert run.exit_code == 1
    assert report["agreeing_count"] == 50
    assert not report["reproduced"]
    assert not report["saddlepoint_agrees"]


@pytest.mark.parametrize(
    ("name", "message"), [(".", "file name"), ("missing/report.json", "directory .*missing")]
)
def test_reproduce_rejects_report_path_before_sampling(name, message, tmp_path, monkeypatch):
    monkeypatch.setattr(paper, "run_study", pytest.fail)
    run = run_reproduce("--report", tmp_path / name)
    assert isinstance(run.exception, InputError)
    assert re.match(f"--report .*{message}", str(run.exception))


def test_reproduce_rejects_negative_seed():
    run = run_reproduce("--seed", -1)
    assert isinstance(run.exception, InputError)
    assert re.match("seed .*-1", str(run.exception))
