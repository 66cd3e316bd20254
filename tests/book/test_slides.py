import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from slides import collect_excerpts, render_lecture

ROOT = Path(__file__).parents[2]
LECTURES = sorted(ROOT.glob("book/slides/*.md"))
for_each_lecture = pytest.mark.parametrize("path", LECTURES, ids=lambda path: path.stem)

FIND_OVERFULL_SLIDES = """() => [...document.querySelectorAll("section")].filter(slide => {
    const parts = [slide, ...slide.querySelectorAll("pre, figure, .frame")];
    return parts.some(part => part.scrollWidth > part.clientWidth + 1)
        || slide.scrollHeight > slide.clientHeight + 1
        || [...slide.querySelectorAll("img")].some(image => image.clientHeight < 300);
}).map(slide => slide.id)"""


@pytest.fixture(scope="module")
def chapter_excerpts():
    return collect_excerpts(ROOT.glob("notebooks/*.ipynb"))


def test_course_page_links_to_eight_lectures():
    page = (ROOT / "book/teaching.md").read_text(encoding="utf-8")
    assert re.findall(r"slides/(\w+)\.html", page) == [path.stem for path in LECTURES]
    assert len(LECTURES) == 8


@pytest.mark.slow
@for_each_lecture
def test_lecture_embeds_chapter_figures(path, chapter_excerpts):
    sources = re.findall(r'<img src="([^;"]+)', render_lecture(path, chapter_excerpts))
    assert set(sources) == {"data:image/png"}


def test_render_lecture_rejects_unknown_excerpt():
    with pytest.raises(KeyError, match="fig-"):
        render_lecture(LECTURES[0], {})


@for_each_lecture
def test_question_slide_has_no_caption_and_precedes_answer(path):
    slides = path.read_text(encoding="utf-8").split("\n---\n")
    kinds = "".join(re.match(r"(?:## ([QA])(?:uestion|nswer))?", text)[1] or "-" for text in slides)
    assert re.fullmatch(r"(-|Q+A)+", kinds)
    assert kinds.count("QA") >= 3
    # A caption says what to notice in its figure.
    assert not [text for text in slides if text.startswith("## Question") and "(figure:" in text]


@pytest.mark.slow
@for_each_lecture
def test_slides_fit_and_render_math_offline(page, path):
    page.set_viewport_size({"width": 1280, "height": 720})
    assert page.goto(f"slides/{path.stem}.html").ok
    page.evaluate("MathJax.startup.promise.then(() => document.fonts.ready).then(() => null)")
    assert page.locator(".math:not(:has(mjx-container)), mjx-merror").count() == 0
    assert page.evaluate(FIND_OVERFULL_SLIDES) == []


@pytest.mark.slow
def test_answer_is_hidden_until_next_slide(page):
    page.goto("slides/3_metropolis_hastings.html#3")
    visible_heading = page.locator("section h2:visible")
    expect(visible_heading).to_have_text("Question")
    page.keyboard.press("ArrowRight")
    expect(visible_heading).to_contain_text("Answer")
    page.get_by_label("Previous slide").click()
    page.reload()
    expect(visible_heading).to_have_text("Question")
