"""Checks a user's draws or kernel against the enumerated target of a small league."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import t as student_t

from condwins._numerics.arrays import BoolArray, FloatArray, IntArray
from condwins.defaults import DEFAULT_SEED
from condwins.errors import InputError, validate_integer, validate_type
from condwins.finite import compute_total_variation
from condwins.finite.fiber import Fiber
from condwins.finite.findings import (
    Failure,
    Findings,
    InsufficientDraws,
    KernelFindings,
    Verdict,
)
from condwins.finite.kernel_check import examine_kernel
from condwins.finite.statistics import (
    INDICATOR_KINDS,
    build_statistics,
    find_biased_means,
    select_wins,
)
from condwins.finite.steps import StepFunction
from condwins.inference.draws import Draws
from condwins.models.score import ScoreModel
from condwins.models.tables import convert_tables
from condwins.models.target import TargetDistribution
from condwins.models.wins import ZERO_VARIANCE_TOLERANCE
from condwins.sampler.diagnostics import BatchMeans
from condwins.sampler.enumeration import enumerate_fiber
from condwins.sampler.graph import ScheduleGraph
from condwins.sampler.kernel import convert_output_error
from condwins.season import Season
lazy from condwins.report import sampler_check as report

SIGNIFICANCE_LEVEL = 0.001  # For all the means together, and again for the missing mass.
BATCH_COUNT = 32
MIN_ESS = 400  # Below this, adjacent batches are correlated and the error is underestimated.
# A chain finds rare tables later than independent draws, so the missing-mass bound assumes this
# fraction of its effective sample size.
MISSING_MASS_ESS_FRACTION = 0.25
SEASON_REMEDY = "Use Season.from_games or read_games."


@dataclass(frozen=True, eq=False, repr=False)
class SamplerCheck:
    """The result of :func:`check_sampler` or :func:`check_kernel`. Print it for the report."""

    fiber: Fiber
    findings: Findings
    tested_models: tuple[str, ...] = ()  # Empty if the user chose the model.

    @property
    def verdict(self) -> Verdict:
        """``"passed"``, ``"failed"``, or ``"inconclusive"`` if there was too little evidence."""
        return self.findings.verdict

    @property
    def passed(self) -> bool:
        """Whether there was enough evidence to judge, and no test failed."""
        return self.verdict == "passed"

    @property
    def model_name(self) -> str:
        """The name of the model that the report is about."""
        return self.fiber.model_name

    @property
    def title(self) -> str:
        """The sample size, the number of tables and the model."""
        return report.format_title(self.fiber, self.findings)

    @property
    def faults(self) -> dict[str, str]:
        """A sentence for each reason that the check did not pass, keyed by its kind.

        The kinds of failure are ``"negative runs"``, ``"broken margins"``, ``"infeasible tables"``,
        ``"unreached tables"``, ``"absorbing tables"``, ``"too flat"``, ``"too peaked"``,
        ``"wrong frequencies"`` and ``"wrong wins"``. An inconclusive check has
        ``"too short to tell"`` for draws. For a kernel it has ``"too few moves"``,
        ``"too many tables"``, ``"no observed exit"`` or ``"no observed entry"``.
        """
        return report.format_faults(self.fiber, self.findings)

    @property
    def notes(self) -> list[str]:
        """The report's other sentences, with the diagnosis of a failure or the limits of a pass."""
        return report.format_notes(self.fiber, self.findings, self.tested_models)

    @property
    def wins(self) -> pd.DataFrame | None:
        """Each team's ``exact`` and ``sampled`` expected wins, and the ``tolerance`` between them.

        For a kernel, ``sampled`` is the mean after one step from the target. The value is None if
        a table is outside the fiber, or if there are too few draws.
        """
        if self.findings.wins is None:
            return None
        teams = pd.Index(self.fiber.teams, name="team")
        return pd.DataFrame(self.findings.wins, teams, ["exact", "sampled", "tolerance"])

    @property
    def likely_bug(self) -> str | None:
        """The known bug that best explains a kernel's failure, if there is one.

        The values are ``"no_hastings"``, ``"wrong_weight"``, ``"accepted_only"``, ``"repair"``,
        ``"no_acceptance_test"``, ``"inverted_ratio"``, ``"missing_moves"`` and ``"never_moves"``.
        """
        return self.findings.likely_bug if isinstance(self.findings, KernelFindings) else None

    @property
    def is_reversible(self) -> bool | None:
        """Whether a kernel is consistent with detailed balance, or None if that was not tested."""
        return self.findings.is_reversible if isinstance(self.findings, KernelFindings) else None

    @property
    def distance_bound(self) -> float | None:
        """For a kernel that passed, a 99% upper confidence limit on its bias. Otherwise None.

        The bias is the total variation distance between its stationary distribution and the target.
        """
        return self.findings.distance_bound if isinstance(self.findings, KernelFindings) else None

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return report.format_report(self.fiber, self.findings, self.tested_models)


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
        The verdict, with the tables that get too much probability and the likely bug.

    Raises:
        InputError: ``step`` does not return a table, or the league has too many to enumerate.
    """
    validate_step(step)
    validate_integer("seed", seed, 0)
    with convert_output_error():
        return _check_models(
            season, model, ("annis", "calibrated"), lambda fiber: examine_kernel(fiber, step, seed)
        )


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
    runs = runs.reshape(-1, season.runs.size)
    return _check_models(
        season, model, ("calibrated", "annis"), lambda fiber: _examine_draws(fiber, runs)
    )


def validate_step(step: object) -> None:
    """Raise InputError unless the parameter ``step`` is callable."""
    if not callable(step):
        raise InputError(f"step must be a function step(runs, rng), not {step!r:.60}.")


def build_fiber(season: Season, model: str | ScoreModel) -> Fiber:
    """Enumerate the tables of ``season``, with their probabilities under ``model``."""
    validate_type("season", season, Season, SEASON_REMEDY)
    target = TargetDistribution(season, model)
    tables = enumerate_fiber(ScheduleGraph(season))
    if tables is None:
        raise InputError(f"{season.label} has too many tables to enumerate. Use a smaller league.")
    return Fiber(
        model_name=target.model.name,
        teams=list(season.teams),
        cells=np.column_stack([season.scorer, season.opponent]),
        games=season.cell_games,
        observed=season.runs.ravel(),
        tables=tables,
        probability=target.compute_probabilities(tables),
        expected_wins=target.compute_expected_wins(tables),
    )


def _check_models(
    season: Season,
    model: str | ScoreModel | None,
    default_models: tuple[str, ...],
    examine: Callable[[Fiber], Findings],
) -> SamplerCheck:
    """Check against ``model``, or else the first of ``default_models`` to fit, or the closest."""
    checks = []
    for candidate in default_models if model is None else [model]:
        fiber = build_fiber(season, candidate)
        findings = examine(fiber)
        checks.append(SamplerCheck(fiber, findings))
        # A failure with no misfit, such as a negative cell, is the same under every model.
        if findings.verdict != "failed" or not findings.misfit:
            break
    closest = min(checks, key=lambda check: (check.verdict == "failed", check.findings.misfit))
    tested_models = default_models[: len(checks)] if model is None else ()
    return replace(closest, tested_models=tested_models)


def _examine_draws(fiber: Fiber, runs: IntArray) -> Findings:
    """Test the constraints, then the missing mass and the mean of each statistic."""
    draw_count = len(runs)
    if violations := fiber.find_constraint_violations(runs):
        return Findings(draw_count, [*violations])
    if draw_count < MIN_ESS:
        return Findings(draw_count, [InsufficientDraws(draw_count, MIN_ESS)])

    enumerated, drawn = (pd.MultiIndex.from_arrays(list(rows.T)) for rows in (fiber.tables, runs))
    states = enumerated.get_indexer(drawn)
    values_by_statistic = build_statistics(fiber)
    statistics = list(values_by_statistic)
    values = np.column_stack(list(values_by_statistic.values()))
    is_indicator = np.array([statistic.kind in INDICATOR_KINDS for statistic in statistics])
    means, ess = _estimate_means(values, is_indicator, fiber.probability, states)
    if ess < MIN_ESS:
        return Findings(draw_count, [InsufficientDraws(ess, MIN_ESS)])
    failures = _find_missing_mass(fiber, states, ess)
    failures += find_biased_means(statistics, means)
    frequencies = np.bincount(states, minlength=len(fiber.tables)) / draw_count
    misfit = compute_total_variation(frequencies, fiber.probability)
    return Findings(draw_count, failures, select_wins(statistics, means), misfit)


def _estimate_means(
    values: FloatArray, is_indicator: BoolArray, target: FloatArray, states: IntArray
) -> tuple[FloatArray, float]:
    """Return each statistic's exact mean, sampled mean and tolerance, and the minimum ESS.

    ``values`` has shape (state, statistic), and ``states`` has the state of each draw.
    """
    exact = target @ values
    centred, batch_size = values - exact, len(states) // BATCH_COUNT
    squares = centred**2
    # Counting visits avoids an array of shape (draw, statistic).
    batched = states[-BATCH_COUNT * batch_size :].reshape(BATCH_COUNT, batch_size)
    visit_counts = np.array([[np.bincount(batch, minlength=len(values)) for batch in batched]])
    frequencies = visit_counts / batch_size
    batches = BatchMeans.from_moments(frequencies @ centred, frequencies @ squares, batch_size)
    is_capped = is_indicator | (batches.variance <= ZERO_VARIANCE_TOLERANCE)
    min_ess = float(batches.ess.min(where=~is_capped, initial=len(states)))

    # A run that missed a rare table underestimates its error, so the exact variance sets a floor.
    ess = np.where(is_capped, batches.ess.clip(0, min_ess), batches.ess)
    error = np.maximum(batches.mcse, np.sqrt((target @ squares + ZERO_VARIANCE_TOLERANCE) / ess))
    tolerance = error * student_t.isf(SIGNIFICANCE_LEVEL / 2 / len(exact), BATCH_COUNT - 1)
    return np.column_stack([exact, exact + batches.mean, tolerance]), min_ess


def _find_missing_mass(fiber: Fiber, states: IntArray, ess: float) -> list[Failure]:
    """Return a failure if the unvisited states have significantly too much probability."""
    target = fiber.probability
    is_missed = np.bincount(states, minlength=len(target)) == 0
    mass = float(target[is_missed].sum())
    draw_count = ess * MISSING_MASS_ESS_FRACTION
    # n independent draws miss a state with probability exp(−np). Chernoff's bound, minimised over
    # its parameter `tilt`, turns that into a p-value for the missing mass.
    expected_visits = (target * draw_count).clip(1e-300)
    log_p_value = min(
        np.logaddexp(np.log(-np.expm1(-expected_visits)), (tilt - 1) * expected_visits).sum()
        - tilt * mass * draw_count
        for tilt in 2.0 ** np.arange(-5, 5, 0.5)
    )
    if log_p_value > np.log(SIGNIFICANCE_LEVEL):
        return []
    return [fiber.describe_states("unreached tables", is_missed)]
