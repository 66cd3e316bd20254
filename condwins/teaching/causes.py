"""The likely cause of an incorrect answer, in the words of the student's feedback."""

from dataclasses import replace

from condwins.teaching.answer_sheet import DECIMALS, Answer
from condwins.teaching.marking import Mark

BUGS = frozendict(
    no_hastings="proposes only feasible tables, without the Hastings term",
    wrong_weight="omits g^a from the weight",
    rectangles_only="never uses the cycle of six cells",
    accepted_only="records only accepted moves",
    sweep_and_repair="steps through infeasible tables until it reaches a feasible one",
)
SLIPS = frozendict(
    no_tie_rule="the tie rule is ignored, so that every non-negative table counts as feasible",
    no_single_game_rule="the pair that meets once is allowed equal runs, against the tie rule",
    no_min_runs_rule="a pair is allowed fewer runs than games, against the tie rule",
    wrong_weight="the solution omits g^a from the weight",
    no_half="the total variation distance is not halved",
    at_least_as_many="equal numbers of wins are counted as more",
    independent_wins="the two teams' wins are taken as independent given only the margins",
    largest_eigenvalue="the largest eigenvalue is taken, which is always 1",
    one_sided_sum="the sum of the autocorrelations is not doubled",
    population_variance="a variance uses ddof=0",
    unsplit_chains="the chains are not split in two",
    sd_as_variance="the prior standard deviation of μ is used as its variance",
    rate_as_scale="the prior rate of φ is used as its scale",
)
# What to check when nothing more specific explains the answer.
HINTS = frozendict(
    weight_ratio="A cell that gains a run contributes g / (a + 1), and one that loses a run a / g.",
    tables="Check that the loops reach every negative shift, and apply both parts of the tie rule.",
    exact_mean="Weight each table by the product of g^a / a!, and divide by the total weight.",
    chance_ahead="Convolve the pairs' distributions within each table, then average over tables.",
    per_cent_unmoved="No step can undo another, so each of the three must choose t = 0.",
    acceptance_rate="Count an infeasible proposal as a rejected one.",
    sampled_mean="Record the current table again after each rejection.",
    sampled_probability="The margin is the absolute difference between that pair's two cells.",
    second_eigenvalue="The diagonal holds every rejection, of infeasible proposals too.",
    distance="Start from the observed table's row of the matrix power.",
    mcse="Divide the standard deviation of the batch means by the square root of their number.",
    ess="Use the unrounded MCSE, and only the draws after the discarded ones.",
    autocorrelation_time="Use the unthinned matrix, and sum until the terms are negligible.",
    early_r_hat="n is the length of half a chain.",
    late_r_hat="n is the length of half a chain.",
    faulty_mean="For neighbouring tables, the limit has the ratio P(x, y) / P(y, x).",
    faulty_distance="Compare the faulty chain's limit with the correct target.",
    conditional_mean="Weight the prior mean and each reading by their precisions.",
    conditional_rate="The rate is the prior rate plus half the sum of the squared errors.",
    posterior_mean="Integrating out φ leaves its conditional rate to the power of minus its shape.",
    sampled_mu_sd="NumPy's normal takes a standard deviation, not a variance or a precision.",
    sampled_sigma="NumPy's gamma takes a scale, which is 1 / rate. Average 1 / √φ over the draws.",
)


def explain_error(answer: Answer, value: float) -> str:
    """Return a sentence on why ``value``, which no slip explains, may differ from ``answer``."""
    if any(value == round(answer.value, decimals) for decimals in range(1, DECIMALS)):
        return f"It may be rounded: give at least {DECIMALS} decimal places."
    corrections = {
        "It is a proportion, where a percentage is expected.": 100 * value,
        "It is a percentage, where a proportion is expected.": value / 100,
        "It is the reciprocal of the expected value.": 1 / value if value else None,
        "It is 1 minus the expected value.": 1 - value,
    }
    causes = (cause for cause, corrected in corrections.items() if answer.accepts_value(corrected))
    return next(causes, HINTS.get(answer.name, ""))


def find_likely_bugs(mark: Mark) -> list[str]:
    """Return the bugs whose limits are within twice the tolerance of estimates with no cause."""
    explained_names = {name for names in mark.slips.values() for name in names}
    bugs = []
    for bug, limits in mark.key.bug_answers.items():
        answers = [answer for answer in mark.key.answers if answer.name in limits]
        has_error = any(not mark.is_correct(a) and a.name not in explained_names for a in answers)
        faulty = (replace(a, value=limits[a.name], tolerance=2 * a.tolerance) for a in answers)
        if has_error and all(map(mark.is_correct, faulty)):
            bugs.append(bug)
    return bugs
