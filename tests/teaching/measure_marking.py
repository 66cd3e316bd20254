"""Mark correct and faulty work on 60 leagues: python tests/teaching/measure_marking.py"""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from solver import BUGS, Solver

from notebooks import SOLUTIONS, fill_notebook, insert_solution, read_sections, run_notebook

STUDENT_COUNT = 60


def run_command(directory, *arguments):
    """Run condwins in ``directory``, and return its duration in seconds."""
    start = time.perf_counter()
    command = [Path(sys.executable).with_name("condwins"), *arguments]
    subprocess.run(command, cwd=directory, check=True, capture_output=True)
    return time.perf_counter() - start


def solve_homework(path, style, seed):
    """Return the notebook as solved in ``style`` by a real kernel, and with each bug."""
    text = path.read_text(encoding="utf-8")
    notebooks = {"correct": run_notebook(insert_solution(text, read_sections(style), seed))}
    solver = Solver(text)
    exact = solver.compute_exact_answers()
    for bug in BUGS:
        # Only the estimates of the target may reveal the bug.
        estimates = solver.run_sampler(bug, seed) | {"acceptance_rate": exact["acceptance_rate"]}
        notebooks[bug] = fill_notebook(text, exact | estimates)
    return notebooks


def measure_marking(directory):
    (directory / "class.txt").write_text("".join(f"Pupil {n}\n" for n in range(STUDENT_COUNT)))
    print(f"homework: {run_command(directory, 'homework', 'class.txt', '--seed', '1'):.1f} s")
    paths = sorted(directory.glob("homework/students/*.ipynb"))
    with ProcessPoolExecutor() as executor:
        solved = list(executor.map(solve_homework, paths, cycle(SOLUTIONS), range(len(paths))))
    for label in "correct", *BUGS:
        (directory / label).mkdir()
        for path, notebooks in zip(paths, solved, strict=True):
            (directory / label / path.name).write_text(notebooks[label], encoding="utf-8")
        seconds = run_command(directory, "mark", label, "--out", f"marks-{label}")
        marks = pd.read_csv(directory / f"marks-{label}/marks.csv")
        full_count = (marks["total"] == marks["out_of"]).sum()
        print(f"{label}: full marks in {full_count} of {len(marks)}; marked in {seconds:.1f} s")
        if label == "correct":
            print(f"  remarks: {marks['remarks'].dropna().tolist()}")


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with TemporaryDirectory() as temporary_directory:
        measure_marking(Path(temporary_directory))
