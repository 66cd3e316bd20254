"""Rebuild ``data/meeting_times.csv``: python book/tools/meeting_times.py data"""

import argparse
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from condwins.mlb import load_season
from condwins.sampler.coupling import LAG_SWEEPS, sample_meeting_sweeps

YEARS = range(1998, 2005)
PAIR_COUNT = 39


def build_meeting_times(years: Iterable[int], pair_indices: range) -> pd.DataFrame:
    """Run coupled pairs of the paper's Gibbs sampler until they meet.

    Args:
        years: The seasons.
        pair_indices: The pairs of chains. Each is seeded by its season and its index.

    Returns:
        One row per pair: ``season``, ``pair``, ``lag``, and the lagging chain's ``sweeps``.
    """
    rows = []
    for year in years:
        season = load_season(year)
        for pair_index in pair_indices:
            rng = np.random.default_rng([year, pair_index])
            rows.append((year, pair_index, LAG_SWEEPS, sample_meeting_sweeps(season, rng)))
    return pd.DataFrame(rows, columns=["season", "pair", "lag", "sweeps"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Rebuild meeting_times.csv.")
    parser.add_argument("output_directory", type=Path)
    output_path = parser.parse_args().output_directory / "meeting_times.csv"
    meeting_times = build_meeting_times(YEARS, range(PAIR_COUNT))
    meeting_times.to_csv(output_path, index=False, lineterminator="\n")
