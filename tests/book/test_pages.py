import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

from condwins.mlb import NOTICE

pytestmark = pytest.mark.slow

TOC = (Path(__file__).parents[2] / "_toc.yml").read_text(encoding="utf-8")
PAGES = [f"{name}.html" for name in re.findall(r"^\s*(?:root|- file): ([\w/-]+)", TOC, re.M)]
for_each_page = pytest.mark.parametrize("name", PAGES)

MAX_PAGE_BYTES = 2_000_000
# A4, less Chromium's default margins of 1 cm.
PRINT_WIDTH_PIXELS = 718

EXPAND_FOLDS = """() => {
    for (const fold of document.querySelectorAll("article details, .toggle-hidden")) {
        fold.open = true;
        fold.classList.remove("toggle-hidden");
    }
}"""
# The theme clips the article, so an element that is too wide does not always widen the page.
FIND_OVERFLOWING = """() => [...document.querySelectorAll("article *")].filter(element => {
    for (let box = element.parentElement; box.tagName != "ARTICLE"; box = box.parentElement)
        if (getComputedStyle(box).overflowX != "visible") return false;
    return element.getBoundingClientRect().right > innerWidth + 1
        && !element.closest("mjx-assistive-mml");
}).map(element => element.outerHTML.slice(0, 100))"""
FIND_CLIPPED_IN_PRINT = """() => {
    const right = document.querySelector("article").getBoundingClientRect().right;
    return [...document.querySelectorAll("article :is(pre, table, div.math)")].filter(element =>
        element.getBoundingClientRect().left + element.scrollWidth > right + 2
    ).map(element => element.textContent.slice(0, 100));
}"""
GET_LOADED_BYTES = """() => Object.fromEntries(
    ["navigation", "resource"].flatMap(type => performance.getEntriesByType(type))
        .map(entry => [entry.name, entry.decodedBodySize])
)"""


@cache
def parse_html(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


@for_each_page
def test_page_loads_within_size_limit_and_fits_phone_and_paper(page, name):
    assert page.goto(name).ok
    page.evaluate("window.MathJax?.startup?.promise.then(() => null)")
    page.evaluate("document.fonts.ready.then(() => null)")
    loaded_bytes = page.evaluate(GET_LOADED_BYTES)
    assert 0 < sum(loaded_bytes.values()) <= MAX_PAGE_BYTES, loaded_bytes

    page.evaluate(EXPAND_FOLDS)
    assert page.locator("article .math:not(:has(mjx-container))").all_inner_texts() == []
    assert page.locator("mjx-merror, mjx-mtext[style*='color: red']").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.evaluate(FIND_OVERFLOWING) == []

    page.set_viewport_size({"width": PRINT_WIDTH_PIXELS, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate(FIND_CLIPPED_IN_PRINT) == []


@for_each_page
def test_internal_links_resolve(html_directory, name):
    def has_target(link):
        path = (
            (html_directory / name).parent / unquote(link.path)
            if link.path
            else html_directory / name
        )
        # A fragment with "=" is a state of the explorer or the lab, not an element's ID.
        if not link.fragment or "=" in link.fragment or not path.is_file():
            return path.is_file()
        return parse_html(path.resolve()).find(id=unquote(link.fragment)) is not None

    links = {urlsplit(link["href"]) for link in parse_html(html_directory / name).select("a[href]")}
    internal_links = [link for link in links if not link.scheme]
    assert internal_links
    assert [link.geturl() for link in internal_links if not has_target(link)] == []


@for_each_page
def test_images_have_caption_and_alt_text(html_directory, name):
    for image in parse_html(html_directory / name).select("article img"):
        # Sphinx defaults to the file name, which is one word.
        assert len(image.get("alt", "").split()) > 3, image["src"]
        figure = image.find_parent("figure")
        assert figure, image["src"]
        assert figure.select_one("figcaption .caption-text").text.strip()


@for_each_page
def test_html_and_all_images_are_within_size_limit(html_directory, name):
    path = html_directory / name
    images = [path.parent / image["src"] for image in parse_html(path).select("article img")]
    assert sum(file.stat().st_size for file in [path, *images]) <= MAX_PAGE_BYTES


@for_each_page
def test_footer_has_notices_and_commit(html_directory, name):
    footer = " ".join(parse_html(html_directory / name).select_one(".extra_footer").text.split())
    assert NOTICE in footer
    assert "independent reproduction" in footer
    assert re.search(r"Built from condwins [\d.]+, (commit [0-9a-f]{10}|outside a git)", footer)
