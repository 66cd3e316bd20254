# %% [markdown]
# # The answer without a chain
#
# Can we find a team's expected wins without drawing a single table?
#
# In our models a season consists of many independent pieces, made dependent only by our holding the
# [margins](#margins) fixed. Each margin is a sum of such pieces, and sums are nearly normal. This
# chapter turns that remark into a formula, in three steps: a *tilt*, a *normal approximation* and a
# *correction*. The result is a **saddlepoint approximation**, which we call "the expansion" for
# short. We derive it for one total, extend it to a league, compare it with the chain, and then find
# a league that defeats it.
#
# You need the fiber and its weights from [chapter 2](02_permutation_framework.ipynb), and the idea
# of a sampler from chapters [3](03_sampler.ipynb) and [6](06_chain_you_can_see.ipynb).

# %% tags=["hide-input"]
from functools import reduce
from importlib.resources import files
from itertools import product
from time import perf_counter

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.dates import DateFormatter
from matplotlib.ticker import LogLocator
from scipy.optimize import brentq
from scipy.special import softmax
from scipy.stats import norm

import condwins
from condwins.errors import ExpansionError
from condwins.inference.saddlepoint import create_units
from condwins.models.expansion import expand_wins
from condwins.notebook import show_figure, show_markdown, show_table
from condwins.report import style
from condwins.teaching.leagues import tiny_games

style.use()

# %% [markdown]
# ## One total
#
# Start with one margin. A team scored $T = 48$ runs in $n = 6$ games. How many should it have won?
#
# Suppose that its scores are independent, and that a score of $x$ runs has the probability $p(x)$,
# its frequency in the major leagues of 2004. Let $f(x)$ be the probability that $x$ runs beat an
# opponent whose score also comes from $p$, with a tie counted as half a win. The six games are
# alike, so we want $n \, \mathrm{E}[f(x) \mid S = T]$, where $S$ is the sum of the scores.
#
# One game has $x$ runs and the total is $T$ exactly when the *rest* of the games sum to $T - x$.
# Call their sum $R$. It is independent of $x$. So, writing $\Pr(x \mid T)$ for the probability of
# $x$ given $S = T$,
#
# $$
# \Pr(x \mid T) \propto p(x) \, \Pr(R = T - x).
# $$
#
# **The whole chapter is about approximating the second factor.** Here we can also compute it
# exactly, because the distribution of a sum is a convolution.

# %%
season = condwins.load_season(2004)
score_pmf = season.scores / season.scores.sum()
runs = np.arange(len(score_pmf))
win_probability = score_pmf.cumsum() - score_pmf / 2
GAME_COUNT = 6
TOTAL = 48


def compute_sum_pmf(pmf, game_count):
    """Return the pmf of the sum of `game_count` independent scores."""
    return reduce(np.convolve, [pmf] * game_count)


def condition_on_total(pmf, game_count, total):
    """Return the exact pmf of one score, given that `game_count` scores sum to `total`."""
    rest_pmf = compute_sum_pmf(pmf, game_count - 1)
    rest_probabilities = [rest_pmf[total - x] if x <= total else 0 for x in runs]
    weights = pmf * rest_probabilities
    return weights / weights.sum()


exact_pmf = condition_on_total(score_pmf, GAME_COUNT, TOTAL)
exact_wins = GAME_COUNT * exact_pmf @ win_probability

# %%
show_markdown(f"""
The answer is {exact_wins:.3f} wins. For a league, $R$ has two coordinates for every team, and no
computer can hold its distribution. We would like to call $R$ normal. But a normal approximation is
good near the mean and poor in the tails, and we need it in a tail: six ordinary games average
{GAME_COUNT * score_pmf @ runs:.1f} runs, not {TOTAL}.
""")

# %% [markdown]
# ### Step 1: tilt
#
# So move the mean to the data. Choose a number $\theta$, multiply each probability by
# $e^{\theta x}$, and normalise:
#
# $$
# \begin{aligned}
# p_\theta(x) &= p(x) \, e^{\theta x - K(\theta)}, \\
# K(\theta) &= \log \sum_x p(x) \, e^{\theta x}.
# \end{aligned}
# $$
#
# This is [exponential tilting](<#exponential tilting>). A positive $\theta$ makes a stronger team.
# The tilt multiplies the probability of any sequence of $n$ scores by $e^{\theta S - nK(\theta)}$,
# which is the same for all sequences with the total $T$. So **no tilt changes the distribution
# given the total**. It is the cancellation that removed the teams' strengths in chapter 2.
#
# We may therefore use whichever $\theta$ suits us. Differentiating $K$ gives the tilted score's
# first three [cumulants](#cumulant): its mean $\mu = K'(\theta)$, its variance
# $\sigma^2 = K''(\theta)$, and its third central moment $\kappa_3 = K'''(\theta)$. We choose the
# $\theta$ for which the observed total is the expected one:
#
# $$
# n K'(\theta) = T.
# $$
#
# This $\theta$ is the [saddlepoint](#saddlepoint), a name that we
# [explain below](#related-methods). Since $K'' > 0$, the mean rises with $\theta$. So there is
# exactly one solution, if $T / n$ is strictly between the lowest and the highest possible score.


# %%
def tilt_to_mean(pmf, mean):
    """Return the exponential tilt of `pmf` that has this mean."""

    def tilt_pmf(theta):
        weights = pmf * np.exp(theta * runs)
        return weights / weights.sum()

    saddlepoint = brentq(lambda theta: tilt_pmf(theta) @ runs - mean, -5, 5)
    return tilt_pmf(saddlepoint)


tilted_pmf = tilt_to_mean(score_pmf, TOTAL / GAME_COUNT)
assert np.allclose(condition_on_total(tilted_pmf, GAME_COUNT, TOTAL), exact_pmf)

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, figsize=(style.WIDTH, 4.4), sharex=True, sharey=True)
normal_errors = {}
for ax, (title, pmf) in zip(
    axes, {"Before the tilt": score_pmf, "After the tilt": tilted_pmf}.items(), strict=True
):
    sum_pmf = compute_sum_pmf(pmf, GAME_COUNT)[:86]
    totals = np.arange(len(sum_pmf))
    sum_mean = GAME_COUNT * pmf @ runs
    sum_variance = GAME_COUNT * np.cov(runs, aweights=pmf, ddof=0)
    density = norm.pdf(totals, sum_mean, np.sqrt(sum_variance))
    normal_errors[title] = abs(density[TOTAL] / sum_pmf[TOTAL] - 1)
    ax.plot(totals, sum_pmf, ".", color=style.EXACT, label="Exact")
    ax.plot(totals, density, "--", color=style.CHAIN, label="Normal")
    ax.axvline(TOTAL, color=style.OBSERVED, label="Observed total")
    ax.set(title=title, ylabel="Probability", yscale="log", ylim=(1e-5, 0.2))
