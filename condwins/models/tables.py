"""Conversion and validation of tables that a user passes in."""

import numpy as np
from numpy.typing import ArrayLike

from condwins._numerics.arrays import IntArray
from condwins.errors import InputError
from condwins.feasibility import is_feasible
from condwins.season import Season


def convert_tables(name: str, tables: ArrayLike, season: Season) -> IntArray:
    """Return the parameter ``name`` as integers of shape (..., cell).

    One table may also have the shape of ``season.runs`` or of ``season.grid()``.
    """
    cell_count, team_count = season.runs.size, len(season.teams)
    expected = f"{name} must be tables of {cell_count} integers, in the order of season.cells"
    try:
        runs = np.asarray(tables)
        runs = runs if runs.dtype.kind in "iu" else runs.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{expected}, but it is not an array of numbers.") from error
    shape = runs.shape
    if shape[-1:] != (cell_count,) and shape[-2:] == (team_count, team_count):
        runs = runs[..., season.scorer, season.opponent]
    elif shape[-1:] != (cell_count,) and shape[-2:] == season.runs.shape:
        runs = runs.reshape(*shape[:-2], cell_count)
    if runs.shape[-1:] != (cell_count,) or not runs.size:
        raise InputError(f"{expected}, but it has the shape {shape}.")
    if runs.dtype.kind == "f":
        is_integer = (np.abs(runs) < 2**53) & (runs == runs.round())
        if not is_integer.all():
            raise InputError(f"{expected}, but a cell is {runs[~is_integer][0]}.")
    return runs if runs.dtype.kind == "i" else runs.astype(np.int64)


def convert_table(name: str, table: ArrayLike, season: Season) -> IntArray:
    """Return the parameter ``name`` as one table, shape (cell,)."""
    runs = convert_tables(name, table, season)
    if runs.ndim > 1:
        raise InputError(f"{name} must be one table, but it has the shape {np.shape(table)}.")
    return runs


def validate_feasibility(name: str, runs: IntArray, season: Season) -> None:
    """Raise InputError unless each table in ``runs``, shape (..., cell), can be played untied."""
    tables = runs.reshape(-1, len(season.pairs), 2)
    is_infeasible = ~is_feasible(season.games, tables[..., 0], tables[..., 1])
    if is_infeasible.any():
        table, pair = np.argwhere(is_infeasible)[0]
        scored, allowed = tables[table, pair]
        scorer, opponent = season.cells[2 * pair]
        raise InputError(
            f"{name} has a negative cell or forces a tie: {scorer} and {opponent} cannot total "
            f"{scored} and {allowed} runs with games={season.games[pair]}."
        )


def convert_start(start: ArrayLike | None, season: Season, chain_count: int) -> IntArray:
    """Return a feasible initial table for each chain, shape (chain, cell)."""
    observed = season.runs.ravel()
    tables = convert_tables("start", observed if start is None else start, season)
    tables = tables.reshape(-1, len(observed))
    if len(tables) not in (1, chain_count):
        raise InputError(f"start has {len(tables)} tables, but chains={chain_count}.")
    for runs in tables:
        if not preserves_margins(runs - observed, season):
            raise InputError(f"start={runs.tolist()!r:.80} does not have the season's margins.")
    validate_feasibility("start", tables, season)
    return np.broadcast_to(tables, (chain_count, len(observed)))


def preserves_margins(change: IntArray, season: Season) -> bool:
    """Return whether adding ``change``, shape (cell,), to a table leaves its margins unchanged."""
    return not any(np.bincount(teams, change).any() for teams in (season.scorer, season.opponent))
