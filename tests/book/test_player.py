import numpy as np
import pytest
from leagues import parse_season
from playwright.sync_api import expect

import condwins
from condwins.notebook.player import play_gibbs, play_kernel
from condwins.notebook.recording import record_gibbs_steps
from condwins.teaching.leagues import tiny_games

SWEEP_COUNT = 100
SEASON = condwins.Season.from_games(tiny_games())
ONE_CYCLE = parse_season("AB12 AB78 BC32 BC62 CA10 CA31")
CYCLE = np.array([1, -1, -1, 1, 1, -1])


def sample_draws(sweep_count):
    options = {"draws": sweep_count, "chains": 1, "method": "gibbs", "warm_up": 0}
    return condwins.sample(SEASON, "annis", **options).runs[0]


def read_integers(page, selector):
    return [int(text) for text in page.locator(f"chain-player {selector}").all_text_contents()]


def click_button(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def assert_table_shown(page, runs):
    assert read_integers(page, ".runs") == SEASON.grid(runs).stack().dropna().tolist()


def assert_margins_equal(page):
    assert read_integers(page, ".scored") == SEASON.standings["runs_scored"].tolist()
    assert read_integers(page, ".allowed") == SEASON.standings["runs_allowed"].tolist()


@pytest.fixture
def player_page(browser):
    """A phone-sized page with only the player, and a paused clock."""
    page = browser.new_page(viewport={"width": 390, "height": 800})
    errors = []
    page.on("pageerror", errors.append)
    page.clock.install()
    page.set_content(play_gibbs(SEASON, "annis", sweep_count=SWEEP_COUNT).data)
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    yield page
    page.close()
    assert not errors


@pytest.mark.slow
def test_player_gibbs_step_shows_cycle_and_draw_and_preserves_margins(player_page):
    assert_table_shown(player_page, SEASON.runs)
    sweeps = sample_draws(4)
    for index, step in enumerate(record_gibbs_steps(SEASON, "annis", len(sweeps), seed=1)):
        before = np.array(read_integers(player_page, ".runs"))
        click_button(player_page, "Step")
        assert_margins_equal(player_page)
        assert read_integers(player_page, ".free .runs") == [step.value]
        expect(player_page.locator("#conditional .column:has(.sampled)")).to_contain_text(
            f"▲{step.value}"
        )
        expect(player_page.locator("#conditional")).to_contain_text(
            f"{max(step.probabilities):.0%}"
        )
        texts = player_page.locator("td:has(.runs)").all_text_contents()
        signs = np.array([("+t" in text) - ("−t" in text) for text in texts])
        assert np.abs(signs).sum() == [4, 4, 6][index % 3]
        shift = player_page.locator("#announcement").text_content().split("t = ")[1].split(".")[0]
        assert (
            read_integers(player_page, ".runs")
            == (before + int(shift.replace("−", "-")) * signs).tolist()
        )
        if index % 3 == 2:
            assert_table_shown(player_page, sweeps[index // 3])


@pytest.mark.slow
def test_player_margins_are_summed_from_displayed_cells(player_page):
    player_page.evaluate("document.querySelector('chain-player').getTable(1)[0] += 1")
    click_button(player_page, "Step")
    with pytest.raises(AssertionError):
        assert_margins_equal(player_page)


@pytest.mark.slow
def test_player_plays_pauses_ends_and_resets(player_page):
    position = player_page.get_by_role("slider")
    click_button(player_page, "Play")
    player_page.clock.run_for(500)
    expect(player_page.locator("#announcement")).to_be_empty()  # No step is announced in play.
    click_button(player_page, "Pause")
    paused = position.input_value()
    assert 1 < int(paused) < 3 * SWEEP_COUNT
    player_page.clock.run_for(500)
    assert position.input_value() == paused
    assert_margins_equal(player_page)

    click_button(player_page, "Play")
    player_page.clock.run_for(2000)
    expect(player_page.locator("#announcement")).to_contain_text("Step 300 of 300")
    expect(player_page.get_by_role("button", name="Step")).to_be_disabled()
    assert_table_shown(player_page, sample_draws(SWEEP_COUNT)[-1])
    assert_margins_equal(player_page)

    click_button(player_page, "Reset")
    assert position.input_value() == "0"
    assert_table_shown(player_page, SEASON.runs)


@pytest.mark.slow
def test_player_histogram_matches_draws_and_exact_marginal(player_page):
    exact = condwins.enumerate_tables(SEASON, "annis")
    player_page.get_by_role("slider").press("End")
    for cell in 0, 9:
        player_page.get_by_label("Histogram of").select_option(index=cell)
        marginal = np.bincount(exact.runs[:, cell], exact.probability)
        proportions = (
            np.bincount(sample_draws(SWEEP_COUNT)[:, cell], minlength=len(marginal)) / SWEEP_COUNT
        )
        percentages = player_page.locator("#histogram .plot").evaluate_all(
            "plots => plots.map(p => [p.firstChild.style.height, p.lastChild.style.bottom])"
        )
        heights = np.strings.rstrip(percentages, "%").astype(float)
        expected = np.column_stack([proportions, marginal])[
            read_integers(player_page, "#histogram .tick")
        ]
        assert expected.sum(axis=0) == pytest.approx(1, abs=1e-4)
        assert heights / heights[:, 1].sum() == pytest.approx(expected, abs=0.002)


@pytest.mark.slow
def test_player_works_by_keyboard(player_page):
    for key, position in [
        *[("Tab", 0), ("Enter", 1), ("Space", 2)],  # Step
        *[("Tab", 2), ("Enter", 2), ("Enter", 2)],  # Play, Pause
        *[("Tab", 2), ("Enter", 0)],  # Reset
        *[("Tab", 0), ("Tab", 0), ("End", 300), ("ArrowLeft", 299)],  # Speed, then the slider
    ]:
        player_page.keyboard.press(key)
        expect(player_page.get_by_role("slider")).to_have_value(str(position))


@pytest.mark.slow
def test_player_escapes_names_and_fits_viewport(browser):
    name = "</script><b>$x$ & <!--" + "A" * 60
    season = condwins.Season.from_games(tiny_games().replace("Ants", name))
    with browser.new_page(viewport={"width": 390, "height": 800}) as page:
        page.set_content(play_gibbs(season, "annis", sweep_count=2).data)
        expect(page.get_by_role("rowheader").first).to_have_text(name)
        assert page.locator("b").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_player_rejects_league_with_one_table():
    with pytest.raises(ValueError, match="only one table"):
        play_gibbs(condwins.Season.from_games(tiny_games().head(3)), "annis")


@pytest.mark.slow
def test_player_in_chapter_3_works_in_both_themes(page):
    page.goto("notebooks/03_sampler.html")
    click_button(page, "Step")
    expect(page.locator("chain-player #description")).to_contain_text("Step 1 of 3,000")
    page.get_by_role("slider").press("End")
    assert_table_shown(page, sample_draws(1000)[-1])
    assert_margins_equal(page)
    assert page.locator("chain-player .scroller").evaluate(
        "box => box.scrollWidth <= box.clientWidth"
    )
    for theme in "light", "dark":
        page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
        prose = page.locator("article p").first.evaluate("text => getComputedStyle(text).color")
        expect(page.locator("chain-player .runs").first).to_have_css("color", prose)


@pytest.mark.slow
def test_player_shows_proposals_and_rejections(browser):
    target, history = condwins.TargetDistribution(ONE_CYCLE, "annis"), []

    def step(runs, rng):
        proposal = runs + rng.choice([-2, -1, 1, 2]) * CYCLE
        log_weight, proposal_log_weight = target.compute_log_weights(np.array([runs, proposal]))
        is_accepted = np.log(rng.random()) < proposal_log_weight - log_weight
        history.append((proposal, proposal if is_accepted else runs, is_accepted))
        return history[-1][1]

    with browser.new_page() as page:
        page.set_content(play_kernel(ONE_CYCLE, step, step_count=10).data)
        for proposal, runs, is_accepted in history:
            click_button(page, "Step")
            assert read_integers(page, ".runs") == ONE_CYCLE.grid(runs).stack().dropna().tolist()
            expect(page.locator("#description")).to_contain_text(
                "accepted" if is_accepted else "rejected"
            )
            shown = page.locator(".rejected .previous").all_text_contents()[:1]
            assert shown == ([] if is_accepted else [f" not {proposal[0]}"])
        rejection_count = sum(not is_accepted for *_, is_accepted in history)
        assert 0 < rejection_count < 10
        assert page.locator("#trace-rejections").get_attribute("d").count("M") == rejection_count
        expect(page.locator("#summary")).to_contain_text(f"Rejected: {10 * rejection_count}%")


@pytest.mark.slow
def test_player_ends_at_first_table_outside_fiber(browser):
    with browser.new_page() as page:
        page.set_content(play_kernel(ONE_CYCLE, lambda runs, rng: runs + CYCLE).data)
        page.get_by_role("slider").press("End")
        expect(page.locator("#description")).to_contain_text("Step 2 of 2: this table is negative")


@pytest.mark.slow
def test_player_labels_do_not_overlap_on_wide_fiber(browser):
    pairs = [("A", "B"), ("B", "C"), ("C", "A")]
    season = condwins.Season.from_games([(*pair, 7, 4) for pair in pairs for _ in range(19)])
    with browser.new_page(viewport={"width": 390, "height": 667}) as page:
        page.set_content(play_gibbs(season, sweep_count=100).data)
        page.get_by_role("slider").press("End")
        boxes = page.locator(".label:not(:empty)").evaluate_all("""labels => labels.map(label => {
            const range = new Range();
            range.selectNodeContents(label);
            const { left, top, right, bottom } = range.getBoundingClientRect();
            return [left, top, right, bottom];
        })""")
        minima, maxima = np.hsplit(np.array(boxes), 2)
        is_before_end = (minima[:, None] < maxima).all(axis=2)
        assert len(boxes) > 8 and (is_before_end & is_before_end.T).sum() == len(boxes)
        expect(page.get_by_role("button", name="Play")).to_be_in_viewport(ratio=1)
        expect(page.locator("#histogram")).to_be_in_viewport(ratio=1)
