// Adds sorting, filtering, the theme switch and the dialog to a page that is complete without them.

const PAGE_ROWS = 100;
const collator = new Intl.Collator(undefined, { numeric: true });

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function find(parent, selector, type) {
  const element = parent.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page has no ${selector}`);
  return element;
}

/**
 * A cell sorts by the number in its `data-key`, or else by its text.
 * @param {HTMLTableRowElement[]} rows
 * @param {number} column
 * @param {boolean} isDescending
 */
function sorted(rows, column, isDescending) {
  const keyed = rows.map((row) => {
    const cell = row.cells[column];
    return { row, number: Number(cell.dataset.key ?? 0), text: cell.dataset.key ? "" : cell.textContent };
  });
  keyed.sort((a, b) => (isDescending ? -1 : 1) * (a.number - b.number || collator.compare(a.text, b.text)));
  return keyed.map(({ row }) => row);
}

/** @param {Element} section */
function enhanceTable(section) {
  const body = find(section, "tbody", HTMLTableSectionElement);
  const search = find(section, "input", HTMLInputElement);
  const verdict = find(section, "select", HTMLSelectElement);
  const count = find(section, ".count output", HTMLOutputElement);
  const more = find(section, ".count button", HTMLButtonElement);
  const headings = [...find(section, "thead tr", HTMLTableRowElement).cells];
  const original = [...body.rows];
  /** @param {HTMLTableRowElement} row */
  const textOf = (row) => Array.from(row.cells, (cell) => cell.textContent.toLowerCase()).join("\n");
  let rows = original;

  function show(most = PAGE_ROWS) {
    const text = search.value.trim().toLowerCase();
    const matching = rows.filter(
      (row) => (!verdict.value || row.querySelector(`.${verdict.value}`)) && (!text || textOf(row).includes(text)),
    );
    body.replaceChildren();
    for (const row of matching.slice(0, most)) body.append(row);
    const filtered = matching.length < rows.length ? ` that match, among ${rows.length}` : "";
    count.value = `Showing ${body.rows.length} of ${matching.length}${filtered}`;
    more.hidden = matching.length <= most;
  }

  for (const heading of headings) {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    button.addEventListener("click", () => {
      const current = heading.getAttribute("aria-sort");
      const isDescending = current ? current === "ascending" : heading.dataset.first === "descending";
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
      rows = sorted(original, heading.cellIndex, isDescending);
      show();
    });
  }
  search.addEventListener("input", () => show());
  verdict.addEventListener("change", () => show());
  more.addEventListener("click", () => show(body.rows.length * 2));
  addEventListener("beforeprint", () => show(rows.length));
  show();
  section.classList.add("ready");
}

/** The address names the open judgement, so that it can be linked to and Back closes it. */
function enhanceDialog() {
  const dialog = find(document, "dialog", HTMLDialogElement);
  const content = find(dialog, "div", HTMLDivElement);

  function follow() {
    const stored = document.getElementById(`stored-${location.hash.slice(1)}`);
    if (!stored) return dialog.close();
    // This is the judge's own markup, in which users' text is already escaped.
    content.innerHTML = stored.textContent;
    dialog.showModal();
    dialog.scrollTop = 0;
  }

  dialog.addEventListener("click", (event) => {
    if (event.target === dialog) dialog.close();
  });
  dialog.addEventListener("close", () => {
    if (!dialog.open) history.replaceState(null, "", location.href.split("#")[0]);
  });
  find(dialog, "button", HTMLButtonElement).addEventListener("click", () => dialog.close());
  addEventListener("hashchange", follow);
  follow();
}

function enhanceTheme() {
  const button = find(document, "#theme", HTMLButtonElement);
  button.ariaPressed = String(matchMedia("(prefers-color-scheme: dark)").matches);
  button.addEventListener("click", () => {
    const isDark = button.ariaPressed !== "true";
    button.ariaPressed = String(isDark);
    document.documentElement.dataset.theme = isDark ? "dark" : "light";
  });
}

for (const section of document.querySelectorAll(".sortable")) enhanceTable(section);
enhanceDialog();
enhanceTheme();
