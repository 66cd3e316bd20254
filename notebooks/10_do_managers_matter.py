# %% [markdown]
# # Do managers matter?
#
# The paper's title promises to evaluate managers, but its tables rank teams. The game logs name
# both managers of every game, so we can look at the people themselves. Do some of them turn runs
# into wins better than others, by more than chance?

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import binom, chi2, norm

import condwins
from condwins.inference import managers
from condwins.mlb import read_data
from condwins.notebook import glue, show_figure, show_markdown, show_table
from condwins.notebook.stored import read_results
from condwins.report import style
from condwins.report.funnel import plot_funnel

style.use()

# %% [markdown]
# ## From stints to careers
#
# A [stint](#stint) is one manager's games with one team in one season. Treat each stint as a side
# with run totals of its own, and the method runs unchanged. Here is Arizona in 2010, when it
# changed managers in mid-season. As everywhere in this chapter, the model is the calibrated one.

# %%
table = condwins.analyze_managers(2010, by_season=True, min_games=1).table
headings = {"name": "Manager", "excess_wins": "Excess", "wins": "Wins", "games": "Games"}
arizona = table.query("team == 'ARI'")[list(headings)].rename(columns=headings)
show_table(arizona.set_index("Manager"), 1)

# %% [markdown]
# A career's wins are the sum of its stints' wins, so its distribution is their convolution. We
# place a career by its [mid-percentile](#mid-percentile): the probability of fewer wins, plus half
# that of exactly as many. The plain percentile would put every one-game stand-in at 1, since the
# runs of a single game settle it.
#
# The command `condwins managers` does this for every season, and `--name` finds one manager. We
# read its stored result, and keep the careers of at least three seasons' worth of games.

# %%
stints = read_results("stint")
careers = read_results("career")
long_careers = careers[careers["seasons"] >= managers.MIN_CAREER_SEASONS]

# %% tags=["hide-input"]
headings = {"name": "Manager", "excess_wins": "Excess", "percentile": "Pctile", "games": "Games"}
ranked = long_careers.sort_values("excess_wins", ascending=False)[list(headings)]
extremes = pd.concat([ranked.head(), ranked.tail()]).rename(columns=headings)
show_table(extremes.set_index("Manager"), {"Excess": 1, "Pctile": 3})

# %% [markdown]
# Those are the five with the most excess wins, and the five with the fewest. It is tempting to stop
# here. But someone has to come first, even at tossing coins: this is a problem of **multiple
# comparisons**.
#
# ## What chance alone would give
#
# A [funnel plot](<#funnel plot>) ([Spiegelhalter, 2005](#spiegelhalter2005)) sets each career's
# rate against its length. Luck averages out, so its 95% **control limits** narrow to the right.
# Skill would not: if managers differed much, the long careers would spill out of the funnel.

# %% tags=["hide-input"]
plot_funnel(long_careers)
show_figure(
    "fig-funnel",
    f"""The {len(long_careers)} careers of three seasons or more, with the highest and lowest
percentiles named. The band is for a typical career, and each mark is judged by its own
distribution. The     longest careers all lie close to zero.""",
    alt="""Excess wins per 162 games against games managed. The points narrow towards zero inside a
    grey funnel, and a few lie just outside it.""",
)

# %%
high_count = (long_careers["percentile"] > 0.975).sum()
low_count = (long_careers["percentile"] < 0.025).sum()
outside_count = high_count + low_count
null_distribution = binom(len(long_careers), 0.05)
top_career = long_careers.loc[long_careers["percentile"].idxmax()]

# %%
show_markdown(f"""
Of these {len(long_careers)} careers, {high_count} lie above the 95% interval and {low_count} below
it, {outside_count} in all. If managers were all alike we should expect
{null_distribution.mean():.1f}, and anything from {null_distribution.ppf(0.025):.0f} to
{null_distribution.ppf(0.975):.0f} would be ordinary. The chance of {outside_count} or more is
{null_distribution.sf(outside_count - 1):.2f}. The highest percentile is {top_career["name"]}'s, at
{top_career["percentile"]:.3f}, and chance gives the best of so many careers one as high
{1 - top_career["percentile"] ** len(long_careers):.0%} of the time.
""")

