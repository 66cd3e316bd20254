# %% [markdown]
# # Couplings
#
# The paper discards its first 5,000 sweeps. Was that enough?
#
# [Chapter 8](08_how_long_to_run.ipynb)'s diagnostics can raise an alarm, but their silence does not
# say how far a chain is from its target. This chapter puts a number on that distance, with no list
# of tables and no matrix. The idea is to run two chains on shared random numbers until they meet.
# We try it where the answer is known, and then on the paper's own seasons, where it uncovers
# something that the usual diagnostics miss.

# %% tags=["hide-input"]
from math import sqrt

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.linalg import solve_triangular
from scipy.special import ndtr
from scipy.stats import beta

import condwins
from condwins.finite import (
    build_metropolis_matrix,
    compute_mixing_time,
    compute_spectral_gap,
    compute_total_variation,
)
from condwins.mlb import read_data
from condwins.notebook import glue, show_figure, show_markdown, show_source, show_table
from condwins.report import style
from condwins.sampler import coupling

style.use()

# %% [markdown]
# ## Mixing time
#
# Return to the six tables of [chapter 6](06_chain_you_can_see.ipynb), and its Metropolis chain. We
# number the tables along their row, and start at the last, which is the least likely.

# %%
games = [
    *[("Ants", "Bees", 1, 2), ("Ants", "Bees", 7, 8), ("Bees", "Cats", 3, 2)],
    *[("Bees", "Cats", 6, 2), ("Cats", "Ants", 1, 0), ("Cats", "Ants", 3, 1)],
]
league = condwins.Season.from_games(games)
exact = condwins.enumerate_tables(league, model="annis")
order = np.argsort(exact.runs[:, 0])
ants_runs = exact.runs[order, 0]
target = exact.probability[order]

proposals = (np.abs(ants_runs - ants_runs[:, None]) == 1) / 2
P = build_metropolis_matrix(proposals, target)
START = len(target) - 1
distributions = np.array([np.linalg.matrix_power(P, t)[START] for t in range(31)])
distances = np.array([compute_total_variation(p, target) for p in distributions])

# %%
show_markdown(rf"""
Write $d(t)$ for the [total variation distance](<#total variation distance>) between the chain's
distribution after $t$ steps and the target $\pi$. It is the largest error that the chain makes in
the probability of any event. Here $d(5)$ = {distances[5]:.3f} and $d(15)$ = {distances[15]:.3f}.

The [mixing time](<#mixing time>) is the number of steps that brings the distance below a tolerance
from *every* start: {compute_mixing_time(P)} steps for the customary 1/4, and
{compute_mixing_time(P, 0.01)} for 0.01. To choose a [burn-in](#burn-in) we need less, only $d(t)$
from the start that we use. But we found both from the matrix, and a real season has none.
""")

# %% [markdown]
# ## Two chains that meet
#
# A [coupling](#coupling) of two distributions is a pair $(X, Y)$ in which $X$ has the first and $Y$
# the second. They may depend on each other in any way. An event can hold for one and not for the
# other only when they differ, which gives the **coupling inequality**:
#
# $$
# \text{total variation distance} \;\le\; \Pr(X \ne Y).
# $$
#
# Every coupling gives a bound, and a [maximal coupling](<#maximal coupling>) attains it. The right
# side is something that we can simulate.
#
# To couple two chains, write a step as a function of the state and one uniform random number, and
# give both chains the same numbers. This is called using **common random numbers**. Each chain
# alone is the ordinary sampler. Once they meet, they stay together.


# %% tags=["slide-lagged-pair"]
def take_step(state, uniform, P):
    return P[state].cumsum()[:-1].searchsorted(uniform)


def run_lagged_pair(P, start, lag, rng, min_steps=0):
    """Return the paths of X and Y. X makes `lag` steps alone, then both run until they meet."""
    x, y = [start], [start]
    for _ in range(lag):
        x.append(take_step(x[-1], rng.random(), P))
    while x[-1] != y[-1] or len(x) <= min_steps:
        uniform = rng.random()
        x.append(take_step(x[-1], uniform, P))
        y.append(take_step(y[-1], uniform, P))
    return x, y


