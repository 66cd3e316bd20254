// Replays a chain recorded by player.py or by the lab. It draws no random numbers.

const MAX_TICK_COUNT = 10;
const MAX_LABELLED_BAR_COUNT = 10;
const MAX_HIGHLIGHT_SPEED = 3; // Steps per second.
const MIN_FAST_SPEED = 200;
const MAX_FAST_SECONDS = 15; // The longest duration of a whole recording at the speed "Fast".
const MAX_FRAME_MILLISECONDS = 250;
const TRACE_STEP_COUNT = 30;

const computeSum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const formatPercent = (fraction) => `${(100 * fraction).toFixed(0)}%`;
const formatCount = (count) => count.toLocaleString("en");
const formatInteger = (value) => String(value).replace("-", "−");
const formatHeight = (value, max) => `${(100 * Math.min(value / max, 1)).toFixed(1)}%`;
const buildRange = (min, max) => Array.from({ length: max - min + 1 }, (_, index) => min + index);

// A pmf is [offset, probabilities], where offset is the first value.
const getProbability = ([offset, probabilities], value) => probabilities[value - offset] ?? 0;
const getSupport = ([offset, probabilities]) =>
  buildRange(offset, offset + probabilities.length - 1);

function appendElement(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

/** Returns a round interval that labels at most maxTickCount of valueCount consecutive integers. */
function chooseTickInterval(valueCount, maxTickCount = MAX_TICK_COUNT) {
  return [1, 2, 5, 10, 20, 50].find((interval) => valueCount <= interval * maxTickCount) ?? 100;
}

/** Draws one bar for each of the values. Returns each bar's container. */
function drawBars(chart, values, heights, maxHeight) {
  const tickInterval = chooseTickInterval(values.length);
  chart.replaceChildren();
  return values.map((value, index) => {
    const column = appendElement(chart, "div", { className: "column" });
    const plot = appendElement(column, "div", { className: "plot" });
    const bar = appendElement(plot, "div", { className: "bar" });
    bar.style.height = formatHeight(heights[index], maxHeight);
    const textContent = value % tickInterval ? "" : value;
    appendElement(column, "div", { className: "label tick", textContent });
    return plot;
  });
}

export class ChainPlayer extends HTMLElement {
  connectedCallback() {
    const data = this.querySelector("script");
    if (data && !this.shadowRoot) this.loadRecording(...JSON.parse(data.textContent));
  }

  disconnectedCallback() {
    if (this.recording) this.pauseAt(this.position);
  }

  /** Shows the start of a recording. The markup is the content of player.html. */
  loadRecording(markup, recording) {
    cancelAnimationFrame(this.frameRequest);
    const root = this.shadowRoot ?? this.attachShadow({ mode: "open" });
    root.innerHTML = markup;
    this.slider = root.querySelector("input");
    this.tableElement = root.querySelector("table");
    this.speedSelect = /** @type {HTMLSelectElement} */ (this.getElement("speed"));
    this.cellSelect = /** @type {HTMLSelectElement} */ (this.getElement("cell"));
    this.frameRequest = null;
    this.recording = recording;
    this.stepCount = recording.chain.length - 1;
    this.slider.max = String(this.stepCount);
    this.stepsPerDraw = recording.gibbs?.cycles.length ?? 1;
    this.hasProposals = recording.proposals.some((proposal) => proposal !== null);
    this.getElement(recording.gibbs ? "trace-panel" : "conditional-panel").hidden = true;
    this.buildTable();
    for (const cell of recording.cells.keys()) {
      appendElement(this.cellSelect, "option", { text: this.formatCell(cell) });
    }
    this.cellSelect.selectedIndex = recording.selectedCell;

    this.cellSelect.onchange = () => this.renderPosition(this.position);
    this.getElement("step").onclick = () => this.pauseAt(this.position + 1);
    this.getElement("reset").onclick = () => this.pauseAt(0);
    this.getElement("play").onclick = () =>
      this.frameRequest ? this.pauseAt(this.position) : this.startPlayback();
    this.slider.oninput = () => this.pauseAt(this.slider.valueAsNumber);
    // Sphinx would otherwise treat an arrow key on the slider as a request for the next page.
    this.onkeydown = (event) => {
      if (event.key.startsWith("Arrow")) event.stopPropagation();
    };
    this.renderPosition(0);
  }

  getElement(id) {
    return this.shadowRoot.getElementById(id);
  }

  /** Returns the table after `position` steps. */
  getTable(position) {
    return this.recording.tables[this.recording.chain[position]];
  }

  /** Returns the table that step number `position` rejected, if there is one. */
  getRejectedProposal(position) {
    const { chain, proposals, tables } = this.recording;
    const proposal = proposals[position - 1];
    const isRejected = chain[position] === chain[position - 1] && proposal !== chain[position];
    return isRejected ? tables[proposal] : undefined;
  }

  formatCell(cell) {
    return this.recording.cells[cell].map((team) => this.recording.teams[team]).join(" against ");
  }

  buildTable() {
    const { teams, cells } = this.recording;
    const table = this.tableElement;
    const headerRow = table.createTHead().insertRow();
    for (const textContent of ["Team", ...teams, "Scored"]) {
      appendElement(headerRow, "th", { scope: "col", textContent });
    }
    const appendRow = (section, textContent) => {
      const row = section.insertRow();
      appendElement(row, "th", { scope: "row", textContent });
      return row;
    };
    const body = table.createTBody();
    this.rowMargins = [];
    this.grid = teams.map((team) => {
      const row = appendRow(body, team);
      const elements = teams.map(() => appendElement(row, "td"));
      this.rowMargins.push(appendElement(row, "td", { className: "margin scored" }));
      return elements;
    });
    for (const element of this.grid.flat()) {
      appendElement(element, "span", { textContent: "–", ariaHidden: "true" });
      appendElement(element, "span", { className: "visually-hidden", textContent: "no games" });
    }
    const footer = appendRow(table.createTFoot(), "Allowed");
    this.columnMargins = teams.map(() =>
      appendElement(footer, "td", { className: "margin allowed" }),
    );
    this.cellElements = cells.map(([scorer, opponent]) => this.grid[scorer][opponent]);
  }

  startPlayback() {
    let targetPosition = (this.position % this.stepCount) + 1;
    let previousTime;
    const renderFrame = (time) => {
      const fastSpeed = Math.max(MIN_FAST_SPEED, this.stepCount / MAX_FAST_SECONDS);
      const speed = Number(this.speedSelect.value) || fastSpeed;
      this.tableElement.classList.toggle("fast", speed > MAX_HIGHLIGHT_SPEED);
      // A hidden tab gets no frames. The cap makes it resume from the same position.
      const elapsed = Math.min(time - (previousTime ?? time), MAX_FRAME_MILLISECONDS);
      targetPosition += (elapsed / 1000) * speed;
      previousTime = time;
      if (targetPosition >= this.stepCount) return this.pauseAt(this.stepCount);
      if (Math.floor(targetPosition) !== this.position)
        this.renderPosition(Math.floor(targetPosition));
      this.frameRequest = requestAnimationFrame(renderFrame);
    };
    this.getElement("play").textContent = "Pause";
    this.frameRequest = requestAnimationFrame(renderFrame);
  }

  /** Stops at `position`. Only such a step is announced to a screen reader. */
  pauseAt(position) {
    cancelAnimationFrame(this.frameRequest);
    this.frameRequest = null;
    this.tableElement.classList.remove("fast");
    this.getElement("play").textContent = "Play";
    this.renderPosition(Math.min(position, this.stepCount));
    this.getElement("announcement").textContent = this.getElement("description").textContent;
  }

  renderPosition(position) {
    this.position = position;
    this.slider.valueAsNumber = position;
    this.getElement("step").ariaDisabled = String(position === this.stepCount);
    this.renderTable();
    this.renderHistogram();
    const description = this.recording.gibbs ? this.renderGibbsStep() : this.renderKernelStep();
    this.getElement("description").textContent = position
      ? `Step ${formatCount(position)} of ${formatCount(this.stepCount)}: ${description}`
      : `This is the observed table. ${description}`;
  }

  renderTable() {
    this.cellElements.forEach((element, cell) => {
      element.replaceChildren();
      element.className = "";
      const textContent = formatInteger(this.getTable(this.position)[cell]);
      appendElement(element, "span", { className: "runs", textContent });
    });
    const parseRuns = (element) => element.querySelector(".runs")?.textContent.replace("−", "-");
    const values = this.grid.map((row) => row.map((element) => Number(parseRuns(element) ?? 0)));
    values.forEach((row, team) => {
      this.rowMargins[team].textContent = computeSum(row);
      this.columnMargins[team].textContent = computeSum(values.map((other) => other[team]));
    });
  }

  highlightCell(cell, className, change, note = `was ${this.getTable(this.position - 1)[cell]}`) {
    const element = Object.assign(this.cellElements[cell], { className });
    appendElement(element, "span", { className: "change", textContent: ` ${change}` });
    appendElement(element, "span", { className: "previous", textContent: ` ${note}` });
  }

  /** Draws the step's cycle and full conditional. Returns its description. */
  renderGibbsStep() {
    const { cycles, conditionals, conditionalIndices } = this.recording.gibbs;
    // At position 0 it shows the distribution that the first step draws from.
    const stepIndex = Math.max(this.position - 1, 0);
    const cycle = cycles[stepIndex % cycles.length];
    const [freeCell] = cycle;
    const value = this.position ? this.getTable(this.position)[freeCell] : null;
    this.renderConditional(freeCell, conditionals[conditionalIndices[stepIndex]], value);
    if (!this.position) return `The first step will redraw ${this.formatCell(freeCell)}.`;

    cycle.forEach((cell, index) => {
      const className = index === 0 ? "plus free" : index % 2 ? "minus" : "plus";
      this.highlightCell(cell, className, index % 2 ? "−t" : "+t");
    });
    const previous = this.getTable(this.position - 1)[freeCell];
    const effect =
      value === previous ? "The table is unchanged." : "Its cycle shifts, and no margin changes.";
    return `${this.formatCell(freeCell)} held ${previous} and drew ${value},
      so t = ${formatInteger(value - previous)}. ${effect}`;
  }

  renderConditional(freeCell, pmf, drawnValue) {
    const support = [...getSupport(pmf), ...getSupport(this.recording.marginals[freeCell])];
    const values = buildRange(Math.min(...support), Math.max(...support));
    const probabilities = values.map((value) => getProbability(pmf, value));
    const maxHeight = Math.max(...probabilities);
    const chart = this.getElement("conditional");
    const hasAllLabels = values.length <= MAX_LABELLED_BAR_COUNT;
    drawBars(chart, values, probabilities, maxHeight).forEach((plot, index) => {
      const probability = probabilities[index];
      const isDrawn = values[index] === drawnValue;
      if (isDrawn) plot.firstChild.classList.add("sampled");
      if (isDrawn && hasAllLabels) plot.nextSibling.textContent = `▲${drawnValue}`;
      if (!probability || !(hasAllLabels || isDrawn)) return;
      const percent = probability < 0.005 ? "<1%" : formatPercent(probability);
      const textContent = hasAllLabels ? percent : `▲${drawnValue}: ${percent}`;
      const label = appendElement(plot, "div", { className: "label", textContent });
      label.style.bottom = hasAllLabels ? formatHeight(probability, maxHeight) : "100%";
    });
    const entries = values.map(
      (value, index) => `${value}: ${formatPercent(probabilities[index])}`,
    );
    chart.ariaLabel = `The probability of each number of runs. ${entries.join(", ")}.`;
    this.getElement("conditional-axis").textContent = `Runs, ${this.formatCell(freeCell)}`;
  }

  /** Draws the step's move or rejected proposal, and the trace. Returns its description. */
  renderKernelStep() {
    const { position, recording } = this;
    this.renderTrace();
    if (!position) return "Press Step for one step, or Play for all of them.";

    const rejected = this.getRejectedProposal(position);
    const previous = this.getTable(position - 1);
    (rejected ?? this.getTable(position)).forEach((runs, cell) => {
      const change = runs - previous[cell];
      if (!change) return;
      const label = change > 0 ? `+${change}` : formatInteger(change);
      if (rejected) this.highlightCell(cell, "rejected", label, `not ${formatInteger(runs)}`);
      else this.highlightCell(cell, change > 0 ? "plus" : "minus", label);
    });
    const state = recording.chain[position];
    const proposal = recording.proposals[position - 1];
    if (recording.outsideFiber.includes(state)) {
      return "this table is negative, infeasible or has other margins. The recording ends here.";
    }
    if (rejected) {
      const reason = recording.outsideFiber.includes(proposal) ? " has weight 0, and" : "";
      return `the dashed proposal${reason} was rejected. The same table counts again.`;
    }
    if (state === recording.chain[position - 1]) return "the same table counts again.";
    return proposal === state ? "the proposal was accepted." : "the chain moved to a new table.";
  }

  renderTrace() {
    const cell = this.cellSelect.selectedIndex;
    const positions = buildRange(Math.max(0, this.position - TRACE_STEP_COUNT), this.position);
    const support = getSupport(this.recording.marginals[cell]);
    const [min, max] = [support[0] - 1, support.at(-1) + 1];
    const getX = (position) => 36 + ((position - positions[0]) * 256) / TRACE_STEP_COUNT;
    const getY = (runs) => 142 - (134 * (Math.max(min, Math.min(runs, max)) - min)) / (max - min);
    const setPath = (id, parts) => this.getElement(id).setAttribute("d", parts.join(""));

    const tickInterval = chooseTickInterval(max - min + 1, 8);
    const ticks = buildRange(min, max).filter((runs) => runs % tickInterval === 0);
    this.getElement("trace-labels").innerHTML = ticks
      .map((runs) => `<text x="24" y="${getY(runs) + 4}">${formatInteger(runs)}</text>`)
      .join("");
    setPath(
      "trace-grid",
      ticks.map((runs) => `M30 ${getY(runs)}H300`),
    );
    const levels = positions.map((position) => getY(this.getTable(position)[cell]));
    const segments = positions.map((position, index) => `V${levels[index]}H${getX(position) + 4}`);
    setPath("trace-chain", [`M32 ${levels[0]}`, ...segments]);
    const crosses = positions.map((position) => {
      const proposal = this.getRejectedProposal(position);
      return proposal ? `M${getX(position) - 3} ${getY(proposal[cell]) - 3}l6 6m0 -6l-6 6` : "";
    });
    setPath("trace-rejections", crosses);
    this.getElement("trace-legend").textContent = `Runs, ${this.formatCell(cell)}. ${
      this.hasProposals ? "Each × is a rejected proposal." : "This kernel names no proposal."
    }`;
  }

  renderHistogram() {
    const cell = this.cellSelect.selectedIndex;
    const pmf = this.recording.marginals[cell];
    const drawCount = Math.floor(this.position / this.stepsPerDraw);
    const counts = new Map();
    for (const draw of buildRange(1, drawCount)) {
      const runs = this.getTable(draw * this.stepsPerDraw)[cell];
      counts.set(runs, (counts.get(runs) ?? 0) + 1);
    }
    // The axis covers every table of the fiber that the chain visits, so it stays fixed.
    const { chain, tables, outsideFiber } = this.recording;
    const visited = [...new Set(chain).difference(new Set(outsideFiber))];
    const support = [...getSupport(pmf), ...new Set(visited.map((state) => tables[state][cell]))];
    const values = buildRange(Math.min(...support), Math.max(...support));
    const exact = values.map((runs) => getProbability(pmf, runs));
    const sampled = values.map((runs) => (counts.get(runs) ?? 0) / (drawCount || 1));

    const chart = this.getElement("histogram");
    const maxHeight = Math.max(1.2 * Math.max(...exact), ...sampled);
    drawBars(chart, values, sampled, maxHeight).forEach((plot, index) => {
      plot.firstChild.classList.add("sampled");
      const mark = appendElement(plot, "div", { className: "exact" });
      mark.style.bottom = formatHeight(exact[index], maxHeight);
    });
    const entries = values.map(
      (runs, index) => `${runs}: ${formatPercent(sampled[index])}, ${formatPercent(exact[index])}`,
    );
    chart.ariaLabel = `For each number of runs, its proportion of the draws and its exact probability.
      ${entries.join("; ")}.`;
    const distance = 1 - computeSum(sampled.map((value, index) => Math.min(value, exact[index])));
    this.getElement("summary").textContent = this.formatSummary(drawCount, distance);
  }

  formatSummary(drawCount, distance) {
    const unit = this.recording.gibbs ? "sweep" : "step";
    if (!drawCount) return `The table after each ${unit} is one draw.`;
    const summary = `Draws: ${formatCount(drawCount)}. Total variation distance: ${distance.toFixed(3)}.`;
    if (!this.hasProposals) return summary;
    const rejections = buildRange(1, this.position).filter((step) =>
      this.getRejectedProposal(step),
    );
    return `${summary} Rejected: ${formatPercent(rejections.length / this.position)}.`;
  }
}

if (!customElements.get("chain-player")) customElements.define("chain-player", ChainPlayer);
