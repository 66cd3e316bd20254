"""Markov chains on a finite state space."""

from condwins.finite.graph import compute_period, label_communicating_classes
from condwins.finite.matrices import (
    build_censored_matrix,
    build_jump_matrix,
    build_metropolis_matrix,
    build_transition_matrix,
    compute_asymptotic_variance,
    compute_limit_distribution,
    compute_mixing_time,
    compute_spectral_gap,
    compute_stationary_distribution,
    compute_total_variation,
    is_reversible,
)

__all__ = [
    "build_censored_matrix",
    "build_jump_matrix",
    "build_metropolis_matrix",
    "build_transition_matrix",
    "compute_asymptotic_variance",
    "compute_limit_distribution",
    "compute_mixing_time",
    "compute_period",
    "compute_spectral_gap",
    "compute_stationary_distribution",
    "compute_total_variation",
    "is_reversible",
    "label_communicating_classes",
]
