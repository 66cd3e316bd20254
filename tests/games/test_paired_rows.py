"""A row for the visitor and a row for its host, with no game id."""

import pandas as pd
import pytest

from condwins.errors import InputError
from condwins.games import read_games


@pytest.fixture
def paired_rows(logs):
    sides = logs[["Date", "Tm", "R"]].assign(Side=["H"] * 7 + ["V"] * 7)
    return sides.iloc[[index + offset for index in range(7) for offset in (7, 0)]].reset_index(
        drop=True
    )


VARIANTS = {
    "visitor first": lambda paired_rows: paired_rows,
    "home first": lambda paired_rows: paired_rows[::-1],
    "words": lambda paired_rows: paired_rows.replace({"V": "Away", "H": "Home"}),
    "neutral site": lambda paired_rows: paired_rows.assign(
        Side=["N", "N", *paired_rows["Side"][2:]]
    ),
    "date on one row": lambda paired_rows: paired_rows.assign(
        Date=paired_rows["Date"].where(paired_rows["Side"] == "V")
    ),
    "no dates": lambda paired_rows: paired_rows.drop(columns="Date"),
    "two sources": lambda paired_rows: [paired_rows[:6], paired_rows[6:]],
}


@pytest.mark.slow
@pytest.mark.parametrize("transform", VARIANTS.values(), ids=VARIANTS)
def test_consecutive_rows_are_one_game(transform, paired_rows, read_records, expected):
    assert read_records(transform(paired_rows)) == expected


@pytest.mark.parametrize(
    "transform",
    [
        lambda paired_rows: paired_rows.drop(index=5),
        lambda paired_rows: paired_rows.drop(index=[3, 4]),
        lambda paired_rows: paired_rows.sort_values(["Date", "Tm"]),
        lambda paired_rows: paired_rows.sort_values(["Tm", "Date"]),
        lambda paired_rows: paired_rows.drop(columns="Side"),
    ],
    ids=["missing row", "different days", "sorted by day", "sorted by team", "no venue"],
)
def test_ambiguous_pairs_need_game_id(transform, paired_rows):
    with pytest.raises(InputError, match="game id"):
        read_games(transform(paired_rows))


def test_advice_for_paired_rows_names_only_usable_roles(paired_rows, read_records, expected):
    paired_rows = paired_rows.rename(columns={"R": "Final"})
    with pytest.raises(InputError) as caught:
        read_games(paired_rows)
    assert list(caught.value.arguments["columns"]) == ["runs_scored"]
    paired_rows = paired_rows.assign(Side=paired_rows.index // 2)
    with pytest.raises(InputError) as caught:
        read_games(paired_rows)
    assert list(caught.value.arguments["columns"]) == ["runs_scored", "id"]
    assert read_records(paired_rows, columns={"runs_scored": "Final", "id": "Side"}) == expected


def test_advice_for_paired_rows_names_unrecognised_team(paired_rows, read_records, expected):
    paired_rows = paired_rows.rename(columns={"Tm": "Equipo", "R": "Carreras"})
    with pytest.raises(InputError) as caught:
        read_games(paired_rows)
    assert list(caught.value.arguments["columns"]) == ["team", "runs_scored"]
    assert (
        read_records(paired_rows, columns={"team": "Equipo", "runs_scored": "Carreras"}) == expected
    )


@pytest.mark.slow
def test_repeated_pairs_need_duplicates_argument(paired_rows, read_records, expected):
    games = pd.concat([paired_rows, paired_rows[:6]])
    with pytest.raises(InputError) as caught:
        read_games(games)
    assert read_records(games, **caught.value.remedy) == expected
