"""From a file or the reader's text to the one sheet that has games."""

import csv
import io

from condwins.errors import InputError
from condwins.games.header import find_header
from condwins.games.missing_header import NoHeaderError
from condwins.messages import format_quoted_list
from condwins.tabular.sheets import Sheet, parse_file


class UnsupportedError(InputError):
    """Input that needs ``condwins analyze FILE``, with the command-line ``options``, if any."""

    def __init__(self, message: str, options: str = "") -> None:
        super().__init__(message)
        self.options = options


def select_sheet(sheets: list[Sheet], name: str) -> Sheet:
    """Return the only one of ``sheets``, from the file ``name``, that has a header of games."""
    selected = []
    errors: list[InputError] = []
    for sheet in sheets:
        try:
            find_header(sheet, {})
        except NoHeaderError as error:
            errors.append(error)
        else:
            selected.append(sheet)
    if not selected:
        raise errors[0] if errors else InputError(f"{name} contains no CSV or text file.")
    if len(selected) > 1:
        titles = format_quoted_list(sheet.title for sheet in selected)
        raise UnsupportedError(f"{name} has games in several sheets: {titles}.")
    return selected[0]


def convert_file(data: bytes, name: str) -> str:
    """Return the games in a file's ``data`` as delimited text, which the reader can edit."""
    sheets = parse_file(data, name)
    # A single sheet is returned even if it has no header, so that the reader can add one.
    sheet = sheets[0] if len(sheets) == 1 else select_sheet(sheets, name)
    if sheet.delimiter:
        return sheet.data.decode(sheet.encoding, "replace")
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(cells for _, cells in sheet.rows)
    return text.getvalue()
