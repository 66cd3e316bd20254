# %% [markdown]
# # A posterior for managers
#
# How much do managers differ, and what should we believe about each one?
#
# Every target so far has been a distribution of tables. Most MCMC in the world has another kind:
# the distribution of a model's unknown parameters, given the data. This chapter puts
# [chapter 10](10_do_managers_matter.ipynb)'s question in that form. The target is continuous, and
# has a shape that defeats the obvious samplers. It is also one of the few of its kind whose exact
# answer we can draw.

# %% tags=["hide-input"]
import arviz
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import binom, chisquare, norm

from condwins.notebook import show_figure, show_markdown, show_table
from condwins.notebook.stored import read_results
from condwins.report import style

style.use()

# %% [markdown]
# ## A hierarchical model
#
# Reduce each career to an estimate $y_j$ of the manager's excess wins per 162 games, with a
# standard error $s_j$. As in chapter 10, manager $j$ has a skill $\theta_j$, and the skills have a
# standard deviation $\tau$. (That chapter also rescaled the errors, which we take as known.)
#
# $$
# \begin{aligned}
# y_j &\sim N(\theta_j, s_j^2), \\
# \theta_j &\sim N(0, \tau^2), \\
# \tau &\sim |N(0, 1)|.
# \end{aligned}
# $$
#
# The first line is the [likelihood](#likelihood). The other two are the [prior](#prior), which says
# what is plausible before we see the data: here, that $\tau$ is probably under two wins a season. A
# prior with an unknown parameter of its own makes a [hierarchical model](<#hierarchical model>).
#
# By Bayes' theorem the [posterior](#posterior), the distribution of $\theta$ and $\tau$ given $y$,
# is proportional to the likelihood times the prior. So once again we have a weight, and no
# normalising constant. We begin with the eight best-measured careers.

# %%
stints = read_results("stint").query("games >= 10")
seasons = stints["games"] / 162
variances = stints["sd_wins"] ** 2
terms = {"precision": seasons**2 / variances, "score": seasons * stints["excess_wins"] / variances}
sums = pd.DataFrame(terms).groupby([stints["manager"], stints["name"]]).sum().droplevel(0)
careers = pd.DataFrame({"y": sums["score"] / sums["precision"], "s": sums["precision"] ** -0.5})

precise_careers = careers.nsmallest(8, "s")
y, s = precise_careers["y"].to_numpy(), precise_careers["s"].to_numpy()
show_table(precise_careers.rename_axis("manager"))

# %% [markdown]
# ## The exact answer
#
# Given $\tau$, everything is normal. Each $y_j$ is $N(0, s_j^2 + \tau^2)$, so the posterior of
# $\tau$ is a function of one variable, which we can normalise on a grid. And each skill is
#
# $$
# \theta_j \mid \tau, y \;\sim\; N(b_j y_j,\; b_j s_j^2),
# $$
#
# where $b_j = \tau^2 / (\tau^2 + s_j^2)$. This factor pulls a noisy estimate towards zero, which is
# called [shrinkage](#shrinkage).

# %%
GRID_STEP = 0.002
TAUS = np.arange(GRID_STEP / 2, 5, GRID_STEP)


def compute_posterior(y, s):
    """Return the posterior probability of each of TAUS."""
    variances = s**2 + TAUS[:, None] ** 2
    log_weights = -(np.log(variances) + y**2 / variances).sum(axis=1) / 2 - TAUS**2 / 2
    weights = np.exp(log_weights - log_weights.max())
    return weights / weights.sum()


posterior = compute_posterior(y, s)

# %% [markdown]
# ## Gibbs, centred
#
# A Gibbs sampler alternates between two [full conditionals](<#full conditional>). We have just seen
# that of $\theta$. Given the $J$ skills, a flat prior would make $\tau^2$ their sum of squares
# divided by a $\chi^2_{J-1}$ variable. To apply our prior, keep that draw with probability
# $e^{-\tau^2 / 2}$, and otherwise draw again. Working with $\theta$ itself is called the
# [centred parameterisation](<#centred parameterisation>).


