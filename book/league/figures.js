// The SVG figures. Horizontal positions are percentages, so text keeps its size at any width.

import { createElement } from "../lab/python.js";

const MAX_TICK_COUNT = 7;
const TICK_STEPS = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000];
const PERCENT_STEPS = [1, 2, 5, 10, 20, 50];
const MIN_SHOWN_PROBABILITY = 1e-4;
const PLOT_HEIGHT = 170;
const ROW_HEIGHT = 20;
const AXIS_HEIGHT = 40;

function createShape(tag, attributes, ...children) {
  const shape = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  shape.append(...children);
  return shape;
}

/** A horizontal axis on which each number of wins from `min` to `max` has an equal width. */
class WinAxis {
  constructor(min, max) {
    this.min = min;
    this.max = max;
  }

  getWidth(winCount) {
    return `${(100 * winCount) / (this.max - this.min + 1)}%`;
  }

  getPosition(wins) {
    return this.getWidth(wins - this.min + 0.5);
  }

  /** Draws the numbers of wins from `low` to `high` as one bar. */
  drawBar(className, low, high, y, height) {
    const x = this.getPosition(low - 0.5);
    const width = this.getWidth(high - low + 1);
    return createShape("rect", { class: className, x, width, y, height });
  }

  drawLine(className, wins, y1, y2) {
    const x = this.getPosition(wins);
    return createShape("line", { class: className, x1: x, x2: x, y1, y2 });
  }

  /** Draws the grid lines of a plot whose height is `height`, and the labels below it. */
  drawTicks(height) {
    const step = TICK_STEPS.find((step) => (this.max - this.min) / step < MAX_TICK_COUNT);
    const shapes = [createShape("text", { x: "50%", y: height + 34 }, "Wins")];
    for (let wins = Math.ceil(this.min / step) * step; wins <= this.max; wins += step) {
      const label = createShape("text", { x: this.getPosition(wins), y: height + 16 }, `${wins}`);
      shapes.push(this.drawLine("grid", wins, 0, height), label);
    }
    return shapes;
  }
}

function drawProbabilityTicks(maxProbability) {
  const step = PERCENT_STEPS.find((step) => (100 * maxProbability) / step < 5);
  const shapes = [createShape("text", { class: "title", x: -36, y: -12 }, "Probability")];
  for (let percent = 0; percent <= 100 * maxProbability; percent += step) {
    const y = PLOT_HEIGHT * (1 - percent / 100 / maxProbability);
    shapes.push(
      createShape("line", { class: "grid", x1: 0, x2: "100%", y1: y, y2: y }),
      createShape("text", { class: "left", x: -5, y: y + 4 }, `${percent}%`),
    );
  }
  return shapes;
}

/** Returns a histogram of one team's distribution of wins, with its expected and actual wins. */
export function drawTeam(team) {
  const isShown = (probability, wins) => probability > MIN_SHOWN_PROBABILITY || wins === team.wins;
  const axis = new WinAxis(team.pmf.findIndex(isShown), team.pmf.findLastIndex(isShown));
  const maxProbability = Math.max(...team.pmf);
  const bars = team.pmf.slice(axis.min, axis.max + 1).map((probability, index) => {
    const wins = axis.min + index;
    const height = (PLOT_HEIGHT * probability) / maxProbability;
    return axis.drawBar("bar", wins + 0.08, wins - 0.08, PLOT_HEIGHT - height, height);
  });
  const description = `A histogram of the wins that the runs could have brought ${team.name}`;
  return createShape(
    "svg",
    { height: PLOT_HEIGHT + AXIS_HEIGHT, role: "img", "aria-label": description },
    ...axis.drawTicks(PLOT_HEIGHT),
    ...drawProbabilityTicks(maxProbability),
    ...bars,
    axis.drawLine("actual", team.wins, 0, PLOT_HEIGHT),
    axis.drawLine("expected dashed", team.expected_wins, 0, PLOT_HEIGHT),
  );
}

function drawRow(axis, team, y) {
  const center = y + ROW_HEIGHT / 2;
  return [
    ...team.bands.map(([low, high]) => axis.drawBar("band", low, high, center - 6, 12)),
    axis.drawLine("expected", team.expected_wins, center - 8, center + 8),
    createShape("circle", { cx: axis.getPosition(team.wins), cy: center, r: 4 }),
  ];
}

/** Returns a column of names, and beside it each team's intervals, expected and actual wins. */
export function drawLeague(teams) {
  const limits = teams.flatMap((team) => [...team.bands.flat(), team.wins]);
  const axis = new WinAxis(Math.min(...limits), Math.max(...limits));
  const height = ROW_HEIGHT * teams.length;
  const names = Object.assign(createElement("div"), { className: "names", ariaHidden: "true" });
  names.style.lineHeight = `${ROW_HEIGHT}px`;
  names.append(...teams.map((team) => createElement("div", team.name)));
  const description = "Each team's actual wins against its likely wins. The table has the numbers.";
  const plot = createShape(
    "svg",
    { height: height + AXIS_HEIGHT, role: "img", "aria-label": description },
    ...axis.drawTicks(height),
    ...teams.flatMap((team, index) => drawRow(axis, team, ROW_HEIGHT * index)),
  );
  return [names, plot];
}
