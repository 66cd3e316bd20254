import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup
from chapter_format import get_tags, is_prose, read_script
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat.v4 import new_markdown_cell, new_notebook
from refresh import refresh_notebook
from student_copies import WORK_CELL_SOURCE, build_student_copy, find_first_exercise

ROOT = Path(__file__).parents[2]
NAMES = sorted(
    {path.stem for suffix in ("py", "ipynb") for path in ROOT.glob(f"notebooks/*.{suffix}")}
)
# Directives, roles, targets, footnotes, definition lists and substitutions.
MYST_PATTERN = re.compile(
    r"(?m)^\s*(:::|`{3,}\{|\(\S+\)=$|: )|\{[\w:-]+\}`|\[\^\w+\]|\{\{ ?\w+ ?\}\}"
)
EXERCISE = '# %% [markdown] tags=["exercise", "ex-a"]\n# ### Easy\n#\n# Why?\n\n'
SOLUTION = '# %% tags=["solution"]\nx = 1\n\n'


def read_chapter(name):
    return nbformat.read(ROOT / f"notebooks/{name}.ipynb", as_version=4)


STUDENT_COPY_NAMES = [name for name in NAMES if find_first_exercise(read_chapter(name).cells)]


def run_nbval(notebook_path, directory):
    """Run plain ``pytest --nbval`` on a copy in ``directory``, without the book's build tools."""
    return subprocess.run(
        [sys.executable, "-m", "pytest", "--nbval", "-qx", shutil.copy(notebook_path, directory)],
        cwd=directory,
        env=os.environ
        | {"PYTHONSTARTUP": str(ROOT / "tests/book/plain_kernel.py"), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )


def list_markdown(notebook):
    """Return the Markdown of the cells and outputs of ``notebook``."""
    sources = [cell.source for cell in notebook.cells if cell.cell_type == "markdown"]
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return sources + [output.get("data", {}).get("text/markdown", "") for output in outputs]


def find_myst_markup(notebook):
    texts = (re.sub(r"(?s)````python.*?````|\$\$.*?\$\$", "", t) for t in list_markdown(notebook))
    return [match[0] for text in texts for match in MYST_PATTERN.finditer(text)]


def find_dead_links(notebook, directory):
    """Return the links that resolve neither within ``notebook`` nor to a file in ``directory``."""
    renderer = MarkdownIt().use(dollarmath_plugin)
    page = BeautifulSoup("".join(map(renderer.render, list_markdown(notebook))), "html.parser")
    links = [urlsplit(link["href"]) for link in page.select("a[href]")]
    return [
        link.geturl()
        for link in links
        if not link.scheme
        and not ((directory / link.path).is_file() if link.path else page.find(id=link.fragment))
    ]


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_chapter_reproduces_stored_outputs(name, tmp_path):
    process = run_nbval(ROOT / f"notebooks/{name}.ipynb", tmp_path)
    assert process.returncode == 0, process.stdout + process.stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_chapter_matches_script(name):
    def list_cells(notebook):
        return [(cell.cell_type, cell.source, cell.metadata) for cell in notebook.cells]

    stored = read_chapter(name)
    assert list_cells(stored) == list_cells(read_script(ROOT / f"notebooks/{name}.py")), (
        f"Run: make refresh CHAPTERS={name}. If no code changed, this is enough: "
        f"python book/tools/refresh.py --keep-outputs notebooks/{name}.py"
    )
    # nbval compares nothing in a cell that has never run.
    assert all(cell.execution_count for cell in stored.cells if cell.cell_type == "code")


@pytest.mark.parametrize("name", NAMES)
def test_chapter_stores_no_script_element(name):
    assert "<script" not in (ROOT / f"notebooks/{name}.ipynb").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", NAMES)
def test_chapter_is_in_table_of_contents(name):
    assert f"- file: notebooks/{name}.ipynb" in (ROOT / "_toc.yml").read_text(encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_chapter_has_no_myst_markup_or_dead_link(name):
    assert find_myst_markup(read_chapter(name)) == []
    assert find_dead_links(read_chapter(name), ROOT / "notebooks") == []


def test_scan_detects_myst_markup_and_dead_links(tmp_path):
    source = ':::{note}\n{term}`run` [a](#a) [b](<#b c>) [d](d.md) <a id="a"></a>'
    notebook = new_notebook(cells=[new_markdown_cell(source)])
    assert find_myst_markup(notebook) == [":::", "{term}`"]
    assert find_dead_links(notebook, tmp_path) == ["#b%20c", "d.md"]


@pytest.mark.slow
@pytest.mark.parametrize("name", STUDENT_COPY_NAMES)
def test_student_copy_is_self_contained_and_has_no_solutions(name, tmp_path):
    chapter = read_chapter(name)
    student_copy = build_student_copy(chapter)
    nbformat.validate(student_copy)
    solution_ids = {cell.id for cell in chapter.cells if "solution" in get_tags(cell)}
    assert solution_ids
    assert not solution_ids & {cell.id for cell in student_copy.cells}
    exercise_count = sum("exercise" in get_tags(cell) for cell in chapter.cells)
    assert [cell.source for cell in student_copy.cells].count(WORK_CELL_SOURCE) == exercise_count
    assert find_dead_links(student_copy, tmp_path) == []

    nbformat.write(student_copy, tmp_path / "copy.ipynb")
    # F821 is an undefined name: one that only a solution defines.
    command = [sys.executable, "-m", "ruff", "check", "--isolated", "--select=F821", "copy.ipynb"]
    process = subprocess.run(
        [*command, "--target-version=py315"], cwd=tmp_path, capture_output=True, text=True
    )
    assert process.returncode == 0, process.stdout + process.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stored", "changed", "expected_message"),
    [
        ("won 3 games", "won 4 games", "won 4 games"),
        ("import math", "import jupytext", "ModuleNotFoundError"),
    ],
)
def test_nbval_detects_stale_output_or_build_tool(stored, changed, expected_message, tmp_path):
    script_path = tmp_path / "chapter.py"
    script_path.write_text(
        "import math\nfrom condwins.notebook import show_markdown\n"
        'show_markdown(f"won {1 + 2} games")\n'
    )
    refresh_notebook(script_path)
    notebook_path = script_path.with_suffix(".ipynb")
    notebook_path.write_text(notebook_path.read_text().replace(stored, changed))
    (tmp_path / "elsewhere").mkdir()
    process = run_nbval(notebook_path, tmp_path / "elsewhere")
    assert process.returncode == 1
    assert expected_message in process.stdout


@pytest.mark.slow
def test_stored_player_has_no_script_and_passes_nbval(tmp_path):
    script_path = tmp_path / "chapter.py"
    script_path.write_text(
        "from condwins import Season\nfrom condwins.notebook.player import play_kernel\n"
        'games = [("A", "B", 6, 4), ("B", "C", 7, 2), ("C", "A", 4, 5)]\n'
        "play_kernel(Season.from_games(games), lambda runs, rng: runs, step_count=1)\n"
    )
    refresh_notebook(script_path)
    notebook_path = script_path.with_suffix(".ipynb")
    [output] = nbformat.read(notebook_path, as_version=4).cells[0].outputs
    html = BeautifulSoup(output.data["text/html"], "html.parser")
    assert html.select("chain-player > p")
    assert not html.select("script")
    (tmp_path / "elsewhere").mkdir()
    process = run_nbval(notebook_path, tmp_path / "elsewhere")
    assert process.returncode == 0, process.stdout + process.stderr


@pytest.mark.slow
def test_keep_outputs_rejects_changed_code(tmp_path):
    (tmp_path / "chapter.py").write_text("x = 1\n")
    nbformat.write(read_script(tmp_path / "chapter.py"), tmp_path / "chapter.ipynb")
    (tmp_path / "chapter.py").write_text("x = 2\n")
    with pytest.raises(ValueError, match="The code differs"):
        refresh_notebook(tmp_path / "chapter.py", keep_outputs=True)


@pytest.mark.parametrize(
    ("script", "expected_message"),
    [
        (SOLUTION, "No exercise precedes"),
        (EXERCISE.replace("### ", ""), "An exercise needs"),
        (f"{EXERCISE}{SOLUTION}# %%\ny = x\n", "follows a solution"),
    ],
)
def test_read_script_rejects_malformed_exercise(script, expected_message, tmp_path):
    (tmp_path / "chapter.py").write_text(script)
    with pytest.raises(ValueError, match=expected_message):
        read_script(tmp_path / "chapter.py")


def test_is_prose_accepts_only_display_calls():
    assert is_prose('show_markdown(f"{wins}")\nglue("wins", "3")')
    assert not is_prose('wins = 3\nshow_markdown(f"{wins}")')
    assert not is_prose("show_table(frame)")
