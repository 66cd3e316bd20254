# %% [markdown]
# # When a sampler lies
#
# If your sampler were wrong, would you know?
#
# A broken sampler seldom crashes. It is still a Markov chain, so it still has a stationary
# distribution, and it converges to that one as smoothly as a correct sampler converges to yours.
# This chapter edits a correct kernel in ways that all look sensible. Then it tries the usual
# diagnostics on the edits that went wrong, and finds better tests.

# %% tags=["hide-input"]
from functools import cache, wraps
from itertools import product
from math import exp, inf

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.special import gammaln

import condwins
from condwins.finite import (
    build_censored_matrix,
    build_metropolis_matrix,
    build_transition_matrix,
    compute_limit_distribution,
    compute_total_variation,
    is_reversible,
)
from condwins.notebook import show_figure, show_markdown, show_table
from condwins.report import style
from condwins.sampler.graph import build_moves

style.use()


def cache_by_table(function):
    """Like functools.cache, for a function of one table, which as an array is not hashable."""
    cached = cache(lambda cells: function(np.array(cells)))
    return wraps(function)(lambda runs: cached(tuple(runs.tolist())))


# %% [markdown]
# ## A sampler that works
#
# Four teams play a short, uneven season, in which the Cats and the Dogs never meet. We follow one
# number throughout: the Cats' expected wins, under the paper's model.

# %%
games = [
    *[("Ants", "Bees", 1, 0), ("Ants", "Dogs", 4, 3)],
    *[("Ants", "Cats", 2, 0), ("Ants", "Cats", 3, 0), ("Ants", "Cats", 1, 0)],
    *[("Bees", "Cats", 4, 3), ("Bees", "Cats", 3, 1)],
    *[("Bees", "Dogs", 1, 0), ("Bees", "Dogs", 0, 1), ("Bees", "Dogs", 3, 2)],
]
season = condwins.Season.from_games(games)
exact = condwins.enumerate_tables(season, model="annis")
show_table(season.grid())

# %% [markdown]
# A move adds and subtracts a run in turn around a [cycle](#cycle) of cells. This schedule has two
# cycles of four cells, the [basic moves](<#basic move>), and four cycles of six. Each can go either
# way, which makes twelve moves. "AC" below is the Ants' runs against the Cats.

# %%
cells = [scorer[0] + opponent[0] for scorer, opponent in season.cells]


def parse_moves(*cycle_names):
    """Return each cycle as a move, followed by its opposite."""
    cycles = [[cells.index(cell) for cell in name.split()] for name in cycle_names]
    return [direction * move for move in build_moves(cycles, len(cells)) for direction in (1, -1)]


BASIC_MOVES = parse_moves("AC BC BD AD", "CA CB DB DA")
LONG_MOVES = parse_moves(*[f"AB {x}B {x}A BA B{y} A{y}" for x, y in product("CD", "CD")])
MOVES = BASIC_MOVES + LONG_MOVES

# %% [markdown]
# A table is [feasible](<#feasible table>) if its games can be played without a tie, and any other
# table has weight zero. We also keep a **relaxed** weight, which does not mind ties.


# %%
@cache_by_table
def is_feasible(runs):
    pairs = zip(season.games, runs[::2], runs[1::2], strict=True)
    return runs.min() >= 0 and all(a + b >= g and (g > 1 or a != b) for g, a, b in pairs)


@cache_by_table
def compute_relaxed_log_weight(runs):
    if runs.min() < 0:
        return -inf
    return float(runs @ np.log(season.cell_games) - gammaln(runs + 1).sum())


@cache_by_table
def compute_log_weight(runs):
    return compute_relaxed_log_weight(runs) if is_feasible(runs) else -inf


# %% [markdown]
# The kernel is [chapter 6](06_chain_you_can_see.ipynb)'s Metropolis, with a random move in place of
# the coin. Every move is as likely as its opposite, so the proposal is symmetric.


# %% tags=["slide-correct-kernel"]
def take_step(runs, rng, moves=MOVES, log_weight=compute_log_weight):
    proposal = runs + moves[int(rng.random() * len(moves))]
    if rng.random() < exp(min(0, log_weight(proposal) - log_weight(runs))):
        return proposal
    return runs


