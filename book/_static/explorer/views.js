// Builds the explorer's tables, charts and details as DOM nodes. Names are inserted only as text.

function populateElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity));
  return element;
}
const createHtml = (tag, attributes, ...children) =>
  populateElement(document.createElement(tag), attributes, children);
const createSvg = (tag, attributes, ...children) =>
  populateElement(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
    children,
  );

/**
 * @param {number} decimals
 * @param {Intl.NumberFormatOptions["signDisplay"]} signDisplay
 */
const createFormatter = (decimals, signDisplay = "negative") => {
  const { format } = new Intl.NumberFormat("en", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
    signDisplay,
  });
  return (value) => format(value).replace("-", "−");
};
const formatInteger = createFormatter(0);
const formatDecimal = createFormatter(1);
const formatExcess = createFormatter(1, "exceptZero");
const formatPercentile = createFormatter(3);
const formatCount = (count, noun) => `${formatInteger(count)} ${noun}${count === 1 ? "" : "s"}`;
const formatRecord = ({ wins, games }) => `${formatInteger(wins)}–${formatInteger(games - wins)}`;
const formatYears = (first, last) => (first === last ? `${first}` : `${first}–${last}`);
const sumField = (rows, field) => rows.reduce((total, row) => total + row[field], 0);
const joinNodes = (nodes) => nodes.map((node, index) => (index ? [", ", node] : node));

// The explorer merges the fragment of a link with the current filter and sort order.
const getSelectionHash = (row) => `#${row.parameter}=${row.id}`;
const createLink = (row, text = row.label) =>
  createHtml("a", { href: getSelectionHash(row) }, text);

/**
 * A column shows `format(row[field], row)` and sorts on `row[field]`, which is not rounded.
 * @param {string} heading
 * @param {string} field
 * @param {(value: any, row: any) => unknown} format
 */
const defineColumn = (heading, field, format = formatInteger, isText = false) => ({
  heading,
  field,
  format,
  isText,
});
const COLUMNS = {
  team: defineColumn("Team", "teamLabel", (_, row) => createLink(row.teamSeason), true),
  manager: defineColumn(
    "Manager",
    "managerNames",
    (_, row) => joinNodes(row.managers.map((career) => createLink(career))),
    true,
  ),
  excess: defineColumn("Excess", "excess_wins", formatExcess),
  games: defineColumn("G", "games"),
  wins: defineColumn("W", "wins"),
  losses: defineColumn("L", "losses"),
  expected: defineColumn("Expected", "expected_wins", formatDecimal),
  percentile: defineColumn("Pctile", "percentile", formatPercentile),
  scored: defineColumn("RS", "runs_scored"),
  allowed: defineColumn("RA", "runs_allowed"),
  paper: defineColumn("Paper", "annisExcess", formatExcess),
  james: defineColumn("James", "jamesExcess", formatExcess),
  rate: defineColumn("Per 162", "excess_per_162", formatExcess),
  low: defineColumn("Low", "low_per_162", formatExcess),
  high: defineColumn("High", "high_per_162", formatExcess),
  seasons: defineColumn("Seasons", "first_season", (first, row) =>
    formatYears(first, row.last_season),
  ),
};

const createCell = (tag, column, content) =>
  createHtml(tag, { class: column.isText ? "text" : undefined }, content);

/** Return the table rows for `row`: its cells, then its known difference if it has one. */
function createRows(row, columns, isSelected = false) {
  const cells = columns.map((column) => {
    const value = row[column.field];
    return createCell("td", column, value === null ? "–" : column.format(value, row));
  });
  const rows = [createHtml("tr", { "aria-current": isSelected || undefined }, cells)];
  if (row.note) {
    const cell = createHtml("td", { colspan: columns.length }, createHtml("span", {}, row.note));
    rows.push(createHtml("tr", { class: "row-note" }, cell));
  }
  return rows;
}

