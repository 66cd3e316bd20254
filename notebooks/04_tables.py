# %% [markdown]
# # Tables 1–3
#
# Do we get the paper's numbers?
#
# [Annis](#annis) ran his method on the seven major-league seasons from 1998 to 2004, and printed
# three tables. We have neither his code nor his data. We have his description, the
# [scores of the games](../book/data.md), and the sampler of [chapter 3](03_sampler.ipynb). This
# chapter rebuilds the tables from those, then measures each choice that the description left to us.

# %% tags=["hide-input"]
import json

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import binom, friedmanchisquare, norm

import condwins
from condwins import formulas, paper
from condwins.notebook import glue, show_figure, show_markdown, show_table
from condwins.paper.claims.method import STEP_COUNT, estimate_by_single_steps
from condwins.paper.comparison import TOLERANCE, compute_rms
from condwins.paper.formatting import format_extremes, format_ranks, format_title, join_with_and
from condwins.report import style

style.use()


def show_extremes(rows):
    """Show one column of Table 1 or 2, under its title."""
    show_markdown(f"**{format_title(rows)}**")
    show_table(format_extremes(rows).set_index("Season").rename(columns={"Our rank": "#"}))


def glue_table(name, frame):
    """Glue the headings and rows of `frame` for the article, as JSON."""
    rows = [list(frame.columns), *frame.astype(str).to_numpy().tolist()]
    glue(name, json.dumps(rows, ensure_ascii=False))


# %% [markdown]
# ## What counts as agreement
#
# A sampler gives a slightly different answer at every run, by about its
# [Monte Carlo standard error](<#Monte Carlo standard error>), or MCSE. The paper's figures have one
# and so do ours. So "agree" needs rules, and we use these for every seed.
#
# - Each season that Tables 1 and 2 list must be among our five too.
# - A conditional value must be within 0.10 wins of the paper's. That is several standard
#   errors of the difference between two correct runs.
# - A Pythagorean value involves no chance, so it must match to the last printed digit.
# - In Table 3 each team must have the paper's rank, unless a tie or Monte Carlo error allows
#   another. Two teams of one season may swap ranks only if they are within those 0.10 wins.
#
# One call analyses all seven seasons under the paper's model, which the package calls `annis`.

# %%
study = paper.run_study(seed=1)
teams = study.teams
extremes = paper.compare_extremes(teams)
conditional = extremes.query("method == 'conditional'")

# %% [markdown]
# ## Tables 1 and 2: the best and worst seasons
#
# The paper ranks all the teams' seasons by [excess wins](<#excess wins>). Table 1 has the five with
# the most, and Table 2 the five with the fewest. Here are their conditional columns, with our
# value, MCSE and rank (#) beside each entry. "Saddlepoint" is a second estimate, which is
# [explained below](#the-same-numbers-with-no-chain).

# %% tags=["hide-input", "slide-table-1"]
show_extremes(conditional.query("table == 1"))

# %% tags=["hide-input", "slide-table-2"]
show_extremes(conditional.query("table == 2"))

# %% tags=["hide-input"]
rows = conditional.sort_values("published")
labels = rows["season"].astype(str) + " " + rows["printed_name"]
fig, (left, right) = plt.subplots(
    ncols=2, sharey=True, width_ratios=[3, 2], figsize=(style.WIDTH, 3.7)
)
left.barh(labels, rows["computed"], 0.55, color=style.CHAIN, label="Ours")
left.plot(rows["published"], labels, "D", color=style.PAPER, markeredgecolor="k", label="The paper")
left.set(xlabel="Excess wins", ylabel="Team and season", xlim=(-15.5, 15.5))
right.axvspan(-TOLERANCE, TOLERANCE, color=style.MUTED, alpha=0.25, lw=0, label="Tolerance")
right.errorbar(rows["difference"], labels, xerr=2 * rows["mcse"], fmt="o", ms=4, color=style.CHAIN)
right.set(xlabel="Ours − paper", xlim=(-0.13, 0.13))
right.set_xticks([-0.1, 0, 0.1], ["−0.1", "0", "0.1"])
right.tick_params(axis="y", length=0)
for ax in left, right:
    ax.axvline(0, color=style.EXACT, linewidth=0.8, zorder=1)
