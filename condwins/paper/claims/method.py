"""The paper's claims about its contingency tables and its Gibbs sampler."""

from itertools import combinations
from math import ceil, comb, log10

import numpy as np
from scipy.special import gammaln, softmax
from scipy.stats import multinomial, nchypergeom_fisher, poisson

from condwins._numerics.arrays import FloatArray, IntArray
from condwins.inference.analysis import analyze
from condwins.inference.draws import sample
from condwins.inference.enumeration import enumerate_tables
from condwins.inference.estimators import BATCH_SIZE
from condwins.models.score import ANNIS
from condwins.models.target import TargetDistribution
from condwins.paper.claims.verdict import Claim
from condwins.paper.comparison import TOLERANCE, compute_rms
from condwins.paper.formatting import FLOAT_TOLERANCE, format_max_error
from condwins.paper.study import EXAMPLE_YEAR, Study
from condwins.sampler.diagnostics import BatchMeans
from condwins.sampler.gibbs import compute_full_conditional
from condwins.sampler.graph import ScheduleGraph, build_moves
from condwins.season import Season

STEP_COUNT = 10_000  # The paper's run length, half of which is warm-up.


def check_fiber_size(study: Study) -> Claim:
    exponent = int(log10(bound_fiber_size(study.seasons[EXAMPLE_YEAR])))
    return Claim(
        "too-many",
        "There are far too many ways to allocate the runs to enumerate them all.",
        f"One set of disjoint basic moves on the table of {EXAMPLE_YEAR} already gives more than "
        f"$10^{{{exponent}}}$ tables with the same margins.",
        exponent > 20,
    )


def check_series_lengths(study: Study) -> Claim:
    games = np.concatenate([season.games for season in study.seasons.values()])
    runs = np.concatenate([season.runs for season in study.seasons.values()])
    return Claim(
        "meet-twice",
        "Teams that meet do so at least twice, so their run totals may be equal.",
        f"Pairs played from {games.min()} to {games.max()} games. In {np.equal(*runs.T).sum()} "
        f"of {len(games):,} the totals were equal.",
        games.min() >= 2,
    )


def check_multinomial_equivalence(study: Study) -> Claim:
    errors = []
    for season in study.seasons.values():
        for team in range(len(season.teams)):
            is_in_row = season.scorer == team
            runs, games = season.runs.ravel()[is_in_row], season.cell_games[is_in_row]
            means = 4.5 * games  # The rate per game is arbitrary: it cancels.
            given_sum = poisson.logpmf(runs, means).sum() - poisson.logpmf(runs.sum(), means.sum())
            errors.append(given_sum - multinomial.logpmf(runs, runs.sum(), games / games.sum()))
    return Claim(
        "multinomial",
        "Poisson totals against each opponent are multinomial once their sum is fixed.",
        f"For all {len(errors)} team-seasons, the two log probabilities of the observed runs "
        f"differ by {format_max_error(errors)}.",
        np.abs(errors).max() < FLOAT_TOLERANCE,
    )


def check_unbalanced_schedule(study: Study) -> Claim:
    seasons = list(study.seasons.values())
    pair_counts = [len(season.games) for season in seasons]
    max_pair_count = comb(len(seasons[0].teams), 2)
    correlation = min(np.corrcoef(s.cell_games, s.runs.ravel())[0, 1] for s in seasons)
    return Claim(
        "schedule",
        "Some teams never meet, and a team scores more runs against an opponent it meets often.",
        f"In a season, {min(pair_counts)} to {max(pair_counts)} of the {max_pair_count} pairs "
        f"meet. The correlation of runs with games is {correlation:.2f} or more.",
        max(pair_counts) < max_pair_count and correlation > 0.5,
    )


