# %% [markdown]
# # A chain you can see
#
# Why should a random walk give the right answer?
#
# [Chapter 3](03_sampler.ipynb) shifted runs around cycles, and the tables that came out had the
# right probabilities. That was [Markov chain Monte Carlo](<#Markov chain Monte Carlo>), or MCMC: to
# average over more states than you can enumerate, wander among them by a rule that visits each as
# often as its probability says.
#
# This chapter shows why it works, on a league so small that the whole rule fits in a matrix that
# you can read. Here and in the next two chapters the exact answer is drawn in black, so you need
# take nothing on trust.

# %% tags=["hide-input"]
from functools import partial
from itertools import pairwise
from math import exp, inf, lgamma, log

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

import condwins
from condwins.finite import (
    build_metropolis_matrix,
    build_transition_matrix,
    compute_asymptotic_variance,
    compute_mixing_time,
    compute_spectral_gap,
    compute_total_variation,
    is_reversible,
)
from condwins.notebook import show_figure, show_markdown, show_table
from condwins.notebook.player import play_kernel
from condwins.report import style

style.use()


def enumerate_in_order(season):
    """Return the tables of `season` in the order of their first cell, and their probabilities."""
    exact = condwins.enumerate_tables(season, model="annis")
    order = np.argsort(exact.runs[:, 0])
    return exact.runs[order], exact.probability[order]


def create_integer_locator():
    return MaxNLocator(8, integer=True)


# %% [markdown]
# ## The states and the target
#
# The Ants, Bees and Cats play a few games. As in [chapter 2](02_permutation_framework.ipynb), a
# [contingency table](<#contingency table>) says how many runs each team scored against each other
# team. We want every table with the real one's [margins](#margins), a set that is called its
# [fiber](#fiber). If you run this chapter, try other scores: its text and figures follow them.

# %%
games = [
    ("Ants", "Bees", 1, 2),
    ("Ants", "Bees", 7, 8),
    ("Bees", "Cats", 3, 2),
    ("Bees", "Cats", 6, 2),
    ("Cats", "Ants", 1, 0),
    ("Cats", "Ants", 3, 1),
]
season = condwins.Season.from_games(games)
tables, target = enumerate_in_order(season)

# %% tags=["hide-input", "slide-fiber"]
labels = pd.Index(tables[:, 0], name="table")
state_count = len(labels)
columns = [f"{scorer[0]}→{opponent[0]}" for scorer, opponent in season.cells]
show_table(pd.DataFrame(tables, labels, columns).assign(probability=target), 3)

# %%
show_markdown(rf"""
"{columns[0]}" is the {season.cells[0][0]}' runs against the {season.cells[0][1]}. That cell
determines the others, so we name each table after it. The real one is table {season.runs[0, 0]}.
In the language of MCMC these {state_count} tables are the **states**, and the last column is the
[target distribution](<#target distribution>), $\pi$.
""")

# %% [markdown]
# A sampler is not allowed to see that column. For a real league, nobody can. It sees only a
# [weight](#weight) $w$, which is $\pi$ times an unknown
# [normalising constant](<#normalising constant>). A Bayesian is in the same position: a
# [posterior](#posterior) is the prior times the likelihood, over a constant that is too hard to
# compute. Everything in this chapter applies there too.
#
# In the paper's model a cell with $a$ runs in $g$ games has weight $g^a / a!$, and a table's weight
# is the product over its cells. Such products soon underflow, so we always work with logarithms.


# %%
def compute_log_weight(season, runs):
    """Return the log weight of the table `runs`, or −∞ if it is infeasible."""
    log_weight = 0.0
    for g, (a, b) in zip(season.games.tolist(), runs.reshape(-1, 2).tolist(), strict=True):
        if min(a, b) < 0 or a + b < g or (g == 1 and a == b):  # No game may be tied.
            return -inf
        log_weight += (a + b) * log(g) - lgamma(a + 1) - lgamma(b + 1)
    return log_weight


CYCLE = np.array([1, -1, -1, 1, 1, -1])  # Adding this to a table gives the next one.

# %% [markdown]
# ## Metropolis in a few lines
#
# Toss a coin, and **propose** the table one step up or one step down. If the
# [proposal](#proposal) is heavier, accept it. If it is lighter, accept it with probability
# $w(\text{proposal}) / w(\text{current})$, and otherwise stay where you are. The normalising
# constant cancels in that ratio. This is the algorithm of
# [Metropolis et al. (1953)](#metropolis1953).


