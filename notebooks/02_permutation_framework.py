# %% [markdown]
# # The permutation framework
#
# Given what every team scored and allowed, how else could the season have gone?
#
# [Chapter 1](01_pythagorean_critique.ipynb) answered that for two teams, by enumerating every way
# to split their runs. [The paper](#annis) asks it of a whole league. Keep the schedule, keep each
# team's two totals, and allocate the runs again: the paper calls each allocation a **permutation**.
# This chapter enumerates them all for a league small enough to check by eye.

# %% tags=["hide-input"]
from itertools import product
from math import factorial, log10, prod

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import condwins
from condwins.feasibility import is_feasible, is_feasible_table
from condwins.notebook import show_figure, show_markdown, show_source, show_table
from condwins.notebook.drawing import draw_table
from condwins.paper.claims.method import bound_fiber_size
from condwins.report import style
from condwins.sampler import reference
from condwins.teaching.leagues import tiny_games

style.use()

# %% [markdown]
# ## A season as a table
#
# Here is the whole season of an invented league. As in the major leagues, the schedule is uneven:
# some pairs of teams meet more often than others, and the Ants and the Bees never meet.

# %%
games = tiny_games()
season = condwins.Season.from_games(games)
show_table(games.set_axis(["Home", "Away", "Home score", "Away score"], axis="columns"))

# %% [markdown]
# Add up the runs that each team scored against each opponent, and the season becomes a
# **contingency table**, or table for short. Each entry is a **cell**. A row sums to a team's runs
# scored, and a column to its runs allowed. Those sums are the table's **margins**, and they are
# what we hold fixed.

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 2.7))
draw_table(ax, season, season.runs)
show_figure(
    "fig-observed-table",
    """The observed table: the runs that each row's team scored against each column's. The margins
    are in bold. No runs can go in a grey square, because no game was played there.""",
    alt="""A four by four grid of runs with row and column totals. The diagonal is grey, and so are
    the two squares for the Ants and the Bees.""",
)

# %% [markdown]
# The grey squares are **structural zeros**. An ordinary zero says that a team happened not to
# score. A structural zero says that it could not have, so it stays empty in every permutation.
#
# The set of all tables with these margins and these structural zeros is called a **fiber**. The
# plan has three parts: enumerate the fiber, give each table a probability, and work out the wins
# that each would bring.
#
# ## Every table
#
# Try each way of allocating every team's runs among its opponents. That gets the rows right. Keep
# the candidates that also get the columns right.

# %%
cells = season.cells  # (scoring team, opponent)
observed = dict(zip(cells, season.runs.ravel().tolist(), strict=True))


def enumerate_rows(team):
    """Yield every allocation of a team's runs to its opponents."""
    row_cells = [cell for cell in cells if cell[0] == team]
    total = sum(observed[cell] for cell in row_cells)
    for runs in product(range(total + 1), repeat=len(row_cells)):
        if sum(runs) == total:
            yield dict(zip(row_cells, runs, strict=True))


def sum_columns(runs):
    """Return each team's runs allowed."""
    totals = dict.fromkeys(season.teams, 0)
    for (_, opponent), scored in runs.items():
        totals[opponent] += scored
    return totals


column_margins = sum_columns(observed)
candidate_count = 0
fiber = []
for ants, bees, crabs, ducks in product(*map(enumerate_rows, season.teams)):
    candidate_count += 1
    runs = ants | bees | crabs | ducks
    if sum_columns(runs) == column_margins:
        fiber.append(runs)

# %% [markdown]
# Some of these could not have been played. No game ends tied, so each has at least one run, and a
# pair of teams needs at least as many runs as it has games. If they met only once, their totals
# must also differ. A table is **feasible** when every pair passes this test.

# %%
show_source(is_feasible)

# %%
cell_games = dict(zip(cells, season.cell_games.tolist(), strict=True))
tables = [
    runs
    for runs in fiber
    if all(is_feasible(cell_games[cell], runs[cell], runs[cell[::-1]]) for cell in cells)
]

