"""Runs a student's notebooks with the teacher's cells in them, and tells the judge of each test cell.

`engine/suite/events.rs` describes the plan and the events, and `formats/nbgrader/cells.rs` writes the files of cells.
The argument is a cell's time limit in milliseconds.
"""

from __future__ import annotations

import ast
import glob
import io
import json
import linecache
import os
import random
import signal
import sys
import time
import traceback
from typing import TYPE_CHECKING, Any

from judge_notebook import Cell, execute, new_main, read_cells

if TYPE_CHECKING:
    Result = dict[str, Any]

BUILD = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
CELLS = ".cells.json"
LONGEST_TEXT = 4096
# The clock is read this often within one time limit.
TICKS = 20
# By which a notebook's own process says that it has run to its end.
ENDED_WELL = 86
# A cell may replace these in their modules.
dumps, write, getpid, cpu_time, wall_time = json.dumps, os.write, os.getpid, time.process_time, time.monotonic
end_process = os._exit

PASSED: Result = {"status": "passed"}


class Stopped(BaseException):
    """It is no `Exception`, so that a cell does not catch it by chance."""


class Tail(io.RawIOBase):
    """Keeps the end of what is printed."""

    def __init__(self) -> None:
        self.kept = b""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.kept = (self.kept + bytes(data))[-LONGEST_TEXT:]
        return len(data)

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        """A cell cannot close it."""

    def take(self) -> str:
        kept, self.kept = self.kept, b""
        return kept.decode(errors="replace")


class Clock:
    """Stops a cell that computes, or waits, for longer than the limit. The later cells then go on, as in nbgrader."""

    def __init__(self, limit: float) -> None:
        self.limit, self.start, self.last, self.idle_ticks, self.complaint = limit, 0.0, 0.0, 0, ""

    def __enter__(self) -> None:
        self.start = self.last = cpu_time()
        self.idle_ticks, self.complaint = 0, ""
        signal.signal(signal.SIGALRM, self.tick)
        signal.setitimer(signal.ITIMER_REAL, self.limit / TICKS, self.limit / TICKS)

    def __exit__(self, *_: object) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)

    def tick(self, *_: object) -> None:
        before, self.last = self.last, cpu_time()
        # Even on a busy machine, a cell that computes gets more than this.
        self.idle_ticks += self.last - before < max(0.0005, self.limit / TICKS / 200)
        if self.last - self.start > self.limit or self.idle_ticks > 1.25 * TICKS:
            self.complaint = f"was stopped after the limit of {self.limit:g} s"
            raise Stopped


class Reporter:
    def __init__(self, limit: float) -> None:
        lines = sys.stdin.buffer.read().decode().split("\n")
        self.key, self.tests = lines[0], [tuple(line.split("\t")[:2]) for line in lines[1:-1]]
        self.limit, self.marked, self.pid, self.events = limit, -limit, getpid(), os.dup(1)
        nothing = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1):
            os.dup2(nothing, stream)

    def send(self, event: str, **fields: object) -> None:
        # A child that a cell forked would report every later test again.
        if getpid() != self.pid:
            end_process(0)
        # The judge starts the time afresh only so often, and a notebook may have hundreds of quick cells.
        is_due = event == "loading" and wall_time() - self.marked > self.limit / TICKS
        mark = "+" if is_due or event in ("started", "done") else " "
        self.marked = wall_time() if mark == "+" else self.marked
        line = f"\n{self.key}{mark}{dumps({'event': event, **fields})}\n".encode()
        while line:
            line = line[write(self.events, line) :]


def merged(own: list[Cell], teachers: list[dict[str, Any]]) -> list[Cell | dict[str, Any]]:
    """The student's cells, with the teacher's tests and locked cells in the place of theirs."""
    # Of several cells with one id, the last has it.
    with_id = {cell.id: cell for cell in own}
    known = {with_id[it["id"]] for it in teachers if it["id"] in with_id}
    cells: list[Cell | dict[str, Any]] = list(own)
    at = 0
    for teacher in teachers:
        cell, is_replaced = with_id.get(teacher["id"]), teacher["role"] in ("test", "locked")
        if cell:
            at = cells.index(cell) + 1
            cell.is_code = teacher["is_code"]
            cells[at - 1] = teacher if is_replaced else cell
        elif is_replaced:
            # A test that was deleted comes back after any cells that the student has added there.
            while teacher["role"] == "test" and at < len(cells) and isinstance(cells[at], Cell):
                if cells[at] in known:
                    break
                at += 1
            cells.insert(at, teacher)
            at += 1
    return [it for it in cells if (it.is_code if isinstance(it, Cell) else it["is_code"])]


