import gzip
import json
import os
import re
import zipfile

import nbformat
import pandas as pd
import pytest
from teaching.notebooks import (
    SOLUTIONS,
    build_cell,
    fill_notebook,
    insert_solution,
    read_sections,
    run_notebook,
)
from teaching.solver import BUGS

from condwins.cli.mark import mark
from condwins.errors import InputError
from condwins.teaching import causes

pytestmark = pytest.mark.slow

# Edits of the "loops" solution. The model raises an error for a tied pair, so problem 3 skips it.
TIE_RULE_EDITS = {
    " or a + b < g or (g == 1 and a == b)": "",
    "pmf = np.convolve(pmf, model": "if table[i] + table[j] < game_counts[i // 2]: return [0]\n"
    "            if game_counts[i // 2] == 1 and table[i] == table[j]: return [0]\n"
    "            pmf = np.convolve(pmf, model",
}
NO_HALF_EDITS = {"range(tables)]) / 2": "range(tables)])", "[table]) / 2": "[table])"}


def read_feedback(tmp_path):
    return [path.read_text(encoding="utf-8") for path in sorted(tmp_path.glob("marks/feedback/*"))]


def add_cells(text, *cells):
    notebook = json.loads(text)
    notebook["cells"] += cells
    return json.dumps(notebook)


def test_mark_gives_correct_sampler_full_marks(
    mark_files, notebook_solver, correct_answers, tmp_path
):
    answers = correct_answers | notebook_solver.run_sampler(None, seed=1)
    ada, bo = mark_files({"a.ipynb": fill_notebook(notebook_solver.notebook, answers)})
    assert [ada[c] for c in ("id", "status", "total", "out_of")] == ["007", "marked", "22", "22"]
    assert ada["remarks"] == ""
    assert (bo["name"], bo["status"], bo["total"]) == ("'=Bo", "missing", "0")
    feedback = read_feedback(tmp_path)[0]
    assert feedback.startswith("Ada Núñez: 22 of 22\nFile: a.ipynb\n")
    assert feedback.count("is correct") == 22


@pytest.mark.parametrize("bug", BUGS)
def test_mark_deducts_for_bug_and_names_it(mark_files, notebook_solver, correct_answers, bug):
    answers = correct_answers | notebook_solver.run_sampler(bug, seed=1)
    answers["acceptance_rate"] = correct_answers["acceptance_rate"]
    ada, _ = mark_files({"a.ipynb": fill_notebook(notebook_solver.notebook, answers)})
    assert int(ada["q5"]) < 3
    assert causes.BUGS[bug] in ada["remarks"]


@pytest.mark.parametrize("style", SOLUTIONS)
def test_natural_solution_gets_full_marks(mark_files, notebook_solver, style):
    notebook = run_notebook(insert_solution(notebook_solver.notebook, read_sections(style), seed=1))
    for execute in False, True:
        ada, _ = mark_files({"a.ipynb": notebook}, execute=execute)
        assert (ada["status"], ada["total"], ada["remarks"]) == ("marked", "22", "")


@pytest.mark.parametrize(
    ("slip", "edits", "min_error_count"),
    [
        ("no_tie_rule", TIE_RULE_EDITS, 8),
        ("no_half", NO_HALF_EDITS, 2),
    ],
)
def test_slip_in_real_solution_costs_one_mark(
    mark_files, notebook_solver, tmp_path, slip, edits, min_error_count
):
    sections = read_sections("loops")
    for old, new in edits.items():
        assert any(old in section for section in sections)
        sections = [section.replace(old, new) for section in sections]
    ada, _ = mark_files(
        {"a": run_notebook(insert_solution(notebook_solver.notebook, sections, seed=1))}
    )
    assert ada["total"] == "21"
    assert causes.SLIPS[slip] in ada["remarks"]
    assert read_feedback(tmp_path)[0].count("; expected") >= min_error_count


