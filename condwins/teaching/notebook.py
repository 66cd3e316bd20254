"""The notebook that a student is given."""

import json
from inspect import cleandoc

from condwins.teaching.chains import League
from condwins.teaching.solution import Problem
from condwins.teaching.submissions import RECORD_TYPE

INTRODUCTION = """
    # Homework: a league of your own

    No one else in the class has this league. Use the paper's model, `"annis"`, throughout. Chapters
    2, 3, 6, 7 and 8 of *How many games should they have won?* have what you need.

    Show your working, in as many cells as you like. Replace each `...` by your answer: a number
    with at least four decimal places, or an expression. For each answer, the mark is for the number
    that `report_answers` showed last under its given name, so **restart the kernel, run all cells
    and save** before you hand in the `.ipynb` file. Your derivations and explanations also count.
"""
NOTATION = """
    A table is a list of ten numbers, one for each cell, in the order of `season.cells`. Cells 0 and
    1 are the two sides of one pair of teams, as are 2 and 3, and so on. `season.games` holds each
    pair's number of games. A table is *feasible* if no cell is negative and no game need be tied:
    each pair has at least as many runs as games, and a pair that meets once has unequal runs.

    To *shift* a table by t along a cycle, add t to the cycle's first cell, take t from its second,
    add t to its third, and so on.
"""
# The name is in code, where it cannot be rendered as Markdown, HTML or mathematics.
SETUP_TEMPLATE = '''\
import math

import numpy as np
import pandas as pd

import condwins


def report_answers(**answers):
    """Show the answers, and record them in the notebook for marking."""
    record = {{}}
    for name, value in answers.items():
        try:
            number = np.real_if_close(np.asarray(value, complex), 1e-9).item()
            record[name] = str(number)
        except (TypeError, ValueError, OverflowError):
            record[name] = f"not a single number ({{type(value).__name__}})"
    text = "\\n".join(f"Answer: {{name}} = {{value}}" for name, value in record.items())
    display({{"text/plain": text, "{record_type}": record}}, raw=True)


student = {name!r}
homework_id = "{homework_id}"
games = [
{games}]
season = condwins.Season.from_games(games)
model = condwins.score_model("annis", season)
season.grid()'''
CYCLES_TEMPLATE = """\
observed = season.runs.ravel()
cycles = {cycles}
pd.DataFrame(season.cells, columns=["scored by", "against"]).assign(observed=observed)"""


def format_notebook(name: str, homework_id: str, league: League, problems: list[Problem]) -> str:
    """Return the JSON of the notebook that sets ``problems`` to the student called ``name``."""
    games = league.games.itertuples(index=False, name=None)
    setup = SETUP_TEMPLATE.format(
        record_type=RECORD_TYPE,
        name=name,
        homework_id=homework_id,
        games="".join(f"    {game},\n" for game in games),
    )
    cells = [
        ("markdown", cleandoc(INTRODUCTION)),
        ("code", setup),
        ("markdown", cleandoc(NOTATION)),
        ("code", CYCLES_TEMPLATE.format(cycles=league.cycles)),
    ]
    for number, problem in enumerate(problems, 1):
        cells.append(("markdown", f"## {number}. {problem.title}\n\n{cleandoc(problem.question)}"))
        if problem.given_code:
            cells.append(("code", problem.given_code))
        placeholders = "".join(f"{variable} = ...\n" for variable in problem.names)
        arguments = ", ".join(f"{variable}={variable}" for variable in problem.names)
        cells.append(("code", f"{placeholders}report_answers({arguments})"))
    notebook = {
        "cells": [
            {"cell_type": cell_type, "id": f"cell-{index}", "metadata": {}, "source": source}
            | ({"execution_count": None, "outputs": []} if cell_type == "code" else {})
            for index, (cell_type, source) in enumerate(cells)
        ],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "name": "python3"},
            "homework_id": homework_id,
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"
