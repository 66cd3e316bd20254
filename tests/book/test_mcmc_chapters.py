"""Chapters 6 to 8, executed in this process so that their variables and figures can be read."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from chapter_format import get_tags, read_script

import condwins
from condwins.sampler.graph import build_moves

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
CHAPTER_6 = NOTEBOOKS / "06_chain_you_can_see.py"


@dataclass
class Execution:
    """A chapter's variables, its computed prose, and its figures by name."""

    variables: dict = field(default_factory=dict)
    paragraphs: list = field(default_factory=list)
    figures: dict = field(default_factory=dict)

    def record_markdown(self, text):
        self.paragraphs.append(" ".join(text.split()))

    def record_figure(self, name, caption, *, alt):
        self.figures[name] = plt.gcf()
        self.record_markdown(f"{caption} {alt}")
        plt.close()


def execute_chapter(path, replacements=(), *, include_solutions=True):
    """Execute the code cells of `path`, after replacing each (old, new) text exactly once.

    The chapter's calls of check_kernel are skipped for speed. test_chapters.py runs them.
    """
    cells = [cell for cell in read_script(path).cells if cell.cell_type == "code"]
    source = "\n".join(
        cell.source for cell in cells if include_solutions or "solution" not in get_tags(cell)
    )
    for old, new in replacements:
        assert source.count(old) == 1
        source = source.replace(old, new)
    execution = Execution()
    display = {"show_markdown": execution.record_markdown, "show_figure": execution.record_figure}
    with (
        mpl.rc_context({"backend": "agg"}),
        patch.multiple("condwins.notebook", **display),
        patch("condwins.check_kernel"),
    ):
        exec(compile(source, path, "exec"), execution.variables)
    return execution


def find_points_outside_axes(figure):
    """Return the scatter points and the markers of `figure` that are outside their axes' limits."""
    outside = []
    for ax in figure.axes:
        points = [line.get_xydata() for line in ax.lines if line.get_linestyle() == "None"]
        points += [collection.get_offsets() for collection in ax.collections]
        outside += [
            point for series in points for point in series if not ax.viewLim.contains(*point)
        ]
    return outside


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "state_count", "observed_label"),
    [
        ('("Cats", "Ants", 1, 0)', '("Cats", "Ants", 2, 0)', 7, 8),
        ('("Ants", "Bees", 1, 2)', '("Ants", "Bees", 3, 2)', 6, 10),
        ('("Cats", "Ants", 3, 1)', '("Cats", "Ants", 9, 8)', 13, 8),
        ('("Cats", "Ants", 3, 1)', '("Cats", "Ants", 1, 0)', 3, 8),
    ],
)
def test_chapter_6_follows_other_scores(old, new, state_count, observed_label):
    execution = execute_chapter(CHAPTER_6, [(old, new)])
    variables = execution.variables
    prose = " ".join(execution.paragraphs)
    assert f"The real one is table {observed_label}." in prose
    assert f"these {state_count} tables" in prose
    np.testing.assert_allclose(variables["target"] @ variables["P"], variables["target"])
    np.testing.assert_allclose(*variables["entries"].values(), atol=0.03)

    [graph] = execution.figures["fig-six-states"].axes
    assert graph.collections[0].get_offsets()[:, 0].tolist() == variables["labels"].tolist()
    for name, figure in execution.figures.items():
        assert not find_points_outside_axes(figure), name


@pytest.mark.slow
@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ('("Ants", "Bees", 8, 4)', "Table 6 would make one of the games a tie."),
        ('("Ants", "Bees", 7, 4)', "no tie lies between two feasible tables"),
    ],
)
def test_chapter_6_short_season_follows_other_scores(new, expected):
    replacements = [('("Ants", "Bees", 6, 4)', new)]
    execution = execute_chapter(CHAPTER_6, replacements, include_solutions=False)
    assert expected in " ".join(execution.paragraphs)


def test_find_points_outside_axes_detects_fixed_limits():
    ax = mpl.figure.Figure().add_subplot(xlim=(0, 2), ylim=(-1, 1))
    ax.scatter([1, 3], [0, 0])
    assert np.array_equal(find_points_outside_axes(ax.figure), [[3, 0]])


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("0[678]_*.py")), ids=lambda path: path.stem)
def test_markdown_cells_name_no_table_by_a_literal_number(path):
    markdown = " ".join(c.source for c in read_script(path).cells if c.cell_type == "markdown")
    assert not re.findall(r"(?i)\btables?\s+\d+", markdown)


@pytest.fixture(scope="module")
def gibbs_sweep():
    return execute_chapter(CHAPTER_6).variables["take_gibbs_sweep"]


@pytest.mark.slow
def test_gibbs_exercise_calls_work_without_solutions(gibbs_sweep):
    variables = execute_chapter(CHAPTER_6, include_solutions=False).variables
    [exercise] = (c for c in read_script(CHAPTER_6).cells if "ex-write-gibbs" in get_tags(c))
    calls = re.findall(r"`(condwins\.check_\w+\([^`]+\))`", exercise.source)
    draws = condwins.sample(variables["dog_season"], "annis", method=gibbs_sweep)
    variables |= {"step": gibbs_sweep, "draws": draws}
    assert [eval(call, variables).passed for call in calls] == [True, True]


@pytest.mark.slow
def test_gibbs_solution_does_not_underflow_on_2004(gibbs_sweep):
    season = condwins.load_season(2004)
    cycles = build_moves(condwins.ScheduleGraph(season).cycle_basis[:10], season.runs.size)
    draws = condwins.sample(
        season,
        "annis",
        method=lambda runs, rng: gibbs_sweep(runs, rng, season, cycles),
        chains=1,
        draws=3,
    )
    assert draws.acceptance_rate == 1
    assert np.isfinite(draws.log_weight()).all()
    assert np.exp(draws.log_weight()).max() == 0
