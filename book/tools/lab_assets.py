"""Bundles what the lab loads: Pyodide, NumPy, the editor and the Python modules."""

import shutil
import subprocess
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

ROOT = Path(__file__).parents[2]
SOURCE_DIRECTORY = ROOT / "book/lab"
NODE_MODULES = ROOT / "node_modules"
# The Makefile downloads NumPy's wheel into this directory, after `npm ci`.
DOWNLOAD_DIRECTORY = NODE_MODULES / ".lab"
PYODIDE_MODULES = ("pyodide.mjs", "pyodide.asm.mjs")
PYODIDE_DOWNLOADS = ("pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")


def describe_missing_dependency() -> str | None:
    """Return the reason why the lab cannot be built, or None if it can."""
    if not shutil.which("npm"):
        return "npm was not found. Install Node.js 26 or later."
    if not any(DOWNLOAD_DIRECTORY.glob("numpy-*.whl")):
        return f"{DOWNLOAD_DIRECTORY} has no NumPy wheel. `make book` installs the lab's packages."
    return None


def write_assets(output_directory: Path) -> dict[str, object]:
    """Write the lab's static files. Return the ``runtime`` argument of ``worker.js``."""
    (output_directory / "pyodide").mkdir(parents=True, exist_ok=True)
    for name in PYODIDE_MODULES + PYODIDE_DOWNLOADS:
        shutil.copy(NODE_MODULES / "pyodide" / name, output_directory / "pyodide")
    for name in "worker.js", "lab.css":
        shutil.copy(SOURCE_DIRECTORY / name, output_directory)
    [wheel] = DOWNLOAD_DIRECTORY.glob("numpy-*.whl")
    shutil.copy(wheel, output_directory)
    write_python_archive(output_directory / "condwins.zip")
    # A classic script, unlike a module, also runs in a page opened from disk.
    options = ["--bundle", "--minify", "--loader:.html=text", "--log-level=warning"]
    esbuild = shutil.which("esbuild", path=NODE_MODULES / ".bin") or "esbuild"
    outfile = f"--outfile={output_directory / 'page.js'}"
    subprocess.run([esbuild, SOURCE_DIRECTORY / "page.js", *options, outfile], check=True)

    archives = [wheel.name, "condwins.zip"]
    downloads = [*archives, *(f"pyodide/{name}" for name in PYODIDE_DOWNLOADS)]
    total_bytes = sum((output_directory / name).stat().st_size for name in downloads)
    return {"archives": archives, "totalBytes": total_bytes}


def write_python_archive(path: Path) -> None:
    """Archive the modules that run in the browser.

    The two parent packages get an empty ``__init__.py``, since their own need Python 3.15.
    """
    modules = [
        *sorted(ROOT.glob("condwins/finite/*.py")),
        ROOT / "condwins/report/sampler_check.py",
    ]
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for package in "condwins", "condwins/report":
            archive.writestr(f"{package}/__init__.py", "")
        for module in modules:
            archive.writestr(module.relative_to(ROOT).as_posix(), module.read_bytes())
        archive.writestr("lab_session.py", (SOURCE_DIRECTORY / "lab_session.py").read_bytes())
