# %% [markdown]
# # How long to run
#
# The sampler is right. How many draws are enough?
#
# A correct chain can still mislead in two ways. Its first draws remember where it started, and its
# later ones resemble their neighbours, so they say less than their number suggests. This chapter
# measures both effects, learns to put an honest error bar on an answer, and then makes that bar
# shorter.

# %% tags=["hide-input"]
from functools import partial
from math import exp, inf, log
from textwrap import fill

import arviz as az
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import norm
from scipy.stats import t as student_t

import condwins
from condwins.finite import (
    build_metropolis_matrix,
    compute_stationary_distribution,
    compute_total_variation,
)
from condwins.inference.stopping import find_convergence_failure
from condwins.mlb import read_data
from condwins.notebook import show_figure, show_markdown, show_source, show_table
from condwins.notebook.player import play_kernel
from condwins.report import style

style.use()
plt.rcParams["savefig.dpi"] = 125  # This many figures would otherwise take the page past 2 MB.
CHAIN_COLOURS = [style.CHAIN, style.OBSERVED, style.REPAIRED, style.PAPER]
LINE_STYLES = ["-", "--", "-.", ":"]

# %% [markdown]
# ## A real league of three
#
# Take the 2004 games among Baltimore, Boston and the New York Yankees. Three teams have just one
# cycle, so the tables again lie in a row, but now the row is long. We name each table by $x$,
# Boston's runs against New York, and first estimate the mean of $x$.

# %%
full_season = condwins.load_season(2004)
teams = ["BAL", "BOS", "NYA"]
meetings = read_data("meetings").query("season == 2004 and team in @teams and opponent in @teams")
season = condwins.Season.from_meetings(meetings, full_season.scores, "three teams")
exact = condwins.enumerate_tables(season, model="annis")

CELL = season.cells.index(("BOS", "NYA"))
order = np.argsort(exact.runs[:, CELL])
tables = exact.runs[order]
target = exact.probability[order]
x = tables[:, CELL]
mean = target @ x
sd = np.sqrt(target @ (x - mean) ** 2)

# %%
show_markdown(f"""
There are {len(x)} tables, with $x$ from {x.min()} to {x.max()}. The real one has $x$ =
{season.runs.ravel()[CELL]}. The exact mean is {mean:.2f} and the standard deviation {sd:.2f}, so
nearly all of the row is very unlikely.

Here is **random-walk Metropolis**, which proposes any step of up to `width` runs either way. The
acceptance test has a function of its own, since this chapter's other kernels need it too.
""")

# %% tags=["slide-random-walk"]
CYCLE = tables[1] - tables[0]
log_weights = dict(zip(x.tolist(), np.log(target).tolist(), strict=True))


def accept_or_reject(runs, proposal, rng, hastings_ratio=1):
    log_ratio = log_weights.get(proposal[CELL], -inf) - log_weights[runs[CELL]]
    return proposal if rng.random() < exp(min(0, log_ratio + log(hastings_ratio))) else runs


def take_random_walk_step(runs, rng, width):
    step = (1 + int(rng.random() * width)) * (1 if rng.random() < 0.5 else -1)
    return accept_or_reject(runs, runs + step * CYCLE, rng)


# %% [markdown]
# `sample_random_walk` runs four chains of it. Its exact transition matrix, as in
# [chapter 6](06_chain_you_can_see.ipynb), will give the black lines.


# %%
def sample_random_walk(width, **options):
    step = partial(take_random_walk_step, width=width)
    return condwins.sample(season, "annis", method=step, **options)


def build_random_walk_matrix(width):
    distances = abs(x - x[:, None])
    return build_metropolis_matrix(((distances > 0) & (distances <= width)) / (2 * width), target)


# %% [markdown]
# ## Burn-in
#
# Start four chains far apart, with steps of one run. How many of their first draws would you
# discard?

# %%
start_indices = np.linspace(0, len(x) - 1, 4).astype(int)
dispersed = sample_random_walk(1, start=tables[start_indices], draws=8_000).runs[..., CELL]

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 2.9))
for values, colour in zip(dispersed, CHAIN_COLOURS, strict=True):
    ax.plot(values[:700], color=colour, linewidth=1)
ax.set(xlabel="Draw", ylabel="$x$")
show_figure(
    "fig-four-starts",
    "The first draws of four chains.",
    alt="Four traces start far apart, run towards each other, and then wander in one narrow band.",
)

# %%
WARM_UP = 500
unit_walk = build_random_walk_matrix(1)

# %% tags=["remove-input"]
fig, (top, bottom) = plt.subplots(2, figsize=(style.WIDTH, 5))
step_counts = []
for index, colour, line_style in zip(start_indices, CHAIN_COLOURS, LINE_STYLES, strict=True):
    distribution = np.eye(len(x))[index]
    distances = []
    for _ in range(700):
        distances.append(compute_total_variation(distribution, target))
        distribution = distribution @ unit_walk
    step_counts.append(np.argmax(np.array(distances) <= 0.01))
    top.plot(distances, line_style, color=colour, label=f"From {x[index]}")
top.set(xlabel="Draw", ylabel="Total variation", title="Exact distance from the target")
top.legend()
draw_counts = np.arange(1, dispersed.shape[1] + 1)
lowest_chain = dispersed[0]
bottom.plot(draw_counts, lowest_chain.cumsum() / draw_counts, color=style.WRONG, label="Every draw")
later_means = lowest_chain[WARM_UP:].cumsum() / draw_counts[:-WARM_UP]
label = f"First {WARM_UP} discarded"
bottom.plot(draw_counts[WARM_UP:], later_means, "-.", color=style.CHAIN, label=label)
bottom.axhline(mean, color=style.EXACT, linestyle="--", linewidth=1.2, label="Exact")
bottom.set(xlabel="Draw", ylabel="Mean so far", title="The lowest chain")
bottom.set(ylim=(mean - 5 * sd, mean + 2 * sd))
bottom.legend(loc="lower right")
show_figure(
    "fig-burn-in",
    f"""From the worst start, the distance needs {max(step_counts)} steps to
    fall to 0.01. An average that includes the journey is dragged down long after it.""",
    alt="""Above, four curves fall from one to zero within a few hundred draws. Below, the running
    mean of all draws creeps up towards the exact line, and that of the later draws is near it.""",
)

