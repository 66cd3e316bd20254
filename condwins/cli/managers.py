"""``condwins managers``."""

from typing import Annotated

from typer import Argument, Option

from condwins.cli import options
from condwins.defaults import DEFAULT_MCSE, DEFAULT_METHOD, DEFAULT_MODEL, DEFAULT_SEED
lazy import condwins
lazy from condwins.cli import output

KEY_COLUMNS = ("Excess", "When", "Per 162", "G", "Pctile")


def managers(
    years: Annotated[
        str | None, Argument(metavar="[RANGE]", help="2004 or 1998-2004. By default, all seasons.")
    ] = None,
    name: Annotated[
        str | None, Option(metavar="TEXT", help="Show only the managers with this in their name.")
    ] = None,
    by_season: Annotated[
        bool, Option("--by-season", help="A row for each season with each team, not each career.")
    ] = False,
    min_games: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Hide rows with fewer games. The default is three seasons' worth or half the "
            "range, whichever is less; with --by-season, half a season.",
        ),
    ] = None,
    model: options.ModelOption = DEFAULT_MODEL,
    method: options.MethodOption = DEFAULT_METHOD,
    seed: options.SeedOption = DEFAULT_SEED,
    mcse: options.McseOption = DEFAULT_MCSE,
    output_format: options.FormatOption = "table",
    plot: options.PlotOption = None,
) -> None:
    """Each manager's wins against what his teams' runs should have brought.

    --mcse holds for each season of a career.
    """
    options.validate_plot_path(plot)
    seasons = None if years is None else options.parse_year_range(years)
    with output.show_progress("Analysing") as set_progress:
        result = condwins.analyze_managers(
            seasons,
            model,
            name=name,
            by_season=by_season,
            min_games=min_games,
            method=method,
            seed=seed,
            mcse=mcse,
            progress=set_progress,
        )
    if output_format == "table":
        output.print_frame(result.summary(), result.title, KEY_COLUMNS)
    else:
        output.print_records(result.table, output_format)
    for note in result.notes:
        output.print_note(note)
    if plot:
        output.save_plot(result.plot(), plot)