@pytest.mark.parametrize("slip", causes.SLIPS)
def test_each_slip_costs_one_mark(mark_files, notebook_solver, correct_answers, answers_path, slip):
    row = pd.read_csv(answers_path).filter(regex=rf"^slip_{slip}:\w+$").iloc[0]
    values = {column.partition(":")[2]: value for column, value in row.items()}
    ada, _ = mark_files({"a": fill_notebook(notebook_solver.notebook, correct_answers | values)})
    assert ada["total"] == "21"
    assert causes.SLIPS[slip] in ada["remarks"]


def test_follow_through_credits_no_other_error(mark_files, notebook_solver, correct_answers):
    values = {name: 2 * correct_answers[name] for name in ("distance", "faulty_distance", "ess")}
    ada, _ = mark_files({"a": fill_notebook(notebook_solver.notebook, correct_answers | values)})
    assert [ada[column] for column in ("q6", "q7", "q9", "total")] == ["1", "2", "2", "20"]


@pytest.mark.parametrize(
    ("name", "convert", "expected"),
    [
        ("per_cent_unmoved", lambda value: value / 100, "a percentage is expected"),
        ("conditional_rate", lambda value: 1 / value, "reciprocal"),
        ("ess", lambda value: round(value, -1), causes.HINTS["ess"]),
        ("exact_mean", lambda value: round(value, 1), "rounded"),
    ],
)
def test_feedback_gives_likely_cause(
    mark_files, notebook_solver, correct_answers, tmp_path, name, convert, expected
):
    answers = correct_answers | {name: convert(correct_answers[name])}
    assert mark_files({"a": fill_notebook(notebook_solver.notebook, answers)})[0]["total"] == "21"
    assert expected in read_feedback(tmp_path)[0]


def test_superseded_correct_answer_is_reported(mark_files, solved_notebook):
    cell = build_cell("report_answers(ess=f())", count=99, record={"ess": 1})
    ada, _ = mark_files({"a": add_cells(solved_notebook, cell)})
    assert ada["total"] == "21"
    assert "a correct value of ess" in ada["remarks"]


def test_reported_name_ignores_case_and_unknown_name_is_reported(mark_files, solved_notebook):
    notebook = solved_notebook.replace('"ess":', '"ESS":').replace('"mcse":', '"error":')
    ada, _ = mark_files({"a": notebook})
    assert ada["total"] == "21"
    assert '"error"' in ada["remarks"]


def test_unopened_archive_beside_notebook_is_reported(mark_files, solved_notebook):
    files = {"Ada Núñez/draft": solved_notebook, "Ada Núñez/final.tgz": gzip.compress(b"")}
    assert "final.tgz was not marked" in mark_files(files)[0]["remarks"]


def test_overwritten_homework_id_falls_back_to_metadata(mark_files, solved_notebook):
    notebook = re.sub(r'(homework_id = \\")\w+', r"\g<1>12345678", solved_notebook)
    assert notebook != solved_notebook
    assert mark_files({"a": notebook})[0]["total"] == "22"


def test_adjustment_counts_and_edited_total_is_reported(mark_files, solved_notebook, tmp_path):
    mark_files({"a": solved_notebook})
    sheet = pd.read_csv(tmp_path / "marks/marks.csv").assign(adjustment=[-5, None], total=[22, 3])
    sheet.to_csv(tmp_path / "edited.csv")
    ada, bo = mark_files({}, written=tmp_path / "edited.csv")
    assert [(row["total"], row["out_of"]) for row in (ada, bo)] == [("17", "22"), ("0", "22")]
    assert ["adjustment" in row["remarks"] for row in (ada, bo)] == [False, True]


def test_computed_answer_in_markdown_is_reported_and_executed(mark_files, notebook_solver):
    source = f"tables = int({len(notebook_solver.tables)})\nreport_answers(tables=tables)"
    files = {
        "a": add_cells(
            fill_notebook(notebook_solver.notebook, {}), build_cell(source, cell_type="raw")
        )
    }
    ada, _ = mark_files(files)
    assert ada["status"] == "incomplete"
    assert "tables" in ada["remarks"]
    assert mark_files(files, execute=True)[0]["total"] == "1"


