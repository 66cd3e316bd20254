"""Wins, given tables of runs.

Given a table the pairs are independent, so a team's wins are a sum of one variable per opponent.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from condwins._numerics.arrays import FloatArray, IntArray
from condwins._numerics.jit import jit
from condwins._numerics.rng import draw_categorical
from condwins._numerics.threads import map_in_parallel
from condwins.models.lookup import PairLookup, build_win_lookup, get_pair_value
from condwins.models.recursion import EXACT_CUTOFF, SAMPLING_CUTOFF
from condwins.models.score import ScoreModel
from condwins.season import Season

MAX_PENDING_SERIES = 2**18  # Bounds the memory of a WinMixture.


def sum_expected_wins(season: Season, lookup: PairLookup, runs: IntArray) -> FloatArray:
    """Return each team's expected wins, shape (..., team), for tables of shape (..., cell)."""
    tables = np.ascontiguousarray(runs, np.int32).reshape(-1, len(season.pairs), 2)
    totals = np.zeros((len(tables), len(season.teams)))
    pairs, games = season.pairs.astype(np.uint32), season.games.astype(float)
    _add_expected_wins(pairs, games, lookup, tables, totals)
    return totals.reshape(*runs.shape[:-1], -1)


def simulate_wins(
    season: Season, model: ScoreModel, runs: IntArray, season_count: int, rng_state: IntArray
) -> IntArray:
    """Return wins in ``season_count`` random seasons per table, shape (..., season, team)."""
    tables = runs.reshape(-1, runs.shape[-1])
    pmfs, rows = build_win_lookup(model, season.games, tables[:, ::2], tables[:, 1::2])
    wins = np.zeros((len(tables), season_count, len(season.teams)), np.int64)
    pairs, block_size = np.array(season.pairs), 1 + 2**20 // (season_count * rows.shape[1])
    for start in range(0, len(tables), block_size):  # Short calls keep Ctrl-C prompt.
        block = slice(start, start + block_size)
        _add_random_wins(pairs, np.array(season.games), pmfs, rows[block], rng_state, wins[block])
    return wins.reshape(*runs.shape[:-1], season_count, -1)


class WinMixture:
    """Each team's win distribution, as a weighted sum over tables.

    Tables are queued until :func:`evaluate_mixtures`, so that one recursion serves all of them.

    Attributes:
        is_exact: Whether to compute to rounding error, which sampled tables do not need.
        team_games: Each team's number of games.
        weights: The sum over the evaluated tables, shape (team, wins).
    """

    def __init__(self, season: Season, model: ScoreModel, *, is_exact: bool = True) -> None:
        self.is_exact = is_exact
        self.model, self.team_games = model, season.sum_by_team(season.cell_games)
        self.weights = np.zeros((len(season.teams), self.team_games.max() + 1))
        self._cells = np.argsort(season.scorer, stable=True)
        self._cell_games = season.cell_games[self._cells]
        self._opponent_counts = np.bincount(season.scorer, minlength=len(season.teams))
        self._pending: list[tuple[IntArray, IntArray, FloatArray]] = []

    def add_tables(self, runs: IntArray, weights: FloatArray, is_used: ArrayLike = True) -> None:
        """Add tables, shape (table, cell), for the teams that ``is_used[table, team]`` selects."""
        is_used = np.broadcast_to(is_used, (len(runs), len(self.team_games)))
        tables, teams = np.nonzero(is_used & (self._opponent_counts > 0))
        if not len(tables):
            return
        # A row for each opponent of each (table, team), as games, runs scored and runs allowed.
        counts = self._opponent_counts[teams]
        offsets = self._opponent_counts.cumsum()[teams] - counts.cumsum()
        positions = np.arange(counts.sum()) + offsets.repeat(counts)
        rows, cells = tables.repeat(counts), self._cells[positions]
        series = [self._cell_games[positions], runs[rows, cells], runs[rows, cells ^ 1]]
        self._pending.append((np.array(series, np.int16), teams, weights[tables]))
        if sum(series.shape[1] for series, _, _ in self._pending) > MAX_PENDING_SERIES:
            evaluate_mixtures([self])


