"""Major-league seasons, from the files that ship with the package."""

from functools import cache
from importlib.resources import files
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from condwins.errors import InputError, validate_choice, validate_type
from condwins.season import Season

NOTICE = (
    "The information used here was obtained free of charge from and is copyrighted by Retrosheet. "
    'Interested parties may contact Retrosheet at "www.retrosheet.org".'
)


class _DataFile(NamedTuple):
    """A file as a DataFrame, and as arrays, whose rows are selected in a tenth of the time."""

    frame: pd.DataFrame
    columns: dict[str, NDArray[Any]]


@cache
def _read_cached(name: str) -> _DataFile:
    with (files("condwins.data") / f"{name}.csv").open("rb") as file:
        frame = pd.read_csv(file, keep_default_na=False, na_values=[""])
    return _DataFile(frame, {str(heading): column.to_numpy() for heading, column in frame.items()})


def _select_season(name: str, year: int) -> dict[str, NDArray[Any]]:
    columns = _read_cached(name).columns
    rows = np.flatnonzero(columns["season"] == year)
    return {heading: column[rows] for heading, column in columns.items()}


def read_data(name: str) -> pd.DataFrame:
    """Return one of the files in ``data/``.

    Args:
        name: The file's name without ``.csv``, such as ``"meetings"``.
    """
    paths = files("condwins.data").iterdir()
    validate_choice("name", name, sorted(p.name[:-4] for p in paths if p.name.endswith(".csv")))
    return _read_cached(name).frame.copy(deep=False)


def get_years() -> range:
    """Return the seasons that have data."""
    seasons = _read_cached("scores").columns["season"]
    return range(seasons.min(), seasons.max() + 1)


def validate_year(year: object, name: str = "year") -> None:
    """Raise InputError unless ``year``, from the parameter ``name``, is a season that has data."""
    years = get_years()
    available = f"Seasons run from {years[0]} to {years[-1]}."
    if isinstance(year, bool) or not isinstance(year, Integral):
        raise InputError(f"{name} must be an integer, not {year!r:.60}. {available}")
    if int(year) not in years:
        raise InputError(f"There is no data for {year}. {available}")


def load_season(year: int, *, stints: bool = False) -> Season:
    """Load a major-league regular season, computed from Retrosheet's game logs.

    Args:
        year: From 1871 to 2025.
        stints: Make each manager's games with a team a side of its own, with a code like
            ``"BOS/frant001"`` and the manager's name.

    Raises:
        InputError: ``year`` is not an integer, or has no data.
    """
    validate_year(year)
    validate_type("stints", stints, bool)
    meetings = _select_season("meetings", year)
    scores = _select_season("scores", year)
    if stints:
        meetings["team"] += "/" + meetings["manager"]
        meetings["opponent"] += "/" + meetings["opponent_manager"]
        managers = _read_cached("managers").columns
        name_by_manager = dict(zip(managers["manager"], managers["name"], strict=True))
        codes = {*meetings["team"], *meetings["opponent"]}
        names = {code: name_by_manager[code.partition("/")[2]] for code in codes}
    else:
        teams = _read_cached("teams").columns
        is_current = (teams["first_season"] <= year) & (year <= teams["last_season"])
        names = dict(zip(teams["team"][is_current], teams["name"][is_current], strict=True))
    histogram = np.bincount(scores["runs"], scores["frequency"]).astype(np.int64)
    forfeit_count = meetings["forfeit_wins"].sum() + meetings["forfeit_losses"].sum()
    season = Season.from_meetings(meetings, histogram, int(year), names)
    return season.add_exclusion_note(forfeit_count, "forfeited")
