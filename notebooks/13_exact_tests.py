# %% [markdown]
# # Exact conditional tests
#
# Could the paper's model have produced this season at all?
#
# So far we have used the chain to take averages. Its other classical use is to test a hypothesis:
# draw the tables that the model could have given, and see whether the real one looks like them.
# This chapter shows why holding the margins fixed makes such a test exact, and how to keep it exact
# with only a few draws, even from a chain that mixes badly.

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import softmax
from scipy.stats import chi2, poisson

import condwins
from condwins.mlb import read_data
from condwins.notebook import show_figure, show_markdown, show_table
from condwins.report import style
from condwins.teaching.leagues import tiny_games

style.use()

# %% [markdown]
# ## Conditioning removes the unknowns
#
# In the paper's model, the runs $x_{ij}$ of team $i$ against team $j$ in $g_{ij}$ games are
# independent Poisson counts with means $g_{ij} \alpha_i \beta_j$. Each team has an attack $\alpha$
# and a defence $\beta$, and no team has a special hold over another. For a
# [contingency table](<#contingency table>) with structural zeros this is the
# [quasi-independence model](<#quasi-independence model>), and it is our **null hypothesis**.
#
# To test it we need the distribution of the data, but that depends on the strengths, which we do
# not know and are not asking about. They are **nuisance parameters**. Write out the probability of
# a table whose row totals are $r_i$ and whose column totals are $c_j$:
#
# $$
# \Pr(x) \;\propto\; \prod_i \alpha_i^{r_i} \prod_j \beta_j^{c_j}
# \times \prod_{ij} \frac{g_{ij}^{x_{ij}}}{x_{ij}!}.
# $$
#
# The strengths meet the data only through the margins, which makes the margins
# [sufficient statistics](<#sufficient statistic>). On the [fiber](#fiber), the set of tables with
# the observed margins, the first two products are constant. What remains is the weight that we have
# used since chapter 2. Try it on that chapter's league, with any strengths you like.

# %% tags=["slide-sufficiency"]
league = condwins.Season.from_games(tiny_games())
exact = condwins.enumerate_tables(league, model="annis")

rng = np.random.default_rng(13)
attack, defence = rng.uniform(0.2, 5, size=(2, len(league.teams)))
means = league.cell_games * attack[league.scorer] * defence[league.opponent]
conditional = softmax(poisson.logpmf(exact.runs, means).sum(axis=1))
assert np.allclose(conditional, exact.probability)

# %% [markdown]
# As always, we keep only the fiber's feasible tables. That is one more condition which does not
# involve the strengths.
#
# ## An exact p-value
#
# Now choose a **test statistic**, a number that is large when a table fits badly. Pearson's
# compares each cell with its fitted mean $m$, which depends only on the margins:
#
# $$
# X^2 = \sum_{ij} \frac{(x_{ij} - m_{ij})^2}{m_{ij}}.
# $$
#
# The **p-value** is the probability of a table at least as extreme as the real one. Computed on the
# fiber, it needs no estimate of the strengths and no large-sample approximation. This is an
# [exact conditional test](<#exact conditional test>). For a 2 × 2 table it is Fisher's exact test.


# %%
def compute_pearson(season, runs):
    """Return X² for tables of shape (..., cell), rounded so that equal values compare as equal."""
    means = condwins.ScheduleGraph(season).cell_means
    return ((runs - means) ** 2 / means).sum(axis=-1).round(8)


statistics = compute_pearson(league, exact.runs)
observed_statistic = compute_pearson(league, league.runs.ravel())
exact_p = exact.probability[statistics >= observed_statistic].sum()

# %% tags=["hide-input"]
free_count = len(condwins.ScheduleGraph(league).cycle_basis)
values = np.unique(statistics)
tails = (statistics >= values[:, None]) @ exact.probability
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.2))
ax.step(values, tails, color=style.EXACT, label="Exact")
grid = np.linspace(0, 12, 200)
ax.plot(grid, chi2.sf(grid, free_count), "--", color=style.WRONG, label="Chi-squared approximation")
ax.plot(observed_statistic, exact_p, "o", color=style.OBSERVED, markersize=9, label="Real table")
ax.set(xlabel="Pearson's $X^2$", ylabel="Probability of this or more", xlim=(0, 12), ylim=(0, 1.02))
ax.legend()
show_figure(
    "fig-exact-p-value",
    f"""The p-value of each of the league's {len(exact)} tables. The textbook approximation has one
    degree of freedom for each free cell, here {free_count}.""",
    alt="A descending staircase lies near a smooth dashed curve. A dot marks a point high on it.",
)

