# %% [markdown]
# # Markov bases and tempering
#
# Which moves reach every table, and what can we do when none of the simple ones do?
#
# The accept step makes the target stationary, and does nothing to make the chain
# [irreducible](#irreducible). That is up to the moves. This chapter finds a set that is guaranteed
# to connect the tables, measures how narrow a connection can be, and then widens it. It ends on a
# real season in which the obvious sampler gives a wrong answer however long it runs.

# %% tags=["hide-input"]
from itertools import permutations, product

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from numba import njit
from scipy.sparse.csgraph import connected_components
from scipy.special import gammaln

import condwins
from condwins.finite import (
    build_metropolis_matrix,
    compute_spectral_gap,
    compute_stationary_distribution,
    compute_total_variation,
)
from condwins.notebook import show_figure, show_markdown, show_table
from condwins.report import style
from condwins.sampler.graph import build_moves

style.use()

# %% [markdown]
# ## Spanning is not connecting
#
# A **move** is an integer table whose margins are all zero. Draw the [fiber](#fiber) as a graph,
# with an edge between two tables when they differ by one of our moves. The chain is irreducible
# exactly when that graph is connected.


# %%
def build_adjacency(tables, moves):
    """Return whether each two tables differ by one of the moves, in either direction."""
    differences = tables[:, None, None] - tables[None, :, None]
    return (differences == np.vstack([moves, -moves])).all(axis=-1).any(axis=-1)


def count_components(tables, moves):
    return connected_components(build_adjacency(tables, moves))[0]


# %% [markdown]
# A [lattice basis](<#lattice basis>) is a smallest set of moves whose integer combinations give
# every move. It seems that this should be enough, since the difference between any two tables is
# then a sum of our moves. But the chain must add them one at a time, and no cell may go negative on
# the way.
#
# Take the 3 × 3 tables whose margins are all 1. The rectangles on adjacent rows and adjacent
# columns are a lattice basis: one for each of the four free cells. Compare them with all the
# rectangles, or [basic moves](<#basic move>).

# %%
identity = np.eye(3, dtype=int)
squares = np.array([identity[list(order)].ravel() for order in permutations(range(3))])
contrasts = [identity[0] - identity[1], identity[1] - identity[2], identity[0] - identity[2]]
lattice_basis = np.array([np.outer(a, b).ravel() for a, b in product(contrasts[:2], repeat=2)])
basic_moves = np.array([np.outer(a, b).ravel() for a, b in product(contrasts, repeat=2)])

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.3))
positions = np.array([(-1, 1), (0, 0), (0, 2), (3, 2), (3, 0), (4, 1)])
for moves, label, line_style in (
    (basic_moves, "The other basic moves", {"color": style.MUTED, "linestyle": "--", "lw": 1}),
    (lattice_basis, "Lattice basis", {"color": style.CHAIN, "linewidth": 3.5}),
):
    edges = np.argwhere(np.triu(build_adjacency(squares, moves)))
    ax.plot(*positions[edges].T, **line_style)[0].set_label(label)
for position, square in zip(positions, squares, strict=True):
    text = "\n".join(" ".join(map(str, cells)) for cells in square.reshape(3, 3))
    box = {"facecolor": "white", "edgecolor": style.EXACT}
    ax.text(*position, text, ha="center", va="center", family="monospace", bbox=box)
ax.set(xlim=(-1.6, 4.6), ylim=(-0.4, 2.4))
ax.axis("off")
fig.legend(loc="outside lower center", ncols=2)
show_figure(
    "fig-lattice-basis",
    f"""The {len(squares)} tables of one fiber. The {len(lattice_basis)} moves of a lattice basis
    leave {count_components(squares, lattice_basis)} components. All {len(basic_moves)} basic moves
    connect it.""",
    alt="""Six small tables. Thick lines join them in two groups of three. Dashed lines join the
    groups.""",
)

