"""The package's exceptions, and validation of the arguments of public functions."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import ClassVar, Literal, NamedTuple


class InputError(ValueError):
    """An argument or an input file is invalid. The message names the parameter or the location."""


class ReducibleChainError(InputError):
    """The Gibbs sampler may not mix on the season ``label``. ``values`` fill in the ``reason``."""

    REASONS: ClassVar = {
        "unreachable": "it reaches only {:,} of {:,} possible tables",
        "bottleneck": "its likely tables are connected only through very unlikely ones",
        "single_game": "{} and {} met only once, so the exclusion of ties can make it reducible",
        "near_infeasible": "{} and {} have barely as many runs as games",
        "small_constraint": "{} and {} have too few runs for a constraint cell",
    }

    def __init__(self, label: int | str, reason: str, values: tuple[object, ...]) -> None:
        super().__init__(label, reason, values)
        self.label, self.reason, self.values = label, reason, values

    def __str__(self) -> str:
        return (
            f"The paper's Gibbs sampler may not mix on {self.label}: "
            f"{self.REASONS[self.reason].format(*self.values)}. "
            'Use the default method, "tuned", which reaches every table.'
        )


class ExpansionError(InputError):
    """The saddlepoint expansion is not valid for a league. ``reason`` says why."""

    def __init__(self, reason: str, label: int | str = "this league") -> None:
        super().__init__(reason, label)
        self.reason, self.label = reason, label

    def __str__(self) -> str:
        return (
            f"The saddlepoint expansion fails on {self.label}: {self.reason}. "
            'Sample instead, with the default method, "tuned".'
        )


class ConvergenceFailure(NamedTuple):
    """A criterion of convergence that was not met, with its statistic's value and limit."""

    criterion: Literal["stuck", "r_hat", "mcse", "ess"]
    value: float = math.nan
    limit: float = math.nan


class ConvergenceError(RuntimeError):
    """The chains did not converge, so there is no estimate.

    Attributes:
        label: The season's label.
        failure: The ``criterion`` that was not met, with its ``value`` and ``limit``.
        draw_count: The number of draws that were made.
        max_draws: The limit that applied, or None for the paper's procedure, whose length is fixed.
        attainable_mcse: An ``mcse`` that ``max_draws`` should reach, if only precision is lacking.
        suggestions: Sentences that name another method, if one suits the season.
    """

    CRITERIA: ClassVar = {
        "stuck": "a chain is stuck in a subset of the feasible tables",
        "r_hat": "split R-hat is {value:.3g} (limit {limit:g})",
        "mcse": "the largest Monte Carlo error is {value:.2g} wins (limit {limit:.2g})",
        "ess": "the effective sample size is {value:,.0f} (minimum {limit:,.0f})",
    }

    def __init__(
        self,
        label: int | str,
        failure: ConvergenceFailure,
        draw_count: int,
        max_draws: int | None = None,
        attainable_mcse: float | None = None,
    ) -> None:
        super().__init__(label, failure, draw_count, max_draws, attainable_mcse)
        self.label, self.failure, self.draw_count = label, failure, draw_count
        self.max_draws, self.attainable_mcse = max_draws, attainable_mcse
        self.suggestions: tuple[str, ...] = ()

    def __str__(self) -> str:
        cause = self.CRITERIA[self.failure.criterion].format_map(self.failure._asdict())
        start = f"No estimate for {self.label}: {cause} after {self.draw_count:,} draws"
        if self.max_draws is None:
            return f'{start} of the paper\'s Gibbs sampler. Use the default method, "tuned".'
        if self.attainable_mcse:
            remedy = f"Use a larger mcse: {self.attainable_mcse:g} is attainable."
        else:
            remedy = "The scores may be too low, or the schedule too sparse, for the chains to mix."
        return " ".join([f"{start}, with max_draws={self.max_draws}.", remedy, *self.suggestions])


def validate_integer(name: str, value: object, minimum: int | None = None) -> None:
    """Raise InputError unless the parameter ``name`` is an integer of at least ``minimum``."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise InputError(f"{name} must be an integer, not {value!r:.60}.")
    if minimum is not None and int(value) < minimum:
        raise InputError(f"{name} must be at least {minimum}, not {value}.")


def validate_number(name: str, value: object, minimum: float, maximum: float = math.inf) -> None:
    """Raise InputError unless the parameter ``name`` is finite and in [minimum, maximum]."""
    is_finite = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if not (is_finite and minimum <= value <= maximum):  # type: ignore[operator]
        bounds = f"from {minimum:g} to {maximum:g}"
        expected = bounds if maximum < math.inf else f"of at least {minimum:g}"
        raise InputError(f"{name} must be a finite number {expected}, not {value!r}.")


def validate_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Raise InputError unless the parameter ``name`` is one of the strings in ``choices``."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r:.60}.")


def validate_type(name: str, value: object, expected_type: type, remedy: str = "") -> None:
    """Raise InputError, ending in ``remedy``, unless the parameter ``name`` has this type."""
    if not isinstance(value, expected_type):
        message = f"{name} must be a {expected_type.__name__}, not {value!r:.60}. {remedy}"
        raise InputError(message.rstrip())
