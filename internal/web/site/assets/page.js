// @ts-check
// Keeps the result in step with the editor and the files. The checker does all
// the judging, and writes the HTML that is shown.

import { check, privacy } from "./checker.js";
import { chosenFiles, droppedFiles } from "./files.js";

/** @typedef {import("./files.js").Upload} Upload */

const typingPause = 120;
const largestEditable = 1 << 20;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const editor = /** @type {HTMLTextAreaElement} */ (byId("editor"));
const result = byId("result");

/** @type {Upload[]} */
let files = [];
/** @type {Upload | undefined} The file that the editor shows. */
let edited;
/** Counts changes, so that an answer to an older state is never shown. */
let revision = 0;
let checked = 0;
let checking = false;
let timer = 0;

function form() {
  const data = new FormData();
  for (const { path, content } of files) if (content.size > 0 || files.length > 1) data.append("file", content, path);
  return data;
}

/** @param {unknown} [error] */
function showError(error) {
  byId("error").hidden = !error;
  byId("error").textContent = error ? `Not checked: ${error instanceof Error ? error.message : error}.` : "";
}

/**
 * @param {string} html
 * @param {unknown} [error]
 */
function show(html, error) {
  showError(error);
  result.innerHTML = html;
  result.ariaBusy = "false";
  byId("download").hidden = html === "";
  const verdict = result.querySelector(":scope > h1, .recommendation strong")?.textContent;
  const scope = edited && files.length === 1 ? " Only this one file was read." : "";
  byId("status").textContent = verdict ? `${verdict}.${scope}` : "";
  if (edited) linkPositions();
}

/** Makes each place in the edited file a button that selects its line. */
function linkPositions() {
  for (const position of /** @type {NodeListOf<HTMLElement>} */ (result.querySelectorAll("article .position"))) {
    const line = Number(position.dataset.line);
    if (line === 0 || position.dataset.file?.toLowerCase() !== "skill.md") continue;
    const button = Object.assign(document.createElement("button"), { type: "button", className: "position", textContent: position.textContent });
    button.addEventListener("click", () => {
      const lines = editor.value.split("\n");
      const end = lines.slice(0, line).join("\n").length;
      editor.setSelectionRange(end, end);
      editor.focus(); // scrolls to the caret
      editor.setSelectionRange(end - (lines[line - 1]?.length ?? 0), end);
    });
    position.replaceWith(button);
  }
}

/** Runs one check at a time, until the result is that of the latest change. */
async function refresh() {
  if (checking) return;
  checking = true;
  while (checked !== revision) {
    checked = revision;
    const data = form();
    try {
      const html = data.has("file") ? await check(data, "fragment") : "";
      if (checked === revision) show(html);
    } catch (error) {
      if (checked === revision) show("", error);
    }
  }
  checking = false;
}

/** @param {number} delay in milliseconds */
function changed(delay) {
  revision++;
  result.ariaBusy = "true";
  if (!result.hasChildNodes()) byId("status").textContent = "Checking…";
  clearTimeout(timer);
  timer = setTimeout(refresh, delay);
}

/** @param {Upload[]} uploads */
async function open(uploads) {
  const documents = uploads.filter(({ path }) => /(^|\/)skill\.md$/i.test(path) || (uploads.length === 1 && /^[^/]*\.md$/i.test(path)));
  const editable = documents.length === 1 && documents[0].content.size <= largestEditable ? documents[0] : undefined;
  // FileReader, unlike Blob.text, honours a UTF-16 byte order mark.
  editor.value = await new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(String(reader.result)), onerror: () => reject(reader.error) });
    reader.readAsText(editable?.content ?? new Blob());
  });
  [files, edited] = [uploads, editable];
  const lead = (edited ?? files[0])?.path ?? "SKILL.md";
  byId("editing").textContent = files.length > 1 ? `${lead} and ${files.length - 1} more` : lead;
  changed(0);
}

/** @param {string} text */
const openText = (text) => open([{ path: "SKILL.md", content: new Blob([text]) }]);

/** @param {unknown} error */
const showFailure = (error) => show("", error);

editor.addEventListener("input", () => {
  if (!edited) {
    edited = { path: "SKILL.md", content: new Blob() };
    files = [edited];
    byId("editing").textContent = edited.path;
  }
  edited.content = new Blob([editor.value]);
  changed(typingPause);
});

for (const id of ["folder", "file"]) {
  const picker = /** @type {HTMLInputElement} */ (byId(id));
  byId(`open-${id}`).addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    open(chosenFiles(picker.files ?? [])).catch(showFailure);
    picker.value = ""; // so that the same choice can be made again
  });
}

byId("example").addEventListener("click", () => openText(/** @type {HTMLTemplateElement} */ (byId("sample")).content.textContent ?? ""));
byId("clear").addEventListener("click", () => openText(""));

byId("download").addEventListener("click", async () => {
  try {
    const href = URL.createObjectURL(new Blob([await check(form(), "html")], { type: "text/html" }));
    Object.assign(document.createElement("a"), { href, download: "assay-report.html" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    showError(error);
  }
});

for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") droppedFiles(event.dataTransfer).then(open).catch(showFailure);
  });
}

byId("privacy").textContent = privacy;
// Text may have been pasted before this script loaded.
if (editor.value !== "") openText(editor.value);
