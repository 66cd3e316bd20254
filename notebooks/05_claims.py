# %% [markdown]
# # Every claim, checked
#
# The [tables reproduce](04_tables.ipynb). Is the rest of the paper right?
#
# We went through [the paper](#annis) sentence by sentence, and wrote a test for each statement that
# game scores or arithmetic can check. Each gets one of three verdicts.
#
# - **Holds**: it passes, taken at its word.
# - **Holds with a reading**: it passes once it is understood in a fair way, which we name.
# - **Does not hold**: it passes under no reading that we could find.
#
# The tests are in `condwins.paper`, and give their verdicts afresh each time this book is built.
# The statements are in our words. Where the paper uses a word like "highly", we had to pick a
# threshold. We give it beside the figure, so that you can disagree. A "typical" difference is a
# root mean square.

# %% tags=["hide-input"]
import json
from collections import Counter

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import condwins
from condwins import formulas, paper
from condwins.messages import format_noun
from condwins.notebook import glue, show_figure, show_markdown, show_table
from condwins.paper import Verdict
from condwins.paper.comparison import compute_rms
from condwins.paper.formatting import join_with_and
from condwins.report import style

style.use()

SYMBOLS = {Verdict.HOLDS: "✓", Verdict.HOLDS_AS_INTERPRETED: "◐", Verdict.FAILS: "✗"}


def format_claims(topic):
    """Return Markdown for each claim on `topic`: its statement, verdict and evidence."""
    paragraphs = []
    for claim in claims[topic]:
        verdict = f"**{SYMBOLS[claim.verdict]} {claim.verdict.capitalize()}"
        if claim.verdict == Verdict.HOLDS_AS_INTERPRETED:
            verdict += f":** {claim.interpretation}.\n>\n>"
        else:
            verdict += ".**"
        label = f'<span id="claim-{claim.key}"></span>**Claim {claim_numbers[claim.key]}.**'
        paragraphs.append(f"> {label} {claim.statement}\n>\n> {verdict} {claim.evidence}")
    return "\n\n".join(paragraphs)


def format_links(verdict):
    """Return links to the claims that have `verdict`."""
    keys = [claim.key for claim in all_claims if claim.verdict == verdict]
    anchors = [f'<a href="#claim-{key}">{claim_numbers[key]}</a>' for key in keys]
    return f"{format_noun(len(keys), 'claim')} {join_with_and(anchors)}"


def summarize_claim(claim):
    """Return the fields of `claim` that the article prints."""
    fields = "key", "statement", "verdict", "interpretation", "evidence"
    return {field: getattr(claim, field) for field in fields}


# %%
study = paper.run_study(seed=1)
claims = paper.check_claims(study)

all_claims = [claim for topic in claims.values() for claim in topic]
claim_numbers = {claim.key: n for n, claim in enumerate(all_claims, start=1)}
verdict_counts = Counter(claim.verdict for claim in all_claims)

# %%
show_markdown(f"""
Of {len(all_claims)} claims:

- **✓ Holds: {verdict_counts[Verdict.HOLDS]}.**
- **◐ Holds with a reading: {verdict_counts[Verdict.HOLDS_AS_INTERPRETED]}**
  ({format_links(Verdict.HOLDS_AS_INTERPRETED)}).
- **✗ Does not hold: {verdict_counts[Verdict.FAILS]}** ({format_links(Verdict.FAILS)}).

The paper is careful with its facts and its arithmetic, and most of the readings are small. The
trouble is in [its conclusion](#what-the-paper-concludes), that the method describes real baseball
accurately.
""")
glue("claims", f"{len(all_claims)}")
glue("claim-list", json.dumps([summarize_claim(claim) for claim in all_claims], ensure_ascii=False))

# %% [markdown]
# ## The formulas
#
# The paper's first section argues against the formulas of James, Horowitz and Scully.
# [Chapter 1](01_pythagorean_critique.ipynb) works through that argument.

# %%
show_markdown(format_claims("formulas"))

# %% [markdown]
# ## The method
#
# Its second section sets out the tables of runs and the Gibbs sampler, as our
# [chapter 2](02_permutation_framework.ipynb) and [chapter 3](03_sampler.ipynb) do. The length of
# the run comes from its third.

# %%
show_markdown(format_claims("method"))

# %% [markdown]
# ## The results
#
# The third section compares the methods over 1998–2004. Recall that a team's
# [percentile](#percentile) is the model's probability that it wins no more games than it did.

