"""The paper's conclusions about its own method."""

from dataclasses import replace

import numpy as np

from condwins.inference.analysis import analyze
from condwins.inference.draws import sample
from condwins.inference.metrics import compute_pit_fraction
from condwins.models.score import ANNIS, ScoreModel
from condwins.models.summary import summarize_distributions
from condwins.paper.claims.verdict import Claim
from condwins.paper.comparison import TOLERANCE, compute_rms
from condwins.paper.formatting import format_max_error
from condwins.paper.study import EXAMPLE_YEAR, STUDY_MCSE, Study
from condwins.season import Season

# Poisson scores in each game, with tied games excluded before the totals are weighted.
GAME_LEVEL_MODEL = ScoreModel("game by game", weigh_ties=True)


def check_win_conservation(study: Study) -> Claim:
    errors = study.teams.groupby("season")["conditional"].sum()
    return Claim(
        "adds-up",
        "Unlike the formulas, the method keeps a league's wins equal to its losses.",
        "In each season, expected wins differ from the games decided by "
        f"{format_max_error(errors)}.",
        errors.abs().max() < 1e-6,
    )


def check_pair_total_approximation(study: Study) -> Claim:
    change = _compute_max_change(study, GAME_LEVEL_MODEL)
    return Claim(
        "totals-for-games",
        "Sampling each pair's totals, not each game, approximates the distribution of runs over "
        "untied games.",
        "The two differ, because some totals are likelier than others to leave a game tied. "
        f"Allowing for that moves no team of {EXAMPLE_YEAR} by more than {change:.2f} wins; we "
        f"allow {TOLERANCE:.2f}.",
        change < TOLERANCE,
    )


def check_assumptions(study: Study) -> Claim:
    season = study.seasons[EXAMPLE_YEAR]
    runs = sample(season, ANNIS, draws=1, chains=1, seed=study.seed).runs.astype(np.int64)
    permuted = replace(season, runs=runs.reshape(-1, 2), wins=season.wins[:, ::-1])
    data_change = _compute_max_change(study, ANNIS, permuted)
    model_change = _compute_max_change(study, "calibrated")
    return Claim(
        "assumes-only",
        "The method assumes only each team's run totals and the schedule.",
        f"Changing the head-to-head runs and winners of {EXAMPLE_YEAR}, but not the totals, moves "
        f"expected wins by at most {data_change:.2f}; we allow {TOLERANCE:.2f}. Changing the "
        f"model, so that scores are overdispersed, moves them by up to {model_change:.1f}.",
        model_change < TOLERANCE,
        "those are its only data, and Poisson scoring is an assumption on top of them",
        data_change < TOLERANCE,
    )


def check_accuracy(study: Study) -> Claim:
    probabilities_below = [
        summarize_distributions(result.win_distribution.to_numpy(), result.table["wins"]).below
        for result in study.results.values()
    ]
    teams = study.teams.assign(fewer=np.concatenate(probabilities_below))
    noncoverage = 1 - compute_pit_fraction(teams, 0.025, 0.975)
    correlation = teams["conditional"].corr(teams["runs_scored"] - teams["runs_allowed"])
    # Each limit is three standard errors from the value under a true model.
    max_noncoverage = 0.05 + 3 * np.sqrt(0.05 * 0.95 / len(teams))
    max_correlation = 3 / np.sqrt(len(teams))
    return Claim(
        "accurate",
        "The method accurately describes how wins behave, given run totals.",
        f"Its 95% intervals miss {noncoverage:.1%} of the team-seasons; we allow "
        f"{max_noncoverage:.1%}. Its excess wins have a correlation of {correlation:.2f} with "
        f"runs scored minus runs allowed; we allow ±{max_correlation:.2f}. Its typical error is "
        f"{compute_rms(teams['conditional']):.2f} wins, against "
        f"{compute_rms(teams['pythagorean']):.2f} for James's formula.",
        noncoverage < max_noncoverage and abs(correlation) < max_correlation,
    )


def _compute_max_change(
    study: Study, model: str | ScoreModel, season: Season | None = None
) -> float:
    """Return the largest change in a team's expected wins under ``model``, or on ``season``."""
    result = analyze(season or study.seasons[EXAMPLE_YEAR], model, seed=study.seed, mcse=STUDY_MCSE)
    changes = result.table["expected_wins"] - study.results[EXAMPLE_YEAR].table["expected_wins"]
    return float(changes.abs().max())


CHECKS = (
    check_win_conservation,
    check_pair_total_approximation,
    check_assumptions,
    check_accuracy,
)
