"""Checks a kernel against an enumerated target, from single steps and with no chain.

A kernel is correct if it stays in the fiber, leaves the target invariant and is irreducible.
"""

from dataclasses import replace

import numpy as np

from .arrays import BoolArray, FloatArray, IntArray
from .diagnosis import find_excess_mass, find_likely_bug
from .fiber import Fiber
from .findings import AbsorbingStates, Failure, KernelFindings, Statistic, UnreachedStates
from .graph import compute_distances, compute_graph_period, label_components
from .invariance import (
    CRITICAL_Z,
    Drift,
    Transitions,
    estimate_drift,
    fit_inflow_statistic,
    is_consistent_with_detailed_balance,
)
from .statistics import (
    build_bug_statistics,
    build_statistics,
    find_biased_means,
    select_wins,
)
from .steps import StepFunction, call_step

# The invariance test is sequential. Each stage has a total number of calls, and the z-score that
# justifies another stage. A real bias has a z-score that grows with the square root of the calls.
STAGES = (
    *[(call_count, 3.0) for call_count in (12_000, 18_000, 26_000, 36_000, 48_000, 62_000, 80_000)],
    *[(110_000, 3.4), (150_000, 3.8), (200_000, 4.2), (280_000, CRITICAL_Z)],
)
# The test goes beyond either of these only while a z-score is suspicious.
MAX_ROUTINE_CALL_COUNT = 80_000
MAX_ROUTINE_MOVE_COUNT = 15_000  # Calls that change the table: the others carry little information.
TARGET_DISTANCE = 0.02  # The test may stop once it has excluded a bias of this total variation,
EXCLUSION_Z = 2.5  # by this many standard errors.

PROBE_CALL_COUNT = 3_000  # The minimum number of calls in one round of the irreducibility test.
MAX_STALLED_ROUND_COUNT = 4
NEGLIGIBLE_MASS = 0.001  # Unconnected states are a failure only above this total probability.
ABSORPTION_P_VALUE = 1e-6


class OutsideFiberError(Exception):
    """A step left the fiber. The argument is the findings."""


class KernelProbe:
    """Calls a step function from chosen states, and records the distinct transitions."""

    def __init__(self, fiber: Fiber, step: StepFunction, seed: int) -> None:
        self.fiber, self.step = fiber, step
        self.start_rng, self.step_rng = np.random.default_rng(seed).spawn(2)
        self.edges: IntArray = np.empty((0, 2), dtype=np.int64)
        self.call_count = 0

    def sample_transitions(self, weights: FloatArray, call_count: int) -> IntArray:
        """Step once from each of ``call_count`` states drawn in proportion to ``weights``."""
        starts = self.start_rng.choice(len(weights), call_count, p=weights / weights.sum())
        return self.step_from(starts)

    def step_from(self, starts: IntArray) -> IntArray:
        """Step once from each state in ``starts``. Return the transitions, shape (call, 2)."""
        edges = np.column_stack([starts, self.compute_destinations(starts)])
        self.call_count += len(starts)
        distinct = Transitions.from_edges(np.vstack([self.edges, edges]), len(self.fiber.tables))
        self.edges = np.column_stack([distinct.sources, distinct.destinations])
        return edges

    def compute_destinations(self, starts: IntArray) -> list[int]:
        """Return the state after one step from each start, or raise OutsideFiberError."""
        fiber, destinations = self.fiber, list[int]()
        for start in starts.tolist():
            table = call_step(self.step, fiber.tables[start], self.step_rng)
            if (state := fiber.state_by_table.get(table)) is None:
                violations = fiber.find_constraint_violations(np.array([table]))
                failures: list[Failure] = [replace(each, start_state=start) for each in violations]
                call_count = self.call_count + len(destinations) + 1
                raise OutsideFiberError(KernelFindings(call_count, failures))
            destinations.append(state)
        return destinations