# %%
show_markdown(f"""
Of {candidate_count:,} candidates, {len(fiber)} are in the fiber, and {len(tables)} of those are
feasible.
""")

# %% [markdown]
# ## The weight of a table
#
# The tables are not equally likely. A team is likelier to spread its runs among its opponents than
# to score them all against one, and it should score more against a team that it plays more often.
#
# The paper's model, which the package calls `"annis"`, says so in one line. The runs $x$ in a cell
# follow a Poisson distribution, the usual one for counts of independent events, with a mean in
# proportion to the cell's $g$ games. If that mean is $\lambda g$, then
#
# $$
# P(x) = e^{-\lambda g} \, \lambda^x \, \frac{g^x}{x!}.
# $$
#
# Multiply over the cells. The first factor does not depend on the runs. The second depends only on
# the league's total, which is fixed. So both are the same for every table, and what is left is the
# table's **weight**:
#
# $$
# w = \prod_{\text{cells}} \frac{g^x}{x!}.
# $$
#
# A table's probability is its weight divided by the **normalising constant**, the sum of the
# weights of all feasible tables. These probabilities are our **target distribution**.
#
# Notice that $\lambda$ has gone: there is nothing to fit. Now give each team its own strength in
# attack and in defence, and let a cell's mean be games × attack × defence. That is the
# **quasi-independence model**: independence of rows and columns, outside the structural zeros. The
# strengths [cancel too](#ex-strengths). The margins hold all that the table says about them, and
# so are called their **sufficient statistics**.


# %% tags=["slide-table-weight"]
def compute_weight(runs):
    return prod(cell_games[cell] ** x / factorial(x) for cell, x in runs.items())


tables.sort(key=compute_weight, reverse=True)
weights = np.array([compute_weight(runs) for runs in tables])
probability = weights / weights.sum()

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, figsize=(style.WIDTH, 5.4))
for ax, rank, title in zip(axes, [0, -1], ["The likeliest", "The least likely"], strict=True):
    draw_table(ax, season, [tables[rank][cell] for cell in cells])
    ax.set_title(f"{title}: 1 in {1 / probability[rank]:,.0f}")
show_figure(
    "fig-extreme-tables",
    """Two tables with the observed margins. The likeliest spreads the runs smoothly. The least
    likely heaps them into a few cells.""",
    alt="""Two grids with the same row and column totals. The first has moderate numbers in every
    cell. The second has several zeros and several large numbers.""",
)

# %% tags=["hide-input"]
ranks, observed_index = np.arange(1, len(tables) + 1), tables.index(observed)
top_count = np.searchsorted(probability.cumsum(), 0.9) + 1
fig, ax = plt.subplots(figsize=(style.WIDTH, 2.8))
ax.bar(ranks, probability, width=1, color=style.MUTED)
point = ranks[observed_index], probability[observed_index]
ax.plot(*point, "o", color=style.OBSERVED, ms=8, label="Observed table")
ax.set(xlabel="Tables, from the likeliest to the least likely", ylabel="Probability")
ax.legend()
show_figure(
    "fig-table-probabilities",
    f"""The probability of each of the {len(tables)} tables. The likeliest {top_count} hold nine
    tenths of it, and most of the rest hardly matter.""",
    alt="Bars that fall steeply from the left, and a long tail too low to see.",
)

# %% [markdown]
# The package has the paper's whole method in one short file, `condwins/sampler/reference.py`, which
# this chapter and the next go through. It stores a table as an array in the order of
# `season.cells`. And it takes logarithms, since a real season's weights are far too small for a
# floating-point number. Here is its weight, which agrees with ours.

# %%
show_source(reference.compute_log_weights)

# %%
table_array = np.array([[runs[cell] for cell in cells] for runs in tables])
assert np.allclose(reference.compute_log_weights(table_array, season.games), np.log(weights))

# %% [markdown]
# ## From a table to wins
#
# A table gives each pair's totals, but not who won its games. That is the problem that chapter 1
# solved: let each run fall in any of the pair's games with equal probability, and discard the
# splits that leave a game tied. The model does this for any number of games. Here is what it makes
# of the three games in which the Ants outscored the Crabs by 5 to 3.