# %% [markdown]
# ## Seven edits
#
# Here are seven changes that a sensible programmer might make. Some are harmless, and some are
# wrong. Decide on each before you read on. The first four change the proposal or the weight.
#
# - **A.** Many proposals are infeasible, and rejecting them seems a waste. Choose among the moves
#   that work.
# - **B.** Basic moves change fewer cells. Propose each three times as often as a long move.
# - **C.** In an ordinary contingency table, basic moves are all that you need. Use only those.
# - **D.** The textbook probability of a table with fixed margins is proportional to
#   $1 / \prod a!$. Use that.


# %% tags=["slide-edits-a-to-d"]
@cache_by_table
def find_feasible_moves(runs):
    return [move for move in MOVES if is_feasible(runs + move)]


@cache_by_table
def compute_textbook_log_weight(runs):
    return -float(gammaln(runs + 1).sum()) if is_feasible(runs) else -inf


edits = {
    "A": lambda runs, rng: take_step(runs, rng, find_feasible_moves(runs)),
    "B": lambda runs, rng: take_step(runs, rng, 3 * BASIC_MOVES + LONG_MOVES),
    "C": lambda runs, rng: take_step(runs, rng, BASIC_MOVES),
    "D": lambda runs, rng: take_step(runs, rng, MOVES, compute_textbook_log_weight),
}

# %% [markdown]
# The other three change when a draw is recorded.
#
# - **E.** A rejection repeats the last draw, and repeats look like padding. Record only new tables.
# - **F.** Ties can cut a chain off, so let it walk through them on the relaxed weight. Step until
#   the table is feasible, and then record.
# - **G.** The same, but record less often. Make a sweep of five steps, and if it ends on an
#   infeasible table, step until the table is feasible.


# %% tags=["slide-edits-e-to-g"]
def step_until_moved(runs, rng):  # E
    next_runs = runs
    while next_runs is runs:
        next_runs = take_step(runs, rng)
    return next_runs


def step_until_feasible(runs, rng, min_step_count=1):  # F, and G with 5
    for _ in range(min_step_count):
        runs = take_step(runs, rng, MOVES, compute_relaxed_log_weight)
    while not is_feasible(runs):
        runs = take_step(runs, rng, MOVES, compute_relaxed_log_weight)
    return runs


edits["E"] = step_until_moved
edits["F"] = step_until_feasible
edits["G"] = lambda runs, rng: step_until_feasible(runs, rng, min_step_count=5)

# %% [markdown]
# ## Five ways to break it
#
# `condwins.check_kernel` compares each with the enumerated target, and names the likely bug.

# %% tags=["slide-verdicts"]
checks = {letter: condwins.check_kernel(season, step, "annis") for letter, step in edits.items()}
verdicts = {letter: [check.verdict, check.likely_bug] for letter, check in checks.items()}
show_table(pd.DataFrame(verdicts, ["verdict", "likely bug"]).T)

# %% [markdown]
# **A has no Hastings ratio.** Its proposal is no longer symmetric. A table with two feasible moves
# proposes each half the time, and a neighbour with eight proposes the way back one time in eight.
# The chain visits each table in proportion to its weight *times its number of feasible moves*.
# **B** is harmless, because each move is still as likely as its opposite, wherever the chain is.
#
# **C is reducible.** Our table has [structural zeros](<#structural zero>): no team plays itself,
# and two never meet. Neither basic move touches the games between the Ants and the Bees, so those
# cells stay as they started. A set of moves that connects every fiber is a
# [Markov basis](<#Markov basis>) ([Diaconis and Sturmfels, 1998](#diaconis1998)), and here it needs
# the long cycles too.
#
# **D has the wrong weight.** It omits $g^a$. That factor is constant when all pairs meet equally
# often, so a test on a tidy league would pass.
#
# **E samples the [jump chain](<#jump chain>).** In code, this mistake is one `append` indented a
# level too far. But staying put is how Metropolis gives a likely table its due.
#
# **G is wrong, although F is right.** Every step of both is a correct Metropolis step, and both
# record only feasible tables. This mistake is an expert's, and
# [we will come back to it](#through-infeasible-tables).
#
# A verdict in full says which tables gain. Here is E's.

# %%
checks["E"]

# %% [markdown]
# ## Six confident answers
#
# On a real league there is no enumerated target. What would the wrong kernels look like if all you
# had was their draws? Run four chains of each, from the real table.

