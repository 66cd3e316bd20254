"""Detection of input that ``read_games`` reads with stages that need pandas.

Each function raises unless those stages would leave the games as they are. In doubt, it raises.
"""

import re
import shlex
from collections.abc import Sequence

from condwins.games import patterns, repeats
from condwins.games.dates import find_weekday
from condwins.games.header import Header
from condwins.messages import format_quoted_list, quote_text
from condwins.records.validation import GAME_COLUMNS
from condwins.tabular.text import extract_alphanumeric, normalize_case

from league_files import UnsupportedError

# The fields of parse_body and of GameDate, and the row's ``location`` for messages.
type Row = dict[str, str]


def validate_layout(header: Header, name: str) -> None:
    """Raise UnsupportedError unless each row is a game, with a column for each side's runs."""
    headings = header.headings
    if header.is_log or "team" in headings:
        raise UnsupportedError(f"{name} has teams' logs, with a row for each side of a game.")
    if header.layout != GAME_COLUMNS:
        heading = quote_text(headings[header.layout[-1]])
        raise UnsupportedError(f"{name} has both sides' runs in one column, {heading}.")
    if "winner" in headings:
        heading = quote_text(headings["winner"])
        raise UnsupportedError(f"{name} has a column {heading}, which may overrule the scores.")


def validate_single_season(games: Sequence[Row], header: Header) -> None:
    """Raise UnsupportedError if the seasons, years or dates of ``games`` show several seasons."""
    headings = header.headings | {"dated_season": "season"}
    for role in "season", "year", "dated_season":
        seasons = sorted({game.get(role, "") for game in games} - {""})
        if len(seasons) > 1:
            problem = f"Several seasons are mixed: {format_quoted_list(seasons)}."
            selection = shlex.quote(f"{headings[role] or 'season'}={seasons[-1]}")
            raise UnsupportedError(problem, f"--where {selection}")
    weekday_by_day: dict[str, str] = {}
    for game in games:
        weekday = find_weekday(game.get("date", ""))
        if weekday and weekday != weekday_by_day.setdefault(game["day"], weekday):
            raise UnsupportedError(
                f"{game['location']}: {quote_text(game['date'])} has another weekday elsewhere, "
                "so several seasons may be mixed."
            )


def validate_game_types(games: Sequence[Row], header: Header) -> None:
    """Raise UnsupportedError if a column of game types has several values, other than rounds."""
    for field, heading in header.headings.items():
        role = field.partition(":")[0]
        if role in patterns.TYPE_ROLES:
            values = sorted({game[field] for game in games})
            is_numbered = role == "round" and all(map(str.isdigit, values))
            if len(set(map(extract_alphanumeric, values))) > 1 and not is_numbered:
                problem = f"Several types of game are mixed: {heading} is"
                raise UnsupportedError(f"{problem} {format_quoted_list(values)}.")


def validate_outcome(game: Row) -> None:
    """Raise UnsupportedError if anything but its score may decide whether ``game`` counts."""
    status = game.get("status", "")
    ruling = game.get("ruling", "")
    remark = game.get("remark", "")
    if status and normalize_case(status) != "final":
        cause = f"the status {quote_text(status)}"
    elif ruling and normalize_case(ruling) not in patterns.FALSE_VALUES:
        cause = f"the forfeit or ruling {quote_text(ruling)}"
    elif game.get("protest") and not game.get("winning_pitcher"):
        cause = "a protest and no winning pitcher"
    elif remark and patterns.EXCLUDING_REMARK.match(normalize_case(remark[:200])):
        cause = f"the remark {quote_text(remark)}"
    else:
        return
    raise UnsupportedError(f"{game['location']}: the game has {cause}, so it may not count.")


def validate_subtitles(subtitles: Sequence[Row], games: Sequence[Row]) -> None:
    """Raise UnsupportedError if ``games`` are divided by a subtitle that may end the season."""
    first_line, last_line = int(games[0]["line"]), int(games[-1]["line"])
    subtitles = [row for row in subtitles if int(row["line"]) < last_line]
    if not any(int(row["line"]) > first_line for row in subtitles):
        return
    teams = {game[side] for game in games for side in ("home", "away")}
    team_words = {word for team in teams for word in re.findall(r"\w+", normalize_case(team))}
    for row in subtitles:
        if not patterns.is_in_season(row["comment"], team_words, is_bye=False):
            raise UnsupportedError(
                f"{row['location']}: the games under {quote_text(row['comment'])} may not be of "
                "the regular season. Delete them, or delete that row to keep them."
            )


def validate_ids(games: Sequence[Row]) -> None:
    """Raise UnsupportedError if two of ``games`` have one id."""
    seen_ids = set()
    for game in games:
        game_id = game.get("id")
        if game_id and game_id in seen_ids:
            problem = f"the game id {quote_text(game_id)} is repeated"
            raise UnsupportedError(f"{game['location']}: {problem}.")
        seen_ids.add(game_id)


def validate_repeats(games: Sequence[Row], notes: list[str]) -> None:
    """Raise UnsupportedError if too many games repeat another to be doubleheaders."""
    listings = list(map(_build_listing, games))
    if repeats.is_doubled(listings):
        raise UnsupportedError("Every game is given twice.", "--duplicates drop")
    dated_games = [game for game in games if game["day"]]
    dated_listings = [listing for listing in listings if listing.day]
    has_ids = all(game.get("id") for game in games)
    if excess := repeats.find_excess_repeats(dated_listings, has_ids):
        raise UnsupportedError(
            f"{dated_games[excess[0]]['location']}: the game has the day, teams and score of "
            "another, and such repeats are too frequent for doubleheaders.",
            # Of games with distinct ids, the command says which it would drop.
            "" if has_ids else "--duplicates drop",
        )
    repeat_count = len(dated_listings) - len({listing.game for listing in dated_listings})
    if repeat_count and not has_ids:
        notes.append(
            "Rows with the day, teams and score of another were counted as the second game of a "
            f"doubleheader: {repeat_count:,}."
        )


def _build_listing(game: Row) -> repeats.Listing:
    sides = sorted((game[side], int(game[f"{side}_runs"])) for side in ("home", "away"))
    (first, first_runs), (second, second_runs) = sides
    is_swapped = first == game["away"]
    return repeats.Listing(game["day"], first, second, first_runs, second_runs, "", is_swapped)