# %% tags=["slide-pair-wins"]
model = condwins.score_model("annis", season)
pmf = model.win_distribution(games=3, scored=5, allowed=3)
show_table(pd.DataFrame({"Wins": range(4), "Probability": pmf}), 3)

# %% [markdown]
# They cannot have won all three, with a lead of only two runs. The paper gets these probabilities
# by playing the games out at random, which takes only a few lines.

# %%
show_source(reference.simulate_pair_wins)

# %%
rng = np.random.default_rng(1)
pair_wins = [reference.simulate_pair_wins(3, 5, 3, rng) for _ in range(10_000)]
simulated_pmf = np.bincount(pair_wins, minlength=4) / len(pair_wins)
show_table(pd.DataFrame({"Wins": range(4), "Exact": pmf, "Simulated": simulated_pmf}), 3)

# %% [markdown]
# Once the table is given, one pair's games tell us nothing about another's. A team's wins are then
# a sum of independent terms, one for each opponent, and `np.convolve` gives the distribution of
# such a sum. Do that for every table, and average with the tables' probabilities.


# %%
def compute_win_pmf(runs, team):
    """Return the probability of 0, 1, 2, ... wins for a team, given one table."""
    pmf = [1.0]
    for cell in cells:
        if cell[0] == team:
            pair_pmf = model.win_distribution(cell_games[cell], runs[cell], runs[cell[::-1]])
            pmf = np.convolve(pmf, pair_pmf)
    return pmf


win_pmfs = {
    team: probability @ [compute_win_pmf(runs, team) for runs in tables] for team in season.teams
}
wins = season.standings.set_index("team")["wins"]

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, 2, figsize=(style.WIDTH, 4), sharex=True, sharey=True)
for ax, (team, pmf) in zip(axes.flat, win_pmfs.items(), strict=True):
    ax.bar(range(len(pmf)), pmf, color=style.CHAIN)
    marker = ax.plot(wins[team], pmf[wins[team]] + 0.07, "v", color=style.OBSERVED, ms=9)
    ax.set(title=team, xticks=range(8))
fig.legend(marker, ["Actual wins"], loc="outside upper right")
fig.supxlabel("Wins", fontsize=11)
fig.supylabel("Probability", fontsize=11)
show_figure(
    "fig-tiny-wins",
    """How many games each team could have won with the same totals. The Ants won fewer than their
    runs would nearly always bring.""",
    alt="""Four bar charts of wins, one for each team, with the actual wins marked. The Ants' mark
    is on a short bar to the left of the tall ones.""",
)

# %% [markdown]
# The paper reports two numbers from each distribution. Its mean is the team's **expected wins**.
# The **percentile** is the probability of winning no more games than the team did: near 0, the
# team wasted its runs, and near 1, it could hardly have won more. The actual number of wins counts
# toward it, so in a season this short most percentiles are high.

# %% tags=["slide-tiny-result"]
by_hand = pd.DataFrame({"wins": wins})
for team, pmf in win_pmfs.items():
    by_hand.loc[team, "expected_wins"] = pmf @ np.arange(len(pmf))
    by_hand.loc[team, "percentile"] = pmf[: wins[team] + 1].sum()
headings = {"wins": "Wins", "expected_wins": "Expected", "percentile": "Percentile"}
show_table(by_hand.rename(columns=headings), 3)

# %%
show_markdown(f"""
The Ants outscored their opponents two to one and won only {wins["Ants"]} games, where
{by_hand.loc["Ants", "expected_wins"]:.1f} were to be expected. The league's expected wins sum to
{by_hand["expected_wins"].sum():.3f}, its number of games. No formula of chapter 1 could promise
that.
""")

# %% [markdown]
# The package does all this in one call, and wastes no time on candidates that cannot work. It finds
# the same tables, the same probabilities and the same wins.

# %%
exact = condwins.enumerate_tables(season, model="annis")

