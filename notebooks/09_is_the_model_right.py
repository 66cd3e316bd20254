# %% [markdown]
# # Is the model right?
#
# The paper finds it "interesting" that strong teams, such as the Red Sox and the Astros, come last
# in its Table 3, and weak ones, such as the Devil Rays, come near the top. Do good teams really
# waste their runs? Or does the model expect too much of them?
#
# The last three chapters asked whether a sampler is faithful to its model. This one asks whether
# the model is faithful to baseball. The field calls that **model checking**.

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import poisson

import condwins
from condwins import formulas
from condwins.inference.metrics import compute_log_loss, compute_metrics, compute_pit_histogram
from condwins.mlb import read_data
from condwins.models import dispersion
from condwins.notebook import glue, show_figure, show_markdown, show_source, show_table
from condwins.notebook.stored import ERAS, read_results, summarize_calibration
from condwins.paper import rank_teams
from condwins.report import style

style.use()

# %% [markdown]
# ## Three signs of trouble
#
# Analysing every season takes minutes, so the package [stores the results](../book/data.md). We
# begin with the paper's own model and seasons. A team's [excess wins](<#excess wins>) are the
# model's **residual**: actual wins less expected wins.

# %%
results = read_results("team").eval("differential = runs_scored - runs_allowed")


def select_teams(model, first_year, last_year):
    return results.query("model == @model and @first_year <= season <= @last_year")


paper_teams = select_teams("annis", 1998, 2004)
paper_metrics = compute_metrics(paper_teams)
james_rmse = np.sqrt(((paper_teams["wins"] - formulas.james(paper_teams)) ** 2).mean())

# %%
show_markdown(f"""
**It predicts worse than the formula it criticises.** Over these {len(paper_teams)} teams its root
mean square error (**RMSE**) is {paper_metrics["rmse"]:.2f} wins. James's formula has
{james_rmse:.2f}.

**Its residuals follow a team's quality.** The method holds each team's runs fixed. So if the model
is right, the **run differential**, runs scored less runs allowed, can tell us nothing more about
excess wins. It tells a great deal.
""")


# %% tags=["hide-input"]
def plot_residuals(ax, teams, colour):
    slope, intercept = np.polyfit(teams["differential"], teams["excess_wins"], 1)
    limits = teams["differential"].agg(["min", "max"])
    ax.axhline(0, color=style.MUTED, linewidth=1)
    ax.plot(teams["differential"], teams["excess_wins"], ".", color=colour, alpha=0.55, mew=0)
    ax.plot(limits, intercept + slope * limits, color=style.EXACT)
    ax.set_xlabel("Runs scored − allowed")
    return slope


fig, ax = plt.subplots()
slope = plot_residuals(ax, paper_teams, style.WRONG)
for team, label, marker in ("BOS", "Red Sox", "s"), ("TBA", "Devil Rays", "^"):
    rows = paper_teams[paper_teams["team"] == team]
    ax.plot(rows["differential"], rows["excess_wins"], marker, color=style.EXACT, label=label)
ax.set_ylabel("Excess wins, paper's model")
ax.legend(loc="upper right")
show_figure(
    "fig-bias",
    f"""The paper's model, 1998–2004. The line should be flat. Instead a team loses
    {-100 * slope:.1f} excess wins for every 100 runs of differential, and the correlation is
    {paper_metrics["correlation"]:.2f}.""",
    alt="""Excess wins fall as run differential rises. The Devil Rays' seasons lie at the upper left
    and the Red Sox's at the lower right.""",
)

# %% [markdown]
# **It is too sure of itself.** The percentile of a team's actual wins is its **probability integral
# transform** (PIT). Under a true model the PIT is uniform, so the middle 95% of a team's
# distribution holds its actual wins 95% of the time. The fraction that it does hold is the model's
# [coverage](#coverage). Wins are integers, so we spread each team evenly from the probability of
# fewer wins to that of no more, as [Czado, Gneiting and Held (2009)](#czado2009) do.

