"""The title, summary and notes of an analysis of managers."""

from collections.abc import Sequence

import pandas as pd

from condwins.report.result import describe_approximation, format_columns

SUMMARY_TEMPLATES = frozendict(
    {
        "G": "{games}",
        "W": "{wins}",
        "Exp. W": "{expected_wins:.1f}",
        "Excess": "{excess_wins:+z.1f}",
        "Per 162": "{excess_per_162:+z.1f}",
        "95% interval": "{low_per_162:+z.1f} … {high_per_162:+z.1f}",
        "Pctile": "{percentile:.3f}",
    }
)


def format_title(years: Sequence[int], model_name: str) -> str:
    """Return the title for the sorted ``years`` and the model."""
    year_range = f"{years[0]}–{years[-1]}" if len(years) > 1 else years[0]
    return f"Managers, {year_range}, {model_name} model"


def format_summary(table: pd.DataFrame) -> pd.DataFrame:
    """Return the main columns of ``Managers.table`` as rounded text."""
    period = "{season} {team}" if "season" in table else "{first_season}–{last_season}"
    return format_columns(table, {"Manager": "{name}", "When": period, **SUMMARY_TEMPLATES})


def format_notes(
    table: pd.DataFrame,
    is_shown: pd.Series,
    minimum: tuple[str, float],
    tie_count: int,
    forfeit_count: int,
) -> tuple[str, ...]:
    """Return the notes on what was excluded, and on how to read the figures.

    Args:
        table: Every career or stint, the hidden ones included.
        is_shown: Which rows of ``table`` reach ``minimum``.
        minimum: The column, ``"games"`` or ``"seasons"``, and its smallest value to show.
        tie_count: The tied games that were excluded.
        forfeit_count: The forfeited games that were excluded.
    """
    notes = []
    if not is_shown.all():
        kind = "stints" if "season" in table else "careers"
        unit, value = minimum
        length = "half a season" if minimum == ("seasons", 0.5) else f"{value:,g} {unit}"
        notes.append(f"Hid the {kind} of under {length}: {(~is_shown).sum():,} of {len(table):,}.")
    if tie_count or forfeit_count:
        notes.append(f"Games left out: {tie_count:,} tied, {forfeit_count:,} forfeited.")
    if "approximation_error" in table:
        notes.append(describe_approximation(table))
    else:
        notes.append(f"The Monte Carlo error is at most {max(table['mcse'], default=0):.2g} wins.")
    return (
        *notes,
        "Chance alone puts one percentile in 20 outside 0.025–0.975.",
        "Whatever a manager does for the runs themselves is not measured.",
    )
