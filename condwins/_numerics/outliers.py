"""Detection of scores far outside a league's range."""

import numpy as np

from condwins._numerics.arrays import BoolArray, IntArray

# In a small league the percentiles are too noisy to mark a plausible score as an outlier.
MIN_OUTLIER_THRESHOLD = 20
MAX_TRIMMED_COUNT = 10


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
