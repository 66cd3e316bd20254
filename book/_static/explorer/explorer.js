// The <season-explorer> element: its data, its state and the URL fragment that stores the state.
// Uses name_search.js, views.js and data.js, which book/tools/explorer.py writes.

const PAGE_SIZE = 10;
const VIEW_COLUMNS = {
  teams: [
    "team",
    "excess",
    "wins",
    "losses",
    "expected",
    "percentile",
    "scored",
    "allowed",
    "paper",
    "james",
  ],
  managers: ["manager", "excess", "rate", "low", "high", "games", "wins", "percentile", "seasons"],
  stints: ["manager", "team", "excess", "wins", "losses", "percentile"],
};
const HIDDEN_RATES = { excess_per_162: null, low_per_162: null, high_per_162: null };

/** Decode the tables of `build_explorer_tables`, and link teams, stints and managers by reference. */
function loadRows(tables) {
  const { teams, managers, stints, team_names, franchises, known_differences } = Object.fromEntries(
    Object.entries(tables).map(([name, { columns, data }]) => [
      name,
      data.map((values) =>
        Object.fromEntries(columns.map((column, index) => [column, values[index]])),
      ),
    ]),
  );
  const getTeamId = ({ season, team }) => `${season}-${team}`;
  const createRangeLookup = (ranges) => {
    const byTeam = Map.groupBy(ranges, (range) => range.team);
    return ({ season, team }) =>
      byTeam.get(team).find((range) => range.first_season <= season && season <= range.last_season);
  };
  const [findName, findFranchise] = [team_names, franchises].map(createRangeLookup);
  const seasonsByFranchise = Map.groupBy(teams, (team) => findFranchise(team).franchise);
  const notes = new Map(known_differences.map((row) => [getTeamId(row), row.note]));

  for (const team of teams) {
    const id = getTeamId(team);
    const { name } = findName(team);
    Object.assign(team, {
      parameter: "team",
      id,
      name,
      label: `${team.season} ${name}`,
      note: notes.get(id),
      teamSeason: team,
      stints: [],
      managers: [],
      franchiseSeasons: seasonsByFranchise.get(findFranchise(team).franchise),
      excess_wins: team.wins - team.expected_wins,
      annisExcess: team.wins - team.annis_expected_wins,
      jamesExcess: team.wins - team.james_wins,
    });
  }
  for (const career of managers) {
    Object.assign(career, {
      parameter: "manager",
      id: career.manager,
      label: career.name,
      stints: [],
      managers: [career],
    });
  }
  const [teamsById, managersById] = [teams, managers].map(
    (rows) => new Map(rows.map((row) => [row.id, row])),
  );
  for (const stint of stints) {
    const team = teamsById.get(getTeamId(stint));
    const career = managersById.get(stint.manager);
    Object.assign(stint, { teamSeason: team, managers: [career] });
    team.stints.push(stint);
    team.managers.push(career);
    career.stints.push(stint);
  }
  for (const row of [...teams, ...managers, ...stints]) {
    row.losses = row.games - row.wins;
    row.teamLabel = row.teamSeason?.label;
    row.managerNames = row.managers.map((career) => career.name).join(", ");
    row.searchKey = buildSearchKey([row.teamLabel, row.team, row.managerNames].join(" "));
  }
  return { teams, managers, stints, teamsById, managersById };
}

function getDefaultState(manager) {
  return {
    team: "",
    manager: "",
    view: manager ? "managers" : "teams",
    q: "",
    sort: "-excess",
    rates: "",
    page: 1,
  };
}

/** Parse a URL fragment. A missing or invalid parameter gets its default. */
function parseState(hash) {
  const parameters = Object.fromEntries(new URLSearchParams(hash.slice(1)));
  const defaults = getDefaultState(parameters.manager);
  const state = { ...defaults };
  for (const key of Object.keys(defaults)) state[key] = parameters[key] ?? defaults[key];
  if (!Object.hasOwn(VIEW_COLUMNS, state.view)) state.view = defaults.view;
  if (!VIEW_COLUMNS[state.view].includes(state.sort.replace(/^-/, ""))) state.sort = defaults.sort;
  return { ...state, page: Math.max(Number.parseInt(parameters.page, 10) || 1, 1) };
}

