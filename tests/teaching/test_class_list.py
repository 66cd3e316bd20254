import re

import openpyxl
import pytest

from condwins.errors import InputError
from condwins.teaching.class_list import Student, read_class_list

NAMES = ["Ines Quill", "Otto Brandt"]


@pytest.fixture
def read_text(tmp_path):
    def read_text(text, encoding="utf-8", **columns):
        (tmp_path / "class.csv").write_bytes(text.encode(encoding))
        return read_class_list(tmp_path / "class.csv", columns)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "Ada Núñez\nBo Li",
        "\ufeffAda Núñez\r\n\r\n  Bo   Li \r\n",
        "Ada Nu\u0301n\u0303ez\rBo Li\r",
        "Name\nAda Núñez\nBo Li\n",
        "Students\n\nName\nAda Núñez\nName\nBo Li\nTotal: 2\n",
        "Students,\nStatistics 101,\n,\nGroup,Student name\nA,Ada Núñez\n,\nB,Bo Li\n",
        "First name,Last name\nAda,Núñez\nBo,Li\n",
        "\ufeffSurname;Forename;Mark\nNúñez;Ada;1,5\nLi;Bo;2\n",
        "sep=;\nName;Vorname\nNúñez;Ada\nLi;Bo\n",
        "Name\tFirst name\nAda Núñez\tAda\nBo Li\tBo\n",
        "Student,Quiz\n    Points Possible,10\nAda Núñez,9\nBo Li,8\n",
        "```csv\nName\nAda Núñez\nBo Li\n```\n",
        "1,Ada Núñez\n2,Bo Li\n",
    ],
)
def test_class_list_accepts_layout(read_text, text):
    assert read_text(text)[0] == [Student("Ada Núñez"), Student("Bo Li")]


@pytest.mark.parametrize("header", ["", "Name\n"])
@pytest.mark.parametrize("quote", ["", '"'])
def test_last_comma_first_is_one_name(read_text, header, quote):
    names = ["Núñez, Ada", "Cher", "Last, James", "Given, Shay"]
    students, _ = read_text(header + "".join(f"{quote}{name}{quote}\n" for name in names))
    assert [student.name for student in students] == names


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp932"])
def test_class_list_reads_japanese_headings(read_text, encoding):
    students, _ = read_text("学籍番号,姓,名\n1,山田,太郎\n2,佐藤,花子\n", encoding)
    assert students == [Student("山田 太郎", "1"), Student("佐藤 花子", "2")]


def test_duplicate_names_are_distinguished_by_id_or_index(read_text):
    students, notes = read_text("Name,E-mail\nBo Li,bo@x.test\nBo Li,li@x.test\nAl,\nAL,\n")
    assert [student.key for student in students] == [
        ("bo li", "bo@x.test", 0),
        ("bo li", "li@x.test", 0),
        ("al", "", 0),
        ("al", "", 1),
    ]
    assert notes[-1] == 'Listed more than once, with a league each time: "AL".'


def test_class_list_keeps_platform_ids(read_text):
    students, _ = read_text("OrgDefinedId,Username,Name,Student ID\n#8,bli,Bo Li,\n")
    assert students == [Student("Bo Li", "bli", other_ids=("#8",))]


def test_student_key_ignores_case_and_apostrophe_style():
    assert Student("Zoë O’Neil").key == Student("ZOË O'NEIL").key


def test_class_list_reports_row_without_name(read_text):
    assert "class.csv, line 3" in read_text("Name,ID\nAda,1\n,2\n")[1][0]


