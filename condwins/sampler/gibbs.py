"""The paper's Gibbs sampler (Annis, section 2), compiled. ``reference.py`` is its plain form.

The constraint cells form a spanning forest, so each free cell forms one cycle with them. A step of
size t adds t runs to the free cell, subtracts t from the next cell of its cycle, and so on. A sweep
draws the step for each cycle in turn from its full conditional distribution.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from condwins._numerics.arrays import FloatArray, IntArray
from condwins._numerics.elementary import compute_softmax
from condwins._numerics.jit import jit
from condwins._numerics.rng import draw_categorical
from condwins.models.lookup import PairLookup, add_pair_log_weights
from condwins.models.tables import convert_table, validate_feasibility
from condwins.models.target import TargetDistribution
from condwins.sampler.cycles import convert_cycle, validate_cycle
from condwins.sampler.graph import get_cycle_signs
from condwins.sampler.kernel import ChainState, KernelInfo
from condwins.season import Season

WARM_UP_SWEEPS = 5_000
CELL_UPDATES_PER_BLOCK = 2**16


class GibbsKernel:
    """A kernel whose every draw is one sweep.

    It is reducible if every step between two sets of tables forces a tie or a negative cell.
    ``method="gibbs"`` checks for that first (``irreducibility.py``), and this class does not.

    Args:
        cycles: The cycles to scan, usually ``ScheduleGraph(season).cycle_basis``. Each is the
            indices of its cells, in order.
    """

    warm_up = WARM_UP_SWEEPS
    max_cell_value = 0

    def __init__(self, cycles: Iterable[ArrayLike]) -> None:
        self._cycles = [convert_cycle(f"cycles[{k}]", cycle) for k, cycle in enumerate(cycles)]
        # Compiled code takes the cycles concatenated: cycle k is cells[indptr[k]:indptr[k + 1]].
        self._cells = np.concatenate([np.empty(0, np.int64), *self._cycles])
        self._indptr = np.cumsum([0, *map(len, self._cycles)])
        self._signs = get_cycle_signs(self._cells)  # Every cycle has an even length.
        self.block_size = 1 + CELL_UPDATES_PER_BLOCK // (len(self._cells) + 16)

    def validate_cycles(self, season: Season) -> None:
        """Raise InputError unless every cycle preserves the margins of ``season``."""
        for k, cycle in enumerate(self._cycles):
            validate_cycle(f"cycles[{k}]", cycle, season)

    def advance_chain(
        self, *, state: ChainState, log_weights: PairLookup, out: IntArray
    ) -> KernelInfo:
        """See :meth:`Kernel.advance_chain`. A Gibbs step is always accepted."""
        run_sweeps(state, self._cells, self._signs, self._indptr, log_weights, out)
        step_count = len(out) * (len(self._indptr) - 1)
        return KernelInfo(accepted_count=step_count, proposal_count=step_count)


@jit
def run_sweeps(
    state: ChainState,
    cells: IntArray,
    cell_signs: IntArray,
    indptr: IntArray,
    log_weights: PairLookup,
    out: IntArray,
) -> None:
    """Make ``len(out)`` sweeps from ``state``, and write the table after each to ``out``."""
    runs = state.runs
    for sweep in range(len(out)):
        for k in range(len(indptr) - 1):
            cycle = cells[indptr[k] : indptr[k + 1]]
            signs = cell_signs[indptr[k] : indptr[k + 1]]
            min_step, probabilities = compute_step_probabilities(runs, cycle, signs, log_weights)
            step = min_step + draw_categorical(state.rng_state, probabilities)
            for position in range(len(cycle)):
                runs[cycle[position]] += signs[position] * step
        for cell in range(len(runs)):
            out[sweep, cell] = runs[cell]


@jit
def compute_step_probabilities(
    runs: IntArray, cycle: IntArray, signs: IntArray, log_weights: PairLookup
) -> tuple[int, FloatArray]:
    """Return the smallest step along ``cycle``, and the probabilities of consecutive steps."""
    # No cell may become negative.
    min_step = -runs[cycle[0]]
    max_step = runs[cycle[1]]
    for position in range(0, len(cycle), 2):
        min_step = max(min_step, -runs[cycle[position]])
        max_step = min(max_step, runs[cycle[position + 1]])

    # Only the pairs on the cycle change weight. The other cell of a pair is cell ^ 1. The
    # look-up gives infeasible totals a log weight so low that their probability is exactly 0.
    step_log_weights = np.zeros(max_step - min_step + 1)
    for position in range(len(cycle)):
        cell = cycle[position]
        sign = signs[position]
        opponent_sign = 0
        for other_position in range(len(cycle)):
            if cycle[other_position] == cell ^ 1:
                opponent_sign = signs[other_position]
        if opponent_sign != 0 and cell % 2 == 1:
            continue  # Both cells of this pair are on the cycle: count the pair once.
        totals = runs[cell] + sign * min_step, runs[cell ^ 1] + opponent_sign * min_step
        add_pair_log_weights(log_weights, cell, totals, (sign, opponent_sign), step_log_weights)
    return min_step, compute_softmax(step_log_weights)


def compute_full_conditional(
    runs: ArrayLike, cycle: ArrayLike, target: TargetDistribution
) -> tuple[IntArray, FloatArray]:
    """Return the distribution of the step along one cycle, given the rest of the table.

    With Poisson weights this is a noncentral hypergeometric distribution (McCullagh and Nelder,
    1989, p. 257, as the paper cites it).

    Args:
        runs: The current table, which must be feasible, shape (cell,).
        cycle: The indices of a cycle's cells, in order.
        target: The target distribution.

    Returns:
        The steps that leave no cell negative, and the probability of each.
    """
    table = convert_table("runs", runs, target.season)
    validate_feasibility("runs", table, target.season)
    cells = convert_cycle("cycle", cycle)
    validate_cycle("cycle", cells, target.season)
    arguments = table.astype(np.int32), cells, get_cycle_signs(cells)
    min_step, probabilities = target.call_with_log_weights(
        lambda log_weights: compute_step_probabilities(*arguments, log_weights), int(table.max())
    )
    return min_step + np.arange(len(probabilities)), probabilities
