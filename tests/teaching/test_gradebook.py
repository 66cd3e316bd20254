import io
import zipfile

import openpyxl
import pytest

from condwins.errors import InputError
from condwins.teaching.class_list import Student
from condwins.teaching.gradebook import build_gradebook

TOTALS = [(Student("Otto Brandt", "41"), 0.0), (Student("Inés Quill", "40"), 15.0)]
# The new column is in guillemets: the roster lacks it, and the gradebook has it.
TEMPLATES = {
    "canvas": "Student,ID,Section,Homework (7)«,Homework 2»,Labs Current Score,Final Score\n"
    ",,,Manual Posting«,»,,\n    Points Possible,,,10.00«,17»,(read only),(read only)\n"
    '"Quill, Inés",40,A,8.00«,15»,80,80\n"Brandt, Otto",41,A,«,0»,,\n"Student, Test",99,A,«,»,,\n',
    "moodle": '"First name","Last name","ID number","Course total (Real)"«,"Homework"»\n'
    "Inés,Quill,0040,-«,15»\nOtto,Brandt,0041,-«,0»\nBo,Li,0042,-«,»\n",
    "blackboard": '"Last Name"\t"First Name"\t"Student ID"«\t"Homework"»\r\n'
    '"Quill"\t"Inés"\t"40"«\t"15"»\r\n"Brandt"\t"Otto"\t""«\t"0"»\r\n',
    "brightspace": "Last Name,First Name,ID«,Homework Points Grade»,End-of-Line Indicator\r\n"
    "Quill,Inés,#040«,15»,#\r\nBrandt,Otto,#041«,0»,#\r\n",
    "irregular": 'sep=;\nTitle\n\nName;ID;Note«;Homework»\r\n Inés Quill; 40; "a;""b""\nc"«;15»\n\n'
    "Total: 2\nOtto Brandt;41«;;0»",
    "no-header": "Quill, Inés«,15»\rOtto Brandt«,,0»\r",
}


@pytest.fixture
def build_from_text(tmp_path):
    def build_from_text(text, totals, encoding="utf-8", **columns):
        (tmp_path / "roster.xls").write_bytes(text.encode(encoding))
        return build_gradebook(tmp_path / "roster.xls", totals, 17, columns)

    return build_from_text


@pytest.mark.parametrize(
    ("bom", "encoding"),
    [("", "utf-8"), ("", "cp1252"), *(("\ufeff", e) for e in ("utf-8", "utf-16-le", "utf-16-be"))],
)
@pytest.mark.parametrize("template", TEMPLATES.values(), ids=TEMPLATES)
def test_gradebook_changes_only_new_column(build_from_text, template, bom, encoding):
    parts = (bom + template).replace("»", "«").split("«")
    gradebook = build_from_text("".join(parts[::2]), TOTALS, encoding)
    assert gradebook.content == "".join(parts).encode(encoding)
    assert gradebook.suffix == ".xls"


@pytest.mark.parametrize(
    ("rows", "students", "expected_cells", "expected_note_count"),
    [
        (["Bo Li,2", "Bo Li,1"], [("Bo Li", "1"), ("Bo Li", "2")], ["2", "1"], 0),
        (["Bo Li,07", "Al Wu,7"], [("Al Wu", "7"), ("Bo Li", "7")], ["2", "1"], 0),
        (["Bó Lee,1"], [("Bo Li", "1")], ["1"], 1),
        (["Bo Li,", "Bo Li,"], [("Bo Li", ""), ("Bo Li", "")], ["", ""], 4),
        (["Bo Li,", "Bo Li,"], [("Bo Li", "")], ["", ""], 3),
        (["Bo Li,"], [("Bo Li", "1"), ("Bo Li", "")], [""], 3),
        (["Bo Li,2"], [("Bo Li", "1")], [""], 2),
        (["Bo Li,2", "Al Wu,1"], [("Bo Li", "1"), ("Al Wu", "2")], ["", ""], 4),
        (["Al Wu,1", "Bo Li,2"], [("Bo Li", "1")], ["", ""], 3),
        (["Wei Li,"], [("Li Wei", "")], [""], 2),
        (["Bo Li,1", "Bo Li,1"], [("Bo Li", "1")], ["1", "1"], 0),
        (["Zoe Novak,1"], [("Bo Li", "1")], [""], 2),
        (["Bo Li,bli2"], [("Bo Li", "1", 0, ("bli1",)), ("Bo Li", "2", 0, ("bli2",))], ["2"], 1),
    ],
    ids=[
        *("namesakes-with-ids", "ids-equal-without-zeros", "respelt", "namesakes-without-ids"),
        *("namesake-added", "namesake-removed", "other-id", "ids-swapped", "id-reassigned"),
        *("other-word-order", "two-sections", "id-of-removed-student", "username"),
    ],
)
def test_gradebook_matches_only_unambiguous_rows(
    build_from_text, rows, students, expected_cells, expected_note_count
):
    totals = [(Student(*student), total) for total, student in enumerate(students, 1)]
    text = "\n".join(["Name,ID", "Otto Brandt,41", *rows])
    gradebook = build_from_text(text, [*totals, TOTALS[0]])
    cells = [line.split(",")[2] for line in gradebook.content.decode().splitlines()[2:]]
    assert cells == expected_cells
    assert len(gradebook.notes) == expected_note_count


def test_gradebook_matches_email_and_skips_staff(build_from_text):
    text = "Naam,ID,Email,Role\nBo Li,1,a@x.test,TA\nBo Li,2,b@x.test,Student\n"
    gradebook = build_from_text(text, [(Student("Bo Li", "B@x.test"), 9.5)], name="Naam")
    assert [line.split(b",")[4] for line in gradebook.content.splitlines()[1:]] == [b"", b"9.5"]


@pytest.mark.parametrize("text", ["", "Name\n", "Name,ID\nBo Li,1\n"])
def test_gradebook_rejects_roster_without_match(build_from_text, text):
    with pytest.raises(InputError, match=r"No row of roster\.xls"):
        build_from_text(text, TOTALS)


def test_gradebook_rejects_zip(tmp_path):
    with zipfile.ZipFile(tmp_path / "roster.zip", "w") as archive:
        archive.writestr("roster.csv", "Name\nOtto Brandt\n")
    with pytest.raises(InputError, match="zip"):
        build_gradebook(tmp_path / "roster.zip", TOTALS, 17)


def test_gradebook_keeps_workbook_cells_and_sheets(tmp_path):
    grids = {
        "Notes": [("Due on Friday",)],
        "A": [("Title", None, None), ("Name", "ID", "Sum"), ("Inés Quill", "040", "=1+1")],
        "B": [("Name", "ID"), ("Otto Brandt", 41)],
    }
    workbook = openpyxl.Workbook(write_only=True)
    for title, rows in grids.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook.save(tmp_path / "roster.xlsx")
    gradebook = build_gradebook(tmp_path / "roster.xlsx", TOTALS, 17)
    result = openpyxl.load_workbook(io.BytesIO(gradebook.content))
    assert [cell.value for cell in result["A"]["D"]] == [None, "Homework", 15]
    assert [cell.value for cell in result["B"]["C"]] == ["Homework", 0]
    for title, rows in grids.items():
        assert list(result[title].iter_rows(max_col=len(rows[0]), values_only=True)) == rows
