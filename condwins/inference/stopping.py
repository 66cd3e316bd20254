"""The stopping rule: sample one factor until every team's Monte Carlo error is small enough."""

import math

import numpy as np

from condwins._numerics.arrays import BoolArray
from condwins.errors import ConvergenceFailure
from condwins.inference.budget import DrawBudget
from condwins.inference.ensemble import ChainEnsemble
from condwins.inference.estimators import Estimate, Progress
from condwins.sampler.diagnostics import BatchMeans

MAX_R_HAT = 1.01
STUCK_R_HAT = 1e3
MIN_ESS_PER_BATCH = 8  # Shorter batches are correlated, and understate the error.


def sample_until_converged(
    ensemble: ChainEnsemble, budget: DrawBudget, mcse: float, progress: Progress
) -> Estimate:
    """Extend the chains until they meet the criteria of convergence, and cover the target.

    Args:
        ensemble: The chains of one factor.
        budget: The limit on their draws.
        mcse: The maximum Monte Carlo standard error of a team's expected wins in this factor.
        progress: Receives the completed fraction of the projected draws.

    Raises:
        ConvergenceError: The limit was reached, or is projected to be.
    """
    while True:
        batches = ensemble.batches
        failure = find_convergence_failure(batches, mcse) or ensemble.find_coverage_failure(mcse)
        if not failure:
            return ensemble.estimate

        # The error falls as 1 / √draws, unless a chain is stuck.
        error_ratio = max(1.0, float(batches.mcse.max()) / mcse)
        is_stuck = failure.criterion == "stuck"
        required_draws = math.inf if is_stuck else batches.draw_count * error_ratio**2
        if ensemble.should_retune(required_draws, budget.max_draws):
            ensemble.retune_chains()
            continue
        r_hat = compute_max_r_hat(batches, mcse)
        budget.validate_extension(batches, failure, required_draws, r_hat)
        progress(1 / error_ratio**2)
        ensemble.extend_chains(required_draws)


def find_convergence_failure(batches: BatchMeans, mcse: float) -> ConvergenceFailure | None:
    """Return the first criterion of convergence that ``batches`` fail, or None.

    Args:
        batches: Batch means of each team's expected wins.
        mcse: The maximum Monte Carlo standard error.
    """
    # An event of probability p has a variance of about p, and may be missed if p is below mcse.
    if batches.find_stuck_quantities(min_sd=math.sqrt(mcse)).any():
        return ConvergenceFailure("stuck")
    r_hat = compute_max_r_hat(batches, mcse)
    if r_hat > MAX_R_HAT:
        return ConvergenceFailure("stuck" if r_hat > STUCK_R_HAT else "r_hat", r_hat, MAX_R_HAT)
    if batches.mcse.max() > mcse:
        return ConvergenceFailure("mcse", batches.mcse.max(), mcse)
    ess = batches.ess.min(where=_is_variable(batches, mcse), initial=np.inf)
    min_ess = MIN_ESS_PER_BATCH * batches.draw_count / batches.batch_size
    if ess < min_ess:
        return ConvergenceFailure("ess", ess, min_ess)
    return None


def compute_max_r_hat(batches: BatchMeans, mcse: float) -> float:
    """Return the largest split R-hat of the teams whose wins vary enough to affect ``mcse``."""
    return float(batches.r_hat.max(where=_is_variable(batches, mcse), initial=1))


def _is_variable(batches: BatchMeans, mcse: float) -> BoolArray:
    """A team whose wins barely depend on the table has a small error however the chains mix."""
    return batches.variance > (mcse / 10) ** 2
