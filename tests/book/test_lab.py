import json
import logging
import re
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import lab_assets
import lab_content
import numpy as np
import pytest
from kernels import find_moves
from playwright.sync_api import expect

VERDICT_TIMEOUT = 240_000  # Milliseconds, enough for a machine under load.
EXPECTED_DIAGNOSES = {
    "no-hastings": "Hastings term. Each table",
    "wrong-weight": "omits the factor",
    "rectangles-only": "not a Markov basis",
    "accepted-only": "jump chain",
    "sweep-and-repair": "neighbours of an infeasible table",
    "blank": "always returns its input",
}
LAZY_SOURCE = lab_content.read_kernels()["metropolis"].replace(
    "    proposal =", "    if rng.random() > 0.001:\n        return runs\n    proposal ="
)


@pytest.fixture
def lab_session(monkeypatch):
    monkeypatch.syspath_prepend(lab_assets.SOURCE_DIRECTORY)
    monkeypatch.setitem(sys.modules, "league", None)
    return __import__("lab_session")


def run_source(lab_session, source, league_name="chapter-7"):
    league, messages = lab_content.encode_league(lab_content.LEAGUES[league_name]), []
    lab_session.run_lab(source, league["fiber"], league["cycles"], messages.append)
    return [json.loads(message) for message in messages]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "source"), lab_content.read_kernels().items(), ids=lambda text: text[:16]
)
def test_starting_point_gets_expected_verdict(lab_session, name, source):
    verdict = run_source(lab_session, source)[-1]
    is_correct = name in lab_content.KERNEL_TITLES["Correct"]
    assert verdict["verdict"] == ("passed" if is_correct else "failed")
    assert EXPECTED_DIAGNOSES.get(name, "irreducible") in " ".join(verdict["lines"])


@pytest.mark.slow
def test_over_relaxation_leaves_least_probable_table(lab_session):
    source = lab_content.read_kernels()["over-relaxation"]
    assert run_source(lab_session, source, "chapter-6-dogs")[-1]["verdict"] == "passed"


@pytest.mark.slow
def test_session_reports_inconclusive_verdict(lab_session):
    assert run_source(lab_session, LAZY_SOURCE)[-1]["verdict"] == "inconclusive"


@pytest.mark.parametrize("name", lab_content.LEAGUES)
def test_league_module_matches_package(lab_session, name):
    league = lab_content.encode_league(lab_content.LEAGUES[name])
    fiber, _ = lab_session.decode_fiber(league["fiber"])
    names = lab_session.build_league_names(fiber, np.array(json.loads(league["cycles"])))
    weights = np.exp([names["compute_log_weight"](table) for table in fiber.runs])
    assert weights / weights.sum() == pytest.approx(fiber.probability)
    assert sorted(names["MOVES"].tolist()) == sorted(find_moves(fiber).tolist())
    for table in (fiber.runs[:, None] + names["MOVES"]).reshape(-1, len(fiber.cells)).tolist():
        assert names["is_feasible"](table) == (tuple(table) in fiber.state_by_table)


@pytest.mark.parametrize(
    ("source", "heading"),
    [
        ("def step(runs, rng):\n    return rng.choice([])", "ValueError on line 2"),
        ("\n\nraise SystemExit", "SystemExit on line 3"),
        ("def step(runs, rng):\n    return step(runs, rng)", "RecursionError on line 1"),
        ("def step(runs, rng):\n    pass", "KernelOutputError"),
        ("step = 1", "NameError"),
    ],
)
def test_session_reports_error_with_line(lab_session, source, heading):
    message = run_source(lab_session, source)[-1]
    assert message["heading"] == heading and "lab_session" not in message["text"]


def test_session_limits_printed_output(lab_session):
    messages = run_source(lab_session, "for _ in range(10_000): print('x' * 99)")
    text = "".join(message["text"] for message in messages if message["type"] == "output")
    assert text.endswith("omitted.]") and len(text) < lab_session.MAX_OUTPUT_LENGTH + 50


@pytest.fixture
def archive_directory(tmp_path):
    lab_assets.write_python_archive(tmp_path / "lab.zip")
    ZipFile(tmp_path / "lab.zip").extractall(tmp_path)
    return tmp_path


