import pytest

from condwins.errors import InputError
from condwins.games import read_games


def insert_row(league, row, index=5):
    lines = league.splitlines()
    return "\n".join([*lines[:index], row, *lines[index:]])


@pytest.mark.parametrize(
    "subtitle",
    [
        "Playoffs",
        "Playoff Round 1,,,,",
        ",Knockout,Stage,,",
        "*** Semi-finals ***",
        "Division Series",
        "Round of 16",
        "Cup",
        "2024-04-13,Otters,,Exhibition,",
        "Liguilla",
        "プレーオフ",
        "Playoffs\nRound 1\nApril 13",
    ],
)
def test_games_under_unknown_subtitle_are_rejected(subtitle, league, write_file):
    with pytest.raises(InputError, match=r"line 6: .*regular season"):
        read_games(write_file(insert_row(league, subtitle)))


@pytest.mark.slow
@pytest.mark.parametrize(
    "subtitle",
    [
        "Week 3",
        "Round 2",
        "April",
        '"Saturday, April 13th 2024"',
        "Second half",
        "Make-up games",
        "Gameweek 4",
        "Page 2 of 3",
        "East Division",
        "Regular season (continued)",
        "All-Star break",
        "Otters schedule",
        "Bye: Yetis",
        "2024-04-12,Yetis,,,",
        "April total,,,17,19",
        "-----",
    ],
)
def test_in_season_subtitle_is_skipped(subtitle, league, write_file, read_records, expected):
    assert read_records(write_file(insert_row(league, subtitle))) == expected


def test_subtitle_above_no_played_game_is_skipped(league, write_file, read_records, expected):
    assert read_records(write_file(f"{league}Playoffs\n2024-04-20,Otters,Moles,,\n")) == expected


def test_title_above_every_game_is_skipped(league, write_file, read_records, expected):
    assert read_records(write_file(insert_row(league, "Riverside softball", 1))) == expected


def test_subtitle_above_header_applies_to_first_section(league, write_file):
    assert read_games(write_file(f"Preseason\n{league}")).games.sum() == 7
    with pytest.raises(InputError, match=r'line 1: .*"Preseason"'):
        read_games(write_file(f"Preseason\n{insert_row(league, 'Regular season')}"))


def test_subtitle_applies_to_selected_games(league, write_file):
    path = write_file(insert_row(league, "Playoffs"))
    with pytest.raises(InputError, match=r'line 6: .*"Playoffs"'):
        read_games(path, where={"season": 2024})
    assert read_games(path, through="2024-04-02").games.sum() == 4
