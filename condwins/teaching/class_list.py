"""Reading a class list: one name per line, or a table with a header."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from condwins.errors import InputError
from condwins.messages import format_count, format_quoted_list, quote_text
from condwins.tabular.sheets import Sheet, read_sheets
from condwins.tabular.text import normalize_case, normalize_whitespace
from condwins.teaching import class_list_columns as layout
from condwins.teaching.class_list_columns import NAME_OPTION, STUDENT_ROLE, Fields, Row

MAX_STUDENTS = 2_000
COLUMN_KEYS = ("name", "id", "role", "student")
POINTS_POSSIBLE = "points possible"
# Each pattern must match a whole name.
LABEL = re.compile(rf"(?i){POINTS_POSSIBLE}|(grand )?total\W*(\d.*)?|#.*|[-=_ ]+|```.*")
LABEL_UNLESS_ID = re.compile(
    r"(?i)date|(max\w* )?points|.*: *\d+"
    r"|((class|overall) )?(average|mean|median|total|m(ax|in)imum|st\w+\.? dev\w*)"
)
TEST_ACCOUNT = re.compile(r"(?i)(test|demo),? student|student,? (test|demo)|.*_previewuser\b.*")


class Student(NamedTuple):
    """A name, an optional id or e-mail address, and the count of earlier rows with both equal.

    ``other_ids`` are the row's other ids, which a platform may put in the names of files.
    """

    name: str
    id: str = ""
    duplicate_index: int = 0
    other_ids: tuple[str, ...] = ()

    @property
    def key(self) -> tuple[str, str, int]:
        """The student's identity, independent of letter case and of the order of the list."""
        return (
            normalize_case(self.name).replace("’", "'"),
            normalize_case(self.id),
            self.duplicate_index,
        )


@dataclass
class Entry:
    """A parsed row. ``exclusion`` is the reason why it is not a student, or empty."""

    row: Row
    name: str = ""
    ids: tuple[str, ...] = ()
    exclusion: str = ""


class Table(NamedTuple):
    """The header of one sheet, if it has one, and an entry for each other row."""

    sheet: Sheet
    header: Row | None
    entries: list[Entry]


def read_class_list(
    path: Path, columns: Mapping[str, str] = frozendict()
) -> tuple[list[Student], list[str]]:
    """Return the students in the text, CSV or xlsx file ``path``, and notes on how it was read.

    Args:
        path: The class list.
        columns: The headings of ``name``, ``id`` and ``role``, or their column numbers if there is
            no header, and under ``student`` the students' role. ``+`` joins several.

    Raises:
        InputError: The file is unreadable or empty, or it is unclear who the students are.
    """
    tables, notes = read_tables(path, columns)
    students: list[Student] = []
    key_counts: Counter[tuple[str, str, int]] = Counter()
    for sheet, header, entries in tables:
        notes += [f"Left out {e.row}: {e.exclusion}." for e in entries if e.exclusion]
        included = [entry for entry in entries if not entry.exclusion]
        previous_count = len(students)
        for entry in included:
            student = Student(entry.name, "".join(entry.ids[:1]), other_ids=entry.ids[1:])
            if student.id and key_counts[student.key]:
                notes.append(f"Left out {entry.row}: it repeats an earlier row's name and id.")
                continue
            students.append(student._replace(duplicate_index=key_counts[student.key]))
            key_counts[student.key] += 1
        if not included:
            continue
        first, last = included[0], included[-1]
        if not header and "name" not in columns:
            notes.append(f"{first.row} is read as a student. If it is a header, add {NAME_OPTION}.")
        without_id = [entry.row for entry in included if not entry.ids]
        if len(without_id) < len(included):
            notes += [f"{row} has no id, but is read as a student." for row in without_id]
        name_range = f"from {quote_text(first.name)} to {quote_text(last.name)}"
        name_count = format_count(len(students) - previous_count, "name")
        notes.append(f"Read {name_count} in {sheet.name}, {name_range}.")
    if not students:
        raise InputError(" ".join([f"{path.name} has no names. Write one a line.", *notes[:3]]))
    if len(students) > MAX_STUDENTS:
        raise InputError(f"{path.name} has more than {MAX_STUDENTS:,} names. Split the list.")
    if duplicates := [student.name for student in students if student.duplicate_index == 1]:
        notes.append(
            f"Listed more than once, with a league each time: {format_quoted_list(duplicates)}."
        )
    return students, notes