def check_constraint_cells(study: Study) -> Claim:
    graph = ScheduleGraph(study.seasons[EXAMPLE_YEAR])
    incidence = np.eye(graph.node_count)[graph.endpoints].sum(axis=1)  # Shape (cell, node).
    is_constraint = graph.constraint_cells
    rank, constraint_rank = map(np.linalg.matrix_rank, (incidence, incidence[is_constraint]))
    return Claim(
        "constraints",
        "One can find a set of constraint cells, which the totals and the other cells determine.",
        f"In {EXAMPLE_YEAR} the totals are {rank} independent equations in {len(incidence)} cells. "
        f"Our {is_constraint.sum()} constraint cells have rank {constraint_rank} in them.",
        rank == constraint_rank == is_constraint.sum(),
    )


def check_hypergeometric_step(study: Study) -> Claim:
    season = study.seasons[EXAMPLE_YEAR]
    cycles, games = ScheduleGraph(season).cycle_basis, season.cell_games
    target = TargetDistribution(season, ANNIS)
    general_errors, fisher_errors = [], []
    for cycle in cycles:
        tables, probabilities = _enumerate_gibbs_step(season.runs.ravel(), cycle, target)
        runs = tables[:, cycle]
        log_weights = (runs * np.log(games[cycle]) - gammaln(runs + 1)).sum(axis=1)
        general_errors.append(np.abs(probabilities - softmax(log_weights)).max())
        if len(cycle) == 4:
            a, b, c, d = runs[0]
            odds = games[cycle[::2]].prod() / games[cycle[1::2]].prod()
            pmf = nchypergeom_fisher.pmf(runs[:, 0], a + b + c + d, a + b, a + d, odds)
            fisher_errors.append(np.abs(probabilities - pmf / pmf.sum()).max())
    return Claim(
        "hypergeometric",
        "A Gibbs step draws from a noncentral hypergeometric distribution.",
        f"Of the {len(cycles)} steps in a sweep of {EXAMPLE_YEAR}, {len(fisher_errors)} move four "
        "cells, and differ from Fisher's noncentral hypergeometric in SciPy by "
        f"{format_max_error(fisher_errors)}. The others move up to {max(map(len, cycles))}. All "
        "differ from the same formula, with one factorial for each cell, by "
        f"{format_max_error(general_errors)}.",
        len(fisher_errors) == len(cycles) and max(fisher_errors) < FLOAT_TOLERANCE,
        "the name also covers steps that move more than four cells",
        max(general_errors + fisher_errors) < FLOAT_TOLERANCE,
    )


def check_stationarity(study: Study) -> Claim:
    games = [("A", "B", 3, 1), ("A", "C", 2, 4), ("B", "C", 5, 2)] * 2
    games += [("A", "B", 0, 2), ("A", "D", 1, 0), ("D", "A", 2, 1), ("B", "D", 2, 0)]
    season = Season.from_games([*games, ("D", "B", 1, 0)])
    exact, target = enumerate_tables(season, ANNIS), TargetDistribution(season, ANNIS)
    indices = {tuple(runs): index for index, runs in enumerate(exact.runs.tolist())}
    after = exact.probability
    for cycle in ScheduleGraph(season).cycle_basis:
        before, after = after, np.zeros(len(exact))
        for runs, mass in zip(exact.runs, before, strict=True):
            tables, probabilities = _enumerate_gibbs_step(runs, cycle, target)
            after[[indices[tuple(table)] for table in tables.tolist()]] += mass * probabilities
    errors = after - exact.probability
    return Claim(
        "stationary",
        "The chain's stationary distribution is the target distribution.",
        f"On a league of {len(season.teams)} teams with {len(exact):,} tables, we applied one "
        f"whole sweep to the exact probabilities. They moved by {format_max_error(errors)}. On a "
        "sparse schedule the chain can still be reducible, but the paper runs it on none.",
        np.abs(errors).max() < FLOAT_TOLERANCE,
    )


