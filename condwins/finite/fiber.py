"""An enumerated fiber, in a form that needs only numpy and converts to and from JSON."""

import json
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

import numpy as np

from .arrays import BoolArray, FloatArray, IntArray
from .findings import ConstraintViolation, StateSet
from .steps import Table


@dataclass(frozen=True, eq=False, repr=False)
class Fiber:
    """Every feasible table with a season's margins, and the target distribution on them.

    A *state* is the index of a table.

    Attributes:
        model_name: The name of the score model.
        teams: A name for each team.
        cells: The indices of each cell's scoring team and opponent, shape (cell, 2).
        games: The number of games in each cell's pair, shape (cell,).
        observed: The observed table, shape (cell,).
        tables: The tables, shape (state, cell).
        probability: The target distribution, shape (state,).
        expected_wins: Each team's expected wins given each table, shape (state, team).
    """

    model_name: str
    teams: list[str]
    cells: IntArray
    games: IntArray
    observed: IntArray
    tables: IntArray
    probability: FloatArray
    expected_wins: FloatArray

    def to_json(self) -> str:
        """Serialise the fiber for :meth:`from_json`."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return json.dumps(values, default=np.ndarray.tolist, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Deserialise the output of :meth:`to_json`."""
        values = json.loads(text)
        model_name, teams = values.pop("model_name"), values.pop("teams")
        return cls(model_name, teams, **{name: np.array(value) for name, value in values.items()})

    @cached_property
    def state_by_table(self) -> dict[Table, int]:
        """The state of each table, keyed by the table as a tuple."""
        return {tuple(table): state for state, table in enumerate(self.tables.tolist())}

    @cached_property
    def log_probability(self) -> FloatArray:
        """The log target, rounded so that equally probable tables tie on every processor."""
        return np.asarray(np.log(self.probability.clip(1e-300)).round(9))

    @cached_property
    def mode(self) -> int:
        """The most probable state."""
        return int(self.log_probability.argmax())

    def describe_states(self, kind: str, is_member: BoolArray) -> StateSet:
        """Return the size, the probability and the likeliest state of the mask ``is_member``."""
        likeliest_state = int(np.where(is_member, self.log_probability, -np.inf).argmax())
        mass = float(self.probability @ is_member)
        return StateSet(kind, int(is_member.sum()), mass, likeliest_state)

    def find_tied_pairs(self, tables: IntArray) -> BoolArray:
        """Return whether each pair's run totals need a tied game, shape (draw, pair)."""
        scored, allowed, games = tables[:, ::2], tables[:, 1::2], self.games[::2]
        return np.asarray((scored + allowed < games) | ((games == 1) & (scored == allowed)))

    def find_constraint_violations(self, tables: IntArray) -> list[ConstraintViolation]:
        """Return the first violation of each constraint in ``tables``, shape (draw, cell)."""
        incidence = np.hstack([np.eye(len(self.teams))[teams] for teams in self.cells.T])
        needs_tie = self.find_tied_pairs(tables)
        is_violated_by_kind = {
            "negative runs": tables < 0,
            "broken margins": (tables - self.observed) @ incidence != 0,
            # A table with a negative cell is not reported a second time as infeasible.
            "infeasible tables": needs_tie & (tables >= 0).all(axis=1, keepdims=True),
        }
        violations = []
        for kind, is_violated in is_violated_by_kind.items():
            if draw_count := int(is_violated.any(axis=1).sum()):
                draw, index = divmod(int(is_violated.argmax()), is_violated.shape[1])
                table = tables[draw].tolist()
                violations.append(ConstraintViolation(kind, table, index, draw, draw_count))
        return violations