# %% [markdown]
# The journey is called [burn-in](#burn-in), or warm-up, and the cure is to discard it. Can we skip
# it, by starting at the real table? If the model were right, that table would itself be a draw from
# the target. But a model is never quite right. Here is the paper's Gibbs sampler on the whole of
# 2004, with each table's log weight measured against that of typical draws.

# %%
SWEEP_COUNT = 12
typical_draws = {}
standard_scores = {}
for model in "annis", "calibrated":
    typical = condwins.sample(full_season, model, draws=500)
    typical_draws[model] = typical
    gibbs = condwins.sample(full_season, model, method="gibbs", draws=SWEEP_COUNT, warm_up=0)
    observed_log_weight = typical.target.compute_log_weights(full_season.runs.ravel())
    trace = np.insert(gibbs.log_weight(), 0, observed_log_weight, axis=1)
    standard_scores[model] = (trace - typical.log_weight().mean()) / typical.log_weight().std()

# %% tags=["remove-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 3))
ax.axhspan(-2, 2, color=style.MUTED, alpha=0.25, linewidth=0)
for model, label, colour, marker in (
    ("annis", "The paper's model", style.CHAIN, "o"),
    ("calibrated", "Calibrated model", style.REPAIRED, "^"),
):
    lines = ax.plot(standard_scores[model].T, color=colour, marker=marker, ms=4, linewidth=1)
    lines[0].set_label(label)
ax.set(xlabel="Sweeps from the real table", ylabel="Log weight, in\nstandard deviations")
ax.legend(loc="lower right")
show_figure(
    "fig-real-start",
    """Four chains under each model, all from the real table of 2004. The grey band is two standard
    deviations either side of the target's mean log weight.""",
    alt="""The chains of the paper's model start far below a grey band, and climb into it in a few
    sweeps. Those of the calibrated model start close to it.""",
)
arrival_sweeps = (standard_scores["annis"] > -2).argmax(axis=1)

# %%
show_markdown(f"""
Under the paper's model the real table is {-standard_scores["annis"][0, 0]:.0f} standard deviations
lighter than a typical draw, because real scores vary more than Poisson ones. Under the
[calibrated model](<#calibrated model>) the figure is {-standard_scores["calibrated"][0, 0]:.0f}. So
even this start needs a burn-in. The log weight is in the band by sweep {arrival_sweeps.max()} in
every chain, though that is only one quantity: others may take far longer to forget the start.
""")

# %% [markdown]
# ## R-hat
#
# Without the exact answer, how would we know that the journey was over? By the chains' agreement.
# [R-hat](#R-hat) ([Gelman and Rubin, 1992](#gelman1992)) compares the variance $B$ of the chains'
# means with the variance $W$ within a chain. For chains of $N$ draws,
#
# $$
# \hat R = \sqrt{\frac{N - 1}{N} + \frac{B}{W}}.
# $$
#
# It falls to 1 as the chains' *means* come to agree. Even independent draws have $B \approx W / N$,
# and the first term is less than 1 by just that much. Each chain is first cut in half, so that one
# which is still drifting disagrees with itself. $N$ is then the length of a half, and the result is
# [split R-hat](<#split R-hat>). A common rule asks for less than 1.01. (Stan's manual and most
# papers define $B$ as $N$ times ours.)

# %%
windows = [(0, 200), (0, 1000), (WARM_UP, 1000), (WARM_UP, 8000)]
window_diagnostics = {
    f"{start:,} to {stop:,}": {
        "split R-hat": float(condwins.compute_split_r_hat(dispersed[:, start:stop])),
        "worst chain's error": abs(dispersed[:, start:stop].mean(axis=1) - mean).max(),
    }
    for start, stop in windows
}
show_table(pd.DataFrame(window_diagnostics).T.rename_axis("draws used"), {"split R-hat": 3})

# %% [markdown]
# Discarding the journey is not enough. R-hat stays high until each chain has also had time to cross
# the target many times, and with steps of one run that is slow.
#
# ### Chains that fool it
#
# Here is a bolder kernel. The target is nearly a symmetric bell, so the table at the same distance
# on the *other* side of its centre $m$ has nearly the same weight. Propose that one:
# $x \to 2m - x$. Reflecting twice leads back, so the proposal is an [involution](#involution). That
# makes it symmetric, and the acceptance test keeps the target invariant.


# %% tags=["slide-reflection"]
def take_reflection_step(runs, rng, centre=mean):
    proposal = runs + (round(2 * centre) - 2 * runs[CELL]) * CYCLE
    return accept_or_reject(runs, proposal, rng)


starts = tables[np.searchsorted(x, mean + sd * np.array([0.25, 1, 2, 3]))]
reflected = condwins.sample(season, "annis", method=take_reflection_step, start=starts)
reflected_x = reflected.runs[..., CELL]

# %%
show_markdown(f"""
From $x$ = {", ".join(map(str, starts[:, CELL]))}, the four chains have a split R-hat of
{condwins.compute_split_r_hat(reflected_x):.3f}, and their mean is {reflected_x.mean():.2f} against
the exact {mean:.2f}. Have they converged? Look at them.
""")

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 3))
for values, colour, marker in zip(reflected_x, CHAIN_COLOURS, "os^D", strict=True):
    ax.plot(values[:40], marker=marker, color=colour, linewidth=0.5, markersize=4)
ax.axhline(mean, color=style.EXACT, linestyle="--", linewidth=1.2)
ax.set(xlabel="Draw", ylabel="$x$")
show_figure(
    "fig-reflected-chains",
    "Each chain hops between two tables for ever. They share a mean, and nothing else.",
    alt="Four zigzags around the same dashed line, each with a different, constant amplitude.",
)