# %% tags=["hide-input"]
since_1921 = select_teams("annis", 1921, 2025)


def plot_pit_histogram(ax, teams, colour):
    edges = np.linspace(0, 1, 21)
    ax.bar(edges[:-1], 100 * compute_pit_histogram(teams, edges), 0.046, align="edge", color=colour)
    ax.axhline(5, color=style.EXACT, linestyle="--", linewidth=1.2)
    ax.set_xlabel("Percentile of actual wins")


fig, ax = plt.subplots(figsize=(style.WIDTH, 2.9))
plot_pit_histogram(ax, since_1921, style.WRONG)
ax.set_ylabel("Teams (%)")
show_figure(
    "fig-percentiles",
    f"""The PIT histogram of the paper's model on {len(since_1921):,} teams, 1921–2025. A true model
    would follow the dashed line. Here {1 - compute_metrics(since_1921)["coverage"]:.0%} of teams
    fall outside the 95% interval.""",
    alt="A histogram of percentiles, shaped like a U, with both end bars far above the rest.",
)

# %% [markdown]
# ## The cause
#
# The paper lets each run fall in any game with equal probability, which makes a team's score
# Poisson. But runs come in bunches: one hit can bring in four. Counts that vary more than a Poisson
# are **overdispersed**.

# %%
scores = read_data("scores").query("1998 <= season <= 2004").groupby("runs")["frequency"].sum()
mean = np.average(scores.index, weights=scores)
variance = np.average((scores.index - mean) ** 2, weights=scores)

# %% tags=["hide-input"]
runs = np.arange(17)
fig, ax = plt.subplots(figsize=(style.WIDTH, 2.9))
ax.bar(runs, 100 * scores[runs] / scores.sum(), color=style.OBSERVED, label="What happened")
ax.plot(runs, 100 * poisson.pmf(runs, mean), "o--", color=style.WRONG, label="Poisson, same mean")
ax.set(xlabel="One team's runs in one game", ylabel="Scores (%)", xticks=runs[::2])
ax.legend()
show_figure(
    "fig-scores",
    f"""Scores in 1998–2004 have a mean of {mean:.1f} and a variance of {variance:.1f}. A Poisson's
    variance equals its mean.""",
    alt="Bars of real scores are lower in the middle than the Poisson, and higher at both ends.",
)

# %% [markdown]
# When scores vary more, the better team loses more often, and more of its runs are spent on routs.
# The paper's model misses this, so it expects a run differential to buy more wins than it does.
# Good teams fall short of that, and bad teams beat it.
#
# ## The repair
#
# The [calibrated model](<#calibrated model>) gives a game's score $(u, v)$ the weight $0$ if
# $u = v$, and otherwise
#
# $$
# f(u) \, f(v) \times
# \begin{cases} c & |u - v| = 1 \\ 1 & |u - v| > 1. \end{cases}
# $$
#
# Here $f$ is a **negative binomial**, whose variance is $\mu + d \mu^2$ when its mean is $\mu$. We
# call $d$ the **dispersion**. The constant $c$ is a bonus for one-run games, which are common
# because extra innings usually end in one. A pair of teams has the weight of all the lists of
# scores that add up to its totals.
#
# The paper's idea survives. Give each team its own attack and defence, as factors $a^u b^u$ on a
# score of $u$, and they cancel: the totals are still
# [sufficient statistics](<#sufficient statistic>) for them. So does the mean of $f$. The sampler
# does not change either. It only looks up different weights.
#
# ### Estimating the dispersion
#
# The variance of all a league's scores, pooled, is the wrong guide. It counts the gap between good
# and bad teams as noise, and a windy day that lifts both scores too. What decides a game is the
# **margin of victory**, so we measure how it varies around the teams' strengths:
#
# 1. Set aside any game with a score far outside the league's range. A typing error should not
#    change the model for everyone. The game still counts in its two teams' totals.
# 2. Fit each mean score as attack × defence, by Poisson maximum likelihood
#    ([Maher, 1982](#maher1982)).
# 3. Find the **overdispersion** $\phi$ for which scores of variance $\mu + \phi \mu^2$ give the
#    margins of victory their residual variance. [Shrink](#shrinkage) it toward the major leagues'
#    mean, which matters only in a small league.
# 4. Find the **inequality** $s$: the standard deviation of the teams' true run differentials per
#    game, in units of the standard deviation of one margin.
#
# The dispersion is a fraction of $\phi$, and the fraction is smaller in an unequal league. That
# last term is empirical: we have no derivation of it.

