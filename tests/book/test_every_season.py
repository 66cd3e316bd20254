import re

import numpy as np
import pytest
from playwright.sync_api import expect

from condwins import mlb
from condwins.notebook.stored import MIN_GAMES_FOR_RATE, read_results

pytestmark = pytest.mark.slow

URL = "notebooks/11_every_season.html"


class ExplorerPage:
    """Locators for the explorer on a page."""

    def __init__(self, page):
        self.page = page
        self.root = page.locator("season-explorer")
        self.search_input = self.root.get_by_role("searchbox")
        self.status = self.root.get_by_role("status")
        self.rows = self.root.locator(".list tbody tr:not(.row-note)")
        self.details = self.root.locator(".details")
        self.heading = self.details.locator("h3")

    def open_hash(self, fragment=""):
        self.page.goto(f"{URL}#{fragment}")

    def click_button(self, name):
        self.root.get_by_role("button", name=re.compile(f"^{name}")).click()

    def get_column(self, index):
        return self.rows.locator(f"td:nth-child({index + 1})")

    def get_hash(self):
        return self.page.evaluate("location.hash")


@pytest.fixture
def explorer_page(page):
    return ExplorerPage(page)


@pytest.fixture(scope="module")
def team_seasons():
    rows = read_results("team").query("model == 'calibrated'")
    return rows.assign(label=rows["season"].astype(str) + " " + rows["team_name"])


def test_views_list_every_stored_row(explorer_page, team_seasons):
    explorer_page.open_hash()
    frames = {
        "Teams": team_seasons,
        "Managers": read_results("career"),
        "Stints": read_results("stint"),
    }
    for view, frame in frames.items():
        explorer_page.click_button(view)
        expect(explorer_page.status).to_have_text(f"1–10 of {len(frame):,}")
    expect(explorer_page.page.locator("article")).to_contain_text("Negro Leagues are not covered")


def test_filter_finds_one_row(explorer_page):
    explorer_page.open_hash()
    for view, query, expected_cells in [
        ("Teams", "2004 red sox", {0: "2004 Boston Red Sox", 2: "98", 3: "64", 6: "949", 7: "768"}),
        ("Teams", "troy 1871", {0: "1871 Troy Haymakers"}),
        ("Teams", "reds 2004", {0: "2004 Cincinnati Reds"}),
        ("Teams", "Montréal 1994", {0: "1994 Montreal Expos"}),
        ("Teams", "AJ Hinch 2017", {0: "2017 Houston Astros"}),
        ("Managers", "earl weaver", {0: "Earl Weaver", 8: "1968–1986"}),
        ("Managers", "AJ Hinch", {0: "A.J. Hinch"}),
        ("Managers", "a. j. hinch", {0: "A.J. Hinch"}),
        ("Managers", "La Russa", {0: "Tony LaRussa"}),
        ("Managers", "O’Neill", {0: "Steve O'Neill"}),
        (
            "Stints",
            "hinch 2010",
            {0: "A.J. Hinch", 1: "2010 Arizona Diamondbacks", 3: "31", 4: "48"},
        ),
    ]:
        explorer_page.click_button(view)
        explorer_page.search_input.fill(query)
        expect(explorer_page.rows, query).to_have_count(1)
        for index, text in expected_cells.items():
            expect(explorer_page.get_column(index)).to_have_text(text)


def test_heading_sorts_numerically(explorer_page, team_seasons):
    explorer_page.open_hash()
    expect(explorer_page.get_column(1).first).to_have_text(
        f"+{team_seasons['excess_wins'].max():.1f}"
    )
    explorer_page.click_button("Excess")
    expect(explorer_page.get_column(1).first).to_have_text(
        f"−{-team_seasons['excess_wins'].min():.1f}"
    )
    explorer_page.click_button("RS")
    expect(explorer_page.get_column(6).first).to_have_text(f"{team_seasons['runs_scored'].max():,}")


def test_sort_uses_unrounded_values(explorer_page, team_seasons):
    expected = team_seasons.sort_values("excess_wins", ascending=False)[1500:1510]
    assert expected["excess_wins"].round(1).nunique() <= 2
    explorer_page.open_hash("page=151")
    expect(explorer_page.rows).to_have_count(10)
    excess_by_label = team_seasons.set_index("label")["excess_wins"]
    listed = excess_by_label[explorer_page.get_column(0).all_inner_texts()]
    assert listed.tolist() == pytest.approx(expected["excess_wins"].tolist(), abs=1e-9)


def test_short_careers_have_no_rate_by_default(explorer_page):
    careers = read_results("career").sort_values("excess_per_162", ascending=False)
    short_career = careers.iloc[0]
    long_career = careers[careers["games"] >= MIN_GAMES_FOR_RATE].iloc[0]
    assert short_career["games"] < 10
    explorer_page.open_hash(f"manager={short_career['manager']}&sort=-rate")
    expect(explorer_page.get_column(0).first).to_have_text(long_career["name"])
    expect(explorer_page.details).to_contain_text("too short for a rate")
    explorer_page.root.get_by_role("checkbox").check()
    expect(explorer_page.get_column(0).first).to_have_text(short_career["name"])
    expect(explorer_page.details).to_contain_text("Per 162 games: +")


