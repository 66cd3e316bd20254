# %% [markdown]
# # Every season
#
# How many games should your team have won? Search for a team, a year or a manager, and choose a row
# to see its picture. Press a column's heading to sort by it. In the online book the page's address
# follows what you choose, so you can bookmark it or send it.

# %% tags=["hide-input"]
import matplotlib.pyplot as plt
import numpy as np

from condwins import mlb
from condwins.notebook import show_figure, show_markdown, show_table
from condwins.notebook.stored import MIN_GAMES_FOR_RATE, read_results
from condwins.report import style

style.use()
results = read_results("team")
teams = results.query("model == 'calibrated'")
stints, careers = read_results("stint"), read_results("career")

# %% [markdown]
# ## Find a team or a manager

# %% [markdown] tags=["explorer"]
# The explorer is on chapter 11's page of the online book, and not in the notebook. In a clone, run
# `make serve` and open [that page](http://127.0.0.1:8000/notebooks/11_every_season.html). Or query
# [the same results in Python](#the-same-results-in-python), below.

# %% [markdown]
# ## Reading the columns

# %%
show_markdown(f"""
**Teams** lists {len(teams):,} team-seasons. *Excess* is wins (W) less expected wins, under the
calibrated model of [chapter 9](09_is_the_model_right.ipynb). *Pctile* is the probability of winning
no more games than the team did, given the league's runs scored (RS) and allowed (RA). *Paper* and
*James* are the excess under the paper's model and under James's formula.

**Managers** lists the {len(careers):,} people who have managed a decided game. *Per 162* is excess
wins per 162 games (G), and *Low* and *High* bound its 95% interval. A stand-in who won both of his
games would lead that column, so it is blank for the
{(careers["games"] < MIN_GAMES_FOR_RATE).sum()} careers of fewer than {MIN_GAMES_FOR_RATE} games
until you tick the box. For managers, *Pctile* counts half the probability of winning exactly as
many games. Before you take the order for a ranking, see how much of it is chance in
[chapter 10](10_do_managers_matter.ipynb).

**Stints** has a row for each of {len(stints):,} [stints](#stint): one manager's games with one team
in one season. A team's stints need not add up to exactly its own excess, because each manager's
runs are held fixed separately.
""")

# %% [markdown]
# ## Which games are covered

# %%
show_markdown(f"""
The rows are the regular seasons of {teams["season"].min()}–{teams["season"].max()} in Retrosheet's
major-league game logs: the National Association, the National League, the American Association, the
Union Association, the Players' League, the American League and the Federal League. **The Negro
Leagues are not covered.** Major League Baseball counts several of them as major leagues, but their
games are not in those logs.

- Only games decided by their score count. A tie is left out, and so is a forfeit that overruled the
  score. A team's details say how many.
- The records of {len(mlb.read_data("known_differences"))} team-seasons differ from
  [Lahman's](#lahman) for another reason, which is given under each one's row.
- A franchise is as Lahman defines it. It continues through a move or a change of name.
- The Monte Carlo error of a team's expected wins is at most {results["mcse"].max():.2f}.
- The calibrated model's constants were fitted to these same seasons.
  [Chapter 9](09_is_the_model_right.ipynb) shows how it fares in each era, with that era left out.
""")

# %% [markdown]
# ## The same results in Python
#
# `read_results` returns each list as a data frame, by the name `"team"`, `"career"` or `"stint"`.
# Change the season and the name here to draw any team.

# %%
season, team_name = 2016, "Texas Rangers"

rows = read_results("team").query("season == @season and team_name == @team_name")
rows = rows.merge(mlb.read_data("win_distributions")).set_index("model")
for model, color, marker in [("calibrated", style.CHAIN, "o"), ("annis", style.PAPER, "x")]:
    probabilities = np.array(rows.loc[model, "probabilities"].split(), dtype=int) / 10_000
    wins = rows.loc[model, "min_wins"] + np.arange(len(probabilities))
    plt.plot(wins, probabilities, marker=marker, color=color, label=model)
team = rows.loc["calibrated"]
plt.axvline(team["wins"], color=style.OBSERVED, label="actual wins")
plt.gca().set(xlabel="Wins", ylabel="Probability")
plt.legend(loc="upper left")
show_figure(
    "fig-team-season",
    f"""The {season} {team_name} won {team["wins"]} games. The calibrated model expects
    {team["expected_wins"]:.1f}, and the paper's {rows.loc["annis", "expected_wins"]:.1f}.""",
    alt="Two bell-shaped distributions of one team's wins, and a vertical line at its actual wins.",
)

# %% [markdown]
# A query can also ask what the search box cannot. Which teams won the most games while being
# outscored?

# %%
outscored = teams.query("runs_scored < runs_allowed").nlargest(5, "wins")
headings = {"season": "Season", "team_name": "Team", "wins": "W", "excess_wins": "Excess"}
show_table(outscored[list(headings)].rename(columns=headings), 1)

# %% [markdown]
# `condwins analyze 2016` and `condwins managers` compute these figures again from the runs.

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise", "ex-extreme-seasons"]
# ### Easy: once in a hundred seasons
#
# Call a season extreme if its `percentile` is at most 0.01. If the model is right and no team has
# any skill at turning runs into wins, at most how many rows of `teams` should be extreme on
# average? Count them.

# %% tags=["solution"]
extreme_count = (teams["percentile"] <= 0.01).sum()

# %% tags=["solution"]
show_markdown(f"""
The percentile is a one-sided p-value, so it is at most 0.01 with probability at most 0.01. That
allows {0.01 * len(teams):.0f} of {len(teams):,} on average, and somewhat fewer because wins are
integers. There are {extreme_count}. One extreme season, picked from so many, is no evidence of
skill or of its absence: this is the problem of multiple comparisons.
""")

# %% [markdown]
# ## What we learned

# %%
show_markdown(f"""
- {(teams["excess_wins"].abs() <= 5).mean():.0%} of teams finish within five wins of what their runs
  should bring, and {(teams["excess_wins"].abs() >= 10).sum()} have missed by ten or more.
- Among thousands of seasons, some percentiles near 0 and 1 turn up by chance.

[The next chapter](12_your_own_league.ipynb) does the same for a league of your own.
""")

# %% [markdown]
# ## Further reading
#
# - [Retrosheet's game logs](#retrosheet) are the source of every row, and
#   [the data page](../book/data.md) says how they are summed.
# - [Lahman's database](#lahman) has the official records, the franchises and much else about each
#   team and manager.
# - [Horowitz (1994)](#horowitz1994b) and [Scully (1994)](#scully1994), which the paper cites, judge
#   managers against a formula in runs instead.
