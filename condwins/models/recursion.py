"""Recursions over the games of a series, for all run totals (a, b) below a given size.

The weights here are relative to those of games that may be tied, so they stay near 1 and lopsided
totals do not underflow. A weight does not depend on ``size``, bit for bit.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from condwins._numerics.arrays import FloatArray, IntArray
from condwins._numerics.elementary import compute_logs, exp
from condwins._numerics.jit import jit
from condwins._numerics.threads import map_in_parallel
lazy from condwins.models.score import ScoreModel

# Splits of runs among games with a lower log probability are dropped. The first limit gives an
# error of 10⁻¹³. The second halves the time, for an error of 10⁻⁶: far below the Monte Carlo error.
EXACT_CUTOFF: float = -32.0
SAMPLING_CUTOFF: float = -16.0
MIN_PARALLEL_SIZE = 48  # A smaller plane takes less time than starting the threads.


def compute_total_log_weights(model: ScoreModel, games: IntArray, size: int) -> FloatArray:
    """Return one team's log weights, shape (games, total a): log(gᵃ / a!) if Poisson."""
    runs = np.arange(size - 1)
    ratios = (games[:, None] + model.dispersion * runs) / (runs + 1)
    log_ratios = compute_logs(ratios.ravel()).reshape(ratios.shape)
    return np.cumulative_sum(log_ratios, axis=1, include_initial=True)


def iterate_last_win_weights(model: ScoreModel, max_games: int, size: int) -> Iterator[FloatArray]:
    """For g = 1 … ``max_games``, yield the weight of g untied games of which the last is won."""
    untied_weights = _create_empty_series(size)
    for add_won_game in _iterate_game_operators(model, max_games, size, EXACT_CUTOFF):
        last_win_weights = add_won_game(untied_weights)
        untied_weights = last_win_weights + last_win_weights.T
        yield last_win_weights


def iterate_win_moments(
    model: ScoreModel, series_lengths: list[int], size: int
) -> Iterator[tuple[FloatArray, FloatArray]]:
    """For each of the ascending ``series_lengths``, yield E[W | a, b] and E[W² | a, b] of wins W.

    The g games are exchangeable, so E[W] = g P(the last is won), and
    E[W (W − 1)] = g (g − 1) P(the last two are won).
    """
    untied_weights = _create_empty_series(size)
    last_win_weights = np.zeros((size, size))
    operators = _iterate_game_operators(model, series_lengths[-1], size, SAMPLING_CUTOFF)
    for games, add_won_game in enumerate(operators, start=1):
        previous_win_weights = last_win_weights
        last_win_weights = add_won_game(untied_weights)
        untied_weights = last_win_weights + last_win_weights.T
        if games in series_lengths:
            mean = games * divide_weights(last_win_weights, untied_weights)
            both_probability = divide_weights(add_won_game(previous_win_weights), untied_weights)
            yield mean, mean + games * (games - 1) * both_probability


def iterate_win_weights(
    model: ScoreModel, max_games: int, size: int, cutoff: float = EXACT_CUTOFF
) -> Iterator[list[FloatArray]]:
    """For g = 1 … ``max_games``, yield the weights of winning the first k games, for k = 0 … g."""
    weights = [_create_empty_series(size)]
    map_planes = map_in_parallel if size >= MIN_PARALLEL_SIZE else map
    operators = _iterate_game_operators(model, max_games, size, cutoff)
    for games, add_won_game in enumerate(operators, start=1):
        half = (games + 1) // 2
        upper_half = list(map_planes(add_won_game, weights[half - 1 :]))
        # Winning k games is the transpose of winning g − k.
        weights = [plane.T for plane in upper_half[::-1][:half]] + upper_half
        yield weights


def divide_weights(weights: FloatArray, total: FloatArray) -> FloatArray:
    """Return ``weights / total``, with 0 for infeasible totals, whose weights are all 0."""
    return weights / np.where(total > 0, total, 1.0)


def _create_empty_series(size: int) -> FloatArray:
    weights = np.zeros((size, size))
    weights[0, 0] = 1
    return weights


def _iterate_game_operators(
    model: ScoreModel, max_games: int, size: int, min_log_probability: float
) -> Iterator[partial[FloatArray]]:
    """For g = 1 … ``max_games``, yield the function that appends game g as a win."""
    totals = compute_total_log_weights(model, np.arange(max_games + 1), size)
    for games in range(1, max_games + 1):
        pmf, min_totals = np.zeros((size, size)), np.full(size, size)
        _fill_last_game_pmf(totals[[1, games - 1, games]], min_log_probability, pmf, min_totals)
        yield partial(_append_win, pmf, min_totals, float(model.close_bonus))


def _append_win(
    pmf: FloatArray, min_totals: IntArray, close_bonus: float, weights: FloatArray
) -> FloatArray:
    after, cumulative = np.zeros(weights.shape), np.empty(len(weights))
    _add_won_game(np.ascontiguousarray(weights), pmf, min_totals, close_bonus, cumulative, after)
    return after


@jit
def _fill_last_game_pmf(
    log_weights: FloatArray, min_log_probability: float, pmf: FloatArray, min_totals: IntArray
) -> None:
    """Set ``pmf[u, a]`` to P(u runs in the last game | a runs in all), where it is not negligible.

    The rows of ``log_weights`` are for one game, the earlier games and all games. ``min_totals[u]``
    receives the first a with a non-zero entry.
    """
    for runs in range(len(pmf)):
        for total in range(len(pmf) - 1, runs - 1, -1):
            log_weight = log_weights[0, runs] + log_weights[1, total - runs] - log_weights[2, total]
            if log_weight > min_log_probability:
                pmf[runs, total], min_totals[runs] = exp(log_weight), total


@jit
def _add_won_game(
    before: FloatArray,
    pmf: FloatArray,
    min_totals: IntArray,
    close_bonus: float,
    cumulative: FloatArray,
    after: FloatArray,
) -> None:
    """Add to ``after`` the weights of totals (a, b) after one more game, won by the first team.

    ``cumulative`` sums over the loser's lower scores, which makes this cubic in the size. Every
    term is positive, so lopsided totals keep their relative accuracy, which an FFT would lose.
    Indices are unsigned so that the inner loops are vectorised.
    """
    size = np.uint64(len(before))
    for row in range(len(before)):
        for allowed in range(size):
            cumulative[allowed] = 0
        max_runs = len(before) - 1 - row
        while max_runs and pmf[max_runs, row + max_runs] == 0:
            max_runs -= 1
        for runs in range(1, max_runs + 1):
            total, close = np.uint64(row + runs), np.uint64(runs - 1)
            probability, min_total = pmf[runs, total], np.uint64(min_totals[close])
            for allowed in range(min_total):  # Totals that rule out a loss by one run.
                after[total, allowed] += probability * cumulative[allowed]
            for allowed in range(min_total, size):
                close_weight = pmf[close, allowed] * before[row, allowed - close]
                lower_weight = cumulative[allowed]
                after[total, allowed] += probability * (lower_weight + close_bonus * close_weight)
                cumulative[allowed] = lower_weight + close_weight
