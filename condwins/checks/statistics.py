"""The functions of a table whose means are compared with their exact values."""

import numpy as np

from condwins._numerics.arrays import FloatArray, IntArray
from condwins.checks.findings import BiasedMean, Statistic
from condwins.feasibility import is_feasible_table
from condwins.fiber import Fiber

TESTED_TABLE_COUNT = 24  # This many of the most probable tables are tested individually.
TAIL_MASSES = (0.01, 0.1, 0.5)  # The least probable tables are tested in groups of these masses.
MAX_DISTINCT_MOVE_COUNT = 256
INDICATOR_KINDS = ("table", "tail")


def build_statistics(fiber: Fiber, wins_by_state: FloatArray) -> dict[Statistic, FloatArray]:
    """Return the value in each state of the statistics that every check tests.

    The kinds are ``"table"`` and ``"tail"`` (indicators), ``"cell"``, ``"log_probability"`` and
    ``"wins"``.
    """
    order = np.argsort(-fiber.log_probability, stable=True)
    tail_mass = fiber.probability[order[::-1]].cumsum()[::-1][np.argsort(order)]
    tails = [tail_mass < mass for mass in TAIL_MASSES]
    states = np.arange(len(order))
    statistics = {
        **{Statistic("table", int(state)): states == state for state in order[:TESTED_TABLE_COUNT]},
        **{Statistic("tail", int(tail.sum())): tail for tail in tails},
        **{Statistic("cell", cell): runs for cell, runs in enumerate(fiber.runs.T)},
        Statistic("log_probability"): fiber.log_probability,
        **{Statistic("wins", team): wins for team, wins in enumerate(wins_by_state.T)},
    }
    return {statistic: values.astype(np.float64) for statistic, values in statistics.items()}


def build_bug_statistics(fiber: Fiber, edges: IntArray) -> dict[Statistic, FloatArray]:
    """Return the statistics that common bugs in a kernel bias most.

    ``"log_games_factor"`` is the log of the product of gᵃ over the cells, and ``"zero_cell"``
    indicates that one cell is 0. The others depend on the kernel's moves: ``"neighbour_count"``
    counts those that lead to a feasible table, and ``"tie_count"`` those that need a tie.

    Args:
        fiber: The tables.
        edges: Some transitions of the kernel, shape (edge, 2), from which its moves are inferred.
    """
    neighbour_count, tie_count = np.zeros((2, len(fiber)))
    for move in infer_moves(fiber, edges):
        proposals = fiber.runs + move
        is_non_negative = (proposals >= 0).all(axis=1)
        is_feasible = is_feasible_table(fiber.cell_games[::2], proposals)
        neighbour_count += is_feasible
        tie_count += is_non_negative & ~is_feasible
    is_zero = (fiber.runs == 0).astype(np.float64)
    return {
        Statistic("log_games_factor"): fiber.runs @ np.log(fiber.cell_games),
        Statistic("neighbour_count"): neighbour_count,
        Statistic("tie_count"): tie_count,
        **{Statistic("zero_cell", cell): values for cell, values in enumerate(is_zero.T)},
    }


def infer_moves(fiber: Fiber, edges: IntArray) -> IntArray:
    """Return the observed changes, in both directions, that do not contain a smaller one."""
    changes = fiber.runs[edges[:, 1]] - fiber.runs[edges[:, 0]]
    changes = np.unique(np.vstack([changes, -changes])[np.tile(changes.any(axis=1), 2)], axis=0)
    moves = changes[np.argsort(np.abs(changes).sum(axis=1), stable=True)[:MAX_DISTINCT_MOVE_COUNT]]
    contains = ((moves[:, None] - moves) * moves >= 0).all(axis=2)
    return np.asarray(moves[contains.sum(axis=1) == 1])


def find_biased_means(statistics: list[Statistic], means: FloatArray) -> list[BiasedMean]:
    """Return, for each kind of fault, the mean that exceeds its tolerance by the largest factor.

    Args:
        statistics: The statistics that were tested.
        means: The exact mean, sampled mean and tolerance of each, shape (statistic, 3).
    """
    exact, sampled, tolerance = means.T
    excess = ((sampled - exact) / tolerance).round(6)
    faults: dict[str, BiasedMean] = {}
    for index in np.argsort(-np.abs(excess), stable=True)[: (np.abs(excess) > 1).sum()]:
        kind = {
            "log_probability": "too peaked" if excess[index] > 0 else "too flat",
            "wins": "wrong wins",
        }.get(statistics[index].kind, "wrong frequencies")
        faults.setdefault(kind, BiasedMean(kind, statistics[index], *means[index].tolist()))
    return [faults[kind] for kind in sorted(faults)]


def select_wins(statistics: list[Statistic], means: FloatArray) -> FloatArray:
    """Return the rows of ``means`` that belong to the teams' expected wins."""
    return means[[statistic.kind == "wins" for statistic in statistics]]
