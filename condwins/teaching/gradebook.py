"""Adding a column of totals to the teacher's roster, for import into a learning platform."""

import codecs
import io
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import count, dropwhile, pairwise
from pathlib import Path
from typing import NamedTuple

lazy import openpyxl  # type: ignore[import-untyped]

from condwins.errors import InputError
from condwins.messages import quote_text
from condwins.tabular.text import normalize_case
from condwins.teaching.class_list import POINTS_POSSIBLE, Entry, Student, Table, read_tables
from condwins.teaching.matching import split_tokens

HEADING = "Homework"
# A platform appends an id, a type or a maximum to the title of a column that it exports.
TITLE_SUFFIX = re.compile(r" ?([(\[<|]|points grade).*")
CANVAS_TOTAL = re.compile(r"(Current|Final|Override) (Score|Points|Grade)")
BRIGHTSPACE_LAST_HEADING = "End-of-Line Indicator"

# The new cells of one sheet, by row number.
type Column = dict[int, str | float]


class Gradebook(NamedTuple):
    """The suffix and content of the file to write, and notes on what was not matched."""

    suffix: str
    content: bytes
    notes: list[str]


def build_gradebook(
    roster: Path,
    totals: Sequence[tuple[Student, float]],
    out_of: float,
    columns: Mapping[str, str] = frozendict(),
) -> Gradebook:
    """Return ``roster`` with a column of ``totals``. ``columns`` is as in ``read_class_list``.

    Raises:
        InputError: The roster is unreadable or unclear, or has none of the students in ``totals``.
    """
    tables, notes = read_tables(roster, columns)
    if any(table.sheet.title and table.sheet.encoding for table in tables):
        raise InputError(f"{roster.name} is a zip or a web page. Save the roster as CSV or .xlsx.")
    entries = [entry for table in tables for entry in table.entries if not entry.exclusion]
    matches = _match_students(entries, [student for student, _ in totals])
    if not matches:
        raise InputError(
            f"No row of {roster.name} matches a student on the answer sheet. Use this class's "
            "roster, with --columns id=HEADING for the sheet's ids, or id= to match by name."
        )
    new_columns = {table.sheet.name: _start_column(table, out_of) for table in tables}
    for index, entry in enumerate(entries):
        if index not in matches:
            notes.append(f"Left {entry.row} blank: no total is certainly this student's.")
            continue
        student, total = totals[matches[index]]
        new_columns[entry.row.sheet.name][entry.row.number] = total
        if _normalize_name(student.name) != _normalize_name(entry.name):
            notes.append(f"Matched {entry.row} to {quote_text(student.name)} by id alone.")
    for index in sorted(set(range(len(totals))) - set(matches.values())):
        student, total = totals[index]
        label = quote_text(student.name) + (f" (id {student.id})" if student.id else "")
        notes.append(f"No row of {roster.name} is certainly {label}, whose total is {total:g}.")
    if tables[0].sheet.delimiter:
        (column,) = new_columns.values()
        return Gradebook(roster.suffix, _insert_in_text(tables[0], column), notes)
    notes.append("If the workbook has formulas, open and save it to recalculate them.")
    return Gradebook(".xlsx", _append_to_workbook(roster, tables, new_columns), notes)


def _normalize_name(name: str) -> str:
    last, _, first = Student(name).key[0].partition(",")
    return f"{first} {last}".strip()


def _normalize_id(student_id: str) -> str:
    # A spreadsheet drops leading zeros, and Brightspace prefixes # to prevent that.
    return re.sub("^#?0*(?=.)", "", normalize_case(student_id))


def _match_students(entries: list[Entry], students: list[Student]) -> dict[int, int]:
    """Map the index of an entry to that of its student, where neither has another candidate."""
    by_name, by_id = defaultdict(set), defaultdict(set)
    for index, student in enumerate(students):
        by_name[_normalize_name(student.name)].add(index)
        for student_id in student.id, *student.other_ids:
            by_id[_normalize_id(student_id)].add(index)
    name_counts = Counter(_normalize_name(entry.name) for entry in entries)
    matches = {}
    for index, entry in enumerate(entries):
        name = _normalize_name(entry.name)
        same_name = by_name[name]
        same_id = {*by_id[_normalize_id(entry_id)] for entry_id in entry.ids}
        if same_id and same_name:
            candidates = same_id & same_name
        elif same_id:  # A respelt name keeps a word, and the old name is not on the roster.
            old_names = {i: _normalize_name(students[i].name) for i in same_id}
            candidates = {
                i
                for i, old_name in old_names.items()
                if not name_counts[old_name] and {*split_tokens(old_name)} & {*split_tokens(name)}
            }
        elif name_counts[name] == len(same_name) == 1:  # Two different ids are two students.
            candidates = {i for i in same_name if not (entry.ids and students[i].id)}
        else:
            candidates = set()
        if len(candidates) == 1:
            matches[index] = candidates.pop()
    # A student who is in two sections has two rows, with the same ids.
    distinct_matches = {(entries[index].ids or index, match) for index, match in matches.items()}
    match_counts = Counter(match for _, match in distinct_matches)
    return {index: match for index, match in matches.items() if match_counts[match] == 1}


