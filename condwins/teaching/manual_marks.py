"""Reading the teacher's written marks and adjustments from a ``marks.csv`` that was filled in."""

import math
import re
from pathlib import Path

from condwins.errors import InputError
from condwins.messages import quote_text
from condwins.tabular.text import normalize_case
from condwins.teaching.answer_sheet import parse_number, read_records
from condwins.teaching.marking import ManualMark, Mark

COLUMNS = ("name", "total", "out_of", "written", "written_out_of", "adjustment", "homework")


def add_manual_marks(marks: list[Mark], path: Path) -> None:
    """Set each mark's ``manual`` from the sheet at ``path``.

    Raises:
        InputError: A student has no row, or a value is invalid, or is empty beside a notebook.
    """
    rows = {
        _build_row_key(row["name"], row["homework"]): (location, row)
        for location, row in read_records(path, COLUMNS)
    }
    has_written = any(row["written"] for _, row in rows.values())
    has_adjustments = any(row["adjustment"] for _, row in rows.values())
    for mark in marks:
        name, file_name = mark.key.student.name, mark.key.file_name
        row_key = _build_row_key(name, file_name)
        if row_key not in rows:
            raise InputError(
                f"{path.name} has no row with name {quote_text(name)} and homework {file_name}. "
                "Give --written the marks.csv that `mark` wrote, with all its rows and columns."
            )
        mark.manual = _parse_row(mark, *rows[row_key], has_written or not has_adjustments)
    if len({mark.manual.written_out_of for mark in marks}) > 1:
        raise InputError(f"{path.name}: written_out_of differs between rows. Make them all equal.")


def _build_row_key(name: str, file_name: str) -> tuple[str, str]:
    return normalize_case(name).lstrip("'"), normalize_case(file_name)


def _parse_row(mark: Mark, location: str, row: dict[str, str], needs_written: bool) -> ManualMark:
    def parse_column(column: str, minimum: float, maximum: float, default: str = "") -> float:
        value = parse_number((row[column] or default).replace("−", "-"))
        if not (minimum <= value <= maximum and math.isfinite(value)):
            raise InputError(
                f"{location}: {column} is {quote_text(row[column])} for {quote_text(row['name'])}. "
                f"Enter a number from {minimum:g} to {maximum:g}."
            )
        return value

    written = written_out_of = 0.0
    if needs_written:
        written_out_of = parse_column("written_out_of", 0, math.inf)
        written = parse_column("written", 0, written_out_of, "" if mark.has_notebook else "0")
    total = mark.automatic_total + written
    out_of = len(mark.key.answers) + written_out_of
    adjustment = parse_column("adjustment", -total, out_of - total, "0")

    totals = {sum(parse_number(row[column]) for column in row if re.fullmatch(r"q\d+", column))}
    # The total of a sheet that already includes manual marks is not the automatic one.
    if parse_number(row["out_of"]) == len(mark.key.answers) and not adjustment:
        totals.add(parse_number(row["total"]))
    return ManualMark(written, written_out_of, adjustment, totals != {mark.automatic_total})
