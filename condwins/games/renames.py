"""Detection, from the schedule, of a team that has two names."""

import math
from itertools import product

import numpy as np
import pandas as pd

from condwins.games import dates
from condwins.games.frames import map_unique
from condwins.messages import format_list, format_quoted_list, quote_text

# A fraction of the median game count. describe_team_names reports a name below it.
MIN_NAME_FRACTION = 0.125


def describe_renames(games: pd.DataFrame, is_log: bool) -> list[str]:
    """Return a note on each name whose games end before those of another begin.

    The two names must share a schedule, and have too many games for that order to be a coincidence.
    """
    progress = _compute_progress(games, is_log)
    if progress.empty:
        return []
    sides = pd.concat(
        pd.DataFrame({"team": games[side], "opponent": games[other], "progress": progress})
        for side, other in (("home", "away"), ("away", "home"))
    )
    teams = sides.groupby("team")["progress"].agg(["min", "max", "count"])
    first, last, game_counts = teams.to_numpy().T
    median_count = np.median(game_counts.repeat(game_counts.astype(int)))
    fractions = game_counts / median_count
    is_frequent = fractions >= MIN_NAME_FRACTION

    # Rows index the earlier name, and columns the later. Each name's games must
    # amount to a third of the interval in which the other name has none.
    is_candidate = (last[:, None] < first) & is_frequent[:, None] & is_frequent
    is_candidate &= (3 * fractions[:, None] >= first) & (3 * fractions >= 1 - last[:, None])
    if not is_candidate.any():
        return []
    pairs = []
    opponents = {team: set(column) for team, column in sides.groupby("team")["opponent"]}
    for old, new in np.argwhere(is_candidate):
        # Only one of these orders of the two names' games has all of the old name's first.
        order_count = math.comb(int(game_counts[old] + game_counts[new]), int(game_counts[old]))
        names = teams.index[[old, new]]
        earlier, later = (opponents[name] for name in names)
        has_common_opponents = 4 * len(earlier & later) >= min(len(earlier), len(later))
        # In a single round robin no opponent is common, but the two sets of opponents have met.
        is_round_robin = all(later - {team} <= opponents[team] for team in earlier)
        if (has_common_opponents or is_round_robin) and order_count >= math.perm(len(teams), 2):
            pairs.append(" and then ".join(map(quote_text, names)))
    note = (
        f"One name's games end before another's begin: {format_list(pairs)}. They were read "
        "as different teams. If a team was renamed, give it one name."
    )
    return [note] if pairs else []


def describe_venues(games: pd.DataFrame) -> list[str]:
    """Return a note if one name is only ever at home, and another that it never meets only away."""
    home, away = games["home"], games["away"]
    hosts = set(home[home.duplicated()].unique()) - set(away.unique())
    visitors = set(away[away.duplicated()].unique()) - set(home.unique())
    met_pairs = set(zip(home[home.isin(hosts)], away[home.isin(hosts)], strict=True))
    # Where "home" is merely the name that sorts first, the columns do not give the venue.
    if met_pairs.issuperset(product(hosts, visitors)) or (home < away).all():
        return []
    return [
        f"Only ever at home: {format_quoted_list(sorted(hosts))}. Only ever away: "
        f"{format_quoted_list(sorted(visitors))}. One team may have two names."
    ]


def _compute_progress(games: pd.DataFrame, is_log: bool) -> pd.Series:
    """Return the fraction of the season at which each game was played, where that is known."""
    days = map_unique(games["day"], dates.get_sort_key)
    if (days != "").any():
        return days[days != ""].rank(pct=True)
    # Without dates, use the order of the rows, unless they are grouped by team.
    is_grouped = any(
        (games[side] == games[side].shift()).mean() > 0.75 for side in ("home", "away")
    )
    positions = pd.Series(range(len(games)), games.index)
    return positions[:0] if is_log or is_grouped else positions.rank(pct=True)