# %%
show_source(dispersion.estimate_dispersion)

# %% [markdown]
# ## Fitting the constants
#
# Three constants remain: the share, its decay with inequality, and the bonus. They minimise the
# **log loss** over all major-league seasons: minus the log of the probability given to a team's
# actual wins, here by the normal approximation. It is a **proper scoring rule**
# ([Gneiting and Raftery, 2007](#gneiting2007)), so it punishes a wrong width as well as a wrong
# mean.
#
# A model flatters itself on seasons that it was fitted to. So we also use **cross-validation**:
# split the seasons into six eras, and score each with constants fitted to the other five. Here are
# three ways to estimate the dispersion, each fitted and scored like that.

# %%
fits = read_data("calibration")
held_out = fits.query("fitted_on == 'other eras' and loss == 'log_loss'")
FORM = "margins and inequality"


def summarize_eras(rows):
    by_era = {f"{a}–{b}": rows[rows["season"].between(a, b)] for a, b in ERAS}
    return pd.DataFrame({era: summarize_calibration(subset) for era, subset in by_era.items()}).T


by_form = held_out.groupby("form", sort=False)
forms = by_form.apply(summarize_calibration)
forms["worst_correlation"] = by_form.apply(
    lambda rows: max(summarize_eras(rows)["correlation"], key=abs)
)

# %% tags=["hide-input"]
headings = {"worst_correlation": "Worst bias", "rmse": "RMSE", "log_loss": "Log loss"}
display_table = (
    forms[list(headings)].rename(index=str.capitalize, columns=headings).rename_axis("From")
)
show_table(display_table, {"RMSE": 3, "Log loss": 3})
rmse_fit = fits.query("fitted_on == 'all eras' and loss == 'squared_error' and form == @FORM")

# %%
show_markdown(f"""
Here and below, **bias** is the correlation of excess wins with run differential, and the table
gives its worst era. Pooled scores cannot suit every era at once. Margins do most of the repair, and
inequality a little more. Fitted to all eras, the last form has a share of
{dispersion.DISPERSION_SHARE}, a decay of {dispersion.INEQUALITY_DECAY} and a bonus of
{dispersion.CLOSE_BONUS}. They are tuned for season wins, so do not read them as facts about single
games.

The loss matters. RMSE sees a distribution's mean and not its width, and a smaller share can offset
a smaller bonus with almost no change in the mean. Fitted by RMSE, the bonus runs to
{rmse_fit["close_bonus"].iloc[0]}, the end of the range tried, and coverage falls to
{summarize_calibration(rmse_fit)["normal_coverage"]:.1%}.
""")

# %% [markdown]
# > **No major-league season is an untouched test of this model.** Its form was chosen among about a
# > dozen by looking at every era, and cross-validation refits only the constants. The targets in
# > the next section were set after a model with the one-run bonus had already met them on exactly
# > those seasons.
#
# ## Modern seasons
#
# The yardstick is [Pythagenpat](#pythagenpat), a refinement of James's formula whose exponent is
# the runs per game, by both sides, to the power 0.287. It is credited to David Smyth and the
# analyst known as Patriot (the
# [Tangotiger wiki](#tangotiger) gives the formula). We ask for an RMSE no greater than its
# own, a bias within ±0.10, and coverage of 93–97%.

