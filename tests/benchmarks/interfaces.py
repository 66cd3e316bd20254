"""Each feature's time through the API, the command line and a notebook."""

from pathlib import Path
from tempfile import TemporaryDirectory

import matplotlib.pyplot as plt
import numpy as np
from leagues import ORDINARY, RING, simulate_games
from measurement import measure_calls, measure_python, print_header, print_row

import condwins

ROOT = Path(__file__).parents[2]


def benchmark_api():
    print_header("In a warm process", "Seconds")
    season, games = condwins.load_season(2004), simulate_games(30, 162)
    result, draws = condwins.analyze(season), condwins.sample(season)
    exact = condwins.enumerate_tables(RING, "annis")
    cumulative = exact.probability.cumsum()

    def step(runs, rng):
        return exact.runs[np.searchsorted(cumulative, rng.random() * cumulative[-1])]

    with TemporaryDirectory() as name:
        directory = Path(name)
        games.to_csv(directory / "games.csv", index=False)
        games.to_excel(directory / "games.xlsx", index=False)
        for label, task in {
            "`read_games`: 2,430 games, CSV": lambda: condwins.read_games(directory / "games.csv"),
            "`read_games`: the same as xlsx": lambda: condwins.read_games(directory / "games.xlsx"),
            "`analyze`: four teams": lambda: condwins.analyze(ORDINARY),
            "`analyze`: 2004": lambda: condwins.analyze(season),
            "`sample`: 2004": lambda: condwins.sample(season),
            "`Draws.expected_wins`: those draws": draws.expected_wins,
            "`Draws.to_arviz`: those draws": draws.to_arviz,
            "`sample`: a step function, three teams": lambda: condwins.sample(RING, method=step),
            "`check_kernel`: that step function": lambda: condwins.check_kernel(RING, step),
            "`Result.plot`, saved as PNG": lambda: result.plot().savefig(directory / "plot.png"),
        }.items():
            task()
            print_row(label, f"{measure_calls(task, repeat_count=3)[0]:.3f}")
    plt.close("all")


def benchmark_commands():
    print_header("As a whole process", "Seconds", "Peak MB")
    with TemporaryDirectory() as directory:
        Path(directory, "class.txt").write_text("".join(f"Student {k}\n" for k in range(60)))
        for words in (
            "--help",
            "analyze 2004",
            "reproduce --report report.json",
            "managers --name Bochy",
            "homework class.txt",
            "mark homework/students --answers homework/answers.csv",
        ):
            seconds, peak, _ = measure_python("-m", "condwins", *words.split(), cwd=directory)
            print_row(f"`condwins {words}`", f"{seconds:.1f}", f"{peak:.0f}")
        command = "-m", "condwins", "analyze", "2004"
        seconds, peak, _ = measure_python(*command, NUMBA_CACHE_DIR=Path(directory, "cache"))
        print_row("`condwins analyze 2004`, with compilation", f"{seconds:.1f}", f"{peak:.0f}")


def benchmark_notebooks():
    print_header("Chapter, in a new kernel", "Seconds")
    for notebook in sorted(ROOT.glob("notebooks/*.ipynb")):
        with TemporaryDirectory() as directory:
            run = measure_python("-m", "jupyter", "execute", notebook.copy_into(directory))
        print_row(notebook.stem, f"{run.seconds:.0f}")
