"""Checks a chain's draws against an enumerated target, with errors from batch means."""

import numpy as np
import pandas as pd
from scipy.stats import t as student_t

from condwins._numerics.arrays import BoolArray, FloatArray, IntArray
from condwins.checks.constraints import find_constraint_violations
from condwins.checks.findings import Fault, Findings, InsufficientDraws, StateSet
from condwins.checks.statistics import (
    INDICATOR_KINDS,
    build_statistics,
    find_biased_means,
    select_wins,
)
from condwins.fiber import Fiber
from condwins.finite import compute_total_variation
from condwins.models.summary import ZERO_VARIANCE_TOLERANCE
from condwins.sampler.diagnostics import BatchMeans

SIGNIFICANCE_LEVEL = 0.001  # For all the means together, and again for the missing mass.
BATCH_COUNT = 32
MIN_ESS = 400  # Below this, adjacent batches are correlated and the error is underestimated.
# A chain visits fewer distinct tables than independent draws, so the missing-mass bound assumes
# this fraction of its effective sample size.
MISSING_MASS_ESS_FRACTION = 0.25


def examine_draws(fiber: Fiber, wins_by_state: FloatArray, runs: IntArray) -> Findings:
    """Test the constraints, then the missing mass and the mean of each statistic.

    Args:
        fiber: The tables and the target.
        wins_by_state: Each team's expected wins given each table, shape (state, team).
        runs: The draws in order, shape (draw, cell).
    """
    draw_count = len(runs)
    if violations := find_constraint_violations(fiber, runs):
        return Findings(draw_count, [*violations])
    if draw_count < MIN_ESS:
        return Findings(draw_count, [InsufficientDraws(draw_count, MIN_ESS)])

    table_index = pd.MultiIndex.from_arrays(list(fiber.runs.T))
    states = table_index.get_indexer(pd.MultiIndex.from_arrays(list(runs.T)))
    values_by_statistic = build_statistics(fiber, wins_by_state)
    statistics = list(values_by_statistic)
    values = np.column_stack(list(values_by_statistic.values()))
    is_indicator = np.array([statistic.kind in INDICATOR_KINDS for statistic in statistics])
    means, ess = _estimate_means(values, is_indicator, fiber.probability, states)
    if ess < MIN_ESS:
        return Findings(draw_count, [InsufficientDraws(ess, MIN_ESS)])
    faults = _find_missing_mass(fiber, states, ess)
    faults += find_biased_means(statistics, means)
    frequencies = np.bincount(states, minlength=len(fiber)) / draw_count
    misfit = compute_total_variation(frequencies, fiber.probability)
    return Findings(draw_count, faults, select_wins(statistics, means), misfit)


def _estimate_means(
    values: FloatArray, is_indicator: BoolArray, target: FloatArray, states: IntArray
) -> tuple[FloatArray, float]:
    """Return each statistic's exact mean, sampled mean and tolerance, and the minimum ESS.

    ``values`` has shape (state, statistic), and ``states`` has the state of each draw.
    """
    exact = target @ values
    centred = values - exact
    squares = centred**2
    batch_size = len(states) // BATCH_COUNT
    # Counting visits avoids an array of shape (draw, statistic).
    batched = states[-BATCH_COUNT * batch_size :].reshape(BATCH_COUNT, batch_size)
    visit_counts = np.array([[np.bincount(batch, minlength=len(values)) for batch in batched]])
    frequencies = visit_counts / batch_size
    batches = BatchMeans.from_moments(frequencies @ centred, frequencies @ squares, batch_size)
    is_capped = is_indicator | (batches.variance <= ZERO_VARIANCE_TOLERANCE)
    min_ess = float(batches.ess.min(where=~is_capped, initial=len(states)))

    # An unvisited improbable table makes mcse too low, so the exact variance gives a lower bound.
    ess = np.where(is_capped, batches.ess.clip(0, min_ess), batches.ess)
    error = np.maximum(batches.mcse, np.sqrt((target @ squares + ZERO_VARIANCE_TOLERANCE) / ess))
    tolerance = error * student_t.isf(SIGNIFICANCE_LEVEL / 2 / len(exact), BATCH_COUNT - 1)
    return np.column_stack([exact, exact + batches.mean, tolerance]), min_ess


def _find_missing_mass(fiber: Fiber, states: IntArray, ess: float) -> list[Fault]:
    """Return a fault if the unvisited states have significantly too much probability."""
    target = fiber.probability
    is_unvisited = np.bincount(states, minlength=len(target)) == 0
    mass = float(target[is_unvisited].sum())
    draw_count = ess * MISSING_MASS_ESS_FRACTION
    # n independent draws miss a state with probability exp(−np). Chernoff's bound, minimised over
    # its parameter `tilt`, turns that into a p-value for the missing mass.
    expected_visits = (target * draw_count).clip(1e-300)
    log_p_value = min(
        np.logaddexp(np.log(-np.expm1(-expected_visits)), (tilt - 1) * expected_visits).sum()
        - tilt * mass * draw_count
        for tilt in 2.0 ** np.arange(-5, 5, 0.5)
    )
    if log_p_value > np.log(SIGNIFICANCE_LEVEL):
        return []
    return [StateSet.from_mask("unreached tables", fiber, is_unvisited)]
