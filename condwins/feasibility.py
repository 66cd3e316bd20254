"""The tie rule: which run totals can be played with no tied game. The lab runs this module."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def is_feasible(games: ArrayLike, scored: ArrayLike, allowed: ArrayLike) -> NDArray[np.bool_]:
    """Return whether ``games`` games can total ``scored``–``allowed`` with no game tied."""
    games, scored, allowed = map(np.asarray, (games, scored, allowed))
    has_enough_runs = scored + allowed >= games  # Every game needs a winning run.
    is_tied_game = (games == 1) & (scored == allowed)
    return np.asarray((scored >= 0) & (allowed >= 0) & has_enough_runs & ~is_tied_game)


def is_feasible_table(games: ArrayLike, runs: ArrayLike) -> NDArray[np.bool_]:
    """Return whether every pair is feasible, for each table in ``runs``, shape (..., cell).

    Args:
        games: The number of games in each pair.
        runs: The tables. Pair ``p`` has the cells ``2p`` and ``2p + 1``.
    """
    tables = np.asarray(runs)
    return np.asarray(is_feasible(games, tables[..., ::2], tables[..., 1::2]).all(axis=-1))