ax.set(xlabel="Runs in six games")
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
show_figure(
    "fig-tilted-total",
    f"""The distribution of the total, on a logarithmic scale. The normal curve is poor in the
    tails, with or without a tilt. But the tilt puts the observed total in the centre, and the
    curve's error there goes from {normal_errors["Before the tilt"]:.0%} to
    {normal_errors["After the tilt"]:.2%}.""",
    alt="""Two panels, each with an arch of dots and a dashed curve that leaves it at both ends. A
    vertical line crosses the upper arch on its right side, and the lower arch at its top.""",
)

# %% [markdown]
# The tilt already gives a first approximation. If the rest can make up any small difference about
# equally well, $\Pr(R = T - x)$ hardly depends on $x$, and the conditional distribution is nearly
# $p_\theta$. From here on, all probabilities and expectations are under the tilt.
#
# ### Step 2: the normal approximation
#
# The rest has $m = n - 1$ games, so its mean is $m\mu$ and its variance is $m\sigma^2$. Measure our
# game's score in standard deviations, as $z = (x - \mu) / \sigma$. Because $T = n\mu$, the rest
# must miss its own mean by just as much as our game does, in the other direction. In the rest's
# standard deviations, that is
#
# $$
# y = \frac{T - x - m\mu}{\sigma \sqrt m} = -\frac{z}{\sqrt m}.
# $$
#
# If $R$ were normal, its probability would be proportional to $e^{-y^2/2}$, and we would have
#
# $$
# \Pr(x \mid T) \propto p_\theta(x) \exp\Big( -\frac{z^2}{2m} \Big).
# $$
#
# Fixing the total makes extreme scores rarer, since the other games would have to make up for them.
#
# But this cannot be the whole effect. The games are alike and sum to $T$, so the conditional mean
# of each is exactly $\mu$. Scores are skewed to the right, so the new factor removes more
# high scores than low ones, and pulls the mean *below* $\mu$. We have left out something of the
# same size as what we put in.
#
# ### Step 3: the correction
#
# What we left out is that $R$ is skewed too. An [Edgeworth expansion](<#Edgeworth expansion>) adds
# that to the central limit theorem. Write $\rho = \kappa_3 / \sigma^3$ for one score's skewness,
# and $Y$ for the standardised rest. Cumulants of independent terms add, so the first three of $Y$
# are 0, 1 and $\rho / \sqrt m$. They give the Taylor series of $\log \mathrm{E}\, e^{itY}$, where
# $i$ is the imaginary unit. So the characteristic function of $Y$, its Fourier transform, is
#
# $$
# \begin{aligned}
# \mathrm{E}\, e^{itY} &= \exp\Big( -\frac{t^2}{2} + \frac{\rho \, (it)^3}{6 \sqrt m} + \dots \Big)
# \\ &= e^{-t^2/2} \Big( 1 + \frac{\rho \, (it)^3}{6 \sqrt m} + \dots \Big). \end{aligned}
# $$
#
# Now invert the transform term by term, as if $Y$ had a density. $e^{-t^2/2}$ is the transform of
# the standard normal density $\phi(y)$. Each factor of $it$ differentiates the density and changes
# its sign, and $-\phi'''(y) = (y^3 - 3y) \, \phi(y)$. So the probability of the rest is
# proportional to
#
# $$
# \phi(y) \Big( 1 + \frac{\rho \, (y^3 - 3y)}{6 \sqrt m} + \dots \Big).
# $$
#
# Put in $y = -z / \sqrt m$, and keep the terms of order $1/m$:
#
# - $\phi(y)$ is proportional to $1 - z^2 / (2m)$, as in step 2.
# - The term in $-3y$ gives $\rho z / (2m)$, which is just as large. The term in $y^3$ is of order
#   $1/m^2$.
# - The series' next term, which holds the fourth cumulant, is $1/m$ times an even polynomial in
#   $y$. To our order it is a constant, and normalising removes it.
#
# That leaves $1 + (\rho z - z^2) / (2m)$. Its mean is $1 - 1/(2m)$, since $\mathrm{E}\,z = 0$ and
# $\mathrm{E}\,z^2 = 1$. Divide by that, and replace $1/m$ by $1/n$, which differs from it by order
# $1/n^2$:
#
# $$
# \frac{\Pr(x \mid T)}{p_\theta(x)} \approx 1 + \frac{1 - z^2 + \rho z}{2n}.
# $$
#
# There is no convolution left. We need only three moments of one tilted game.


# %%
def approximate_conditional(pmf, game_count, total):
    """Return the three approximations to `condition_on_total`, by name."""
    mean = total / game_count
    tilted = tilt_to_mean(pmf, mean)
    variance = tilted @ (runs - mean) ** 2
    z = (runs - mean) / np.sqrt(variance)
    skewness = tilted @ z**3
    normal_weights = tilted * np.exp(-(z**2) / (2 * (game_count - 1)))
    return {
        "Tilted": tilted,
        "Normal": normal_weights / normal_weights.sum(),
        "Corrected": tilted * (1 + (1 - z**2 + skewness * z) / (2 * game_count)),
    }


approximations = approximate_conditional(score_pmf, GAME_COUNT, TOTAL)

# %% tags=["hide-input"]
STEP_STYLES = {
    "Tilted": {"color": style.WRONG, "marker": "x"},
    "Normal": {"color": style.PAPER, "marker": "^"},
    "Corrected": {"color": style.REPAIRED, "marker": "o"},
}
fig, axes = plt.subplots(3, 2, figsize=(style.WIDTH, 5.4), sharex=True, sharey="col")
shown_runs = runs[:21]
for (left, right), (name, pmf) in zip(axes, approximations.items(), strict=True):
    left.bar(shown_runs, exact_pmf[shown_runs], color=style.MUTED, alpha=0.5)
    left.plot(shown_runs, pmf[shown_runs], linestyle="none", **STEP_STYLES[name])
    left.set(title=name, ylabel="Probability")
    right.axhline(0, color=style.EXACT, linewidth=1)
    right.plot(shown_runs, (pmf - exact_pmf)[shown_runs], linewidth=1, **STEP_STYLES[name])
    right.set(ylabel="Error")
for ax in axes[-1]:
    ax.set(xlabel="Runs in one game", xticks=shown_runs[::5])
show_figure(
    "fig-three-steps",
    f"""One game's runs, given {TOTAL} in {GAME_COUNT} games. On the left, the bars are exact and
    the marks are each approximation. On the right is their difference. The tilt alone is too wide,
    and the normal approximation leans toward low scores.""",
    alt="""Three rows, each with a bar chart overlaid by marks, and a curve of errors. The errors
    form a wave in the first two rows, and a much smaller one in the third.""",
)

# %% tags=["hide-input"]
conditionals = pd.DataFrame({**approximations, "Exact": exact_pmf}).T
summary = {
    "Mean runs": conditionals @ runs,
    "Expected wins": GAME_COUNT * conditionals @ win_probability,
}
show_table(pd.DataFrame(summary), 3)

