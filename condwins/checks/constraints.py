"""Finds the constraints of the fiber that some tables violate."""

import numpy as np

from condwins._numerics.arrays import IntArray
from condwins.checks.findings import ConstraintViolation
from condwins.feasibility import is_feasible
from condwins.fiber import Fiber


def find_constraint_violations(fiber: Fiber, tables: IntArray) -> list[ConstraintViolation]:
    """Return the first violation of each constraint in ``tables``, shape (draw, cell)."""
    incidence = np.hstack([np.eye(len(fiber.teams))[teams] for teams in fiber.cell_teams.T])
    is_infeasible = ~is_feasible(fiber.cell_games[::2], tables[:, ::2], tables[:, 1::2])
    is_violated_by_kind = {
        "negative runs": tables < 0,
        "broken margins": (tables - fiber.observed) @ incidence != 0,
        # A table with a negative cell is not reported a second time as infeasible.
        "infeasible tables": is_infeasible & (tables >= 0).all(axis=1, keepdims=True),
    }
    violations = []
    for kind, is_violated in is_violated_by_kind.items():
        if draw_count := int(is_violated.any(axis=1).sum()):
            draw, index = divmod(int(is_violated.argmax()), is_violated.shape[1])
            table = tables[draw].tolist()
            violations.append(ConstraintViolation(kind, table, index, draw, draw_count))
    return violations
