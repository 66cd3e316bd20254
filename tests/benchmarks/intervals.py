"""The coverage of the interval: estimate ± 1.96 Monte Carlo standard errors."""

import numpy as np
from leagues import ORDINARY, REDUCIBLE
from measurement import print_header, print_row

import condwins


def print_coverage(label, season, model, expected, seed_count):
    results = (
        condwins.analyze(season, model, seed=seed, enumeration=False) for seed in range(seed_count)
    )
    estimates, errors = np.array([result.table[["expected_wins", "mcse"]] for result in results]).T
    is_variable = errors.max(axis=1) > 1e-6  # Other teams have the same wins in every table.
    is_covered = abs(estimates - expected.to_numpy()[:, None]) <= 1.96 * errors
    print_row(label, model, f"{seed_count:,}", f"{is_covered[is_variable].mean():.1%}")


def benchmark_intervals():
    print_header("League and reference", "Model", "Seeds", "Coverage")
    for year, model in (2004, "annis"), (1975, "calibrated"):
        season = condwins.load_season(year)
        expected = condwins.analyze(season, model, seed=10**6, mcse=0.001).table["expected_wins"]
        print_coverage(f"{year}; a run with `mcse=0.001`", season, model, expected, 100)
    for label, season in ("Four teams", ORDINARY), ("Four teams with a barrier", REDUCIBLE):
        expected = condwins.enumerate_tables(season, "annis").expected_wins
        print_coverage(f"{label}; enumeration", season, "annis", expected, 400)
