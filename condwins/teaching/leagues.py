"""Invented leagues that are small enough to enumerate."""

from collections.abc import Iterable
from itertools import combinations
from random import Random

import pandas as pd

from condwins.records.validation import GAME_COLUMNS

TEAM_NAMES = (
    *("Badgers", "Bison", "Cranes", "Eels", "Elks", "Ferrets", "Finches", "Foxes"),
    *("Geckos", "Hares", "Herons", "Larks", "Llamas", "Moles", "Moths", "Newts"),
    *("Otters", "Owls", "Puffins", "Seals", "Toads", "Voles", "Wasps", "Yaks"),
)
# Unequal lengths keep g**a from cancelling in the weight, and the single game makes tied tables
# infeasible, so that a sampler which mishandles either has a different stationary distribution.
# In the order of `combinations`, so the two teams that never meet play four games each.
SERIES_LENGTHS = (1, 3, 2, 2, 3)
MAX_SCORE = 4
# Few leagues outside these ranges are suitable for homework, and testing one is costly.
SINGLE_GAME_RUNS, TOTAL_RUNS = range(5, 7), range(36, 48)


def tiny_games() -> pd.DataFrame:
    """Return the games of the league of chapters 2 and 3. The Ants and the Bees never meet."""
    games = [
        ("Ants", "Crabs", 4, 0),
        ("Crabs", "Ants", 2, 1),
        ("Ants", "Crabs", 0, 1),
        ("Ants", "Ducks", 3, 1),
        ("Ducks", "Ants", 0, 3),
        ("Ants", "Ducks", 1, 2),
        ("Bees", "Crabs", 2, 1),
        ("Crabs", "Bees", 2, 3),
        ("Bees", "Ducks", 2, 1),
        ("Ducks", "Bees", 2, 1),
        ("Bees", "Ducks", 0, 1),
        ("Crabs", "Ducks", 2, 1),
        ("Ducks", "Crabs", 1, 0),
    ]
    return pd.DataFrame(games, columns=GAME_COLUMNS)


def shuffle_items[T](items: Iterable[T], rng: Random) -> list[T]:
    """Return ``items`` in random order, using only ``random()``, which is stable across Pythons."""
    return sorted(items, key=lambda _: rng.random())


def generate_games(rng: Random) -> pd.DataFrame:
    """Return the games of four teams. One pair never meets; the others play ``SERIES_LENGTHS``."""
    _, *pairs = combinations(shuffle_items(TEAM_NAMES, rng)[:4], 2)
    meetings = [pair for pair, n in zip(pairs, SERIES_LENGTHS, strict=True) for _ in range(n)]
    while True:
        scores = [shuffle_items(range(MAX_SCORE + 1), rng)[:2] for _ in meetings]
        if sum(scores[0]) in SINGLE_GAME_RUNS and sum(map(sum, scores)) in TOTAL_RUNS:
            break
    games = [
        (*shuffle_items(pair, rng), *score) for pair, score in zip(meetings, scores, strict=True)
    ]
    return pd.DataFrame(games, columns=GAME_COLUMNS)
