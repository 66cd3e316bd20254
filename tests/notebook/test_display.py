from base64 import b64decode

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from myst_nb.ext.glue import extract_glue_data_cell
from nbformat.v4 import new_code_cell, new_output

from condwins import formulas, notebook

plt.switch_backend("agg")


@pytest.fixture
def captured_outputs(monkeypatch):
    captured = []

    def display(data, *, raw, metadata=None):
        captured.append(new_output("display_data", data, metadata=metadata or {}))

    monkeypatch.setattr(notebook.display, "display", display)
    return captured


def parse_rows(output):
    html = BeautifulSoup(output.data["text/html"], "html.parser")
    return [[cell.text.strip() for cell in row.select("th, td")] for row in html.select("tr")]


def test_show_markdown_dedents_text(captured_outputs):
    notebook.show_markdown("""
        One
        two
    """)
    assert captured_outputs[0].data["text/markdown"].strip() == "One\ntwo"


def test_show_source_shows_function_definition(captured_outputs):
    notebook.show_source(formulas.james)
    assert captured_outputs[0].data["text/markdown"].startswith("````python\ndef james(")


def test_show_table_rounds_by_column_without_negative_zero(captured_outputs):
    frame = pd.DataFrame(
        {"year": [2004, 2005], "difference": [-1e-9, np.nan], "fraction": [0.12345, 1]}
    )
    notebook.show_table(frame, {"fraction": 3})
    assert parse_rows(captured_outputs[0]) == [
        ["year", "difference", "fraction"],
        ["2004", "0.00", "0.123"],
        ["2005", "–", "1.000"],
    ]


def test_show_table_escapes_html(captured_outputs):
    notebook.show_table(pd.DataFrame({"<i>": ["<b>"]}, pd.Index(["<u>"], name="<s>")))
    assert parse_rows(captured_outputs[0]) == [["<s>", "<i>"], ["<u>", "<b>"]]


def test_show_table_is_untruncated_and_deterministic(captured_outputs):
    for _ in range(2):
        notebook.show_table(pd.DataFrame(np.ones((100, 30))))
    assert np.shape(parse_rows(captured_outputs[0])) == (101, 30)
    assert captured_outputs[0] == captured_outputs[1]


def test_show_figure_emits_caption_and_alt_text_and_closes_figure(captured_outputs):
    plt.close("all")
    plt.plot([0, 1])
    notebook.show_figure("fig-line", "A\n    caption.", alt="A rising\n    line.")
    image, caption = captured_outputs
    assert b64decode(image.data["image/png"]).startswith(b"\x89PNG")
    assert image.data["text/plain"] == "A rising line."
    assert caption.data == {
        "text/markdown": '<a id="fig-line"></a>A caption.',
        "text/plain": "fig-line",
    }
    assert not plt.get_fignums()


def test_glue_output_is_read_by_myst_nb(captured_outputs):
    notebook.glue("wins", "3.5")
    [(name, output)] = extract_glue_data_cell(new_code_cell(outputs=captured_outputs))
    assert (name, output.data) == ("wins", {"text/plain": "3.5"})


def test_minus_signs_replace_hyphens_outside_code(captured_outputs):
    notebook.show_markdown("From -0.5 (-2) to 1e-10, in 1998-2004.\n\n- 3 items")
    notebook.show_source(lambda: abs(-1))
    assert (
        captured_outputs[0].data["text/markdown"]
        == "From −0.5 (−2) to 1e-10, in 1998-2004.\n\n- 3 items"
    )
    assert "abs(-1)" in captured_outputs[1].data["text/markdown"]
    notebook.show_markdown("`min(-1, x)` is -1\n```\ny = -2\n```\nand -2")
    assert (
        captured_outputs[2].data["text/markdown"] == "`min(-1, x)` is −1\n```\ny = -2\n```\nand −2"
    )
