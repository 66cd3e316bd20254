# %% [markdown]
# # The sampler
#
# How can we average over more tables than could ever be enumerated?
#
# A pollster does not ask every voter. In the same way, a few thousand tables would do, if each came
# up in proportion to its [weight](<#weight>). Averaging over random draws is called **Monte
# Carlo**, and a recipe for making the draws is a **sampler**.
#
# Fresh tables with the right margins are hard to find, but we have one already: the season that was
# played. So start there, make a small random change, then another, and keep going. A sequence in
# which each table depends only on the one before is a **Markov chain**, and the whole method is
# **Markov chain Monte Carlo**, or MCMC. This chapter builds [the paper's](#annis) chain on the tiny
# league of [chapter 2](02_permutation_framework.ipynb), where we know the exact answer.

# %% tags=["hide-input"]
from math import factorial, prod

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import nchypergeom_fisher

import condwins
from condwins.feasibility import is_feasible_table
from condwins.notebook import show_figure, show_markdown, show_source, show_table
from condwins.notebook.drawing import draw_table
from condwins.report import style
from condwins.sampler import reference
from condwins.sampler.graph import build_moves, get_cycle_signs
from condwins.teaching.leagues import tiny_games

style.use()

# %%
season = condwins.Season.from_games(tiny_games())
exact = condwins.enumerate_tables(season, model="annis")
observed = season.runs.ravel()  # Shape (cell,).
cell_names = [" against ".join(cell) for cell in season.cells]

# %% [markdown]
# ## Moves that keep the margins
#
# No cell can change alone. Add $t$ runs to one, and its column is $t$ too high, so another cell in
# that column must lose $t$. Now that cell's row is short, so a third must gain $t$. This goes on
# until the trail comes back to the row where it began. Such a closed trail is a **cycle**. Shifting
# runs around it, by any integer $t$ that leaves no cell negative, keeps every margin.

# %%
graph = condwins.ScheduleGraph(season)
cycles = graph.cycle_basis

# %% tags=["hide-input"]
fig, axes = plt.subplots(len(cycles), figsize=(style.WIDTH, 7.4))
for number, (ax, cycle) in enumerate(zip(axes, cycles, strict=True), 1):
    draw_table(ax, season, observed, cycle)
    ax.set_title(f"Cycle {number}: {cell_names[cycle[0]]}")
show_figure(
    "fig-cycles",
    """Three cycles in the observed table. Each row and column has as many plus signs as minus
    signs, so the margins hold for any $t$. The outlined cell lies on no other of the three.""",
    alt="""Three copies of the table. In two, four cells at the corners of a rectangle are marked
    plus t and minus t in turn. In the third, six cells are.""",
)

# %% [markdown]
# The shortest cycle is a rectangle, which gives a [basic move](<#basic move>). The third here needs
# six cells, because every rectangle through its outlined cell has a corner on a
# [structural zero](<#structural zero>).
#
# ## Free cells and constraint cells
#
# Cover up every cell but the three outlined ones, and you can work the others out from the margins,
# as in a sudoku. The outlined cells are **free cells**. The paper calls the others **constraint
# cells**. To change one free cell and no other, shift runs around its cycle.
#
# The paper calls finding the constraint cells tedious. A graph makes it quick. Draw a node for each
# row and each column, and an edge for each cell, from its row to its column. Choose just enough
# edges to connect all the nodes, with no cycle: a **spanning tree**. Those are the constraint
# cells. Every other edge forms exactly one cycle with the tree, and those cycles are a **cycle
# basis** of the graph.

# %%
is_constraint = graph.constraint_cells

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 3))
row_y, column_y = np.arange(4), np.array([2, 3, 0, 1])  # An order in which few edges cross.
for label, mask, options in [
    ("Constraint cell", is_constraint, {"color": style.MUTED}),
    ("Free cell", ~is_constraint, {"color": style.CHAIN, "linestyle": "--", "linewidth": 2.4}),
]:
    lines = ax.plot([row_y[season.scorer[mask]], column_y[season.opponent[mask]]], **options)
    lines[0].set_label(label)