exact_probability = dict(zip(map(tuple, exact.runs.tolist()), exact.probability, strict=True))
keys = list(map(tuple, table_array.tolist()))
assert set(keys) == set(exact_probability)
assert np.allclose([exact_probability[key] for key in keys], probability, rtol=1e-9, atol=0)
assert np.allclose(exact.result.table[by_hand.columns], by_hand)

show_table(exact.result.table.set_index("team")[list(headings)].rename(columns=headings), 3)

# %% [markdown]
# ## Why this cannot scale
#
# Could a fast computer enumerate a real season?
#
# We can bound the number of tables from below without enumerating any. Take two rows and two
# columns that cross in four cells. Add a run to two opposite corners of this rectangle and take one
# from the other two, and no margin changes. This is a **basic move**. Basic moves that share no
# cell can be made independently, so their numbers of choices multiply. If no cell is taken below
# one run a game, all these tables are feasible.

# %%
show_source(bound_fiber_size)

# %% tags=["hide-input"]
season_2004 = condwins.load_season(2004)
team_counts = range(4, len(season_2004.teams) + 1, 2)
subleagues = [season_2004.select_pairs(season_2004.pairs.max(axis=1) < n) for n in team_counts]
exponents = [log10(bound_fiber_size(subleague)) for subleague in subleagues]
max_exponent = log10(1e9 * 13.8e9 * 365.25 * 24 * 3600)  # 10⁹ tables a second for 13.8 × 10⁹ years

fig, ax = plt.subplots(figsize=(style.WIDTH, 3.1))
ax.plot(team_counts, exponents, "o-", color=style.CHAIN)
ax.axhline(max_exponent, color=style.MUTED, linestyle="--")
ax.annotate(
    "A billion a second\nsince the Big Bang",
    (team_counts[-1], max_exponent),
    (0, 4),
    textcoords="offset points",
    ha="right",
    fontsize=10,
)
ax.yaxis.set_major_formatter("$10^{{{x:.0f}}}$")
ax.set(xlabel="Teams of 2004, counting only the games among them", ylabel="Tables, at least")
show_figure(
    "fig-too-many-tables",
    """A lower bound on the number of tables, as the teams of 2004 are added two at a time.
    The scale is logarithmic, and the true numbers are far larger.""",
    alt="""A curve that bends upward on a logarithmic scale. Before half the league is in, it passes
    a line marking what a computer could have enumerated since the Big Bang.""",
)

# %%
show_markdown(rf"""
The 2004 season has {season_2004.runs.size} cells and more than $10^{{{int(exponents[-1])}}}$
feasible tables. No computer will enumerate them. Nor can we find even one table's probability,
since that needs the normalising constant.

But one table's weight is easy to find, and so is a move to another table with the same margins.
The [next chapter](03_sampler.ipynb) needs nothing more.
""")

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise", "ex-move-one-run"]
# ### Easy: move one run
#
# In [the observed table](#fig-observed-table), give the Ants one more run against the Crabs. Change
# three other cells so that the margins hold. By hand, find how many times as likely the new table
# is. The Crabs played the Ants three times and the Bees twice, and the Ducks played each three
# times.

# %% [markdown] tags=["solution"]
# The Ants must score one fewer against the Ducks, and the Bees make up both columns. A cell that
# goes from $x$ to $x + 1$ multiplies the weight by $g / (x + 1)$. One that goes down to $x - 1$
# multiplies it by $x / g$. Every other cell cancels.

# %% tags=["solution"]
moved = observed | {("Ants", "Crabs"): 6, ("Ants", "Ducks"): 6}
moved |= {("Bees", "Crabs"): 4, ("Bees", "Ducks"): 4}
new, old = probability[[tables.index(moved), tables.index(observed)]]
ratios = {"By hand": (3 / 6) * (7 / 3) * (5 / 2) * (3 / 4), "Enumerated": new / old}
show_table(pd.Series(ratios).to_frame("Ratio"), 4)

# %% [markdown] tags=["exercise", "ex-strengths"]
# ### Medium: strong teams and weak ones
#
# The model seems to treat all teams as equally good. Give team $i$ an attack $a_i$ and team $j$ a
# defence $d_j$, so that the mean of their cell is $g \, a_i d_j$. Show that no table's probability
# changes, and check it with strengths of your choice.

