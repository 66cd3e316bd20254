"""An enumerated fiber, as NumPy arrays. The lab runs this module, so it has no ``Season``."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from condwins._numerics.arrays import FloatArray, IntArray


@dataclass(frozen=True, eq=False, repr=False)
class Fiber:
    """Every feasible table with a season's margins, and the target distribution on them.

    A *state* is the index of a table.

    Attributes:
        runs: The tables, shape (state, cell).
        probability: The target distribution, shape (state,).
        model_name: The name of the score model.
        teams: A name for each team.
        cell_teams: The indices of each cell's scoring team and opponent, shape (cell, 2).
        cell_games: The number of games in each cell's pair, shape (cell,).
        observed: The observed table, shape (cell,).
    """

    runs: IntArray
    probability: FloatArray
    model_name: str
    teams: list[str]
    cell_teams: IntArray
    cell_games: IntArray
    observed: IntArray

    def __len__(self) -> int:
        return len(self.runs)

    @property
    def cells(self) -> list[tuple[str, str]]:
        """(scoring team, opponent) for each cell."""
        return [(self.teams[scorer], self.teams[opponent]) for scorer, opponent in self.cell_teams]

    @cached_property
    def state_by_table(self) -> dict[tuple[int, ...], int]:
        """The state of each table, keyed by the table as a tuple."""
        return {tuple(table): state for state, table in enumerate(self.runs.tolist())}

    @cached_property
    def log_probability(self) -> FloatArray:
        """The log target, rounded so that equally probable tables tie on every processor."""
        return np.asarray(np.log(self.probability.clip(1e-300)).round(9))

    @cached_property
    def mode(self) -> int:
        """The most probable state."""
        return int(self.log_probability.argmax())
