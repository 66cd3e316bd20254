"""The target distribution: the probability of each table with a season's margins.

The margins are each team's total runs scored and allowed.
A table's weight is the product, over pairs, of the score model's w(games, scored, allowed). Its
probability is that weight divided by a normalising constant, which no sampler needs.
"""

from collections.abc import Callable
from copy import copy
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from condwins._numerics.arrays import FloatArray, IntArray
from condwins._numerics.elementary import compute_softmax
from condwins.defaults import DEFAULT_MODEL
from condwins.errors import InputError
from condwins.feasibility import is_feasible_table
from condwins.models.lookup import PairLookup, SeriesLookups
from condwins.models.score import ScoreModel, score_model
from condwins.models.tables import convert_table, convert_tables, validate_feasibility
from condwins.models.wins import sum_expected_wins
from condwins.season import Season


class TargetDistribution:
    """The distribution of a season's tables under a score model. It owns the model's look-ups.

    Args:
        season: The season whose schedule and margins every table shares.
        model: ``"calibrated"``, ``"annis"`` or a :class:`ScoreModel`.
    """

    def __init__(self, season: Season, model: str | ScoreModel = DEFAULT_MODEL) -> None:
        self.season = season
        self.model = score_model(model, season)
        self._lookups = SeriesLookups(self.model, season.games)
        self._length_index = self._lookups.get_length_index(season.cell_games)

    def restrict_to_subseason(self, subseason: Season) -> Self:
        """Return the target for ``subseason``, a subset of the pairs, with the same look-ups."""
        restricted = copy(self)
        restricted.season = subseason
        restricted._length_index = self._lookups.get_length_index(subseason.cell_games)
        return restricted

    def is_feasible(self, runs: ArrayLike) -> bool:
        """Return whether every pair of the table ``runs`` can be played with no tied game."""
        table = convert_table("runs", runs, self.season)
        return bool(is_feasible_table(self.season.games, table))

    def compute_log_weights(self, runs: ArrayLike) -> FloatArray:
        """Return each table's log weight, or −inf if it is infeasible.

        Args:
            runs: Tables, shape (..., cell). Their margins are not checked.
        """
        tables = convert_tables("runs", runs, self.season)
        values = self._lookups.log_weights.ensure_capacity(int(tables.max(initial=0)))
        scored = tables[..., ::2]
        allowed = tables[..., 1::2]
        # A negative cell is clipped to a valid index. Its table is infeasible in any case.
        pair_log_weights = values[self._length_index[::2], scored.clip(0), allowed.clip(0)]
        is_table_feasible = is_feasible_table(self.season.games, tables)
        return np.where(is_table_feasible, pair_log_weights.sum(axis=-1), -np.inf)

    def compute_probabilities(self, fiber: ArrayLike) -> FloatArray:
        """Return each table's probability, given ``fiber``: all tables, shape (table, cell)."""
        log_weights = self.compute_log_weights(convert_tables("fiber", fiber, self.season))
        if log_weights.ndim != 1 or np.isinf(log_weights).all():
            raise InputError("fiber must have the shape (table, cell), and a feasible table.")
        return compute_softmax(log_weights)

    def compute_expected_wins(self, runs: ArrayLike) -> FloatArray:
        """Return E[wins | table] for each team, shape (..., team).

        Averaging this conditional expectation (Rao-Blackwellisation) removes the variance of wins
        within a table from the Monte Carlo error.

        Args:
            runs: Feasible tables, shape (..., cell).
        """
        tables = convert_tables("runs", runs, self.season)
        validate_feasibility("runs", tables, self.season)
        return self.look_up_expected_wins(tables)

    def look_up_expected_wins(self, runs: IntArray) -> FloatArray:
        """Like :meth:`compute_expected_wins`, for tables that are known to be feasible."""
        values = self._lookups.expected_wins.ensure_capacity(int(runs.max()))
        return sum_expected_wins(self.season, PairLookup(values, self._length_index), runs)

    def call_with_log_weights[T](
        self, function: Callable[[PairLookup], T], max_cell_value: int = 0
    ) -> T:
        """Return ``function(log_weights)``, with a look-up that is large enough for it.

        Args:
            function: It is aborted and called again if it needs a run total beyond the look-up's
                size, so it must change nothing until its last use of the look-up.
            max_cell_value: The largest run total that it is likely to need.
        """
        return self._lookups.log_weights.call_with_values(
            lambda values: function(PairLookup(values, self._length_index)),
            max(max_cell_value, int(self.season.runs.max())),
        )
