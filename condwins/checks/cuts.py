"""Finds the slowest cut: the division of the states in two that has the least flow across it."""

import numpy as np

from condwins._numerics.arrays import BoolArray, FloatArray
from condwins.checks.transitions import Transitions

SMOOTHING_STEP_COUNT = 150
PRIOR_CROSSING_COUNT = 5  # Keeps a few improbable states with no observed exit from being the cut.


def find_slowest_cut(transitions: Transitions, target: FloatArray, values: FloatArray) -> BoolArray:
    """Return a mask of one side of a cut with low conductance, by a spectral method.

    Averaging a function over neighbouring states many times leaves only the components that
    decay slowest, so that it is nearly constant on each side of a bottleneck. The cut is the
    best threshold on the result.

    Args:
        transitions: At least one transition from each state.
        target: The probability of each state.
        values: The function to average. Of several slow cuts, this favours those across which
            it differs most.
    """
    is_move = transitions.move_counts > 0
    flows = (target[transitions.sources] * transitions.probabilities)[is_move]
    edges = transitions.edges[is_move]
    # The search ignores the direction of a move.
    flows = np.tile(flows, 2)
    sources, destinations = np.vstack([edges, edges[:, ::-1]]).T

    total_flows = transitions.sum_by_state(sources, flows) + 1e-300
    for _ in range(SMOOTHING_STEP_COUNT):
        differences = values[destinations] - values[sources]
        values = values + transitions.sum_by_state(sources, flows * differences) / total_flows / 2

    # Adding the states to a set in this order adds each edge to its boundary, and later removes it.
    order = np.argsort(values, stable=True)
    ranks = np.argsort(order)
    signs = np.sign(ranks[destinations] - ranks[sources])
    crossing_flows = transitions.sum_by_state(sources, signs * flows)[order].cumsum()
    crossing_flows += PRIOR_CROSSING_COUNT / transitions.counts.sum()
    masses = target[order].cumsum()
    return np.asarray(ranks <= (masses * (1 - masses) / crossing_flows).argmax())