fig.legend(loc="outside upper center", ncols=3, handletextpad=0.4)
max_difference = conditional["difference"].abs().max()
show_figure(
    "fig-reproduction",
    f"""The paper's five best and five worst seasons, and ours. The right panel magnifies the
    differences, with two of our standard errors on each side. The largest is
    {max_difference:.2f} wins.""",
    alt="""Ten horizontal bars of excess wins, from about plus 14 to minus 12, each ending at a
    diamond for the paper's value. Beside them, all ten differences lie inside the tolerance.""",
)

# %% [markdown]
# The Pythagorean columns need no sampler. They test that we have the same games and runs as the
# author had: a single run moves one of these values by about a tenth of a win.

# %% tags=["hide-input"]
for _, rows in extremes.query("method == 'pythagorean'").groupby("table"):
    show_extremes(rows)

# %%
show_markdown(f"""
By our rules, {extremes["agrees"].sum()} of these {len(extremes)} entries agree with the paper.
""")

# %% [markdown]
# ## Table 3: the best and worst teams
#
# Now rank the 30 teams in each season, with 1 for the most excess wins. The paper orders them by
# their average rank. We add the seven ranks instead, which gives the same order in integers.
#
# Rank sums can tie. An equals sign marks teams that are tied, or so close that our own error
# could make them so. "Allowed" gives the ranks that the rule accepts for the paper.

# %%
ranked = paper.compare_ranks(teams)

# %% tags=["hide-input"]
text = format_ranks(ranked.query("method == 'conditional'"))
show_table(text.set_index("Team").rename(columns={"Rank sum": "Sum"}))

# %%
show_markdown(f"""
The Brewers and the Marlins show why the rule needs a tolerance. In 1998 the Marlins are only
{abs(teams.conditional[1998, "FLO"] - teams.conditional[1998, "CHN"]):.3f} wins from the Cubs. A run
can put those two in either order, and so decide whether the Marlins' sum equals the Brewers'.

The other two columns have no Monte Carlo error. Here are the teams that the paper names in them,
each followed by our rank for it.
""")

# %% tags=["hide-input"]
labelled = ranked.assign(entry=ranked["printed_name"] + " (" + ranked["rank_label"] + ")")
columns = labelled.pivot(index="rank", columns="method", values="entry")[
    ["pythagorean", "horowitz"]
]
show_table(columns.rename(columns=str.capitalize).rename_axis(index="Paper", columns=None))
agrees = pd.concat([extremes["agrees"], ranked["agrees"]])

# %%
show_markdown(f"""
Of Table 3's {len(ranked)} entries, {ranked["agrees"].sum()} agree. That makes {agrees.sum()} of
{len(agrees)} in all. The command `condwins reproduce` prints the same comparison, and
[fails if any entry disagrees](../book/verifying.md).
""")
glue("largest-gap", f"{max_difference:.2f}")
glue("entries-agreeing", f"{agrees.sum()}")
glue("entries", f"{len(agrees)}")

# %% tags=["remove-cell"]
for comparison, format_rows in (extremes, format_extremes), (ranked, format_ranks):
    for (table, method), rows in comparison.groupby(["table", "method"]):
        labels = rows["agrees"].map({True: "yes", False: "NO"})
        glue_table(f"table-{table}-{method}", format_rows(rows).assign(Agrees=labels))
glue("seed", f"{study.seed}")
glue("tolerance", f"{TOLERANCE:.2f}")
glue("max-mcse", f"{teams['mcse'].max():.3f}")
glue("team-seasons", f"{len(teams)}")
glue("games", f"{teams['games'].sum() // 2:,}")
glue("reds-excess-wins", f"{teams.loc[(2004, 'CIN'), 'conditional']:+.2f}")

