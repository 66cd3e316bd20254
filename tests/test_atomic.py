"""Every file that a command writes is replaced whole or not at all."""

import os
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

from condwins._atomic import replace_files

resource = pytest.importorskip("resource")


def run_with_size_limit(max_bytes, directory, *arguments):
    """Run Python in ``directory``. A write past ``max_bytes`` fails, as it does on a full disk."""
    return subprocess.run(
        [sys.executable, "-B", *map(str, arguments)],
        cwd=directory,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, max_bytes)),
    )


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_replace_files_changes_nothing_if_one_fails(tmp_path):
    (tmp_path / "first").write_bytes(b"old")
    with pytest.raises(FileNotFoundError) as caught:
        replace_files({tmp_path / "first": b"new", tmp_path / "absent/second": b"new"})
    assert caught.value.filename == str(tmp_path / "absent/second")
    assert read_files(tmp_path) == {"first": b"old"}


def test_replace_files_keeps_symlink_and_permissions(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.touch(0o600)
    link.symlink_to(target)
    replace_files({link: b"new"})
    assert link.is_symlink()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (b"new", 0o600)


def test_replace_files_writes_into_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    descriptor = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    replace_files({tmp_path / "pipe": b"new"})
    assert os.read(descriptor, 10) == b"new"
    os.close(descriptor)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (["analyze", files("condwins.data") / "example_league.csv", "--plot"], "plot.PNG"),
        (["reproduce", "--report"], "report.json"),
    ],
    ids=["analyze", "reproduce"],
)
def test_full_disk_keeps_previous_file(arguments, name, tmp_path):
    (tmp_path / name).write_bytes(b"old")
    process = run_with_size_limit(1_000, tmp_path, "-m", "condwins", *arguments, name)
    assert process.returncode == 2
    assert name in process.stderr.splitlines()[-1]
    assert read_files(tmp_path) == {name: b"old"}


@pytest.mark.slow
def test_full_disk_leaves_no_partial_homework(tmp_path):
    (tmp_path / "class.txt").write_text("Ada\nBo\n")
    command = "-m", "condwins", "homework", "class.txt"
    assert run_with_size_limit(1_000, tmp_path, *command).returncode == 2
    assert read_files(tmp_path / "homework") == {".gitignore": b"*\n"}
    assert run_with_size_limit(10_000_000, tmp_path, *command).returncode == 0


@pytest.mark.slow
def test_full_disk_leaves_no_partial_marks(tmp_path):
    case = Path(__file__).parent / "teaching/version_0_2/reuse"
    command = "-m", "condwins", "mark", case, "--answers", case / "answers.csv", "--out", "marks"
    assert run_with_size_limit(200, tmp_path, *command).returncode == 2
    assert read_files(tmp_path / "marks") == {".gitignore": b"*\n"}
    assert run_with_size_limit(10_000_000, tmp_path, *command).returncode == 0


def test_full_disk_stops_execution_of_submissions(tmp_path):
    script = "from condwins.teaching.execution import execute_cells; execute_cells([], [])"
    process = run_with_size_limit(0, tmp_path, "-c", script)
    assert process.stderr.splitlines()[-1].startswith("condwins.errors.InputError")


def test_full_disk_keeps_previous_data(source_directory, tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/gl2004.zip").symlink_to(source_directory / "data/retrosheet/gl2004.zip")
    (tmp_path / "data").mkdir()
    (tmp_path / "data/meetings.csv").write_bytes(b"old")
    process = run_with_size_limit(1_000, tmp_path, "-m", "condwins.retrosheet", "logs", "data")
    assert process.returncode == 2
    assert "meetings.csv" in process.stderr.splitlines()[-1]
    assert read_files(tmp_path / "data") == {"meetings.csv": b"old"}
