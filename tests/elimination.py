"""Exact expected wins of two hubs joined by paths of single games, by eliminating the paths.

The margins of a path's inner teams determine all its scores from those of its first game. So a path
is a weight on that game's score, and the hubs' margins constrain only the sum over paths.
"""

from collections import defaultdict
from functools import reduce

import numpy as np


def list_games(paths):
    """Return the games of ``paths``, each a list of scores in order from hub A to hub B."""
    games = []
    for index, scores in enumerate(paths):
        teams = ["A", *(f"{index}/{k}" for k in range(1, len(scores))), "B"]
        games += [(teams[k], teams[k + 1], *score) for k, score in enumerate(scores)]
    return games


def simulate_barrier_paths(rng, width, mean_runs, return_path_count):
    """Return paths, of which the first has a tie at each of ``width`` consecutive shifts."""
    losing_runs = rng.poisson(mean_runs, width)
    differences = rng.permutation(width) + 1
    paths = [list(zip(losing_runs + differences, losing_runs, strict=True))]
    # The other paths lean so that both sides of the barrier are probable.
    for _ in range(return_path_count):
        scores = rng.poisson(mean_runs, (rng.integers(2, 4), 2))
        scores[:, 1] += rng.poisson((width + 1) / 2 / return_path_count, len(scores))
        scores[:, 1] += scores[:, 0] == scores[:, 1]
        paths.append(scores.tolist())
    return paths


def compute_win_probabilities(paths, model):
    """Return P(the home team wins) under the ScoreModel ``model``, for each of ``list_games``."""
    scores = [_list_scores(path) for path in paths]
    log_weights = [model.log_weight(1, games[:, 0], games[:, 1]).sum(axis=0) for games in scores]
    weights = [np.exp(values - values.max()) for values in log_weights]
    probabilities = []
    for index, games in enumerate(scores):
        pmf = weights[index] * _sum_other_paths(paths, weights, index)
        probabilities += [pmf[scored > allowed].sum() / pmf.sum() for scored, allowed in games]
    return probabilities


def compute_exact_wins(paths, model):
    """Return each team's expected wins."""
    wins = defaultdict(float)
    probabilities = compute_win_probabilities(paths, model)
    for (home, away, *_), probability in zip(list_games(paths), probabilities, strict=True):
        wins[home] += probability
        wins[away] += 1 - probability
    return dict(wins)


def _list_scores(path):
    """Return each game's score for every first score (u, v), shape (game, 2, u, v)."""
    observed = np.array(path)
    max_first_score = observed[0] + observed[1, ::-1]
    shift = np.indices(max_first_score + 1) - observed[0, :, None, None]
    shifts = [-shift[::-1] if k % 2 else shift for k in range(len(path))]
    return observed[:, :, None, None] + shifts


def _sum_other_paths(paths, weights, index):
    """Return the total weight of the other paths, for each first score of path ``index``.

    Hub A's margins make the shifts of all paths sum to zero. Hub B's then make those of the paths
    with an even length sum to some (t, −t).
    """
    sums, origins = [], []
    for parity in len(paths[index]) % 2, 1 - len(paths[index]) % 2:
        members = [k for k, path in enumerate(paths) if len(path) % 2 == parity and k != index]
        sums.append(reduce(_convolve_matrices, [weights[k] for k in members], np.ones((1, 1))))
        origins.append(sum(np.array(paths[k][0]) for k in members) + np.zeros(2, int))
    same_parity, other_parity = sums
    other_parity = other_parity * (np.indices(other_parity.shape).sum(0) == origins[1].sum())
    total = np.pad(_convolve_matrices(same_parity, other_parity), [(0, 1), (0, 1)])
    margins = sum(origins) + paths[index][0]
    remaining = margins[:, None, None] - np.indices(weights[index].shape)
    is_possible = ((remaining >= 0) & (remaining < np.reshape(total.shape, (2, 1, 1)))).all(0)
    return total[tuple(np.where(is_possible, remaining, -1))]


def _convolve_matrices(first, second):
    """Convolve two matrices term by term. An FFT would lose the small weights, which matter."""
    result = np.zeros(np.add(first.shape, second.shape) - 1)
    row_count, column_count = first.shape
    for row, column in np.argwhere(second):
        result[row : row + row_count, column : column + column_count] += second[row, column] * first
    return result
