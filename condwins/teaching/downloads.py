"""Reading every file of a download: a directory or a zip archive, with any archives inside it."""

import io
import os
import posixpath
import zipfile
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from condwins.errors import InputError

MAX_FILE_BYTES = 50_000_000
# These limit each archive that is inside another, together with the archives inside it.
MAX_NESTED_BYTES, MAX_NESTED_FILES, MAX_DEPTH = 300_000_000, 20_000, 5
ZIP_SIGNATURE = b"PK\x03\x04"


class File(NamedTuple):
    """A file's path within the download, and its content or the reason that it is unreadable."""

    path: str
    content: bytes = b""
    error: str = ""
    is_archive: bool = False


def read_download(download: Path, excluded_paths: Collection[Path] = ()) -> Iterator[File]:
    """Yield each file in ``download``, except for ``excluded_paths`` and the files under them.

    Raises:
        InputError: ``download`` is not a directory, and cannot be read as a file.
    """
    if not download.is_dir():
        files = _read_path(download, download.name)
        first_file = next(files)
        if first_file.error:
            remedy = "Give the directory or the zip archive that holds the notebooks."
            raise InputError(f"{download} was not marked: {first_file.error}. {remedy}")
        yield first_file
        yield from files
        return

    root = download.resolve()
    excluded = {path.resolve() for path in excluded_paths}
    paths: list[Path] = []
    errors: list[OSError] = []
    for directory, subdirectories, names in root.walk(on_error=errors.append):
        subdirectories[:] = [name for name in subdirectories if directory / name not in excluded]
        paths += [directory / name for name in names if directory / name not in excluded]
    paths += [Path(error.filename) for error in errors]
    for path in sorted(paths):
        yield from _read_path(path, path.relative_to(root).as_posix())


def _read_path(path: Path, name: str) -> Iterator[File]:
    name = os.fsencode(name).decode(errors="replace")
    if path.is_file():
        yield from _read_file(lambda: path.open("rb"), name, depth=0)
    else:
        yield File(name, error="it is not a readable file or directory")


def _read_file(open_file: Callable[[], IO[bytes]], path: str, depth: int) -> Iterator[File]:
    """Yield the file, which is inside ``depth`` archives, and then any members that it has."""
    try:
        with open_file() as file:
            signature = file.read(len(ZIP_SIGNATURE))
            if signature != ZIP_SIGNATURE:
                yield File(path, signature + file.read(MAX_FILE_BYTES))
            elif depth == 0:
                yield from _read_archive(file, File(path), depth)
            else:
                content = signature + file.read(MAX_NESTED_BYTES)
                files = _read_archive(io.BytesIO(content), File(path, content), depth)
                yield from _limit_expansion(files, path)
    # zipfile raises many unrelated types for a damaged or encrypted archive.
    except Exception as error:
        yield File(path, error=f"it cannot be read ({getattr(error, 'strerror', None) or error})")


def _read_archive(stream: IO[bytes], file: File, depth: int) -> Iterator[File]:
    if depth == MAX_DEPTH or len(file.content) > MAX_NESTED_BYTES:
        raise ValueError(f"over {MAX_NESTED_BYTES:,} bytes, or inside {MAX_DEPTH} archives")
    with zipfile.ZipFile(stream) as archive:
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):  # An office document.
            yield file
            return
        members = [member for member in archive.infolist() if not member.is_dir()]
        if not members:
            raise ValueError("the archive has no files")
        yield file._replace(is_archive=True)
        # The notebooks come first, so that the other members cannot exhaust the limits.
        for member in sorted(members, key=lambda member: ".ipynb" not in member.filename):
            name = posixpath.normpath(member.filename.replace("\\", "/"))
            yield from _read_file(partial(archive.open, member), f"{file.path}/{name}", depth + 1)


def _limit_expansion(files: Iterator[File], path: str) -> Iterator[File]:
    """Yield ``files``, which come from the archive ``path``, until they exceed the limits."""
    byte_count = 0
    for file_count, file in enumerate(files, 1):
        yield file
        byte_count += len(file.content)
        if byte_count > MAX_NESTED_BYTES or file_count > MAX_NESTED_FILES:
            limits = f"{MAX_NESTED_BYTES:,} bytes or {MAX_NESTED_FILES:,} files"
            yield File(path, error=f"it unpacks to over {limits}, and the rest was not read")
            return
