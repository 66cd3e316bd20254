"""One student's homework: a generated league, a notebook of problems, and its row of answers."""

import json
from dataclasses import dataclass
from hashlib import sha256
from itertools import count
from random import Random

from condwins.teaching.answer_sheet import build_answer_row, format_file_stem
from condwins.teaching.bugs import PLANTED_BUGS
from condwins.teaching.chains import League
from condwins.teaching.class_list import Student
from condwins.teaching.league_solution import LeagueSolver
from condwins.teaching.leagues import generate_games, shuffle_items
from condwins.teaching.notebook import format_notebook
from condwins.teaching.posterior import generate_readings, solve_posterior
from condwins.teaching.problems import build_league_problems, build_posterior_problem
from condwins.teaching.rubric import format_rubric_row
from condwins.teaching.traces import simulate_traces, solve_traces

# Part of each homework's id. Increase it when a student's league or problems change, so that a
# notebook cannot be marked against another version's answers.
HOMEWORK_VERSION = 3


@dataclass(frozen=True)
class Homework:
    """The homework of one student.

    Attributes:
        file_name: The notebook's file name, which is valid on every platform.
        notebook: The notebook, as JSON.
        answers: The student's row of the answer sheet.
        rubric_row: The student's row of the rubric's table.
    """

    file_name: str
    notebook: str
    answers: dict[str, str | float]
    rubric_row: str


def generate_homework(student: Student, seed: int) -> Homework:
    """Return the homework of ``student``, which depends only on ``student.key`` and ``seed``."""
    digest = sha256(json.dumps([HOMEWORK_VERSION, seed, *student.key]).encode()).hexdigest()
    rng = Random(int(digest, 16))
    candidates = (LeagueSolver(League(generate_games(rng))) for _ in count())
    solver = next(filter(LeagueSolver.is_suitable, candidates))
    traces = simulate_traces(solver.league.chain, solver.statistics.cell, rng)
    bug_name = shuffle_items(PLANTED_BUGS, rng)[0]
    bug = PLANTED_BUGS[bug_name]
    readings = generate_readings(rng)
    problems = [*build_league_problems(solver, traces, bug), build_posterior_problem(readings)]
    solution = solver.solve_problems(bug) | solve_traces(traces) | solve_posterior(readings)

    # The id distinguishes equal names, and names that differ only outside their stems.
    homework_id = digest[:8]
    file_name = f"{format_file_stem(student.name)}-{homework_id}.ipynb".lstrip("-")
    return Homework(
        file_name,
        format_notebook(student.name, homework_id, solver.league, problems),
        build_answer_row(student, file_name, problems, solution),
        format_rubric_row(file_name, solver, solution, bug_name),
    )
