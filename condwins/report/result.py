"""The text and HTML of a result."""

from collections.abc import Mapping, Sequence
from html import escape

import pandas as pd

SUMMARY_TEMPLATES = frozendict(
    {
        "Team": "{name}",
        "W": "{wins}",
        "L": "{losses}",
        "RS": "{runs_scored}",
        "RA": "{runs_allowed}",
        "Exp. W": "{expected_wins:.2f}",
        "Excess": "{excess_wins:+z.2f}",
        "Pctile": "{percentile:.3f}",
        "MCSE": "{mcse:.3f}",
        "Error": "{approximation_error:.3f}",
        "Pythag": "{pythagorean_wins:.1f}",
    }
)


def format_columns(frame: pd.DataFrame, templates: Mapping[str, str]) -> pd.DataFrame:
    """Return a text column for each heading in ``templates``, formatted from each row's fields."""
    names = frame.columns.tolist()
    records = [dict(zip(names, row, strict=True)) for row in frame.to_numpy(object)]
    texts = [[text.format_map(record) for text in templates.values()] for record in records]
    return pd.DataFrame(texts, frame.index, list(templates))


def format_summary(table: pd.DataFrame) -> pd.DataFrame:
    """Return the main columns of a result as text, in descending order of excess wins."""
    ordered = table.sort_values("excess_wins", ascending=False, kind="stable")
    templates = dict(SUMMARY_TEMPLATES)
    del templates["MCSE" if "approximation_error" in table else "Error"]
    return format_columns(ordered, templates)


def format_title(table: pd.DataFrame, model_name: str) -> str:
    """Return the title of a result: its season and its model."""
    return f"{table['season'].iloc[0]}, {model_name} model"


def format_text(title: str, summary: pd.DataFrame, notes: Sequence[str]) -> str:
    """Return a title, a frame of text and notes as plain text."""
    return "\n".join([title, summary.to_string(index=False), *notes])


def format_html(title: str, summary: pd.DataFrame, notes: Sequence[str]) -> str:
    """Return a title, a frame of text and notes as HTML, with all text escaped."""
    # The classes stop MathJax from typesetting a name that contains dollar signs.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="overflow-x: auto">'
        f"<p><b>{escape(title)}</b></p>{summary.to_html(index=False, border=0)}"
        f"<p><small>{'<br>'.join(map(escape, notes))}</small></p></div>"
    )


def describe_model(table: pd.DataFrame, model_name: str) -> list[str]:
    """Return a note on the source of the model's constants, for a league read from a file."""
    if model_name == "calibrated" and isinstance(table["season"].iloc[0], str):
        return ["The calibrated model's constants come from major-league baseball."]
    return []


def describe_approximation(table: pd.DataFrame) -> str:
    """Return a sentence with the largest ``approximation_error`` in ``table``."""
    error = max(table["approximation_error"], default=0)
    return f"Saddlepoint expansion: error at most {error:.2g} wins, by an empirical bound."


def describe_accuracy(
    table: pd.DataFrame, diagnostics: pd.DataFrame, method: str, draw_count: int
) -> str:
    """Return a sentence with the worst of each diagnostic over all teams."""
    if method == "enumeration":
        return "Every feasible table was enumerated, so the figures are exact."
    if method == "saddlepoint":
        return describe_approximation(table)
    is_gibbs = method == "gibbs"
    source = "the paper's procedure, whose length is fixed" if is_gibbs else "the tuned sampler"
    return (
        f"{draw_count:,} draws from {source}: error at most {diagnostics['mcse'].max():.2g} wins, "
        f"R-hat at most {diagnostics['r_hat'].max():.3f}, "
        f"ESS at least {diagnostics['ess'].min():,.0f}."
    )