# %% [markdown]
# The normal approximation loses runs, as we foresaw, and its wins are hardly better than the
# tilt's. The correction restores the mean, and removes most of the error in wins.
#
# ### How the error falls
#
# Our derivation dropped terms without bounding them. The Edgeworth expansion for sums of integers
# does bound them ([Petrov, 1975](#petrov1975)), and gives this result.
#
# > **Theorem.** Let the scores be independent, with one distribution $p$ on finitely many integers,
# > whose differences have no common divisor above 1. Let $n$ grow with $T / n$ fixed, strictly
# > between the lowest and the highest score. Then for any function $f$, the error in
# > $\mathrm{E}[f(x) \mid S = T]$ is $O(1/n)$ under the tilt alone, and $O(1/n^2)$ with the
# > correction.
#
# A team's wins are $n$ times that expectation. So we should see the tilt's error in wins level off,
# and the corrected error fall as $1/n$. Keep eight runs a game, and lengthen the season.

# %% tags=["hide-input"]
game_counts = [3, 6, 12, 24, 48, 96, 162]
win_errors = pd.DataFrame(index=game_counts, columns=list(approximations), dtype=float)
for count in game_counts:
    conditional = condition_on_total(score_pmf, count, 8 * count)
    for name, pmf in approximate_conditional(score_pmf, count, 8 * count).items():
        win_errors.loc[count, name] = abs(count * (pmf - conditional) @ win_probability)
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.3))
for name, errors in win_errors.items():
    ax.loglog(errors, label=name, **STEP_STYLES[name])
ax.set_xticks(game_counts, game_counts)
ax.set_xticks([], minor=True)
ax.set(xlabel="Games", ylabel="Error in expected wins")
ax.legend()
show_figure(
    "fig-expansion-order",
    f"""The error of each approximation, on logarithmic scales. After 162 games the tilt is still
    {win_errors.loc[162, "Tilted"]:.2f} wins out, and the corrected formula only
    {win_errors.loc[162, "Corrected"]:.4f}.""",
    alt="Two nearly level lines at the top, and a third that falls steadily below them.",
)

# %% [markdown]
# More games make enumeration harder, but they make this approximation *better*.
#
# ## Many margins
#
# Return to chapter 2's league of four. The argument needs independent pieces, and we would like
# them to be games. So we use the package's default, the [calibrated model](<#calibrated model>) of
# [chapter 9](09_is_the_model_right.ipynb). All you need of it is that each game's score
# $x = (u, v)$ has a weight, which is zero for a tie, and that a season's weight is the product over
# its games. Now $f(x)$ is 1 if $u > v$, so that the first team wins, and otherwise 0.
#
# A game between teams $i$ and $j$ adds to four margins: $u$ to $i$'s runs scored and $j$'s runs
# allowed, and $v$ to the other two. Write that as $A^\top x$, where the game's **design matrix**
# $A$ has two rows, a column for each margin, and entries of 0 or 1. The vector of all the margins
# is $S = \sum A^\top x$, summed over the games, and $T$ is its observed value. The table shows
# $A^\top$ for a game between the Ants and the Crabs.


# %%
def build_design(league):
    """Return A for each pair, shape (pair, 2, margin). The margins of runs scored come first."""
    identity = np.eye(len(league.teams))
    rows = np.hstack([identity[league.scorer], identity[league.opponent]])
    return rows.reshape(len(league.pairs), 2, -1)


league = condwins.Season.from_games(tiny_games())
margin_names = [f"{team} {verb}" for verb in ("scored", "allowed") for team in league.teams]
show_table(pd.DataFrame(build_design(league)[0].T, margin_names, ["u", "v"]), 0)

# %% [markdown]
# ### The tilt
#
# There is now one $\theta$ for each margin: an attack and a defence for each team. The tilt
# multiplies a score's weight by $\exp(x^\top A \theta)$, and so a season's weight by
# $\exp(S^\top \theta)$, which is constant on the [fiber](#fiber). The saddlepoint is again the
# $\theta$ for which $\mathrm{E}\,S = T$. That is also the equation for the maximum likelihood
# estimate of the teams' strengths.
#
# We solve it by Newton's method. As in one dimension, the derivative of the mean is the variance.
# If a tilted game has the 2 × 2 covariance matrix $\Sigma$, the margins have the covariance matrix
#
# $$
# H = \sum_{\text{games}} A^\top \Sigma A,
# $$
#
# and a Newton step is $H^{-} (T - \mathrm{E}\,S)$. We write $H^{-}$ for the pseudoinverse, because
# one margin is redundant: the league's runs scored must equal its runs allowed. A pair's games are
# alike, so the code treats each pair once, and multiplies by its number of games. It sums over
# scores below 60, which is ample here. NumPy's `vecmat`, `matvec`, `vecdot` and `.mT` are products
# and a transpose that act on the last axes, so each line handles all the pairs at once.

# %%
SCORES = np.array(list(product(range(60), repeat=2)))  # Shape (score, 2).
IS_WIN = SCORES[:, 0] > SCORES[:, 1]


def tilt_games(league):
    """Return each pair's pmf over SCORES at the saddlepoint, and the pseudoinverse of H."""
    log_weights = condwins.score_model("calibrated", league).log_weight(1, *SCORES.T)
    A = build_design(league)
    margins = np.vecmat(league.runs, A).sum(axis=0)
    theta = np.zeros(len(margins))
    for _ in range(50):
        pmfs = softmax(log_weights + A @ theta @ SCORES.T, axis=1)
        means = pmfs @ SCORES
        deviations = SCORES - means[:, None]
        covariances = deviations.mT @ (pmfs[..., None] * deviations)
        H = np.tensordot(league.games, A.mT @ covariances @ A, axes=1)
        H_inverse = np.linalg.pinv(H, rtol=1e-10)
        residuals = margins - league.games @ np.vecmat(means, A)
        if np.abs(residuals).max() < 1e-8:
            return pmfs, H_inverse
        step = H_inverse @ residuals
        theta += step / max(1, 2 * np.abs(A @ step).max())  # No tilt changes by more than 1/2.
    raise RuntimeError("Newton's method did not converge in 50 iterations.")


# %% [markdown]
# ### The correction
#
# Steps 2 and 3 carry over, with matrices in place of numbers. We state the result, whose three
# terms match those that we derived. Let $d = x - \mathrm{E}\,x$ be a game's deviation from its
# tilted mean. Then
#
# $$
# \frac{\Pr(x \mid T)}{p_\theta(x)} \approx 1 + \frac{h - q + d^\top A b}{2}.
# $$
#
# - $q = d^\top A H^{-} A^\top d$ was $z^2 / n$. It penalises a score that the rest would find hard
#   to make up for.
# - $h = \mathrm{E}\,q$ was $1 / n$. It keeps the sum of the probabilities at 1.
# - $d^\top A b$ was $\rho z / n$. It allows for skewness, and so
#   [restores the margins](#ex-correction-margins).
#
# The vector $b$ collects the third moments of all the games:
#
# $$
# b = H^{-} \sum_{\text{games}} A^\top \, \mathrm{E}[q \, d].
# $$
#
# The [leverage](#leverage) of a quantity is the fraction of its variance that a linear regression
# on the margins explains. With one total, a score's leverage is $1/n$. Now a score has two
# components, and $h$ is the game's **total leverage**: 0 if the margins say nothing about the
# score, and 2 if they determine it. It takes the place of $1/n$, so it is what must be small.
#
# The theorem above does not cover a league, whose games are not alike and whose margins may be
# many. So we compare with the exact answer. As before, we also try the normal factor $e^{-q/2}$
# alone.


