"""The text of the homework problems."""

from condwins._numerics.arrays import IntArray
from condwins.messages import format_count
from condwins.teaching import posterior
from condwins.teaching.bugs import PlantedBug
from condwins.teaching.league_solution import BURN_IN, DISTANCE_STEPS, DRAW_COUNT, LeagueSolver
from condwins.teaching.solution import Problem
from condwins.teaching.traces import BATCH_SIZE, TRACE_DRAWS, TRACE_THINNING, TRACE_WARM_UP

TARGET_MCSE = 0.001


def build_league_problems(solver: LeagueSolver, traces: IntArray, bug: PlantedBug) -> list[Problem]:
    """Return problems 1 to 9."""
    season = solver.league.season
    cell, margin, _ = solver.statistics
    scorer, opponent = season.cells[cell]
    first, second = (season.teams[team] for team in solver.league.unscheduled_pair)
    home, away = season.cells[solver.league.single_game_cell]
    kept_count = len(traces) * TRACE_DRAWS
    trace_rows = "".join(f"    {trace},\n" for trace in traces.tolist())
    return [
        Problem(
            "Easy: two tables",
            """Shift the observed table by t = 1 along `cycles[0]`. How many times as likely as
            the observed table is the new one? Work it out by hand, and show what cancels.""",
            ["weight_ratio"],
        ),
        Problem(
            "Easy: the fiber",
            f"""Shifts along the three cycles lead to every table with your league's margins.
            The first cell of each cycle is on no other cycle, so those three cells determine the
            table. Use three nested loops to enumerate the feasible tables. How many are there?
            Report that number as `tables`. What is the exact mean of the runs that the {scorer}
            score against the {opponent} (cell {cell})?""",
            ["tables", "exact_mean"],
        ),
        Problem(
            "Medium: two teams that never met",
            f"""What is the probability that the {first} win more games than the {second}?
            `model.win_distribution(games, scored, allowed)` gives the probabilities of 0, 1, …
            wins for one side of a pair, from its number of games and its two cells. Explain why
            the two teams' wins are independent given a table, and why they need not be when
            only the margins are given.""",
            ["chance_ahead"],
        ),
        Problem(
            "Medium: a sweep that changes nothing",
            """The Gibbs sampler makes one sweep from the observed table, along each of `cycles`
            in turn. Each step draws its shift from the full conditional, over all the feasible
            shifts. What is the probability, in per cent, that the sweep ends where it began?""",
            ["per_cent_unmoved"],
        ),
        Problem(
            "Medium: a sampler of your own",
            f"""Write a Metropolis sampler. At each step, choose one of `cycles` and t = 1 or
            t = −1, all six being equally likely, and propose that shift. A proposal with a
            negative cell or an infeasible pair is rejected. Start at the observed table,
            discard {BURN_IN:,} steps, and keep the next {DRAW_COUNT:,}. Report the proportion of
            the kept steps whose proposal was accepted, your estimate of the mean in problem 2, and
            the proportion of your draws in which the only game between the {home} and the {away} is
            decided by at most {format_count(margin, "run")}. Show what
            `condwins.check_sampler(season, draws, model="annis")` says of your draws, which it
            takes as a list of tables.""",
            ["acceptance_rate", "sampled_mean", "sampled_probability"],
        ),
        Problem(
            "Hard: the mixing time",
            f"""Build the transition matrix of the sampler in problem 5. What is its second
            largest eigenvalue? After {DISTANCE_STEPS} steps from the observed table, what is the
            total variation distance (half the sum of the absolute differences) between the
            chain's distribution and the exact one? Was problem 5's burn-in long enough? Why?""",
            ["second_eigenvalue", "distance"],
        ),
        Problem(
            "Medium: Monte Carlo standard error and effective sample size",
            f"""`traces` holds cell {cell} in four chains of problem 5's sampler,
            recorded after every {TRACE_THINNING} steps. Discard the first {TRACE_WARM_UP} draws of
            each, and cut the rest into {kept_count // BATCH_SIZE} batches of {BATCH_SIZE}
            consecutive draws. What is the batch-means MCSE of their overall mean? What is their
            ESS, the variance of the {kept_count} draws divided by the squared MCSE? Use `ddof=1` in
            every variance. Then use problem 6's matrix to find that cell's exact integrated
            autocorrelation time without thinning, $\\tau = 1 + 2 \\sum_{{k \\ge 1}} \\rho_k$. From
            the exact values, how many draws would problem 5 need for an MCSE of {TARGET_MCSE}?""",
            ["mcse", "ess", "autocorrelation_time"],
            f"traces = np.array([\n{trace_rows}])",
        ),
        Problem(
            "Medium: split R-hat",
            f"""Given some draws from four chains, cut each chain's draws in two, to get eight
            sequences of length $n$. Let $W$ be the mean of their variances, and $V$ the variance of
            their means, all with `ddof=1`. Split R-hat, without rank normalisation, is
            $\\sqrt{{(n - 1) / n + V / W}}$. Compute it for the first {TRACE_WARM_UP} draws of each
            of `traces`, which start from extreme values, and then for the other {TRACE_DRAWS}. With
            so few draws, either can be below 1 or above 1.01. Which of chapter 7's five bugs could
            R-hat reveal, and from which starts?""",
            ["early_r_hat", "late_r_hat"],
        ),
        Problem(
            "Hard: find the bug",
            f"""The code below is meant to be the sampler of problem 5, and has one bug. Say what
            the bug is, and how to correct it. Use detailed balance to derive the distribution that
            the faulty chain converges to. Under that distribution, what is the exact mean of cell
            {cell}? What is its total variation distance from the target?""",
            ["faulty_mean", "faulty_distance"],
            bug.source,
        ),
    ]


