import pandas as pd
import pytest
from franchises import build_franchises

from condwins import mlb


def test_each_team_season_has_one_franchise_and_each_franchise_one_team():
    team_seasons = mlb.read_data("stints")[["season", "team"]].drop_duplicates()
    matched = team_seasons.merge(mlb.read_data("franchises"))
    matched = matched.query("first_season <= season <= last_season")
    assert len(matched.drop_duplicates(["season", "team"])) == len(matched) == len(team_seasons)
    assert not matched.duplicated(["season", "franchise"]).any()


@pytest.mark.parametrize(
    "codes", [{"PHA", "KC1", "OAK", "ATH"}, {"MON", "WAS"}, {"WS1", "MIN"}, {"WS2", "TEX"}]
)
def test_franchise_spans_relocations(codes):
    assert codes in mlb.read_data("franchises").groupby("franchise")["team"].agg(set).tolist()


def test_stored_franchises_match_rebuild(source_directory):
    rebuilt = build_franchises(source_directory / "data/lahman/teams.csv")
    pd.testing.assert_frame_equal(rebuilt, mlb.read_data("franchises"))


def test_build_franchises_rejects_missing_team(tmp_path):
    teams_csv = tmp_path / "teams.csv"
    teams_csv.write_text("yearID,teamIDretro,franchID\n1884,ALT,ALT\n")
    with pytest.raises(ValueError, match=r"no franchise for \['ANA'"):
        build_franchises(teams_csv)