for side, offset, align, title in (0, -10, "right", "Rows"), (1, 10, "left", "Columns"):
    ax.plot([side] * len(season.teams), range(len(season.teams)), "o", color=style.EXACT, ms=9)
    ax.text(side, -0.45, title, ha="center", weight="bold")
    for y, name in zip([row_y, column_y][side], season.teams, strict=True):
        ax.annotate(name, (side, y), (offset, 0), textcoords="offset points", ha=align, va="center")
ax.set(xlim=(-0.25, 1.25), ylim=(3.3, -0.8))
ax.axis("off")
fig.legend(loc="outside lower center", ncols=2)
show_figure(
    "fig-spanning-tree",
    f"""The same table as a graph. The {is_constraint.sum()} solid edges connect all
    {2 * len(season.teams)} nodes. Follow a dashed edge and return along solid ones, and you trace
    one of [the cycles](#fig-cycles).""",
    alt="""Four nodes for rows on the left and four for columns on the right, joined by seven solid
    lines and three dashed ones.""",
)

# %% [markdown]
# There are many spanning trees, and the paper does not say which it used. A good one goes through
# the cells with the most runs, which leaves the free cells the most room. `ScheduleGraph` ranks the
# cells by their fitted means. The plain version in `condwins/sampler/reference.py`, which we follow
# from here on, ranks them by their observed runs, so its free cells need not be the outlined ones.

# %%
show_source(reference.find_constraint_cells)

# %% [markdown]
# It is convenient to write a cycle as a **move**: a vector with +1 and −1 on the cycle's cells and
# 0 elsewhere, so that a shift by $t$ is `runs + t * move`. We need not trace the cycles to find the
# moves. Add 1 to a free cell, and solve for the change in the constraint cells that keeps the
# margins.

# %%
show_source(reference.find_moves)

# %%
moves = reference.find_moves(season)
show_table(pd.DataFrame(moves.T, cell_names, ["Move 1", "Move 2", "Move 3"]))

# %% [markdown]
# ## One step by hand
#
# How far should we shift? The **Gibbs sampler** ([Geman and Geman, 1984](#geman1984)) has a simple
# rule. Take one free cell and hold the others fixed. Only a handful of tables remain, one for each
# $t$. Draw one in proportion to its weight. Their probabilities are the free cell's **full
# conditional** distribution.
#
# Here is that step for cycle 1, from the observed table. A table's weight is the product of
# $g^x / x!$ over its cells. The cells off the cycle are the same for every $t$, so they cancel, and
# we need only four.

# %% tags=["slide-gibbs-step"]
cycle = cycles[0]
games = season.cell_games
signs = get_cycle_signs(cycle)  # +1, −1, +1, −1

rows = {}
for t in range(-observed[cycle[0::2]].min(), observed[cycle[1::2]].min() + 1):
    runs = observed.copy()
    runs[cycle] += t * signs
    feasible = is_feasible_table(season.games, runs)
    weight = prod(games[cell] ** runs[cell] / factorial(runs[cell]) for cell in cycle)
    rows[t] = ",".join(map(str, runs[cycle])), feasible * weight

conditional = pd.DataFrame(rows.values(), pd.Index(rows, name="t"), ["Cells", "Weight"])
conditional["P(t)"] = conditional["Weight"] / conditional["Weight"].sum()
conditional["CDF"] = conditional["P(t)"].cumsum()
drawn_step = conditional.index[conditional["CDF"].searchsorted(0.8)]
show_table(conditional, {"Weight": 1, "P(t)": 3, "CDF": 3})

# %%
show_markdown(f"""
To draw, take a uniform random number between 0 and 1, and find the first row whose cumulative
probability, or CDF, exceeds it. If the number is 0.8, then $t = {drawn_step}$ and the four cells
become {conditional.loc[drawn_step, "Cells"].replace(",", ", ")}. With probability
{conditional.loc[0, "P(t)"]:.2f} we draw $t = 0$ and stay where we are. That is a step like any
other, and the table counts again.

The [normalising constant](<#normalising constant>), which chapter 2 could not find for a real
season, was never needed. We added up only {len(conditional)} weights.
""")