def read_tables(path: Path, columns: Mapping[str, str]) -> tuple[list[Table], list[str]]:
    """Return each sheet of ``path`` that lists students, and a note on each other sheet."""
    if unknown_keys := [key for key in columns if key not in COLUMN_KEYS]:
        keys = ", ".join(COLUMN_KEYS)
        raise InputError(f"--columns has the key {quote_text(unknown_keys[0])}. Use {keys}.")
    grids = [rows for rows in map(_read_rows, read_sheets(path, path.name)) if rows]
    is_numbered = re.fullmatch(r"[\d+]+", columns.get("name", ""))
    headers = [None if is_numbered else layout.find_header(rows, columns) for rows in grids]
    tables, notes = [], []
    for rows, header in zip(grids, headers, strict=True):
        if header or not any(headers):
            tables.append(Table(rows[0].sheet, header, _parse_rows(rows, header, columns)))
        else:
            notes.append(f"Left out {rows[0].sheet.name}: the sheet has no heading for names.")
    if len(tables) > 1 and not any(headers) and not is_numbered:
        remedy = 'Put the heading "Name" above the names, or add --columns name=HEADING.'
        raise InputError(f"{path.name} has several sheets, and none has a known header. {remedy}")
    return tables, notes


def _read_rows(sheet: Sheet) -> list[Row]:
    rows = (Row(sheet, int(str(n)), [*map(normalize_whitespace, cells)]) for n, cells in sheet.rows)
    return [row for row in rows if row.width]


def _parse_rows(rows: list[Row], header: Row | None, columns: Mapping[str, str]) -> list[Entry]:
    index = rows.index(header) if header else 0
    entries = [Entry(row, exclusion="it is above the header") for row in rows[:index]]
    rows = rows[index + 1 :] if header else rows
    fields = layout.find_fields(header, rows, columns) if rows else {}
    header_fields = header and layout.match_fields(header.cells, columns)
    has_ids = any(_has_id(row, fields) for row in rows)
    for row in rows:
        name = _parse_name(row, fields)
        exclusion = _find_exclusion(row, name, fields, has_ids)
        row_fields = layout.match_fields(row.cells, columns)
        if not exclusion and row_fields == header_fields:
            exclusion = "it repeats the header"
        elif header_fields and len(row_fields) > 1 and row_fields.keys() == header_fields.keys():
            raise InputError(f"{row} is a header in another order. Give all rows the same columns.")
        entries.append(Entry(row, name, _parse_ids(row, fields), exclusion))
    _exclude_staff(entries, fields.get("role", []), columns)
    return entries


def _parse_name(row: Row, fields: Fields) -> str:
    if not fields:
        return ", ".join(row.text_cells or filter(None, row.cells))
    parts = {field: row.get_text(*fields.get(field, [])) for field in layout.NAME_FIELDS}
    # Beside a first name, "Name" may be the whole name or only the last.
    words = set(re.split("[ ,]+", parts["name"]))
    new_parts = (
        text for field, text in parts.items() if field == "name" or {*text.split()} - words
    )
    return " ".join(filter(None, new_parts))


def _parse_ids(row: Row, fields: Fields) -> tuple[str, ...]:
    if not fields:
        return tuple(cell for cell in row.cells if "@" in cell and cell not in row.text_cells)
    return tuple(filter(None, (row.get_text(*fields.get(key, [])) for key in layout.ID_FIELDS)))


def _has_id(row: Row, fields: Fields) -> bool:
    return bool(_parse_ids(row, fields)) or "@" in "".join(row.cells)


def _find_exclusion(row: Row, name: str, fields: Fields, has_ids: bool) -> str:
    """Return why ``row`` is not a student, or "". ``has_ids`` is whether any row has an id."""
    if not name or LABEL.fullmatch(name):
        return "it names no student"
    if TEST_ACCOUNT.fullmatch(name):
        return "it is a platform's test account"
    name_cells = [row.get_text(index) for index in layout.get_name_indices(fields)]
    is_partial = len(name_cells) > 1 and sum(map(bool, name_cells)) == 1
    if not _has_id(row, fields) and (LABEL_UNLESS_ID.fullmatch(name) or (is_partial and has_ids)):
        return "it has neither a whole name nor an id. If it is a student, add one"
    return ""


def _exclude_staff(entries: list[Entry], indices: list[int], columns: Mapping[str, str]) -> None:
    """Set the exclusion of each entry whose role, at ``indices``, is not a student's."""
    included = [entry for entry in entries if not entry.exclusion]
    roles = {normalize_case(entry.row.get_text(*indices)) for entry in included} - {""}
    student_roles = set(filter(STUDENT_ROLE.fullmatch, roles))
    # "Graduate student" is a student, and "Student assistant" is not.
    is_unclear = not student_roles or any(map(STUDENT_ROLE.search, roles - student_roles))
    if "student" in columns:
        student_roles = set(map(normalize_case, columns["student"].split("+")))
    elif roles and is_unclear:
        raise InputError(
            f"{included[0].row.sheet.name} has the roles {format_quoted_list(sorted(roles))}. Add "
            "--columns student=ROLE or student=ROLE+ROLE for the students', or role= to keep all."
        )
    for entry in included:
        role = entry.row.get_text(*indices)
        if role and normalize_case(role) not in student_roles:
            entry.exclusion = f"its role is {quote_text(role)}"
