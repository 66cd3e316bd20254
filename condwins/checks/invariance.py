"""Tests on independent transitions (X, Y), where X is drawn from the target and Y is one step on.

The target is invariant exactly when E f(Y) = E f(X) for every function f. The transitions are
independent, so the standard errors need no estimate of autocorrelation.
"""

from dataclasses import dataclass

import numpy as np

from condwins._numerics.arrays import FloatArray
from condwins.checks.cuts import find_slowest_cut
from condwins.checks.findings import BiasedMean, Statistic
from condwins.checks.statistics import find_biased_means, select_wins
from condwins.checks.transitions import KernelProbe, Transitions

# Two-sided p = 2e-6 for each statistic at each interim analysis.
CRITICAL_Z = 4.75
# One of two fitted statistics exceeds z − this about as often as one of the fixed ones exceeds z.
FITTED_Z_OFFSET = 0.75
MIN_VARIANCE = 1e-18
PRIOR_FLOW_COUNT = 10  # Shrinks the net flow of a rarely visited state towards 0.


@dataclass(frozen=True, eq=False)
class Drift:
    """The estimated change in the means of some statistics over one step from the target.

    Attributes:
        exact: The means under the target.
        change: The estimates of E f(Y) − E f(X).
        standard_error: Their standard errors if the target is invariant.
    """

    exact: FloatArray
    change: FloatArray
    standard_error: FloatArray

    @property
    def z_scores(self) -> FloatArray:
        """The changes in standard errors."""
        return self.change / self.standard_error

    def get_means(self, critical_z: float = CRITICAL_Z) -> FloatArray:
        """Return the exact mean, the mean after one step and the tolerance of each statistic."""
        tolerance = critical_z * self.standard_error
        return np.column_stack([self.exact, self.exact + self.change, tolerance])


class InvarianceTest:
    """The drift of some fixed statistics, and of two that are fitted to the kernel.

    The fitted statistics are the indicator of the slowest cut, and each state's net inflow. They
    are fitted to the first third of the steps from the target, and tested on the rest.

    Args:
        probe: The observed transitions.
        statistics: The value of each fixed statistic in each state.
    """

    def __init__(self, probe: KernelProbe, statistics: dict[Statistic, FloatArray]) -> None:
        target = probe.fiber.probability
        self.target = target
        self.statistics = statistics
        self.values = np.column_stack(list(statistics.values()))
        self.transitions = Transitions.from_edges(probe.target_edges, len(target))
        self.drift = estimate_drift(self.transitions, target, self.values)

        training_count = len(probe.target_edges) // 3
        training_edges, held_out_edges = np.split(probe.target_edges, [training_count])
        inflow = fit_inflow_statistic(Transitions.from_edges(training_edges, len(target)))
        training = probe.search_transitions.add_edges(training_edges)
        is_inside = find_slowest_cut(training, target, inflow)
        held_out = Transitions.from_edges(held_out_edges, len(target))
        self.fitted_statistics = [Statistic("cut", int(is_inside.sum())), Statistic("inflow")]
        self.fitted_drift = estimate_drift(held_out, target, np.column_stack([is_inside, inflow]))
        sides = is_inside[probe.target_edges]
        self.crossing_count = int((sides[:, 0] != sides[:, 1]).sum())

    @property
    def max_z(self) -> float:
        """The largest absolute z-score, on the scale of the fixed statistics."""
        fitted_z = np.abs(self.fitted_drift.z_scores).max() + FITTED_Z_OFFSET
        return float(max(np.abs(self.drift.z_scores).max(), fitted_z))

    @property
    def wins(self) -> FloatArray:
        """Each team's exact expected wins, their mean after one step, and the tolerance."""
        return select_wins(list(self.statistics), self.drift.get_means())

    @property
    def misfit(self) -> float:
        """The mean squared z-score of the fixed statistics, per step."""
        return float(np.mean(self.drift.z_scores**2) / self.transitions.counts.sum())

    def find_biases(self) -> list[BiasedMean]:
        """Return the significant drifts. Those of the fixed statistics are easier to interpret."""
        biases = find_biased_means(list(self.statistics), self.drift.get_means())
        fitted_means = self.fitted_drift.get_means(CRITICAL_Z - FITTED_Z_OFFSET)
        return biases or find_biased_means(self.fitted_statistics, fitted_means)

    def is_consistent_with_detailed_balance(self) -> bool:
        """Test E f(X) g(Y) = E g(X) f(Y) for all fixed statistics f and g."""
        transitions = self.transitions
        centred = self.values - self.target @ self.values
        before = centred[transitions.sources]
        jump = centred[transitions.destinations] - before
        counts = transitions.counts[:, None]
        product = before * jump
        cross_moment = (counts * before).T @ jump
        squares = (counts * before**2).T @ jump**2
        # The last term absorbs the rounding error for collinear f and g.
        variance = (squares + squares.T) * (1 + 1e-9) - 2 * (counts * product).T @ product
        z_scores = (cross_moment - cross_moment.T) / np.sqrt(variance + MIN_VARIANCE)
        return bool(z_scores.max() < CRITICAL_Z)


def estimate_drift(transitions: Transitions, target: FloatArray, values: FloatArray) -> Drift:
    """Estimate the drift of each column of ``values``, shape (state, statistic).

    The estimator is the mean of f(Y) − ρ f(X) for centred f, where ρ is the lag-1 autocorrelation.
    f(X) is a control variate: it leaves a variance of (1 − ρ²) Var f.
    """
    exact = target @ values
    centred = values - exact
    variance = target @ centred**2 + MIN_VARIANCE
    before, after = centred[transitions.sources], centred[transitions.destinations]
    call_count = transitions.counts.sum()
    # One extra jump of one standard deviation keeps the error positive if f never changed.
    mean_squared_jump = (transitions.counts @ (after - before) ** 2 + variance) / call_count
    correlation = (1 - mean_squared_jump / (2 * variance)).clip(0)
    change = transitions.counts @ (after - correlation * before) / call_count
    standard_error = np.sqrt((1 - correlation**2) * variance / call_count)
    # A statistic that varies only in rare states has a Poisson tail. As in Bernstein's inequality,
    # a term of order 1/n, in the size of one such deviation, corrects the normal approximation.
    standard_error += (target @ np.abs(centred) ** 3) / variance / call_count
    return Drift(exact, change, standard_error)


def fit_inflow_statistic(transitions: Transitions) -> FloatArray:
    """Return each state's relative net inflow: a statistic to test on other transitions.

    It detects a bias that is not aligned with any of the fixed statistics.
    """
    entry_counts, exit_counts = transitions.count_moves()
    move_counts = entry_counts + exit_counts
    prior_counts = PRIOR_FLOW_COUNT * np.sqrt(move_counts + 1)
    return np.asarray((entry_counts - exit_counts) / (move_counts + prior_counts))
