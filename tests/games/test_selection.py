import re
from datetime import date

import pandas as pd
import pytest

from condwins.errors import InputError
from condwins.games import read_games

FORMATS = [
    "%Y-%m-%d",
    "%Y%m%d",
    "%m/%d/%Y",
    "%d.%m.%y",
    "%a, %B %d, %Y",
    "%d-%b-%y",
    "%Y-%m-%dT19:05Z",
]


def assign_dates(frame, start, days_apart, pattern="%Y-%m-%d"):
    days = pd.date_range(start, periods=len(frame), freq=f"{days_apart}D")
    return frame.assign(Date=days.strftime(pattern))


@pytest.mark.parametrize("pattern", FORMATS)
def test_winter_league_is_one_season(pattern, frame, read_records, expected):
    winter = assign_dates(frame, "2023-11-10", 15, pattern)
    assert read_records(winter.assign(Year=[2023] * 4 + [2024] * 3)) == expected


@pytest.mark.slow
@pytest.mark.parametrize("pattern", FORMATS)
def test_dates_separate_two_seasons(pattern, frame, read_records, expected):
    both = pd.concat(
        [
            assign_dates(frame, "2023-09-01", 4, pattern),
            assign_dates(frame, "2024-04-01", 4, pattern),
        ]
    )
    with pytest.raises(InputError, match="row 7:") as caught:
        read_games(both)
    assert caught.value.remedy == {"where": {"season": ["2023"]}}
    assert read_records(both, where={"season": 2024}) == expected


@pytest.mark.parametrize("pattern", ["%d/%m/%Y", "%m/%d/%Y"])
def test_ambiguous_dates_use_shortest_range(pattern, frame, read_records):
    games = assign_dates(frame, "2024-06-01", 1, pattern)
    assert read_records(games, through="2024-06-04") == read_records(frame[:4])


def test_two_seasons_in_one_year_are_labelled_by_month(frame, read_records, expected):
    both = pd.concat([assign_dates(frame, "2024-02-01", 1), assign_dates(frame, "2024-10-01", 1)])
    assert read_records(both, where={"season": "2024-10"}) == expected


def test_continuous_dates_split_by_calendar_year(frame):
    with pytest.raises(InputError, match="row 4:") as caught:
        read_games(assign_dates(frame, "2023-03-01", 90))
    assert caught.value.remedy == {"where": {"season": ["2023"]}}


def test_conflicting_weekdays_are_rejected(logs):
    days = pd.to_datetime(logs["Date"])
    years = [days, days + pd.DateOffset(years=1)]
    with pytest.raises(InputError, match=r"DataFrame 2, row 0: .*weekday"):
        read_games([logs.assign(Date=year.dt.strftime("%A, %b %d")) for year in years])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("column", "regular", "other"),
    [
        ("Season", "2024", "2023"),
        ("playoff", "", "w"),
        ("is_postseason", "False", "True"),
        ("game_type", "R", "W"),
        ("season_type", "REG", "WC"),
        ("Stage", "Week 1", "Semi-final"),
        ("Stage", "RS", "PO"),
        ("Phase", "1", "2"),
        ("Round", "Jornada 3", "SF"),
        ("Type", "", "P"),
        ("Type", "Temporada", "Serie del Rey"),
        ("gameTypeCode", "2", "3"),
        ("seriesDescription", "Regular Season", "World Series"),
    ],
)
def test_mixed_seasons_or_types_are_rejected(column, regular, other, frame, read_records, expected):
    frame = frame.assign(Round=1)
    mixed = pd.concat([frame.assign(**{column: regular}), frame[:1].assign(**{column: other})])
    with pytest.raises(InputError, match="row 7:") as caught:
        read_games(mixed)
    assert caught.value.remedy == {"where": {column: [regular]}}
    assert read_records(mixed, where={column: regular}) == expected
    assert read_games(mixed, where={column: [regular, other]}).games.sum() == 8


