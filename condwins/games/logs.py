"""Teams' logs: joining the two sides of each game into one row."""

import numpy as np
import pandas as pd

from condwins.errors import InputError
from condwins.games import patterns
from condwins.games.frames import format_location, map_unique
from condwins.games.scorelines import (
    SCORELINE,
    add_keys,
    format_dropped_note,
    format_duplicate,
    format_game,
    match_sides,
    validate_ids,
)
from condwins.messages import format_count, format_quoted_list, truncate_text
from condwins.records.validation import WHOLE_LEAGUE
from condwins.tabular.errors import Arguments, ReadError
from condwins.tabular.text import normalize_case


def add_pair_ids(rows: pd.DataFrame) -> pd.DataFrame:
    """Give one ``id`` to each two consecutive rows that ``venue`` marks as visitor and host."""
    sides = rows[rows["comment"] == ""]
    ids = pd.Series(np.arange(len(sides)) // 2, sides.index)
    venues = map_unique(sides["venue"], lambda cell: patterns.VENUES.get(normalize_case(cell), "?"))
    orders = venues.groupby(ids).transform("sum")
    # Rows that were sorted could form false pairs, but not always in the same order.
    modal_order = max("awayhome", "homeaway", key=lambda order: (orders == order).sum())
    is_pair = orders.isin([modal_order, "neutralneutral"])
    is_pair &= sides["source"].groupby(ids).transform("nunique") == 1
    if "date" in sides:
        dates = map_unique(sides["date"], normalize_case).replace("", None).groupby(ids)
        is_pair &= dates.transform("nunique") <= 1
        rows = rows.assign(date=dates.transform("first"))
    if not is_pair.all():
        raise InputError(
            f"{format_location(sides[~is_pair])}: this row and the next are not the visitor and "
            "the home team of one game, on one date. Correct them, or add a game id, in a column "
            '"Game ID".'
        )
    return rows.assign(id=ids.astype(str)).fillna("")


def join_sides(rows: pd.DataFrame, has_opponents: bool) -> pd.DataFrame:
    """Take each row's opponent and runs allowed from the other team's row with the same id."""
    sides = rows.drop_duplicates(["id", "home", "home_runs"])
    groups = sides.groupby("id")["home"]
    is_pair = (groups.transform("size") == 2) & (groups.transform("nunique") == 2)
    if len(invalid := sides[~is_pair | (sides["id"] == "")]):
        raise InputError(
            f'{format_location(invalid)}: the game id "{truncate_text(invalid["id"].iloc[0])}" '
            "needs one row for each of two teams, since no heading names the runs allowed. "
            'Correct its rows, or add a column "Runs Allowed".'
        )
    others = rows[["id", "home"]].reset_index().merge(sides, on="id", suffixes=("_own", ""))
    others = others[others["home_own"] != others["home"]].set_index("index")
    return rows.assign(
        away_runs=others["home_runs"], away=rows["away"] if has_opponents else others["home"]
    )


def pair_logs(
    rows: pd.DataFrame,
    label: str,
    other_layout: Arguments,
    duplicates: str | None,
    notes: list[str],
) -> pd.DataFrame:
    """Return one row for each game, from rows that each give one team's side of it.

    ``other_layout`` is the argument that would read each row as a separate game. ``duplicates``
    applies to a game that one log repeats and the other does not.
    """
    teams, opponents = set(rows["home"].unique()), set(rows["away"].unique())
    if len(teams) == 1:
        team = format_quoted_list(teams)
        raise InputError(f"{label} is the log of one team, {team}. {WHOLE_LEAGUE}")
    if not teams & opponents:
        raise InputError(
            f"{label}: no team ({format_quoted_list(sorted(teams), 3)}) is ever an opponent "
            f"({format_quoted_list(sorted(opponents), 3)}). Spell names alike in both columns, and "
            'give every team\'s log. A list of games needs the headings "Home" and "Away".'
        )
    sides = add_keys(rows)
    validate_ids(sides)
    is_paired, is_later = match_sides(sides, ["key", *SCORELINE])
    has_opponent_log, unpaired = sides["away"].isin(teams), sides[~is_paired]
    # If most rows have no mirror image, each game is listed once, and rows on different days are
    # different games. Otherwise any two unpaired rows of one pair of teams are a conflict.
    is_listed_once = match_sides(sides, SCORELINE)[0][has_opponent_log].mean() <= 0.5
    scope = ["key", "first", "second"] if is_listed_once else ["first", "second"]
    if locations := format_duplicate(unpaired, scope, ["is_swapped"]):
        problem = f"The two sides of a game disagree: {locations} differ in score, date or id."
        # Logs that all put the home team's runs first have no mirror images either.
        is_unreversed = match_sides(sides, ["key", "first", "second", "home_runs", "away_runs"])[0]
        is_game_list = is_listed_once and is_paired.mean() < 0.1 and is_unreversed.mean() < 0.5
        advice = "Correct one of them."
        if "score" in rows:
            advice += " A score needs W or L, or the team's own runs first."
        raise ReadError(problem, advice, {}, [other_layout] if is_game_list else [])

    # A game that the opponent's log lists under another name would count twice. In a list of
    # distinct games a few such matches are coincidences, and without dates many are.
    unmatched = sides[has_opponent_log & ~is_paired]
    keys = pd.MultiIndex.from_frame(unmatched[["key", "away", "away_runs", "home_runs"]])
    mirror_keys = pd.MultiIndex.from_frame(unpaired[["key", "home", "home_runs", "away_runs"]])
    if (is_renamed := keys.isin(mirror_keys)).any() and (
        not is_listed_once or (is_renamed.mean() > 0.5 and unmatched["key"].iloc[0])
    ):
        one, other = unmatched[is_renamed], unpaired[mirror_keys.isin(keys[is_renamed][:1])]
        names = format_quoted_list([one["home"].iloc[0], other["away"].iloc[0]])
        raise InputError(
            f"{format_game(one)} and {format_game(other)} appear to be one game with two names "
            f"for a team: {names}. Spell each team one way."
        )
    has_paired_copy = is_paired.groupby([sides[key] for key in ("key", *SCORELINE)]).transform(
        "any"
    )
    copies = sides[~is_paired & has_paired_copy]
    if len(copies) and duplicates is None:
        raise InputError(
            f"{format_game(copies)} is in this team's log more often than in its opponent's. "
            "Delete the duplicate, or add the missing side."
        )
    if len(copies) and duplicates == "drop":
        notes.append(format_dropped_note(copies))
        unmatched = unmatched.drop(copies.index, errors="ignore")
        sides = sides.drop(copies.index)
        is_later = is_later.drop(copies.index)
    if is_later.any():
        notes.append(f"Counted once: {format_count(is_later.sum(), 'game')} given from both sides.")
        if len(unmatched):
            games = f"{format_count(len(unmatched), 'game')}, the first at {format_game(unmatched)}"
            notes.append(f"Counted, though missing from the opponent's log: {games}.")
    else:
        notes.append("No game is given from both sides, so each row is a different game.")
    if opponents - teams:
        notes.append(
            f"No log of their own: {format_quoted_list(sorted(opponents - teams))}. Their games "
            "against one another are missing, which can change every team's result. Add their logs."
        )
    return sides[~is_later]
