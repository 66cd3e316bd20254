"""Identifies the likely bug in a kernel that does not leave its target invariant."""

import numpy as np

from condwins._numerics.arrays import FloatArray
from condwins.checks.findings import Statistic
from condwins.checks.invariance import MIN_VARIANCE
from condwins.checks.transitions import Transitions
from condwins.fiber import Fiber

MAX_FIT_Z = 4  # A candidate distribution is rejected if any z-score exceeds this.
MIN_EXCESS_Z = 3
# Many bugs increase "tie_count". For a repair step its z-score is near the maximum of all.
MIN_TIE_Z_FRACTION = 2 / 3
REPORTED_STATE_COUNT = 3


def find_likely_bug(
    fiber: Fiber, transitions: Transitions, statistics: dict[Statistic, FloatArray]
) -> str | None:
    """Return the name of the bug that explains the transitions, or None if no known bug does.

    Most bugs imply a known stationary distribution. Importance weights turn the transitions into
    a sample from it, whose flows balance if the kernel has that bug.

    Args:
        fiber: The tables and the target.
        transitions: Transitions whose sources were drawn from the target.
        statistics: The value of each tested statistic in each state.
    """
    if transitions.has_no_repeats:
        return "accepted_only"
    values = np.column_stack(list(statistics.values()))
    log_ratio_by_bug = {
        "wrong_weight": -statistics[Statistic("log_games_factor")],
        "no_hastings": np.log(statistics[Statistic("neighbour_count")].clip(1)),
        "no_acceptance_test": -fiber.log_probability,
        "inverted_ratio": -2 * fiber.log_probability,
    }
    misfit_by_bug = {
        bug: np.abs(compute_imbalance(transitions, log_ratio, values)).max()
        for bug, log_ratio in log_ratio_by_bug.items()
        if np.ptp(log_ratio) > 1e-9
    }
    if misfit_by_bug and min(misfit_by_bug.values()) < MAX_FIT_Z:
        return min(misfit_by_bug, key=misfit_by_bug.__getitem__)
    z_scores = compute_imbalance(transitions, np.zeros(len(values)), values)
    tie_z = z_scores[list(statistics).index(Statistic("tie_count"))]
    if tie_z > max(MIN_EXCESS_Z, MIN_TIE_Z_FRACTION * np.abs(z_scores).max()):
        return "repair"
    return None


def compute_imbalance(
    transitions: Transitions, log_ratio: FloatArray, values: FloatArray
) -> FloatArray:
    """Return the z-score of each statistic's drift under the target tilted by ``log_ratio``.

    Each move is scaled by a symmetric factor that bounds its weight, which preserves detailed
    balance. All the candidate bugs are reversible.
    """
    sources, destinations = transitions.sources, transitions.destinations
    weights = np.exp(np.minimum(0, log_ratio[sources] - log_ratio[destinations]))
    jumps = weights[:, None] * (values[destinations] - values[sources])
    variance = transitions.counts @ jumps**2 + MIN_VARIANCE
    return np.asarray(transitions.counts @ jumps / np.sqrt(variance))


def find_excess_mass(transitions: Transitions, target: FloatArray) -> dict[int, float]:
    """Return the probability after one step of the states with the most significant net inflow."""
    entry_counts, exit_counts = transitions.count_moves()
    net_inflow = entry_counts - exit_counts
    z_scores = net_inflow / np.sqrt(entry_counts + exit_counts + 1)
    order = np.argsort(-z_scores, stable=True)[:REPORTED_STATE_COUNT]
    return {
        int(state): float(min(1, target[state] + net_inflow[state] / transitions.counts.sum()))
        for state in order
        if z_scores[state] > MIN_EXCESS_Z
    }