def evaluate_mixtures(mixtures: Sequence[WinMixture]) -> None:
    """Add the queued tables of ``mixtures``, which share a model, to their ``weights``."""
    _evaluate_queues([mixture for mixture in mixtures if mixture.is_exact], EXACT_CUTOFF)
    _evaluate_queues([mixture for mixture in mixtures if not mixture.is_exact], SAMPLING_CUTOFF)


def _evaluate_queues(mixtures: Sequence[WinMixture], cutoff: float) -> None:
    mixtures = [mixture for mixture in mixtures if mixture._pending]
    if not mixtures:
        return
    # For each mixture: its series, shape (3, series), its teams, and their tables' weights.
    queues = [[*map(np.hstack, zip(*mixture._pending, strict=True))] for mixture in mixtures]
    games, scored, allowed = np.hstack([series for series, _, _ in queues])
    pmfs, rows = build_win_lookup(mixtures[0].model, games, scored, allowed, cutoff)
    rows_by_mixture = np.split(rows, np.cumsum([series.shape[1] for series, _, _ in queues]))

    def convolve_queue(index: int) -> None:
        mixture, (series, teams, weights) = mixtures[index], queues[index]
        counts, buffers = mixture._opponent_counts, np.empty((2, mixture.weights.shape[1]))
        arguments = pmfs, rows_by_mixture[index], series[0], teams, counts, weights, buffers
        _add_convolutions(*arguments, mixture.weights)
        mixture._pending = []

    list(map_in_parallel(convolve_queue, range(len(mixtures))))


@jit
def _add_expected_wins(
    pairs: IntArray, games: FloatArray, lookup: PairLookup, runs: IntArray, totals: FloatArray
) -> None:
    for table in range(len(runs)):
        for pair in range(len(pairs)):
            wins = get_pair_value(lookup, 2 * pair, runs[table, pair, 0], runs[table, pair, 1])
            totals[table, pairs[pair, 0]] += wins
            totals[table, pairs[pair, 1]] += games[pair] - wins


@jit
def _add_convolutions(
    pmfs: FloatArray,
    rows: IntArray,
    games: IntArray,
    teams: IntArray,
    opponent_counts: IntArray,
    weights: FloatArray,
    buffers: FloatArray,
    total: FloatArray,
) -> None:
    """For each element of ``teams``, convolve its opponents' pmfs and add that to ``total``."""
    series = 0
    for index in range(len(teams)):
        team, length, current = teams[index], 1, 0
        buffers[current, 0] = weights[index]
        for _ in range(opponent_counts[team]):
            following = 1 - current
            for wins in range(length + games[series]):
                buffers[following, wins] = 0
            for shift in range(np.uint64(games[series] + 1)):
                probability = pmfs[rows[series], shift]
                for offset in range(np.uint64(length)):  # Unsigned indices allow vectorisation.
                    buffers[following, shift + offset] += probability * buffers[current, offset]
            length, current, series = length + games[series], following, series + 1
        for wins in range(length):
            total[team, wins] += buffers[current, wins]


@jit
def _add_random_wins(
    pairs: IntArray,
    games: IntArray,
    pmfs: FloatArray,
    rows: IntArray,
    rng_state: IntArray,
    wins: IntArray,
) -> None:
    for table in range(len(rows)):
        for pair in range(len(pairs)):
            pmf = pmfs[rows[table, pair]]
            for season in range(wins.shape[1]):
                first_team_wins = draw_categorical(rng_state, pmf)
                wins[table, season, pairs[pair, 0]] += first_team_wins
                wins[table, season, pairs[pair, 1]] += games[pair] - first_team_wins
