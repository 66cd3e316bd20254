"""The teacher's ``answers.csv``: building a row, and reading the sheet back after any re-saving.

``book/homework.md`` lists its columns.
"""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from zlib import crc32

import numpy as np

from condwins.errors import InputError
from condwins.messages import quote_text
from condwins.tabular.sheets import read_sheets
from condwins.tabular.text import normalize_case, normalize_whitespace
from condwins.teaching.class_list import Student
from condwins.teaching.solution import Problem, Solution

DECIMALS = 4
# For exact answers. Both the sheet and the student round to DECIMALS.
ABSOLUTE_TOLERANCE, RELATIVE_TOLERANCE = 1.5e-4, 1e-4
ANSWER_COLUMN = re.compile(r"q(\d+)_(\w+)(?<!_tolerance)")
BUG_COLUMN = re.compile(r"bug_(\w+):(\w+)")
SLIP_COLUMN = re.compile(r"slip_(\w+):(\w+)(?::2)?")
FILE_NAME = re.compile(r"(?:.*-)?([0-9a-f]{8})\.ipynb")
REMEDY = "Use the file that `homework` wrote, or write it again with the same class list and seed."


@dataclass(frozen=True)
class Answer:
    """The expected value of the variable ``name`` in the problem numbered ``problem``."""

    problem: int
    name: str
    value: float
    tolerance: float

    @property
    def is_estimate(self) -> bool:
        """Whether the answer comes from a Monte Carlo run."""
        return self.name.startswith("sampled_") or self.name == "acceptance_rate"

    def accepts_value(self, value: float | None) -> bool:
        """Return whether ``value`` is within the tolerance."""
        return value is not None and abs(value - self.value) <= self.tolerance


@dataclass(frozen=True)
class AnswerKey:
    """One row of the sheet.

    Attributes:
        student: The student's name and id.
        file_name: The name of the notebook as handed out.
        homework_id: The eight hexadecimal digits that end that name.
        id_checksum: The checksum of the student's id as written. Empty before format version 3.
        answers: The expected answers.
        bug_answers: For each bug, the limit of each estimate. Empty in format version 1.
        slip_answers: For each slip, the answers that it gives. Empty before format version 3.
    """

    student: Student
    file_name: str
    homework_id: str
    id_checksum: str
    answers: list[Answer]
    bug_answers: dict[str, dict[str, float]]
    slip_answers: dict[str, list[Answer]]


def format_file_stem(name: str) -> str:
    """Return the part of a notebook's file name that comes from the student's ``name``."""
    return "-".join(re.findall(r"\w+", name))[:40]


def compute_id_checksum(student_id: str) -> str:
    """Return a checksum of ``student_id`` that ignores the leading zeros that spreadsheets drop."""
    return f"crc{crc32(normalize_case(student_id).lstrip('0').encode()):08x}"


def compute_checksum(file_name: str, values: Iterable[float]) -> str:
    """Return a checksum of a row's id and answers, prefixed so that spreadsheets keep it."""
    scaled = sorted(round(np.round(value, DECIMALS) * 10**DECIMALS) for value in values)
    return f"crc{crc32(f'{file_name[-14:]}{scaled}'.encode()):08x}"


def build_answer_row(
    student: Student, file_name: str, problems: list[Problem], solution: Solution
) -> dict[str, str | float]:
    """Return the row of the sheet for the notebook ``file_name``, which sets ``problems``."""
    row: dict[str, str | float] = {"name": student.name, "id": student.id, "file": file_name}
    for number, problem in enumerate(problems, 1):
        for name in problem.names:
            row[f"q{number}_{name}"] = solution.answers[name]
            if name in solution.tolerances:
                row[f"q{number}_{name}_tolerance"] = solution.tolerances[name]
    row["checksum"] = compute_checksum(file_name, solution.answers.values())
    row["id_checksum"] = compute_id_checksum(student.id)
    row["other_ids"] = " ".join(student.other_ids)
    for bug, limits in solution.bugs.items():
        row |= {f"bug_{bug}:{name}": value for name, value in limits.items()}
    for slip, values in solution.slips:
        for name, value in values.items():
            column = f"slip_{slip}:{name}"
            row[f"{column}:2" if column in row else column] = value
    return row


