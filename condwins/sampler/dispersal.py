"""Dispersed initial tables, so that R-hat can detect classes of tables that chains cannot leave."""

from collections.abc import Iterator

import numpy as np

from condwins._numerics.arrays import IntArray
from condwins.models.lookup import INFEASIBLE_LOG_PENALTY, PairLookup
from condwins.models.target import TargetDistribution
from condwins.sampler.chain import Chain
from condwins.sampler.graph import ScheduleGraph
from condwins.sampler.kernel import ChainState, Kernel, KernelInfo
lazy from condwins.sampler.search import find_feasible_table

RELAXED_DRAW_COUNT = 32
REPAIR_BLOCK_SIZE, MAX_REPAIR_BLOCK_COUNT = 16, 32


class RelaxedKernel:
    """Runs ``kernel`` on a target that allows infeasible tables, and so has no barriers."""

    def __init__(self, kernel: Kernel) -> None:
        self.warm_up = 0
        self.block_size = kernel.block_size
        self.max_cell_value = kernel.max_cell_value
        self._kernel = kernel
        self._values = np.empty(0)

    def advance_chain(
        self, *, state: ChainState, log_weights: PairLookup, out: IntArray
    ) -> KernelInfo:
        """See :meth:`Kernel.advance_chain`."""
        if self._values.shape != log_weights.values.shape:
            self._values = log_weights.values.copy()
            self._values[self._values < INFEASIBLE_LOG_PENALTY / 2] -= INFEASIBLE_LOG_PENALTY
        relaxed = log_weights._replace(values=self._values)
        return self._kernel.advance_chain(state=state, log_weights=relaxed, out=out)


def iterate_initial_states(
    graph: ScheduleGraph, kernel: Kernel, target: TargetDistribution, rng_states: IntArray
) -> Iterator[ChainState]:
    """Yield a feasible initial state for each of ``rng_states``, independent of the observed table.

    Each is a draw from the relaxed target, repaired by ``kernel`` (which accepts every move that
    removes an infeasible pair) or, failing that, by integer programming.
    """
    observed = graph.season.runs.ravel()
    relaxed_kernel = RelaxedKernel(kernel)
    # Without barriers the relaxed target is the target, and the warm-up disperses the chains.
    has_barriers = ((graph.season.games == 1) | graph.near_infeasible_pairs).any()
    for rng_state in rng_states:
        chain = Chain(relaxed_kernel, target, ChainState(observed, rng_state))
        chain.discard_draws(RELAXED_DRAW_COUNT if has_barriers else 0)
        chain.kernel = kernel
        for _ in range(MAX_REPAIR_BLOCK_COUNT):
            runs = chain.state.runs
            if target.is_feasible(runs):
                break
            chain.discard_draws(REPAIR_BLOCK_SIZE)
        else:
            repaired = find_feasible_table(graph, chain.state.runs)
            runs = observed if isinstance(repaired, str) else repaired
        yield ChainState(runs, chain.state.rng_state)
