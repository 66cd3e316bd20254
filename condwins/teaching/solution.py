"""The form in which the homework's answers are computed."""

from dataclasses import dataclass, field
from math import sqrt
from typing import NamedTuple

# In standard errors. A correct run exceeds it with probability 7e-6 for each estimate.
TOLERANCE_Z = 4.5


@dataclass(frozen=True)
class Solution:
    """The answers to one or more problems. Each value is keyed by the name of its variable.

    Attributes:
        answers: The exact answers.
        tolerances: The absolute tolerance of each answer that is a Monte Carlo estimate.
        slips: Each key of ``causes.SLIPS`` with the answers that it gives. A slip that can be
            carried through in two ways occurs twice.
        bugs: For each of chapter 7's bugs, the limit of each estimate.
    """

    answers: dict[str, float]
    tolerances: dict[str, float] = field(default_factory=dict)
    slips: list[tuple[str, dict[str, float]]] = field(default_factory=list)
    bugs: dict[str, dict[str, float]] = field(default_factory=dict)

    def __or__(self, other: Solution) -> Solution:
        return Solution(
            self.answers | other.answers,
            self.tolerances | other.tolerances,
            self.slips + other.slips,
            self.bugs | other.bugs,
        )


class Problem(NamedTuple):
    """One problem of a homework notebook.

    Attributes:
        title: Its heading.
        question: Its text, in Markdown.
        names: The variables that hold its answers.
        given_code: The source of a code cell that the question refers to.
    """

    title: str
    question: str
    names: list[str]
    given_code: str = ""


def compute_tolerance(asymptotic_variance: float, draw_count: int) -> float:
    """Return the tolerance of a mean of ``draw_count`` consecutive draws."""
    return TOLERANCE_Z * sqrt(asymptotic_variance / draw_count)
