import json
from pathlib import Path

import pytest
from hypothesis import settings

from condwins import Season
from condwins.sampler.kernel import ChainState

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

REFERENCE_LEAGUES = json.loads((Path(__file__).parent / "reference/small_leagues.json").read_text())


@pytest.fixture(scope="session")
def source_directory():
    """The directory of source data, which is kept beside the checkout."""
    directory = Path(__file__).parents[2] / "shared"
    if not (directory / "data").is_dir():
        pytest.skip("needs ../shared/data, the source data kept beside the checkout")
    return directory


@pytest.fixture(params=REFERENCE_LEAGUES)
def reference_league(request):
    """A small league on which some sampler is reducible, with independently computed results."""
    return Season.from_games(request.param["games"]), request.param


@pytest.fixture
def no_excursions(monkeypatch):
    """Make the tuned kernel reducible, for negative controls: leave only its fixed cycles."""
    monkeypatch.setattr("condwins.sampler.tuned.excursions.MAX_EXCURSIONS_PER_DRAW", 0)
    monkeypatch.setattr("condwins.sampler.tuned.worms.MAX_WORMS_PER_DRAW", 0)


@pytest.fixture
def no_dispersal(monkeypatch):
    """Start every chain of ``analyze`` at the observed table."""

    def iterate_observed_states(graph, kernel, target, rng_states):
        return (ChainState(graph.season.runs.ravel(), state) for state in rng_states)

    monkeypatch.setattr(
        "condwins.inference.ensemble.iterate_initial_states", iterate_observed_states
    )
