"""Score models: the weight of a pair's run totals, and its wins given those totals."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from condwins._numerics.arrays import FloatArray
from condwins.errors import (
    InputError,
    validate_choice,
    validate_integer,
    validate_number,
    validate_type,
)
from condwins.feasibility import is_feasible
from condwins.models.dispersion import CLOSE_BONUS, estimate_dispersion
from condwins.season import Season
lazy from condwins.models.lookup import SeriesLookups, build_win_lookup


@dataclass(frozen=True)
class ScoreModel:
    """One game's score (u, v) has weight f(u) f(v), times a bonus if it is close, and 0 if tied.

    f is a negative binomial pmf, times θᵘ for a scorer's attack and an opponent's defence. Over a
    season each team's θ is raised to its total runs, which are the same in every table. So teams'
    strengths cancel, and the model needs only a shape parameter.

    Attributes:
        name: The model's name in titles.
        dispersion: 1/r, where a score's variance is mean + mean²/r. Zero gives the Poisson.
        close_bonus: The factor on the weight of a game won by one run.
        weigh_ties: Whether the exclusion of ties and ``close_bonus`` also affect the weight of a
            pair's totals. In the paper they do not: the totals are Poisson.
    """

    name: str
    dispersion: float = 0.0
    close_bonus: float = 1.0
    weigh_ties: bool = True

    def __post_init__(self) -> None:
        validate_type("name", self.name, str)
        validate_number("dispersion", self.dispersion, 0, 1e3)
        validate_number("close_bonus", self.close_bonus, 1e-3, 1e3)

    def log_weight(self, games: ArrayLike, scored: ArrayLike, allowed: ArrayLike) -> FloatArray:
        """Return log w(g, a, b), the log weight of a pair's totals, or −inf if they are infeasible.

        Args:
            games: g, the number of games in the pair. The three arguments broadcast.
            scored: a, the runs of one team in those games.
            allowed: b, the runs of the other team.
        """
        games, scored, allowed = np.broadcast_arrays(games, scored, allowed)
        for name, values in {"games": games, "scored": scored, "allowed": allowed}.items():
            validate_integer(name, values.min(), 1 if name == "games" else None)
        lookups = SeriesLookups(self, games)
        log_weights = lookups.log_weights.ensure_capacity(max(scored.max(), allowed.max(), 0))
        values = log_weights[lookups.get_length_index(games), scored.clip(0), allowed.clip(0)]
        return np.where(is_feasible(games, scored, allowed), values, -np.inf)

    def win_distribution(self, games: int, scored: int, allowed: int) -> FloatArray:
        """Return P(k wins) for k = 0 … ``games``, given one pair's totals.

        Args:
            games: The number of games in the pair.
            scored: The runs of the team whose wins are counted.
            allowed: The runs of its opponent.
        """
        validate_integer("games", games, 1)
        validate_integer("scored", scored, 0)
        validate_integer("allowed", allowed, 0)
        if not is_feasible(games, scored, allowed):
            raise InputError(f"games={games} cannot total {scored}–{allowed} without a tie.")
        return np.array(build_win_lookup(self, *np.array([[games], [scored], [allowed]])).pmfs[0])


ANNIS = ScoreModel("annis", weigh_ties=False)


def score_model(model: str | ScoreModel, season: Season) -> ScoreModel:
    """Return the score model with this name, with its parameters for this season.

    Args:
        model: ``"annis"``, the paper's Poisson model, or ``"calibrated"``, whose dispersion is
            estimated from the season. A :class:`ScoreModel` is returned unchanged.
        season: The season that the model is for.
    """
    validate_type("season", season, Season, "Use load_season(year) or read_games(path).")
    if isinstance(model, ScoreModel):
        return model
    validate_choice("model", model, ["annis", "calibrated"])
    if model == "annis":
        return ANNIS
    return ScoreModel("calibrated", estimate_dispersion(season), CLOSE_BONUS)