# %% [markdown]
# The kernel is reducible, and split R-hat cannot tell, since it compares only means.
# [Vehtari et al. (2021)](#vehtari2021) repair it twice.
#
# - [Rank normalisation](<#rank-normalised R-hat>) replaces each draw by the normal quantile of its
#   rank among all the draws. That protects R-hat from heavy tails, which inflate $W$.
# - [Folding](<#folded R-hat>) replaces each draw by its distance from the median. Chains that
#   differ in spread then differ in mean.
#
# `compute_rank_r_hat` returns the larger of the two results. It is what Stan and ArviZ call R-hat,
# and the one to report.


# %% tags=["slide-r-hats"]
def compute_r_hats(values):
    return {
        "split": condwins.compute_split_r_hat(values),
        "split, of the distance": condwins.compute_split_r_hat(abs(values - np.median(values))),
        "rank-normalised and folded": condwins.compute_rank_r_hat(values),
    }


# %%
r_hats = {
    "Random walk": compute_r_hats(dispersed[:, WARM_UP:]),
    "Reflections": compute_r_hats(reflected_x),
}
show_table(pd.DataFrame(r_hats).astype(float).rename_axis("R-hat"), 3)

# %% [markdown]
# ## The size of a step
#
# Back to the random walk. Its steps of one run were slow, so try longer ones. Which of these three
# chains would you choose?

# %%
WIDTHS = [1, 14, 150]
walks = {width: sample_random_walk(width, draws=10_000) for width in WIDTHS}

# %% tags=["hide-input"]
width_styles = dict(
    zip(WIDTHS, [(style.OBSERVED, "s"), (style.CHAIN, "o"), (style.REPAIRED, "^")], strict=True)
)


def draw_exact_band(ax):
    ax.axhspan(mean - 2 * sd, mean + 2 * sd, color=style.MUTED, alpha=0.25, linewidth=0)
    ax.axhline(mean, color=style.EXACT, linestyle="--", linewidth=1.2)


fig, axes = plt.subplots(3, figsize=(style.WIDTH, 4.8), sharex=True, sharey=True)
for ax, (width, draws) in zip(axes, walks.items(), strict=True):
    draw_exact_band(ax)
    ax.step(range(400), draws.runs[0, :400, CELL], color=width_styles[width][0], linewidth=1)
    ax.set(title=f"Width {width}: {draws.acceptance_rate.mean():.0%} accepted", ylabel="$x$")
ax.set(xlabel="Draw")
show_figure(
    "fig-step-sizes",
    "Three random walks. The grey band is two standard deviations either side of the exact mean.",
    alt="Three traces: a slow meander, a dense zigzag, and long flat stretches.",
)

# %% [markdown]
# Short steps are nearly all accepted, and go nowhere. Long steps are nearly all rejected. The trace
# to hope for is the fuzzy one in the middle.
#
# ## Autocorrelation and effective sample size
#
# Both bad chains have the same symptom: a draw is much like the one before. The
# [autocorrelation](#autocorrelation) $\rho_k$ is the correlation between draws $k$ steps apart. We
# can estimate it from a chain, and here we can also compute it from $P^k$.


# %%
def estimate_autocorrelation(chains, lag):
    centred = chains - chains.mean()
    return (centred[:, lag:] * centred[:, : centred.shape[1] - lag]).mean() / centred.var()


def compute_autocorrelation(P, lag):
    expected = x - mean
    for _ in range(lag):
        expected = P @ expected
    return target @ ((x - mean) * expected) / sd**2


# %% tags=["hide-input"]
def draw_autocorrelation(ax, P, draws, lags, **marker_style):
    """Draw the estimates from `draws` as marks, over the exact curve of the matrix `P`."""
    ax.plot(lags, [compute_autocorrelation(P, k) for k in lags], color=style.EXACT, linewidth=1)
    estimates = [estimate_autocorrelation(draws.runs[..., CELL], k) for k in lags]
    ax.plot(lags, estimates, linestyle="none", **marker_style)
    ax.set(xlabel="Lag $k$", ylabel="Autocorrelation")
    ax.legend()


fig, ax = plt.subplots(figsize=(style.WIDTH, 3.3))
lags = [0, 1, 2, 3, 5, 7, *range(10, 81, 5)]
for width, (colour, marker) in width_styles.items():
    P = build_random_walk_matrix(width)
    label = f"Width {width}"
    draw_autocorrelation(ax, P, walks[width], lags, color=colour, marker=marker, label=label)
show_figure(
    "fig-autocorrelation",
    "How long each chain remembers. The marks come from draws, and the black lines from matrices.",
    alt="Three curves fall from one: slowly for short steps, faster for long, fastest in between.",
)

# %% [markdown]
# The mean of $n$ independent draws has variance $\sigma^2 / n$. The
# [Markov chain central limit theorem](<#Markov chain central limit theorem>) says that the mean of
# a long chain is still normal about the truth, but with variance $\sigma^2 \tau / n$, where the
# [autocorrelation time](<#autocorrelation time>) is
#
# $$
# \tau = 1 + 2 (\rho_1 + \rho_2 + \cdots).
# $$
#
# So $n$ draws are worth $n / \tau$ independent ones. That is the
# [effective sample size](<#effective sample size>), or ESS.
#
# With the matrix we need no infinite sum. For a quantity $f$ with mean zero, the series
# $h = f + Pf + P^2 f + \cdots$ solves the [Poisson equation](<#Poisson equation>) $(I - P)h = f$.
# Adding $\pi$ to each row of $I - P$ makes it invertible, and the inverse is the
# [fundamental matrix](<#fundamental matrix>). So we can tune the step without drawing anything.


# %%
def compute_tau(P, values=x):
    f = values - target @ values
    h = np.linalg.solve(np.eye(len(P)) - P + target, f)
    return 2 * (target @ (f * h)) / (target @ f**2) - 1


