"""Division of a score in one column, such as ``5-3`` or ``L 2-6``, between the two sides."""

import re
from typing import NamedTuple

import pandas as pd

from condwins.errors import InputError
from condwins.games import patterns
from condwins.games.frames import format_location, map_unique
from condwins.messages import quote_text
from condwins.tabular import text
from condwins.tabular.errors import ReadError

# With fewer games, one side may have won every game.
MIN_ORDERED_GAME_COUNT = 5
GAMES_PER_EXCEPTION = 15
CONVERTED_SCORE = re.compile(
    r"\d+[-/.]\d+[-/.]\d+.*|\d\d?[-/. ]+[a-z]{3,4}\.?|[a-z]{3}[- ]\d+|\d{5}|0\.\d+|.*\d:\d\d:\d\d"
)


class Score(NamedTuple):
    """Two numbers in their written order, and ``"w"``, ``"l"``, ``"t"`` or ``""``."""

    first: int
    second: int
    letter: str


def split_scores(games: pd.DataFrame, is_log: bool, notes: list[str]) -> pd.DataFrame:
    """Return ``games`` with ``home_runs`` and ``away_runs`` taken from ``score``, where it is set.

    A letter or a winner's name decides which side has the higher number. Otherwise the first number
    belongs to ``first_side``. In a log, the row's own team is ``home``.
    """
    rows = games[games["first_side"] != ""]
    if rows.empty:
        return games
    scores = _parse_scores(rows)
    is_order_stated = (rows.filter(["home_away_score", "away_home_score"]) != "").any(axis=1)
    first_teams = rows["home"].where(rows["first_side"] == "home", rows["away"])
    subjects = first_teams if is_log else first_teams.where(is_order_stated, _find_subjects(rows))
    winners = _find_winners(rows, scores["letter"], subjects)
    if "decision" in rows and not is_log:  # A Winner column may have Home or Away for a name.
        sides = map_unique(rows["decision"], text.normalize_case).map(patterns.VENUES)
        winners = winners.mask((winners == "") & sides.isin(["home", "away"]), sides)
    lead = scores["first"] - scores["second"]
    if len(conflicts := rows[(winners != "") & ((winners == "tie") != (lead == 0))]):
        raise InputError(f"{_format_score(conflicts)} disagrees with the result. Correct it.")

    is_assumed = (winners == "") & (lead != 0) & ~is_order_stated
    if is_assumed.any():
        assumed = rows[is_assumed]
        _validate_order(assumed, lead[is_assumed], is_log)
        team = quote_text(first_teams[is_assumed].iloc[0])
        notes.append(
            f"Read each score in the order of the teams: at {format_location(assumed)}, "
            f"{team} scored {scores['first'][is_assumed].iloc[0]}."
        )
    is_home_first = (rows["first_side"] == "home").where(
        winners == "", (winners == "home") == (lead > 0)
    )
    games = games.astype({"home_runs": object, "away_runs": object})
    games.loc[rows.index, "home_runs"] = scores["first"].where(is_home_first, scores["second"])
    games.loc[rows.index, "away_runs"] = scores["second"].where(is_home_first, scores["first"])
    return games


def _format_score(rows: pd.DataFrame) -> str:
    return f"{format_location(rows)}: the score {quote_text(rows['score'].iloc[0])}"


def _parse_scores(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the fields of ``Score`` for each row, or raise InputError."""
    cells = map_unique(rows["score"], text.normalize_case)
    has_colons = cells.str.contains(":").mean() > 0.5
    scores = {cell: _parse_score(cell, has_colons) for cell in cells.unique()}
    if invalid := [cell for cell, score in scores.items() if score is None]:
        if CONVERTED_SCORE.fullmatch(invalid[0]) or patterns.TIME.fullmatch(invalid[0]):
            problem = (
                "is a date or a time. If a spreadsheet converted it, format the column as text and "
                "enter the scores again. If the game is unplayed, clear it."
            )
        else:
            problem = "is not written like 5-3 or W 5-3. Correct it, or clear it to omit the game."
        raise InputError(f"{_format_score(rows[cells == invalid[0]])} {problem}")
    return pd.DataFrame([scores[cell] for cell in cells], rows.index)


def _parse_score(cell: str, has_colons: bool) -> Score | None:
    """Return the score in ``cell``, or None if it has none, or a remark that may change it."""
    if not (match := patterns.SCORELINE.fullmatch(cell)):
        return None
    prefix, first, second, suffix = match.groups()
    if patterns.TIME.fullmatch(cell) and not (has_colons and 10 <= int(second) < 30):
        return None
    remark = f"{prefix} {suffix}"
    if not patterns.is_final_qualifier(patterns.DECISION.sub(" ", remark, count=1)):
        return None
    return Score(int(first), int(second), _find_letter(remark))


def _find_letter(remark: str) -> str:
    match = patterns.DECISION.search(remark)
    return match[0][0].replace("d", "t") if match else ""


def _find_winners(rows: pd.DataFrame, letters: pd.Series, subjects: pd.Series) -> pd.Series:
    """Return ``"home"``, ``"away"`` or ``"tie"`` for each row, or ``""`` if it does not say.

    ``subjects`` has the team that each of ``letters`` refers to.
    """
    decisions = map_unique(rows.get("decision", rows["first_side"]), text.normalize_case)
    is_letter = map_unique(decisions, patterns.DECISION_CELL.fullmatch).notna()
    letters = letters.mask((letters == "") & is_letter, map_unique(decisions, _find_letter))
    winners = pd.Series("", rows.index).mask(letters == "t", "tie")
    for side, other_side in ("home", "away"), ("away", "home"):
        winners[(letters == "w") & (subjects == rows[side])] = side
        winners[(letters == "l") & (subjects == rows[other_side])] = side
        if "decision" in rows:
            winners[decisions == map_unique(rows[side], text.normalize_case)] = side
    if len(unresolved := rows[(winners == "") & (letters != "")]):
        raise ReadError(
            f"{_format_score(unresolved)} has a W or L, but not the team that it refers to.",
            'Name that team in a column "Team", or add {} if it is always the home team.',
            {"columns": {"home_away_score": "COLUMN"}},
        )
    return winners


def _find_subjects(rows: pd.DataFrame) -> pd.Series:
    """Return the team that a letter refers to: ``team``, or the one in a sheet's every game."""
    if "team" in rows:
        return rows["team"]
    subjects = pd.Series("", rows.index)
    for _, games in rows.groupby("source"):
        counts = pd.concat([games["home"], games["away"]]).value_counts()
        if (counts == len(games)).sum() == 1:
            subjects[games.index] = str(counts.index[0])
    return subjects


def _validate_order(rows: pd.DataFrame, lead: pd.Series, is_log: bool) -> None:
    """Raise InputError if the scores are sorted by size, so that they do not say who won."""
    exception_count = min((lead > 0).sum(), (lead < 0).sum())
    if len(rows) >= MIN_ORDERED_GAME_COUNT and exception_count <= len(rows) // GAMES_PER_EXCEPTION:
        remedy = "Put W or L before each" if is_log else 'Name each winner in a column "Winner"'
        raise InputError(
            f"{_format_score(rows)} does not say who won, because {len(rows) - exception_count:,} "
            f"of {len(rows):,} scores have the higher number in the same position. {remedy}, or "
            "give each side's runs a column."
        )
