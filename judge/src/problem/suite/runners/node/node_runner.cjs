// Runs one file of node:test, and tells the judge of each test. each_file.sh says what it reads and writes.
//
// A reporter hears of a test too late to name one that hangs. So this wraps the method by which node:test runs each.

const assert = require("node:assert");
const { createHook } = require("node:async_hooks");
const fs = require("node:fs");
const { pathToFileURL } = require("node:url");
const { test } = require("node:test");
const reporting = require("./reporting.cjs");

const COMPLETE = 86;
const exit = process.exit.bind(process);
const [key, mode, file, ...ids] = fs.readFileSync(3, "utf8").split("\n").slice(0, -1);
fs.closeSync(3);
const send = reporting.sender(key, 4);
const nameTest = reporting.namer(file);

/** @typedef {any} Test One of node:test's own objects: a test, a suite, a hook or the root. */

/** Reports the test that is running. @type {((result: object) => void) | undefined} */
let finish;
/** Reports what has just ended. It must come before the next test starts. @type {(() => void) | undefined} */
let report;

/** @type {(test: Test) => string[]} */
const namesOf = (test) => (test.parent ? [...namesOf(test.parent), test.name] : []);
/** A test within a test is a part of that. @type {(test: Test) => boolean} */
const isOutsideTests = ({ parent }) => !parent?.parent || (parent.constructor.name === "Suite" && isOutsideTests(parent));
/** @type {(test: Test) => object} */
const failureOf = ({ error, subtests }) => {
  const inner = subtests.find((/** @type {Test} */ subtest) => subtest.error && !subtest.isTodo);
  if (error?.failureType === "subtestsFailed" && inner) return failureOf(inner);
  if (error?.failureType === "testTimeoutFailure") return { status: "timed out", message: error.message };
  return reporting.describe(error?.code === "ERR_TEST_FAILURE" ? error.cause : error);
};

function flush() {
  const due = report;
  report = undefined;
  due?.();
}

/** `postRun` settles the result, and starts the next test. @type {(test: Test, then: () => void) => void} */
function afterEnd(test, then) {
  const original = test.postRun;
  test.postRun = (/** @type {unknown[]} */ ...given) => {
    test.postRun = original;
    flush();
    report = then;
    original.apply(test, given);
    flush();
  };
}

/** @param {Test} test */
function skip(test) {
  Object.assign(test, { skipped: true, fn: () => {} });
}

/** @param {Test} test */
function beginTest(test) {
  const named = nameTest(namesOf(test));
  if (mode === "list") send("found", named);
  if (mode === "list" || (ids.length > 0 && !ids.includes(named.id))) return skip(test);
  send("started", named);
  const times = reporting.stopwatch();
  finish = (result) => send("finished", { ...named, ...result, ...times() });
  afterEnd(test, () => {
    if (test.skipped || test.isTodo) finish?.({ status: "skipped" });
    else finish?.(test.passed && !test.error ? { status: "passed" } : failureOf(test));
    finish = undefined;
  });
}

/** Its hooks may fail, or hang. @param {Test} suite */
function beginSuite(suite) {
  const [name, group] = [namesOf(suite).join("/"), reporting.idOf(namesOf(suite))];
  suite.concurrency = 1;
  if (mode === "list" || (ids.length > 0 && !ids.some((id) => id.startsWith(`${group}%2F`)))) {
    suite.runHook = async () => {};
    return;
  }
  send("loading", { file, group });
  afterEnd(suite, () => {
    const hasFailed = suite.error && suite.error.failureType !== "subtestsFailed";
    if (hasFailed) send("group finished", { file, group, name, ...failureOf(suite) });
  });
}

createHook({
  /** @type {(id: number, type: string, trigger: number, created: Test) => void} */
  init(_id, type, _trigger, created) {
    const kind = created.constructor?.name;
    if (type !== "Test" || !["Test", "ItTest", "Suite"].includes(kind)) return;
    const isStudents = reporting.isCalledByStudent();
    const original = created.run;
    created.run = (/** @type {unknown[]} */ ...given) => {
      flush();
      if (created.fn === end) end();
      if (created.parent && isOutsideTests(created)) {
        (isStudents ? skip : kind === "Suite" ? beginSuite : beginTest)(created);
      }
      return original.apply(created, given);
    };
  },
}).enable();

/** The last test. A timer that the student's code has left would keep the process alive. */
function end() {
  exit(COMPLETE);
}

process.on("beforeExit", () => {
  finish?.({ status: "failed", message: "the test waits for a promise that is never settled" });
  exit(0);
});

/** An error from `import` does not say where the syntax is wrong. @param {any} error */
function withPlace(error) {
  if (!String(error?.stack).startsWith("SyntaxError")) return error;
  const { spawnSync } = require("node:child_process");
  const sources = reporting.ownFiles.filter((name) => /\.[cm]?js$/.test(name)).slice(0, 10);
  const said = sources.map((name) => spawnSync(process.execPath, ["--check", `./${name}`]).stderr.toString());
  return said.find((text) => text.includes(error.message))?.replace(/\nNode\.js v.*/, "") ?? error;
}

// The student's code gets the same objects as the tests.
Object.freeze(assert);
Object.freeze(assert.strict);
process.argv.splice(1, Number.POSITIVE_INFINITY, `${reporting.ROOT}/${file}`);
import(pathToFileURL(file).href).then(
  () => test(end),
  (error) => {
    send("unloadable", { file, ...reporting.describeUnloadable(withPlace(error)) });
    end();
  },
);
