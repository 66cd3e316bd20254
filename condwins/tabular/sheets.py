"""Conversion of a file to sheets: numbered rows of text."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from html.parser import HTMLParser
from pathlib import Path

import chardet

from condwins.errors import InputError
from condwins.tabular.errors import ReadError
from condwins.tabular.text import convert_to_text, normalize_whitespace

MAX_BYTES = 100_000_000
MAX_ROWS = 1_000_000
MAX_CELLS = 15_000_000
MAX_ZIPPED_FILES = 2_000
# Workbooks and web pages take about 20 times as long to parse as delimited text.
MAX_MARKUP_BYTES = 25_000_000
MAX_MARKUP_ROWS = 50_000
MAX_MARKUP_CELLS = 2_000_000

TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".xls", ".html")
UNICODE_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
ENCODINGS = (*UNICODE_ENCODINGS, "cp1252", "cp932", "cp949", "big5hkscs")
# Without one of these letters cp1250 is not a candidate, or it would read Cañeros as Cańeros.
CP1250_LETTER = re.compile(b"[%s]" % "ąćčČęěłŁľňőřŘśŚšŠťźżŻžŽ".encode("cp1250"))
SAVE_AS = "Save it as CSV or as .xlsx."
UNSUPPORTED_SIGNATURES = {
    rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*[\[{])': "JSON",
    rb"PAR1": "a Parquet file",
    rb"ARROW1|FEA1": "a Feather file",
    rb"SQLite format": "an SQLite database",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!": "an R data file or an archive other than zip",
    rb"%PDF": "a PDF",
    rb"\xd0\xcf\x11\xe0": "an Excel 97 or password-protected workbook",
}
# A program that writes formulas without evaluating them stores either no value or 0.
EMPTY_FORMULA = re.compile(rb'<c (?![^<>]*t="str")[^<>]*><f[^<>]*>[^<]*</f>(<v ?/>|<v></v>|</c>)')
NONZERO_FORMULA = re.compile(rb"</f><v>(?!0?<)")
UNCALCULATED = "#UNCALCULATED"

type Row = tuple[object, Sequence[str]]


@dataclass(frozen=True)
class Sheet:
    """One grid of text. ``title`` is its name within a workbook, a zip or a web page.

    Only delimited text has a ``delimiter``, and ``data``, the bytes that it is parsed from.
    """

    name: str
    read_rows: Callable[[], Iterable[Row]]
    title: str = ""
    unit: str = "row"
    encoding: str = ""
    delimiter: str = ""
    data: bytes = field(default=b"", repr=False)

    @property
    def rows(self) -> Iterator[Row]:
        """A new iterator over the number and the cells of each row."""
        return iter(self.read_rows())


def validate_size(name: str, count: int, limit: int, unit: str) -> None:
    """Raise InputError if the source ``name`` has more than ``limit`` of ``unit``."""
    if count > limit:
        remedy = "Save only the required rows in a CSV file."
        raise InputError(f"{name} exceeds the limit of {limit:,} {unit}. {remedy}")


def read_sheets(path: Path, name: str, encoding: str | None = None) -> list[Sheet]:
    """Return the sheets of a file. Its format, and by default its encoding, are detected."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        if path.is_dir():
            raise InputError(f"{path} is a directory. Name the files in it instead.") from None
        reason = getattr(error, "strerror", error)
        raise InputError(f"Cannot read {path}: {reason}. Check the path.") from None
    return parse_file(data, name, encoding)


def parse_file(data: bytes, name: str, encoding: str | None = None) -> list[Sheet]:
    """Return the sheets in ``data``, the content of the file ``name``."""
    validate_size(name, len(data), MAX_BYTES, "bytes")
    if data.startswith(b"PK\x03\x04"):
        return _read_zip(data, name, encoding)
    for signature, description in UNSUPPORTED_SIGNATURES.items():
        if re.match(signature, data):
            problem = f"{name} is {description}, which condwins does not read."
            raise InputError(f"{problem} {SAVE_AS} read_games also accepts a pandas DataFrame.")
    validate_size(name, _count_lines(data), MAX_ROWS, "lines")
    return _read_text(data, name, encoding)