# %% [markdown]
# For a basic move this is **Fisher's noncentral hypergeometric** distribution, which the paper
# takes from [McCullagh and Nelder (1989)](#mccullagh1989). The code needs no formula for it. It
# lists the tables along the move, and gives each its weight, as we did.

# %%
show_source(reference.compute_full_conditional)

# %% [markdown]
# Our arithmetic, this function, the package's compiled version of it and SciPy's formula all agree.

# %%
[move] = build_moves([cycle], len(observed))
_, reference_probabilities = reference.compute_full_conditional(observed, move, season.games)

target = condwins.TargetDistribution(season, model="annis")
steps, probabilities = condwins.compute_full_conditional(observed, cycle, target)

a, b, c, d = observed[cycle]
odds = prod(games[cycle[0::2]]) / prod(games[cycle[1::2]])
fisher_pmf = nchypergeom_fisher.pmf(a + steps, a + b + c + d, a + b, a + d, odds)

assert list(steps) == list(conditional.index)
assert np.allclose(reference_probabilities, conditional["P(t)"])
assert np.allclose(probabilities, conditional["P(t)"])
assert np.allclose(fisher_pmf, conditional["P(t)"])

# %% [markdown]
# ## Watch it run
#
# The sampler takes one such step for each free cell in turn. That is a **sweep**, and a fixed order
# of steps is a **systematic scan**. After each sweep it records the table as one **draw**.

# %%
show_source(reference.run_sweep)
show_source(reference.run_chain)

# %% [markdown]
# Below is a run of the package's sampler, recorded for you to replay. Press **Step** a few times,
# and watch the cells change while the totals stay put. Then press **Play**, and watch the
# histogram approach the exact answer, which the sampler has never been told.

# %% tags=["hide-input"]
# This cell has its own imports, so that it runs alone in a new kernel.
from condwins import Season  # noqa: E402, RUF100
from condwins.notebook.player import play_gibbs  # noqa: E402, RUF100
from condwins.teaching.leagues import tiny_games  # noqa: E402, RUF100

play_gibbs(Season.from_games(tiny_games()), model="annis", sweep_count=1000)

# %% [markdown]
# Why does it work? Imagine very many chains, spread over the tables in the target's proportions. A
# step partitions the tables into sets that differ only along one cycle. No chain leaves its set,
# and within each set the chains are redistributed in the target's proportions. So they are spread
# as before: the target is a **stationary distribution** of the chain.
#
# Suppose that the steps can also lead from every table to every other, so that the chain is
# **irreducible**. Then a single chain, wherever it starts, spends the right fraction of a long run
# at each table. That is the **ergodic theorem**. [Chapter 6](06_chain_you_can_see.ipynb) goes
# through it with matrices, and you can edit and run this sampler
# [in the lab](../book/lab.md#league=chapter-3&kernel=gibbs).
#
# ## Checking against the enumeration
#
# Take a longer run, with the compiled version, and count how often each whole table comes up.

# %%
draws = condwins.sample(season, model="annis", method="gibbs", draws=100_000, chains=1)

table_indices = {runs: k for k, runs in enumerate(map(tuple, exact.runs.tolist()))}
states = [table_indices[runs] for runs in map(tuple, draws.runs[0].tolist())]
frequencies = np.bincount(states, minlength=len(exact)) / len(states)

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.5))
is_visited, limits = frequencies > 0, [0.3 / len(states), 2 * frequencies.max()]
ax.loglog(limits, limits, color=style.EXACT, linewidth=1, label="Perfect agreement")
points = exact.probability[is_visited], frequencies[is_visited]
ax.plot(*points, "o", color=style.CHAIN, alpha=0.6, label="A table")
ax.set(xlabel="Exact probability", ylabel="Fraction of the draws")
ax.legend()
show_figure(
    "fig-gibbs-shares",
    f"""The chain visits each table about as often as it should. The scatter at the lower left is
    among tables drawn only a few times. It never drew {(~is_visited).sum()} of the {len(exact)},
    which together have a probability of {exact.probability[~is_visited].sum():.5f}.""",
    alt="""On logarithmic axes, points lie along the diagonal: tightly for likely tables, and more
    loosely for rare ones.""",
)

# %% [markdown]
# What we want is wins. Each draw gives every team's expected wins for that table, and their average
# so far is our estimate.

