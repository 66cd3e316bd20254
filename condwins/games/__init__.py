"""Reading a user's games, from files or DataFrames, into a :class:`~condwins.Season`.

``sources`` loads them as sheets of text, and ``stages`` turns those into a season.
"""

import os
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Literal

import pandas as pd

from condwins.errors import InputError, validate_choice, validate_type
from condwins.games.remedies import attach_remedy, merge_arguments
from condwins.games.sources import load_sources
from condwins.games.stages import read_season
from condwins.season import Season
from condwins.tabular.errors import Arguments, ReadError

__all__ = ["ReadError", "read_games"]

type Source = str | os.PathLike[str] | pd.DataFrame


def read_games(
    source: Source | Sequence[Source],
    *more_sources: Source,
    where: Mapping[str, object] | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    through: str | date | None = None,
    duplicates: Literal["drop", "keep"] | None = None,
) -> Season:
    """Read one season of one league.

    Args:
        source: A path or a DataFrame, or a list of them. It has a row for each game, or for each
            team's side of a game. Files may be CSV, TSV, xlsx, HTML, or Retrosheet's game logs.
            A directory is expanded to its files.
        more_sources: Further parts of the same season.
        where: The rows to keep: for each column, a value or a list of values.
        columns: Headings by role: ``home``, ``away``, ``home_runs`` and ``away_runs``, or ``team``,
            ``opponent``, ``runs_scored`` and ``runs_allowed``. ``score`` is one column with both
            sides' runs. The optional roles are ``date``, ``season``, ``id``, ``status`` and
            ``type``; an empty heading disables one.
        encoding: The encoding of text files, such as ``"cp949"``. By default it is detected.
        through: The last date to keep, such as ``"2024-07-14"``.
        duplicates: Whether to ``"drop"`` or ``"keep"`` a row with the day, teams and score of
            another. By default such rows are doubleheaders, or an error if there are too many.

    Returns:
        The season. Its ``notes`` say how it was read and which games were left out.

    Raises:
        InputError: An argument is invalid, or a source is unreadable, ambiguous or over a limit.
            A ``ReadError`` may have a ``remedy``: additional arguments that read the source.
    """
    arguments = {
        "where": {} if where is None else where,
        "columns": {} if columns is None else columns,
    }
    for parameter, value in arguments.items():
        validate_type(parameter, value, Mapping, "Pass a dict.")
    try:
        b" ".decode(encoding if encoding is not None else "ascii", "ignore")
    except LookupError, TypeError, ValueError:
        raise InputError(f"encoding must be a name such as 'cp949', not {encoding!r}.") from None
    try:
        last_day = None if through is None else date.fromisoformat(str(through).split(" ")[0])
    except ValueError:
        raise InputError(f"through must be a date such as '2024-07-14', not {through!r}.") from None
    if duplicates is not None:
        validate_choice("duplicates", duplicates, ("drop", "keep"))
    sources = [*(source if isinstance(source, list | tuple) else [source]), *more_sources]
    named_sheets = load_sources(sources, encoding)
    base_arguments = {**arguments, "through": last_day, "duplicates": duplicates}

    def read_with_arguments(extra: Arguments) -> Season:
        return read_season(named_sheets, **merge_arguments(base_arguments, extra))

    try:
        return read_with_arguments({})
    except ReadError as error:
        raise attach_remedy(error, read_with_arguments) from None