# %%
show_markdown(f"""
The real table has $X^2$ = {observed_statistic:.2f} and an exact p-value of {exact_p:.3f}, so it is
an ordinary one. The chi-squared approximation says {chi2.sf(observed_statistic, free_count):.3f}.
It improves as the counts grow, but it serves only a few statistics, under this one model. The exact
test serves any. The paper's [percentile](#percentile) is a p-value of the same kind, with a team's
wins as the statistic.
""")

# %% [markdown]
# ## A Monte Carlo p-value
#
# When the fiber is too large to list, draw $n$ tables from it. If $b$ of them are at least as
# extreme as the real one, the [Monte Carlo p-value](<#Monte Carlo p-value>) is
#
# $$
# p = \frac{b + 1}{n + 1}.
# $$
#
# The ones count the real table among the draws. Under the null hypothesis, it and $n$ independent
# draws are [exchangeable](#exchangeable): their joint distribution is the same in any order. So it
# is as likely to have one rank as another, and $\Pr(p \le \alpha) \le \alpha$ at every level
# $\alpha$. A p-value with that property is **valid**. This one is valid for any $n$, however small.


# %%
def compute_p_value(observed, simulated):
    """Return the Monte Carlo p-value. The first axis of `simulated` is over draws."""
    return (1 + (simulated >= observed).sum(axis=0)) / (1 + len(simulated))


estimates = {
    count: compute_p_value(observed_statistic, rng.choice(statistics, count, p=exact.probability))
    for count in (19, 999, 99_999)
}
show_table(pd.DataFrame({"p-value": estimates, "exact": exact_p}).rename_axis("draws"), 3)

# %% [markdown]
# ## A chain's draws are not exchangeable
#
# We have no independent draws for a real season, only a chain. It seems natural to start it at the
# real table and use its next 99 states. To see what goes wrong, take
# [chapter 8](08_how_long_to_run.ipynb)'s real league of three, whose tables lie in one long row,
# and a slow Metropolis chain that moves one table at a time.

# %%
teams = ["BAL", "BOS", "NYA"]
meetings = read_data("meetings").query("season == 2004 and team in @teams and opponent in @teams")
scores = condwins.load_season(2004).scores
three_team_season = condwins.Season.from_meetings(meetings, scores, "three teams")
fiber = condwins.enumerate_tables(three_team_season, model="annis")
order = np.argsort(fiber.runs[:, 0])
target = fiber.probability[order]
fiber_statistics = compute_pearson(three_team_season, fiber.runs[order])
padded_target = np.append(target, 0)  # The indices −1 and len(target) both select the 0.


def run_chains(starts, step_count, rng):
    """Return the paths of independent chains, of shape (step, *starts.shape)."""
    path = [np.asarray(starts)]
    for _ in range(step_count):
        states = path[-1]
        proposal = states + 2 * rng.integers(2, size=states.shape) - 1
        is_accepted = rng.random(states.shape) * padded_target[states] < padded_target[proposal]
        path.append(np.where(is_accepted, proposal, states))
    return np.array(path[1:])


# %% [markdown]
# Under the null hypothesis the real table is itself a draw from the target, so each state of the
# chain is too, and no burn-in is needed. But the real table is at one *end* of the path, and a
# random walk's end is its most extreme point far more often than its middle is.
#
# [Besag and Clifford (1989)](#besag1989) restore the symmetry. From the real table, run the chain
# $k$ steps *backwards* in time, to a table called the hub. From the hub, run $n$ independent chains
# $k$ steps forwards. A stationary path is equally well generated from either end, so we could have
# drawn the hub first, and the real table as one more forward run. All $n + 1$ are then independent
# given the hub, and so exchangeable. This is the
# [Besag–Clifford construction](<#Besag–Clifford construction>). A [reversible](#reversible) chain
# is its own reversal, so here both directions use the same code.


# %% tags=["slide-besag-clifford"]
def sample_exchangeable(observed, draw_count, step_count, rng):
    """Return draws that are exchangeable with `observed`, of shape (draw, *observed.shape)."""
    hub = run_chains(observed, step_count, rng)[-1]
    return run_chains(np.array([hub] * draw_count), step_count, rng)[-1]


