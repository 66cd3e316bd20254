// The lab's page: its selections, the stored code, and the messages from worker.js.

import playerMarkup from "../../condwins/notebook/player.html";
import "../../condwins/notebook/player.js";
import { createEditor } from "./editor.js";
import { createElement, PythonSession, showStatus } from "./python.js";

/** @import { ChainPlayer } from "../../condwins/notebook/player.js" */

const STORAGE_PREFIX = "condwins-lab:";

const getElement = (name) => document.getElementById(`lab-${name}`);

const { leagues, kernels, runtime } = JSON.parse(getElement("data").textContent);
const widget = document.getElementById("lab");
const selects = {
  league: /** @type {HTMLSelectElement} */ (getElement("league")),
  kernel: /** @type {HTMLSelectElement} */ (getElement("kernel")),
};
const player = /** @type {ChainPlayer} */ (getElement("player"));
// The edits since the page loaded. If the browser denies storage, this is their only copy.
const editedSources = new Map();
let editor, editorKernel;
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

function setRunning(value) {
  isRunning = value;
  // Unlike `disabled`, ariaDisabled keeps the keyboard focus on the button.
  getElement("run").ariaDisabled = String(isRunning);
  getElement("stop").ariaDisabled = String(!isRunning);
}

function terminateWorker() {
  session.terminate();
  setRunning(false);
}

function clearResults() {
  getElement("output").replaceChildren();
  getElement("output-panel").hidden = player.hidden = true;
  if (player.recording) player.pauseAt(0);
}

function showStart() {
  showStatus(widget, "busy", "Running your kernel…");
}

function appendOutput({ text }) {
  getElement("output-panel").hidden = false;
  getElement("output").append(text);
}

function playRecording({ recording }) {
  showStatus(widget, "busy", "Checking your kernel…");
  player.hidden = false;
  player.loadRecording(playerMarkup, recording);
  if (matchMedia("(prefers-reduced-motion)").matches) player.pauseAt(player.stepCount);
  else player.startPlayback();
}

function showVerdict({ verdict, lines: [heading, ...lines] }) {
  setRunning(false);
  const paragraphs = lines.map((line) => createElement("p", line.replace(/^- /, "")));
  showStatus(widget, verdict, heading, paragraphs);
}

function showError({ heading, line, text }) {
  setRunning(false);
  showStatus(widget, "failed", heading, [createElement("pre", text)]);
  if (line) editor.selectLine(line);
}

function showFailure({ text }) {
  setRunning(false);
  showStatus(widget, "failed", "Python could not run. Press Run to try again.", [
    createElement("pre", text),
  ]);
}

const session = new PythonSession(widget, runtime, {
  started: showStart,
  output: appendOutput,
  recording: playRecording,
  verdict: showVerdict,
  error: showError,
  failure: showFailure,
});

function runKernel() {
  if (isRunning || !session.checkServer()) return;
  clearResults();
  setRunning(true);
  showStart();
  const { fiber, cycles } = leagues[selects.league.value];
  session.callFunction("run_lab", editor.getSource(), fiber, cycles);
}

function stopKernel() {
  if (!isRunning) return;
  terminateWorker();
  showStatus(widget, "idle", "Stopped. Press Run to start again.");
}

/** Shows the selected league and starting point, and discards the results of the previous ones. */
function applySelection() {
  if (isRunning) terminateWorker();
  clearResults();
  showStatus(widget, "idle", "Press Run to check this kernel.");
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
