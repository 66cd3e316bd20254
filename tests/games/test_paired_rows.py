"""A row for the visitor and a row for its host, with no game id."""

import pandas as pd
import pytest

from condwins.errors import InputError
from condwins.games import read_games


@pytest.fixture
def pairs(logs):
    sides = logs[["Date", "Tm", "R"]].assign(Side=["H"] * 7 + ["V"] * 7)
    return sides.iloc[[index + offset for index in range(7) for offset in (7, 0)]].reset_index(
        drop=True
    )


VARIANTS = {
    "visitor first": lambda pairs: pairs,
    "home first": lambda pairs: pairs[::-1],
    "words": lambda pairs: pairs.replace({"V": "Away", "H": "Home"}),
    "neutral site": lambda pairs: pairs.assign(Side=["N", "N", *pairs["Side"][2:]]),
    "date on one row": lambda pairs: pairs.assign(Date=pairs["Date"].where(pairs["Side"] == "V")),
    "no dates": lambda pairs: pairs.drop(columns="Date"),
    "two sources": lambda pairs: [pairs[:6], pairs[6:]],
}


@pytest.mark.parametrize("transform", VARIANTS.values(), ids=VARIANTS)
def test_consecutive_rows_are_one_game(transform, pairs, read_records, expected):
    assert read_records(transform(pairs)) == expected


@pytest.mark.parametrize(
    "transform",
    [
        lambda pairs: pairs.drop(index=5),
        lambda pairs: pairs.drop(index=[3, 4]),
        lambda pairs: pairs.sort_values(["Date", "Tm"]),
        lambda pairs: pairs.sort_values(["Tm", "Date"]),
        lambda pairs: pairs.drop(columns="Side"),
    ],
    ids=["missing row", "different days", "sorted by day", "sorted by team", "no venue"],
)
def test_rows_that_may_not_be_pairs_need_game_id(transform, pairs):
    with pytest.raises(InputError, match="game id"):
        read_games(transform(pairs))


def test_advice_for_paired_rows_names_only_usable_roles(pairs, read_records, expected):
    pairs = pairs.rename(columns={"R": "Final"})
    with pytest.raises(InputError) as caught:
        read_games(pairs)
    assert list(caught.value.arguments["columns"]) == ["runs_scored"]
    pairs = pairs.assign(Side=pairs.index // 2)
    with pytest.raises(InputError) as caught:
        read_games(pairs)
    assert list(caught.value.arguments["columns"]) == ["runs_scored", "id"]
    assert read_records(pairs, columns={"runs_scored": "Final", "id": "Side"}) == expected


def test_advice_for_paired_rows_names_unrecognised_team(pairs, read_records, expected):
    pairs = pairs.rename(columns={"Tm": "Equipo", "R": "Carreras"})
    with pytest.raises(InputError) as caught:
        read_games(pairs)
    assert list(caught.value.arguments["columns"]) == ["team", "runs_scored"]
    assert read_records(pairs, columns={"team": "Equipo", "runs_scored": "Carreras"}) == expected


def test_repeated_pairs_need_duplicates_argument(pairs, read_records, expected):
    games = pd.concat([pairs, pairs[:6]])
    with pytest.raises(InputError) as caught:
        read_games(games)
    assert read_records(games, **caught.value.remedy) == expected
