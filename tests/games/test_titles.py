"""Logs whose team is only in the name of the sheet or file."""

import pandas as pd
import pytest

from condwins.errors import InputError
from condwins.games import read_games

SUMMARY = pd.DataFrame({"Team": ["Otters", "Moles"], "W": 2, "L": 2, "R": 14, "RA": [14, 17]})


def split_logs(logs, template="{}"):
    return {template.format(team): log.drop(columns="Tm") for team, log in logs.groupby("Tm")}


def write_workbook(path, frames):
    with pd.ExcelWriter(path) as writer:
        for title, frame in frames.items():
            frame.to_excel(writer, sheet_name=title[:31], index=False)
    return path


def write_files(directory, frames):
    for name, frame in frames.items():
        (directory / name).parent.mkdir(exist_ok=True)
        frame.to_csv(directory / name, index=False)
    return [directory / name for name in frames]


def test_workbook_skips_summary_sheet(logs, tmp_path, read_records, expected):
    frames = {"Standings": SUMMARY, **split_logs(logs, "{} 2024")}
    assert read_records(write_workbook(tmp_path / "league.xlsx", frames)) == expected


@pytest.mark.parametrize("template", ["{}.csv", "2024_{}-schedule.csv", "{}/games.csv"])
def test_file_name_gives_team(template, logs, tmp_path, read_records, expected):
    frames = {
        name.lower().replace("á", "a"): log for name, log in split_logs(logs, template).items()
    }
    assert read_records(write_files(tmp_path, frames)) == expected


def test_directory_expands_to_its_files(logs, tmp_path, read_records, expected):
    paths = write_files(tmp_path, {"standings.csv": SUMMARY, **split_logs(logs, "{}.csv")})
    (tmp_path / "~$Otters.xlsx").write_bytes(b"\x01\x00")
    assert read_records(tmp_path) == expected
    with pytest.raises(InputError, match=r"^standings\.csv"):
        read_games(paths)


def test_title_matches_longest_or_truncated_name(logs, tmp_path, read_records, expected):
    names = {
        "Otters": "Texas",
        "Moles": "Texas Tech",
        "Águilas": "St.Paul",
        "Yetis": "The Yetis of the Northern Mountain Range",
    }
    path = write_workbook(tmp_path / "league.xlsx", split_logs(logs.replace(names)))
    assert read_records(path) == {names.get(team, team): row for team, row in expected.items()}


def test_titled_logs_skip_totals_and_unplayed_games(
    logs, tmp_path, read_records, expected, read_exclusions
):
    sides = logs.assign(
        Opp="@ " + logs["Opp"], Result=logs["R"].astype(str) + "-" + logs["RA"].astype(str)
    )
    frames = split_logs(sides.drop(columns=["R", "RA"]), "{}.csv")
    frames["Otters.csv"].loc[20] = "2024-05-01", "Moles", ""
    frames["Otters.csv"].loc[21] = "", "Total", "14-14"
    paths = write_files(tmp_path, frames)
    assert read_records(paths) == expected
    assert read_exclusions(paths) == {"unplayed": 1}


@pytest.mark.parametrize("title", ["Sheet1", "Otters playoffs"])
def test_unknown_or_playoff_sheet_is_rejected(title, logs, tmp_path):
    frames = split_logs(logs)
    frames[title] = frames["Otters"][:1].assign(Date="2024-05-01")
    with pytest.raises(InputError, match=rf"^league\.xlsx \({title}\)"):
        read_games(write_workbook(tmp_path / "league.xlsx", frames))


def test_unrecognised_team_heading_gives_usable_arguments(logs, read_records, expected):
    logs = logs.rename(columns={"Tm": "Equipo"})
    with pytest.raises(InputError) as caught:
        read_games(logs)
    assert caught.value.arguments == {"columns": {"team": "COLUMN"}}
    assert read_records(logs, columns={"team": "Equipo"}) == expected


def test_advice_for_titled_logs_omits_team(logs, tmp_path, read_records, expected):
    write_files(tmp_path, split_logs(logs.rename(columns={"R": "Us", "RA": "Them"}), "{}.csv"))
    with pytest.raises(InputError) as caught:
        read_games(tmp_path)
    assert list(caught.value.arguments["columns"]) == ["runs_scored", "runs_allowed"]
    assert read_records(tmp_path, columns={"runs_scored": "Us", "runs_allowed": "Them"}) == expected