# %% tags=["slide-metropolis"]
def take_metropolis_step(runs, rng, season=season):
    proposal = runs + CYCLE if rng.random() < 0.5 else runs - CYCLE
    log_ratio = compute_log_weight(season, proposal) - compute_log_weight(season, runs)
    if rng.random() < exp(min(0, log_ratio)):
        return proposal
    return runs


# %% [markdown]
# A rule that takes one state to the next is a [kernel](#kernel). Every sampler that you write in
# this course is a function of this form, `step(runs, rng)`. Watch this one from the real table, and
# notice that a rejected proposal still adds to the histogram.

# %%
play_kernel(season, take_metropolis_step)

# %% [markdown]
# `condwins.sample` runs any such function. It repeats `runs = step(runs, rng)` and records each
# result, changed or not, as one **draw**. To see what the acceptance test is for, we also run a
# walk that accepts every feasible proposal. Where will that one spend its time?


# %%
def take_unweighted_step(runs, rng):
    proposal = runs + CYCLE if rng.random() < 0.5 else runs - CYCLE
    return proposal if compute_log_weight(season, proposal) > -inf else runs


options = {"model": "annis", "chains": 1, "draws": 20_000}
metropolis_draws = condwins.sample(season, method=take_metropolis_step, **options)
unweighted_draws = condwins.sample(season, method=take_unweighted_step, **options)
chain = metropolis_draws.runs[0, :, 0]  # The first cell of each draw

# %% tags=["hide-input"]
fig, axes = plt.subplots(
    2, 2, figsize=(style.WIDTH, 4.3), sharey=True, sharex="col", width_ratios=[2, 1]
)
for (trace_ax, histogram_ax), values, title, colour in (
    (axes[0], unweighted_draws.runs[0, :, 0], "Accept everything", style.WRONG),
    (axes[1], chain, "Metropolis", style.CHAIN),
):
    trace_ax.step(range(120), values[:120], color=colour, linewidth=1.2)
    trace_ax.set(title=title, ylabel="Table")
    histogram_ax.barh(labels, [(values == label).mean() for label in labels], color=colour)
    histogram_ax.plot(target, labels, "D", color=style.EXACT, label="Exact", clip_on=False)
fig.legend(*histogram_ax.get_legend_handles_labels(), loc="upper right", borderaxespad=0)
trace_ax.yaxis.set_major_locator(create_integer_locator())
trace_ax.set(xlabel="Draw")
histogram_ax.set(xlabel="Proportion")
show_figure(
    "fig-first-chain",
    f"""Left: a [trace plot](<#trace plot>) of each walk's first draws. Right: where it spent all
    {len(chain):,}. The first walk treats every table alike. Metropolis matches the target, by
    rejecting.""",
    alt=f"""Two traces over {state_count} tables, each beside a bar chart. The first has level bars
    that miss the exact marks. The second lingers near table {labels[target.argmax()]}, and its bars
    meet the marks.""",
)

# %% [markdown]
# ## The transition matrix
#
# The walk has no memory: where it goes next depends only on where it is. That makes it a
# [Markov chain](<#Markov chain>), and all there is to know about it is its
# [transition matrix](<#transition matrix>). The entry $P_{xy}$ is the probability of going next to
# $y$ from $x$: the probability $Q_{xy}$ of proposing $y$, times that of accepting it. Whatever is
# left of a row is the probability of staying.

# %%
offsets = tables[:, 0] - tables[:, :1]  # offsets[x, y] = y − x
fair_coin = (abs(offsets) == 1) / 2  # Q
ratios = target / target[:, None]  # ratios[x, y] = w(y) / w(x)
accepted = fair_coin * np.minimum(1, ratios)
P = accepted + np.diag(1 - accepted.sum(axis=1))

# %% tags=["hide-input", "slide-transition-matrix"]
show_table(pd.DataFrame(P, labels.rename("from ↓ to →"), list(labels)), 3)