# %%
show_markdown(format_claims("results"))

# %% tags=["hide-input"]
teams = study.teams
is_opposite = teams["pythagorean"] * teams["conditional"] < 0
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.8))
for draw_line in ax.axhline, ax.axvline:
    draw_line(0, color=style.EXACT, linewidth=0.8)
for rows, label, options in [
    (teams[~is_opposite], "Same sign", {"color": style.MUTED, "s": 14}),
    (teams[is_opposite], "Opposite signs", {"color": style.CHAIN, "marker": "D", "s": 18}),
]:
    ax.scatter("pythagorean", "conditional", data=rows, label=label, **options)
ax.set(xlabel="Excess wins by James's formula", ylabel="Conditional excess wins")
ax.legend(loc="upper left")
show_figure(
    "fig-opposite-signs",
    f"""The disagreement of claims {claim_numbers["signs"]} and {claim_numbers["disagreement"]}.
    Each mark is a team in one season. In {is_opposite.sum()} of {len(teams)}, one method praises a
    manager whom the other blames.""",
    alt="""A rising cloud of points. Those near the centre that fall in the upper left and lower
    right quarters are highlighted.""",
)

# %% [markdown]
# ## The teams
#
# The same section goes on to name names.

# %%
show_markdown(format_claims("teams"))

# %% [markdown]
# ## What the paper concludes
#
# Last come its claims for the method as a whole, from the introduction and the discussion.

# %%
show_markdown(format_claims("model"))

# %% [markdown]
# The last claim deserves a picture. The model is given every team's runs. If it used them rightly,
# what is left over would have nothing more to do with runs, and this cloud would be flat.

# %% tags=["hide-input"]
differential = teams["runs_scored"] - teams["runs_allowed"]
fig, axes = plt.subplots(ncols=2, sharex=True, sharey=True, figsize=(style.WIDTH, 3.2))
limits = np.array([differential.min(), differential.max()])
slopes = {}
for ax, method, name, color in [
    (axes[0], "conditional", "The paper's model", style.WRONG),
    (axes[1], "pythagorean", "James's formula", style.MUTED),
]:
    slopes[method], intercept = np.polyfit(differential, teams[method], 1)
    ax.scatter(differential, teams[method], 9, color=color)
    ax.plot(limits, intercept + slopes[method] * limits, color=style.EXACT)
    ax.set(title=name, xlabel="Runs scored − allowed")
axes[0].set_ylabel("Excess wins")
show_figure(
    "fig-claim-accuracy",
    f"""The {len(teams)} team-seasons, with least-squares lines. Each 100 runs of advantage changes
    a team's excess wins by {100 * slopes["conditional"]:+.1f} under the paper's model, and by
    {100 * slopes["pythagorean"]:+.1f} under James's formula.""",
    alt="""Two scatter plots of excess wins against run differential. The paper's model slopes
    steeply down. James's formula is almost flat.""",
)

# %%
show_markdown(f"""
So the method marks good teams down and poor teams up, whoever manages them. That explains the
pattern of <a href="#claim-good-teams-low">claim {claim_numbers["good-teams-low"]}</a>, which the
author noticed and reported.

The sampler is not at fault, and neither is the idea of conditioning on the totals. The fault is the
assumption that scores are Poisson. [Chapter 9](09_is_the_model_right.ipynb) shows that, and repairs
it within the paper's own framework. Whether excess wins measure a manager at all is the question of
[chapter 10](10_do_managers_matter.ipynb).
""")

# %% [markdown]
# ## What we could not check
#
# - **Other people's work.** We take the paper's word for what James, Horowitz, Scully, Ruggiero and
#   the textbooks say, and for what the Baseball Reference site showed at the time.
# - **Facts outside our data**, which has regular-season scores and managers only: that the leagues
#   and divisions stayed the same, that the Red Sox won the 2004 World Series, that the Expos became
#   the Nationals, and what fans thought.
# - **The author's standard errors.** The paper says that it reports those from batches of 50, but
#   our copy prints none. [Chapter 4](04_tables.ipynb#the-papers-own-procedure) estimates them.
# - **The bold type** of Tables 1 and 2, which our copy has lost.
# - **Judgements**: that finding a feasible table to start from is hard, that finding constraint
#   cells is tedious, and that the percentile is the better measure.
#
# ## Exercises

