// Runs Jest, and tells the judge of each test. `engine/suite/events.rs` describes the plan and the events.
// The arguments are the test files. This file is also Jest's `testRunner`, around the usual one.

const { Console } = require("node:console");
const fs = require("node:fs");
const { createRequire } = require("node:module");
const os = require("node:os");
const path = require("node:path");
const reporting = require("./reporting.cjs");

const { ROOT } = reporting;
const exit = process.exit.bind(process);
const [key, ...rows] = fs.readFileSync(0, "utf8").split("\n").slice(0, -1);
// The student's code must not find the key there.
fs.closeSync(0);
fs.openSync("/dev/null", "r");
const send = reporting.sender(key, 1);
const plan = rows.map((row) => row.split("\t"));
const files = plan.length > 0 ? [...new Set(plan.map(([file]) => file))] : process.argv.slice(2);

const globalFolders = [path.join(process.execPath, "../../lib"), "/usr/local/lib", "/usr/share/nodejs"];
const jestFile = require.resolve("jest", { paths: [ROOT, ...globalFolders] });
/** @type {(from: string, name: string) => string} */
const dependency = (from, name) => createRequire(from).resolve(name);
const circus = require(["@jest/core", "jest-config", "jest-circus/runner"].reduce(dependency, jestFile));

/** While the tests are only being listed, those of each file. @type {Map<string, object[]> | undefined} */
let found;
let isFirstFile = true;
/** The first file, until its tests begin. @type {string | undefined} */
let startingFile;
// Code that exits on being loaded must not seem to have taken the time that Jest did.
process.on("exit", () => startingFile && send("loading", { file: startingFile }));

/** @type {(entry: any) => string[]} */
const namesOf = (entry) => (entry.parent ? [...namesOf(entry.parent), entry.name] : []);

/** What tests rely on, and the student's code can reach. @param {any} global */
function partsOfJest(global) {
  const { expect, test, it, describe } = global;
  return { ...global[Symbol.for("$$jest-matchers-object")]?.matchers, expect, test, it, describe };
}

/** Returns a handler for the events of jest-circus in one file. @type {(file: string, global: any) => Function} */
function handler(file, global) {
  const nameTest = reporting.namer(file);
  const ids = new Set(plan.filter((row) => row[0] === file).map((row) => row[1]));
  const wanted = new Map();
  const ownTests = new Set();
  /** @type {Record<string, unknown>} */
  let parts = {};
  let times = reporting.stopwatch();

  const inspectJest = () => {
    const now = partsOfJest(global);
    for (const name of Object.keys(parts).filter((name) => parts[name] !== now[name])) {
      send("tampering", { message: `Jest's \`${name}\` has been replaced` });
      delete parts[name];
    }
  };
  /** @type {(block: any) => boolean} */
  const hasWanted = (block) => wanted.has(block) || Boolean(block.children?.some(hasWanted));
  /** @type {(block: any) => void} */
  const choose = (block) => {
    for (const entry of block.children) {
      if (entry.children) choose(entry);
      else if (!ownTests.has(entry.asyncError)) {
        const named = nameTest(namesOf(entry));
        found?.get(file)?.push(named);
        if (!found && (ids.size === 0 || ids.has(named.id))) wanted.set(entry, named);
      }
    }
    block.children = block.children.filter(hasWanted);
    if (block.children.length === 0) block.hooks = [];
  };

  return (/** @type {any} */ event, /** @type {any} */ state) => {
    const named = wanted.get(event.test);
    if (event.name === "setup") {
      parts = partsOfJest(global);
    } else if (event.name === "add_test") {
      inspectJest();
      if (reporting.isCalledByStudent()) ownTests.add(event.asyncError);
    } else if (event.name === "run_start") {
      startingFile = undefined;
      choose(state.rootDescribeBlock);
      state.hasFocusedTests &&= [...wanted.keys()].some(isFocused);
    } else if (event.name === "run_describe_start" && event.describeBlock.parent) {
      send("loading", { file, group: reporting.idOf(namesOf(event.describeBlock)) });
    } else if (event.name === "test_start" && named) {
      send("started", named);
      times = reporting.stopwatch();
    } else if (["test_skip", "test_todo"].includes(event.name) && named) {
      send("finished", { ...named, status: "skipped" });
    } else if (event.name === "test_done" && named) {
      inspectJest();
      send("finished", { ...named, ...resultOf(event.test.errors), ...times() });
    }
  };
}

/** @type {(entry: any) => boolean} */
const isFocused = (entry) => entry.mode === "only" || Boolean(entry.parent && isFocused(entry.parent));

/** @param {any[]} errors Each may come with one that says where the test is. */
function resultOf(errors) {
  if (errors.length === 0) return { status: "passed" };
  const [error] = [errors[0]].flat();
  const isTimeout = typeof error === "string" && error.startsWith("Exceeded timeout");
  return isTimeout ? { status: "timed out", message: error } : reporting.describe(error);
}

/** @type {(all: object, config: object, environment: any, runtime: object, test: string) => Promise<object>} */
module.exports = async (all, config, environment, runtime, test) => {
  const file = path.relative(ROOT, test);
  // Babel is loaded with the first file, so that counts as starting up.
  send("loading", { file }, !isFirstFile);
  [startingFile, isFirstFile] = [isFirstFile ? file : undefined, false];
  const [handle, usual] = [handler(file, environment.global), environment.handleTestEvent?.bind(environment)];
  environment.handleTestEvent = (/** @type {object} */ event, /** @type {object} */ state) => {
    handle(event, state);
    return usual?.(event, state);
  };
  environment.global.console = new Console(process.stdout);
  try {
    return await (circus.default ?? circus)(all, config, environment, runtime, test);
  } catch (error) {
    startingFile = undefined;
    send("unloadable", { file, ...reporting.describeUnloadable(withoutAdvice(error)) });
    throw error;
  }
};

/** Jest puts a page about its settings before a syntax error. @param {any} error */
function withoutAdvice(error) {
  const details = /^Details:\s+(.*)/ms.exec(String(error?.stack));
  return details ? details[1] : error;
}

function runJest() {
  const hasSettings = fs.readdirSync(ROOT).some((name) => /^(package\.json|jest\.config\.\w+)$/.test(name));
  if (!hasSettings) fs.writeFileSync("package.json", "{}");
  const options = {
    _: files.map((file) => path.join(ROOT, file)),
    runTestsByPath: true,
    testRegex: [],
    testMatch: ["**/*"],
    testRunner: __filename,
    runInBand: true,
    ci: true,
    bail: 0,
    coverage: false,
    watchman: false,
    reporters: [],
    cacheDirectory: path.join(os.tmpdir(), "jest"),
    // The judge's time limit holds instead.
    testTimeout: 2 ** 30,
  };
  return require(jestFile).runCLI(options, [ROOT]);
}

async function main() {
  process.env.NODE_ENV = "test";
  process.env.FORCE_COLOR = "0";
  if (plan.length === 0 && files.length > 0) {
    found = new Map(files.map((file) => [file, []]));
    const { results } = await runJest();
    // Such as a `testEnvironment` that is not installed.
    if (isFirstFile) throw new Error(results.testResults[0]?.failureMessage);
    for (const test of [...found.values()].flat()) send("found", test);
    found = undefined;
  }
  if (files.length > 0) await runJest();
  send("done");
  exit(0);
}

main();
