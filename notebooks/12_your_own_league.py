# %% [markdown]
# # Your own league
#
# How many games should *your* team have won?
#
# The method needs nothing but scores: who played whom, and the runs on each side, for every game of
# one league's season. It may be a college conference, a league abroad, or a season still being
# played. This chapter goes from such a file to a result.
#
# For a plain list of games you need no Python:
# [paste the scores into your browser](../book/league.md).

# %% tags=["hide-input"]
from importlib.resources import files
from textwrap import fill

import numpy as np
import pandas as pd

import condwins
from condwins.notebook import show_figure, show_markdown, show_table
from condwins.report import style

style.use()


def show_notes(notes):
    show_markdown("\n".join(f"> - {note}" for note in notes))


# %% [markdown]
# ## From a file
#
# An invented league comes with the package. Put the path of your own file in its place: CSV, TSV or
# an Excel workbook, with a row for each game.

# %%
path = files("condwins.data") / "example_league.csv"
print(*path.read_text().splitlines()[:5], sep="\n")

# %% [markdown]
# `read_games` finds the columns by their headings. Its notes say how it read them, and what it left
# out. Check the numbers of games and teams against what you know.

# %%
season = condwins.read_games(path)
show_notes(season.notes)

# %% [markdown]
# The season is now a [contingency table](<#contingency table>) of runs, with a
# [structural zero](<#structural zero>) wherever two teams did not meet. Analyse it.
# With no model named, this uses the calibrated model of [chapter 9](09_is_the_model_right.ipynb).

# %%
result = condwins.analyze(season)
result

# %% [markdown]
# After each team's wins, losses, runs scored and runs allowed come its expected wins, its
# [excess wins](<#excess wins>) and its [percentile](#percentile). MCSE is the
# [Monte Carlo standard error](<#Monte Carlo standard error>), and Pythag the
# [Pythagorean wins](<#Pythagorean wins>). `result.table` has these as a DataFrame, and
# `result.plot()` draws them.

# %% tags=["hide-input"]
teams = result.table.set_index("team")
top_team = teams["excess_wins"].idxmax()
result.plot()
show_figure(
    "fig-own-league",
    f"""Each team's actual wins against the wins that the league's runs could have brought it. A
    season of about {teams["games"].median():.0f} games leaves wide bands.""",
    alt="""A row for each of eight teams, with a band of likely wins, a tick at the expected wins
    and a dot at the actual wins.""",
)

# %% [markdown]
# `result.plot(name)` shows one team's whole distribution, and `result.team(name)` gives it as
# numbers.

# %% tags=["hide-input"]
result.plot(top_team)
show_figure(
    "fig-own-team",
    f"""The {top_team}, who have the most excess wins: {teams["excess_wins"].max():.1f}.""",
    alt="A bell of bars over numbers of wins. The actual wins lie to the right of its centre.",
)
pmf = result.team(top_team).set_index("wins")["probability"]
tail_probability = pmf.loc[teams.loc[top_team, "wins"] :].sum()

# %%
show_markdown(f"""
With these runs they would win at least as many games
{tail_probability:.0%} of the time, and we picked them
as the best of {len(teams)}. Do not promote the manager. These scores were drawn at random, with no
manager in them at all.

The command line does the same:

```sh
condwins analyze league.csv --plot league.png
condwins analyze league.csv --team Otters
condwins analyze league.csv --format csv > result.csv
```
""")

# %% [markdown]
# ## From teams' logs
#
# Many sources, Baseball Reference among them, give a **log** for each team, with a row for its side
# of each game. Here is our invented league in that layout. Real logs have more columns, such as the
# pitchers and the attendance, and those are ignored.

# %% tags=["hide-input"]
games = pd.read_csv(path, parse_dates=["Date"], na_values="PPD")
sides = pd.concat(
    pd.DataFrame(
        {
            "Date": games["Date"].dt.strftime("%A, %b %d"),
            "Tm": games[side],
            "Home_Away": venue,
            "Opp": games[other],
            "W/L": np.sign(games[f"{side} Score"] - games[f"{other} Score"]).map(
                {1: "W", 0: "T", -1: "L"}
            ),
            "R": games[f"{side} Score"],
            "RA": games[f"{other} Score"],
        }
    )
    for side, other, venue in (("Home", "Away", "Home"), ("Away", "Home", "@"))
).sort_index(kind="stable")
logs = [log.set_axis(range(1, len(log) + 1)) for _, log in sides.groupby("Tm")]
show_table(logs[0].head(4), 0)

# %% [markdown]
# Hand over all of the logs together. Every game is in two of them, and counts once.

