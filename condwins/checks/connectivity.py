"""Tests whether a kernel's transitions connect every state with the mode, in both directions.

A transition that was not observed may be improbable. So a missing connection fails the kernel
only with further evidence, and otherwise leaves the check inconclusive.
"""

import numpy as np

from condwins._numerics.arrays import BoolArray, FloatArray, IntArray
from condwins.checks.findings import Fault, StateSet
from condwins.checks.statistics import infer_moves
from condwins.checks.transitions import KernelProbe, Transitions
from condwins.fiber import Fiber
from condwins.finite.graph import compute_distances

SEARCH_ROUND_COUNT = 4
MIN_OBSERVED_MOVE_COUNT = 1_000  # With fewer, the kernel's set of moves is taken as unknown.
MIN_UNREACHED_MASS = 0.001
# Each of these is the evidence against a correct kernel that a p-value of about 1e-7 gives.
MIN_LOG_LIKELIHOOD_RATIO = 16
MIN_UNBALANCED_EXIT_COUNT = 24
INCONCLUSIVE_LOG_LIKELIHOOD_RATIO = 5  # Lower, because it does not fail the kernel.


def find_states_without_exit(probe: KernelProbe) -> BoolArray:
    """Return a mask of the states with no observed path to the mode."""
    edges = probe.transitions.edges[:, ::-1]
    return compute_distances(edges, len(probe.fiber), probe.fiber.mode) < 0


def find_states_without_entry(probe: KernelProbe) -> BoolArray:
    """Return a mask of the states with no observed path from the mode."""
    edges = probe.transitions.edges
    return compute_distances(edges, len(probe.fiber), probe.fiber.mode) < 0


