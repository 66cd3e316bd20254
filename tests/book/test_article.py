import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import typst
from article import collect_inputs, compile_article

NOTEBOOK_DIRECTORY = Path(__file__).parents[2] / "notebooks"


@pytest.fixture(scope="module")
def article_inputs():
    return collect_inputs(NOTEBOOK_DIRECTORY)


def extract_pages(pdf):
    """Return the text of each page, with its white space normalised."""
    if not shutil.which("pdftotext"):
        pytest.skip("requires pdftotext, from Poppler")
    command = ["pdftotext", "-layout", "-enc", "UTF-8", "-", "-"]
    text = subprocess.run(command, input=pdf, capture_output=True, check=True).stdout.decode()
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


def count_pages(pdf):
    return len(re.findall(rb"/Type ?/Page\b", pdf))


@pytest.mark.slow
def test_article_has_six_to_ten_pages(article_inputs):
    assert 6 <= count_pages(compile_article(article_inputs)) <= 10


def test_article_prints_stored_values(article_inputs):
    text = " ".join(extract_pages(compile_article(article_inputs)))
    values = json.loads(article_inputs["data.json"])["values"]
    assert "The tables reproduce: 50 of the 50" in text
    tables = [json.loads(rows) for name, rows in values["4"].items() if name.startswith("table-")]
    entries = [" ".join(row) for rows in tables for row in rows[1:]]
    assert len(entries) == 50
    assert [entry for entry in entries if entry not in text.replace("−", "-")] == []
    assert f"error from {values['9']['rmse-annis']} to {values['9']['rmse-calibrated']}" in text


def test_article_reports_a_disagreeing_entry(article_inputs):
    data = json.loads(article_inputs["data.json"])
    data["values"]["4"]["entries-agreeing"] = "49"
    pages = extract_pages(
        compile_article(article_inputs | {"data.json": json.dumps(data).encode()})
    )
    assert "The tables do not reproduce: only 49 of the 50" in pages[0]


def test_compile_article_names_a_missing_value(article_inputs):
    data = json.loads(article_inputs["data.json"])
    del data["values"]["9"]["rmse-annis"]
    with pytest.raises(typst.TypstError, match="chapter 9 glues no value named rmse-annis"):
        compile_article(article_inputs | {"data.json": json.dumps(data).encode()})


@pytest.mark.slow
def test_built_article_exists_and_is_linked_from_front_page(html_directory):
    assert count_pages((html_directory / "article.pdf").read_bytes()) >= 6
    assert 'href="../article.pdf"' in (html_directory / "book/index.html").read_text(
        encoding="utf-8"
    )
