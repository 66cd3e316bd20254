"""Marking: compare each student's answers with the sheet, and follow a slip through."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from condwins.teaching.answer_sheet import Answer, AnswerKey
from condwins.teaching.attempts import Priority, list_attempts
from condwins.teaching.execution import execute_cells
from condwins.teaching.matching import Match
from condwins.teaching.submissions import NOT_A_NOTEBOOK, Cell

type Status = Literal[
    "marked", "missing", "unreadable", "not run", "error", "incomplete", "timeout"
]


class ManualMark(NamedTuple):
    """The teacher's marks for one student.

    Attributes:
        written: The mark for the written parts.
        written_out_of: Its maximum, or 0 if the written parts are not marked.
        adjustment: A correction to the total.
        has_other_total: Whether the automatic marks on the teacher's sheet differ from these.
    """

    written: float = 0
    written_out_of: float = 0
    adjustment: float = 0
    has_other_total: bool = False


@dataclass
class Mark:
    """The result of marking one student's homework, one point for each answer.

    Attributes:
        key: The student's row of the answer sheet.
        status: ``"marked"``, or what prevented a complete marking.
        match: The file that was marked.
        detail: The cause of an ``"unreadable"`` or ``"error"`` status.
        values: The student's answers, by variable name.
        slips: The incorrect answers that each recognised slip explains, in the problems' order.
        unstored_names: The answers that the notebook computes, but does not store.
        never_run_names: The answers that are typed in a cell that was not run after that.
        superseded_names: The incorrect answers that have a correct value elsewhere in the notebook.
        unknown_names: The reported names that are not answers, if any answer has no value.
        other_versions: The student's other notebooks that have different content.
        manual: What the teacher entered in an earlier ``marks.csv``.
    """

    key: AnswerKey
    status: Status
    match: Match | None = None
    detail: str = ""
    values: dict[str, float] = field(default_factory=dict)
    slips: dict[str, list[str]] = field(default_factory=dict)
    unstored_names: list[str] = field(default_factory=list)
    never_run_names: list[str] = field(default_factory=list)
    superseded_names: list[str] = field(default_factory=list)
    unknown_names: list[str] = field(default_factory=list)
    other_versions: list[Match] = field(default_factory=list)
    manual: ManualMark = field(default_factory=ManualMark)

    def is_correct(self, answer: Answer) -> bool:
        """Return whether the student's value is within the tolerance of ``answer``."""
        return answer.accepts_value(self.values.get(answer.name))

    def has_credit(self, answer: Answer) -> bool:
        """Return whether ``answer`` is correct, or follows from a slip that was charged earlier."""
        is_followed_through = any(answer.name in names[1:] for names in self.slips.values())
        return self.is_correct(answer) or is_followed_through

    @property
    def has_notebook(self) -> bool:
        """Whether a readable notebook was found."""
        return self.status not in ("missing", "unreadable")

    @property
    def automatic_total(self) -> int:
        """The number of answers with credit."""
        return sum(map(self.has_credit, self.key.answers))

    @property
    def total(self) -> float:
        """The automatic and the manual marks together."""
        return self.automatic_total + self.manual.written + self.manual.adjustment

    @property
    def out_of(self) -> float:
        """The maximum of ``total``."""
        return len(self.key.answers) + self.manual.written_out_of


def mark_students(
    keys: list[AnswerKey],
    matches: list[Match],
    *,
    execute: bool = False,
    progress: Callable[[float], None] = lambda fraction: None,
) -> list[Mark]:
    """Return a mark for each of ``keys``.

    Args:
        keys: The rows of the answer sheet.
        matches: The returned files.
        execute: Whether to execute each notebook, instead of reading its stored answers.
        progress: Called with the fraction of the students that are done.
    """
    matches_by_owner: dict[str, list[Match]] = defaultdict(list)
    for match in matches:
        if not match.is_system_file:
            matches_by_owner[match.owner].append(match)
    marks = []
    for key in keys:
        marks.append(mark_student(key, matches_by_owner[key.homework_id], execute))
        progress(len(marks) / len(keys))
    return marks


