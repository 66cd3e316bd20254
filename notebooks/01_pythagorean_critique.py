# %% [markdown]
# # The Pythagorean critique
#
# How many games *should* a baseball team have won?
#
# You need little baseball to follow this book. Two teams play a game, each scores some number of
# **runs**, and the one with more runs wins. If they are tied at the end, they play on until they
# are not. Over a season a team piles up runs scored and runs allowed, and those two totals say a
# lot about how good it was. A team that wins more games than its totals suggest has spent its runs
# well, and the credit often goes to its **manager**, the coach who makes the decisions in a game.
#
# That verdict is only as good as the "should". This chapter meets the usual formulas for it, and
# the two objections with which [Annis's paper](#annis) begins.

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import binom

import condwins
from condwins import formulas
from condwins.notebook import show_figure, show_markdown, show_source, show_table
from condwins.paper import include_tied_games
from condwins.report import style

style.use()

# %% [markdown]
# ## Three formulas
#
# Write $W$ and $L$ for a team's wins and losses, and $RS$ and $RA$ for its runs scored and allowed.
# Here are the teams that won most often in the 2002 major-league season.

# %%
season = condwins.load_season(2002)
standings = season.standings.set_index("name")
headings = {"wins": "W", "losses": "L", "runs_scored": "RS", "runs_allowed": "RA"}
top_five = standings.nlargest(5, "wins")[list(headings)]
show_table(top_five.rename(columns=headings).rename_axis("Team"))

# %% [markdown]
# [James (1986)](#james1986) proposed that a team should win this fraction of its games:
#
# $$
# \frac{W}{W + L} = \frac{RS^2}{RS^2 + RA^2}.
# $$
#
# The sum of squares earned it the name **Pythagorean**. It has nothing to fit, and its code is as
# short as the formula.

# %% tags=["slide-james-formula"]
show_source(formulas.james)

# %% [markdown]
# The paper names two rivals, both fitted to a season by least squares. Like James's formula, they
# see a team only through its [run ratio](<#run ratio>), $r = RS / RA$.
# [Horowitz (1994)](#horowitz1994a) models the odds of winning, and [Scully (1994)](#scully1994) the
# logarithm of the fraction of games won:
#
# $$
# \frac{W}{L} = \beta_1 r + \beta_2 r^2,
# $$
#
# $$
# \log \frac{W}{W + L} = \beta_1 + \beta_2 r.
# $$

# %%
predicted = pd.DataFrame(
    {
        "James": formulas.james(standings),
        "Horowitz": formulas.horowitz(standings),
        "Scully": formulas.scully(standings),
    }
)
excess = standings["wins"] - predicted["James"]

# %% tags=["hide-input"]
ratio = (standings["runs_scored"] / standings["runs_allowed"]).sort_values()
fractions = predicted.div(standings["games"], axis=0).loc[ratio.index]
observed = (standings["wins"] / standings["games"])[ratio.index]

fig, ax = plt.subplots()
ax.plot(ratio, observed, "o", color=style.OBSERVED, label="A team")
for name, linestyle in zip(fractions, ["-", "--", ":"], strict=True):
    ax.plot(ratio, fractions[name], linestyle, color=style.EXACT, linewidth=1.3, label=name)
for team, offset in (excess.idxmax(), (-8, 14)), (excess.idxmin(), (16, -42)):
    ax.annotate(
        team,
        (ratio[team], observed[team]),
        offset,
        textcoords="offset points",
        ha="right",
        fontsize=10,
        arrowprops={"arrowstyle": "-", "color": style.MUTED},
    )
ax.set(xlabel="Runs scored ÷ runs allowed", ylabel="Fraction of games won")
ax.legend()
show_figure(
    "fig-three-formulas",
    f"""The {len(standings)} teams of 2002, and the three formulas. The two named teams lie
    furthest above and below James's curve.""",
    alt="""Fraction of games won against run ratio. The teams rise from lower left to upper right,
    close to three curves that part only at the ends.""",
)

# %%
show_markdown(f"""
The formulas work well. James's has a root mean square error of {np.sqrt((excess**2).mean()):.1f}
wins, in a season of {standings["games"].max()} games. Its residual is a team's
[excess wins](<#excess wins>): actual wins minus expected wins.
The {excess.idxmax()} won {excess.max():.1f} games
more than it expects, and the {excess.idxmin()} won {-excess.min():.1f} fewer. To read those
differences as good and bad management, we have to trust the curve to within a few wins. The paper
gives two reasons not to.
""")

# %% [markdown]
# ## Wins that do not add up
#
# Every game has one winner and one loser, so a league's wins equal its losses. A formula that takes
# one team at a time does not know that. Add up its predictions for 2002:

# %% tags=["slide-league-totals"]
game_count = standings["games"].sum() // 2
totals = pd.DataFrame({"Wins": predicted.sum(), "Losses": 2 * game_count - predicted.sum()})
totals.loc["Observed"] = game_count
show_table(totals, decimals=1)