# %% [markdown]
# Why the lag? If $X$ began as a draw from $\pi$, it would stay one, and the probability that $Y$
# has not yet met it would bound $d(t)$. We cannot draw from $\pi$, so we use the next best thing: a
# copy of the chain with a head start of $L$ steps. This is an [L-lag coupling](<#L-lag coupling>).
# Its [meeting time](<#meeting time>) $T$ is the number of steps that $Y$ makes before
# $Y_t = X_{t+L}$.

# %% tags=["hide-input"]
rng = np.random.default_rng(15)
fig, axes = plt.subplots(3, figsize=(style.WIDTH, 4.6), sharex=True, sharey=True)
for ax in axes:
    x, y = run_lagged_pair(P, START, 10, rng, min_steps=35)
    meeting_time = np.equal(x[10:], y).argmax()
    ax.plot(np.arange(len(x)) - 10, ants_runs[x], color=style.CHAIN, linewidth=3, label="$X$")
    ax.plot(ants_runs[y], ".--", color=style.OBSERVED, linewidth=1.3, label="$Y$")
    ax.axvline(meeting_time, color=style.MUTED, linestyle=":")
    ax.set(title=f"Meeting time {meeting_time}", ylabel="Table", yticks=ants_runs[1::2])
axes[0].legend(ncols=2, loc="lower right", bbox_to_anchor=(1, 0.9))
ax.set(xlabel="Steps made by $Y$")
show_figure(
    "fig-lagged-pairs",
    """Three pairs of chains with a lag of 10. Both chains start at the same table. They share their
    random numbers from step 0, and coincide from the dotted line on.""",
    alt="Three panels. In each, a dashed trace starts later than a solid one and then joins it.",
)

# %% [markdown]
# ## A bound from meeting times
#
# The chain's distributions at steps $t$, $t + L$, $t + 2L$, … converge to $\pi$. By the triangle
# inequality, $d(t)$ is at most the sum of the distances between consecutive ones. Our pair is a
# coupling of each two of them, so
#
# $$
# \begin{aligned}
# d(t) &\le \Pr(T > t) + \Pr(T > t + L) + \cdots \\
# &= E \max\left(0, \left\lceil \frac{T - t}{L} \right\rceil\right).
# \end{aligned}
# $$
#
# This is the bound of [Biswas, Jacob and Vanetti (2019)](#biswas2019). To estimate it, run
# independent pairs and average.


# %% tags=["slide-lag-bound"]
def sample_meeting_times(P, start, lag, pair_count, rng):
    return np.array([len(run_lagged_pair(P, start, lag, rng)[1]) - 1 for _ in range(pair_count)])


def estimate_bound(meeting_times, lag, steps):
    """Return the estimated bound on the total variation distance after each of `steps`."""
    return np.ceil(np.subtract.outer(meeting_times, steps) / lag).clip(0).mean(axis=0)


steps = np.arange(len(distances))
bounds = {
    lag: estimate_bound(sample_meeting_times(P, START, lag, 4_000, rng), lag, steps)
    for lag in (1, 20)
}

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.3))
ax.semilogy(steps, bounds[1], "s-", color=style.OBSERVED, markevery=3, label="Bound, lag 1")
ax.semilogy(steps, bounds[20], "o-", color=style.CHAIN, markevery=3, label="Bound, lag 20")
ax.semilogy(steps, distances, color=style.EXACT, label="Exact distance")
ax.set(xlabel="Steps $t$", ylabel="Total variation distance", xlim=(0, 14), ylim=(3e-3, 3))
ax.legend()
show_figure(
    "fig-lag-bound",
    """Bounds from 4,000 pairs each, which use neither the target nor the powers of the matrix. They
    are estimates, and grow noisy on the right, where few pairs are still apart.""",
    alt="Two falling lines of estimated bounds run above the falling line of the exact distance.",
)

# %%
show_markdown(f"""
After 10 steps the exact distance is {distances[10]:.3f}, and the bound with a lag of 20 is
{bounds[20][10]:.3f}. A short lag puts many terms in the sum: with a lag of 1 the bound starts at
{bounds[1][0]:.1f}, although no distance exceeds 1. So choose a lag about as long as the meeting
times. What slack remains is the coupling's: our chains may be apart when a better coupling would
have brought them together.
""")