def examine_kernel(fiber: Fiber, step: StepFunction, seed: int = 1) -> KernelFindings:
    """Test whether ``step`` is a correct kernel for the target of ``fiber``.

    Args:
        fiber: The tables and the target.
        step: Takes a table and a numpy Generator, and returns the next table.
        seed: The seed of the start states and of the Generator.

    Raises:
        KernelOutputError: ``step`` returned something other than a table.
    """
    try:
        return run_tests(KernelProbe(fiber, step, seed))
    except OutsideFiberError as error:
        findings: KernelFindings = error.args[0]
        return findings


def run_tests(probe: KernelProbe) -> KernelFindings:
    """Test invariance and irreducibility, and diagnose a failure."""
    fiber = probe.fiber
    target, state_count = fiber.probability, len(fiber.tables)
    # Boundary bugs occur in improbable states, so every state is a start at least once.
    probe.step_from(np.resize(np.arange(state_count), max(state_count, PROBE_CALL_COUNT)))

    values_by_statistic = build_statistics(fiber) | build_bug_statistics(fiber, probe.edges)
    values = np.column_stack(list(values_by_statistic.values()))
    statistics = list(values_by_statistic)
    transitions, drift, inflow_drift = run_invariance_test(probe, values)
    # The fitted statistic is hard to interpret, so it is reported only if no other is biased.
    biases = find_biased_means(statistics, drift.means)
    biases = biases or find_biased_means([Statistic("inflow")], inflow_drift.means)
    unreached, absorbing = run_irreducibility_test(probe, transitions)
    is_negligible = unreached is not None and unreached.mass < NEGLIGIBLE_MASS

    failures = [None if is_negligible else unreached, absorbing, *biases]
    findings = KernelFindings(
        probe.call_count,
        [failure for failure in failures if failure],
        select_wins(statistics, drift.means),
        is_reversible=not biases
        and is_consistent_with_detailed_balance(transitions, target, values),
        period=compute_graph_period(probe.edges, state_count, int(target.argmax())) or None,
        negligible_states=unreached if is_negligible else None,
    )
    if biases:
        likely_bug = find_likely_bug(fiber, transitions, values_by_statistic)
        excess_mass = find_excess_mass(transitions, target)
        return replace(findings, likely_bug=likely_bug, excess_mass=excess_mass)
    if unreached and not is_negligible:
        has_moves = (probe.edges[:, 0] != probe.edges[:, 1]).any()
        return replace(findings, likely_bug="missing_moves" if has_moves else "never_moves")
    distance = min(1.0, CRITICAL_Z * float(drift.distance_per_z.max()))
    return replace(findings, detectable_distance=distance)


def run_invariance_test(probe: KernelProbe, values: FloatArray) -> tuple[Transitions, Drift, Drift]:
    """Sample transitions from the target until a drift is significant or a bias is excluded.

    Returns:
        The transitions, the drift of the columns of ``values``, and the drift of a statistic
        that is fitted to the first half of the transitions and tested on the second.
    """
    target, state_count = probe.fiber.probability, len(values)
    edges: IntArray = np.empty((0, 2), dtype=np.int64)
    for call_count, suspicious_z in STAGES:
        edges = np.vstack([edges, probe.sample_transitions(target, call_count - len(edges))])
        transitions = Transitions.from_edges(edges, state_count)
        drift = estimate_drift(transitions, target, values)
        training, held_out = (
            Transitions.from_edges(half, state_count) for half in np.split(edges, 2)
        )
        inflow = fit_inflow_statistic(training, state_count)
        inflow_drift = estimate_drift(held_out, target, inflow[:, None])

        z_scores, inflow_z = np.abs(drift.z_scores), inflow_drift.z_scores[0]
        max_z = max(z_scores.max(), inflow_z)
        distance_bound = ((z_scores + EXCLUSION_Z) * drift.distance_per_z).max()
        is_sufficient = (
            distance_bound < TARGET_DISTANCE
            or call_count >= MAX_ROUTINE_CALL_COUNT
            or (edges[:, 0] != edges[:, 1]).sum() >= MAX_ROUTINE_MOVE_COUNT
        )
        # One z-score exceeds z − 1 by chance about as often as the maximum of all exceeds z.
        # A kernel that never repeats a state may be a jump chain.
        is_suspicious = max(max_z, inflow_z + 1) > suspicious_z or transitions.has_no_repeats
        # The margin above CRITICAL_Z leaves enough evidence to diagnose the bug.
        if max_z > 1.5 * CRITICAL_Z or (
            is_sufficient and (max_z > CRITICAL_Z or not is_suspicious)
        ):
            break
    return transitions, drift, inflow_drift


