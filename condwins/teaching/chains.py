"""A homework league, and the exact transition matrix of its Metropolis sampler."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import gammaln

from condwins._numerics.arrays import BoolArray, FloatArray, IntArray
from condwins.finite import build_metropolis_matrix, label_communicating_classes
from condwins.inference.enumeration import enumerate_tables
from condwins.sampler.enumeration import enumerate_fiber
from condwins.sampler.graph import ScheduleGraph
from condwins.season import Season

# A cell is "scorer, opponent". Teams A and B meet every team; C and D never meet; A and C meet
# once. The first cell of each cycle is in no other cycle, so it is that cycle's free cell.
CYCLE_BASIS = ("AD AC BC BD", "DA CA CB DB", "AB CB CA BA BC AC")


@dataclass(frozen=True)
class Chain:
    """The Metropolis sampler that shifts a table by ±1 along a uniformly chosen cycle.

    Attributes:
        tables: The states, shape (table, cell).
        target: Their probabilities.
        shifts: The shift along each cycle from the observed table to each, shape (table, cycle).
    """

    tables: IntArray
    target: FloatArray
    shifts: IntArray

    @cached_property
    def observed_index(self) -> int:
        """The index of the observed table."""
        return int(np.abs(self.shifts).sum(axis=1).argmin())

    @cached_property
    def proposals(self) -> FloatArray:
        """The probability of proposing each table from each table."""
        distances = sum(np.abs(shift[:, None] - shift) for shift in self.shifts.T)
        return np.asarray((distances == 1) / (2 * len(CYCLE_BASIS)))

    @cached_property
    def matrix(self) -> FloatArray:
        """The transition matrix."""
        return build_metropolis_matrix(self.proposals, self.target)

    @cached_property
    def second_eigenvalue(self) -> float:
        """The second largest eigenvalue. A reversible matrix is similar to a symmetric one."""
        return float(np.linalg.eigvalsh(np.sqrt(self.matrix * self.matrix.T))[-2])

    def is_irreducible(self) -> bool:
        """Return whether the sampler can reach every table."""
        return not label_communicating_classes(self.matrix).any()

    def reweight_tables(self, factors: FloatArray | BoolArray) -> Chain:
        """Return the sampler for the target times ``factors``, without the tables of weight 0."""
        weights = self.target * factors
        is_kept = weights > 0
        return Chain(self.tables[is_kept], weights[is_kept] / weights.sum(), self.shifts[is_kept])


class League:
    """Four teams, of which exactly two never meet.

    Attributes:
        games: A row for each game.
        season: Their totals.
        unscheduled_pair: The indices of the two teams that never meet.
        single_game_cell: The first cell of the pair that meets once.
        cycles: The cell indices of three cycles that span the fiber.
    """

    def __init__(self, games: pd.DataFrame) -> None:
        self.games = games
        self.season = Season.from_games(games)
        pairs = self.season.pairs.tolist()
        self.unscheduled_pair = next(p for p in combinations(range(4), 2) if list(p) not in pairs)
        self.single_game_cell = 2 * int(self.season.games.argmin())
        self.cycles = self._find_cycles()

    @cached_property
    def chain(self) -> Chain:
        """The correct sampler, on the feasible tables."""
        fiber = enumerate_tables(self.season, "annis")
        return self._build_chain(fiber.runs, fiber.probability)

    @cached_property
    def relaxed_chain(self) -> Chain:
        """The sampler that ignores the tie rule, on every non-negative table with the margins."""
        # A pair with no games needs no tied game, whatever its runs.
        relaxed_season = replace(self.season, games=np.zeros_like(self.season.games))
        tables = enumerate_fiber(ScheduleGraph(relaxed_season))
        assert tables is not None
        weights = self.compute_games_factors(tables) / np.exp(gammaln(tables + 1).sum(axis=1))
        return self._build_chain(tables, weights / weights.sum())

    @cached_property
    def wrong_weight_chain(self) -> Chain:
        """The sampler whose weight omits g^a."""
        return self.chain.reweight_tables(1 / self.compute_games_factors(self.chain.tables))

    def compute_games_factors(self, tables: IntArray) -> FloatArray:
        """Return the product of g^a over the cells of each table."""
        return np.asarray(np.exp(tables @ np.log(self.season.cell_games)))

    def compute_single_game_margins(self, tables: IntArray) -> IntArray:
        """Return the margin of victory in each table, for the pair that meets once."""
        cell = self.single_game_cell
        return np.asarray(np.abs(tables[:, cell] - tables[:, cell + 1]))

    def _build_chain(self, tables: IntArray, target: FloatArray) -> Chain:
        free_cells = [cycle[0] for cycle in self.cycles]
        shifts = (tables - self.season.runs.ravel())[:, free_cells]
        return Chain(tables, target, shifts)

    def _find_cycles(self) -> list[list[int]]:
        single_game_pair = self.season.pairs[self.single_game_cell // 2]
        teams = sorted(
            range(4), key=lambda team: (team in self.unscheduled_pair, team not in single_game_pair)
        )
        letters = dict(zip(teams, "ABCD", strict=True))
        cells = zip(self.season.scorer, self.season.opponent, strict=True)
        cell_names = [letters[scorer] + letters[opponent] for scorer, opponent in cells]
        return [list(map(cell_names.index, cycle.split())) for cycle in CYCLE_BASIS]