# %% [markdown]
# The paper prints 2432 wins and 2420 losses for James's formula, which is not quite this. Now and
# then a game is stopped with the score tied and never finished. This book leaves such ties out.
# Put them back, with their runs, and the paper's figures appear.

# %%
with_ties = include_tied_games(season).standings
wins_with_ties = formulas.james(with_ties).sum()
losses_with_ties = with_ties["games"].sum() - wins_with_ties

# %%
show_markdown(f"""
With the season's tied game counted, the formula gives {wins_with_ties:.0f} wins
and {losses_with_ties:.0f} losses. Either way, the league as a whole comes out better than average.
Nor is 2002 special.
""")


# %%
def compute_surplus(year):
    """Return the league's wins by James's formula, minus its actual wins."""
    teams = condwins.load_season(year).standings
    return formulas.james(teams).sum() - teams["wins"].sum()


surpluses = pd.Series({year: compute_surplus(year) for year in range(1962, 2026)})

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 2.9))
ax.bar(
    surpluses.index, surpluses, color=np.where(surpluses.index == 2002, style.WRONG, style.MUTED)
)
ax.axhline(0, color=style.EXACT, linewidth=1)
ax.annotate("2002", (2002, surpluses[2002]), (3, 3), textcoords="offset points", ha="right")
ax.margins(y=0.12)
ax.set(xlabel="Season", ylabel="Predicted − actual wins")
show_figure(
    "fig-surplus",
    f"""James's formula summed over the league, less the games decided. The right answer is zero.
    The formula gives too many wins in {(surpluses > 0).sum()} of these {len(surpluses)} seasons,
    and too few in {(surpluses < 0).sum()}.""",
    alt="A bar for each season since 1962. Most rise above zero, by a few wins.",
)

# %%
show_markdown(f"""
This flaw is real but small. The largest error here, in {surpluses.abs().idxmax()}, is
{surpluses.abs().max():.1f} wins, shared among all the teams of the league. The second objection
goes deeper.
""")

# %% [markdown]
# ## The same ratio, a different answer
#
# Two teams play each other twice. In one series the better team scores 2 runs in all and allows 1.
# In another it scores 20 and allows 10. The ratio is the same, so no formula of the ratio can tell
# the two series apart.
#
# But the first series can be settled by thought alone. Two wins take a lead of at least two runs
# in all, and this team leads by one. It won exactly one game.
#
# For the second we need a model, and the paper's is the simplest: each run is as likely to fall in
# one game as in the other. A team's runs in the first game are then binomial. Enumerate every way
# to split both totals, discard those that leave a game tied, and weight the rest by probability.


# %%
def enumerate_splits(scored, allowed):
    """Return every split of two run totals over two games, with its probability."""
    first_scored, first_allowed = np.indices((scored + 1, allowed + 1)).reshape(2, -1)
    first_lead = first_scored - first_allowed
    leads = np.array([first_lead, scored - allowed - first_lead])
    probability = binom.pmf(first_scored, scored, 0.5) * binom.pmf(first_allowed, allowed, 0.5)
    return pd.DataFrame(
        {
            "first_scored": first_scored,
            "first_allowed": first_allowed,
            "wins": (leads > 0).sum(axis=0),
            "is_tied": (leads == 0).any(axis=0),
            "probability": probability,
        }
    )


def compute_expected_wins(scored, allowed):
    """Return the expected wins in two games, given the totals and that neither is tied."""
    decided = enumerate_splits(scored, allowed).query("not is_tied")
    return np.average(decided["wins"], weights=decided["probability"])


# %% tags=["hide-input"]
splits = enumerate_splits(20, 10)
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.6))
for label, condition, options in [
    ("Wins both", "wins == 2", {"color": style.CHAIN}),
    ("Wins one", "wins == 1 and not is_tied", {"color": style.OBSERVED, "marker": "s"}),
    (
        "Tied: discarded",
        "is_tied",
        {"facecolor": "none", "edgecolor": style.EXACT, "linewidth": 0.7},
    ),
]:
    subset = splits.query(condition)
    ax.scatter(
        subset["first_scored"], subset["first_allowed"], 2 + 5000 * subset["probability"], **options
    )
    ax.scatter([], [], 40, label=label, **options)
ax.set(xlabel="Runs scored in game 1, of 20", ylabel="Runs allowed in game 1, of 10")
ax.set_xticks(range(0, 21, 5))
fig.legend(loc="outside upper center", ncols=3, handletextpad=0.1, columnspacing=1)
show_figure(
    "fig-splits",
    f"""All {len(splits)} ways to split 20 runs scored and 10 allowed over two games. A larger mark
    is a likelier split. Nearly all the probability is in the band where the better team wins
    both.""",
    alt="""A grid of marks, largest at the centre. Two diagonal lines of tied splits enclose a wide
    band of splits that win both games. Only small marks lie outside it.""",
)

