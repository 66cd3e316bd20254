"""The single steps of the package's Gibbs sampler, recovered from its sweeps."""

from functools import cache
from typing import NamedTuple

import numpy as np

from condwins.inference.draws import sample
from condwins.models.score import ScoreModel
from condwins.sampler.gibbs import compute_full_conditional
from condwins.sampler.graph import ScheduleGraph, get_cycle_signs
from condwins.season import Season


class GibbsStep(NamedTuple):
    """One update of a free cell.

    Attributes:
        probabilities: The cell's full conditional distribution, over 0, 1, 2, … runs.
        value: The value that the sampler drew from it.
        table: The table after the update.
    """

    probabilities: tuple[float, ...]
    value: int
    table: tuple[int, ...]


def record_gibbs_steps(
    season: Season, model: str | ScoreModel, sweep_count: int, seed: int
) -> list[GibbsStep]:
    """Return every update of one Gibbs chain that starts at the observed table.

    A free cell lies on only its own cycle, so its value after a sweep is the value that it drew.

    Args:
        season: A league on which the Gibbs sampler is irreducible.
        model: The model that defines the target.
        sweep_count: The number of sweeps. Each has one update for each free cell.
        seed: The seed of the chain.
    """
    draws = sample(season, model, draws=sweep_count, chains=1, seed=seed, method="gibbs", warm_up=0)
    cycles = ScheduleGraph(season).cycle_basis

    @cache
    def compute_pmf(table: tuple[int, ...], cycle_index: int) -> tuple[float, ...]:
        cycle = cycles[cycle_index]
        shifts, probabilities = compute_full_conditional(np.array(table), cycle, draws.target)
        return tuple(np.bincount(table[cycle[0]] + shifts, probabilities).tolist())

    runs = season.runs.flatten()
    steps = []
    for draw in draws.runs[0]:
        for cycle_index, cycle in enumerate(cycles):
            pmf = compute_pmf(tuple(runs.tolist()), cycle_index)
            value = int(draw[cycle[0]])
            runs[cycle] += (value - runs[cycle[0]]) * get_cycle_signs(cycle)
            steps.append(GibbsStep(pmf, value, tuple(runs.tolist())))
    return steps