# %% [markdown]
# ## Markov bases
#
# A set of moves that connects *every* fiber, whatever the margins, is a
# [Markov basis](<#Markov basis>). For our tables there is a simple one: **all the cycles** of
# [chapter 3](03_sampler.ipynb)'s graph, and not only those of one spanning tree.
#
# To see why, take two tables $x$ and $y$ with the same margins. Start at a cell where $x$ is too
# low. Its column must have a cell where $x$ is too high, whose row has one that is too low, and so
# on until the path closes. A step round that cycle brings each of its cells closer to $y$, so none
# goes negative. Repeat until $x = y$.
#
# A cycle with a chord, a cell that joins two of its nodes, can be made in two shorter steps. In a
# complete table that leaves only the basic moves. Our tables have structural zeros, so some longer
# cycles have no chord and must stay. For other models, such as three-way tables, no such picture
# exists. [Diaconis and Sturmfels (1998)](#diaconis1998) showed that a Markov basis is a generating
# set of a certain polynomial ideal, so that computer algebra can find one.
#
# Here are three sets of moves on the league of [chapter 7](07_when_a_sampler_lies.ipynb).


# %%
def build_basis_moves(season):
    """Return the spanning tree's cycles as moves, of shape (free cell, cell)."""
    return build_moves(condwins.ScheduleGraph(season).cycle_basis, season.runs.size)


def enumerate_fiber(season):
    """Return a small league's non-negative tables, feasible or not."""
    basis = build_basis_moves(season)
    max_step = condwins.ScheduleGraph(season).margins.max()
    steps = np.array(list(product(range(-max_step, max_step + 1), repeat=len(basis))))
    tables = season.runs.ravel() + steps @ basis
    return tables[tables.min(axis=1) >= 0]


games = [
    *[("Ants", "Bees", 1, 0), ("Ants", "Dogs", 4, 3)],
    *[("Ants", "Cats", 2, 0), ("Ants", "Cats", 3, 0), ("Ants", "Cats", 1, 0)],
    *[("Bees", "Cats", 4, 3), ("Bees", "Cats", 3, 1)],
    *[("Bees", "Dogs", 1, 0), ("Bees", "Dogs", 0, 1), ("Bees", "Dogs", 3, 2)],
]
league = condwins.Season.from_games(games)
exact = condwins.enumerate_tables(league, model="annis")
fiber = enumerate_fiber(league)
basis = build_basis_moves(league)
sums = np.array(list(product([-1, 0, 1], repeat=len(basis)))) @ basis
lengths = np.abs(sums).sum(axis=1)
move_sets = {
    "Basic moves": sums[lengths == 4],
    "Spanning tree's cycles": basis,
    "All cycles": sums[(lengths == 4) | (lengths == 6)],
}

# %% tags=["hide-input", "slide-components"]
components = {
    name: {
        f"all {len(fiber)} tables": count_components(fiber, moves),
        f"the {len(exact)} feasible": count_components(exact.runs, moves),
    }
    for name, moves in move_sets.items()
}
show_table(pd.DataFrame(components).T.rename_axis("components among"))

# %% [markdown]
# The basic moves do not even span the lattice. The spanning tree's cycles are a lattice basis, and
# they happen to connect this fiber. But we also forbid the tables that would need a tied game, and
# that cuts their graph in two.

# %% tags=["hide-input"]
free_cells = [cycle[0] for cycle in condwins.ScheduleGraph(league).cycle_basis]
adjacency = build_adjacency(exact.runs, basis)
labels = connected_components(adjacency)[1]
is_reached = labels == labels[(exact.runs == league.runs.ravel()).all(axis=1)]
is_infeasible = ~(fiber[:, None] == exact.runs).all(axis=-1).any(axis=-1)
cell_names = [" against ".join(league.cells[cell]) for cell in free_cells]
layers = exact.runs[:, free_cells[0]]
points = exact.runs[:, free_cells[1:]]
fig, axes = plt.subplots(len(set(layers)), figsize=(style.WIDTH, 4.8), sharex=True, sharey=True)
for layer, ax in enumerate(axes):
    in_layer = layers == layer
    edges = np.argwhere(adjacency & in_layer & in_layer[:, None])
    ax.plot(*points[edges].T, color=style.MUTED, linewidth=1, zorder=0)
    for mask, label, colour, marker in (
        (in_layer & is_reached, "Reached", style.CHAIN, "o"),
        (in_layer & ~is_reached, "Not reached", style.WRONG, "s"),
    ):
        sizes = 18 + 1_500 * exact.probability[mask]
        ax.scatter(*points[mask].T, sizes, colour, marker=marker, label=label)
    infeasible_points = fiber[is_infeasible & (fiber[:, free_cells[0]] == layer)][:, free_cells[1:]]
    ax.plot(*infeasible_points.T, "x", color=style.EXACT, markersize=7, label="Infeasible")
    ax.set(title=f"{cell_names[0]}: {layer}", ylabel=cell_names[2], ylim=(-0.5, 3.5))
    ax.locator_params(integer=True)
