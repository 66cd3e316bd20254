"""The claims of the paper's introduction, about the three formulas."""

import numpy as np
import pandas as pd
from scipy.stats import binom

from condwins import formulas
from condwins.models.score import ANNIS
from condwins.paper.claims.verdict import Claim
from condwins.paper.comparison import compute_rms
from condwins.paper.formatting import FLOAT_TOLERANCE, format_max_error
from condwins.paper.study import Study, include_tied_games


def check_james_properties(study: Study) -> Claim:
    teams = study.teams
    wins = formulas.james(teams)
    log_ratio = np.log(teams["runs_scored"] / teams["runs_allowed"])
    errors = np.log(wins / (teams["games"] - wins)) - 2 * log_ratio
    one_more_scored = formulas.james(teams.assign(runs_scored=teams["runs_scored"] + 1))
    one_more_allowed = formulas.james(teams.assign(runs_allowed=teams["runs_allowed"] + 1))
    is_monotone = (one_more_allowed < wins) & (wins < one_more_scored)
    even_fraction = formulas.james(teams.assign(runs_allowed=teams["runs_scored"])) / teams["games"]
    max_error = max(errors.abs().max(), (even_fraction - 0.5).abs().max())
    return Claim(
        "shape",
        "James's formula can be written with logarithms. Its wins rise with runs scored and fall "
        "with runs allowed, and equal totals give an even record.",
        f"The two forms differ by {format_max_error(errors)}. One more run moves "
        f"{is_monotone.sum()} of {len(teams)} team-seasons the right way, and equal totals win "
        f"{even_fraction.mean():.0%}.",
        max_error < FLOAT_TOLERANCE and is_monotone.all(),
    )


def check_formula_imbalance(study: Study) -> Claim:
    errors = study.teams.groupby("season")[["pythagorean", "horowitz", "scully"]].sum().abs()
    is_unbalanced = errors.to_numpy() > FLOAT_TOLERANCE
    james, horowitz, scully = errors.max()
    return Claim(
        "unbalanced",
        "None of the three formulas makes a league's wins equal its losses.",
        f"They are unequal in {is_unbalanced.sum()} of {is_unbalanced.size} cases, three formulas "
        f"by {len(errors)} seasons. The league's total is out by up to {james:.1f} wins for James, "
        f"{horowitz:.1f} for Horowitz and {scully:.1f} for Scully.",
        is_unbalanced.all(),
    )


def check_2002_totals(study: Study) -> Claim:
    def predict_totals(standings: pd.DataFrame) -> tuple[float, float]:
        wins = formulas.james(standings).sum()
        return wins, standings["games"].sum() - wins

    without_ties = predict_totals(study.seasons[2002].standings)
    with_ties = predict_totals(include_tied_games(study.seasons[2002]).standings)
    published = [2432, 2420]
    return Claim(
        "totals-2002",
        "For 2002, James's formula gives the league 2432 wins and 2420 losses.",
        "It gives {:.2f} and {:.2f} over the decided games, and {:.2f} and {:.2f} over all the "
        "games.".format(*without_ties, *with_ties),
        list(map(round, without_ties)) == published,
        "the season's one tied game counts, with its runs",
        list(map(round, with_ties)) == published,
    )


def check_horowitz_sum(study: Study) -> Claim:
    by_season, by_team = (
        pd.Series({key: formulas.horowitz_coefficients(rows).sum() for key, rows in groups})
        for groups in map(study.teams.groupby, ["season", "team"])
    )
    correlation = by_team.corr(study.teams.groupby("team")["pythagorean"].mean())
    return Claim(
        "horowitz-sum",
        "Horowitz's idea, which the paper reports: the sum of his coefficients measures a manager.",
        f"Fitted to a league, as for Table 3, it is one number that all teams share: from "
        f"{by_season.min():.3f} to {by_season.max():.3f}. Fitted to each team's seasons it runs "
        f"from {by_team.min():.2f} to {by_team.max():.2f}, and has a correlation of "
        f"{correlation:.2f} with the team's Pythagorean excess wins. We require 0.5.",
        False,  # A value that is constant across the league cannot rank its teams.
        "the regression is fitted to one team or manager at a time",
        correlation > 0.5,
    )


def check_no_ties(study: Study) -> Claim:
    tied_count, decided_count = study.teams[["ties", "games"]].sum() // 2
    return Claim(
        "no-ties",
        "A game cannot end tied.",
        f"Of {tied_count + decided_count:,} games in these seasons, {tied_count} did.",
        tied_count == 0,
        "it is the rule, and fewer than one game in a thousand is stopped while tied",
        tied_count < (tied_count + decided_count) / 1000,
    )


def check_low_scoring_series(study: Study) -> Claim:
    pmf = ANNIS.win_distribution(2, 2, 1)
    return Claim(
        "two-one",
        "Two games with totals of 2–1 must have been split.",
        f"The probability of one win each is {pmf[1]:.0%}, and of two wins {pmf[2]:.0%}.",
        pmf[1] > 1 - FLOAT_TOLERANCE,
    )


def check_high_scoring_series(study: Study) -> Claim:
    scored, allowed = np.indices((21, 11))  # Runs in the first game.
    pmf = binom.pmf(scored, 20, 0.5) * binom.pmf(allowed, 10, 0.5)
    # A game is worth 1 if won, 0 if lost and 1/2 if tied.
    first, second = ((1 + np.sign(lead)) / 2 for lead in (scored - allowed, 10 - scored + allowed))
    win_probability, tiebreak_probability = (
        pmf[first * second == 1].sum(),
        (pmf * first * second).sum(),
    )
    conditional_probability = ANNIS.win_distribution(2, 20, 10)[2]
    return Claim(
        "twenty-ten",
        "With totals of 20–10, the better team wins both games over 95% of the time.",
        f"It does {win_probability:.1%} of the time if runs fall at random, "
        f"{tiebreak_probability:.1%} if a coin then settles a tied game, and "
        f"{conditional_probability:.1%} among the splits with no tied game.",
        tiebreak_probability > 0.95,
        "splits that leave a game tied are discarded",
        conditional_probability > 0.95,
    )


def check_ratio_insufficiency(study: Study) -> Claim:
    series = pd.DataFrame({"games": 2, "runs_scored": [2, 20], "runs_allowed": [1, 10]})
    james = formulas.james(series)
    low, high = (ANNIS.win_distribution(*row) @ np.arange(3) for row in series.to_numpy())
    difference = compute_rms(formulas.pythagenpat(study.teams) - study.teams["pythagorean_wins"])
    return Claim(
        "ratio",
        "James's formula expects 1.6 wins from both of those series and misses both, so the run "
        "ratio alone is not enough.",
        f"It expects {james[0]:.1f} and {james[1]:.1f}, where enumeration gives {low:.2f} and "
        f"{high:.2f}. Over a whole season less is at stake: Pythagenpat, which does use the "
        f"totals, is typically {difference:.1f} wins from James.",
        np.allclose(james, 1.6) and low < james[0] and james[1] < high,
    )


CHECKS = (
    check_james_properties,
    check_formula_imbalance,
    check_2002_totals,
    check_horowitz_sum,
    check_no_ties,
    check_low_scoring_series,
    check_high_scoring_series,
    check_ratio_insufficiency,
)