# %%
kernels = {
    "Correct": take_step,
    "No Hastings ratio": edits["A"],
    "Basic moves only": edits["C"],
    "Wrong weight": edits["D"],
    "Accepted only": edits["E"],
    "Sweep and repair": edits["G"],
}
draws = {
    name: condwins.sample(season, "annis", method=step, draws=12_000, warm_up=500)
    for name, step in kernels.items()
}
CATS_INDEX = season.teams.index("Cats")
wins = {name: draws[name].expected_wins()[..., CATS_INDEX] for name in kernels}
exact_wins = exact.expected_wins["Cats"]

# %% tags=["hide-input"]
colours = dict.fromkeys(kernels, style.WRONG) | {"Correct": style.CHAIN}
fig, axes = plt.subplots(3, 2, figsize=(style.WIDTH, 5.4), sharex=True, sharey=True)
draw_counts = np.arange(1, wins["Correct"].shape[1] + 1)
half_range = 1.6 * max(abs(values.mean() - exact_wins) for values in wins.values())
for ax, (name, values) in zip(axes.flat, wins.items(), strict=True):
    running_means = values.cumsum(axis=1) / draw_counts
    ax.plot(draw_counts[::40] / 1000, running_means[:, ::40].T, color=colours[name], linewidth=1)
    ax.axhline(exact_wins, color=style.EXACT, linestyle="--", linewidth=1.3, label="Exact")
    ax.set(title=name, ylim=(exact_wins - half_range, exact_wins + half_range))
axes[0, 0].legend()
fig.supxlabel("Thousands of draws", fontsize=11)
fig.supylabel("The Cats' expected wins", fontsize=11)
show_figure(
    "fig-six-answers",
    """Running averages of four chains from each kernel. In every panel the chains settle down and
    agree with each other. Only the dashed line tells the right kernel from the wrong ones.""",
    alt="""Six panels, each with four lines that merge and level off. Only in the first do they
    level off on the exact answer.""",
)

# %% [markdown]
# The errors are small, because the Cats play so few games. But they are **bias**, not noise: a
# longer run shrinks the error bar and leaves the error. Table by table, each mistake has its own
# signature.


# %% tags=["hide-input"]
def find_state_indices(runs):
    """Return the index in `exact.runs` of each table of `runs`, shape (chain, draw)."""
    states, drawn = (
        pd.MultiIndex.from_arrays(list(x.reshape(-1, len(cells)).T)) for x in (exact.runs, runs)
    )
    return states.get_indexer(drawn).reshape(runs.shape[:-1])


state_indices = {name: find_state_indices(draws[name].runs) for name in kernels}
top_indices = np.argsort(-exact.probability.round(12), stable=True)[:20]
ranks = np.arange(1, len(top_indices) + 1)
fig, axes = plt.subplots(3, 2, figsize=(style.WIDTH, 5.4), sharex=True, sharey=True)
for ax, (name, indices) in zip(axes.flat, state_indices.items(), strict=True):
    ax.bar(ranks, [(indices == index).mean() for index in top_indices], color=colours[name])
    ax.plot(ranks, exact.probability[top_indices], "D", color=style.EXACT, ms=3, label="Exact")
    ax.set(title=name, xticks=[1, *ranks[4::5]])
axes[0, 0].legend(handletextpad=0, frameon=True)
fig.supxlabel("Tables, likeliest first", fontsize=11)
fig.supylabel("Proportion of draws", fontsize=11)
show_figure(
    "fig-six-signatures",
    f"""How often each kernel drew the {len(top_indices)} likeliest of the league's {len(exact)}
    tables. Basic moves miss some altogether. The other bugs reach them too often or too seldom.""",
    alt="""Six bar charts against the same falling row of exact marks. The first matches them. The
    others have bars too tall or too short, and the third has gaps.""",
)

# %% [markdown]
# ## What notices?
#
# A **diagnostic** is a check computed from the draws. Here are the usual ones;
# [chapter 8](08_how_long_to_run.ipynb) explains the statistics. Which bugs will each catch?
#
# - **Margins.** Every draw has the season's margins.
# - **ESS**, the [effective sample size](<#effective sample size>): how many independent draws the
#   run is worth. It should be at least 400.
# - **[R-hat](#R-hat)** compares the chains with each other. It should be below 1.01.
# - **R-hat from dispersed starts.** The same, with the chains started at very different tables.

