"""Normalisation of team names, and notes on names that may denote one team."""

from collections.abc import Callable, Iterator, Mapping
from itertools import combinations, islice

import numpy as np

from condwins._numerics.arrays import IntArray
from condwins.messages import format_count, format_list, format_quoted_list, quote_text
from condwins.records.validation import MAX_TEAMS
from condwins.tabular import text
from condwins.tabular.sheets import validate_size

MAX_SPELLINGS_PER_TEAM = 20


def choose_spellings(
    counts: Mapping[str, int], label: str, notes: list[str]
) -> Callable[[str], str]:
    """Return a function from a name to its most frequent variant in case and whitespace.

    ``counts`` has the number of occurrences of each name.
    """
    validate_size(label, len(counts) // MAX_SPELLINGS_PER_TEAM + 1, MAX_TEAMS, "teams")
    spellings: dict[str, dict[str, None]] = {}
    for name in sorted(counts, key=lambda name: (-counts[name], name.isupper(), name)):
        spellings.setdefault(text.normalize_case(name), {})[text.normalize_whitespace(name)] = None
    if merged := [
        f"{format_quoted_list(others, 3)} as {quote_text(first)}"
        for first, *others in spellings.values()
        if others
    ]:
        notes.append(f"Read as one team, differing only in case: {format_list(merged)}.")

    def get_spelling(name: str) -> str:
        return next(iter(spellings.get(text.normalize_case(name), [name])))

    return get_spelling


def describe_team_names(
    teams: tuple[str, ...], pairs: IntArray, game_counts: IntArray
) -> list[str]:
    """Return notes on teams with less than half the median games, and on nearly equal names.

    ``teams`` and ``pairs`` are those of a ``Season``. ``game_counts`` includes each team's ties.
    """
    # Weighting by games keeps many one-game opponents from lowering the median.
    median = np.median(game_counts.repeat(game_counts))
    is_rare = game_counts < median / 2
    names = list(map(quote_text, teams))
    notes = []
    if rare := [
        f"{names[team]} ({format_count(game_counts[team], 'game')})"
        for team in np.flatnonzero(is_rare)
    ]:
        notes.append(
            f"Far fewer games than the usual {median:.0f}: {format_list(rare)}. "
            "Look for a misspelt name, or games from outside the league."
        )
    met_pairs = set(map(tuple, pairs.tolist()))
    # Codes such as NYA and NYN are similar by design, and teams that met are distinct.
    similar = (
        f"{names[one]} and {names[other]}"
        for one, other, is_minor_edit in _find_similar_names(teams)
        if is_rare[one] or is_rare[other] or (is_minor_edit and (one, other) not in met_pairs)
    )
    if listed := format_list(islice(dict.fromkeys(similar), 100)):
        notes.append(
            f"These names nearly match, and were read as different teams: {listed}. "
            "If they are one team, spell it one way."
        )
    return notes


def _find_similar_names(names: tuple[str, ...]) -> Iterator[tuple[int, int, bool]]:
    """Yield (index, index, is_minor_edit) for names that match without a letter or some words."""
    keys = [text.extract_alphanumeric(name).lstrip("0") for name in names]
    teams_by_key = {key: team for team, key in enumerate(keys)}
    teams_by_variant: dict[str, list[int]] = {}
    for team, (name, key) in enumerate(zip(names, keys, strict=True)):
        deletions = (key[:i] + key[i + 1 :] for i, letter in enumerate(key) if letter.isalpha())
        for variant in dict.fromkeys([key, *(deletions if len(key) > 2 else ())]):
            teams_by_variant.setdefault(variant, []).append(team)
        words = name[:100].split()
        for part in (part for i in range(1, len(words)) for part in (words[:i], words[i:])):
            if (other := teams_by_key.get(text.extract_alphanumeric("".join(part)), team)) != team:
                yield min(team, other), max(team, other), False
    # More than three names with one variant are a series, such as Team A to Team D.
    for teams in (teams for teams in teams_by_variant.values() if len(teams) <= 3):
        for one, other in combinations(teams, 2):
            yield one, other, keys[one] == keys[other] or len(keys[one] + keys[other]) >= 10
