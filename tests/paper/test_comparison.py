import re

import numpy as np
import pandas as pd
import pytest

from condwins import ScoreModel
from condwins.mlb import read_data
from condwins.models import lookup
from condwins.paper import compare_extremes, compare_ranks
from condwins.paper.comparison import TOLERANCE, rank_teams
from condwins.paper.study import STUDY_MCSE


def find_disagreements(rows):
    return set(rows.loc[~rows["agrees"], ["method", "team"]].itertuples(index=False, name=None))


def perturb_entry(teams, method, season, team, wins):
    teams = teams.copy()
    teams.loc[(season, team), method] += wins
    return teams


def make_teams(method, *seasons):
    """Excess wins for teams A, B, C..., with one row per season."""
    grid = pd.DataFrame(seasons, columns=list("ABCD")[: len(seasons[0])])
    return grid.rename_axis(index="season", columns="team").stack().to_frame(method)


def test_published_csv_matches_paper_text(source_directory):
    text = (source_directory / "paper.txt").read_text(encoding="utf-8")
    seasons = re.findall(r"(\d{4}) ([A-Za-z ]+)\t([-+][\d.]+)", text)
    teams = re.findall(r"^(\d+)\t(.+)\t(.+)\t(.+)$", text, re.MULTILINE)
    # The paper's text is in row-major order, and the file is in column-major order.
    row_major = read_data("published").sort_values(["table", "rank"], kind="stable")
    extremes = row_major.query("table < 3")[["season", "printed_name", "excess_wins"]]
    assert extremes.to_numpy().tolist() == [[int(y), name, float(x)] for y, name, x in seasons]
    ranked = row_major.query("table == 3")[["rank", "printed_name"]]
    assert ranked.to_numpy().tolist() == [[int(n), name] for n, *row in teams for name in row]


def test_compare_extremes_agrees_with_paper(study):
    rows = compare_extremes(study.teams)
    assert len(rows) == 20
    assert not find_disagreements(rows)


def test_compare_ranks_agrees_with_paper(study):
    rows = compare_ranks(study.teams)
    assert len(rows) == 30
    assert not find_disagreements(rows)
    assert list(rows["rank_label"][:5]) == ["1", "2", "3", "4=", "4="]


def test_tolerance_exceeds_true_difference_by_six_mcse(study, reference_teams):
    teams = study.teams.assign(conditional=reference_teams["excess_wins"])
    assert compare_extremes(teams)["difference"].abs().max() + 6 * STUDY_MCSE < TOLERANCE


@pytest.mark.slow
def test_comparison_tolerates_monte_carlo_error(study):
    for noise in np.random.default_rng(1).normal(0, STUDY_MCSE, (30, len(study.teams))):
        teams = study.teams.assign(conditional=study.teams["conditional"] + noise)
        assert not find_disagreements(compare_extremes(teams)) | find_disagreements(
            compare_ranks(teams)
        )


@pytest.mark.parametrize(
    ("method", "season", "team", "wins"),
    [
        ("conditional", 2004, "CIN", 0.15),
        ("conditional", 2001, "COL", -0.15),
        ("pythagorean", 2002, "CHN", 0.01),
        ("pythagorean", 2004, "NYA", np.nan),
    ],
)
def test_compare_extremes_detects_perturbed_value(study, method, season, team, wins):
    teams = perturb_entry(study.teams, method, season, team, wins)
    assert find_disagreements(compare_extremes(teams)) == {(method, team)}


def test_compare_extremes_detects_displaced_entry(study):
    teams = perturb_entry(study.teams, "conditional", 2000, "TOR", 5)
    assert find_disagreements(compare_extremes(teams)) & {
        ("conditional", "DET"),
        ("conditional", "NYN"),
    }


def test_compare_extremes_allows_nearly_equal_entries_to_swap(study):
    rows = compare_extremes(perturb_entry(study.teams, "conditional", 2002, "DET", 0.07))
    assert list(rows["computed_rank"][:5]) == [1, 2, 3, 5, 4]
    assert not find_disagreements(rows)


@pytest.mark.parametrize("method", ["conditional", "pythagorean", "horowitz"])
def test_compare_ranks_detects_substituted_method(study, method):
    for other in {"conditional", "pythagorean", "horowitz", "scully"} - {method}:
        rows = compare_ranks(study.teams.assign(**{method: study.teams[other]}))
        assert method in dict(find_disagreements(rows))


@pytest.mark.slow
def test_compare_extremes_detects_wrong_weight(reanalyze_study, monkeypatch):
    build_log_weights = lookup._build_log_weights

    def build_wrong_log_weights(model, series_lengths, last_wins, size):
        """The paper's weight with g^(0.75 (a + b)) instead of g^(a + b)."""
        runs = np.add.outer(np.arange(size), np.arange(size))
        correct = build_log_weights(model, series_lengths, last_wins, size)
        return correct - np.log(series_lengths)[:, None, None] * runs / 4

    monkeypatch.setattr(lookup, "_build_log_weights", build_wrong_log_weights)
    rows = compare_extremes(reanalyze_study(ScoreModel("wrong weight", weigh_ties=False)).teams)
    assert set(dict(find_disagreements(rows))) == {"conditional"}


@pytest.mark.slow
def test_compare_extremes_detects_slight_overdispersion(reanalyze_study):
    model = ScoreModel("slightly overdispersed", dispersion=0.01, weigh_ties=False)
    rows = compare_extremes(reanalyze_study(model).teams)
    assert set(dict(find_disagreements(rows))) == {"conditional"}


@pytest.mark.slow
def test_compare_ranks_detects_calibrated_model(reanalyze_study):
    assert len(find_disagreements(compare_ranks(reanalyze_study("calibrated").teams))) >= 5


def test_rank_teams_gives_equal_sums_one_label():
    ranked = rank_teams(make_teams("pythagorean", [9, 2, 1, 0], [9, 1, 2, 0]), "pythagorean")
    assert ranked.drop(columns="tolerance").to_numpy().tolist() == [
        [2, "1", 1, 1],
        [5, "2=", 2, 3],
        [5, "2=", 2, 3],
        [8, "4", 4, 4],
    ]


@pytest.mark.parametrize(
    ("method", "difference", "expected"),
    [
        ("conditional", 0.01, [["1=", 1, 2], ["1=", 1, 2]]),
        ("conditional", 0.09, [["1", 1, 2], ["2", 1, 2]]),
        ("conditional", 0.11, [["1", 1, 1], ["2", 2, 2]]),
        ("horowitz", 0.001, [["1", 1, 1], ["2", 2, 2]]),
    ],
)
def test_rank_teams_widens_range_only_for_sampled_values(method, difference, expected):
    ranked = rank_teams(make_teams(method, [difference, 0]), method)
    assert ranked[["rank_label", "min_rank", "max_rank"]].to_numpy().tolist() == expected