# %% tags=["slide-centred-gibbs"]
def draw_skills(tau, y, s, rng):
    shrinkage = tau**2 / (tau**2 + s**2)
    return shrinkage * y + np.sqrt(shrinkage) * s * rng.standard_normal(len(y))


def draw_centred_tau(skills, rng):
    while True:
        tau = np.sqrt((skills**2).sum() / rng.chisquare(len(skills) - 1))
        if rng.random() < np.exp(-(tau**2) / 2):
            return tau


def take_centred_step(tau, y, s, rng):
    skills = draw_skills(tau, y, s, rng)
    return draw_centred_tau(skills, rng), skills


# %%
def run_gibbs(step, y, s, rng, draw_count=2_000, chain_count=4):
    """Return draws of tau, shape (chain, draw), and of the skills, shape (chain, draw, manager)."""
    taus = np.empty((chain_count, draw_count))
    skills = np.empty((chain_count, draw_count, len(y)))
    for chain in range(chain_count):
        tau = abs(rng.standard_normal())  # Start from the prior.
        for draw in range(-100, draw_count):
            tau, skills[chain, max(draw, 0)] = step(tau, y, s, rng)
            taus[chain, max(draw, 0)] = tau
    return taus, skills


rng = np.random.default_rng(16)
centred_taus, centred_skills = run_gibbs(take_centred_step, y, s, rng)


# %% tags=["hide-input"]
def draw_funnel(ax):
    """Draw exact contours of the posterior of the first skill and log tau."""
    skills = np.linspace(-2, 2, 801)
    taus = TAUS[:, None]
    shrinkage = taus**2 / (taus**2 + s[0] ** 2)
    conditional = norm.pdf(skills, shrinkage * y[0], np.sqrt(shrinkage) * s[0])
    density = posterior[:, None] * taus * conditional
    levels = density.max() * np.array([0.01, 0.1, 0.5])
    ax.contour(skills, np.log(TAUS), density, levels, colors=style.EXACT, linewidths=0.8)
    ax.set(xlim=(-1.8, 1.8), ylim=(-6, 1.2), xlabel=r"First manager's skill $\theta_1$")


fig, (left, right) = plt.subplots(1, 2, figsize=(style.WIDTH, 3.6), sharey=True)
left.plot(centred_skills[0, :, 0], np.log(centred_taus[0]), ".", ms=2, color=style.CHAIN, zorder=0)
draw_funnel(left)
left.set(ylabel=r"$\log \tau$")
right.plot(np.log(centred_taus[0]), color=style.CHAIN, linewidth=0.6)
right.set(xlabel="Draw")
show_figure(
    "fig-neal-funnel",
    r"""One centred Gibbs chain, over exact contours of the posterior. When $\tau$ is small, all the
    skills are squeezed together. The chain is slow to enter the neck and slow to leave it.""",
    alt="Left, points fill a funnel that narrows downwards. Right, a trace with long, deep dips.",
)

# %% [markdown]
# This shape is [Neal's funnel](<#Neal's funnel>), no relation of chapter 10's funnel plot. A small
# $\tau$ forces small skills, and small skills force a small $\tau$. Each sweep can change $\tau$
# only by a proportion of about $1 / \sqrt{J}$, so more managers will make it worse.
#
# ## Gibbs, non-centred
#
# Write each skill as $\theta_j = \tau \eta_j$, with $\eta_j \sim N(0, 1)$. The model is the same,
# but in this [non-centred parameterisation](<#non-centred parameterisation>) $\eta$ and $\tau$ are
# independent in the prior. Holding $\eta$ fixed, a change of $\tau$ rescales all the skills at
# once. Its full conditional is that of a regression of $y$ on $\eta$. We let it take either sign,
# since changing the signs of both $\tau$ and $\eta$ changes nothing.


