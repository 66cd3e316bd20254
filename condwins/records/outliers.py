"""Detection of scores far outside a league's range, or outside baseball's."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from condwins._numerics.arrays import BoolArray, IntArray

# In a small league the percentiles are too noisy to mark a plausible score as an outlier.
MIN_OUTLIER_THRESHOLD = 20
MAX_TRIMMED_COUNT = 10
MAX_NAMED_OUTLIERS = 5
# Baseball's extremes are about 11 runs per side (1871) and 5% of games tied (Japan).
MAX_MEAN_SCORE = 15
MAX_TIED_FRACTION = 0.12


class TrimmedTotals(NamedTuple):
    """A season's totals without its outlier games, from which the dispersion is estimated."""

    pairs: IntArray
    games: IntArray
    runs: IntArray
    squared_difference_sum: int


def find_outlier_games(home_runs: IntArray, away_runs: IntArray) -> BoolArray:
    """Mark each untied game with a score far above those of the other untied games.

    The threshold is twice the 99th percentile. Several outliers raise that percentile, so each of
    the top tenth of scores, up to ``MAX_TRIMMED_COUNT``, is tested without the scores above it. The
    threshold is also at most three times the highest score below that tenth.
    """
    is_decided: BoolArray = home_runs != away_runs
    if not is_decided.any():
        return is_decided
    scores = np.sort(np.concatenate([home_runs[is_decided], away_runs[is_decided]]))
    trimmed_count = min(len(scores) // 10, MAX_TRIMMED_COUNT)
    threshold = 3 * scores[-1 - trimmed_count]
    for index in range(len(scores) - 1 - trimmed_count, len(scores)):
        # Rounding down keeps the tested score from being the percentile.
        percentile = np.percentile(scores[: index + 1], 99, method="lower")
        if scores[index] > max(MIN_OUTLIER_THRESHOLD, 2 * percentile):
            threshold = min(threshold, 2 * percentile)
    threshold = max(MIN_OUTLIER_THRESHOLD, threshold)
    return np.asarray(is_decided & (np.maximum(home_runs, away_runs) > threshold))


def describe_outliers(meetings: Mapping[str, NDArray[Any]]) -> list[str]:
    """Return a note that names the highest-scoring outlier game in ``meetings``, if any."""
    columns = [meetings[name] for name in ("team", "runs_scored", "opponent", "runs_allowed")]
    rows = np.column_stack(columns)[meetings["outliers"]].tolist()
    rows.sort(key=lambda row: -max(row[1], row[3]))
    descriptions = "; ".join(
        '"{:.60}" {}, "{:.60}" {}'.format(*row) for row in rows[:MAX_NAMED_OUTLIERS]
    )
    if len(rows) > MAX_NAMED_OUTLIERS:
        descriptions += f"; and {len(rows) - MAX_NAMED_OUTLIERS:,} more games"
    note = f"A score is far outside the league's range: {descriptions}. It is included: verify it."
    return [note] if rows else []


def describe_unsuitable_scores(scores: IntArray, is_tie: BoolArray) -> list[str]:
    """Return notes if ``scores``, shape (game, 2), are too high or too often tied for baseball."""
    mean_score = scores.mean()
    reasons = []
    if mean_score > MAX_MEAN_SCORE:
        reasons.append(f"a side averages {mean_score:.0f} a game, as in basketball")
    if is_tie.mean() > MAX_TIED_FRACTION and is_tie.sum() >= 3:
        reasons.append(f"{is_tie.mean():.0%} of the games were tied, as in football")
    return [f"A baseball model does not suit these scores: {reason}." for reason in reasons]
