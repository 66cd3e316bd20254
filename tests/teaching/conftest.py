import csv
from itertools import count

import pytest
from teaching.notebooks import fill_notebook
from teaching.solver import Solver

from condwins.cli.homework import homework
from condwins.cli.mark import mark


@pytest.fixture(scope="session")
def answers_path(tmp_path_factory):
    directory = tmp_path_factory.mktemp("homework")
    (directory / "class.csv").write_text("Name,ID\nAda Núñez,007\n=Bo,12\n", encoding="utf-8")
    homework(directory / "class.csv", directory, seed=1)
    return directory / "answers.csv"


@pytest.fixture(scope="session")
def handout_paths(answers_path):
    """Ada's and Bo's notebook paths."""
    return sorted(answers_path.parent.glob("students/*.ipynb"))


@pytest.fixture(scope="session")
def notebook_solver(handout_paths):
    return Solver(handout_paths[0].read_text(encoding="utf-8"))


@pytest.fixture(scope="session")
def correct_answers(notebook_solver):
    """Ada's answers, with estimates that are correct and do not equal the exact values."""
    answers = notebook_solver.compute_exact_answers()
    return answers | {name: answers[name] + 0.001 for name in answers if "sampled" in name}


@pytest.fixture(scope="session")
def solved_notebook(notebook_solver, correct_answers):
    return fill_notebook(notebook_solver.notebook, correct_answers)


@pytest.fixture
def mark_files(tmp_path, answers_path):
    """A function that adds ``files`` to the download, marks it, and returns the rows of marks."""
    output_directories = (tmp_path / f"marks{index or ''}" for index in count())

    def mark_files(files, answers=answers_path, download=tmp_path / "returned", **options):
        (tmp_path / "returned").mkdir(exist_ok=True)
        for name, content in files.items():
            path = tmp_path / "returned" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        output_directory = next(output_directories)
        mark(download, answers, output_directory, **options)
        with (output_directory / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return mark_files
