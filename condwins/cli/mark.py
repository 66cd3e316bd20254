"""``condwins mark``."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from condwins.cli.options import ClassColumnsOption, parse_columns
from condwins.cli.private_files import write_private_files
lazy from condwins.cli.output import encode_sheet, print_frame, print_note, show_progress
lazy from condwins.messages import format_count
lazy from condwins.teaching.answer_sheet import read_answer_sheet
lazy from condwins.teaching.downloads import read_download
lazy from condwins.teaching.feedback import format_feedback
lazy from condwins.teaching.gradebook import build_gradebook
lazy from condwins.teaching.manual_marks import add_manual_marks
lazy from condwins.teaching.mark_sheet import build_file_sheet, build_mark_sheet
lazy from condwins.teaching.marking import mark_students
lazy from condwins.teaching.matching import Matcher
lazy from condwins.teaching.submissions import parse_submission


def mark(
    download: Annotated[
        Path,
        Argument(metavar="DOWNLOAD", help="A directory or a zip archive of returned notebooks."),
    ],
    answers: Annotated[
        Path, Option(metavar="FILE", help="The sheet that the homework command wrote.")
    ] = Path("homework/answers.csv"),
    output_directory: Annotated[
        Path | None,
        Option(
            "--out",
            metavar="DIRECTORY",
            help="Where to write the marks and feedback. [default: marks/ beside the answers]",
        ),
    ] = None,
    execute: Annotated[
        bool, Option("--execute", help="Run the students' code, with your privileges.")
    ] = False,
    roster: Annotated[
        Path | None,
        Option("--gradebook", metavar="ROSTER", help="Also write this roster with the totals."),
    ] = None,
    columns: ClassColumnsOption = None,
    written: Annotated[
        Path | None,
        Option(metavar="FILE", help="Add the written and adjustment columns of this marks.csv."),
    ] = None,
) -> None:
    """Mark returned homework notebooks: a sheet of marks, and feedback for each student."""
    keys = read_answer_sheet(answers)
    output_directory = output_directory or answers.with_name("marks")
    # The download may contain the output of an earlier run.
    output_paths = [
        path
        for pattern in ("marks.csv", "files.csv", "gradebook.*", "feedback", ".gitignore")
        for path in output_directory.glob(pattern)
    ]
    matcher = Matcher(keys)
    matches = [
        matcher.match_file(parse_submission(file))
        for file in read_download(download, output_paths)
        if not file.is_archive
    ]
    with show_progress("Marking") as progress:
        marks = mark_students(keys, matches, execute=execute, progress=progress)
    if written:
        add_manual_marks(marks, written)

    sheet = build_mark_sheet(marks, matches)
    files = {
        "marks.csv": encode_sheet(sheet),
        "files.csv": encode_sheet(build_file_sheet(marks, matches)),
    }
    notes = []
    if roster:
        totals = [(student_mark.key.student, student_mark.total) for student_mark in marks]
        out_of = max(student_mark.out_of for student_mark in marks)
        gradebook = build_gradebook(roster, totals, out_of, parse_columns(columns or []))
        files[f"gradebook{gradebook.suffix}"] = gradebook.content
        notes += gradebook.notes
    if not execute and any(student_mark.unstored_names for student_mark in marks):
        notes.append(
            "Some answers are computed but not stored. --execute runs the code to get them."
        )
    file_count = format_count(len(matches), "file")
    notes.append(
        f"Read {file_count}. Wrote {', '.join(files)} and feedback/ in {output_directory}."
    )
    for student_mark in marks:
        stem = re.sub(r"\W", "-", student_mark.key.file_name.rpartition(".")[0])
        files[f"feedback/{stem}.txt"] = format_feedback(student_mark).encode(errors="replace")
    write_private_files(output_directory, files)
    print_frame(sheet[["name", "id", "status", "total", "out_of", "remarks"]], "Marks")
    for note in notes:
        print_note(note)