function createTable(rows, columns, selectedRow) {
  const headings = columns.map((column) => createCell("th", column, column.heading));
  const table = createHtml(
    "table",
    {},
    createHtml("thead", {}, createHtml("tr", {}, headings)),
    createHtml(
      "tbody",
      {},
      rows.map((row) => createRows(row, columns, row === selectedRow)),
    ),
  );
  return createHtml("div", { class: "frame", tabindex: 0 }, table);
}

/** Return at most `maxCount` multiples of a round integer step in [min, max]. */
function computeTicks(min, max, maxCount) {
  const step = [1, 2, 5, 10, 20, 25, 50].find((size) => (max - min) / size < maxCount);
  const first = Math.ceil(min / step);
  return Array.from(
    { length: Math.floor(max / step) - first + 1 },
    (_, index) => (first + index) * step,
  );
}

/**
 * Axes for bars at the integers `minX` to `maxX`. Horizontal positions are percentages and vertical
 * ones are pixels, so a chart fits any width without scaling its text.
 */
class BarChart {
  static TOP = 34;
  static BOTTOM = 178;

  constructor({ minX, maxX, minY, maxY, xLabel, yLabel, description }) {
    const { TOP, BOTTOM } = BarChart;
    this.slotWidth = 100 / (maxX - minX + 1);
    this.scaleX = (x) => `${(x - minX + 0.5) * this.slotWidth}%`;
    this.scaleY = (y) => BOTTOM - ((y - minY) / (maxY - minY)) * (BOTTOM - TOP);
    this.svg = createSvg(
      "svg",
      { role: "img", "aria-label": description },
      computeTicks(minY, maxY, 6).map((tick) => {
        const y = this.scaleY(tick);
        return [
          createSvg("line", { x2: "100%", y1: y, y2: y }),
          createSvg("text", { class: "y-tick", x: -6, y }, formatInteger(tick)),
        ];
      }),
      computeTicks(minX, maxX, 7).map((x) =>
        createSvg("text", { x: this.scaleX(x), y: BOTTOM + 15 }, x),
      ),
      createSvg("text", { x: "50%", y: BOTTOM + 32 }, xLabel),
      createSvg("text", { class: "y-label", x: -30, y: 12 }, yLabel),
    );
    this.element = createHtml("div", { class: "chart" }, this.svg);
  }

  /** Return a rectangle centred on `x`, between the pixel rows `y1` and `y2`. */
  createRectangle(x, y1, y2, className, relativeWidth = 0.8) {
    return createSvg("rect", {
      class: className,
      x: this.scaleX(x - relativeWidth / 2),
      width: `${relativeWidth * this.slotWidth}%`,
      y: Math.min(y1, y2),
      height: Math.abs(y1 - y2),
    });
  }

  createBar(x, y, className) {
    return this.createRectangle(x, this.scaleY(0), this.scaleY(y), className);
  }

  addVerticalLine(x, className) {
    const x1 = this.scaleX(x);
    const y1 = BarChart.TOP - 3;
    const y2 = BarChart.BOTTOM;
    this.svg.append(createSvg("line", { class: className, x1, x2: x1, y1, y2 }));
  }
}

