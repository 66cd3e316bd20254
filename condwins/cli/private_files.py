"""Writing answers and marks, which must not overwrite a teacher's files or be committed to git."""

from pathlib import Path

from condwins._atomic import replace_files
from condwins.errors import InputError


def write_private_files(directory: Path, files: dict[str, bytes], remedy: str = "") -> None:
    """Write all of ``files``, or none, and list them in the ``.gitignore`` of ``directory``.

    Args:
        directory: The output directory, which is created if necessary.
        files: The content of each file, by its POSIX path relative to ``directory``.
        remedy: A sentence to add to the error about an existing file.

    Raises:
        InputError: A file exists with different content, or cannot be written.
    """
    new_files = {}
    for name, content in files.items():
        path = directory / name
        if not path.exists():
            new_files[path] = content
        elif not path.is_file() or path.read_bytes() != content:
            raise InputError(
                f"{path} exists and would change, so nothing was written. "
                f"Choose a new directory with --out. {remedy}".strip()
            )
    try:
        directory.mkdir(parents=True, exist_ok=True)
        _add_ignore_patterns(directory, {f"/{name.partition('/')[0]}" for name in files})
        for path in new_files:
            path.parent.mkdir(exist_ok=True)
        replace_files(new_files)
    except OSError as error:
        raise InputError(
            f"Cannot write {error.filename}: {error.strerror}. Choose another directory with --out."
        ) from None


def _add_ignore_patterns(directory: Path, patterns: set[str]) -> None:
    """Append the missing ``patterns`` to ``.gitignore``. An empty directory gets ``*`` instead."""
    path = directory / ".gitignore"
    if not any(directory.iterdir()):
        replace_files({path: b"*\n"})
    content = path.read_bytes() if path.exists() else b""
    existing = content.splitlines()
    missing = sorted({pattern.encode() for pattern in patterns} - set(existing))
    if missing and existing != [b"*"]:
        replace_files({path: b"\n".join([content, *missing, b""])})