# %%
ordered_tables = np.unique(exact.runs, axis=0)
dispersed_starts = ordered_tables[np.linspace(0, len(exact) - 1, 4).astype(int)]


def compute_diagnostics(name):
    batches = condwins.BatchMeans.from_draws(wins[name], batch_size=1000)
    dispersed = condwins.sample(
        season, "annis", method=kernels[name], start=dispersed_starts, draws=8_000, warm_up=500
    )
    return {
        "error": batches.mean - exact_wins,
        "standard error": batches.mcse,
        "ESS": batches.ess,
        "R-hat": condwins.compute_rank_r_hat(wins[name]),
        "R-hat, dispersed": condwins.compute_rank_r_hat(dispersed.expected_wins()[..., CATS_INDEX]),
    }


diagnostics = pd.DataFrame(map(compute_diagnostics, kernels), list(kernels)).astype(float)
show_table(diagnostics.astype({"ESS": int}), 3)

# %% [markdown]
# Noise alone gives errors of up to two or three standard errors. The broken kernels are outside
# that, and their ESS is no worse for it. These statistics ask whether the chains have converged.
# None of them is ever told the target, so none can ask *to what*. A test of correctness has to know
# something that the sampler does not.
#
# ### Compare with an enumeration
#
# The strongest test is to shrink the problem until you can enumerate every state. `check_kernel`
# does that for a step function. If you have only draws, perhaps from a sampler in another language,
# `check_sampler` compares them with the same target, and allows for the noise of a chain.

# %%
sampler_checks = {name: condwins.check_sampler(season, draws[name]) for name in kernels}
sampler_checks["Wrong weight"]

# %% [markdown]
# ### Test an identity
#
# Some bugs appear only in a league too large to enumerate. There you can still test something that
# must be true of the target. In chapter 6, the flow along any move equalled the flow back. Add that
# up over all tables: averaged over $\pi$, Metropolis would accept a move exactly as often as its
# opposite. We can compute both probabilities at each draw, whatever kernel made it. The weights
# must come from separate code, or a wrong weight would vouch for itself, so we take the package's.

# %%
target = condwins.TargetDistribution(season, "annis")


def compute_imbalance(runs):
    """Return the largest difference in acceptance between opposite moves, in standard errors."""
    proposed = np.stack([target.compute_log_weights(runs + move) for move in MOVES], axis=-1)
    acceptance = np.exp(np.minimum(0, proposed - target.compute_log_weights(runs)[..., None]))
    batches = condwins.BatchMeans.from_draws(acceptance[..., ::2] - acceptance[..., 1::2], 1000)
    return np.max(abs(batches.mean) / batches.mcse.clip(1e-9))


# %% [markdown]
# Call a difference of more than four standard errors a failure. Now put every check to every
# kernel.


# %% tags=["hide-input", "slide-detections"]
def has_observed_margins(runs):
    changes = runs - season.runs.ravel()
    indicators = np.eye(len(season.teams))
    return not any((changes @ indicators[team]).any() for team in (season.scorer, season.opponent))


detections = pd.DataFrame(
    {
        "margins": {name: not has_observed_margins(draws[name].runs) for name in kernels},
        "ESS": diagnostics["ESS"] < 400,
        "R-hat": diagnostics["R-hat"] > 1.01,
        "R-hat, dispersed": diagnostics["R-hat, dispersed"] > 1.01,
        "identity": {name: compute_imbalance(draws[name].runs) > 4 for name in kernels},
        "enumeration": {name: check.verdict == "failed" for name, check in sampler_checks.items()},
    }
)
detection_counts = detections.drop("Correct").sum()
show_table(detections.map(lambda is_detected: "FAILS" if is_detected else "·"))

# %%
show_markdown(f"""
Of the {len(kernels) - 1} broken kernels, the margins catch {detection_counts["margins"]}, ESS
{detection_counts["ESS"]} and R-hat {detection_counts["R-hat"]}. Dispersing the starts catches
{detection_counts["R-hat, dispersed"]}: it can expose a reducible chain, if you can find a start in
another communicating class. The identity catches {detection_counts["identity"]}, and the
enumeration {detection_counts["enumeration"]}.

The identity has a blind spot of its own. It holds within any set of tables that the tested moves
cannot leave, so it notices the missing moves only because we tested the long cycles too.
""")