# %%
from_logs = condwins.read_games(logs)
assert np.array_equal(from_logs.runs, season.runs)
assert np.array_equal(from_logs.wins, season.wins)
show_notes(from_logs.notes)

# %% [markdown]
# ## When it stops
#
# A misread file would give a wrong answer that looks just like a right one. So where the games are
# in doubt, `read_games` stops and says why. Here someone has mistyped a score in one team's log.


# %%
def print_error(games):
    try:
        condwins.read_games(games)
    except condwins.InputError as error:
        print(fill(str(error), 72))


mistyped = logs[0].copy()
mistyped.loc[1, "R"] += 10
print_error([mistyped, *logs[1:]])

# %% [markdown]
# And here is one team's log alone. It is not enough, because the method conditions on the
# [margins](#margins) of the whole table: every team's runs scored and runs allowed.

# %%
print_error(logs[0])

# %% [markdown]
# Where an argument can resolve the error, `read_games` tries it before suggesting it. Here the last
# three games are marked as play-offs.

# %%
is_playoff = games.index >= len(games) - 3
print_error(games.assign(game_type=np.where(is_playoff, "P", "R")))

# %% [markdown]
# The [page on input files](../book/input.md) has all the rules, and the other arguments: `columns`
# for headings that are not recognised, `encoding`, and `through` for a season up to a date.
#
# ## From the MLB Stats API
#
# For a major-league season in progress, `pip install MLB-StatsAPI`. This needs the internet, so the
# book does not run it:
#
# ```python
# import statsapi
#
# schedule = pd.DataFrame(statsapi.schedule(start_date="2025-03-01", end_date="2025-09-30"))
# season = condwins.read_games(schedule, where={"game_type": "R"}, through="2025-07-13")
# ```
#
# Unfinished games are left out, and a game that was suspended and resumed counts once.
#
# ## How far to trust it
#
# - The [calibrated model](<#calibrated model>) estimates the dispersion of scores from your league,
#   but its constants were fitted to major-league baseball.
#   [Chapter 9](09_is_the_model_right.ipynb) tests them on college seasons.
# - It is a model of runs. It does not suit basketball's scores or football's draws, and the notes
#   say so when they see them.
# - Excess wins are mostly luck, even [over a career](10_do_managers_matter.ipynb).
#
# ## Exercises

# %% [markdown] tags=["exercise", "ex-own-headings"]
# ### Easy: headings in another language
#
# Rename the columns of `games` to Fecha, Local, Visitante, CL and CV. Read the message that you
# get, and then make `read_games` accept the frame.

# %% tags=["solution"]
spanish_games = games.set_axis(["Fecha", "Local", "Visitante", "CL", "CV"], axis="columns")
print_error(spanish_games)

# %% tags=["solution"]
roles = {"home": "Local", "away": "Visitante", "home_runs": "CL", "away_runs": "CV"}
show_notes(condwins.read_games(spanish_games, columns=roles).notes)

# %% [markdown] tags=["exercise", "ex-half-season"]
# ### Medium: a season in progress
#
# Use `through` to analyse the games up to the median date. Is a team's distribution of wins half as
# wide as for the whole season? Is its *proportion* of games won more certain, or less?

# %% tags=["solution"]
median_date = games["Date"].median().date()
first_half = condwins.analyze(condwins.read_games(games, through=median_date)).table
deviations = {
    name: {
        "games": rows["games"].mean(),
        "SD of wins": rows["sd_wins"].mean(),
        "SD of the proportion won": (rows["sd_wins"] / rows["games"]).mean(),
    }
    for name, rows in (("First half", first_half), ("Whole season", teams))
}
show_table(pd.DataFrame(deviations).T, {"games": 1, "SD of the proportion won": 3})

# %% [markdown] tags=["solution"]
# The standard deviation grows roughly as the square root of the number of games. Half a season has
# more than half of it, and so a less certain proportion.

# %% [markdown]
# ## What we learned
#
# - `read_games` takes a list of games or the teams' logs, as files or as DataFrames.
# - It needs the whole league, says how it read the games, and stops where they are in doubt.
# - `analyze` then gives each team's distribution of wins, as a DataFrame or a plot.
#
# ## Further reading
#
# - [Agresti (1990)](#agresti1990) covers contingency tables with structural zeros, and inference
#   conditional on their margins.
# - [Diaconis and Sturmfels (1998)](#diaconis1998) show how to sample such tables for any pattern of
#   zeros, and so for any schedule.
# - [Retrosheet](#retrosheet) publishes a game log for every major-league season, which `read_games`
#   reads as it is.