# %%
def approximate_scores(league):
    """Return the three approximations to each pair's pmf over SCORES, by name."""
    pmfs, H_inverse = tilt_games(league)
    A = build_design(league)
    d = SCORES - (pmfs @ SCORES)[:, None]  # Shape (pair, score, 2).
    q = np.vecdot(d @ (A @ H_inverse @ A.mT), d)
    h = np.vecdot(pmfs, q, keepdims=True)
    third_moments = np.vecmat(pmfs * q, d)
    b = H_inverse @ (league.games @ np.vecmat(third_moments, A))
    normal_weights = pmfs * np.exp(-q / 2)
    return {
        "Tilted": pmfs,
        "Normal": normal_weights / normal_weights.sum(axis=1, keepdims=True),
        "Corrected": pmfs * (1 + (h - q + np.matvec(d, A @ b)) / 2),
    }


def sum_team_wins(league, pair_wins):
    """Return each team's wins, given the wins of the first team of each pair."""
    cell_wins = np.column_stack([pair_wins, league.games - pair_wins])
    return np.bincount(league.scorer, cell_wins.ravel())


def approximate_team_wins(league):
    """Return the three approximations to each team's expected wins."""
    wins = {
        name: sum_team_wins(league, league.games * (pmfs @ IS_WIN))
        for name, pmfs in approximate_scores(league).items()
    }
    return pd.DataFrame(wins, league.teams)


league_wins = approximate_team_wins(league)
exact = condwins.enumerate_tables(league)
league_errors = league_wins.sub(exact.expected_wins, axis="index")

# %% tags=["hide-input"]
fig, ax = plt.subplots(figsize=(style.WIDTH, 2.8))
ax.axvline(0, color=style.EXACT, linewidth=1)
for shift, (name, errors) in zip([-0.2, 0, 0.2], league_errors.items(), strict=True):
    positions = np.arange(len(errors)) + shift
    ax.hlines(positions, 0, errors, color=STEP_STYLES[name]["color"], linewidth=1)
    ax.plot(errors, positions, linestyle="none", markersize=7, label=name, **STEP_STYLES[name])
ax.set_yticks(range(len(league.teams)), league.teams)
ax.set(xlabel="Expected wins, minus the exact value", ylabel="Team")
ax.invert_yaxis()
fig.legend(loc="outside upper center", ncols=3)
show_figure(
    "fig-league-steps",
    f"""The three approximations in the league of four, against the enumeration of its {len(exact)}
    tables. The largest error is {league_errors["Tilted"].abs().max():.3f} wins with the tilt alone,
    {league_errors["Normal"].abs().max():.3f} with the normal factor, and
    {league_errors["Corrected"].abs().max():.3f} with the correction.""",
    alt="""For each of four teams, three marks lie to either side of a vertical line at zero. The
    circles of the corrected formula are all close to the line.""",
)

# %% tags=["hide-input"]
league_runs = {
    name: league.games @ (pmfs @ SCORES.sum(axis=1))
    for name, pmfs in approximate_scores(league).items()
}

# %%
show_markdown(f"""
That is with at most {league.standings["games"].max()} games for a team. Here the normal factor
alone does as well as the whole correction. It still loses runs: its league scores
{league_runs["Normal"]:.1f}, against {league_runs["Corrected"]:.1f} with the correction and
{league.runs.sum()} in fact. But now both sides of a game lose them, which has little effect on who
wins.
""")

# %% [markdown]
# The package computes the same formula, with its sums arranged for speed. Its `expand_wins` returns
# the terms for each pair.


# %%
def expand_season(season):
    """Return the package's terms of the expansion, under the calibrated model."""
    units = create_units(season, condwins.score_model("calibrated", season))
    return expand_wins(season.pairs, season.runs, units)


terms = expand_season(league)
package_wins = sum_team_wins(league, terms.tilted_wins + terms.correction)
assert np.allclose(package_wins, league_wins["Corrected"], rtol=0, atol=1e-4)

# %% [markdown]
# A *unit* there is an independent piece of the season. Under the paper's model the games of a pair
# are not independent, so the unit is the whole pair: $x$ is its two totals, and $f(x)$ its expected
# wins given them. The formula is the same.
#
# ### From the mean to the distribution
#
# A [percentile](#percentile) needs more than the mean. Under the tilt, a team's wins $W$ and the
# margins $S$ are sums over independent games, so they are nearly jointly normal. Conditioning then
# works as in a linear regression: it removes the part of the variance that the margins explain.
# With $c$ for the vector of covariances between $W$ and $S$,
#
# $$
# \operatorname{Var}(W \mid T) \approx \operatorname{Var} W - c^\top H^{-} c.
# $$
#
# The package fits a distribution on the whole numbers to that mean and variance. All of this is one
# option of `analyze`. It would enumerate a league this small, unless we tell it not to.

# %%
league_result = condwins.analyze(league, method="saddlepoint", enumeration=False)

# %% tags=["hide-input"]
fig, axes = plt.subplots(2, 2, figsize=(style.WIDTH, 4), sharex=True, sharey=True)
for ax, team in zip(axes.flat, league.teams, strict=True):
    exact_rows = exact.result.team(team)
    ax.bar("wins", "probability", data=exact_rows, color=style.MUTED, alpha=0.5, label="Exact")
    ax.plot(league_result.team(team)["probability"], "o", color=style.REPAIRED, label="Expansion")
    ax.set(title=team, xticks=range(9))
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper right", ncols=2)
fig.supxlabel("Wins", fontsize=11)
fig.supylabel("Probability", fontsize=11)
pmf_errors = league_result.win_distribution - exact.result.win_distribution
show_figure(
    "fig-expansion-distributions",
    f"""Each team's distribution of wins in the league of four. With so few games the shape is
    rougher than the mean: one probability is {pmf_errors.abs().max(axis=None):.2f} out.""",
    alt="Four bar charts of wins, one for each team, with a dot near the top of each bar.",
)

# %% [markdown]
# ## A real season
#
# The tables of 2004 cannot be enumerated, so we compare with a long chain from the package's
# sampler. That has an error of its own, whose standard deviation is the
# [Monte Carlo standard error](<#Monte Carlo standard error>), or MCSE.

# %%
expanded = condwins.analyze(season, method="saddlepoint").table
reference = condwins.analyze(season, mcse=0.005).table
differences = expanded["expected_wins"] - reference["expected_wins"]


# %% tags=["hide-input"]
def compute_rms(values):
    return np.sqrt(np.mean(np.square(values)))


season_terms = expand_season(season)
tilt_differences = sum_team_wins(season, season_terms.tilted_wins) - reference["expected_wins"]
fig, (top, bottom) = plt.subplots(2, figsize=(style.WIDTH, 4.6), sharex=True)
for name, values in {"Tilted": tilt_differences, "Corrected": differences}.items():
    top.plot(reference["expected_wins"], values, linestyle="none", label=name, **STEP_STYLES[name])