def _count_lines(data: bytes) -> int:
    return max(data.count(b"\n"), data.count(b"\r"))


@contextmanager
def _wrap_parse_errors(name: str) -> Iterator[None]:
    """Convert the many exception types of zipfile and openpyxl to InputError."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:
        raise InputError(f"{name} is corrupt or encrypted ({error}). {SAVE_AS}") from None


def _read_zip(data: bytes, name: str, encoding: str | None) -> list[Sheet]:
    validate_size(name, data.count(b"PK\x01\x02"), MAX_ZIPPED_FILES, "zipped files")
    with _wrap_parse_errors(name):
        archive = zipfile.ZipFile(io.BytesIO(data))
    names = set(archive.namelist())
    if {"content.xml", "xl/workbook.bin", "Index/Document.iwa", "word/document.xml"} & names:
        raise InputError(f"{name} is a type of document that condwins does not read. {SAVE_AS}")
    is_workbook = "[Content_Types].xml" in names
    size = sum(member.file_size for member in archive.infolist())
    validate_size(name, size, MAX_MARKUP_BYTES if is_workbook else MAX_BYTES, "bytes unzipped")
    with _wrap_parse_errors(name):
        # Reading only the declared size bounds the memory of a member that understates it.
        members = {
            member.filename: archive.open(member).read(member.file_size)
            for member in archive.infolist()
            if member.file_size and not member.filename.startswith("__MACOSX")
        }
    if is_workbook:
        return _read_workbook(data, b"".join(members.values()), name)
    validate_size(name, sum(map(_count_lines, members.values())), MAX_ROWS, "lines")
    return [
        sheet
        for title, member in members.items()
        if title.lower().endswith(TEXT_SUFFIXES)
        for sheet in _read_text(member, f"{name} ({title})", encoding, title)
    ]


def _read_workbook(data: bytes, xml: bytes, name: str) -> list[Sheet]:
    # Imported here because it is slow to import, and Pyodide's Python has no `lazy import`.
    import openpyxl  # type: ignore[import-untyped]

    validate_size(name, xml.count(b"row>"), MAX_MARKUP_ROWS, "rows in a workbook")
    validate_size(name, xml.count(b"<c"), MAX_MARKUP_CELLS, "cells in a workbook")
    if b"<!ENTITY" in xml:
        raise InputError(f"{name} defines XML entities, which are not supported. {SAVE_AS}")
    is_stale = b"fullCalcOnLoad" in xml and not NONZERO_FORMULA.search(xml)
    has_values = b"</f>" not in xml or not (is_stale or EMPTY_FORMULA.search(xml))
    grids: dict[str, list[Row]] = {}
    cell_count = 0
    with _wrap_parse_errors(name):
        for sheet in openpyxl.load_workbook(io.BytesIO(data), True, data_only=has_values):
            sheet.reset_dimensions()  # The declared dimensions are often wrong.
            grid = grids[sheet.title] = []
            for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
                if (cell_count := cell_count + (len(row) or 1)) > MAX_MARKUP_CELLS:
                    break
                cells = list(map(convert_to_text, row))
                if not has_values:
                    cells = [UNCALCULATED if cell.startswith("=") else cell for cell in cells]
                if cells:
                    grid.append((number, cells))
    validate_size(name, cell_count, MAX_MARKUP_CELLS, "cells in a workbook")
    return _build_sheets(name, grids)


def _build_sheets(name: str, grids: dict[str, list[Row]], encoding: str = "") -> list[Sheet]:
    return [
        Sheet(name if len(grids) == 1 else f"{name} ({title})", grid.copy, title, "row", encoding)
        for title, grid in grids.items()
    ]


def _detect_encoding(data: bytes) -> str | None:
    # ASCII cells are the same in the 8-bit encodings, so only distinct non-ASCII cells are sampled.
    lines = (line for line in data.splitlines() if not line.isascii())
    cells = (cell for line in lines for cell in re.split(rb'[,;\t"]', line) if not cell.isascii())
    sample = data if b"\0" in data else b" ".join(dict.fromkeys(cells))
    encodings = (*ENCODINGS, "cp1250") if CP1250_LETTER.search(sample) else ENCODINGS
    return chardet.detect(sample, include_encodings=encodings, no_match_encoding=None)["encoding"]


def _read_text(data: bytes, name: str, encoding: str | None, title: str = "") -> list[Sheet]:
    errors = "strict" if encoding else "replace"
    if (encoding := encoding or _detect_encoding(data)) is None:
        problem = f"{name} is not text in a detectable encoding, a workbook or a zip. {SAVE_AS}"
        raise ReadError(problem, "If it is text, specify {}.", {"encoding": None})
    try:
        text = data.decode(encoding, errors)
    except UnicodeError as error:
        raise ReadError(f"{name}: {error}.", "Correct {}.", {"encoding": None}) from None
    if re.match(r"\s*<(!|\?xml|html|head|meta|body|div|table)", text, re.IGNORECASE):
        validate_size(name, len(data), MAX_MARKUP_BYTES, "bytes in a web page")
        return _build_sheets(name, _parse_html(text, name), encoding)

    def score_delimiter(delimiter: str) -> tuple[int, int]:
        widths = list(map(len, csv.reader(text[:100_000].splitlines()[:200], delimiter=delimiter)))
        return sum(width >= 3 for width in widths), sum(widths)

    delimiter = max(",;\t|", key=score_delimiter)
    validate_size(name, text.count(delimiter), MAX_CELLS, "cells")
    read_rows = partial(_parse_delimited, data, encoding, delimiter, name)
    return [Sheet(name, read_rows, title, "line", encoding, delimiter, data)]


def _parse_delimited(data: bytes, encoding: str, delimiter: str, name: str) -> Iterator[Row]:
    lines = io.TextIOWrapper(io.BytesIO(data), encoding, errors="replace", newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            # A quoted cell may contain line breaks, but not a line with two scores.
            if reader.line_num > line and any(
                sum(map(str.isdigit, map(normalize_whitespace, embedded_line.split(delimiter)))) > 1
                for cell in cells
                for embedded_line in cell.splitlines()[1:]
            ):
                raise csv.Error
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        problem = "a quoted cell is not terminated. Close or remove its quotation mark."
        raise InputError(f"{name}, line {line}: {problem}") from None


class _GridParser(HTMLParser):
    """Collects the cells of each ``<table>`` element."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.grids: list[list[list[str]]] = []
        self.cell_count = self.span = 0  # span is the open cell's colspan, and 0 outside a cell.

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_endtag(tag)  # HTML allows a cell's end tag to be omitted.
        if tag == "table":
            self.grids.append([[]])
        elif tag == "tr" and self.grids:
            self.grids[-1].append([])
        elif tag in ("td", "th") and self.grids:
            span = dict(attrs).get("colspan") or ""
            self.span = int(span) if re.fullmatch("[1-9][0-9]{0,2}", span) else 1
            self.grids[-1][-1] += [""] * self.span
            self.cell_count += self.span
            validate_size(self.name, self.cell_count, MAX_MARKUP_CELLS, "cells in a web page")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("td", "th", "tr", "table"):
            self.span = 0

    def handle_data(self, data: str) -> None:
        if self.span and len(self.grids[-1][-1][-self.span]) < 1_000:
            self.grids[-1][-1][-self.span] += data


def _parse_html(page: str, name: str) -> dict[str, list[Row]]:
    tags = page.lower()
    validate_size(name, tags.count("<tr"), MAX_MARKUP_ROWS, "rows in a web page")
    validate_size(
        name, tags.count("<td") + tags.count("<th"), MAX_MARKUP_CELLS, "cells in a web page"
    )
    parser = _GridParser(name)
    parser.feed(page)
    if not parser.cell_count:
        raise InputError(f"{name} is a web page or XML with no HTML table in it. {SAVE_AS}")
    return {f"table {number}": list(enumerate(grid)) for number, grid in enumerate(parser.grids, 1)}