# %% tags=["hide-input"]
extent = np.ptp(labels) + 1
scale = min(1, 6 / extent)  # The sizes below suit up to 6 states.
fig, ax = plt.subplots(figsize=(style.WIDTH, 2))
areas = (330 + 1000 * target / target.max()) * scale**2
ax.scatter(labels, np.zeros(state_count), areas, color=style.EXACT)
font = {"ha": "center", "va": "center", "fontsize": 10 * scale}
for x, label in enumerate(labels):
    ax.text(label, 0, label, color="white", weight="bold", **font)
    ax.text(label, -0.9, f"{P[x, x]:.2f}", **font)
for x, y in np.argwhere(fair_coin):
    arrow = {"arrowstyle": "-|>", "connectionstyle": "arc3,rad=-0.6", "color": style.CHAIN}
    arrow |= {"shrinkA": areas[x] ** 0.5 / 2 + 1, "shrinkB": areas[y] ** 0.5 / 2 + 1}
    arrow |= {"linewidth": (0.5 + 4 * P[x, y]) * scale, "mutation_scale": 11 * scale}
    ax.annotate("", (labels[y], 0), (labels[x], 0), arrowprops=arrow)
    midpoint = (labels[x] + labels[y]) / 2, 0.48 * (y - x) * min(1.3, 6 / extent)
    ax.text(*midpoint, f"{P[x, y]:.2f}", color=style.CHAIN, **font)
ax.text(labels[0] - 0.55, -0.9, "Stay:", **font)
ax.set(xlim=(labels[0] - 0.85, labels[-1] + 0.4), ylim=(-1.05, 0.7))
ax.axis("off")
show_figure(
    "fig-six-states",
    """The same matrix as a graph. A larger circle is a likelier table. Every proposal of a likelier
    table is accepted, and so has the coin's probability of one half.""",
    alt=f"""{state_count} circles in a row, joined by arrows in both directions. Arrows that point
    towards the largest circle are thick, and those that point away are thinner.""",
)

# %% [markdown]
# With the matrix we need no random numbers. Write the probabilities of being at each table as a row
# $p$. One step later they are $pP$, and $n$ steps later $pP^n$. Start the chain at the least likely
# table, and watch.

# %%
start_index = target.round(12).argmin()


def compute_distribution(P, step_count):
    """Return the probability of each state, `step_count` steps after the start."""
    return np.linalg.matrix_power(P, step_count)[start_index]


# %% tags=["hide-input"]
fig, axes = plt.subplots(2, 2, figsize=(style.WIDTH, 3.8), sharex=True, sharey=True)
step_counts = [1, 3, 8, max(20, compute_mixing_time(P, 0.02))]
for ax, step_count in zip(axes.flat, step_counts, strict=True):
    ax.bar(labels, compute_distribution(P, step_count), color=style.CHAIN)
    ax.plot(labels, target, "D", color=style.EXACT, label="Exact", clip_on=False)
    ax.set(title=f"After step {step_count}")
ax.xaxis.set_major_locator(create_integer_locator())
fig.legend(*ax.get_legend_handles_labels(), loc="upper right", borderaxespad=0)
fig.supxlabel("Table", fontsize=11)
fig.supylabel("Probability", fontsize=11)
show_figure(
    "fig-forgetting",
    f"Where the chain may be, after starting at table {labels[start_index]}. It nears the target.",
    alt="Four bar charts. The bars begin at one end of the row, and end on the exact marks.",
)

# %% [markdown]
# ## Detailed balance
#
# Once the probabilities are $\pi$ they stay so: $\pi P = \pi$. A distribution that a step leaves
# unchanged is [stationary](<#stationary distribution>), or **invariant**. Why is it our target, of
# all distributions?
#
# Picture a great crowd of walkers, spread over the tables according to $\pi$. In one step a
# proportion $\pi_x P_{xy}$ of the crowd flows from $x$ to $y$.

# %% tags=["slide-flows"]
flows = target[:, None] * P
edge_labels = [f"{x} and {y}" for x, y in pairwise(labels)]
show_table(
    pd.DataFrame({"flow up": np.diag(flows, 1), "flow down": np.diag(flows, -1)}, edge_labels), 4
)