top.legend(loc="upper right")
top.set(title="Before and after the correction")
bottom.errorbar(
    reference["expected_wins"],
    differences,
    2 * reference["mcse"],
    linestyle="none",
    elinewidth=1,
    **STEP_STYLES["Corrected"],
)
bottom.set(title="After the correction, magnified", xlabel="Expected wins, from the chain")
for ax in top, bottom:
    ax.axhline(0, color=style.EXACT, linewidth=1)
    ax.set(ylabel="Difference in wins")
show_figure(
    "fig-expansion-2004",
    """The approximations minus the chain's estimate, for each team of 2004. The bars reach two of
    the chain's standard errors to either side.""",
    alt="""In the upper panel, crosses fall along a descending line, and circles lie on zero. In the
    lower one the circles are magnified, and nearly all their error bars cross zero.""",
)

# %%
show_markdown(f"""
The tilt alone is up to {tilt_differences.abs().max():.2f} wins out. It gives good teams too few
wins and bad teams too many, because it lets scores vary more than the margins allow, and variation
helps the weaker side. With the correction, the largest difference is
{differences.abs().max():.3f} wins. Measured in the chain's standard errors, the differences have a
root mean square of {compute_rms(differences / reference["mcse"]):.1f}. An exact formula would give
about 1, so this chain can barely tell the expansion from the truth, if at all.
""")

# %% [markdown]
# ## Error against time
#
# The two methods have errors of different kinds. A chain's is random, and falls as one over the
# square root of the number of draws, without limit. The expansion's is a bias, which no amount of
# computing reduces. So the expansion is one point on a plot of error against time, and longer and
# longer chains must eventually pass below it.

# %% tags=["hide-input"]
DRAW_COUNTS = [100, 1_000, 5_000]
SEEDS = [11, 12, 13]


def estimate_by_chain(season, draw_count, seed):
    draws = condwins.sample(season, chains=1, draws=draw_count, seed=seed)
    return draws.expected_wins().mean(axis=(0, 1))


def estimate_by_expansion(season):
    result = condwins.analyze(season, method="saddlepoint", enumeration=False)
    return result.table["expected_wins"].to_numpy()


def measure_estimator(estimate, calls, true_wins):
    """Return the minimum seconds and the RMS error of `estimate`, over the arguments in `calls`."""
    durations = []
    errors = []
    for arguments in calls:
        start = perf_counter()
        wins = estimate(*arguments)
        durations.append(perf_counter() - start)
        errors.append(wins - true_wins.to_numpy())
    return pd.Series({"seconds": min(durations), "error": compute_rms(errors)})


cases = {
    "The league of four": (league, exact.expected_wins),
    "2004": (season, reference["expected_wins"]),
}
chain_costs = {}
expansion_costs = {}
fig, axes = plt.subplots(2, figsize=(style.WIDTH, 5.2), sharex=True, sharey=True)
for ax, (title, (case, true_wins)) in zip(axes, cases.items(), strict=True):
    estimate_by_chain(case, 1, 0)  # Loads the compiled code, which is not to be timed.
    costs = {
        count: measure_estimator(estimate_by_chain, product([case], [count], SEEDS), true_wins)
        for count in DRAW_COUNTS
    }
    chain_costs[title] = pd.DataFrame(costs).T
    expansion_costs[title] = measure_estimator(estimate_by_expansion, [[case]] * 3, true_wins)
    ax.loglog("seconds", "error", "s", data=chain_costs[title], color=style.CHAIN, label="Chain")
    for count, cost in costs.items():
        ax.annotate(f"{count:,}", cost, (7, 3), textcoords="offset points", fontsize=10)
    ax.plot(*expansion_costs[title], "o", color=style.REPAIRED, markersize=9, label="Expansion")
    ax.set(title=title, ylabel="RMS error in wins", ylim=(2e-3, 0.4))
    ax.margins(x=0.15)
reference_error = compute_rms(reference["mcse"])
ax.axhline(reference_error, color=style.MUTED, linestyle="--", label="Reference's error")
ax.set(xlabel="Seconds")
ax.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
ax.xaxis.set_major_formatter("{x:g}")
ax.xaxis.set_minor_formatter("")
fig.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
show_figure(
    "fig-error-against-time",
    """Error against time, on logarithmic scales. The labels count one chain's draws. Each point has
    the root mean square error and the best time of three repetitions, on the computer that executed
    this page. Set-up and warm-up are most of a short chain's time. For 2004 the errors are measured
    from the long chain, so none can be seen to fall much below that chain's own.""",
    alt="""Two panels, each with three descending squares for the chain and a dot for the expansion.
    For the league of four the squares pass below the dot's level. For 2004 they stay above it.""",
)

# %%
show_markdown(f"""
In the league of four, the expansion's error is {expansion_costs["The league of four"].error:.3f}
wins. A chain of 5,000 draws does better, with {chain_costs["The league of four"].error[5_000]:.3f}.
In 2004 the same number of draws leaves an error of {chain_costs["2004"].error[5_000]:.3f}, while
the expansion is within {expansion_costs["2004"].error:.3f} of the reference. The
[page on performance](../book/performance.md) has the benchmarks.
""")

# %% [markdown]
# ## Where it fails
#
# We kept the terms of the order of the leverage, so a game's error should be of the order of its
# square. Only the run difference decides who wins, so the package takes that quantity's leverage,
# which is between 0 and 1. It sums the squares over a team's games, and reports half of the sum as
# `approximation_error`, or more where runs are few. That is an empirical bound, not a theorem. The
# [reference page](../book/samplers.md#the-saddlepoint-method) gives its record.

# %%
show_markdown(f"""
For 2004 the bound is at most {expanded["approximation_error"].max():.3f} wins. For the league of
four it is at most {league_result.table["approximation_error"].max():.2f}, where the largest actual
error was {league_errors["Corrected"].abs().max():.2f}.
""")

# %% [markdown]
# When is the leverage large? The total leverages of all the games
# [sum to the rank of $H$](#ex-correction-margins), the number of margins that are not redundant. So
# the mean of $h$ is about twice the number of teams, over the number of games. Trouble comes when
# each team has played only a few.
#
# Here is an extreme case. Nine teams stand in a ring, and each beats the next in a single game, by
# 1, 2, …, 9 runs. The table compares its leverages with those of our other two leagues.

# %%
ring_games = [(f"T{k}", f"T{k % 9 + 1}", 4 + k, 4) for k in range(1, 10)]
ring = condwins.Season.from_games(ring_games, "the ring")
ring_exact = condwins.enumerate_tables(ring)
ring_wins = approximate_team_wins(ring)["Corrected"]
ring_draws = condwins.sample(ring, chains=1, draws=3_000).runs[0]

# %% tags=["hide-input"]
leagues = {"2004": season, "The league of four": league, "The ring": ring}
rows = {
    name: {
        "Mean h": np.linalg.matrix_rank(np.vstack(build_design(case))) / case.games.sum(),
        "Largest leverage of a run difference": max(expand_season(case).leverage / case.games),
    }
    for name, case in leagues.items()
}
show_table(pd.DataFrame(rows).T)

