import pytest

from condwins.names import match_names

TEAMS = {"SEA": "Pilots", "sea": "Sea Lions", "TEX": "Texas", "TT": "Texas Tech", "A": "Águilas"}


@pytest.mark.parametrize(
    ("query", "by_words", "expected"),
    [
        ("SEA", False, ["SEA"]),
        ("Sea", False, ["sea"]),  # Two codes match, but only one name.
        (" tex ", False, ["TEX"]),
        ("TEXAS", False, ["TEX"]),
        ("exa", False, ["TEX", "TT"]),
        ("aguilas", False, []),
        ("aguilas", True, ["A"]),
        ("Tech, Texas", False, []),
        ("Tech, Texas", True, ["TT"]),
        ("Tech Lions", True, []),
    ],
)
def test_match_names_applies_rules_in_order(query, by_words, expected):
    codes = list(TEAMS)
    indices = match_names(query, codes, list(TEAMS.values()), by_words=by_words)
    assert [codes[index] for index in indices] == expected