def test_team_link_shows_both_distributions_manager_and_franchise(explorer_page):
    explorer_page.open_hash("team=2016-TEX")
    expect(explorer_page.heading).to_have_text("2016 Texas Rangers")
    expect(explorer_page.heading).to_be_in_viewport()
    for text in "95–67", "Won 95", "Jeff Banister", "Washington Senators", "1961–1971":
        expect(explorer_page.details).to_contain_text(text)
    stored = read_results("team").query("season == 2016 and team == 'TEX'").set_index("model")
    chart = explorer_page.details.locator("svg").first
    for model, mark in ("calibrated", "rect"), ("annis", "circle"):
        titles = chart.locator(f"{mark} > title").all_text_contents()
        points = [map(float, re.findall(r"[\d.]+", title)) for title in titles]
        wins, percents = zip(*points, strict=True)
        mean = np.average(wins, weights=percents)
        # Probabilities are rounded to 0.001.
        assert mean == pytest.approx(stored.loc[model, "expected_wins"], abs=0.05)
        expect(explorer_page.details).to_contain_text(f"{stored.loc[model, 'expected_wins']:.1f}")


def test_reload_and_back_restore_selection_filter_and_order(explorer_page, page):
    explorer_page.open_hash()
    explorer_page.search_input.press_sequentially("bochy")
    explorer_page.click_button("W")
    explorer_page.rows.get_by_role("link", name="1998 San Diego Padres").click()
    explorer_page.details.get_by_role("link", name="Bruce Bochy").click()
    assert explorer_page.get_hash() == "#manager=bochb002&view=teams&q=bochy&sort=-wins"

    page.reload()
    expect(explorer_page.heading).to_have_text("Bruce Bochy")
    expect(explorer_page.details).to_contain_text("2014 San Francisco Giants")
    expect(explorer_page.search_input).to_have_value("bochy")
    expect(explorer_page.get_column(0).first).to_have_text("1998 San Diego Padres")

    page.evaluate("history.back()")
    expect(explorer_page.heading).to_have_text("1998 San Diego Padres")
    page.evaluate("history.back()")
    expect(explorer_page.details).to_be_hidden()
    page.evaluate("history.back()")
    expect(explorer_page.root.locator("th[aria-sort]")).to_have_text("Excess")
    # The five keystrokes share one history entry.
    page.evaluate("history.back()")
    expect(explorer_page.search_input).to_have_value("")
    page.evaluate("history.forward()")
    expect(explorer_page.search_input).to_have_value("bochy")


def test_invalid_hash_is_reported_as_text(explorer_page):
    explorer_page.open_hash("team=<b>1800</b>&view=constructor&sort=x&page=-3&q=<i>Grays</i>%")
    expect(explorer_page.details).to_contain_text("has the code “<b>1800</b>”")
    expect(explorer_page.status).to_contain_text("No teams match “<i>Grays</i>%”")


def test_known_difference_is_shown_beside_row(explorer_page):
    note = mlb.read_data("known_differences").query("season == 1906 and team == 'CHN'")["note"]
    explorer_page.open_hash("team=1906-CHN&q=1906+cubs")
    expect(explorer_page.root.locator(".list .row-note")).to_have_text(note.item())
    expect(explorer_page.details).to_contain_text(note.item())


def test_details_render_for_extreme_rows(explorer_page, team_seasons):
    careers = read_results("career")
    team_indices = [
        team_seasons["games"].idxmin(),
        team_seasons["wins"].idxmin(),
        team_seasons["sd_wins"].idxmin(),
    ]
    career_indices = [careers["games"].idxmin(), careers["games"].idxmax()]
    cases = [
        *(
            (f"team={row.season}-{row.team}", row.label)
            for row in team_seasons.loc[team_indices].itertuples()
        ),
        *((f"manager={row.manager}", row.name) for row in careers.loc[career_indices].itertuples()),
    ]
    for fragment, heading in cases:
        explorer_page.open_hash(fragment)
        expect(explorer_page.heading).to_have_text(heading)
        assert not re.search("NaN|undefined|Infinity", explorer_page.details.inner_html())
        assert explorer_page.page.evaluate("document.documentElement.scrollWidth") <= 390


def test_explorer_opened_from_disk_shows_linked_team(browser, html_directory):
    with browser.new_page() as page:
        page.goto(f"{(html_directory / URL).as_uri()}#team=2016-TEX")
        expect(ExplorerPage(page).heading).to_have_text("2016 Texas Rangers")


def test_explorer_in_firefox(firefox_tab):
    def wait_for_text(selector, text):
        element = f"document.querySelector('season-explorer {selector}')"
        firefox_tab.wait_until(f"{element}?.innerText === '{text}'")

    firefox_tab.open_path(f"{URL}#team=2016-TEX")
    wait_for_text("h3", "2016 Texas Rangers")
    bar_count = (
        "[...document.querySelectorAll('.chart rect')].filter(bar => bar.getBBox().width > 1)"
    )
    assert firefox_tab.evaluate_script(f"{bar_count}.length") > 20
    firefox_tab.evaluate_script("document.querySelector('season-explorer [type=search]').focus()")
    firefox_tab.type_text("AJ Hinch")
    firefox_tab.evaluate_script("document.querySelector('.views [value=managers]').click()")
    wait_for_text("[role=status]", "1–1 of 1")
    firefox_tab.evaluate_script("document.querySelector('.list a').click()")
    assert firefox_tab.evaluate_script("location.hash") == "#manager=hinca001&q=AJ+Hinch"
    firefox_tab.send_command("browsingContext.reload", context=firefox_tab.context, wait="complete")
    wait_for_text("h3", "A.J. Hinch")
    firefox_tab.evaluate_script("history.back()")
    wait_for_text("h3", "2016 Texas Rangers")