/** Return the URL fragment of `state`, without the parameters that have their default. */
function serializeState(state) {
  const defaults = getDefaultState(state.manager);
  const parameters = Object.entries(state).filter(([key, value]) => value !== defaults[key]);
  return `#${new URLSearchParams(parameters)}`;
}

/** Return a comparator for `sort`, a key of COLUMNS with "-" for descending. Null sorts last. */
function createComparator(sort) {
  const { field, isText } = COLUMNS[sort.replace(/^-/, "")];
  const direction = sort.startsWith("-") ? -1 : 1;
  const compareValues = isText ? new Intl.Collator("en").compare : (left, right) => left - right;
  return (leftRow, rightRow) => {
    const [left, right] = [leftRow[field], rightRow[field]];
    if (left === null || right === null) return Number(left === null) - Number(right === null);
    return direction * compareValues(left, right);
  };
}

class SeasonExplorer extends HTMLElement {
  rows = loadRows(EXPLORER_DATA.tables);
  /** @type {HTMLInputElement} */
  searchInput = this.querySelector("[type=search]");
  /** @type {HTMLInputElement} */
  ratesInput = this.querySelector(".rates input");
  /** @type {HTMLElement} */
  details = this.querySelector(".details");
  viewButtons = this.querySelector(".views").querySelectorAll("button");
  pagerButtons = this.querySelector(".pager").querySelectorAll("button");

  connectedCallback() {
    this.querySelector(".rates span").textContent =
      `Show rates for careers of fewer than ${EXPLORER_DATA.min_games_for_rate} games`;
    this.addListeners();
    this.renderState(parseState(location.hash));
    // After a reload or Back, the browser restores the scroll position itself.
    const [entry] = performance.getEntriesByType("navigation");
    const isNewVisit = entry instanceof PerformanceNavigationTiming && entry.type === "navigate";
    if (location.hash.includes("=") && isNewVisit) {
      addEventListener("load", () => this.scrollToState(), { once: true });
    }
  }

  addListeners() {
    this.searchInput.oninput = () => this.updateState({ q: this.searchInput.value, page: 1 }, true);
    this.ratesInput.onchange = () =>
      this.updateState({ rates: this.ratesInput.checked ? "all" : "" });
    for (const button of this.viewButtons) {
      button.onclick = () => this.updateState({ view: button.value, page: 1 });
    }
    for (const button of this.pagerButtons) {
      button.onclick = () => {
        if (button.ariaDisabled === "false")
          this.updateState({ page: this.state.page + Number(button.value) });
      };
    }
    this.addEventListener("click", (event) => {
      const link = event.target instanceof Element && event.target.closest("a");
      const opensNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
      if (!link || opensNewTab) return;
      event.preventDefault();
      const { team, manager } = parseState(link.getAttribute("href"));
      this.updateState({ team, manager });
      this.details.querySelector("h3").focus({ preventScroll: true });
      this.scrollToState();
    });
    addEventListener("hashchange", () => {
      // A section's anchor is not a state of the explorer.
      if (location.hash && !location.hash.includes("=")) return;
      this.isTyping = false;
      this.renderState(parseState(location.hash));
      // An entry that updateState() did not create comes from a link in the text or the address bar.
      if (location.hash && !history.state?.explorer) this.scrollToState();
    });
  }

  scrollToState() {
    (this.details.hidden ? this : this.details).scrollIntoView({ behavior: "instant" });
  }

  /** Apply `changes` to the state and the URL. Consecutive keystrokes share one history entry. */
  updateState(changes, isTyping = false) {
    const previousHash = serializeState(this.state);
    this.renderState(parseState(serializeState({ ...this.state, ...changes })));
    const hash = serializeState(this.state);
    const historyMethod = isTyping && this.isTyping ? "replaceState" : "pushState";
    if (hash !== previousHash) history[historyMethod]({ explorer: true }, "", hash);
    this.isTyping = isTyping;
  }

