// Runs a page's Python module in Pyodide. python.js terminates this worker to stop a call.

/** Makes every fetch report the bytes received so far, including Pyodide's own. */
function trackDownloads() {
  const originalFetch = self.fetch;
  let receivedBytes = 0;
  const countBytes = (chunk) => {
    receivedBytes += chunk.length;
    postMessage({ type: "progress", receivedBytes });
  };
  self.fetch = async (...parameters) => {
    try {
      const response = await originalFetch(...parameters);
      if (!response.ok) throw new Error(`${response.url} returned HTTP ${response.status}`);
      response
        .clone()
        .body.pipeTo(new WritableStream({ write: countBytes }))
        .catch(reportFailure);
      return response;
    } catch (error) {
      // Pyodide only logs some failed downloads, and then never finishes loading.
      reportFailure(error);
      throw error;
    }
  };
}

function reportFailure(error) {
  postMessage({ type: "failure", text: String(error?.message ?? error) });
}

async function loadSession({ archives, module }) {
  trackDownloads();
  const { loadPyodide } = await import("./pyodide/pyodide.mjs");
  const [pyodide, ...buffers] = await Promise.all([
    loadPyodide(),
    ...archives.map(async (name) => (await fetch(name)).arrayBuffer()),
  ]);
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const buffer of buffers) pyodide.unpackArchive(buffer, "zip", { extractDir });
  return pyodide.pyimport(module);
}

let sessionPromise;

self.onmessage = async ({ data: { runtime, name, parameters } }) => {
  try {
    sessionPromise ??= loadSession(runtime);
    const session = await sessionPromise;
    postMessage({ type: "started" });
    session[name](...parameters, (json) => postMessage(JSON.parse(json)));
  } catch (error) {
    reportFailure(error);
  }
};