# %% [markdown]
# ## Estimates with no burn-in bias
#
# The same pair can remove the bias of a short run altogether. For any quantity $h$, its mean under
# $\pi$ is its mean at step $k$, plus the change over the next $L$ steps, plus the change over the
# $L$ after that, and so on. $Y$ has the same distribution as $X$, so it can supply the earlier end
# of each change:
#
# $$
# H = h(X_k) + \sum_t \bigl[ h(X_{t+L}) - h(Y_t) \bigr],
# $$
#
# where $t = k, k + L, k + 2L$, and so on. Every term after the meeting is zero. So we can compute
# $H$ in finite time, and its expectation is exactly the mean under $\pi$. This is [unbiased
# MCMC](<#unbiased MCMC>). Here $h$ is the Ants' runs against the Bees.


# %% tags=["slide-unbiased"]
def estimate_unbiased(h, k, lag, rng):
    """Return h(X_k), and the same with its bias correction."""
    x, y = run_lagged_pair(P, START, lag, rng, min_steps=k)
    correction = sum(h[x[t + lag]] - h[y[t]] for t in range(k, len(y), lag))
    return h[x[k]], h[x[k]] + correction


# %% tags=["hide-input"]
rows = {}
for k in 0, 3, 10:
    plain, corrected = np.transpose([estimate_unbiased(ants_runs, k, 3, rng) for _ in range(3_000)])
    rows[k] = {
        "plain": plain.mean(),
        "unbiased": corrected.mean(),
        "its MCSE": corrected.std() / sqrt(len(corrected)),
        "exact": target @ ants_runs,
    }
show_table(pd.DataFrame(rows).T.rename_axis("k"), 3)

# %% [markdown]
# Averaging thousands of short plain runs only gives a precise wrong answer. The corrected runs are
# independent and unbiased, so they can go on separate processors, and their error bar needs no
# batch means. The price is variance, which is smallest when $k$ is beyond most meeting times.

# %% [markdown]
# ## The paper's sampler
#
# A real season needs thousands of sweeps for each pair of chains, so the module
# `condwins.sampler.coupling` compiles the sampler with Numba, through `@jit`. It is
# [chapter 3](03_sampler.ipynb)'s Gibbs sampler, with the same cycles in the same order, written so
# that we supply its random numbers: one uniform for each step. `scan` holds the cycles as arrays,
# and `compute_conditional` gives a free cell's [full conditional](<#full conditional>).

# %%
show_source(coupling.update_cell)
show_source(coupling.run_sweeps)

# %% [markdown]
# The bound will be about the paper's sampler only if this *is* that sampler. So check each full
# conditional of 2004 against the package's, and then run a chain from the observed table.

# %%
season = condwins.load_season(2004)
scan = coupling.build_scan(season)
observed = season.runs.ravel()
season_target = condwins.TargetDistribution(season, "annis")
for k, cycle in enumerate(condwins.ScheduleGraph(season).cycle_basis):
    _, expected = condwins.compute_full_conditional(observed, cycle, season_target)
    actual = coupling.compute_conditional(observed, k, scan)[1]
    assert np.allclose(actual[actual > 1e-30], expected[expected > 1e-30])

uniforms = rng.random((2_020, len(scan.free_cells)))
chain = [observed]
for row in uniforms:
    chain.append(coupling.run_sweeps(chain[-1], row[None], scan))
chain = np.array(chain)

# %% [markdown]
# ## A slow direction
#
# First, what should we expect? The cells are large counts, so the target is close to a Gaussian.
# Let $Q$ be its inverse covariance for the free cells. A Gibbs step moves one of them to its
# conditional mean and adds noise, so a whole sweep multiplies the expected offset from the centre
# by a matrix $M$, the Gauss–Seidel matrix of $Q$. The eigenvalues of $M$ play the part that those
# of $P$ did in chapter 6.

# %%
show_source(coupling.compute_precision)


