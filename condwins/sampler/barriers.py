"""Barriers of consecutive ties, which form where single games are in series.

Pairs are *in series* if every move changes their run differences by the same amount, as along a
path of teams that have two opponents each. Each single game among them excludes the one amount that
would tie it. Games won by 1, 2, … n runs therefore exclude n consecutive amounts.
"""

from typing import NamedTuple

import numpy as np

from condwins._numerics.arrays import IntArray
from condwins._numerics.rng import spawn_rng_states
from condwins.sampler.graph import ScheduleGraph, get_cycle_signs


class SeriesClass(NamedTuple):
    """Single games in series.

    Attributes:
        pairs: Their indices.
        orientations: +1 or −1 for each: the change in its a − b when the class shifts by 1.
    """

    pairs: IntArray
    orientations: IntArray


def find_series_classes(graph: ScheduleGraph) -> list[SeriesClass]:
    """Return every class of two or more single games whose run differences can change."""
    cycles = graph.short_cycle_basis
    cells = np.concatenate([np.empty(0, int), *cycles])
    # A move with 48-bit random steps changes two differences equally only if every move does.
    steps = (spawn_rng_states(0, len(cycles))[:, 0] >> 16).astype(np.int64)
    cell_steps = steps.repeat(np.array([*map(len, cycles)], int))
    move = np.zeros(graph.season.runs.size, np.int64)
    np.add.at(move, cells, get_cycle_signs(cells) * cell_steps)
    changes = np.where(graph.season.games == 1, move[::2] - move[1::2], 0)

    sizes, counts = np.unique(np.abs(changes[changes != 0]), return_counts=True)
    members = [np.flatnonzero(np.abs(changes) == size) for size in sizes[counts > 1]]
    return [SeriesClass(pairs, np.sign(changes[pairs])) for pairs in members]


def compute_min_winning_margins(graph: ScheduleGraph) -> IntArray:
    """Return each side's minimum winning margin in each single game, if no other game is tied.

    The result has the shape (pair, 2), and is 1 for a game that is in series with no other.
    """
    differences = graph.season.runs[:, 0] - graph.season.runs[:, 1]
    min_margins = np.ones_like(graph.season.runs)
    for pairs, orientations in find_series_classes(graph):
        tying_shifts = -orientations * differences[pairs]
        for pair, orientation in zip(pairs, orientations, strict=True):
            excluded = set((differences[pair] + orientation * tying_shifts).tolist())
            for side, sign in enumerate([1, -1]):
                while sign * min_margins[pair, side] in excluded:
                    min_margins[pair, side] += 1
    return min_margins
