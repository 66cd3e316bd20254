// The result: its table, its figures and its CSV file. Names are inserted only as text.

import { createElement } from "../lab/python.js";
import { drawLeague, drawTeam } from "./figures.js";

const MAX_FIGURE_ROWS = 60;

const formatSigned = new Intl.NumberFormat("en", {
  minimumFractionDigits: 2,
  maximumFractionDigits: 2,
  signDisplay: "exceptZero",
}).format;

/** The text under each heading after the team's. A phone shows the first few without scrolling. */
const COLUMNS = {
  "W–L": (team) => `${team.wins}–${team.losses}`,
  "Exp. W": (team) => team.expected_wins.toFixed(2),
  Error: (team) => formatError(team.approximation_error),
  Excess: (team) => formatSigned(team.excess_wins).replace("-", "−"),
  SD: (team) => team.sd_wins.toFixed(2),
  Pctile: (team) => formatPercentile(team.percentile),
  RS: (team) => team.runs_scored,
  RA: (team) => team.runs_allowed,
  Pythag: (team) => team.pythagorean_wins.toFixed(1),
};

const container = document.getElementById("league-result");
const teamSelect = /** @type {HTMLSelectElement} */ (document.getElementById("league-team"));

/** Rounds up, so that a small error is not shown as none. */
const formatError = (error) => `±${(Math.ceil(100 * error) / 100).toFixed(2)}`;

function formatPercentile(percentile) {
  const text = percentile.toFixed(3);
  if (text === "0.000") return "<0.001";
  return text === "1.000" && percentile < 1 - 1e-12 ? ">0.999" : text;
}

function createRow(headers, scope, cells = []) {
  const row = createElement("tr");
  row.append(...headers.map((text) => Object.assign(createElement("th", text), { scope })));
  row.append(...cells.map((text) => createElement("td", text)));
  return row;
}

function showTable(teams) {
  const getWinFraction = (team) => team.wins / (team.games || 1);
  const rows = teams
    .toSorted((first, second) => getWinFraction(second) - getWinFraction(first))
    .map((team) => {
      const cells = Object.values(COLUMNS).map((format) => format(team));
      return createRow([team.name], "row", cells);
    });
  const header = createRow(["Team", ...Object.keys(COLUMNS)], "col");
  container.querySelector("thead").replaceChildren(header);
  container.querySelector("tbody").replaceChildren(...rows);
}

function showFigure(id, children, caption) {
  const figure = document.getElementById(id);
  figure.firstElementChild.replaceChildren(...children);
  figure.querySelector("figcaption").textContent = caption;
}

function showTeam(team) {
  const expected = `${team.expected_wins.toFixed(2)} ${formatError(team.approximation_error)}`;
  const caption =
    `${team.name}: won ${team.wins} of ${team.games} (solid line), against ${expected} expected ` +
    "(dashed line). The bars are the wins that the league's runs could have brought them.";
  showFigure("league-team-figure", [drawTeam(team)], caption);
}

function showLeague(teamsByExcess) {
  let caption =
    "Each team's actual wins (dot) and expected wins (tick), with the middle 50% and 95% of its " +
    "distribution, in order of excess wins.";
  let shownTeams = teamsByExcess;
  if (teamsByExcess.length > MAX_FIGURE_ROWS) {
    const count = MAX_FIGURE_ROWS / 2;
    shownTeams = [...teamsByExcess.slice(0, count), ...teamsByExcess.slice(-count)];
    caption += ` These are the ${count} teams at each extreme, of ${teamsByExcess.length}.`;
  }
  showFigure("league-figure", drawLeague(shownTeams), caption);
}

function downloadCsv(csv) {
  // Excel needs the byte-order mark to read UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", csv], { type: "text/csv" }));
  Object.assign(createElement("a"), { href, download: "expected_wins.csv" }).click();
  URL.revokeObjectURL(href);
}

/** Shows the `result` message of league_session.py. The chosen team stays, if it is still there. */
export function showResult({ teams, csv }) {
  const teamsByExcess = teams.toSorted((first, second) => second.excess_wins - first.excess_wins);
  const selectedTeam = teams.find((team) => team.name === teamSelect.value) ?? teamsByExcess[0];
  teamSelect.replaceChildren(...teams.map(({ name }) => new Option(name, name)));
  teamSelect.value = selectedTeam.name;
  teamSelect.onchange = () => showTeam(teams[teamSelect.selectedIndex]);
  document.getElementById("league-download").onclick = () => downloadCsv(csv);
  showTable(teams);
  showTeam(selectedTeam);
  showLeague(teamsByExcess);
  container.hidden = false;
}

export function hideResult() {
  container.hidden = true;
}
