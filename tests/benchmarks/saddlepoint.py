"""The saddlepoint method against the default sampler: its time, and its error."""

import os
from functools import partial
from pathlib import Path

import numpy as np
from measurement import measure_calls, measure_python, print_header, print_row

import condwins

MODELS = ("calibrated", "annis")
TIMED_YEARS = (1998, 2009, 2016, 2025)
# Short seasons, extremes of scoring and of inequality, and three ordinary seasons.
COMPARED_YEARS = (1901, 1908, 1916, 1918, 1930, 1942, 1968, 1981, 1994, 2003, 2020, 2024)


def benchmark_saddlepoint():
    print_header("Task", "Default, seconds", "Saddlepoint, seconds", "Ratio")
    for year in TIMED_YEARS:
        for model in MODELS:
            analyze = partial(condwins.analyze, condwins.load_season(year), model)
            tasks = analyze, partial(analyze, method="saddlepoint")
            measure_calls(*tasks, repeat_count=1)
            print_times(f"`analyze`: {year}, {model}", *measure_calls(*tasks))
    for path in map(Path, os.environ.get("COLLEGE", "").split()):
        analyze = partial(condwins.analyze, condwins.read_games(path))
        tasks = analyze, partial(analyze, method="saddlepoint")
        print_times(f"`analyze`: {path.name}", *measure_calls(*tasks, repeat_count=1))
    for words in "analyze 2004", "analyze 1871-2025", "managers":
        command = "-m", "condwins", *words.split()
        runs = measure_python(*command), measure_python(*command, "--method=saddlepoint")
        print_times(f"`condwins {words}`", *(run.seconds for run in runs))


def print_times(label, default_seconds, seconds):
    print_row(label, f"{default_seconds:.2f}", f"{seconds:.3f}", f"{default_seconds / seconds:.1f}")


def benchmark_accuracy():
    columns = ["expected_wins", "sd_wins", "percentile"]
    print_header("Season", "Model", *(f"`{column}`" for column in columns))
    for year in COMPARED_YEARS:
        season = condwins.load_season(year)
        for model in MODELS:
            chain = condwins.analyze(season, model, mcse=0.002).table[columns]
            expansion = condwins.analyze(season, model, method="saddlepoint").table[columns]
            print_row(year, model, *map("{:.4f}".format, np.abs(expansion - chain).max()))
