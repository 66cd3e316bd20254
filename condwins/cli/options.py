"""The options that several commands share, and the syntax of option values."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from condwins.errors import InputError
lazy from condwins import mlb
lazy from condwins.tabular.text import normalize_case

ModelOption = Annotated[
    Literal["calibrated", "annis"], Option(help="The score model; annis is the paper's.")
]
MethodOption = Annotated[
    Literal["tuned", "gibbs", "saddlepoint"],
    Option(help="gibbs is the paper's whole procedure; saddlepoint is a fast approximation."),
]
SeedOption = Annotated[int, Option(metavar="N", help="The same seed gives the same output.")]
McseOption = Annotated[
    float, Option(metavar="X", help="The maximum Monte Carlo standard error, in wins.")
]
FormatOption = Annotated[
    Literal["table", "csv", "json"], Option("--format", help="The output format.")
]
PlotOption = Annotated[
    Path | None, Option(metavar="FILE", help="Also plot the result, as .png, .svg or .pdf.")
]
ClassColumnsOption = Annotated[
    list[str] | None,
    Option(
        "--columns",
        metavar="name=HEADING,id=HEADING",
        help="Name the class list's columns. For a name in two columns, use name=FIRST+LAST.",
    ),
]

YEARS = re.compile(r"\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?")


def parse_year_range(text: str) -> range:
    """Return the seasons in ``2004`` or ``1998-2004``."""
    match = YEARS.fullmatch(text)
    if not match:
        raise InputError(f'"{text}" is not a year or a range of years, such as 1998-2004.')
    first, last = int(match[1]), int(match[2] or match[1])
    for year in first, last:
        mlb.validate_year(year)
    if first > last:
        raise InputError(f"The range {text} is reversed. Write {last}-{first}.")
    return range(first, last + 1)


def validate_plot_path(path: Path | None) -> None:
    """Raise InputError, before any sampling, if ``path`` has a bad suffix or no directory."""
    if path and path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"Cannot save {path}: end its name with .png, .svg or .pdf.")
    if path and not os.path.isdir(path.parent):  # noqa: PTH112 - never raises
        raise InputError(f"Cannot save {path}: there is no directory {path.parent}.")


def parse_columns(texts: list[str]) -> dict[str, str]:
    """Convert the values of ``--columns`` to the ``columns`` argument of ``read_games``."""
    items = (item for text in texts for item in _split_unescaped(text, ","))
    pairs = (_parse_assignment(item, "--columns", "home=Host,away=Guest") for item in items)
    return {role: _unescape_text(heading) for role, heading in pairs}


def parse_where(texts: list[str]) -> dict[str, list[str]]:
    """Convert the values of ``--where``, in which a comma is "or" and a repetition is "and"."""
    where: dict[str, list[str]] = {}
    for text in texts:
        name, joined = _parse_assignment(text, "--where", "gametype=regular")
        name = next((key for key in where if normalize_case(key) == normalize_case(name)), name)
        values = [normalize_case(_unescape_text(value)) for value in _split_unescaped(joined, ",")]
        where[name] = [value for value in values if value in where.get(name, values)]
        if not where[name]:
            raise InputError(f"No row can meet every --where on {name}. Join choices with commas.")
    return where


def format_flag(parameter: str, value: Mapping[str, str | list[str]] | str | None) -> str:
    """Return an argument of ``read_games`` as shell syntax, or only its flag if it is None."""
    if value is None:
        return f"--{parameter}"
    if isinstance(value, str):
        return f"--{parameter} {value}"
    assignments = [
        f"{_escape_text(key)}="
        + ",".join(map(_escape_text, [item] if isinstance(item, str) else item))
        for key, item in value.items()
    ]
    texts = [",".join(assignments)] if parameter == "columns" else assignments
    # Double quotation marks work in every shell, unless the text has a character that they expand.
    quoted = (shlex.quote(text) if re.search(r'["$`!\\]', text) else f'"{text}"' for text in texts)
    return " ".join(f"--{parameter} {text}" for text in quoted)


def _parse_assignment(text: str, flag: str, example: str) -> tuple[str, str]:
    name, *values = _split_unescaped(text, "=")
    if not (values and name.strip()):
        raise InputError(f'Cannot parse {flag} "{text}". Write it like {flag} {example}.')
    return _unescape_text(name), "=".join(values)


def _split_unescaped(text: str, separator: str) -> list[str]:
    return re.split(rf"(?<!\\){separator}", text)


def _escape_text(text: str) -> str:
    return re.sub("([,=])", r"\\\1", text)


def _unescape_text(text: str) -> str:
    return re.sub(r"\\([,=])", r"\1", text).strip()
