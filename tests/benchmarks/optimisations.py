"""What thinning and retuning save, and what thinning does to the percentiles."""

import math
import os
import time
from contextlib import ExitStack
from unittest.mock import patch

from measurement import print_header, print_row

import condwins
from condwins.inference import ensemble, thinning

NO_THINNING = patch.object(thinning, "MAX_THINNING_INTERVAL", 1)
NO_TILT = patch.object(thinning, "_tilt_to_moments", lambda pmfs, means, variances: pmfs)
NO_RETUNING = patch.object(ensemble, "MIN_RETUNING_ELEMENTS", math.inf)


def measure_analysis(season, *patches):
    """Return the CPU seconds and the percentiles of an analysis under ``patches``."""
    with ExitStack() as stack:
        for item in patches:
            stack.enter_context(item)
        start = time.process_time()
        result = condwins.analyze(season, max_draws=2**24)
    return time.process_time() - start, result.table["percentile"]


def benchmark_optimisations():
    """``COLLEGE`` may name files of college seasons, which are not distributed."""
    seasons = [condwins.load_season(year) for year in (1975, 2004)]
    seasons += map(condwins.read_games, os.environ.get("COLLEGE", "").split())
    condwins.analyze(seasons[0])
    columns = "Thinning saves", "Retuning saves", "Percentile change", "Without the tilt"
    print_header("Season", "CPU seconds", *columns)
    for season in seasons:
        seconds, percentiles = measure_analysis(season)
        unthinned_seconds, unthinned = measure_analysis(season, NO_THINNING, NO_TILT)
        unretuned_seconds, unretuned = measure_analysis(season, NO_RETUNING)
        _, untilted = measure_analysis(season, NO_TILT)
        savings = [1 - seconds / other for other in (unthinned_seconds, unretuned_seconds)]
        changes = [(values - unthinned).abs().max() for values in (percentiles, untilted)]
        cells = [*map("{:z.0%}".format, savings), *map("{:.4f}".format, changes)]
        if unretuned.equals(percentiles):
            cells[1] = "not used"
        print_row(season.label, f"{seconds:.1f}", *cells)
