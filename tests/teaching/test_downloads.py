import io
import os
import zipfile

import pytest

from condwins.errors import InputError
from condwins.teaching import downloads
from condwins.teaching.downloads import read_download


def build_zip(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read_contents(download):
    """Return the content of each file that is not an archive, or None if it is unreadable."""
    files = (file for file in read_download(download) if not file.is_archive)
    return {file.path: None if file.error else file.content for file in files}


def test_archives_are_recognised_by_content_at_any_depth(tmp_path):
    inner = build_zip({"./a": b"1", "b\\c": b"2"})
    (tmp_path / "all").write_bytes(build_zip({"x.zip": build_zip({"work.ipynb": inner})}))
    expected = {"all/x.zip/work.ipynb/a": b"1", "all/x.zip/work.ipynb/b/c": b"2"}
    assert read_contents(tmp_path) == read_contents(tmp_path / "all") == expected


def test_damaged_member_or_archive_does_not_hide_others(tmp_path):
    archive = build_zip({"a": b"damage me", "b.zip": build_zip({"c": b"1"})[:40], "d": b"2"})
    (tmp_path / "all.zip").write_bytes(archive.replace(b"damage me", b"DAMAGE ME"))
    assert read_contents(tmp_path) == {"all.zip/a": None, "all.zip/b.zip": None, "all.zip/d": b"2"}


def test_archive_without_files_is_listed(tmp_path):
    (tmp_path / "a.zip").write_bytes(build_zip({"empty/": b""}))
    assert read_contents(tmp_path) == {"a.zip": None}


def test_office_document_is_one_file(tmp_path):
    (tmp_path / "essay.docx").write_bytes(build_zip({"[Content_Types].xml": b"", "word/a": b""}))
    assert list(read_contents(tmp_path)) == ["essay.docx"]


def test_special_files_and_undecodable_names_are_listed(tmp_path):
    (tmp_path / os.fsdecode(b"N\xfa\xf1ez")).write_bytes(b"1")
    (tmp_path / "link").symlink_to("absent")
    os.mkfifo(tmp_path / "pipe")
    assert read_contents(tmp_path) == {"N\ufffd\ufffdez": b"1", "link": None, "pipe": None}


def test_nested_archive_past_limit_yields_notebook_and_error(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_NESTED_FILES", 5)
    environment = build_zip({f"venv/{index}": b"" for index in range(50)} | {"a.ipynb": b"1"})
    (tmp_path / "all.zip").write_bytes(build_zip({"a.zip": environment, "b": b"2"}))
    contents = read_contents(tmp_path)
    assert len(contents) < 10
    assert contents["all.zip/a.zip"] is None
    assert (contents["all.zip/a.zip/a.ipynb"], contents["all.zip/b"]) == (b"1", b"2")


def test_archive_past_depth_limit_is_unreadable(tmp_path):
    content = b"1"
    for _ in range(50):
        content = build_zip({"a": content})
    (tmp_path / "a").write_bytes(content)
    assert read_contents(tmp_path) == {"a" + "/a" * downloads.MAX_DEPTH: None}


@pytest.mark.parametrize("content", [None, build_zip({"a": b"1"})[:40]], ids=["absent", "cut"])
def test_unreadable_download_is_rejected(tmp_path, content):
    if content:
        (tmp_path / "all.zip").write_bytes(content)
    with pytest.raises(InputError, match=r"all\.zip"):
        read_contents(tmp_path / "all.zip")