def safely(convert: Any, value: object) -> str:
    try:
        return str(convert(value))[:LONGEST_TEXT].encode(errors="replace").decode()
    except Exception:  # noqa: BLE001 - The student's own `__repr__` may raise anything.
        return f"<{type(value).__name__}>"


def keep_compared_values(tree: ast.Module) -> None:
    """Has each `assert a == b` leave its two values, to be shown if it fails."""

    def kept(value: ast.expr, side: str) -> ast.expr:
        call = ast.Call(ast.Name("__judge_keep__", ast.Load()), [ast.Constant(side), value], [])
        return ast.copy_location(call, value)

    for node in list(ast.walk(tree)):
        test = node.test if isinstance(node, ast.Assert) else None
        if isinstance(node, ast.Assert) and isinstance(test, ast.Compare) and [type(op) for op in test.ops] == [ast.Eq]:
            is_expected_first = not any(isinstance(it, ast.Name) for it in ast.walk(test.left))
            left, right = ("expected", "actual") if is_expected_first else ("actual", "expected")
            test.left = kept(test.left, f"{left} {node.lineno}")
            test.comparators = [kept(test.comparators[0], f"{right} {node.lineno}")]
    ast.fix_missing_locations(tree)


class NotebookRun:
    def __init__(self, name: str, wanted: set[str], reporter: Reporter) -> None:
        self.name, self.path, self.wanted, self.reporter = name, os.path.abspath(name), wanted, reporter
        self.clock = Clock(reporter.limit)
        self.fatal_steps = os.environ.get("JUDGE_FATAL_STEPS", "").split("\n")
        self.names = new_main(self.path)
        self.names["__judge_keep__"] = self.keep
        self.compared: dict[str, object] = {}
        self.first_own_failure = ""
        self.tails = Tail(), Tail()
        streams: Any = self.tails
        sys.stdout, sys.stderr = (io.TextIOWrapper(it, "utf-8", "replace", write_through=True) for it in streams)

    def keep(self, side: str, value: object) -> object:
        self.compared[side] = value
        return value

    def run(self, teachers: list[dict[str, Any]], hidden: dict[str, str]) -> None:
        random.seed(0)
        is_handed_in = os.path.exists(self.path)
        try:
            own = read_cells(self.path) if is_handed_in else []
        except SyntaxError as error:
            return self.reporter.send("unloadable", file=self.name, message=f"{self.name}: {error.msg}")
        # With no plan, the runner itself is being tried.
        if not is_handed_in and self.reporter.tests:
            for test in sorted(self.wanted):
                self.report(test, {"status": "failed", "message": f"{self.name} was not handed in"})
        self.report("/handed in", PASSED)
        for cell in merged(own, teachers):
            if not self.wanted:
                break
            if isinstance(cell, Cell):
                result = self.step(cell)
                if result != PASSED and not self.first_own_failure:
                    self.first_own_failure = f"Before this test, {cell.name} failed: {result['message']}"
            else:
                self.run_teachers(cell, hidden.get(cell["id"], cell["source"]))

    def run_teachers(self, teacher: dict[str, Any], source: str) -> None:
        """A cell with a visible part is run as two, and fails with the first."""
        test, count, lines = teacher["id"], teacher["visible_lines"], source.split("\n")
        file = f"<cell {test}>"
        linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        if count:
            result = self.step(Cell(f"cell {test}, start", lines[:count], file), f"{test}/visible")
            if result != PASSED:
                return self.report(test, result)
        self.step(Cell(f"cell {test}", lines[count:], file, count + 1), test, teacher["points"])

    def report(self, test: str, result: Result, *, has_started: bool = False) -> None:
        if test in self.wanted:
            self.wanted.remove(test)
            for event in ("started", "finished")[has_started:]:
                self.reporter.send(event, file=self.name, id=test, name=test, is_final=True, **result)

    def step(self, cell: Cell, test: str | None = None, points: float | None = None) -> Result:
        step = f"{self.name}: {cell.name}"
        if test in self.wanted:
            self.reporter.send("started", file=self.name, id=test, name=test, step=step)
        else:
            # No test is in this group, so none is blamed if the process ends here.
            self.reporter.send("loading", file=self.name, group=step, step=step)
        cpu, wall = cpu_time(), wall_time()
        if step in self.fatal_steps:
            value, result = None, {"status": "crashed", "message": "it ended the process, or passed a limit"}
        else:
            value, result = self.execute(cell, is_test=test is not None)
        output, errors = (tail.take() for tail in self.tails)
        if test is None:
            return result
        if result == PASSED and errors:
            result = {"status": "failed", "message": f"it printed to standard error: {errors.strip()}"}
        elif result == PASSED and points is not None and value is not None:
            result = partial_credit(safely(repr, value), points)
        if result != PASSED:
            result = {**result, "output": output + errors}
        times = {"cpu_ms": (cpu_time() - cpu) * 1000, "wall_ms": (wall_time() - wall) * 1000}
        self.report(test, {**result, **times}, has_started=True)
        return result

    def execute(self, cell: Cell, *, is_test: bool) -> tuple[object, Result]:
        """Also gives the value of the last line, as Jupyter would show it."""
        self.compared.clear()
        value, result = None, PASSED
        try:
            tree = cell.parse()
            last = tree.body[-1] if tree.body and is_test else None
            if is_test:
                keep_compared_values(tree)
            expression = ast.Expression(last.value) if isinstance(last, ast.Expr) else None
            del tree.body[len(tree.body) - bool(expression) :]
            with self.clock:
                execute(cell.compile(tree), self.names)
                value = execute(cell.compile(expression), self.names) if expression else None
            code = [line.rstrip() for line in cell.python_lines() if line.strip()[:1] not in ("", "#")]
            value = None if code and code[-1].endswith(";") else value
        except BaseException as error:  # noqa: BLE001 - Jupyter goes on after any.
            result = self.describe(error, cell)
        if self.clock.complaint:
            result, self.clock.complaint = {**result, "status": "timed out", "message": self.clock.complaint}, ""
        return value, result

    def describe(self, error: BaseException, cell: Cell) -> Result:
        places = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        own = [(code, line) for code, line in places if code.co_filename == self.path][-30:]
        frames = [{"file": self.name, "line": line or 0, "function": code.co_name} for code, line in own]
        at = next((line for code, line in reversed(places) if code.co_filename == cell.file), 0)
        line = linecache.getline(cell.file, at).strip() if cell.file != self.path else ""
        text = safely(str, error.msg if isinstance(error, SyntaxError) else error)
        message = f"{type(error).__name__}: {text}".rstrip(": ")
        result: Result = {"status": "crashed", "message": message, "frames": frames}
        if isinstance(error, AssertionError):
            result.update(status="failed", message=text or line)
            if places[-1][0].co_filename == cell.file and f"expected {at}" in self.compared:
                for side in ("expected", "actual"):
                    result[side] = safely(repr, self.compared.get(f"{side} {at}"))
        elif isinstance(error, MemoryError):
            result["status"] = "out of memory"
        notes = [f"The test's line: {line}"] if line and line != result["message"] else []
        notes += [self.first_own_failure] if isinstance(error, NameError) and self.first_own_failure else []
        return {**result, "advice": ". ".join(notes)}


