"""``condwins analyze``."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from typer import Argument, Option
lazy import pandas as pd

from condwins.cli import options
from condwins.defaults import DEFAULT_MCSE, DEFAULT_METHOD, DEFAULT_MODEL, DEFAULT_SEED
from condwins.errors import ConvergenceError, InputError
from condwins.names import match_names
lazy import condwins
lazy from condwins.cli import output
lazy from condwins.games import ReadError
lazy from condwins.messages import format_list

KEY_COLUMNS = ("Excess", "W", "Exp. W", "Pctile", "L")
MIN_SHOWN_PROBABILITY = 0.0005
MAX_BAR_WIDTH = 32


def analyze(
    sources: Annotated[
        list[str],
        Argument(metavar="YEAR|RANGE|FILE...", help="2004, 1998-2004, or the files of one season."),
    ],
    model: options.ModelOption = DEFAULT_MODEL,
    method: options.MethodOption = DEFAULT_METHOD,
    seed: options.SeedOption = DEFAULT_SEED,
    mcse: options.McseOption = DEFAULT_MCSE,
    output_format: options.FormatOption = "table",
    plot: options.PlotOption = None,
    team: Annotated[
        str | None, Option(metavar="NAME", help="Show one team's distribution of wins.")
    ] = None,
    where: Annotated[
        list[str] | None,
        Option(metavar="COLUMN=V1,V2", help="Keep the rows with one of these values. May repeat."),
    ] = None,
    columns: Annotated[
        list[str] | None,
        Option(metavar="ROLE=COLUMN,...", help="Name the columns that are not recognised."),
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The files' encoding, such as cp949.")
    ] = None,
    through: Annotated[
        str | None, Option(metavar="DATE", help="Keep the games up to a date, such as 2024-07-14.")
    ] = None,
    duplicates: Annotated[
        Literal["drop", "keep"] | None,
        Option(help="What to do with a row that has the day, teams and score of another."),
    ] = None,
) -> None:
    """Each team's wins against what its runs should have brought."""
    options.validate_plot_path(plot)
    seasons = _load_seasons(
        sources,
        where or [],
        columns or [],
        encoding=encoding,
        through=through,
        duplicates=duplicates,
    )
    has_many_seasons = len(seasons) > 1
    if team is not None:
        seasons = _select_seasons(seasons, team)

    results, errors = _run_analyses(seasons, team, model=model, method=method, seed=seed, mcse=mcse)

    if output_format != "table" and results:
        frames = [_build_records(result, team) for result in results.values()]
        output.print_records(pd.concat(frames, ignore_index=True), output_format)
    for label, result in results.items():
        if output_format == "table":
            _print_result(result, team)
        for note in result.notes:
            output.print_note(f"{label}: {note}" if has_many_seasons else note)
        if plot:
            path = plot.with_stem(f"{plot.stem}_{label}") if has_many_seasons else plot
            try:
                output.save_plot(result.plot(team), path)
            except InputError as error:
                errors.append(error)
    if errors:
        for earlier_error in errors[:-1]:
            output.print_note(str(earlier_error))
        raise errors[-1]


def _load_seasons(
    sources: list[str],
    where: list[str],
    columns: list[str],
    **arguments: Any,
) -> list[condwins.Season]:
    if all(map(options.YEARS.fullmatch, sources)):
        if where or columns or any(value is not None for value in arguments.values()):
            flags = "--where, --columns, --encoding, --through and --duplicates"
            raise InputError(f"{flags} are for files, not years.")
        years = {year for source in sources for year in options.parse_year_range(source)}
        return [condwins.load_season(year) for year in sorted(years)]
    selection = options.parse_where(where)
    roles = options.parse_columns(columns)
    try:
        season = condwins.read_games(sources, where=selection, columns=roles, **arguments)
    except ReadError as error:
        raise InputError(error.format_message(options.format_flag)) from None
    return [season]


def _select_seasons(seasons: Sequence[condwins.Season], team: str) -> list[condwins.Season]:
    """Return the seasons in which ``team`` matches a team, and print a note on the others."""
    selected = [season for season in seasons if match_names(team, season.teams, season.names)]
    if selected and (absent := [str(season.label) for season in seasons if season not in selected]):
        output.print_note(f'No team is called "{team}" in {format_list(absent)}.')
    return selected or [seasons[0]]  # Result.find then raises, and lists the valid names.


def _run_analyses(
    seasons: Sequence[condwins.Season], team: str | None, **arguments: Any
) -> tuple[dict[int | str, condwins.Result], list[Exception]]:
    """Return the results by label, and the errors. A ConvergenceError skips only its own season."""
    results: dict[int | str, condwins.Result] = {}
    errors: list[Exception] = []
    with output.show_progress("Analysing") as set_progress:
        while pending := seasons[len(results) + len(errors) :]:
            try:
                analyses = condwins.analyze_seasons(pending, progress=set_progress, **arguments)
                for season, result in zip(pending, analyses, strict=True):
                    if team is not None:
                        result.find(team)  # Raises if the name is unknown or ambiguous.
                    results[season.label] = result
            except ConvergenceError as error:
                errors.append(error)
            except InputError as error:  # An invalid option would fail for every later season.
                return results, [*errors, error]
    return results, errors


def _build_records(result: condwins.Result, team: str | None) -> pd.DataFrame:
    if team is None:
        return result.table
    labels = result.table.loc[result.table["team"] == result.find(team), ["season", "team", "name"]]
    return labels.merge(result.team(team), how="cross")


def _print_result(result: condwins.Result, team: str | None) -> None:
    if team is None:
        output.print_frame(result.summary(), result.title, KEY_COLUMNS)
        return
    index = result.table.index[result.table["team"] == result.find(team)]
    output.print_frame(result.summary().loc[index], result.title, KEY_COLUMNS)
    pmf = result.team(team)
    shown = pmf.index[(pmf["probability"] >= MIN_SHOWN_PROBABILITY) | pmf["observed"]]
    pmf = pmf.loc[shown[0] : shown[-1]]
    # The other three columns and the marker take 34 characters.
    max_width = min(MAX_BAR_WIDTH, max(1, output.get_output_width() - 34))
    widths = (max_width * pmf["probability"] / pmf["probability"].max()).round().astype(int)
    cells = {
        "Wins": pmf["wins"],
        "Probability": pmf["probability"].map("{:.3f}".format),
        "At most": pmf["at_most"].map("{:.3f}".format),
        "": widths.map("█".__mul__) + pmf["observed"].map({True: " ◀ actual", False: ""}),
    }
    output.print_frame(pd.DataFrame(cells), "Wins that these runs could have brought")
