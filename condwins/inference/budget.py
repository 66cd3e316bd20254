"""The limits on the draws that the stopping rule may make."""

import math
from decimal import ROUND_CEILING, Context

from condwins.errors import ConvergenceError, ConvergenceFailure
from condwins.sampler.diagnostics import BatchMeans

MAX_DRAWS = 2**24
# In units of TunedKernel.draw_cost, of which a major-league season takes 6 million.
MAX_COST = 2**33
MAX_UNMIXED_COST = 2**27
MAX_PROJECTION_R_HAT = 1.05  # Chains with a higher R-hat give no reliable projection.
EXTENSION_FACTOR = 3  # The other criteria may take this multiple of the draws that mcse took.
ATTAINABLE_MCSE_MARGIN = 1.25


class DrawBudget:
    """One factor's limit on draws, and a lower one for chains that do not mix.

    Args:
        label: The season's label.
        draw_cost: The kernel's estimate of one draw's cost.
        max_draws: The user's limit, which replaces both, or None.
        mcse: The maximum Monte Carlo standard error in the whole season.
        error_fraction: The fraction of ``mcse`` that this factor may have.
    """

    def __init__(
        self,
        label: int | str,
        draw_cost: int,
        max_draws: int | None,
        mcse: float,
        error_fraction: float,
    ) -> None:
        self.max_draws = max_draws or min(MAX_DRAWS, MAX_COST // draw_cost)
        self._max_unmixed_draws = max_draws or MAX_UNMIXED_COST // draw_cost
        self._label = label
        self._mcse = mcse
        self._error_fraction = error_fraction

    def validate_extension(
        self, batches: BatchMeans, failure: ConvergenceFailure, required_draws: float, r_hat: float
    ) -> None:
        """Raise ConvergenceError if chains with this ``failure`` may not be extended.

        Args:
            batches: The draws so far.
            failure: The criterion that they do not meet.
            required_draws: The projected number of draws for the error to be small enough.
            r_hat: The largest split R-hat.
        """
        draw_count = batches.draw_count
        is_mixing = failure.criterion != "stuck" and r_hat < MAX_PROJECTION_R_HAT
        # More draws are known to help only while the chains mix and the error is too large.
        if is_mixing and required_draws > draw_count:
            if required_draws > self.max_draws:
                raise self._explain_unattainable_mcse(batches)
            self._max_unmixed_draws = max(self._max_unmixed_draws, EXTENSION_FACTOR * draw_count)
        draw_limit = min(self.max_draws, self._max_unmixed_draws)
        if draw_count >= draw_limit:
            raise ConvergenceError(self._label, failure, draw_count, draw_limit)

    def _explain_unattainable_mcse(self, batches: BatchMeans) -> ConvergenceError:
        draw_count = batches.draw_count
        season_error = float(batches.mcse.max()) / self._error_fraction
        projected_error = season_error * math.sqrt(draw_count / max(self.max_draws, draw_count))
        attainable_mcse = _round_up(ATTAINABLE_MCSE_MARGIN * projected_error)
        failure = ConvergenceFailure("mcse", season_error, self._mcse)
        return ConvergenceError(self._label, failure, draw_count, self.max_draws, attainable_mcse)


def _round_up(value: float) -> float:
    """Round up to two significant digits."""
    return float(Context(prec=2, rounding=ROUND_CEILING).create_decimal(value))