# %% [markdown]
# ## The paper's own procedure
#
# Those figures came from the package's tuned sampler. It aims at the same distribution as the
# paper's, but takes other moves, and it calculates a table's expected wins where the paper
# simulates them. So we also follow the paper's procedure: one Gibbs chain from the observed
# table, 10,000 sweeps, the first half discarded, 100 simulated seasons for each table kept, and
# errors from batches of 50.

# %%
season = study.seasons[2004]
gibbs = condwins.analyze(season, "annis", method="gibbs").table.set_index("team")
tuned = teams.loc[2004]

differences = gibbs["expected_wins"] - tuned["expected_wins"]
standard_errors = np.hypot(gibbs["mcse"], tuned["mcse"])

# %% [markdown]
# Here are the excess wins of the top and bottom three of 2004, ± one MCSE, and then the difference
# between the samplers for every team.

# %% tags=["hide-input"]
estimates = pd.DataFrame(
    {
        name: table["excess_wins"].map("{:+.3f}".format) + table["mcse"].map(" ± {:.3f}".format)
        for name, table in {"Gibbs": gibbs, "Tuned": tuned}.items()
    }
).loc[tuned["excess_wins"].sort_values(ascending=False).index[[0, 1, 2, -3, -2, -1]]]
show_table(estimates.rename(index=tuned["name"]).rename_axis("Team"))

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 3))
ax.axhline(0, color=style.EXACT, linewidth=1)
x = tuned["expected_wins"]
ax.errorbar(x, differences, 2 * standard_errors, fmt="o", color=style.CHAIN, elinewidth=1)
ax.set(xlabel="Expected wins in 2004", ylabel="Gibbs − tuned, in wins", ylim=(-0.11, 0.11))
show_figure(
    "fig-two-samplers",
    f"""The paper's procedure less the tuned sampler, for the {len(tuned)} teams of 2004. Each bar
    spans two standard errors on each side, so about one in twenty should miss zero.
    Here {(differences.abs() > 2 * standard_errors).sum()} of {len(tuned)} do.""",
    alt="Thirty points with error bars, scattered closely around zero with no trend.",
)

# %%
show_markdown(f"""
The largest difference is {differences.abs().max():.3f} wins, and none is more than
{(differences / standard_errors).abs().max():.1f} standard errors. The run also tells us something
that the paper does not print, the size of its own error: from {gibbs["mcse"].min():.3f} to
{gibbs["mcse"].max():.3f} wins. Its second decimal is partly noise.
""")
glue("gibbs-max-difference", f"{differences.abs().max():.3f}")
glue("gibbs-mcse", f"{gibbs['mcse'].min():.3f} to {gibbs['mcse'].max():.3f}")

# %% [markdown]
# ## The same numbers with no chain
#
# Two samplers could share a mistake, such as a set of tables that neither reaches. So the tables
# above have a column from a method that samples nothing. It approximates the same expectation by
# a *saddlepoint expansion*, which [chapter 18](18_without_a_chain.ipynb) derives. It has no seed
# and no Monte Carlo error, but a small fixed error, for which it gives a bound.
#
# The two methods agree on a team if they differ by no more than that bound plus four MCSEs.

# %%
estimators = paper.compare_estimators(teams)

# %% tags=["hide-input"]
expansion_differences = conditional["saddlepoint"] - conditional["published"]
show_markdown(f"""
They agree on {estimators["agrees"].sum()} of the {len(estimators)} team-seasons. The largest
difference is {estimators["difference"].abs().max():.3f} wins. In units of the chain's MCSE, the
differences have a root mean square of {compute_rms(estimators["difference"] / teams["mcse"]):.1f}.
It would be about 1 if the expansion were exact. The expansion is within
{expansion_differences.abs().max():.2f} wins of all {len(conditional)} conditional values that the
paper prints.

The two methods do share the data and the rule for a pair's wins given its totals, so this check
cannot find a mistake in those.
""")
glue("saddlepoint-max-difference", f"{estimators['difference'].abs().max():.3f}")

