"""``condwins homework``."""

import os
import secrets
from pathlib import Path
from typing import Annotated

from typer import Argument, Option
lazy import pandas as pd

from condwins.cli.options import ClassColumnsOption, parse_columns
from condwins.cli.private_files import write_private_files
from condwins.errors import InputError
lazy from condwins.cli.output import encode_sheet, print_note, show_progress, write_output
lazy from condwins.messages import format_count
lazy from condwins.teaching.class_list import read_class_list
lazy from condwins.teaching.homework import generate_homework
lazy from condwins.teaching.rubric import format_rubric

SEED_FILE = "seed.txt"
SEED_BITS = 64


def homework(
    class_list: Annotated[
        Path,
        Argument(
            metavar="CLASS_LIST", help="One name a line, or a CSV or xlsx file with a header."
        ),
    ],
    output_directory: Annotated[
        Path, Option("--out", metavar="DIRECTORY", help="Where to write the notebooks and answers.")
    ] = Path("homework"),
    seed: Annotated[
        int | None,
        Option(metavar="N", help="Decides each league. [default: random, and kept in seed.txt]"),
    ] = None,
    columns: ClassColumnsOption = None,
) -> None:
    """Write each student a notebook with a league of their own, and one sheet of answers."""
    # The matrices are small. Under CPU contention, BLAS threads make their products far slower.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    students, notes = read_class_list(class_list, parse_columns(columns or []))
    for note in notes:
        print_note(note)
    if seed is None:
        seed = choose_seed(output_directory / SEED_FILE)
    assignments = []
    with show_progress("Generating homework") as progress:
        for student in students:
            assignments.append(generate_homework(student, seed))
            progress(len(assignments) / len(students))
    files = {f"students/{item.file_name}": item.notebook.encode() for item in assignments}
    files["answers.csv"] = encode_sheet(pd.DataFrame(item.answers for item in assignments))
    files["rubric.md"] = format_rubric(item.rubric_row for item in assignments).encode()
    files[SEED_FILE] = f"{seed}\n".encode()
    remedy = f"With --seed {seed} there, each student keeps the league that this seed gives."
    write_private_files(output_directory, files, remedy)
    write_output(
        f"{format_count(len(students), 'notebook')} to hand out: {output_directory / 'students'}\n"
        f"To keep private: answers.csv, rubric.md and {SEED_FILE} in {output_directory}\n"
        f"To add a student later, use --seed {seed}\n"
    )


def choose_seed(path: Path) -> int:
    """Return the seed that is recorded at ``path``, or else a cryptographically random one."""
    if not path.exists():
        return secrets.randbits(SEED_BITS)
    try:
        return int(path.read_text(encoding="utf-8-sig"))
    except OSError, ValueError:
        raise InputError(
            f"{path} does not contain an integer seed. Give --seed, or another --out."
        ) from None
