"""A Sphinx extension for the lab: the ``lab`` directive, and links that select its contents."""

import json
import os
from collections.abc import Container
from html import escape
from string import Template
from typing import Any
from urllib.parse import parse_qsl

from docutils import nodes
from lab_assets import SOURCE_DIRECTORY, describe_missing_dependency, write_assets
from lab_content import KERNEL_TITLES, LEAGUES, encode_league, read_kernels
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.errors import ExtensionError
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.util.nodes import make_refnode

LAB_DOCUMENT = "book/lab"
ASSET_PATH = "_static/lab"
OMISSION_NOTICE = "This build of the book does not include the lab, which needs Node.js and npm."

logger = logging.getLogger(__name__)


class LabDirective(SphinxDirective):
    """Writes the lab's assets, and inserts its HTML."""

    def run(self) -> list[nodes.Node]:
        # The page depends on the package and on whether npm is installed.
        self.env.note_reread()
        if reason := describe_missing_dependency():
            if os.environ.get("REQUIRE_LAB"):
                raise ExtensionError(f"REQUIRE_LAB is set, but {reason}")
            self.env.metadata[self.env.docname]["lab_omission"] = reason
            return [nodes.warning("", nodes.paragraph(text=OMISSION_NOTICE))]
        runtime = write_assets(self.env.app.outdir / ASSET_PATH)
        assets = "../" * self.env.docname.count("/") + ASSET_PATH
        return [nodes.raw("", render_widget(assets, runtime), format="html")]


class ResolveLabLinks(SphinxPostTransform):
    """Resolves links such as ``lab.md#kernel=gibbs``, whose fragment is not an anchor."""

    default_priority = 8  # Before MyST resolves links.

    def run(self, **_: Any) -> None:
        choices: dict[str, Container[str]] = {"league": LEAGUES, "kernel": read_kernels()}
        for link in list(self.document.findall(addnodes.pending_xref)):
            fragment = link.get("reftargetid") or ""
            if link["reftarget"] != LAB_DOCUMENT or "=" not in fragment:
                continue
            for name, value in parse_qsl(fragment):
                if value not in choices.get(name, ()):
                    logger.warning("The lab has no %s %r", name, value, location=link)
            reference = make_refnode(
                self.app.builder, link["refdoc"], LAB_DOCUMENT, fragment, link.children
            )
            link.replace_self(reference)


def render_widget(assets: str, runtime: dict[str, object]) -> str:
    """Return the lab's HTML. ``assets`` is the relative URL of its static files."""
    leagues = {name: encode_league(league) for name, league in LEAGUES.items()}
    data = {"leagues": leagues, "kernels": read_kernels(), "runtime": runtime}
    return Template((SOURCE_DIRECTORY / "widget.html").read_text("utf-8")).substitute(
        assets=assets,
        league_options=render_options({name: league.title for name, league in LEAGUES.items()}),
        kernel_options="".join(
            f'<optgroup label="{group}">{render_options(titles)}</optgroup>'
            for group, titles in KERNEL_TITLES.items()
        ),
        data=json.dumps(data).replace("<", r"\u003c"),
    )


def render_options(titles: dict[str, str]) -> str:
    """Return an ``option`` element for each value and title."""
    return "".join(
        f'<option value="{key}">{escape(title)}</option>' for key, title in titles.items()
    )


def report_omission(app: Sphinx, _: Exception | None) -> None:
    """Log why the lab is missing. A warning would fail the rest of the build."""
    if reason := app.env.metadata[LAB_DOCUMENT].get("lab_omission"):
        logger.info("The lab (%s.html) was left out: %s", LAB_DOCUMENT, reason, color="yellow")


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_directive("lab", LabDirective)
    app.add_post_transform(ResolveLabLinks)
    app.connect("build-finished", report_omission)
    return {"parallel_read_safe": True}
