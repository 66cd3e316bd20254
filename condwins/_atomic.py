"""Atomic replacement of files."""

import errno
import os
import shutil
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path


def replace_files(contents: Mapping[Path, bytes]) -> None:
    """Write each file under a temporary name, and rename them only when all are complete.

    Raises:
        OSError: A file cannot be written, so none was replaced. ``filename`` is its path.
    """
    temporary_paths: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            if path.exists() and not path.is_file():  # A device or a pipe cannot be replaced.
                path.write_bytes(content)
                continue
            temporary_paths[path] = path.resolve().with_name(f".{uuid.uuid4().hex}.tmp")
            _write_replacement(path, temporary_paths[path], content)
        for path, temporary_path in temporary_paths.items():
            temporary_path.replace(path.resolve())
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        for temporary_path in temporary_paths.values():
            with suppress(OSError):
                temporary_path.unlink()


def _write_replacement(path: Path, temporary_path: Path, content: bytes) -> None:
    """Write ``content`` to ``temporary_path``, with the permissions of ``path`` if it exists."""
    with temporary_path.open("xb") as file:
        if path.exists():
            if not os.access(path, os.W_OK):  # A rename would ignore the write protection.
                raise OSError(errno.EACCES, os.strerror(errno.EACCES))
            with suppress(OSError):  # FAT and some network file systems have no permissions.
                shutil.copymode(path, temporary_path)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