tuning = pd.DataFrame(columns=["acceptance rate", "tau"], dtype=float)
for width in sorted({*WIDTHS, 2, 3, 4, 6, 8, 10, 12, 16, 20, 25, 35, 50, 80}):
    P = build_random_walk_matrix(width)
    tuning.loc[width] = 1 - target @ np.diag(P), compute_tau(P)
best_width = int(tuning["tau"].idxmin())

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.1))
ax.plot(tuning["acceptance rate"], 1000 / tuning["tau"], ".-", color=style.EXACT, linewidth=1.2)
for width, (colour, marker) in width_styles.items():
    rate, tau = tuning.loc[width]
    ax.plot(rate, 1000 / tau, marker, color=colour, markersize=9, label=f"Width {width}")
ax.set(xlabel="Acceptance rate", ylabel="ESS of 1,000 draws", xlim=(0, 1), ylim=(0, None))
ax.legend(loc="lower center")
show_figure(
    "fig-tuning",
    "The exact worth of 1,000 draws, for steps of each width. A high acceptance rate is no virtue.",
    alt="An arch that is near zero at both ends, with a broad top at a little under half accepted.",
)
near_optimal_rates = tuning["acceptance rate"][tuning["tau"] < 1.25 * tuning["tau"].min()]

# %%
show_markdown(rf"""
The best of these widths is {best_width}. Its [acceptance rate](<#acceptance rate>) is
{tuning["acceptance rate"][best_width]:.0%} and its $\tau$ is {tuning["tau"][best_width]:.1f},
against {tuning["tau"][1]:.0f} for steps of one run. The top is broad: rates from
{near_optimal_rates.min():.0%} to {near_optimal_rates.max():.0%} all come within a fifth of the best
ESS. That is handy, because you can see the rate in any run. For a walk that moves in many
dimensions at once, the best rate falls to 23% ([Roberts et al., 1997](#roberts1997)).

Tune the step during burn-in, and then leave it alone. A rule that keeps changing with the chain's
past is no longer the Markov chain that we proved correct.
""")

# %% [markdown]
# ## An honest error bar: batch means
#
# An estimate needs its [Monte Carlo standard error](<#Monte Carlo standard error>), or MCSE: how
# much it would vary from one run to the next. The familiar $s / \sqrt n$ assumes independent draws.
# To see what that costs, we run many separate chains with a rather short step, and give each its
# own 95% interval. For speed, they all move at once, by the transition matrix.

# %%
rng = np.random.default_rng(8)
short_walk = build_random_walk_matrix(3)
cumulative = short_walk.cumsum(axis=1)[:, :-1]
states = rng.choice(len(x), size=500, p=target)  # Exact starts need no warm-up.
history = []
for _ in range(10_000):
    states = (cumulative[states] < rng.random((len(states), 1))).sum(axis=1)
    history.append(x[states])
replicates = np.transpose(history)  # Shape (chain, draw)
errors = replicates.mean(axis=1) - mean

# %% [markdown]
# The remedy is [batch means](<#batch means>). Cut the chain into batches much longer than $\tau$.
# Their means are nearly independent, so the familiar formula applies to *them*. Batches of one draw
# give the naive formula back. How many of its 95% intervals will cover the truth?


# %% tags=["slide-batch-means"]
def compute_half_widths(chains, batch_size):
    """Return half the width of each chain's 95% interval."""
    means = chains.reshape(len(chains), -1, batch_size).mean(axis=2)
    batch_count = means.shape[1]
    mcse = means.std(axis=1, ddof=1) / np.sqrt(batch_count)
    return student_t.ppf(0.975, batch_count - 1) * mcse


# %% tags=["remove-input"]
SHOWN_COUNT = 40
fig, axes = plt.subplots(2, figsize=(style.WIDTH, 4.2), sharex=True, sharey=True)
for ax, title, batch_size in (axes[0], "As if independent", 1), (axes[1], "Batches of 500", 500):
    half_widths = compute_half_widths(replicates[:SHOWN_COUNT], batch_size)
    covers = abs(errors[:SHOWN_COUNT]) < half_widths
    for is_drawn, colour, marker in (covers, style.CHAIN, "o"), (~covers, style.WRONG, "x"):
        k = np.flatnonzero(is_drawn)
        ax.errorbar(k + 1, mean + errors[k], half_widths[k], fmt=marker, color=colour, ms=4, lw=1.2)
    ax.axhline(mean, color=style.EXACT, linestyle="--", linewidth=1.2)
    ax.set(title=title, ylabel="Mean of $x$")
ax.set(xlabel="Chain")
show_figure(
    "fig-intervals",
    f"""The first {SHOWN_COUNT} of {len(replicates)} chains, with two kinds of 95% interval. The
    estimates are the same. A cross marks an interval that misses the dashed exact mean.""",
    alt="Above, short intervals, most of which miss the line. Below, longer ones that hit it.",
)

# %% [markdown]
# How long must a batch be? Try several sizes on all the chains.

# %%
short_tau = compute_tau(short_walk)
batch_sizes = pd.Index([1, 10, 50, 200, 500, 2500], name="batch size")
half_widths = np.array([compute_half_widths(replicates, size) for size in batch_sizes])
coverage = {
    "size ÷ τ": batch_sizes / short_tau,
    "batches": replicates.shape[1] // batch_sizes,
    "half-width": half_widths.mean(axis=1),
    "coverage": (abs(errors) < half_widths).mean(axis=1),
}
show_table(pd.DataFrame(coverage, batch_sizes), {"size ÷ τ": 1, "coverage": 3})

# %%
batches = condwins.BatchMeans.from_draws(replicates[:4], batch_size=500)

# %%
show_markdown(rf"""
Short batches are correlated, and understate the error. A few very long ones are honest but vague.
Aim for a few dozen batches, each around ten times $\tau$ or more.

Batch means also give the ESS without a matrix, as $s^2 / \text{{MCSE}}^2$. For the first four
chains together, `batches.mcse` is {batches.mcse:.3f} and `batches.ess` is {batches.ess:,.0f}. The
exact ESS is {batches.draw_count / short_tau:,.0f}. An estimated ESS is itself rough.
""")

