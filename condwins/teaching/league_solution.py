"""The answers to the problems on a league, and the answers that each recognised slip gives."""

from functools import cache, cached_property, reduce
from typing import NamedTuple

import numpy as np

from condwins._numerics.arrays import FloatArray, IntArray
from condwins.feasibility import is_feasible_table
from condwins.finite import compute_total_variation
from condwins.finite.matrices import compute_asymptotic_variances
from condwins.models.score import ANNIS
from condwins.teaching.bugs import PlantedBug, compute_bug_limits
from condwins.teaching.chains import Chain, League
from condwins.teaching.solution import TOLERANCE_Z, Solution, compute_tolerance

MIN_TABLES, MAX_TABLES = 100, 300
BURN_IN, DRAW_COUNT = 1_000, 100_000
# Each bug's bias is at least twice the tolerance, in at least one estimate.
MIN_BIAS_Z = 2 * TOLERANCE_Z
DISTANCE_STEPS = 20
MARGINS = (1, 2)
MIN_DEPENDENCE = 0.0005  # Twice the tolerance of a probability.

get_pair_pmf = cache(ANNIS.win_distribution)


class Statistics(NamedTuple):
    """What problem 5 estimates: the mean of ``cell``, and P(single game's margin <= ``margin``).

    ``min_bias_z`` is the smallest bias of any bug, in standard errors of its more biased estimate.
    """

    cell: int
    margin: int
    min_bias_z: float