# %%
def build_sweep_matrix(precision):
    """Return M. A step sees the new values of earlier cells, and the old values of the rest."""
    return -solve_triangular(np.tril(precision), np.triu(precision, 1), lower=True)


# %% tags=["hide-input"]
precision = coupling.compute_precision(season, scan)
eigenvalues, left_vectors = np.linalg.eig(build_sweep_matrix(precision).T)
slowest_index = np.argmax(np.abs(eigenvalues) * (eigenvalues.imag >= 0))
gap = 1 - np.abs(eigenvalues[slowest_index])
period = 2 * np.pi / np.angle(eigenvalues[slowest_index])

offsets = (chain - condwins.ScheduleGraph(season).cell_means)[:, scan.free_cells]
# An eigenvector's phase is arbitrary. Choose the one that makes the first value largest.
direction = (left_vectors[:, slowest_index] / (offsets[0] @ left_vectors[:, slowest_index])).real
slow_values = offsets @ direction / sqrt(direction @ np.linalg.solve(precision, direction))
boston_wins = season_target.compute_expected_wins(chain)[:, season.teams.index("BOS")]

fig, (top, bottom) = plt.subplots(2, figsize=(style.WIDTH, 4.4), sharex=True)
top.plot(boston_wins, color=style.CHAIN, linewidth=0.4)
top.set(title="Boston's expected wins", ylabel="Wins")
bottom.plot(slow_values, color=style.CHAIN, linewidth=1.2)
bottom.set(title="The slowest direction", xlabel="Sweep", ylabel="Standard deviations")
show_figure(
    "fig-slow-direction",
    """Two views of one chain on 2004. The quantity that we report forgets its past almost at once.
    One weighted sum of the free cells oscillates, and each wave resembles the one before.""",
    alt="Above, a dense level band. Below, a smooth wave whose height changes slowly.",
)

# %%
show_markdown(f"""
The approximate [spectral gap](<#spectral gap>) is only {gap:.4f}, so the
[relaxation time](<#relaxation time>) is about {round(1 / gap, -1):.0f} sweeps. The eigenvalue is
complex, which a [systematic scan](<#systematic scan>) allows because it is not reversible, and the
offset rotates once in {period:.0f} sweeps. No trace of wins would have shown this. The paper's
5,000 sweeps are about {5_000 * gap:.0f} relaxation times, so our question is a real one.
""")

# %% [markdown]
# ## Making real seasons meet
#
# Try common random numbers: start a second chain at the first one's last table, and reuse the same
# uniforms.

# %%
second_table = chain[-1]
unequal_counts = []
for sweep in range(0, len(uniforms), 20):
    unequal_counts.append((second_table != chain[sweep])[scan.free_cells].sum())
    second_table = coupling.run_sweeps(second_table, uniforms[sweep : sweep + 20], scan)

# %%
show_markdown(f"""
At first {unequal_counts[0]} of the {len(scan.free_cells)} free cells differ. After 1,000 sweeps
{unequal_counts[50]} do, and after 2,000 sweeps {unequal_counts[100]}. The chains come close, and
get no closer. A difference of one run shifts the conditionals of many other cells a little, some of
those then round to another integer, and new differences appear as fast as old ones go.
""")

# %% [markdown]
# So we must remove all the differences at once. Take a block of a dozen sweeps, and let $u$ be all
# the uniforms that $X$ uses in it. We build an invertible map $F$ such that $Y$, driven by $F(u)$,
# ends the block on the same table as $X$. It has two parts.
#
# - **Steer.** In every sweep but the last, turn each uniform into a normal deviate and shift it a
#   little, by a linear function of the current difference between the chains. The coefficients, or
#   *gains*, come from the Gaussian approximation, by `compute_gains`.
# - **Match.** In the last sweep, move each uniform from the interval that gave $X$ its value to the
#   same position in the interval that gives $Y$ that value.
#
# Each new number depends only on its old value and on earlier ones. So the Jacobian of $F$ is a
# product, with one factor for each step.

# %%
show_source(coupling.steer_sweeps)
show_source(coupling.match_sweep)

