"""The report shows the values in the findings. The other tests assert on the findings."""

import re
from pathlib import Path

import pytest
from leagues import parse_season

from condwins import SamplerCheck, enumerate_tables
from condwins.checks.findings import (
    ConstraintViolation,
    InsufficientMoves,
    KernelFindings,
    StateSet,
)

FIBER = enumerate_tables(parse_season("AB64 BC72 CA45"), "annis")
TABLE = FIBER.runs[2].tolist()


@pytest.mark.parametrize(
    ("fault", "expected_values"),
    [
        (StateSet("unreached tables", 3, 0.125, mode=2), [TABLE, "12.5%"]),
        (ConstraintViolation("negative runs", [], 1, 7, 1), ["B against A", "draw 7"]),
        (ConstraintViolation("broken margins", [], 4, 0, 1, 2), ["B's runs allowed", TABLE]),
        (ConstraintViolation("infeasible tables", [], 2, 0, 1), ["B against C"]),
    ],
)
def test_fault_sentence_has_values_of_fault(fault, expected_values):
    sentence = SamplerCheck(FIBER, KernelFindings(1, [fault])).faults[fault.kind]
    assert all(str(value) in sentence for value in expected_values)


@pytest.mark.parametrize(
    ("findings", "heading", "note"),
    [
        (KernelFindings(1, [], period=2), "Passed", "period 2"),
        (
            KernelFindings(1, [InsufficientMoves(0, 0)], likely_bug="never_moves"),
            "Inconclusive",
            "Likely bug",
        ),
    ],
)
def test_report_has_heading_and_note(findings, heading, note):
    report = repr(SamplerCheck(FIBER, findings))
    assert report.startswith(heading) and note in report


def test_report_matches_students_page(capsys):
    page = (Path(__file__).parents[2] / "book/students.md").read_text(encoding="utf-8")
    code, report = re.findall(r"```(?:python|text)\n(.*?)```", page, re.DOTALL)
    exec(code, {})
    assert capsys.readouterr().out == report
