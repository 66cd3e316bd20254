// Matches a query against the names of teams and managers, in the explorer and the site's search.

/** Return the words of `text` in lower case, without diacritics, apostrophes or punctuation. */
function splitWords(text) {
  const normalized = text
    .normalize("NFKD")
    .replace(/[\p{M}'’]/gu, "")
    .toLowerCase();
  return normalized.match(/[\p{L}\p{N}]+/gu) ?? [];
}

/**
 * Return the search key of `text`, for `createMatcher`.
 *
 * A word follows a space, so a query word matches its prefix. Each pair of adjacent words is also
 * joined between bars, which only a whole query word matches: "AJ" finds "A.J.", but "Reds" does
 * not find "Red Sox". An inner capital also starts a word: "La Russa" finds "LaRussa".
 */
// biome-ignore lint/correctness/noUnusedVariables: other classic scripts call it.
function buildSearchKey(text) {
  const words = splitWords(text);
  const pairs = words.slice(1).map((word, index) => words[index] + word);
  const suffixes = splitWords(text.match(/(?<=\p{Ll}|')\p{Lu}\p{L}+/gu)?.join(" ") ?? "");
  return ` ${[...words, ...suffixes].join(" ")}|${pairs.join("|")}|`;
}

/** Return a predicate that tests whether a search key matches every word of `query`. */
// biome-ignore lint/correctness/noUnusedVariables: other classic scripts call it.
function createMatcher(query) {
  const patterns = splitWords(query).map((word) => [` ${word}`, `|${word}|`]);
  return (key) => patterns.every(([prefix, pair]) => key.includes(prefix) || key.includes(pair));
}
