"""Loading of the caller's paths and DataFrames as named lists of sheets."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from condwins.errors import InputError
from condwins.tabular import sheets
from condwins.tabular.text import convert_to_text

type NamedSheets = list[tuple[str, list[sheets.Sheet]]]


def load_sources(sources: list[object], encoding: str | None) -> NamedSheets:
    """Return the name and the sheets of each source. A directory's files are its sheets."""
    if not sources:
        raise InputError("source is empty. Pass a path or a DataFrame.")
    name_counts = Counter(
        Path(source).name for source in sources if isinstance(source, str | os.PathLike)
    )
    loaded: NamedSheets = []
    for number, source in enumerate(sources, 1):
        if isinstance(source, pd.DataFrame):
            name = "DataFrame" if len(sources) == 1 else f"DataFrame {number}"
            loaded.append((name, [_convert_frame(source, name)]))
        elif isinstance(source, str | os.PathLike):
            path = Path(os.path.expanduser(source))  # noqa: PTH111 - Path's raises on a name like ~$a
            name = path.name if path.name and name_counts[path.name] == 1 else str(path)
            read = _read_directory if path.is_dir() else sheets.read_sheets
            loaded.append((name, read(path, name, encoding)))
        else:
            raise InputError(f"source must be a path or a DataFrame, not {source!r:.60}.")
    return loaded


def _convert_frame(frame: pd.DataFrame, name: str) -> sheets.Sheet:
    """Return ``frame`` as a sheet. Rows are numbered by label, or by position if labels repeat."""
    sheets.validate_size(name, len(frame), sheets.MAX_ROWS, "rows")
    sheets.validate_size(name, frame.size, sheets.MAX_CELLS, "cells")
    labels = frame.index if frame.index.is_unique else range(len(frame))
    if levels := [level for level in frame.index.names if level and level not in frame.columns]:
        frame = frame.reset_index(levels)

    def read_rows() -> Iterator[sheets.Row]:
        yield "of headings", list(map(convert_to_text, frame.columns))
        for label, cells in zip(labels, frame.itertuples(index=False, name=None), strict=True):
            yield label, list(map(convert_to_text, cells))

    return sheets.Sheet(name, read_rows)


def _read_directory(directory: Path, name: str, encoding: str | None) -> list[sheets.Sheet]:
    paths = [
        path
        for path in sorted(directory.glob("[!.~]*"))  # Excel's lock files start with a tilde.
        if path.suffix.lower() in (*sheets.TEXT_SUFFIXES, ".xlsx") and path.is_file()
    ]
    if not paths:
        raise InputError(f"{directory} is a directory with no CSV, text or xlsx file. Name a file.")
    sheets.validate_size(name, len(paths), sheets.MAX_ZIPPED_FILES, "files")
    sheets.validate_size(
        name, sum(path.stat().st_size for path in paths), sheets.MAX_BYTES, "bytes"
    )
    return [
        replace(sheet, title=sheet.name)
        for path in paths
        for sheet in sheets.read_sheets(path, path.name, encoding)
    ]
