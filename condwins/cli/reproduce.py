"""``condwins reproduce``."""

from pathlib import Path
from typing import Annotated
lazy import json

from typer import Exit, Option
lazy import pandas as pd

from condwins.cli.options import SeedOption
from condwins.defaults import DEFAULT_SEED
from condwins.errors import InputError
lazy from condwins import paper
lazy from condwins.cli import output
lazy from condwins.paper.comparison import TOLERANCE
lazy from condwins.paper.formatting import format_extremes, format_ranks, format_title

CRITERIA = """\
Tables 1 and 2: an entry must be among our five, and within {0:.2f} wins
(conditional) or equal to the printed digit (Pythagorean). MCSE is our Monte
Carlo standard error. "Saddlepoint" is the same figure with no chain.
Table 3: "=" marks teams that are tied, or too close for our run to separate.
The paper's rank must be an allowed one. Equal rank sums may come in any order,
and so may two teams of a season with conditional values within {0:.2f} wins.
"""

ReportOption = Annotated[
    Path | None,
    Option("--report", metavar="FILE", help="Also write a JSON record of the verification."),
]


def reproduce(seed: SeedOption = DEFAULT_SEED, report_path: ReportOption = None) -> None:
    """The paper's Tables 1–3 beside ours. Exits with 1 if they disagree."""
    if report_path and report_path.is_dir():
        raise InputError(f"--report {report_path} is a directory. Give a file name.")
    if report_path and not report_path.parent.is_dir():
        raise InputError(f"--report {report_path}: there is no directory {report_path.parent}.")
    with output.show_progress("Sampling") as progress:
        study = paper.run_study(seed, progress)
    extremes = paper.compare_extremes(study.teams)
    ranks = paper.compare_ranks(study.teams)

    for comparison, format_rows in (extremes, format_extremes), (ranks, format_ranks):
        for _, rows in comparison.groupby(["table", "method"], sort=False):
            labels = rows["agrees"].map({True: "yes", False: "NO"})
            text = format_rows(rows).assign(Agrees=labels)
            output.print_frame(text, format_title(rows), key_columns=["Agrees"])

    agrees = pd.concat([extremes["agrees"], ranks["agrees"]])
    estimators = paper.compare_estimators(study.teams)
    output.write_output(f"{CRITERIA.format(TOLERANCE)}\n")
    output.write_output(
        f"The chain and the saddlepoint expansion agree on {estimators['agrees'].sum()} of "
        f"{len(estimators)} team-seasons,\n"
        f"and differ by at most {estimators['difference'].abs().max():.3f} wins.\n"
    )
    is_reproduced = agrees.all() and estimators["agrees"].all()
    if is_reproduced:
        verdict = f"Reproduced: all {len(agrees)} entries agree with the paper."
    elif agrees.all():
        verdict = "Not reproduced: the chain and the saddlepoint expansion disagree."
    else:
        verdict = f"Not reproduced: {(~agrees).sum()} of {len(agrees)} entries disagree, marked NO."
    output.write_output(f"{verdict}\n")
    if report_path:
        record = json.dumps(paper.build_record(study), indent=2) + "\n"
        output.save_file(report_path, record.encode())
        output.print_note(f"Wrote {report_path}.")
    if not is_reproduced:
        raise Exit(1)
