import io
import re
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from condwins.errors import InputError
from condwins.games import read_games
from condwins.tabular import sheets


def build_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def build_workbook(**frames):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as writer:
        for title, frame in frames.items():
            frame.to_excel(writer, sheet_name=title, index=False, startrow=2, startcol=1)
    return buffer.getvalue()


TEXT_VARIANTS = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces after commas": lambda text: text.replace(",", " , "),
    "sep line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "title with commas": lambda text: "Scores, home, and away, 2024\n\n" + text.replace(",", ";"),
    "blank rows": lambda text: text.replace("\n", "\n\n,,,,\n"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "unicode text": lambda text: text.replace(",", "\t").encode("utf-16"),
    "utf-16-le": lambda text: text.encode("utf-16-le"),
    "utf-16-be": lambda text: text.replace("\n", "\r\n").encode("utf-16-be"),
    "accent after a long preamble": lambda text: (("x" * 999 + "\n") * 45 + text).encode("cp1252"),
    "decomposed accent": lambda text: text.replace("Á", "A\u0301", 1),
    "decimals": lambda text: text.replace(",5,3", ",5.0,3.00e+00"),
    "decimal commas": lambda text: text.replace(",", ";").replace(";5;3", ";5,0;3,0"),
    "zip": lambda text: build_zip(
        {"a/league.csv": text, "__MACOSX/._league.csv": "\0", "x.png": "."}
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("transform", TEXT_VARIANTS.values(), ids=TEXT_VARIANTS)
def test_text_variants_give_same_records(transform, league, write_file, read_records, expected):
    assert read_records(write_file(transform(league))) == expected


def test_cp932_is_detected(league, write_file, read_records, expected):
    text = league.replace("Águilas", "阪神タイガース")
    assert read_records(write_file(text.encode("cp932")))["阪神タイガース"] == expected["Águilas"]


def test_frame_index_counts_as_columns(frame, read_records, expected):
    assert read_records(frame.set_index(["Home", "Away"]).astype({"Home Score": float})) == expected


def test_workbook_skips_sheets_without_games(frame, write_file, read_records, expected, read_notes):
    path = write_file(
        build_workbook(Notes=pd.DataFrame({"by": ["me"]}), Games=frame), "league.xlsx"
    )
    assert read_records(path) == expected
    assert '"Notes"' in read_notes(path)


def test_several_sheets_require_selection(frame, write_file, read_records, expected):
    path = write_file(
        build_workbook(Early=frame[:4], Late=frame[4:], Playoffs=frame[:1]), "league.xlsx"
    )
    with pytest.raises(InputError, match='"Early", "Late", "Playoffs"') as caught:
        read_games(path)
    assert caught.value.remedy == {"where": {"sheet": ["Early", "Late"]}}
    assert read_records(path, where={"sheet": ["early", "Late"]}) == expected
    with pytest.raises(InputError, match='sheet "lat"'):
        read_games(path, where={"sheet": ["Early", "Lat"]})


def test_workbook_reads_one_log_per_sheet(logs, write_file, read_records, expected):
    assert (
        read_records(write_file(build_workbook(**dict(list(logs.groupby("Tm")))), "logs.xlsx"))
        == expected
    )


def test_workbook_error_names_row(frame, write_file):
    frame.loc[1, "Home Score"] = -2
    with pytest.raises(InputError, match=r"league\.xlsx, row 5: .*-2"):
        read_games(write_file(build_workbook(Games=frame), "league.xlsx"))


def test_html_with_xls_suffix_is_read(logs, write_file, read_records, expected):
    paths = []
    for team, log in logs.groupby("Tm"):
        unplayed = f"<tr><td>2024-09-01<td>{team}<td>Moles<td colspan=2>Game Preview, and Matchups"
        table = log.to_html(index=False).replace("</tbody>", f"{unplayed}</tbody>")
        page = f"<html><body>{table.replace('Á', '&Aacute;')}</body></html>"
        paths.append(write_file(page, f"{team}.xls"))
    assert read_records(paths) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (bytes(range(256)) * 9, "encoding"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Excel 97"),
        (b"PK\x03\x04 and no more", "corrupt"),
        (build_zip({"[Content_Types].xml": "<"}), "corrupt"),
        (build_zip({"content.xml": "<a/>"}), "document"),
        (build_zip({"picture.png": "."}), "no CSV"),
        (build_zip({"[Content_Types].xml": '<!DOCTYPE a [<!ENTITY b "c">]>'}), "XML entities"),
        (b"<html><p>Too many requests</p></html>", "HTML table"),
        (b"Home,Away,Home Score,Away Score\n", "no games"),
        (b'[{"home": "Otters"}]', "JSON.*CSV.*DataFrame"),
        (b'{"home": "Otters"}\n{"home": "Moles"}', "JSON"),
        (b"PAR1\x15\x04", "Parquet.*CSV.*DataFrame"),
        (b"\x1f\x8b\x08", "archive"),
    ],
    ids=range(14),
)
def test_files_without_games_are_rejected(content, message, write_file):
    with pytest.raises(InputError, match=rf"league\.csv.*{message}"):
        read_games(write_file(content))


def test_invalid_sources_are_rejected(tmp_path):
    for source, message in (
        (tmp_path, f"{re.escape(str(tmp_path))} .*directory"),
        (tmp_path / "absent.csv", r"absent\.csv: No such file"),
        ([], "^source .*empty"),
        (2004, "^source .*2004"),
    ):
        with pytest.raises(InputError, match=message):
            read_games(source)


def test_unterminated_quote_is_rejected(league, write_file, read_records, expected):
    text = league.replace("Away Score", "Away Score,Note")
    assert read_records(write_file(text.replace("5,3", '5,3,"rain,\nthen sun"'))) == expected
    with pytest.raises(InputError, match=r"line 2: .*quotation mark"):
        read_games(write_file(text.replace("5,3", '5,3,"rain')))


@pytest.mark.parametrize(
    ("limit", "kind", "unit"),
    [
        ("MAX_BYTES", "text", "bytes"),
        ("MAX_ROWS", "text", "lines"),
        ("MAX_CELLS", "text", "cells"),
        ("MAX_ROWS", "zip", "lines"),
        ("MAX_ZIPPED_FILES", "workbook", "zipped files"),
        ("MAX_MARKUP_BYTES", "workbook", "bytes unzipped"),
        ("MAX_MARKUP_ROWS", "workbook", "rows in a workbook"),
        ("MAX_MARKUP_CELLS", "workbook", "cells in a workbook"),
        ("MAX_MARKUP_BYTES", "page", "bytes in a web page"),
        ("MAX_MARKUP_ROWS", "page", "rows in a web page"),
        ("MAX_MARKUP_CELLS", "page", "cells in a web page"),
    ],
)
def test_size_limits_are_enforced(limit, kind, unit, league, frame, write_file, monkeypatch):
    content = {
        "text": league,
        "zip": build_zip({"league.csv": league}),
        "workbook": build_workbook(Games=frame),
        "page": frame.to_html(),
    }
    monkeypatch.setattr(sheets, limit, 5)
    with pytest.raises(InputError, match=f"limit.* 5 {unit}"):
        read_games(write_file(content[kind]))


def test_zip_limit_applies_to_uncompressed_size(write_file, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="10,000 bytes unzipped"):
        read_games(write_file(build_zip({"league.csv": "0" * 1_000_000})))


@pytest.mark.slow
def test_workbook_ignores_distant_cell(frame, write_file, read_records, expected, tmp_path):
    book = openpyxl.load_workbook(write_file(build_workbook(Games=frame), "league.xlsx"))
    book.active["XFD1048576"] = "x"
    book.save(tmp_path / "league.xlsx")
    assert read_records(tmp_path / "league.xlsx") == expected


@pytest.mark.slow
@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    edits=st.lists(
        st.tuples(
            st.integers(0, 400), st.integers(0, 12), st.text(',;"\n\r\0 -.²5aO<', max_size=3)
        ),
        max_size=4,
    ),
    as_logs=st.booleans(),
)
def test_corrupted_file_is_read_or_rejected_by_name(edits, as_logs, league, logs, write_file):
    text = logs.to_csv(index=False) if as_logs else league
    for start, length, insert in edits:
        text = text[:start] + insert + text[start + length :]
    try:
        message = read_games(write_file(text)).notes[0]
    except InputError as error:
        message = str(error)
    assert "league.csv" in message


