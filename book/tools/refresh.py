"""Generate chapters' notebooks from their scripts, execute them and store the outputs."""

import argparse
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from chapter_format import NOTEBOOK_METADATA, read_script
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

SCRIPT_PATTERN = re.compile(r"(?s)<script\b.*?</script>")


def execute_notebook(notebook: NotebookNode) -> None:
    """Execute ``notebook`` in place, in a temporary working directory."""
    client = NotebookClient(notebook, timeout=300, record_timing=False, coalesce_streams=True)
    client.config.KernelManager.transport_encryption = "auto"
    with TemporaryDirectory() as directory:
        client.execute(cwd=directory)
    # The kernel adds its Python patch version, which would differ between machines.
    notebook.metadata = nbformat.from_dict(NOTEBOOK_METADATA)


def remove_scripts(notebook: NotebookNode) -> None:
    """Remove the script elements from the HTML outputs of ``notebook``, in place.

    Jupyter runs no stored script of an untrusted notebook, and the book executes each chapter.
    """
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if "text/html" in output.get("data", {}):
                output.data["text/html"] = SCRIPT_PATTERN.sub("", output.data["text/html"])


def copy_stored_outputs(notebook: NotebookNode, stored_path: Path) -> None:
    """Copy the outputs of the notebook at ``stored_path`` into ``notebook``.

    Raises:
        ValueError: The code cells of the two notebooks differ.
    """
    cells, stored_cells = (
        [cell for cell in source.cells if cell.cell_type == "code"]
        for source in (notebook, nbformat.read(stored_path, as_version=4))
    )
    if [cell.source for cell in cells] != [cell.source for cell in stored_cells]:
        raise ValueError(f"The code differs from {stored_path}. Run without --keep-outputs.")
    for cell, stored_cell in zip(cells, stored_cells, strict=True):
        cell.update(outputs=stored_cell.outputs, execution_count=stored_cell.execution_count)


def refresh_notebook(script_path: Path, *, keep_outputs: bool = False) -> None:
    """Write the notebook of ``script_path``, executing it unless ``keep_outputs`` is true."""
    notebook = read_script(script_path)
    notebook_path = script_path.with_suffix(".ipynb")
    if keep_outputs:
        copy_stored_outputs(notebook, notebook_path)
    else:
        execute_notebook(notebook)
    remove_scripts(notebook)
    notebook_path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scripts", nargs="+", type=Path, metavar="notebooks/NAME.py")
    parser.add_argument(
        "--keep-outputs", action="store_true", help="reuse the stored outputs; execute nothing"
    )
    arguments = parser.parse_args()
    for path in arguments.scripts:
        print(path, flush=True)
        try:
            refresh_notebook(path, keep_outputs=arguments.keep_outputs)
        except (CellExecutionError, ValueError) as error:
            sys.exit(str(error))
