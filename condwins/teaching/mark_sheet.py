"""The teacher's ``marks.csv`` and ``files.csv``, and reading written marks back from the first."""

from collections import Counter
from pathlib import Path

import pandas as pd

from condwins.errors import InputError
from condwins.games.text import normalize_case, quote_text
from condwins.teaching.answer_sheet import parse_number, read_records
from condwins.teaching.feedback import describe_mark
from condwins.teaching.marking import Mark
from condwins.teaching.matching import Match
from condwins.teaching.remarks import build_teacher_remarks
from condwins.teaching.submissions import NOT_A_NOTEBOOK

WRITTEN_OUT_OF = 12  # One mark for each item of the rubric.


def build_mark_sheet(marks: list[Mark], matches: list[Match]) -> pd.DataFrame:
    """Return a row for each student, and then a row for each file that may be a lost submission."""
    teacher_remarks = build_teacher_remarks(marks, matches)
    rows: list[dict[str, object]] = []
    for mark in marks:
        points: Counter[str] = Counter()
        for answer in mark.key.answers:
            points[f"q{answer.problem}"] += mark.has_credit(answer)
        remarks = describe_mark(mark) + teacher_remarks[mark.key.homework_id]
        written, written_out_of = mark.written or (None, WRITTEN_OUT_OF)
        rows.append(
            {"name": mark.key.student.name, "id": mark.key.student.id, "status": mark.status}
            | {"total": mark.total, "out_of": mark.out_of, **points}
            | {"file": mark.match.file.path if mark.match else "", "remarks": " ".join(remarks)}
            | {"written": written, "written_out_of": written_out_of, "homework": mark.key.file_name}
        )
    # A file that is no notebook can be a student's only submission, unless everyone has one.
    has_missing = not all(mark.has_notebook for mark in marks)
    for match in matches:
        is_relevant = has_missing or match.file.error != NOT_A_NOTEBOOK
        if not match.owner and not match.is_system_file and is_relevant:
            cause = match.file.error or "it may be from another class, seed or version"
            remark = f"The file matches no single row of the answer sheet: {cause}."
            rows.append({"status": "unmatched", "file": match.file.path, "remarks": remark})
    return pd.DataFrame(rows).convert_dtypes()


def build_file_sheet(marks: list[Mark], matches: list[Match]) -> pd.DataFrame:
    """Return a row for each file in the download: whose it is, and what was done with it."""
    marks_by_id = {mark.key.homework_id: mark for mark in marks}
    rows = []
    for match in matches:
        mark = marks_by_id.get(match.owner)
        name, student_id, _ = mark.key.student if mark else ("", "", 0)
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


def add_written_marks(marks: list[Mark], path: Path) -> None:
    """Set each mark's ``written`` from the sheet at ``path``, a ``marks.csv`` that was filled in.

    Raises:
        InputError: A student has no row, or a mark is invalid, or is empty beside a notebook.
    """
    records = read_records(path, ["name", "homework", "written", "written_out_of"])
    rows = {
        (normalize_case(row["homework"]), normalize_case(row["name"]).lstrip("'")): (location, row)
        for location, row in records
    }
    for mark in marks:
        name, file_name = mark.key.student.name, mark.key.file_name
        row_key = normalize_case(file_name), normalize_case(name).lstrip("'")
        if row_key not in rows:
            raise InputError(
                f"{path.name} has no row with name {quote_text(name)} and homework {file_name}. "
                "Give --written the marks.csv that `mark` wrote, with its written column filled in."
            )
        location, row = rows[row_key]
        written = parse_number(row["written"] or ("" if mark.has_notebook else "0"))
        out_of = parse_number(row["written_out_of"])
        if not 0 <= written <= out_of < float("inf"):
            raise InputError(
                f"{location}: written is {quote_text(row['written'])} for {quote_text(name)}. "
                f"Enter a number from 0 to written_out_of, {quote_text(row['written_out_of'])}."
            )
        mark.written = written, out_of
