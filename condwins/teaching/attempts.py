"""The values that a notebook gives for an answer, and the rule for which one is marked."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from enum import IntEnum, auto
from typing import NamedTuple

from condwins.teaching import source
from condwins.teaching.submissions import Cell

MAX_IMAGINARY_PART = 1e-9  # np.linalg.eigvals returns real eigenvalues as complex numbers.
TRUNCATED_LENGTH = 60  # Format version 2 prints no more of a value, such as a long fraction.
WRAPPED_NUMBER = re.compile(r"(?:np\.\w+\(|array\(|[\[(])*+([-+./\dej]+)[\])]*")


class Priority(IntEnum):
    """The evidence that a value is the student's answer, from the weakest to the strongest."""

    ASSIGNED = auto()  # Outside the answer cell, where the name may have another use.
    UNSTORED = auto()  # The answer cell computes a value that the notebook does not store.
    DISPLAYED = auto()
    IN_ANSWER_CELL = auto()
    PRINTED_REPORT = auto()  # Format version 2's report_answers only prints.
    RECORDED = auto()


class Attempt(NamedTuple):
    """One value of an answer.

    Attributes:
        priority: Where it was found.
        value: The number, or None if it is computed and not stored.
        was_never_run: Whether it is typed in a cell that was not run after that.
    """

    priority: Priority
    value: float | None
    was_never_run: bool = False


def list_attempts(cells: list[Cell], name: str, problem_names: Collection[str]) -> list[Attempt]:
    """Return the attempts at the answer ``name``. The last is the one to mark.

    They are sorted by priority, then by execution count, and then by position.

    Args:
        cells: A notebook.
        name: The answer's variable.
        problem_names: The variables of all the answers to the same problem.
    """
    attempts: list[Attempt] = []
    for cell in sorted(cells, key=lambda cell: (cell.execution_count, cell.is_code)):
        attempts += _read_attempts(cell, name, problem_names)
    return sorted(attempts, key=lambda attempt: attempt.priority)


def parse_value(text: str) -> float | None:
    """Return the real number that ``text`` shows as Python or NumPy prints it, or None."""
    with suppress(ValueError, ArithmeticError):
        if match := WRAPPED_NUMBER.fullmatch(text.strip()):
            numerator, _, denominator = match[1].partition("/")
            number = complex(numerator) / float(denominator or 1)
            return number.real if abs(number.imag) <= MAX_IMAGINARY_PART else None
    return None


def _read_attempts(cell: Cell, name: str, problem_names: Collection[str]) -> Iterator[Attempt]:
    """Yield the attempts in ``cell``, the earlier first."""
    recorded = [text for recorded_name, text in cell.records if recorded_name == name]
    printed = [text for printed_name, text in cell.printed_reports if printed_name == name]
    reported = recorded or [text for text in printed if len(text) < TRUNCATED_LENGTH]
    values = [value for value in map(parse_value, reported) if value is not None]
    for value in values:
        yield Attempt(Priority.RECORDED if recorded else Priority.PRINTED_REPORT, value)

    if name not in cell.source and name not in cell.output:
        return
    literal = source.find_typed_value(cell.source, name)
    is_reporting = source.reports_answer(cell.source, name)
    assigned_names = source.find_assigned_names(cell.source)
    is_answer_cell = is_reporting or assigned_names >= set(problem_names)
    if (typed := _convert_literal(literal)) is not None:
        priority = Priority.IN_ANSWER_CELL if is_answer_cell else Priority.ASSIGNED
        if is_reporting and printed and not recorded:
            priority = Priority.PRINTED_REPORT  # It is what the cell would print if run again.
        was_never_run = typed not in values if is_reporting else not cell.has_run
        yield Attempt(priority, typed, was_never_run)
    elif (displayed := _find_displayed_value(cell, name)) is not None:
        yield Attempt(Priority.IN_ANSWER_CELL if is_answer_cell else Priority.DISPLAYED, displayed)
    elif literal is not ... and (is_reporting or name in assigned_names):
        yield Attempt(Priority.UNSTORED if is_answer_cell else Priority.ASSIGNED, None)


def _convert_literal(literal: object) -> float | None:
    with suppress(OverflowError):
        if isinstance(literal, int | float):
            return float(literal)
    return None


def _find_displayed_value(cell: Cell, name: str) -> float | None:
    """Return the number that follows ``name`` in the output, or that the last statement shows."""
    # The name must start a line. Testing that after the name keeps the search of long output fast.
    pattern = rf"{name}(?<![^\r\n]{name})(?: *[=:] *| +)(\S+) *(?![^\r\n])"
    texts = re.findall(pattern, cell.output)
    variables = source.list_displayed_variables(cell.source)
    last_line = cell.output.rstrip().rpartition("\n")[2].rpartition("\r")[2].lstrip()
    items = re.split(r",? +", last_line)
    if name in variables and len(items) == len(variables):
        texts.insert(0, items[variables.index(name)])
    return next((value for value in map(parse_value, reversed(texts)) if value is not None), None)