# %% [markdown]
# Each flow is cancelled by the flow back, so no table gains or loses. This is
# [detailed balance](<#detailed balance>), and a chain that has it is [reversible](#reversible):
#
# $$
# \pi_x P_{xy} = \pi_y P_{yx}.
# $$
#
# Sum both sides over $x$, and you have $\pi P = \pi$. Metropolis is built to make it so. For
# neighbours $x$ and $y$ the flow is
#
# $$
# \pi_x \cdot \tfrac12 \min\left(1, \frac{\pi_y}{\pi_x}\right) = \tfrac12 \min(\pi_x, \pi_y),
# $$
#
# which reads the same in both directions. The proof looks at two tables at a time. That is why it
# holds for a real league too, whose matrix nobody could write down.
#
# ## Hastings, and Gibbs
#
# The proof needed a symmetric proposal. Suppose that $Q_{xy}$ differs from $Q_{yx}$. A move that is
# proposed more often than its reverse must then be accepted less often, with probability
#
# $$
# \min\left(1, \frac{w_y}{w_x} \cdot \frac{Q_{yx}}{Q_{xy}}\right).
# $$
#
# The second fraction is the [Hastings ratio](<#Hastings ratio>), and the rule is
# [Metropolis–Hastings](<#Metropolis–Hastings>) ([Hastings, 1970](#hastings1970)). The flow is now
# $\min(\pi_x Q_{xy}, \pi_y Q_{yx})$, again the same both ways. So we may propose however we like,
# as long as each move can be undone. Here are four ways. Which will reach the target soonest, and
# which last?

# %%
proposal_matrices = {
    "Fair coin": fair_coin,
    "Biased coin": 0.9 * (offsets == 1) + 0.1 * (offsets == -1),
    "Uniform": np.full((state_count, state_count), 1 / state_count),
    "Gibbs": np.tile(target, (state_count, 1)),
}
matrices = {name: build_metropolis_matrix(Q, target) for name, Q in proposal_matrices.items()}

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, 2, figsize=(style.WIDTH, 3.8), sharex=True, sharey=True)
middle_index = (state_count - 1) // 2
for ax, (name, Q) in zip(axes.flat, proposal_matrices.items(), strict=True):
    ax.bar(labels, Q[middle_index], color=style.MUTED)
    ax.set(title=name)
ax.xaxis.set_major_locator(create_integer_locator())
fig.supxlabel("Proposed table", fontsize=11)
fig.supylabel("Probability of proposing", fontsize=11)
show_figure(
    "fig-proposals",
    f"What each of the four rules proposes from table {labels[middle_index]}.",
    alt="""Four bar charts: two equal bars on the neighbours; a short and a tall bar on the
    neighbours; level bars on every table; and bars in the shape of the target.""",
)

# %% [markdown]
# `build_metropolis_matrix` repeats our calculation of $P$, with the Hastings ratio. After 10,000
# steps, all four chains are on the target.

# %% tags=["hide-input"]
limits = {name: compute_distribution(matrix, 10_000) for name, matrix in matrices.items()}
show_table(pd.DataFrame(limits | {"Exact": target}, list(labels)).T, 3)

# %% [markdown]
# The uniform proposal ignores the current table, which makes it an
# [independence sampler](<#independence sampler>). The last is chapter 3's
# [Gibbs sampler](<#Gibbs sampler>) ([Geman and Geman, 1984](#geman1984)). It weighs every table
# along a cycle and picks one in proportion, which is a draw from the
# [full conditional](<#full conditional>). Its $Q_{xy}$ is proportional to $w_y$, so the Hastings
# ratio cancels the ratio of weights. Gibbs is the special case of Metropolis–Hastings that accepts
# every proposal.
#
# ## The spectral gap
#
# All four are right in the end, but the end comes sooner for some. Measure how far a chain is from
# its target by the [total variation distance](<#total variation distance>),
# $\tfrac12 \sum_x |p_x - \pi_x|$: the probability that would have to be moved to turn one
# distribution into the other. The [mixing time](<#mixing time>) is the number of steps that brings
# it down to $1/4$, from the worst start.
#
# The matrix predicts that distance. Its largest eigenvalue is 1, and belongs to $\pi$. For a
# reversible chain, the rest of the starting distribution is a sum of other eigenvectors, and each
# step multiplies each of them by its eigenvalue. The last to fade is the one whose eigenvalue
# $\lambda$ is next largest in size, so the distance shrinks like $|\lambda|^n$. The
# [spectral gap](<#spectral gap>) is $1 - |\lambda|$.