# %% [markdown]
# ## Through infeasible tables
#
# Steps of one run around every cycle are a Markov basis: they link all the tables of a fiber,
# provided that infeasible ones may serve as stepping stones. So the idea behind "sweep and repair"
# was sound. Why is G wrong, when F is right?
#
# Go back to chapter 6's short season, where matrices can settle the matter with no noise at all.
# `P` is Metropolis with steps of ±1, on the relaxed weights.

# %%
short_games = [("Ants", "Bees", 6, 4), ("Bees", "Cats", 7, 2), ("Cats", "Ants", 4, 5)]
short_season = condwins.Season.from_games(short_games)
CYCLE = np.array([1, -1, -1, 1, 1, -1])
observed = short_season.runs.ravel()
steps = np.arange(-observed[CYCLE > 0].min(), observed[CYCLE < 0].min() + 1)
fiber = observed + steps[:, None] * CYCLE
feasible_mask = (fiber[:, ::2] != fiber[:, 1::2]).all(axis=1)
weights = np.exp(-gammaln(fiber + 1).sum(axis=1))  # Every pair has g = 1.
distances = abs(steps - steps[:, None])
P = build_metropolis_matrix((distances == 1) / 2, weights)

# %% [markdown]
# Split a matrix into blocks, by feasible tables $A$ and infeasible ones $B$. Suppose that a draw
# begins with the matrix $S$, and then repeats $P$ until the table is feasible. It either lands in
# $A$ at once, or lands in $B$, stays there for any number of steps, and comes back:
#
# $$
# K = S_{AA} + S_{AB}\,(I - P_{BB})^{-1} P_{BA}.
# $$
#
# Edit F has $S = P$, and edit G has $S = P^5$. Here they are, with three other ways to deal with
# the tie, and the [total variation distance](<#total variation distance>) from each one's limit to
# the target.

# %%
AA, AB, BA, BB = (np.ix_(*masks) for masks in product([feasible_mask, ~feasible_mask], repeat=2))


def build_repair_matrix(S):
    return S[AA] + S[AB] @ np.linalg.solve(np.eye(len(P[BB])) - P[BB], P[BA])


sweep = np.linalg.matrix_power(P, 5)
is_neighbour = np.isin(distances[AA], [1, 2])
repeated_proposals = is_neighbour / is_neighbour.sum(axis=1, keepdims=True)
ratios = weights[feasible_mask] / weights[feasible_mask, None]
matrices = {
    "Reject infeasible proposals": build_transition_matrix(P[AA]),
    "Propose ±1 or ±2 until feasible": build_transition_matrix(
        repeated_proposals * np.minimum(1, ratios)
    ),
    "Step until feasible": build_repair_matrix(P),
    "Sweep, then repair": build_repair_matrix(sweep),
    "Sweep until feasible": build_censored_matrix(sweep, feasible_mask),
}
start_index = steps[feasible_mask].tolist().index(0)
limits = {name: compute_limit_distribution(K, start_index) for name, K in matrices.items()}

# %% tags=["hide-input"]
short_target = condwins.TargetDistribution(short_season, "annis").compute_probabilities(
    fiber[feasible_mask]
)
biases = pd.Series({name: compute_total_variation(p, short_target) for name, p in limits.items()})
formatted = biases.map(lambda bias: "below 1e-10" if bias < 1e-10 else f"{bias:.3f}")
show_table(formatted.to_frame("distance from the target"))

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.3))
labels = fiber[feasible_mask, 0]
for name, offset, bar_style in (
    ("Sweep, then repair", -0.2, {"color": style.WRONG, "hatch": "//", "edgecolor": "white"}),
    ("Step until feasible", 0.2, {"color": style.CHAIN}),
):
    ax.bar(labels + offset, limits[name], 0.4, label=name, **bar_style)
ax.hlines(short_target, labels - 0.45, labels + 0.45, color=style.EXACT, label="Exact")
for label in fiber[~feasible_mask, 0]:
    ax.text(label, 0.02, "a tie", ha="center", rotation=90)
ax.set(xlabel="The Ants' runs against the Bees", ylabel="Long-run proportion", xticks=fiber[:, 0])
fig.legend(loc="outside upper left")
show_figure(
    "fig-repair",
    "Two rules that both step until the table is feasible, and their exact limits.",
    alt="""Pairs of bars under exact marks. The bars of the repeated step meet every mark. Those of
    sweep and repair are too tall beside the tie, and too short away from it.""",
)

