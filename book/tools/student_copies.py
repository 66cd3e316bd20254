"""Student copies: each chapter that has exercises, with an empty cell in place of each solution."""

import re
from copy import deepcopy
from itertools import groupby
from pathlib import Path, PurePosixPath

import nbformat
from chapter_format import get_tags
from chapter_links import LABEL_PATTERN
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

WORK_CELL_SOURCE = "# Your solution\n"
FILE_LINK_PATTERN = re.compile(r"\[([^][]+)\]\([\w./-]+\.(?:ipynb|md)(?:#[^)\s]*)?\)")


def find_first_exercise(cells: list[NotebookNode]) -> int | None:
    """Return the index of the first exercise in ``cells``, or None."""
    return next((index for index, cell in enumerate(cells) if "exercise" in get_tags(cell)), None)


def insert_download_link(cells: list[NotebookNode], docname: str) -> list[NotebookNode]:
    """Return ``cells`` with a link to the student copy of ``docname`` before its first exercise."""
    if (index := find_first_exercise(cells)) is None:
        return cells
    link = new_markdown_cell(
        f'<p><a href="../student/{PurePosixPath(docname).name}.ipynb" download>Download the '
        "student copy</a> of this chapter, which has a cell to work in and no solutions.</p>"
    )
    return [*cells[:index], link, *cells[index:]]


def build_student_copy(notebook: NotebookNode) -> NotebookNode:
    """Return ``notebook`` without its solutions, and without links that need other files."""
    result = deepcopy(notebook)
    cells: list[NotebookNode] = []
    removed_labels: set[str] = set()
    for is_solution, group in groupby(result.cells, lambda cell: "solution" in get_tags(cell)):
        if is_solution:
            removed_labels.update(*(LABEL_PATTERN.findall(cell.source) for cell in group))
            cells.append(new_code_cell(WORK_CELL_SOURCE, id=f"work-{len(cells)}"))
        else:
            cells += [cell for cell in group if "book-only" not in get_tags(cell)]

    def remove_links(text: str) -> str:
        for label in removed_labels:
            text = re.sub(rf"\[([^][]+)\]\(#{label}\)", r"\1", text)
        return FILE_LINK_PATTERN.sub(r"\1", text)

    for cell in cells:
        cell.source = remove_links(cell.source)
        for output in cell.get("outputs", []):
            if "text/markdown" in output.get("data", {}):
                output.data["text/markdown"] = remove_links(output.data["text/markdown"])
    result.cells = cells
    return result


def write_student_copies(notebook_directory: Path, output_directory: Path) -> None:
    """Write the student copy of each notebook in ``notebook_directory`` that has an exercise."""
    output_directory.mkdir(exist_ok=True)
    for path in notebook_directory.glob("*.ipynb"):
        notebook = nbformat.read(path, as_version=4)
        if find_first_exercise(notebook.cells) is not None:
            nbformat.write(build_student_copy(notebook), output_directory / path.name)
