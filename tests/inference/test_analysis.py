import os
import subprocess
import sys
import weakref
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from leagues import REDUCIBLE, RING, parse_season, simulate_games

from condwins import (
    ConvergenceError,
    InputError,
    Season,
    TargetDistribution,
    analyze,
    analyze_seasons,
    load_season,
    read_games,
    sample,
)
from condwins.models.score import ANNIS
from condwins.sampler import TunedKernel
from condwins.sampler.kernel import KernelInfo

COLUMNS = [
    "season",
    "team",
    "name",
    "games",
    "wins",
    "losses",
    "ties",
    "runs_scored",
    "runs_allowed",
    "expected_wins",
    "excess_wins",
    "percentile",
    "sd_wins",
    "mcse",
    "pythagorean_wins",
]


@pytest.mark.slow
@pytest.mark.parametrize("year", [1871, 1875, 1884, 1930, 1994, 2020, 2025])
@pytest.mark.parametrize("model", ["annis", "calibrated"])
def test_analyze_conserves_wins_and_converges(year, model):
    season = load_season(year)
    result = analyze(season, model)
    table, distribution = result.table, result.win_distribution.to_numpy()
    assert list(table) == COLUMNS
    assert table.notna().all(axis=None)
    assert table["expected_wins"].sum() == pytest.approx(season.games.sum(), abs=1e-8)
    assert table["mcse"].max() <= 0.01
    assert result.diagnostics["r_hat"].max() <= 1.01
    np.testing.assert_allclose(distribution.sum(axis=1), 1)
    mean = distribution @ result.win_distribution.columns.to_numpy()
    np.testing.assert_allclose(mean, table["expected_wins"], atol=1e-3)


@pytest.mark.slow
def test_samplers_agree_within_four_standard_errors():
    season = load_season(1962)
    gibbs = analyze(season, "annis", method="gibbs")
    assert gibbs.draws == 5_000

    def compute_max_z_score(model):
        tuned = analyze(season, model).table
        difference = tuned["expected_wins"] - gibbs.table["expected_wins"]
        return (difference.abs() / np.hypot(tuned["mcse"], gibbs.table["mcse"])).max()

    assert compute_max_z_score("annis") < 4
    assert compute_max_z_score(replace(ANNIS, dispersion=0.02)) > 4


def test_small_component_is_enumerated_while_another_is_sampled():
    games = pd.concat(
        [
            simulate_games(10, 20),
            pd.DataFrame([["A", "B", 3, 1]] * 2).set_axis(
                ["home", "away", "home_runs", "away_runs"], axis=1
            ),
        ]
    )
    result = analyze(Season.from_games(games), "annis")
    table = result.table.set_index("team")
    exact = ANNIS.win_distribution(2, 6, 2)
    assert table.loc["A", "expected_wins"] == pytest.approx(exact @ [0, 1, 2])
    assert table.loc["A", "mcse"] == 0 < table.loc["Team 1", "mcse"]
    assert result.win_distribution.loc["A"].iloc[:3].tolist() == pytest.approx(exact)


@pytest.mark.parametrize("enumeration", [True, False])
def test_league_with_one_table_is_exact(enumeration):
    result = analyze(parse_season("AB52 AC13 AD20 AE11"), enumeration=enumeration)
    assert result.table["expected_wins"].tolist() == [2, 0, 1, 0, 0]
    assert result.table["percentile"].tolist() == [1] * 5
    assert (result.method, result.draws) == ("enumeration", 0)
    assert result.table.notna().all(axis=None)


def test_analyze_accepts_underdispersed_scores():
    games = simulate_games(10, 30).assign(home_runs=4, away_runs=[3, 5, 3] * 50)
    result = analyze(Season.from_games(games))
    assert result.model.dispersion == 0
    assert result.table["excess_wins"].sum() == pytest.approx(0, abs=1e-8)


def test_warm_up_leaves_table_far_from_fitted_means():
    outliers = [("A", "C", 400, 1), ("A", "D", 0, 1), ("B", "C", 0, 1), ("B", "D", 400, 1)]
    season = Season.from_games(outliers + [(home, away, 1, 0) for home, away, *_ in outliers])
    runs = sample(season, "annis", draws=500).runs[..., 0]
    assert abs(runs.mean() - 201) < 2