# %% tags=["hide-input"]
is_observed = (fiber.runs[order] == three_team_season.runs.ravel()).all(axis=1)
observed_index = np.flatnonzero(is_observed)[0]
cell_values = fiber.runs[order, 0]
backward = np.append(observed_index, run_chains(observed_index, 40, rng))[::-1]
forward = np.vstack([[backward[0]] * 9, run_chains([backward[0]] * 9, 40, rng)])
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.2))
ax.plot(cell_values[forward], color=style.CHAIN, linewidth=0.9, alpha=0.6)
ax.plot([40] * 9, cell_values[forward[-1]], "o", color=style.CHAIN, label="Draws")
ax.plot(cell_values[backward], color=style.OBSERVED, linewidth=2.5)
ax.plot(40, cell_values[observed_index], "s", color=style.OBSERVED, ms=9, label="Real table")
ax.plot(0, cell_values[backward[0]], "D", color=style.EXACT, markersize=8, label="Hub")
ax.set(xlabel="Steps from the hub", ylabel="Baltimore's runs against Boston")
ax.locator_params(axis="y", integer=True)
fig.legend(loc="outside upper center", ncols=3)
show_figure(
    "fig-besag-clifford",
    """The thick path was generated from right to left, and the thin ones from left to right. If the
    null hypothesis holds, nothing but the colour tells them apart.""",
    alt="Ten jagged paths spread from one point on the left. One ends at the real table.",
)

# %% [markdown]
# A test of a test is to give it data for which the null hypothesis is true. Draw 4,000 "real"
# tables from the target, and compute a p-value for each in three ways, always from 99 draws. A slow
# chain often repeats a table, so we break ties at random. A valid test then has exactly its level.


# %%
def compute_fiber_p_values(observed, draws):
    """Return p-values for indices into `target`, with ties broken at random."""
    jittered = [fiber_statistics[x] + 1e-9 * rng.random(x.shape) for x in (observed, draws)]
    return compute_p_value(*jittered)


null_tables = rng.choice(len(target), 4_000, p=target)
methods = {
    "Independent draws": rng.choice(len(target), (99, len(null_tables)), p=target),
    "The next 99 states": run_chains(null_tables, 99, rng),
    "Besag–Clifford": sample_exchangeable(null_tables, 99, 20, rng),
}
null_p_values = {
    name: compute_fiber_p_values(null_tables, draws) for name, draws in methods.items()
}

# %% tags=["hide-input"]
levels = np.arange(1, 21) / 100
false_positive_rates = pd.DataFrame(
    {name: (p <= levels[:, None]).mean(axis=1) for name, p in null_p_values.items()}, levels
)
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.5))
ax.plot([0, 0.2], [0, 0.2], color=style.EXACT, linewidth=1.2, label="Exact level")
line_styles = (style.REPAIRED, "^"), (style.WRONG, "x"), (style.CHAIN, "o")
for name, (colour, marker) in zip(methods, line_styles, strict=True):
    ax.plot(false_positive_rates[name], marker=marker, color=colour, linewidth=1, label=name)
ax.set(xlabel="Level of the test", ylabel="True hypotheses rejected", xticks=np.arange(5) / 20)
ax.legend()
show_figure(
    "fig-test-validity",
    """How often each method rejects a true null hypothesis. A valid test follows the diagonal,
    apart from the noise of the simulation.""",
    alt="Two rising curves lie along a diagonal. That of the next 99 states lies above it.",
)

# %%
show_markdown(f"""
At the 5% level, the next 99 states reject
{false_positive_rates.loc[0.05, "The next 99 states"]:.1%} of true hypotheses, and Besag–Clifford
{false_positive_rates.loc[0.05, "Besag–Clifford"]:.1%}. Its 20 steps are far too few for this chain
to mix, and the argument never asked it to mix, or even to be irreducible. Slow mixing costs only
[power](#ex-test-power), the probability of rejecting a false hypothesis.
""")

# %% [markdown]
# ## A real season
#
# The paper's Gibbs sweep is a [systematic scan](<#systematic scan>), which is not reversible. But
# each of its steps is, so its reversal is the same steps in the opposite order.


# %% tags=["slide-season-test"]
def sample_season_exchangeable(season, model, draw_count=99, sweep_count=10):
    """Return tables that are exchangeable with the season's, of shape (draw, cell)."""
    cycles = condwins.ScheduleGraph(season).cycle_basis
    options = {"draws": 1, "warm_up": sweep_count - 1}
    backward = condwins.GibbsKernel(cycles[::-1])
    forward = condwins.GibbsKernel(cycles)
    hub = condwins.sample(season, model, method=backward, chains=1, seed=1, **options).runs[0, 0]
    return condwins.sample(
        season, model, method=forward, chains=draw_count, start=hub, seed=2, **options
    ).runs[:, 0]


