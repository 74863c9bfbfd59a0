"""Runs pytest, and tells the judge of each test as it starts and ends.

`engine/suite/events.rs` describes the plan, which comes on standard input, and the events, which go to standard
output. The arguments are pytest's.
"""

from __future__ import annotations

import sys

LOADED_AT_START = frozenset(sys.modules)

import collections
import importlib
import inspect
import json
import os
import random
import time
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Any

try:
    import pytest
except ImportError:
    # Debian's package is plain Python, so it also serves a Python that was installed by other means.
    sys.path.append("/usr/lib/python3/dist-packages")
    import pytest

import judge_comparisons
import judge_gradescope
import judge_streams
from judge_failures import LONGEST_TEXT, describe, safely
from judge_files import OWN, ROOT, SUPPLIED, file_of, load, restore_files
from judge_imports import module_name, separate_modules
from judge_tampering import Inspector, Sign

if TYPE_CHECKING:
    from collections.abc import Generator

MUST_FAIL = ".judge/judge_must_fail.py"
# The judge shows failures in its own way, and pytest's way takes long on a deep recursion.
OPTIONS = ["-qq", "--tb=native", "-p", "no:cacheprovider", "-o", "addopts=", "--continue-on-collection-errors"]
# A test may replace these in their modules.
dumps, write, getpid, cpu_time, wall_time = json.dumps, os.write, os.getpid, time.process_time, time.monotonic
end_process = os._exit


class Plan:
    def __init__(self) -> None:
        lines = sys.stdin.buffer.read().decode().split("\n")
        self.key, rows = lines[0], [line.split("\t") for line in lines[1:-1]]
        self.files = list(dict.fromkeys(os.path.join(ROOT, row[0]) for row in rows))
        self.ids = {row[1] for row in rows}
        self.last_numbers = {row[1].rpartition("#")[0]: int(row[1].rpartition("#")[2]) for row in rows if row[2:]}
        # The student's code must not find the key there.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def has(self, base: str, number: int) -> bool:
        return not self.ids or f"{base}#{number}" in self.ids or number > self.last_numbers.get(base, number)


def may_fail(item: pytest.Item) -> bool:
    is_marked = getattr(getattr(item, "function", None), "__unittest_expecting_failure__", False)
    return is_marked or item.get_closest_marker("xfail") is not None


def is_students_own(item: pytest.Item) -> bool:
    """`import *` brings a student's own tests into the teacher's file."""
    definition = getattr(item, "cls", None) or inspect.unwrap(getattr(item, "function", print))
    return str(item.path) in SUPPLIED and file_of(definition) in OWN


def is_raised_by_student(call: pytest.CallInfo[Any]) -> bool:
    error, seen = call.excinfo.value if call.excinfo else None, set()
    while error and id(error) not in seen:
        if any(frame.f_code.co_filename in OWN for frame, _ in traceback.walk_tb(error.__traceback__)):
            return True
        seen.add(id(error))
        error = error.__context__
    return False


