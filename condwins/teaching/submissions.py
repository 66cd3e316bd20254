"""Returned notebooks: finding them, and reading their answers with or without executing them."""

import ast
import json
import re
import subprocess
import sys
import zipfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any
from warnings import catch_warnings

from condwins.errors import InputError

MAX_NOTEBOOK_BYTES = 50_000_000
EXECUTION_TIMEOUT = 300
NOTEBOOK_NAME = re.compile(r"\.ipynb|\.json$", re.IGNORECASE)
IGNORED_PATH = re.compile(r"(^|/)(\.|__MACOSX/|feedback/[^/]+\.txt$)")
HOMEWORK_ID = re.compile(r"homework_id\W{1,8}([0-9a-f]{8})\b")
NUMBER = r"(?:np\.\w+\(|array\(|\[)*([-+]?(?:\d+/\d+|\d*\.?\d+(?:e[-+]?\d+)?))\.?[])]*"
# Runs the cells given on standard input, continuing after an error as a student would.
RUNNER = """
import json, os, sys
sources, names, result_path = json.load(sys.stdin)
os.environ["MPLBACKEND"] = "agg"
scope, values = {"__name__": "__main__", "display": print}, {}
for source in sources:
    try:
        exec(source, scope)
    except BaseException:
        pass
    for name in names:
        try:
            values[name] = float(scope[name]) if name in source else values[name]
        except Exception:
            pass
    with open(f"{result_path}.tmp", "w") as file:
        json.dump(values, file)
    os.replace(file.name, result_path)
"""


@dataclass(frozen=True)
class Cell:
    """A code cell's source, the text of its outputs, whether it ran, and its exception's name."""

    source: str
    output: str
    has_run: bool
    error: str


@dataclass(frozen=True)
class Submission:
    """A returned file.

    Attributes:
        path: Its path within the marked directory.
        homework_id: The id in its content, or an empty string.
        cells: Its code cells.
        error: Why it could not be read as a notebook, or an empty string.
    """

    path: str
    homework_id: str = ""
    cells: list[Cell] = field(default_factory=list)
    error: str = ""

    def find_student_name(self) -> str:
        """Return the string that the notebook assigns to ``student``, or an empty string."""
        names = (get_last_binding(cell.source, "student") for cell in self.cells)
        return next((name for name in names if isinstance(name, str)), "")


def find_submissions(directory: Path) -> Iterator[Submission]:
    """Yield every file under ``directory`` or in a zip archive there, except ``IGNORED_PATH``."""
    for path in sorted(directory.rglob("*")):
        name = path.relative_to(directory).as_posix()
        if IGNORED_PATH.search(name) or not path.is_file():
            continue
        try:
            with path.open("rb") as file:
                if path.suffix.lower() == ".zip":
                    yield from read_archive(file, name)
                else:
                    yield read_submission(file, name)
        # zipfile raises many unrelated types for a damaged or encrypted archive.
        except Exception as error:
            yield Submission(name, error=f"it cannot be read ({error})")


def read_archive(file: IO[bytes], name: str) -> Iterator[Submission]:
    """Yield the members of the zip archive ``file``, whose path is ``name``."""
    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            if not member.is_dir() and not IGNORED_PATH.search(member.filename):
                with archive.open(member) as content:
                    yield read_submission(content, f"{name}/{member.filename}")


def read_submission(file: IO[bytes], path: str) -> Submission:
    """Parse ``file`` as a notebook. A failure is recorded in the result's ``error``."""
    if not NOTEBOOK_NAME.search(PurePosixPath(path).name):
        return Submission(path, error="it is not an .ipynb file")
    data = file.read(MAX_NOTEBOOK_BYTES + 1)
    text = data.decode(json.detect_encoding(data), errors="replace")
    homework_id = match[1] if (match := HOMEWORK_ID.search(text)) else ""
    if len(data) > MAX_NOTEBOOK_BYTES:
        return Submission(path, homework_id, error=f"it exceeds {MAX_NOTEBOOK_BYTES:,} bytes")
    try:
        cells = [parse_cell(c) for c in json.loads(text)["cells"] if c["cell_type"] == "code"]
    except ValueError, LookupError, TypeError, AttributeError, RecursionError:
        return Submission(path, homework_id, error="it is not a valid notebook")
    return Submission(path, homework_id, cells)


def parse_cell(cell: dict[str, Any]) -> Cell:
    """Return the parts of a code cell's JSON that marking uses."""
    outputs = cell.get("outputs", [])
    # A multi-line field is a string or a list of strings; join() accepts both.
    text = "".join(
        "".join(output.get("text", ""))
        if output["output_type"] == "stream"
        else "".join(output.get("data", {}).get("text/plain", "")) + "\n"
        for output in outputs
        if output.get("name") != "stderr"
    )
    error = next((str(output["ename"]) for output in outputs if "ename" in output), "")
    # IPython's magics and shell escapes are not Python.
    source = re.sub(r"(?m)^(%%?[a-z]|!\w).*", "", "".join(cell["source"]))
    return Cell(source, text, bool(cell.get("execution_count") or outputs), error)