# %% [markdown]
# ## How much could managers differ?
#
# Finding no clear skill is not the same as finding that there is none. So we estimate it, with a
# **random-effects** or [hierarchical model](<#hierarchical model>). Give each manager a lasting
# skill $\theta$, in wins per 162 games, drawn from a normal distribution with mean 0. Its standard
# deviation $\tau$, the **standard deviation of skill**, says how much managers differ. A stint of
# $n$ times 162 games then has
#
# $$
# \text{excess} \sim N(n \theta,\; \phi \, \sigma^2),
# $$
#
# where $\sigma^2$ is the variance of its win distribution. The model's width was fitted to real
# seasons, with any skill already in them, so we let $\phi$ rescale it. The evidence for skill then
# comes from the right place: whether one manager's stints agree with each other.
#
# Each $\theta$ integrates out, leaving a **marginal likelihood** in $\tau$ and $\phi$. Taking the
# best $\phi$ for each $\tau$ gives the **profile likelihood** ([Hardy and Thompson,
# 1996](#hardy1996)). Every manager counts here, however short the career, but not stints of under
# ten games, where the normal approximation is poor.

# %%
TAUS = np.linspace(0, 1.5, 151)
PHIS = np.linspace(0.8, 1.3, 51)


def compute_profile(stints, phis=PHIS):
    """Return twice the profile log likelihood at each of TAUS, less its maximum."""
    n = stints["games"] / 162
    excess = stints["excess_wins"]
    variance = stints["sd_wins"] ** 2
    terms = pd.concat([n * n, n * excess, excess * excess], axis=1).div(variance, axis=0)
    sums = terms.groupby(stints["manager"]).sum().to_numpy().T

    def compute_deviance(phi):
        information, score, squares = sums / phi
        inflation = 1 + TAUS[:, None] ** 2 * information
        by_manager = np.log(inflation) + squares - (TAUS[:, None] * score) ** 2 / inflation
        return len(stints) * np.log(phi) + by_manager.sum(axis=1)

    deviance = np.min([compute_deviance(phi) for phi in phis], axis=0)
    return pd.Series(deviance.min() - deviance, TAUS)


def summarize_profile(profile):
    """Return the maximum-likelihood tau, and the limits of its 95% likelihood-ratio interval."""
    interval = profile.index[profile > -chi2.ppf(0.95, 1)]
    return {"estimate": profile.idxmax(), "low": interval[0], "high": interval[-1]}


eligible_stints = stints.query("games >= 10")
profile = compute_profile(eligible_stints)
skill_sd = summarize_profile(profile)
luck_sd = np.sqrt(162 * (eligible_stints["sd_wins"] ** 2).sum() / eligible_stints["games"].sum())

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.1))
ax.plot(np.exp(profile / 2), color=style.CHAIN, label="Profile likelihood")
ax.axhline(np.exp(-chi2.ppf(0.95, 1) / 2), color=style.MUTED, linestyle=":", label="95% limit")
ax.set(
    xlabel="Standard deviation of skill, in wins per 162 games",
    ylabel="Relative likelihood",
    xlim=(0, 1.2),
)
ax.legend()
show_figure(
    "fig-true-spread",
    """How well each standard deviation of skill explains the stints of 1871–2025. Zero does
    as well as any value, and one win does very badly.""",
    alt="The curve starts level at zero, and falls to nothing before a value of one.",
)
expected_max_of_30 = norm.expect(lambda z: 30 * z * norm.cdf(z) ** 29)