ax.set(xlabel=cell_names[1])
legend = fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3)
for handle in legend.legend_handles[:2]:
    handle.set_sizes([50])
show_figure(
    "fig-split-fiber",
    f"""Each table at the runs in its three free cells, with larger marks for likelier tables. A
    move goes to a neighbour, or to the same position in the other panel. From the real table, the
    chain never reaches tables that hold {exact.probability[~is_reached].sum():.0%} of the
    probability.""",
    alt="""Two grids of linked points. In each, a diagonal of crosses cuts off the upper left
    corner.""",
)

# %% [markdown]
# All the cycles together step over this diagonal, but the theorem does not promise that. It knows
# only that cells cannot be negative. In the tie trap of [chapter 6](06_chain_you_can_see.ipynb) the
# single cycle is a Markov basis, and the chain is reducible all the same.
#
# ## Bottlenecks and conductance
#
# So relax the constraint. Give a table its Poisson weight times $\varepsilon$ for each infeasible
# pair. With $\varepsilon = 0$ this is our target. With any $\varepsilon > 0$ a Markov basis
# connects everything, and the feasible tables keep their relative weights.


# %%
@njit
def count_violations(runs, games):
    """Return the number of pairs whose totals could not be played without a tie."""
    count = 0
    for pair in range(len(games)):
        a, b = runs[2 * pair], runs[2 * pair + 1]
        count += a + b < games[pair] or (games[pair] == 1 and a == b)
    return count


short_games = [("Ants", "Bees", 6, 4), ("Bees", "Cats", 7, 2), ("Cats", "Ants", 4, 5)]
short_season = condwins.Season.from_games(short_games)
short_fiber = enumerate_fiber(short_season)
short_fiber = short_fiber[np.argsort(short_fiber[:, 0])]
violations = np.array([count_violations(runs, short_season.games) for runs in short_fiber])
poisson_weights = np.exp(-gammaln(short_fiber + 1).sum(axis=1))  # Every pair has one game.


def build_relaxed_chain(epsilon):
    """Return the relaxed target on `short_fiber`, and the Metropolis matrix for steps of one."""
    weights = poisson_weights * epsilon**violations
    proposals = build_adjacency(short_fiber, build_basis_moves(short_season)) / 2
    return weights / weights.sum(), build_metropolis_matrix(proposals, weights)


# %% [markdown]
# Connected is not the same as well connected. For a set $S$ of states, take the probability that a
# stationary chain in $S$ leaves it in one step. The [conductance](#conductance) $\Phi$ is the
# smallest such value, and the set that gives it is the [bottleneck](#bottleneck):
#
# $$
# \Phi = \min_{\pi(S) \le 1/2} \frac{\sum_{x \in S,\, y \notin S} \pi_x P_{xy}}{\pi(S)}.
# $$
#
# For a reversible chain with second largest eigenvalue $\lambda_2$, **Cheeger's inequality** says
#
# $$
# \Phi^2 / 2 \;\le\; 1 - \lambda_2 \;\le\; 2 \Phi.
# $$
#
# So one narrow cut proves that a chain is slow, and a slow chain always has one.


# %% tags=["slide-conductance"]
def compute_conductance(target, P):
    """Return the conductance, by trying every set of states."""
    subsets = np.array(list(product([0, 1], repeat=len(target))))[1:]
    subsets = subsets[subsets @ target <= 0.5]
    outflows = ((subsets * target) @ P * (1 - subsets)).sum(axis=1)
    return (outflows / (subsets @ target)).min()