# %% [markdown]
# ## The same in ArviZ
#
# In your own work you will get these numbers from a library. ArviZ is the standard one in Python,
# and `Draws.to_arviz()` hands it the draws of any kernel, yours included. They go in a group that
# it calls the [posterior](#posterior), after its usual customers.

# %%
selection = {"var_names": "runs", "coords": {"cell": ["BOS vs NYA"]}}
candidates = {f"Width {width}": draws.to_arviz() for width, draws in walks.items()}
candidates["Reflections"] = reflected.to_arviz()
summary = pd.concat(az.summary(data, **selection, round_to="none") for data in candidates.values())
summary = summary.set_axis(list(candidates))[["mean", "mcse_mean", "ess_bulk", "ess_tail", "r_hat"]]
show_table(summary, {"mcse_mean": 3, "ess_bulk": 0, "ess_tail": 0, "r_hat": 3})

# %%
show_markdown(rf"""
ArviZ estimates $\tau$ by summing autocorrelations until they turn to noise
([Geyer, 1992](#geyer1992)). Its `ess_bulk` is the ESS of the rank-normalised draws: for width
{WIDTHS[1]}, compare it with the exact
{walks[WIDTHS[1]].runs[..., CELL].size / tuning["tau"][WIDTHS[1]]:,.0f}. Its `ess_tail` is that of
the 5% and 95% quantiles. Ask for at least 400 of each, and an `r_hat` below 1.01. The reflections
show why: their `ess_bulk` looks excellent, and their `mcse_mean` means nothing. Then look at the
draws.
""")

# %%
layout = {"figure_kwargs": {"figsize": (style.WIDTH, 2.8)}}
az.plot_trace(candidates["Width 1"], **selection, **layout)
plt.gca().set(xlabel="Draw", ylabel="$x$")
show_figure(
    "fig-arviz-trace",
    "ArviZ's trace plot of the four slow chains. On a long run, the traces hide each other.",
    alt="Four overlapping traces that fill a band, with slow swings from edge to edge.",
)

# %% [markdown]
# A [rank plot](<#rank plot>) stays readable however long the run. Rank all the draws together. If
# the chains agree, each one's ranks are uniform. ArviZ draws each chain's distribution function of
# ranks, minus the uniform one, so agreement is four lines near zero. It tests for that too, and
# marks in black where the test fails.

# %%
layout["visuals"] = {"remove_axis": False}
az.plot_rank(candidates["Width 14"].sel(draw=slice(2000)), **selection, **layout)
plt.gca().set(xlabel="Fractional rank", ylabel="Difference", title="", ylim=(-0.5, 0.6))
show_figure(
    "fig-arviz-rank",
    "The rank plot of the first draws of the well-tuned random walk.",
    alt="Four jagged lines that stay very close to zero.",
)

# %% tags=["hide-input"]
az.plot_rank(candidates["Reflections"], **selection, **layout)
plt.gca().set(xlabel="Fractional rank", ylabel="Difference", title="", ylim=(-0.5, 0.6))
show_figure(
    "fig-arviz-rank-reflected",
    "The rank plot of the reflections, which passed split R-hat.",
    alt="Four sawtooth lines that swing far above and below zero.",
)

# %% [markdown]
# ## Thinning
#
# If neighbouring draws are alike, why not keep only every tenth? That is [thinning](#thinning).
# What remains is the chain $P^{10}$, which looks far more independent. Here is what it does to the
# error of the same number of steps.

# %%
intervals = pd.Index([1, 10, 50, 200], name="keep one in")
taus = np.array([compute_tau(np.linalg.matrix_power(short_walk, k)) for k in intervals])
thinning = {
    "τ": taus,
    "exact error": sd * np.sqrt(taus * intervals / replicates.shape[1]),
    "measured error": [replicates[:, ::k].mean(axis=1).std() for k in intervals],
}
show_table(pd.DataFrame(thinning, intervals), {"τ": 1, "exact error": 3, "measured error": 3})

# %% [markdown]
# The autocorrelation goes, and the answer gets worse
# ([MacEachern and Berliner, 1994](#maceachern1994)). Thin when draws are costly to store or to
# process, not to gain accuracy.
#
# ## Rao-Blackwellisation
#
# Two tricks do gain accuracy. The first concerns what we average. Our real question is about wins,
# and the paper answers it by playing out 100 random seasons for each table. But the *expected* wins
# given a table can be computed exactly. Averaging those gives the same mean, less one source of
# noise, because
#
# $$
# \operatorname{Var} Y = \operatorname{Var} E[Y \mid x] + E \operatorname{Var}[Y \mid x],
# $$
#
# where $Y$ is the wins. Replacing a random quantity by its conditional expectation is
# [Rao-Blackwellisation](#Rao-Blackwellisation).

# %%
draws = sample_random_walk(best_width, draws=2_000)
simulated_wins = draws.simulated_wins()[:, :, 0, teams.index("BOS")]
expected_wins = draws.expected_wins()[:, :, teams.index("BOS")]

# %% tags=["remove-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.2))
draw_counts = np.arange(1, expected_wins.shape[1] + 1)
for values, label, line_style in (
    (simulated_wins, "One simulated season a table", {"color": style.OBSERVED, "linewidth": 1}),
    (expected_wins, "Expected wins given the table", {"color": style.CHAIN, "linewidth": 2.5}),
):
    ax.plot(draw_counts, (values.cumsum(axis=1) / draw_counts).T, **line_style)[0].set_label(label)
