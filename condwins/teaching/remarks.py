"""Remarks that only the teacher sees. They change no mark."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby

from condwins.messages import format_list
from condwins.teaching.answer_sheet import DECIMALS
from condwins.teaching.feedback import format_names
from condwins.teaching.marking import Mark
from condwins.teaching.matching import Match
from condwins.teaching.similarity import find_similar_code
from condwins.teaching.submissions import NOT_A_NOTEBOOK

MIN_COPIED_ANSWERS = 3
# `teaching.leagues` has the book's example league, and no answers.
ANSWER_CODE = re.compile(
    r"(?m)^[^#\n]*\bcondwins(\.| import [\w, ]*)teaching\b(?!\.leagues| import leagues$)"
    r"|!.{0,80}condwins homework"
)
# The account in the names of Blackboard's, Moodle's and Canvas's downloaded files.
ACCOUNT = re.compile(
    r"_([^_/]+)_attempt_\d{4}-|_(\d+)_assignsubmission_|(?:^|/)[a-z]+_(?:LATE_)?(\d+)_\d+_"
)


def build_teacher_remarks(marks: list[Mark], matches: list[Match]) -> dict[str, list[str]]:
    """Return the remarks on each student, by homework id."""
    names = {mark.key.homework_id: mark.key.student.name for mark in marks}
    remarks: dict[str, list[str]] = defaultdict(list)
    for homework_id, remark in [
        *describe_files(marks, matches, names),
        *describe_accounts(matches),
        *describe_similar_code(marks, names),
        *describe_copied_answers(marks, names),
        *((mark.key.homework_id, remark) for mark in marks for remark in describe_work(mark)),
    ]:
        remarks[homework_id].append(remark)
    return remarks


def describe_files(
    marks: list[Mark], matches: list[Match], names: dict[str, str]
) -> Iterator[tuple[str, str]]:
    """Yield the remarks on a student's files that were not marked, or have another's name."""
    marked_files = {mark.match.file for mark in marks if mark.match}
    for mark in marks:
        if paths := [match.file.path for match in mark.other_versions]:
            yield mark.key.homework_id, f"Best of several versions; also {format_list(paths)}."
    for match in matches:
        if match.is_system_file or (match.is_checkpoint and match.file not in marked_files):
            continue
        file, owner, senders = match
        if owner and senders:
            sender_names = " or ".join(sorted({names[sender] for sender in senders}))
            remark = f"{file.path} is {names[owner]}'s homework, under the name of {sender_names}."
            yield from ((homework_id, remark) for homework_id in (owner, *senders))
        elif not file.error:
            remark = f"{file.path} matches no row of the answer sheet."
            yield from ((sender, remark) for sender in senders)
        elif owner and file.error != NOT_A_NOTEBOOK and file not in marked_files:
            yield owner, f"{file.path} was not marked: {file.error}."


def describe_accounts(matches: list[Match]) -> Iterator[tuple[str, str]]:
    """Yield a remark for each homework that several accounts handed in, where no name is known."""
    paths_by_owner: dict[str, dict[object, str]] = defaultdict(dict)
    for file, owner, senders in matches:
        if owner and not senders and not file.error and (account := ACCOUNT.search(file.path)):
            paths_by_owner[owner][account.groups()] = file.path
    for owner, paths in paths_by_owner.items():
        if len(paths) > 1:
            yield owner, f"Handed in from several accounts: {format_list(paths.values())}."


def describe_similar_code(marks: list[Mark], names: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Yield a remark for each student whose marked notebook shares much code with another's."""
    notebooks = {mark.key.homework_id: mark.match.file.cells for mark in marks if mark.match}
    for homework_id, fractions in find_similar_code(notebooks).items():
        others = (f"{names[other]} ({fraction:.0%})" for other, fraction in fractions.items())
        yield homework_id, f"Much of the code matches that of {format_list(others)}."


def describe_copied_answers(marks: list[Mark], names: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Yield a remark for each student with incorrect answers that are exact in another league."""
    owners: dict[tuple[str, float], list[str]] = defaultdict(list)
    for mark in marks:
        for answer in mark.key.answers:
            owners[answer.name, answer.value].append(mark.key.homework_id)
    for mark in marks:
        counts: Counter[str] = Counter()
        for answer in mark.key.answers:
            if answer.name in mark.values and not mark.has_credit(answer):
                counts.update(owners.get((answer.name, round(mark.values[answer.name], DECIMALS))))
        for other, count in counts.most_common(1):
            if count >= MIN_COPIED_ANSWERS:
                remark = f"{count} incorrect answers are those of {names[other]}'s homework."
                yield mark.key.homework_id, remark


def describe_work(mark: Mark) -> Iterator[str]:
    """Yield the remarks on answers that may not come from the student's own run."""
    if names := find_exact_estimates(mark):
        yield f"Equal to the exact value, which a sampler rarely gives: {format_names(names)}."
    if mark.match and any(ANSWER_CODE.search(cell.source) for cell in mark.match.file.cells):
        yield "The notebook imports or runs the code that computes the answers."
    if mark.never_run_names:
        yield f"Typed and never run: {format_names(mark.never_run_names)}."
    if mark.manual.has_other_total:
        yield "The --written sheet has other automatic marks, which are not used: use adjustment."


def find_exact_estimates(mark: Mark) -> list[str]:
    """Return the estimates that equal exact values too closely to be a coincidence.

    A correct estimate rounds to the exact value about once in 100 runs, so one such is not enough.
    All of a problem's estimates must do so, or else the mean must be the student's own exact mean.
    """
    names: list[str] = []
    estimates = (answer for answer in mark.key.answers if answer.is_estimate)
    for _, group in groupby(estimates, lambda answer: answer.problem):
        exact_values = {answer.name: answer.value for answer in group}
        values = {name: round(mark.values.get(name, -1), DECIMALS) for name in exact_values}
        if values == exact_values:
            names += exact_values
    mean = mark.values.get("sampled_mean")
    if mean is not None and mean == mark.values.get("exact_mean") and "sampled_mean" not in names:
        names.append("sampled_mean")
    return names
