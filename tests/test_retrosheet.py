import re
from importlib.resources import files

import pandas as pd
import pytest

from condwins import InputError, retrosheet


@pytest.mark.slow
def test_build_data_reproduces_shipped_bytes(source_directory, tmp_path):
    retrosheet.build_data(source_directory / "data/retrosheet", tmp_path)
    built = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert len(built) == 5
    shipped = files("condwins.data")
    assert [
        name for name, content in built.items() if content != (shipped / name).read_bytes()
    ] == []


@pytest.mark.parametrize(
    ("home", "away", "ruling", "outcome"),
    [
        (5, 2, "", "decided"),
        (2, 2, "", "tied"),
        (7, 4, "T", "tied"),
        (4, 0, "H", "decided"),
        (7, 5, "V", "forfeited"),
        (0, 0, "H", "forfeited"),
    ],
)
def test_classify_outcomes_by_score_and_ruling(home, away, ruling, outcome):
    game = pd.DataFrame({"home_runs": [home], "away_runs": [away], "ruling": [ruling]})
    assert retrosheet.classify_outcomes(game).item() == outcome


@pytest.mark.parametrize(
    ("protest", "winning_pitcher", "outcome"),
    [("Y", "", "tied"), ("V", "", "tied"), ("X", "curtj001", "decided"), ("", "", "decided")],
)
def test_classify_outcomes_of_protested_game(protest, winning_pitcher, outcome):
    game = pd.DataFrame({"home_runs": [5], "away_runs": [10], "ruling": [""]})
    game = game.assign(protest=protest, winning_pitcher=winning_pitcher)
    assert retrosheet.classify_outcomes(game).item() == outcome


def test_build_data_rejects_directory_without_logs(tmp_path):
    with pytest.raises(InputError, match=re.escape(str(tmp_path))):
        retrosheet.build_data(tmp_path, tmp_path)