# %% tags=["slide-non-centred-gibbs"]
def take_non_centred_step(tau, y, s, rng):
    eta = draw_skills(tau, y, s, rng) / tau
    precision = 1 + (eta**2 / s**2).sum()
    tau = rng.normal((eta * y / s**2).sum() / precision, precision**-0.5)
    return abs(tau), tau * eta


draws = {
    "Gibbs, centred": centred_taus,
    "Gibbs, non-centred": run_gibbs(take_non_centred_step, y, s, rng)[0],
}

# %% [markdown]
# ## Hamiltonian Monte Carlo
#
# Gibbs needs full conditionals that we can draw from, and most models have none.
# [Hamiltonian Monte Carlo](<#Hamiltonian Monte Carlo>), or HMC, needs only the log weight and its
# gradient. Treat minus the log weight as a potential energy $U(q)$, give the position $q$ a random
# normal momentum $p$, and follow the frictionless motion for a while. The total energy
# $U(q) + |p|^2 / 2$ is conserved, so the motion carries us far away at no loss of joint
# probability.
#
# A computer follows it in steps, with the [leapfrog integrator](<#leapfrog integrator>). Each part
# of a step shifts $q$ by a function of $p$, or the reverse, which preserves volume. And negating
# $p$ retraces the path, so the proposal is an [involution](#involution), like chapter 8's
# reflection. A Metropolis test on the small change in energy therefore makes the chain exact.


# %% tags=["slide-hmc"]
def take_hmc_step(position, compute_potential, step_size, step_count, rng):
    """Return the next position, and the proposal's error in energy."""
    q = position
    p = rng.standard_normal(len(position))
    potential, gradient = compute_potential(q)
    initial_energy = potential + p @ p / 2
    for _ in range(step_count):
        p = p - step_size / 2 * gradient
        q = q + step_size * p
        potential, gradient = compute_potential(q)
        p = p - step_size / 2 * gradient
        error = potential + p @ p / 2 - initial_energy
        if not error < 1_000:
            return position, np.inf  # A divergent transition
    return (q if rng.exponential() > error else position), error


# %% [markdown]
# HMC needs unbounded coordinates, so the first entry of $q$ is $\log \tau$. That change of variable
# multiplies the density by its Jacobian, $\tau$. Here is the potential in each parameterisation.


# %%
def compute_centred_potential(q, y, s):
    tau, skills = np.exp(q[0]), q[1:]
    residuals = (skills - y) / s
    squares = skills @ skills / tau**2
    potential = (residuals @ residuals + squares + tau**2) / 2 + (len(y) - 1) * q[0]
    tau_gradient = tau**2 - squares + len(y) - 1
    return potential, np.concatenate([[tau_gradient], residuals / s + skills / tau**2])


def compute_non_centred_potential(q, y, s):
    tau, eta = np.exp(q[0]), q[1:]
    residuals = (tau * eta - y) / s
    potential = (residuals @ residuals + eta @ eta + tau**2) / 2 - q[0]
    tau_gradient = tau * (residuals / s) @ eta + tau**2 - 1
    return potential, np.concatenate([[tau_gradient], tau * residuals / s + eta])


@np.errstate(all="ignore")  # A divergent trajectory may overflow.
def run_hmc(potential, y, s, step_size, step_count, rng, draw_count=1_000):
    """Return four chains' positions, shape (chain, draw, 1 + manager), and errors in energy."""
    positions = np.empty((4, draw_count, 1 + len(y)))
    errors = np.empty((4, draw_count))
    for chain in range(4):
        q = np.append(-1, 0.5 * rng.standard_normal(len(y)))
        for draw in range(-100, draw_count):
            # A trajectory of fixed length could return to its start.
            size = step_size * rng.uniform(0.8, 1.2)
            q, error = take_hmc_step(q, lambda q: potential(q, y, s), size, step_count, rng)
            q = q.round(6)  # Otherwise rounding errors, which differ by processor, would grow.
            positions[chain, max(draw, 0)] = q
            errors[chain, max(draw, 0)] = error
    return positions, errors


