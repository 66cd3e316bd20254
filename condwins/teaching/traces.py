"""The traces that problems 7 and 8 give, and their diagnostics."""

from math import sqrt
from random import Random

import numpy as np

from condwins._numerics.arrays import IntArray
from condwins.teaching.chains import Chain
from condwins.teaching.solution import Solution

TRACE_THINNING, TRACE_WARM_UP, TRACE_DRAWS, BATCH_SIZE = 20, 10, 200, 20


def simulate_traces(chain: Chain, cell: int, rng: Random) -> IntArray:
    """Return four thinned traces of ``cell`` from overdispersed starts, shape (chain, draw)."""
    runs = chain.tables[:, cell]
    cdfs = np.linalg.matrix_power(chain.matrix, TRACE_THINNING).cumsum(axis=1)
    starts = np.argsort(runs, stable=True)[[0, 1, -2, -1]]
    paths = [[start] for start in starts]
    for path in paths:
        while len(path) < TRACE_WARM_UP + TRACE_DRAWS:
            path.append(cdfs[path[-1]].searchsorted(rng.random()))
    return runs.take(paths)


def solve_traces(traces: IntArray) -> Solution:
    """Return the MCSE, the ESS and both values of split R-hat."""
    answers = compute_diagnostics(traces)
    draw_count = len(traces) * TRACE_DRAWS
    slips = [
        ("population_variance", compute_diagnostics(traces, ddof=0)),
        # Only the variance of the draws has ddof=0, as in condwins.BatchMeans.
        ("population_variance", {"ess": answers["ess"] * (draw_count - 1) / draw_count}),
        ("unsplit_chains", compute_diagnostics(traces, split_count=1)),
    ]
    return Solution(answers, slips=slips)


def compute_diagnostics(traces: IntArray, ddof: int = 1, split_count: int = 2) -> dict[str, float]:
    """Return the answers, where R-hat splits each chain into ``split_count`` sequences."""

    def compute_r_hat(draws: IntArray) -> float:
        sequences = draws.reshape(split_count * len(draws), -1)
        length = sequences.shape[1]
        within = sequences.var(axis=1, ddof=ddof).mean()
        between = sequences.mean(axis=1).var(ddof=ddof)
        return sqrt((length - 1) / length + between / within)

    early, late = np.hsplit(traces, [TRACE_WARM_UP])
    batch_means = late.reshape(-1, BATCH_SIZE).mean(axis=1)
    mcse = batch_means.std(ddof=ddof) / sqrt(len(batch_means))
    return {
        "mcse": mcse,
        "ess": late.var(ddof=ddof) / mcse**2,
        "early_r_hat": compute_r_hat(early),
        "late_r_hat": compute_r_hat(late),
    }
