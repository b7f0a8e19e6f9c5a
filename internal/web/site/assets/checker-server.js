// @ts-check

export const privacy = `Files go to ${location.host} to be checked, and are not kept.`;

/**
 * @param {FormData} files
 * @param {string} format
 * @returns {Promise<string>}
 */
export async function check(files, format) {
  const response = await fetch(`api/check?format=${format}`, { method: "POST", body: files }).catch(() => {
    throw new Error("the server did not answer: it has stopped, the upload is too large, or a file has changed since it was opened");
  });
  if (response.ok) return response.text();
  const answer = await response.json().catch(() => ({ error: `the server answered ${response.status}` }));
  throw new Error(answer.error);
}
