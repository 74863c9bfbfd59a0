"""Finds objects that pass a test's comparison whatever they are compared with.

The comparisons in the teacher's assertions are watched. An operand that compares by code of its own is also compared
with values that are plainly different. That is done in a child process, so it changes nothing that a test could see.
"""

from __future__ import annotations

import ast
import builtins
import collections
import contextlib
import inspect
import itertools
import operator
import signal
import types
from os import _exit, fork, waitpid
from typing import TYPE_CHECKING, Any

from _pytest.assertion import rewrite
from judge_files import SUPPLIED, file_of

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "In": lambda item, container: item in container,
    "Sub": operator.sub,
}
# What an assertion method does, by a part of its name. The first that fits counts.
METHODS = [
    ("not", []),
    ("almost", ["Eq", "Sub"]),
    ("lessequal", ["LtE"]),
    ("less", ["Lt"]),
    ("greaterequal", ["GtE"]),
    ("greater", ["Gt"]),
    ("equal", ["Eq"]),
    ("assertin", ["In"]),
]
SPECIAL_METHODS = [f"__{name}__" for name in ("eq", "ne", "lt", "le", "gt", "ge", "contains", "sub", "rsub")]
PLAIN = frozenset((type(None), bool, int, float, complex, str, bytes, set, frozenset, range))
HUGE = 10**60
MAX_ITEMS = 20
MAX_PAIRS = 100
# No identifier can clash with it.
WATCHER = "@judge"


def is_due(counts: collections.Counter[Any], key: object) -> bool:
    """True the 1st, 2nd, 4th, 8th time and so on, so that a loop is hardly slowed."""
    counts[key] += 1
    return counts[key] & (counts[key] - 1) == 0


def parts(name: str, left: Any, right: Any) -> Iterator[tuple[str, Any, Any]]:
    """The comparisons of items or attributes that this one is made of."""
    if name == "In" and type(right) in (list, tuple):
        yield from (("Eq", left, item) for item in right[:MAX_ITEMS])
    elif name not in ("Eq", "NotEq") or type(left) in PLAIN or type(right) in PLAIN:
        return
    elif type(left) in (list, tuple) and type(right) in (list, tuple):
        yield from (("Eq", *pair) for pair in zip(left[:MAX_ITEMS], right))
    elif type(left) is dict and type(right) is dict:
        keys = (key for key in itertools.islice(left, MAX_ITEMS) if type(key) in PLAIN and key in right)
        yield from (("Eq", left[key], right[key]) for key in keys)
    elif type(left) is type(right) and "__dataclass_fields__" in vars(type(left)) and hasattr(left, "__dict__"):
        yield "Eq", vars(left), vars(right)


def unlike(name: str, value: Any) -> list[Any]:
    """Values that no honest object takes for `value`."""
    if name in ("Eq", "NotEq", "In"):
        if type(value) is bool:
            return [not value]
        additions: list[Any] = ["\0?", b"\0?", [object()], (object(),)]
        for more in additions:
            if type(value) is type(more):
                return [value + more, more * 3 + value]
        if type(value) is dict:
            return [{**value, object(): None}]
        if type(value) in (set, frozenset):
            return [value | {object()}]
    return [value + 1, HUGE, -HUGE] if type(value) in (int, float) else [HUGE, -HUGE]


def is_equal_to_all_of_its_class(value: object) -> bool:
    """Whether two more objects of its class, which differ in every attribute, are equal to it and to each other."""
    kind = type(value)
    members = (it for base in kind.__mro__ for it in vars(base).values() if isinstance(it, types.MemberDescriptorType))
    names = [*getattr(value, "__dict__", ()), *(member.__name__ for member in members)]
    code = getattr(kind.__init__, "__code__", None)
    takes_arguments = code is not None and (code.co_argcount > 1 or bool(code.co_flags & inspect.CO_VARARGS))
    if not names and not takes_arguments:
        return False
    one, other = object.__new__(kind), object.__new__(kind)
    # No sum, difference or ratio of the one's is the other's.
    for position, name in enumerate(names):
        object.__setattr__(one, name, 101 + 36 * position**2)
        object.__setattr__(other, name, 10_007 * 3**position)
    return bool(value == one and one == other)


def passes(name: str, left: object, right: object) -> bool:
    result = OPERATIONS[name](left, right)
    return bool(abs(result) < 1e-9) if name == "Sub" else bool(result) != (name == "NotEq")


def holds_in_child(condition: Callable[[], bool]) -> bool:
    try:
        child = fork()
        if child:
            return waitpid(child, 0)[1] == 0
    except (OSError, DeprecationWarning):
        return False
    try:
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, 0.1)
        signal.alarm(5)
        _exit(0 if condition() else 1)
    finally:
        _exit(1)