season = condwins.load_season(2004)
tables = {model: sample_season_exchangeable(season, model) for model in ("annis", "calibrated")}

# %% tags=["hide-input"]
season_statistic = compute_pearson(season, season.runs.ravel())
simulated = {model: compute_pearson(season, draws) for model, draws in tables.items()}
p_values = {model: compute_p_value(season_statistic, x) for model, x in simulated.items()}
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.1))
bins = np.arange(400, 1_201, 20)
ax.hist(simulated["annis"], bins, color=style.CHAIN, label="The paper's model")
bar_style = {"color": style.REPAIRED, "hatch": "//", "edgecolor": "white"}
ax.hist(simulated["calibrated"], bins, label="Calibrated model", **bar_style)
ax.axvline(season_statistic, color=style.OBSERVED, linewidth=3, label="2004")
ax.set(xlabel="Pearson's $X^2$", ylabel="Draws")
fig.legend(loc="outside upper center", ncols=3)
show_figure(
    "fig-season-test",
    "The real table of 2004 among 99 exchangeable draws from each of two models.",
    alt="Two histograms and a vertical line. That of the paper's model is far left of the line.",
)

# %%
season_free_count = len(condwins.ScheduleGraph(season).cycle_basis)

# %%
show_markdown(f"""
The real table has $X^2$ = {season_statistic:,.0f}. Under the paper's model the largest of the draws
is {simulated["annis"].max():.0f}, and $p$ = {p_values["annis"]:.2f}, the smallest that 99 draws can
give. The model is rejected. The cells vary {season_statistic / season_free_count:.1f} times as much
as Poisson counts would, which is called **overdispersion**.

The [calibrated model](<#calibrated model>) allows for that, and gives $p$ =
{p_values["calibrated"]:.2f}. This second test is not quite exact, because the model's dispersion is
estimated from the same season.
""")

# %% [markdown]
# A p-value at its floor does not say how large the misfit is. For that, measure the real table's
# distance from the mean of the draws, in their standard deviations. A plain chain will do, since we
# claim no exact level. Here are all the paper's seasons.


# %% tags=["hide-input"]
def compute_z_score(year, model):
    season = condwins.load_season(year)
    draws = condwins.sample(season, model, method="gibbs", draws=100, chains=1, warm_up=20)
    simulated = compute_pearson(season, draws.runs[0])
    return (compute_pearson(season, season.runs.ravel()) - simulated.mean()) / simulated.std()


z_scores = pd.DataFrame(
    {model: {year: compute_z_score(year, model) for year in range(1998, 2005)} for model in tables}
)
show_table(z_scores.rename_axis("season"), 0)

# %%
show_markdown(f"""
The paper's model is {z_scores["annis"].min():.0f} to {z_scores["annis"].max():.0f} standard
deviations out, and the calibrated one {z_scores["calibrated"].min():z.0f} to
{z_scores["calibrated"].max():z.0f}. The second is much closer, and we should not expect it to pass:
its constants were chosen to predict wins, not cells, and a season has enough games to expose a
small fault. A test says that a model is wrong. Whether it is wrong in a way that matters is the
question of [chapter 9](09_is_the_model_right.ipynb).
""")

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise", "ex-plus-one"]
# ### Easy: why add one?
#
# Someone reports $b / n$ from $n = 20$ independent draws, and rejects when it is at most 0.05.
# Assuming no ties, how often is a true null hypothesis rejected? How often at a level of 0.001?

# %% [markdown] tags=["solution"]
# By exchangeability, $b$ is equally likely to be any of 0, 1, …, $n$.

# %% tags=["solution"]
counts = np.arange(21)
rates = {
    level: {"b / n": np.mean(counts / 20 <= level), "plus one": np.mean((counts + 1) / 21 <= level)}
    for level in (0.05, 0.001)
}
show_table(pd.DataFrame(rates).T.rename(index=str).rename_axis("level"), 3)

# %% [markdown] tags=["exercise", "ex-test-power"]
# ### Medium: what slow mixing costs
#
# Make the null hypothesis false for the league of three: draw 500 tables with probabilities
# proportional to `target ** 0.25`, which doubles the standard deviation. How often does
# Besag–Clifford reject at the 5% level, with $k$ = 1, 10, 100 and 300? Compare with the exact test.

