"""Validation of a DataFrame of games."""

import numpy as np
import pandas as pd

from condwins._numerics.arrays import BoolArray, IntArray
from condwins.errors import InputError
from condwins.records.validation import GAME_COLUMNS, MAX_PAIR_RUNS, GameError


def validate_games(
    frame: pd.DataFrame, label: int | str
) -> tuple[pd.Series, pd.Series, IntArray, IntArray]:
    """Return the names and integer scores in ``frame``, or raise GameError for an invalid row."""
    if any(list(frame.columns).count(column) != 1 for column in GAME_COLUMNS):
        raise InputError(
            f"{label} needs one column each of {', '.join(GAME_COLUMNS)} "
            f"(found: {', '.join(map(str, frame.columns))})."
        )

    def reject_rows(is_invalid: BoolArray, column: str, template: str) -> None:
        if is_invalid.any():
            index = int(is_invalid.argmax())
            value = frame[column].iloc[index]
            reason = template.format(value)
            error = GameError(
                f"{label}, {frame.index.name or 'row'} {frame.index[index]}: {reason}"
            )
            error.row_index, error.column, error.value, error.reason = index, column, value, reason
            raise error

    home, away = frame["home"].astype("str"), frame["away"].astype("str")
    blank_names = [name for name in {*home.unique(), *away.unique()} if not str(name).strip()]
    for column, names in ("home", home), ("away", away):
        reject_rows(
            names.isna().to_numpy() | np.isin(names, blank_names), column, "a team has no name."
        )
    reject_rows(
        home.to_numpy() == away.to_numpy(),
        "home",
        '"{}" is on both sides, and a team cannot play itself.',
    )

    scores: list[IntArray] = []
    over_limit = f"the score {{}} is past the limit of {MAX_PAIR_RUNS} runs against one opponent."
    for column in "home_runs", "away_runs":
        runs = pd.to_numeric(frame[column], errors="coerce").to_numpy(float, na_value=np.nan)
        reject_rows(frame[column].isna().to_numpy(), column, "a score is missing.")
        reject_rows(np.isnan(runs), column, 'the score "{}" is not a number.')
        reject_rows(runs < 0, column, "the score {} is negative.")
        reject_rows(runs > MAX_PAIR_RUNS, column, over_limit)
        reject_rows(runs % 1 != 0, column, "the score {} is not an integer.")
        scores.append(np.asarray(runs, dtype=np.int64))
    return home.reset_index(drop=True), away.reset_index(drop=True), scores[0], scores[1]