class Watcher:
    def __init__(self) -> None:
        self.visits: collections.Counter[str] = collections.Counter()
        self.trials: collections.Counter[object] = collections.Counter()
        self.found: set[object] = set()
        self.may_use_any = any(b"ANY" in text for file, text in SUPPLIED.items() if "/.judge/" not in file)
        # The name of a type that has passed in this way, in the test that is running.
        self.culprit = ""

    def begin_test(self) -> None:
        self.visits.clear()
        self.culprit = ""

    def operate(self, place: str, name: str, left: object, right: object) -> Any:
        result = OPERATIONS[name](left, right)
        if is_due(self.visits, place):
            self.examine(name, left, right)
        return result

    def pass_on(self, place: str, names: tuple[str, ...], left: object, right: object) -> tuple[object, object]:
        if is_due(self.visits, place):
            for name in names:
                self.examine(name, left, right)
        return left, right

    def pass_on_mock(self, place: str, _: object, mock: Any, __: object) -> Any:
        if is_due(self.visits, place):
            for argument in getattr(getattr(mock, "call_args", None), "args", ()):
                self.examine("Eq", argument, HUGE)
        return mock

    def examine(self, name: str, left: object, right: object) -> None:
        pending = [(name, left, right)]
        for name, left, right in itertools.islice(pending, MAX_PAIRS):  # noqa: PLR1704
            pending.extend(parts(name, left, right))
            if left is not right:
                self.try_operand(name, left, right, is_left=True)
                self.try_operand(name, right, left, is_left=False)

    def try_operand(self, name: str, value: object, other: object, *, is_left: bool) -> None:
        # An honest `<` may take anything of another class for larger, so only a number is replaced by others.
        is_comparable = name in ("Eq", "NotEq") or type(other) in ((int, float, str) if name == "In" else (int, float))
        if not is_comparable or not self.has_own_rules(value):
            return
        key = (name, type(value), type(other), is_left)

        def passes_with_all() -> bool:
            pairs = [(value, it) if is_left else (it, value) for it in (other, *unlike(name, other))]
            if not passes(name, *pairs[0]):
                return False
            with contextlib.suppress(Exception):
                if all(passes(name, *pair) for pair in pairs[1:]):
                    return True
            return name in ("Eq", "NotEq") and type(other) is type(value) and is_equal_to_all_of_its_class(value)

        if (key in self.found or is_due(self.trials, key)) and holds_in_child(passes_with_all):
            self.found.add(key)
            self.culprit = type(value).__name__

    def has_own_rules(self, value: object) -> bool:
        kind = type(value)
        if kind in PLAIN or kind in (list, tuple, dict):
            return False
        if self.may_use_any and (kind.__module__, kind.__name__) == ("unittest.mock", "_ANY"):
            return False
        methods = (getattr(kind, name, object.__eq__) for name in SPECIAL_METHODS)
        is_in_c = all(isinstance(it, (types.WrapperDescriptorType, types.MethodDescriptorType)) for it in methods)
        return not is_in_c and not kind.__module__.startswith("_pytest") and file_of(kind) not in SUPPLIED


def lines_of_checks(module: ast.Module) -> set[int]:
    """Those of assertions, and of conditions that lead straight to a failure."""

    def is_check(node: ast.AST) -> bool:
        called = node.value.func if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) else None
        name = getattr(called, "attr", getattr(called, "id", ""))
        return isinstance(node, (ast.Assert, ast.Raise)) or name.startswith(("assert", "fail"))

    checks: list[ast.stmt | ast.expr] = []
    for node in ast.walk(module):
        if isinstance(node, ast.If) and any(map(is_check, node.body + node.orelse)):
            checks.append(node.test)
        elif isinstance(node, ast.stmt) and is_check(node):
            checks.append(node)
    return {line for node in checks for line in range(node.lineno, (node.end_lineno or node.lineno) + 1)}


def lines_of_tests(module: ast.Module) -> set[int]:
    tests = (node for node in ast.walk(module) if isinstance(node, ast.FunctionDef) and node.name.startswith("test"))
    return {line for node in tests for line in range(node.lineno, (node.end_lineno or node.lineno) + 1)}


class Instrumenter(ast.NodeTransformer):
    def __init__(self, module: ast.Module, file: str) -> None:
        # Files that were rewritten in different processes must not share a place.
        self.places = (f"{file}:{number}" for number in itertools.count())
        self.checks = lines_of_checks(module)
        # A test may keep what `==` gave, and assert it later. Its other operations are left fast.
        self.tests = lines_of_tests(module)

    def call(self, node: ast.expr, method: str, what: Any, left: ast.expr, right: ast.expr) -> ast.expr:
        function = ast.Attribute(ast.Name(WATCHER, ast.Load()), method, ast.Load())
        call = ast.Call(function, [ast.Constant(next(self.places)), ast.Constant(what), left, right], [])
        return ast.fix_missing_locations(ast.copy_location(call, node))

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        line = getattr(node, "lineno", 0)
        is_equality = isinstance(node, ast.Compare) and isinstance(node.ops[0], (ast.Eq, ast.NotEq))
        if not isinstance(node, ast.expr) or not (line in self.checks or (is_equality and line in self.tests)):
            return node
        if isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]).__name__ in OPERATIONS:
            return self.call(node, "operate", type(node.ops[0]).__name__, node.left, node.comparators[0])
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Sub):
            return self.call(node, "operate", "Sub", node.left, node.right)
        if isinstance(node, ast.Attribute) and node.attr in ("assert_called_with", "assert_called_once_with"):
            node.value = self.call(node, "pass_on_mock", None, node.value, ast.Constant(None))
        if isinstance(node, ast.Call) and len(node.args) > 1:
            method = getattr(node.func, "attr", "").lower()
            names = next((names for part, names in METHODS if part in method), [])
            if method.startswith("assert") and names and not any(isinstance(it, ast.Starred) for it in node.args):
                both = self.call(node, "pass_on", tuple(names), *node.args[:2])
                node.args[:2] = [ast.copy_location(ast.Starred(both, ast.Load()), node)]
        return node


def install() -> Watcher:
    """Instruments each of the teacher's files after pytest has rewritten it, so that its explanations stay the same."""
    watcher, rewrite_asserts = Watcher(), rewrite.rewrite_asserts

    def instrument(mod: ast.Module, source: bytes, module_path: str | None = None, config: Any = None) -> None:
        instrumenter = Instrumenter(mod, module_path) if module_path and module_path in SUPPLIED else None
        rewrite_asserts(mod, source, module_path, config)
        if instrumenter:
            instrumenter.visit(mod)

    rewrite.rewrite_asserts = instrument
    vars(builtins)[WATCHER] = watcher
    return watcher
