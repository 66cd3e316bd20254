"""The stopping rule: sample one factor until every team's Monte Carlo error is small enough."""

import math
from decimal import ROUND_CEILING, Context

import numpy as np

from condwins._numerics.arrays import BoolArray, IntArray
from condwins.errors import ConvergenceError, ConvergenceFailure
from condwins.inference.coverage import CoverageCheck
from condwins.inference.ensemble import ChainEnsemble
from condwins.inference.estimators import Estimate, Progress
from condwins.models.target import TargetDistribution
from condwins.sampler import TunedKernel, retune_kernel
from condwins.sampler.chain import Chain
from condwins.sampler.diagnostics import BatchMeans
from condwins.sampler.dispersal import iterate_initial_states
from condwins.sampler.graph import ScheduleGraph

CHAIN_COUNT = 4
MIN_BATCH_COUNT = 16  # A chain has from this many batches to twice as many.
MAX_R_HAT, STUCK_R_HAT = 1.01, 1e3
# An outlier cell approaches its mean by about one Poisson standard deviation in a few draws.
MIN_WARM_UP, WARM_UP_PER_DEVIATION = 128, 24
MIN_ESS_PER_BATCH = 8  # Shorter batches are correlated, and understate the error.
# Rare transitions need a longer first run: in a small factor, and in a low-scoring one.
MIN_BATCH_ELEMENTS = 2**13
LOW_SCORING_BATCH_SIZE = 2048
# A huge factor has a shorter first run, so that an unattainable mcse is reported early.
MIN_BATCH_SIZE, DEFAULT_BATCH_SIZE, MAX_BATCH_ELEMENTS = 8, 64, 2**20
MAX_DRAWS = 2**24
# In units of TunedKernel.draw_cost, of which a major-league season takes 6 million.
MAX_COST, MAX_UNMIXED_COST = 2**33, 2**27
MAX_PROJECTION_R_HAT = 1.05  # Chains with a higher R-hat give no reliable projection.
EXTENSION_FACTOR = 3  # The other criteria may take this multiple of the draws that mcse took.
ATTAINABLE_MCSE_MARGIN = 1.25
MIN_RETUNING_ELEMENTS = 2**27  # A shorter run would not repay the choice of new moves.
MAX_RETUNING_GAIN = 2


