"""The independent units of a season, and their moments under an exponential tilt.

Before it is conditioned on the margins, a season is a product of independent units. A unit is one
game, or all the games of a pair. It has a score (u, v), and f wins for the first team of its pair.
The tilt (s, t) multiplies the weight of a score by exp(s u + t v).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from condwins._numerics.arrays import FloatArray, IntArray

MAX_BLOCK_ELEMENTS = 2**18  # Pairs × scores in one block, which bounds the memory.


class UnitGroup(NamedTuple):
    """Units whose score has the weight exp(log_weights[u] + log_weights[v]) × planes[0, u, v].

    Attributes:
        pair_indices: The pairs that consist of these units.
        log_weights: The log weight of each number of runs, for either team.
        planes: The joint factor, times 1, E[f | u, v] and E[f² | u, v]. Shape (3, u, v).
    """

    pair_indices: IntArray
    log_weights: FloatArray
    planes: FloatArray


class Units(Protocol):
    """How a score model divides each pair into identically distributed units."""

    @property
    def games(self) -> IntArray:
        """The number of games in each pair."""

    @property
    def counts(self) -> IntArray:
        """The number of units in each pair."""

    @property
    def dispersion(self) -> float:
        """The score model's dispersion."""

    def build_groups(self, sizes: IntArray) -> list[UnitGroup]:
        """Return groups that cover every pair, with at least ``sizes[pair]`` scores."""


@dataclass(frozen=True)
class GameUnits:
    """Each game is a unit. The attributes are those of ``Season`` and ``ScoreModel``."""

    games: IntArray
    dispersion: float
    close_bonus: float

    @property
    def counts(self) -> IntArray:
        """The number of units in each pair."""
        return self.games

    def build_groups(self, sizes: IntArray) -> list[UnitGroup]:
        """Return a group for each of the distinct ``sizes``, the number of scores for each pair."""
        runs = np.arange(sizes.max())
        ratios = (1 + self.dispersion * runs[:-1]) / runs[1:]
        log_weights = np.cumulative_sum(np.log(ratios), include_initial=True)
        margins = np.subtract.outer(runs, runs)
        won = np.where(margins == 1, self.close_bonus, margins > 1)
        planes = np.array([won + won.T, won, won])  # f is 0 or 1, so f² = f.
        return [
            UnitGroup(np.flatnonzero(sizes == size), log_weights[:size], planes[:, :size, :size])
            for size in np.unique(sizes)
        ]


class UnitMoments(NamedTuple):
    """One tilted unit of each pair.

    Attributes:
        log_normalizer: The log of the sum of its weights.
        values: ``values[pair, k, i, j]`` is E[fᵏ (u − u₀)ⁱ (v − v₀)ʲ], for an origin (u₀, v₀).
        tail_ratio: The weight of the highest score that was summed, over that of the mode.
    """

    log_normalizer: FloatArray
    values: FloatArray
    tail_ratio: FloatArray

    def get_tensor(self, order: int, power: int = 0) -> FloatArray:
        """Return E[f^power x_r x_s …], with ``order`` axes of length 2, for x = score − origin."""
        second_team_power = np.indices((2,) * order).sum(axis=0)
        return self.values[:, power, order - second_team_power, second_team_power]


def compute_moments(
    groups: Sequence[UnitGroup], tilts: FloatArray, origins: FloatArray, order: int, max_power: int
) -> UnitMoments:
    """Sum over every score of each pair's unit.

    Args:
        groups: The units.
        tilts: (s, t) for each pair.
        origins: (u₀, v₀) for each pair.
        order: The highest power of either team's runs.
        max_power: The highest power of f.
    """
    log_scales, tail_ratio = np.empty((2, len(tilts)))
    sums = np.empty((len(tilts), max_power + 1, order + 1, order + 1))
    for pair_indices, log_weights, planes in groups:
        size = len(log_weights)
        runs = np.arange(size)
        block_size = MAX_BLOCK_ELEMENTS // size + 1
        for start in range(0, len(pair_indices), block_size):
            block = pair_indices[start : start + block_size]
            tilted = log_weights + tilts[block].T[..., None] * runs  # Shape (side, pair, runs).
            peaks = tilted.max(axis=2, keepdims=True)
            log_scales[block] = peaks.sum(axis=(0, 2))
            # terms[side, pair, i] is the side's weights, times (runs − origin)ⁱ.
            terms = np.empty((2, len(block), order + 1, size))
            terms[:, :, 0] = np.exp(tilted - peaks)
            tail_ratio[block] = terms[:, :, 0, -1].max(axis=0)
            deviations = runs - origins[block].T[..., None]
            for exponent in range(order):
                terms[:, :, exponent + 1] = terms[:, :, exponent] * deviations
            # One small product for each pair. BLAS would split a large one among threads, which
            # triples the time on a busy machine.
            for power in range(max_power + 1):
                sums[block, power] = terms[0] @ planes[power] @ terms[1].mT
    totals = sums[:, :1, :1, :1]
    return UnitMoments(log_scales + np.log(totals.ravel()), sums / totals, tail_ratio)
