"""Whether the paper's Gibbs sampler can reach, and mix between, all tables of a schedule."""

import numpy as np

from condwins._numerics.arrays import IntArray
from condwins.errors import ReducibleChainError
from condwins.models.target import TargetDistribution
from condwins.sampler.enumeration import enumerate_fiber
from condwins.sampler.graph import ScheduleGraph, label_components

BOTTLENECK_MASS = 0.02  # A chain may fail to cross a set of tables with less probability.
MAX_ISOLATED_MASS = 0.005
MIN_CONSTRAINT_MEAN = 5  # A constraint cell with this mean seldom limits a step.


def validate_irreducibility(graph: ScheduleGraph, target: TargetDistribution) -> None:
    """Raise ReducibleChainError unless the Gibbs sampler mixes in every connected component.

    A small component is checked table by table. A large one must resemble the paper's seasons.
    """
    for component in graph.components:
        fiber = enumerate_fiber(component)
        if fiber is None:
            _validate_large_component(component)
        else:
            _validate_fiber(component, fiber, target.restrict_to_subseason(component.season))


def _validate_fiber(graph: ScheduleGraph, fiber: IntArray, target: TargetDistribution) -> None:
    label = graph.season.label
    free_cells = fiber[:, [cycle[0] for cycle in graph.cycle_basis]]
    classes = _label_communicating_classes(free_cells)
    is_reachable = classes == classes[(fiber == graph.season.runs.ravel()).all(axis=1)]
    if not is_reachable.all():
        raise ReducibleChainError(label, "unreachable", (int(is_reachable.sum()), len(fiber)))

    probabilities = target.compute_probabilities(fiber)
    ascending = np.argsort(probabilities, stable=True)
    likely = ascending[probabilities[ascending].cumsum() > BOTTLENECK_MASS]
    masses = np.bincount(_label_communicating_classes(free_cells[likely]), probabilities[likely])
    if masses.sum() - masses.max() > MAX_ISOLATED_MASS:
        raise ReducibleChainError(label, "bottleneck", ())


def _label_communicating_classes(free_cells: IntArray) -> IntArray:
    """Return a label for each table. One step joins tables that differ in one free cell."""
    table_count, cell_count = free_cells.shape
    edges = [np.empty((0, 2), int)]
    for cell in range(cell_count):
        other_cells = free_cells * (np.arange(cell_count) != cell)
        _, first, line = np.unique(other_cells, axis=0, return_index=True, return_inverse=True)
        edges.append(np.column_stack([np.arange(table_count), first[line]]))
    return label_components(np.concatenate(edges), table_count)


def _validate_large_component(graph: ScheduleGraph) -> None:
    is_small_constraint = graph.constraint_cells & (graph.cell_means < MIN_CONSTRAINT_MEAN)
    for reason, pairs in {
        "single_game": graph.season.games == 1,
        "near_infeasible": graph.near_infeasible_pairs,
        "small_constraint": is_small_constraint.reshape(-1, 2).any(axis=1),
    }.items():
        if pairs.any():
            teams = graph.season.cells[2 * pairs.argmax()]
            raise ReducibleChainError(graph.season.label, reason, teams)
