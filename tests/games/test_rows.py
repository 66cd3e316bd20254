import re

import pytest

from condwins.errors import InputError
from condwins.games import read_games


@pytest.mark.slow
@pytest.mark.parametrize(
    "footer",
    [
        "Total,,,29,32",
        ",Totals,,29,32",
        ",Total,Total,29,32",
        ",,,29,32",
        "Provided by the league office",
        "Source: the league, its clubs, and their scorers",
    ],
)
def test_footers_are_skipped_with_note(
    footer, league, write_file, read_records, expected, read_notes, read_exclusions
):
    path = write_file(league + footer)
    assert read_records(path) == expected
    assert re.search(r"1 row.*league\.csv, line 9", read_notes(path))
    assert read_exclusions(path) == {}


def test_repeated_header_is_skipped(league, write_file, read_records, expected):
    header, *games = league.splitlines()
    assert read_records(write_file("\n".join([header, *games[:3], header, *games[3:]]))) == expected


def test_reordered_second_header_is_rejected(league, write_file):
    with pytest.raises(InputError, match=r"line 9: .*header"):
        read_games(write_file(league + "Date,Home,Away,Away Score,Home Score\n,Otters,Moles,1,2"))


def test_row_with_extra_cells_is_rejected(write_file):
    with pytest.raises(InputError, match=r"line 3: .*6 cells.*5 headings"):
        read_games(
            write_file("Date,Home,Away,Home Score,Away Score\nMay 1,1,2,5,3\nMay 2, 2024,1,2,5,3")
        )


def test_baseball_reference_export_is_read(
    logs, write_file, read_records, expected, read_exclusions
):
    header = "Gm#,Date,,Tm,,Opp,W/L,R,RA,Inn,W-L,Rank,GB,Win,Loss,Save,Time,D/N"
    paths = []
    for team, log in logs.groupby("Tm"):
        rows = [
            f"1,{g.Date},boxscore,{team},@,{g.Opp},W,{g.R},{g.RA},,1-0" for g in log.itertuples()
        ]
        rows.insert(2, header.replace("Date", "May"))
        if opponent := {"Otters": "Yetis", "Yetis": "Otters"}.get(team):
            rows.append(
                f'9,2024-05-01,preview,{team},,{opponent},7:05 pm,"Game Preview, and Matchups"'
            )
        credit = "--- When using SR data, please cite us and provide a link and/or a mention."
        paths.append(write_file("\n".join([credit, "", header, *rows]), f"{team}.csv"))
    assert read_records(*paths) == expected
    assert read_exclusions(paths) == {"unplayed": 1}
    assert read_games(paths).label == "Moles.csv and 3 more"
