from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd
import pytest

from condwins import analyze_seasons
from condwins.paper import run_study


@pytest.fixture(scope="session")
def study():
    return run_study()


@pytest.fixture(scope="session")
def reanalyze_study(study):
    """A function that repeats the study under another model, to an MCSE of 0.02."""

    @cache
    def analyze_with_model(model):
        results = analyze_seasons(list(study.seasons.values()), model, mcse=0.02)
        return replace(study, results=dict(zip(study.seasons, results, strict=True)))

    return analyze_with_model


@pytest.fixture(scope="session")
def reference_teams():
    """The 210 team-seasons under the paper's model, from an independent implementation."""
    path = Path(__file__).parents[1] / "reference/annis_1998_2004.csv"
    return pd.read_csv(path, index_col=["season", "team"])