def test_python_archive_imports_without_package(archive_directory):
    imports = "import lab_session, league_session, " + ", ".join(lab_assets.read_lab_modules())
    numpy_directory = str(Path(np.__file__).parents[1])
    code = f"import sys; sys.path.append({numpy_directory!r}); {imports}"
    # -E and -S disable PYTHONPATH and the editable install, which would supply a missing module.
    command = [sys.executable, "-ES", "-c", f"{code}; print(*sys.modules)"]
    output = subprocess.check_output(command, cwd=archive_directory, text=True)
    assert not {"pandas", "scipy", "numba"} & {*output.split()}


def test_python_archive_is_valid_in_python_3_14(archive_directory):
    options = "--isolated", "--target-version=py314", "--select=F821"
    subprocess.run([sys.executable, "-m", "ruff", "check", *options, archive_directory], check=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("npm_path", "expected_reason"), [(None, "npm was not found"), ("npm", "has no numpy wheel")]
)
def test_build_without_dependency_omits_only_the_lab(
    npm_path, expected_reason, tmp_path, monkeypatch, capsys
):
    from sphinx.cmd.build import build_main

    (tmp_path / "book").mkdir()
    (tmp_path / "conf.py").write_text('extensions = ["myst_parser", "lab"]')
    (tmp_path / "book/lab.md").write_text("# Lab\n\n```{lab}\n```\n")
    index = "# Index\n\n[Try](book/lab.md#kernel=gibbs)\n\n```{toctree}\nbook/lab\n```\n"
    (tmp_path / "index.md").write_text(index)
    monkeypatch.setattr(shutil, "which", lambda *_, **__: npm_path)
    monkeypatch.setattr(lab_assets, "DOWNLOAD_DIRECTORY", tmp_path / "missing")
    monkeypatch.setattr(logging.getLogger("sphinx"), "handlers", [])
    monkeypatch.delenv("REQUIRE_LAB", raising=False)
    arguments = ["-W", str(tmp_path), str(tmp_path / "html")]
    assert build_main(arguments) == 0
    assert re.search(f"left out: .*{expected_reason}", capsys.readouterr().out)
    assert "does not include the lab" in (tmp_path / "html/book/lab.html").read_text("utf-8")
    assert 'href="book/lab.html#kernel=gibbs"' in (tmp_path / "html/index.html").read_text("utf-8")
    monkeypatch.setenv("REQUIRE_LAB", "1")
    assert build_main(arguments) != 0


@pytest.fixture
def lab_page(page):
    page.goto("book/lab.html")
    if page.get_by_text("does not include the lab").count():
        pytest.skip("the book was built without npm; set REQUIRE_LAB=1 to fail that build")
    return page


def enter_source(page, source):
    page.get_by_role("textbox", name="Python code").fill(source)


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def expect_status(page, text):
    expect(page.locator("#lab").get_by_role("status")).to_contain_text(
        text, timeout=VERDICT_TIMEOUT
    )


@pytest.mark.slow
def test_lab_reports_correct_incorrect_invalid_and_nonterminating_kernels(lab_page):
    # One test covers them all, because loading Python takes seconds.
    click_button(lab_page, "Run")
    expect(lab_page.get_by_role("progressbar")).to_be_visible()
    expect_status(lab_page, "Passed")
    lab_page.get_by_role("slider").press("End")
    expect(lab_page.locator("#summary")).to_contain_text("Draws: 5,000")
    expect(lab_page.locator("#summary")).to_contain_text("Rejected")
    assert lab_page.evaluate("document.documentElement.scrollWidth") <= 390

    lab_page.get_by_label("Starting point").select_option("wrong-weight")
    click_button(lab_page, "Run")
    expect_status(lab_page, "Not passed")
    expect_status(lab_page, "omits the factor")

    enter_source(lab_page, LAZY_SOURCE)
    click_button(lab_page, "Run")
    expect_status(lab_page, "Inconclusive")
    expect(lab_page.locator("#lab-status")).to_have_attribute("data-state", "inconclusive")

    enter_source(lab_page, "import math\ndef step(runs, rng)\n    return runs")
    click_button(lab_page, "Run")
    expect_status(lab_page, "SyntaxError on line 2")
    expect(lab_page.locator(".cm-activeLine")).to_have_text("def step(runs, rng)")

    enter_source(lab_page, "raise ValueError('<img src=x>')")
    click_button(lab_page, "Run")
    expect_status(lab_page, "ValueError: <img src=x>")

    enter_source(lab_page, "print('<img src=x>')\nwhile True: pass")
    click_button(lab_page, "Run")
    expect(lab_page.locator("#lab-output")).to_have_text("<img src=x>")
    assert lab_page.locator("#lab img").count() == 0
    click_button(lab_page, "Stop")
    expect_status(lab_page, "Stopped")

    lab_page.get_by_label("Starting point").select_option("gibbs")
    click_button(lab_page, "Run")
    expect_status(lab_page, "Passed")


