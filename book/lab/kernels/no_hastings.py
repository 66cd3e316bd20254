"""This kernel proposes only feasible tables. Find its bug."""

from functools import cache
from math import exp

from league import MOVES, compute_log_weight, is_feasible


@cache
def find_neighbours(table):
    return [runs for runs in table + MOVES if is_feasible(runs)]


def step(runs, rng):
    neighbours = find_neighbours(tuple(runs.tolist()))
    if not neighbours:
        return runs
    proposal = neighbours[int(rng.random() * len(neighbours))]
    ratio = exp(compute_log_weight(proposal) - compute_log_weight(runs))
    return proposal if rng.random() < ratio else runs