exact_wins = exact.expected_wins["BOS"]
ax.axhline(exact_wins, color=style.EXACT, linestyle="--", linewidth=1.2, label="Exact")
ax.set(xlabel="Draws so far", ylabel="Boston's expected wins")
ax.set(ylim=exact_wins + simulated_wins.std() * np.array([-0.2, 0.3]))
ax.ticklabel_format(useOffset=False)
ax.legend(loc="upper right")
show_figure(
    "fig-rao-blackwell",
    f"""Two running averages for each of the same four chains. From draw to draw, simulated wins
    have a standard deviation of {simulated_wins.std():.2f}, and expected wins
    {expected_wins.std():.2f}.""",
    alt="Four thin lines wander around the exact answer. Four thick ones lie on it almost at once.",
)
simulated_sd = typical_draws["annis"].simulated_wins().std(axis=(0, 1, 2)).mean()
expected_sd = typical_draws["annis"].expected_wins().std(axis=(0, 1)).mean()

# %%
show_markdown(f"""
The gain is unusually large here, because what Boston gains against one rival along the cycle it
gives back against the other. In the whole league of 2004, the two standard deviations average
{simulated_sd:.1f} and {expected_sd:.1f}. That still divides the variance of a draw by about
{(simulated_sd / expected_sd) ** 2:.0f}.
""")

# %% [markdown]
# ## Over-relaxation
#
# The second trick concerns how we move. A random walk wastes time doubling back, and the
# reflections did not: each draw cancelled the error of the last. Overshooting the centre on purpose
# is [over-relaxation](#over-relaxation) ([Adler, 1981](#adler1981)). To make it irreducible, we let
# one step in four be an ordinary one. Can such a chain beat independent draws?


# %%
def take_mixed_step(runs, rng, take_jump):
    if rng.random() < 0.25:
        return take_random_walk_step(runs, rng, best_width)
    return take_jump(runs, rng)


take_over_relaxed_step = partial(take_mixed_step, take_jump=take_reflection_step)
play_kernel(season, take_over_relaxed_step, step_count=500)

# %% [markdown]
# Here are the matrices of the same kernels, for the exact answer.

# %%
best_walk = build_random_walk_matrix(best_width)


def build_mixed_matrix(jump_proposals):
    return 0.25 * best_walk + 0.75 * build_metropolis_matrix(jump_proposals, target)


def build_reflection_matrix(centre):
    return build_mixed_matrix(x + x[:, None] == round(2 * centre))


matrices = {"Random walk": best_walk, "Reflections": build_reflection_matrix(mean)}

# %% tags=["remove-input"]
fig, (top, bottom) = plt.subplots(2, figsize=(style.WIDTH, 4.4))
over_relaxed = condwins.sample(season, "annis", method=take_over_relaxed_step, draws=5_000)
draw_exact_band(top)
top.plot(over_relaxed.runs[0, :100, CELL], ".-", color=style.REPAIRED, linewidth=0.8)
top.set(xlabel="Draw", ylabel="$x$")
for name, sampled, colour, marker in (
    ("Random walk", draws, style.CHAIN, "o"),
    ("Reflections", over_relaxed, style.REPAIRED, "^"),
):
    marker_style = {"color": colour, "marker": marker, "label": name}
    draw_autocorrelation(bottom, matrices[name], sampled, range(13), **marker_style)
show_figure(
    "fig-over-relaxation",
    """The over-relaxed chain leaps from side to side, so its autocorrelation alternates in sign.
    The black lines are exact.""",
    alt="Above, a trace that zigzags across the mean. Below, a zigzag that dies away around zero.",
)

# %%
quantities = {"x": x, "(x − mean)²": (x - mean) ** 2, "log weight": np.log(target)}


def show_ess(matrices):
    ess = {
        quantity: {name: 1000 / compute_tau(P, values) for name, P in matrices.items()}
        for quantity, values in quantities.items()
    }
    show_table(pd.DataFrame(ess).rename_axis("ESS of 1,000 draws"), 0)


show_ess(matrices)

# %% [markdown]
# For the mean of $x$, these draws are worth *more* than independent ones. For its variance and for
# the log weight they are worth less than the random walk's, since a reflection keeps its distance
# from the centre. **ESS belongs to a quantity, not to a chain**, so measure it for every quantity
# that you will report.
#
# ### A better involution
#
# We want a jump that changes sides, and changes its distance from the centre too. Cut a Gaussian
# approximation of the target into **slots** of equal probability, so that a likely table owns many
# and an unlikely one few. Then pair the slots off. Reflect the central half, as before. But let the
# two outer quarters change places *without* being reflected, so that the far end of one tail is
# paired with the near end of the other.

# %%
slot_counts = np.rint(1000 * norm.pdf(x, mean, sd)).astype(int)
slot_states = np.arange(len(x)).repeat(slot_counts)  # The state of each slot
quarter_size = len(slot_states) // 4
lower, central, upper = np.split(slot_states, [quarter_size, -quarter_size])
partner_states = np.concatenate([upper, central[::-1], lower])  # The state of each slot's partner

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.4))
ax.plot(x[slot_states], 2 * mean - x[slot_states], "--", color=style.MUTED, label="Reflection")
pairs, pair_counts = np.unique([x[slot_states], x[partner_states]], axis=1, return_counts=True)
ax.scatter(*pairs, 6 + pair_counts, color=style.CHAIN, linewidth=0, label="Slots")
ax.set(xlabel="Current $x$", ylabel="Proposed $x$")
ax.legend()
show_figure(
    "fig-slots",
    "The two involutions. A larger dot stands for more slots.",
    alt="""A falling dashed line. The dots follow it in the middle. On each side they leave it, and
    form a rising hook, so that the most extreme values are paired with moderate ones.""",
)

# %% [markdown]
# To propose, pick one of the current table's $n_x$ slots at random, and go to the table $y$ that
# owns its partner. As many slots lead from $x$ to $y$ as lead back, so the Hastings ratio is
# exactly $n_x / n_y$, however poor the approximation. If it is good, that ratio almost cancels the
# ratio of weights, and nearly every proposal is accepted.