# %% [markdown]
# ## What the paper leaves unsaid
#
# No paper says everything. Wherever this one is silent we made a choice, and the fair test of a
# choice is to make the other one and see what moves. That is a **sensitivity analysis**.
#
# The main silence is on ties. Split a pair's runs over its games at random, and some games come out
# tied. We discard those splits. One could instead toss a coin for each tied game, or ignore tied
# games and count the fraction won among the rest.

# %%
published = conditional.set_index(["season", "team"])["published"]
years = published.index.unique("season")
draws = {year: condwins.sample(study.seasons[year], "annis", draws=250) for year in years}


def compute_wins_with_ties(year, team):
    """Return a team's expected wins if a coin settles tied games, and if they are ignored."""
    season = study.seasons[year]
    runs = draws[year].runs
    cells = np.flatnonzero(season.scorer == season.teams.index(team))
    games = season.cell_games[cells]
    score = np.arange(30).reshape(-1, 1, 1, 1)
    opposite_cells = cells ^ 1  # A pair's cells are 2p and 2p + 1.
    scored = binom.pmf(score, runs[..., cells], 1 / games)
    allowed = binom.pmf(score, runs[..., opposite_cells], 1 / games)
    p_tie = (scored * allowed).sum(axis=0)
    p_win = (scored * allowed.cumsum(axis=0)).sum(axis=0) - p_tie
    return [(games * p).sum(axis=-1).mean() for p in (p_win + p_tie / 2, p_win / (1 - p_tie))]


wins_with_coin, wins_ignoring_ties = np.transpose(
    [compute_wins_with_ties(*key) for key in published.index]
)

# %% [markdown]
# The other alternatives are in the folded cell. Below, the *distance* is the largest absolute
# difference from the ten conditional values that the paper prints.


# %% tags=["hide-input"]
def compute_distance(expected_wins):
    """Return the largest absolute difference from the paper's ten conditional values."""
    return (teams.loc[published.index, "wins"] - expected_wins - published).abs().max()


def describe_change(seasons, model):
    """Describe how the ten values change with other `seasons` or another `model`."""
    table = pd.concat(result.table for result in condwins.analyze_seasons(seasons, model))
    expected_wins = table.set_index(["season", "team"]).loc[published.index, "expected_wins"]
    change = (expected_wins - teams["expected_wins"]).abs().max()
    distance = compute_distance(expected_wins)
    return f"moves the values by up to {change:.2f}, for a distance of {distance:.2f}"


def compute_chain_mcse(cycles, sweep_count=1000):
    """Return the largest MCSE in 2004 of a Gibbs chain on `cycles`, scaled to 5,000 sweeps."""
    kernel = condwins.GibbsKernel(cycles)
    chain = condwins.sample(
        season, "annis", method=kernel, draws=sweep_count, chains=1, warm_up=100
    )
    batches = condwins.BatchMeans.from_draws(chain.expected_wins(), 50)
    return batches.mcse.max() * np.sqrt(sweep_count / 5000)


seasons = [study.seasons[year] for year in years]
ties_counted = describe_change([paper.include_tied_games(season) for season in seasons], "annis")
ties_weighted = describe_change(seasons, condwins.ScoreModel("game by game", weigh_ties=True))

graph = condwins.ScheduleGraph(season)
default_tree_mcse = compute_chain_mcse(graph.cycle_basis)
breadth_first_mcse = compute_chain_mcse(graph.build_cycle_basis(graph.support))

short_sweep_count = round(STEP_COUNT / len(graph.cycle_basis))
short_means = estimate_by_single_steps(season, study.seed).mean
short_error = compute_rms(short_means - tuned["expected_wins"])

