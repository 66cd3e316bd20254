"""Checks a kernel against an enumerated target, from single steps and with no chain.

A kernel fails if it leaves the fiber, changes the target or is reducible. It passes if the steps
also bound its distance from the target. Otherwise the check is inconclusive.
"""

from dataclasses import replace

import numpy as np

from condwins._numerics.arrays import FloatArray
from condwins.checks import connectivity
from condwins.checks.diagnosis import find_excess_mass, find_likely_bug
from condwins.checks.distance import MAX_STATE_COUNT, compute_distance_bound
from condwins.checks.findings import (
    MAX_DISTANCE,
    Fault,
    InsufficientMoves,
    KernelFindings,
    OversizedFiber,
    StateSet,
)
from condwins.checks.invariance import CRITICAL_Z, InvarianceTest
from condwins.checks.statistics import build_bug_statistics, build_statistics
from condwins.checks.transitions import KernelProbe, OutsideFiberError
from condwins.fiber import Fiber
from condwins.finite.graph import compute_graph_period
from condwins.steps import StepFunction

# The check is sequential. Each stage has a total number of steps from the target, and a z-score
# above which the check continues. The z-score of a bias grows as the square root of the steps.
STAGES = (
    *[(call_count, 3.0) for call_count in (12_000, 18_000, 26_000, 36_000, 48_000, 62_000, 80_000)],
    *[(110_000, 3.4), (150_000, 3.8), (200_000, 4.2), (280_000, CRITICAL_Z)],
)
# The minimum sample is this many steps from the target, or this many moves among them.
MIN_CALL_COUNT = 80_000
MIN_MOVE_COUNT = 11_000
# A small fiber needs fewer steps: the first stage, and this many for each state.
MIN_CALLS_PER_STATE = 2_000
# After one of these, only a z-score above the stage's limit extends an inconclusive check.
MAX_CALL_COUNT = 200_000
MAX_MOVE_COUNT = 50_000

INITIAL_CALL_COUNT = 2_000
CONFIRMATION_CALL_COUNT = 2_000


def examine_kernel(
    fiber: Fiber, wins_by_state: FloatArray, step: StepFunction, seed: int
) -> KernelFindings:
    """Test whether ``step`` is a correct kernel for the target of ``fiber``.

    Args:
        fiber: The tables and the target.
        wins_by_state: Each team's expected wins given each table, shape (state, team).
        step: Takes a table and a numpy Generator, and returns the next table.
        seed: The seed of the start states and of the Generator.

    Raises:
        KernelOutputError: ``step`` returned something other than a table.
    """
    try:
        return run_stages(KernelProbe(fiber, step, seed), wins_by_state)
    except OutsideFiberError as error:
        findings: KernelFindings = error.args[0]
        return findings


def run_stages(probe: KernelProbe, wins_by_state: FloatArray) -> KernelFindings:
    """Take more steps until the kernel fails or passes, or a limit on their number is reached."""
    fiber = probe.fiber
    states = np.arange(len(fiber))
    # Boundary bugs occur in improbable states, so every state is a start at least once.
    probe.step_from(np.resize(states, max(len(states), INITIAL_CALL_COUNT)))
    statistics = build_statistics(fiber, wins_by_state)
    statistics |= build_bug_statistics(fiber, probe.transitions.edges)
    min_call_count = min(MIN_CALL_COUNT, STAGES[0][0] + MIN_CALLS_PER_STATE * len(states))

    for call_count, continuation_z in STAGES:
        extend_sample(probe, call_count - len(probe.target_edges))
        test = InvarianceTest(probe, statistics)
        move_count = probe.target_move_count
        has_min_sample = call_count >= min_call_count or move_count >= MIN_MOVE_COUNT
        has_max_sample = call_count >= MAX_CALL_COUNT or move_count >= MAX_MOVE_COUNT
        # The margin above CRITICAL_Z leaves enough evidence to diagnose the bug.
        if test.find_biases() and (has_min_sample or test.max_z > 1.5 * CRITICAL_Z):
            return diagnose_bias(probe, test)
        may_be_jump_chain = test.transitions.has_no_repeats and not has_max_sample
        needs_more_steps = test.max_z > continuation_z or may_be_jump_chain
        if not has_min_sample or (needs_more_steps and call_count < STAGES[-1][0]):
            continue
        findings = assess_unbiased_kernel(probe, test)
        is_bound_possible = move_count > 0 and len(states) <= MAX_STATE_COUNT
        if findings.verdict != "inconclusive" or has_max_sample or not is_bound_possible:
            break
    return findings