# %% tags=["slide-slots"]
def take_slot_step(runs, rng):
    state = runs[CELL] - x[0]
    if slot_counts[state] == 0:
        return runs  # Only the random walk reaches the far tails.
    slot = slot_states.searchsorted(state) + int(rng.random() * slot_counts[state])
    partner_state = partner_states[slot]
    hastings_ratio = slot_counts[state] / slot_counts[partner_state]
    return accept_or_reject(runs, tables[partner_state], rng, hastings_ratio)


condwins.check_kernel(season, partial(take_mixed_step, take_jump=take_slot_step), "annis")

# %% tags=["slide-ess-by-quantity"]
slot_proposals = np.zeros((len(x), len(x)))
np.add.at(slot_proposals, (slot_states, partner_states), 1 / slot_counts[slot_states])
show_ess(matrices | {"Slots": build_mixed_matrix(slot_proposals)})

# %% [markdown]
# It gives up some of the gain for the mean, and mixes the other two quantities better than
# reflections do. One cycle is its worst case, since two jumps in a row nearly undo each other. In a
# large league, moves on overlapping cycles come between them.
#
# This is the main move of the package's default kernel, which makes it along many short cycles in
# turn, each with a Gaussian approximation worked out from the cycle's cells. Random-walk steps
# and [chapter 7](07_when_a_sampler_lies.ipynb)'s excursions make that kernel irreducible.
# [The samplers' page](../book/samplers.md) has the details.
#
# ## The package's stopping rule
#
# `condwins.analyze` puts all this together. It first splits the league into factors that are
# independent under the target, and enumerates the small ones. For the rest it starts four chains
# from dispersed tables, discards a warm-up, and keeps batch means of each team's Rao-Blackwellised
# wins. It adds batches, merging them in pairs as they pile up, until this function finds no
# failure. Stopping when the error is small enough is called a **fixed-width** rule
# ([Jones et al., 2006](#jones2006)).

# %%
show_source(find_convergence_failure)

# %% [markdown]
# Its R-hat is the split one, which batch sums can give and which suits an estimate of a mean. Since
# chains that are stuck together fool any R-hat, `analyze` also looks for cells that never changed,
# and close games whose winner never did. Each must be proved constant, or its other values shown to
# be improbable.
#
# You choose the error, not the number of draws. Our three teams' wins hardly depend on the table,
# so here is a sterner test: [chapter 6](06_chain_you_can_see.ipynb)'s short season, on which
# Metropolis was reducible. We tell the package not to enumerate its tables.

# %%
short_games = [("Ants", "Bees", 6, 4), ("Bees", "Cats", 7, 2), ("Cats", "Ants", 4, 5)]
short_season = condwins.Season.from_games(short_games, "the short season")
exact_wins = condwins.enumerate_tables(short_season, model="annis").expected_wins["Ants"]


def compare_with_exact(mcse):
    result = condwins.analyze(short_season, model="annis", mcse=mcse, enumeration=False)
    ants = result.table.set_index("team").loc["Ants"]
    error = ants["expected_wins"] - exact_wins
    return {"asked for": mcse, "draws": result.draws, "MCSE": ants["mcse"], "true error": error}


show_table(pd.DataFrame(map(compare_with_exact, [0.01, 0.001, 0.0007])), 4)

# %% [markdown]
# The MCSE is a standard error, not a limit: expect a true error of about its size, and now and then
# of twice that. There is a minimum number of draws, since an error cannot be measured from a
# handful. And if `max_draws` cannot buy the error that you ask for, you get no estimate at all.

# %%
try:
    condwins.analyze(short_season, model="annis", mcse=0.00001, enumeration=False)
except condwins.ConvergenceError as error:
    print(fill(str(error), 72))

# %% [markdown]
# And this is the whole of 2004, where there is no black line to compare with. It is why we
# practised.

# %%
result = condwins.analyze(full_season, model="annis")

# %%
show_markdown(f"> {result.notes[-1]}")

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise", "ex-one-more-digit"]
# ### Easy: one more digit
#
# How many draws give the mean of $x$ with a standard error of 0.1 runs, using steps of one run?
# Using the best width? How many for 0.01?

# %% [markdown] tags=["solution"]
# The error is $\sigma \sqrt{\tau / n}$, so $n = \tau \sigma^2 / \text{error}^2$. Each digit costs a
# hundred times the draws.

# %% tags=["solution"]
variances = sd**2 * tuning["tau"][[1, best_width]].rename_axis("width")
show_table(pd.DataFrame({f"thousands for {e}": variances / e**2 / 1000 for e in (0.1, 0.01)}), 0)

# %% [markdown] tags=["exercise", "ex-mirror"]
# ### Medium: a badly placed mirror
#
# Put the centre of the reflections 1, 3 and 10 runs too high, with `build_reflection_matrix`. What
# happens to the chain's long-run mean, and to its ESS? You can also
# [move the mirror in the lab](../book/lab.md#league=chapter-6&kernel=over-relaxation).


# %% tags=["solution"]
def evaluate_reflection(offset):
    P = build_reflection_matrix(mean + offset)
    bias = compute_stationary_distribution(P) @ x - mean
    return {"offset": offset, "bias": bias, "ESS of 1,000": 1000 / compute_tau(P)}


show_table(pd.DataFrame(map(evaluate_reflection, [0, 1, 3, 10])), {"bias": 4, "ESS of 1,000": 0})

# %% [markdown] tags=["solution"]
# A poor approximation costs speed, and never correctness. The acceptance test sees to that.

# %% [markdown] tags=["exercise", "ex-light-tails"]
# ### Medium: a proposal with light tails
#
# Write an [independence sampler](<#independence sampler>) that proposes $x$ from a Gaussian with
# the target's mean, and `scale` times its standard deviation. Run it with `condwins.sample` from
# the tables in `starts`, for scales of 1.5 and 0.5, and compare ArviZ's summaries. Both kernels are
# correct. What goes wrong with one? You can
# [try a smaller league in the lab](../book/lab.md#league=chapter-6&kernel=blank).


