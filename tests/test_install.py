"""The wheel, installed in a new environment away from the checkout."""

import csv
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.slow
def test_wheel_works_without_checkout_or_book_tools(tmp_path):
    def run_command(*command):
        completed = subprocess.run(
            command,
            cwd=tmp_path,
            env=os.environ | {"PYTHONUTF8": "1"},
            capture_output=True,
            encoding="utf-8",
        )
        assert completed.returncode == 0, completed.stdout + completed.stderr
        return completed.stdout

    # Building from a copy keeps stale build directories out of the wheel and the checkout.
    source, ignore = tmp_path / "source", shutil.ignore_patterns("__pycache__")
    for directory in "condwins", "data":
        shutil.copytree(ROOT / directory, source / directory, ignore=ignore)
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(ROOT / name, source)
    expected_files = {
        path.relative_to(source).as_posix() for path in source.glob("condwins/**/*.*")
    }
    uv = sys.executable, "-m", "uv"
    run_command(
        *uv, "build", "--wheel", "--no-build-isolation", "-p", sys.executable, "-o", ".", source
    )
    shutil.rmtree(source)

    [wheel] = tmp_path.glob("*.whl")
    assert expected_files <= set(zipfile.ZipFile(wheel).namelist())
    install = *uv, "pip", "install", "-p", "user", "-c", ROOT / "requirements.txt"
    run_command(*uv, "venv", "-p", sys.executable, "user")
    run_command(*install, wheel)
    installed = run_command(*uv, "pip", "freeze", "-p", "user").lower()
    assert "numba" in installed
    assert "sphinx" not in installed
    assert "jupyter" not in installed

    scripts = tmp_path / "user" / ("Scripts" if os.name == "nt" else "bin")
    assert "Reds" in run_command(scripts / "condwins", "reproduce", "--report", "report.json")
    assert json.loads((tmp_path / "report.json").read_bytes())
    shutil.copy(ROOT / "data/example_league.csv", tmp_path / "league.csv")
    output = run_command(scripts / "condwins", "analyze", "league.csv", "--format", "csv")
    teams = list(csv.DictReader(output.splitlines()))
    assert len(teams) > 2
    assert abs(sum(float(team["excess_wins"]) for team in teams)) < 0.01

    run_command(*install, f"{wheel}[notebooks]")
    run_command(scripts / "python", ROOT / "notebooks/12_your_own_league.py")
