// The league page: its buttons, and the messages from league_session.py.

import { createElement, PythonSession, showStatus } from "../lab/python.js";
import { ScoreForm } from "./form.js";
import { hideResult, showResult } from "./result.js";

// Enough for the package's limit on games. A text box with much more stops responding.
const MAX_BYTES = 10_000_000;
const COMMAND = "condwins analyze FILE";

const getElement = (name) => document.getElementById(`league-${name}`);

const { example, runtime } = JSON.parse(getElement("data").textContent);
const widget = document.getElementById("league");
const fileInput = /** @type {HTMLInputElement} */ (getElement("file"));
let isRunning = false;
/** Whether the scores changed after the running call began, so that its reply is out of date. */
let isStale = false;

function setRunning(value) {
  isRunning = value;
  // Unlike `disabled`, ariaDisabled keeps the keyboard focus on the button.
  getElement("run").ariaDisabled = getElement("open").ariaDisabled = String(isRunning);
  getElement("stop").ariaDisabled = String(!isRunning);
}

function handleChange() {
  isStale = true;
  hideResult();
  if (!isRunning) showStatus(widget, "idle", "Press Analyse for the result of these scores.");
}

function showStart() {
  showStatus(widget, "busy", "Reading the scores…");
}

function showRefusal({ text, command }) {
  const details = [createElement("p", text)];
  if (command) {
    const advice = "Use the command, with the file of these scores as FILE:";
    details.push(createElement("p", advice), createElement("pre", command));
  }
  showStatus(widget, "failed", "These scores were not analysed.", details);
}

function showAnalysis(result) {
  const notes = result.notes.map((note) => createElement("p", note));
  showStatus(widget, "passed", result.summary, notes);
  showResult(result);
}

function showFailure({ text }) {
  setRunning(false);
  const details = [createElement("pre", text)];
  showStatus(widget, "failed", "Python could not run. Try again.", details);
}

/** Returns a handler that ends the call, and passes on its reply unless that is out of date. */
const handleReply = (showReply) => (message) => {
  setRunning(false);
  if (isStale) handleChange();
  else showReply(message);
};

function startCall(name, ...parameters) {
  if (!session.checkServer()) return;
  isStale = false;
  setRunning(true);
  hideResult();
  showStart();
  session.callFunction(name, ...parameters);
}

function refuseSize(name) {
  hideResult();
  const text = `${name} is larger than this page's limit of ${MAX_BYTES / 1e6} MB.`;
  showRefusal({ text, command: COMMAND });
}

function analyzeScores() {
  if (isRunning) return;
  if (form.text.length > MAX_BYTES) refuseSize(form.name);
  else startCall("analyze_scores", form.text, form.name);
}

async function openFile() {
  const [file] = fileInput.files;
  fileInput.value = ""; // So that choosing the same file again is a change.
  if (!file) return;
  if (file.size > MAX_BYTES) {
    refuseSize(file.name);
    return;
  }
  try {
    startCall("open_file", await file.arrayBuffer(), file.name);
  } catch (error) {
    hideResult();
    showRefusal({ text: `Cannot read ${file.name}: ${error.message}`, command: "" });
  }
}

function analyzeFile({ name, text }) {
  setRunning(false);
  if (text.length > MAX_BYTES) {
    refuseSize(name);
    return;
  }
  form.openText(name, text);
  analyzeScores();
}

function stopCall() {
  if (!isRunning) return;
  session.terminate();
  setRunning(false);
  showStatus(widget, "idle", "Stopped. Press Analyse to start again.");
}

const form = new ScoreForm(example, handleChange);
const session = new PythonSession(widget, runtime, {
  started: showStart,
  opened: analyzeFile,
  result: handleReply(showAnalysis),
  refusal: handleReply(showRefusal),
  failure: showFailure,
});

getElement("run").onclick = analyzeScores;
getElement("stop").onclick = stopCall;
getElement("open").onclick = () => isRunning || fileInput.click();
fileInput.onchange = openFile;