# %% [markdown]
# We may not simply give $Y$ the numbers $F(u)$. They are not uniform, so $Y$ would no longer be the
# paper's sampler. But we know how to change a draw without changing its distribution: **make a
# Metropolis step on the random numbers themselves**. Propose $F(u)$ or $F^{-1}(u)$, on a fair coin.
# The density is flat, so the acceptance ratio is just the Jacobian. Whatever happens, $Y$ gets
# independent uniforms. An accepted $F(u)$ makes the chains meet, and a rejection leaves common
# random numbers, which keep them close for the next attempt. Exchanging the chains' roles gives
# $F^{-1}$.

# %%
show_source(coupling.propose_uniforms)
show_source(coupling.couple_uniforms)

# %% [markdown]
# Both chains start at the observed table, as the paper's does. To save time, we attempt a meeting
# only when the Gaussian approximation says that the shifts will be small.

# %%
show_markdown(f"""
`LAG_SWEEPS` is {coupling.LAG_SWEEPS:,}, `BLOCK_SWEEPS` is {coupling.BLOCK_SWEEPS} and `MAX_COST` is
{coupling.MAX_COST}.
""")
show_source(coupling.sample_meeting_sweeps)

# %% [markdown]
# ## Was 5,000 enough?
#
# A pair takes a few seconds, so the book stores the meeting times for the paper's seven seasons.
# `python book/tools/meeting_times.py data` rebuilds them by running the function above. We
# recompute the first pair of 2004 as a check.

# %%
stored = read_data("meeting_times")
meeting_sweeps = {year: rows["sweeps"].to_numpy() for year, rows in stored.groupby("season")}
first_pair_rng = np.random.default_rng([2004, 0])
assert coupling.sample_meeting_sweeps(season, first_pair_rng) == meeting_sweeps[2004][0]

BURN_IN = 5_000
sweeps = np.arange(0, 8_001, 50)
season_bounds = pd.DataFrame(
    {
        year: estimate_bound(times, coupling.LAG_SWEEPS, sweeps)
        for year, times in meeting_sweeps.items()
    },
    index=sweeps,
)


# %% tags=["hide-input"]
def approximate_distances(year):
    """Return the Gaussian distance at each of `sweeps`, from the mean's offset, and the gap."""
    season = condwins.load_season(year)
    scan = coupling.build_scan(season)
    precision = coupling.compute_precision(season, scan)
    sweep_matrix = build_sweep_matrix(precision)
    stride_matrix = np.linalg.matrix_power(sweep_matrix, sweeps[1])
    lengths = []
    offset = (season.runs.ravel() - condwins.ScheduleGraph(season).cell_means)[scan.free_cells]
    for _ in sweeps:
        lengths.append(sqrt(offset @ precision @ offset))
        offset = stride_matrix @ offset
    gap = 1 - np.abs(np.linalg.eigvals(sweep_matrix)).max()
    return pd.Series(2 * ndtr(np.array(lengths) / 2) - 1, sweeps), gap


def compute_upper_limit(count, total):
    """Return the one-sided 95% Clopper–Pearson limit on a probability."""
    return beta.ppf(0.95, count + 1, total - count)


curves, gaps = zip(*map(approximate_distances, meeting_sweeps), strict=True)
gaussian = pd.concat(curves, axis=1, keys=meeting_sweeps)
pair_count = len(meeting_sweeps[2004])
unmet_counts = (stored["sweeps"] > BURN_IN).groupby(stored["season"]).sum()
upper_limits = compute_upper_limit(unmet_counts, pair_count)

