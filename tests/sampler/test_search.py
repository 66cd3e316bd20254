import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from leagues import REDUCIBLE, draw_small_league

from condwins import ScheduleGraph, TargetDistribution, enumerate_tables
from condwins._numerics.rng import spawn_rng_states
from condwins.sampler import create_kernel
from condwins.sampler.dispersal import iterate_initial_states
from condwins.sampler.search import Condition, find_feasible_table


@pytest.mark.slow
@settings(max_examples=40)
@given(draw_small_league(), st.data())
def test_search_finds_table_exactly_when_enumeration_has_one(season, data):
    fiber = enumerate_tables(season, "annis").runs
    pair = data.draw(st.integers(0, len(season.pairs) - 1))
    weights = data.draw(st.sampled_from([(1, 0), (-1, 0), (0, 1), (1, -1), (-1, 1)]))
    values = fiber[:, 2 * pair : 2 * pair + 2] @ weights
    graph, observed = ScheduleGraph(season), season.runs.ravel()
    found = find_feasible_table(graph, observed, Condition(pair, *weights, values.max()))
    assert found.tolist() in fiber[values == values.max()].tolist()
    unattainable = Condition(pair, *weights, values.max() + 1)
    assert find_feasible_table(graph, observed, unattainable) == "infeasible"


def test_initial_states_are_feasible_and_cross_barriers_without_excursions(no_excursions):
    graph, target = ScheduleGraph(REDUCIBLE), TargetDistribution(REDUCIBLE, "annis")
    kernel = create_kernel("tuned", graph, target)
    states = iterate_initial_states(graph, kernel, target, spawn_rng_states(1, 40))
    tables = {tuple(state.runs.tolist()) for state in states}
    assert tables == set(map(tuple, enumerate_tables(REDUCIBLE).runs.tolist()))