epsilons = np.logspace(-3, 0, 13)
chains = [build_relaxed_chain(epsilon) for epsilon in epsilons]
conductances = np.array([compute_conductance(target, P) for target, P in chains])
gaps = np.array([1 - np.sort(np.linalg.eigvals(P).real)[-2] for _, P in chains])

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.3))
band = {"color": style.MUTED, "alpha": 0.3, "linewidth": 0, "label": "Cheeger's bounds"}
ax.fill_between(epsilons, conductances**2 / 2, 2 * conductances, **band)
ax.loglog(epsilons, gaps, "o-", color=style.EXACT, label="Exact spectral gap")
ax.set(xlabel=r"Weight of a tie, $\varepsilon$", ylabel="Spectral gap", ylim=(1e-5, 1.5))
ax.legend(loc="lower right")
show_figure(
    "fig-cheeger",
    f"""The tie trap's gap is {gaps[-1]:.2f} when a tie has its full weight, {gaps[-5]:.3f} at a
    tenth, and {gaps[-9]:.3f} at a hundredth. With one narrow cut it stays near the upper bound.""",
    alt="On logarithmic axes, a rising line runs just under the top edge of a grey band.",
)

# %% [markdown]
# ## Parallel tempering
#
# A large $\varepsilon$ mixes well, and a small one is close to the target. Deforming a target to
# make it easier is called [tempering](#tempering). The usual deformation is a power $\pi^{1/T}$,
# for a **temperature** $T$, which flattens the valleys between modes. No power lifts a zero, so we
# use $\varepsilon$ instead.
#
# [Parallel tempering](<#parallel tempering>) gets the benefit of both ends. Run one chain at each
# level of a ladder of $\varepsilon$'s, from 0 to 1. Every so often, propose that two neighbouring
# levels **swap** tables. This is a Metropolis step on the product of all the targets. The Poisson
# weights cancel, so if the tables at levels $i$ and $j$ have $v_i$ and $v_j$ violations, the ratio
# is
#
# $$
# \frac{\varepsilon_i^{v_j} \, \varepsilon_j^{v_i}}{\varepsilon_i^{v_i} \, \varepsilon_j^{v_j}},
# \qquad 0^0 = 1.
# $$
#
# A table can climb the ladder, cross a tie at the top, and come back down. We record only the
# bottom level. The hidden cell has the Metropolis steps within a level, compiled by Numba's `@njit`
# so that they can handle a real season.