@pytest.mark.slow
@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp949", ["두산", "삼성", "롯데", "한화"]),
        ("cp950", ["中信兄弟", "統一獅", "樂天桃猿", "富邦悍將"]),
        ("cp932", ["阪神", "巨人", "広島", "中日"]),
        ("utf-16-le", ["阪神", "巨人", "広島", "中日"]),
        ("utf-16-be", ["두산", "삼성", "롯데", "한화"]),
        ("utf-16-le", ["Otters", "Moles", "Yetis", "Eagles"]),
        ("cp1250", ["Wrocław", "Łódź", "Żory", "Kutno"]),
        ("cp1250", ["Hluboká", "Kotlářka", "Brno", "Choceň"]),
        ("cp1252", ["Cañeros", "Mazatlán", "Querétaro", "Yaquis"]),
        ("cp1252", ["Québec", "Ottawa", "Sussex", "Brockton"]),
        ("cp1252", ["Trois-Rivières", "Québec", "Montréal", "Lévis"]),
    ],
)
def test_windows_encodings_are_detected(encoding, names, frame, expected, write_file, read_records):
    translation = dict(zip(expected, names, strict=True))
    path = write_file(frame.replace(translation).to_csv(index=False).encode(encoding))
    assert read_records(path) == {translation[team]: row for team, row in expected.items()}


def test_encoding_overrides_detection(league, write_file, read_notes):
    content = league.replace("Águilas", "Спартак").encode("cp1251")
    for path in write_file(content), write_file(build_zip({"a.csv": content}), "a.zip"):
        assert "Спартак" in read_games(path, encoding="cp1251").teams
        assert "(cp1251)" in read_notes(path, encoding="cp1251")
        with pytest.raises(InputError, match="utf-8") as caught:
            read_games(path, encoding="utf-8")
        assert caught.value.arguments == {"encoding": None}


@pytest.mark.parametrize("stored_value", ["<v />", "<v>0</v>"])
def test_unevaluated_formulas_are_rejected_only_in_used_columns(
    stored_value, frame, write_file, read_records, expected
):
    def write_workbook(games):
        archive = zipfile.ZipFile(io.BytesIO(build_workbook(Games=games)))
        members = {name: archive.read(name).decode() for name in archive.namelist()}
        empty_value = re.compile("<v ?/>|<v></v>")
        members = {name: empty_value.sub(stored_value, xml) for name, xml in members.items()}
        return write_file(build_zip(members), "league.xlsx")

    assert read_records(write_workbook(frame.assign(Margin="=E4-F4"))) == expected
    for column in "Home Score", "Away":
        with pytest.raises(InputError, match=r"row 4: .*formula"):
            read_games(write_workbook(frame.assign(**{column: "=Z1"})))


def test_undated_sheets_have_no_remedy(frame, write_file):
    frame = frame.drop(columns="Date")
    with pytest.raises(InputError, match='"Old", "New"') as caught:
        read_games(write_file(build_workbook(Old=frame[:4], New=frame[4:]), "league.xlsx"))
    assert caught.value.remedy is None