# %% tags=["hide-input"]
fig, (top, bottom) = plt.subplots(2, figsize=(style.WIDTH, 5.4))
exact_leads = ring_exact.runs[:, 0] - ring_exact.runs[:, 1]
first_game = pd.Series(approximate_scores(ring)["Corrected"][0])
lead_pmf = first_game.groupby(SCORES[:, 0] - SCORES[:, 1]).sum().loc[-12:12]
top.bar(exact_leads, ring_exact.probability, color=style.MUTED, alpha=0.5)
top.plot(lead_pmf, linestyle="none", **STEP_STYLES["Corrected"])
chain_leads = pd.Series(ring_draws[:, 0] - ring_draws[:, 1]).value_counts(normalize=True)
top.plot(chain_leads, "s", color=style.CHAIN, fillstyle="none", markersize=9, label="Chain")
top.set(title="One game", xlabel="T1's runs minus T2's", ylabel="Probability")
bottom.bar(ring.teams, ring_exact.expected_wins, color=style.MUTED, alpha=0.5, label="Exact")
bottom.plot(ring_wins, linestyle="none", label="Expansion", **STEP_STYLES["Corrected"])
bottom.set(title="Every team", xlabel="Team", ylabel="Expected wins")
fig.legend(loc="outside upper center", ncols=3)
show_figure(
    "fig-expansion-ring",
    f"""The ring. The margins nearly determine each score, but the expansion spreads it widely. It
    expects T1 to win {ring_wins["T1"]:.2f} games, where the exact answer is
    {ring_exact.expected_wins["T1"]:.0f}. The squares are the frequencies in {len(ring_draws):,}
    draws of the package's chain.""",
    alt="""Above, one tall bar and two short ones, each topped by a square, against a low, wide
    curve of dots. Below, nine bars of height one. The first team's dot is far below its bar.""",
)

# %% [markdown]
# The ring has one [cycle](#cycle). Its move passes a run from every winner to its loser, or the
# reverse, so all nine leads change together, by two runs. As we narrow the leads, each of
# the next four tables has a tied game, and the fifth reverses every result. So each team wins
# exactly one game in every feasible table. The probability of the rest is full of gaps, and three
# moments cannot describe it.
#
# The package refuses to expand a league in which too many games have a high leverage.

# %%
try:
    condwins.analyze(ring, method="saddlepoint", enumeration=False)
except ExpansionError as error:
    show_markdown(f"> {error}")

# %% [markdown]
# ### When only a chain will do
#
# We could enumerate the ring. Now add six teams, each of which loses to T1 and to T9. The schedule
# is still sparse, but the tables are too many.

# %%
added_games = [(hub, f"U{k}", 7, k) for hub in ("T1", "T9") for k in range(1, 7)]
sparse = condwins.Season.from_games(ring_games + added_games, "This league")
try:
    condwins.enumerate_tables(sparse)
except condwins.InputError as error:
    show_markdown(f"> {error}")

sparse_chain = condwins.analyze(sparse).table.set_index("team")
sparse_errors = approximate_team_wins(sparse)["Corrected"] - sparse_chain["expected_wins"]

# %%
show_markdown(f"""
Our formula is up to {sparse_errors.abs().max():.2f} wins from the chain, whose standard errors are
at most {sparse_chain["mcse"].max():.2f}. Such leagues are hard for a chain too, since it must step
over the ties, as [chapter 14](14_markov_bases.ipynb) shows. But a chain can be given better moves
and more time. We also need one whenever we want the tables themselves, as the tests of
[chapter 13](13_exact_tests.ipynb) do, or a smaller error than the expansion's bias.
""")

# %% [markdown]
# ## A season, day by day
#
# A cheap answer can be recomputed as often as we like. The book's major-league data have no dates,
# but the invented league of [chapter 12](12_your_own_league.ipynb) has. After each day's play,
# analyse the games so far, and record each team's [excess wins](<#excess wins>): its actual wins
# minus its expected wins. In the first days `analyze` can enumerate the tables. If it cannot, and
# refuses to expand, we use the chain.

# %%
path = files("condwins.data") / "example_league.csv"
columns = ["date", "home", "away", "home_runs", "away_runs"]
games = pd.read_csv(path, header=0, names=columns, parse_dates=["date"], na_values="PPD")
games = games.dropna()  # "PPD" marks a postponed game.


def analyze_to_date(date):
    """Return the table of results for the games up to `date`, indexed by team."""
    partial_season = condwins.Season.from_games(games[games["date"] <= date])
    try:
        result = condwins.analyze(partial_season, method="saddlepoint")
    except ExpansionError:
        result = condwins.analyze(partial_season)
    return result.table.set_index("team")


history = pd.concat({date: analyze_to_date(date) for date in games["date"].unique()})
excess_wins = history["excess_wins"].unstack()

# %% tags=["hide-input"]
final_excess = excess_wins.iloc[-1]
top_team = final_excess.idxmax()
bottom_team = final_excess.idxmin()
error_bounds = history["approximation_error"].unstack()
fig, ax = plt.subplots(figsize=(style.WIDTH, 3.6))
ax.plot(excess_wins.drop(columns=[top_team, bottom_team]), color=style.MUTED, linewidth=0.8)
for team, colour, marker in (top_team, style.CHAIN, "o"), (bottom_team, style.WRONG, "s"):
    ax.plot(excess_wins[team], color=colour, marker=marker, markersize=4, label=team)
    lower = excess_wins[team] - error_bounds[team]
    upper = excess_wins[team] + error_bounds[team]
    ax.fill_between(excess_wins.index, lower, upper, color=colour, alpha=0.2, linewidth=0)
ax.axhline(0, color=style.EXACT, linewidth=1)
ax.xaxis.set_major_formatter(DateFormatter("%d %b"))
ax.set(xlabel="Date", ylabel="Excess wins so far", xticks=excess_wins.index[::4])
fig.legend(loc="outside upper center", ncols=2)
show_figure(
    "fig-excess-by-day",
    f"""Excess wins after each of the example league's {len(excess_wins)} days of play. The two
    teams that finish furthest from zero on either side are in colour. Their bands show the bound on
    the expansion's error, from the first day on which it is used. They do not show the role of
    chance.""",
    alt="""Eight lines start at zero and spread apart over eleven weeks. One marked line ends well
    above the others, and one well below. Their bands narrow as the season goes on.""",
)

# %%
show_markdown(f"""
Every line starts at zero, because after one game the margins fix the score. The {bottom_team}
finish at {final_excess[bottom_team]:+.1f} wins, and the {top_team} at
{final_excess[top_team]:+.1f}. A line is not a running sum of each day's luck. Every new game
changes the margins, and with them what we expect of the earlier games too.

The [page for your own league](../book/league.md) runs the same expansion in your browser.
""")

