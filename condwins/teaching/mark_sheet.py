"""The teacher's ``marks.csv`` and ``files.csv``."""

from collections import Counter

import pandas as pd

from condwins.teaching.feedback import describe_mark
from condwins.teaching.marking import Mark
from condwins.teaching.matching import Match
from condwins.teaching.remarks import build_teacher_remarks
from condwins.teaching.submissions import NOT_A_NOTEBOOK, Submission

WRITTEN_OUT_OF = 12  # One mark for each item of the rubric.
MAX_OTHER_FILES = 50  # A returned project directory may hold thousands.


def build_mark_sheet(marks: list[Mark], matches: list[Match]) -> pd.DataFrame:
    """Return a row for each student, and then a row for each file that may be a lost submission."""
    teacher_remarks = build_teacher_remarks(marks, matches)
    rows: list[dict[str, object]] = []
    for mark in marks:
        points: Counter[str] = Counter()
        for answer in mark.key.answers:
            points[f"q{answer.problem}"] += mark.has_credit(answer)
        remarks = describe_mark(mark) + teacher_remarks[mark.key.homework_id]
        written, written_out_of, adjustment, _ = mark.manual
        rows.append(
            {"name": mark.key.student.name, "id": mark.key.student.id, "status": mark.status}
            | {"total": mark.total, "out_of": mark.out_of, **points}
            | {"file": mark.match.file.path if mark.match else "", "remarks": " ".join(remarks)}
            | {"written": written if written_out_of else None}
            | {"written_out_of": written_out_of or WRITTEN_OUT_OF, "adjustment": adjustment or None}
            | {"homework": mark.key.file_name}
        )
    for file in list_unmatched_files(marks, matches):
        cause = file.error or "it may be from another class, seed or version"
        remark = f"The file matches no single row of the answer sheet: {cause}."
        rows.append({"status": "unmatched", "file": file.path, "remarks": remark})
    return pd.DataFrame(rows).convert_dtypes()


def list_unmatched_files(marks: list[Mark], matches: list[Match]) -> list[Submission]:
    """Return the files that are no student's, and could be a submission."""
    files = [match.file for match in matches if not match.owner and not match.is_system_file]
    notebooks = [file for file in files if file.error != NOT_A_NOTEBOOK]
    if all(mark.has_notebook for mark in marks):
        return notebooks
    other_files = [file for file in files if file.error == NOT_A_NOTEBOOK]
    return notebooks + sorted(other_files, key=lambda file: file.path.count("/"))[:MAX_OTHER_FILES]


def build_file_sheet(marks: list[Mark], matches: list[Match]) -> pd.DataFrame:
    """Return a row for each file in the download: whose it is, and what was done with it."""
    marks_by_id = {mark.key.homework_id: mark for mark in marks}
    rows = []
    for match in matches:
        mark = marks_by_id.get(match.owner)
        name, student_id = mark.key.student[:2] if mark else ("", "")
        rows.append((match.file.path, name, student_id, describe_outcome(match, mark)))
    return pd.DataFrame(rows, columns=["file", "name", "id", "outcome"])


def describe_outcome(match: Match, mark: Mark | None) -> str:
    """Return what was done with a file whose owner has ``mark``."""
    if match.is_system_file:
        return "ignored: it is a system file"
    if match.file.error:
        return f"not marked: {match.file.error}"
    if mark is None:
        return "not marked: it matches no single row of the answer sheet"
    if match is mark.match:
        return "marked"
    if match.senders:
        return "not marked: it is under another student's name"
    return f"not marked: it is {'a checkpoint' if match.is_checkpoint else 'another version'}"
