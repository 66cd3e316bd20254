"""The functions that the league page calls in its worker. Each sends one message, as JSON."""

import csv
import io
import json
import math
import shlex
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from condwins._numerics.arrays import FloatArray
from condwins.errors import ExpansionError, InputError
from condwins.messages import format_count
from condwins.tabular.errors import ReadError
from condwins.tabular.text import escape_formula

from league_analysis import Analysis, analyze_league, build_league
from league_files import UnsupportedError, convert_file
from league_reader import read_game_list

COMMAND = "condwins analyze FILE"
CSV_DECIMALS = 4
BAND_MASSES = (0.95, 0.5)

type Message = dict[str, Any]


class ArrayBuffer(Protocol):
    """Pyodide's proxy of a JavaScript ArrayBuffer."""

    def to_bytes(self) -> bytes: ...


def open_file(data: ArrayBuffer, name: str, post_json: Callable[[str], None]) -> None:
    """Send the games in the content ``data`` of the file ``name`` as text, or a refusal."""
    try:
        message = {"type": "opened", "name": name, "text": convert_file(data.to_bytes(), name)}
    except InputError as error:
        message = build_refusal(error)
    post_json(json.dumps(message))


def analyze_scores(text: str, name: str, post_json: Callable[[str], None]) -> None:
    """Send the analysis of the scores in ``text``, which messages call ``name``, or a refusal."""
    try:
        league = build_league(read_game_list(text, name), name)
        analysis = analyze_league(league)
    except InputError as error:
        post_json(json.dumps(build_refusal(error)))
        return
    games = format_count(int(league.games.sum()), "decided game")
    records = list_records(analysis)
    message = {
        "type": "result",
        "summary": f"Read {games} among {len(records):,} teams.",
        "notes": league.notes,
        "teams": list(map(add_distribution, records, analysis.pmfs, strict=True)),
        "csv": format_csv(records),
    }
    post_json(json.dumps(message))


def build_refusal(error: InputError) -> Message:
    """Return the message for ``error``. It has no ``command`` if only a correction can help."""
    text, command = str(error), ""
    if isinstance(error, UnsupportedError):
        command = f"{COMMAND} {error.options}".strip()
    elif isinstance(error, ExpansionError):
        text = f"The approximation fails on this league: {error.reason}. It needs the sampler."
        command = COMMAND
    elif isinstance(error, ReadError) and (error.arguments or error.candidates):
        text = error.format_message(lambda parameter, _: f"--{parameter}")
        command = COMMAND
        if columns := (error.arguments or error.candidates[0]).get("columns"):
            text += " This page reads the headings Home, Away, Home Score and Away Score."
            command += " --columns " + shlex.quote(",".join(f"{role}=COLUMN" for role in columns))
    return {"type": "refusal", "text": text, "command": command}


def list_records(analysis: Analysis) -> list[Message]:
    """Return each team's row of the table, with None for NaN, which JSON lacks."""
    rows = zip(*(column.tolist() for column in analysis.table.values()), strict=True)
    return [dict(zip(analysis.table, map(_replace_nan, row), strict=True)) for row in rows]


def _replace_nan(value: object) -> object:
    return None if isinstance(value, float) and math.isnan(value) else value


def add_distribution(record: Message, pmf: FloatArray) -> Message:
    """Return ``record`` with its ``pmf``, and the central interval of each of ``BAND_MASSES``."""
    quantiles = [[(1 - mass) / 2, (1 + mass) / 2] for mass in BAND_MASSES]
    bands = np.searchsorted(pmf.cumsum(), quantiles)
    return record | {"pmf": pmf[: record["games"] + 1].tolist(), "bands": bands.tolist()}


def format_csv(records: list[Message]) -> str:
    """Return ``records`` as the command prints them with ``--format csv``."""

    def format_cell(value: object) -> object:
        return f"{value:z.{CSV_DECIMALS}f}" if isinstance(value, float) else escape_formula(value)

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(records[0])
    writer.writerows(map(format_cell, record.values()) for record in records)
    return text.getvalue()