# %%
wins = draws.expected_wins()[0]  # Shape (draw, team).
draw_counts = np.arange(1, len(wins) + 1)
running_means = wins.cumsum(axis=0) / draw_counts[:, None]

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 2.9))
ax.semilogx(draw_counts, running_means[:, 0], color=style.CHAIN, label="Running mean")
ax.axhline(exact.expected_wins["Ants"], color=style.EXACT, linestyle="--", lw=1.2, label="Exact")
ax.set(xlabel="Draws", ylabel="The Ants' expected wins")
fig.legend(loc="outside upper center", ncols=2)
show_figure(
    "fig-gibbs-settling",
    """The estimate wanders, then settles on the exact answer. It takes about a hundred times as
    many draws to gain each decimal place.""",
    alt="A line that swings widely over the first draws and then flattens onto a dashed line.",
)

# %% [markdown]
# ## The paper's whole procedure
#
# The paper wraps the sampler in five steps.
#
# 1. Start at the observed table, and make 10,000 sweeps.
# 2. Discard the first 5,000, so that the starting point is forgotten. This is **burn-in**.
# 3. For each of the other 5,000 tables, play 100 seasons, by drawing each pair's wins at random
#    given its runs.
# 4. Take each team's expected wins and percentile from those 500,000 seasons.
# 5. Estimate the **Monte Carlo standard error**, or MCSE: how much the result varies between runs.
#    Successive draws are correlated, so the usual formula would understate it. Instead, average
#    the draws in batches of 50, and see how much those **batch means** vary.

# %%
show_source(reference.simulate_wins)
show_source(reference.estimate_wins)

# %% [markdown]
# That is the end of the file, and the whole method. Plain Python is slow, so here it makes fewer
# sweeps and plays fewer seasons than the paper does.

# %%
rng = np.random.default_rng(1)
estimates = reference.estimate_wins(season, rng, warm_up=100, batch_count=40, seasons_per_table=5)
show_table(
    pd.DataFrame(
        {"Exact": exact.expected_wins, "Sampled": estimates.expected_wins, "MCSE": estimates.mcse}
    ),
    3,
)

# %% [markdown]
# `method="gibbs"` runs the same procedure, compiled, at the paper's full length. A correct sampler
# is usually within two standard errors of the truth, and hardly ever beyond four. The z-score is
# the error in units of the MCSE.

# %% tags=["slide-gibbs-result"]
result = condwins.analyze(season, model="annis", method="gibbs").table.set_index("team")
z_scores = (result["expected_wins"] - exact.expected_wins) / result["mcse"]
assert z_scores.abs().max() < 4

comparison = {
    "Exact": exact.expected_wins,
    "Sampled": result["expected_wins"],
    "MCSE": result["mcse"],
    "z": z_scores,
}
show_table(pd.DataFrame(comparison), {"Exact": 4, "Sampled": 4, "MCSE": 4, "z": 1})

# %% [markdown]
# ## The package's own default
#
# The same code runs a real season, and [chapter 4](04_tables.ipynb) does so. But the paper's
# sampler has two weaknesses. Where teams meet seldom or score little, its few cycles may not
# connect the feasible tables. The chain is then reducible, so the package raises an error instead
# of running it. And it mixes slowly: successive draws are strongly correlated.
#
# Without `method="gibbs"`, the package uses a tuned sampler. It aims at the same distribution, uses
# many more cycles, and runs until its error is small enough. A league as small as ours it simply
# enumerates.
# [Chapter 7](07_when_a_sampler_lies.ipynb) shows the failures that it avoids, and
# [chapter 8](08_how_long_to_run.ipynb) why it is faster.
#
# ## Exercises

# %% [markdown] tags=["exercise", "ex-count-free"]
# ### Easy: count the free cells
#
# In 2004 there were 30 teams, and 286 pairs of them met. How many steps make one sweep?

# %% [markdown] tags=["solution"]
# Each pair has two cells. The graph has 60 nodes, and a tree has one edge fewer than it has nodes.