def partial_credit(shown: str, points: float) -> Result:
    """A number that a test cell ends with is its score."""
    try:
        score = float(shown)
    except ValueError:
        return PASSED
    if score > points:
        return {"status": "failed", "message": f"the cell ends with the value {shown}, but has only {points:g} points"}
    if 0 <= score < points:
        return {"status": "failed", "message": f"it earned {score:g} of {points:g} points", "score": score}
    return PASSED


def read_json(name: str) -> Any:
    path = os.path.join(BUILD, name)
    if not os.path.exists(path):
        return {}
    with open(path, encoding="utf-8") as file:
        return json.load(file)


def run_notebook(name: str, reporter: Reporter) -> None:
    teachers = read_json(name + CELLS)
    wanted = {test for file, test in reporter.tests if file == name}
    wanted = wanted or {it["id"] for it in teachers if it["role"] == "test"}
    NotebookRun(name, wanted, reporter).run(teachers, read_json(f"{name}.hidden.json"))


def main() -> None:
    reporter = Reporter(float(sys.argv.pop()) / 1000)
    reporter.send("loading", file="")
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    names = [*dict.fromkeys(file for file, _ in reporter.tests)] or [it[: -len(CELLS)] for it in glob.glob(f"*{CELLS}")]
    for name in names[:-1]:
        # Each notebook has a Python of its own.
        if os.fork() == 0:
            reporter.pid = getpid()
            run_notebook(name, reporter)
            end_process(ENDED_WELL)
        status = os.wait()[1]
        if os.WIFSIGNALED(status):
            os.kill(getpid(), os.WTERMSIG(status))
        if os.WEXITSTATUS(status) != ENDED_WELL:
            end_process(os.WEXITSTATUS(status))
    for name in names[-1:]:
        run_notebook(name, reporter)
    reporter.send("done")
    # A thread that a cell left running would keep the process alive.
    end_process(0)


if __name__ == "__main__":
    main()