fig, ax = plt.subplots(figsize=(style.WIDTH, 3.9))
mean_bounds = season_bounds.mean(axis=1)
ax.semilogy(mean_bounds.replace(0, np.nan), color=style.CHAIN, lw=3, label="Bound, mean of seasons")
lines = ax.semilogy(season_bounds.replace(0, np.nan), color=style.CHAIN, linewidth=0.7, alpha=0.6)
lines[0].set_label("Bound, each season")
lines = ax.semilogy(gaussian, "--", color=style.EXACT, linewidth=0.8)
lines[0].set_label("Gaussian approximation")
ax.axvline(BURN_IN, color=style.PAPER, linewidth=2.5, label="The paper's burn-in")
ax.set(xlabel="Sweeps", ylabel="Total variation distance", xlim=(0, 6_500), ylim=(5e-4, 2))
fig.legend(loc="outside upper left", ncols=2)
show_figure(
    "fig-burn-in-bound",
    f"""How far the paper's sampler is from its target in each of its seasons.
    A thin solid line is an upper bound, estimated from {pair_count} coupled pairs with a lag of
    {coupling.LAG_SWEEPS:,} sweeps. It ends where the last pair met. A dashed line approximates the
    distance itself.""",
    alt="""On a logarithmic scale, solid lines fall from one to a few hundredths or less at the
    paper's burn-in. Seven dashed lines fall faster, below them.""",
)

# %% tags=["hide-input", "slide-burn-in-table"]
summary = {
    "median T": stored.groupby("season")["sweeps"].median().round().astype(int),
    "max T": stored.groupby("season")["sweeps"].max(),
    "bound": season_bounds.loc[BURN_IN],
    "95% limit": upper_limits,
    "Gaussian": gaussian.loc[BURN_IN],
}
show_table(pd.DataFrame(summary).rename_axis("season"), {"Gaussian": 4})

# %% tags=["hide-input"]
pooled_limit = compute_upper_limit(unmet_counts.sum(), len(stored))
terms = np.ceil((stored["sweeps"] - BURN_IN) / coupling.LAG_SWEEPS).clip(0)
mean_mcse = terms.std() / sqrt(len(terms))
max_bounds = season_bounds.max(axis=1)
glue("burn-in-seasons", f"{min(meeting_sweeps)}–{max(meeting_sweeps)}")
glue("burn-in-pairs", f"{pair_count}")
glue("burn-in-lag", f"{coupling.LAG_SWEEPS:,}")
glue("burn-in-bound", f"{max_bounds[BURN_IN]:.2f}")
glue("burn-in-limit", f"{upper_limits.max():.2f}")
glue("burn-in-mean-bound", f"{mean_bounds[BURN_IN]:.3f}")
glue("burn-in-mean-mcse", f"{mean_mcse:.3f}")
glue("burn-in-mean-limit", f"{pooled_limit:.3f}")
glue("burn-in-relaxation", f"{round(1 / min(gaps), -1):.0f}")
glue("burn-in-gaussian", f"{gaussian.loc[BURN_IN].max():.3f}")

# %%
show_markdown(f"""
The last three columns are for {BURN_IN:,} sweeps. By then {len(stored) - unmet_counts.sum()} of the
{len(stored)} pairs had met. **Averaged over the seasons, the estimated bound is
{mean_bounds[BURN_IN]:.3f}**, with a standard error of {mean_mcse:.3f}. The largest for one season
is {max_bounds[BURN_IN]:.2f}. The Gaussian approximation, which follows the mean offset and uses
no simulation, puts the distance itself at {gaussian.loc[BURN_IN].max():.3f} or less. By this
evidence the burn-in was enough, and for the whole table it was not extravagant: after 1,000 sweeps
that approximation is still as high as {gaussian.loc[1_000].max():.2f}.

The bound covers more than one draw. Two chains that have met stay together, so it also bounds the
probability that *anything* computed from the paper's kept sweeps differs from what a chain started
in $\\pi$ would have given. Be as exact about what it does not show.

- **It is an estimate, not a proof.** With {pair_count} pairs, the 95% upper confidence limit on its
  first term, the probability that a pair has not met, is {upper_limits.max():.2f} in the worst
  season. For the average over the seven seasons it is {pooled_limit:.3f}.
- **The later terms have no such limit.** They concern meeting times beyond
  {BURN_IN + coupling.LAG_SWEEPS:,}, and the longest seen is {stored["sweeps"].max():,}. They are
  negligible if the tail goes on falling as it does in the figure. No finite sample can exclude
  [a region that no chain has found](#ex-unseen-bottleneck).
- **It is for one spanning tree and one scan order**, the package's. The paper states neither, and
  [the scan matters](#ex-scan-order).
- **It is about the start only.** The Monte Carlo error of the kept draws is chapter 8's subject,
  and whether $\\pi$ is the right target is [chapter 13's](13_exact_tests.ipynb).
""")

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise", "ex-pairs-needed"]
# ### Easy: how many pairs?
#
# Suppose that every one of $n$ pairs meets within the burn-in. Show that the 95% upper confidence
# limit on the probability of not meeting is about $3 / n$. How many pairs would bring it to 0.001?

