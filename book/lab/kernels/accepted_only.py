"""This kernel retries until a proposal is accepted. Find its bug."""

from math import exp

from league import MOVES, compute_log_weight


def step(runs, rng):
    log_weight = compute_log_weight(runs)
    for _ in range(1000):
        proposal = runs + MOVES[int(rng.random() * len(MOVES))]
        if rng.random() < exp(compute_log_weight(proposal) - log_weight):
            return proposal
    return runs
