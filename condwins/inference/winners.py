"""How the winners of single games change along the chains, which shows barriers of ties."""

import numpy as np

from condwins._numerics.arrays import FloatArray, IntArray
from condwins.season import Season

MAX_CLOSE_DIFFERENCE = 2  # The margins may allow a run difference only steps of 2.


class WinnerCounts:
    """Counts over the draws of ``chain_count`` chains, for each pair that met once.

    Attributes:
        pairs: The indices of those pairs.
    """

    def __init__(self, season: Season, chain_count: int) -> None:
        self.pairs = np.flatnonzero(season.games == 1)
        # Each chain has its own row, so that threads share no count.
        shape = chain_count, len(self.pairs)
        self._draw_counts = np.zeros(chain_count, int)
        self._win_counts = np.zeros(shape, int)
        self._close_counts = np.zeros(shape, int)
        self._change_counts = np.zeros(shape, int)
        self._is_last_won = np.zeros(shape, bool)

    def add_draws(self, chain_index: int, runs: IntArray) -> None:
        """Count one chain's next tables, shape (draw, cell)."""
        differences = runs[:, 2 * self.pairs] - runs[:, 2 * self.pairs + 1]
        is_won = differences > 0
        if self._draw_counts[chain_index]:
            self._change_counts[chain_index] += is_won[0] != self._is_last_won[chain_index]
        self._change_counts[chain_index] += (is_won[1:] != is_won[:-1]).sum(axis=0)
        self._close_counts[chain_index] += (np.abs(differences) <= MAX_CLOSE_DIFFERENCE).sum(axis=0)
        self._win_counts[chain_index] += is_won.sum(axis=0)
        self._draw_counts[chain_index] += len(runs)
        self._is_last_won[chain_index] = is_won[-1]

    @property
    def win_fractions(self) -> FloatArray:
        """The fraction of draws in which each pair's first team wins."""
        return np.asarray(self._win_counts.sum(axis=0) / self._draw_counts.sum())

    @property
    def close_fractions(self) -> FloatArray:
        """The fraction of draws in which each game is next to a tie."""
        return np.asarray(self._close_counts.sum(axis=0) / self._draw_counts.sum())

    @property
    def return_times(self) -> FloatArray:
        """The mean number of consecutive draws in which each game has its rarer winner."""
        win_counts = self._win_counts.sum(axis=0)
        rare_counts = np.minimum(win_counts, self._draw_counts.sum() - win_counts)
        visit_counts = self._change_counts.sum(axis=0).clip(1) / 2
        return np.asarray(rare_counts / visit_counts)