def parse_statements(source: str) -> list[ast.stmt]:
    """Return the top-level statements of ``source``, or none if it is not valid Python."""
    errors = SyntaxError, ValueError, RecursionError, MemoryError
    with suppress(*errors), catch_warnings(action="ignore"):
        return ast.parse(source).body
    return []


def evaluate_literal(node: ast.expr) -> object:
    """Return the value of a literal or of a quotient of literals, or None for other expressions."""
    with suppress(ValueError, TypeError, ArithmeticError):
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
            return ast.literal_eval(node.left) / ast.literal_eval(node.right)
        return ast.literal_eval(node)
    return None


def get_last_binding(source: str, name: str) -> object:
    """Return the literal that ``source`` last assigns to ``name``, or None for a non-literal."""
    for statement in reversed(parse_statements(source) if name in source else []):
        match statement:
            case ast.Assign(targets=[ast.Name(id=target)], value=value) if target == name:
                return evaluate_literal(value)
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store):
                return None
    return None


def find_printed_value(output: str, prefix: str) -> float | None:
    """Return the number on the last line of ``output`` that is ``prefix`` and a number."""
    with suppress(IndexError, ValueError, ArithmeticError):
        text = re.findall(rf"(?m)^{prefix}{NUMBER}\s*$", output)[-1]
        return float(Fraction(text) if "/" in text else text)
    return None


def find_displayed_value(cell: Cell, name: str) -> float | None:
    """Return the value of ``name``, if the cell's last statement displays or prints it."""
    match parse_statements(cell.source)[-1:] if name in cell.source else []:
        case [ast.Expr(ast.Tuple(items) | ast.Call(func=ast.Name("print"), args=items))]:
            expressions = [ast.unparse(item) for item in items]
        case [ast.Expr(ast.Name(id=variable))]:
            expressions = [variable]
        case _:
            return None
    last_line = cell.output.strip().rpartition("\n")[2]
    values = re.split(r",? +", last_line.removeprefix("("))
    if name not in expressions or len(values) != len(expressions):
        return None
    return find_printed_value(values[expressions.index(name)], "")


def find_answer(cells: list[Cell], name: str) -> float | None:
    """Return the stored answer for the variable ``name``, or None, without executing any code.

    The last cell that reports ``name`` with ``report_answers`` decides, and otherwise the last cell
    that gives a value. Within a cell, a typed number overrides the output, which may be stale.
    """
    reporting_cells = [cell for cell in cells if f"Answer: {name} =" in cell.output]
    for cell in reversed(reporting_cells or cells):
        literal = get_last_binding(cell.source, name)
        with suppress(OverflowError):
            if isinstance(literal, int | float):
                return float(literal)
        for value in (
            find_printed_value(cell.output, f"Answer: {name} = "),
            find_printed_value(cell.output, rf"{name} *[=: ] *"),
            find_displayed_value(cell, name),
        ):
            if value is not None:
                return value
    return None


def is_computed(cells: list[Cell], name: str) -> bool:
    """Return whether the last top-level assignment to ``name`` is anything but a literal."""
    assigning = [cell for cell in cells if re.search(rf"(?m)^{name} *=", cell.source)]
    return bool(assigning) and get_last_binding(assigning[-1].source, name) is None


def execute_cells(cells: list[Cell], names: Collection[str]) -> tuple[dict[str, float], bool]:
    """Execute ``cells`` in a child process with the user's privileges, in a temporary directory.

    Returns:
        The last numeric value of each of ``names``, and whether ``EXECUTION_TIMEOUT`` expired.
    """
    with ExitStack() as stack:
        try:
            directory = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
            result_path = Path(directory, "answers.json")
            result_path.write_bytes(b"{}")  # In the child, a full disk would only lose the answers.
        except OSError as error:
            raise InputError(f"Cannot write a temporary file: {error.strerror}.") from None
        timed_out = False
        request = json.dumps([[cell.source for cell in cells], list(names), str(result_path)])
        try:
            subprocess.run(
                [sys.executable, "-X", "utf8", "-c", RUNNER],
                input=request.encode(),
                cwd=directory,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=EXECUTION_TIMEOUT,
            )
        except subprocess.TimeoutExpired:
            timed_out = True
        with suppress(OSError, ValueError):
            return json.loads(result_path.read_bytes()), timed_out
        return {}, timed_out
