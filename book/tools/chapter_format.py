"""The format of a chapter: a percent-format script, and the notebook that is generated from it.

An exercise is a Markdown cell tagged ``exercise`` and ``ex-NAME``, which starts with a level-3
heading. The cells tagged ``solution`` that follow it are its solution. In the book, the explorer
replaces the Markdown cell tagged ``explorer``.
"""

import ast
import re
from itertools import groupby
from pathlib import Path

import jupytext
import nbformat
from chapter_links import add_link_targets
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

PROSE_FUNCTIONS = {"show_markdown", "show_source", "glue"}
PLAYER_CALL_PATTERN = re.compile(r"\bplay_(gibbs|kernel)\(")
EXPLORER_DIRECTIVE = ":::{raw} html\n:file: ../book/_static/explorer/explorer.html\n:::"
NOTEBOOK_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def get_tags(cell: NotebookNode) -> list[str]:
    return list(cell.metadata.get("tags", []))


def is_prose(code: str) -> bool:
    """Return whether every statement of ``code`` is a call to one of ``PROSE_FUNCTIONS``."""
    return all(
        isinstance(statement, ast.Expr)
        and isinstance(statement.value, ast.Call)
        and ast.unparse(statement.value.func) in PROSE_FUNCTIONS
        for statement in ast.parse(code).body
    )


def parse_exercise(cell: NotebookNode) -> tuple[str, str, str]:
    """Return the label, title and body of an exercise cell.

    Raises:
        ValueError: The cell lacks its ``ex-NAME`` tag or its heading.
    """
    labels = [tag for tag in get_tags(cell) if tag.startswith("ex-")]
    match = re.fullmatch(r"(?s)### ([^\n]+)\n+(.+)", cell.source.strip())
    if len(labels) != 1 or not match:
        raise ValueError(
            'An exercise needs tags=["exercise", "ex-NAME"], a "### Title" line and a body. '
            f"Got tags={get_tags(cell)} and source={cell.source[:60]!r}."
        )
    return labels[0], match[1], match[2]


def insert_solution_headings(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Return ``cells`` with a heading before each solution, which JupyterLab shows collapsed.

    Raises:
        ValueError: A solution has no exercise, or is not followed by a heading. JupyterLab
            collapses all cells up to the next heading.
    """
    result = []
    has_open_exercise = in_solution = False
    for cell in cells:
        is_solution = "solution" in get_tags(cell)
        if is_solution and not in_solution:
            if not has_open_exercise:
                raise ValueError(f"No exercise precedes the solution {cell.source[:60]!r}.")
            metadata = {"tags": ["solution", "remove-cell"], "jp-MarkdownHeadingCollapsed": True}
            result.append(new_markdown_cell("#### Solution", metadata=metadata))
            has_open_exercise = False
        starts_section = cell.cell_type == "markdown" and re.match(r"#{2,3} ", cell.source)
        if in_solution and not is_solution and not starts_section:
            raise ValueError(
                f'The cell {cell.source[:60]!r} follows a solution, so it needs tags=["solution"] '
                'or a "##" or "###" heading on its first line.'
            )
        if "exercise" in get_tags(cell):
            has_open_exercise = bool(parse_exercise(cell))
        in_solution = is_solution
        result.append(cell)
    return result


def read_script(script_path: Path) -> NotebookNode:
    """Return the unexecuted notebook that is generated from the script at ``script_path``."""
    notebook: NotebookNode = jupytext.read(script_path, fmt="py:percent")
    notebook.metadata = nbformat.from_dict(NOTEBOOK_METADATA)
    for cell in notebook.cells:
        tags = get_tags(cell)
        cell.metadata = nbformat.from_dict({"tags": tags} if tags else {})
        if cell.cell_type != "code":
            continue
        if PLAYER_CALL_PATTERN.search(cell.source):
            # The stored output lacks the player's scripts: see remove_scripts in refresh.py.
            cell.metadata["tags"] = [*tags, "nbval-ignore-output"]
        if is_prose(cell.source):
            cell.metadata["mystnb"] = {"remove_code_source": True}
        if is_prose(cell.source) or {"hide-input", "remove-input"} & set(tags):
            cell.metadata["jupyter"] = {"source_hidden": True}
    notebook.cells = add_link_targets(insert_solution_headings(notebook.cells))
    for index, cell in enumerate(notebook.cells):
        cell.id = f"cell-{index}"
    return notebook


def insert_directives(cells: list[NotebookNode]) -> list[NotebookNode]:
    """Return ``cells`` with MyST directives for the exercises, solutions and explorer."""
    result = []
    label = None
    for is_solution, group in groupby(cells, lambda cell: "solution" in get_tags(cell)):
        if is_solution:
            start = f":::{{solution-start}} {label}\n:class: dropdown\n:::"
            result += [
                new_markdown_cell(start),
                *group,
                new_markdown_cell(":::{solution-end}\n:::"),
            ]
            continue
        for cell in group:
            if "exercise" in get_tags(cell):
                label, title, body = parse_exercise(cell)
                cell = new_markdown_cell(f":::{{exercise}} {title}\n:label: {label}\n\n{body}\n:::")
            elif "explorer" in get_tags(cell):
                cell = new_markdown_cell(EXPLORER_DIRECTIVE)
            result.append(cell)
    return result
