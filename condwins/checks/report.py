"""The wording of the verdicts of ``check_sampler`` and ``check_kernel``."""

from collections.abc import Sequence
from math import ceil
from textwrap import fill

from condwins.checks.findings import (
    MAX_DISTANCE,
    BiasedMean,
    ConstraintViolation,
    Fault,
    Findings,
    InsufficientDraws,
    InsufficientMoves,
    KernelFindings,
    OversizedFiber,
    StateSet,
    Statistic,
)
from condwins.fiber import Fiber
from condwins.messages import format_count

LINE_WIDTH = 72
HEADINGS = {"passed": "Passed", "failed": "Not passed", "inconclusive": "Inconclusive"}
LABELS = {"too short to tell": "too few draws"}  # Every other kind is its own label.

BUG_DESCRIPTIONS = {
    "accepted_only": "the step never returns its input. If it retries until a proposal is "
    "accepted, it samples the jump chain. Return the current table after a rejection.",
    "wrong_weight": "the weight omits the factor g**a, for a runs in g games.",
    "no_hastings": "a missing Hastings term. Each table is visited in proportion to its weight "
    "times its number of neighbours, as when the proposal is drawn among feasible tables only.",
    "no_acceptance_test": "every feasible proposal is accepted, so the weights have no effect.",
    "inverted_ratio": "the acceptance ratio is inverted. Divide the proposal's weight by the "
    "current table's.",
    "repair": "neighbours of an infeasible table have excess probability, as when extra steps are "
    "taken only after a sweep that ends on an infeasible table, or such a proposal is redrawn.",
    "missing_moves": "the moves are not a Markov basis. A cycle is missing, or every path "
    "between two sets of tables passes through an infeasible one.",
    "never_moves": "the step always returns its input. Check that a proposal can be accepted, and "
    "that the new table is returned.",
}
UNKNOWN_BUG_ADVICE = "Check the weight, the model, the acceptance ratio and its Hastings term."


def format_report(fiber: Fiber, findings: Findings, tested_models: Sequence[str] = ()) -> str:
    """Return the verdict as text wrapped for a terminal."""
    lines = format_lines(fiber, findings, tested_models)
    return "\n".join(fill(line, LINE_WIDTH, subsequent_indent="  ") for line in lines)


def format_lines(fiber: Fiber, findings: Findings, tested_models: Sequence[str] = ()) -> list[str]:
    """Return the verdict's heading, then a line for each fault and each note."""
    heading = f"{HEADINGS[findings.verdict]}: {format_title(fiber, findings)}."
    faults = format_faults(fiber, findings)
    fault_lines = [
        f"- {LABELS.get(kind, kind).capitalize()}: {sentence}" for kind, sentence in faults.items()
    ]
    return [heading, *fault_lines, *format_notes(fiber, findings, tested_models)]


def format_title(fiber: Fiber, findings: Findings) -> str:
    """Return the sample size, the size of the fiber and the model."""
    unit = "single step" if isinstance(findings, KernelFindings) else "draw"
    sample_size = format_count(findings.sample_size, unit)
    table_count = format_count(len(fiber), "feasible table")
    return f"{sample_size}, {table_count}, {fiber.model_name} model"


def format_faults(fiber: Fiber, findings: Findings) -> dict[str, str]:
    """Return a sentence for each fault, keyed by its kind."""
    is_kernel = isinstance(findings, KernelFindings)
    return {fault.kind: _format_fault(fiber, fault, is_kernel) for fault in findings.faults}


def format_notes(fiber: Fiber, findings: Findings, tested_models: Sequence[str] = ()) -> list[str]:
    """Return the diagnosis of a failure or the limits of a pass, then the choice of model.

    ``tested_models`` has the names of the models that were tried because the user chose none.
    """
    notes = []
    if isinstance(findings, KernelFindings):
        notes = _format_diagnosis(fiber, findings) if findings.faults else _format_pass(findings)
    elif findings.verdict == "passed" and findings.wins is not None:
        exact, sampled, tolerance = findings.wins.T
        bound = _round_up((abs(sampled - exact) + tolerance).max())
        notes = [f"With 99% confidence, no team's expected wins have a bias above {bound}."]

    if tested_models and findings.verdict == "passed":
        notes.append(f"No model was specified. The sampler fits the {fiber.model_name} model.")
    elif len(tested_models) > 1 and findings.verdict == "failed":
        notes.append(
            f"No model was specified, and the sampler fits neither {' nor '.join(tested_models)}. "
            f"This report is for the closer, {fiber.model_name}."
        )
    return notes


def _format_diagnosis(fiber: Fiber, findings: KernelFindings) -> list[str]:
    notes = []
    if findings.excess_mass:
        gains = "; ".join(
            f"{fiber.runs[state].tolist()} goes from {fiber.probability[state]:.3g} to {mass:.3g}"
            for state, mass in findings.excess_mass.items()
        )
        notes.append(f"Tables with excess probability after one step: {gains}.")
    if findings.likely_bug:
        notes.append(f"Likely bug: {BUG_DESCRIPTIONS[findings.likely_bug]}")
    elif any(isinstance(fault, BiasedMean) for fault in findings.faults):
        notes.append(UNKNOWN_BUG_ADVICE)
    return notes


