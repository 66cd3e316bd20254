import pytest
from teaching.notebooks import build_cell

from condwins.teaching import execution
from condwins.teaching.attempts import list_attempts
from condwins.teaching.execution import execute_cells
from condwins.teaching.notebook import SETUP_TEMPLATE
from condwins.teaching.submissions import RECORD_TYPE, parse_cell

REPORT = "\nreport_answers(mean=mean)"
VERSION_2_SETUP = """
def report_answers(**answers):
    for name, value in answers.items():
        print(f"Answer: {name} = {value!s:.60}")
"""
VERSION_3_SETUP = SETUP_TEMPLATE.partition("student =")[0].format(record_type=RECORD_TYPE)


def parse_cells(cells):
    return list(filter(None, map(parse_cell, cells)))


def find_answer(cells, name="mean"):
    attempts = list_attempts(cells, name, ["mean", "count"])
    return attempts[-1].value if attempts else None


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("mean = 0.25", "", 0.25),
        ("mean = -1 / 4  # by hand", "", -0.25),
        ("%time f()\nmean = 0.25", "", 0.25),
        ("report_answers(mean=0.25)", "", 0.25),
        ("average = 0.25\nreport_answers(mean=average)", "", 0.25),
        ("mean = 0.25" + REPORT, "Answer: mean = 0.5\n", 0.25),
        ("mean = f()" + REPORT + "\nmean = 0.001", "Answer: mean = 0.25\n", 0.25),
        ("mean = 0.25" + REPORT + "\nmean = 0.001", "", 0.25),
        ("mean = f()", "Answer: mean = 2.5e-05\n", 2.5e-5),
        ("mean = f()", "Answer: mean = 1/4\n", 0.25),
        ("mean = f()", "Answer: mean = [0.25]\n", 0.25),
        ("mean = f()", "Answer: mean = (0.25+0j)\n", 0.25),
        ("mean = f()", "Answer: mean = [0.25-1.e-17j]\n", 0.25),
        ("mean = f()", "step 9\rAnswer: mean = 0.25\r\n", 0.25),
        ("mean = f()", "....Answer: mean = 0.25\n", 0.25),
        ("mean = f()\nmean", "np.float64(0.25)\n", 0.25),
        ("mean = f()\nmean", "9%\rnp.complex128(0.25+0j)\n", 0.25),
        ("mean = f()\ncount, mean", "(7, np.float64(0.25))\n", 0.25),
        ("mean = f()\nmean, count", "(np.float64(0.25), 7)\n", 0.25),
        ("mean = f()\nprint(mean, count)", "0.25 7\n", 0.25),
        ("mean = f()\nprint('mean:', mean)", "mean: 0.25\n", 0.25),
        ("mean = f()\nprint(f'{mean=}')", "mean=np.float64(0.25)\n", 0.25),
        ("mean = ...", "Answer: mean = Ellipsis\n", None),
        ("mean = f()", "Answer: mean = [1, 2]\n", None),
        ("mean = f()", "Answer: mean = (0.25+0.5j)\n", None),
        ("mean = f()", "exact_mean = 0.25\n", None),
        ("mean = f()\ncount", "7\n", None),
        ("mean = 0\nfor x in xs:\n    mean += x", "", None),
        ("mean = 1 / 0", "", None),
        ("mean = (", "", None),
    ],
)
def test_answer_without_record_is_typed_or_displayed_value(source, output, expected):
    assert find_answer(parse_cells([build_cell(source, output)])) == expected


