"""The analysis: each team's distribution of wins, given the margins and the schedule."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from condwins._numerics.arrays import IntArray
from condwins._numerics.rng import spawn_rng_states
from condwins._numerics.threads import map_in_parallel
from condwins.defaults import DEFAULT_MCSE, DEFAULT_METHOD, DEFAULT_MODEL, DEFAULT_SEED
from condwins.errors import (
    ConvergenceError,
    ExpansionError,
    validate_choice,
    validate_integer,
    validate_number,
)
from condwins.inference.budget import DrawBudget
from condwins.inference.ensemble import CHAIN_COUNT, ChainEnsemble
from condwins.inference.estimators import (
    Estimate,
    Progress,
    estimate_by_enumeration,
    estimate_by_gibbs,
)
from condwins.inference.result import Result, combine_estimates
from condwins.inference.saddlepoint import estimate_by_saddlepoint
from condwins.inference.stopping import sample_until_converged
from condwins.models.score import ScoreModel
from condwins.models.target import TargetDistribution
from condwins.sampler import METHODS
from condwins.sampler.enumeration import enumerate_fiber
from condwins.sampler.graph import ScheduleGraph
from condwins.season import Season

MIN_MCSE = 1e-9
LARGE_CELL_MEAN = 5
MAX_LARGE_FREE_CELLS = 20
MIN_LONG_RUN_ELEMENTS = 2**25  # Draws × cells: about ten major-league seasons.
# The expansion is suggested if this fraction of the teams have at most this error, in wins.
SUGGESTION_QUANTILE = 0.9
MAX_SUGGESTED_ERROR = 0.1


def analyze(
    season: Season,
    model: str | ScoreModel = DEFAULT_MODEL,
    *,
    method: str = DEFAULT_METHOD,
    seed: int = DEFAULT_SEED,
    mcse: float = DEFAULT_MCSE,
    enumeration: bool = True,
    max_draws: int | None = None,
    progress: Progress | None = None,
) -> Result:
    """Estimate each team's distribution of wins, given every team's runs and the schedule.

    Args:
        season: From :func:`load_season`, :func:`read_games` or :meth:`Season.from_games`.
        model: ``"calibrated"``, or ``"annis"`` for the paper's.
        method: ``"tuned"`` runs four chains of Metropolis–Hastings moves on short cycles
            (``sampler/tuned``) until they converge. ``"gibbs"`` is the paper's whole procedure,
            whose length is fixed, so it ignores the three parameters after ``seed``.
            ``"saddlepoint"`` draws nothing: it is an expansion, with an ``approximation_error``
            for each team, and it ignores ``seed``, ``mcse`` and ``max_draws``.
        seed: The same seed gives the same result on any processor.
        mcse: The maximum Monte Carlo standard error of any team's expected wins.
        enumeration: Whether to enumerate the tables of a small factor instead of estimating it.
        max_draws: Stop extending a factor's chains at this total number of draws, which their
            first run may exceed. The default is at most 2²⁴, and less for a large factor or for
            chains that do not mix.
        progress: A function that receives the completed fraction of the work, from 0 to 1.

    Returns:
        A row for each team, with its distribution of wins and its diagnostics.

    Raises:
        InputError: An argument is invalid, or ``method`` is not valid for this league: the Gibbs
            sampler may be reducible, or the expansion fails.
        ConvergenceError: The chains did not converge to ``mcse`` within ``max_draws``.
    """
    target = TargetDistribution(season, model)
    validate_choice("method", method, [*METHODS, "saddlepoint"])
    validate_integer("seed", seed, 0)
    validate_number("mcse", mcse, MIN_MCSE)
    validate_integer("max_draws", 1 if max_draws is None else max_draws, 1)
    progress = progress or (lambda fraction: None)
    if method == "gibbs":
        return combine_estimates(target, method, [estimate_by_gibbs(target, seed, progress)])

    # The factors are independent, so each is enumerated, expanded or sampled by itself.
    estimates = []
    large_factors = []
    for factor in ScheduleGraph(season).factors:
        fiber = _try_enumeration(factor, enumeration)
        if fiber is None:
            large_factors.append(factor)
        else:
            factor_target = target.restrict_to_subseason(factor.season)
            probabilities = factor_target.compute_probabilities(fiber)
            estimates.append(estimate_by_enumeration(factor_target, fiber, probabilities))
    if method == "saddlepoint":
        estimates += _expand_factors(large_factors, target)
    else:
        try:
            estimates += _sample_factors(large_factors, target, seed, mcse, max_draws, progress)
        except ConvergenceError as error:
            error.suggestions = _suggest_expansion(large_factors, target)
            raise
    result = combine_estimates(target, method, estimates)
    if result.draws * season.runs.size > MIN_LONG_RUN_ELEMENTS:
        result = replace(result, suggestions=_suggest_expansion(large_factors, target))
    progress(1.0)
    return result


def _expand_factors(factors: list[ScheduleGraph], target: TargetDistribution) -> list[Estimate]:
    return [estimate_by_saddlepoint(factor.season, target.model) for factor in factors]


def _suggest_expansion(factors: list[ScheduleGraph], target: TargetDistribution) -> tuple[str, ...]:
    """Return a sentence that names the expansion, unless it fails or its error is large."""
    try:
        result = combine_estimates(target, "saddlepoint", _expand_factors(factors, target))
    except ExpansionError:
        return ()
    errors = result.table["approximation_error"]
    if errors.quantile(SUGGESTION_QUANTILE) > MAX_SUGGESTED_ERROR:
        return ()
    return (f'The method "saddlepoint" is far faster: error at most {errors.max():.2g} wins.',)


def _sample_factors(
    factors: list[ScheduleGraph],
    target: TargetDistribution,
    seed: int,
    mcse: float,
    max_draws: int | None,
    progress: Progress,
) -> list[Estimate]:
    """Return an estimate for each of ``factors``. The other parameters are those of ``analyze``."""
    label = target.season.label
    estimates: list[Estimate] = []

    def report_progress(fraction: float) -> None:
        progress((len(estimates) + fraction) / len(factors))

    # The factor with the most runs in a cell goes first, so that the look-ups are built once.
    factors = sorted(factors, key=lambda factor: -factor.cell_means.max())
    factor_counts = Counter(team for factor in factors for team in factor.season.teams)
    rng_states = spawn_rng_states(seed, CHAIN_COUNT * len(factors))
    for index, factor in enumerate(factors):
        # A team's squared errors add up, so each of its n sampled factors may have mcse / √n.
        error_fraction = 1 / np.sqrt(max(factor_counts[team] for team in factor.season.teams))
        factor_target = target.restrict_to_subseason(factor.season)
        factor_rng_states = rng_states[CHAIN_COUNT * index : CHAIN_COUNT * (index + 1)]
        ensemble = ChainEnsemble(factor, factor_target, factor_rng_states)
        budget = DrawBudget(label, ensemble.draw_cost, max_draws, mcse, error_fraction)
        estimate = sample_until_converged(ensemble, budget, mcse * error_fraction, report_progress)
        estimates.append(estimate)
    return estimates


def _try_enumeration(factor: ScheduleGraph, enumeration: bool) -> IntArray | None:
    """Return the fiber of a factor that has no movable cell or, if ``enumeration``, is small."""
    free_cells = [cycle[0] for cycle in factor.short_cycle_basis]
    if not free_cells:
        return factor.season.runs.reshape(1, -1)
    # Each free cell with a large mean multiplies the number of tables, so many exceed the limit.
    large_cell_count = (factor.cell_means[free_cells] > LARGE_CELL_MEAN).sum()
    if not enumeration or large_cell_count > MAX_LARGE_FREE_CELLS:
        return None
    return enumerate_fiber(factor)


def analyze_seasons(
    seasons: Sequence[Season],
    model: str | ScoreModel = DEFAULT_MODEL,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> Iterator[Result]:
    """Yield :func:`analyze`'s result for each season, in order, with one season on each core.

    Args:
        seasons: The seasons to analyse.
        model: As for :func:`analyze`.
        progress: A function that receives the completed fraction of the work, from 0 to 1.
        **options: Other keyword arguments of :func:`analyze`.
    """
    if len(seasons) == 1:
        yield analyze(seasons[0], model, progress=progress, **options)
        return
    results = map_in_parallel(lambda season: analyze(season, model, **options), seasons)
    for count, result in enumerate(results, start=1):
        if progress:
            progress(count / len(seasons))
        yield result
