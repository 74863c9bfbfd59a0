"""Runs check50's checks one after another, and tells the judge of each as it starts and ends.

`engine/suite/events.rs` describes the plan and the events. The working folder holds the student's files. The checks are
in the build's `.checks`, where `.start` names the folder to start from.
"""

from __future__ import annotations

import gettext
import importlib.util
import json
import os
import pickle
import re
import sys
import time
from pathlib import Path
from typing import Any

import check50  # type: ignore[import-untyped, import-not-found, unused-ignore]
import lib50  # type: ignore[import-untyped, import-not-found, unused-ignore]
from judge_terminals import Terminals

# No program can change this folder.
BUILD = Path(__file__).absolute().parent.parent
LONGEST_VALUE = 65_536
SEPARATOR = "%2F"


def load_checks(folder: Path) -> tuple[dict[str, Any], Any]:
    """The checks by their names, in the order in which they are written, and the patterns of the student's files."""
    check50.internal.check_dir, check50.internal.slug = folder, folder.name
    has_config = any((folder / name).exists() for name in (".cs50.yml", ".cs50.yaml"))
    config: dict[str, Any] = check50.internal.load_config(folder) if has_config else {"checks": "__init__.py"}
    if words := config.get("translations"):
        check50._translation.add_fallback(
            gettext.translation(words["domain"], folder / words["localedir"], fallback=True)
        )
    if isinstance(config["checks"], dict):
        file = Path(os.environ["TMPDIR"]) / "checks.py"
        file.write_text(check50._simple.compile(config["checks"]))
    else:
        file = folder / config["checks"]
    members = vars(check50.internal.import_file("checks", file))
    written = {name: members.get(name) for name in check50.runner._check_names}
    return {name: it for name, it in written.items() if hasattr(it, "_check_dependency")}, config.get("files")


def chains_of(checks: dict[str, Any]) -> dict[str, list[str]]:
    """For each check, the names of those that it depends on, and then its own. Each comes after those.

    check50 goes by names, so a check may replace an imported one. It drops a check that it could never start.
    """
    chains: dict[str, list[str]] = {}
    for name in checks:
        chain = [name]
        while (needed := checks[chain[0]]._check_dependency) and needed.__name__ in checks.keys() - chain:
            chain.insert(0, needed.__name__)
        chains.update({} if needed else {link: chain[: place + 1] for place, link in enumerate(chain)})
    return chains


def description(check: Any) -> str:
    return " ".join(check50.runner.CheckResult.from_check(check).description.split())


def describe(result: Any, *, was_busy: bool) -> dict[str, object]:
    if result.passed:
        return {"status": "passed"}
    cause = result.cause
    message = str(cause["rationale"])
    failure = {
        "status": "failed",
        "message": message,
        "advice": str(cause.get("help") or ""),
        "log": "\n".join(result.log),
    }
    if "error" in cause:
        failure.update(status="crashed", message="the check stopped at {type}: {value}".format(**cause["error"]))
    elif was_busy or "timed out" in message:
        failure.update(status="timed out", message=message if "timed out" in message else f"timed out: {message}")
    elif "segmentation fault" in message:
        failure.update(status="crashed")
    elif "expected" in cause:
        failure.update(message="", expected=str(cause["expected"]), actual=str(cause["actual"]))
    elif "missing_item" in cause:
        failure.update(message=f"did not find {cause['missing_item']!r}", output=cause["collection"][-LONGEST_VALUE:])
    return {key: text[:LONGEST_VALUE].encode(errors="replace").decode() for key, text in failure.items()}


