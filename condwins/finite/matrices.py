"""Transition matrices, and what follows from them exactly.

Entry ``[x, y]`` of a transition matrix is the probability of a step from state x to state y.
"""

import numpy as np
from numpy.typing import ArrayLike

from condwins._numerics.arrays import FloatArray
from condwins.finite.graph import compute_period, label_communicating_classes
from condwins.finite.validation import (
    ROUNDING_TOLERANCE,
    to_state_values,
    to_transition_matrix,
    to_weights,
)

SUM_TOLERANCE = 0.01  # Rounded probabilities need not sum to exactly 1.
SQUARING_COUNT = 64  # The limit distribution is the distribution after 2**64 lazy steps.


def build_transition_matrix(move_probabilities: ArrayLike) -> FloatArray:
    """Return a transition matrix in which each row's remaining probability is on the diagonal.

    Args:
        move_probabilities: The probability of proposing and accepting each move, shape
            (state, state). No row may sum to more than 1.
    """
    moves = np.asarray(move_probabilities, dtype=np.float64)
    return to_transition_matrix(moves + np.diag((1 - moves.sum(axis=1)).clip(0)))


def build_metropolis_matrix(proposal_matrix: ArrayLike, weights: ArrayLike) -> FloatArray:
    """Return the Metropolis–Hastings transition matrix.

    Args:
        proposal_matrix: The probability of proposing y from x. A row that sums to less than 1
            has proposals outside the state space, which are rejected.
        weights: The target distribution, up to its normalising constant. From a state of weight 0
            every proposal is accepted.
    """
    proposals = np.asarray(proposal_matrix, dtype=np.float64)
    build_transition_matrix(proposals)  # This validates the proposals.
    flows = to_weights("weights", weights, len(proposals))[:, None] * proposals
    acceptance = np.divide(flows.T, flows, out=np.ones_like(flows), where=flows > flows.T)
    return build_transition_matrix(proposals * acceptance)


def build_censored_matrix(matrix: ArrayLike, is_kept: ArrayLike) -> FloatArray:
    """Return the transition matrix of the chain observed only on a subset of its states.

    Args:
        matrix: A transition matrix.
        is_kept: A Boolean for each state. The subset must be reachable from every other state.
    """
    transitions = to_transition_matrix(matrix)
    if not np.isin(to_state_values("is_kept", is_kept, len(transitions)), [0, 1]).all():
        raise ValueError("is_kept must be a Boolean for each state, not a list of states.")
    kept = np.asarray(is_kept, dtype=bool)
    inside, outside = transitions[kept], transitions[~kept]
    entry = np.linalg.solve(np.eye(len(outside)) - outside[:, ~kept], outside[:, kept])
    return np.asarray(inside[:, kept] + inside[:, ~kept] @ entry)


def build_jump_matrix(matrix: ArrayLike) -> FloatArray:
    """Return the transition matrix of the jump chain, which omits every repeated state.

    Args:
        matrix: A transition matrix. An absorbing state stays absorbing.
    """
    transitions = to_transition_matrix(matrix)
    moves = transitions - np.diag(transitions.diagonal())
    exit_probability = moves.sum(axis=1, keepdims=True)
    return np.divide(moves, exit_probability, out=np.eye(len(moves)), where=exit_probability > 0)


def compute_limit_distribution(matrix: ArrayLike, start_index: int) -> FloatArray:
    """Return the expected long-run proportion of steps in each state.

    Args:
        matrix: A transition matrix. It may be reducible or periodic.
        start_index: The initial state.
    """
    transitions = to_transition_matrix(matrix).clip(0)
    # The lazy chain has the same long-run proportions, and is aperiodic.
    power = (transitions + np.eye(len(transitions))) / 2
    for _ in range(SQUARING_COUNT):
        previous, power = power, power @ power
        power /= power.sum(axis=1, keepdims=True)
        if np.allclose(power, previous, rtol=1e-12, atol=1e-300):
            break
    return np.asarray(power[start_index])


