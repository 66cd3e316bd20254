"""A Sphinx extension for what surrounds the pages: the footer's commit and the scripts."""

import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config


def describe_source(repository: Path) -> str:
    """Return the package's version and, if ``repository`` is a git checkout, its commit."""
    release = f"condwins {version('condwins')}"
    # --git-dir stops git from reporting an enclosing repository. --exclude ignores tags.
    command = ["git", "--git-dir=.git", "describe", "--always", "--abbrev=10", "--exclude=*"]
    try:
        commit = subprocess.check_output(
            [*command, "--dirty=, with uncommitted changes"],
            cwd=repository,
            text=True,
            stderr=subprocess.DEVNULL,
        )
    except OSError, subprocess.CalledProcessError:
        return f"{release}, outside a git checkout"
    return f"{release}, commit {commit.strip()}"


def add_commit_to_footer(app: Sphinx, config: Config) -> None:
    description = describe_source(Path(app.srcdir))
    config.html_theme_options["extra_footer"] += f"<p>Built from {description}.</p>"


def add_search_scripts(app: Sphinx, page_name: str, *_: Any) -> None:
    if page_name == "search":
        for path in "explorer/name_index.js", "explorer/name_search.js", "search.js":
            app.add_js_file(path, loading_method="defer")


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("page_size")
    app.add_js_file("book.js", loading_method="defer")
    app.connect("config-inited", add_commit_to_footer)
    app.connect("html-page-context", add_search_scripts)
    return {"parallel_read_safe": True}
