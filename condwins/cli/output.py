"""Output of text grids, CSV, JSON, plots, notes and progress. Users' text is never markup."""

import io
import json
import re
import shutil
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

lazy import matplotlib.pyplot as plt
lazy import pandas as pd
lazy from matplotlib.figure import Figure
lazy from rich.cells import cell_len
lazy from rich.console import Console
lazy from rich.progress import Progress
lazy from rich.text import Text

from condwins._atomic import replace_files
from condwins.errors import InputError
lazy from condwins.tabular.text import escape_formula

DECIMALS = 4
UNLIMITED_WIDTH = 10_000
MAX_DOUBLE_SPACED_COLUMNS = 8


def print_note(text: str) -> None:
    """Print ``text`` to standard error."""
    print(_strip_control_characters(text), file=sys.stderr)


def get_output_width() -> int:
    """Return the terminal's width, or UNLIMITED_WIDTH if standard output is redirected."""
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else UNLIMITED_WIDTH


def print_frame(frame: pd.DataFrame, title: str, key_columns: Sequence[str] = ()) -> None:
    """Print formatted text without its index. No cell is ever truncated or wrapped.

    Args:
        frame: The cells. Numeric columns are right-aligned.
        title: The line above them.
        key_columns: Headings in descending order of importance. A terminal that is too narrow
            drops the other columns first, from the right, and never the first column.
    """
    texts = frame.astype(str).to_numpy(na_value="").T
    cells = {
        str(heading): list(map(_strip_control_characters, column))
        for heading, column in zip(frame.columns, texts, strict=True)
    }
    widths = {key: max(map(cell_len, [key, *column])) for key, column in cells.items()}
    first, *others = cells
    shown = [first, *(key for key in key_columns if key in others)]
    shown += [key for key in others if key not in shown]
    max_width = get_output_width()
    while len(shown) > 2 and sum(widths[key] + 1 for key in shown) - 1 > max_width:
        shown.pop()
    fits_double_spacing = sum(widths[key] + 2 for key in shown) - 2 <= max_width
    is_double_spaced = fits_double_spacing and len(shown) <= MAX_DOUBLE_SPACED_COLUMNS
    separator = "  " if is_double_spaced else " "
    columns = [_align_column(key, cells[key], widths[key]) for key in cells if key in shown]
    header, *rows = map(separator.join, zip(*columns, strict=True))
    console = Console(width=UNLIMITED_WIDTH)
    with console.capture() as capture:
        console.print(Text(f"{_strip_control_characters(title)}\n{header}", style="bold"))
    write_output(capture.get() + "".join(f"{row}\n" for row in rows) + "\n")
    if hidden := [key for key in others if key and key not in shown]:
        print_note(f"Too narrow to show {', '.join(hidden)}. Widen the terminal, or redirect.")


def print_records(frame: pd.DataFrame, output_format: str) -> None:
    """Print ``frame`` as ``"csv"`` or ``"json"``."""
    if output_format == "csv":
        write_output(format_csv(frame))
    else:
        records = _round_floats(frame).astype(object).where(frame.notna(), None).to_dict("records")
        write_output(json.dumps(records, indent=2, ensure_ascii=False) + "\n")


def format_csv(frame: pd.DataFrame) -> str:
    """Return ``frame`` as CSV in which a spreadsheet evaluates no text as a formula."""
    text = {name: frame[name].map(escape_formula) for name in frame.select_dtypes(exclude="number")}
    escaped = _round_floats(frame).assign(**text)  # type: ignore[arg-type]
    return escaped.to_csv(index=False, float_format=f"%.{DECIMALS}f", lineterminator="\n")


def encode_sheet(frame: pd.DataFrame) -> bytes:
    """Return ``frame`` as a CSV file, with the byte-order mark that Excel needs to read UTF-8."""
    return format_csv(frame).encode("utf-8-sig", errors="replace")


def save_file(path: Path, content: bytes) -> None:
    """Replace ``path`` atomically, or raise InputError and leave it unchanged."""
    try:
        replace_files({path: content})
    except OSError as error:
        raise InputError(f"Cannot save {path}: {error.strerror}.") from None


def save_plot(figure: Figure, path: Path) -> None:
    """Save and close ``figure``, with one note in place of a warning for each missing glyph."""
    image = io.BytesIO()
    with warnings.catch_warnings(record=True, action="always") as caught:
        figure.savefig(image, format=path.suffix.removeprefix("."), dpi=200)
    plt.close(figure)
    save_file(path, image.getvalue())
    if any("missing from font" in str(warning.message) for warning in caught):
        print_note("No installed font has every glyph of these names. Install Noto Sans CJK.")
    print_note(f"Saved {path}.")


@contextmanager
def show_progress(description: str) -> Iterator[Callable[[float], None]]:
    """Yield a callback that takes the completed fraction. Only a terminal shows the bar."""
    if not sys.stderr.isatty():
        yield lambda fraction: None
        return
    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(description, total=1)
        yield lambda fraction: bar.update(task, completed=fraction)


def write_output(text: str) -> None:
    """Write ``text`` to standard output, or raise InputError."""
    try:
        print(text, end="", flush=True)
    except BrokenPipeError:
        raise  # Typer exits without a message.
    except OSError as error:
        sys.stdout = None  # Otherwise the interpreter retries the write at exit.
        raise InputError(f"Cannot write to standard output: {error.strerror}.") from None


def _align_column(heading: str, cells: list[str], width: int) -> list[str]:
    """Pad the heading and the cells to ``width`` terminal cells: on the left, if numeric."""
    is_numeric = re.fullmatch(r"[-+−=–\d.,%…⋮ ]*", "".join(cells))
    texts = [heading, *cells]
    if is_numeric:
        return [" " * (width - cell_len(text)) + text for text in texts]
    return [text + " " * (width - cell_len(text)) for text in texts]


def _round_floats(frame: pd.DataFrame) -> pd.DataFrame:
    # Adding zero turns −0.0 into 0.0.
    floats = frame.select_dtypes("float").round(DECIMALS) + 0.0
    return frame.assign(**{str(name): column for name, column in floats.items()})


def _strip_control_characters(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
