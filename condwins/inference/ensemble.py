"""Several chains of one factor, run in parallel and reduced to running statistics."""

from functools import partial

import numpy as np

from condwins._numerics.arrays import FloatArray
from condwins._numerics.threads import map_in_parallel
from condwins.inference.coverage import CoverageCheck
from condwins.models.wins import WinMixture
from condwins.sampler.chain import Chain
from condwins.sampler.diagnostics import BatchMeans
from condwins.sampler.kernel import Kernel

# A team's win distribution uses only some draws. Its convolution costs games², and the more games
# it has, the less the distribution depends on the table.
SQUARED_GAMES_PER_THINNING_STEP, MAX_THINNING_INTERVAL = 400, 64
# The interval also grows with the draws that the slowest team needs for a unit error.
DRAWS_PER_THINNING_STEP = 3


class ChainEnsemble:
    """Chains whose memory does not grow with their length.

    Args:
        chains: Chains with the same target.
        warm_up: The number of initial draws to discard from each.
        coverage: Receives the draws, until it is complete.

    Attributes:
        mixtures: Each chain's sum of win distributions.
    """

    def __init__(self, chains: list[Chain], warm_up: int, coverage: CoverageCheck) -> None:
        self.chains, self._warm_up, self._coverage = chains, warm_up, coverage
        season, model = chains[0].target.season, chains[0].target.model
        self.mixtures = [WinMixture(season, model, is_exact=False) for _ in chains]
        intervals = 1 + self.mixtures[0].team_games ** 2 // SQUARED_GAMES_PER_THINNING_STEP
        self._thinning_intervals = intervals.clip(max=MAX_THINNING_INTERVAL)
        self._thinning_factor = 0

    def set_kernel(self, kernel: Kernel) -> None:
        """Continue every chain with ``kernel``."""
        for chain in self.chains:
            chain.kernel = kernel

    def run_batches(self, batch_count: int, batch_size: int) -> BatchMeans:
        """Advance every chain, and return the new batches of each team's expected wins."""
        run_chain = partial(self._run_chain, batch_count, batch_size)
        moments = list(map_in_parallel(run_chain, range(len(self.chains))))
        means, mean_squares = np.stack(moments, axis=1)
        batches = BatchMeans.from_moments(means, mean_squares, batch_size)
        self._coverage.update_status()
        if not self._thinning_factor:
            unit_error_draws = batches.draw_count * batches.mcse.max() ** 2
            self._thinning_factor = max(1, int(unit_error_draws / DRAWS_PER_THINNING_STEP))
        return batches

    def _run_chain(self, batch_count: int, batch_size: int, index: int) -> FloatArray:
        """Return the means and mean squares of expected wins, shape (2, batch, team)."""
        chain, factor = self.chains[index], min(max(1, self._thinning_factor), batch_size)
        chain.discard_draws(self._warm_up - chain.state.iteration)
        first_iteration, intervals = chain.state.iteration, factor * self._thinning_intervals
        moments = np.zeros((2, batch_count, len(intervals)))
        for runs in chain.iterate_blocks(batch_count * batch_size):
            wins = chain.target.look_up_expected_wins(runs)
            iterations = np.arange(chain.state.iteration - len(runs), chain.state.iteration)
            batch_index = (iterations - first_iteration) // batch_size
            batches, starts = np.unique(batch_index, return_index=True)
            moments[:, batches] += np.add.reduceat([wins, wins**2], starts, axis=1)
            is_used = iterations[:, None] % intervals == 0
            self.mixtures[index].add_tables(runs, np.full(len(runs), float(factor)), is_used)
            self.mixtures[index].squared_means += factor * (wins**2 * is_used).sum(axis=0)
            self._coverage.add_draws(index, runs)
        return moments / batch_size
