"""The results of checking a sampler, as data. ``condwins.checks.report`` formats them."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

import numpy as np

from condwins._numerics.arrays import BoolArray, FloatArray
from condwins.fiber import Fiber

type Verdict = Literal["passed", "failed", "inconclusive"]

MAX_DISTANCE = 0.1  # A kernel passes only if its total variation distance is bounded by this.
# These kinds of fault are a lack of evidence, and not evidence of a bug.
INCONCLUSIVE_KINDS = (
    "too short to tell",
    "too few moves",
    "too many tables",
    "no observed exit",
    "no observed entry",
)


class Statistic(NamedTuple):
    """Identifies a function of a table.

    Attributes:
        kind: A key of :func:`condwins.checks.statistics.build_statistics`.
        subject: The state, cell or team that it refers to, or the number of tables in a set.
    """

    kind: str
    subject: int = 0


@dataclass(frozen=True)
class ConstraintViolation:
    """A table outside the fiber.

    Attributes:
        kind: ``"negative runs"``, ``"broken margins"`` or ``"infeasible tables"``.
        table: The first such table.
        index: The cell, margin (runs scored, then runs allowed) or pair that violates it.
        draw: The index of ``table`` among the draws.
        draw_count: The number of draws with this kind of violation.
        start_state: The state from which a kernel stepped to ``table``.
    """

    kind: str
    table: list[int]
    index: int
    draw: int
    draw_count: int
    start_state: int | None = None


@dataclass(frozen=True)
class InsufficientDraws:
    """The effective sample size is below the minimum that the tests need."""

    ess: float
    min_ess: int
    kind: str = "too short to tell"


@dataclass(frozen=True)
class InsufficientMoves:
    """Too few steps from the target moved, or crossed the slowest cut, to bound the distance."""

    move_count: int
    crossing_count: int
    kind: str = "too few moves"


@dataclass(frozen=True)
class OversizedFiber:
    """The fiber has too many states to estimate a kernel's transition matrix."""

    max_state_count: int
    kind: str = "too many tables"


@dataclass(frozen=True)
class StateSet:
    """States that a chain never visited, or that a kernel was not observed to enter or to leave.

    Attributes:
        kind: ``"unreached tables"``, ``"absorbing tables"``, ``"no observed exit"`` or
            ``"no observed entry"``.
        state_count: The number of states.
        mass: Their total probability under the target.
        mode: The most probable of the states.
    """

    kind: str
    state_count: int
    mass: float
    mode: int

    @classmethod
    def from_mask(cls, kind: str, fiber: Fiber, is_member: BoolArray) -> Self:
        """Summarise the states of ``fiber`` that ``is_member`` selects."""
        mode = int(np.where(is_member, fiber.log_probability, -np.inf).argmax())
        mass = float(fiber.probability @ is_member)
        return cls(kind, int(is_member.sum()), mass, mode)


@dataclass(frozen=True)
class BiasedMean:
    """The sampled mean of a statistic differs from the exact one by more than the tolerance."""

    kind: str
    statistic: Statistic
    exact: float
    sampled: float
    tolerance: float


type Fault = (
    ConstraintViolation
    | InsufficientDraws
    | InsufficientMoves
    | OversizedFiber
    | StateSet
    | BiasedMean
)


@dataclass(frozen=True, eq=False)
class Findings:
    """The result of checking draws.

    Attributes:
        sample_size: The number of draws, or of calls of the kernel.
        faults: At most one fault of each kind. Empty if the check passed.
        wins: Each team's exact mean, sampled mean and tolerance, shape (team, 3), if tested.
        misfit: The size of the estimated bias, for ranking the models that one sampler fails.
    """

    sample_size: int
    faults: list[Fault]
    wins: FloatArray | None = None
    misfit: float = 0.0

    @property
    def verdict(self) -> Verdict:
        """Whether there is no fault, evidence of a bug, or only a lack of evidence."""
        if not self.faults:
            return "passed"
        is_inconclusive = all(fault.kind in INCONCLUSIVE_KINDS for fault in self.faults)
        return "inconclusive" if is_inconclusive else "failed"


@dataclass(frozen=True, eq=False)
class KernelFindings(Findings):
    """The result of checking a kernel. An attribute is None if it was not determined.

    Attributes:
        excess_mass: For the states that gain most significantly, the estimated probability after
            one step from the target.
        likely_bug: A key of ``condwins.checks.report.BUG_DESCRIPTIONS``.
        is_reversible: Whether the transitions are consistent with detailed balance.
        period: The period of the observed transition graph.
        distance_bound: An upper confidence limit on the total variation distance between the
            stationary distribution and the target, if the kernel passed.
        unentered_states: The states with no observed path from the mode, if the kernel passed.
    """

    excess_mass: dict[int, float] = field(default_factory=dict)
    likely_bug: str | None = None
    is_reversible: bool | None = None
    period: int | None = None
    distance_bound: float | None = None
    unentered_states: StateSet | None = None
