"""This kernel passes through tables that need a tie. Find its bug."""

from math import exp

from league import MOVES, compute_log_weight, is_feasible


def step_with_ties(runs, rng):
    candidate = runs + MOVES[int(rng.random() * len(MOVES))]
    log_weight = compute_log_weight(runs, allow_ties=True)
    candidate_log_weight = compute_log_weight(candidate, allow_ties=True)
    ratio = exp(candidate_log_weight - log_weight)
    return candidate if rng.random() < ratio else runs


def step(runs, rng):
    for _ in range(5):
        runs = step_with_ties(runs, rng)
    while not is_feasible(runs):
        runs = step_with_ties(runs, rng)
    return runs
