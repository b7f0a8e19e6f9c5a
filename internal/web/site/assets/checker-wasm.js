// @ts-check

export const privacy = "The checker runs in this browser. Nothing is uploaded.";

/** @type {Worker | undefined} Started at once, so that it loads while the visitor pastes. */
let worker = startWorker();

function startWorker() {
  const started = new Worker("worker.js");
  started.addEventListener("error", (event) => {
    event.preventDefault(); // the check that is waiting reports it
    started.terminate();
    worker = undefined;
  });
  return started;
}

/**
 * @param {FormData} files
 * @param {string} format
 * @returns {Promise<string>}
 */
export async function check(files, format) {
  const form = new Response(files);
  const contentType = form.headers.get("Content-Type");
  const body = await form.arrayBuffer();
  const current = (worker ??= startWorker());
  const { port1: answers, port2: replies } = new MessageChannel();
  const finished = new AbortController();
  try {
    return await new Promise((resolve, reject) => {
      answers.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data.report));
      current.addEventListener("error", (event) => reject(new Error(`the checker stopped: ${event.message ?? "it could not be loaded"}`)), finished);
      current.postMessage({ contentType, body, format }, [body, replies]);
    });
  } finally {
    finished.abort();
    answers.close();
  }
}