def test_analyze_raises_convergence_error_for_unattainable_mcse():
    with pytest.raises(ConvergenceError, match=r"No estimate for 2004.*larger mcse"):
        analyze(load_season(2004), "annis", mcse=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "x"}, "model must be .annis. or .calibrated., not .x."),
        ({"method": "x"}, "method must be .tuned. or .gibbs. or .saddlepoint., not .x."),
        ({"mcse": 0}, "mcse must be"),
        ({"mcse": float("nan")}, "mcse must be"),
        ({"mcse": 1e-300}, "mcse must be .*1e-300"),
        ({"max_draws": 0}, "max_draws must be at least 1, not 0"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_analyze_rejects_invalid_arguments(options, message):
    with pytest.raises(InputError, match=message):
        analyze(RING, **options)


FINGERPRINT = """
import hashlib, sys, condwins
digest = hashlib.sha256()
for year in 1875, 1962:
    season = condwins.load_season(year)
    result = condwins.analyze(season, seed=int(sys.argv[1]), mcse=0.02)
    digest.update(result.table.to_csv().encode() + result.win_distribution.to_numpy().tobytes())
digest.update(condwins.sample(season, method="gibbs", draws=50, warm_up=0).runs.tobytes())
print(digest.hexdigest())
"""


@pytest.mark.slow
def test_seed_determines_output_on_any_processor_without_cache_directory():
    def compute_fingerprint(seed, **environment):
        command = [sys.executable, "-c", FINGERPRINT, str(seed)]
        return subprocess.check_output(command, env=os.environ | environment)

    generic = {
        "PYTHON_CPU_COUNT": "1",
        "NUMBA_CPU_NAME": "generic",
        "NPY_DISABLE_CPU_FEATURES": " ".join(
            np.show_config("dicts")["SIMD Extensions"].get("found", [])
        ),
        # This locator serves only code typed into IPython, so numba finds nowhere to write.
        "NUMBA_CACHE_LOCATOR_CLASSES": "IPythonCacheLocator",
    }
    assert compute_fingerprint(1) == compute_fingerprint(1, **generic) != compute_fingerprint(2)


def test_analyze_rejects_year_instead_of_season():
    with pytest.raises(InputError, match=r"season must be a Season, not 2004\. Use load_season"):
        analyze(2004)


def test_early_stop_names_attainable_mcse():
    season = load_season(1999)
    with pytest.raises(ConvergenceError) as raised:
        analyze(season, "annis", mcse=0.002, max_draws=20_000)
    assert raised.value.draw_count < 10_000
    attainable = raised.value.attainable_mcse
    assert f"{attainable} is attainable" in str(raised.value)
    assert analyze(season, "annis", mcse=attainable, max_draws=20_000).draws <= 20_000


def test_analyze_raises_convergence_error_for_chains_that_never_move(monkeypatch):
    def advance_chain(self, *, state, log_weights, out):
        out[:] = state.runs
        return KernelInfo(0, len(out))

    monkeypatch.setattr(TunedKernel, "advance_chain", advance_chain)
    with pytest.raises(ConvergenceError, match="stuck"):
        analyze(REDUCIBLE, enumeration=False, max_draws=200_000)


def test_analyze_rejects_league_whose_fitted_means_exceed_limit():
    season = read_games(Path(__file__).with_name("cases") / "fitted-mean.csv")
    with pytest.raises(InputError, match="against one opponent, and the limit is 1,000"):
        analyze(season)


@pytest.mark.slow
def test_analyze_seasons_equals_analyze_in_order():
    seasons = [load_season(year) for year in (1871, 1872, 1873)]
    for season, result in zip(seasons, analyze_seasons(seasons, mcse=0.05), strict=True):
        assert result.table.equals(analyze(season, mcse=0.05).table)


def test_lookups_are_freed_without_garbage_collection():
    target = TargetDistribution(RING)
    values = target.call_with_log_weights(lambda lookup: weakref.ref(lookup.values))
    del target
    assert values() is None