class Runner:
    def __init__(self) -> None:
        key, *rows = sys.stdin.read().split("\n")[:-1]
        self.key = str(key)
        self.plan = {row.split("\t")[1] for row in rows}
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self.events = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)
        self.terminals = Terminals()
        # Of each check that has run: whether it passed, and what it returned.
        self.passed: dict[str, bool] = {}
        self.states: dict[str, object] = {}

    def send(self, event: str, **fields: object) -> None:
        mark = "+" if event in ("loading", "started", "done") else " "
        print(f"\n{self.key}{mark}{json.dumps({'event': event, **fields})}", file=self.events, flush=True)

    def run_all(self, folder: Path) -> None:
        try:
            checks, patterns = load_checks(folder)
        except Exception as error:
            # It is no student's fault. With no event, the judge takes it for its own.
            if self.plan:
                raise
            self.send("unloadable", message=f"{type(error).__name__}: {error}".replace(f"{BUILD}/.checks/", ""))
            return
        self.send("loading")
        file = str(folder.relative_to(BUILD) / "__init__.py")
        chains = chains_of(checks)
        tests = {
            name: {"file": file, "id": SEPARATOR.join(chain), "name": description(checks[name])}
            for name, chain in chains.items()
        }
        wanted = [name for name, test in tests.items() if not self.plan or test["id"] in self.plan]
        for name in () if self.plan else wanted:
            self.send("found", **tests[name])
        try:
            files = lib50.files(patterns)[0]
        except lib50.Error as error:
            missing = ", ".join(getattr(error, "payload", {}).get("files", []))
            for name in wanted:
                self.send(
                    "finished",
                    **tests[name],
                    status="failed",
                    message=f"{missing} not found" if missing else str(error),
                )
            return
        check50.internal.student_dir = Path.cwd()
        needed = {link for name in wanted for link in chains[name]}
        with lib50.working_area(files, name="-") as area:
            check50.internal.run_root_dir = area.parent
            for name in filter(needed.__contains__, chains):
                self.run_in_turn(checks[name], chains[name], tests, wanted)

    def run_in_turn(self, check: Any, chain: list[str], tests: dict[str, dict[str, str]], wanted: list[str]) -> None:
        *earlier, name = chain
        if name in wanted:
            self.send("started", **tests[name])
        else:
            self.send("loading", group=tests[name]["id"])
        failed = next((link for link in earlier if not self.passed[link]), None)
        if failed:
            # Where the other check gives no verdict, this one must.
            message = f"not run, since “{tests[failed]['name']}” did not pass"
            result = {"status": "failed", "message": message, "is_blocked": failed in wanted}
        else:
            result, self.states[name] = self.run_apart(check, self.states[earlier[-1]] if earlier else None)
        self.passed[name] = result["status"] == "passed"
        if name in wanted:
            self.send("finished", **tests[name], **result, is_final=True)

    def run_apart(self, check: Any, state: object) -> tuple[dict[str, object], object]:
        """In a process of its own, since a check may import the student's code."""
        (reading, writing), started = os.pipe(), time.monotonic()
        child = os.fork()
        if not child:
            try:
                self.events.close()
                check50.internal.check_running = True
                result, state = check(check50.internal.run_root_dir, state)
                self.terminals.end_programs()
                with os.fdopen(writing, "wb") as pipe:
                    pickle.dump((describe(result, was_busy=self.terminals.was_busy), state), pipe)
            finally:
                os._exit(0)
        os.close(writing)
        with os.fdopen(reading, "rb") as pipe:
            try:
                result, state = pickle.load(pipe)
            except (EOFError, pickle.UnpicklingError):
                result, state = {"status": "crashed", "message": "ended the process before the check was over"}, None
        usage = os.wait4(child, 0)[2]
        times = {"cpu_ms": (usage.ru_utime + usage.ru_stime) * 1000, "wall_ms": (time.monotonic() - started) * 1000}
        return {**result, **times}, state


def require_course_library() -> None:
    """No check names it, and yet the course tells students to import it."""
    own = [file for file in Path().rglob("*.py") if not file.parts[0].startswith(".")]
    is_used = any(re.search(rb"(?m)^(from|import) cs50\b", file.read_bytes()) for file in own)
    if is_used and all(file.stem != "cs50" for file in own) and not importlib.util.find_spec("cs50"):
        sys.exit("the code imports CS50's library for Python, which is not installed; run `judge setup`")


def main() -> None:
    require_course_library()
    runner, start = Runner(), BUILD / ".checks/.start"
    runner.run_all(BUILD / ".checks" / (start.read_text() if start.exists() else ""))
    runner.send("done")


if __name__ == "__main__":
    main()