def _format_pass(findings: KernelFindings) -> list[str]:
    notes = [
        "No test found a bias. With 99% confidence, the stationary distribution is within "
        f"{_round_up(findings.distance_bound or 0)} of the target in total variation."
    ]
    states = findings.unentered_states
    if states and states.state_count:
        notes.append(
            "The steps lead from every table to the mode, and from the mode to all but "
            f"{_format_size(states)}."
        )
    else:
        notes.append("The kernel is irreducible: the steps lead from every table to every other.")
    notes.append(
        "The steps are consistent with detailed balance."
        if findings.is_reversible
        else "Detailed balance does not hold, which a correct kernel does not need."
    )
    if findings.period and findings.period > 1:
        notes.append(
            f"The chain has period {findings.period}: its averages converge, but the "
            "distribution of its state does not."
        )
    return notes


def _format_fault(fiber: Fiber, fault: Fault, is_kernel: bool) -> str:
    match fault:
        case ConstraintViolation(start_state=None):
            return (
                f"{fault.draw_count:,} of the draws. The first is draw {fault.draw:,}, "
                f"{fault.table}, where {_format_constraint(fiber, fault)}."
            )
        case ConstraintViolation():
            return (
                f"from {fiber.runs[fault.start_state].tolist()} the step returned "
                f"{fault.table}, where {_format_constraint(fiber, fault)}."
            )
        case InsufficientDraws():
            return (
                f"the effective sample size is at most about {fault.ess:.0f}, and the tests "
                f"need {fault.min_ess}. Increase the number of draws. If the effective sample size "
                "does not increase, a chain is not mixing."
            )
        case InsufficientMoves(move_count=0):
            return "no step from the target moved. The kernel is reducible, or almost never moves."
        case InsufficientMoves():
            return (
                f"no test found a bias, but {fault.move_count:,} steps from the target moved, "
                f"and {fault.crossing_count:,} crossed the slowest cut. That does not exclude a "
                f"bias of {MAX_DISTANCE} in total variation. Check a step that repeats this one "
                "many times, or use a smaller league."
            )
        case OversizedFiber():
            return (
                "no test found a bias, but its size can be bounded only on a league with at most "
                f"{fault.max_state_count:,} tables. Use a smaller league."
            )
        case StateSet():
            return _format_states(fiber, fault, is_kernel)
        case BiasedMean():
            prefix = {
                "too peaked": "probable tables are oversampled: ",
                "too flat": "probable tables are undersampled: ",
            }.get(fault.kind, "")
            return (
                f"{prefix}{'after one step from the target, ' if is_kernel else ''}"
                f"{_format_statistic(fiber, fault.statistic)} {fault.sampled:.4g}, "
                f"not {fault.exact:.4g} ± {fault.tolerance:.2g}."
            )


def _format_states(fiber: Fiber, states: StateSet, is_kernel: bool) -> str:
    template = {
        "unreached tables": "no step leads from the other tables to {}. The kernel is reducible."
        if is_kernel
        else "the draws omit {}. Check that the moves connect the fiber.",
        "absorbing tables": "the chain enters a set of {}, and never leaves.",
        "no observed exit": "no path was found from {} to the mode. The kernel is reducible, "
        "or a transition is too improbable to observe.",
        "no observed entry": "no step entered {}, contrary to detailed balance. The "
        "kernel is reducible, or is not reversible there.",
    }[states.kind]
    mode_table = fiber.runs[states.mode].tolist()
    sentence = template.format(_format_size(states))
    return f"{sentence} The most probable such table is {mode_table}."


def _format_size(states: StateSet) -> str:
    mass = f"{states.mass:.1%}" if states.mass >= 0.001 else f"{states.mass:.1g}"
    return f"{format_count(states.state_count, 'table')} of total probability {mass}"


def _format_constraint(fiber: Fiber, violation: ConstraintViolation) -> str:
    if violation.kind == "negative runs":
        return f"the runs of {_format_cell(fiber, violation.index)} are below zero"
    if violation.kind == "infeasible tables":
        return f"{_format_cell(fiber, 2 * violation.index)} cannot be played without a tie"
    is_allowed, team = divmod(violation.index, len(fiber.teams))
    margin = "allowed" if is_allowed else "scored"
    return f"{fiber.teams[team]}'s runs {margin} differ from the season's"


def _format_statistic(fiber: Fiber, statistic: Statistic) -> str:
    """Return the subject and the verb of a sentence about the mean of ``statistic``."""
    match statistic:
        case ("table", state):
            return f"the frequency of the table {fiber.runs[state].tolist()} is"
        case ("tail", table_count):
            return f"the frequency of the {table_count:,} least probable tables is"
        case ("cut", table_count):
            return f"the frequency of the {table_count:,} tables on one side of the slowest cut is"
        case ("cell", cell):
            return f"the mean runs of {_format_cell(fiber, cell)} is"
        case ("zero_cell", cell):
            return f"the probability of no runs for {_format_cell(fiber, cell)} is"
        case ("wins", team):
            return f"the expected wins of {fiber.teams[team]} are"
    return {
        "log_probability": "the mean log probability is",
        "log_games_factor": "the mean log of the weight's factor g**a is",
        "neighbour_count": "the mean number of moves that lead to a feasible table is",
        "tie_count": "the mean number of moves that lead to a tie is",
        "inflow": "the mean of a contrast between tables that gain and lose probability is",
    }[statistic.kind]


def _format_cell(fiber: Fiber, cell: int) -> str:
    return " against ".join(fiber.cells[cell])


def _round_up(bound: float) -> float:
    return ceil(bound * 100) / 100
