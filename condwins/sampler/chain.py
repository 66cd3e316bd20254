"""A Markov chain: a kernel, a target distribution and a state."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from condwins._numerics.arrays import IntArray
from condwins.models.lookup import PairLookup
from condwins.models.target import TargetDistribution
from condwins.sampler.kernel import ChainState, Kernel

MAX_BLOCK_ELEMENTS = 2**18


class Chain:
    """One chain, which makes its draws in blocks so that its memory does not grow.

    Args:
        kernel: The transition kernel.
        target: The distribution that ``kernel`` leaves invariant.
        state: The initial table and random number generator.
    """

    def __init__(self, kernel: Kernel, target: TargetDistribution, state: ChainState) -> None:
        self.kernel = kernel
        self.target = target
        self.state = state
        self._block_size = min(kernel.block_size, 1 + MAX_BLOCK_ELEMENTS // len(state.runs))
        self._accepted_count = self._proposal_count = 0

    @property
    def acceptance_rate(self) -> float:
        """The fraction of proposals accepted so far, or NaN if there has been none."""
        return self._accepted_count / self._proposal_count if self._proposal_count else np.nan

    def fill_draws(self, out: IntArray) -> None:
        """Write the next draws to ``out``, an int32 array of shape (draw, cell)."""
        for start in range(0, len(out), self._block_size):
            advance_block = partial(self._advance_block, out[start : start + self._block_size])
            self.target.call_with_log_weights(advance_block, self.kernel.max_cell_value)

    def iterate_blocks(self, draw_count: int) -> Iterator[IntArray]:
        """Yield the next ``draw_count`` draws, as arrays of shape (draw, cell)."""
        for start in range(0, draw_count, self._block_size):
            shape = min(self._block_size, draw_count - start), len(self.state.runs)
            block = np.empty(shape, np.int32)
            self.fill_draws(block)
            yield block

    def discard_draws(self, draw_count: int) -> None:
        """Advance by ``draw_count`` draws without keeping them, and reset the acceptance rate."""
        for _ in self.iterate_blocks(draw_count):
            pass
        self._accepted_count = self._proposal_count = 0

    def _advance_block(self, out: IntArray, log_weights: PairLookup) -> None:
        # The kernel gets copies, so a block that exceeds the look-up can be replayed.
        runs, rng_state, iteration = self.state
        state = ChainState(runs.astype(np.int32), rng_state.copy(), iteration)
        info = self.kernel.advance_chain(state=state, log_weights=log_weights, out=out)
        self.state = state._replace(iteration=iteration + len(out))
        self._accepted_count += info.accepted_count
        self._proposal_count += info.proposal_count
