"""Draws from the target distribution."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike
lazy from xarray import DataTree

from condwins._numerics.arrays import FloatArray, IntArray
from condwins._numerics.rng import spawn_rng_states
from condwins._numerics.threads import map_in_parallel
from condwins.defaults import DEFAULT_METHOD, DEFAULT_MODEL, DEFAULT_SEED
from condwins.errors import validate_choice, validate_integer
from condwins.models.score import ScoreModel, score_model
from condwins.models.tables import convert_start, convert_tables, validate_feasibility
from condwins.models.target import TargetDistribution
from condwins.models.wins import simulate_wins
from condwins.sampler import METHODS, create_kernel
from condwins.sampler.chain import Chain
from condwins.sampler.gibbs import GibbsKernel
from condwins.sampler.graph import ScheduleGraph
from condwins.sampler.kernel import ChainState, Kernel, StepKernel
from condwins.season import Season
from condwins.steps import StepFunction
lazy from condwins.inference.export import create_data_tree


@dataclass(frozen=True, eq=False)
class Draws:
    """Tables of one season, from :func:`sample` or from a sampler of your own.

    Attributes:
        season: The season whose margins the tables share.
        model: The score model. The constructor also accepts its name.
        runs: The tables, as integers of shape (chain, draw, cell).
        acceptance_rate: Each chain's fraction of accepted proposals, if :func:`sample` ran it.
        target: The :class:`TargetDistribution` of ``season`` and ``model``.
        is_model_chosen: False if a step function made the draws and no model was named, so that
            ``model`` is only the default.
    """

    season: Season
    model: ScoreModel
    runs: IntArray = field(repr=False)
    acceptance_rate: FloatArray | None = field(default=None, repr=False)
    target: TargetDistribution = field(default=None, repr=False)  # type: ignore[assignment]
    is_model_chosen: bool = field(default=True, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "model", score_model(self.model, self.season))
        object.__setattr__(self, "runs", convert_tables("runs", self.runs, self.season))
        if not self.target or (self.target.season, self.target.model) != (self.season, self.model):
            object.__setattr__(self, "target", TargetDistribution(self.season, self.model))
            object.__setattr__(self, "is_model_chosen", True)

    @property
    def cells(self) -> list[tuple[str, str]]:
        """(scoring team, opponent) for each cell."""
        return self.season.cells

    def log_weight(self) -> FloatArray:
        """Return each table's log weight, shape (chain, draw)."""
        return self.target.compute_log_weights(self.runs)

    def expected_wins(self) -> FloatArray:
        """Return each team's expected wins given each table, shape (chain, draw, team)."""
        return self.target.compute_expected_wins(self.runs)

    def simulated_wins(self, seasons: int = 1, seed: int = DEFAULT_SEED) -> IntArray:
        """Return each team's wins in random seasons, shape (chain, draw, season, team).

        Args:
            seasons: The number of seasons to simulate for each table.
            seed: The seed of the simulation.
        """
        validate_integer("seasons", seasons, 1)
        validate_feasibility("runs", self.runs, self.season)
        rng_state = ~spawn_rng_states(seed, 1)[0]  # Differs from that of a chain with this seed.
        return simulate_wins(self.season, self.model, self.runs, seasons, rng_state)

    def to_arviz(self) -> DataTree:
        """Return the draws for ArviZ, which the ``notebooks`` extra installs.

        The ``posterior`` group has ``runs`` by cell, ``expected_wins`` by team, and ``log_weight``.
        """
        return create_data_tree(self.season, self.runs, self.expected_wins(), self.log_weight())


def sample(
    season: Season,
    model: str | ScoreModel | None = None,
    *,
    draws: int = 1000,
    chains: int = 4,
    seed: int = DEFAULT_SEED,
    method: str | StepFunction | Kernel = DEFAULT_METHOD,
    warm_up: int | None = None,
    start: ArrayLike | None = None,
) -> Draws:
    """Run Markov chains on a season's tables. It does not check their convergence.

    Args:
        season: The season whose margins every table keeps.
        model: ``"calibrated"`` (the default), or ``"annis"`` for the paper's. A step function has
            its own target, so name that model to get its expected wins.
        draws: The number of draws to keep from each chain.
        chains: The number of independent chains.
        seed: The same seed gives the same draws on any processor.
        method: ``"tuned"``; ``"gibbs"`` for the paper's sampler; a kernel such as
            :class:`GibbsKernel`; or your own ``step(runs, rng)``, which takes a table of shape
            (cell,) and a NumPy ``Generator``, and returns the next table.
        warm_up: The number of initial draws to discard. By default 512 for ``"tuned"``, the
            paper's 5,000 for ``"gibbs"``, and 0 for a step function.
        start: The initial table, or one for each chain. By default, the observed table.

    Returns:
        The draws after the warm-up.

    Raises:
        InputError: An argument is invalid, or the Gibbs sampler may be reducible on this schedule.
    """
    target = TargetDistribution(season, DEFAULT_MODEL if model is None else model)
    validate_integer("draws", draws, 1)
    validate_integer("chains", chains, 1)
    validate_integer("warm_up", 0 if warm_up is None else warm_up, 0)
    start_tables = convert_start(start, season, chains)
    rng_states = spawn_rng_states(seed, chains)
    if isinstance(method, GibbsKernel):
        method.validate_cycles(season)
    if isinstance(method, Kernel):
        kernel = method
    elif callable(method):
        kernel = StepKernel(method)
    else:
        validate_choice("method", method, METHODS)
        kernel = create_kernel(method, ScheduleGraph(season), target)
    runs = np.empty((chains, draws, season.runs.size), np.int32)

    def run_chain(index: int) -> float:
        chain = Chain(kernel, target, ChainState(start_tables[index], rng_states[index]))
        chain.discard_draws(kernel.warm_up if warm_up is None else warm_up)
        chain.fill_draws(runs[index])
        return chain.acceptance_rate

    # A user's step function may not be thread-safe, so its chains run one after another.
    map_chains = map if isinstance(kernel, StepKernel) else map_in_parallel
    acceptance_rates = np.array(list(map_chains(run_chain, range(chains))))
    is_model_chosen = model is not None or not isinstance(kernel, StepKernel)
    return Draws(season, target.model, runs, acceptance_rates, target, is_model_chosen)
