// Replaces the result list of Sphinx's search page. Teams and managers link to the explorer, and a
// page links to its best-matching section. Uses Sphinx's searchtools.js, and name_search.js and
// name_index.js in explorer/.
(() => {
  const EXPLORER_URL = "notebooks/11_every_season.html";
  const MAX_NAME_RESULTS = 8;
  const EXCERPT_LENGTH = 240;

  const appendElement = (parent, tag, properties = {}) =>
    parent.appendChild(Object.assign(document.createElement(tag), properties));

  /** Append a result that links to `url`, with `terms` highlighted here and on that page. */
  function appendResult(list, { url, hash, title, excerpt = "", terms }) {
    const item = appendElement(list, "li");
    const query = terms.length ? `?${new URLSearchParams({ highlight: terms.join(" ") })}` : "";
    appendElement(item, "a", { href: url + query + hash, textContent: title });
    if (excerpt) appendElement(item, "p", { className: "context", textContent: excerpt });
    for (const term of terms) _highlightText(item, term, "highlighted");
  }

  /** List the teams and managers that match `query` above the pages, and return their count. */
  function showNameResults(query) {
    const terms = splitWords(query);
    const isMatch = createMatcher(query);
    const matches = terms.length
      ? NAME_INDEX.filter(([, name]) => isMatch(buildSearchKey(name)))
      : [];
    if (!matches.length) return 0;
    const list = Object.assign(document.createElement("ul"), { className: "search names" });
    for (const [parameter, title, excerpt] of matches.slice(0, MAX_NAME_RESULTS)) {
      appendResult(list, { url: EXPLORER_URL, hash: `#${parameter}`, title, excerpt, terms });
    }
    if (matches.length > MAX_NAME_RESULTS) {
      const view = matches.at(-1)[0].startsWith("team") ? "teams" : "managers";
      const hash = `#${new URLSearchParams({ view, q: query })}`;
      appendResult(list, { url: EXPLORER_URL, hash, title: "More teams and managers", terms: [] });
    }
    Search.output.before(list);
    return matches.length;
  }

  /** Return the ID, heading and own text (without subsections) of each section of a page. */
  async function fetchSections(url) {
    const html = await (await fetch(url)).text();
    const article = new DOMParser().parseFromString(html, "text/html").querySelector("article");
    const omittedNodes = article.querySelectorAll(
      ".headerlink, .section-number, summary, script, style",
    );
    for (const node of omittedNodes) node.remove();
    const sections = [...article.querySelectorAll("section[id]")];
    for (const section of sections) section.remove();
    return sections.map((section) => ({
      id: section.id,
      heading: section.querySelector("h1, h2, h3, h4")?.textContent ?? "",
      text: section.textContent.replace(/\s+/g, " "),
    }));
  }

  /**
   * Return the section that best matches `query`, with the words in it that have one of `stems`.
   * Sections rank by the number of stems matched, then the whole phrase, then the number of matches.
   */
  function findBestSection(sections, query, stems) {
    const stemmer = new Stemmer();
    const phrase = query.trim().toLowerCase();
    const candidates = sections.map((section) => {
      const text = section.text.toLowerCase();
      const words = splitQuery(text);
      const uniqueWords = [...new Set(words)];
      // As in Sphinx's index, a stem with no exact match may match part of a word.
      const wordsByStem = [...stems].map((stem) => {
        const exact = uniqueWords.filter(
          (word) => word[0] === stem[0] && stemmer.stemWord(word) === stem,
        );
        return exact.length || stem.length < 3
          ? exact
          : uniqueWords.filter((word) => word.includes(stem));
      });
      const terms = wordsByStem.flat().sort((left, right) => right.length - left.length);
      const rank = [
        wordsByStem.filter((matched) => matched.length).length,
        section.heading.toLowerCase().includes(phrase),
        text.includes(phrase),
        words.filter((word) => terms.includes(word)).length,
      ];
      return {
        ...section,
        terms,
        rank,
        offset: text.indexOf(text.includes(phrase) ? phrase : terms[0]),
      };
    });
    const compareRanks = (left, right) =>
      right.rank.map((value, index) => value - left.rank[index]).find(Boolean) ?? 0;
    return candidates.sort(compareRanks)[0];
  }

  /** Convert one of Sphinx's results to the fields of `appendResult`. */
  async function resolveResult([pageName, title, hash, description], query, stems, queryWords) {
    const url = `${pageName}.html`;
    // The index holds titles as HTML.
    title = new DOMParser().parseFromString(title, "text/html").body.textContent;
    const result = { url, hash, title, excerpt: description, terms: [...queryWords] };
    // An API object has its own anchor, and a book opened from disk cannot fetch its pages.
    if (description || location.protocol === "file:") return result;
    const sections = await fetchSections(url).catch(() => []);
    const section = findBestSection(
      sections.filter(({ id }) => !hash || hash === `#${id}`),
      query,
      stems,
    );
    if (!section?.terms.length) return result;
    const start = Math.max(section.offset - EXCERPT_LENGTH / 3, 0);
    return {
      url,
      hash: `#${section.id}`,
      title: hash || section.id === sections[0].id ? title : `${title} > ${section.heading}`,
      excerpt: `${start ? "…" : ""}${section.text.slice(start, start + EXCERPT_LENGTH)}…`,
      terms: section.terms,
    };
  }

  Search.query = async (query) => {
    const parsedQuery = Search._parseQuery(query);
    const [, stems, , queryWords] = parsedQuery;
    // Sphinx's stored terms would override each link's own, and last for one page view only.
    localStorage.removeItem("sphinx_highlight_terms");
    const nameCount = showNameResults(query);
    const results = await Promise.all(
      Search._performSearch(...parsedQuery)
        .reverse()
        .map((result) => resolveResult(result, query, stems, queryWords)),
    );
    const resultsByTarget = Map.groupBy(results, ({ url, hash }) => url + hash);
    for (const [result] of resultsByTarget.values()) appendResult(Search.output, result);
    Search.stopPulse();
    Search.title.textContent = "Search results";
    Search.status.textContent = `Teams and managers: ${nameCount.toLocaleString("en")}. Sections of the book: ${resultsByTarget.size}.`;
  };
})();
