"""The reproduction of the paper: its Tables 1–3, and a verdict on each of its claims."""

lazy from condwins.paper.claims import check_claims
lazy from condwins.paper.claims.verdict import Claim, Verdict
lazy from condwins.paper.comparison import (
    compare_estimators,
    compare_extremes,
    compare_ranks,
    rank_teams,
)
lazy from condwins.paper.record import build_record
lazy from condwins.paper.study import Study, include_tied_games, run_study

__all__ = [
    "Claim",
    "Study",
    "Verdict",
    "build_record",
    "check_claims",
    "compare_estimators",
    "compare_extremes",
    "compare_ranks",
    "include_tied_games",
    "rank_teams",
    "run_study",
]