  renderState(state) {
    const previous = this.state ?? {};
    const hasChanged = (key) => state[key] !== previous[key];
    this.state = state;
    if (this.searchInput.value !== state.q) this.searchInput.value = state.q;
    this.ratesInput.checked = state.rates === "all";
    this.ratesInput.parentElement.hidden = state.view !== "managers";
    // Rebuilding the header on every change would remove the focused button.
    if (hasChanged("view")) this.renderHeader();
    this.renderList();
    if (["team", "manager", "rates"].some(hasChanged)) this.renderDetails();
  }

  renderHeader() {
    const cells = VIEW_COLUMNS[this.state.view].map((key) => {
      const column = COLUMNS[key];
      const button = createHtml("button", { type: "button", value: key }, column.heading);
      const [firstOrder, secondOrder] = column.isText ? [key, `-${key}`] : [`-${key}`, key];
      button.onclick = () =>
        this.updateState({
          sort: this.state.sort === firstOrder ? secondOrder : firstOrder,
          page: 1,
        });
      return createCell("th", column, button);
    });
    this.querySelector(".list thead").replaceChildren(createHtml("tr", {}, cells));
  }

  /** Return `row`, or a copy with null rates if it is a career too short to show them. */
  maskRates(row) {
    const isMasked =
      row.parameter === "manager" &&
      row.games < EXPLORER_DATA.min_games_for_rate &&
      this.state.rates !== "all";
    return isMasked ? { ...row, ...HIDDEN_RATES } : row;
  }

  renderList() {
    const { state } = this;
    const isMatch = createMatcher(state.q);
    const matches = {};
    for (const button of this.viewButtons) {
      matches[button.value] = this.rows[button.value].filter((row) => isMatch(row.searchKey));
      button.ariaPressed = String(button.value === state.view);
      button.querySelector("small").textContent = formatInteger(matches[button.value].length);
    }
    for (const button of this.querySelector(".list thead").querySelectorAll("button")) {
      const orders = { [button.value]: "ascending", [`-${button.value}`]: "descending" };
      button.parentElement.ariaSort = orders[state.sort] ?? null;
    }

    const rows = matches[state.view]
      .map((row) => this.maskRates(row))
      .sort(createComparator(state.sort));
    const pageCount = Math.max(Math.ceil(rows.length / PAGE_SIZE), 1);
    state.page = Math.min(state.page, pageCount);
    const offset = (state.page - 1) * PAGE_SIZE;
    const pageRows = rows.slice(offset, offset + PAGE_SIZE);
    const columns = VIEW_COLUMNS[state.view].map((key) => COLUMNS[key]);
    const isSelected = (row) => "id" in row && row.id === state[row.parameter];
    this.querySelector(".list tbody").replaceChildren(
      ...pageRows.flatMap((row) => createRows(row, columns, isSelected(row))),
    );

    const range = `${formatInteger(offset + 1)}–${formatInteger(offset + pageRows.length)}`;
    this.querySelector("[role=status]").textContent = rows.length
      ? `${range} of ${formatInteger(rows.length)}`
      : `No ${state.view} match “${state.q}”. The Negro Leagues are not covered.`;
    const [previousButton, nextButton] = this.pagerButtons;
    previousButton.ariaDisabled = String(state.page === 1);
    nextButton.ariaDisabled = String(state.page === pageCount);
  }

  renderDetails() {
    const { team: teamId, manager: managerId } = this.state;
    const team = this.rows.teamsById.get(teamId);
    const career = this.rows.managersById.get(managerId);
    this.details.hidden = !teamId && !managerId;
    if (team) this.details.replaceChildren(...createTeamDetails(team));
    else if (career) this.details.replaceChildren(...createManagerDetails(this.maskRates(career)));
    else
      this.details.replaceChildren(
        `No team-season or manager has the code “${teamId || managerId}”. Search by name above.`,
      );
  }
}

customElements.define("season-explorer", SeasonExplorer);
