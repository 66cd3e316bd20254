import subprocess
import sys
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from refresh import refresh_notebook

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
CONFIGURATION = f"""
import sys
sys.path.append({str(ROOT / "book/tools")!r})
extensions = ["myst_nb", "sphinx_exercise", "sphinx_togglebutton", "sphinxcontrib.bibtex"]
extensions += ["sphinx_multitoc_numbering", "chapters"]
numfig = True
myst_enable_extensions = ["colon_fence"]
myst_heading_anchors = 3
nb_render_markdown_format = "myst"
nb_execution_mode = "off"
exclude_patterns = ["_build"]
"""
INDEX = """
# Index

```{toctree}
:numbered: 1

01_first
03_chapter.ipynb
```

```{glossary}
Run ratio
  A definition.
```

```{bibliography}
:all:
```
"""
SCRIPT = """
# %% [markdown]
# # Chapter
#
# [a](#james1986), [b](<#Run ratio>), [c](#fig-line), [d](#ex-sum), [e](#the-end)

# %%
import matplotlib.pyplot as plt
from condwins.notebook import show_figure

plt.plot([0, 1])
show_figure("fig-line", "A *caption*.", alt="A line.")

# %% [markdown] tags=["exercise", "ex-sum"]
# ### Easy: a sum
#
# Add 40 and 2.

# %% tags=["solution"]
print(40 + 2)

# %% [markdown]
# ## The end
"""


@pytest.fixture(scope="module")
def output_directory(tmp_path_factory):
    """The HTML of a book that has chapters 1 and 3, and no chapter 2."""
    directory = tmp_path_factory.mktemp("book")
    sources = {
        "conf.py": CONFIGURATION,
        "index.md": INDEX,
        "01_first.md": "# First",
        "03_chapter.py": SCRIPT,
    }
    for name, text in sources.items():
        (directory / name).write_text(text, encoding="utf-8")
    refresh_notebook(directory / "03_chapter.py")
    command = [sys.executable, "-m", "sphinx", "-Wnq", directory, directory / "_build/html"]
    subprocess.run(command, check=True)
    return directory / "_build/html"


def parse_page(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@pytest.fixture(scope="module")
def chapter_html(output_directory):
    return parse_page(output_directory / "03_chapter.html").select_one("[role=main]")


def test_chapter_figure_and_exercise_are_numbered_by_file_name(chapter_html):
    assert chapter_html.select_one("h1 .section-number").text.strip() == "3."
    assert chapter_html.select_one("#fig-line .caption-number").text.strip() == "Fig. 3.1"
    assert chapter_html.select_one("#ex-sum .caption-number").text.strip() == "Exercise 3.1"


def test_navigation_is_numbered_by_file_name(output_directory):
    contents = parse_page(output_directory / "index.html").select(
        ".toctree-wrapper .toctree-l1 > a"
    )
    assert [link.text for link in contents] == ["1. First", "3. Chapter"]
    next_link = parse_page(output_directory / "01_first.html").select_one("link[rel=next]")
    assert next_link["title"] == "3. Chapter"


def test_tagged_cells_become_exercise_and_collapsed_solution(chapter_html):
    assert "Add 40 and 2." in chapter_html.select_one("#ex-sum.exercise").text
    assert chapter_html.select_one(".solution.dropdown .output").text.strip() == "42"


def test_page_omits_solution_heading_and_appendix(chapter_html):
    assert [heading.text.strip("¶") for heading in chapter_html.select("h2, h3, h4")] == ["The end"]


def test_links_resolve_against_whole_book(chapter_html):
    targets = [link["href"] for link in chapter_html.select_one("p").select("a")]
    assert targets[0].startswith("index.html#id")
    assert targets[1:] == ["index.html#term-Run-ratio", "#fig-line", "#ex-sum", "#the-end"]


def test_figure_caption_omits_jupyter_anchor(chapter_html):
    assert len(chapter_html.select("#fig-line")) == 1
    assert (
        chapter_html.select_one("#fig-line .caption-text").decode_contents()
        == "A <em>caption</em>."
    )
