// The league page: its buttons, and the messages from league_session.py.

import { createElement, PythonSession, showStatus } from "../lab/python.js";
import { ScoreForm } from "./form.js";
import { hideResult, showResult } from "./result.js";

// A text box with much more stops responding. A college season has about 8,000 games.
const MAX_LINE_COUNT = 20_000;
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

const isTooLarge = (text) =>
  text.length > MAX_BYTES || text.trimEnd().split(/\r\n?|\n/).length > MAX_LINE_COUNT;

function refuseSize(name) {
  hideResult();
  const limits = `${MAX_LINE_COUNT.toLocaleString("en")} lines or ${MAX_BYTES / 1e6} MB`;
  const text = `${name} exceeds this page's limit of ${limits}.`;
  showRefusal({ text, command: COMMAND });
}

function analyzeScores() {
  if (isRunning) return;
  if (isTooLarge(form.text)) refuseSize(form.name);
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
  if (isTooLarge(text)) {
    refuseSize(name);
    return;
  }
  form.openText(name, text);
  analyzeScores();
}

function validatePaste(event) {
  if (!isTooLarge(event.clipboardData.getData("text"))) return;
  event.preventDefault();
  refuseSize("The pasted text");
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
getElement("scores").onpaste = validatePaste;
fileInput.onchange = openFile;