# %% tags=["slide-same-ratio"]
totals = {"runs_scored": [2, 20], "runs_allowed": [1, 10], "games": 2}
series = pd.DataFrame(totals, pd.Index(["2–1", "20–10"], name="Runs"))
series["James"] = formulas.james(series)
series["Enumerated"] = [compute_expected_wins(2, 1), compute_expected_wins(20, 10)]
show_table(series[["James", "Enumerated"]])

# %%
decided = splits.query("not is_tied")
probability_given_no_tie = np.average(decided["wins"] == 2, weights=decided["probability"])
unconditional_probability = np.average(splits["wins"] == 2, weights=splits["probability"])

# %%
show_markdown(f"""
James's formula expects {series["James"].iloc[0]:.1f} wins from both series. That is too many for
the first and too few for the second, where the better team wins both games with probability
{probability_given_no_tie:.4f}. The paper says "over 95%", and that holds once the
[tied splits](#fig-splits) are discarded. Left in, they
bring it down to {unconditional_probability:.4f}.
""")

# %% tags=["hide-input"]
allowed = np.arange(1, 16)
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.1))
enumerated = [compute_expected_wins(2 * runs, runs) for runs in allowed]
ax.plot(allowed, enumerated, "o-", color=style.CHAIN, label="Every split, enumerated")
ax.axhline(series["James"].iloc[0], color=style.WRONG, linestyle="--", label="James's formula")
ax.set_xticks([1, 5, 10, 15], ["2–1", "10–5", "20–10", "30–15"])
ax.set(xlabel="Runs scored and allowed in two games", ylabel="Expected wins")
ax.legend(loc="lower right")
show_figure(
    "fig-two-games",
    """Two games, with twice as many runs scored as allowed. The formula gives one answer whatever
    the totals. Enumeration shows that the totals matter.""",
    alt="""Expected wins climb from one at totals of 2–1 to nearly two at 30–15, crossing the
    formula's flat line.""",
)

# %% [markdown]
# What we just did is **conditional inference**: hold the run totals fixed, and average over every
# way in which they could have come about. It needs no curve, and its wins add up, because each
# split is a set of games with one winner apiece.
#
# ## Exercises

# %% [markdown] tags=["exercise", "ex-three-teams"]
# ### Easy: wins that go missing
#
# Three teams each play 100 games. One scores 600 runs and allows 300. The other two each score 400
# and allow 550. How many wins does James's formula predict in all, and how many are there to be
# won?

# %% tags=["solution"]
league = pd.DataFrame({"runs_scored": [600, 400, 400], "runs_allowed": [300, 550, 550]})
league["games"] = 100
league["James"] = formulas.james(league)
show_table(league.set_axis(["RS", "RA", "Games", "James"], axis="columns"), decimals=1)

# %% tags=["solution"]
show_markdown(f"""
It predicts {league["James"].sum():.1f} wins, and there are {league["games"].sum() // 2}.
Runs scored and allowed balance across the league, but $RS^2 / (RS^2 + RA^2)$ is not linear in them,
so its wins need not.
""")

# %% [markdown] tags=["exercise", "ex-exponent"]
# ### Medium: would another exponent help?
#
# James's exponent is 2. For two-game series with totals of 4–2, 10–5 and 20–10, find the exponent
# $k$ at which $RS^k / (RS^k + RA^k)$ matches the enumeration. Can one exponent serve them all?

# %% [markdown] tags=["solution"]
# The formula says that $W / L = r^k$, so $k = \log(W / L) / \log r$.

# %% tags=["solution"]
fits = pd.DataFrame({"RS": [4, 10, 20], "RA": [2, 5, 10]})
fits["Wins"] = [compute_expected_wins(*runs) for runs in fits.to_numpy()]
fits["Exponent"] = np.log(fits["Wins"] / (2 - fits["Wins"])) / np.log(2)
show_table(fits)

# %% [markdown] tags=["solution"]
# No: the more runs there are, the larger the exponent must be. A later formula,
# [Pythagenpat](#Pythagenpat) (`formulas.pythagenpat`), lets the exponent grow with the runs per
# game.

# %% [markdown]
# ## What we learned
#
# - The usual formulas predict a team's wins from its run ratio alone, and predict them well.
# - They take one team at a time, so a league's predicted wins do not equal its predicted losses.
# - They ignore how many runs there were, and that can decide the answer.
# - Fixing the totals and averaging over the ways to reach them mends both faults.
#
# Two teams and two games were easy to enumerate. The next chapter asks the same question of a whole
# league.

# %% [markdown]
# ## Further reading
#
# - [Miller (2007)](#miller2007) derives James's formula, with a fitted exponent, from independent
#   Weibull distributions of runs scored and allowed.
# - Pythagenpat is due to the analysts Patriot and David Smyth. The
#   [Tangotiger wiki](#tangotiger) gives its exponent: the runs per game, by both sides, to the
#   power 0.287.
# - [Horowitz (1994)](#horowitz1994b) and [Scully (1994)](#scully1994) use their formulas to
#   evaluate managers, and [Ruggiero et al. (1997)](#ruggiero1997) comment on that approach.
