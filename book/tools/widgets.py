"""A Sphinx extension with what the pages that run Python in the browser have in common."""

import json
import os
from abc import ABC, abstractmethod
from pathlib import Path
from string import Template
from typing import ClassVar

from docutils import nodes
from lab_assets import bundle_files, describe_missing_dependency, write_runtime
from sphinx.application import Sphinx
from sphinx.errors import ExtensionError
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

RUNTIME_PATH = "_static/lab"
OMISSION_NOTICE = "This build of the book does not include {}, which needs Node.js and npm."

logger = logging.getLogger(__name__)


class WidgetDirective(SphinxDirective, ABC):
    """Writes a widget's assets and inserts its HTML, or a notice if it cannot be built.

    Attributes:
        title: The widget's name in that notice.
        source_directory: Has ``widget.html``, ``page.js``, and a style sheet named like itself.
        module: The Python module whose functions ``page.js`` calls.
        libraries: The names of the wheels that the module needs.
    """

    title: ClassVar[str]
    source_directory: ClassVar[Path]
    module: ClassVar[str]
    libraries: ClassVar[tuple[str, ...]]

    @abstractmethod
    def build_data(self) -> dict[str, object]:
        """Return what ``page.js`` reads from the page as JSON, besides the ``runtime``."""

    def render_placeholders(self) -> dict[str, str]:
        """Return the HTML for each placeholder of ``widget.html``, except $assets and $data."""
        return {}

    def run(self) -> list[nodes.Node]:
        # The page depends on the package and on whether npm is installed.
        self.env.note_reread()
        if reason := describe_missing_dependency(self.libraries):
            if os.environ.get("REQUIRE_LAB"):
                raise ExtensionError(f"REQUIRE_LAB is set, but {reason}")
            self.env.metadata[self.env.docname]["widget_omission"] = reason
            return [nodes.warning("", nodes.paragraph(text=OMISSION_NOTICE.format(self.title)))]

        name = self.source_directory.name
        asset_path = f"_static/{name}"
        entry_points = [self.source_directory / file for file in ("page.js", f"{name}.css")]
        bundle_files(entry_points, self.env.app.outdir / asset_path)
        root_url = "../" * self.env.docname.count("/")
        runtime = write_runtime(self.env.app.outdir / RUNTIME_PATH, self.module, self.libraries)
        runtime["workerUrl"] = f"{root_url}{RUNTIME_PATH}/worker.js"
        data = json.dumps(self.build_data() | {"runtime": runtime}).replace("<", r"\u003c")
        template = Template((self.source_directory / "widget.html").read_text("utf-8"))
        html = template.substitute(
            self.render_placeholders(), assets=root_url + asset_path, data=data
        )
        return [nodes.raw("", html, format="html")]


def report_omissions(app: Sphinx, _: Exception | None) -> None:
    """Log why a widget is missing. A warning would fail the rest of the build."""
    for document, metadata in app.env.metadata.items():
        if reason := metadata.get("widget_omission"):
            logger.info("The widget of %s.html was left out: %s", document, reason, color="yellow")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("build-finished", report_omissions)
    return {"parallel_read_safe": True}