# %%
modern = {model: select_teams(model, 1998, 2025) for model in ("annis", "calibrated")}
annis_metrics, calibrated_metrics = map(compute_metrics, modern.values())
targets_met = [
    calibrated_metrics["rmse"] <= calibrated_metrics["pythagenpat"],
    abs(calibrated_metrics["correlation"]) <= 0.10,
    0.93 <= calibrated_metrics["coverage"] <= 0.97,
]

# %% tags=["hide-input"]
MODEL_STYLES = ("Paper's model", style.WRONG), ("Calibrated model", style.REPAIRED)


def plot_both_models(plot_panel, teams_by_model, y_label):
    _, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 2.7), sharey=True)
    for ax, teams, (title, colour) in zip(axes, teams_by_model.values(), MODEL_STYLES, strict=True):
        plot_panel(ax, teams, colour)
        ax.set_title(title)
    axes[0].set_ylabel(y_label)


plot_both_models(plot_residuals, modern, "Wins above expected")
show_figure(
    "fig-verdict",
    f"""The {len(modern["calibrated"])} teams of 1998–2025. The calibrated model's excess wins do
    not lean on a team's quality.""",
    alt="""Two scatter plots of excess wins against run differential. Under the paper's model the
    cloud slopes down. Under the calibrated model it is level.""",
)

# %% tags=["hide-input"]
plot_both_models(plot_pit_histogram, modern, "Teams (%)")
show_figure(
    "fig-flat-percentiles",
    "The same teams' PIT histograms. That of the calibrated model is close to flat.",
    alt="""Two histograms. Under the paper's model the percentiles pile up at both ends. Under the
    calibrated model they are level.""",
)

# %% [markdown]
# A formula gives no distribution, but it is easy to lend it one: put a normal band around it, with
# a variance proportional to the games played. We fit the band's width to the very teams that it is
# scored on, which favours the formula a little.


# %%
def add_pythagenpat_band(teams):
    expected_wins = formulas.pythagenpat(teams)
    variance_per_game = ((teams["wins"] - expected_wins) ** 2 / teams["games"]).mean()
    sd_wins = np.sqrt(variance_per_game * teams["games"])
    return teams.assign(expected_wins=expected_wins, sd_wins=sd_wins)


def score_predictions(teams):
    residuals = teams["wins"] - teams["expected_wins"]
    sd_wins = teams["sd_wins"]
    return {
        "RMSE": np.sqrt((residuals**2).mean()),
        "Bias": residuals.corr(teams["differential"]),
        "Coverage": (residuals.abs() <= 1.96 * sd_wins).mean(),
        "Log loss": compute_log_loss(residuals, sd_wins**2).mean(),
    }


# %% tags=["hide-input"]
def compare_methods(teams_by_model):
    methods = {
        "Calibrated": teams_by_model["calibrated"],
        "Formula": add_pythagenpat_band(teams_by_model["calibrated"]),
        "Paper": teams_by_model["annis"],
    }
    return pd.DataFrame({name: score_predictions(teams) for name, teams in methods.items()})


modern_scores = compare_methods(modern)
show_table(modern_scores, 3)

before_2020 = compute_metrics(select_teams("calibrated", 1998, 2019))
teams = modern["calibrated"].assign(formula_wins=formulas.pythagenpat)
next_season = teams.assign(season=teams["season"] - 1, next_rate=teams["wins"] / teams["games"])
teams = teams.merge(next_season[["season", "team", "next_rate"]])
forecasts = [
    (teams[column] / teams["games"]).corr(teams["next_rate"])
    for column in ("expected_wins", "formula_wins")
]
glue("scored-seasons", "1998–2025")
glue("scored-count", f"{len(modern['calibrated'])}")
glue("rmse-pythagenpat", f"{calibrated_metrics['pythagenpat']:.2f}")
glue("correlation-pythagenpat", f"{modern_scores['Formula']['Bias']:+z.2f}".replace("-", "−"))
for model, metrics in ("annis", annis_metrics), ("calibrated", calibrated_metrics):
    glue(f"rmse-{model}", f"{metrics['rmse']:.2f}")
    glue(f"correlation-{model}", f"{metrics['correlation']:+z.2f}".replace("-", "−"))
    glue(f"coverage-{model}", f"{metrics['coverage']:.1%}")