/** Chart both models' distributions of wins for `team`, with its actual wins marked. */
function createDistributionChart(team) {
  const listPoints = (minWins, permille) =>
    permille.map((value, index) => ({ wins: minWins + index, percent: value / 10 }));
  const calibrated = listPoints(team.min_wins, team.permille);
  const annis = listPoints(team.annis_min_wins, team.annis_permille);
  const points = [...calibrated, ...annis].filter(({ percent }) => percent > 0);
  const winTotals = [team.wins, ...points.map(({ wins }) => wins)];
  const chart = new BarChart({
    minX: Math.max(Math.min(...winTotals) - 1, 0),
    maxX: Math.max(...winTotals) + 1,
    minY: 0,
    maxY: Math.max(...points.map(({ percent }) => percent)),
    xLabel: "Wins",
    yLabel: "Probability (%)",
    description:
      `Distribution of wins of the ${team.label} under both models. ` +
      `Expected: ${formatDecimal(team.expected_wins)}. Actual: ${team.wins}.`,
  });
  for (const point of points) {
    const { wins, percent } = point;
    const mark = calibrated.includes(point)
      ? chart.createBar(wins, percent)
      : createSvg("circle", { cx: chart.scaleX(wins), cy: chart.scaleY(percent), r: 2.5 });
    mark.append(createSvg("title", {}, `${formatCount(wins, "win")}: ${formatDecimal(percent)}%`));
    chart.svg.append(mark);
  }
  chart.addVerticalLine(team.wins, "actual");
  const labelPosition = { x: chart.scaleX(team.wins), y: BarChart.TOP - 7, "font-weight": 700 };
  chart.svg.append(createSvg("text", labelPosition, `Won ${team.wins}`));
  return chart.element;
}

/**
 * Chart the excess wins of `rows` (team-seasons or stints, by date) summed by season. A bar links
 * to its team-season, and a dotted line precedes each of `boundarySeasons`.
 */
function createHistoryChart(rows, description, boundarySeasons, selectedSeason) {
  const MIN_SEASON_COUNT = 8;
  const seasons = [...Map.groupBy(rows, (row) => row.season)].map(([season, group]) => ({
    season,
    group,
    excess: sumField(group, "excess_wins"),
  }));
  const maxY = Math.max(5, ...seasons.map(({ excess }) => Math.abs(excess)));
  const minX = rows[0].season;
  const chart = new BarChart({
    minX,
    maxX: Math.max(rows.at(-1).season, minX + MIN_SEASON_COUNT - 1),
    minY: -maxY,
    maxY,
    xLabel: "Season",
    yLabel: "Excess wins",
    description,
  });
  for (const season of boundarySeasons) chart.addVerticalLine(season - 0.5, "boundary");
  for (const { season, group, excess } of seasons) {
    const labels = group.map((row) => row.teamLabel).join(", ");
    chart.svg.append(
      createSvg(
        "a",
        { href: getSelectionHash(group[0].teamSeason), tabindex: -1 },
        createSvg("title", {}, `${labels}: ${formatExcess(excess)}`),
        chart.createRectangle(season, BarChart.TOP, BarChart.BOTTOM, "hit-area", 1),
        chart.createBar(season, excess, season === selectedSeason ? "selected" : undefined),
      ),
    );
  }
  return chart.element;
}

/** Split `rows` into groups of consecutive rows with the same `getKey(row)`. */
function groupConsecutive(rows, getKey) {
  const groups = [];
  for (const row of rows) {
    if (groups.length && getKey(groups.at(-1)[0]) === getKey(row)) groups.at(-1).push(row);
    else groups.push([row]);
  }
  return groups;
}

const createCaption = (text) => createHtml("p", { class: "caption" }, text);
const createHeading = (text) => createHtml("h3", { tabindex: -1 }, text);

function createModelTable(team) {
  const models = [
    ["Calibrated", ""],
    ["Paper's", "annis_"],
  ].map(([model, prefix]) => ({
    model,
    excess_wins: team.wins - team[`${prefix}expected_wins`],
    ...Object.fromEntries(
      ["expected_wins", "sd_wins", "percentile"].map((field) => [field, team[prefix + field]]),
    ),
  }));
  const { expected, excess, percentile } = COLUMNS;
  const model = defineColumn("Model", "model", String, true);
  return createTable(models, [
    model,
    excess,
    expected,
    defineColumn("SD", "sd_wins", formatDecimal),
    percentile,
  ]);
}

