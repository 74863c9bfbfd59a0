// The pages of an exam or a contest: a clock that follows the server's, and a scoreboard that stays up to date.

import { fetchPage, takeFrom } from "./site.js";

/** A whole hall may have the scoreboard open, and nobody works there. */
const ASK_MS = document.querySelector(":not(.projected) > * > #board") ? 45_000 : 15_000;
const RETRY_MS = 3000;
const PAGE_TURN_MS = 12_000;

const address = document.getElementById("clock-bar")?.dataset.from ?? "";
/** By this computer's clock, which need not be right. */
let ends = Number.NaN;
let [lastAsked, hasFailed] = [Date.now(), false];

function readClock() {
  ends = Date.now() + 1000 * Number(document.getElementById("clock")?.dataset.seconds);
  document.documentElement.dataset.ends = String(ends);
  if (ends > Date.now()) document.dispatchEvent(new Event("clock-runs"));
}

async function askServer() {
  lastAsked = Date.now();
  const page = await fetchPage(address).catch(() => undefined);
  const state = document.getElementById("clock-state");
  hasFailed = !page?.getElementById("clock");
  if (page && !hasFailed) {
    for (const id of ["clock", "clock-state", "news"]) takeFrom(page, id);
    return readClock();
  }
  if (!state) return;
  if (page?.querySelector("[name=password]")) state.textContent = "This browser is signed out. Sign in again to go on.";
  else state.textContent = "The server does not answer. Keep this page open, and go on.";
}

function tick() {
  const [clock, left] = [document.getElementById("clock"), Math.max(0, Math.ceil((ends - Date.now()) / 1000))];
  if (clock && !Number.isNaN(left)) {
    const two = (/** @type {number} */ count) => String(Math.floor(count) % 60).padStart(2, "0");
    clock.textContent = `${Math.floor(left / 3600)}:${two(left / 60)}:${two(left)} left`;
    clock.classList.toggle("alarm", left < 300);
  }
  // At the end, only the server knows whether time has been added.
  if (Date.now() - lastAsked >= (left === 0 || hasFailed ? RETRY_MS : ASK_MS)) askServer();
}

/** @param {HTMLTableElement} table */
function followBoard(table) {
  const source = new EventSource(`${table.dataset.events}&seen=${table.dataset.seen}`);
  source.addEventListener("message", (event) => {
    /** @type {{ head: string, order: [number, number][], cells: Record<number, string> }} */
    const { head, order, cells } = JSON.parse(event.data);
    const [body] = table.tBodies;
    const known = new Map([...body.rows].map((row) => [Number(row.dataset.number), row]));
    const rows = order.map(([number, rank]) => {
      const row = known.get(number) ?? document.createElement("tr");
      // The server's own markup, in which users' text is already escaped.
      if (number in cells) row.innerHTML = `<td></td>${cells[number]}`;
      [row.dataset.number, row.cells[0].textContent] = [String(number), String(rank)];
      row.classList.toggle("own", row.cells[1].dataset.id === table.dataset.own);
      return row;
    });
    table.rows[0].innerHTML = head;
    body.replaceChildren(...rows);
    table.dataset.seen = event.lastEventId;
  });
  // A browser tries again by itself, but not after a refusal, such as a proxy's during a restart.
  source.addEventListener("error", () => {
    if (source.readyState === EventSource.CLOSED) setTimeout(followBoard, ASK_MS, table);
  });
}

function turnPage() {
  const isAtEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 2;
  scrollTo({ top: isAtEnd ? 0 : scrollY + 0.7 * innerHeight, behavior: "smooth" });
}

readClock();
setInterval(tick, 250);
const board = document.getElementById("board");
if (board instanceof HTMLTableElement) followBoard(board);
if (document.querySelector(".projected")) setInterval(turnPage, PAGE_TURN_MS);
