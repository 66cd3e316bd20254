"""Look-up arrays of a score model, indexed by a pair's series length and its two run totals."""

from collections.abc import Callable
from functools import partial
from math import comb, isqrt
from threading import Lock
from typing import NamedTuple

import numpy as np

from condwins._numerics.arrays import FloatArray, IntArray
from condwins._numerics.elementary import compute_logs
from condwins._numerics.jit import jit_inline
from condwins._numerics.threads import call_in_worker
from condwins.errors import InputError
from condwins.feasibility import is_feasible
from condwins.models import recursion
from condwins.models.score import ScoreModel

# Added to the log weight of an infeasible pair. Its exponential is 0, but it is finite, so a sum of
# log weights still encodes the number of infeasible pairs.
INFEASIBLE_LOG_PENALTY = -(2.0**20)
GROWTH_FACTOR = 1.125
# These limits keep the look-ups within a minute and 1 GB.
MAX_CELL_VALUE, MAX_ELEMENT_COUNT = 1_000, 20_000_000


class CapacityError(IndexError):
    """Compiled code needs a run total beyond the current size of a look-up."""


class PairLookup(NamedTuple):
    """A function of a pair's series length and run totals, for compiled code.

    Attributes:
        values: The function, shape (series length, runs, runs).
        series_length_index: For each cell, the index of its pair's series length in ``values``.
    """

    values: FloatArray
    series_length_index: IntArray


@jit_inline
def get_pair_value(lookup: PairLookup, cell: int, scored: int, allowed: int) -> float:
    """Return the value for the pair of ``cell``, if it held ``scored``–``allowed``."""
    if scored >= lookup.values.shape[1] or allowed >= lookup.values.shape[1]:
        raise CapacityError
    index = np.uint64(lookup.series_length_index[np.uint64(cell)])
    return lookup.values[index, np.uint64(scored), np.uint64(allowed)]  # type: ignore[no-any-return]


@jit_inline
def add_pair_log_weights(
    lookup: PairLookup, cell: int, totals: tuple[int, int], change: tuple[int, int], out: FloatArray
) -> None:
    """Add to ``out[k]`` the log weight of the pair of ``cell`` at ``totals + k * change``."""
    (scored, allowed), size, last = totals, lookup.values.shape[1], len(out) - 1
    if max(scored, allowed, scored + last * change[0], allowed + last * change[1]) >= size:
        raise CapacityError
    # The look-up is symmetric. With ``scored`` as the column, most calls read consecutive elements.
    index = (lookup.series_length_index[cell] * size + allowed) * size + scored
    for k in range(len(out)):
        out[k] += lookup.values.flat[np.uint64(index + k * (change[1] * size + change[0]))]