@pytest.mark.parametrize(
    "name",
    [
        "Núñez_Ada_123_assignsubmission_file/final (1).IPYNB",
        "ada_LATE_1_2.ipynb.txt",
        "ada",
        ".ada",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_mark_matches_renamed_notebook(mark_files, solved_notebook, name, encoding):
    assert mark_files({name: solved_notebook.encode(encoding)})[0]["total"] == "22"


def test_mark_reads_zip_archive(mark_files, solved_notebook, tmp_path):
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("ada/work.ipynb", solved_notebook)
        archive.writestr("__MACOSX/ada/._work.ipynb", "metadata")
    ada, _, damaged = mark_files({"all.zip": (tmp_path / "all.zip").read_bytes(), "b.zip": "PK"})
    assert (ada["file"], ada["total"]) == ("all.zip/ada/work.ipynb", "22")
    assert (damaged["file"], damaged["status"]) == ("b.zip", "unmatched")


def test_mark_takes_best_duplicate_and_lists_different_ones(
    mark_files, notebook_solver, solved_notebook, tmp_path
):
    files = {
        "a.ipynb": notebook_solver.notebook,
        "b.ipynb": solved_notebook,
        "c.ipynb": solved_notebook,
    }
    ada, _ = mark_files(files | {".ipynb_checkpoints/d.ipynb": notebook_solver.notebook})
    assert (ada["file"], ada["total"]) == ("b.ipynb", "22")
    assert ada["remarks"] == "Best of several versions; also a.ipynb."
    assert "File: b.ipynb, the best of 2 versions" in read_feedback(tmp_path)[0]


def test_file_sheet_lists_every_file(mark_files, notebook_solver, solved_notebook, tmp_path):
    expected = {
        "Ada Núñez_1_assignsubmission_file/final": (solved_notebook, "marked"),
        "Ada Núñez_1_assignsubmission_file/draft": (notebook_solver.notebook, "another version"),
        ".ipynb_checkpoints/a.ipynb": (notebook_solver.notebook, "checkpoint"),
        "bo_12_3_working.pdf": ("%PDF", "not a notebook"),
        "scan.png": (b"\x89PNG", "not a notebook"),
        "other.ipynb": ('{"cells": []}', "no single row"),
        ".DS_Store": ("", "system file"),
    }
    rows = mark_files({name: content for name, (content, _) in expected.items()})
    assert [row["status"] for row in rows] == ["marked", "unreadable", "unmatched", "unmatched"]
    outcomes = pd.read_csv(tmp_path / "marks/files.csv", index_col="file")["outcome"]
    assert set(outcomes.index) == set(expected)
    assert all(text in outcomes[name] for name, (_, text) in expected.items())


def test_mark_accepts_file_name_that_is_not_utf_8(mark_files, solved_notebook):
    assert mark_files({os.fsdecode(b"N\xfa\xf1ez.ipynb"): solved_notebook})[0]["total"] == "22"


def test_mark_is_repeatable_with_output_inside_download(solved_notebook, answers_path, tmp_path):
    (tmp_path / "a.ipynb").write_text(solved_notebook)
    for _ in range(2):
        mark(tmp_path, answers_path, tmp_path / "marks")
    assert pd.read_csv(tmp_path / "marks/files.csv")["file"].tolist() == ["a.ipynb"]


def test_mark_reports_unrun_notebook_and_counts_typed_answers(mark_files, notebook_solver):
    typed = notebook_solver.notebook.replace(
        "tables = ...", f"tables = {len(notebook_solver.tables)}"
    )
    ada, _ = mark_files({"a.ipynb": typed})
    assert (ada["status"], ada["total"]) == ("not run", "1")


def test_mark_reports_cell_error(mark_files, solved_notebook):
    notebook = json.loads(solved_notebook)
    notebook["cells"][-1]["outputs"] = [{"output_type": "error", "ename": "NameError"}]
    ada, _ = mark_files({"a.ipynb": json.dumps(notebook)})
    assert (ada["status"], ada["total"]) == ("error", "17")
    assert "NameError" in ada["remarks"]


@pytest.mark.parametrize(
    ("suffix", "content"),
    [(".ipynb", ""), (".ipynb", "[]"), (".ipynb", '{"cells": [3]}'), (".pdf", b"%PDF\xff")],
)
def test_mark_reports_unreadable_file(mark_files, handout_paths, suffix, content):
    assert mark_files({handout_paths[0].stem + suffix: content})[0]["status"] == "unreadable"


def test_mark_matches_truncated_notebook_by_content(mark_files, solved_notebook):
    assert mark_files({"a.ipynb": solved_notebook[:3000]})[0]["status"] == "unreadable"


@pytest.mark.parametrize("execute", [False, True])
def test_mark_executes_code_only_on_request(mark_files, notebook_solver, tmp_path, execute):
    notebook = json.loads(notebook_solver.notebook)
    source = f"open({str(tmp_path / 'ran')!r}, 'w'); tables = int({len(notebook_solver.tables)})"
    notebook["cells"] = [nbformat.v4.new_code_cell(source)]
    ada, _ = mark_files({"a.ipynb": json.dumps(notebook)}, execute=execute)
    assert (tmp_path / "ran").exists() == execute
    assert ada["total"] == str(int(execute))


def test_mark_never_overwrites_marks(mark_files, solved_notebook, answers_path, tmp_path):
    mark_files({})
    before = (tmp_path / "marks/marks.csv").read_bytes()
    (tmp_path / "returned/a.ipynb").write_text(solved_notebook)
    with pytest.raises(InputError, match=r"marks\.csv exists"):
        mark(tmp_path / "returned", answers_path, tmp_path / "marks")
    assert (tmp_path / "marks/marks.csv").read_bytes() == before


def test_mark_rejects_missing_directory(answers_path, tmp_path):
    with pytest.raises(InputError, match="absent"):
        mark(tmp_path / "absent", answers_path)


def test_written_marks_reach_totals_and_gradebook(
    mark_files, solved_notebook, answers_path, tmp_path
):
    mark_files({"a.ipynb": solved_notebook})
    sheet = pd.read_csv(tmp_path / "marks/marks.csv").assign(written=[7.5, None])[::-1]
    sheet.to_csv(tmp_path / "written.csv", sep=";", decimal=",", index=False)
    ada, bo = mark_files(
        {}, written=tmp_path / "written.csv", roster=answers_path.with_name("class.csv")
    )
    assert [float(row[c]) for row in (ada, bo) for c in ("total", "out_of")] == [29.5, 34, 0, 34]
    gradebook = (tmp_path / "marks1/gradebook.csv").read_text(encoding="utf-8")
    assert gradebook == "Name,ID,Homework\nAda Núñez,007,29.5\n=Bo,12,0\n"


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"written": [None, None]}, 'written is ""'),
        ({"written": [13, 0]}, 'written is "13"'),
        ({"written": ["good", 0]}, 'written is "good"'),
        ({"written": [1, 0], "written_out_of": [6, 12]}, "written_out_of differs"),
        ({"adjustment": [1, None]}, 'adjustment is "1.0"'),
        ({"written": [1, 2], "name": ["=Bo", "Ada Núñez"]}, "no row"),
    ],
)
def test_invalid_written_marks_are_rejected(
    mark_files, solved_notebook, tmp_path, columns, message
):
    mark_files({"a.ipynb": solved_notebook})
    pd.read_csv(tmp_path / "marks/marks.csv").assign(**columns).to_csv(tmp_path / "written.csv")
    with pytest.raises(InputError, match=message):
        mark_files({}, written=tmp_path / "written.csv")
