"""The script in which ``mark --execute`` runs a notebook's cells, as plain Python.

Standard input has the cells' sources, the answers' names and the media type of a record. Standard
output gets a line of JSON for each cell: its records, values and error, as notebook outputs.
"""

import json
import os
import sys
from contextlib import suppress
from typing import Any

import numpy as np


def format_number(value: object) -> str:
    """Return ``value`` at full precision, or an empty string if it is not a single number."""
    with suppress(Exception):
        return str(np.asarray(value, complex).item())
    return ""


def run_cells(sources: list[str], names: list[str], record_type: str) -> None:
    """Execute each of ``sources``, and continue after an exception as a student would."""
    results = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What the notebook prints must not go to the results.
    outputs: list[dict[str, object]] = []

    def record_answers(**answers: object) -> None:
        record = {name: format_number(value) for name, value in answers.items()}
        outputs.append({"data": {record_type: record}})

    scope: dict[str, Any] = {"__name__": "__main__", "display": lambda *values, **options: None}
    for source in sources:
        outputs.clear()
        scope["report_answers"] = record_answers  # This replaces the notebook's own definition.
        try:
            exec(source, scope)
        except BaseException as error:
            outputs.append({"ename": type(error).__name__})
        # The notebooks of format version 1 only assign their answers.
        for name in names:
            if name in source and name in scope:
                outputs.append({"text": f"{name} = {format_number(scope[name])}\n"})
        print(json.dumps(outputs), file=results, flush=True)


if __name__ == "__main__":
    run_cells(*json.load(sys.stdin))