# %% [markdown] tags=["solution"]
# The limit is the $p$ at which $n$ meetings in a row have probability 0.05. From
# $(1 - p)^n = 0.05$ we get $p \approx -\log(0.05) / n$, and $-\log 0.05$ is almost 3.

# %% tags=["solution"]
show_markdown(f"It takes {np.ceil(np.log(0.05) / np.log(1 - 0.001)):,.0f} pairs.")

# %% [markdown] tags=["exercise", "ex-maximal-coupling"]
# ### Medium: a maximal coupling
#
# Let $p$ be `distributions[3]` and $q$ be `target`. Write a function that draws $X$ from $p$ and
# $Y$ from $q$ so that $\Pr(X \ne Y)$ is their total variation distance. Compare it with one common
# uniform, and with independent draws.

# %% [markdown] tags=["solution"]
# The two distributions share the mass $\min(p, q)$. With that total probability, draw one value
# from it for both. Otherwise draw each from what is left of its own distribution. The two
# remainders have no state in common.


# %% tags=["solution"]
def sample_maximal_coupling(p, q, rng):
    def draw_index(mass):
        return mass.cumsum().searchsorted(rng.random() * mass.sum())

    overlap = np.minimum(p, q)
    if rng.random() < overlap.sum():
        return (draw_index(overlap),) * 2
    return draw_index(p - overlap), draw_index(q - overlap)


p = distributions[3]
uniforms = rng.random(10_000)
maximal_pairs = np.transpose([sample_maximal_coupling(p, target, rng) for _ in uniforms])
common_pairs = p.cumsum().searchsorted(uniforms), target.cumsum().searchsorted(uniforms)
unequal_probabilities = {
    "Exact distance": distances[3],
    "Maximal coupling": np.not_equal(*maximal_pairs).mean(),
    "Common uniform": np.not_equal(*common_pairs).mean(),
    "Independent": 1 - p @ target,
}
show_table(pd.Series(unequal_probabilities).to_frame("Pr(X ≠ Y)"))

# %% [markdown] tags=["exercise", "ex-unseen-bottleneck"]
# ### Medium: a bound that misleads
#
# Multiply the third table's weight by $10^{-6}$, so that it forms a [bottleneck](#bottleneck).
# Estimate the bound after 50 steps from 500 pairs with a lag of 20, and compare it with the exact
# distance. Is the theorem wrong?

# %% tags=["solution"]
weights = target * np.where(np.arange(len(target)) == 2, 1e-6, 1)
bottleneck_matrix = build_metropolis_matrix(proposals, weights)
distribution_at_50 = np.linalg.matrix_power(bottleneck_matrix, 50)[START]
meeting_times = sample_meeting_times(bottleneck_matrix, START, 20, 500, rng)
comparison = {
    "estimated bound": estimate_bound(meeting_times, 20, 50),
    "exact distance": compute_total_variation(distribution_at_50, weights / weights.sum()),
    "relaxation time": round(1 / compute_spectral_gap(bottleneck_matrix), -3),
}
show_table(pd.DataFrame([comparison]), {"relaxation time": 0})

# %% [markdown] tags=["solution"]
# The theorem is about an expectation, and it holds. Very rarely $X$ crosses the bottleneck during
# its head start, and that pair then takes about a relaxation time to meet. Those pairs carry the
# whole expectation, and our sample has none. Starts spread over the fiber would expose this. In a
# real season the weights are log-concave along every cycle, and the Gaussian approximation agrees
# with the bound, so we have reason to expect no such region.