# %% tags=["slide-gaps"]
gaps = pd.Series({name: compute_spectral_gap(matrix) for name, matrix in matrices.items()})
mixing_times = {name: compute_mixing_time(matrix) for name, matrix in matrices.items()}
show_table(pd.DataFrame({"spectral gap": gaps, "1 / gap": 1 / gaps, "mixing time": mixing_times}))

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.8))
step_counts = np.arange(max(40, 2 * mixing_times["Fair coin"]) + 1)
line_styles = zip([style.CHAIN, style.OBSERVED, style.REPAIRED, style.PAPER], "os^D", strict=True)
for (name, matrix), (colour, marker) in zip(matrices.items(), line_styles, strict=True):
    distributions = [compute_distribution(matrix, n) for n in step_counts]
    distances = np.array([compute_total_variation(p, target) for p in distributions]).clip(1e-12)
    ax.semilogy(step_counts, distances, color=colour, marker=marker, markevery=4, label=name)
    last_step = np.flatnonzero(distances > 1e-9)[-1]
    if last_step > 0:
        predicted = distances[last_step] * (1 - gaps[name]) ** (step_counts - last_step)
        ax.semilogy(step_counts, predicted, ":", color=style.EXACT, linewidth=1.2)
ax.set(xlabel=f"Steps from table {labels[start_index]}", ylabel="Total variation distance")
ax.set(ylim=(1e-6, 2))
fig.legend(loc="outside upper left", ncols=2)
show_figure(
    "fig-spectral-gap",
    """On this logarithmic scale, each distance ends up falling in a straight line. The dotted
    lines have the slopes that the eigenvalues predict.""",
    alt=f"""Four falling lines. That of the {gaps.idxmin().lower()} proposal ends with the gentlest
    slope, and that of Gibbs drops off the chart at the first step.""",
)

# %%
show_markdown(f"""
A chain forgets its start on a time scale of 1 / gap, its [relaxation time](<#relaxation time>):
{1 / gaps["Fair coin"]:.0f} steps with the fair coin, and {1 / gaps["Biased coin"]:.0f} with the
biased one. A chain that forgets quickly is said to **mix** well.

Gibbs forgets in one step, but this league flatters it. There is only one cycle, so a Gibbs step
weighs every table there is. With hundreds of cycles it renews one at a time, and a step costs far
more than the two weights that Metropolis needs.
""")

# %% [markdown]
# ## A chain that cannot get there
#
# Detailed balance says that a chain which has reached $\pi$ stays there. It does not say that the
# chain will reach it. Let the three teams meet only once each, and run the same kernel.

# %%
short_games = [("Ants", "Bees", 6, 4), ("Bees", "Cats", 7, 2), ("Cats", "Ants", 4, 5)]
short_season = condwins.Season.from_games(short_games)
take_short_step = partial(take_metropolis_step, season=short_season)
short_draws = condwins.sample(short_season, method=take_short_step, **options)

# %% tags=["hide-input"]
short_tables, short_target = enumerate_in_order(short_season)
short_labels = short_tables[:, 0]
short_start = short_season.runs[0, 0]
tie_labels = np.setdiff1d(np.arange(short_labels[0], short_labels[-1]), short_labels)
class_indices = np.searchsorted(tie_labels, short_labels)
unreachable_mass = short_target[class_indices != np.searchsorted(tie_labels, short_start)].sum()

fig, ax = plt.subplots(figsize=(style.WIDTH, 2.9))
proportions = [(short_draws.runs[0, :, 0] == label).mean() for label in short_labels]
ax.bar(short_labels, proportions, color=style.WRONG, label="Metropolis")
ax.plot(short_labels, short_target, "D", color=style.EXACT, label="Exact", clip_on=False)
for label in tie_labels:
    ax.text(label, 0.02, "a tie", ha="center", rotation=90)
ax.set(xlabel="Table", ylabel="Proportion of draws")
ax.xaxis.set_major_locator(create_integer_locator())
fig.legend(loc="outside upper left", ncols=2)
show_figure(
    "fig-reducible",
    f"""The same Metropolis rule, started at table {short_start}. The tables that it cannot reach
    hold {unreachable_mass:.0%} of the probability.""",
    alt="Exact marks stand on every feasible table, but the bars stop at a gap marked as a tie.",
)

