// Keeps a page up to date: a submission that is being judged, and the parts that are marked as live.

const LIVE_SECONDS = 5;

/**
 * The server's own markup, in which users' text is already escaped.
 * @param {string} address
 * @param {RequestInit} [options]
 */
export async function fetchPage(address, options) {
  const response = await fetch(address, options);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/**
 * Replaces the element with this id by its newer self. What the reader has opened stays open.
 * @param {Document} page
 * @param {string} id
 */
export function takeFrom(page, id) {
  const [old, newer] = [document.getElementById(id), page.getElementById(id)];
  if (!old || !newer) return;
  const folds = [...old.querySelectorAll("details")];
  for (const fold of newer.matches("[data-live]") ? newer.querySelectorAll("details") : []) {
    const same = folds.find((it) => it.firstElementChild?.textContent === fold.firstElementChild?.textContent);
    fold.open = same?.open ?? fold.open;
  }
  if (old.isEqualNode(newer)) return;
  const focusable = "a, button, summary";
  const focused = [...old.querySelectorAll(focusable)].indexOf(document.activeElement ?? old);
  const hadFocus = old === document.activeElement;
  old.replaceWith(newer);
  const focus = hadFocus ? newer : newer.querySelectorAll(focusable)[focused];
  if (focus instanceof HTMLElement) focus.focus({ preventScroll: true });
}

/**
 * Shows the progress of the submission in `#result`, and then its result.
 * @param {() => void} whenDone
 */
export function follow(whenDone) {
  const result = document.getElementById("result");
  const { events, page } = result?.dataset ?? {};
  const [heading, squares] = [result?.querySelector("h2"), result?.querySelector(".squares")];
  if (!result || !events || !page || !heading || !(squares instanceof HTMLElement)) return whenDone();
  const source = new EventSource(events);
  /** @type {Map<string, string>} */
  const verdicts = new Map();

  source.addEventListener("case", (event) => {
    const { name, verdict } = JSON.parse(event.data);
    verdicts.set(name, verdict);
  });
  source.addEventListener("progress", (event) => {
    if (!result.isConnected) return source.close();
    const { place, judged, total } = JSON.parse(event.data);
    heading.textContent = place ? `Handed in. It is number ${place} in the queue` : "Running";
    const known = [...verdicts.values()];
    const square = (/** @type {unknown} */ _, /** @type {number} */ index) =>
      Object.assign(document.createElement("i"), { className: known[index] ?? (index < judged ? "judged" : "") });
    squares.replaceChildren(...Array.from({ length: Math.min(total, Number(squares.dataset.max)) }, square));
  });
  const finish = async () => {
    source.close();
    const newer = await fetchPage(page).catch(() => undefined);
    if (!result.isConnected) return;
    if (!newer) return void setTimeout(finish, LIVE_SECONDS * 1000);
    // After a sign-out, the page has none.
    if (!newer.getElementById("result")) return;
    for (const id of ["result", "facts"]) takeFrom(newer, id);
    follow(whenDone);
  };
  source.addEventListener("done", finish);
  // A browser tries again by itself, but not after a refusal, such as a proxy's during a restart.
  source.addEventListener("error", () => {
    if (source.readyState === EventSource.CLOSED) setTimeout(finish, LIVE_SECONDS * 1000);
  });
}

async function keepLive() {
  for (;;) {
    const first = document.querySelector("[data-live]");
    if (!first) return;
    const seconds = Number(first.getAttribute("data-live")) || LIVE_SECONDS;
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    if (document.hidden || getSelection()?.isCollapsed === false) continue;
    const newer = await fetchPage(location.href).catch(() => undefined);
    for (const part of document.querySelectorAll("[data-live]")) {
      const isTypedIn = [...part.querySelectorAll("textarea")].some((it) => it.value || it === document.activeElement);
      if (newer && !isTypedIn) takeFrom(newer, part.id);
    }
  }
}

follow(() => {});
keepLive();
