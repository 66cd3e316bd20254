"""Seeded random leagues of the kinds on which the saddlepoint expansion is least accurate.

`python tests/random_leagues.py` rewrites their expected wins in REFERENCE_PATH, by enumeration or
by long chains. It takes about a quarter of an hour.
"""

import json
from pathlib import Path

import numpy as np

from condwins import ConvergenceError, Season, analyze

REFERENCE_PATH = Path(__file__).parent / "inference/cases/random_leagues.json"
REFERENCE_MCSE = 0.004
KINDS = (
    "ordinary",
    "few_games",
    "low_scores",
    "high_scores",
    "no_runs",
    "two_conferences",
    "series",
    "unequal_teams",
)
MODELS = ("calibrated", "calibrated", "annis")
SEEDS = range(5000, 5480)  # The bound was chosen on other leagues.


def get_kind(seed):
    return KINDS[seed % len(KINDS)]


def get_model(seed):
    return MODELS[seed % len(MODELS)]


def simulate_league(seed):
    """Return a season of the kind that ``seed`` selects."""
    rng = np.random.default_rng(seed)
    kind = get_kind(seed)
    pairs = _simulate_schedule(rng, kind)
    mean_range = {"low_scores": (0.4, 2), "high_scores": (9, 15)}.get(kind, (2.5, 8))
    strength_sd = 0.55 if kind == "unequal_teams" else 0.2
    attack, defence = rng.normal(0, strength_sd, (2, pairs.max() + 1))
    means = rng.uniform(*mean_range) * np.exp(attack[pairs] + defence[pairs[:, ::-1]])
    shape = rng.choice([2, 4, 50])
    runs = rng.negative_binomial(shape, shape / (shape + means))
    tied_games = np.flatnonzero(runs[:, 0] == runs[:, 1])
    runs[tied_games, rng.integers(2, size=len(tied_games))] += 1
    if kind == "no_runs":
        is_scoreless = pairs == pairs[0, 0]
        runs = np.where(is_scoreless, 0, np.maximum(runs, is_scoreless[:, ::-1]))
    names = np.char.add("T", pairs.astype(str))
    return Season.from_games(zip(*names.T, *runs.T, strict=True), f"league {seed}")


def _simulate_schedule(rng, kind):
    team_count = rng.integers(4, 15)
    games_per_team = (
        rng.uniform(2, 6) if kind in ("few_games", "series") else 3 * 10 ** rng.random()
    )
    game_count = int(team_count * games_per_team / 2)
    pairs = _draw_pairs(rng, team_count, game_count)
    if kind == "series":
        return pairs.repeat(rng.integers(1, 8, len(pairs)), axis=0)
    if kind == "two_conferences":
        other_pairs = team_count + _draw_pairs(rng, team_count, game_count)
        joining_pairs = rng.integers(team_count, size=(rng.integers(1, 5), 2))
        joining_pairs[:, 1] += team_count
        return np.vstack([pairs, other_pairs, joining_pairs])
    return pairs


def _draw_pairs(rng, team_count, game_count):
    """In half of the leagues, some teams play far more games than others."""
    frequencies = rng.dirichlet(np.full(team_count, rng.choice([1.5, 50])))
    return np.array(
        [rng.choice(team_count, 2, replace=False, p=frequencies) for _ in range(game_count)]
    )


def compute_reference(seed):
    """Return a league's runs, which identify it, and its expected wins if the chains converge."""
    season = simulate_league(seed)
    reference = {"seed": seed, "runs": int(season.runs.sum())}
    try:
        result = analyze(season, get_model(seed), mcse=REFERENCE_MCSE, max_draws=2**19)
    except ConvergenceError:
        return reference
    expected_wins = result.table["expected_wins"].round(4).tolist()
    return reference | {"method": result.method, "expected_wins": expected_wins}


if __name__ == "__main__":
    lines = [json.dumps(compute_reference(seed)) for seed in SEEDS]
    REFERENCE_PATH.write_text("[\n" + ",\n".join(lines) + "\n]\n")
