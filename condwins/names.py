"""Matching of a user's query against the codes and names of teams or managers."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import compress


def match_names(
    query: str, codes: Sequence[str], names: Sequence[str], *, by_words: bool = False
) -> list[int]:
    """Return the indices that match ``query``.

    The rules are: the exact code; the code or the name, in any case; a substring of the name. The
    first rule with a unique match applies, or else the first with any match.

    Args:
        query: A code, a name or a substring of a name.
        codes: The code at each index.
        names: The name at each index.
        by_words: Also ignore accents, punctuation and spaces in names, and add a last rule: the
            name contains every word of ``query``, in any order.
    """
    folded_query = query.strip().casefold()
    words = split_words(query) if by_words else [folded_query]
    query_key = "".join(words)
    name_keys = ["".join(split_words(name)) if by_words else name.casefold() for name in names]
    entries = zip(codes, name_keys, strict=True)
    masks = (
        [code == query for code in codes],
        [code.casefold() == folded_query or key == query_key for code, key in entries],
        [query_key in key for key in name_keys],
        [all(word in key for word in words) for key in name_keys],
    )
    matches = [list(compress(range(len(codes)), mask)) for mask in masks if any(mask)]
    return min(matches, key=lambda indices: len(indices) > 1, default=[])


def split_words(name: str) -> list[str]:
    """Return the words of ``name``, without case, accents or punctuation."""
    decomposed = unicodedata.normalize("NFKD", name.casefold())
    return re.sub(r"[^\w\s]|_", "", decomposed).split()
