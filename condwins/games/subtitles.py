"""Validation that no game lies under a subtitle that may end the regular season."""

import re

import pandas as pd

from condwins.errors import InputError
from condwins.games import patterns
from condwins.games.frames import format_location
from condwins.messages import quote_text
from condwins.tabular import text


def validate_subtitles(rows: pd.DataFrame, games: pd.DataFrame, skipped: pd.Index) -> None:
    """Raise InputError if one of ``games`` is under a subtitle not known to be in season.

    Args:
        rows: Every row, before selection, since a subtitle has no season or type to select by.
        games: The rows that count.
        skipped: The index of the selected rows that are not games.
    """
    is_subtitle = (rows["comment"] != "") | rows.index.isin(skipped)
    if not is_subtitle.any():
        return
    # A section is consecutive subtitles, and the games up to the next subtitle or sheet.
    is_start = is_subtitle & ~is_subtitle.shift(fill_value=False)
    sections = (is_start | (rows["source"] != rows["source"].shift())).cumsum()
    if sections[games.index].nunique() == 1:  # Every game has the same type.
        return
    subtitles = rows[is_subtitle & sections.isin(sections[games.index])]
    teams = {*map(text.normalize_case, {*games["home"].unique(), *games["away"].unique()})}
    team_words = {word for team in teams for word in re.findall(r"\w+", team)}
    for index, row in subtitles.drop_duplicates(["comment", "home", "away"]).iterrows():
        content = row["comment"] or text.normalize_whitespace(f"{row['home']} {row['away']}")
        is_bye = bool({text.normalize_case(row["home"]), text.normalize_case(row["away"])} & teams)
        if not patterns.is_in_season(content, team_words, is_bye):
            raise InputError(
                f"{format_location(subtitles.loc[[index]])}: the games under "
                f"{quote_text(content)} may not be of the regular season. Delete them, or "
                "delete that row to keep them."
            )
