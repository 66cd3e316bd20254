"""A returned file as a notebook, which is recognised by its content."""

import json
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from condwins.teaching.downloads import MAX_FILE_BYTES, File
from condwins.teaching.source import find_assigned_names, find_typed_value, remove_magics

# The media type of the output in which report_answers records each answer, as text.
RECORD_TYPE = "application/vnd.condwins.answers+json"
HOMEWORK_ID = re.compile(r"homework_id\W{1,8}([0-9a-f]{8})\b")
NOTEBOOK_NAME = re.compile(r"\.ipynb[^/]*$", re.IGNORECASE)
OTHER_ARCHIVE = re.compile(rb"\x1f\x8b|BZh\d|\xfd7zXZ|7z\xbc\xaf|Rar!|(?s:.{257})ustar")
NOT_A_NOTEBOOK = "it is not a notebook"


@dataclass(frozen=True)
class Cell:
    """A code cell, or code in a Markdown or raw cell.

    Attributes:
        source: Its code, without IPython's magics.
        is_code: Whether it is a code cell.
        execution_count: Its position in the order of execution, or 0.
        output: The text of its outputs.
        records: Each name, in lower case, and value that it recorded with ``report_answers``.
        error: The name of the exception that it raised, or an empty string.
    """

    source: str
    is_code: bool = True
    execution_count: int = 0
    output: str = ""
    records: tuple[tuple[str, str], ...] = ()
    error: str = ""

    @cached_property
    def printed_reports(self) -> list[tuple[str, str]]:
        """Each name, in lower case, and value that ``report_answers`` printed."""
        reports = re.findall(r"Answer: (\w+) = (.*)", self.output)
        return [(name.lower(), value) for name, value in reports]

    @property
    def has_run(self) -> bool:
        """Whether the notebook shows that the cell was executed."""
        return bool(self.execution_count or self.output or self.error)


@dataclass(frozen=True, eq=False)
class Submission:
    """A returned file.

    Attributes:
        path: Its path within the download.
        homework_ids: The ids in its code, and then those in the rest of its content.
        cells: Its cells that hold code.
        error: Why it could not be read as a notebook, or an empty string.
    """

    path: str
    homework_ids: list[str] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    error: str = ""

    def find_student_name(self) -> str:
        """Return the string that the notebook assigns to ``student``, or an empty string."""
        names = (find_typed_value(cell.source, "student") for cell in self.cells)
        return next((name for name in names if isinstance(name, str)), "")


def parse_submission(file: File) -> Submission:
    """Parse ``file`` as a notebook. A failure is recorded in the result's ``error``."""
    text = file.content.decode(json.detect_encoding(file.content), errors="replace")
    cells, error = [], file.error
    if len(file.content) > MAX_FILE_BYTES:
        error = f"it exceeds {MAX_FILE_BYTES:,} bytes"
    elif OTHER_ARCHIVE.match(file.content):
        error = "it is an archive other than zip, so unpack it"
    elif not error:
        try:
            cells = list(filter(None, map(parse_cell, json.loads(text)["cells"])))
        except ValueError, LookupError, TypeError, AttributeError, RecursionError:
            is_damaged = NOTEBOOK_NAME.search(file.path) or '"cell_type"' in text
            error = "it is not a valid notebook" if is_damaged else NOT_A_NOTEBOOK
    code = "\n".join(cell.source for cell in cells)
    homework_ids = HOMEWORK_ID.findall(code) + HOMEWORK_ID.findall(text)
    return Submission(file.path, homework_ids, cells, error)


def parse_cell(cell: dict[str, Any]) -> Cell | None:
    """Return the parts of a cell's JSON that marking uses, or None if it holds no code."""
    # A multi-line field is a string or a list of strings; join() accepts both.
    source = remove_magics("".join(cell["source"]))
    if cell["cell_type"] != "code":
        source = re.sub(r"(?m)^```.*", "", source)
        is_answer = find_assigned_names(source) or source.lstrip().startswith("report_answers(")
        return Cell(source, is_code=False) if is_answer else None

    count = cell.get("execution_count")
    execution_count = count if isinstance(count, int) else 0
    return add_outputs(Cell(source, execution_count=execution_count), cell.get("outputs", []))


def add_outputs(cell: Cell, outputs: list[dict[str, Any]]) -> Cell:
    """Return ``cell`` with ``outputs``, which are in the notebook format, in place of its own."""
    text, error = [], ""
    records: list[tuple[str, str]] = []
    for output in outputs:
        data = output.get("data", {})
        if "text/plain" in data:
            text.append("".join(data["text/plain"]) + "\n")
        elif output.get("name") != "stderr":
            text.append("".join(output.get("text", "")))
        if isinstance(record := data.get(RECORD_TYPE), dict):
            records += [(name.lower(), str(value)) for name, value in record.items()]
        error = error or str(output.get("ename", ""))
    return replace(cell, output="".join(text), records=tuple(records), error=error)