def run_irreducibility_test(
    probe: KernelProbe, transitions: Transitions
) -> tuple[UnreachedStates | None, AbsorbingStates | None]:
    """Step from the states that are not yet connected to the rest, until that stops connecting any.

    An invariant target with full support allows no transient state. So a transition in either
    direction connects two states, and an improbable state need only be observed to exit.
    """
    target, state_count = probe.fiber.probability, len(probe.fiber.tables)
    call_count = max(PROBE_CALL_COUNT, state_count)
    is_unconnected = find_unconnected_states(probe.edges, target)
    stalled_round_count = 0
    while is_unconnected.any() and stalled_round_count < MAX_STALLED_ROUND_COUNT:
        mass = float(target @ is_unconnected)
        # Half of the starts are uniform, to find the exits that lie in improbable states.
        uniform_weight = mass / is_unconnected.sum() + 1e-300
        probe.sample_transitions(is_unconnected * (target + uniform_weight), call_count)
        is_unconnected = find_unconnected_states(probe.edges, target)
        has_progress = NEGLIGIBLE_MASS < target[is_unconnected].sum() < 0.98 * mass
        stalled_round_count = 0 if has_progress else stalled_round_count + 1
    unreached = None
    if is_unconnected.any():
        mass, likeliest = (
            float(target @ is_unconnected),
            find_likeliest(probe.fiber, is_unconnected),
        )
        unreached = UnreachedStates(int(is_unconnected.sum()), mass, likeliest)
    return unreached, find_absorbing_states(probe, transitions)


def find_unconnected_states(edges: IntArray, target: FloatArray) -> BoolArray:
    """Return a mask of the states outside the most probable weakly connected component."""
    labels = label_components(edges, len(target))
    return np.asarray(labels != np.bincount(labels, target).round(12).argmax())


def find_absorbing_states(probe: KernelProbe, transitions: Transitions) -> AbsorbingStates | None:
    """Detect states that are entered and never left, however small their drift in one step."""
    target, state_count = probe.fiber.probability, len(probe.fiber.tables)
    mode = int(target.argmax())
    for _ in range(MAX_STALLED_ROUND_COUNT):
        is_closed = compute_distances(probe.edges[:, ::-1], state_count, mode) < 0
        is_entry = ~is_closed[transitions.sources] & is_closed[transitions.destinations]
        if not is_entry.any():
            return None
        entry_states = transitions.destinations[is_entry]
        is_trap = compute_distances(probe.edges, state_count, entry_states) >= 0
        probe.sample_transitions(is_trap * (target + 1e-300), PROBE_CALL_COUNT)
    if (compute_distances(probe.edges[:, ::-1], state_count, mode)[is_trap] >= 0).any():
        return None
    # Under invariance the flows in and out are equal, so each crossing is an entry with a
    # probability that depends only on how densely the two sides were sampled.
    expected_start_count = transitions.counts.sum() * target[is_trap].sum()
    entry_probability = expected_start_count / (2 * expected_start_count + PROBE_CALL_COUNT)
    if entry_probability ** transitions.counts[is_entry].sum() > ABSORPTION_P_VALUE:
        return None
    return AbsorbingStates(int(is_trap.sum()), find_likeliest(probe.fiber, is_trap))


def find_likeliest(fiber: Fiber, is_candidate: BoolArray) -> int:
    """Return the most probable state in the mask ``is_candidate``."""
    return int(np.where(is_candidate, fiber.log_probability, -np.inf).argmax())
