"""Classification of each row as a final game, an excluded game, or not a game."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from condwins import retrosheet
from condwins.errors import InputError
from condwins.games import patterns
from condwins.games.frames import format_location, map_unique
from condwins.games.patterns import FINAL, FORFEITED, UNPLAYED, VOID
from condwins.games.selection import build_selection_error
from condwins.messages import format_count, quote_text
from condwins.records.frames import validate_games
from condwins.records.validation import GAME_COLUMNS, GameError
from condwins.tabular import text

SCORE_COLUMNS = GAME_COLUMNS[2:]


def classify_rows(rows: pd.DataFrame, status_heading: str | None, notes: list[str]) -> pd.DataFrame:
    """Return the rows that are games, with ``state``: FINAL, or the reason to exclude the game.

    ``status_heading`` is None if there is no status column, or if the caller selected by it.
    """
    scores = [map_unique(rows[column], text.normalize_case) for column in SCORE_COLUMNS]
    has_digit = map_unique(scores[0] + scores[1], re.compile(r"\d").search).notna()
    # A footer that contains commas can fill both team cells, but not with the names of teams.
    teams = {*rows["home"][has_digit].unique(), *rows["away"][has_digit].unique()}
    is_game = (rows["comment"] == "") & (has_digit | rows[["home", "away"]].isin(teams).any(axis=1))
    if not is_game.all() and has_digit.any():
        first = rows[~is_game].iloc[0]
        content = text.normalize_whitespace(first["comment"] or f"{first['home']} {first['away']}")
        notes.append(
            f"Skipped {format_count((~is_game).sum(), 'row')} with no game, the first at "
            f"{format_location(rows[~is_game])}: {quote_text(content)}."
        )
    statuses = rows.get("status", pd.Series("", rows.index))
    codes = _get_status_codes(set(statuses.unique()))
    states = map_unique(statuses, lambda status: _classify_status(status, codes))
    if "score" in rows:  # As in "W 7-0 (forfeit)".
        score_states = map_unique(rows["score"], lambda cell: _classify_status(cell, {}))
        states = states.mask(score_states.isin([FORFEITED, VOID, UNPLAYED]), score_states)
    blanks = [map_unique(score, patterns.NO_SCORE.fullmatch).notna() for score in scores]
    states = states.mask(blanks[0] & blanks[1] & states.isin([FINAL, ""]), UNPLAYED)
    rows = rows.assign(home_runs=scores[0], away_runs=scores[1], state=states)[is_game]

    scored = rows[rows["state"].isin([FINAL, ""])]
    if status_heading and len(scored):
        counts = scored["status"].value_counts()
        unknown = set(scored["status"][scored["state"] == ""]) - {""}
        if unknown and len(counts) > 1:
            proposal = sorted((set(counts.index) - unknown) | {counts.index[0]})
            problem = "a status is not known to be final or unfinished, and counts only if selected"
            raise build_selection_error(scored, "status", status_heading, proposal, problem)
        for status in unknown | ({""} & set(counts.index) if len(counts) > 1 else set()):
            games = format_count(counts[status], "game")
            notes.append(f"Read as final: {games} with the status {quote_text(status)}.")
    return rows.assign(state=rows["state"].replace("", FINAL))


def _get_status_codes(statuses: set[str]) -> Mapping[str, str]:
    """Return the pattern of each state's short codes, which depend on the column's other values."""
    if "F" in statuses:
        return patterns.STATS_API_CODES
    return patterns.RESULT_CODES if {"w", "l"} <= set(map(str.lower, statuses)) else {}


def _classify_status(status: str, codes: Mapping[str, str]) -> str:
    """Return the state that ``status`` denotes, or "" if it or a final's reason is unknown."""
    status = text.normalize_case(status[:100]).replace("_", " ").removeprefix("status ")
    for state, code in codes.items():
        if re.fullmatch(code, status):
            return state
    for state, word in patterns.STATUS_WORDS.items():
        if match := re.match(rf"({word})\b", status):
            reason = status[match.end() :]
            return state if state != FINAL or patterns.is_final_qualifier(reason) else ""
    return ""


def parse_games(games: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Return ``games`` with integer scores and ``outcome``, or raise for an impossible game."""
    try:
        columns = games[list(GAME_COLUMNS)].replace("", None)
        _, _, home_runs, away_runs = validate_games(columns, "games")
    except GameError as error:
        raise InputError(
            f"{format_location(games, error.row_index)}: {error.reason} "
            "Correct it, or clear both scores to leave the game out."
        ) from None
    games = games.assign(home_runs=home_runs, away_runs=away_runs)
    if (scoreless_count := (home_runs + away_runs == 0).sum()) > len(games) / 10:
        count = format_count(scoreless_count, "row")
        notes.append(f"Read as ties: {count} at 0–0. Clear any that are unplayed.")
    rulings = map_unique(games.get("ruling", pd.Series("", games.index)), text.normalize_case)
    rulings = rulings.mask(rulings.isin(patterns.FALSE_VALUES), "").str.upper()
    is_explicit = rulings.isin(["H", "V", "T"])
    if "winner" in games:  # A gameinfo file names the winner, whatever its forfeit column says.
        has_winners = games["source"].isin(games["source"][games["winner"] != ""].unique())
        winners = [games["winner"] == name for name in (games["home"], games["away"], "")]
        rulings = rulings.mask(has_winners & ~is_explicit, np.select(winners, ["H", "V", "T"], ""))
    outcomes = retrosheet.classify_outcomes(games.assign(ruling=rulings))
    # Any other mark, such as "yes", does not say who won.
    return games.assign(outcome=outcomes.where(rulings.isin(["H", "V", "T", ""]), FORFEITED))