def read_records(path: Path, columns: Collection[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the location and the cells of each row under a header that has ``columns``."""
    for sheet in read_sheets(path, path.name):
        header: list[str] = []
        for number, cells in sheet.rows:
            headings = [normalize_case(cell).replace(" ", "_") for cell in cells]
            if set(columns) <= set(headings):
                header = headings
            elif header:
                # A student's id keeps its text: normalize_whitespace would turn "1.0" into "1".
                values = [cell.strip() for cell in cells] + [""] * len(header)
                yield (
                    f"{sheet.name}, {sheet.unit} {number}",
                    dict(zip(header, values, strict=False)),
                )


def parse_number(text: str) -> float:
    """Return the number in a cell, with either decimal mark, or NaN."""
    try:
        return float(unicodedata.normalize("NFKC", text).replace(",", "."))
    except ValueError:
        return math.nan


def read_answer_sheet(path: Path) -> list[AnswerKey]:
    """Return the rows of the answer sheet at ``path``, a CSV or xlsx file.

    Raises:
        InputError: The file is not an answer sheet, or its values were changed or moved.
    """
    keys: dict[str, AnswerKey] = {}
    for location, row in read_records(path, ["name", "file"]):
        # A blank row, a total and a footnote have no file, and no name beside an answer.
        is_student = row["file"] or (row["name"] and row.get("checksum"))
        if is_student and any(map(ANSWER_COLUMN.fullmatch, row)):
            key = parse_answer_row(row, location)
            if keys.setdefault(key.homework_id, key) != key:
                raise InputError(f"{location} repeats file {key.file_name} with other values.")
    if not keys:
        raise InputError(
            f"{path.name} has no rows under a header with name, file and q1_weight_ratio. {REMEDY}"
        )
    values = [answer.value for key in keys.values() for answer in key.answers]
    if all(value == round(value, DECIMALS - 1) for value in values):
        raise InputError(f"{path.name} is rounded to fewer than {DECIMALS} decimals. {REMEDY}")
    validate_students(keys.values(), path.name)
    return list(keys.values())


def validate_students(keys: Collection[AnswerKey], source: str) -> None:
    """Raise InputError if a name or an id is in another student's row. An edited one is valid."""
    stems = [normalize_case(key.file_name.rpartition("-")[0]) for key in keys]
    id_checksums = {key.id_checksum for key in keys}
    for key, expected_stem in zip(keys, stems, strict=True):
        name, student_id, *_ = key.student
        stem = normalize_case(format_file_stem(name))
        id_checksum = compute_id_checksum(student_id)
        has_moved_name = stem != expected_stem and stem in stems
        has_moved_id = student_id and id_checksum != key.id_checksum and id_checksum in id_checksums
        if has_moved_name or has_moved_id:
            value = f"name {quote_text(name)}" if has_moved_name else f"id {quote_text(student_id)}"
            raise InputError(
                f"{source}: the {value} is in the row of {key.file_name}, which is another "
                "student's. Some columns were sorted without the others. Put each name and id back "
                f"beside its file. {REMEDY}"
            )


def parse_answer_row(row: dict[str, str], location: str) -> AnswerKey:
    """Return the key in ``row``, which maps each column's heading to its text."""

    def parse_column(column: str) -> float:
        value = parse_number(row[column])
        if not math.isfinite(value):
            text = quote_text(row[column])
            raise InputError(f"{location}: {column} is {text}, not a number. {REMEDY}")
        return value

    file_name = normalize_whitespace(row["file"])
    if not (file_match := FILE_NAME.fullmatch(file_name.lower())):
        text = quote_text(file_name)
        raise InputError(f"{location}: file is {text}, not a notebook's name. {REMEDY}")
    answers: dict[str, Answer] = {}
    for heading in filter(None, map(ANSWER_COLUMN.fullmatch, row)):
        column, number, name = heading.group(0, 1, 2)
        value = parse_column(column)
        tolerance = ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * abs(value)
        if f"{column}_tolerance" in row:
            tolerance = parse_column(f"{column}_tolerance")
        answers[name] = Answer(int(number), name, value, tolerance)
    checksum = compute_checksum(file_name.lower(), (answer.value for answer in answers.values()))
    if row.get("checksum", checksum).lower() != checksum:
        raise InputError(
            f"{location}: the answers do not match the checksum, so they were rounded, moved or "
            f"edited. {REMEDY} To mark against edited answers, delete the checksum column."
        )

    bug_answers: dict[str, dict[str, float]] = {}
    slip_answers: dict[str, list[Answer]] = {}
    for column in row:
        # A teacher who drops a problem deletes only its own columns.
        if (match := BUG_COLUMN.fullmatch(column)) and match[2] in answers:
            bug_answers.setdefault(match[1], {})[match[2]] = parse_column(column)
        elif (match := SLIP_COLUMN.fullmatch(column)) and match[2] in answers:
            slip_answer = replace(answers[match[2]], value=parse_column(column))
            slip_answers.setdefault(match[1], []).append(slip_answer)
    # format_csv puts an apostrophe before text that a spreadsheet would evaluate.
    name, student_id = (re.sub(r"^'(?=[=+@-])", "", row.get(c, "")) for c in ("name", "id"))
    other_ids = tuple(row.get("other_ids", "").split())
    return AnswerKey(
        Student(normalize_whitespace(name), student_id, other_ids=other_ids),
        file_name,
        file_match[1],
        row.get("id_checksum", "").lower(),
        sorted(answers.values(), key=lambda answer: answer.problem),
        bug_answers,
        slip_answers,
    )
