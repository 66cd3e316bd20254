"""Finding the header of a class list, and the columns of its names, ids and roles."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from condwins.errors import InputError
from condwins.games.columns import find_column
from condwins.games.header import MAX_TITLE_ROWS
from condwins.messages import format_quoted_list, quote_text
from condwins.tabular.sheets import Sheet
from condwins.tabular.text import extract_alphanumeric, is_majority

# Each pattern must match a whole heading, reduced to its letters and digits.
HEADINGS = frozendict(
    given="(student)?(first|given|fore)(names?)?|vorname|prenom",
    name="(student|pupil|participant|learner)s?(full)?(names?)?|(full|display)?names?|nom(bre)?"
    "|nameofstudent|lastfirst|lastnamefirstname|(学生|生徒)?氏名|名前",
    family="(student)?(last|family|sur)(names?)?|nachname|nomdefamille|apellidos?|姓",
    after_family="名",
    id="(student|user)?id(number)?|student(number|no)|matrikelnummer|学籍番号",
    email="(student)?e?mail(address)?",
    login="username|(sis)?login(id)?",
    platform_id="orgdefinedid|sis(user)?id",
    role="(course|user)?rol(l?e[ns]?)?",
)
NAME_FIELDS = ("given", "name", "family", "after_family")
ID_FIELDS = ("id", "email", "login", "platform_id")
# In their languages, these head a part of the name as often as the whole.
AMBIGUOUS_HEADINGS = ("nom", "nombre", "名前")
# The fields that each key of ``columns`` replaces.
REPLACED_FIELDS = frozendict(name=NAME_FIELDS, id=ID_FIELDS, role=("role",))
STUDENT_ROLE = re.compile(r"(student|pupil|participant|learner)(s|enrollment)?", re.IGNORECASE)
NUMBER_OR_EMAIL = re.compile(r"\S+@\S+|[\d.]+")
NAME_OPTION = "--columns name=HEADING, or name=HEADING+HEADING for a name in two columns"

type Fields = dict[str, list[int]]


class Row(NamedTuple):
    """A row that is not blank, with its number in its sheet."""

    sheet: Sheet
    number: int
    cells: list[str]

    def __str__(self) -> str:
        text = quote_text(", ".join(filter(None, self.cells)))
        return f"{self.sheet.name}, {self.sheet.unit} {self.number} ({text})"

    @property
    def width(self) -> int:
        """The number of non-empty cells."""
        return sum(map(bool, self.cells))

    @property
    def text_cells(self) -> list[str]:
        """The non-empty cells that are neither a number nor an e-mail address."""
        return [cell for cell in self.cells if cell and not NUMBER_OR_EMAIL.fullmatch(cell)]

    def get_text(self, *indices: int) -> str:
        """Join the non-empty cells at ``indices``."""
        cells = (self.cells[index] for index in indices if index < len(self.cells))
        return " ".join(filter(None, cells))


def get_name_indices(fields: Fields) -> list[int]:
    """Return the indices of the columns that make up a name."""
    return [index for field in NAME_FIELDS for index in fields.get(field, [])]


def match_fields(headings: list[str], columns: Mapping[str, str]) -> Fields:
    """Return the column indices of each field. A field that ``headings`` lacks has no key."""
    fields: Fields = {}
    for index, heading in enumerate(map(extract_alphanumeric, headings)):
        for field, pattern in HEADINGS.items():
            if re.fullmatch(pattern, heading):
                fields.setdefault(field, [index])
    for key in columns.keys() & REPLACED_FIELDS:
        fields = {field: fields[field] for field in fields if field not in REPLACED_FIELDS[key]}
        parts = [columns[key]] if columns[key] in headings else columns[key].split("+")
        indices = [find_column(part, headings) for part in parts if part]
        if None not in indices:
            fields[key] = [index for index in indices if index is not None]
    return fields


def find_header(rows: list[Row], columns: Mapping[str, str]) -> Row | None:
    """Return the widest row that has a heading for names, or None."""
    candidates = []
    for index, row in enumerate(rows[:MAX_TITLE_ROWS]):
        name_indices = get_name_indices(match_fields(row.cells, columns))
        heading = extract_alphanumeric(row.get_text(*name_indices))
        # "Last" and "Given" are also surnames, and inside a table "Student" is a role.
        is_surname = "name" not in heading and not re.fullmatch(HEADINGS["name"], heading)
        is_in_table = any(above.width >= row.width > 1 for above in rows[:index])
        is_value = is_surname or (is_in_table and STUDENT_ROLE.fullmatch(heading))
        if name_indices and ("name" in columns or len(name_indices) > 1 or not is_value):
            candidates.append(row)
    return max(candidates, key=lambda row: row.width, default=None)


def find_fields(header: Row | None, rows: list[Row], columns: Mapping[str, str]) -> Fields:
    """Return the fields of the data ``rows``, or an empty mapping if each row is one name.

    Raises:
        InputError: ``columns`` names a missing column, or it is unclear where the names are.
    """
    column_count = max(len(row.cells) for row in rows)
    headings = header.cells if header else [str(index + 1) for index in range(column_count)]
    fields = match_fields(headings, columns)
    for key in columns.keys() & REPLACED_FIELDS:
        if key not in fields:
            raise InputError(
                f"{header or rows[0]}: --columns {key}={columns[key]} matches no single column. "
                "Give a heading as it is in the file, or column numbers if there is no header."
            )
    if not get_name_indices(fields) and (any(fields.values()) or "name" in columns):
        raise InputError(f"{rows[0]}: --columns needs name= with a heading or a column number.")
    # "Students" alone may be the title of a table whose header is unknown.
    if "name" not in columns and (not header or STUDENT_ROLE.fullmatch("".join(headings))):
        _check_one_name_per_row(rows)
        return {}
    if header and len(headings) == 1:
        return {}
    if long_rows := [row for row in rows if any(row.cells[len(headings) :])]:
        raise InputError(f"{long_rows[0]} has more cells than the header. Quote any comma.")
    if "role" not in fields:
        indices = range(len(headings))
        role_indices = [i for i in indices if _matches_column(STUDENT_ROLE.fullmatch, rows, i)]
        fields["role"] = role_indices[:1]
    if header and "name" not in columns:
        _check_name_is_whole(header, rows, fields)
    return fields


def _matches_column(test: Callable[[str], object], rows: list[Row], index: int) -> bool:
    """Return whether most values in column ``index`` pass ``test``."""
    return is_majority(test, [row.get_text(index) for row in rows])


def _could_be_name(cell: str) -> bool:
    return not (cell.islower() or re.search(r"[\d@]|^[A-Z-]?$", cell))


def _is_one_word(cell: str) -> bool:
    # A script without letter case, such as Japanese, may write a whole name without a space.
    return " " not in cell and (cell.isascii() or cell != cell.lower())


def _check_name_is_whole(header: Row, rows: list[Row], fields: Fields) -> None:
    """Raise InputError if a column with an unknown heading may hold the rest of the names."""
    index, *other_indices = get_name_indices(fields)
    if header.cells.count(header.cells[index]) > 1:
        remedy = "Put all the names in one column."
        raise InputError(f"{header}: {quote_text(header.cells[index])} heads two lists. {remedy}")
    is_ambiguous = extract_alphanumeric(header.cells[index]) in AMBIGUOUS_HEADINGS
    is_whole = (
        "name" in fields and not is_ambiguous and not _matches_column(_is_one_word, rows, index)
    )
    if other_indices or is_whole:
        return
    unknown = sorted(set(range(len(header.cells))).difference(*fields.values()))
    if headings := [header.cells[i] for i in unknown if _matches_column(_could_be_name, rows, i)]:
        raise InputError(
            f"{header}: {quote_text(header.cells[index])} may be only part of the name, with the "
            f"rest under another heading ({format_quoted_list(headings)}). Add {NAME_OPTION}."
        )


def _check_one_name_per_row(rows: list[Row]) -> None:
    """Raise InputError if ``rows``, which have no known header, are a table of several columns."""
    sheet = rows[0].sheet
    source = " ".join(sheet.data.decode(sheet.encoding or "ascii", "replace").split())
    split_rows = [row for row in rows if len(row.text_cells) > 1][:MAX_TITLE_ROWS]
    unclear_rows = [row for row in rows if len(row.text_cells) > 2 or ";" in "".join(row.cells)]
    # A typed "Last, First" has a space after its comma, and an exported table has none.
    if 2 * sum(", ".join(row.text_cells) in source for row in split_rows) <= len(split_rows):
        unclear_rows += split_rows
    if unclear_rows:
        raise InputError(
            f"{unclear_rows[0]} is neither one name nor a known header. Add {NAME_OPTION}, and any "
            "id=HEADING and role=HEADING. If there is no header, give column numbers: name=1+2."
        )
