import json
import re
from functools import cache

import numpy as np
import pytest
from teaching.solver import Solver, compute_posterior_answers

import condwins
from condwins.teaching.bugs import PLANTED_BUGS
from condwins.teaching.causes import BUGS, HINTS, SLIPS
from condwins.teaching.class_list import Student
from condwins.teaching.homework import generate_homework
from condwins.teaching.league_solution import MAX_TABLES, MIN_TABLES
from condwins.teaching.mark_sheet import WRITTEN_OUT_OF
from condwins.teaching.posterior import solve_posterior
from condwins.teaching.rubric import format_rubric
from condwins.teaching.solution import TOLERANCE_Z

# Between them, these students get each of problem 9's bugs.
NAMES = ["Pupil 0", "Pupil 1", "Pupil 3", "Pupil 13"]


@cache
def get_homework(name):
    return generate_homework(Student(name), seed=1)


def get_answers(homework):
    matches = (re.fullmatch(r"q\d+_(?!.*tolerance)(.*)", column) for column in homework.answers)
    return {match[1]: homework.answers[match[0]] for match in matches if match}


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_answers_match_independent_solver(name):
    homework = get_homework(name)
    expected = Solver(homework.notebook).compute_exact_answers()
    assert get_answers(homework) == pytest.approx(expected, rel=1e-8)


@pytest.mark.slow
def test_solver_cases_cover_every_planted_bug():
    sources = {source for name in NAMES for source in Solver(get_homework(name).notebook).sources}
    assert len(sources & {bug.source for bug in PLANTED_BUGS.values()}) == 4


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_check_kernel_names_no_planted_bug(name):
    notebook = get_homework(name).notebook
    assert "check_kernel" not in notebook
    scope = {}
    for cell in json.loads(notebook)["cells"]:
        if cell["cell_type"] == "code" and "= ..." not in cell["source"]:
            exec(cell["source"], scope)
    check = condwins.check_kernel(scope["season"], scope["faulty_step"], model="annis")
    assert (check.verdict, check.likely_bug) == ("failed", None)


def test_feedback_has_text_for_every_answer_slip_and_bug():
    homework = get_homework(NAMES[0])
    prefixes = {column.partition(":")[0] for column in homework.answers if ":" in column}
    assert prefixes == {f"slip_{slip}" for slip in SLIPS} | {f"bug_{bug}" for bug in BUGS}
    assert get_answers(homework).keys() == HINTS.keys()


def test_rubric_has_item_for_each_written_mark_and_row_for_student():
    homework = get_homework(NAMES[0])
    rubric, solver = format_rubric([homework.rubric_row]), Solver(homework.notebook)
    assert len(re.findall(r"(?m)^\| \d+ \|", rubric)) == WRITTEN_OUT_OF
    millions, bug = re.search(rf"{homework.file_name}` \| (.*) million \| `(\w+)", rubric).groups()
    standard_error = homework.answers["q5_sampled_mean_tolerance"] / TOLERANCE_Z
    draw_count = 100_000 * (standard_error / 0.001) ** 2
    assert float(millions) == pytest.approx(draw_count / 1e6, abs=0.05)
    assert PLANTED_BUGS[bug].source in solver.sources


@pytest.mark.parametrize("readings", [[0.0] * 6, [4.0] * 6, [0.0, 4.0] * 3])
def test_posterior_grid_is_exact_for_extreme_readings(readings):
    expected = compute_posterior_answers(readings)
    assert solve_posterior(readings).answers == pytest.approx(expected, rel=1e-7)


@pytest.mark.slow
@pytest.mark.parametrize("readings", [[0.3, 2.9, 1.1, 3.5, 0.8, 2.2], [4.0] * 6])
def test_posterior_tolerances_match_standard_deviation_of_simulated_runs(readings):
    solution, rng = solve_posterior(readings), np.random.default_rng(1)
    chain_count, sweep_count = 1_000, 1_000
    mu, draws = np.zeros(chain_count), []
    for _ in range(100 + sweep_count):
        precision = rng.gamma(6, 1 / (2 + ((readings - mu[:, None]) ** 2).sum(axis=1) / 2))
        mu_precision = 4 + 6 * precision
        mu = rng.normal((4 + precision * sum(readings)) / mu_precision, mu_precision**-0.5)
        draws.append([mu, precision**-0.5])
    mus, sigmas = np.stack(draws[100:], axis=1)
    estimates = {"sampled_mu_sd": mus.std(axis=0, ddof=1), "sampled_sigma": sigmas.mean(axis=0)}
    for name, values in estimates.items():
        standard_error = values.std() * np.sqrt(sweep_count / 20_000)
        assert solution.tolerances[name] == pytest.approx(TOLERANCE_Z * standard_error, rel=0.09)


def test_tolerances_match_standard_deviation_of_simulated_runs():
    homework = get_homework(NAMES[0])
    solver, rng = Solver(homework.notebook), np.random.default_rng(1)
    destinations, acceptance = solver.list_proposals()
    event = solver.compute_event(solver.tables)
    # 1,000 short runs estimate the standard deviation to about 2%.
    chain_count, step_count = 1_000, 5_000
    states = rng.choice(len(destinations), chain_count, p=solver.target)
    sums = np.zeros((3, chain_count))
    for _ in range(step_count):
        moves = rng.integers(6, size=chain_count)
        accepted = rng.random(chain_count) < acceptance[states, moves]
        states = np.where(accepted, destinations[states, moves], states)
        sums += accepted, solver.runs[states], event[states]
    columns = "q5_acceptance_rate", "q5_sampled_mean", "q5_sampled_probability"
    for column, means in zip(columns, sums / step_count, strict=True):
        standard_error = means.std() * np.sqrt(step_count / 100_000)
        tolerance = homework.answers[f"{column}_tolerance"]
        assert tolerance == pytest.approx(TOLERANCE_Z * standard_error, rel=0.09)
        assert means.mean() == pytest.approx(homework.answers[column], abs=tolerance / 5)


@pytest.mark.slow
def test_answers_differ_by_student_and_seed():
    rows = [
        generate_homework(student, seed).answers
        for student in [Student("Ada"), Student("Ada", duplicate_index=1), Student("Ada", "17")]
        for seed in range(4)
    ]
    assert len({row["q2_exact_mean"] for row in rows}) == len(rows)
    assert all(MIN_TABLES <= row["q2_tables"] <= MAX_TABLES for row in rows)