# %% [markdown] tags=["solution"]
# Each cell's weight gains a factor $(a_i d_j)^x$. Over the whole table, $a_i$ is raised to the sum
# of row $i$, and $d_j$ to the sum of column $j$. Those are margins, the same in every table, so the
# factor cancels when we divide by the normalising constant.

# %% tags=["solution"]
attack = {"Ants": 5.0, "Bees": 0.2, "Crabs": 1.0, "Ducks": 2.0}
defence = {"Ants": 0.5, "Bees": 3.0, "Crabs": 1.0, "Ducks": 0.1}
strength = {(team, opponent): attack[team] * defence[opponent] for team, opponent in cells}
factors = [prod(strength[cell] ** runs[cell] for cell in cells) for runs in tables]
tilted = weights * factors
assert np.allclose(tilted / tilted.sum(), probability, rtol=1e-9, atol=0)

# %% [markdown] tags=["solution"]
# This is the gain from conditioning on sufficient statistics: we never need to know how good a team
# is.

# %% [markdown] tags=["exercise", "ex-deal-runs"]
# ### Hard: deal the runs at random
#
# Here is a way to draw tables without enumeration. Deal each team's runs among its games at
# random. Keep the result if its columns are right and it is feasible, and otherwise start again.
# This is **rejection sampling**. Explain why the tables kept have the right probabilities. Try it
# on the tiny league, and then on 2004.

# %% [markdown] tags=["solution"]
# A row dealt in this way is multinomial, with a probability in proportion to the product of
# $g^x / x!$ over its cells. So a whole deal comes up in proportion to its weight, and rejecting
# some deals leaves the proportions among the others as they were.


# %% tags=["solution"]
def sample_by_rejection(season, proposal_count):
    """Return the accepted tables, and each proposal's number of correct column sums."""
    rng = np.random.default_rng(1)
    games = season.cell_games
    runs = np.zeros((proposal_count, len(games)), int)
    for team, scored in enumerate(season.standings["runs_scored"]):
        row = season.scorer == team
        runs[:, row] = rng.multinomial(scored, games[row] / games[row].sum(), proposal_count)
    match_counts = sum(
        runs[:, season.opponent == team].sum(axis=1) == allowed
        for team, allowed in enumerate(season.standings["runs_allowed"])
    )
    feasible = is_feasible_table(season.games, runs)
    return runs[feasible & (match_counts == len(season.teams))], match_counts


accepted, _ = sample_by_rejection(season, 500_000)
_, match_counts = sample_by_rejection(season_2004, 10_000)
means = {"Sampled": accepted.mean(axis=0), "Exact": exact.probability @ exact.runs}
show_table(pd.DataFrame(means, [" against ".join(cell) for cell in cells]))

# %% tags=["solution"]
show_markdown(f"""
The cells' means agree, but even here only {len(accepted):,} deals in 500,000 were accepted. For
2004, the best of 10,000 got {match_counts.max()} of the {len(season_2004.teams)} columns right. It
is far better to start from a table that fits, and never leave the margins.
""")

# %% [markdown]
# ## What we learned
#
# - A season is a contingency table of runs. Its margins and structural zeros define a fiber.
# - Each feasible table has a weight, the product of $g^x / x!$ over its cells. Nothing is fitted,
#   because the margins are sufficient statistics for the teams' strengths.
# - A table gives each team a distribution of wins. Averaged over the tables, that gives its
#   expected wins and its percentile.
# - A tiny league can be enumerated, so we know its exact answer. A real season cannot.

# %% [markdown]
# ## Further reading
#
# - [Agresti (1990)](#agresti1990) is the paper's source for Poisson and multinomial tables.
#   [Bishop, Fienberg and Holland (1975)](#bishop1975) treat structural zeros and
#   quasi-independence.
# - [Diaconis and Gangolli (1995)](#diaconis1995) survey the counting of tables with fixed margins.
# - [Chapter 13](13_exact_tests.ipynb) uses the same conditional distribution to test a model.