hmc_runs = {
    "HMC, centred": run_hmc(compute_centred_potential, y, s, 0.12, 12, rng),
    "HMC, non-centred": run_hmc(compute_non_centred_potential, y, s, 0.12, 12, rng),
}
draws |= {name: np.exp(positions[..., 0]) for name, (positions, _) in hmc_runs.items()}

# %% tags=["hide-input"]
fig, axes = plt.subplots(1, 2, figsize=(style.WIDTH, 3.9), sharey=True)
for ax, (name, (positions, errors)) in zip(axes, hmc_runs.items(), strict=True):
    log_taus, skills = positions[..., 0], positions[..., 1]
    skills = skills * np.exp(log_taus) if "non" in name else skills
    diverged = np.isinf(errors)
    ax.plot(skills.ravel(), log_taus.ravel(), ".", ms=1.5, color=style.CHAIN, zorder=0)
    ax.plot(skills[diverged], log_taus[diverged], "x", ms=4, color=style.WRONG, label="Divergence")
    draw_funnel(ax)
    ax.set(title=name)
axes[0].set(ylabel=r"$\log \tau$")
axes[0].legend(loc="lower left", handletextpad=0, borderaxespad=0, frameon=True)
show_figure(
    "fig-divergences",
    """HMC with the same step size in both parameterisations. The centred chains cannot enter the
    neck. A cross marks the start of a trajectory that diverged.""",
    alt="Two funnels. The left has points only in its top, with crosses. The right is filled.",
)


# %% tags=["hide-input", "slide-sampler-table"]
def summarize_draws(draws, posterior):
    """Return a row for each sampler's draws of tau, and a last row for the exact posterior."""
    rows = {
        name: {
            "mean τ": taus.mean(),
            "Pr(τ < 0.1)": np.mean(taus < 0.1),
            "ESS per 1,000": 1_000 * float(arviz.ess(taus)) / taus.size,
            "R-hat": float(arviz.rhat(taus)),
        }
        for name, taus in draws.items()
    }
    rows["Exact"] = {"mean τ": posterior @ TAUS, "Pr(τ < 0.1)": posterior[TAUS < 0.1].sum()}
    return pd.DataFrame(rows).T


show_table(summarize_draws(draws, posterior), {"ESS per 1,000": 0})
divergence_counts = [np.isinf(errors).sum() for _, errors in hmc_runs.values()]

# %%
show_markdown(f"""
The leapfrog integrator is stable only if its step is shorter than about twice the narrowest
standard deviation nearby. In the neck that is $\\tau$ itself, so the energy explodes. This is a
[divergent transition](<#divergent transition>). The centred chains had {divergence_counts[0]}, and
the non-centred ones {divergence_counts[1]}. The centred sampler is correct in the limit and biased
in any run that we can afford. Its divergences are a warning that Gibbs does not give: they show
*where* the chain cannot go. Never ignore them.
""")

# %% [markdown]
# ## All the managers

# %%
show_markdown(f"""
Now take all {len(careers)} careers. The posterior has {len(careers) + 1} dimensions, and the same
code runs on it.
""")

# %%
all_y, all_s = careers["y"].to_numpy(), careers["s"].to_numpy()
all_posterior = compute_posterior(all_y, all_s)
all_taus, all_skills = run_gibbs(take_non_centred_step, all_y, all_s, rng)
all_positions, _ = run_hmc(compute_non_centred_potential, all_y, all_s, 0.08, 20, rng, 500)
all_draws = {
    "Gibbs, centred": run_gibbs(take_centred_step, all_y, all_s, rng)[0],
    "Gibbs, non-centred": all_taus,
    "HMC, non-centred": np.exp(all_positions[..., 0]),
}
show_table(summarize_draws(all_draws, all_posterior), {"ESS per 1,000": 0})

