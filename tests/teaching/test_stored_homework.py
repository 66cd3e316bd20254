"""Homework in the formats of versions 0.1 and 0.2 is still marked."""

import json
from pathlib import Path

import nbformat
import pytest
from teaching.notebooks import insert_solution, read_sections, run_notebook

pytestmark = pytest.mark.slow

VERSION_0_1 = Path(__file__).with_name("version_0_1")
VERSION_0_2 = Path(__file__).with_name("version_0_2")
EXPECTED_TOTALS = json.loads((VERSION_0_2 / "expected.json").read_text())


@pytest.mark.parametrize(
    ("case", "execute"),
    [
        *((case, False) for case in EXPECTED_TOTALS),
        *((case, True) for case in ("reuse", "mcse-followup", "stale-copy", "cell-type")),
    ],
)
def test_version_0_2_case_gets_expected_total(mark_files, case, execute):
    directory = VERSION_0_2 / case
    rows = mark_files({}, directory / "answers.csv", directory / "returned", execute=execute)
    totals = {row["name"]: int(row["total"]) for row in rows if row["total"]}
    assert totals.items() >= EXPECTED_TOTALS[case].items()


def test_mark_takes_zip_as_download(mark_files):
    directory = VERSION_0_2 / "badmember"
    rows = mark_files({}, directory / "answers.csv", directory / "returned/s.zip")
    assert [(row["status"], row["total"]) for row in rows] == [
        ("unreadable", "0"),
        ("marked", "17"),
    ]


@pytest.mark.filterwarnings("ignore:Cell is missing an id")
@pytest.mark.parametrize(
    ("style", "execute", "expected"),
    [
        ("loops", False, ("marked", "17")),
        ("arrays", True, ("marked", "17")),
        # That version printed only 60 characters of two long fractions.
        ("exact", False, ("incomplete", "15")),
        ("exact", True, ("marked", "17")),
    ],
)
def test_version_0_2_natural_solution_is_marked(mark_files, style, execute, expected):
    directory = VERSION_0_2 / "reuse"
    text = next(directory.glob("returned/*")).read_text(encoding="utf-8")
    # That version's problem 9 has other bugs, so its typed answers are kept.
    notebook = run_notebook(insert_solution(text, read_sections(style)[:8], seed=1))
    _, bo = mark_files({"a": notebook}, directory / "answers.csv", execute=execute)
    assert (bo["status"], bo["total"]) == expected


@pytest.mark.parametrize(
    ("execute", "expected"),
    [(False, ["incomplete", "1", "2", "0"]), (True, ["marked", "1", "2", "1"])],
)
def test_version_0_1_notebook_runs_and_is_marked(mark_files, execute, expected):
    notebook = nbformat.read(next(VERSION_0_1.glob("*.ipynb")), as_version=4)
    count = "len(condwins.enumerate_tables(season, 'annis'))"
    notebook.cells[5].source = "weight_ratio = 8 / 35"
    notebook.cells[7].source = f"tables = {count}\nexact_mean = 2.619\ntables"
    notebook.cells[9].source = "chance_ahead = float('0.4598')"
    notebook.cells.append(nbformat.v4.new_code_cell("tables = 1000"))
    files = {"bo.ipynb": run_notebook(nbformat.writes(notebook))}
    ada, bo = mark_files(files, VERSION_0_1 / "answers.csv", execute=execute)
    assert (ada["status"], bo["out_of"]) == ("missing", "9")
    assert [bo[column] for column in ("status", "q1", "q2", "q3")] == expected
    assert ("chance_ahead" in bo["remarks"]) != execute


def test_notebook_of_another_version_is_not_matched_by_name(mark_files):
    notebook = next(VERSION_0_1.glob("*.ipynb")).read_text().replace("Bo Li", "=Bo")
    rows = mark_files({"bo.ipynb": notebook})
    assert [row["status"] for row in rows] == ["missing", "missing", "unmatched"]
