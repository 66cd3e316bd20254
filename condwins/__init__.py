"""How many games should a team have won, given every team's runs and the schedule?"""

lazy from condwins.checks.interface import check_kernel, check_sampler
lazy from condwins.checks.result import SamplerCheck
lazy from condwins.errors import ConvergenceError, InputError
lazy from condwins.games import read_games
lazy from condwins.inference.analysis import analyze, analyze_seasons
lazy from condwins.inference.draws import Draws, sample
lazy from condwins.inference.enumeration import Enumeration, enumerate_tables
lazy from condwins.inference.managers import Managers, analyze_managers
lazy from condwins.inference.result import Result
lazy from condwins.mlb import load_season
lazy from condwins.models.score import ScoreModel, score_model
lazy from condwins.models.target import TargetDistribution
lazy from condwins.sampler.diagnostics import BatchMeans, compute_rank_r_hat, compute_split_r_hat
lazy from condwins.sampler.gibbs import GibbsKernel, compute_full_conditional
lazy from condwins.sampler.graph import ScheduleGraph
lazy from condwins.season import Season

__all__ = [
    "BatchMeans",
    "ConvergenceError",
    "Draws",
    "Enumeration",
    "GibbsKernel",
    "InputError",
    "Managers",
    "Result",
    "SamplerCheck",
    "ScheduleGraph",
    "ScoreModel",
    "Season",
    "TargetDistribution",
    "analyze",
    "analyze_managers",
    "analyze_seasons",
    "check_kernel",
    "check_sampler",
    "compute_full_conditional",
    "compute_rank_r_hat",
    "compute_split_r_hat",
    "enumerate_tables",
    "load_season",
    "read_games",
    "sample",
    "score_model",
]
