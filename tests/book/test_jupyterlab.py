"""A chapter and its student copy in JupyterLab itself, with default settings."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect
from student_copies import WORK_CELL_SOURCE, build_student_copy

pytestmark = pytest.mark.slow

CHAPTER_PATH = Path(__file__).parents[2] / "notebooks/06_chain_you_can_see.ipynb"
TIMEOUT_SECONDS = 180


@pytest.fixture(scope="module")
def server_info(tmp_path_factory):
    """The connection details of a JupyterLab server on loopback."""
    directory = tmp_path_factory.mktemp("jupyterlab")
    shutil.copy(CHAPTER_PATH, directory / "chapter.ipynb")
    student_copy = build_student_copy(nbformat.read(CHAPTER_PATH, as_version=4))
    for cell in student_copy.cells:
        if cell.cell_type == "code":
            cell.execution_count = None
    nbformat.write(student_copy, directory / "student.ipynb")
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    environment = os.environ | {
        f"JUPYTER_{name}_DIR": str(directory / ".jupyter") for name in ("CONFIG", "RUNTIME")
    }
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=directory, env=environment) as process:
        try:
            yield wait_for_server(directory / ".jupyter")
        finally:
            process.terminate()


def wait_for_server(runtime_directory):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        for path in runtime_directory.glob("jpserver-*.json"):
            if path.stat().st_size:
                return json.loads(path.read_text())
        time.sleep(0.2)
    pytest.fail(f"JupyterLab did not start within {TIMEOUT_SECONDS} seconds")


@pytest.fixture
def open_notebook(server_info, browser):
    page = browser.new_page(viewport={"width": 1200, "height": 900})
    page.set_default_timeout(TIMEOUT_SECONDS * 1000)
    page.route(lambda url: not url.startswith(server_info["url"]), lambda route: route.abort())

    def open_notebook(name):
        page.goto(f"{server_info['url']}lab/tree/{name}?reset&token={server_info['token']}")
        notebook = page.locator(".jp-Notebook:visible")
        notebook.locator("h1").wait_for()
        notebook.locator("h2", has_text="Terms used").wait_for(state="attached")
        return notebook

    yield open_notebook
    page.close()


def test_chapter_has_collapsed_solutions_and_working_links(open_notebook):
    notebook = open_notebook("chapter.ipynb")
    assert ":::" not in notebook.text_content()

    cells = nbformat.read(CHAPTER_PATH, as_version=4).cells
    indices = [i for i, cell in enumerate(cells) if "solution" in cell.metadata.get("tags", [])]
    heading, *solution = (notebook.locator(f"[data-windowed-list-index='{i}']") for i in indices)
    for index, cell in zip(indices[1:], solution, strict=True):
        if cells[index].source != "#### Solution":
            expect(cell).to_be_hidden()
    heading.locator(".jp-showHiddenCellsButton").click()
    expect(solution[0]).to_be_visible()

    # A glossary term of two words, and a citation of the twentieth century.
    for substring in "%20", "19":
        link = notebook.locator(f"a[href^='#'][href*='{substring}']:visible").first
        fragment = link.get_attribute("href")[1:]
        link.click()
        target = notebook.locator(f"li:has([id='{fragment}'], [data-jupyter-id='{fragment}'])")
        expect(target).to_be_in_viewport(timeout=30_000)


def test_student_copy_runs_from_top_to_bottom(open_notebook):
    notebook = open_notebook("student.ipynb")
    assert notebook.locator("h4", has_text="Solution").count() == 0
    page = notebook.page
    expect(page.locator(".jp-StatusBar-Widget")).to_contain_text(
        "Idle", timeout=TIMEOUT_SECONDS * 1000
    )
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.get_by_text("Run All Cells", exact=True).click()
    last_cell = notebook.locator(".jp-CodeCell").last
    expect(last_cell).to_contain_text(WORK_CELL_SOURCE.strip(), timeout=TIMEOUT_SECONDS * 1000)
    prompt = last_cell.locator(".jp-InputPrompt")
    expect(prompt).to_have_text(re.compile(r"\[\d+\]"), timeout=TIMEOUT_SECONDS * 1000)
    assert notebook.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0

    # The stored output has no script, so only the run can have started this player.
    notebook.get_by_role("button", name="Step", exact=True).click()
    expect(notebook.locator("chain-player #description")).to_contain_text("Step 1 of 2,000")