# %%
show_markdown(
    f"""
    Table {tie_labels[0]} would make one of the games a tie. Its weight is zero, and a chain that
    moves one step at a time cannot pass it. The states fall into {len(set(class_indices))}
    [communicating classes](<#communicating class>), and the chain stays in the one where it starts.
    """
    if len(tie_labels)
    else "With these scores, no tie lies between two feasible tables. Try others."
)

# %% [markdown]
# A chain that can get from every state to every other is [irreducible](#irreducible). One that
# cannot has a spectral gap of zero. Here a longer step restores it.

# %%
short_offsets = short_tables[:, 0] - short_tables[:, :1]
short_gaps = {}
for width in 1, 2:
    Q = ((abs(short_offsets) >= 1) & (abs(short_offsets) <= width)) / (2 * width)
    short_gaps[f"Up to ±{width}"] = compute_spectral_gap(build_metropolis_matrix(Q, short_target))
show_table(pd.DataFrame({"spectral gap": short_gaps}))

# %% [markdown]
# ## The ergodic theorem
#
# We now have both conditions of the [ergodic theorem](<#ergodic theorem>). Take a chain on finitely
# many states, for which $\pi$ is **invariant**, and which is **irreducible**. Then, for any
# function $f$ and from any start, with probability one,
#
# $$
# \frac1n \sum_{t=1}^n f(X_t) \to \sum_x \pi_x f(x).
# $$
#
# For $pP^n$ to converge too, the chain must be [aperiodic](#aperiodic): not locked into a rhythm,
# such as odd, even, odd. Any probability of staying put is enough for that.
#
# Here is the theorem at work, on the number that we came for. Each table implies expected wins for
# each team, and we average them over the draws.

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 2.9))
draw_counts = np.arange(1, len(chain) + 1)
for ax, title, draws, colour in (
    (axes[0], "First league", metropolis_draws, style.CHAIN),
    (axes[1], "Short season", short_draws, style.WRONG),
):
    ax.semilogx(draw_counts, draws.expected_wins()[0, :, 0].cumsum() / draw_counts, color=colour)
    exact_wins = condwins.enumerate_tables(draws.season, model="annis").expected_wins.iloc[0]
    ax.axhline(exact_wins, color=style.EXACT, linestyle="--", label="Exact")
    ax.set(title=title, xlabel="Draws so far")
axes[0].set(ylabel=f"The {season.teams[0]}' expected wins")
axes[0].legend()
show_figure(
    "fig-running-average",
    """The running average in each of our two leagues. Both settle down. Without the dashed line,
    you could not tell which had settled on the truth.""",
    alt="Two wandering lines that level off: the left on the exact answer, the right away from it.",
)

# %% [markdown]
# ## Check your kernel
#
# So a kernel has just two things to prove. On a league small enough to enumerate,
# `condwins.check_kernel` tests both, and needs no chain. It draws tables from the exact target,
# takes one step from each, and tests whether the results still follow the target. It also steps
# from every table, however rare, and looks for tables that the steps never connect. Use it on every
# kernel that you write. Our weight is the paper's, so we name the paper's model, `"annis"`.

# %%
condwins.check_kernel(season, take_metropolis_step, model="annis")

# %% [markdown]
# Finding no fault is not enough for a pass. Counting the steps from each table to each other
# estimates the transition matrix, and from that the check works out how far the stationary
# distribution could be from the target. That is the bound in the report. The kernel of the short
# season fails, for the reason that we saw.

# %%
condwins.check_kernel(short_season, take_short_step, model="annis")

# %% [markdown]
# There is a third verdict. The next kernel is correct, since staying put keeps any target. But it
# almost never moves, and a step that stays says almost nothing about where the chain will end up.
# The check cannot tell it from a wrong kernel, and says so.


# %%
def take_lazy_step(runs, rng):
    return take_metropolis_step(runs, rng) if rng.random() < 0.001 else runs


condwins.check_kernel(season, take_lazy_step, model="annis")

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise", "ex-one-entry"]
# ### Easy: one entry by hand
#
# Find the two likeliest tables in the list. Call the likeliest $x$, and the other $y$. From their
# cells, work out $w(y) / w(x)$ with a pencil, and then $P_{xy}$ and $P_{yx}$. Compare them with how
# often `chain` really made those moves.