# %% [markdown]
# ## Related methods
#
# The same idea serves wherever a hard sum or integral is dominated by one peak. Suppose that a
# smooth function $\ell$ has a single maximum at $\hat\lambda$, and that $e^{\ell}$ has little mass
# far from it. Replace $\ell$ by its quadratic Taylor polynomial there, and the integrand becomes a
# normal curve:
#
# $$
# \int e^{\ell(\lambda)} \, d\lambda \;\approx\; e^{\ell(\hat\lambda)}
# \sqrt{\frac{2\pi}{-\ell''(\hat\lambda)}}.
# $$
#
# This is [Laplace's method](<#Laplace's method>). It too finds the best centre by optimisation,
# and uses a normal approximation only there.
#
# **The saddlepoint approximation is a case of it.** Undo the tilt of step 1, and use the normal
# density at its centre for the tilted total. That gives the formula of
# [Daniels (1954)](#daniels1954):
#
# $$
# \Pr(S = T) \;\approx\; \frac{e^{nK(\theta) - \theta T}}{\sqrt{2\pi n K''(\theta)}}.
# $$
#
# Here the probability is the untilted one. Fourier inversion writes it exactly, as an integral of
# $e^{nK(\lambda) - \lambda T}$ along a vertical line in the complex plane, and the formula is
# Laplace's method for that integral. At $\theta$ the integrand's modulus has a maximum along that
# line, and a minimum along the real axis: a saddle.
#
# **In Bayesian statistics** the integrals are over parameters. If $e^{\ell}$ is the
# [prior](#prior) times the [likelihood](#likelihood), the [posterior](#posterior) mean of a
# positive parameter is
#
# $$
# \mathrm{E}[\lambda \mid \text{data}] =
# \frac{\int \lambda \, e^{\ell(\lambda)} \, d\lambda}{\int e^{\ell(\lambda)} \, d\lambda}.
# $$
#
# [Tierney and Kadane (1986)](#tierney1986) apply Laplace's method to each integral, at its own
# maximum. For a smooth posterior with one dominant mode, from $n$ observations, each has a relative
# error of order $1/n$. Those errors cancel in the ratio, and leave one of order $1/n^2$. The
# posterior mode is then like our tilt, and their ratio like our correction, as
# [an exercise](#ex-laplace-mean) shows.
#
# **[INLA](#INLA)**, the integrated nested Laplace approximation of
# [Rue, Martino and Chopin (2009)](#rue2009), takes this to models with thousands of unknowns. It
# needs most of them to have a joint normal prior, given a few others, called hyperparameters. For
# each value of the hyperparameters on a grid, it integrates out the many by Laplace's method. It
# approximates each one's own posterior in the same way, or by a cheaper expansion with a term for
# skewness, and then sums over the grid. [Chapter 16](16_managers_posterior.ipynb)'s exact answer
# has that structure: a grid for one hyperparameter, and normal skills given it. There the
# likelihood is normal too, so Laplace's method has no error.
#
# All these methods make the same trade. They are fast and free of noise, but more computing does
# not remove their bias. Checking them takes an exact answer, or a chain.

# %% [markdown]
# ## Exercises

# %% [markdown] tags=["exercise", "ex-corrected-moments"]
# ### Easy: what the correction keeps
#
# Show by hand that the corrected probabilities for one total sum to 1, and that their mean is
# exactly $\mu$. Then try `approximate_conditional` on a weak team, with 12 runs in 6 games. Are
# the corrected probabilities all positive? How much does the correction change the expected wins,
# and why?

# %% [markdown] tags=["solution"]
# Under the tilt, $\mathrm{E}\,z = 0$, $\mathrm{E}\,z^2 = 1$ and $\mathrm{E}\,z^3 = \rho$. So
# $1 - z^2 + \rho z$ has the mean $1 - 1 + 0 = 0$, and the sum stays 1. Multiplied by $z$, it has
# the mean $0 - \rho + \rho = 0$, so the mean of $z$ stays 0, and that of $x$ stays $\mu$.

# %% tags=["solution"]
weak_pmfs = pd.DataFrame(approximate_conditional(score_pmf, 6, 12))
weak_pmfs["Exact"] = condition_on_total(score_pmf, 6, 12)
weak_wins = 6 * win_probability @ weak_pmfs
negative_probabilities = weak_pmfs["Corrected"][weak_pmfs["Corrected"] < 0]

# %% tags=["solution"]
show_markdown(f"""
The probabilities are negative from {negative_probabilities.index[0]} runs on, where $-z^2$
dominates, and those values sum to {negative_probabilities.sum():.4f}. An approximation to a
distribution need not be one itself.

The wins are {weak_wins["Tilted"]:.3f} under the tilt, {weak_wins["Corrected"]:.3f} with the
correction, and {weak_wins["Exact"]:.3f} exactly. The correction keeps the mean, so it does nothing
to a linear function, and $f$ is nearly linear over this team's usual scores. For the strong team
$f$ bends: runs beyond the tenth add little.
""")

# %% [markdown] tags=["exercise", "ex-poisson-shutout"]
# ### Easy: a Poisson team
#
# Suppose that scores are Poisson. Show that a tilted Poisson distribution is Poisson. Its variance
# and its third central moment both equal its mean. Find the tilted and the corrected probability of
# scoring no runs in a game, given 12 runs in 6 games. Compare them with the exact value: given the
# total, each run falls in any of the games with equal probability.

# %% [markdown] tags=["solution"]
# If $p(x) \propto \lambda^x / x!$, then $p_\theta(x) \propto (\lambda e^\theta)^x / x!$. At the
# saddlepoint the mean is $\mu = T / n$, whatever $\lambda$ was, and $p_\theta(0) = e^{-\mu}$. For
# $x = 0$ we have $z = -\sqrt\mu$, and $\rho = 1 / \sqrt\mu$, so $1 - z^2 + \rho z = -\mu$. The
# corrected probability is $e^{-\mu} (1 - \mu / (2n))$. The exact one is $(1 - 1/n)^T$, and these
# are the first two terms of its series in $1/n$.

# %% tags=["solution"]
mean_runs = 12 / 6
shutout_probabilities = {
    "Tilted": np.exp(-mean_runs),
    "Corrected": np.exp(-mean_runs) * (1 - mean_runs / (2 * 6)),
    "Exact": (1 - 1 / 6) ** 12,
}
show_table(pd.Series(shutout_probabilities).to_frame("Probability"), 4)

# %% [markdown] tags=["exercise", "ex-repeated-league"]
# ### Medium: play the season again
#
# Repeat every game of `tiny_games()` 2, 3 and 4 times. Predict how the largest error in expected
# wins will change, for each of the three approximations. Then check, with `approximate_team_wins`
# and `condwins.enumerate_tables`.

# %% tags=["solution"]
rows = {}
for repeat_count in 1, 2, 3, 4:
    repeated = condwins.Season.from_games(pd.concat([tiny_games()] * repeat_count))
    true_wins = condwins.enumerate_tables(repeated).expected_wins
    errors = approximate_team_wins(repeated).sub(true_wins, axis="index")
    rows[repeat_count] = errors.abs().max()
show_table(pd.DataFrame(rows).T.rename_axis("Repeats"), 3)

# %% [markdown] tags=["solution"]
# With $k$ repeats, $H$ is about $k$ times as large, so the leverage falls as $1/k$. The tilt's
# error in one game is of order $h$, and there are $k$ times as many games, so its error in wins
# levels off. The corrected error in one game is of order $h^2$, so that in wins should fall as
# $1/k$, which is roughly what the table shows. The normal factor alone keeps an error of order $h$
# in each game, but its effect on wins is too small to stand out in seasons this short.

