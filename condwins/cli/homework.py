"""``condwins homework``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option
lazy import pandas as pd

from condwins.cli.options import SeedOption
from condwins.cli.private_files import write_private_files
lazy from condwins.cli.output import format_csv, print_note, show_progress, write_output
lazy from condwins.games.text import format_count
lazy from condwins.teaching.class_list import read_class_list
lazy from condwins.teaching.homework import generate_homework


def homework(
    class_list: Annotated[
        Path,
        Argument(
            metavar="CLASS_LIST", help="One name a line, or a CSV or xlsx file with a header."
        ),
    ],
    output_directory: Annotated[
        Path, Option("--out", metavar="DIRECTORY", help="Where to write students/ and answers.csv.")
    ] = Path("homework"),
    seed: SeedOption = 1,
) -> None:
    """Write each student a notebook with a league of their own, and one sheet of answers."""
    students, notes = read_class_list(class_list)
    for note in notes:
        print_note(note)
    files, rows = {}, []
    with show_progress("Generating homework") as progress:
        for student in students:
            assignment = generate_homework(student, seed)
            files[f"students/{assignment.file_name}"] = assignment.notebook.encode()
            rows.append(assignment.answers)
            progress(len(rows) / len(students))
    # Without the byte-order mark, Excel decodes the file in the system's code page.
    files["answers.csv"] = format_csv(pd.DataFrame(rows)).encode("utf-8-sig")
    remedy = "With the same --seed, each student keeps the same league."
    write_private_files(output_directory, files, remedy)
    write_output(
        f"{format_count(len(students), 'notebook')} to hand out: {output_directory / 'students'}\n"
        f"The answers, to keep: {output_directory / 'answers.csv'}\n"
    )
