"""Plots of a result."""

from contextlib import AbstractContextManager

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.ticker import MaxNLocator

from condwins.report import style

# matplotlib's own font has no Japanese, Chinese or Korean, so it falls back to these.
FALLBACK_FONTS = (
    "Noto Sans CJK JP",
    "Hiragino Sans",
    "Arial Unicode MS",
    "Yu Gothic",
    "Microsoft YaHei",
    "Malgun Gothic",
    "IPAGothic",
)
MAX_ROWS = 60
MAX_NAME_LENGTH = 30


def use_plain_text() -> AbstractContextManager[None]:
    """Return a context with the project's style, in which no text is parsed as mathematics."""
    fonts = ["DejaVu Sans", *(font for font in FALLBACK_FONTS if font in get_font_names())]
    return plt.rc_context(style.RC | {"font.family": fonts, "text.parse_math": False})


def plot_league(table: pd.DataFrame, distribution: pd.DataFrame, title: str) -> Figure:
    """Plot each team's central 50% and 95% intervals, expected wins and observed wins."""
    table = table.sort_values("excess_wins", kind="stable")
    if len(table) > MAX_ROWS:
        title += f"\nThe {MAX_ROWS // 2} teams at each extreme, of {len(table):,}"
        table = pd.concat([table.head(MAX_ROWS // 2), table.tail(MAX_ROWS // 2)])
    at_most = distribution.loc[table["team"]].to_numpy().cumsum(axis=1)
    rows = np.arange(len(table))
    with use_plain_text():
        figure, axes = plt.subplots(figsize=(style.WIDTH, 1.6 + 0.21 * len(table)))
        axes.use_sticky_edges = False
        for mass, opacity in (0.95, 0.22), (0.5, 0.55):
            low, high = ((at_most < (1 + side * mass) / 2).sum(axis=1) for side in (-1, 1))
            band = {"color": style.CHAIN, "alpha": opacity, "label": f"Middle {mass:.0%}"}
            axes.barh(rows, high - low + 1, 0.6, low - 0.5, **band)  # type: ignore[arg-type]
        axes.plot(table["expected_wins"], rows, "|", color=style.EXACT, ms=9, label="Expected")
        axes.plot(table["wins"], rows, "o", color=style.OBSERVED, mec=style.EXACT, label="Actual")
        axes.set_yticks(rows, table["name"].map(_truncate_name), fontsize=9)
        axes.set(xlabel="Wins", ylabel="Team, by excess wins", ylim=(-0.8, len(rows) - 0.2))
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.grid()
        figure.suptitle(title, weight="bold", size=11, wrap=False)
        figure.legend(loc="outside lower center", ncols=4, columnspacing=1, handletextpad=0.4)
    return figure


def plot_team(row: pd.Series, detail: pd.DataFrame, title: str) -> Figure:
    """Plot the distribution ``detail`` of the team in ``row``, with its observed wins marked."""
    shown_wins = detail.loc[(detail["probability"] > 1e-4) | detail["observed"], "wins"]
    limits = shown_wins.min() - 1, shown_wins.max() + 1
    with use_plain_text():
        figure, axes = plt.subplots()
        axes.bar(detail["wins"], detail["probability"], color=style.CHAIN, alpha=0.55)
        expected = f"Expected: {row['expected_wins']:.1f}"
        actual = f"Actual: {row['wins']} (percentile {row['percentile']:.3f})"
        axes.axvline(row["expected_wins"], color=style.EXACT, linestyle=":", label=expected)
        axes.axvline(row["wins"], color=style.OBSERVED, linewidth=3, label=actual)
        axes.set(xlabel="Wins", ylabel="Probability", xlim=limits)
        axes.set_title(f"{_truncate_name(row['name'])}\n{title}")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        figure.legend(loc="outside lower center", ncols=2)
    return figure


def _truncate_name(name: str) -> str:
    return name if len(name) <= MAX_NAME_LENGTH else f"{name[: MAX_NAME_LENGTH - 1]}…"