def compute_stationary_distribution(matrix: ArrayLike) -> FloatArray:
    """Return the distribution π with πP = π.

    Args:
        matrix: The transition matrix P.

    Raises:
        ValueError: P has several closed classes, so π is not unique.
    """
    transitions = to_transition_matrix(matrix)
    labels = label_communicating_classes(transitions)
    has_exit = ((transitions > 0) & (labels[:, None] != labels)).any(axis=1)
    closed_class_count = len(np.setdiff1d(labels, labels[has_exit]))
    if closed_class_count > 1:
        raise ValueError(
            f"The chain has {closed_class_count} closed classes, so its stationary distribution "
            "is not unique. Use compute_limit_distribution(matrix, start_index)."
        )
    # π(I − P + J) = 1, where J is all ones, combines πP = π with the sum of π being 1.
    system = np.eye(len(transitions)) - transitions + 1
    return np.asarray(np.linalg.solve(system.T, np.ones(len(system))).clip(0), dtype=np.float64)


def compute_total_variation(first: ArrayLike, second: ArrayLike) -> float:
    """Return the total variation distance between two distributions on the same states."""
    for name, distribution in {"first": first, "second": second}.items():
        total = to_weights(name, distribution, np.size(first)).sum()
        if abs(total - 1) > SUM_TOLERANCE:
            raise ValueError(f"{name} must sum to 1, not {total:.3g}. Divide it by its sum.")
    return float(np.abs(np.subtract(first, second)).sum() / 2)


def compute_spectral_gap(matrix: ArrayLike) -> float:
    """Return the absolute spectral gap: 1 minus the second largest modulus of an eigenvalue.

    Args:
        matrix: A transition matrix. The gap is 0 if it is periodic or has several closed classes.
    """
    moduli = np.sort(np.abs(np.linalg.eigvals(to_transition_matrix(matrix))))
    return max(0.0, float(1 - moduli[:-1].max(initial=0)))


def compute_mixing_time(matrix: ArrayLike, tolerance: float = 0.25) -> int:
    """Return the minimum number of steps after which every start is close to stationarity.

    Args:
        matrix: A transition matrix.
        tolerance: The maximum total variation distance from the stationary distribution.

    Raises:
        ValueError: The chain does not converge to within ``tolerance``.
    """
    transitions = to_transition_matrix(matrix)
    stationary = compute_stationary_distribution(transitions)

    def is_mixed(power: FloatArray) -> bool:
        return bool(np.abs(power - stationary).sum(axis=1).max() / 2 <= tolerance)

    power = np.eye(len(transitions))
    if is_mixed(power):
        return 0
    squares = [transitions]
    while not is_mixed(squares[-1]):
        if len(squares) == SQUARING_COUNT:
            period = compute_period(transitions, int(stationary.argmax()))
            raise ValueError(f"The chain, of period {period}, never reaches {tolerance=}.")
        square = squares[-1] @ squares[-1]
        squares.append(square / square.sum(axis=1, keepdims=True))
    # The distance never increases, so a binary search finds the last step above the tolerance.
    step_count = 0
    for exponent, square in reversed(list(enumerate(squares))):
        if not is_mixed(candidate := power @ square):
            power, step_count = candidate, step_count + 2**exponent
    return step_count + 1


def is_reversible(matrix: ArrayLike, target: ArrayLike) -> bool:
    """Return whether ``matrix`` satisfies detailed balance with respect to ``target``."""
    transitions = to_transition_matrix(matrix)
    flows = to_weights("target", target, len(transitions))[:, None] * transitions
    return bool(np.allclose(flows, flows.T, rtol=0, atol=ROUNDING_TOLERANCE * flows.max()))


def compute_asymptotic_variance(matrix: ArrayLike, values: ArrayLike) -> float:
    """Return the limit of n × the variance of the mean of ``values`` over n steps.

    This is the variance in the Markov chain central limit theorem, from the Poisson equation.

    Args:
        matrix: An irreducible transition matrix.
        values: A number for each state.
    """
    transitions = to_transition_matrix(matrix)
    stationary = compute_stationary_distribution(transitions)
    state_values = to_state_values("values", values, len(transitions))
    return float(compute_asymptotic_variances(transitions, stationary, state_values))


def compute_asymptotic_variances(
    transitions: FloatArray, stationary: FloatArray, values: FloatArray
) -> FloatArray:
    """Return the asymptotic variance of each column of ``values``, with no validation."""
    centred = values - stationary @ values
    solution = np.linalg.solve(np.eye(len(transitions)) - transitions + stationary, centred)
    return np.asarray(stationary @ (centred * (2 * solution - centred)))