# %% [markdown]
# Rejecting is balanced but reducible. Proposing again gets across, and lacks its Hastings ratio.
#
# **Repeating one step until the table is feasible is exact.** It is the same as running $P$ for
# ever and looking away whenever the table is infeasible. The chain spends time on the feasible
# tables in proportion to their weights, and looking away changes none of those visits. What remains
# is the [censored chain](<#censored chain>). Repeating whole sweeps is exact for the same reason:
# it censors $P^5$. So recording only feasible states is no mistake in itself.
#
# **A sweep followed by repair is biased.** It looks at every fifth step, except that after a visit
# to a tie it looks at the first chance it gets. That chance always comes next to a tie, so those
# tables are looked at too often. When to record has come to depend on where the chain has been.
#
# ### What the package does
#
# The package's default kernel includes edit F, and calls it an [excursion](#excursion). It repeats
# one kind of Metropolis step, on a random cycle, until the table is feasible. Every cycle has some
# probability, so every table can be reached. Two details keep excursions short. A table with
# several infeasible pairs may have its weight penalised, which changes nothing among the feasible
# tables. And after each step the excursion may abort and restore the table, which
# [is exact too](#ex-giving-up).
#
# An excursion leads from one feasible table to another and keeps the target, so it can follow a
# sweep of faster moves, as long as those never leave the feasible tables. Here is the result on
# both of this chapter's leagues.

# %%
for league in season, short_season:
    print(condwins.check_sampler(league, condwins.sample(league, model="annis", draws=20_000)))

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise", "ex-hastings"]
# ### Easy: put the Hastings ratio back
#
# Mend edit A so that it still proposes only feasible tables. Check it with `check_kernel`, or
# [in the lab](../book/lab.md#league=chapter-7&kernel=no-hastings).

# %% [markdown] tags=["solution"]
# With $n_x$ feasible moves from $x$, the Hastings ratio is $n_x / n_y$.


# %% tags=["solution"]
def take_hastings_step(runs, rng):
    moves = find_feasible_moves(runs)
    proposal = runs + moves[int(rng.random() * len(moves))]
    ratio = exp(compute_log_weight(proposal) - compute_log_weight(runs))
    hastings_ratio = len(moves) / len(find_feasible_moves(proposal))
    return proposal if rng.random() < ratio * hastings_ratio else runs


condwins.check_kernel(season, take_hastings_step, "annis")

# %% [markdown] tags=["exercise", "ex-predict-bias"]
# ### Medium: predict the lie
#
# What is the stationary distribution of edit E, the jump chain? Compute its limit for the Cats'
# expected wins without sampling, and compare it with `wins["Accepted only"]`. Then correct those
# draws, by giving each a weight. You can
# [watch this chain in the lab](../book/lab.md#league=chapter-7&kernel=accepted-only).

# %% [markdown] tags=["solution"]
# It records a table once each time the correct chain leaves it. So it visits $x$ in proportion to
# $\pi_x \alpha_x$, where $\alpha_x$ is the probability that a step from $x$ is accepted. The
# correct chain would have stayed for $1 / \alpha_x$ steps on average, and that is the weight.


# %% tags=["solution"]
def compute_acceptance(runs):
    log_ratios = [compute_log_weight(runs + move) - compute_log_weight(runs) for move in MOVES]
    return np.exp(np.minimum(0, log_ratios)).mean()


acceptance = np.array([compute_acceptance(runs) for runs in exact.runs])
table_wins = target.compute_expected_wins(exact.runs)[:, CATS_INDEX]
holding_times = 1 / acceptance[state_indices["Accepted only"]]
estimates = {
    "predicted": np.average(table_wins, weights=exact.probability * acceptance),
    "sampled": wins["Accepted only"].mean(),
    "reweighted": np.average(wins["Accepted only"], weights=holding_times),
    "exact": exact_wins,
}
show_table(pd.DataFrame([estimates]), 3)

# %% [markdown] tags=["exercise", "ex-importance"]
# ### Medium: rescue by importance sampling
#
# Draws from the wrong distribution $q$ can still give the right average, if each counts in
# proportion to $\pi / q$. This is [importance sampling](<#importance sampling>). Use it to rescue
# `draws["Wrong weight"]`. Could it rescue the draws made with basic moves only?

