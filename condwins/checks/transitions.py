"""Counts of a kernel's observed transitions, and the probe that collects them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from condwins._numerics.arrays import FloatArray, IntArray
from condwins.checks.constraints import find_constraint_violations
from condwins.checks.findings import Fault, KernelFindings
from condwins.fiber import Fiber
from condwins.steps import StepFunction, call_step


@dataclass(frozen=True, eq=False)
class Transitions:
    """Distinct transitions between states, and the number of times that each was observed.

    A *move* is a transition to a different state.
    """

    sources: IntArray
    destinations: IntArray
    counts: IntArray
    state_count: int

    @classmethod
    def from_edges(cls, edges: IntArray, state_count: int, counts: IntArray | None = None) -> Self:
        """Count the rows of ``edges``, shape (edge, 2). Each occurs ``counts`` times, or once."""
        keys, indices = np.unique(edges[:, 0] * state_count + edges[:, 1], return_inverse=True)
        totals = np.bincount(indices, counts).astype(np.int64)
        return cls(keys // state_count, keys % state_count, totals, state_count)

    def add_edges(self, edges: IntArray) -> Self:
        """Return these transitions and one more for each row of ``edges``."""
        counts = np.concatenate([self.counts, np.ones(len(edges), dtype=np.int64)])
        return self.from_edges(np.vstack([self.edges, edges]), self.state_count, counts)

    @property
    def edges(self) -> IntArray:
        """The source and destination of each transition, shape (edge, 2)."""
        return np.column_stack([self.sources, self.destinations])

    @property
    def move_counts(self) -> IntArray:
        """``counts``, with 0 for each transition that is not a move."""
        return np.asarray(self.counts * (self.sources != self.destinations))

    @property
    def start_counts(self) -> FloatArray:
        """The number of steps from each state."""
        return self.sum_by_state(self.sources, self.counts)

    @property
    def probabilities(self) -> FloatArray:
        """The estimated probability of each transition, given its source."""
        return self.counts / self.start_counts[self.sources]

    @property
    def has_no_repeats(self) -> bool:
        """Whether there are moves, and no state that moved was also observed to stay."""
        is_move = self.sources != self.destinations
        return bool(
            is_move.any() and not np.isin(self.sources[~is_move], self.sources[is_move]).any()
        )

    def count_moves(self) -> tuple[FloatArray, FloatArray]:
        """Return the number of moves into each state, and the number out of it."""
        entry_counts = self.sum_by_state(self.destinations, self.move_counts)
        exit_counts = self.sum_by_state(self.sources, self.move_counts)
        return entry_counts, exit_counts

    def sum_by_state(self, states: IntArray, values: IntArray | FloatArray) -> FloatArray:
        """Return, for each state, the sum of ``values`` where ``states`` equals it."""
        return np.bincount(states, values, self.state_count).astype(np.float64)


class OutsideFiberError(Exception):
    """A step left the fiber. The argument is the findings."""


class KernelProbe:
    """Calls a step function from chosen states, and records the transitions.

    Attributes:
        transitions: Every transition observed.
        target_edges: The transitions whose sources were drawn from the target, in order.
        search_transitions: The other transitions.
    """

    def __init__(self, fiber: Fiber, step: StepFunction, seed: int) -> None:
        self.fiber = fiber
        self.step = step
        self.rng, self.step_rng = np.random.default_rng(seed).spawn(2)
        self._initial_rng_state = self.step_rng.bit_generator.state
        self.target_edges: IntArray = np.empty((0, 2), dtype=np.int64)
        self.transitions = Transitions.from_edges(self.target_edges, len(fiber))
        self.search_transitions = self.transitions

    @property
    def call_count(self) -> int:
        """The number of calls of the step function."""
        return int(self.transitions.counts.sum())

    @property
    def target_move_count(self) -> int:
        """The number of moves in ``target_edges``."""
        return int((self.target_edges[:, 0] != self.target_edges[:, 1]).sum())

    @property
    def has_used_rng(self) -> bool:
        """Whether the step function has drawn a random number."""
        return self.step_rng.bit_generator.state != self._initial_rng_state

    def step_from_target(self, call_count: int) -> None:
        """Step once from each of ``call_count`` states drawn independently from the target."""
        starts = self.draw_states(self.fiber.probability, call_count)
        self.target_edges = np.vstack([self.target_edges, self._record_steps(starts)])

    def step_from(self, starts: IntArray) -> None:
        """Step once from each state in ``starts``."""
        self.search_transitions = self.search_transitions.add_edges(self._record_steps(starts))

    def draw_states(self, weights: FloatArray, count: int) -> IntArray:
        """Return ``count`` independent states, drawn in proportion to ``weights``."""
        return self.rng.choice(len(weights), count, p=weights / weights.sum())

    def compute_destinations(self, starts: IntArray) -> list[int]:
        """Return the state after one step from each start, or raise OutsideFiberError."""
        destinations: list[int] = []
        for start in starts.tolist():
            table = call_step(self.step, self.fiber.runs[start], self.step_rng)
            state = self.fiber.state_by_table.get(table)
            if state is None:
                faults: list[Fault] = [
                    replace(violation, start_state=start)
                    for violation in find_constraint_violations(self.fiber, np.array([table]))
                ]
                call_count = self.call_count + len(destinations) + 1
                raise OutsideFiberError(KernelFindings(call_count, faults))
            destinations.append(state)
        return destinations

    def _record_steps(self, starts: IntArray) -> IntArray:
        edges = np.column_stack([starts, self.compute_destinations(starts)])
        self.transitions = self.transitions.add_edges(edges)
        return edges