@pytest.mark.parametrize(
    "other",
    [
        build_cell("mean = 9" + REPORT, count=4, record={"mean": 9}),
        build_cell("mean = 9" + REPORT, count=None),
        build_cell("mean = 9" + REPORT, cell_type="markdown"),
        build_cell("mean = ..." + REPORT, count=6, record={"mean": "not a single number"}),
        build_cell("mean = 9\nmean", "9", count=6),
        build_cell("print(text)", "Answer: mean = 9\n", count=6),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_last_record_takes_precedence(other, order):
    reporting = build_cell("mean = 1" + REPORT, count=5, record={"mean": 0.25})
    assert find_answer(parse_cells([reporting, other][::order])) == 0.25


@pytest.mark.parametrize("cell_type", ["markdown", "raw"])
@pytest.mark.parametrize("template", ["{}", "```python\n{}\n```"])
def test_typed_answer_in_text_cell_counts_as_never_run(cell_type, template):
    cell = build_cell(template.format("mean = 0.25" + REPORT), cell_type=cell_type)
    attempt = list_attempts(parse_cells([cell]), "mean", ["mean"])[-1]
    assert (attempt.value, attempt.was_never_run) == (0.25, True)


@pytest.mark.parametrize("answer_cell", ["mean = f()" + REPORT, "mean = f()\ncount = 7"])
def test_reused_variable_does_not_replace_unstored_answer(answer_cell):
    cells = [build_cell(answer_cell), build_cell("mean = 0.001", count=2)]
    assert find_answer(parse_cells(cells)) is None


@pytest.mark.slow
@pytest.mark.parametrize("setup", [VERSION_2_SETUP, VERSION_3_SETUP], ids=["2", "3"])
@pytest.mark.parametrize(
    "sources",
    [
        ["mean = 2**-2" + REPORT + "\nmean = 0.001", "mean = 9"],
        ["try:\n    import os\nexcept ImportError:\n    !pip install os\nmean = 2**-2" + REPORT],
        ["1 / 0", "%time mean = 2**-2" + REPORT],
        ["import os\nos.system('echo text')\nprint(1, end='')\nmean = 2**-2 + 0j" + REPORT],
        ["mean = 2**-2" + REPORT, "import os\nos._exit(1)", "mean = 9" + REPORT],
    ],
)
def test_execution_takes_reported_value(setup, sources):
    cells = parse_cells(build_cell(source, count=None) for source in [setup, *sources])
    executed, timed_out = execute_cells(cells, ["mean"])
    assert (find_answer(executed), timed_out) == (0.25, False)


def test_execution_without_report_takes_value_in_answer_cell():
    sources = ["mean = 2**-2\ncount = len('ab')", "mean = 3**2", "count = [count, count]"]
    executed, _ = execute_cells(parse_cells(map(build_cell, sources)), ["mean", "count"])
    assert (find_answer(executed), find_answer(executed, "count")) == (0.25, 2)


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("np.array([[0.123456]])", 0.123456),
        ("pd.Series([0.25])", 0.25),
        ("__import__('fractions').Fraction(1, 4)", 0.25),
        ("__import__('decimal').Decimal('0.25')", 0.25),
        ("np.float32(0.25)", 0.25),
        ("f'{0.25:.4f}'", 0.25),
        ("np.complex128(0.25, 1e-16)", 0.25),
        ("[1, 2] * 1", None),
        ("{} | {}", None),
        ("10**400", None),
    ],
)
def test_report_answers_records_any_single_number(expression, expected):
    source = f"np.set_printoptions(precision=1)\nreport_answers(mean={expression})"
    outputs = []
    exec(f"{VERSION_3_SETUP}\n{source}", {"display": lambda data, raw: outputs.append(data)})
    cell = build_cell(source, record=outputs[0][RECORD_TYPE])
    assert find_answer(parse_cells([cell])) == expected


@pytest.mark.slow
def test_execution_timeout_keeps_earlier_answers(monkeypatch):
    monkeypatch.setattr(execution, "EXECUTION_TIMEOUT", 8)
    sources = ["mean = 2**-2", "import time; time.sleep(600)"]
    executed, timed_out = execute_cells(parse_cells(map(build_cell, sources)), ["mean"])
    assert (find_answer(executed), timed_out) == (0.25, True)