# %% tags=["solution"]
def summarize_independence_sampler(scale):
    pmf = np.exp(-(((x - mean) / (scale * sd)) ** 2) / 2).clip(1e-300)
    cdf = pmf.cumsum() / pmf.sum()

    def take_independence_step(runs, rng):
        state = cdf.searchsorted(rng.random())
        return accept_or_reject(runs, tables[state], rng, pmf[runs[CELL] - x[0]] / pmf[state])

    draws = condwins.sample(
        season, "annis", method=take_independence_step, start=starts, draws=2_000
    )
    return az.summary(draws.to_arviz(), **selection, round_to="none").set_axis([f"Scale {scale}"])


summaries = pd.concat(map(summarize_independence_sampler, [1.5, 0.5]))
show_table(summaries[summary.columns], {"ess_bulk": 0, "ess_tail": 0, "r_hat": 3})

# %% [markdown] tags=["solution"]
# The chain leaves $x$ with a probability of at most $q_x / \pi_x$, where $q$ is the proposal. With
# light tails that ratio is tiny far from the centre, so the chain that starts there stays. One that
# starts at the centre would seldom go there, and would look healthy with too small a variance. An
# independence proposal needs tails at least as heavy as the target's.

# %% [markdown] tags=["exercise", "ex-stopping-early"]
# ### Medium: stopping when it looks good
#
# After every 20 draws, compute the 95% interval from four batches, and stop as soon as it is within
# ±0.5 runs. Try this on the chains in `replicates`. How often does the final interval cover the
# truth? What if you may not stop before 4,000 draws?

# %% tags=["solution"]
stops = np.arange(20, replicates.shape[1] + 1, 20)
sums = np.cumulative_sum(replicates, axis=1, include_initial=True)
batch_means = np.diff(sums[:, stops[:, None] * np.arange(5) // 4]) / (stops[:, None] / 4)
half_widths = compute_half_widths(batch_means.reshape(-1, 4), 1).reshape(len(replicates), -1)
covers = abs(batch_means.mean(axis=2) - mean) < half_widths


def compute_coverage(min_draw_count):
    may_stop = (half_widths < 0.5) & (stops >= min_draw_count) | (stops == stops[-1])
    coverage = covers[range(len(replicates)), may_stop.argmax(axis=1)].mean()
    return {"minimum draws": min_draw_count, "coverage": coverage}


show_table(pd.DataFrame(map(compute_coverage, [20, 4000])), 3)

# %% [markdown] tags=["solution"]
# Look often enough at a noisy error estimate, and it will sooner or later be too small by luck.
# This rule stops at just that moment. The package guards against it with many batches, a minimum
# number of draws, and a minimum ESS in each batch.

# %% [markdown] tags=["exercise", "ex-no-chain"]
# ### Hard: do without a chain
#
# Draw tables independently and uniformly from the row, and estimate the mean of $x$ by
# [importance sampling](#ex-importance). What are 1,000 such draws worth? For large $n$,
# [Kish's effective sample size](<#Kish's effective sample size>) is $n / \sum_x (\pi_x^2 / q_x)$.
# Now count the cycles of the whole of 2004, in `condwins.ScheduleGraph(full_season).cycle_basis`.
# If each behaved like this one, independently, what would a draw be worth then? What if each $q$
# were a near-perfect Gaussian, only 10% too wide?

# %% tags=["solution"]
states = rng.integers(len(x), size=1000)
estimate = np.average(x[states], weights=target[states])
cycle_count = len(condwins.ScheduleGraph(full_season).cycle_basis)
uniform_fraction, gaussian_fraction = (
    1 / (target**2 / (q / q.sum())).sum() for q in (np.ones(len(x)), norm.pdf(x, mean, 1.1 * sd))
)

# %% tags=["solution"]
show_markdown(f"""
The estimate is {estimate:.2f}, against the exact {mean:.2f}. The draws are worth
{1000 * uniform_fraction:.0f}, in the same class as a random walk. But over independent cycles the
weights multiply, and so do the fractions kept. With {cycle_count} cycles, one effective draw takes
$10^{{{-cycle_count * np.log10(uniform_fraction):.0f}}}$ uniform ones. The Gaussian keeps
{gaussian_fraction:.1%} on one cycle, and still needs about
{round(gaussian_fraction**-cycle_count, -2):,.0f} draws for each effective one on them all.
Importance sampling must guess the whole table at once, so its cost grows exponentially. A chain
need only improve one cycle at a time.
""")

# %% [markdown]
# ## What we learned
#
# - Discard a burn-in, even when you start at the data. Run several chains from dispersed starts.
# - Split R-hat compares only means. Use the rank-normalised, folded one, and look at a rank plot.
# - Tune the step by the acceptance rate. Nearly all accepted is as bad as nearly none.
# - Correlated draws are worth $n / \tau$ independent ones, with a different $\tau$ for each
#   quantity. Batch means give an honest error.
# - Thinning saves space and loses accuracy. Rao-Blackwellisation and over-relaxation can gain it.
# - Choose the error first, and run until you have it.
#
# We can now trust the arithmetic. [The next chapter](09_is_the_model_right.ipynb) asks whether we
# can trust the model.
#
# ## Further reading
#
# - [Vehtari et al. (2021)](#vehtari2021) define the R-hat, ESS and rank plots in current use, with
#   more examples that fool the older ones.
# - [Geyer (1992)](#geyer1992) covers the central limit theorem and how to estimate its variance.
#   [Jones et al. (2006)](#jones2006) give conditions under which stopping by batch means is valid.
# - [Chapter 15](15_couplings.ipynb) bounds the burn-in of a real season, with no exact answer.
# - [Roberts et al. (1997)](#roberts1997) derive the best acceptance rate of a random walk.
# - [Adler (1981)](#adler1981) over-relaxes Gaussian full conditionals, and
#   [Neal (1995)](#neal1995) extends the idea to others through their quantiles.
