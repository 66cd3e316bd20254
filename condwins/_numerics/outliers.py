"""Detection of scores far outside a league's range."""

import numpy as np

from condwins._numerics.arrays import BoolArray, IntArray

# In a small league the percentiles are too noisy to mark a plausible score as an outlier.
MIN_OUTLIER_THRESHOLD = 20
MAX_TRIMMED_COUNT = 10


def find_outlier_games(home_runs: IntArray, away_runs: IntArray) -> BoolArray:
    """Mark each untied game with a score far above those of the other untied games.

    The threshold is twice the 99th percentile. In a small league two outliers raise that percentile
    to their own value, so the threshold is at most three times the trimmed maximum: the highest
    score after the top tenth, up to ``MAX_TRIMMED_COUNT`` scores, is removed.
    """
    is_decided: BoolArray = home_runs != away_runs
    if not is_decided.any():
        return is_decided
    scores = np.sort(np.concatenate([home_runs[is_decided], away_runs[is_decided]]))
    # Rounding down keeps the highest score, which may be the outlier, from being the percentile.
    percentile = np.percentile(scores, 99, method="lower")
    trimmed_count = min(len(scores) // 10, MAX_TRIMMED_COUNT)
    trimmed_max = scores[-1 - trimmed_count]
    threshold = max(MIN_OUTLIER_THRESHOLD, min(2 * percentile, 3 * trimmed_max))
    return np.asarray(is_decided & (np.maximum(home_runs, away_runs) > threshold))
