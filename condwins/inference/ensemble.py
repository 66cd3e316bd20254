"""Several chains of one factor, run in parallel and reduced to running statistics."""

from functools import partial

import numpy as np

from condwins._numerics.arrays import FloatArray, IntArray
from condwins._numerics.threads import map_in_parallel
from condwins.errors import ConvergenceFailure
from condwins.inference.coverage import CoverageCheck
from condwins.inference.estimators import Estimate
from condwins.inference.thinning import ThinnedEstimate, ThinnedMixture
from condwins.models.target import TargetDistribution
from condwins.sampler import TunedKernel, retune_kernel
from condwins.sampler.chain import Chain
from condwins.sampler.diagnostics import BatchMeans
from condwins.sampler.dispersal import iterate_initial_states
from condwins.sampler.graph import ScheduleGraph

CHAIN_COUNT = 4
MIN_BATCH_COUNT = 16  # A chain has from this many batches to twice as many.
# An outlier cell approaches its mean by about one Poisson standard deviation in a few draws.
MIN_WARM_UP, WARM_UP_PER_DEVIATION = 128, 24
# Rare transitions need a longer first run: in a small factor, and in a low-scoring one.
MIN_BATCH_ELEMENTS, LOW_SCORING_BATCH_SIZE = 2**13, 2048
# A huge factor has a shorter first run, so that an unattainable mcse is reported early.
MIN_BATCH_SIZE, DEFAULT_BATCH_SIZE, MAX_BATCH_ELEMENTS = 8, 64, 2**20
MIN_RETUNING_ELEMENTS = 2**27  # In a shorter run, retuning costs more time than it saves.
MAX_RETUNING_GAIN = 2


class ChainEnsemble:
    """Chains whose memory does not grow with their length. Creating them makes their first run.

    Args:
        graph: One factor of a schedule.
        target: The target distribution of that factor.
        rng_states: A generator for each of the ``CHAIN_COUNT`` chains.

    Attributes:
        batches: Batch means of each team's expected wins.
        draw_cost: The initial kernel's estimate of one draw's cost.
    """

    def __init__(
        self, graph: ScheduleGraph, target: TargetDistribution, rng_states: IntArray
    ) -> None:
        kernel = TunedKernel(graph, target.model)
        states = iterate_initial_states(graph, kernel, target, rng_states)
        self._graph = graph
        self._target = target
        self._chains = [Chain(kernel, target, state) for state in states]
        self._mixtures = [ThinnedMixture(graph.season, target.model) for _ in self._chains]
        self._coverage = CoverageCheck(graph, len(self._chains))
        self._warm_up = _choose_warm_up(graph)
        self._is_retuned = False
        self.draw_cost = kernel.draw_cost
        self.batches = self._run_batches(MIN_BATCH_COUNT, _choose_batch_size(graph))

    @property
    def estimate(self) -> Estimate:
        """Each team's wins, from the draws so far."""
        return ThinnedEstimate(self._graph.season, self._mixtures, self.batches)

    def find_coverage_failure(self, mcse: float) -> ConvergenceFailure | None:
        """Return a failure if the chains may have missed tables that matter to within ``mcse``."""
        draw_count = self.batches.draw_count
        is_covered = self._coverage.verify_coverage(self._chains[0], draw_count, min(mcse, 0.1))
        return None if is_covered else ConvergenceFailure("stuck")

    def extend_chains(self, required_draws: float) -> None:
        """Make half of the draws that remain of ``required_draws``, but at most double the run."""
        batch_count = self.batches.batch_count
        remaining_count = batch_count * (min(required_draws / self.batches.draw_count, 3) - 1)
        even_count = max(2, 2 * int(remaining_count / 4))
        extra_count = min(even_count, 2 * MIN_BATCH_COUNT - batch_count)
        extra_batches = self._run_batches(extra_count, self.batches.batch_size)
        self.batches = self.batches.append_batches(extra_batches)
        if self.batches.batch_count == 2 * MIN_BATCH_COUNT:
            self.batches = self.batches.merge_batches(2)

    def should_retune(self, required_draws: float, max_draws: int) -> bool:
        """Return whether new moves would save time, and might finish within ``max_draws``."""
        is_long = required_draws * self._graph.season.runs.size > MIN_RETUNING_ELEMENTS
        return is_long and not self._is_retuned and required_draws < MAX_RETUNING_GAIN * max_draws

    def retune_chains(self) -> None:
        """Give more moves to the teams with the largest errors, and discard the batches so far."""
        kernel = retune_kernel(self._graph, self._target, self.batches.mcse)
        for chain in self._chains:
            chain.kernel = kernel
        self._is_retuned = True
        self.batches = self._run_batches(MIN_BATCH_COUNT, self.batches.batch_size)

    def _run_batches(self, batch_count: int, batch_size: int) -> BatchMeans:
        run_chain = partial(self._run_chain, batch_count, batch_size)
        moments = list(map_in_parallel(run_chain, range(len(self._chains))))
        means, mean_squares = np.stack(moments, axis=1)
        self._coverage.update_status()
        return BatchMeans.from_moments(means, mean_squares, batch_size)

    def _run_chain(self, batch_count: int, batch_size: int, index: int) -> FloatArray:
        """Return the means and mean squares of expected wins, shape (2, batch, team)."""
        chain = self._chains[index]
        chain.discard_draws(self._warm_up - chain.state.iteration)
        first_iteration = chain.state.iteration
        moments = np.zeros((2, batch_count, len(self._graph.season.teams)))
        for runs in chain.iterate_blocks(batch_count * batch_size):
            wins = self._target.look_up_expected_wins(runs)
            iterations = np.arange(chain.state.iteration - len(runs), chain.state.iteration)
            batch_index = (iterations - first_iteration) // batch_size
            batches, starts = np.unique(batch_index, return_index=True)
            moments[:, batches] += np.add.reduceat([wins, wins**2], starts, axis=1)
            self._mixtures[index].add_draws(runs, wins, iterations)
            self._coverage.add_draws(index, runs)
        return moments / batch_size


def _choose_warm_up(graph: ScheduleGraph) -> int:
    deviations = np.abs(graph.season.runs.ravel() - graph.cell_means)
    standard_scores = deviations / np.sqrt(graph.cell_means + 1)
    return max(MIN_WARM_UP, int(WARM_UP_PER_DEVIATION * standard_scores.max()))


def _choose_batch_size(graph: ScheduleGraph) -> int:
    cell_count = graph.season.runs.size
    batch_size = LOW_SCORING_BATCH_SIZE if graph.is_low_scoring else DEFAULT_BATCH_SIZE
    batch_size = min(batch_size, MAX_BATCH_ELEMENTS // cell_count)
    return max(batch_size, MIN_BATCH_SIZE, MIN_BATCH_ELEMENTS // cell_count)