# %% [markdown] tags=["solution"]
# Each pair's total is the same in both tables, so the powers of $g$ cancel. A cell that rises to
# $a$ divides the weight by $a$, and a cell that falls from $a$ multiplies it by $a$.

# %% tags=["solution"]
from_table, to_table = tables[np.argsort(-target.round(12), stable=True)[:2]]
ratio = from_table[to_table < from_table].prod() / to_table[to_table > from_table].prod()
x, y = from_table[0], to_table[0]
frequencies = [(chain[1:][chain[:-1] == x] == y).mean(), (chain[1:][chain[:-1] == y] == x).mean()]
entries = {"by hand": [ratio / 2, 1 / 2], "counted": frequencies}
show_table(pd.DataFrame(entries, [f"{x} to {y}", f"{y} to {x}"]), 3)

# %% [markdown] tags=["exercise", "ex-periodic"]
# ### Easy: a chain with a rhythm
#
# A chain on two equally likely states always moves to the other one. Is it reversible? Is it
# irreducible? Find its spectral gap, and that of the [lazy chain](<#lazy chain>), which first
# tosses a coin to decide whether to move at all.

# %% tags=["solution"]
swap = np.array([[0, 1], [1, 0]])
swap_gaps = [compute_spectral_gap(swap), compute_spectral_gap((swap + np.eye(2)) / 2)]
show_table(pd.DataFrame({"spectral gap": swap_gaps}, ["Always moves", "Lazy"]))

# %% [markdown] tags=["solution"]
# It is both, and its averages converge. But it is periodic: it has the eigenvalue $-1$, and however
# long it runs, you can tell where it started. The coin removes the rhythm.

# %% [markdown] tags=["exercise", "ex-barker"]
# ### Medium: another way to accept
#
# With $r$ the ratio of weights, accept with probability $r / (1 + r)$ in place of $\min(1, r)$.
# This is the rule of [Barker (1965)](#barker1965). Show that it has detailed balance. Write it as a
# kernel and check it, here or [in the lab](../book/lab.md#league=chapter-6&kernel=metropolis). Does
# it mix better or worse?

# %% [markdown] tags=["solution"]
# The flow between neighbours is $\tfrac12 \pi_x \pi_y / (\pi_x + \pi_y)$, which is symmetric.


# %% tags=["solution"]
def take_barker_step(runs, rng):
    proposal = runs + CYCLE if rng.random() < 0.5 else runs - CYCLE
    ratio = exp(compute_log_weight(season, proposal) - compute_log_weight(season, runs))
    return proposal if rng.random() < ratio / (1 + ratio) else runs


condwins.check_kernel(season, take_barker_step, model="annis")

# %% tags=["solution"]
barker = build_transition_matrix(fair_coin * ratios / (1 + ratios))
comparison = {
    name: [compute_spectral_gap(matrix), compute_asymptotic_variance(matrix, labels)]
    for name, matrix in (("Metropolis", P), ("Barker", barker))
}
show_table(pd.DataFrame(comparison, ["spectral gap", "asymptotic variance"]).T)

# %% [markdown] tags=["solution"]
# The [asymptotic variance](<#asymptotic variance>) is $n$ times the variance of a long average over
# $n$ draws, here of the first cell. Barker's is larger, because it rejects more. With a given
# proposal, no reversible rule accepts any move more often than Metropolis–Hastings, and so none has
# a smaller asymptotic variance for any quantity. This is the
# [Peskun ordering](<#Peskun ordering>) ([Peskun, 1973](#peskun1973)).

# %% [markdown] tags=["exercise", "ex-sweep-balance"]
# ### Medium: right without being reversible
#
# Let one draw be a step with the fair coin, followed by a step with the biased one. Is $\pi$ still
# stationary? Does detailed balance still hold? What if each draw picks one of the two at random?

# %% tags=["solution"]
fair_matrix, biased_matrix = matrices["Fair coin"], matrices["Biased coin"]
properties = {
    name: [np.allclose(target @ matrix, target), is_reversible(matrix, target)]
    for name, matrix in (
        ("In turn", fair_matrix @ biased_matrix),
        ("At random", (fair_matrix + biased_matrix) / 2),
    )
}
show_table(pd.DataFrame(properties, ["stationary", "reversible"]).T)