# %% tags=["hide-input"]
@njit
def run_metropolis(runs, epsilon, choices, uniforms, moves, games):
    """Return the table after one Metropolis step for each of `choices`, an index into `moves`."""
    runs = runs.copy()
    proposal = runs.copy()
    violation_count = count_violations(runs, games)
    for step, choice in enumerate(choices):
        ratio = 1.0
        for cell in range(len(runs)):
            proposal[cell] = runs[cell] + moves[choice, cell]
            if moves[choice, cell] > 0:
                ratio *= games[cell // 2] / proposal[cell]
            elif moves[choice, cell] < 0:
                ratio *= runs[cell] / games[cell // 2]  # Zero if the cell would go negative
        proposed_count = count_violations(proposal, games)
        if uniforms[step] * epsilon**violation_count < ratio * epsilon**proposed_count:
            runs, proposal = proposal, runs
            violation_count = proposed_count
    return runs


# %% tags=["slide-parallel-tempering"]
def run_tempering(season, ladder, round_count, step_count, rng):
    """Return tables of shape (round, level, cell), and which swaps were accepted."""
    moves = np.vstack([build_basis_moves(season), -build_basis_moves(season)])
    tables = [season.runs.ravel()] * len(ladder)
    history = []
    is_swapped = np.zeros((round_count, len(ladder) - 1), bool)
    for index in range(round_count):
        for level, epsilon in enumerate(ladder):
            choices = rng.integers(len(moves), size=step_count)
            uniforms = rng.random(step_count)
            tables[level] = run_metropolis(
                tables[level], epsilon, choices, uniforms, moves, season.games
            )
        for level in range(index % 2, len(ladder) - 1, 2):  # Even and odd pairs alternate.
            low, high = ladder[level : level + 2]
            v_low, v_high = (count_violations(t, season.games) for t in tables[level : level + 2])
            if rng.random() * low**v_low * high**v_high < low**v_high * high**v_low:
                tables[level], tables[level + 1] = tables[level + 1], tables[level]
                is_swapped[index, level] = True
        history.append(tables.copy())
    return np.array(history), is_swapped


# %%
rng = np.random.default_rng(14)
LADDER = [0.0, 0.2, 1.0]
history, _ = run_tempering(short_season, LADDER, round_count=10_000, step_count=2, rng=rng)

# %% tags=["hide-input"]
fig, axes = plt.subplots(
    3, 2, figsize=(style.WIDTH, 5.2), sharey=True, sharex="col", width_ratios=[2, 1]
)
first_cells = short_fiber[:, 0]
for (trace, bars), level in zip(axes, [2, 1, 0], strict=True):
    values = history[:, level, 0]
    colour = style.REPAIRED if level else style.CHAIN
    trace.axhline(first_cells[violations > 0][0], color=style.MUTED, linewidth=6, alpha=0.4)
    trace.step(range(150), values[:150], color=colour, linewidth=1.1)
    trace.set(title=rf"$\varepsilon$ = {LADDER[level]:g}", ylabel="Table", yticks=first_cells[::2])
    bars.barh(first_cells, [(values == value).mean() for value in first_cells], color=colour)
    bars.plot(build_relaxed_chain(LADDER[level])[0], first_cells, "D", color=style.EXACT, ms=4)
trace.set(xlabel="Round")
bars.set(xlabel="Proportion of rounds")
show_figure(
    "fig-parallel-tempering",
    """Three levels on the tie trap, with the tie in grey. The bottom level never visits it, and yet
    gets to both sides. Each level matches its own exact distribution, in black.""",
    alt="Three traces beside bar charts that meet exact marks. The lowest jumps over a grey band.",
)

# %% [markdown]
# ## The season of 1872
#
# In 1872 clubs arranged their own games, and several dropped out early. Run the same function on
# that season, with a ladder of one level, which is plain Metropolis, and then with three. There is
# no list of tables now, so the reference is the package's default sampler, which crosses ties by
# chapter 7's [excursions](#excursion).

# %%
season = condwins.load_season(1872)
ladders = {"Plain Metropolis": [0.0], "Parallel tempering": [0.0, 0.4, 1.0]}
runs = {name: run_tempering(season, ladder, 5_000, 500, rng) for name, ladder in ladders.items()}
reference = condwins.analyze(season, model="annis").table.set_index("team").loc[list(season.teams)]

# %% tags=["hide-input"]
season_target = condwins.TargetDistribution(season, "annis")
single_game_pairs = np.flatnonzero(season.games == 1)
fig, ax = plt.subplots(figsize=(style.WIDTH, 4.2))
marker_styles = (style.WRONG, "x", -0.15), (style.CHAIN, "o", 0.15)
summary = {}
for (name, (tables, _)), (colour, marker, shift) in zip(runs.items(), marker_styles, strict=True):
    kept_tables = tables[200:, 0]
    expected_wins = season_target.compute_expected_wins(kept_tables)
    batches = condwins.BatchMeans.from_draws(expected_wins[None], 200)
    errors = batches.mean - reference["expected_wins"].to_numpy()
    half_widths = 2 * np.hypot(batches.mcse, reference["mcse"].to_numpy())
    positions = np.arange(len(errors)) + shift
    ax.errorbar(errors, positions, xerr=half_widths, fmt=marker, color=colour, label=name)
    first_wins = kept_tables[:, 2 * single_game_pairs] > kept_tables[:, 2 * single_game_pairs + 1]
    summary[name] = {
        "max_error": np.abs(errors).max(),
        "frozen_count": (first_wins == first_wins[0]).all(axis=0).sum(),
    }
ax.axvline(0, color=style.EXACT, linewidth=1)
ax.set_yticks(range(len(season.teams)), season.teams)
ax.set(xlabel="Expected wins, minus the reference", ylabel="Team")
ax.invert_yaxis()
fig.legend(loc="outside upper center", ncols=2)
show_figure(
    "fig-tempering-1872",
    """Each sampler's error in 1872, with two standard errors either side. For some teams plain
    Metropolis is precise and wrong.""",
    alt="""For eleven teams, dots lie on a vertical line at zero. A few crosses lie far from it.""",
)
plain, tempered = summary.values()
swap_rates = 2 * runs["Parallel tempering"][1].mean(axis=0)  # A pair is tried every other round.
top_tables = runs["Parallel tempering"][0][:, -1]
feasible_fraction = np.mean([count_violations(table, season.games) == 0 for table in top_tables])

# %%
show_markdown(f"""
{len(single_game_pairs)} pairs met only once. A move that changes one of a pair's cells by one run
cannot change that game's winner without passing through a tie. Under plain Metropolis the winner
never changed in {plain["frozen_count"]} of those games. Under tempering that is true of only
{tempered["frozen_count"]}, where one side is very unlikely to win. The largest errors are
{plain["max_error"]:.2f} and {tempered["max_error"]:.2f} wins. More plain chains from the real table
would only agree with this one.

The swaps were accepted {swap_rates[0]:.0%} and {swap_rates[1]:.0%} of the time. Watch those rates:
a ladder with a rate near zero is cut in two, and needs another level there. Here
{feasible_fraction:.0%} of the top level's tables are feasible, so we could also have kept just
those, as a [censored chain](<#censored chain>). That proportion falls exponentially with the number
of single games, and then a ladder [earns its cost](#ex-ladder-length).
""")

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise", "ex-count-moves"]
# ### Easy: count the moves
#
# For a complete table with $I$ rows and $J$ columns, how many moves has a lattice basis? How many
# basic moves are there, up to sign? Show that a Markov basis needs every one of them, and compare
# the counts for $I = J = 30$.

# %% [markdown] tags=["solution"]
# A lattice basis has one move for each free cell, $(I - 1)(J - 1)$. A basic move is a choice of two
# rows and two columns. Give those four a margin of 1 and all others 0: the fiber has two tables,
# and only that move joins them.

# %% tags=["solution"]
show_markdown(f"The counts are {29**2:,} and {(30 * 29 // 2) ** 2:,}.")

# %% [markdown] tags=["exercise", "ex-longer-steps"]
# ### Medium: step over the tie
#
# The paper's Gibbs sampler uses only the spanning tree's cycles, but takes steps of any length. Do
# steps of one or two runs connect the feasible tables of `league`? Write that Metropolis kernel and
# test it with `condwins.check_kernel`, or [in the
# lab](../book/lab.md#league=chapter-7&kernel=metropolis).

# %% tags=["solution"]
longer_moves = np.vstack([step * basis for step in (-2, -1, 1, 2)])
weights = dict(zip(map(tuple, exact.runs.tolist()), exact.probability, strict=True))


def take_longer_step(runs, rng):
    proposal = runs + longer_moves[rng.integers(len(longer_moves))]
    ratio = weights.get(tuple(proposal.tolist()), 0) / weights[tuple(runs.tolist())]
    return proposal if rng.random() < ratio else runs


verdict = {
    "components": count_components(exact.runs, longer_moves),
    "passes": condwins.check_kernel(league, take_longer_step, model="annis").passed,
}
show_table(pd.DataFrame([verdict]))

# %% [markdown] tags=["solution"]
# They do, because the infeasible diagonal is only one table thick. Nothing guarantees it in another
# league, which is why the package checks a schedule before it runs the paper's sampler on it.

# %% [markdown] tags=["exercise", "ex-ladder-length"]
# ### Medium: how many levels?
#
# Suppose that a league has 200 single games, each tied independently with probability 0.1 at
# $\varepsilon = 1$. How often is the top level feasible? Find the number of violations at any
# $\varepsilon$, and the lowest swap rate of a ladder with $\varepsilon_k = (k / K)^2$, for $K$ = 1,
# 2, 5 and 10.

# %% [markdown] tags=["solution"]
# The number of violations is binomial, with odds $\varepsilon / 9$ for each game.


# %% tags=["solution"]
def estimate_swap_rate(low, high):
    v_low, v_high = (rng.binomial(200, e / (9 + e), 20_000) for e in (low, high))
    return np.mean((low / high) ** (v_high - v_low).clip(0))


min_swap_rates = {
    count: min(estimate_swap_rate((k / count) ** 2, ((k + 1) / count) ** 2) for k in range(count))
    for count in (1, 2, 5, 10)
}
show_table(pd.Series(min_swap_rates).rename_axis("K").to_frame("lowest swap rate"))

# %% tags=["solution"]
show_markdown(rf"""
The top level is feasible about once in $10^{{{-200 * np.log10(0.9):.0f}}}$ draws, so censoring is
hopeless, while a ladder of about ten levels works. Neighbouring levels must overlap, so the number
of levels grows only like the square root of the number of games.
""")

# %% [markdown] tags=["exercise", "ex-tempering-matrix"]
# ### Hard: tempering as a matrix
#
# With two levels, $\varepsilon$ = 0 and 1, a state is a feasible table and any table of
# `short_fiber`. Build the transition matrix of one round: a step at each level, then a proposed
# swap. Show that the bottom level's stationary distribution is the target, and find the spectral
# gap. Then find the bias of a tempting shortcut, in which the bottom level *copies* the top one's
# table whenever that is feasible.

# %% [markdown] tags=["solution"]
# The two levels step independently, which is a Kronecker product. With these two levels, a swap is
# accepted exactly when the top table is feasible.

# %% tags=["solution"]
cold_target, cold_matrix = build_relaxed_chain(0.0)
_, hot_matrix = build_relaxed_chain(1.0)
feasible = np.flatnonzero(violations == 0)
states = list(product(feasible, range(len(short_fiber))))
within_levels = np.kron(cold_matrix[feasible][:, feasible], hot_matrix)


def summarize_round(exchange):
    next_states = [states.index(exchange(x, y) if y in feasible else (x, y)) for x, y in states]
    P = within_levels @ np.eye(len(states))[next_states]
    bottom = compute_stationary_distribution(P).reshape(len(feasible), -1).sum(axis=1)
    distance = compute_total_variation(bottom, cold_target[feasible])
    return {"distance from the target": distance, "gap": compute_spectral_gap(P)}


rounds = {"Swap": lambda x, y: (y, x), "Copy": lambda x, y: (y, y)}
show_table(pd.DataFrame({name: summarize_round(rule) for name, rule in rounds.items()}).T, 3)

# %% [markdown] tags=["solution"]
# A swap undoes itself, so it has detailed balance. A copy does not. While the top level sits on the
# tie, the bottom one waits beside it, and those tables are counted too often.

# %% [markdown]
# ## What we learned
#
# - A lattice basis spans the differences between tables. A Markov basis also connects them without
#   a negative cell, and is usually much larger.
# - All the cycles of the schedule are a Markov basis. A further constraint, such as no ties, voids
#   the guarantee.
# - Conductance measures the narrowest cut, and bounds the spectral gap from both sides.
# - Parallel tempering borrows the mixing of an easier target, and stays exact because a swap is a
#   Metropolis step.
#
# We found these gaps from matrices. [The next chapter](15_couplings.ipynb) bounds the distance from
# the target when there is no matrix.
#
# ## Further reading
#
# - [Diaconis and Sturmfels (1998)](#diaconis1998) introduce Markov bases, and
#   [Drton, Sturmfels and Sullivant (2009)](#drton2009) is a textbook on the algebra.
# - [Sinclair and Jerrum (1989)](#sinclair1989) bound mixing by conductance.
#   [Levin and Peres (2017)](#levin2017) call it the bottleneck ratio, and prove the inequality.
# - [Geyer (1991)](#geyer1991) brought parallel tempering to statistics.
#   [Syed and others (2022)](#syed2022) explain why even and odd swaps should take turns, and how to
#   tune the ladder.
