"""Bundles what the lab and the league page load: Pyodide, wheels, scripts and Python modules."""

import shutil
import subprocess
import tomllib
from collections.abc import Iterable
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

ROOT = Path(__file__).parents[2]
SOURCE_DIRECTORY = ROOT / "book/lab"
LEAGUE_DIRECTORY = ROOT / "book/league"
NODE_MODULES = ROOT / "node_modules"
# The Makefile downloads the wheels into this directory, after `npm ci`.
DOWNLOAD_DIRECTORY = NODE_MODULES / ".lab"
PYODIDE_MODULES = ("pyodide.mjs", "pyodide.asm.mjs")
PYODIDE_DOWNLOADS = ("pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")


def describe_missing_dependency(libraries: Iterable[str]) -> str | None:
    """Return the reason why a page that needs ``libraries`` cannot be built, or None if it can."""
    if not shutil.which("npm"):
        return "npm was not found. Install Node.js 26 or later."
    for library in libraries:
        if not any(DOWNLOAD_DIRECTORY.glob(f"{library}-*.whl")):
            return f"{DOWNLOAD_DIRECTORY} has no {library} wheel. `make book` downloads it."
    return None


def write_runtime(
    output_directory: Path, module: str, libraries: Iterable[str]
) -> dict[str, object]:
    """Write the worker and all that it fetches. Return the ``runtime`` that it takes.

    Args:
        output_directory: One directory for every page, so that the browser caches Pyodide once.
        module: The Python module whose functions the page calls.
        libraries: The names of the wheels that the module needs.
    """
    (output_directory / "pyodide").mkdir(parents=True, exist_ok=True)
    for name in PYODIDE_MODULES + PYODIDE_DOWNLOADS:
        shutil.copy(NODE_MODULES / "pyodide" / name, output_directory / "pyodide")
    shutil.copy(SOURCE_DIRECTORY / "worker.js", output_directory)
    write_python_archive(output_directory / "condwins.zip")
    archives = ["condwins.zip"]
    for library in libraries:
        [wheel] = DOWNLOAD_DIRECTORY.glob(f"{library}-*.whl")
        shutil.copy(wheel, output_directory)
        archives.append(wheel.name)

    downloads = [*archives, *(f"pyodide/{name}" for name in PYODIDE_DOWNLOADS)]
    total_bytes = sum((output_directory / name).stat().st_size for name in downloads)
    return {"module": module, "archives": archives, "totalBytes": total_bytes}


def bundle_files(entry_points: Iterable[Path], output_directory: Path) -> None:
    """Bundle each script or style sheet with its imports, under its own name."""
    # A classic script, unlike a module, also runs in a page opened from disk.
    options = ["--bundle", "--minify", "--loader:.html=text", "--log-level=warning"]
    esbuild = shutil.which("esbuild", path=NODE_MODULES / ".bin") or "esbuild"
    subprocess.run([esbuild, *entry_points, *options, f"--outdir={output_directory}"], check=True)


def read_lab_modules() -> list[str]:
    """Return the modules that run in the browser, from the import-linter contract ``lab``."""
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    contracts = settings["tool"]["importlinter"]["contracts"]
    [contract] = [contract for contract in contracts if contract.get("id") == "lab"]
    return list(contract["source_modules"])


def write_python_archive(path: Path) -> None:
    """Archive the modules that run in the browser.

    An unlisted parent package gets an empty ``__init__.py``, since its own may need Python 3.15.
    """
    page_modules = [*SOURCE_DIRECTORY.glob("*.py"), *LEAGUE_DIRECTORY.glob("*.py")]
    sources = {file.name: file.read_bytes() for file in page_modules}
    for module in read_lab_modules():
        module_path = ROOT.joinpath(*module.split("."))
        sources.setdefault(f"{module_path.parent.relative_to(ROOT).as_posix()}/__init__.py", b"")
        is_package = module_path.is_dir()
        for file in module_path.glob("*.py") if is_package else [module_path.with_suffix(".py")]:
            sources[file.relative_to(ROOT).as_posix()] = file.read_bytes()
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name in sorted(sources):
            archive.writestr(name, sources[name])
