from dataclasses import replace

import numpy as np
import pytest

from condwins import ScheduleGraph, Season, compute_full_conditional, enumerate_tables, sample
from condwins.paper import Claim, Verdict, check_claims
from condwins.paper.claims import method, model, results, teams
from condwins.paper.formatting import format_max_error, join_with_and

INTERPRETED_KEYS = {
    "totals-2002",
    "horowitz-sum",
    "no-ties",
    "twenty-ten",
    "hypergeometric",
    "long-enough",
    "identical",
    "same-ranking",
    "good-teams-low",
    "tigers-record",
    "expected",
    "francona",
    "yankees-14th",
    "assumes-only",
}


def shift_expected_wins(result, wins):
    table = result.table.assign(
        expected_wins=result.table["expected_wins"] + wins,
        excess_wins=result.table["excess_wins"] - wins,
    )
    return replace(result, table=table)


@pytest.mark.slow
def test_check_claims_matches_recorded_verdicts_and_figures(study):
    all_claims = [claim for topic in check_claims(study).values() for claim in topic]
    claims = {claim.key: claim for claim in all_claims}
    assert len(claims) == len(all_claims)
    assert {key: claim.verdict for key, claim in claims.items() if not claim.holds_as_written} == {
        "accurate": Verdict.FAILS
    } | dict.fromkeys(INTERPRETED_KEYS, Verdict.HOLDS_AS_INTERPRETED)
    # These figures come from an independent implementation.
    for key, figures in {
        "totals-2002": ["2431.08", "2418.92", "2432.15", "2419.85"],
        "horowitz-sum": ["1.001", "1.007"],
        "twenty-ten": ["90.1%", "95.5%"],
        "schedule": ["283", "286", "435"],
        "identical": ["0.56", "2.30", "11.0", "1.21"],
        "signs": ["8, 8, 6, 3, 6, 7 and 6"],
        "expected": [" 39.9", " 102."],
        "accurate": ["-0.58", "3.75"],
    }.items():
        assert all(figure in claims[key].evidence for figure in figures), claims[key].evidence


@pytest.mark.slow
@pytest.mark.parametrize(
    "check",
    [
        results.check_prediction_correlation,
        results.check_percentile_correlation,
        results.check_ranking_agreement,
        results.check_sign_counts,
        results.check_tables_1_and_2,
        results.check_table_3,
        teams.check_strong_team_ranks,
        teams.check_example_expected_wins,
        teams.check_yankees_rank,
        model.check_win_conservation,
        model.check_pair_total_approximation,
    ],
)
def test_result_claim_fails_on_shifted_results(study, check):
    shifts = np.linspace(-20, 25, 30)
    shifted = {year: shift_expected_wins(result, shifts) for year, result in study.results.items()}
    assert check(replace(study, results=shifted)).verdict == Verdict.FAILS


@pytest.mark.slow
@pytest.mark.parametrize("check", [method.check_stationarity, method.check_hypergeometric_step])
def test_sampler_claim_fails_on_wrong_full_conditional(study, check, monkeypatch):
    def compute_sharpened_conditional(runs, cycle, target):
        steps, probabilities = compute_full_conditional(runs, cycle, target)
        return steps, probabilities**1.01 / (probabilities**1.01).sum()

    monkeypatch.setattr(method, "compute_full_conditional", compute_sharpened_conditional)
    assert check(study).verdict == Verdict.FAILS


def test_bound_fiber_size_is_nontrivial_and_below_enumeration():
    season = Season.from_games([(home, away, 3, 2) for home in "AB" for away in "CD"] * 2)
    # A's and B's cells have 4 surplus runs, and C's and D's have 2.
    assert method.bound_fiber_size(season) == 9 * 5 <= len(enumerate_tables(season, "annis"))


def test_estimate_by_single_steps_recovers_each_sweep(study, monkeypatch):
    season = study.seasons[2004]
    sweep_length = len(ScheduleGraph(season).cycle_basis)
    monkeypatch.setattr(method, "STEP_COUNT", 8 * sweep_length)
    monkeypatch.setattr(method.BatchMeans, "from_draws", lambda wins, batch_size: wins)
    wins = method.estimate_by_single_steps(season, seed=3)
    sweeps = sample(season, "annis", method="gibbs", draws=4, chains=1, warm_up=4, seed=3)
    assert np.allclose(wins[:, sweep_length - 1 :: sweep_length], sweeps.expected_wins())


@pytest.mark.slow
def test_accuracy_claim_holds_for_calibrated_model(reanalyze_study):
    assert model.check_accuracy(reanalyze_study("calibrated")).verdict == Verdict.HOLDS


@pytest.mark.parametrize(
    ("as_written", "as_interpreted", "verdict"),
    [
        (True, False, Verdict.HOLDS),
        (False, True, Verdict.HOLDS_AS_INTERPRETED),
        (False, False, Verdict.FAILS),
    ],
)
def test_claim_verdict_is_most_favourable(as_written, as_interpreted, verdict):
    claim = Claim("key", "statement", "evidence", as_written, "interpretation", as_interpreted)
    assert claim.verdict == verdict


def test_join_with_and_handles_each_length():
    assert [join_with_and(range(n)) for n in range(4)] == ["none", "0", "0 and 1", "0, 1 and 2"]


def test_format_max_error_hides_round_off():
    assert format_max_error([1e-16, -3e-12]) == format_max_error([0.0])
    assert " 0.25" in format_max_error([0.0, -0.25])
