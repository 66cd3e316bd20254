import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("query", "chapter", "term"),
    [
        ("batch means", "08_how_long_to_run", "batch"),
        # These words are in a computed paragraph.
        ("second objection deeper", "01_pythagorean_critique", "objection"),
        # The page has only another form of the word.
        ("bookmarks", "11_every_season", "bookmark"),
        # This word is only in folded code.
        ("pyplot", "11_every_season", "pyplot"),
    ],
)
def test_result_opens_at_section_with_term_highlighted(page, query, chapter, term):
    page.goto(f"search.html?q={query}")
    page.locator(f"#search-results a[href*='{chapter}']").first.click()
    page.wait_for_url(f"**/{chapter}.html*#*")
    section_id = page.url.partition("#")[2]
    highlights = page.locator(f"section[id='{section_id}'] .highlighted")
    expect(highlights.filter(has_text=term, visible=True)).not_to_have_count(0)
    expect(highlights.filter(visible=True).first).to_be_in_viewport()


def test_result_links_to_innermost_section(page):
    page.goto("search.html?q=Federal League")
    link = page.locator("#search-results a[href*='11_every_season']").first
    expect(link).to_have_text("11. Every season > Which games are covered")
    link.click()
    expect(page.locator("#which-games-are-covered > h2")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("Bochy", "Bruce Bochy"),
        ("2016 Texas Rangers", "2016 Texas Rangers"),
        ("AJ Hinch", "A.J. Hinch"),
    ],
)
def test_name_opens_in_explorer(page, query, name):
    page.goto(f"search.html?q={query}")
    link = page.locator("#search-results a").first
    expect(link).to_have_text(name)
    link.click()
    heading = page.locator("season-explorer h3")
    expect(heading).to_have_text(name)
    expect(heading.locator(".highlighted").first).to_be_in_viewport()


def test_many_names_link_to_filtered_explorer(page):
    page.goto("search.html?q=Expos")
    page.get_by_role("link", name="More teams and managers").click()
    expect(page.locator("season-explorer [role=status]")).to_have_text("1–10 of 36")


def test_highlighting_leaves_math_intact(page):
    page.goto("notebooks/02_permutation_framework.html?highlight=frac+sum")
    page.wait_for_function("MathJax.startup?.promise.then(() => true)")
    assert page.locator("article .math").count() > 0
    assert page.locator("article .math:not(:has(mjx-container)), .math .highlighted").count() == 0
