import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

import condwins
from condwins import retrosheet
from condwins.inference import managers
from condwins.mlb import read_data

YEARS = range(2009, 2012)


@pytest.fixture(scope="module")
def careers():
    return condwins.analyze_managers(YEARS, min_games=1, mcse=0.03).table.set_index("manager")


@pytest.fixture(scope="module")
def stints():
    return condwins.analyze_managers(YEARS, by_season=True, min_games=1, mcse=0.03).table


@pytest.mark.slow
def test_excess_wins_sum_to_zero(careers, stints):
    assert careers["excess_wins"].sum() == pytest.approx(0, abs=1e-6)
    np.testing.assert_allclose(stints.groupby("season")["excess_wins"].sum(), 0, atol=1e-6)


@pytest.mark.slow
def test_career_is_sum_of_stints(careers, stints):
    additive_columns = ["games", "wins", "losses", "runs_scored", "seasons", "expected_wins"]
    totals = stints.groupby("manager")[additive_columns].sum()
    pd.testing.assert_frame_equal(careers[additive_columns].sort_index(), totals)
    for column in "sd_wins", "mcse":
        in_quadrature = stints.groupby("manager")[column].agg(np.linalg.norm)
        np.testing.assert_allclose(careers[column].sort_index(), in_quadrature, atol=1e-9)


@pytest.mark.slow
def test_mid_season_change_gives_two_stints(stints):
    arizona = stints.query("season == 2010 and team == 'ARI'").set_index("name")
    assert arizona[["wins", "losses"]].T.to_dict("list") == {
        "A.J. Hinch": [31, 48],
        "Kirk Gibson": [34, 49],
    }


@pytest.mark.slow
def test_stored_careers_match_game_logs(source_directory):
    logs = sorted((source_directory / "data/retrosheet").glob("gl*.zip"))
    games = pd.concat(map(retrosheet.read_log, logs), ignore_index=True)
    lead, ruling = games["home_runs"] - games["away_runs"], games["ruling"]
    is_void = (ruling == "T") | ((games["protest"] != "") & (games["winning_pitcher"] == ""))
    official = np.select([ruling == "H", ruling == "V", is_void], [1, -1, 0], np.sign(lead))
    results = pd.crosstab(
        np.concatenate([games["home_manager"], games["away_manager"]]),
        np.concatenate([official, -official]),
    )
    stored = read_data("career_results").set_index("manager")
    assert (results.drop(stored.index)[[1, -1]] == 0).all(axis=None)
    results = results.loc[stored.index]
    assert (stored["wins"] + stored["forfeit_wins"]).tolist() == results[1].tolist()
    assert (stored["losses"] + stored["forfeit_losses"]).tolist() == results[-1].tolist()
    assert stored["ties"].tolist() == results[0].tolist()


def test_forfeit_is_counted_separately():
    result = condwins.analyze_managers(1971, mcse=0.1)
    williams = result.table.set_index("name").loc["Ted Williams"]
    assert williams[["wins", "losses", "forfeit_losses"]].tolist() == [63, 95, 1]
    assert any("1 forfeited" in note for note in result.notes)


@pytest.mark.parametrize("wins", [66, 68, 69, 81, 93, 94])
def test_summarize_record_matches_binomial(wins):
    summary = managers.summarize_record(binom.pmf(range(163), 162, 0.5), wins)
    mid_percentile = binom.cdf([wins - 1, wins], 162, 0.5).mean()
    assert summary["percentile"] == pytest.approx(mid_percentile)
    assert summary["excess_per_162"] == pytest.approx(wins - 81)
    assert summary["sd_wins"] == pytest.approx(162**0.5 / 2)
    assert summary["high_per_162"] - summary["low_per_162"] == pytest.approx(25, abs=0.1)
    assert (summary["low_per_162"] < 0 < summary["high_per_162"]) == (
        0.025 < mid_percentile < 0.975
    )


def test_summarize_record_of_one_game_has_median_percentile():
    summary = managers.summarize_record(np.array([0.0, 1.0]), 1)
    assert (summary["excess_wins"], summary["percentile"]) == (0, 0.5)


@pytest.mark.parametrize("year", [1871, 2020])
def test_default_minimum_keeps_main_managers_of_short_season(year):
    result = condwins.analyze_managers(year, mcse=0.1)
    assert len(result.table) == len(condwins.load_season(year).teams)


@pytest.mark.slow
def test_default_minimum_by_season_is_half_a_season(stints):
    result = condwins.analyze_managers(YEARS, by_season=True, mcse=0.1)
    assert set(result.table.query("season == 2010")["manager"]) == set(
        stints.query("season == 2010 and games >= 81")["manager"]
    )


@pytest.mark.slow
def test_min_games_hides_rows_and_adds_note(careers):
    result = condwins.analyze_managers(YEARS, min_games=486, mcse=0.1)
    assert set(result.table["manager"]) == set(careers.query("games >= 486").index)
    assert f"{(careers['games'] < 486).sum()} of {len(careers)}" in result.notes[0]
    assert re.search("2009–2011.*calibrated", repr(result))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["AJ Hinch", "a. j. hínch", "HINCH", "Hinch, A.J.", "hinca001"])
def test_name_ignores_case_accents_and_punctuation(name):
    result = condwins.analyze_managers(2010, name=name, mcse=0.1)
    assert result.table[["name", "games"]].to_numpy().tolist() == [["A.J. Hinch", 79]]


@pytest.mark.slow
def test_name_gives_same_row_as_full_table(careers):
    result = condwins.analyze_managers(YEARS, name="Hinch", mcse=0.03)
    expected = careers.query("name == 'A.J. Hinch'")
    pd.testing.assert_frame_equal(result.table.set_index("manager"), expected)
    assert re.findall(r"\d+", result.title) == ["2009", "2010"]


def test_name_shows_one_game_career_and_analyzes_only_its_season():
    result = condwins.analyze_managers(name="Ted Turner", mcse=0.1)
    assert result.table[["games", "wins"]].to_numpy().tolist() == [[1, 0]]
    assert re.findall(r"\d+", result.title) == ["1977"]


def test_name_shows_every_partial_match():
    table = condwins.analyze_managers(1994, name="Lachemann", mcse=0.1).table
    assert sorted(table["name"]) == ["Marcel Lachemann", "Rene Lachemann"]


def test_progress_ends_at_one():
    fractions = []
    condwins.analyze_managers([1871, 1872], mcse=0.1, progress=fractions.append)
    assert 0.5 in fractions
    assert max(fractions) == fractions[-1] == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"years": [2004, 1870]}, "1870.*1871"),
        ({"years": "2004"}, "^years .*'2004'"),
        ({"years": 2004.0}, "^years .*2004.0"),
        ({"years": [2004, "2005"]}, "years .*'2005'"),
        ({"years": range(10**12)}, r"\b0\b.*1871"),
        ({"years": []}, r"^years .*\[\]"),
        ({"min_games": 0}, "^min_games .*1.*0"),
        ({"min_games": "9"}, "^min_games .*'9'"),
        ({"by_season": "no"}, "^by_season .*'no'"),
        ({"model": "poisson"}, "model.*'poisson'"),
        ({"name": 7}, "^name .*7"),
        ({"name": " . "}, "^name .*' . '"),
        ({"name": "Bruce Bochey"}, "Bruce Bochey.*Bruce Bochy"),
        ({"name": "Bochy", "years": 1950}, "Bochy.*1995–2025"),
    ],
)
def test_analyze_managers_rejects_invalid_argument(options, message):
    with pytest.raises(condwins.InputError, match=message):
        condwins.analyze_managers(**options)