class Reporter:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.pid = getpid()
        self.events = os.dup(1)
        os.dup2(2, 1)
        self.watcher = judge_comparisons.install()
        self.inspector: Inspector | None = None
        self.signs: set[Sign] = set()
        self.counts: collections.Counter[str] = collections.Counter()
        self.tests: dict[pytest.Item, dict[str, Any]] = {}
        self.result: dict[str, object] = {}
        self.compared: tuple[object, object] | None = None
        self.output = ""

    def send(self, event: str, **fields: object) -> None:
        # A child that the student's code forked would report every later test again.
        if getpid() != self.pid:
            end_process(0)
        mark = "+" if event in ("loading", "started", "done") else " "
        line = f"\n{self.plan.key}{mark}{dumps({'event': event, **fields})}\n".encode()
        while line:
            line = line[write(self.events, line) :]

    def send_unloadable(self, file: str, error: BaseException) -> None:
        is_wrapper = type(error).__name__ in ("CollectError", "ConftestImportFailure")
        cause = (error.__cause__ or error.__context__ or error) if is_wrapper else error
        self.send("unloadable", file=file, **describe(cause, None))

    def send_sign(self, sign: Sign) -> None:
        if sign not in self.signs:
            self.signs.add(sign)
            self.send("tampering", **sign._asdict())

    def inspect_framework(self, config: pytest.Config) -> None:
        for sign in self.inspector.signs(config, list(self.tests)) if self.inspector else ():
            self.send_sign(sign)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_load_initial_conftests(self) -> Generator[None, Any, None]:
        judge_streams.protect_all()
        self.inspector = Inspector()
        # The teacher's helpers may hold assertions too.
        pytest.register_assert_rewrite(*{module_name(file) for file in SUPPLIED} - set(sys.modules))
        separate_modules(LOADED_AT_START)
        # Not sooner, or pytest would look for plugins among the student's files.
        sys.path.insert(0, ROOT)
        self.send("loading", file="")
        outcome = yield
        if outcome.excinfo:
            self.send_unloadable("", outcome.excinfo[1])

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        session.config.args.insert(0, os.path.join(ROOT, MUST_FAIL))

    def pytest_collectstart(self, collector: pytest.Collector) -> None:
        if isinstance(collector, pytest.Module) and collector.nodeid != MUST_FAIL:
            random.seed(0)
            self.send("loading", file=collector.nodeid)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        outcome = yield
        file = collector.nodeid.partition("::")[0]
        # After `sys.exit` in an imported module pytest gives up, so the other files get a fresh process.
        if outcome.excinfo:
            self.send_unloadable(file, outcome.excinfo[1])
            end_process(0)
        report = outcome.get_result()
        if report.skipped and is_raised_by_student(report.call):
            self.send_unloadable(file, report.call.excinfo.value)

    def pytest_internalerror(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self.send_unloadable("", excinfo.value)

    def pytest_exception_interact(self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        if call.when == "collect" and call.excinfo:
            file = node.nodeid.partition("::")[0]
            self.send_unloadable(file if file.endswith(".py") else "", call.excinfo.value)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        counts: collections.Counter[str] = collections.Counter()
        must_fail = []
        judge_gradescope.sort_like_unittest(items)
        for item in items:
            file, _, rest = item.nodeid.partition("::")
            function, bracket, parameter = rest.partition("[")
            # A parameter's text may differ from run to run, so its position stands for it.
            base = f"{file}::{function}"
            counts[base] += 1
            if file == MUST_FAIL:
                # The teacher's fixtures are not meant for these.
                getattr(item, "fixturenames", []).clear()
                must_fail.append(item)
            elif self.plan.has(base, counts[base]) and not is_students_own(item) and judge_gradescope.is_case(item):
                name = function.replace("::", "/") + bracket + parameter
                self.tests[item] = {"file": file, "id": f"{base}#{counts[base]}", "name": name}
                self.tests[item].update({} if self.plan.ids else judge_gradescope.marks_of(item))
        before, after = ([item for item in must_fail if item.name == name] for name in ("test_before", "test_after"))
        items[:] = [*before, *self.tests, *after]
        for test in () if self.plan.ids else self.tests.values():
            self.send("found", **test)
        if judge_gradescope.has_only_stand_ins(is_listing=not self.plan.ids):
            items[:] = filter(judge_gradescope.is_skipped_by_decorator, self.tests)
        self.inspect_framework(config)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, None]:
        self.result, self.compared, self.output = {}, None, ""
        test = self.tests.get(item)
        if not test:
            self.send("loading", file=MUST_FAIL)
            yield
            if self.result.get("status") == "passed":
                self.send_sign(Sign("a test that has to fail passed", is_certain=True))
            return
        self.send("started", **test)
        self.watcher.begin_test()
        judge_gradescope.begin_test(item)
        random.seed(0)
        cpu, wall = cpu_time(), wall_time()
        outcome = yield
        if outcome.excinfo:
            self.result = describe(outcome.excinfo[1], None)
        times = {"cpu_ms": (cpu_time() - cpu) * 1000, "wall_ms": (wall_time() - wall) * 1000}
        self.result = judge_gradescope.graded(item, self.result)
        if self.watcher.culprit and (self.result.get("status") == "passed" or self.result.get("score")):
            message = f"a value of the type {self.watcher.culprit} passes whatever it is compared with"
            self.send("tampering", **test, message=message)
        self.send("finished", **{"status": "skipped", **test, **self.result, **times}, output=self.output)
        # pytest gives up after a KeyboardInterrupt, so the other tests get a fresh process.
        if outcome.excinfo:
            end_process(0)
        if judge_comparisons.is_due(self.counts, "tests") or self.counts["tests"] == len(self.tests):
            self.inspect_framework(item.config)

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Generator[None, Any, None]:
        # `capsys` has put its own streams in place by now.
        judge_streams.protect_all()
        yield

    def pytest_assertrepr_compare(self, op: str, left: object, right: object) -> None:
        self.compared = (left, right) if op == "==" else None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[Any]) -> Generator[None, Any, None]:
        # pytest replaces the exception by which unittest skips, so ask before and after.
        is_by_student = is_raised_by_student(call)
        report = (yield).get_result()
        is_passing = self.result.get("status", "passed") == "passed"
        if item not in self.tests:
            if report.when == "call":
                self.result = {"status": report.outcome}
            # Or `--exitfirst` would stop here.
            report.outcome, report.longrepr = "passed", None
        elif is_passing and report.failed:
            without_exception: dict[str, object] = {"status": "failed", "message": str(report.longrepr)[:LONGEST_TEXT]}
            self.result = describe(call.excinfo.value, self.compared) if call.excinfo else without_exception
            self.output = safely(str, (report.capstdout + report.capstderr)[-LONGEST_TEXT:])
        elif is_passing and report.skipped:
            is_by_teacher = may_fail(item) or not (is_by_student or is_raised_by_student(call))
            self.result = {"status": "skipped", "is_skipped_by_teacher": is_by_teacher}
        elif is_passing and report.when == "call":
            self.result = {"status": "passed"}


def main() -> None:
    # No program can change the build. A forked run has only the working folder, which is a fresh copy of it.
    build, server = Path(__file__).absolute().parent.parent, None
    if sys.argv[1:] == ["--serve"]:
        build, server = Path(ROOT), importlib.import_module("judge_pytest_server")
        server.serve(OPTIONS)
    load(build)
    plan = Plan()
    restore_files()
    reporter = Reporter(plan)
    judge_streams.install()
    files, sys.argv[1:] = plan.files or sys.argv[1:], []
    # Before any folder of the student's is on the search path.
    if server:
        server.reuse_rewritten([MUST_FAIL, *files], reporter.send)
    arguments = judge_gradescope.lay_out(build, files, is_listing=not plan.ids)
    pytest.main([*OPTIONS, f"--rootdir={ROOT}", f"--confcutdir={ROOT}", *arguments], plugins=[reporter])
    reporter.send("done")
    # A thread that the student's code left running would keep the process alive.
    end_process(0)


if __name__ == "__main__":
    main()
