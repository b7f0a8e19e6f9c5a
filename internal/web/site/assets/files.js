// @ts-check
// Gathers the files that a person drops or chooses.

/** @typedef {{path: string, content: Blob}} Upload */

/**
 * @param {Iterable<File>} files
 * @returns {Upload[]}
 */
export function chosenFiles(files) {
  return [...files].map((file) => ({ path: file.webkitRelativePath || file.name, content: file }));
}

/**
 * @param {DataTransfer} transfer
 * @returns {Promise<Upload[]>}
 */
export async function droppedFiles(transfer) {
  // The items are gone once the event ends, so take them before any wait.
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry ? filesBelow(entry) : chosenFiles([/** @type {File} */ (item.getAsFile())]);
  });
  return (await Promise.all(found)).flat();
}

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<Upload[]>}
 */
async function filesBelow(entry) {
  if (entry.isFile) {
    const content = await new Promise((resolve, reject) => /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject));
    return [{ path: entry.fullPath.slice(1), content }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const children = [];
  for (;;) {
    /** @type {FileSystemEntry[]} A folder is listed in batches. */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return (await Promise.all(children.map(filesBelow))).flat();
    children.push(...batch);
  }
}
