// Runs lab_session.py in Pyodide. The page terminates this worker to stop the reader's code.

/** Makes every fetch report the fraction of `totalBytes` received, including Pyodide's own. */
function trackDownloads(totalBytes) {
  const originalFetch = self.fetch;
  let receivedBytes = 0;
  const countBytes = (chunk) => {
    receivedBytes += chunk.length;
    postMessage({ type: "progress", receivedBytes, totalBytes });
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

async function loadSession({ archives, totalBytes }) {
  trackDownloads(totalBytes);
  const { loadPyodide } = await import("./pyodide/pyodide.mjs");
  const [pyodide, ...buffers] = await Promise.all([
    loadPyodide(),
    ...archives.map(async (name) => (await fetch(name)).arrayBuffer()),
  ]);
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const buffer of buffers) pyodide.unpackArchive(buffer, "zip", { extractDir });
  return pyodide.pyimport("lab_session");
}

let sessionPromise;

self.onmessage = async ({ data: { runtime, source, league } }) => {
  try {
    sessionPromise ??= loadSession(runtime);
    const session = await sessionPromise;
    postMessage({ type: "started" });
    session.run_lab(source, league.fiber, league.cycles, (json) => postMessage(JSON.parse(json)));
  } catch (error) {
    reportFailure(error);
  }
};