# %%
show_markdown(f"""
In the tables, coverage is of the mean ± 1.96 standard deviations. The calibrated model meets
{"all three" if all(targets_met) else f"only {sum(targets_met)} of the three"} targets. But the
formula with its band covers as well, and has almost the same log loss. The difference in
RMSE is {calibrated_metrics["difference"]:+.3f} wins, with a standard error of
{calibrated_metrics["difference_se"]:.3f}, and before 2020 it is {before_2020["difference"]:+.3f}
({before_2020["difference_se"]:.3f}). Nor do expected wins forecast better: their correlation with
the next season's record is {forecasts[0]:.2f}, and the formula's is {forecasts[1]:.2f}.

On a major-league schedule, then, the whole apparatus buys almost nothing over one line of
arithmetic, except a league whose wins add up. Every team meets much the same opposition, so there
is little for the schedule to tell.
""")

# %% [markdown]
# ## College seasons
#
# US college baseball is another matter. Hundreds of teams of very different strength play short
# schedules, each against a few of the others. Here are three seasons of Division I, for teams with
# at least 30 games. [The data page](../book/data.md) gives the source.

# %%
college_teams = read_data("college_results").query("games >= 30")
college_teams = college_teams.assign(
    differential=college_teams["runs_scored"] - college_teams["runs_allowed"],
    excess_wins=college_teams["wins"] - college_teams["expected_wins"],
)
college = dict(iter(college_teams.groupby("model")))

# %% tags=["hide-input"]
college_scores = compare_methods(college)
show_table(college_scores, 3)

# %% tags=["hide-input"]
plot_both_models(plot_residuals, college, "Wins above expected")
by_season = college["calibrated"].groupby("season")
show_figure(
    "fig-college",
    f"""The {len(college["calibrated"])} college teams of {by_season.ngroups} seasons.
    Constants from the major leagues remove the bias here too.""",
    alt="""Two scatter plots of college teams' excess wins against run differential. Under the
    paper's model the cloud slopes down. Under the calibrated model it is level.""",
)
college_rmse = college_scores.loc["RMSE"]
reductions = [
    1 - score_predictions(rows)["RMSE"] / score_predictions(add_pythagenpat_band(rows))["RMSE"]
    for _, rows in by_season
]
teams = college["calibrated"]
runs_per_game = (teams["runs_scored"] + teams["runs_allowed"]) / teams["games"]
refitted_rmse = min(
    np.sqrt(((teams["wins"] - formulas.james(teams, runs_per_game**power)) ** 2).mean())
    for power in np.linspace(0.2, 0.3, 101)
)

# %%
show_markdown(f"""
Here the method earns its cost. Its RMSE is
{1 - college_rmse["Calibrated"] / college_rmse["Formula"]:.0%} below the formula's, and in single
seasons from {min(reductions):.0%} to {max(reductions):.0%} below. The formula expects too much of
good teams, whose run differentials include routs of weak opponents. Refitting its power of 0.287 to
these very teams lowers its RMSE to {refitted_rmse:.2f}, which closes only part of the gap.

No constant was fitted to a college season. These three were looked at while the form was being
chosen, though, so they are a fairer test than the major leagues but not a perfect one.
""")
glue("college-rmse-calibrated", f"{college_rmse['Calibrated']:.2f}")
glue("college-rmse-pythagenpat", f"{college_rmse['Formula']:.2f}")

# %% [markdown]
# ## Earlier eras
#
# Here is the calibrated model in each era. "Gap" is its RMSE less Pythagenpat's, so below zero is
# better.

# %% tags=["hide-input"]
eras = pd.DataFrame(
    {f"{a}–{b}": compute_metrics(select_teams("calibrated", a, b)) for a, b in ERAS}
).T
all_eras = compute_metrics(select_teams("calibrated", 1871, 2025))


