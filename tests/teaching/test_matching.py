import pytest

from condwins.teaching.answer_sheet import AnswerKey
from condwins.teaching.class_list import Student
from condwins.teaching.matching import Matcher

STUDENTS = {
    "garcia": Student("Garcia, María", "20270108"),
    "lopez": Student("Maria Garcia Lopez", "40", other_ids=("mgl9", "lopez.m@x.test")),
    "li": Student("Bo Li"),
}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("Maria Garcia_12_assignsubmission_file/Bo-Li.ipynb", {"garcia"}),
        ("Maria Garcia Lopez_12_assignsubmission_file/a.ipynb", {"lopez"}),
        ("garciamaria_LATE_7_8_a.ipynb", {"garcia"}),
        ("Mari\u0301a Garcia.ipynb", {"garcia"}),
        ("HW3_mgl9_attempt_2027-01-05_a.ipynb", {"lopez"}),
        ("lopez.m.ipynb", {"lopez"}),
        ("20270108.ipynb", {"garcia"}),
        ("20270108.zip/Bo Li.ipynb", {"li"}),
        ("HW3_someone_attempt_2027-01-08-10-40_a.ipynb", set()),
        ("symbolic.ipynb", set()),
    ],
)
def test_path_identifies_student(path, expected):
    keys = [
        AnswerKey(student, "", f"{key}-id", "", [], {}, {}) for key, student in STUDENTS.items()
    ]
    assert Matcher(keys).find_students(path) == {f"{key}-id" for key in expected}
