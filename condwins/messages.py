"""Formatting of values in messages. Pyodide runs this module, so it imports no library."""

from collections.abc import Iterable


def truncate_text(text: str) -> str:
    """Truncate ``text`` to 60 characters."""
    return text if len(text) <= 60 else f"{text[:59]}…"


def quote_text(text: str) -> str:
    """Truncate ``text`` and enclose it in quotation marks."""
    return f'"{truncate_text(text)}"'


def format_list(items: Iterable[str], max_count: int = 8) -> str:
    """Join the first ``max_count`` items, and count the others."""
    items = list(items)
    suffix = f" and {len(items) - max_count:,} more" if len(items) > max_count else ""
    return ", ".join(items[:max_count]) + suffix


def format_quoted_list(items: Iterable[str], max_count: int = 8) -> str:
    """Quote and join the first ``max_count`` items, and count the others."""
    return format_list(map(quote_text, items), max_count)


def format_count(count: int, noun: str) -> str:
    """Return ``1 row`` or ``2 rows``."""
    return f"{count:,} {format_noun(count, noun)}"


def format_noun(count: int, noun: str) -> str:
    """Return ``row`` for a ``count`` of 1, and otherwise ``rows``."""
    return noun if count == 1 else f"{noun}s"


def describe_exclusion(game_count: int, kind: str) -> list[str]:
    """Return a note that ``game_count`` games of this ``kind`` were excluded, unless it is 0."""
    games = format_count(game_count, f"{kind} game")
    verb = "was" if game_count == 1 else "were"
    return [f"{games} {verb} left out."] if game_count else []