def test_in_season_types_are_accepted(frame, read_records, expected):
    kinds = frame.assign(Round=range(7), game_type=["Division"] * 3 + ["Interleague"] * 4)
    scheduled = pd.DataFrame({"Home": ["Otters"], "Away": "Moles", "Round": "Final"})
    assert read_records(pd.concat([kinds, scheduled])) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("heading", "pattern"),
    [("Fecha", "%d/%m/%Y"), ("날짜", "%Y년 %m월 %d일"), ("Jour", "%Y%m%d"), ("Año", "%Y")],
)
def test_date_column_is_detected_by_values(heading, pattern, frame):
    both = pd.concat([assign_dates(frame, f"{year}-04-11", 4, pattern) for year in (2023, 2024)])
    with pytest.raises(InputError, match="row 7:") as caught:
        read_games(both.rename(columns={"Date": heading}))
    assert list(caught.value.remedy["where"].values()) == [["2023"]]


def test_attendance_is_not_a_date(frame, read_notes):
    frame = frame.drop(columns="Date").assign(Crowd=range(31_000, 45_000, 2_000))
    assert "Crowd" not in read_notes(frame)


@pytest.mark.parametrize("is_day_first", [True, False])
def test_dates_transposed_by_spreadsheet_are_corrected(is_day_first, frame, read_notes):
    frame["Date"] = [
        day.replace(month=day.day, day=day.month)
        if day.day <= 12
        else day.strftime("%d/%m/%Y" if is_day_first else "%m/%d/%Y")
        for day in pd.date_range("2024-05-01", periods=7, freq="5D")
    ]
    assert re.search("day.*month", read_notes(frame))
    assert read_games(frame, through="2024-05-16").games.sum() == 4


def test_blank_type_beside_regular_is_regular(frame, read_records, expected):
    assert read_records(frame.assign(game_type=["R", "R"] + [""] * 5)) == expected
    with pytest.raises(InputError) as caught:
        read_games(frame.assign(game_type=["R", "W"] + [""] * 5))
    assert caught.value.remedy == {"where": {"game_type": ["", "R"]}}


def test_gameinfo_tiebreaker_is_regular(frame):
    frame.columns = ["date", "hometeam", "visteam", "hruns", "vruns"]
    with pytest.raises(InputError) as caught:
        read_games(frame.assign(gametype=["regular"] * 5 + ["playoff", "lcs"]))
    assert caught.value.remedy == {"where": {"gametype": ["playoff", "regular"]}}


def test_remedy_resolves_successive_errors(frame):
    seasons = [assign_dates(frame, f"{year}-04-01", 1) for year in (2023, 2024)]
    games = pd.concat(seasons).assign(game_type=list("RRRRRRW") * 2)
    with pytest.raises(InputError, match="row 7:") as caught:
        read_games(games)
    assert caught.value.remedy == {"where": {"season": ["2023"], "game_type": ["R"]}}


def test_remedy_is_withheld_if_it_does_not_read_the_source(frame):
    frame.loc[0, "Home Score"] = -1
    with pytest.raises(InputError, match=r"row 6: .*row 0: .*-1") as caught:
        read_games(frame.assign(game_type=list("RRRRRRW")))
    assert caught.value.remedy is None


@pytest.mark.slow
@pytest.mark.parametrize("through", ["2024-04-02", date(2024, 4, 2), pd.Timestamp("2024-04-02")])
def test_through_keeps_games_up_to_date(through, frame, logs, read_records, read_notes):
    yearless = logs.assign(Date=pd.to_datetime(logs["Date"]).dt.strftime("%A, %b %d"))
    for source in frame, logs, yearless:
        assert read_records(source, through=through) == read_records(frame[:4])
    assert re.search("4 of 7.*2024-04-02", read_notes(frame, through=through))


def test_through_requires_dates_and_games(frame):
    with pytest.raises(InputError, match="row 0:") as caught:
        read_games(frame.drop(columns="Date"), through="2024-04-02")
    assert caught.value.arguments == {"through": None}
    with pytest.raises(InputError, match="through 2023-07-01"):
        read_games(frame, through="2023-07-01")


@pytest.mark.parametrize(
    "arguments",
    [
        {"through": "07/08/2024"},
        {"through": 2024},
        {"encoding": "klingon"},
        {"encoding": "hex"},
        {"encoding": 949},
        {"duplicates": "remove"},
        {"where": "season=2024"},
        {"columns": ["home"]},
    ],
)
def test_invalid_argument_is_named_with_its_value(arguments, frame):
    ((parameter, value),) = arguments.items()
    with pytest.raises(InputError, match=f"^{parameter} .*{re.escape(repr(value))}"):
        read_games(frame, **arguments)