# %% tags=["hide-input"]
fig, axes = plt.subplots(
    3, 2, figsize=(style.WIDTH, 5.4), sharey=True, sharex="col", width_ratios=[2, 1]
)
for (trace, bars), (name, taus) in zip(axes, all_draws.items(), strict=True):
    colour = style.CHAIN if "non" in name else style.WRONG
    trace.plot(taus[:2, :500].T, color=colour, linewidth=0.6)
    trace.set(title=name, ylabel=r"$\tau$", ylim=(0, 1))
    bins = np.linspace(0, 3, 76)
    bars.hist(taus.ravel(), bins, density=True, orientation="horizontal", color=colour)
    bars.plot(all_posterior / GRID_STEP, TAUS, color=style.EXACT, linewidth=1.3)
trace.set(xlabel="Draw")
bars.set(xlabel="Density", xlim=(0, 5))
show_figure(
    "fig-posterior-tau",
    r"""The standard deviation of skill, in wins per 162 games. Left: the first draws of two chains.
    Right: all draws, under the exact posterior in black.""",
    alt="""Three rows. The first has slowly drifting traces and a histogram that misses the exact
    curve. The others have dense traces and histograms that match it.""",
)

# %%
upper_tau = TAUS[all_posterior.cumsum().searchsorted(0.95)]
shrinkage = TAUS[:, None] ** 2 / (TAUS[:, None] ** 2 + all_s**2)
exact_means = all_posterior @ shrinkage * all_y
exact_positive = all_posterior @ norm.cdf(np.sqrt(shrinkage) * all_y / all_s)
top_indices = np.argsort(-exact_means)[:5]

# %%
show_markdown(rf"""
The posterior mean of $\tau$ is {all_posterior @ TAUS:.2f} wins per 162 games, and its 95%
[credible interval](<#credible interval>) runs from 0 to {upper_tau:.2f}. Unlike chapter 10's
confidence interval, that is a statement of probability about $\tau$, and it depends on the prior.
An HMC draw costs many gradients, so where a good Gibbs sampler exists it is hard to beat.

The draws also answer what chapter 10 could not: what to believe about one manager, allowing for our
uncertainty about $\tau$. Here are the five highest posterior means, with their 95% intervals.
""")

# %% tags=["hide-input"]
low, high = np.quantile(all_skills[..., top_indices], [0.025, 0.975], axis=(0, 1))
top_managers = {
    "y": all_y[top_indices],
    "mean": all_skills[..., top_indices].mean(axis=(0, 1)),
    "exact": exact_means[top_indices],
    "low": low,
    "high": high,
}
top_names = careers.index[top_indices].rename("manager")
show_table(pd.DataFrame(top_managers, top_names), {"low": 1, "high": 1})

# %%
show_markdown(f"""
Shrinkage leaves little of any record. The highest probability that a manager is better than average
at turning runs into wins is {careers.index[exact_positive.argmax()]}'s, at
{exact_positive.max():.0%}.
""")

# %% [markdown]
# ## Simulation-based calibration
#
# With no exact answer, how would we test these samplers? A Bayesian model can simulate its own test
# cases. Draw $\tau$ and $\theta$ from the prior, and $y$ from the likelihood. Given that $y$, the
# true $\tau$ is by definition a draw from the posterior. So it is [exchangeable](#exchangeable)
# with the independent draws of a correct sampler, and its rank among them is uniform, as in
# [chapter 13](13_exact_tests.ipynb). This is
# [simulation-based calibration](<#simulation-based calibration>).
#
# We test the non-centred sampler, and a centred one with an easy mistake: $J$ degrees of freedom
# for $J - 1$. That amounts to dropping the Jacobian of $\log \tau$.


# %% tags=["slide-calibration"]
def simulate_rank(step, thinning, rng):
    """Return the rank of the true tau among 9 draws, on data simulated from the model."""
    true_tau = abs(rng.standard_normal())
    simulated_y = rng.normal(true_tau * rng.standard_normal(len(s)), s)
    taus, _ = run_gibbs(step, simulated_y, s, rng, draw_count=9 * thinning, chain_count=1)
    return (taus[0, ::thinning] < true_tau).sum()