# %% [markdown] tags=["exercise", "ex-bold-type"]
# ### Easy: the missing bold type
#
# The paper sets a season in bold if both methods put it in the top five, or both in the bottom
# five. Which seasons should be bold?

# %% tags=["solution"]
excess = teams[["conditional", "pythagorean"]]
is_top = (excess.rank(ascending=False) <= 5).all(axis=1)
is_bottom = (excess.rank() <= 5).all(axis=1)
bold = teams[is_top | is_bottom].sort_values("conditional", ascending=False).reset_index()
bold.index = bold["season"].astype(str) + " " + bold["name"]
show_table(bold[["conditional", "pythagorean"]].set_axis(["Conditional", "James"], axis=1), 1)

# %% [markdown] tags=["exercise", "ex-scully-elsewhere"]
# ### Medium: does it hold in other years?
#
# We suspect that Scully's equation lost a logarithm on its way into print, because
# `formulas.scully(standings, log_ratio=True)` is closer to James's formula. But seven seasons might
# flatter that idea. Try it on 2005–2019.

# %% tags=["solution"]
later_standings = [condwins.load_season(year).standings for year in range(2005, 2020)]
as_printed, with_log = np.array(
    [
        [
            compute_rms(formulas.scully(s, log_ratio=log) - formulas.james(s))
            for s in later_standings
        ]
        for log in (False, True)
    ]
)

# %% tags=["solution"]
show_markdown(f"""
The logarithm brings Scully's formula closer to James's in {(with_log < as_printed).sum()} of those
{len(with_log)} seasons. The typical difference falls from {compute_rms(as_printed):.1f} wins to
{compute_rms(with_log):.1f}. That supports the reading. Only Scully's own article could settle it.
""")

# %% [markdown] tags=["exercise", "ex-mercy-of-seed"]
# ### Hard: a claim at the mercy of the seed
#
# The paper says that excess wins and the percentile give different rankings in 2000, 2001 and 2002,
# and in no other year. How often would a rerun say the same? Imitate one cheaply: add normal noise
# with a standard deviation of 0.013 wins, about that of the paper's procedure, to each team's
# expected wins, and move its percentile to match.

# %% [markdown] tags=["solution"]
# Move a distribution up by a small amount, and the probability of at most $w$ wins falls by that
# amount times the density between $w$ and $w + 1$.

# %% tags=["solution"]
noise = np.random.RandomState(1).normal(0, 0.013, (len(study.results), 2000, 30))
order_differs = {}
for (year, result), shift in zip(study.results.items(), noise, strict=True):
    rows = result.table
    pmfs = result.win_distribution.to_numpy()
    density = (pmfs[rows.index, rows["wins"]] + pmfs[rows.index, rows["wins"] + 1]) / 2
    by_excess = (rows["excess_wins"].to_numpy() - shift).argsort()
    by_percentile = (rows["percentile"].to_numpy() - shift * density).argsort()
    order_differs[year] = (by_excess != by_percentile).any(axis=1)
order_differs = pd.DataFrame(order_differs)
match_rate = (order_differs == order_differs.columns.isin([2000, 2001, 2002])).all(axis=1).mean()
show_table(order_differs.mean().rename_axis("Season").to_frame("Fraction of reruns that differ"))

# %% tags=["solution"]
show_markdown(f"""
The paper's exact list comes up in {match_rate:.0%} of these reruns. Its point, that the two
measures all but agree, is safe. The list of years is an accident of one run.
""")

# %% [markdown]
# ## What we learned
#
# - The paper's facts, mathematics and computations stand, some of them with a word of explanation.
# - A detail that rests on a near tie belongs to one run of the sampler, not to baseball.
# - A result can reproduce and still mislead. The model expects too much of good teams, and predicts
#   wins worse than the formula that it was meant to replace.
#
# The next three chapters leave the paper, and use its problem to teach how samplers work and how
# they fail. [Chapter 9](09_is_the_model_right.ipynb) returns to the model.

# %% [markdown]
# ## Further reading
#
# - The [National Academies (2019)](#nasem2019) separate reproducing a computation from testing its
#   conclusion on new data. Chapter 4 does the first, and chapter 9 the second.
# - [Gelman et al. (1995)](#gelman1995) is the paper's source for discarding half of a run.
#   [Chapter 15](15_couplings.ipynb) replaces that convention with a bound.
