"""A Sphinx extension that writes ``article.pdf`` from the executed chapters' values and figures."""

import json
from base64 import b64decode
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import typst
from chapter_links import ROOT, find_bibliography_files
from chapters import get_executed_directory
from sphinx.application import Sphinx
from sphinx.util import logging

from condwins.mlb import NOTICE
from condwins.paper.record import describe_environment

TEMPLATE_PATH = ROOT / "book/article/article.typ"

logger = logging.getLogger(__name__)


def read_glued_values(notebook_path: Path, outputs: list[nbformat.NotebookNode]) -> dict[str, str]:
    """Return the glued values of the notebook at ``notebook_path``, which has ``outputs``."""
    # A build moves them from the executed notebook to a file beside it.
    if (glue_path := notebook_path.with_suffix(".glue.json")).exists():
        records = json.loads(glue_path.read_bytes())
        return {name: output["data"]["text/plain"] for name, output in records.items()}
    return {
        record.name: output.data[f"{record.mime_prefix}text/plain"]
        for output in outputs
        if (record := output.metadata.get("scrapbook"))
    }


def collect_inputs(notebook_directory: Path) -> dict[str, bytes]:
    """Return the files that the template reads, by name.

    ``data.json`` has each chapter's glued values and each figure's alt text. Each figure is
    ``NAME.png``, and ``references.bib`` has the whole bibliography.
    """
    files = {}
    values = {}
    alt_texts = {}
    for path in sorted(notebook_directory.glob("[0-9][0-9]_*.ipynb")):
        cells = nbformat.read(path, as_version=4).cells
        outputs = [item for cell in cells for item in cell.get("outputs", []) if "data" in item]
        values[str(int(path.name[:2]))] = read_glued_values(path, outputs)
        # show_figure emits an image with its alt text, then a caption with the figure's name.
        for image, caption in pairwise(output.data for output in outputs):
            if "image/png" in image:
                files[f"{caption['text/plain']}.png"] = b64decode(image["image/png"])
                alt_texts[caption["text/plain"]] = image["text/plain"]
    data = {"values": values, "alt_texts": alt_texts, "notice": NOTICE, **describe_environment()}
    return files | {
        "data.json": json.dumps(data).encode(),
        "references.bib": b"\n".join(path.read_bytes() for path in find_bibliography_files()),
    }


def compile_article(inputs: dict[str, bytes]) -> bytes:
    """Return the PDF for ``inputs``. It uses only Typst's embedded fonts.

    Raises:
        typst.TypstError: The template needs a value or a figure that ``inputs`` lacks.
    """
    with TemporaryDirectory() as directory:
        for name, content in inputs.items():
            Path(directory, name).write_bytes(content)
        return typst.compile(TEMPLATE_PATH.copy_into(directory), ignore_system_fonts=True)


def write_article(app: Sphinx, exception: Exception | None) -> None:
    """Write ``article.pdf`` to the HTML output directory, or warn and leave no stale file."""
    if exception or app.builder.format != "html":
        return
    output_path = Path(app.outdir) / "article.pdf"
    output_path.unlink(missing_ok=True)
    inputs = collect_inputs(get_executed_directory(app))
    try:
        output_path.write_bytes(compile_article(inputs))
    except typst.TypstError as error:
        logger.warning("Cannot compile %s: %s", TEMPLATE_PATH, error)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("build-finished", write_article)
    return {"parallel_read_safe": True}