def take_wrong_step(tau, y, s, rng):
    skills = draw_skills(tau, y, s, rng)
    return draw_centred_tau(np.append(skills, 0), rng), skills


# %% tags=["hide-input"]
SIMULATION_COUNT = 300
cases = {
    "Non-centred": (take_non_centred_step, 5, style.CHAIN),
    "Wrong": (take_wrong_step, 5, style.WRONG),
    "Centred,\nnot thinned": (take_centred_step, 1, style.OBSERVED),
}
fig, axes = plt.subplots(1, 3, figsize=(style.WIDTH, 2.9), sharey=True)
chi_squared = []
for ax, (name, (step, thinning, colour)) in zip(axes, cases.items(), strict=True):
    ranks = [simulate_rank(step, thinning, rng) for _ in range(SIMULATION_COUNT)]
    counts = np.bincount(ranks, minlength=10)
    chi_squared.append(chisquare(counts).statistic)
    ax.axhspan(*binom.interval(0.99, SIMULATION_COUNT, 0.1), color=style.MUTED, alpha=0.4, lw=0)
    ax.bar(range(10), counts, color=colour, zorder=2)
    ax.set(title=name, xlabel=r"Rank of true $\tau$", xticks=[0, 3, 6, 9])
axes[0].set(ylabel="Simulations")
show_figure(
    "fig-calibration-ranks",
    f"""Ranks from {SIMULATION_COUNT} simulated data sets. For uniform ranks, each bar ends in the
    grey band with probability 99%. The chi-squared statistics, on 9 degrees of freedom, are
    {chi_squared[0]:.0f}, {chi_squared[1]:.0f} and {chi_squared[2]:.0f}.""",
    alt="Three histograms: one level, one with a tall last bar, and one tall at both ends.",
)

# %% [markdown]
# The shape names the fault. A pile at the top means that the draws are too small. Piles at both
# ends mean that they are too close together, either because the posterior is too narrow or, as
# here, because they are correlated. This is one occasion when [thinning](#thinning) is needed.
#
# ## Exercises

# %% [markdown] tags=["exercise", "ex-shrinkage"]
# ### Easy: shrinkage by hand
#
# Suppose that $\tau$ is 0.3, and one season measures a skill with a standard error of 4. A manager
# averages 2 excess wins over 16 seasons. What is his posterior mean? After how many seasons would
# half of his record survive?

# %% tags=["solution"]
factor = 0.3**2 / (0.3**2 + 4**2 / 16)

# %% tags=["solution"]
show_markdown(rf"""
His standard error is $4 / \sqrt{{16}}$, so $b$ = {factor:.3f} and the mean is {2 * factor:.2f}.
Half survives when $s = \tau$, which takes {(4 / 0.3) ** 2:.0f} seasons.
""")

# %% [markdown] tags=["exercise", "ex-prior-sensitivity"]
# ### Medium: does the prior matter?
#
# Without running a new chain, use [importance sampling](<#importance sampling>) to find the
# posterior mean of $\tau$ under the prior $|N(0, 0.5^2)|$. Do it for the eight managers and for all
# of them, and check against the grid. Why would a much *wider* prior be harder?


# %% tags=["solution"]
def compute_prior_ratio(taus):
    return norm.pdf(taus, scale=0.5) / norm.pdf(taus)


sensitivity = {
    name: {
        "our prior": exact @ TAUS,
        "reweighted": np.average(taus, weights=compute_prior_ratio(taus)),
        "exact": np.average(TAUS, weights=exact * compute_prior_ratio(TAUS)),
    }
    for name, taus, exact in (
        ("Eight", draws["Gibbs, non-centred"], posterior),
        ("All", all_taus, all_posterior),
    )
}
show_table(pd.DataFrame(sensitivity).T)

