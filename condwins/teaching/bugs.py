"""Faulty samplers and their limits: chapter 7's five bugs, and the four of problem 9."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from condwins._numerics.arrays import FloatArray
from condwins.feasibility import is_feasible_table
from condwins.finite import (
    build_censored_matrix,
    build_metropolis_matrix,
    compute_stationary_distribution,
    label_communicating_classes,
)
from condwins.teaching.chains import Chain, League

STEPS_PER_SWEEP = 5

CORRECT_SOURCE = """\
def faulty_log_weight(table):
    total = 0.0
    for g, a, b in zip(season.games.tolist(), table[::2].tolist(), table[1::2].tolist()):
        if min(a, b) < 0 or a + b < g or (g == 1 and a == b):
            return -math.inf
        total += (a + b) * math.log(g) - math.log(math.factorial(a) * math.factorial(b))
    return total


def faulty_step(table, rng):
    cycle = cycles[rng.integers(len(cycles))]
    t = -1 if rng.integers(-1, 1) < 0 else 1
    proposal = np.array(table)
    proposal[cycle] += t * (-1) ** np.arange(len(cycle))
    log_ratio = faulty_log_weight(proposal) - faulty_log_weight(table)
    if math.log(1 - rng.random()) < log_ratio:
        return proposal
    return table"""


class PlantedBug(NamedTuple):
    """A one-line edit to ``CORRECT_SOURCE``. It is none of chapter 7's edits.

    Attributes:
        correct_text: The text that is replaced.
        faulty_text: Its replacement.
        explanation: The model answer, in Markdown.
        compute_log_ratios: Returns log(limit / target) for each table, up to a constant.
    """

    correct_text: str
    faulty_text: str
    explanation: str
    compute_log_ratios: Callable[[League, Chain], ArrayLike]

    @property
    def source(self) -> str:
        """The code that the student is given."""
        return CORRECT_SOURCE.replace(self.correct_text, self.faulty_text)

    def compute_limit(self, league: League, chain: Chain) -> FloatArray:
        """Return the stationary distribution on the tables of ``chain``."""
        return chain.reweight_tables(np.exp(self.compute_log_ratios(league, chain))).target


PLANTED_BUGS = frozendict(
    asymmetric_proposal=PlantedBug(
        "integers(-1, 1)",
        "integers(-1, 2)",
        "t = 1 has probability 2/3, and there is no Hastings term. Detailed balance then holds for "
        "π(x) 2^s, where s is the sum of the first cells of the three cycles.",
        lambda league, chain: np.log(2) * chain.shifts.sum(axis=1),
    ),
    logarithm_base=PlantedBug(
        "math.log(1 - rng",
        "math.log10(1 - rng",
        "A base-10 logarithm is compared with a natural one, so a ratio r < 1 is accepted with "
        "probability r^(ln 10). The limit is proportional to π(x)^(ln 10).",
        lambda league, chain: (np.log(10) - 1) * np.log(chain.target),
    ),
    factorial_of_sum=PlantedBug(
        "math.factorial(a) * math.factorial(b)",
        "math.factorial(a + b)",
        "The weight has (a + b)! for a! b!. The limit is proportional to the product of "
        "g^(a + b) / (a + b)! over the pairs.",
        lambda league, chain: (
            gammaln(chain.tables + 1).sum(axis=1)
            - gammaln(chain.tables[:, ::2] + chain.tables[:, 1::2] + 1).sum(axis=1)
        ),
    ),
    one_sided_power=PlantedBug(
        "(a + b) * math.log(g)",
        "a * math.log(g)",
        "The weight has g^a for g^(a + b). The limit is proportional to the product of "
        "g^a / (a! b!) over the pairs.",
        lambda league, chain: -chain.tables[:, 1::2] @ np.log(league.season.games),
    ),
)


def compute_bug_limits(league: League) -> dict[str, Chain]:
    """Return the tables and the limit, from the observed table, of each of chapter 7's bugs."""
    chain = league.chain
    has_same_long_shift = chain.shifts[:, -1, None] == chain.shifts[:, -1]
    rectangles = build_metropolis_matrix(chain.proposals * has_same_long_shift, chain.target)
    labels = label_communicating_classes(rectangles)
    return {
        "no_hastings": chain.reweight_tables(chain.proposals.sum(axis=1)),
        "wrong_weight": league.wrong_weight_chain,
        "rectangles_only": chain.reweight_tables(labels == labels[chain.observed_index]),
        "accepted_only": chain.reweight_tables(1 - chain.matrix.diagonal()),
        "sweep_and_repair": _compute_repair_limit(league),
    }


def _compute_repair_limit(league: League) -> Chain:
    """Return the limit of a sweep that ignores the tie rule, and then steps until it holds."""
    relaxed = league.relaxed_chain
    is_kept = is_feasible_table(league.season.games, relaxed.tables)
    # A sweep starts at a feasible table, and a repair step starts at an infeasible one.
    sweep = np.linalg.matrix_power(relaxed.matrix, STEPS_PER_SWEEP)
    matrix = np.where(is_kept[:, None], sweep, relaxed.matrix)
    limit = compute_stationary_distribution(build_censored_matrix(matrix, is_kept))
    return Chain(relaxed.tables[is_kept], limit, relaxed.shifts[is_kept])
