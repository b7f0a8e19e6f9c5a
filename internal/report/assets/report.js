// @ts-check
// Sorts and filters a library's overview. The listeners are on the document, so
// they also serve a report that is put into a page later.

/** @param {Element} overview */
function filterSkills(overview) {
  const words = /** @type {HTMLInputElement} */ (overview.querySelector("input")).value.toLowerCase().split(/\s+/);
  const alarm = /** @type {HTMLSelectElement} */ (overview.querySelector("select")).value;
  const rows = /** @type {NodeListOf<HTMLTableRowElement>} */ (overview.querySelectorAll("tbody tr"));
  let shown = 0;
  for (const row of rows) {
    const text = (row.textContent ?? "").toLowerCase();
    const matches = (alarm === "" || alarm === row.dataset.alarm) && words.every((word) => text.includes(word));
    row.hidden = !matches;
    document.getElementById(row.dataset.skill ?? "")?.toggleAttribute("hidden", !matches);
    shown += Number(matches);
  }
  /** @type {HTMLOutputElement} */ (overview.querySelector("output")).value = `${shown} of ${rows.length}`;
}

/** @param {HTMLTableCellElement} heading */
function sortSkills(heading) {
  const table = /** @type {HTMLTableElement} */ (heading.closest("table"));
  const byName = heading.cellIndex === 0;
  const ascending = heading.ariaSort ? heading.ariaSort === "descending" : byName;
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.ariaSort = ascending ? "ascending" : "descending";

  const { compare } = new Intl.Collator(undefined, { numeric: true });
  const entries = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, name: cell.firstChild?.textContent ?? "", value: Number(cell.dataset.value) };
  });
  entries.sort((a, b) => (ascending ? 1 : -1) * (byName ? compare(a.name, b.name) : a.value - b.value));
  const body = document.createElement("tbody");
  table.tBodies[0].remove();
  for (const { row } of entries) body.append(row);
  table.append(body);
}

/** @param {string} fragment a link's "#id" */
function openSkill(fragment) {
  const skill = document.getElementById(fragment.slice(1));
  if (skill instanceof HTMLDetailsElement) skill.open = true;
}

document.addEventListener("input", ({ target }) => {
  const overview = /** @type {Element} */ (target).closest(".overview");
  if (overview) filterSkills(overview);
});

document.addEventListener("click", ({ target }) => {
  const control = /** @type {Element} */ (target).closest(".overview a, .overview button");
  if (control instanceof HTMLAnchorElement) openSkill(control.hash);
  else if (control) sortSkills(/** @type {HTMLTableCellElement} */ (control.parentElement));
});

// Paper cannot be clicked, so unfold what needs attention.
addEventListener("beforeprint", () => {
  for (const skill of document.querySelectorAll('details.skill:not([data-alarm="0"])')) skill.setAttribute("open", "");
});

openSkill(location.hash);