def check_run_length(study: Study) -> Claim:
    season, tuned = study.seasons[EXAMPLE_YEAR], study.results[EXAMPLE_YEAR].table

    def compare_with_tuned(means: FloatArray, mcse: FloatArray) -> tuple[str, bool]:
        differences = means - tuned["expected_wins"].to_numpy()
        max_difference = np.abs(differences).max()
        rms_z_score = compute_rms(differences / np.hypot(mcse, tuned["mcse"]))
        text = f"up to {max_difference:.2f} wins, and typically {rms_z_score:.1f} standard errors"
        return text, max_difference < TOLERANCE and rms_z_score < 2

    batches = estimate_by_single_steps(season, study.seed)
    cell_text, cell_passes = compare_with_tuned(batches.mean, batches.mcse)
    gibbs = analyze(season, ANNIS, method="gibbs", seed=study.seed).table
    sweep_text, sweep_passes = compare_with_tuned(*gibbs[["expected_wins", "mcse"]].to_numpy().T)
    return Claim(
        "long-enough",
        "10,000 steps, half of them discarded, give good estimates, and batches of 50 measure "
        "their error.",
        f"The paper's section 2 calls the update of one free cell a step. Run that way on "
        f"{EXAMPLE_YEAR}, the estimates differ from our own sampler's by {cell_text}. With a sweep "
        f"for a step they differ by {sweep_text}. We allow {TOLERANCE:.2f} wins and 2 standard "
        "errors; correct errors give about 1.",
        cell_passes,
        "a step is a sweep of all the free cells",
        sweep_passes,
    )


def bound_fiber_size(season: Season) -> int:
    """Return a lower bound on the number of tables, in a season with no one-game pair."""
    # A cell that keeps one run per game keeps its pair feasible.
    surpluses = (season.runs.ravel() - season.cell_games).tolist()
    unused = {cell: runs for cell, runs in zip(season.cells, surpluses, strict=True) if runs >= 0}
    table_count = 1
    for top, bottom in combinations(season.teams, 2):
        columns = [t for t in season.teams if (top, t) in unused and (bottom, t) in unused]
        for left, right in zip(columns[::2], columns[1::2], strict=False):
            max_decrease = min(unused.pop((top, left)), unused.pop((bottom, right)))
            max_increase = min(unused.pop((top, right)), unused.pop((bottom, left)))
            table_count *= max_decrease + 1 + max_increase
    return table_count


def estimate_by_single_steps(season: Season, seed: int) -> BatchMeans:
    """Return expected wins from the paper's run length, if a step updates only one free cell."""
    cycles = ScheduleGraph(season).cycle_basis
    observed = season.runs.ravel()
    sweep_count = ceil(STEP_COUNT / len(cycles))
    draws = sample(season, ANNIS, method="gibbs", draws=sweep_count, chains=1, warm_up=0, seed=seed)
    # A free cell is on one cycle only, so its change over a sweep is that cycle's step.
    free_values = np.vstack([observed, draws.runs[0]])[:, [cycle[0] for cycle in cycles]]
    steps = np.diff(free_values, axis=0)  # Shape (sweep, cycle).
    changes = steps[:, :, None] * build_moves(cycles, len(observed))
    tables = observed + changes.reshape(-1, len(observed)).cumsum(axis=0)
    kept_tables = tables[None, STEP_COUNT // 2 : STEP_COUNT]
    return BatchMeans.from_draws(draws.target.compute_expected_wins(kept_tables), BATCH_SIZE)


def _enumerate_gibbs_step(
    runs: IntArray, cycle: IntArray, target: TargetDistribution
) -> tuple[IntArray, FloatArray]:
    """Return the tables that a step along ``cycle`` can reach from ``runs``, and their pmf."""
    steps, probabilities = compute_full_conditional(runs, cycle, target)
    tables = runs + steps[:, None] * build_moves([cycle], len(runs))
    return tables[probabilities > 0], probabilities[probabilities > 0]


CHECKS = (
    check_fiber_size,
    check_series_lengths,
    check_multinomial_equivalence,
    check_unbalanced_schedule,
    check_constraint_cells,
    check_hypergeometric_step,
    check_stationarity,
    check_run_length,
)
