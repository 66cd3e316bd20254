"""Returned notebooks for the tests: solved by real code, or filled in with given answers."""

import json
import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient

# Each was written from a notebook's text and the book, with no access to the code of the answers.
SOLUTIONS = {path.stem: path for path in sorted(Path(__file__).parent.glob("solutions/*.py"))}
# The solutions call problem 9's bugs A to D.
BUG_LABELS = {"log10": "A", "integers(-1, 2)": "B", "factorial(a + b)": "C", "+= a *": "D"}
RECORD_TYPE = "application/vnd.condwins.answers+json"


def read_sections(style):
    """Return the code for each problem."""
    return re.split(r"(?m)^# %% \d+\n", SOLUTIONS[style].read_text(encoding="utf-8"))[1:]


def insert_solution(text, sections, seed):
    """Return the notebook ``text`` with ``sections`` in its answer cells, not yet run."""
    notebook = nbformat.reads(text, as_version=4)
    questions = " ".join(" ".join(cell.source for cell in notebook.cells).split())
    teams = re.search(r"the (\w+) win more games than the (\w+)", questions)
    parameters = {
        "CELL": int(re.search(r"\(cell (\d)\)", questions)[1]),
        "FIRST_TEAM": teams[1],
        "SECOND_TEAM": teams[2],
        "MARGIN": int(re.search(r"decided by at most (\d)", questions)[1]),
        "BUG": next((label for code, label in BUG_LABELS.items() if code in questions), None),
        "SEED": seed,
    }
    answer_cells = [c for c in notebook.cells[2:] if re.search(r"\nreport_answers\(", c.source)]
    for cell, section in zip(answer_cells, sections, strict=False):
        cell.source = section
    source = "\n".join(f"{name} = {value!r}" for name, value in parameters.items())
    notebook.cells.insert(2, nbformat.v4.new_code_cell(source))
    return nbformat.writes(notebook)


def run_notebook(text):
    """Return the notebook ``text`` as saved after a real kernel has run all its cells."""
    notebook = nbformat.reads(text, as_version=4)
    NotebookClient(notebook, timeout=300).execute()
    return nbformat.writes(notebook)


def build_cell(source, output="", count=1, record=None, cell_type="code"):
    """Return the JSON of a cell that printed ``output``, and then recorded ``record``."""
    outputs = [{"output_type": "stream", "name": "stdout", "text": output}] if output else []
    if record is not None:
        data = {RECORD_TYPE: {name: str(value) for name, value in record.items()}}
        outputs.append({"output_type": "display_data", "data": data})
    return {"cell_type": cell_type, "source": source, "execution_count": count, "outputs": outputs}


def fill_notebook(text, answers):
    """Return the notebook ``text`` as saved after a run that computed ``answers``."""
    notebook = json.loads(text)
    for count, cell in enumerate(notebook["cells"], 1):
        if names := re.findall(r"(?m)^(\w+) = \.\.\.$", "".join(cell["source"])):
            source = "".join(cell["source"]).replace("= ...", "= compute()")
            cell |= build_cell(source, count=count, record={n: answers.get(n) for n in names})
    return json.dumps(notebook)
