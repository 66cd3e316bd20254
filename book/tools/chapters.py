"""The Sphinx extension that turns plain notebooks into chapters, student copies and slides."""

import re
from pathlib import Path

import nbformat
from chapter_format import insert_directives
from chapter_links import ANCHOR_PATTERN, find_bibliography_files
from docutils import nodes
from jupyter_client.manager import KernelManager
from slides import collect_excerpts, render_lecture
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.environment.collectors.toctree import TocTreeCollector
from sphinx.transforms import SphinxTransform
from sphinx.transforms.post_transforms import SphinxPostTransform
from sphinx.util import logging
from sphinx.util.nodes import make_refnode
from student_copies import insert_download_link, write_student_copies

CHAPTER_NUMBER_PATTERN = re.compile(r"(?:^|/)(\d+)_\w+$")

logger = logging.getLogger(__name__)


def get_mime_bundle(output: nodes.Element) -> dict[str, nodes.Element]:
    if output.get("nb_element") != "mime_bundle":
        return {}
    return {child["mime_type"]: child for child in output.children}


class JoinFigures(SphinxTransform):
    """Make one numbered figure of the two outputs of ``condwins.notebook.show_figure``."""

    default_priority = 200  # before Sphinx collects labels and numbers the figures

    def apply(self) -> None:
        for output in list(self.document.findall(nodes.container)):
            image_bundle = get_mime_bundle(output)
            if "image/png" not in image_bundle:
                continue
            following = output.next_node(nodes.container, descend=False, siblings=True)
            caption_bundle = get_mime_bundle(following) if following else {}
            if set(caption_bundle) != {"text/markdown", "text/plain"}:
                logger.warning(
                    "End this plot with show_figure(name, caption, alt=...)", location=output
                )
                continue
            image = image_bundle["image/png"].next_node(nodes.image)
            image["alt"] = image_bundle["text/plain"].astext()
            # The first two nodes are the tags of the anchor that serves links in Jupyter.
            caption = nodes.caption("", "", *caption_bundle["text/markdown"][0].children[2:])
            figure = nodes.figure("", image, caption, names=[caption_bundle["text/plain"].astext()])
            figure.source, figure.line = output.source, output.line
            self.document.note_explicit_target(figure, figure)
            output.parent.remove(following)
            output.replace_self(figure)


class ResolveChapterImages(SphinxPostTransform):
    """Replace the image ``chapter://NAME`` with the image of the figure labelled NAME."""

    default_priority = 8

    def run(self, **_: object) -> None:
        for image in list(self.document.findall(nodes.image)):
            scheme, _, name = image["uri"].partition("://")
            if scheme != "chapter":
                continue
            chapter, anchor = self.env.domaindata["std"]["anonlabels"].get(name, (None, None))
            if chapter is None:
                logger.warning("No chapter has a figure called %s", name, location=image)
                continue
            figure = self.env.get_doctree(chapter).ids[anchor]
            image.replace_self(figure.next_node(nodes.image).deepcopy())


class LinkTermsAndCitations(SphinxPostTransform):
    """Resolve ``[text](#NAME)`` if NAME is a glossary term or a citation key, ignoring case."""

    # Before MyST's resolver, which is case-sensitive and can resolve a term to a function.
    default_priority = 8

    def run(self, **_: object) -> None:
        targets = self.env.domaindata["std"].get("terms", {}) | {
            entry.key.lower(): (entry.bibliography_key.docname, entry.citation_id)
            for entry in self.env.domaindata["cite"]["citations"]
        }
        for link in list(self.document.findall(addnodes.pending_xref)):
            is_fragment = link["reftype"] == "myst" and link.get("refdomain") != "doc"
            if is_fragment and (target := targets.get(link["reftarget"].lower())):
                docname, anchor = target
                link.replace_self(
                    make_refnode(self.app.builder, link["refdoc"], docname, anchor, link.children)
                )


def convert_notebook(app: Sphinx, docname: str, source: list[str]) -> None:
    """Replace a notebook's Jupyter anchors and tagged cells with MyST, in ``source[0]``."""
    if not str(app.env.doc2path(docname)).endswith(".ipynb"):
        return
    notebook = nbformat.reads(source[0], as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = ANCHOR_PATTERN.sub("", cell.source)
    notebook.cells = insert_directives(insert_download_link(notebook.cells, docname))
    source[0] = nbformat.writes(notebook)


def number_chapters(app: Sphinx, env: BuildEnvironment) -> list[str]:
    """Number each chapter by its file name, instead of by its index in the table of contents.

    Returns:
        The documents whose figures or exercises were renumbered.
    """
    for docname, section_numbers in env.toc_secnumbers.items():
        match = CHAPTER_NUMBER_PATTERN.search(docname)
        if match:
            number = (int(match[1]),)
            section_numbers[""] = number  # The page's heading, and the prefix of its figures.
            env.titles[docname]["secnumber"] = number  # The links to the previous and next pages.
            env.tocs[docname].next_node(nodes.reference)["secnumber"] = number  # The sidebar.
    return TocTreeCollector().assign_figure_numbers(env)


def set_bibliography_files(app: Sphinx, config: Config) -> None:
    config.bibtex_bibfiles = [str(path) for path in find_bibliography_files()]


def get_executed_directory(app: Sphinx) -> Path:
    """Return the directory where MyST-NB saves each chapter, with the outputs of this build."""
    return Path(app.env.mystnb_config.output_folder, "notebooks")  # type: ignore[attr-defined]


def write_course_material(app: Sphinx, error: Exception | None) -> None:
    """Write the student copies and the slides into the built site."""
    if error or app.builder.format != "html":
        return
    write_student_copies(Path(app.srcdir, "notebooks"), Path(app.outdir, "student"))
    excerpts = collect_excerpts(get_executed_directory(app).glob("*.ipynb"))
    Path(app.outdir, "slides").mkdir(exist_ok=True)
    for path in Path(app.srcdir).glob("book/slides/*.md"):
        try:
            page = render_lecture(path, excerpts)
        except KeyError as missing:
            logger.warning("%s refers to %s, which is in no chapter", path, missing)
        else:
            Path(app.outdir, "slides", f"{path.stem}.html").write_text(page, encoding="utf-8")


def setup(app: Sphinx) -> dict[str, bool]:
    # A kernel warns when its connection is not encrypted, and MyST-NB has no setting for that.
    KernelManager.transport_encryption = "auto"  # type: ignore[assignment]
    app.connect("config-inited", set_bibliography_files)
    app.connect("source-read", convert_notebook)
    app.connect("env-get-updated", number_chapters, priority=600)  # Sphinx numbers them at 500.
    app.connect("build-finished", write_course_material)
    app.add_transform(JoinFigures)
    app.add_post_transform(ResolveChapterImages)
    app.add_post_transform(LinkTermsAndCitations)
    return {"parallel_read_safe": True}