def show_eras(metrics):
    columns = {
        "Bias": metrics["correlation"],
        "Gap": metrics["rmse"] - eras["pythagenpat"],
        "Coverage": metrics["normal_coverage"],
        "RMSE": metrics["rmse"],
    }
    display_table = pd.DataFrame(columns).rename_axis("Era")
    show_table(display_table, {"Coverage": 3})


show_eras(eras)

# %% [markdown]
# And here is each era again, with constants fitted to the other five.

# %% tags=["hide-input"]
held_out_eras = summarize_eras(held_out.query("form == @FORM"))
show_eras(held_out_eras)
worst_era = eras["correlation"].abs().idxmax()

# %%
show_markdown(f"""
Over all seasons the RMSE is {all_eras["rmse"]:.3f}, or {forms["rmse"][FORM]:.3f} with each era held
out, against Pythagenpat's {all_eras["pythagenpat"]:.3f}. The weakest era is {worst_era}, the
low-scoring "dead-ball" years. There good teams still beat the model a little (a bias of
{eras["correlation"][worst_era]:+.2f}), and its intervals are too narrow: they cover
{eras["normal_coverage"][worst_era]:.1%} of teams, and
{held_out_eras["normal_coverage"][worst_era]:.2%} when the era is held out.
""")

# %% [markdown]
# ## Table 3 again
#
# The paper ranks the teams of each season by excess wins, and orders them by their average rank
# over 1998–2004. Here are its top and bottom five, and where the calibrated model puts them. The
# last column is a team's run differential in an average season.

# %% tags=["hide-input"]
study = {
    model: select_teams(model, 1998, 2004).set_index(["season", "team"])
    for model in ("annis", "calibrated")
}
paper_ranks, calibrated_ranks = (
    rank_teams(rows.assign(conditional=rows["excess_wins"]), "conditional")
    for rows in study.values()
)
by_team = study["annis"].groupby("team")
table_3 = pd.DataFrame(
    {
        "Team": by_team["team_name"].last(),
        "Paper": paper_ranks["rank_label"],
        "Calibrated": calibrated_ranks["rank_label"],
        "Runs": by_team["differential"].mean(),
    }
)


def select_extremes(ranks):
    ordered = table_3.loc[ranks["rank_sum"].sort_values(kind="stable").index].set_index("Team")
    return pd.concat([ordered.head(), ordered.tail()])


paper_extremes, calibrated_extremes = map(select_extremes, (paper_ranks, calibrated_ranks))
show_table(paper_extremes, 0)

# %% [markdown]
# And here are the calibrated model's own top and bottom five. An equals sign marks a tie, to within
# Monte Carlo error.

# %% tags=["hide-input"]
show_table(calibrated_extremes, 0)

by_james = study["annis"].assign(james=lambda rows: rows["wins"] - formulas.james(rows))
rankings = paper_ranks, calibrated_ranks, rank_teams(by_james, "james")
correlations = [-table_3["Runs"].corr(ranks["rank_sum"]) for ranks in rankings]
top_count, bottom_count = (
    paper_extremes.index[rank_slice].isin(calibrated_extremes.index[rank_slice]).sum()
    for rank_slice in (slice(5), slice(5, None))
)
rank_changes = table_3["Paper"].astype(str) + " to " + table_3["Calibrated"].astype(str)
red_sox = [rows.loc[2004, "BOS"] for rows in study.values()]

