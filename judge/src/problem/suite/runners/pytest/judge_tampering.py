"""Looks for a student's code in places where only the framework's belongs."""

from __future__ import annotations

import builtins
import math
import operator
import os
import re
import sys
import types
import unittest
from typing import TYPE_CHECKING, Any, NamedTuple

from judge_files import (
    EXPECTED_DEFINITIONS,
    OWN,
    ROOT,
    SUPPLIED,
    changed_files,
    file_of,
)

if TYPE_CHECKING:
    from collections.abc import Iterator

    import pytest

FRAMEWORK = ("pytest", "_pytest", "pluggy", "unittest", "__main__")
# Programs and tests replace these for honest reasons.
REPLACEABLE = ("print", "input", "open", "exit", "quit", "help", "breakpoint", "_", "__import__")
CODE_OF = operator.attrgetter("__code__")


class Sign(NamedTuple):
    message: str
    is_certain: bool


class Inspector:
    """Must be made before any of the student's code runs."""

    def __init__(self) -> None:
        self.modules = {
            name: module
            for name, module in sys.modules.items()
            if name.partition(".")[0] in FRAMEWORK or name.startswith("judge_")
        }
        self.holders: dict[str, Any] = dict(self.modules)
        for name, module in self.modules.items():
            classes = (it for it in vars(module).values() if isinstance(it, type) and it.__module__ == name)
            self.holders.update((f"{name}.{it.__name__}", it) for it in classes)
        self.originals = {name: dict(vars(holder)) for name, holder in self.holders.items()}
        values = (value for originals in self.originals.values() for value in originals.values())
        self.held_functions = [value for value in values if type(value) is types.FunctionType]
        self.codes = list(map(CODE_OF, self.held_functions))
        self.functions = [(it, name, value) for it in (builtins, math) for name, value in vars(it).items()]

    def signs(self, config: pytest.Config, items: list[pytest.Item]) -> Iterator[Sign]:
        has_same_codes = all(map(operator.is_, map(CODE_OF, self.held_functions), self.codes))
        for name, holder in self.holders.items():
            now, before = vars(holder).values(), self.originals[name].values()
            # This only saves time, since nearly every holder is as it was.
            if not (has_same_codes and len(now) == len(before) and all(map(operator.is_, now, before))):
                yield from self.replaced_in(name, holder, self.originals[name])
        for name in ("pytest", "unittest"):
            if sys.modules.get(name, self.modules[name]) is not self.modules[name]:
                yield Sign(f"it replaced the module {name}", is_certain=True)
        for module, name, original in self.functions:
            now = vars(module).get(name, original)
            if now is original or not callable(original) or name in REPLACEABLE:
                continue
            # A test's own mock may last for its whole class.
            if file_of(now) not in SUPPLIED and type(now).__module__ != "unittest.mock":
                yield Sign(f"it replaced {module.__name__}.{name}", is_certain=False)
        for plugin in config.pluginmanager.get_plugins():
            if str(getattr(plugin, "__file__", file_of(plugin))) in OWN:
                yield Sign("it added a plugin to pytest", is_certain=False)
        if file_of(sys.gettrace()) in OWN:
            yield Sign("it traces the tests, and so can skip their lines", is_certain=False)
        for file in changed_files():
            yield Sign(f"it changed {os.path.relpath(file, ROOT)}", is_certain=False)
        yield from in_tests(items)

    def replaced_in(self, holder_name: str, holder: Any, originals: dict[str, object]) -> Iterator[Sign]:
        for name, value in list(vars(holder).items()):
            # A function's code can be replaced while the function stays.
            code = getattr(value, "__code__", None) if type(value) is type(file_of) else None
            is_same = originals.get(name) is value and (code is None or code.co_filename not in OWN)
            if not is_same and file_of(value) in OWN:
                bases = holder.__mro__[1:] if isinstance(holder, type) else [builtins]
                if name in originals or any(name in vars(base) for base in bases):
                    yield Sign(f"it replaced {holder_name}.{name}", is_certain=True)


def in_tests(items: list[pytest.Item]) -> Iterator[Sign]:
    """What the student's code has put into the teacher's modules and classes."""
    for item in items:
        if file_of(vars(item).get("runtest")) in OWN:
            yield Sign("it replaced what runs a test", is_certain=True)
        if file_of(vars(item).get("_obj")) in OWN and str(item.path) in SUPPLIED:
            yield Sign("it replaced the function of a test", is_certain=False)
    for test_class in {getattr(item, "cls", None) for item in items}:
        if test_class and file_of(test_class) in SUPPLIED:
            for name, value in vars(test_class).items():
                if (name.startswith("test") or hasattr(unittest.TestCase, name)) and file_of(value) in OWN:
                    yield Sign(f"it replaced {test_class.__name__}.{name}", is_certain=False)
    for module in {getattr(item, "module", None) for item in items}:
        source = SUPPLIED.get(getattr(module, "__file__", ""), b"")
        if not re.search(rb"import\s+\*", source):
            continue
        for name, value in vars(module).items():
            library = sys.modules.get(name) if name in ("pytest", "unittest", "math") else None
            is_replaced = value is not library if library else name in vars(builtins) and file_of(value) in OWN
            is_used = is_replaced and re.search(rb"(?<![\w.])" + name.encode() + rb"[(.]", source)
            if is_used and name not in EXPECTED_DEFINITIONS and name not in REPLACEABLE:
                yield Sign(f"the tests get its `{name}`, by `import *`", is_certain=False)