pooled = paper.compare_ranks(teams.assign(horowitz=teams["wins"] - formulas.horowitz(teams)))
match_count, pooled_match_count = (
    rows.query("method == 'horowitz'")["agrees"].sum() for rows in (ranked, pooled)
)

excess_in_162 = teams["wins"] - formulas.james(teams.assign(games=162))
full_season = paper.compare_extremes(teams.assign(pythagorean=excess_in_162))
full_season = full_season.query("method == 'pythagorean'")
tied_teams = ranked.loc[ranked["rank_label"].str.endswith("="), "printed_name"]

choices = {
    "A pair's runs leave a game tied": (
        "Discard that split",
        f"Our distance is {max_difference:.2f} wins. A coin toss makes it "
        f"{compute_distance(wins_with_coin):.1f}, and ignoring the game "
        f"{compute_distance(wins_ignoring_ties):.1f}.",
    ),
    "Whether that also makes some totals rarer": (
        "No: totals are Poisson",
        f"Saying yes {ties_weighted}.",
    ),
    "Real games that ended tied": (
        f"Leave out all {teams['ties'].sum() // 2}, with their runs",
        f"Counting the games {ties_counted}.",
    ),
    "What a step is": (
        "A sweep of all the free cells",
        f"With one cell a step, the run is about {short_sweep_count} sweeps, and its typical error "
        f"{short_error:.2f} wins, not {compute_rms(gibbs['mcse']):.2f}.",
    ),
    "Which cells are constraints": (
        "Those with the most runs",
        f"Only the error changes. The chain's own is up to {default_tree_mcse:.3f} wins, or "
        f"{breadth_first_mcse:.3f} with a breadth-first tree.",
    ),
    "What Horowitz's formula is fitted to": (
        "Each season alone",
        f"Ours matches {match_count} of the 10 ranks. One fit to all seasons matches "
        f"{pooled_match_count}.",
    ),
    "The games in James's formula": (
        "The games decided",
        f"With 162 for every team, {(~full_season['agrees']).sum()} of the 10 values miss, by up "
        f"to {full_season['difference'].abs().max():.2f}.",
    ),
    "Equal average ranks": (
        "Show a tie",
        f"In Table 3 it affects only the {join_with_and(tied_teams)}.",
    ),
}
sensitivity = pd.DataFrame(choices, index=["Our choice", "How much it matters"]).T
sensitivity = sensitivity.reset_index(names="Left unsaid")
show_table(sensitivity)
glue_table("choices", sensitivity)

rms_difference = compute_rms(conditional["difference"])
expected_difference = np.hypot(compute_rms(gibbs["mcse"]), compute_rms(conditional["mcse"]))

# %%
show_markdown(f"""
The printed values settle the choices that matter. The author discarded tied games, ran far more
than {short_sweep_count} sweeps, and fitted Horowitz's formula season by season.

A little is left over. Our ten values are typically {rms_difference:.3f} wins from the paper's,
where the two Monte Carlo errors would explain {expected_difference:.3f}. The author's chain may
have mixed more slowly than ours, or he may have made one of the small choices the other way. Ten
values with two decimals cannot tell us which.
""")
glue("rms-difference", f"{rms_difference:.3f}")
glue("expected-difference", f"{expected_difference:.3f}")

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise", "ex-photo-finish"]
# ### Easy: a photo finish
#
# Table 1 puts the 2001 Mets fourth and the 2002 Tigers fifth. Suppose that each value has the
# typical error of the paper's procedure. How often would a rerun of it put them the other way
# round?

# %% [markdown] tags=["solution"]
# The two seasons are separate runs, so their errors are independent, and the error of the lead is
# $\sqrt{2}$ times that of one value.

# %% tags=["solution"]
difference = teams.loc[(2001, "NYN"), "conditional"] - teams.loc[(2002, "DET"), "conditional"]
standard_error = np.sqrt(2) * compute_rms(gibbs["mcse"])