# %%
show_markdown(f"""
The standard deviation of skill is estimated at **{skill_sd["estimate"]:.1f} wins per 162 games,
with a 95% interval from {skill_sd["low"]:.1f} to {skill_sd["high"]:.1f}**. That of luck, over the
same 162 games, is {luck_sd:.1f} wins. Even at the upper limit, skill would be
{skill_sd["high"] ** 2 / (skill_sd["high"] ** 2 + luck_sd**2):.0%} of the variance in a season's
excess.

The limit is on a standard deviation, not on any one manager. The best of 30 managers is typically
{expected_max_of_30:.1f} standard deviations above the mean, so at the limit he would be worth
{expected_max_of_30 * skill_sd["high"]:.1f} wins a season. The limit also depends on our choices. A
**sensitivity analysis** repeats the estimate under other reasonable ones.
""")

# %% tags=["hide-input"]
profiles = {
    "As above": profile,
    "φ fixed at 1": compute_profile(eligible_stints, phis=[1]),
    "81+ games": compute_profile(eligible_stints.query("games >= 81")),
    "From 1921": compute_profile(eligible_stints.query("season >= 1921")),
    "From 1969": compute_profile(eligible_stints.query("season >= 1969")),
    "From 1998": compute_profile(eligible_stints.query("season >= 1998")),
}
sensitivity = pd.DataFrame(map(summarize_profile, profiles.values()), list(profiles))
headings = {"high": "Upper", "estimate": "Estimate", "low": "Lower"}
show_table(sensitivity[list(headings)].rename(columns=headings).rename_axis("Choice"))

# %%
show_markdown(f"""
The upper limit runs from {sensitivity["high"].min():.1f} to {sensitivity["high"].max():.1f}. So the
data allow skill that a club would pay for, and they also allow none.
""")
glue("spread-high", f"{skill_sd['high']:.1f}")
glue("spread-high-max", f"{sensitivity['high'].max():.1f}")
glue("best-of-30", f"{expected_max_of_30 * skill_sd['high']:.1f}")
glue("season-luck", f"{luck_sd:.1f}")

# %% [markdown]
# ## Does it last?
#
# Here is a check that needs no likelihood. Take a team in two successive seasons since 1921, each
# with one manager for at least nine games in ten. If excess wins were the manager's doing, they
# would carry over when the manager stays, and not otherwise. The table has the correlation of one
# season's excess wins with the next's, and its standard error (s.e.).

# %% tags=["hide-input"]
main_managers = stints.query("season >= 1921 and seasons >= 0.9")[managers.STINT_KEY]
teams = read_results("team").merge(main_managers)
next_season = teams.assign(season=teams["season"] - 1)
pairs = teams.merge(next_season, on=["model", "season", "team"], suffixes=("", "_next"))
pairs["next season"] = np.where(pairs["manager"] == pairs["manager_next"], "Same", "New")

persistence = pd.DataFrame(
    {
        key: {"pairs": len(rows), "correlation": rows["excess_wins"].corr(rows["excess_wins_next"])}
        for key, rows in pairs.groupby(["model", "next season"])
    }
).T.astype({"pairs": int})
correlations = persistence["correlation"]
pair_counts = persistence["pairs"]
display_table = pd.DataFrame(
    {"Correlation": correlations, "s.e.": pair_counts**-0.5, "Pairs": pair_counts}
)
model_names = {"annis": "Paper's", "calibrated": "Calibrated"}
display_table.index = [
    f"{model_names[model]}, {manager.lower()}" for model, manager in display_table.index
]
show_table(display_table.rename_axis("Model, manager"))

# %%
show_markdown(f"""
Under the calibrated model the correlation is {correlations["calibrated", "Same"]:z.2f} when the
manager stays and {correlations["calibrated", "New"]:z.2f} after a change. Keeping the manager adds
nothing that we can detect. The second figure is higher than chance would usually give, but it
cannot be the skill of a manager who has left.

The paper's model gives {correlations["annis", "Same"]:.2f}, which looks like skill until we see
{correlations["annis", "New"]:.2f} under a new manager. Its errors follow a team's quality, and
quality lasts.
""")