class LeagueSolver:
    """Computes the answers to the problems on ``league``."""

    def __init__(self, league: League) -> None:
        self.league = league

    def is_suitable(self) -> bool:
        """Return whether the answers are non-trivial, and problem 5 detects every bug."""
        # Most leagues fail, so they are screened without the costlier `league.chain`.
        relaxed = self.league.relaxed_chain
        chain = relaxed.reweight_tables(is_feasible_table(self.league.season.games, relaxed.tables))
        return bool(
            MIN_TABLES <= len(chain.tables) <= MAX_TABLES
            and 0.1 < abs(np.log(compute_weight_ratio(chain) or 1)) < 2
            and compute_unmoved_probability(chain) > 0.002
            and chain.is_irreducible()
            and chain.second_eigenvalue**BURN_IN < 1e-9
            and self._has_suitable_wins(chain)
            and all(map(Chain.is_irreducible, self._slip_chains.values()))
            and self.statistics.min_bias_z >= MIN_BIAS_Z
        )

    def solve_problems(self, bug: PlantedBug) -> Solution:
        """Return the solution, where ``bug`` is the one that problem 9 sets."""
        chain = self.league.chain
        answers = self._compute_answers(chain, bug)
        joint_pmf = self._compute_win_pmf(chain)
        independent_pmf = multiply_marginals(joint_pmf)
        slips: list[tuple[str, dict[str, float]]] = [
            ("no_half", {name: 2 * answers[name] for name in ("distance", "faulty_distance")}),
            ("at_least_as_many", {"chance_ahead": 1 - compute_ahead_probability(joint_pmf.T)}),
            ("independent_wins", {"chance_ahead": compute_ahead_probability(independent_pmf)}),
            ("largest_eigenvalue", {"second_eigenvalue": 1.0}),
            ("one_sided_sum", {"autocorrelation_time": (answers["autocorrelation_time"] + 1) / 2}),
        ]
        faulty_limit = bug.compute_limit(self.league, chain)
        faulty_by_table = dict(zip(map(tuple, chain.tables.tolist()), faulty_limit, strict=True))
        for slip, slip_chain in self._slip_chains.items():
            slips.append((slip, self._compute_answers(slip_chain, bug)))
            # The student may instead take problem 9's limit from the given code, which has no slip.
            limit = [faulty_by_table.get(tuple(table), 0) for table in slip_chain.tables.tolist()]
            distance = compute_total_variation(limit, slip_chain.target)
            slips.append((slip, {"faulty_distance": distance}))
        bugs = {name: self._compute_means(limit) for name, limit in self._bug_limits.items()}
        return Solution(answers, self._compute_tolerances(), slips, bugs)

    @cached_property
    def statistics(self) -> Statistics:
        """The cell and margin that maximise the bias of the least detectable bug."""

        def evaluate_candidates(chain: Chain) -> FloatArray:
            margins = self.league.compute_single_game_margins(chain.tables)
            return np.hstack([chain.tables, margins[:, None] <= MARGINS], dtype=float)

        chain = self.league.chain
        values = evaluate_candidates(chain)
        variances = compute_asymptotic_variances(chain.matrix, chain.target, values)
        limits = [limit.target @ evaluate_candidates(limit) for limit in self._bug_limits.values()]
        z_scores = np.abs(limits - chain.target @ values) / np.sqrt(variances / DRAW_COUNT + 1e-20)
        mean_z, event_z = np.hsplit(z_scores, [-len(MARGINS)])
        # Rounding makes the choice among equivalent statistics the same on every processor.
        scores = np.maximum(mean_z[:, :, None], event_z[:, None, :]).min(axis=0).round(3)
        cell, event = np.unravel_index(scores.argmax(), scores.shape)
        return Statistics(int(cell), MARGINS[event], scores.max())

    @cached_property
    def _bug_limits(self) -> dict[str, Chain]:
        return compute_bug_limits(self.league)

    @cached_property
    def _slip_chains(self) -> dict[str, Chain]:
        """The sampler of a student who has the target wrong, for each such slip."""
        league = self.league
        relaxed = league.relaxed_chain
        pair_runs = relaxed.tables[:, ::2] + relaxed.tables[:, 1::2]
        has_enough_runs = (pair_runs >= league.season.games).all(axis=1)
        has_winner = league.compute_single_game_margins(relaxed.tables) > 0
        return {
            "no_tie_rule": relaxed,
            "no_single_game_rule": relaxed.reweight_tables(has_enough_runs),
            "no_min_runs_rule": relaxed.reweight_tables(has_winner),
            "wrong_weight": league.wrong_weight_chain,
        }

    def _compute_answers(self, chain: Chain, bug: PlantedBug) -> dict[str, float]:
        """Return the answers of a student who takes ``chain.target`` as the target."""
        runs = self._evaluate_statistics(chain.tables)["sampled_mean"]
        mean = chain.target @ runs
        variance = chain.target @ (runs - mean) ** 2
        asymptotic_variance = compute_asymptotic_variances(chain.matrix, chain.target, runs)
        distribution = np.linalg.matrix_power(chain.matrix, DISTANCE_STEPS)[chain.observed_index]
        faulty_limit = bug.compute_limit(self.league, chain)
        return self._compute_means(chain) | {
            "weight_ratio": compute_weight_ratio(chain),
            "tables": len(chain.tables),
            "exact_mean": float(mean),
            "chance_ahead": compute_ahead_probability(self._compute_win_pmf(chain)),
            "per_cent_unmoved": 100 * compute_unmoved_probability(chain),
            "acceptance_rate": float(1 - chain.target @ chain.matrix.diagonal()),
            "second_eigenvalue": chain.second_eigenvalue,
            "distance": compute_total_variation(distribution, chain.target),
            "autocorrelation_time": float(asymptotic_variance / variance),
            "faulty_mean": float(faulty_limit @ runs),
            "faulty_distance": compute_total_variation(faulty_limit, chain.target),
        }

    def _evaluate_statistics(self, tables: IntArray) -> dict[str, FloatArray]:
        margins = self.league.compute_single_game_margins(tables)
        return {
            "sampled_mean": tables[:, self.statistics.cell].astype(float),
            "sampled_probability": (margins <= self.statistics.margin).astype(float),
        }

    def _compute_means(self, chain: Chain) -> dict[str, float]:
        statistics = self._evaluate_statistics(chain.tables)
        return {name: float(chain.target @ values) for name, values in statistics.items()}

    def _compute_tolerances(self) -> dict[str, float]:
        chain = self.league.chain
        acceptance = 1 - chain.matrix.diagonal()
        statistics = {"acceptance_rate": acceptance} | self._evaluate_statistics(chain.tables)
        variances = {
            name: float(compute_asymptotic_variances(chain.matrix, chain.target, values))
            for name, values in statistics.items()
        }
        # By reversibility, the lag-k covariance of the acceptance indicators is the lag-(k - 1)
        # covariance of `acceptance`, the acceptance probability of each table.
        rate = chain.target @ acceptance
        acceptance_variance = chain.target @ (acceptance - rate) ** 2
        variances["acceptance_rate"] += float(rate * (1 - rate) + acceptance_variance)
        return {name: compute_tolerance(value, DRAW_COUNT) for name, value in variances.items()}

    def _has_suitable_wins(self, chain: Chain) -> bool:
        """Return whether problem 3's answer is uncertain, and needs the teams' dependence."""
        joint_pmf = self._compute_win_pmf(chain)
        probability = compute_ahead_probability(joint_pmf)
        error = probability - compute_ahead_probability(multiply_marginals(joint_pmf))
        return 0.1 < probability < 0.9 and abs(error) > MIN_DEPENDENCE

    def _compute_win_pmf(self, chain: Chain) -> FloatArray:
        """Return the joint pmf of the wins of the teams that never meet. A tied table adds 0."""
        season = self.league.season
        is_untied = is_feasible_table(season.games, chain.tables)
        tables = chain.tables[is_untied]
        team_pmfs = []
        for team in self.league.unscheduled_pair:
            cells = np.flatnonzero(season.scorer == team)
            totals = np.broadcast_arrays(
                season.cell_games[cells], tables[:, cells], tables[:, cells ^ 1]
            )
            team_pmfs.append([convolve_pairs(*map(tuple, pairs)) for pairs in np.dstack(totals)])
        return np.asarray(np.einsum("t,ti,tj->ij", chain.target[is_untied], *team_pmfs))


@cache
def convolve_pairs(*pairs: tuple[int, int, int]) -> FloatArray:
    """Return the pmf of a team's wins, given the (games, scored, allowed) of each of its pairs."""
    return reduce(np.convolve, (get_pair_pmf(*pair) for pair in pairs))


def compute_ahead_probability(joint_pmf: FloatArray) -> float:
    """Return the probability that the first team wins more games than the second."""
    return float(np.tril(joint_pmf, -1).sum())


def multiply_marginals(joint_pmf: FloatArray) -> FloatArray:
    """Return the joint pmf that the two teams' wins would have if they were independent."""
    return np.outer(joint_pmf.sum(axis=1), joint_pmf.sum(axis=0))


def compute_weight_ratio(chain: Chain) -> float:
    """Return the probability of a shift by 1 along the first cycle, relative to the observed."""
    is_shifted = (chain.shifts == (1, 0, 0)).all(axis=1)
    return float(chain.target @ is_shifted / chain.target[chain.observed_index])


def compute_unmoved_probability(chain: Chain) -> float:
    """Return the probability that a Gibbs sweep from the observed table ends there."""
    # A Gibbs step chooses among the tables that are not shifted along any other cycle.
    supports = [~np.delete(chain.shifts, index, axis=1).any(axis=1) for index in range(3)]
    return float(np.prod(chain.target[chain.observed_index] / (supports @ chain.target)))
