"""The league page in a browser. ``test_league_session.py`` tests what its Python reads."""

import io
import json
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

import condwins

pytestmark = pytest.mark.slow

LOAD_TIMEOUT = 240_000  # Milliseconds, enough for a machine under load.
PAGE_PATH = "book/league.html"
EXAMPLE_PATH = Path(__file__).parents[2] / "data/example_league.csv"
EXAMPLE = EXAMPLE_PATH.read_text("utf-8")
MARKUP_NAME = "=<img src=x onerror=alert(1)> $a$"


@pytest.fixture
def league_page(page):
    page.goto(PAGE_PATH)
    if page.get_by_text("does not include the form").count():
        pytest.skip("the book was built without npm; set REQUIRE_LAB=1 to fail that build")
    return page


def get_text_box(page):
    return page.get_by_role("textbox", name="Scores")


def click_button(page, name):
    page.locator("#league").get_by_role("button", name=name, exact=True).click()


def expect_status(page, text):
    expect(page.locator("#league-status")).to_contain_text(text, timeout=LOAD_TIMEOUT)


def list_saved_texts(page):
    drafts = page.evaluate("Object.entries(localStorage)")
    return sorted(json.loads(value)["text"] for key, value in drafts if "condwins-league" in key)


def test_page_analyses_example_file_and_edits(league_page, tmp_path):
    # One test covers them all, because loading Python takes seconds.
    page, result = league_page, league_page.locator("#league-result")
    assert not page.workers
    get_text_box(page).focus()
    for key in "Tab", "Enter":
        page.keyboard.press(key)
    expect_status(page, "82 decided games among 8 teams")
    expect(result.locator("tbody tr")).to_have_count(8)
    page.get_by_label("One team's wins").select_option("Pickle Pirates")
    expect(page.locator("#league-team-figure")).to_contain_text("Pickle Pirates: won 11 of 21")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    requests = []
    page.context.on("request", lambda request: requests.append(request.url))
    path = tmp_path / "mine.csv"
    text = EXAMPLE.replace("Pickle Pirates", MARKUP_NAME).replace("Otters", "Águilas")
    path.write_text(text.replace(",", ";"), "cp1252")
    page.locator("#league-file").set_input_files(path)
    expect(result.get_by_role("rowheader", name=MARKUP_NAME)).to_be_visible()
    assert page.locator("#league img").count() == 0
    assert requests == []
    with page.expect_download() as download:
        click_button(page, "Download as CSV")
    expected = condwins.analyze(condwins.read_games(path), method="saddlepoint").table
    expected = expected.replace(MARKUP_NAME, f"'{MARKUP_NAME}")
    pd.testing.assert_frame_equal(pd.read_csv(download.value.path()), expected, atol=1e-4, rtol=0)

    get_text_box(page).fill(EXAMPLE + "2027-05-01,Newts,Yaks,3,2\n")
    expect(result).to_be_hidden()
    click_button(page, "Analyse")
    expect_status(page, "condwins analyze FILE --where season=2027")
    expect(result).to_be_hidden()

    pd.read_csv(io.StringIO(EXAMPLE))[:40].to_excel(tmp_path / "half.xlsx", index=False)
    game_count = condwins.read_games(tmp_path / "half.xlsx").games.sum()
    page.locator("#league-file").set_input_files(tmp_path / "half.xlsx")
    expect_status(page, f"{game_count} decided games")

    # An edit in the same task as the click precedes the reply, which must then be discarded.
    page.evaluate("""() => {
        document.getElementById("league-run").click();
        document.getElementById("league-scores").dispatchEvent(new Event("input"));
    }""")
    expect_status(page, "Press Analyse")
    expect(result).to_be_hidden()


def test_scores_survive_reload_and_example_until_deleted(league_page):
    page, text_box = league_page, get_text_box(league_page)
    saved_list = page.get_by_label("Saved in this browser")
    text_box.fill("mine")
    page.reload()
    expect(text_box).to_have_value("mine")
    saved_list.select_option(label="The example")
    expect(text_box).to_have_value(EXAMPLE)
    click_button(page, "New")
    text_box.fill("second")
    assert list_saved_texts(page) == ["mine", "second"]

    page.once("dialog", lambda dialog: dialog.dismiss())
    click_button(page, "Delete")
    assert list_saved_texts(page) == ["mine", "second"]
    page.once("dialog", lambda dialog: dialog.accept())
    click_button(page, "Delete")
    assert list_saved_texts(page) == ["mine"]
    saved_list.select_option(index=1)
    expect(text_box).to_have_value("mine")


def test_two_tabs_keep_both_versions(league_page, browser, site_url):
    with browser.new_context(base_url=site_url) as context:
        first, second = context.new_page(), context.new_page()
        first.goto(PAGE_PATH)
        get_text_box(first).fill("first")
        second.goto(PAGE_PATH)
        expect(get_text_box(second)).to_have_value("first")
        get_text_box(second).fill("second")
        expect(second.locator("#league-draft option")).to_have_count(3)
        for tab, text in (first, "first"), (second, "second"):
            tab.reload()
            expect(get_text_box(tab)).to_have_value(text)


def test_full_storage_is_reported_and_text_is_kept(league_page):
    page = league_page
    page.evaluate("""() => {
        for (let length = 2 ** 24; length >= 1; length /= 2) {
            try { localStorage.setItem(length, "x".repeat(length)); } catch {}
        }
    }""")
    get_text_box(page).fill(EXAMPLE.upper())
    expect(page.locator("#league").get_by_role("alert")).to_be_visible()
    for index in 0, 1:
        page.get_by_label("Saved in this browser").select_option(index=index)
    expect(get_text_box(page)).to_have_value(EXAMPLE.upper())


def test_blocked_storage_is_reported(league_page):
    league_page.add_init_script("""
        const { getItem, setItem } = Storage.prototype;
        for (const method of [getItem, setItem]) {
            Storage.prototype[method.name] = function (key, ...rest) {
                if (String(key).startsWith("condwins")) throw new DOMException("", "SecurityError");
                return method.call(this, key, ...rest);
            };
        }
    """)
    league_page.reload()
    expect(get_text_box(league_page)).to_have_value(EXAMPLE)
    get_text_box(league_page).fill("mine")
    expect(league_page.locator("#league").get_by_role("alert")).to_be_visible()


def test_large_file_or_paste_is_refused_without_loading_python(league_page, tmp_path):
    path = tmp_path / "huge.csv"
    path.write_bytes(b"a" * 10_000_001)
    league_page.locator("#league-file").set_input_files(path)
    expect_status(league_page, "huge.csv")
    league_page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    league_page.evaluate("text => navigator.clipboard.writeText(text)", "A,B,5,3\n" * 20_001)
    get_text_box(league_page).press("ControlOrMeta+v")
    expect_status(league_page, "pasted text")
    expect(get_text_box(league_page)).to_have_value(EXAMPLE)
    assert not league_page.workers