def extend_sample(probe: KernelProbe, call_count: int) -> None:
    """Step ``call_count`` times from the target, and a fraction of that in each search."""
    probe.step_from_target(call_count)
    probe.step_from(probe.draw_states(np.ones(len(probe.fiber)), call_count // 10))
    connectivity.search_for_exits(probe, call_count // 4)
    connectivity.search_for_entries(probe, call_count // 10)


def diagnose_bias(probe: KernelProbe, test: InvarianceTest) -> KernelFindings:
    """Return the findings for a kernel that does not leave the target invariant."""
    faults = [*connectivity.find_connectivity_faults(probe), *test.find_biases()]
    return KernelFindings(
        probe.call_count,
        faults,
        test.wins,
        misfit=test.misfit,
        excess_mass=find_excess_mass(test.transitions, probe.fiber.probability),
        likely_bug=find_likely_bug(probe.fiber, test.transitions, test.statistics),
        is_reversible=False,
    )


def assess_unbiased_kernel(probe: KernelProbe, test: InvarianceTest) -> KernelFindings:
    """Return the findings for a kernel in which the invariance test found no bias."""
    fiber = probe.fiber
    findings = KernelFindings(
        probe.call_count,
        connectivity.find_connectivity_faults(probe),
        test.wins,
        is_reversible=test.is_consistent_with_detailed_balance(),
    )
    if findings.faults:
        is_separated = connectivity.find_separated_states(probe).any()
        return replace(findings, likely_bug="missing_moves" if is_separated else None)
    if len(fiber) > 1 and not probe.transitions.move_counts.any():
        has_no_entry = connectivity.find_states_without_entry(probe)
        unreached = StateSet.from_mask("unreached tables", fiber, has_no_entry)
        # A step that draws random numbers may have a move probability too low to observe.
        fault = InsufficientMoves(0, 0) if probe.has_used_rng else unreached
        return replace(findings, faults=[fault], likely_bug="never_moves")
    if inconclusive_fault := find_inconclusive_fault(probe, test, bool(findings.is_reversible)):
        return replace(findings, faults=[inconclusive_fault])

    distance = confirm_distance_bound(probe)
    findings = replace(findings, sample_size=probe.call_count)
    if distance > MAX_DISTANCE:
        fault = InsufficientMoves(probe.target_move_count, test.crossing_count)
        return replace(findings, faults=[fault])
    has_no_entry = connectivity.find_states_without_entry(probe)
    return replace(
        findings,
        distance_bound=distance,
        period=compute_graph_period(probe.transitions.edges, len(fiber), fiber.mode),
        unentered_states=StateSet.from_mask("no observed entry", fiber, has_no_entry),
    )


def find_inconclusive_fault(
    probe: KernelProbe, test: InvarianceTest, is_reversible: bool
) -> Fault | None:
    """Return a fault that makes the check inconclusive for any distance bound, or None."""
    fiber = probe.fiber
    if len(fiber) > MAX_STATE_COUNT:
        return OversizedFiber(MAX_STATE_COUNT)
    has_no_exit = connectivity.find_states_without_exit(probe)
    if has_no_exit.any() and probe.target_move_count < connectivity.MIN_OBSERVED_MOVE_COUNT:
        return InsufficientMoves(probe.target_move_count, test.crossing_count)
    if has_no_exit.any():
        return StateSet.from_mask("no observed exit", fiber, has_no_exit)
    lacks_expected_entry = connectivity.find_states_without_expected_entry(probe)
    if is_reversible and lacks_expected_entry.any():
        return StateSet.from_mask("no observed entry", fiber, lacks_expected_entry)
    return None


def confirm_distance_bound(probe: KernelProbe) -> float:
    """Return the bound on the distance, after more steps from the states slowest to relax.

    One observation of an improbable exit would otherwise understate their holding times.
    """
    bound = compute_distance_bound(probe)
    if bound.distance > MAX_DISTANCE:
        return bound.distance
    probe.step_from(probe.draw_states(bound.relaxation_times**4 + 1, CONFIRMATION_CALL_COUNT))
    return compute_distance_bound(probe).distance
