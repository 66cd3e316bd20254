"""The paper's claims about particular teams."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import pearsonr

from condwins.inference.analysis import analyze
from condwins.inference.result import Result
from condwins.mlb import get_years, load_season, read_data
from condwins.paper.claims.verdict import Claim
from condwins.paper.comparison import rank_teams
from condwins.paper.formatting import join_with_and
from condwins.paper.study import YEARS, Study

MIN_MANAGER_GAMES = 20  # A manager with fewer games for a team was a substitute.
MAX_LOSS_DIFFERENCE = 5  # The threshold for "nearly the most losses".


def check_manager_turnover(study: Study) -> Claim:
    stints = pd.concat(load_season(year, stints=True).standings for year in YEARS)
    games = stints.groupby("team")["games"].sum()  # Indexed by "team/manager".
    manager_counts = (games >= MIN_MANAGER_GAMES).groupby(games.index.str.split("/").str[0]).sum()
    test = pearsonr(manager_counts, _compute_win_fractions(study), alternative="less")
    return Claim(
        "turnover",
        "Teams often change managers, and poor teams most.",
        f"A team had {manager_counts.mean():.1f} managers on average, not counting those with "
        f"under {MIN_MANAGER_GAMES} games. The number has a correlation of {test.statistic:.2f} "
        f"with its fraction of games won (one-sided p = {test.pvalue:.3f}; we require 0.05).",
        manager_counts.mean() > 1 and test.pvalue < 0.05,
    )


def check_strong_team_ranks(study: Study) -> Claim:
    names = {"BOS": "Red Sox", "HOU": "Astros", "TBA": "Devil Rays", "MON": "Expos"}
    strong, weak = ["BOS", "HOU"], ["TBA", "MON"]
    fractions = _compute_win_fractions(study)
    ranks = pd.DataFrame(
        {
            method: rank_teams(study.teams, method)["rank_sum"].rank(method="min").astype(int)
            for method in ("conditional", "pythagorean", "horowitz")
        }
    )
    is_in_bottom_ten, is_in_top_ten = (ranks.loc[strong] > 20).all(), (ranks.loc[weak] <= 10).all()
    records_match = fractions[strong].min() > 0.5 > fractions[weak].max()
    rank_text = "; ".join(
        f"{name} {join_with_and(ranks.loc[team])}" for team, name in names.items()
    )
    return Claim(
        "good-teams-low",
        "Successful teams such as the Red Sox and Astros are at the bottom of Table 3's lists, "
        "and the weak Devil Rays and Expos near the top.",
        f"Their ranks in the conditional, Pythagorean and Horowitz lists: {rank_text}. They won "
        f"{join_with_and(fractions[strong + weak].map('{:.0%}'.format))} of their games. We "
        "require the bottom ten and the top ten.",
        records_match and is_in_bottom_ten.all() and is_in_top_ten.all(),
        "for the Devil Rays, the conditional list is meant",
        records_match and is_in_bottom_ten.all() and is_in_top_ten["conditional"],
    )


def check_tigers_record(study: Study) -> Claim:
    tigers = _get_row(study.results[2003], "DET")
    earlier = pd.concat(load_season(year).standings for year in range(get_years()[0], 2003))
    all_time, modern = (
        rows.nlargest(1, "losses").iloc[0] for rows in (earlier, earlier.query("season >= 1900"))
    )
    record_matches = (tigers["wins"], tigers["losses"]) == (43, 119)
    return Claim(
        "tigers-record",
        "The 2003 Tigers finished 43–119, nearly the most losses ever.",
        f"They finished {tigers['wins']}–{tigers['losses']}. The record was {all_time['losses']}, "
        f"by the {all_time['season']} {all_time['name']}. Since 1900 it was {modern['losses']}, by "
        f"the {modern['season']} {modern['name']}. We allow {MAX_LOSS_DIFFERENCE} games. No model "
        "is involved until the next claim.",
        record_matches and 0 <= all_time["losses"] - tigers["losses"] <= MAX_LOSS_DIFFERENCE,
        "the record is the one since 1900",
        record_matches and 0 <= modern["losses"] - tigers["losses"] <= MAX_LOSS_DIFFERENCE,
    )


def check_example_expected_wins(study: Study) -> Claim:
    tigers, red_sox = _get_row(study.results[2003], "DET"), _get_row(study.results[2004], "BOS")
    calibrated = _get_row(analyze(study.seasons[2003], "calibrated", seed=study.seed), "DET")
    values = round(tigers["expected_wins"]), red_sox["wins"], round(red_sox["expected_wins"])
    values_match = values == (40, 98, 103)
    return Claim(
        "expected",
        "Those Tigers should have won 40 games, so 43 is good management. The 2004 Red Sox won 98, "
        "and should have won 103.",
        f"The paper's model expects {tigers['expected_wins']:.2f} wins of the Tigers, and "
        f"{red_sox['expected_wins']:.2f} of the Red Sox, who won {red_sox['wins']}. The calibrated "
        f"model, which fits real seasons better, expects {calibrated['expected_wins']:.1f} of the "
        f"Tigers: their excess wins go from {tigers['excess_wins']:+.1f} to "
        f"{calibrated['excess_wins']:+.1f}. We require both to be positive.",
        values_match and calibrated["excess_wins"] > 0,
        '"should" and "good" mean under the paper\'s Poisson model',
        values_match,
    )


def check_francona_claim(study: Study) -> Claim:
    red_sox = _get_row(study.results[2004], "BOS")
    stints = read_data("stints").query("season == 2004 and team == 'BOS'")
    managers = stints.merge(read_data("managers"))["name"]
    is_negative = red_sox["excess_wins"] < 0 and "Terry Francona" in managers.to_numpy()
    return Claim(
        "francona",
        "That suggests that the Red Sox succeeded despite their manager, Terry Francona.",
        f"Under {join_with_and(managers)} their excess wins were {red_sox['excess_wins']:+.1f} in "
        f"the paper's model, and {red_sox['wins'] - red_sox['pythagorean_wins']:+.1f} by James's "
        f"formula. In that model, chance alone gives so few wins {red_sox['percentile']:.0%} of "
        "the time. For evidence we require under 5%.",
        is_negative and red_sox["percentile"] < 0.05,
        "it is a quip about the sign of the excess wins, not evidence about the manager",
        is_negative,
    )


def check_yankees_formula_excess(study: Study) -> Claim:
    scoring_rank = study.teams.groupby("team")["runs_scored"].sum().rank(ascending=False)["NYA"]
    yankees = study.teams.xs("NYA", level="team")
    james, horowitz = ((yankees[method] > 0).sum() for method in ("pythagorean", "horowitz"))
    return Claim(
        "yankees-formulas",
        "The high-scoring Yankees consistently beat James's and Horowitz's predictions.",
        f"They rank number {scoring_rank:.0f} in runs scored. They beat James's in {james} of "
        f"{len(yankees)} seasons, and Horowitz's in {horowitz}.",
        scoring_rank <= 5 and james == horowitz == len(yankees),
    )


def check_yankees_rank(study: Study) -> Claim:
    yankees = study.teams.xs("NYA", level="team")
    row = rank_teams(study.teams, "conditional").to_dict("index")["NYA"]
    excess_wins, sd = yankees["conditional"].sum(), np.linalg.norm(yankees["sd_wins"])
    return Claim(
        "yankees-14th",
        "The conditional method puts the Yankees 14th: they win about as often as they should.",
        f"Their rank in our run is {row['rank_label']}, and ties and Monte Carlo error allow "
        f"{row['min_rank']} to {row['max_rank']}. Their excess wins add up to {excess_wins:+.1f}, "
        f"where chance alone has a standard deviation of {sd:.1f}.",
        row["min_rank"] == row["max_rank"] == 14 and abs(excess_wins) < 2 * sd,
        "14th is one of several ranks that are too close to tell apart",
        row["min_rank"] <= 14 <= row["max_rank"] and abs(excess_wins) < 2 * sd,
    )


def _get_row(result: Result, team: str) -> dict[Hashable, Any]:
    return result.table.set_index("team").to_dict("index")[team]


def _compute_win_fractions(study: Study) -> pd.Series:
    totals = study.teams.groupby("team")[["wins", "games"]].sum()
    return totals["wins"] / totals["games"]


CHECKS = (
    check_manager_turnover,
    check_strong_team_ranks,
    check_tigers_record,
    check_example_expected_wins,
    check_francona_claim,
    check_yankees_formula_excess,
    check_yankees_rank,
)