def mark_student(key: AnswerKey, matches: list[Match], execute: bool) -> Mark:
    """Return the best mark of the files in ``matches`` that have the highest precedence."""

    def get_precedence(match: Match) -> tuple[bool, ...]:
        error = match.file.error
        return not error, error != NOT_A_NOTEBOOK, not match.senders, not match.is_checkpoint

    if not matches:
        return Mark(key, "missing")
    precedence = max(map(get_precedence, matches))
    versions: dict[tuple[Cell, ...], Match] = {}
    for match in matches:
        if get_precedence(match) == precedence:
            versions.setdefault(tuple(match.file.cells), match)
    marks = [mark_file(key, match, execute) for match in versions.values()]
    best = max(marks, key=lambda mark: (mark.total, mark.status == "marked"))
    best.other_versions = [match for match in versions.values() if match is not best.match]
    return best


def mark_file(key: AnswerKey, match: Match, execute: bool) -> Mark:
    """Return the mark of one file."""
    if match.file.error:
        return Mark(key, "unreadable", match, match.file.error)
    cells, timed_out = match.file.cells, False
    if execute:
        cells, timed_out = execute_cells(cells, [answer.name for answer in key.answers])

    mark = Mark(key, "marked", match)
    for answer in key.answers:
        read_answer(mark, answer, cells, match.file.cells)
    mark.slips = find_slips(mark)
    if len(mark.values) < len(key.answers):
        reports = [report for cell in cells for report in (*cell.records, *cell.printed_reports)]
        mark.unknown_names = sorted(dict(reports).keys() - {answer.name for answer in key.answers})
    errors = [cell.error for cell in cells if cell.error]
    if timed_out:
        mark.status = "timeout"
    elif not execute and not any(cell.has_run for cell in cells):
        mark.status = "not run"
    elif errors:
        mark.status, mark.detail = "error", errors[0]
    elif mark.unstored_names:
        mark.status = "incomplete"
    return mark


def read_answer(mark: Mark, answer: Answer, cells: list[Cell], stored_cells: list[Cell]) -> None:
    """Add the value of ``answer`` in ``cells`` to ``mark``, with what is doubtful about it."""
    name = answer.name
    problem_names = [other.name for other in mark.key.answers if other.problem == answer.problem]
    attempts = list_attempts(cells, name, problem_names)
    is_executed = cells is not stored_cells
    stored_attempts = list_attempts(stored_cells, name, problem_names) if is_executed else attempts
    if attempts and attempts[-1].value is not None:
        mark.values[name] = attempts[-1].value
    elif attempts:
        mark.unstored_names.append(name)
    reported = [item for item in stored_attempts if item.priority >= Priority.IN_ANSWER_CELL]
    if any(item.was_never_run for item in reported + stored_attempts[-1:]):
        mark.never_run_names.append(name)
    has_correct_attempt = any(
        answer.accepts_value(item.value) for item in attempts + stored_attempts
    )
    if has_correct_attempt and not mark.is_correct(answer):
        mark.superseded_names.append(name)


def find_slips(mark: Mark) -> dict[str, list[str]]:
    """Return the incorrect answers that each slip explains. Slips that explain more come first."""

    def list_explained(slip: str) -> list[str]:
        expected = mark.key.slip_answers[slip]
        fitting_names = {answer.name for answer in expected if mark.is_correct(answer)}
        # An estimate has a wide tolerance, so all those of its problem must fit.
        estimates = [answer for answer in expected if answer.is_estimate]
        misfit_problems = {item.problem for item in estimates if item.name not in fitting_names}
        return [
            answer.name
            for answer in unexplained
            if answer.name in fitting_names
            and not (answer.is_estimate and answer.problem in misfit_problems)
        ]

    unexplained = [answer for answer in mark.key.answers if not mark.is_correct(answer)]
    slips: dict[str, list[str]] = {}
    for slip in sorted(mark.key.slip_answers, key=lambda slip: -len(list_explained(slip))):
        if names := list_explained(slip):
            slips[slip] = names
            unexplained = [answer for answer in unexplained if answer.name not in names]
    return slips
