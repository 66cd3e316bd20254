import csv
import json
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from condwins.cli import main

UNUSUAL_NAMES = [
    "=1+1",
    "../a/b",
    "山田 太郎",
    "Zoë O'Neil",
    "zoë o'neil",
    "CON",
    "<b>$x$\\",
    "?",
    "é" * 300,
]


@pytest.fixture
def run_homework(tmp_path, monkeypatch, capsys):
    """A function that runs the command on ``names``, and returns its exit code and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")

    def run_homework(names, *options):
        if names is not None:
            (tmp_path / "class.txt").write_text("\n".join(names), encoding="utf-8")
        monkeypatch.setattr(sys, "argv", ["condwins", "homework", "class.txt", *options])
        with pytest.raises(SystemExit) as exit_info:
            main()
        return exit_info.value.code, capsys.readouterr().err

    return run_homework


def read_answers(directory):
    with (directory / "answers.csv").open(encoding="utf-8-sig", newline="") as sheet:
        return list(csv.DictReader(sheet))


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.rglob("*") if path.suffix}


@pytest.mark.slow
def test_homework_writes_file_and_row_for_any_name(run_homework, tmp_path):
    assert run_homework(UNUSUAL_NAMES)[0] == 0
    rows, student_files = (
        read_answers(tmp_path / "homework"),
        read_files(tmp_path / "homework/students"),
    )
    assert [row["name"] for row in rows] == ["'=1+1", *UNUSUAL_NAMES[1:]]
    assert {row["file"] for row in rows} == set(student_files)
    assert len({name.casefold() for name in student_files}) == len(UNUSUAL_NAMES)
    assert len(read_files(tmp_path)) == len(UNUSUAL_NAMES) + 4
    for name, row in zip(UNUSUAL_NAMES, rows, strict=True):
        notebook = json.loads(student_files[row["file"]])
        nbformat.validate(notebook)
        assert f"student = {name!r}" in notebook["cells"][1]["source"]
        assert row["q2_exact_mean"].encode() not in student_files[row["file"]]


@pytest.mark.slow
def test_notebook_runs_and_matches_answer_sheet(run_homework, tmp_path):
    run_homework(["<b>$x$\\ 山田"])
    (row,) = read_answers(tmp_path / "homework")
    notebook = nbformat.read(tmp_path / "homework/students" / row["file"], as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell("len(condwins.enumerate_tables(season))"))
    NotebookClient(notebook, timeout=300).execute()
    assert notebook.cells[-1].outputs[0].data["text/plain"] == row["q2_tables"]


@pytest.mark.slow
def test_recorded_seed_repeats_leagues_and_default_seed_does_not(run_homework, tmp_path):
    run_homework(["Ada", "Bo"], "--out", "first")
    seed = (tmp_path / "first/seed.txt").read_text().strip()
    run_homework(["Cy", "Bo", "Ada", "Bo"], "--out", "later", "--seed", seed)
    run_homework(["Ada", "Bo"], "--out", "other")
    first, later, other = (tmp_path / name for name in ("first", "later", "other"))
    assert read_files(first / "students").items() < read_files(later / "students").items()
    assert read_answers(first) == read_answers(later)[2:0:-1]
    rows = read_answers(later) + read_answers(other)
    assert len({(row["q2_exact_mean"], row["q7_ess"]) for row in rows}) == 6
    assert not any(seed.encode() in text for text in read_files(first / "students").values())


@pytest.mark.slow
def test_columns_option_selects_names_and_ids(run_homework, tmp_path):
    rows = ["Nummer,Voornaam,Achternaam", "17,Ines,Quill"]
    assert run_homework(rows)[0] == 2
    assert run_homework(rows, "--columns", "name=Voornaam+Achternaam,id=Nummer")[0] == 0
    (row,) = read_answers(tmp_path / "homework")
    assert (row["name"], row["id"]) == ("Ines Quill", "17")


@pytest.mark.slow
def test_homework_never_overwrites_file(run_homework, tmp_path):
    run_homework(["Ada"])
    assert run_homework(["Ada"])[0] == 0
    before = read_files(tmp_path / "homework")
    code, message = run_homework(["Ada", "Bo"])
    assert code == 2
    assert "answers.csv" in message
    assert f"--seed {before['seed.txt'].decode().strip()}" in message
    assert read_files(tmp_path / "homework") == before

    (notebook,) = (tmp_path / "homework/students").iterdir()
    notebook.write_text("Ada's work")
    assert run_homework(["Ada"])[0] == 2
    assert notebook.read_text() == "Ada's work"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "options", "expected_message"),
    [
        (None, [], "class.txt: No such file"),
        ([], [], "no names"),
        (["Ada"], ["--out", "class.txt"], "--out"),
    ],
)
def test_invalid_input_exits_2_and_writes_nothing(
    run_homework, tmp_path, names, options, expected_message
):
    code, message = run_homework(names, *options)
    assert code == 2
    assert expected_message in message
    assert set(read_files(tmp_path)) <= {"class.txt"}


def test_help_imports_no_large_library():
    script = "import sys, condwins.cli.homework; assert not {'pandas', 'numba'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.slow
@pytest.mark.parametrize("output_directory", ["homework", "term/week3", "."])
@pytest.mark.parametrize("gitignore", ["", "*.log"])
def test_git_ignores_answers_and_nothing_else(run_homework, tmp_path, output_directory, gitignore):
    subprocess.run(["git", "init", "--quiet"], check=True)
    if gitignore:
        (tmp_path / ".gitignore").write_text(gitignore)
        (tmp_path / "debug.log").touch()
    assert run_homework(["Ada"], "--out", output_directory)[0] == 0
    untracked = subprocess.check_output(["git", "ls-files", "--others", "--exclude-standard"])
    assert set(untracked.split()) - {b".gitignore"} == {b"class.txt"}
