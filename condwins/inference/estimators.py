"""Estimators of each team's win distribution: by enumeration, and by the paper's procedure."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from condwins._numerics.arrays import FloatArray, IntArray
from condwins._numerics.rng import spawn_rng_states
from condwins.errors import ConvergenceError, ConvergenceFailure
from condwins.models.target import TargetDistribution
from condwins.models.wins import MAX_PENDING_SERIES, WinMixture, simulate_wins
from condwins.sampler import create_kernel
from condwins.sampler.chain import Chain
from condwins.sampler.diagnostics import BatchMeans
from condwins.sampler.graph import ScheduleGraph
from condwins.sampler.kernel import ChainState
from condwins.season import Season

type Progress = Callable[[float], object]

# The paper's run length and batch size (Annis, section 3).
KEPT_SWEEPS, SEASONS_PER_TABLE, BATCH_SIZE = 5_000, 100, 50
MAX_GIBBS_R_HAT = 1.05
MIN_WEIGHT = 1e-300  # A team whose every game was tied has no weight.


@dataclass(frozen=True)
class Estimate:
    """Each team's wins in an independent subset of a season's pairs.

    Attributes:
        season: The subset.
        mixtures: One for each chain. Their sum is proportional to each team's P(wins).
        batches: Batch means of expected wins, or None if no table was sampled.
        approximation_error: A bound on each team's error, if the estimate is an expansion.
    """

    season: Season
    mixtures: Sequence[WinMixture]
    batches: BatchMeans | None = None
    approximation_error: FloatArray | None = None

    @property
    def is_exact(self) -> bool:
        """Whether the estimate is neither sampled nor expanded."""
        return self.batches is None and self.approximation_error is None

    def compute_pmfs(self) -> FloatArray:
        """Return each team's distribution, shape (team, wins), once ``mixtures`` are evaluated."""
        weights = np.sum([mixture.weights for mixture in self.mixtures], axis=0)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True).clip(MIN_WEIGHT))


def estimate_by_enumeration(
    target: TargetDistribution, fiber: IntArray, probabilities: FloatArray
) -> Estimate:
    """Return the exact distribution of wins, Σ P(table) P(wins | table).

    Args:
        target: The target distribution.
        fiber: Every feasible table, shape (table, cell).
        probabilities: Each table's probability.
    """
    mixture = WinMixture(target.season, target.model)
    block_size = 1 + MAX_PENDING_SERIES // fiber.shape[1]  # This bounds the memory.
    for start in range(0, len(fiber), block_size):
        mixture.add_tables(fiber[start:][:block_size], probabilities[start:][:block_size])
    return Estimate(target.season, [mixture])


def estimate_by_gibbs(target: TargetDistribution, seed: int, progress: Progress) -> Estimate:
    """Run the paper's procedure: one chain of 10,000 sweeps, then 100 seasons per kept table.

    Args:
        target: The target distribution.
        seed: The seed of the chain and of the simulated seasons.
        progress: Receives the completed fraction of the sweeps.
    """
    season = target.season
    kernel = create_kernel("gibbs", ScheduleGraph(season), target)
    chain_rng, simulation_rng = spawn_rng_states(seed, 2)
    chain = Chain(kernel, target, ChainState(season.runs.ravel(), chain_rng))
    sweep_count = kernel.warm_up + KEPT_SWEEPS
    blocks = []
    for block in chain.iterate_blocks(sweep_count):
        blocks.append(block)
        progress(chain.state.iteration / sweep_count)
    kept_tables = np.concatenate(blocks)[kernel.warm_up :]

    wins = simulate_wins(season, target.model, kept_tables, SEASONS_PER_TABLE, simulation_rng)
    histogram = WinMixture(season, target.model)
    np.add.at(histogram.weights, (np.arange(len(season.teams)), wins), 1)
    batches = BatchMeans.from_draws([wins.mean(axis=1)], BATCH_SIZE)
    if batches.r_hat.max() > MAX_GIBBS_R_HAT:
        failure = ConvergenceFailure("r_hat", batches.r_hat.max(), MAX_GIBBS_R_HAT)
        raise ConvergenceError(season.label, failure, KEPT_SWEEPS)
    return Estimate(season, [histogram], batches)
