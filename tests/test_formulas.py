import numpy as np
import pandas as pd
import pytest

from condwins import InputError, formulas

RATIO = np.array([0.8, 1.0, 1.1, 1.3])


def make_standings(win_fraction):
    return pd.DataFrame(
        {"games": 100, "wins": 100 * win_fraction, "runs_scored": 500 * RATIO, "runs_allowed": 500}
    )


def test_james_and_pythagenpat_match_closed_form():
    team = pd.DataFrame({"games": [2, 0], "runs_scored": [20, 0], "runs_allowed": [10, 0]})
    assert formulas.james(team).tolist() == [1.6, 0]
    assert formulas.pythagenpat(team)[0] == pytest.approx(2 / (1 + 0.5 ** (15**0.287)))


def test_horowitz_recovers_known_coefficients():
    odds = 0.2 * RATIO + 0.7 * RATIO**2
    teams = make_standings(odds / (1 + odds))
    assert formulas.horowitz_coefficients(teams) == pytest.approx([0.2, 0.7])
    assert formulas.horowitz(teams).tolist() == pytest.approx(teams["wins"].tolist())


@pytest.mark.parametrize("log_ratio", [False, True])
def test_scully_recovers_known_coefficients(log_ratio):
    teams = make_standings(np.exp(-1.5 + 0.8 * (np.log(RATIO) if log_ratio else RATIO)))
    fitted = formulas.scully(teams, log_ratio=log_ratio)
    assert fitted.tolist() == pytest.approx(teams["wins"].tolist())


def test_horowitz_rejects_unbeaten_team():
    with pytest.raises(InputError, match="regression"):
        formulas.horowitz(make_standings(np.array([0.2, 0.4, 0.6, 1.0])))