# %% tags=["solution"]
counts = {
    "By hand": 2 * 286 - (60 - 1),
    "By the package": len(condwins.ScheduleGraph(condwins.load_season(2004)).cycle_basis),
}
show_table(pd.Series(counts).to_frame("Free cells"))

# %% [markdown] tags=["exercise", "ex-skip-a-cycle"]
# ### Medium: only rectangles
#
# To save time, someone sweeps only the two rectangles and skips the cycle of six. Every step is
# still a correct Gibbs step. Which tables can the chain reach from the observed one? Without
# running it, find what it would report for the probability that the Crabs score no runs against
# the Ducks. Then run a kernel that has only basic moves
# [in the lab](../book/lab.md#league=chapter-3&kernel=rectangles-only), and repair it.

# %% [markdown] tags=["solution"]
# The skipped cycle's free cell lies on no other cycle, so it keeps its observed value for ever. The
# chain samples the right distribution *given* that value.

# %% tags=["solution"]
fixed_cell = max(cycles, key=len)[0]
is_reachable = exact.runs[:, fixed_cell] == observed[fixed_cell]
is_scoreless = exact.runs[:, season.cells.index(("Crabs", "Ducks"))] == 0
reported = np.average(is_scoreless[is_reachable], weights=exact.probability[is_reachable])

# %% tags=["solution"]
show_markdown(f"""
It reaches {is_reachable.sum()} of the {len(exact)} tables, which hold
{exact.probability[is_reachable].sum():.0%} of the probability. It reports {reported:.3f},
where the truth is {exact.probability[is_scoreless].sum():.3f}, and no longer run would help.
""")

# %% [markdown] tags=["exercise", "ex-whole-crowd"]
# ### Hard: the exact distribution after each sweep
#
# Put all the probability on the least likely table. With no random numbers, work out the chain's
# exact distribution after each sweep. Its
# [total variation distance](<#total variation distance>) from the target is half the sum of the
# absolute differences in probability. After how many sweeps is that below 0.001? Does this league
# need 5,000 sweeps of burn-in?

# %% [markdown] tags=["solution"]
# A step pools the probability of the tables that agree in the other free cells, and redistributes
# it among them by weight.

# %% tags=["solution"]
free_values = pd.DataFrame(exact.runs[:, [cycle[0] for cycle in cycles]])
stationary = pd.Series(exact.probability)
current = pd.Series(stationary.index == stationary.idxmin(), dtype=float)

distances = []
while not distances or distances[-1] >= 0.001:
    for cell in free_values:
        others = [free_values[other] for other in free_values if other != cell]
        pooled = current.groupby(others).transform("sum")
        current = pooled * stationary / stationary.groupby(others).transform("sum")
    distances.append((current - stationary).abs().sum() / 2)

show_table(pd.DataFrame({"Sweeps": range(1, len(distances) + 1), "Distance": distances}), 4)

# %% tags=["solution"]
show_markdown(f"""
Even from this start, {len(distances)} sweeps are enough. But we know that only because we have the
exact answer. With a real season we do not, which is why the paper discards so many.
[Chapter 15](15_couplings.ipynb) bounds the distance without the exact answer.
""")

# %% [markdown]
# ## What we learned
#
# - Shifting runs around a cycle changes a table and keeps its margins.
# - A spanning tree splits the cells into constraint cells and free cells, each free cell with a
#   cycle of its own.
# - A Gibbs step redraws one free cell from its full conditional, and needs no normalising constant.
# - In the long run the chain visits each table in proportion to its weight. On a league that we can
#   enumerate, it gives the exact answer to within its Monte Carlo error.
#
# The [next chapter](04_tables.ipynb) runs it on the paper's seven seasons.

# %% [markdown]
# ## Further reading
#
# - [Casella and George (1992)](#casella1992), the paper's source, explain the Gibbs sampler with
#   small examples. [Robert and Casella (1999)](#robert1999) is a textbook on Monte Carlo methods.
# - [Diaconis and Sturmfels (1998)](#diaconis1998) find sets of moves that connect every fiber,
#   called [Markov bases](<#Markov basis>). A cycle basis need not be one, as
#   [chapter 14](14_markov_bases.ipynb) shows.
# - [Jones et al. (2006)](#jones2006) show when batch means estimate the MCSE consistently.
