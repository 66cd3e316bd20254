"""Chapter 18's own code against exact answers, and what its prose says without a number."""

from pathlib import Path
from unittest.mock import DEFAULT, patch

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from chapter_format import read_script

import condwins
from condwins.errors import ExpansionError

pytestmark = pytest.mark.slow

CHAPTER = Path(__file__).parents[2] / "notebooks/18_without_a_chain.py"


@pytest.fixture(scope="module")
def chapter_variables():
    """The chapter's variables, after all its cells have run."""
    source = "\n".join(
        cell.source for cell in read_script(CHAPTER).cells if cell.cell_type == "code"
    )
    namespace = {}
    with (
        mpl.rc_context({"backend": "agg"}),
        patch.multiple(
            "condwins.notebook",
            show_markdown=DEFAULT,
            show_table=DEFAULT,
            show_figure=lambda *_, alt: plt.close(),
        ),
    ):
        exec(compile(source, CHAPTER, "exec"), namespace)
    return namespace


@pytest.mark.parametrize(("name", "exponent"), [("Tilted", 0), ("Normal", 0), ("Corrected", -1)])
def test_error_in_wins_has_stated_order(chapter_variables, name, exponent):
    errors = chapter_variables["win_errors"][name]
    slope = np.log(errors[162] / errors[48]) / np.log(162 / 48)
    assert slope == pytest.approx(exponent, abs=0.05)


@pytest.mark.parametrize("league_name", ["league", "ring", "sparse"])
def test_plain_expansion_matches_package(chapter_variables, league_name):
    league = chapter_variables[league_name]
    terms = chapter_variables["expand_season"](league)
    pmfs = chapter_variables["approximate_scores"](league)["Corrected"]
    pair_wins = league.games * (pmfs @ chapter_variables["IS_WIN"])
    assert pair_wins == pytest.approx(terms.tilted_wins + terms.correction, abs=1e-3)


def test_tilt_understates_differences_between_teams(chapter_variables):
    expected_wins = chapter_variables["reference"]["expected_wins"]
    assert chapter_variables["tilt_differences"].corr(expected_wins) < -0.9


def test_chain_is_more_accurate_only_in_small_league(chapter_variables):
    def compute_error_ratio(name):
        chain_error = chapter_variables["chain_costs"][name]["error"].iloc[-1]
        return chain_error / chapter_variables["expansion_costs"][name]["error"]

    assert compute_error_ratio("The league of four") < 1 < compute_error_ratio("2004")


def test_ring_gives_each_team_one_win_in_every_table(chapter_variables):
    enumeration = chapter_variables["ring_exact"]
    assert np.allclose(enumeration.target.compute_expected_wins(enumeration.runs), 1)


@pytest.mark.parametrize("league_name", ["ring", "sparse"])
def test_expansion_rejects_sparse_league(chapter_variables, league_name):
    with pytest.raises(ExpansionError):
        condwins.analyze(chapter_variables[league_name], method="saddlepoint", enumeration=False)


def test_excess_wins_start_at_zero_and_sum_to_zero(chapter_variables):
    excess_wins = chapter_variables["excess_wins"].to_numpy()
    assert np.allclose(excess_wins[0], 0)
    assert np.allclose(excess_wins.sum(axis=1), 0, atol=1e-6)