# %%
show_markdown(f"""
Little survives: {top_count} of the top five, and {bottom_count} of the bottom five. The Braves go
from rank {rank_changes["ATL"]}, the Yankees from {rank_changes["NYA"]}, and the Devil Rays from
{rank_changes["TBA"]}.

Under the paper's model, a high rank has a correlation of {correlations[0]:.2f} with run
differential. The new table leans the other way, at {correlations[1]:+.2f}, where James's formula
has {correlations[2]:+.2f}. In these seven seasons the strong teams won a little more than the
calibrated model expects (a bias of
{compute_metrics(select_teams("calibrated", 1998, 2004))["correlation"]:+.2f}), and averaging ranks
magnifies that. Over 1998–2025 they did not. The new table is no ranking of merit either.

The paper suggests that the 2004 Red Sox won "despite" their manager, since its model expects
{red_sox[0]["expected_wins"]:.1f} wins and they had {red_sox[0]["wins"]}. The calibrated model
expects {red_sox[1]["expected_wins"]:.1f}.
""")

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise", "ex-differential"]
# ### Easy: what a run differential buys
#
# A team outscores an opponent 60–40 in ten games. How many of them does each model expect it to
# win, and how likely is it to win all ten? Use `win_distribution` on the models that
# `condwins.score_model` gives for 2004.

# %% tags=["solution"]
season = condwins.load_season(2004)
pmfs = pd.DataFrame(
    {name: condwins.score_model(name, season).win_distribution(10, 60, 40) for name in modern}
)
show_table(pd.DataFrame({"Expected wins": pmfs.index @ pmfs, "All ten": pmfs.loc[10]}), 3)

# %% [markdown] tags=["solution"]
# The paper's model spreads the lead of 20 runs evenly, so it buys more wins. Over all of a good
# team's opponents, that gap grows into the slope of [the first figure](#fig-bias).

# %% [markdown] tags=["exercise", "ex-share"]
# ### Medium: why not all of the overdispersion?
#
# The obvious repair is a negative binomial with the overdispersion of all the league's scores, and
# no bonus. `season.scores[r]` counts the scores of `r` runs. Find $\phi$ for 1993 from their mean
# and variance, and analyse that season with `condwins.ScoreModel("pooled", share * phi)` for shares
# of 0, 0.5 and 1. How does the slope of excess wins on run differential change? Why is 1 too much?

# %% tags=["solution"]
season = condwins.load_season(1993)
pooled_scores = np.arange(len(season.scores)).repeat(season.scores)
phi = (pooled_scores.var() - pooled_scores.mean()) / pooled_scores.mean() ** 2
slopes = {}
for share in 0, 0.5, 1:
    table = condwins.analyze(season, condwins.ScoreModel("pooled", share * phi)).table
    differential = table["runs_scored"] - table["runs_allowed"]
    slopes[share] = 100 * np.polyfit(differential, table["excess_wins"], 1)[0]
show_table(pd.DataFrame({"Share": slopes.keys(), "Wins per 100 runs": slopes.values()}), 1)

# %% [markdown] tags=["solution"]
# The slope changes sign: with all of the pooled overdispersion, the model flatters good teams. Some
# of that variance does not decide games, since it lifts both scores together, and some is the
# difference between teams, which their totals already hold. One season gives a noisy slope, which
# is why the fit uses many.

# %% [markdown]
# ## What we learned
#
# - A correct sampler can give wrong answers. Convergence says nothing about the model.
# - The paper's Poisson scores make a run differential worth too much, so it calls good teams badly
#   managed and bad teams well managed. Much of its Table 3 is that bias.
# - Overdispersion, measured from margins, and a bonus for close games remove nearly all of the
#   bias. The calibrated model is the package's default.
# - In the major leagues, a formula with a normal band does as well. The gain is on unequal
#   schedules.
# - Judge a distribution by a proper scoring rule, against a simple baseline, and say which data
#   shaped the model.
#
# With a yardstick that no longer leans, we can ask the question in the paper's title.
#
# ## Further reading
#
# - [Czado, Gneiting and Held (2009)](#czado2009) on PIT histograms and scoring rules for counts,
#   and [Gneiting and Raftery (2007)](#gneiting2007) on proper scoring rules in general.
# - [Maher (1982)](#maher1982) gives football teams an attack and a defence.
#   [Dixon and Coles (1997)](#dixon1997) reweight a few of that model's scores, as our bonus does.
# - [Miller (2007)](#miller2007) derives James's formula from a model of scores.