# %% [markdown] tags=["solution"]
# The right weight over the wrong one is the forgotten $\prod g^a$. Dividing by the sum of these
# ratios cancels both normalising constants, which makes the estimate
# [self-normalised](<#self-normalised importance sampling>).

# %% tags=["solution"]
log_importance = draws["Wrong weight"].runs @ np.log(season.cell_games)
importance = np.exp(log_importance - log_importance.max())
reweighted = np.average(wins["Wrong weight"], weights=importance)
kish_fraction = importance.mean() ** 2 / (importance**2).mean()
estimates = {"as drawn": wins["Wrong weight"].mean(), "reweighted": reweighted, "exact": exact_wins}
show_table(pd.DataFrame([estimates]), 3)

# %% tags=["solution"]
show_markdown(rf"""
Uneven weights have a price. By [Kish's effective sample size](<#Kish's effective sample size>),
$(\sum w)^2 / \sum w^2$ ([Kish, 1965](#kish1965)), the draws keep {kish_fraction:.0%} of their
worth, and in a large league far less would be left. The basic moves are past rescue: no weight can
make up for a table that is never drawn.
""")

# %% [markdown] tags=["exercise", "ex-giving-up"]
# ### Hard: an excursion that gives up
#
# Edit F might wander for a long time. After each step that ends on an infeasible table, let it
# abort with probability $\gamma$ and return to where it began. Prove that it has detailed balance.
# Write the kernel and check it, here or
# [in the lab](../book/lab.md#league=chapter-7&kernel=sweep-and-repair). Then use the short season's
# matrices to see what happens at $\gamma = 1/2$ and at $\gamma = 1$.

# %% [markdown] tags=["solution"]
# Take a path from $x$ to $y$ through $k$ infeasible tables. Each step has detailed balance, so the
# flow along the path equals the flow along its reverse. Both survive with probability
# $(1 - \gamma)^k$. Add up over paths. Aborting adds only to $K_{xx}$, which balances itself.


# %% tags=["solution"]
def take_excursion(start, rng, abort_probability=0.5):
    runs = take_step(start, rng, MOVES, compute_relaxed_log_weight)
    while not is_feasible(runs):
        if rng.random() < abort_probability:
            return start
        runs = take_step(runs, rng, MOVES, compute_relaxed_log_weight)
    return runs


condwins.check_kernel(season, take_excursion, "annis")

# %% tags=["solution"]
properties = {}
for gamma in 0.5, 1:
    returns = np.linalg.solve(np.eye(len(P[BB])) - (1 - gamma) * P[BB], P[BA])
    K = build_transition_matrix(P[AA] + (1 - gamma) * P[AB] @ returns)
    limit = compute_limit_distribution(K, start_index)
    properties[f"γ = {gamma}"] = [is_reversible(K, short_target), np.allclose(limit, short_target)]
show_table(pd.DataFrame(properties, ["reversible", "reaches the target"]).T)

# %% [markdown] tags=["solution"]
# At $\gamma = 1$ it is plain rejection: reversible, and reducible.

# %% [markdown]
# ## What we learned
#
# - A wrong sampler converges too. ESS and R-hat measure convergence, and pass it.
# - Record every step, rejections included. If you change how you propose, change how you accept.
# - Prove that your moves reach every state. Dispersed starts can reveal a reducible chain, but not
#   rule one out.
# - Censoring one chain is exact. Adding steps only when a sweep ends badly is not.
# - Test on a problem small enough to enumerate, and as irregular as the real one.
#
# Once a sampler is right, the usual diagnostics come into their own.
# [The next chapter](08_how_long_to_run.ipynb) uses them to decide when to stop.
#
# ## Further reading
#
# - [Geweke (2004)](#geweke2004) tests a posterior sampler by an identity, with no enumeration.
#   [Grosse and Duvenaud (2014)](#grosse2014) add unit tests for MCMC code.
# - [Diaconis and Sturmfels (1998)](#diaconis1998) introduced Markov bases, and show how to compute
#   one for any model of this kind.
# - [Rosenthal et al. (2021)](#rosenthal2021) use the jump chain on purpose, with the weights that
#   correct it.