class ResizableLookup:
    """An array that ``build(size)`` creates on first use, and again when a larger one is needed.

    Its values do not depend on its size, so no result does.
    """

    def __init__(self, build: Callable[[int], FloatArray], plane_count: int) -> None:
        self._build, self._lock = build, Lock()
        self._limit = min(MAX_CELL_VALUE, isqrt(MAX_ELEMENT_COUNT // plane_count))
        self._values = np.empty((0, 0, 0))

    def ensure_capacity(self, max_cell_value: int) -> FloatArray:
        """Return the array, with room for run totals up to ``max_cell_value``."""
        with self._lock:
            if max_cell_value >= (size := self._values.shape[1]):
                _validate_cell_value(max_cell_value, self._limit)
                size = max(int(max_cell_value), min(int(size * GROWTH_FACTOR), self._limit)) + 1
                self._values = call_in_worker(partial(self._build, size))
            return self._values

    def call_with_values[T](self, function: Callable[[FloatArray], T], max_cell_value: int) -> T:
        """Return ``function(values)``. On CapacityError, enlarge the array and call it again."""
        while True:
            values = self.ensure_capacity(max_cell_value)
            try:
                return function(values)
            except CapacityError:
                max_cell_value = values.shape[1]


class SeriesLookups:
    """The log weights and expected wins of ``model``, for each series length in ``games``."""

    def __init__(self, model: ScoreModel, games: IntArray) -> None:
        self._model = model
        self.series_lengths = lengths = np.unique(games)
        create_lookup = partial(ResizableLookup, plane_count=len(lengths))
        last_wins = create_lookup(partial(_build_last_win_weights, model, lengths))
        self.log_weights = create_lookup(partial(_build_log_weights, model, lengths, last_wins))
        self.expected_wins = create_lookup(partial(_build_expected_wins, lengths, last_wins))

    def __reduce__(self) -> tuple[type, tuple[ScoreModel, IntArray]]:
        """Pickle only the arguments. The look-ups are large, and are rebuilt on first use."""
        return type(self), (self._model, self.series_lengths)

    def get_length_index(self, games: IntArray) -> IntArray:
        """Return the index of each element of ``games`` in ``series_lengths``."""
        return np.searchsorted(self.series_lengths, games)


class WinLookup(NamedTuple):
    """Win distributions of a list of series.

    Attributes:
        pmfs: P(k wins) for each distinct series, shape (row, wins), padded with zeros.
        rows: For each series of the list, its row in ``pmfs``.
    """

    pmfs: FloatArray
    rows: IntArray


def build_win_lookup(
    model: ScoreModel,
    games: IntArray,
    scored: IntArray,
    allowed: IntArray,
    cutoff: float = recursion.EXACT_CUTOFF,
) -> WinLookup:
    """Return the win distribution of each series. The three arrays broadcast.

    Only the totals that occur are stored: all totals of all series lengths could need 2 GB.
    """
    size = int(max(scored.max(), allowed.max())) + 1
    _validate_cell_value(size - 1, MAX_CELL_VALUE)
    keys = (games.astype(np.int64) * size + scored) * size + allowed
    is_present = np.zeros(keys.max() + 1, dtype=bool)
    is_present[keys] = True
    distinct_keys = np.flatnonzero(is_present)
    row_of_key = np.empty(len(is_present), np.int32)
    row_of_key[distinct_keys] = np.arange(len(distinct_keys))
    lengths, *totals = np.unravel_index(distinct_keys, (games.max() + 1, size, size))
    pmfs = call_in_worker(partial(_compute_win_pmfs, model, size, cutoff, lengths, *totals))
    return WinLookup(pmfs, row_of_key[keys])


def _validate_cell_value(value: int, limit: int) -> None:
    if value > limit:
        raise InputError(
            f"A possible table gives one team {value:,} runs against one opponent, and the limit "
            f"is {limit:,}. Check the scores, and analyse one season at a time."
        )


def _compute_win_pmfs(
    model: ScoreModel,
    size: int,
    cutoff: float,
    games: IntArray,
    scored: IntArray,
    allowed: IntArray,
) -> FloatArray:
    pmfs = np.zeros((len(games), games.max() + 1))
    win_weights = recursion.iterate_win_weights(model, int(games.max()), size, cutoff)
    for length, planes in enumerate(win_weights, start=1):
        rows = slice(*np.searchsorted(games, [length, length + 1]))
        for wins, plane in enumerate(planes if rows.stop > rows.start else ()):
            pmfs[rows, wins] = float(comb(length, wins)) * plane[scored[rows], allowed[rows]]
    return recursion.divide_weights(pmfs, pmfs.sum(axis=1, keepdims=True))


def _build_last_win_weights(model: ScoreModel, series_lengths: IntArray, size: int) -> FloatArray:
    values = np.empty((len(series_lengths), size, size))
    planes = recursion.iterate_last_win_weights(model, series_lengths[-1], size)
    for length, plane in enumerate(planes, start=1):
        values[series_lengths == length] = plane
    return values


def _build_log_weights(
    model: ScoreModel, series_lengths: IntArray, last_wins: ResizableLookup, size: int
) -> FloatArray:
    """An infeasible pair gets its weight with ties allowed, plus ``INFEASIBLE_LOG_PENALTY``."""
    values, totals = np.empty((len(series_lengths), size, size)), np.arange(size)
    one_team = recursion.compute_total_log_weights(model, series_lengths, size)
    for index, (length, plane) in enumerate(zip(series_lengths, values, strict=True)):
        np.add.outer(one_team[index], one_team[index], out=plane)
        feasible = is_feasible(length, totals[:, None], totals)
        plane[~feasible] += INFEASIBLE_LOG_PENALTY
        if model.weigh_ties:
            last_win = last_wins.ensure_capacity(size - 1)[index, :size, :size]
            plane[feasible] += compute_logs((last_win + last_win.T)[feasible])
    return values


def _build_expected_wins(
    series_lengths: IntArray, last_wins: ResizableLookup, size: int
) -> FloatArray:
    """The games of a series are exchangeable, so E[wins] = g P(the last game is won)."""
    last_win_weights = last_wins.ensure_capacity(size - 1)
    values = np.empty_like(last_win_weights)
    for length, last_win, plane in zip(series_lengths, last_win_weights, values, strict=True):
        plane[:] = length * recursion.divide_weights(last_win, last_win + last_win.T)
    return values
