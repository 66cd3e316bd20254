"""The directed graph of a chain's transitions: reachability, communicating classes and period."""

import numpy as np
from numpy.typing import ArrayLike

from condwins._numerics.arrays import IntArray
from condwins.finite.validation import to_transition_matrix

# A diagonal entry computed as 1 − (the rest of its row) can be this large when it should be 0.
DIAGONAL_ROUNDING_ERROR = 1e-14


def label_communicating_classes(matrix: ArrayLike) -> IntArray:
    """Return a label for each state, equal for two states if each is reachable from the other.

    The labels are 0, 1, … in order of first occurrence, so an irreducible chain has only zeros.

    Args:
        matrix: A transition matrix.
    """
    transitions = to_transition_matrix(matrix)
    edges, state_count = np.argwhere(transitions > 0), len(transitions)
    labels = np.full(state_count, -1)
    while (labels < 0).any():
        state = int(labels.argmin())
        is_descendant = compute_distances(edges, state_count, state) >= 0
        is_ancestor = compute_distances(edges[:, ::-1], state_count, state) >= 0
        labels[is_descendant & is_ancestor] = labels.max() + 1
    return labels


def compute_period(matrix: ArrayLike, state: int = 0) -> int:
    """Return the greatest common divisor of the possible return times to ``state``.

    It is 1 for an aperiodic state, and 0 if the chain never returns.

    Args:
        matrix: A transition matrix.
        state: The index of a state. All states of an irreducible chain have the same period.
    """
    transitions = to_transition_matrix(matrix)
    edges = np.argwhere(transitions > DIAGONAL_ROUNDING_ERROR * np.eye(len(transitions)))
    return compute_graph_period(edges, len(transitions), state)


def compute_graph_period(edges: IntArray, state_count: int, state: int) -> int:
    """Return the period of ``state`` in the directed graph ``edges``, shape (edge, 2)."""
    distances = compute_distances(edges, state_count, state)
    is_in_class = (distances >= 0) & (compute_distances(edges[:, ::-1], state_count, state) >= 0)
    sources, destinations = edges[is_in_class[edges].all(axis=1)].T
    return int(np.gcd.reduce(distances[sources] + 1 - distances[destinations]))


def compute_distances(edges: IntArray, state_count: int, sources: int | IntArray) -> IntArray:
    """Return each state's breadth-first distance from ``sources``; −1 if unreachable."""
    distances = np.full(state_count, -1)
    frontier, distance = np.atleast_1d(sources), 0
    while len(frontier):
        distances[frontier] = distance
        edges = edges[distances[edges[:, 1]] < 0]
        frontier = edges[distances[edges[:, 0]] == distance, 1]
        distance += 1
    return distances
