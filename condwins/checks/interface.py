"""Checks a user's draws or kernel against the enumerated target of a small league."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from numpy.typing import ArrayLike

from condwins._numerics.arrays import FloatArray
from condwins.checks.draws import examine_draws
from condwins.checks.findings import Findings
from condwins.checks.kernel import examine_kernel
from condwins.checks.result import SamplerCheck
from condwins.defaults import DEFAULT_SEED
from condwins.errors import InputError, validate_integer, validate_type
from condwins.fiber import Fiber
from condwins.inference.draws import Draws
from condwins.inference.enumeration import enumerate_tables
from condwins.models.score import ScoreModel
from condwins.models.tables import convert_tables
from condwins.sampler.enumeration import MAX_PARTIAL_TABLES
from condwins.sampler.kernel import convert_output_error
from condwins.season import Season
from condwins.steps import StepFunction

SEASON_REMEDY = "Use Season.from_games or read_games."


def check_kernel(
    season: Season,
    step: StepFunction,
    model: str | ScoreModel | None = None,
    seed: int = DEFAULT_SEED,
) -> SamplerCheck:
    """Test a step function against the exact target of a small league, with no chain.

    It steps from every table, and from many tables drawn from the target. It tests that the
    results still follow the target (invariance), in particular across the slowest cut, and that
    the steps connect the tables (irreducibility). Detailed balance is reported, but not required.

    A kernel passes if no test fails, and the steps show that its stationary distribution is within
    0.1 of the target in total variation. The verdict is inconclusive if the kernel mixes too slowly
    for that, or the league has over 2,000 tables. A correct kernel is usually called 20,000 to
    100,000 times, and fails in at most 1 run in 500. A kind of move that it makes in less than 1
    step in 2,000 may be reported as missing.

    Args:
        season: A league small enough to enumerate.
        step: ``step(runs, rng)`` takes a table, as an integer array in the order of
            ``season.cells``, and a numpy Generator. It returns the next table, and may modify
            ``runs``. It must keep no state between calls. Its exceptions propagate.
        model: The model that defines the target. By default, whichever of ``"annis"`` and
            ``"calibrated"`` the kernel fits, or else the closer.
        seed: The same seed gives the same verdict, if ``step`` uses only ``rng``.

    Returns:
        The verdict, with the tables that have excess probability and the likely bug.

    Raises:
        InputError: ``step`` does not return a table, or the league has too many to enumerate.
    """
    validate_step(step)
    validate_integer("seed", seed, 0)
    validate_type("season", season, Season, SEASON_REMEDY)
    examine = partial(examine_kernel, step=step, seed=seed)
    with convert_output_error():
        return _check_models(season, model, ("annis", "calibrated"), examine)


def check_sampler(
    season: Season, draws: Draws | ArrayLike, model: str | ScoreModel | None = None
) -> SamplerCheck:
    """Compare a sampler's draws with the exact target of a small league.

    The tests allow for autocorrelation by batch means. A correct sampler that mixes well fails in
    at most 1 run in 500.

    Args:
        season: A league small enough to enumerate.
        draws: Tables in the order drawn, without the warm-up: :class:`Draws`, or a list or array of
            shape (draw, cell) or (chain, draw, cell). A table may also have the shape of
            ``season.runs`` or of ``season.grid()``.
        model: The model that defines the target. By default that of the :class:`Draws`, if it was
            chosen. Otherwise whichever of ``"calibrated"`` and ``"annis"`` the draws fit, or else
            the closer.

    Returns:
        The verdict, with each statistic that is biased.

    Raises:
        InputError: The draws have the wrong shape, or the league has too many tables to enumerate.
    """
    validate_type("season", season, Season, SEASON_REMEDY)
    if isinstance(draws, Draws):
        if model is None and draws.is_model_chosen:
            model = draws.model
        draws = draws.runs
    runs = convert_tables("draws", draws, season)
    if runs.ndim < 2:
        raise InputError(f"draws is one table. Give a list of tables, each {runs.size} integers.")
    examine = partial(examine_draws, runs=runs.reshape(-1, season.runs.size))
    return _check_models(season, model, ("calibrated", "annis"), examine)


def validate_step(step: object) -> None:
    """Raise InputError unless the parameter ``step`` is callable."""
    if not callable(step):
        raise InputError(f"step must be a function step(runs, rng), not {step!r:.60}.")


def _check_models(
    season: Season,
    model: str | ScoreModel | None,
    default_models: tuple[str, ...],
    examine: Callable[[Fiber, FloatArray], Findings],
) -> SamplerCheck:
    """Check against ``model``, or else the first of ``default_models`` to fit, or the closest."""
    checks = []
    for candidate in default_models if model is None else [model]:
        fiber = enumerate_tables(season, candidate, limit=MAX_PARTIAL_TABLES)
        wins_by_state = fiber.target.compute_expected_wins(fiber.runs)
        findings = examine(fiber, wins_by_state)
        checks.append(SamplerCheck(fiber, findings))
        # A failure with no misfit, such as a negative cell, is the same under every model.
        if findings.verdict != "failed" or not findings.misfit:
            break
    closest = min(checks, key=lambda check: (check.verdict == "failed", check.findings.misfit))
    tested_models = default_models[: len(checks)] if model is None else ()
    return replace(closest, tested_models=tested_models)
