"""The tuned kernel. One draw is five kinds of transition, each of which preserves the target:

1. a sweep of over-relaxation moves on short cycles, for speed;
2. a few random-walk moves on a cycle basis, which spans the directions that those may miss;
3. a random number of excursions, for irreducibility;
4. worms, where the schedule is too sparse for short cycles;
5. jumps, where single games in series can form a barrier of ties.
"""

import numpy as np

from condwins._numerics.arrays import FloatArray, IntArray
from condwins._numerics.elementary import compute_logs
from condwins._numerics.jit import jit
from condwins._numerics.rng import draw_integer, draw_uniform, spawn_rng_states
from condwins.models.lookup import PairLookup
from condwins.models.score import ScoreModel
from condwins.models.target import TargetDistribution
from condwins.sampler.graph import ScheduleGraph
from condwins.sampler.kernel import ChainState, KernelInfo
from condwins.sampler.tuned.adjacency import Adjacency, build_adjacency
from condwins.sampler.tuned.excursions import (
    ExcursionWorkspace,
    create_workspace,
    plan_excursions,
    run_excursion,
)
from condwins.sampler.tuned.jumps import Jumps, apply_jumps, build_jumps
from condwins.sampler.tuned.moves import (
    BASIC_MOVE_SIZE,
    RADIUS,
    WeightedTable,
    apply_basic_moves,
    apply_moves,
    pack_moves,
)
from condwins.sampler.tuned.pool import select_basic_moves, select_long_cycles
from condwins.sampler.tuned.proposals import SlotLookup
from condwins.sampler.tuned.separable import SeparableLookup, build_separable_lookup
from condwins.sampler.tuned.worms import MAX_STEPS_PER_CELL, WormPlan, plan_worms, run_worms

WARM_UP = 512
SWEEP_COUNT = 8  # Draws use this many different sweeps in turn.
BASIS_PERIOD, MIN_RANDOM_WALK_COUNT = 64, 4  # Draws that cover the basis, and moves in one draw.
MIN_CELL_MEAN = 0.1
MAX_SEPARABLE_SINGLE_GAME_FRACTION = 0.1
REFERENCE_QUANTILE, MIN_MULTIPLIER, MAX_MULTIPLIER = 0.85, 0.4, 6
LOOKUP_STANDARD_SCORE, LOOKUP_PADDING = 5.2, 6
EXCURSION_COST, WORM_COST_PER_TEAM = 32, 1


