"""The fields of a row of Retrosheet's game logs."""

FIELD_COUNT = 161
# Zero-based indices among those fields.
FIELDS = {
    "date": 0,
    "away": 3,
    "home": 6,
    "away_runs": 9,
    "home_runs": 10,
    "ruling": 14,
    "protest": 15,
    "away_manager": 89,
    "away_manager_name": 90,
    "home_manager": 91,
    "home_manager_name": 92,
    "winning_pitcher": 93,
}
