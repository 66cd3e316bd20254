"""Head-to-head records, in the form of ``data/meetings.csv``, and their sums by cell."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from condwins._numerics.arrays import IntArray
from condwins.records.outliers import TrimmedTotals, find_outlier_games


class Meetings(Protocol):
    """Columns of records by name: a DataFrame, or a dict of arrays."""

    def __getitem__(self, name: str, /) -> Any: ...


def build_meetings(
    home: Sequence[str], away: Sequence[str], home_runs: IntArray, away_runs: IntArray
) -> dict[str, NDArray[Any]]:
    """Return a record for each game, from the home team's side."""
    is_decided = home_runs != away_runs
    is_outlier = find_outlier_games(home_runs, away_runs)
    return {
        "team": np.array(home, object),
        "opponent": np.array(away, object),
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


class MeetingSums:
    """Sums ``meetings`` over the pairs of teams that have a decided game.

    Attributes:
        teams: Every team's code, sorted.
        pairs: Indices into ``teams``, the smaller first, shape (pair, 2).
        ties: Each team's tied games.
    """

    def __init__(self, meetings: Meetings) -> None:
        self._meetings = meetings
        codes = np.column_stack([meetings["team"], meetings["opponent"]]).ravel().tolist()
        self.teams = tuple(sorted(set(codes)))
        index_by_code = {code: index for index, code in enumerate(self.teams)}
        team_indices = np.array([index_by_code[code] for code in codes])
        self.ties = np.bincount(team_indices, np.repeat(meetings["ties"], 2)).astype(np.int64)
        self._has_games = np.asarray(meetings["games"]) > 0
        sides = team_indices.reshape(-1, 2)[self._has_games]
        self.pairs, pair_index = np.unique(np.sort(sides), axis=0, return_inverse=True)
        # The runs of the team with the smaller index go to cell 2p, and the other's to 2p + 1.
        self._cell_index = 2 * pair_index[:, None] + (sides > sides[:, ::-1])

    def sum_by_cell(self, team_column: str, opponent_column: str) -> IntArray:
        """Return the sums of two columns, one for each side of a record, shape (pair, 2)."""
        return self._sum_sides(self._get_column(team_column), self._get_column(opponent_column))

    def sum_wins(self) -> IntArray:
        """Return the games that each team of a pair won, shape (pair, 2)."""
        losses = self._get_column("games") - self._get_column("wins")
        return self._sum_sides(self._get_column("wins"), losses)

    def trim_outliers(self) -> TrimmedTotals:
        """Return the totals without the games that have an outlier score."""
        games = self.sum_by_cell("games", "games") - self.sum_by_cell("outliers", "outliers")
        runs = self.sum_by_cell("runs_scored", "runs_allowed")
        runs -= self.sum_by_cell("outlier_runs_scored", "outlier_runs_allowed")
        is_kept = games[:, 0] > 0
        squared_difference_sum = int(self._get_column("squared_margins").sum())
        return TrimmedTotals(
            self.pairs[is_kept], games[is_kept, 0], runs[is_kept], squared_difference_sum
        )

    def _get_column(self, name: str) -> IntArray:
        """Return the values of the records that have a decided game."""
        return np.asarray(self._meetings[name], np.int64)[self._has_games]

    def _sum_sides(self, team_values: IntArray, opponent_values: IntArray) -> IntArray:
        values = np.column_stack([team_values, opponent_values])
        sums = np.bincount(self._cell_index.ravel(), values.ravel())
        return sums.astype(np.int64).reshape(-1, 2)
