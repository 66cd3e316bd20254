"""Leagues for tests and benchmarks, and a brute-force computation of a pair's weights."""

from collections import Counter
from itertools import product
from math import factorial, prod

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from condwins import Season
from condwins.records.validation import GAME_COLUMNS


def parse_season(text):
    """Return a season from games written like "AB52": A scored 5 and B scored 2."""
    return Season.from_games(
        [(game[0], game[1], int(game[2]), int(game[3])) for game in text.split()]
    )


def simulate_games(team_count, round_count, series_length=1, seed=0):
    """Return games of teams paired at random in each round, with baseball's dispersion."""
    rng = np.random.default_rng(seed)
    pairs = np.concatenate([rng.permutation(team_count).reshape(-1, 2) for _ in range(round_count)])
    pairs = pairs.repeat(series_length, axis=0)
    attack, defence = rng.normal(0, 0.15, (2, team_count))
    mean = 4.5 * np.exp(attack[pairs] + defence[pairs[:, ::-1]])
    runs = rng.negative_binomial(4, 4 / (4 + mean))
    tied_games = np.flatnonzero(runs[:, 0] == runs[:, 1])
    runs[tied_games, rng.integers(2, size=len(tied_games))] += 1
    names = np.char.add("Team ", pairs.astype(str))
    return pd.DataFrame(dict(zip(GAME_COLUMNS, [*names.T, *runs.T], strict=True)))


@st.composite
def draw_small_league(draw, max_runs=4):
    """Draw three to five teams with a sparse schedule and few runs, where barriers are common."""
    teams = "ABCDE"[: draw(st.integers(3, 5))]
    sides = st.lists(st.sampled_from(teams), min_size=2, max_size=2, unique=True)
    score = st.lists(st.integers(0, max_runs), min_size=2, max_size=2, unique=True)
    games = draw(st.lists(st.tuples(sides, score), min_size=5, max_size=9))
    return Season.from_games([(*pair, *runs) for pair, runs in games])


def enumerate_splits(total, game_count):
    """Return every split of ``total`` runs among ``game_count`` games."""
    return [split for split in product(range(total + 1), repeat=game_count) if sum(split) == total]


def compute_pair_weights(model, games, scored, allowed):
    """Return the weight of each number of wins in a pair, by enumerating every game's score."""

    def compute_score_weight(runs):
        return prod(1 + model.dispersion * k for k in range(runs)) / factorial(runs)

    weights = Counter()
    for team_runs, opponent_runs in product(
        enumerate_splits(scored, games), enumerate_splits(allowed, games)
    ):
        scores = list(zip(team_runs, opponent_runs, strict=True))
        weights[sum(u > v for u, v in scores)] += prod(
            compute_score_weight(u)
            * compute_score_weight(v)
            * (u != v)
            * model.close_bonus ** (abs(u - v) == 1)
            for u, v in scores
        )
    return np.array([weights[wins] for wins in range(games + 1)], dtype=float)


ORDINARY = parse_season("AB52 BA31 AC20 CA43 AD12 BC34 CB20 BD51 DB13 CD02 DC41")
RING = parse_season("AB52 BA41 BC61 CB32 CA54 AC20")
# Each team plays each other once, and only tables with a tie lie between its possible tables.
REDUCIBLE = parse_season("AB10 AC02 BC10 CD20 DA12 BD03")
