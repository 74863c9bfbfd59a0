"""Reads what the decorators of gradescope-utils say of a test, and stands in for an autograder's usual script."""

from __future__ import annotations

import ast
import importlib.util
import os
import sys
import unittest
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import pytest
from judge_files import AUTOGRADER, OWN, ROOT, SUPPLIED


def function_of(item: pytest.Item) -> Any:
    owner = getattr(item, "cls", None) or getattr(item, "module", None)
    return getattr(owner, getattr(item, "originalname", item.name), None)


def marks_of(item: pytest.Item) -> dict[str, Any]:
    """The fields that its events get. A docstring may give a hidden test away, so it goes where a parameter would."""
    if not AUTOGRADER and "gradescope_utils" not in sys.modules:
        return {}
    function = function_of(item)
    visibility = getattr(function, "__visibility__", None) or AUTOGRADER.get("visibility", "visible")
    # A misspelt word must not show a test.
    visibility = visibility if visibility in ("visible", "after_due_date", "after_published") else "hidden"
    weight = getattr(function, "__weight__", None)
    marks: dict[str, Any] = {"marks": {"points": None if weight is None else float(weight), "visibility": visibility}}
    name, bracket, parameter = item.name.partition("[")
    title, number = (function.__doc__ or "").strip().partition("\n")[0].strip(), getattr(function, "__number__", "")
    if title or number:
        title = f"{number} {title or name}".strip()
        marks["name"] = title + bracket + parameter if visibility == "visible" else f"{item.name}[{title}]"
    return marks


def is_case(item: pytest.Item) -> bool:
    is_found_by_unittest = issubclass(getattr(item, "cls", None) or object, unittest.TestCase)
    return not hasattr(function_of(item), "__leaderboard_column__") and (is_found_by_unittest or not AUTOGRADER)


def is_skipped_by_decorator(item: pytest.Item) -> bool:
    return any(getattr(it, "__unittest_skip__", False) for it in (function_of(item), getattr(item, "cls", None)))


def sort_like_unittest(items: list[pytest.Item]) -> None:
    if AUTOGRADER:
        items.sort(key=lambda item: (Path(item.path).parts, item.nodeid.split("::")[1:]))


def begin_test(item: pytest.Item) -> None:
    getattr(function_of(item), "__dict__", {}).pop("__score__", None)


def graded(item: pytest.Item, result: dict[str, object]) -> dict[str, object]:
    """A score that the test has set stands, even if the test then fails."""
    function = function_of(item)
    score, message = getattr(function, "__score__", None), getattr(function, "__hide_errors__", None)
    if message and result.get("status", "skipped") not in ("passed", "skipped"):
        result = {"status": "timed out" if result["status"] == "timed out" else "failed", "message": str(message)}
    if score is None or result.get("status") == "skipped":
        return result
    score, weight = float(score), float(getattr(function, "__weight__", 0))
    if not abs(score) < 1e9:
        return {"status": "crashed", "message": f"the test set a score of {score}"}
    if score < weight and result.get("status") == "passed":
        result = {"status": "failed", "message": f"earned {score:g} of {weight:g} points"}
    return {**result, "score": score}


def lay_out(build: Path, files: list[str], *, is_listing: bool) -> list[str]:
    """Leaves the student's modules that the script copies. Returns those of `files` that unittest would discover."""
    if not AUTOGRADER:
        return files
    submitted: Any = importlib.import_module("gradescope_utils.autograder_utils.files")
    submitted.SUBMISSION_BASE, submitted.check_submitted_files.__defaults__ = str(build), (str(build),)
    for file in OWN:
        if not any(fnmatchcase(Path(file).relative_to(ROOT).parts[0], copy) for copy in AUTOGRADER["copied"]):
            os.unlink(file)
    start = Path(ROOT, AUTOGRADER["start"])
    sys.path.append(str(start))
    if has_only_stand_ins(is_listing=is_listing):
        write_stand_ins()

    def is_discovered(file: Path) -> bool:
        packages = [folder for folder in file.parents if start in folder.parents]
        is_reached = start in file.parents and all((folder / "__init__.py").exists() for folder in packages)
        return is_reached and fnmatchcase(file.name, AUTOGRADER["pattern"])

    return [file for file in files if os.path.join(ROOT, file) in OWN or is_discovered(Path(ROOT, file))]


def has_only_stand_ins(*, is_listing: bool) -> bool:
    return bool(AUTOGRADER) and is_listing and not OWN


def write_stand_ins() -> None:
    """Lets the tests be loaded, and so listed, with no code to test."""
    imported = set()
    for file, source in SUPPLIED.items():
        try:
            nodes = [] if "/.judge/" in file[len(ROOT) :] else list(ast.walk(ast.parse(source)))
        except (SyntaxError, ValueError):
            continue
        imported |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
        imported |= {
            node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module and not node.level
        }
    copied = AUTOGRADER["copied"]
    teachers = {part for file in SUPPLIED for part in Path(file).relative_to(ROOT).with_suffix("").parts}

    def is_students(top: str) -> bool:
        is_known = top in teachers or top.lower() in AUTOGRADER["libraries"] or importlib.util.find_spec(top)
        return not is_known and any(fnmatchcase(name, copy) for copy in copied for name in (top, f"{top}.py"))

    modules = [name.replace(".", "/") + "/__init__.py" for name in imported if is_students(name.partition(".")[0])]
    for name in [*modules, *(name for name in copied if name.endswith(".py") and "*" not in name)]:
        Path(ROOT, name).parent.mkdir(parents=True, exist_ok=True)
        Path(ROOT, name).write_bytes(SUPPLIED[os.path.join(ROOT, ".judge/judge_stand_in.py")])
    importlib.invalidate_caches()
