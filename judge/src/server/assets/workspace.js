// Makes a problem's form a place to work: an editor that keeps its draft, dropping files, and results in place.

import { createEditor } from "./editor.js";
import { fetchPage, follow, takeFrom } from "./site.js";

const SAVE_DELAY_MS = 2000;
/** In the last seconds of an exam, so that the draft that is submitted is the last one. */
const LAST_SAVE_DELAY_MS = 250;
const MAX_EDITED_BYTES = 200_000;
/** A request that outlives its page may have only 64 KiB. */
const MAX_KEEPALIVE_LENGTH = 60_000;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 */
function find(selector, type) {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page has no ${selector}`);
  return element;
}

const form = find("#work", HTMLFormElement);
const choice = find("#file", HTMLSelectElement);
const sources = [...form.querySelectorAll(".plain-editor textarea")].filter((it) => it instanceof HTMLTextAreaElement);
/** With several files, the choice says which is shown. With one, it gives that its name. */
const hasSeveral = sources.length > 1;
const shownSource = () => sources[hasSeveral ? choice.selectedIndex : 0];
const owner = find("[name=owner]", HTMLInputElement).value;
const files = find("[name=files]", HTMLInputElement);
const formKey = find("[name=form]", HTMLInputElement);
const chosen = find("#chosen", HTMLElement);
const saved = find("#saved", HTMLElement);

// Until the server has a draft, the tab keeps it, so a reload or a lost connection costs nothing.
const draftAddress = form.dataset.draft ?? "";
const unsavedKey = `${owner} ${draftAddress}`;
/** What the server had when this tab last agreed with it. */
const baseKey = `${unsavedKey} base`;
/** After a sign-out the student may work on elsewhere, so this tab saves again only when they type in it. */
let isSignedOut = false;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let saveTimer;

async function saveDraft() {
  clearTimeout(saveTimer);
  saveTimer = undefined;
  const body = sessionStorage.getItem(unsavedKey);
  if (!body || isSignedOut) return;
  const request = { method: "POST", body: new URLSearchParams(body), keepalive: body.length < MAX_KEEPALIVE_LENGTH };
  const response = await fetch(draftAddress, request).catch(() => undefined);
  const isSaved = response?.ok;
  isSignedOut = response?.status === 401;
  if (isSaved) sessionStorage.setItem(baseKey, JSON.stringify(new URLSearchParams(body).getAll("source")));
  // The server may be restarting, and the student may type nothing more.
  if (!response || response.status >= 500) saveSoon();
  if (sessionStorage.getItem(unsavedKey) !== body) return;
  if (isSaved) sessionStorage.removeItem(unsavedKey);
  saved.textContent = isSaved ? "Draft saved" : "Draft kept in this tab only";
}

function noteChange() {
  const texts = sources.flatMap((source, index) => [
    ["file_name", hasSeveral ? choice.options[index].value : choice.value],
    ["source", source.value],
  ]);
  sessionStorage.setItem(unsavedKey, String(new URLSearchParams([["owner", owner], ...texts])));
  [saved.textContent, isSignedOut] = ["", false];
  saveSoon();
}

function saveSoon() {
  const isNearEnd = Math.abs(Number(document.documentElement.dataset.ends) - Date.now()) < 3 * SAVE_DELAY_MS;
  saveTimer ??= setTimeout(saveDraft, isNearEnd ? LAST_SAVE_DELAY_MS : SAVE_DELAY_MS);
}

/** @param {string} name */
const isChoice = (name) => [...choice.options].some((option) => option.value === name);

/** @param {string} name */
function choose(name) {
  if (!isChoice(name) && !hasSeveral) choice.add(new Option(name));
  if (isChoice(name)) choice.value = name;
}

const unsaved = new URLSearchParams(sessionStorage.getItem(unsavedKey) ?? "");
function restoreUnsaved() {
  for (const [index, name] of unsaved.getAll("file_name").entries()) {
    choose(name);
    if (choice.value === name) shownSource().value = unsaved.getAll("source")[index];
  }
}
const onServer = JSON.stringify(sources.map((source) => source.value));
const knownTexts = [sessionStorage.getItem(baseKey), JSON.stringify(unsaved.getAll("source"))];
const isInConflict = unsaved.has("source") && !knownTexts.includes(onServer);
sessionStorage.setItem(baseKey, onServer);
if (isInConflict) sessionStorage.removeItem(unsavedKey);
else restoreUnsaved();
const usualName = localStorage.getItem("judge-file-name") ?? "";
if (hasSeveral) choice.selectedIndex = 0;
else if (!unsaved.has("source") && !choice.querySelector("[selected]") && isChoice(usualName)) choose(usualName);
saveDraft();

const holder = Object.assign(document.createElement("div"), { className: "editor" });
for (const plain of form.querySelectorAll(".plain-editor")) plain.toggleAttribute("hidden", true);
find("#work > header", HTMLElement).after(holder);
const editor = createEditor({
  parent: holder,
  styleNonce: find("#workspace-script", HTMLElement).dataset.styleNonce ?? "",
  onChange: (text) => {
    shownSource().value = text;
    noteChange();
  },
  onSubmit: () => document.getElementById("submit")?.click(),
});
editor.open(choice.value, shownSource().value);

function showChoice() {
  if (hasSeveral) return editor.open(choice.value, shownSource().value);
  localStorage.setItem("judge-file-name", choice.value);
  editor.setFileName(choice.value);
  noteChange();
}

choice.addEventListener("change", showChoice);
document.addEventListener("visibilitychange", saveDraft);
// An exam's time may have been given back since a draft was refused.
document.addEventListener("clock-runs", saveDraft);
find("#conflict", HTMLElement).hidden = !isInConflict;
find("#conflict button", HTMLElement).addEventListener("click", () => {
  restoreUnsaved();
  editor.open(choice.value, shownSource().value);
  noteChange();
  find("#conflict", HTMLElement).hidden = true;
});

/** One small source goes into the editor, with its name. Anything else is sent as it is. */
async function takeFiles() {
  const [only, ...others] = files.files ?? [];
  const extension = only?.name.slice(only.name.lastIndexOf("."));
  const fits = hasSeveral ? isChoice(only?.name) : [...choice.options].some((it) => it.value.endsWith(extension));
  const text = only && fits && others.length === 0 && only.size < MAX_EDITED_BYTES ? await only.text() : undefined;
  if (text !== undefined && !/[\0\uFFFD]/u.test(text)) {
    choose(only.name);
    files.value = "";
    showChoice();
    editor.setText(text);
  }
  chosen.hidden = !files.files?.length;
}

files.addEventListener("change", takeFiles);
chosen.querySelector("button")?.addEventListener("click", () => {
  files.value = "";
  chosen.hidden = true;
});
for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
  const handle = (/** @type {DragEvent} */ event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    form.classList.toggle("dropping", type === "dragover");
    if (type !== "drop") return;
    files.files = event.dataTransfer.files;
    takeFiles();
  };
  form.addEventListener(type, handle, { capture: true });
}

/** @param {string} text */
function showNotice(text) {
  const notice = Object.assign(document.createElement("p"), { className: "notice", textContent: text, role: "status" });
  const result = Object.assign(document.createElement("div"), { id: "result" });
  result.append(notice);
  find("#result", HTMLElement).replaceWith(result);
}

function revealResult() {
  const result = find("#result", HTMLElement);
  result.tabIndex = -1;
  result.focus({ preventScroll: true });
  result.scrollIntoView({ block: "nearest" });
}

async function refreshHistory() {
  const page = await fetchPage(location.href).catch(() => undefined);
  for (const id of ["history", "standing"]) if (page) takeFrom(page, id);
}

/** A browser refuses to send a file that has changed since it was chosen. */
async function areFilesReadable() {
  const reads = await Promise.allSettled(Array.from(files.files ?? [], (file) => file.slice(0, 1).arrayBuffer()));
  return reads.every((read) => read.status === "fulfilled");
}

/** @type {{ isRun: boolean, abort: AbortController } | undefined} */
let underWay;

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const runAddress = event.submitter?.getAttribute("formaction");
  // A submission takes the place of a run, and nothing takes the place of a submission.
  if (underWay && (runAddress || !underWay.isRun)) return;
  underWay?.abort.abort();
  const own = { isRun: Boolean(runAddress), abort: new AbortController() };
  [underWay, form.ariaBusy] = [own, String(!own.isRun)];
  showNotice(own.isRun ? "Running…" : "Sending…");
  const request = { method: "POST", body: new FormData(form, event.submitter), signal: own.abort.signal };
  const page = await fetchPage(runAddress ?? form.action, request).catch(() => undefined);
  if (underWay !== own) return;
  [underWay, form.ariaBusy] = [undefined, "false"];
  if (page?.getElementById("result")) {
    takeFrom(page, "result");
    if (!own.isRun) {
      // Only a form that may not have arrived is the same submission when it is sent again.
      formKey.value = `${Date.now()}-${Math.random()}`;
      follow(() => {
        if (document.activeElement?.id === "result") revealResult();
        refreshHistory();
      });
    }
  } else if (await areFilesReadable()) {
    showNotice("The server did not answer. Your code is still here; try again.");
  } else {
    [files.value, chosen.hidden] = ["", true];
    showNotice("Nothing was sent, since a file has changed since you chose it. Choose your files again.");
  }
  revealResult();
});