# %% tags=["solution"]
show_markdown(f"""
We put the lead at {difference:.3f} wins, and the paper's procedure measures it with an error of
{standard_error:.3f}. So the order flips in roughly {norm.cdf(-difference / standard_error):.0%} of
reruns. Our lead has an error of its own, so that figure is rough too. A check that insisted on the
order would now and then fail a correct program.
""")

# %% [markdown] tags=["exercise", "ex-check-bites"]
# ### Medium: would the check notice?
#
# A check is worth little if a wrong model passes it. `ScoreModel("wider", dispersion=d,
# weigh_ties=False)` gives a game's score the variance $\mu + d\mu^2$, where the paper's model has
# $\mu$. How small a $d$ takes the 2004 Reds more than 0.10 wins from the paper's +13.89?

# %% tags=["solution"]
trials = pd.DataFrame({"d": [0, 0.001, 0.003, 0.01]})
for row, dispersion in trials["d"].items():
    model = condwins.ScoreModel("wider", dispersion=dispersion, weigh_ties=False)
    reds = condwins.analyze(season, model).table.set_index("team").loc["CIN"]
    trials.loc[row, "Ours − paper"] = reds["excess_wins"] - published[2004, "CIN"]
show_table(trials, {"d": 3})

# %% tags=["solution"]
scores = np.arange(len(season.scores)).repeat(season.scores)
observed_dispersion = (scores.var() - scores.mean()) / scores.mean() ** 2

# %% tags=["solution"]
show_markdown(f"""
A $d$ of a few thousandths is enough, which adds a percent or two to the variance. The real scores
of 2004 have $d = {observed_dispersion:.2f}$. [Chapter 9](09_is_the_model_right.ipynb) follows
that up.
""")

# %% [markdown] tags=["exercise", "ex-rank-luck"]
# ### Hard: is Table 3 more than luck?
#
# Suppose that no team is better managed than another, so that each season's ranks are a random
# shuffle. How spread out would the 30 rank sums be? Compare all three columns of Table 3 with that.

# %% [markdown] tags=["solution"]
# A rank drawn uniformly from 1 to $n$ has variance $(n^2 - 1)/12$, and the seasons add. The test of
# [Friedman (1937)](#friedman1937) turns the observed variance into a p-value.

# %% tags=["solution"]
rank_tests = pd.DataFrame(
    {
        method: {
            "SD": paper.rank_teams(teams, method)["rank_sum"].std(ddof=0),
            "Null SD": np.sqrt(7 * (30**2 - 1) / 12),
            "p": friedmanchisquare(*teams[method].unstack("season").to_numpy()).pvalue,
        }
        for method in ["conditional", "pythagorean", "horowitz"]
    }
)
show_table(rank_tests.T, {"SD": 1, "Null SD": 1, "p": 3})

# %% [markdown] tags=["solution"]
# The formulas' columns look like luck. The conditional column does not: something about a team
# lasts from year to year. It need not be the manager. Look at who is at each end of the table, and
# then read [chapter 9](09_is_the_model_right.ipynb).

# %% [markdown]
# ## What we learned
#
# - The paper's three tables can be rebuilt from public scores and its own description.
# - Its Gibbs procedure and our tuned sampler give the same answer, to within their errors. So
#   does an expansion that needs no chain.
# - One unstated choice is essential: a split of runs that leaves a game tied is discarded.
# - A ranking is more fragile than the values behind it, so a check must allow for near ties.
#
# The numbers are right. The [next chapter](05_claims.ipynb) checks what the paper says about them.

# %% [markdown]
# ## Further reading
#
# - [Flegal, Haran and Jones (2008)](#flegal2008) argue that every MCMC estimate should be printed
#   with its MCSE, which says how many of its digits to trust.
# - [Carlin and Louis (1996)](#carlin1996) is the paper's source for batch means.
# - The [verifying page](../book/verifying.md) traces one entry of Table 1 back to the games.
