"""Tests of whether rows with the same day, teams and score are too many to be doubleheaders."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

# In the major leagues, 1.2% of doubleheaders have one score twice.
MIN_REPEAT_PROBABILITY = 0.02
SIGNIFICANCE_LEVEL = 0.005
MIN_DOUBLED_GAME_COUNT = 5


class Listing(NamedTuple):
    """One row of a game. ``first`` is the team whose name sorts first, and ``second`` the other.

    Two listings of one game are *copies* if they have the same ``source`` and ``is_swapped``, which
    is whether ``first`` is the away team. Otherwise they are *mirrors*: two teams' reports of it.
    """

    day: str
    first: str
    second: str
    first_runs: int
    second_runs: int
    source: str
    is_swapped: bool

    @property
    def meeting(self) -> tuple[str, str, str]:
        """The day and the teams."""
        return self.day, self.first, self.second

    @property
    def game(self) -> tuple[str, str, str, int, int]:
        """The day, the teams and the score."""
        return self.day, self.first, self.second, self.first_runs, self.second_runs


def is_doubled(listings: Sequence[Listing]) -> bool:
    """Return whether every game is listed twice, which is evident even without dates."""
    counts = list(Counter(listing.game for listing in listings).values())
    is_even = all(count % 2 == 0 for count in counts) and counts.count(2) > len(counts) / 2
    return len(counts) >= MIN_DOUBLED_GAME_COUNT and is_even


def find_excess_repeats(listings: Sequence[Listing], has_ids: bool) -> list[int]:
    """Return the indices of the copies, and of the mirrors, if that kind is too frequent.

    Every listing must have a day. ``has_ids`` is whether each game has an id of its own.
    """
    copies, mirrors = _find_repeats(listings)
    copy_pair_count = _count_pairs((row.meeting, row.source, row.is_swapped) for row in listings)
    mirror_pair_count = _count_pairs(row.meeting for row in listings) - copy_pair_count
    probability = _estimate_repeat_probability(listings)
    # No doubleheader is divided between two files.
    is_divided = not has_ids and _has_game_in_two_sources(listings)
    excess = []
    if _is_excess(len(copies), copy_pair_count, probability):
        excess += copies
    if is_divided or _is_excess(len(mirrors), mirror_pair_count, probability):
        excess += mirrors
    return sorted(excess)


def _find_repeats(listings: Sequence[Listing]) -> tuple[list[int], list[int]]:
    """Return the indices of the copies, and of the mirrors, of an earlier listing."""
    copies, mirrors = [], []
    counts: Counter[Listing] = Counter()
    ranked_games = set()
    for index, listing in enumerate(listings):
        # The nth of one report mirrors the nth of another, so a doubleheader remains two games.
        rank = counts[listing]
        if (listing.game, rank) in ranked_games:
            mirrors.append(index)
        elif rank > 0:
            copies.append(index)
        counts[listing] += 1
        ranked_games.add((listing.game, rank))
    return copies, mirrors


def _has_game_in_two_sources(listings: Sequence[Listing]) -> bool:
    sourced_games = {(listing.game, listing.source) for listing in listings}
    return _count_pairs(game for game, _ in sourced_games) > 0


def _count_pairs(keys: Iterable[Hashable]) -> int:
    """Count the pairs of equal ``keys``."""
    return sum(math.comb(count, 2) for count in Counter(keys).values())


def _estimate_repeat_probability(listings: Sequence[Listing]) -> float:
    """Return the probability that two games have the same score and the same winner."""
    scores = {row.game: (row.first_runs, row.second_runs) for row in listings}
    pair_count = max(1, math.comb(len(scores), 2))
    return max(MIN_REPEAT_PROBABILITY, _count_pairs(scores.values()) / pair_count)


def _is_excess(repeat_count: int, pair_count: int, probability: float) -> bool:
    """Return whether a binomial test rejects that the repeats are coincidences."""
    if repeat_count < 2:  # One coincidence has at least MIN_REPEAT_PROBABILITY.
        return False
    return compute_binomial_tail(repeat_count, pair_count, probability) < SIGNIFICANCE_LEVEL


def compute_binomial_tail(success_count: int, trial_count: int, probability: float) -> float:
    """Return P(X ≥ ``success_count``) for a binomial X. Pyodide has no SciPy.

    ``success_count`` must be at most ``trial_count``, and ``probability`` positive.
    """
    if probability == 1:
        return 1.0
    log_odds = math.log(probability / (1 - probability))
    log_pmf = trial_count * math.log1p(-probability)
    lower_tail = 0.0
    for count in range(success_count):
        lower_tail += math.exp(log_pmf)
        log_pmf += math.log((trial_count - count) / (count + 1)) + log_odds
    return 1 - lower_tail
