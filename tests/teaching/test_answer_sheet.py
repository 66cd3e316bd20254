from pathlib import Path

import pandas as pd
import pytest

from condwins.errors import InputError
from condwins.teaching.answer_sheet import read_answer_sheet

pytestmark = pytest.mark.slow

DIRECTORY = Path(__file__).parent


@pytest.mark.parametrize(
    "save",
    [
        lambda frame, path: frame.to_csv(path, sep=";", decimal=",", index=False),
        lambda frame, path: frame.to_csv(path, sep="\t", encoding="utf-16", index=False),
        lambda frame, path: frame.iloc[:, ::-1].copy().assign(Notes="").to_csv(path),
        lambda frame, path: frame.to_excel(path.with_suffix(".xlsx"), startrow=2),
    ],
)
def test_answer_sheet_survives_resaving(answers_path, tmp_path, save):
    save(pd.read_csv(answers_path), tmp_path / "answers.csv")
    keys, expected = map(read_answer_sheet, (next(tmp_path.iterdir()), answers_path))
    assert [(key.student.name, set(key.answers), key.bug_answers) for key in keys] == [
        (key.student.name, set(key.answers), key.bug_answers) for key in expected
    ]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda frame: frame.round({"q2_exact_mean": 2}), "line 2: .* checksum"),
        (lambda frame: frame.assign(file=frame["file"][::-1].to_numpy()), "checksum"),
        (lambda frame: frame.drop(columns="checksum").round(2), "fewer than 4 decimals"),
        (lambda frame: frame.assign(q6_distance="#REF!"), 'q6_distance is "#REF!"'),
        (lambda frame: frame[["name", "id"]], "no rows under a header"),
    ],
)
def test_answer_sheet_rejects_changed_values(answers_path, tmp_path, edit, message):
    edit(pd.read_csv(answers_path)).to_csv(tmp_path / "answers.csv", index=False)
    with pytest.raises(InputError, match=message):
        read_answer_sheet(tmp_path / "answers.csv")


@pytest.mark.parametrize(
    ("path", "columns"),
    [
        (None, ["name", "id"]),
        (None, ["name"]),
        (None, ["id"]),
        (DIRECTORY / "version_0_1/answers.csv", ["name", "id"]),
        (DIRECTORY / "version_0_2/reuse/answers.csv", ["name", "id"]),
    ],
)
def test_answer_sheet_rejects_partial_sort(answers_path, tmp_path, path, columns):
    frame = pd.read_csv(path or answers_path, dtype=str)
    frame[columns] = frame[columns].to_numpy()[::-1]
    frame.to_csv(tmp_path / "answers.csv", index=False)
    with pytest.raises(InputError, match=f"the {columns[0]} .* another student's"):
        read_answer_sheet(tmp_path / "answers.csv")


def test_answer_sheet_accepts_full_sort_and_corrected_name(answers_path, tmp_path):
    frame = pd.read_csv(answers_path)[::-1].assign(name=["Bo Li", "Ada Nunez"], id=["13", "7"])
    frame.to_csv(tmp_path / "answers.csv", index=False)
    students = [key.student[:2] for key in read_answer_sheet(tmp_path / "answers.csv")]
    assert students == [("Bo Li", "13"), ("Ada Nunez", "7")]


def test_answer_sheet_accepts_dropped_problem(answers_path, tmp_path):
    frame = pd.read_csv(answers_path).filter(regex="^(?!q5_|checksum)")
    frame.to_csv(tmp_path / "answers.csv", index=False)
    assert len(read_answer_sheet(tmp_path / "answers.csv")[0].answers) == 19