# %% tags=["solution"]
alternative = target**0.25 / (target**0.25).sum()
alternative_tables = rng.choice(len(target), 500, p=alternative)
power = {}
for step_count in 1, 10, 100, 300:
    draws = sample_exchangeable(alternative_tables, 99, step_count, rng)
    power[f"k = {step_count}"] = np.mean(compute_fiber_p_values(alternative_tables, draws) <= 0.05)
exact_p_values = (fiber_statistics >= fiber_statistics[:, None]) @ target
power["Exact test"] = alternative @ (exact_p_values <= 0.05)
show_table(pd.Series(power).to_frame("power"))

# %% [markdown] tags=["solution"]
# After a few steps the hub and all the draws are still beside the real table, so it cannot stand
# out. The test is valid and nearly useless. Its power approaches the exact test's once $k$ is about
# the chain's [relaxation time](<#relaxation time>).

# %% [markdown] tags=["exercise", "ex-other-statistic"]
# ### Medium: another statistic
#
# The two cells of a pair come from the same games, in the same parks and weather. If that matters,
# their residuals $(x - m) / \sqrt m$ will be correlated. Test it for 2004 with the draws in
# `tables`. Cells `2p` and `2p + 1` belong to pair `p`. Why must you choose a statistic before you
# look at the data?


# %% tags=["solution"]
def compute_pair_correlation(runs):
    means = condwins.ScheduleGraph(season).cell_means
    residuals = (runs - means) / np.sqrt(means)
    return 2 * (residuals[..., 0::2] * residuals[..., 1::2]).sum(-1) / (residuals**2).sum(-1)


correlation = compute_pair_correlation(season.runs.ravel())
results = {
    model: {
        "observed": correlation,
        "mean of draws": compute_pair_correlation(draws).mean(),
        "p-value": compute_p_value(correlation, compute_pair_correlation(draws)),
    }
    for model, draws in tables.items()
}
show_table(pd.DataFrame(results).T)

# %% [markdown] tags=["solution"]
# No new theory was needed, and no new draws. But the proof of validity treats all the tables alike.
# A statistic picked because it makes the real table look odd does not, and among twenty statistics
# one will usually be significant at 5%.

# %% [markdown] tags=["exercise", "ex-serial-test"]
# ### Hard: one path instead of many
#
# Besag and Clifford give a second construction. Choose a position $j$ uniformly from 0 to $n$. From
# the real table run $j$ steps backwards and $n - j$ forwards, and use those $n$ states as the
# draws. They are not exchangeable. Prove that the p-value is valid all the same, and check it on
# `null_tables`.

# %% [markdown] tags=["solution"]
# Under the null hypothesis the $n + 1$ states form a stationary path, whatever $j$ is. So the path
# is independent of $j$: we could have drawn it first, and then called a uniformly chosen state the
# real one. Its rank in the path is then uniform, apart from ties. Using the next 99 states is the
# same procedure with $j$ fixed at 0, and that alone is what broke it.

# %% tags=["solution"]
positions = rng.integers(100, size=len(null_tables))
past = run_chains(null_tables, 99, rng)
future = run_chains(null_tables, 99, rng)
draws = np.where(np.arange(99)[:, None] < positions, past, future[::-1])
serial_p_values = compute_fiber_p_values(null_tables, draws)
rates = {f"{level:.0%}": np.mean(serial_p_values <= level) for level in (0.01, 0.05, 0.2)}
show_table(pd.Series(rates).rename_axis("level").to_frame("rejected"), 3)

# %% [markdown]
# ## What we learned
#
# - Conditioning on sufficient statistics removes nuisance parameters, and leaves a known
#   distribution on the fiber.
# - A Monte Carlo p-value counts the real table among the draws. Its validity comes from
#   exchangeability, not from their number.
# - Consecutive states of a chain are not exchangeable. Running backwards to a hub makes draws that
#   are, and slow mixing then costs power and never validity.
# - Real seasons are far more variable than the paper's model allows.
#
# A test has power only over the tables that the chain can reach.
# [The next chapter](14_markov_bases.ipynb) asks which moves reach them all.
#
# ## Further reading
#
# - [Agresti (1992)](#agresti1992) surveys exact tests for contingency tables.
# - [Besag and Clifford (1989)](#besag1989) give both constructions for Markov chains.
# - [Phipson and Smyth (2010)](#phipson2010) explain why a Monte Carlo p-value should never be zero.
# - [Diaconis and Sturmfels (1998)](#diaconis1998) sample the fibers of general log-linear models.
