"""Bundles what the lab loads: Pyodide, NumPy, the editor and the Python modules."""

import shutil
import subprocess
import tomllib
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
    sources = {"lab_session.py": (SOURCE_DIRECTORY / "lab_session.py").read_bytes()}
    for module in read_lab_modules():
        module_path = ROOT.joinpath(*module.split("."))
        sources.setdefault(f"{module_path.parent.relative_to(ROOT).as_posix()}/__init__.py", b"")
        is_package = module_path.is_dir()
        for file in module_path.glob("*.py") if is_package else [module_path.with_suffix(".py")]:
            sources[file.relative_to(ROOT).as_posix()] = file.read_bytes()
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name in sorted(sources):
            archive.writestr(name, sources[name])
