"""Detection of feasible tables that the chains reach too rarely, or never.

Chains that are all stuck in one class of tables agree with each other, so R-hat cannot detect
them. The symptom is a cell that never changes, or a single game whose winner never changes although
it is close. Such a quantity must be proved constant, or its other values shown to be improbable.

A set that a chain leaves in T draws, and enters k times in N draws, has a probability of about
k T / N, with an error of at most about √(k + 3) T / N. So one limit on this *return time* serves
both the sets that were never entered and those that were entered too rarely for batch means.
"""

import numpy as np

from condwins._numerics.arrays import IntArray
from condwins.inference.winners import WinnerCounts
from condwins.sampler.barriers import compute_min_winning_margins
from condwins.sampler.chain import Chain
from condwins.sampler.graph import ScheduleGraph
from condwins.sampler.kernel import ChainState
from condwins.sampler.search import Condition, find_feasible_table

# A game that is close less often than this fraction of mcse has its other winner in a far tail.
MIN_CLOSE_FRACTION_PER_MCSE = 0.25
PROBE_COUNT, PROBE_BLOCK_SIZE = 16, 4


class CoverageCheck:
    """The search for tables of the factor ``graph`` that ``chain_count`` chains do not cover."""

    def __init__(self, graph: ScheduleGraph, chain_count: int) -> None:
        self._graph = graph
        self._winners = WinnerCounts(graph.season, chain_count)
        # Each chain's range of each pair's a, b and a − b.
        self._minima = np.full((chain_count, len(graph.season.pairs), 3), np.iinfo(np.int32).max)
        self._maxima = -self._minima
        self._needs_ranges = True
        self._cleared: set[Condition] = set()

    def add_draws(self, chain_index: int, runs: IntArray) -> None:
        """Record one chain's next tables, shape (draw, cell)."""
        self._winners.add_draws(chain_index, runs)
        if not self._needs_ranges:
            return
        differences = runs[:, ::2] - runs[:, 1::2]
        for extreme, bounds in (np.minimum, self._minima), (np.maximum, self._maxima):
            values = [extreme.reduce(runs).reshape(-1, 2), extreme.reduce(differences)]
            bounds[chain_index] = extreme(bounds[chain_index], np.column_stack(values))

    def update_status(self) -> None:
        """Stop recording ranges once they show no symptom, since they can only grow."""
        if self._needs_ranges:
            has_conditions = bool(self._list_cell_conditions())
            self._needs_ranges = has_conditions or self._has_disjoint_ranges()

    def verify_coverage(self, chain: Chain, draw_count: int, mcse: float) -> bool:
        """Return whether ``draw_count`` draws may be taken to cover the target, to within ``mcse``.

        A chain like ``chain`` is started at each unreached table that is found. If it returns
        quickly while no chain has gone the other way, the table has negligible probability.
        """
        max_return_time = draw_count * mcse / 3
        if self._has_disjoint_ranges() or (self._winners.return_times > max_return_time).any():
            return False
        conditions = self._list_cell_conditions() + self._list_winner_conditions(mcse)
        for condition in conditions:
            if condition in self._cleared:
                continue
            witness = find_feasible_table(self._graph, chain.state.runs, condition)
            if isinstance(witness, str):
                is_negligible = witness == "infeasible"
            else:
                is_negligible = _has_short_return_time(chain, witness, condition, max_return_time)
            if not is_negligible:
                return False
            self._cleared.add(condition)
        return True

    def _has_disjoint_ranges(self) -> bool:
        return bool((self._minima.max(axis=0) > self._maxima.min(axis=0)).any())

    def _list_cell_conditions(self) -> list[Condition]:
        """Return the other values of each movable cell that has never changed."""
        minima, maxima = self._minima.min(axis=0), self._maxima.max(axis=0)
        conditions: list[Condition] = []
        is_movable = self._graph.movable_cells.reshape(-1, 2)
        for pair, side in np.argwhere(is_movable & (minima == maxima)[:, :2]).tolist():
            value = int(minima[pair, side])
            conditions.append(Condition(pair, 1 - side, side, value + 1))
            conditions.append(Condition(pair, side - 1, -side, 1 - value))
        return conditions

    def _list_winner_conditions(self, mcse: float) -> list[Condition]:
        """Return the other winner of each game that is often close and has had only one."""
        is_close = self._winners.close_fractions > MIN_CLOSE_FRACTION_PER_MCSE * mcse
        min_margins = compute_min_winning_margins(self._graph)
        conditions: list[Condition] = []
        for side, sign in enumerate([1, -1]):
            has_never_won = self._winners.win_fractions == side
            for pair in self._winners.pairs[is_close & has_never_won].tolist():
                conditions.append(Condition(pair, sign, -sign, int(min_margins[pair, side])))
        return conditions


def _has_short_return_time(
    chain: Chain, witness: IntArray, condition: Condition, max_return_time: float
) -> bool:
    """Return whether probes from ``witness`` all stop meeting ``condition`` in time.

    The witness may be so improbable that a probe returns before it finds the mode of its own set.
    So there are several, and each starts where the last one was before it returned.
    """
    probe = Chain(chain.kernel, chain.target, ChainState(witness, ~chain.state.rng_state))
    start = witness
    for _ in range(PROBE_COUNT):
        probe.state = probe.state._replace(runs=start)
        for _ in range(1 + int(max_return_time / PROBE_BLOCK_SIZE)):
            runs = np.concatenate([*probe.iterate_blocks(PROBE_BLOCK_SIZE)])
            if not condition.is_met(runs).all():
                break
            start = runs[-1]
        else:
            return False
    return True
