// The lab's page: its selections, the stored code, and the messages from worker.js.

import playerMarkup from "../../condwins/notebook/player.html";
import "../../condwins/notebook/player.js";
import { createEditor } from "./editor.js";

/** @import { ChainPlayer } from "../../condwins/notebook/player.js" */

const WORKER_URL = new URL(
  "worker.js",
  /** @type {HTMLScriptElement} */ (document.currentScript).src,
);
const STORAGE_PREFIX = "condwins-lab:";

const getElement = (name) => document.getElementById(`lab-${name}`);
const createElement = (tag, textContent) =>
  Object.assign(document.createElement(tag), { textContent });
const formatMegabytes = (byteCount) => (byteCount / 1e6).toFixed(1);

const { leagues, kernels, runtime } = JSON.parse(getElement("data").textContent);
const selects = {
  league: /** @type {HTMLSelectElement} */ (getElement("league")),
  kernel: /** @type {HTMLSelectElement} */ (getElement("kernel")),
};
const player = /** @type {ChainPlayer} */ (getElement("player"));
const progressBar = /** @type {HTMLProgressElement} */ (getElement("progress"));
// The edits since the page loaded. If the browser denies storage, this is their only copy.
const editedSources = new Map();
let editor, editorKernel, worker;
let isRunning = false;

function loadSource(kernel) {
  let storedSource;
  try {
    storedSource = localStorage.getItem(STORAGE_PREFIX + kernel);
  } catch {}
  return editedSources.get(kernel) ?? storedSource ?? kernels[kernel];
}

function saveSource(kernel, source) {
  editedSources.set(kernel, source);
  try {
    if (source === kernels[kernel]) localStorage.removeItem(STORAGE_PREFIX + kernel);
    else localStorage.setItem(STORAGE_PREFIX + kernel, source);
  } catch {
    getElement("storage-warning").hidden = false;
  }
}

/** Replaces the status. `state` selects its colour, and `details` are elements. */
function showStatus(state, heading, details = []) {
  const status = getElement("status");
  status.dataset.state = state;
  status.replaceChildren(createElement("strong", heading), ...details);
}

function setRunning(value) {
  isRunning = value;
  // Unlike `disabled`, ariaDisabled keeps the keyboard focus on the button.
  getElement("run").ariaDisabled = String(isRunning);
  getElement("stop").ariaDisabled = String(!isRunning);
  getElement("download").hidden = true;
}

function terminateWorker() {
  if (worker) worker.onmessage = null;
  worker?.terminate();
  worker = undefined;
  setRunning(false);
}

function clearResults() {
  getElement("output").replaceChildren();
  getElement("output-panel").hidden = player.hidden = true;
  if (player.recording) player.pauseAt(0);
}

function showProgress({ receivedBytes, totalBytes }) {
  if (getElement("download").hidden) return;
  const isComplete = receivedBytes >= totalBytes;
  progressBar.value = receivedBytes / totalBytes;
  getElement("progress-text").textContent = isComplete
    ? "Starting the interpreter"
    : `${formatMegabytes(receivedBytes)} of ${formatMegabytes(totalBytes)} MB`;
}

function showStart() {
  getElement("download").hidden = true;
  showStatus("busy", "Running your kernel…");
}

function appendOutput({ text }) {
  getElement("output-panel").hidden = false;
  getElement("output").append(text);
}

function playRecording({ recording }) {
  showStatus("busy", "Checking your kernel…");
  player.hidden = false;
  player.loadRecording(playerMarkup, recording);
  if (matchMedia("(prefers-reduced-motion)").matches) player.pauseAt(player.stepCount);
  else player.startPlayback();
}

function showVerdict({ verdict, lines: [heading, ...lines] }) {
  setRunning(false);
  const paragraphs = lines.map((line) => createElement("p", line.replace(/^- /, "")));
  showStatus(verdict, heading, paragraphs);
}

function showError({ heading, line, text }) {
  setRunning(false);
  showStatus("failed", heading, [createElement("pre", text)]);
  if (line) editor.selectLine(line);
}

function showFailure({ text }) {
  terminateWorker();
  showStatus("failed", "Python could not run. Press Run to try again.", [
    createElement("pre", text),
  ]);
}

/** The handler of each `type` of message from worker.js. */
const messageHandlers = {
  progress: showProgress,
  started: showStart,
  output: appendOutput,
  recording: playRecording,
  verdict: showVerdict,
  error: showError,
  failure: showFailure,
};

function runKernel() {
  if (isRunning) return;
  if (location.protocol === "file:") {
    const advice =
      "Run `make serve` in the project's directory, and open the address that it prints.";
    showStatus("failed", "The lab needs a web server.", [createElement("p", advice)]);
    return;
  }
  clearResults();
  setRunning(true);
  showStatus("busy", worker ? "Running your kernel…" : "Loading Python…");
  if (!worker) {
    getElement("download").hidden = false;
    showProgress({ receivedBytes: 0, totalBytes: runtime.totalBytes });
    worker = new Worker(WORKER_URL, { type: "module" });
    worker.onmessage = ({ data }) => messageHandlers[data.type](data);
    worker.onerror = ({ message }) => showFailure({ text: message ?? "The worker did not load." });
  }
  worker.postMessage({
    runtime,
    source: editor.getSource(),
    league: leagues[selects.league.value],
  });
}

function stopKernel() {
  if (!isRunning) return;
  terminateWorker();
  showStatus("idle", "Stopped. Press Run to start again.");
}

/** Shows the selected league and starting point, and discards the results of the previous ones. */
function applySelection() {
  if (isRunning) terminateWorker();
  clearResults();
  showStatus("idle", "Press Run to check this kernel.");
  getElement("league-description").textContent = leagues[selects.league.value].description;
  const kernel = selects.kernel.value;
  if (kernel === editorKernel) return;
  // A new editor has a new undo history, so Undo cannot restore another starting point's code.
  editor?.destroy();
  editorKernel = kernel;
  editor = createEditor(getElement("editor"), loadSource(kernel), {
    onChange: (source) => saveSource(kernel, source),
    onRun: runKernel,
  });
}

/** Applies `#league=…&kernel=…`. A section's anchor leaves the selection unchanged. */
function readUrlFragment() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  if (editor && location.hash && !location.hash.includes("=")) return;
  for (const [name, select] of Object.entries(selects)) {
    select.value = parameters.get(name);
    if (!select.value) select.selectedIndex = 0;
  }
  applySelection();
}

function writeUrlFragment() {
  const parameters = new URLSearchParams({
    league: selects.league.value,
    kernel: selects.kernel.value,
  });
  history.replaceState(null, "", `#${parameters}`);
  applySelection();
}

selects.league.onchange = selects.kernel.onchange = writeUrlFragment;
getElement("run").onclick = runKernel;
getElement("stop").onclick = stopKernel;
getElement("restore").onclick = () => editor.setSource(kernels[editorKernel]);
addEventListener("hashchange", readUrlFragment);
readUrlFragment();
