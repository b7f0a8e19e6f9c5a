// Runs the WebAssembly checker off the page's thread. After any fault the page
// starts a new worker, since Go's state is then lost.

importScripts("wasm_exec.js");

/** @returns {Promise<void>} */
async function load() {
  const go = new Go();
  const response = await fetch("assay.wasm");
  if (!response.ok) throw new Error(`assay.wasm: ${response.status}`);
  // Not every static host knows this type, which streaming needs.
  const typed = new Response(response.body, { headers: { "Content-Type": "application/wasm" } });
  go.run((await WebAssembly.instantiateStreaming(typed, go.importObject)).instance);
}

const loaded = load();

/** @param {MessageEvent<{contentType: string, body: ArrayBuffer, format: string}>} event */
onmessage = async ({ data, ports }) => {
  try {
    await loaded;
    const { report, error } = assayCheck(data.contentType, new Uint8Array(data.body), data.format);
    ports[0].postMessage({ report, error });
  } catch (fault) {
    reportError(fault);
  }
};
