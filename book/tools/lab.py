"""A Sphinx extension for the lab: the ``lab`` directive, and links that select its contents."""

from collections.abc import Container
from html import escape
from typing import Any
from urllib.parse import parse_qsl

from lab_assets import SOURCE_DIRECTORY
from lab_content import KERNEL_TITLES, LEAGUES, encode_league, read_kernels
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.nodes import make_refnode
from widgets import WidgetDirective

LAB_DOCUMENT = "book/lab"

logger = logging.getLogger(__name__)


class LabDirective(WidgetDirective):
    """Inserts the lab."""

    title = "the lab"
    source_directory = SOURCE_DIRECTORY
    module = "lab_session"
    libraries = ("numpy",)

    def build_data(self) -> dict[str, object]:
        leagues = {name: encode_league(league) for name, league in LEAGUES.items()}
        return {"leagues": leagues, "kernels": read_kernels()}

    def render_placeholders(self) -> dict[str, str]:
        league_titles = {name: league.title for name, league in LEAGUES.items()}
        kernel_options = "".join(
            f'<optgroup label="{group}">{render_options(titles)}</optgroup>'
            for group, titles in KERNEL_TITLES.items()
        )
        return {"league_options": render_options(league_titles), "kernel_options": kernel_options}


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


def render_options(titles: dict[str, str]) -> str:
    """Return an ``option`` element for each value and title."""
    return "".join(
        f'<option value="{key}">{escape(title)}</option>' for key, title in titles.items()
    )


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("widgets")
    app.add_directive("lab", LabDirective)
    app.add_post_transform(ResolveLabLinks)
    return {"parallel_read_safe": True}
