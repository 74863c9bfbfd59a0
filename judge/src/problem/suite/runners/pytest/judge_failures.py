"""Describes an exception in the fields of an event."""

from __future__ import annotations

import ast
import dis
import linecache
import os
import traceback
from typing import Any

import pytest
from judge_files import ROOT
from judge_streams import NoInputError

LONGEST_VALUE = 65_536
LONGEST_TEXT = 4_096
MAX_FRAMES = 60


def safely(convert: Any, value: object) -> str:
    try:
        return str(convert(value))[:LONGEST_VALUE].encode(errors="replace").decode()
    except Exception:  # noqa: BLE001 - The student's own `__repr__` may raise anything.
        return f"<{type(value).__name__}>"


def frames_of(error: BaseException) -> list[dict[str, object]]:
    """Those in the working folder, outermost first."""
    steps = traceback.walk_tb(error.__traceback__)
    found = [(frame.f_code.co_filename, line, frame.f_code.co_name) for frame, line in steps]
    if isinstance(error, SyntaxError) and error.filename:
        found.append((error.filename, error.lineno or 0, ""))
    found = [(os.path.relpath(file, ROOT), line, function) for file, line, function in found]
    own = [frame for frame in found if not frame[0].startswith((".", "<"))]
    del own[MAX_FRAMES // 2 : -MAX_FRAMES // 2]
    return [{"file": file, "line": line or 0, "function": function} for file, line, function in own]


def is_raised_by_statement(error: BaseException) -> bool:
    """A full stack may `raise MemoryError`, and then no memory has run out."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    return last is not None and last.tb_frame.f_code.co_code[last.tb_lasti] == dis.opmap["RAISE_VARARGS"]


def likeness_to_expected(operand: ast.expr) -> int:
    """Tests put the expected value on either side, so the source has to tell."""
    nodes = list(ast.walk(operand))
    names = " ".join(node.id.lower() for node in nodes if isinstance(node, ast.Name))
    if not names or any(word in names for word in ("expect", "want", "approx")):
        return 2
    is_computed = any(isinstance(node, (ast.Call, ast.Attribute)) for node in nodes)
    return 0 if is_computed or any(word in names for word in ("actual", "result", "got", "out")) else 1


def is_expected_first(error: BaseException) -> bool:
    places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
    file, line = next((place for place in reversed(places) if place[0].startswith(ROOT)), ("", 0))
    try:
        tree = ast.parse("".join(linecache.getlines(file)))
    except (SyntaxError, ValueError):
        return False
    for node in ast.walk(tree):
        if isinstance(node, ast.Assert) and isinstance(node.test, ast.Compare):
            operands = [node.test.left, *node.test.comparators]
        elif isinstance(node, ast.Call) and getattr(node.func, "attr", "").startswith("assert"):
            operands = node.args
        else:
            continue
        if len(operands) > 1 and node.lineno <= line <= (node.end_lineno or 0):
            return likeness_to_expected(operands[0]) > likeness_to_expected(operands[1])
    return False


def compared_by_unittest(error: BaseException) -> tuple[object, object, str] | None:
    """The two values and the test's own message."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        values = frame.f_locals
        if frame.f_code.co_name in ("assertEqual", "assertAlmostEqual") and "first" in values and "second" in values:
            own = values.get("msg") if frame.f_code.co_name == "assertEqual" else None
            return values["first"], values["second"], safely(str, own or "")
    return None


def describe(error: BaseException, compared: tuple[object, object] | None) -> dict[str, object]:
    text = safely(str, getattr(error, "msg", error) if isinstance(error, SyntaxError) else error)[:LONGEST_TEXT]
    text = text.replace(ROOT + os.sep, "")
    failure: dict[str, object] = {"status": "failed", "message": text, "frames": frames_of(error)}
    if isinstance(error, MemoryError) and not is_raised_by_statement(error):
        return {**failure, "status": "out of memory"}
    if isinstance(error, NoInputError):
        text = 'it reads input, but the test gives none; read only under `if __name__ == "__main__":`'
        return {**failure, "status": "crashed", "message": text}
    if type(error).__name__ == "TimeoutExpired":
        return {**failure, "status": "timed out"}
    if not isinstance(error, (AssertionError, pytest.fail.Exception)):
        return {**failure, "status": "crashed", "message": f"{type(error).__name__}: {text}".rstrip(": ")}

    own, found, assertion = ("\n" + text).partition("\nassert ")
    values = compared_by_unittest(error)
    if compared and found and " == " in assertion and not assertion.startswith(("not ", "(")):
        values = (*compared, own.strip())
    if values:
        pair = values[:2] if is_expected_first(error) else (values[1], values[0])
        is_lines = all(isinstance(value, str) for value in pair) and any("\n" in str(value) for value in pair)
        expected, actual = (safely(str if is_lines else repr, value) for value in pair)
        failure.update(expected=expected, actual=actual, message=values[2])
    return failure
