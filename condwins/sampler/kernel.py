"""The interface of a transition kernel, and the adapter for a user's step function."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from condwins._numerics.arrays import IntArray
from condwins.errors import InputError
from condwins.models.lookup import PairLookup
from condwins.steps import KernelOutputError, StepFunction, call_step


class ChainState(NamedTuple):
    """Everything that a chain's next draw depends on, apart from the target.

    Attributes:
        runs: The current table, shape (cell,).
        rng_state: The state of the chain's own random number generator.
        iteration: The number of draws made so far.
    """

    runs: IntArray
    rng_state: IntArray
    iteration: int = 0


class KernelInfo(NamedTuple):
    """The numbers of proposals that a kernel accepted and made."""

    accepted_count: int
    proposal_count: int


@runtime_checkable
class Kernel(Protocol):
    """A Markov transition that leaves the target distribution invariant.

    Chains on several threads share one kernel, so ``advance_chain`` must not modify it.

    Attributes:
        warm_up: The default number of initial draws to discard.
        block_size: The maximum number of draws in one call, which bounds the delay of Ctrl-C.
        max_cell_value: The largest run total that it is likely to look up.
    """

    warm_up: int
    block_size: int
    max_cell_value: int

    def advance_chain(
        self, *, state: ChainState, log_weights: PairLookup, out: IntArray
    ) -> KernelInfo:
        """Make ``len(out)`` transitions, updating the arrays of ``state`` in place.

        Args:
            state: The chain's state before the first transition.
            log_weights: The target's log weight for each pair's totals.
            out: Receives the table after each transition, shape (draw, cell).
        """
        ...


@dataclass
class StepKernel:
    """A kernel that calls ``step(runs, rng)``. A changed table counts as an accepted proposal."""

    step: StepFunction
    warm_up: int = 0
    block_size: int = 2**62
    max_cell_value: int = 0

    def advance_chain(
        self, *, state: ChainState, log_weights: PairLookup, out: IntArray
    ) -> KernelInfo:
        """See :meth:`Kernel.advance_chain`."""
        rng = np.random.default_rng(state.rng_state)
        accepted_count = 0
        with convert_output_error():
            for draw in range(len(out)):
                out[draw] = call_step(self.step, state.runs, rng)
                accepted_count += bool((out[draw] != state.runs).any())
                state.runs[:] = out[draw]
        state.rng_state[0] = rng.integers(2**63)
        return KernelInfo(accepted_count, len(out))


@contextmanager
def convert_output_error() -> Iterator[None]:
    """Raise InputError for a KernelOutputError, since ``steps`` cannot import ``errors``."""
    try:
        yield
    except KernelOutputError as error:
        raise InputError(str(error)) from None
