"""Runs the reader's code in the lab's worker. It must be valid Python 3.14."""

import io
import json
import linecache
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from math import inf, lgamma, log
from types import ModuleType

import numpy as np
from condwins._numerics.arrays import FloatArray, IntArray
from condwins.checks.kernel import examine_kernel
from condwins.checks.recording import record_kernel
from condwins.checks.report import format_lines
from condwins.feasibility import is_feasible_table
from condwins.fiber import Fiber

SOURCE_NAME = "kernel.py"
STEP_COUNT = 5_000
SEED = 1
MAX_OUTPUT_LENGTH = 10_000
MAX_MESSAGE_LENGTH = 2_000

type MessageSender = Callable[[dict[str, object]], None]


class OutputStream(io.TextIOBase):
    """Sends the first MAX_OUTPUT_LENGTH printed characters to the page, as they are written."""

    def __init__(self, send_message: MessageSender) -> None:
        self.send_message = send_message
        self.remaining_length = MAX_OUTPUT_LENGTH

    def write(self, text: str) -> int:
        if self.remaining_length > 0:
            suffix = "\n[Further output is omitted.]" if len(text) >= self.remaining_length else ""
            self.send_message({"type": "output", "text": text[: self.remaining_length] + suffix})
            self.remaining_length -= len(text)
        return len(text)


def run_lab(
    source: str, fiber_json: str, cycles_json: str, post_json: Callable[[str], None]
) -> None:
    """Record and check the kernel that ``source`` defines.

    Args:
        source: The reader's code.
        fiber_json: The fields of a ``Fiber``, and ``wins_by_state``.
        cycles_json: Every cycle of the league, as a list of signs for each cell.
        post_json: Receives each message for the page. The last is a verdict or an error.
    """

    def send_message(message: dict[str, object]) -> None:
        post_json(json.dumps(message))

    fiber, wins_by_state = decode_fiber(fiber_json)
    names = build_league_names(fiber, np.array(json.loads(cycles_json), dtype=np.int64))
    league = ModuleType("league")
    vars(league).update(names)
    sys.modules["league"] = league
    namespace = {"__name__": "__main__", "np": np, **names}
    linecache.cache[SOURCE_NAME] = len(source), None, source.splitlines(keepends=True), SOURCE_NAME
    output = OutputStream(send_message)
    try:
        with redirect_stdout(output), redirect_stderr(output):
            exec(compile(source, SOURCE_NAME, "exec"), namespace)
            step = namespace.get("step")
            if not callable(step):
                raise NameError("The code must define a function step(runs, rng).")
            recording = record_kernel(fiber, step, STEP_COUNT, SEED)
            send_message({"type": "recording", "recording": recording})
            findings = examine_kernel(fiber, wins_by_state, step, SEED)
    except BaseException as error:  # SystemExit too must leave the interpreter usable.
        send_message(describe_error(error))
    else:
        lines = format_lines(fiber, findings)
        send_message({"type": "verdict", "verdict": findings.verdict, "lines": lines})


def decode_fiber(fiber_json: str) -> tuple[Fiber, FloatArray]:
    """Return the fiber, and each team's expected wins given each of its tables."""
    values = json.loads(fiber_json)
    model_name = values.pop("model_name")
    teams = values.pop("teams")
    arrays = {name: np.array(value) for name, value in values.items()}
    wins_by_state = arrays.pop("wins_by_state")
    return Fiber(model_name=model_name, teams=teams, **arrays), wins_by_state


def build_league_names(fiber: Fiber, cycles: IntArray) -> dict[str, object]:
    """Return the contents of the module ``league``, which book/lab.md documents."""
    games = fiber.cell_games.tolist()

    @cache
    def compute_cached_log_weight(table: tuple[int, ...], allow_ties: bool) -> float:
        is_allowed = min(table) >= 0 if allow_ties else is_feasible_table(games[::2], table)
        if not is_allowed:
            return -inf
        return sum(a * log(g) - lgamma(a + 1) for g, a in zip(games, table, strict=True))

    def compute_log_weight(runs: IntArray | Sequence[int], allow_ties: bool = False) -> float:
        table = tuple(runs.tolist() if isinstance(runs, np.ndarray) else runs)
        return compute_cached_log_weight(table, allow_ties)

    def is_feasible(runs: IntArray | Sequence[int]) -> bool:
        return compute_log_weight(runs) > -inf

    return {
        "CELLS": fiber.cells,
        "GAMES": games,
        "OBSERVED": fiber.observed.astype(np.int64),
        "MEANS": fiber.probability @ fiber.runs,
        "CYCLES": cycles,
        "MOVES": np.vstack([cycles, -cycles]),
        "compute_log_weight": compute_log_weight,
        "is_feasible": is_feasible,
    }


def describe_error(error: BaseException) -> dict[str, object]:
    """Return the message for an exception, with only the reader's own frames."""
    summary = traceback.TracebackException.from_exception(error)
    frames = [frame for frame in summary.stack if frame.filename == SOURCE_NAME]
    line = frames[-1].lineno if frames else None
    if isinstance(error, SyntaxError) and error.filename == SOURCE_NAME:
        line = error.lineno
    details = [*traceback.format_list(frames[-3:]), *summary.format_exception_only()]
    heading = f"{type(error).__name__}{f' on line {line}' if line else ''}"
    return {
        "type": "error",
        "heading": heading,
        "line": line,
        "text": "".join(details)[:MAX_MESSAGE_LENGTH],
    }
