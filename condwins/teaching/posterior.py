"""The answers to problem 10: the posterior of a normal mean μ and precision φ, on a grid."""

from random import Random

import numpy as np

from condwins._numerics.arrays import FloatArray
from condwins.finite import compute_asymptotic_variance
from condwins.teaching.solution import Solution, compute_tolerance

READING_COUNT, MAX_READING = 6, 4
PRIOR_MEAN, PRIOR_SD, PRIOR_SHAPE, PRIOR_RATE = 1, 0.5, 3, 2
GIVEN_MU, GIVEN_PHI = 1.5, 0.8
GIBBS_BURN_IN, GIBBS_DRAW_COUNT = 100, 20_000
# A sum over an even grid converges exponentially for a smooth density that vanishes at both ends.
MU_GRID = np.linspace(-4, 7, 111)
PHI_GRID = np.exp(np.linspace(-8, 4, 121))


def generate_readings(rng: Random) -> list[float]:
    """Return one student's data."""
    return [round(MAX_READING * rng.random(), 1) for _ in range(READING_COUNT)]


def solve_posterior(readings: list[float]) -> Solution:
    """Return the full conditionals' parameters and the posterior's moments."""
    joint = compute_joint_pmf(readings, PRIOR_SD**2, PRIOR_RATE)
    answers = compute_answers(readings, PRIOR_SD**2, PRIOR_RATE)
    # Each variable of a two-block Gibbs sampler is a Markov chain by itself.
    phi_given_mu = joint / joint.sum(axis=1, keepdims=True)
    mu_given_phi = joint.T / joint.T.sum(axis=1, keepdims=True)
    # By the delta method, a standard deviation s varies as the mean of (μ − mean)² / 2s does.
    sd_terms = (MU_GRID - answers["posterior_mean"]) ** 2 / (2 * answers["sampled_mu_sd"])
    variances = {
        "sampled_mu_sd": compute_asymptotic_variance(phi_given_mu @ mu_given_phi, sd_terms),
        "sampled_sigma": compute_asymptotic_variance(mu_given_phi @ phi_given_mu, PHI_GRID**-0.5),
    }
    tolerances = {
        name: compute_tolerance(variance, GIBBS_DRAW_COUNT) for name, variance in variances.items()
    }
    slips = [
        ("sd_as_variance", compute_answers(readings, PRIOR_SD, PRIOR_RATE)),
        ("rate_as_scale", compute_answers(readings, PRIOR_SD**2, 1 / PRIOR_RATE)),
    ]
    return Solution(answers, tolerances, slips)


def compute_answers(
    readings: list[float], prior_variance: float, prior_rate: float
) -> dict[str, float]:
    """Return the answers for this prior variance of μ and prior rate of φ."""
    precision = 1 / prior_variance + len(readings) * GIVEN_PHI
    joint = compute_joint_pmf(readings, prior_variance, prior_rate)
    mu_pmf = joint.sum(axis=1)
    mean = float(mu_pmf @ MU_GRID)
    return {
        "conditional_mean": (PRIOR_MEAN / prior_variance + GIVEN_PHI * sum(readings)) / precision,
        "conditional_rate": prior_rate + sum((y - GIVEN_MU) ** 2 for y in readings) / 2,
        "posterior_mean": mean,
        "sampled_mu_sd": float(np.sqrt(mu_pmf @ (MU_GRID - mean) ** 2)),
        "sampled_sigma": float(joint.sum(axis=0) @ PHI_GRID**-0.5),
    }


def compute_joint_pmf(
    readings: list[float], prior_variance: float, prior_rate: float
) -> FloatArray:
    """Return the posterior probability of each point of the grid, shape (μ, φ)."""
    mu = MU_GRID[:, None]
    squared_error = sum((y - mu) ** 2 for y in readings)
    # The grid is even in log φ, whose density is φ times that of φ.
    log_density = (
        -((mu - PRIOR_MEAN) ** 2) / (2 * prior_variance)
        + (PRIOR_SHAPE + len(readings) / 2) * np.log(PHI_GRID)
        - PHI_GRID * (prior_rate + squared_error / 2)
    )
    density = np.exp(log_density - log_density.max()).clip(1e-300)
    return np.asarray(density / density.sum())
