import ast
import json
import re

import pytest
from teaching.notebooks import SOLUTIONS, build_cell, fill_notebook, insert_solution, read_sections

from condwins.teaching.similarity import MAX_SHARING_STUDENTS, find_similar_code
from condwins.teaching.submissions import Cell


def disguise_code(source):
    """Return ``source`` with other variable names and layout, and no comments."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id != "report_answers":
            node.id = f"my_{node.id}"
    return ast.unparse(tree)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["{bo}", "Bo_4411_assignsubmission_file/{ada}", "bo_12_77_{ada}", "bo.ipynb"]
)
def test_renamed_copy_is_reported_and_changes_no_mark(
    mark_files, notebook_solver, solved_notebook, handout_paths, tmp_path, name
):
    name = name.format(ada=handout_paths[0].name, bo=handout_paths[1].name)
    ada, bo = mark_files(
        {handout_paths[0].name: fill_notebook(notebook_solver.notebook, {}), name: solved_notebook}
    )
    assert (ada["file"], ada["total"], bo["status"]) == (handout_paths[0].name, "0", "missing")
    assert all(f"{name} is Ada Núñez's homework" in row["remarks"] for row in (ada, bo))
    assert "versions" not in ada["remarks"]
    ada_feedback, bo_feedback = (p.read_text() for p in sorted(tmp_path.glob("marks/feedback/*")))
    assert "Bo" not in ada_feedback
    assert "Ada" not in bo_feedback


@pytest.mark.slow
def test_copy_with_edited_student_name_is_reported(mark_files, solved_notebook):
    copy = solved_notebook.replace(json.dumps("Ada Núñez")[1:-1], "=Bo")
    ada, bo = mark_files({"1.ipynb": copy, "2.ipynb": solved_notebook})
    assert (ada["file"], bo["status"]) == ("2.ipynb", "missing")
    assert "1.ipynb is Ada Núñez's homework" in bo["remarks"]


@pytest.mark.slow
def test_only_notebook_is_marked_under_another_name(mark_files, solved_notebook, handout_paths):
    ada, bo = mark_files({handout_paths[1].name: solved_notebook})
    assert (ada["total"], bo["status"]) == ("22", "missing")


@pytest.mark.slow
def test_answers_of_another_league_are_reported(mark_files, handout_paths, correct_answers):
    _, bo = mark_files({"a": fill_notebook(handout_paths[1].read_text(), correct_answers)})
    assert "those of Ada Núñez's homework" in bo["remarks"]


@pytest.mark.slow
@pytest.mark.parametrize(("copied_count", "is_reported"), [(0, False), (5, True), (10, True)])
def test_disguised_copy_of_code_is_reported(mark_files, handout_paths, copied_count, is_reported):
    original, own = read_sections("loops"), read_sections("arrays")
    copy = [*map(disguise_code, original[:copied_count]), *own[copied_count:]]
    files = {
        path.name: insert_solution(path.read_text(), sections, seed=1)
        for path, sections in zip(handout_paths, [original, copy], strict=True)
    }
    ada, bo = mark_files(files)
    assert ("matches that of =Bo" in ada["remarks"]) == is_reported
    assert ("matches that of Ada" in bo["remarks"]) == is_reported


@pytest.mark.slow
def test_code_in_cell_with_given_code_is_compared(handout_paths):
    given = [cell["source"] for cell in json.loads(handout_paths[0].read_text())["cells"]]
    given = [source for source in given if re.search(r"(?m)^(def|cycles|traces) ", source)]
    sources = [*given, *read_sections("loops")]
    notebooks = {"split": list(map(Cell, sources)), "merged": [Cell("\n".join(sources))]}
    # A student may paste the given code under other names.
    notebooks["given"] = [Cell(source) for source in [*given, given[-1].replace("faulty", "my")]]
    assert set(find_similar_code(notebooks)) == {"split", "merged"}


@pytest.mark.slow
def test_homework_from_two_unknown_accounts_is_reported(mark_files, solved_notebook):
    names = [f"HW_{account}_attempt_2027-01-08-10-00-00_a.ipynb" for account in ("an1", "wsmith")]
    assert all(
        name in mark_files(dict.fromkeys(names, solved_notebook))[0]["remarks"] for name in names
    )


def test_independent_solutions_are_not_similar():
    notebooks = {style: list(map(Cell, read_sections(style))) for style in SOLUTIONS}
    assert len(notebooks) >= 4
    assert not find_similar_code(notebooks)


@pytest.mark.parametrize("count", [MAX_SHARING_STUDENTS, MAX_SHARING_STUDENTS + 1])
def test_code_that_many_students_share_is_not_reported(count):
    notebooks = {str(index): list(map(Cell, read_sections("loops"))) for index in range(count)}
    assert bool(find_similar_code(notebooks)) == (count <= MAX_SHARING_STUDENTS)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["sampled_mean"], ["sampled_mean"]),
        (["sampled_mu_sd", "sampled_sigma"], ["sampled_mu_sd", "sampled_sigma"]),
        (["sampled_sigma"], []),
    ],
)
def test_exact_estimate_is_reported(mark_files, notebook_solver, correct_answers, names, expected):
    exact = {name: correct_answers[name] - 0.001 for name in names}
    ada, _ = mark_files({"a": fill_notebook(notebook_solver.notebook, correct_answers | exact)})
    assert ada["total"] == "22"
    assert re.findall(r"sampled_\w+", ada["remarks"]) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "is_reported"),
    [
        ("from condwins.teaching.league_solution import LeagueSolver", True),
        ("from condwins import teaching", True),
        ("from condwins.teaching import leagues, problems", True),
        ("importlib.import_module('condwins.teaching.posterior')", True),
        ("!condwins homework me.txt", True),
        ("from condwins.teaching.leagues import tiny_games", False),
        ("sys.path.append('/drive/condwins-teaching')", False),
        ("# I did not use condwins.teaching", False),
    ],
)
def test_use_of_answer_code_is_reported(mark_files, solved_notebook, tmp_path, source, is_reported):
    notebook = json.loads(solved_notebook)
    notebook["cells"].append(build_cell(source))
    ada, _ = mark_files({"a": json.dumps(notebook)})
    assert (ada["total"], bool(ada["remarks"])) == ("22", is_reported)
    assert not any("imports" in path.read_text() for path in tmp_path.glob("marks/feedback/*"))


@pytest.mark.slow
@pytest.mark.parametrize("execute", [False, True])
def test_answer_typed_after_last_run_is_reported(mark_files, notebook_solver, execute):
    notebook = fill_notebook(notebook_solver.notebook, {})
    notebook = notebook.replace("weight_ratio = compute()", "weight_ratio = 0.5")
    ada, _ = mark_files({"a": notebook}, execute=execute)
    assert "never run: weight_ratio." in ada["remarks"]