# %% [markdown] tags=["exercise", "ex-rare-odd-scores"]
# ### Medium: nearly always even
#
# Make odd scores rare: multiply their probabilities in `score_pmf` by 0.01, and normalise. Given 13
# runs in 6 games, find the probability that a game's score is odd, exactly and by the corrected
# formula. Explain the difference. Does it contradict the theorem? Try $2n + 1$ runs in $n$
# games, for larger $n$.

# %% tags=["solution"]
is_odd = runs % 2 == 1
even_weights = np.where(is_odd, 0.01, 1) * score_pmf
even_pmf = even_weights / even_weights.sum()
rows = {}
for count in 6, 24, 96, 384:
    total = 2 * count + 1
    rows[count] = {
        "Exact": condition_on_total(even_pmf, count, total) @ is_odd,
        "Corrected": approximate_conditional(even_pmf, count, total)["Corrected"] @ is_odd,
    }
show_table(pd.DataFrame(rows).T.rename_axis("Games"), 4)

# %% [markdown] tags=["solution"]
# An odd total needs an odd score, so the exact probability is at least $1/n$. The rest is nearly
# always even, so $\Pr(R = T - x)$ jumps up and down with $x$, and no smooth curve fits it. The
# theorem's conditions on $p$ hold, but it speaks only of the limit. The formula becomes good once
# the rest is likely to have several odd scores, which here takes hundreds of games. In the ring,
# the ties made gaps of the same kind.

# %% [markdown] tags=["exercise", "ex-laplace-mean"]
# ### Medium: Laplace's method for a posterior mean
#
# A team's scores are Poisson with an unknown mean $\lambda$, which has a flat prior. After $T$ runs
# in $n$ games, the posterior is proportional to $\lambda^T e^{-n\lambda}$, and its mean is exactly
# $(T + 1) / n$. Find Tierney and Kadane's approximation. Compare its relative error with that of
# the mode, for 2 runs a game and $n$ = 6, 12 and 24.

# %% [markdown] tags=["solution"]
# Both integrands have the form $\lambda^a e^{-n\lambda}$, with $a = T + 1$ above and $a = T$ below.
# Then $\ell = a \log \lambda - n\lambda$ has its maximum at $a / n$, where $-\ell'' = n^2 / a$.


# %% tags=["solution"]
def integrate_by_laplace(exponent, game_count):
    mode = exponent / game_count
    curvature = game_count**2 / exponent
    return mode**exponent * np.exp(-game_count * mode) * np.sqrt(2 * np.pi / curvature)


rows = {}
for count in 6, 12, 24:
    total = 2 * count
    posterior_mean = (total + 1) / count
    ratio = integrate_by_laplace(total + 1, count) / integrate_by_laplace(total, count)
    rows[count] = {
        "Mode": total / count / posterior_mean - 1,
        "Tierney–Kadane": ratio / posterior_mean - 1,
    }
show_table(pd.DataFrame(rows).T.rename_axis("Games"), 6)

# %% [markdown] tags=["solution"]
# Doubling $n$ about halves the mode's error, and quarters that of the ratio.

# %% [markdown] tags=["exercise", "ex-correction-margins"]
# ### Hard: two identities for many margins
#
# Prove that the sum of $h$ over all the games is the rank of $H$. Then prove that the corrected
# distributions keep the margins: the corrected means of $A^\top x$ sum to $T$. Check both on the
# league of four. You may use that $H H^{-} w = w$ for any $w$ in the column space of $H$.

# %% [markdown] tags=["solution"]
# A number is its own trace, and the factors in a trace may be rotated. So
#
# $$
# \begin{aligned}
# h &= \mathrm{E}[d^\top A H^{-} A^\top d] \\
# &= \operatorname{tr}(H^{-} A^\top \Sigma A).
# \end{aligned}
# $$
#
# The sum over the games is $\operatorname{tr}(H^{-} H)$. That matrix is a projection, whose trace
# is its rank, the rank of $H$.
#
# The tilted means already give $T$, so we need the changes to sum to zero. Since
# $\mathrm{E}\,d = 0$, the correction changes a game's mean by
#
# $$
# \begin{aligned}
# &\tfrac12 \mathrm{E}[d \, (h - q + d^\top A b)] \\
# &\quad = \tfrac12 (\Sigma A b - \mathrm{E}[q \, d]).
# \end{aligned}
# $$
#
# Multiply by $A^\top$, and sum over the games. That gives $(Hb - w) / 2$, where
# $w = \sum A^\top \mathrm{E}[q \, d]$ and $b = H^{-} w$. Each possible $A^\top d$ is in the column
# space of its covariance matrix $A^\top \Sigma A$, and so in that of $H$. Therefore $w$ is too, and
# $Hb = w$.

# %% tags=["solution"]
design = build_design(league)
pmfs, H_inverse = tilt_games(league)
deviations = SCORES - (pmfs @ SCORES)[:, None]
penalties = np.vecdot(deviations @ (design @ H_inverse @ design.mT), deviations)
total_leverages = np.vecdot(pmfs, penalties)
assert np.isclose(league.games @ total_leverages, np.linalg.matrix_rank(H_inverse, rtol=1e-10))

corrected_runs = league.games[:, None] * (approximate_scores(league)["Corrected"] @ SCORES)
corrected_margins = np.vecmat(corrected_runs, design).sum(axis=0)
assert np.allclose(corrected_margins, np.vecmat(league.runs, design).sum(axis=0))

# %% [markdown]
# ## What we learned
#
# - Given a total, one game's distribution is its own times the probability that the rest make up
#   the difference.
# - A tilt does not change the distribution given the total. The saddlepoint is the tilt that puts
#   the data at the centre, where a normal approximation is good.
# - The rest's variance and its skewness have effects of the same order. Correcting for both leaves
#   an error in wins that falls as the season grows.
# - On a full season the expansion agrees with a long chain. Where the margins nearly determine the
#   scores it can be badly wrong, and more computing does not help.
# - Laplace's method and INLA make the same trade for posteriors.
#
# ## Further reading
#
# - [Daniels (1954)](#daniels1954) brought the saddlepoint approximation into statistics.
#   [Butler (2007)](#butler2007) is a textbook on it.
# - [Barndorff-Nielsen and Cox (1979)](#barndorffnielsen1979) treat Edgeworth and saddlepoint
#   expansions in several dimensions, and conditional distributions.
#   [Petrov (1975)](#petrov1975) proves the expansions for sums of independent variables.
# - [Skovgaard (1987)](#skovgaard1987) approximates conditional tail probabilities directly, with
#   two saddlepoints. [Davison (1988)](#davison1988) applies such approximations to generalised
#   linear models, of which chapter 2's Poisson table is one.
# - [Tierney and Kadane (1986)](#tierney1986) approximate posterior moments and marginal densities,
#   and [Rue, Martino and Chopin (2009)](#rue2009) introduce INLA.