function createFranchiseHistory(team) {
  const { franchiseSeasons } = team;
  const eras = groupConsecutive(franchiseSeasons, (row) => row.name).map((seasons) => ({
    seasons,
    name: seasons[0].name,
    first_season: seasons[0].season,
    last_season: seasons.at(-1).season,
    wins: sumField(seasons, "wins"),
    losses: sumField(seasons, "losses"),
    excess_wins: sumField(seasons, "excess_wins"),
  }));
  const name = defineColumn("Name", "name", (text, era) => createLink(era.seasons[0], text), true);
  const [previous, next] = [-1, 1].map(
    (offset) => franchiseSeasons[franchiseSeasons.indexOf(team) + offset],
  );
  const description = `Excess wins of the franchise in each of its ${formatCount(franchiseSeasons.length, "season")}.`;
  const { seasons, excess, wins, losses } = COLUMNS;
  return [
    createHistoryChart(
      franchiseSeasons,
      description,
      eras.slice(1).map((era) => era.first_season),
      team.season,
    ),
    createCaption(
      `${description} Orange is ${team.season}, and a dotted line is a change of name.`,
    ),
    createTable(
      eras,
      [name, seasons, excess, wins, losses],
      eras.find((era) => era.seasons.includes(team)),
    ),
    createHtml(
      "p",
      { class: "adjacent-seasons" },
      createHtml("span", {}, previous ? createLink(previous, `← ${previous.season}`) : ""),
      createHtml("span", {}, next ? createLink(next, `${next.season} →`) : ""),
    ),
  ];
}

// biome-ignore lint/correctness/noUnusedVariables: other classic scripts call it.
function createTeamDetails(team) {
  const excluded = [
    [team.ties, "tie"],
    [team.forfeits, "forfeit"],
  ]
    .filter(([count]) => count)
    .map(([count, noun]) => formatCount(count, noun));
  const managers = team.stints.map((stint) => [
    createLink(stint.managers[0]),
    ` (${formatRecord(stint)})`,
  ]);
  return [
    createHeading(team.label),
    createHtml(
      "p",
      {},
      `${formatRecord(team)}, with ${formatCount(team.runs_scored, "run")} scored and `,
      `${formatInteger(team.runs_allowed)} allowed. `,
      excluded.length ? `Not counted: ${excluded.join(" and ")}. ` : "",
      managers.length ? ["Managed by ", joinNodes(managers), "."] : "",
    ),
    team.note ? createHtml("p", {}, createHtml("em", {}, team.note)) : [],
    createDistributionChart(team),
    createCaption(
      "Bars: the calibrated model. Dots: the paper's model. Orange line: the actual wins.",
    ),
    createModelTable(team),
    createHtml("h4", {}, "The franchise"),
    createFranchiseHistory(team),
  ].flat();
}

/** Return the details of `career`, whose rates are null if they are hidden. */
// biome-ignore lint/correctness/noUnusedVariables: other classic scripts call it.
function createManagerDetails(career) {
  const { stints, excess_per_162: rate, low_per_162: low, high_per_162: high } = career;
  const tenures = groupConsecutive(stints, (stint) => stint.teamSeason.franchiseSeasons);
  const description = `Excess wins of ${career.name} in each season.`;
  const { team, excess, wins, losses, percentile } = COLUMNS;
  return [
    createHeading(career.name),
    createHtml(
      "p",
      {},
      `${formatRecord(career)} in ${formatYears(career.first_season, career.last_season)}. `,
      `Excess wins: ${formatExcess(career.excess_wins)}, at percentile ${formatPercentile(career.percentile)}. `,
      rate === null
        ? "The career is too short for a rate per 162 games."
        : `Per 162 games: ${formatExcess(rate)}, with a 95% interval from ${formatExcess(low)} to ${formatExcess(high)}.`,
    ),
    createHistoryChart(
      stints,
      description,
      tenures.slice(1).map(([stint]) => stint.season),
    ),
    createCaption(`${description} A dotted line is a change of franchise.`),
    createTable(stints, [team, excess, wins, losses, percentile]),
  ];
}