def test_class_list_reads_every_sheet_with_header(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Marks are due on Friday"])
    for number, name in (101, "Ada"), (102.0, "Bo"):
        sheet = book.create_sheet()
        sheet.append(["Student ID", "Name"])
        sheet.append([number, name])
    book.save(tmp_path / "class.xlsx")
    students, notes = read_class_list(tmp_path / "class.xlsx")
    assert students == [Student("Ada", "101"), Student("Bo", "102")]
    assert "class.xlsx (Sheet)" in notes[0]


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("", "has no names"),
        ("Name\n\n", "has no names"),
        ("Ada, Bo, Cy\n", "line 1 .* is neither one name"),
        ("Name,ID\nAl Wu,1\nID,Name\n2,Bo Li\n", "line 3 .* another order"),
        ("Name,ID,,Name,ID\nAl Wu,1,,Bo Li,2\n", "heads two lists"),
        ("Name,Group\nLi, Bo,A\n", "line 2 .* has more cells than the header"),
        ("".join(f"Pupil {n}\n" for n in range(2001)), "more than 2,000 names"),
    ],
    ids=range(7),
)
def test_class_list_rejects_empty_ambiguous_or_oversized_input(read_text, text, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        read_text(text)


def parse_excluded_lines(notes):
    return [int(number) for number in re.findall(r"Left out class.csv, line (\d+)", str(notes))]


EXPORTS = {
    "classroom": (
        "Last Name,First Name,Email Address,Quiz\nDate,,,Sep 3\nPoints,,,20\nClass average,,,8\n"
        "Quill,Ines,i@x.test,7\nBrandt,Otto,o@x.test,9\n",
        [2, 3, 4],
    ),
    "unknown-labels": (
        "Nachname,Vorname,Adresse,Quiz\nDatum,,,3.9.\nPunkte,,,20\n"
        "Quill,Ines,i@x.test,7\nBrandt,Otto,o@x.test,9\n",
        [2, 3],
    ),
    "labels-without-ids": ("Name,Quiz\nPoints,9\nInes Quill,7\nOtto Brandt,9\nAverage,8\n", [2, 5]),
    "two-sections": ("Name,ID,Group\nInes Quill,1,A\nOtto Brandt,2,A\nInes Quill,1,B\n", [4]),
    "statistics": (
        "Name,ID\nInes Quill,1\nOtto Brandt,2\nStudents: 2\nClass Total\nStd Dev\nMaximum\n",
        [4, 5, 6, 7],
    ),
    "canvas": (
        "Student,ID,Section,Quiz (7)\n,,,Manual Posting\n    Points Possible,,,10\n"
        'Ines Quill,40,A,8\nOtto Brandt,41,A,8\n"Student, Test",99,A,\n',
        [2, 3, 6],
    ),
    "moodle": (
        '"First name","Last name","ID number",Institution,"Email address","Course total (Real)"\n'
        "Ines,Quill,,North,i@x.test,-\nOtto,Brandt,7,North,o@x.test,-\n",
        [],
    ),
    "blackboard": (
        '"Last Name"\t"First Name"\t"Username"\t"Student ID"\n"Quill"\t"Ines"\t"iq"\t""\n'
        '"Brandt"\t"Otto"\t"ob"\t""\n"Harte_PreviewUser"\t"Vera"\t"vh_previewuser"\t""\n',
        [4],
    ),
    "brightspace": (
        "OrgDefinedId,Last Name,First Name,Role\n#1,Quill,Ines,Learner\n#2,Brandt,Otto,\n"
        "#3,Harte,Vera,Teacher\n#4,Li,Bo,TA\n#5,Li,Al,Observer\n#6,Vell,Tariq,Docent\n",
        [4, 5, 6, 7],
    ),
    "unknown-role-heading": (
        "Name,Type\nVera Harte,Teacher\nInes Quill,Student\nOtto Brandt,Student\n",
        [2],
    ),
    "title-and-repeated-header": ("Statistics\nName\nInes Quill\nName\nOtto Brandt\n", [1, 4]),
    "no-header": ("# Monday\nInes Quill\nOtto Brandt\nTest Student\nTotal: 2\n", [1, 4, 5]),
}


@pytest.mark.parametrize(("text", "expected_lines"), EXPORTS.values(), ids=EXPORTS)
def test_class_list_reports_each_excluded_row(read_text, text, expected_lines):
    students, notes = read_text(text)
    assert [student.name for student in students] == NAMES
    assert parse_excluded_lines(notes) == expected_lines


def test_whole_name_beside_first_name_needs_no_id(read_text):
    students, _ = read_text("Name,First name,ID\nInes Quill,Ines,1\nOtto Brandt,Otto,\n")
    assert [student.name for student in students] == NAMES


def test_class_list_reports_included_row_without_id(read_text):
    students, notes = read_text("Name,ID\nInes Quill,1\nOtto Brandt,2\nGemiddelde,\n")
    assert len(students) == 3
    assert notes[0].startswith("class.csv, line 4")


def test_column_numbers_require_name(read_text):
    with pytest.raises(InputError, match="needs name="):
        read_text("7,Bo Li\n", id="1")
    assert read_text("7,Bo Li\n", id="1", name="2")[0] == [Student("Bo Li", "7")]


def test_class_list_keeps_students_named_like_labels(read_text):
    text = "Last name,First name,ID\nDate,Mio,\nTest,Al,2\nDate,,3\nStudent,Jo,4\nSukarno,,5\n"
    names = [student.name for student in read_text(text)[0]]
    assert names == ["Mio Date", "Al Test", "Date", "Jo Student", "Sukarno"]


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Voornaam,Achternaam\nInes,Quill\nOtto,Brandt\n", {"name": "Voornaam+Achternaam"}),
        ("Students\nVoor,Achter\nInes,Quill\nOtto,Brandt\n", {"name": "voor + achter"}),
        ("Nr;Naam\n1;Ines Quill\n2;Otto Brandt\n", {"name": "Naam"}),
        ("Voor+achternaam,Groep\nInes Quill,A\nOtto Brandt,B\n", {"name": "Voor+achternaam"}),
        ("Naam,Soort\nInes Quill,Student\nOtto Brandt,Student\nBo Li,Docent\n", {"name": "Naam"}),
        ("FAMILIENNAME;VORNAME\nQuill;Ines\nBrandt;Otto\n", {"name": "VORNAME+FAMILIENNAME"}),
        ("Surname,Roepnaam\nQuill,Ines\nBrandt,Otto\n", {"name": "Roepnaam+Surname"}),
        ("Name,Rufname\nQuill,Ines\nBrandt,Otto\n", {"name": "Rufname+Name"}),
        ("Student,Naam\n40,Ines Quill\n41,Otto Brandt\n", {"name": "Naam"}),
        ("Quill,Ines\nBrandt,Otto\n", {"name": "2+1"}),
        ("Nombre,Grupo\nInes Quill,Norte\nOtto Brandt,Sur\n", {"name": "Nombre"}),
        (
            "Name,Rol\nInes Quill,Alumna\nOtto Brandt,Alumno\nBo Li,Profesor\n",
            {"student": "alumna+Alumno"},
        ),
        (
            "Name,Role\nInes Quill,Student\nOtto Brandt,PhD student\n",
            {"student": "Student+PhD student"},
        ),
        ("Name,Role\nInes Quill,Leader\nOtto Brandt,Scribe\n", {"role": ""}),
    ],
)
def test_unclear_table_is_rejected_until_columns_are_given(read_text, text, columns):
    with pytest.raises(InputError, match=f"class.csv.*--columns.* {next(iter(columns))}="):
        read_text(text)
    assert [student.name for student in read_text(text, **columns)[0]] == NAMES


