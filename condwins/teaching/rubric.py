"""The teacher's rubric for the written parts, which are marked by reading them."""

from collections.abc import Iterable

from condwins.teaching import posterior
from condwins.teaching.bugs import PLANTED_BUGS
from condwins.teaching.league_solution import BURN_IN, LeagueSolver
from condwins.teaching.problems import TARGET_MCSE
from condwins.teaching.solution import Solution

MEAN_TERM = posterior.PRIOR_MEAN / posterior.PRIOR_SD**2
PRECISION = 1 / posterior.PRIOR_SD**2
SHAPE = posterior.PRIOR_SHAPE + posterior.READING_COUNT / 2
RATE = posterior.PRIOR_RATE
COUNT = posterior.READING_COUNT

RUBRIC = f"""\
# Rubric for the written parts

Do not hand this file out. Each item is worth one mark, 12 in all. Give half a mark for a correct
conclusion with no reason. Enter each student's sum in the `written` column of `marks.csv`, and give
that file to `condwins mark --written`. The last table has what differs between students.

| Problem | Give the mark for | Model answer |
|---|---|---|
| 1 | The cancellation | A table's weight is the product of g^a / a! over its cells. The \
normalising constant and the six cells off the cycle cancel. A cell that gains a run contributes \
g / (a + 1), and one that loses a run contributes a / g, where a is its observed value. |
| 3 | Independence given a table | The table fixes each pair's totals, and given those, different \
pairs' games are independent. The two teams never meet, so their wins depend on disjoint sets of \
pairs. |
| 3 | Dependence given the margins | The table is then random, and both teams' wins depend on it. \
They share their opponents' fixed totals: a run that one scores against an opponent is not \
available to the other. A mixture of independent distributions need not be independent. |
| 5 | The check, and what it shows | `check_sampler` passes draws that include the repeats of \
rejected proposals. That is evidence of no large bias, and not a proof. If it fails, give the mark \
for saying so. |
| 6 | The burn-in, with a reason | Yes. The distance falls like the power of the second eigenvalue \
λ, and λ^{BURN_IN} is below 1e-9 in every league. Computing the distance after {BURN_IN:,} steps \
is as good. |
| 7 | The number of draws | MCSE² = variance × τ / n, so n = variance × τ / {TARGET_MCSE}², with \
the cell's exact variance. Accept the traces' variance, and any n within 25% of the table's. |
| 8 | Which bug R-hat can reveal | Only the sampler that omits the cycle of six cells, and only \
from starts that differ by a shift along that cycle. The other four bugs give every chain the same \
wrong limit, so the chains agree. |
| 9 | The bug, and its correction | See "The bugs of problem 9". |
| 9 | The limit, by detailed balance | For neighbouring tables x and y, the limit p satisfies \
p(y) / p(x) = P(x, y) / P(y, x). See "The bugs of problem 9". |
| 10 | The full conditional of μ | The log posterior is quadratic in μ. Completing the square \
gives a normal distribution with precision {PRECISION:g} + {COUNT}φ, and mean \
({MEAN_TERM:g} + φ Σy) / ({PRECISION:g} + {COUNT}φ). |
| 10 | The full conditional of φ | With S = Σ(y − μ)², the factors with φ are φ^({SHAPE:g} − 1) \
exp(−φ ({RATE} + S/2)). That is a gamma distribution with shape {SHAPE:g} and rate {RATE} + S/2. |
| 10 | The marginal of μ | The gamma integral leaves exp(−{PRECISION / 2:g} (μ − \
{posterior.PRIOR_MEAN})²) ({RATE} + S/2)^(−{SHAPE:g}), up to a constant. |

## The bugs of problem 9

| Bug | Faulty code | Correction | Model answer |
|---|---|---|---|
"""
STUDENT_TABLE = """
## Each student

| Notebook | Draws in problem 7 | Bug in problem 9 |
|---|---|---|
"""


def format_rubric_row(file_name: str, solver: LeagueSolver, solution: Solution, bug: str) -> str:
    """Return the line of ``STUDENT_TABLE`` for the notebook ``file_name``."""
    chain = solver.league.chain
    deviations = chain.tables[:, solver.statistics.cell] - solution.answers["exact_mean"]
    asymptotic_variance = chain.target @ deviations**2 * solution.answers["autocorrelation_time"]
    draw_count = asymptotic_variance / TARGET_MCSE**2
    return f"| `{file_name}` | {draw_count / 1e6:.1f} million | `{bug}` |\n"


def format_rubric(student_rows: Iterable[str]) -> str:
    """Return the rubric in Markdown."""
    bug_rows = (
        f"| `{name}` | `{bug.faulty_text}` | `{bug.correct_text}` | {bug.explanation} |\n"
        for name, bug in PLANTED_BUGS.items()
    )
    return "".join([RUBRIC, *bug_rows, STUDENT_TABLE, *student_rows])
