"""Head-to-head records, in the form of ``data/meetings.csv``, and their sums by cell."""

import numpy as np
import pandas as pd

from condwins._numerics.arrays import IntArray
from condwins.records.outliers import TrimmedTotals, find_outlier_games


def build_meetings(
    home: pd.Series, away: pd.Series, home_runs: IntArray, away_runs: IntArray
) -> pd.DataFrame:
    """Return a record for each game, from the home team's side."""
    is_decided = home_runs != away_runs
    is_outlier = find_outlier_games(home_runs, away_runs)
    return pd.DataFrame(
        {
            "team": home,
            "opponent": away,
            "games": is_decided,
            "wins": home_runs > away_runs,
            "runs_scored": home_runs * is_decided,
            "runs_allowed": away_runs * is_decided,
            "ties": ~is_decided,
            "outliers": is_outlier,
            "outlier_runs_scored": home_runs * is_outlier,
            "outlier_runs_allowed": away_runs * is_outlier,
            "squared_margins": (home_runs - away_runs) ** 2 * ~is_outlier,
        }
    )


class MeetingSums:
    """Sums ``meetings`` over the pairs of teams that have a decided game.

    Attributes:
        teams: Every team's code, sorted.
        pairs: Indices into ``teams``, the smaller first, shape (pair, 2).
        ties: Each team's tied games.
        decided: The records that have a decided game, with their ``losses``.
    """

    def __init__(self, meetings: pd.DataFrame) -> None:
        codes, teams = pd.factorize(meetings[["team", "opponent"]].to_numpy().ravel(), sort=True)
        self.teams = tuple(teams)
        self.ties = np.bincount(codes, meetings["ties"].repeat(2)).astype(np.int64)
        has_games = meetings["games"].to_numpy() > 0
        decided = meetings[has_games]
        self.decided = decided.assign(losses=decided["games"].astype(int) - decided["wins"])
        sides = codes.reshape(-1, 2)[has_games]
        self.pairs, pair_index = np.unique(np.sort(sides), axis=0, return_inverse=True)
        # The runs of the team with the smaller index go to cell 2p, and the other's to 2p + 1.
        self._cell_index = 2 * pair_index[:, None] + (sides > sides[:, ::-1])

    def sum_by_cell(self, team_column: str, opponent_column: str) -> IntArray:
        """Return the sums of two columns, one for each side of a record, shape (pair, 2)."""
        values = np.column_stack([self.decided[team_column], self.decided[opponent_column]])
        sums = np.bincount(self._cell_index.ravel(), values.ravel())
        return sums.astype(np.int64).reshape(-1, 2)

    def trim_outliers(self) -> TrimmedTotals:
        """Return the totals without the games that have an outlier score."""
        games = self.sum_by_cell("games", "games") - self.sum_by_cell("outliers", "outliers")
        runs = self.sum_by_cell("runs_scored", "runs_allowed")
        runs -= self.sum_by_cell("outlier_runs_scored", "outlier_runs_allowed")
        is_kept = games[:, 0] > 0
        squared_difference_sum = int(self.decided["squared_margins"].sum())
        return TrimmedTotals(
            self.pairs[is_kept], games[is_kept, 0], runs[is_kept], squared_difference_sum
        )