def test_single_column_reports_possible_header(read_text):
    text = "Naam\nQuill, Ines\nBrandt, Otto\n"
    assert re.search('line 1 ."Naam".*--columns', read_text(text)[1][0])
    assert read_text(text, name="Naam")[0] == [Student("Quill, Ines"), Student("Brandt, Otto")]


@pytest.mark.parametrize("text", ["Name\nLi,Bo\nLi,Al\nLi,Jo\n", "Li,Bo\nLi, Al\nLi, Jo\n"])
def test_last_comma_first_may_lack_space(read_text, text):
    assert [student.name for student in read_text(text)[0]] == ["Li, Bo", "Li, Al", "Li, Jo"]


@pytest.mark.parametrize(("heading", "expected_id"), [("Login", "iq"), ("", "")])
def test_columns_override_id(read_text, heading, expected_id):
    students, _ = read_text("Name,Email,Login\nInes Quill,i@x.test,iq\n", id=heading)
    assert students == [Student("Ines Quill", expected_id)]


@pytest.mark.parametrize(
    "columns", [{"name": "Naam"}, {"name": ""}, {"name": "3"}, {"id": "Nr"}, {"team": "ID"}]
)
def test_class_list_rejects_invalid_columns(read_text, columns):
    with pytest.raises(InputError, match=f"--columns.*{next(iter(columns))}"):
        read_text("Name,ID\nInes Quill,1\n", **columns)