@pytest.mark.slow
def test_lab_loads_no_python_before_run(lab_page):
    lab_page.wait_for_load_state("networkidle")
    urls = lab_page.evaluate("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert {url.rpartition("/")[2] for url in urls if "/lab/" in url} == {"lab.css", "page.js"}
    assert not lab_page.workers


@pytest.mark.slow
def test_lab_restores_selection_and_code_after_reload(lab_page):
    editor = lab_page.get_by_role("textbox", name="Python code")
    lab_page.goto("book/lab.html#league=tie-trap&kernel=barker")
    expect(editor).to_contain_text("Barker's rule")
    enter_source(lab_page, "# edited")
    lab_page.get_by_label("League", exact=True).select_option("chapter-6")
    lab_page.reload()
    expect(editor).to_have_text("# edited")
    expect(lab_page.get_by_label("League", exact=True)).to_have_value("chapter-6")
    click_button(lab_page, "Restore the original")
    expect(editor).to_contain_text("Barker's rule")
    lab_page.goto("book/lab.html#league=unknown&kernel=__proto__")
    expect(editor).to_contain_text("Random-walk Metropolis")


@pytest.mark.slow
def test_lab_editor_neither_traps_tab_nor_triggers_page_shortcuts(lab_page):
    editor, run = lab_page.get_by_role("textbox", name="Python code"), lab_page.locator("#lab-run")
    enter_source(lab_page, "x")
    lab_page.get_by_label("Starting point").focus()
    for key in "Tab", "Tab":
        lab_page.keyboard.press(key)
    expect(run).to_be_focused()
    for key in "Shift+Tab", "End", "/", "ArrowLeft", "Tab", "Escape", "Tab":
        lab_page.keyboard.press(key)
    expect(run).to_be_focused()
    assert editor.text_content() == "    x/"


@pytest.mark.slow
def test_lab_reports_failed_download_and_allows_retry(lab_page, site_url, browser):
    with browser.new_page(base_url=site_url) as page:
        page.goto("book/lab.html")
        page.context.route("**/pyodide.asm.wasm", lambda route: route.fulfill(status=404))
        click_button(page, "Run")
        expect_status(page, "pyodide.asm.wasm returned HTTP 404")
        expect(page.get_by_role("button", name="Run", exact=True)).to_be_enabled()


@pytest.mark.slow
def test_lab_opened_from_disk_asks_for_server(lab_page, html_directory, browser):
    with browser.new_page() as page:
        page.goto((html_directory / "book/lab.html").as_uri())
        click_button(page, "Run")
        expect_status(page, "needs a web server")


@pytest.mark.slow
def test_lab_runs_and_stops_in_firefox(lab_page, firefox_tab):
    def click_and_wait(button, text):
        firefox_tab.evaluate_script(f"document.getElementById('lab-{button}').click()")
        firefox_tab.wait_until(
            f"document.getElementById('lab-status').textContent.includes('{text}')"
        )

    firefox_tab.open_path("book/lab.html#league=chapter-6&kernel=gibbs")
    click_and_wait("run", "Passed")
    firefox_tab.wait_until("document.getElementById('lab-player').position > 0")
    firefox_tab.evaluate_script("document.querySelector('.cm-content').focus()")
    firefox_tab.type_text("while 1: pass #")
    click_and_wait("run", "Running")
    click_and_wait("stop", "Stopped")


def test_pure_python_wheels_have_locked_versions():
    pattern = re.compile(r"(?m)^(?!numpy)[\w-]+==\S+")
    wheels = pattern.findall((lab_assets.SOURCE_DIRECTORY / "requirements.txt").read_text("utf-8"))
    locked = pattern.findall((lab_assets.ROOT / "requirements.txt").read_text("utf-8"))
    assert wheels and set(wheels) <= set(locked)
