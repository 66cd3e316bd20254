"""Over-relaxation: reflect the table about the mean of a cycle."""

from math import exp

from league import CYCLES, MEANS, compute_log_weight

# If each cell were Gaussian with variance equal to its mean, the mean
# along cycle k would be at the shift OFFSETS[k] - SLOPES[k] @ runs.
SLOPES = CYCLES / MEANS / (CYCLES**2 / MEANS).sum(axis=1, keepdims=True)
OFFSETS = (SLOPES @ MEANS).tolist()


def step(runs, rng):
    index = int(rng.random() * len(CYCLES))
    mean_shift = OFFSETS[index] - float(SLOPES[index].dot(runs))
    # For each value of the noise, reflecting twice restores the table,
    # so the proposal is symmetric. The noise makes it irreducible.
    noise = 4 * rng.random() - 2
    proposal = runs + round(2 * mean_shift + noise) * CYCLES[index]
    log_ratio = compute_log_weight(proposal) - compute_log_weight(runs)
    return proposal if rng.random() < exp(log_ratio) else runs