# %% [markdown] tags=["solution"]
# Each step keeps $\pi$, so any composition or mixture of them does. Played backwards, though, a
# composition takes its steps in the other order, so in general it is not reversible. Detailed
# balance is sufficient, not necessary. The paper's Gibbs sweep takes its cycles in a fixed order, a
# [systematic scan](<#systematic scan>), and is correct for just this reason. A
# [random scan](<#random scan>) is reversible too.

# %% [markdown] tags=["exercise", "ex-write-gibbs"]
# ### Hard: write a Gibbs sampler
#
# Add the Dogs, as below. This league needs three cycles. Find them, and write a kernel `step` that
# draws from the full conditional along each in turn. Check it with
# `condwins.check_kernel(dog_season, step, model="annis")`, or
# [in the lab](../book/lab.md#league=chapter-6-dogs&kernel=blank). Then leave out one cycle, make
# `draws` with `condwins.sample(dog_season, "annis", method=step)`, and read what
# `condwins.check_sampler(dog_season, draws)` says of them. Would your code survive a real season,
# whose log weights are in the minus thousands?

# %%
dog_games = [("Dogs", "Ants", 2, 3), ("Dogs", "Ants", 1, 4), ("Dogs", "Bees", 5, 2)]
dog_season = condwins.Season.from_games(games + dog_games)
print(*[scorer[0] + opponent[0] for scorer, opponent in dog_season.cells])

# %% [markdown] tags=["solution"]
# One cycle is the old one. The others are [basic moves](<#basic move>): the Ants and Bees trade
# runs scored against the Cats and Dogs, and the reverse. On a real season, `exp` of every log
# weight would underflow to zero. Subtracting the largest first changes no ratio, and prevents that.

# %% tags=["solution"]
DOG_CYCLES = np.array(
    [
        [1, -1, -1, 1, 0, 0, 1, -1, 0, 0],
        [0, 0, 1, 0, -1, 0, -1, 0, 1, 0],
        [0, 0, 0, 1, 0, -1, 0, -1, 0, 1],
    ]
)


def take_gibbs_sweep(runs, rng, season=dog_season, cycles=DOG_CYCLES):
    for cycle in cycles:
        steps = np.arange(-runs[cycle > 0].min(), runs[cycle < 0].min() + 1)
        candidates = runs + steps[:, None] * cycle
        log_weights = np.array([compute_log_weight(season, table) for table in candidates])
        cumulative = np.exp(log_weights - log_weights.max()).cumsum()
        runs = candidates[cumulative.searchsorted(rng.random() * cumulative[-1], side="right")]
    return runs


condwins.check_kernel(dog_season, take_gibbs_sweep, model="annis")

# %% tags=["solution"]
step = partial(take_gibbs_sweep, cycles=DOG_CYCLES[1:])
draws = condwins.sample(dog_season, "annis", method=step)
condwins.check_sampler(dog_season, draws)

# %% [markdown]
# ## What we learned
#
# - A Markov chain is its transition matrix, and a sampler is a chain whose stationary distribution
#   is the target.
# - Detailed balance makes the target stationary. Metropolis–Hastings gets it from ratios of
#   weights alone, and Gibbs is the case that always accepts.
# - The ergodic theorem also needs irreducibility, and nothing in the acceptance test sees to that.
# - The spectral gap says how fast the chain forgets its start.
#
# The reducible chain looked as settled as the right one.
# [The next chapter](07_when_a_sampler_lies.ipynb) collects more such samplers, and asks what can
# catch them.
#
# ## Further reading
#
# - [Levin and Peres (2017)](#levin2017) is the textbook on finite chains. Its chapters 3, 4 and 12
#   cover Metropolis chains, mixing times and eigenvalues.
# - [Geyer (2011)](#geyer2011) is a practical introduction to MCMC, and
#   [Casella and George (1992)](#casella1992) explain the Gibbs sampler.
#   [Gelfand and Smith (1990)](#gelfand1990) made it a standard tool of Bayesian statistics.
# - [Tierney (1994)](#tierney1994) and [Roberts and Rosenthal (2004)](#roberts2004) extend this
#   chapter's theorems to continuous state spaces.