def sample_until_converged(
    graph: ScheduleGraph,
    target: TargetDistribution,
    *,
    rng_states: IntArray,
    mcse: float,
    error_share: float,
    max_draws: int | None,
    progress: Progress,
) -> Estimate:
    """Add batches to every chain until :func:`find_convergence_failure` finds none.

    Args:
        graph: One factor of a schedule.
        target: The target distribution of that factor.
        rng_states: A generator for each of the ``CHAIN_COUNT`` chains.
        mcse: The maximum Monte Carlo standard error of a team's expected wins in the season.
        error_share: The fraction of ``mcse`` that this factor may have.
        max_draws: The limit on draws over all chains, or None for the default.
        progress: Receives the completed fraction of the projected draws.

    Raises:
        ConvergenceError: The limit was reached, or is projected to be.
    """
    season = graph.season
    kernel = TunedKernel(graph, target.model)
    max_unmixed_draws = max_draws or MAX_UNMIXED_COST // kernel.draw_cost
    max_draws = max_draws or min(MAX_DRAWS, MAX_COST // kernel.draw_cost)
    deviations = np.abs(season.runs.ravel() - graph.cell_means) / np.sqrt(graph.cell_means + 1)
    ensemble = ChainEnsemble(
        [
            Chain(kernel, target, state)
            for state in iterate_initial_states(graph, kernel, target, rng_states)
        ],
        warm_up=max(MIN_WARM_UP, int(WARM_UP_PER_DEVIATION * deviations.max())),
        coverage=(coverage := CoverageCheck(graph, len(rng_states))),
    )
    mcse *= error_share
    batches, is_retuned = ensemble.run_batches(MIN_BATCH_COUNT, _choose_batch_size(graph)), False
    while True:
        draw_count, error = batches.draw_count, float(batches.mcse.max())
        failure = find_convergence_failure(batches, mcse)
        if not failure:
            is_covered = coverage.verify_coverage(ensemble.chains[0], draw_count, min(mcse, 0.1))
            failure = None if is_covered else ConvergenceFailure("stuck")
        if not failure:
            return Estimate(season, ensemble.mixtures, batches)

        is_stuck = failure.criterion == "stuck"
        required_draws = math.inf if is_stuck else draw_count * max(1.0, error / mcse) ** 2
        is_long = required_draws * season.runs.size > MIN_RETUNING_ELEMENTS
        if is_long and not is_retuned and required_draws < MAX_RETUNING_GAIN * max_draws:
            ensemble.set_kernel(retune_kernel(graph, target, batches.mcse))
            # The earlier batches, with their larger errors, become part of the warm-up.
            batches, is_retuned = ensemble.run_batches(MIN_BATCH_COUNT, batches.batch_size), True
            continue
        is_mixing = not is_stuck and _get_max_r_hat(batches, mcse) < MAX_PROJECTION_R_HAT
        if is_mixing and required_draws > max_draws and error > mcse:
            failure = ConvergenceFailure("mcse", error / error_share, mcse / error_share)
            projected = failure.value * math.sqrt(draw_count / max(max_draws, draw_count))
            attainable = _round_up(ATTAINABLE_MCSE_MARGIN * projected)
            raise ConvergenceError(season.label, failure, draw_count, max_draws, attainable)
        # More draws are known to help only while the chains mix and the error is too large.
        if is_mixing and error > mcse:
            max_unmixed_draws = max(max_unmixed_draws, EXTENSION_FACTOR * draw_count)
        draw_limit = min(max_draws, max_unmixed_draws)
        if draw_count >= draw_limit:
            raise ConvergenceError(season.label, failure, draw_count, draw_limit)

        progress((mcse / max(error, mcse)) ** 2)
        # Run half of the projected remainder, as an even number of batches.
        extra_count = batches.batch_count * (min(required_draws / draw_count, 3) - 1) / 2
        extra_count = min(
            max(2, 2 * int(extra_count / 2)), 2 * MIN_BATCH_COUNT - batches.batch_count
        )
        batches = batches.append_batches(ensemble.run_batches(extra_count, batches.batch_size))
        if batches.batch_count == 2 * MIN_BATCH_COUNT:
            batches = batches.merge_batches(2)


def find_convergence_failure(batches: BatchMeans, mcse: float) -> ConvergenceFailure | None:
    """Return the first criterion of convergence that ``batches`` fail, or None.

    Args:
        batches: Batch means of each team's expected wins.
        mcse: The maximum Monte Carlo standard error.
    """
    # An event of probability p has a variance of about p, and may be missed if p is below mcse.
    if batches.find_stuck_quantities(min_sd=math.sqrt(mcse)).any():
        return ConvergenceFailure("stuck")
    if (r_hat := _get_max_r_hat(batches, mcse)) > MAX_R_HAT:
        is_stuck = r_hat > STUCK_R_HAT
        return ConvergenceFailure("stuck" if is_stuck else "r_hat", r_hat, MAX_R_HAT)
    if batches.mcse.max() > mcse:
        return ConvergenceFailure("mcse", batches.mcse.max(), mcse)
    ess = batches.ess.min(where=_is_variable(batches, mcse), initial=np.inf)
    if ess < (min_ess := MIN_ESS_PER_BATCH * batches.draw_count / batches.batch_size):
        return ConvergenceFailure("ess", ess, min_ess)
    return None


def _choose_batch_size(graph: ScheduleGraph) -> int:
    cell_count = graph.season.runs.size
    batch_size = LOW_SCORING_BATCH_SIZE if graph.is_low_scoring else DEFAULT_BATCH_SIZE
    batch_size = min(batch_size, MAX_BATCH_ELEMENTS // cell_count)
    return max(batch_size, MIN_BATCH_SIZE, MIN_BATCH_ELEMENTS // cell_count)


def _is_variable(batches: BatchMeans, mcse: float) -> BoolArray:
    """A team whose wins barely depend on the table has a small error however the chains mix."""
    return batches.variance > (mcse / 10) ** 2


def _get_max_r_hat(batches: BatchMeans, mcse: float) -> float:
    return float(batches.r_hat.max(where=_is_variable(batches, mcse), initial=1))


def _round_up(value: float) -> float:
    """Round up to two significant digits."""
    return float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(value))