# %% [markdown] tags=["solution"]
# The likelihood cancels in the weights. The prior matters more when there are fewer data. A wider
# prior would give its largest weights to large values of $\tau$, which the chain seldom visits.

# %% [markdown] tags=["exercise", "ex-interweaving"]
# ### Medium: when centring wins
#
# Pretend that the eight careers were measured 20 times as precisely, by dividing `s` by 20. Which
# Gibbs sampler is better now, and why? Write one that is good in both cases, by updating $\tau$ in
# each parameterisation in turn.


# %% tags=["solution"]
def take_interwoven_step(tau, y, s, rng):
    _, skills = take_non_centred_step(tau, y, s, rng)
    return draw_centred_tau(skills, rng), skills


steps = {
    "Centred": take_centred_step,
    "Non-centred": take_non_centred_step,
    "Both": take_interwoven_step,
}
efficiency = {"real errors": {}, "small errors": {}}
for column, errors in zip(efficiency.values(), [s, s / 20], strict=True):
    for name, step in steps.items():
        taus, _ = run_gibbs(step, y, errors, rng)
        column[name] = 1_000 * float(arviz.ess(taus)) / taus.size
show_table(pd.DataFrame(efficiency).rename_axis("ESS per 1,000"), 0)

# %% [markdown] tags=["solution"]
# Precise data fix each product $\tau \eta_j$, so $\tau$ cannot move while $\eta$ is held. Centre
# when the data are strong, and do not when they are weak. Doing both is the **interweaving** of
# [Yu and Meng (2011)](#yu2011).

# %% [markdown] tags=["exercise", "ex-calibration-blind"]
# ### Hard: pass the test without the data
#
# Write a "sampler" that ignores $y$ and yet gives uniform ranks for $\tau$. Prove that it does.
# Then find a quantity whose ranks expose it.

# %% [markdown] tags=["solution"]
# Return draws from the prior. The true $\tau$ is one too, so they are exchangeable. But a correct
# sampler must give uniform ranks for every function of the parameters *and the data*. Take the log
# likelihood: the true skills generated $y$, and fit it better than unrelated ones.

# %% tags=["solution"]
prior_taus = np.abs(rng.standard_normal((2_000, 10)))  # Column 0 is the truth.
prior_skills = prior_taus[..., None] * rng.standard_normal((2_000, 10, len(s)))
simulated_y = rng.normal(prior_skills[:, :1], s)
quantities = {
    "τ": prior_taus,
    "log likelihood": norm.logpdf(simulated_y, prior_skills, s).sum(axis=-1),
}
rank_fractions = {
    name: np.bincount((x[:, 1:] < x[:, :1]).sum(axis=1), minlength=10) / len(x)
    for name, x in quantities.items()
}
show_table(pd.DataFrame(rank_fractions).rename_axis("rank"))

# %% [markdown]
# ## What we learned
#
# - A posterior is one more target known up to a constant, and everything in this course applies.
# - A hierarchical model with weak data has a funnel. A change of coordinates can matter more than a
#   change of algorithm.
# - HMC uses gradients to make long moves, and its divergences show where it cannot go.
# - Simulation-based calibration tests a sampler when there is no exact answer.
# - Managers' records shrink almost to nothing: the data allow a little skill, and name nobody.
#
# ## Further reading
#
# - [Gelman and others (1995)](#gelman1995) is the standard text on Bayesian data analysis, and
#   [Gelman (2006)](#gelman2006) discusses priors for $\tau$.
# - [Papaspiliopoulos, Roberts and Sköld (2007)](#papaspiliopoulos2007) explain when to centre.
# - HMC comes from [Duane and others (1987)](#duane1987). [Neal (2011)](#neal2011) and
#   [Betancourt (2017)](#betancourt2017) are introductions. The No-U-Turn sampler of
#   [Hoffman and Gelman (2014)](#hoffman2014) chooses the length of each trajectory automatically.
# - [Talts and others (2018)](#talts2018) describe simulation-based calibration.
#   [Geweke (2004)](#geweke2004) gives a related test.