# %% [markdown]
# ## Bad luck gets a manager fired
#
# One pattern is strong. Sort the stints by what happened next. We count a manager as replaced if he
# began the season and left with at least ten games to go, whatever the reason.

# %% tags=["hide-input"]
dated_stints = stints.merge(read_data("stints"))
dated_stints["games_remaining"] = (
    dated_stints.groupby(["season", "team"])["last_game"].transform("max")
    - dated_stints["last_game"]
)
replaced = dated_stints.query("first_game == 1 and games_remaining >= 10")
successors = dated_stints.merge(
    replaced[["season", "team", "last_game"]], on=["season", "team"]
).query("first_game > last_game_y")
full_seasons = dated_stints.query(
    "first_game == 1 and games_remaining < 10 and season < season.max()"
)
next_keys = (
    full_seasons.assign(season=full_seasons["season"] + 1).set_index(managers.STINT_KEY).index
)
next_stints = dated_stints.set_index(managers.STINT_KEY)
is_kept = next_keys.isin(next_stints.index)


def compute_rate(rows):
    """Return excess wins per 162 games, and its standard error."""
    seasons = rows["games"].sum() / 162
    return rows["excess_wins"].sum() / seasons, np.linalg.norm(rows["sd_wins"]) / seasons


groups = {
    "Replaced in\nmid-season": replaced,
    "Left after\nthe season": full_seasons[~is_kept],
    "Kept on": full_seasons[is_kept],
    "Successors of\nthe replaced": successors,
    "The kept, in\nthe next season": next_stints.loc[next_keys[is_kept]],
}
rates = pd.DataFrame(map(compute_rate, groups.values()), groups, ["rate", "error"])
replaced_rate, _, kept_rate, _, next_season_rate = rates.itertuples()

fig, ax = plt.subplots(figsize=(style.WIDTH, 3.6))
for rows, label, colour, marker in (
    (rates[:3], "Before the decision", style.OBSERVED, "s"),
    (rates[3:], "After it", style.CHAIN, "o"),
):
    half_width = 1.96 * rows["error"]
    ax.errorbar(rows["rate"], rows.index, xerr=half_width, fmt=marker, color=colour, label=label)
ax.axvline(0, color=style.EXACT, linewidth=0.8)
ax.set(xlabel="Excess wins per 162 games", ylabel="Stints", ylim=(4.6, -0.6))
ax.legend(loc="lower left")
show_figure(
    "fig-selection",
    """Stints grouped by a club's decision about its manager, with 95% intervals. The groups differ
    widely in the games that led to the decision, and little in the games after it.""",
    alt="""Five intervals. Managers replaced in mid-season are far below zero, and those kept on are
    above it. Successors, and the kept in their next season, are close to zero.""",
)

# %%
show_markdown(f"""
The {len(replaced)} managers replaced in mid-season stand at {replaced_rate.rate:.1f} wins per 162
games, with a standard error of {replaced_rate.error:.1f}. That does not show that they were bad. A
club that loses its close games looks worse than it is, and the manager pays. This is a
**selection effect**: the luck chose the group. Those who were kept stand at {kept_rate.rate:+.2f},
and in their next season at {next_season_rate.rate:+z.2f} (standard error
{next_season_rate.error:.2f}). That is **regression to the mean**.

The same effect shapes any list of long careers, which holds those who survived: **survivorship
bias**. That is why the estimate of skill used every manager.
""")

