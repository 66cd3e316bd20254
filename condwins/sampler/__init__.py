"""Enumeration and Markov chain sampling of the tables with a season's margins."""

lazy from condwins.models.target import TargetDistribution
lazy from condwins.sampler.gibbs import GibbsKernel
lazy from condwins.sampler.graph import ScheduleGraph
lazy from condwins.sampler.irreducibility import validate_irreducibility
lazy from condwins.sampler.kernel import Kernel
lazy from condwins.sampler.tuned.kernel import TunedKernel, retune_kernel

__all__ = ["METHODS", "TunedKernel", "create_kernel", "retune_kernel"]

METHODS = ("tuned", "gibbs")


def create_kernel(method: str, graph: ScheduleGraph, target: TargetDistribution) -> Kernel:
    """Return the kernel named ``method``, one of ``METHODS``, if it is valid for this schedule."""
    if method == "tuned":
        return TunedKernel(graph, target.model)
    validate_irreducibility(graph, target)
    return GibbsKernel(graph.cycle_basis)
