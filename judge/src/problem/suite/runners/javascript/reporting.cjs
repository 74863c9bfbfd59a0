// What the runners of node:test and Jest share. `engine/suite/events.rs` describes the events.

const fs = require("node:fs");
const path = require("node:path");
const { inspect } = require("node:util");

// The student's code may replace these in their modules.
const { writeSync } = fs;
const { stringify } = JSON;
const { cpuUsage, hrtime } = process;
const bytesOf = Buffer.from.bind(Buffer);

const ROOT = process.cwd();
const LONGEST_TEXT = 20000;
const ownFiles = fs.readFileSync(path.join(__dirname, "own"), "utf8").split("\n").filter(Boolean);

/** @typedef {(event: string, fields?: object, startsStage?: boolean) => void} Send */

/** @type {(key: string, descriptor: number) => Send} */
function sender(key, descriptor) {
  return (event, fields = {}, startsStage = ["loading", "started", "done"].includes(event)) => {
    // Without a prototype it has no `toJSON`. The judge would refuse half of a surrogate pair.
    const json = stringify({ __proto__: null, event, ...fields }).replace(/(?<!\\)\\ud[89a-f]../g, "?");
    let line = bytesOf(`\n${key}${startsStage ? "+" : " "}${json}\n`);
    while (line.length > 0) {
      try {
        line = line.subarray(writeSync(descriptor, line));
      } catch (/** @type {any} */ error) {
        if (error.code !== "EAGAIN") throw error;
      }
    }
  };
}

/** The lines of a stack that are in the submission or the tests, outermost first. @param {unknown} stack */
function framesOf(stack) {
  const places = String(stack).matchAll(/^\s+at (?:async )?(?:.*? \()?(file:\/\/)?(\/.*?):(\d+):\d+\)?$/gm);
  return [...places]
    .map(([, isUrl, file, line]) => ({
      file: path.relative(ROOT, isUrl ? decodeURIComponent(file) : file),
      line: Number(line),
    }))
    .filter(({ file }) => !/^(\.\.|\.judge|node_modules)\//.test(file))
    .reverse();
}

/** Whether the student's code is among the callers, as when it defines tests of its own. */
function isCalledByStudent() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: undefined, stackTraceLimit: 50 });
  const { stack } = new Error();
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return framesOf(stack).some(({ file }) => ownFiles.includes(file));
}

/** The fields of an event for what a test has thrown. @param {any} error */
function describe(error) {
  /** @param {unknown} value */
  const shown = (value) => inspect(value, { depth: 6, breakLength: 100, compact: 10 }).slice(0, LONGEST_TEXT);
  try {
    const frames = framesOf(error?.stack);
    const message = typeof error?.message === "string" ? error.message.trim().slice(0, LONGEST_TEXT) : shown(error);
    const matcher = error?.matcherResult;
    if (!matcher && error?.name !== "AssertionError" && !/^(\w+: )?expect[(.]/.test(message)) {
      return { status: "crashed", frames, message: error?.name ? `${error.name}: ${message}` : `threw ${message}` };
    }
    const values = matcher ?? error;
    const isEquality = /^(toBe|to(Strict)?Equal|==|(deep)?(strict)?equal)$/i.test(matcher?.name ?? error.operator);
    if (!isEquality || matcher?.pass) {
      const [, expected, actual] = /^Expected[\w ]*: +(.*)\nReceived[\w ]*: +(.*)/m.exec(message) ?? [];
      return { status: "failed", frames, message: actual ? message.split("\n")[0] : message, expected, actual };
    }
    const own = matcher || error.generatedMessage ? "" : message.split("\n")[0];
    return { status: "failed", frames, message: own, expected: shown(values.expected), actual: shown(values.actual) };
  } catch {
    return { status: "crashed", message: "threw a value that cannot be shown" };
  }
}

/** The same for an error that keeps a test file from loading. @param {any} error */
function describeUnloadable(error) {
  const text = String(error?.stack ?? error);
  if (!/SyntaxError|Cannot find (module|package)/.test(text)) return describe(error);
  const lines = text.split("\n").filter((line) => !/^\s+at /.test(line));
  return { diagnostics: lines.join("\n").replaceAll(`file://${ROOT}/`, "").replaceAll(`${ROOT}/`, "") };
}

/** Returns a function that gives the times since now. */
function stopwatch() {
  const [cpu, wall] = [cpuUsage(), hrtime()];
  return () => {
    const [{ user, system }, [seconds, nanoseconds]] = [cpuUsage(cpu), hrtime(wall)];
    return { cpu_ms: (user + system) / 1e3, wall_ms: seconds * 1e3 + nanoseconds / 1e6 };
  };
}

/** The id of a set of tests, with which their own ids start. @param {string[]} names */
const idOf = (names) => encodeURIComponent(bytesOf(names.join("/")).toString());

/** Returns a function that names each test of `file`, and tells apart those of one name. @param {string} file */
function namer(file) {
  const counts = new Map();
  return (/** @type {string[]} */ names) => {
    const id = idOf(names);
    counts.set(id, (counts.get(id) ?? 0) + 1);
    return { file, id: `${id}~${counts.get(id)}`, name: names.join("/") };
  };
}

module.exports = { ROOT, describe, describeUnloadable, idOf, isCalledByStudent, namer, ownFiles, sender, stopwatch };