def search_for_exits(probe: KernelProbe, call_count: int) -> None:
    """Step up to ``call_count`` times from the states with no observed path to the mode."""
    for _ in range(SEARCH_ROUND_COUNT):
        is_candidate = find_states_without_exit(probe)
        if not is_candidate.any():
            return
        # Half of the starts are uniform, to find the exits that lie in improbable states.
        weights = is_candidate * (probe.fiber.probability + 1e-300)
        weights = weights / weights.sum() + is_candidate / is_candidate.sum()
        probe.step_from(probe.draw_states(weights, call_count // SEARCH_ROUND_COUNT))


def search_for_entries(probe: KernelProbe, call_count: int) -> None:
    """Step up to ``call_count`` times from where a reversible kernel enters the other states."""
    for _ in range(SEARCH_ROUND_COUNT):
        transitions = probe.transitions
        reverse_probabilities = compute_missing_reverse_probabilities(probe)
        weights = transitions.sum_by_state(transitions.destinations, reverse_probabilities)
        if not weights.any():
            return
        probe.step_from(probe.draw_states(weights, call_count // SEARCH_ROUND_COUNT))


def compute_missing_reverse_probabilities(probe: KernelProbe) -> FloatArray:
    """Return the probability that detailed balance gives to the reverse of each transition.

    The value is 0 unless the reverse would be the first path from the mode to the source.
    """
    transitions = probe.transitions
    has_no_entry = find_states_without_entry(probe)
    is_missing = has_no_entry[transitions.sources] & ~has_no_entry[transitions.destinations]
    log_target = probe.fiber.log_probability
    ratios = np.exp(log_target[transitions.sources] - log_target[transitions.destinations])
    return np.asarray(is_missing * np.minimum(1, ratios * transitions.probabilities))


def find_connectivity_faults(probe: KernelProbe) -> list[Fault]:
    """Return the evidence that the kernel is reducible, with at most one fault of each kind."""
    is_unreached = find_separated_states(probe) | find_transient_states(probe)
    masks = {"unreached tables": is_unreached, "absorbing tables": find_absorbing_states(probe)}
    return [
        StateSet.from_mask(kind, probe.fiber, mask) for kind, mask in masks.items() if mask.any()
    ]


def find_separated_states(probe: KernelProbe) -> BoolArray:
    """Return a mask of the states that the kernel's set of moves cannot connect to the rest.

    A move that was observed in one state is assumed to be possible in all. So a bottleneck that
    the moves could cross is not reported, however low the probability of crossing it.
    """
    fiber = probe.fiber
    if (
        probe.target_move_count < MIN_OBSERVED_MOVE_COUNT
        or not find_states_without_exit(probe).any()
    ):
        return np.zeros(len(fiber), dtype=bool)
    edges = probe.transitions.edges
    edges = np.vstack([edges, find_move_edges(fiber, infer_moves(fiber, edges))])
    labels = label_connected_states(edges, len(fiber))
    is_separated = labels != np.bincount(labels, fiber.probability).round(12).argmax()
    return np.asarray(is_separated & (fiber.probability @ is_separated >= MIN_UNREACHED_MASS))


def find_move_edges(fiber: Fiber, moves: IntArray) -> IntArray:
    """Return the pairs of states that differ by one of ``moves``, shape (edge, 2)."""
    # The hash is linear, modulo 2**64, so that of table + move is the sum of their hashes.
    coefficients = np.random.default_rng(0).integers(2**63, size=len(fiber.observed))
    hashes = fiber.runs @ coefficients
    edges = []
    for move_hash in moves @ coefficients:
        _, sources, destinations = np.intersect1d(hashes + move_hash, hashes, return_indices=True)
        edges.append(np.column_stack([sources, destinations]))
    return np.vstack(edges)


def find_transient_states(probe: KernelProbe) -> BoolArray:
    """Return a mask of the states that steps from the target often leave and never enter.

    Under invariance, such a step is as likely to enter a state as to leave it.
    """
    transitions = Transitions.from_edges(probe.target_edges, len(probe.fiber))
    entry_counts, exit_counts = transitions.count_moves()
    return np.asarray((entry_counts == 0) & (exit_counts >= MIN_UNBALANCED_EXIT_COUNT))


def find_absorbing_states(probe: KernelProbe) -> BoolArray:
    """Return a mask of a set of states that is entered, and never left in significantly many steps.

    Under invariance, the flows into and out of any set are equal. So the odds that an observed
    crossing is an exit are the ratio of the numbers of steps per unit of probability on each side.
    """
    transitions = probe.transitions
    sources, destinations = transitions.sources, transitions.destinations
    densities = transitions.start_counts / probe.fiber.probability.clip(1e-100)

    # The candidate is every state that follows the entered state with the most evidence.
    has_no_exit = find_states_without_exit(probe)
    is_entry = ~has_no_exit[sources] & has_no_exit[destinations]
    evidence = transitions.counts * np.log1p(densities[destinations] / densities[sources])
    evidence_by_state = transitions.sum_by_state(destinations, is_entry * evidence)
    entered_state = int(evidence_by_state.argmax())
    is_closed = compute_distances(transitions.edges, len(densities), entered_state) >= 0

    is_entry = ~is_closed[sources] & is_closed[destinations]
    exit_odds = densities[is_closed].min() / densities[sources[is_entry]]
    log_likelihood_ratio = transitions.counts[is_entry] @ np.log1p(exit_odds)
    is_significant = is_entry.any() and log_likelihood_ratio > MIN_LOG_LIKELIHOOD_RATIO
    return np.asarray(is_closed & has_no_exit & is_significant)


def find_states_without_expected_entry(probe: KernelProbe) -> BoolArray:
    """Return a mask of the unentered states that a reversible kernel would likely have entered."""
    transitions = probe.transitions
    reverse_probabilities = compute_missing_reverse_probabilities(probe)
    expected_counts = reverse_probabilities * transitions.start_counts[transitions.destinations]
    evidence = transitions.counts * np.log1p(expected_counts / transitions.counts)
    return (
        transitions.sum_by_state(transitions.sources, evidence) > INCONCLUSIVE_LOG_LIKELIHOOD_RATIO
    )


def label_connected_states(edges: IntArray, state_count: int) -> IntArray:
    """Label each state with the minimum state of its weakly connected component."""
    labels = np.arange(state_count)
    while (labels[edges[:, 0]] != labels[edges[:, 1]]).any():
        endpoints = labels[edges]
        np.minimum.at(labels, endpoints.max(axis=1), endpoints.min(axis=1))
        while (labels != labels[labels]).any():
            labels = labels[labels]
    return labels
