"""Normalisation of cell text."""

import re
import unicodedata
from collections.abc import Callable, Sequence

# ANSI colour codes, control characters other than whitespace, and zero-width characters.
INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f\u200b\u200e\u200f\u2060\ufeff]")
INTEGER = re.compile(r"\+?([0-9]+)(?:\.0*|,00?)?")


def convert_to_text(value: object) -> str:
    """Return a workbook or DataFrame cell as CSV text, in which a missing value is empty."""
    text = str(value)
    return "" if text in ("None", "nan", "<NA>", "NaT") and not isinstance(value, str) else text


def normalize_whitespace(text: str) -> str:
    """Collapse whitespace, remove invisible characters, and rewrite ``5.0`` as ``5``."""
    text = " ".join(INVISIBLE.sub("", unicodedata.normalize("NFC", text)).split())
    return match[1] if (match := INTEGER.fullmatch(text)) else text


def normalize_case(text: str) -> str:
    """Return the comparison key of a value: whitespace, case and character width normalised."""
    return normalize_whitespace(unicodedata.normalize("NFKC", text)).casefold()


def extract_alphanumeric(text: str) -> str:
    """Return the letters and digits of the first 100 characters, without case or accents."""
    decomposed = unicodedata.normalize("NFKD", text[:100]).casefold()
    return unicodedata.normalize("NFC", "".join(filter(str.isalnum, decomposed)))


def is_majority(test: Callable[[str], object], values: Sequence[str]) -> bool:
    """Return whether more than half of ``values`` pass ``test``."""
    return 2 * sum(map(bool, map(test, values))) > len(values)


def escape_formula(value: object) -> object:
    """Prefix an apostrophe to text that a spreadsheet would evaluate as a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
