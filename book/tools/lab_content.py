"""The lab's leagues and starting points. The first of each is the default."""

import json
from dataclasses import fields
from itertools import product
from typing import NamedTuple

import numpy as np
from lab_assets import SOURCE_DIRECTORY

from condwins import ScheduleGraph, Season, enumerate_tables
from condwins._numerics.arrays import IntArray
from condwins.fiber import Fiber
from condwins.sampler.graph import build_moves
from condwins.teaching.leagues import tiny_games

TEAM_BY_INITIAL = {team[0]: team for team in ("Ants", "Bees", "Cats", "Dogs")}


class League(NamedTuple):
    title: str
    description: str
    season: Season


def parse_season(text: str) -> Season:
    """Parse games written as "AB52", in which the Ants scored 5 runs and the Bees 2."""
    games = [
        (TEAM_BY_INITIAL[home], TEAM_BY_INITIAL[away], int(home_runs), int(away_runs))
        for home, away, home_runs, away_runs in map(tuple, text.split())
    ]
    return Season.from_games(games)


LEAGUES = {
    "chapter-7": League(
        "Uneven schedule (chapter 7)",
        "Four teams play series of different lengths. Every broken kernel fails here.",
        parse_season("AB10 AD43 AC20 AC30 AC10 BC43 BC31 BD10 BD01 BD32"),
    ),
    "chapter-3": League(
        "Tiny league (chapter 3)",
        "Four teams, of which the Ants and the Bees never meet.",
        Season.from_games(tiny_games()),
    ),
    "chapter-6": League(
        "One cycle (chapter 6)",
        "Three teams meet twice each. The schedule is so regular that it hides some bugs.",
        parse_season("AB12 AB78 BC32 BC62 CA10 CA31"),
    ),
    "chapter-6-dogs": League(
        "With the Dogs (chapter 6)",
        "The one-cycle league and a fourth team, as in the exercise on the Gibbs sampler.",
        parse_season("AB12 AB78 BC32 BC62 CA10 CA31 DA23 DA14 DB52"),
    ),
    "tie-trap": League(
        "Split by a tie (chapter 6)",
        "Three teams meet once each. Steps of one run cannot cross the table that needs a tie.",
        parse_season("AB64 BC72 CA45"),
    ),
}

KERNEL_TITLES = {
    "Correct": {
        "metropolis": "Metropolis",
        "barker": "Barker",
        "gibbs": "Gibbs",
        "over-relaxation": "Over-relaxation",
    },
    "To repair": {
        "no-hastings": "Feasible proposals only",
        "wrong-weight": "Textbook weight",
        "rectangles-only": "Rectangles only",
        "accepted-only": "Accepted moves only",
        "sweep-and-repair": "Sweep and repair",
    },
    "Your own": {"blank": "Blank"},
}


def read_kernels() -> dict[str, str]:
    """Return the source of each starting point."""
    return {
        name: (SOURCE_DIRECTORY / f"kernels/{name.replace('-', '_')}.py").read_text("utf-8")
        for titles in KERNEL_TITLES.values()
        for name in titles
    }


def encode_league(league: League) -> dict[str, str]:
    """Return the description of ``league``, and the JSON arguments of ``lab_session.run_lab``."""
    fiber = enumerate_tables(league.season, "annis")
    values = {field.name: getattr(fiber, field.name) for field in fields(Fiber)}
    values["wins_by_state"] = fiber.target.compute_expected_wins(fiber.runs)
    return {
        "description": f"{league.description} The fiber has {len(fiber):,} tables.",
        "fiber": json.dumps(values, default=np.ndarray.tolist, separators=(",", ":")),
        "cycles": json.dumps(find_cycles(league.season).tolist()),
    }


def find_cycles(season: Season) -> IntArray:
    """Return every simple cycle in one orientation, as signs of shape (cycle, cell)."""
    basis = build_moves(ScheduleGraph(season).cycle_basis, season.runs.size)
    # The combinations after the middle one, which is zero, have a positive leading coefficient.
    coefficients = np.array(list(product((-1, 0, 1), repeat=len(basis))))
    moves = coefficients[len(coefficients) // 2 + 1 :] @ basis
    is_used = (moves != 0).astype(int)
    # A move is a simple cycle if its cells do not include all the cells of another move.
    return np.asarray(moves[(is_used @ is_used.T == is_used.sum(axis=1)).sum(axis=1) == 1])