# %% [markdown] tags=["exercise", "ex-scan-order"]
# ### Medium: another scan
#
# The sweep takes the free cells in the order of the teams' codes. Is that order to blame for the
# slow direction? Shuffle it once, by permuting the rows and columns of `precision`, and find the
# approximate relaxation time. Then do the same for a [random scan](<#random scan>), which picks
# each step's cell at random.

# %% [markdown] tags=["solution"]
# With $n$ free cells, and $D$ the diagonal of $Q$, one random step multiplies the expected offset
# by $I - D^{-1} Q / n$. A sweep is $n$ such steps.

# %% tags=["solution"]
cell_count = len(precision)
permutation = rng.permutation(len(precision))
random_step = np.eye(cell_count) - precision / precision.diagonal()[:, None] / cell_count
matrices = {
    "By team": build_sweep_matrix(precision),
    "Shuffled once": build_sweep_matrix(precision[permutation][:, permutation]),
    "Random scan": np.linalg.matrix_power(random_step, cell_count),
}
radii = pd.Series({name: np.abs(np.linalg.eigvals(M)).max() for name, M in matrices.items()})
show_table((1 / (1 - radii)).to_frame("relaxation time"), 0)

# %% [markdown] tags=["solution"]
# The fault is not this order, but repeating any one order. Many cycles share each constraint cell,
# so each step mostly passes an offset on to the cells that follow. In a fixed order the offset
# arrives back where it began almost intact. A random scan scatters it.

# %% [markdown] tags=["exercise", "ex-from-the-past"]
# ### Hard: no burn-in at all
#
# On the six tables, `take_step` is monotone: with the same uniform, a higher state never lands
# below a lower one. So when chains from the first and last tables have met, chains from all tables
# have. Is their common state at that moment a draw from $\pi$? Now start them at time $-n$ and read
# them at time 0. If they differ, double $n$, and *keep* the uniforms already used for the later
# steps. Show that this gives an exact draw, and test both methods.

# %% [markdown] tags=["solution"]
# Imagine a chain that has run since time $-\infty$. At time 0 it has distribution $\pi$. It was
# somewhere at time $-n$, and every state at that time leads to the same one at time 0, so we know
# where it is. This is **coupling from the past**. Stopping a forward run is different, since the
# time of the meeting depends on the path, and chains meet more easily in some states than others.


# %% tags=["solution"]
def sample_at_meeting(rng):
    states = np.array([0, len(P) - 1])
    while states[0] != states[1]:
        uniform = rng.random()
        states = [take_step(state, uniform, P) for state in states]
    return states[0]


def sample_from_the_past(rng):
    uniforms = []
    while True:
        uniforms = [*rng.random(max(8, len(uniforms))), *uniforms]  # Extend into the past.
        low, high = 0, len(P) - 1
        for uniform in uniforms:
            low, high = take_step(low, uniform, P), take_step(high, uniform, P)
        if low == high:
            return low


samplers = {"At the meeting": sample_at_meeting, "From the past": sample_from_the_past}
frequencies = {
    name: np.bincount([sampler(rng) for _ in range(3_000)], minlength=len(P)) / 3_000
    for name, sampler in samplers.items()
}
show_table(pd.DataFrame(frequencies | {"Exact": target}, pd.Index(ants_runs, name="table")))

# %% [markdown]
# ## What we learned
#
# - The probability that two coupled chains differ bounds the distance between their distributions.
# - With a lag, meeting times alone bound the distance from the target, and remove burn-in bias.
# - A poor coupling gives a loose bound, never a false one. Too few pairs can give a false one.
# - A chain can be fast in every quantity that you watch and slow in one that you do not.
# - By our estimate the paper's burn-in was enough for its seasons, by a modest margin.
#
# [The next chapter](16_managers_posterior.ipynb) leaves tables for a continuous target.
#
# ## Further reading
#
# - [Levin and Peres (2017)](#levin2017) use couplings to prove bounds on mixing times.
# - [Biswas, Jacob and Vanetti (2019)](#biswas2019) introduce the L-lag bound, and
#   [Jacob, O'Leary and Atchadé (2020)](#jacob2020) the unbiased estimators, with couplings for
#   common samplers.
# - [Propp and Wilson (1996)](#propp1996) introduce coupling from the past.
