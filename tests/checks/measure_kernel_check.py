"""Count check_kernel's verdicts: PYTHONPATH=tests python tests/checks/measure_kernel_check.py"""

from collections import Counter, defaultdict

import numpy as np
from kernels import BUGS, CORRECT_KERNELS, examine_matrix, fill_diagonal, generate_kernels

from condwins.finite import label_communicating_classes

LEAGUE_COUNT = 400
MAX_STATE_COUNT = 600
MAX_ROUNDING_BIAS = 1e-6
BIAS_LIMITS = (0.02, 0.1, 1)


def generate_matrices(kernels, rng):
    """Yield the family and the transition matrix of each kernel on one league."""
    for name in CORRECT_KERNELS:
        yield "standard", kernels.build_matrix(name)
    for name in BUGS:
        yield "chapter 7", kernels.build_matrix(name)
    yield "lazy", fill_diagonal(10 ** rng.uniform(-6, -1) * kernels.build_matrix("gibbs"))
    for weight_factor in 1, rng.uniform(1.05, 1.5), 2:
        tables = kernels.fiber.runs
        values = tables @ rng.normal(size=tables.shape[1])
        is_inside = kernels.select_half(values if rng.random() < 0.5 else rng.permutation(values))
        crossing_rate = 10 ** rng.uniform(-3, -0.5)
        yield "bottleneck", kernels.build_bottleneck(is_inside, crossing_rate, weight_factor)
    is_slow = np.arange(kernels.state_count) == rng.integers(kernels.state_count)
    for rate in 0, 10 ** rng.uniform(-5, -1):
        yield "absorbing", kernels.build_blocked(is_slow, ~is_slow, rate)


def classify_matrix(matrix, bias):
    """Return whether the kernel is correct, or else a range for its bias."""
    if bias < MAX_ROUNDING_BIAS and not label_communicating_classes(matrix).any():
        return "correct"
    return f"bias up to {BIAS_LIMITS[np.searchsorted(BIAS_LIMITS[:-1], bias)]}"


def measure_verdicts():
    """Print the verdicts for each family and size of bias, and how many bounds were too low."""
    rng = np.random.default_rng(1)
    counts = defaultdict(Counter)
    for kernels in generate_kernels(LEAGUE_COUNT, MAX_STATE_COUNT, seed=2):
        for family, matrix in generate_matrices(kernels, rng):
            bias = kernels.compute_bias(matrix)
            findings = examine_matrix(kernels.fiber, matrix, seed=rng.integers(2**32))
            row = counts[classify_matrix(matrix, bias), family]
            row[findings.verdict] += 1
            row["no move observed"] += findings.likely_bug == "never_moves"
            if findings.verdict == "passed":
                row["bound too low"] += int(findings.distance_bound < bias)
    for key, row in sorted(counts.items()):
        print(*key, dict(sorted(row.items())), sep=", ")


if __name__ == "__main__":
    measure_verdicts()