class TunedKernel:
    """The default kernel.

    Args:
        graph: The schedule and its margins.
        model: The score model, from which each cell gets a Gaussian approximation.
        team_multipliers: A factor on the number of moves for each team's cells. By default, 1.

    Attributes:
        draw_cost: An estimate of a draw's time, in units of one cell's in a dense schedule.
    """

    warm_up, block_size = WARM_UP, 2**12

    def __init__(
        self, graph: ScheduleGraph, model: ScoreModel, team_multipliers: FloatArray | None = None
    ) -> None:
        season = graph.season
        means = graph.cell_means.clip(MIN_CELL_MEAN)
        variance = means * (1 + model.dispersion * means / season.cell_games)
        slopes = compute_logs(season.cell_games / means + model.dispersion)
        mode = means + variance * slopes
        self.max_cell_value = _estimate_max_cell_value(graph, variance)
        self._cell_games = season.cell_games
        has_few_single_games = (season.games == 1).mean() < MAX_SEPARABLE_SINGLE_GAME_FRACTION
        self._is_separable = has_few_single_games and not model.weigh_ties
        self._adjacency = build_adjacency(graph)
        self._start_teams, self._excursion_rate = plan_excursions(graph, self._adjacency)

        # The cycles depend on the season alone, so they have a fixed seed.
        [rng_state] = spawn_rng_states(0, 1)
        basis = graph.short_cycle_basis
        multipliers = np.ones(len(season.teams)) if team_multipliers is None else team_multipliers
        multipliers = multipliers[season.pairs].max(axis=1).repeat(2)
        sweeps = select_basic_moves(
            self._adjacency, 1 / variance, multipliers, SWEEP_COUNT, rng_state
        )
        long_cycles = select_long_cycles(graph, 1 / variance, multipliers)
        is_always_unmixed = np.all([is_unmixed for _, is_unmixed in sweeps], axis=0)
        max_cell_value = max(self.max_cell_value, int(season.runs.max()))
        self._worms = plan_worms(graph, is_always_unmixed, slopes, variance, max_cell_value)
        self._jumps = build_jumps(graph, 1 / variance)
        worm_cost = WORM_COST_PER_TEAM * len(season.teams) * self._worms.rate
        self.draw_cost = int(season.runs.size + EXCURSION_COST * self._excursion_rate + worm_cost)

        # The moves form groups: each sweep's 4-cycles; each sweep's basis cycles, for free cells
        # that its 4-cycles leave unmixed, and long cycles; and the random walk's whole basis.
        free_cells = np.array([cycle[0] for cycle in basis], int)
        groups = [
            [basis[index] for index in np.flatnonzero(is_unmixed[free_cells])] + long_cycles
            for _, is_unmixed in sweeps
        ] + [basis]
        cells = [cycles.ravel() for cycles, _ in sweeps]
        cells += [np.concatenate([np.empty(0, int), *group]) for group in groups]
        lengths = [np.full(len(cycles), 4) for cycles, _ in sweeps]
        lengths += [np.array([*map(len, group)], int) for group in groups]
        bounds = np.cumsum([0, *map(len, lengths)])
        is_random_walk = np.arange(bounds[-1]) >= bounds[-2]
        self._moves, starts, self._slots = pack_moves(
            np.concatenate(cells), np.concatenate(lengths), is_random_walk, mode, 1 / variance
        )
        self._basic_moves = self._moves[: starts[bounds[SWEEP_COUNT]]].reshape(-1, BASIC_MOVE_SIZE)
        self._max_step = int(self._basic_moves[:, RADIUS].max(initial=0))

        # A row of the schedule is one draw: a range of 4-cycles, then two ranges of offsets.
        window_count = np.clip(len(basis) // MIN_RANDOM_WALK_COUNT, 1, BASIS_PERIOD)
        windows = bounds[-2] + np.arange(window_count + 1) * len(basis) // window_count
        draws = np.arange(SWEEP_COUNT * window_count)[:, None]
        sweep, window = draws % SWEEP_COUNT + [0, 1], draws % window_count + [0, 1]
        ranges = np.hstack([bounds[sweep], bounds[SWEEP_COUNT + sweep], windows[window]])
        self._move_counts = (ranges[:, 1::2] - ranges[:, ::2]).sum(axis=1)
        self._schedule = np.hstack([ranges[:, :2], starts[ranges[:, 2:]]])

    def advance_chain(
        self, *, state: ChainState, log_weights: PairLookup, out: IntArray
    ) -> KernelInfo:
        """See :meth:`Kernel.advance_chain`. The counts are of the moves on fixed cycles."""
        size = log_weights.values.shape[1]
        base_offsets = log_weights.series_length_index * size**2
        table = WeightedTable(state.runs, log_weights.values.ravel(), base_offsets, size)
        separable = None
        if self._is_separable:
            separable = build_separable_lookup(log_weights, self._cell_games, self._max_step)
        schedule_rows = (state.iteration + np.arange(len(out))) % len(self._schedule)
        accepted_count = _run_draws(
            state.rng_state,
            table,
            separable,
            self._basic_moves,
            self._moves,
            self._schedule[schedule_rows],
            self._slots,
            self._adjacency,
            self._start_teams,
            self._excursion_rate,
            create_workspace(self._adjacency),
            self._worms,
            np.empty(MAX_STEPS_PER_CELL * len(state.runs), np.int32),
            self._jumps,
            out,
        )
        return KernelInfo(int(accepted_count), int(self._move_counts[schedule_rows].sum()))


def retune_kernel(
    graph: ScheduleGraph, target: TargetDistribution, errors: FloatArray
) -> TunedKernel:
    """Return a kernel that spends more moves on the teams with large Monte Carlo ``errors``.

    In an uneven league a few teams need five times the draws of the median one.
    """
    ratios = errors / max(
        np.quantile(errors, REFERENCE_QUANTILE), errors.max() / MAX_MULTIPLIER, 1e-300
    )
    return TunedKernel(
        graph, target.model, (ratios * ratios * ratios).clip(MIN_MULTIPLIER, MAX_MULTIPLIER)
    )


@jit
def _run_draws(
    rng_state: IntArray,
    table: WeightedTable,
    separable: SeparableLookup | None,
    basic_moves: IntArray,
    moves: IntArray,
    schedule: IntArray,
    slots: SlotLookup,
    adjacency: Adjacency,
    start_teams: IntArray,
    excursion_rate: float,
    workspace: ExcursionWorkspace,
    worms: WormPlan,
    worm_path: IntArray,
    jumps: Jumps,
    out: IntArray,
) -> int:
    """Make a draw for each row of ``schedule``."""
    accepted_count = 0
    for draw in range(len(out)):
        basic = basic_moves[schedule[draw, 0] : schedule[draw, 1]]
        accepted_count += apply_basic_moves(table, separable, basic, slots, rng_state)
        for index in range(2, schedule.shape[1], 2):
            other = moves[schedule[draw, index] : schedule[draw, index + 1]]
            accepted_count += apply_moves(table, other, slots, rng_state, workspace.cycle)
        for _ in range(int(excursion_rate + draw_uniform(rng_state))):
            team = start_teams[draw_integer(rng_state, len(start_teams))]
            run_excursion(table, adjacency, team, rng_state, workspace)
        run_worms(table, worms, rng_state, worm_path)
        apply_jumps(table, jumps, rng_state)
        for cell in range(len(table.runs)):
            out[draw, cell] = table.runs[cell]
    return accepted_count


def _estimate_max_cell_value(graph: ScheduleGraph, variance: FloatArray) -> int:
    """Return a run total that few chains exceed. Look-ups cost its cube, so it should be tight."""
    remaining = 1 - graph.cell_means[:, None] / graph.margins[graph.endpoints].clip(1)
    sds = np.sqrt(variance * remaining.clip(0).prod(axis=1))  # The margins reduce the variance.
    max_runs = (graph.cell_means + LOOKUP_STANDARD_SCORE * sds).max() + LOOKUP_PADDING
    return int(max(max_runs, graph.season.games.max()))