def _start_column(table: Table, out_of: float) -> Column:
    """Return the cells of the new column in the header and in Canvas's row of maxima."""
    column: Column = dict.fromkeys(_find_points_rows(table), out_of)
    if table.header:
        # Canvas would import "Homework" into an existing "Homework (123)".
        titles = {TITLE_SUFFIX.sub("", normalize_case(cell)) for cell in table.header.cells}
        candidates = (f"{HEADING} {number}" if number > 1 else HEADING for number in count(1))
        heading = next(title for title in candidates if title.lower() not in titles)
        if BRIGHTSPACE_LAST_HEADING in table.header.cells:
            heading += " Points Grade"
        column[table.header.number] = heading
    return column


def _find_points_rows(table: Table) -> list[int]:
    return [entry.row.number for entry in table.entries if entry.name.lower() == POINTS_POSSIBLE]


def _find_insertion_index(table: Table) -> int:
    """Return the index after the last column, or before those that a platform keeps last."""
    headings = table.header.cells if table.header else []
    if BRIGHTSPACE_LAST_HEADING in headings:
        return headings.index(BRIGHTSPACE_LAST_HEADING)
    if _find_points_rows(table) and headings:
        return len(list(dropwhile(CANVAS_TOTAL.search, reversed(headings))))
    return max(len(headings), *(len(entry.row.cells) for entry in table.entries))


def _insert_in_text(table: Table, column: Column) -> bytes:
    """Insert ``column`` in the source text, since ``csv.writer`` would requote the other cells."""
    sheet = table.sheet
    # Python's utf-16 codec always writes the machine's byte order.
    encoding = "utf-16-be" if sheet.data.startswith(codecs.BOM_UTF16_BE) else sheet.encoding
    text = sheet.data.decode(encoding, "surrogateescape")
    lines = io.StringIO(text, newline="").readlines()
    delimiter = re.escape(sheet.delimiter)
    raw_cell = re.compile(rf'(?:^|{delimiter})((?:[ \ufeff]*"(?:[^"]|"")*")?[^{delimiter}]*)')
    index = _find_insertion_index(table)
    first_number = table.header.number if table.header else 1
    starts = [int(str(number)) for number, _ in sheet.rows]
    records = []
    for start, end in pairwise([*starts, len(lines) + 1]):
        record = "".join(lines[start - 1 : end - 1])
        content = record.rstrip("\r\n")
        cells = raw_cell.findall(content)
        if start in column or (start > first_number and content.strip() and len(cells) >= index):
            value = column.get(start, "")
            cell = value if isinstance(value, str) else f"{value:g}"
            is_quoted = all(cell.endswith('"') for cell in cells)
            cells += [""] * (index - len(cells))
            cells.insert(index, f'"{cell}"' if is_quoted else cell)
            record = sheet.delimiter.join(cells) + record[len(content) :]
        records.append(record)
    return "".join(records).encode(encoding, "surrogateescape")


def _append_to_workbook(roster: Path, tables: list[Table], columns: dict[str, Column]) -> bytes:
    """Write after each sheet's last column, since an insertion would not update its formulas."""
    workbook = openpyxl.load_workbook(io.BytesIO(roster.read_bytes()), rich_text=True)
    for table in tables:
        worksheet = workbook[table.sheet.title]
        used = [cell.column for row in worksheet for cell in row if cell.value is not None]
        merged = [cell_range.max_col for cell_range in worksheet.merged_cells.ranges]
        column_number = max(used + merged) + 1
        for row_number, value in columns[table.sheet.name].items():
            worksheet.cell(row_number, column_number, value)
    content = io.BytesIO()
    workbook.save(content)
    return content.getvalue()
