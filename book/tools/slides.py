"""Lecture slides: book/slides/*.md, with the figures and cells of the executed chapters.

A line of ``---`` separates slides. A line ``![](KIND:NAME)`` inserts an excerpt of a chapter:

- ``figure:fig-NAME``, with its caption, or ``image:fig-NAME``, without it;
- ``code:slide-NAME`` or ``output:slide-NAME``, from the cell with that tag.
"""

import re
from collections.abc import Iterable
from html import escape
from itertools import pairwise
from pathlib import Path

import nbformat
from chapter_format import get_tags
from chapter_links import ANCHOR_PATTERN
from jinja2 import Environment, FileSystemLoader
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from condwins.mlb import NOTICE

EXCERPT_PATTERN = re.compile(r'<p><img src="(\w+:[\w-]+)" alt="" /></p>')
LINK_PATTERN = re.compile(r"\[([^][]+)\]\([^)]+\)")
FORMATTER = HtmlFormatter(nowrap=True)


def highlight_python(source: str, *_: object) -> str:
    return str(highlight(source, PythonLexer(), FORMATTER))


def format_math(tex: str, options: dict[str, bool]) -> str:
    return rf"\[{escape(tex)}\]" if options["display_mode"] else rf"\({escape(tex)}\)"


MARKDOWN = MarkdownIt("commonmark", {"highlight": highlight_python}).enable("table")
MARKDOWN.use(dollarmath_plugin, renderer=format_math)


def render_chapter_markdown(text: str) -> str:
    """Return the HTML of ``text``, without its anchors and its links into the book."""
    plain_text = LINK_PATTERN.sub(r"\1", ANCHOR_PATTERN.sub("", text))
    return str(MARKDOWN.render(plain_text))


def render_output(output: NotebookNode) -> str:
    """Return the HTML of a text or table output."""
    data = output.get("data", {})
    if "text/markdown" in data:
        return render_chapter_markdown(data["text/markdown"])
    text = output.get("text") or data.get("text/plain", "")
    return data.get("text/html") or f"<pre>{escape(text)}</pre>"


def collect_excerpts(notebook_paths: Iterable[Path]) -> dict[str, str]:
    """Return the HTML of every excerpt in these executed notebooks, keyed by ``KIND:NAME``."""
    excerpts = {}
    for path in notebook_paths:
        for cell in nbformat.read(path, as_version=4).cells:
            outputs = cell.get("outputs", [])
            for tag in (tag for tag in get_tags(cell) if tag.startswith("slide-")):
                excerpts[f"code:{tag}"] = f"<pre>{highlight_python(cell.source)}</pre>"
                if outputs:
                    excerpts[f"output:{tag}"] = "".join(map(render_output, outputs))
            for image, caption in pairwise(output.get("data", {}) for output in outputs):
                if "image/png" in image and "text/markdown" in caption:
                    source = f"data:image/png;base64,{image['image/png']}"
                    element = f'<img src="{source}" alt="{escape(image["text/plain"])}">'
                    text = render_chapter_markdown(caption["text/markdown"])
                    excerpts[f"image:{caption['text/plain']}"] = f"<figure>{element}</figure>"
                    excerpts[f"figure:{caption['text/plain']}"] = (
                        f"<figure>{element}<figcaption>{text}</figcaption></figure>"
                    )
    return excerpts


def render_lecture(source_path: Path, excerpts: dict[str, str]) -> str:
    """Return the HTML page of the lecture at ``source_path``.

    Raises:
        KeyError: The lecture refers to a key that is not in ``excerpts``.
    """
    source = source_path.read_text(encoding="utf-8")
    slides = [
        EXCERPT_PATTERN.sub(lambda match: excerpts[match[1]], MARKDOWN.render(text))
        for text in source.split("\n---\n")
    ]
    template = Environment(loader=FileSystemLoader(source_path.parent)).get_template("deck.html")
    return template.render(
        title=source.partition("\n")[0].removeprefix("# "),
        slides=slides,
        notice=NOTICE,
        code_style=FORMATTER.get_style_defs("pre"),
    )
