"""Executing a returned notebook, for ``mark --execute``."""

import json
import os
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from condwins.errors import InputError
from condwins.teaching.submissions import RECORD_TYPE, Cell, add_outputs

EXECUTION_TIMEOUT = 300
RUNNER_PATH = Path(__file__).with_name("runner.py")


def execute_cells(cells: list[Cell], names: Collection[str]) -> tuple[list[Cell], bool]:
    """Execute ``cells`` in a child process with the user's privileges, in a temporary directory.

    Returns:
        The cells with new outputs, and whether ``EXECUTION_TIMEOUT`` expired. The execution counts
        are kept, since they show which of several attempts the student ran last.
    """
    # Code in a Markdown cell is run only if it is an answer cell whose type was changed.
    sources = [
        cell.source if cell.is_code or "report_answers(" in cell.source else "" for cell in cells
    ]
    try:
        temporary_directory = TemporaryDirectory(ignore_cleanup_errors=True)
    except OSError as error:
        raise InputError(f"Cannot create a temporary directory: {error.strerror}.") from None
    timed_out = False
    with temporary_directory as directory:
        try:
            results = subprocess.run(
                [sys.executable, "-P", "-X", "utf8", RUNNER_PATH],
                input=json.dumps([sources, list(names), RECORD_TYPE]).encode(),
                cwd=directory,
                env=os.environ | {"MPLBACKEND": "agg"},
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                timeout=EXECUTION_TIMEOUT,
            ).stdout
        except subprocess.TimeoutExpired as timeout:
            results, timed_out = timeout.stdout or b"", True
    outputs = [json.loads(line) for line in results.split(b"\n")[:-1]]
    # If the process ended early, the remaining cells have no results.
    outputs += [[{"ename": "SystemExit"}]] * (len(cells) - len(outputs))
    executed = [add_outputs(cell, items) for cell, items in zip(cells, outputs, strict=False)]
    return executed, timed_out
