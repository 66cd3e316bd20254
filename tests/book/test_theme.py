"""The corrections that book.css and book.js make to the theme."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow

CHAPTER = "notebooks/01_pythagorean_critique.html"


def test_solution_toggles_from_title_text_and_button(page):
    page.goto(CHAPTER)
    first, second = page.locator(".solution").nth(0), page.locator(".solution").nth(1)
    expect(first).to_contain_class("toggle-hidden")
    first.locator(".toggle-button").click()
    first.locator("table").first.click()
    second.locator(".admonition-title a").click()
    expect(second).not_to_contain_class("toggle-hidden")
    expect(first).not_to_contain_class("toggle-hidden")
    assert "#" not in page.url


def test_phone_sidebars_navigate_and_close(page):
    page.goto(CHAPTER)
    page.locator(".secondary-toggle:visible").first.click()
    page.locator("dialog[open]").get_by_role("link", name="What we learned").click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("#what-we-learned > h2")).to_be_in_viewport()
    page.locator(".primary-toggle:visible").first.click()
    page.locator(".bd-docs-nav").get_by_role("link", name="Bibliography").click(timeout=5_000)
    expect(page.locator("article h1")).to_contain_text("Bibliography")


def test_scroll_hint_appears_only_while_table_overflows(page):
    page.goto("notebooks/11_every_season.html")
    container = page.locator("season-explorer .list")
    get_hint = "element => getComputedStyle(element, '::before').content"
    expect(container).to_have_attribute("data-overflow", "right")
    assert "Scroll sideways" in container.evaluate(get_hint)
    container.evaluate("element => element.scrollLeft = element.scrollWidth")
    expect(container).to_have_attribute("data-overflow", "left")
    page.set_viewport_size({"width": 1400, "height": 800})
    expect(container).to_have_attribute("data-overflow", "")
    assert container.evaluate(get_hint) == "none"


def test_best_and_worst_seasons_are_separate_tables(page):
    page.goto("notebooks/04_tables.html")
    best, worst = (
        page.locator("article table", has_text=season).first.bounding_box()
        for season in ("2004 Reds", "2002 Red Sox")
    )
    assert worst["y"] >= best["y"] + best["height"] + 24


def test_download_button_has_focus_ring_and_saves_notebook(page):
    page.goto(CHAPTER)
    page.locator(".primary-toggle:visible").first.focus()
    page.keyboard.press("Tab")
    button = page.locator(".dropdown-download-buttons > button")
    expect(button).to_be_focused()
    expect(button).to_have_css("outline-style", "solid")
    page.keyboard.press("Enter")
    with page.expect_download() as download:
        page.locator(".btn-download-source-button").click()
    assert download.value.suggested_filename == "01_pythagorean_critique.ipynb"
    assert json.loads(Path(download.value.path()).read_bytes())["cells"]


def test_download_from_disk_names_the_serve_command(browser, html_directory):
    with browser.new_page() as page:
        messages = []
        page.on("dialog", lambda dialog: (messages.append(dialog.message), dialog.accept()))
        page.goto((html_directory / CHAPTER).as_uri())
        page.locator(".dropdown-download-buttons > button").click()
        page.locator(".btn-download-source-button").click()
        assert "make serve" in messages[0]
        assert page.url.endswith(CHAPTER)


def test_print_from_dark_theme_is_light_and_omits_code_toggles(page):
    page.emulate_media(color_scheme="dark")
    page.goto(CHAPTER)
    root = page.locator("html")
    expect(root).to_have_attribute("data-theme", "dark")
    page.evaluate("""() => addEventListener("beforeprint", () => {
        window.printColor = getComputedStyle(document.querySelector("article p")).color;
    })""")
    assert page.pdf().startswith(b"%PDF")
    assert page.evaluate("Math.max(...printColor.match(/\\d+/g))") < 80
    expect(root).to_have_attribute("data-theme", "dark")

    toggles = page.locator("details.hide > summary").filter(visible=True)
    expect(toggles).not_to_have_count(0)
    page.emulate_media(media="print")
    expect(toggles).to_have_count(0)
    expect(page.locator("article figure").first).to_have_css("break-inside", "avoid")