# %% [markdown]
# ## What this method cannot see
#
# - **Anything that changes the runs.** The totals are held fixed. A manager who picks better
#   players, teaches them, or keeps them healthy wins more games and earns no excess wins for it.
#   That may be most of the job.
# - **What all managers do.** Excess wins sum to zero, so they compare a manager with his rivals.
#   If all are good, all look average.
# - **Who deserves the credit.** A fine relief pitcher wins close games too, and the method gives
#   his work to the manager.
# - **A rare genius.** A normal distribution describes managers as a group. One exception among
#   hundreds would hardly move it.
#
# ## Exercises

# %% [markdown] tags=["exercise", "ex-seasons-needed"]
# ### Easy: how long would it take?
#
# A manager is truly worth one extra win a season. How many seasons must he manage to have an 80%
# chance of ending above the 95% interval? Use the standard deviation of a season's luck.

# %% [markdown] tags=["solution"]
# After $n$ seasons his excess has mean $n$ and standard deviation $\sigma \sqrt{n}$. He needs
# $n \ge (z_{0.975} + z_{0.8}) \, \sigma \sqrt{n}$.

# %% tags=["solution"]
required_seasons = (luck_sd * norm.ppf([0.975, 0.8]).sum()) ** 2
longest_career = careers.loc[careers["games"].idxmax()]

# %% tags=["solution"]
show_markdown(f"""
He needs {required_seasons:.0f} seasons. The longest career, {longest_career["name"]}'s, comes to
{longest_career["games"] / 162:.0f} seasons of 162 games.
""")

# %% [markdown] tags=["exercise", "ex-planted-skill"]
# ### Hard: would we have noticed?
#
# An estimate near zero is worth little if the method always gives one. Keep the real stints, but
# simulate their excess wins with $\tau$ = 0, 0.5 and 1. Does `compute_profile` recover it? How
# often does the interval hold the truth (its coverage), and how often does it exclude zero (its
# **power**)?

# %% tags=["solution"]
rng = np.random.default_rng(1)
manager_index, manager_codes = pd.factorize(eligible_stints["manager"])


def simulate_estimate(tau):
    skill = tau * rng.standard_normal(len(manager_codes))
    noise = eligible_stints["sd_wins"] * rng.standard_normal(len(eligible_stints))
    excess_wins = skill[manager_index] * eligible_stints["games"] / 162 + noise
    summary = summarize_profile(compute_profile(eligible_stints.assign(excess_wins=excess_wins)))
    return {
        "True τ": tau,
        "Estimate": summary["estimate"],
        "Power": summary["low"] > 0,
        "Coverage": summary["low"] <= tau <= summary["high"],
    }


replicates = pd.DataFrame(simulate_estimate(tau) for tau in (0, 0.5, 1) for _ in range(20))
show_table(replicates.groupby("True τ").mean().reset_index())

# %% [markdown] tags=["solution"]
# Each row is the mean of 20 replicates. A standard deviation of one win would have been plain to
# see. Half a win would often have been missed, which is why the real interval still holds it. An
# estimate cannot be negative, so even with no skill at all it averages a little above zero.

# %% [markdown]
# ## What we learned
#
# - Given their teams' runs, managers' careers differ about as much as chance would make them.
# - Any lasting skill at turning runs into wins is small beside one season's luck, and no career is
#   long enough to show it reliably.
# - A biased model, and the firing of the unlucky, both make patterns that look like skill.
# - None of this says that managers do not matter. It says that this is not where to look.
#
# The next chapter lets you look up any team or manager.
#
# ## Further reading
#
# - [Spiegelhalter (2005)](#spiegelhalter2005) on funnel plots as an alternative to league tables.
# - [Efron and Morris (1975)](#efron1975) separate skill from luck in batting averages, by
#   [shrinkage](#shrinkage).
# - [Hardy and Thompson (1996)](#hardy1996) on profile likelihood for a random-effects model.
# - For economists' attempts to judge managers by runs and wins, the paper cites
#   [Horowitz (1994)](#horowitz1994a), [Scully (1994)](#scully1994) and
#   [Ruggiero and others (1997)](#ruggiero1997).
