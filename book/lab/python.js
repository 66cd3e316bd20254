// A page's connection to worker.js, and the status and progress that the lab and the league share.

const formatMegabytes = (byteCount) => (byteCount / 1e6).toFixed(1);

export const createElement = (tag, textContent = "") =>
  Object.assign(document.createElement(tag), { textContent });

/** Replaces the status inside `widget`. `state` selects its colour, and `details` are elements. */
export function showStatus(widget, state, heading, details = []) {
  const status = widget.querySelector(".widget-status");
  status.dataset.state = state;
  status.replaceChildren(createElement("strong", heading), ...details);
}

/** Calls functions of a Python module in a worker, which it starts when it is first needed. */
export class PythonSession {
  /** @type {Worker | undefined} */
  #worker;
  #widget;
  #runtime;
  #handlers;
  /** @type {HTMLElement} */
  #download;

  /**
   * @param {HTMLElement} widget Contains the status and the progress bar.
   * @param {object} runtime From `write_runtime` in lab_assets.py.
   * @param {Record<string, (message: any) => void>} handlers The handler of each `type` of message:
   *   the worker's `started` and `failure`, and those that the Python module sends.
   */
  constructor(widget, runtime, handlers) {
    this.#widget = widget;
    this.#runtime = runtime;
    this.#handlers = handlers;
    this.#download = widget.querySelector(".widget-download");
  }

  /** Whether a worker can start. If not, the status says why. */
  checkServer() {
    if (location.protocol !== "file:") return true;
    const advice =
      "Run `make serve` in the project's directory, and open the address that it prints.";
    const details = [createElement("p", advice)];
    showStatus(this.#widget, "failed", "This page needs a web server.", details);
    return false;
  }

  /** Calls the module's function `name` with `parameters`, and a function that sends JSON. */
  callFunction(name, ...parameters) {
    if (!this.#worker) this.#startWorker();
    this.#worker.postMessage({ runtime: this.#runtime, name, parameters });
  }

  /** Stops any running call. The next one loads Python again. */
  terminate() {
    if (this.#worker) this.#worker.onmessage = null;
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#download.hidden = true;
  }

  #startWorker() {
    showStatus(this.#widget, "busy", "Loading Python…");
    this.#download.hidden = false;
    this.#showProgress(0);
    this.#worker = new Worker(this.#runtime.workerUrl, { type: "module" });
    this.#worker.onmessage = ({ data }) => this.#handleMessage(data);
    this.#worker.onerror = ({ message }) =>
      this.#handleMessage({ type: "failure", text: message ?? "The worker did not load." });
  }

  #handleMessage(message) {
    if (message.type === "progress") {
      this.#showProgress(message.receivedBytes);
      return;
    }
    this.#download.hidden = true;
    if (message.type === "failure") this.terminate();
    this.#handlers[message.type](message);
  }

  #showProgress(receivedBytes) {
    const { totalBytes } = this.#runtime;
    this.#download.querySelector("progress").value = receivedBytes / totalBytes;
    this.#download.querySelector("span").textContent =
      receivedBytes >= totalBytes
        ? "Starting the interpreter"
        : `${formatMegabytes(receivedBytes)} of ${formatMegabytes(totalBytes)} MB`;
  }
}