def build_posterior_problem(readings: list[float]) -> Problem:
    """Return problem 10."""
    return Problem(
        "Hard: a continuous posterior",
        f"""This problem has no baseball in it. A reference weight is put on a balance
        {len(readings)} times, and `readings` holds the errors $y_i$, in milligrams. Take them to be
        independent and normal, with an unknown mean $\\mu$ and an unknown precision
        $\\phi = 1 / \\sigma^2$. The priors are independent: $\\mu$ is normal with mean
        {posterior.PRIOR_MEAN} and standard deviation {posterior.PRIOR_SD}, and $\\phi$ is gamma
        with shape $a = {posterior.PRIOR_SHAPE}$ and rate $b = {posterior.PRIOR_RATE}$, so its
        density is proportional to $\\phi^{{a - 1}} e^{{-b \\phi}}$. The target is the posterior
        density of $(\\mu, \\phi)$, which is proportional to the two prior densities times the
        likelihood.

        1. Derive the full conditional of each parameter, given the other and the readings. What is
           the mean of $\\mu$ given $\\phi = {posterior.GIVEN_PHI}$? What is the rate of the
           distribution of $\\phi$ given $\\mu = {posterior.GIVEN_MU}$?
        2. Integrate $\\phi$ out of the posterior by hand. Then find the exact posterior mean of
           $\\mu$ by quadrature, with `scipy.integrate.quad` or a sum over a fine grid.
        3. Write a Gibbs sampler that draws $\\phi$ and then $\\mu$. Start at $\\mu = 0$, discard
           {posterior.GIBBS_BURN_IN} sweeps, and keep the next {posterior.GIBBS_DRAW_COUNT:,}.
           Report the standard deviation of your draws of $\\mu$, and the mean of your draws of
           $\\sigma$. Compare the mean of your draws of $\\mu$ with the exact one.""",
        [
            "conditional_mean",
            "conditional_rate",
            "posterior_mean",
            "sampled_mu_sd",
            "sampled_sigma",
        ],
        f"readings = np.array({readings})",
    )
