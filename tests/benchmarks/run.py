"""Print the tables of book/performance.md: python tests/benchmarks/run.py [PART ...]"""

import argparse
import os
import platform
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from growth import benchmark_growth, benchmark_sparse
from interfaces import benchmark_api, benchmark_commands, benchmark_notebooks
from intervals import benchmark_intervals
from mixing import benchmark_cells, benchmark_mixing, benchmark_paper
from optimisations import benchmark_optimisations
from saddlepoint import benchmark_accuracy, benchmark_saddlepoint

DEFAULT_PARTS = {
    "mixing": benchmark_mixing,
    "cells": benchmark_cells,
    "optimisations": benchmark_optimisations,
    "saddlepoint": benchmark_saddlepoint,
    "sparse": benchmark_sparse,
    "api": benchmark_api,
    "commands": benchmark_commands,
}
PARTS = DEFAULT_PARTS | {
    "paper": benchmark_paper,
    "notebooks": benchmark_notebooks,
    "accuracy": benchmark_accuracy,
    "growth": benchmark_growth,
    "intervals": benchmark_intervals,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Run the benchmarks. The machine should be idle.")
    parser.add_argument("parts", nargs="*", choices=PARTS, help=f"default: {[*DEFAULT_PARTS]}")
    parts = parser.parse_args().parts or DEFAULT_PARTS
    print(
        f"Python {platform.python_version()}, {platform.machine()}, {os.process_cpu_count()} cores"
    )
    for part in parts:
        PARTS[part]()
