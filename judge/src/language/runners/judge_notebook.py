"""Runs the listing of a notebook, which `language/notebook.rs` describes, with nothing but Python.

The arguments are `--check` and the listing, to look only for syntax errors, or else the listing and its own arguments.
"""

from __future__ import annotations

import ast
import builtins
import os
import re
import sys
import types
import warnings
from importlib import machinery

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

HEADING = re.compile(r"# %% (cell \d+(?: \((.*)\))?)(, text)?")
UNREADABLE = "# %% unreadable: "
# A magic or a shell line, whose result may be assigned; or a request for help.
MAGIC = re.compile(r"(\s*)(?:([\w.]+(?:\s*,\s*[\w.]+)*\s*=\s*)?([%!])(\w*)(.*)|\?.*|[\w.]+\?\??\s*)")
# IPython takes these without their `%`.
BARE_MAGIC = re.compile(r"(\s*)(?:pip|conda|cd|ls|cat|mkdir)\s.*")
# The magics that are given Python, after any options.
WRAPPERS = ("time", "timeit", "capture", "prun")
OPTIONS = re.compile(r"\s*(?:-[nrp]\s*\d+\s+|-[a-z]\s+)*")
# The packages that only draw. A notebook does without them if they are not installed.
DRAWING = ("IPython", "ipywidgets", "matplotlib", "mpl_toolkits", "plotly", "pylab", "seaborn")
AWAITS = getattr(ast, "PyCF_ALLOW_TOP_LEVEL_AWAIT", 0)
IS_COROUTINE = 0x80


class Cell:
    def __init__(self, name: str, lines: list[str], file: str, first_line: int = 1) -> None:
        self.name, self.lines, self.file, self.first_line = name, lines, file, first_line
        self.id: str | None = None
        self.is_code = True

    def parse(self) -> ast.Module:
        """Only a line that Python rejects is taken for a magic, so none within a string or brackets is."""
        lines = self.python_lines()
        while True:
            try:
                # Under the listing's name, an error would quote the wrong line of that file.
                tree = compile("\n".join(lines), "<cell>", "exec", ast.PyCF_ONLY_AST | AWAITS, dont_inherit=True)
                assert isinstance(tree, ast.Module)
                return ast.increment_lineno(tree, self.first_line - 1)
            except SyntaxError as error:
                if not replace_magic(lines, (error.lineno or 0) - 1):
                    place = (self.file, (error.lineno or 1) + self.first_line - 1, error.offset, error.text)
                    raise type(error)(error.msg, place) from None

    def python_lines(self) -> list[str]:
        """Without a magic that is for the whole cell, and without the indentation of the first line."""
        lines = list(self.lines)
        first = next((at for at, line in enumerate(lines) if line.strip()), None)
        if first is None:
            return []
        indent = lines[first][: -len(lines[first].lstrip())]
        lines = [line[len(indent) if line.startswith(indent) else 0 :] for line in lines]
        if not lines[first].startswith("%%"):
            return lines
        (name, *words), body = lines[first][2:].split() or [""], lines[first + 1 :]
        if name in ("writefile", "file") and words:
            text = "\n".join(body).rstrip("\n") + "\n"
            return [f"__import__('io').open({words[-1]!r}, {'a' if '-a' in words else 'w'!r}).write({text!r});"]
        return [""] * (first + 1) + body if name in WRAPPERS else []

    def compile(self, tree: ast.Module | ast.Expression) -> types.CodeType:
        mode = "exec" if isinstance(tree, ast.Module) else "eval"
        code: types.CodeType = compile(tree, self.file, mode, AWAITS, dont_inherit=True)
        return code.replace(co_name=self.name)


def replace_magic(lines: list[str], at: int) -> bool:
    """Makes Python of the line at that index, if it is IPython's."""
    line = lines[at] if 0 <= at < len(lines) else ""
    found = MAGIC.fullmatch(line)
    if found:
        indent, target, sign, name, rest = found.groups(default="")
    elif BARE_MAGIC.fullmatch(line):
        indent, target, sign, name, rest = line[: -len(line.lstrip())], "", "", "", ""
    else:
        return False
    rest = OPTIONS.sub("", rest, count=1)
    if sign == "%" and name in WRAPPERS and rest:
        lines[at] = indent + target + rest
        return True
    if sign == "%" and name == "run" and rest.endswith(".py"):
        lines[at] = f"{indent}exec(compile(open({rest!r}).read(), {rest!r}, 'exec'), globals())"
        return True
    lines[at] = indent + (f"{target}[]" if target else "pass")
    while line.endswith("\\") and at + 1 < len(lines):
        at += 1
        line, lines[at] = lines[at], ""
    return True


def read_cells(path: str) -> list[Cell]:
    with open(path, encoding="utf-8", errors="replace", newline="\n") as file:
        lines = file.read().split("\n")
    if lines[0].startswith(UNREADABLE):
        raise SyntaxError(lines[0][len(UNREADABLE) :], (path, 1, None, None))
    cells: list[Cell] = []
    for number, line in enumerate(lines, 1):
        heading = HEADING.fullmatch(line)
        if heading:
            cells.append(Cell(heading[1], [], path, number + 1))
            cells[-1].id, cells[-1].is_code = heading[2], not heading[3]
        elif cells:
            cells[-1].lines.append(line if cells[-1].is_code else line[len("#| ") :])
    return cells


def execute(code: types.CodeType, names: dict[str, Any]) -> object:
    value = eval(code, names)
    if code.co_flags & IS_COROUTINE:
        import asyncio

        return asyncio.run(value)
    return value


class Nothing:
    """Stands in for IPython's shell, and for any part of a drawing package that is not installed."""

    __all__: tuple[str, ...] = ()

    def __init__(self, *shape: int) -> None:
        self.shape = [size for size in shape if size > 1] or [2]

    def __getattr__(self, name: str) -> Nothing:
        if name.startswith("__"):
            raise AttributeError(name)
        return Nothing()

    def __call__(self, *_: object, **__: object) -> Nothing:
        return self

    __getitem__ = __setitem__ = __enter__ = __exit__ = __call__

    def __bool__(self) -> bool:
        return False

    def __iter__(self) -> Iterator[Nothing]:
        return (Nothing(*self.shape[1:]) for _ in range(self.shape[0]))

    def subplots(self, nrows: int = 1, ncols: int = 1, **_: object) -> tuple[Nothing, Nothing]:
        return self, Nothing(nrows, ncols)

    def plot(self, *_: object, **__: object) -> list[Nothing]:
        return [Nothing()]

    def hist(self, *_: object, **__: object) -> Nothing:
        return Nothing(3)


def prepare(names: dict[str, Any]) -> None:
    """Gives a notebook's module what Jupyter would."""
    names.update(get_ipython=Nothing(), display=lambda *_, **__: None)
    os.environ["MPLBACKEND"] = "Agg"
    warnings.filterwarnings("ignore", message=".*non-(interactive|GUI)")
    usual_import = builtins.__import__

    def forgiving_import(name: str, globals: Any = None, *rest: Any, **named: Any) -> Any:
        try:
            return usual_import(name, globals, *rest, **named)
        except ModuleNotFoundError:
            if globals is names and name.partition(".")[0] in DRAWING:
                return Nothing()
            raise

    builtins.__import__ = forgiving_import


def new_main(path: str) -> dict[str, Any]:
    """The names of a notebook that is run as the program."""
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    sys.path[0] = os.path.dirname(path)
    prepare(vars(module))
    return vars(module)


def run(path: str, names: dict[str, Any] | None) -> None:
    """With no names, the cells are only compiled."""
    for cell in (cell for cell in read_cells(path) if cell.is_code):
        try:
            code = cell.compile(cell.parse())
        except SyntaxError as error:
            error.msg = f"{error.msg}, in {cell.name}"
            raise
        if names is not None:
            execute(code, names)


class Loader(machinery.SourceFileLoader):
    def exec_module(self, module: types.ModuleType) -> None:
        prepare(vars(module))
        run(self.path, vars(module))


def allow_imports(listings: list[str]) -> None:
    """Lets `import` find these notebooks, as it would a `.py` file in their place."""

    class Finder(machinery.FileFinder):
        def find_spec(self, *arguments: Any) -> machinery.ModuleSpec | None:
            spec = super().find_spec(*arguments)
            return None if spec and isinstance(spec.loader, Loader) and spec.origin not in listings else spec

    loaders = [(machinery.SourceFileLoader, machinery.SOURCE_SUFFIXES), (Loader, [".ipynb"])]
    for folder in {os.path.dirname(listing) for listing in listings}:
        sys.path_importer_cache[folder] = Finder(folder, *loaders)


def main() -> None:
    is_check = sys.argv[1] == "--check"
    del sys.argv[: 1 + is_check]
    try:
        run(sys.argv[0], None if is_check else new_main(sys.argv[0]))
    except Exception as error:  # noqa: BLE001 - It is shown as Python would show it, but without this file's lines.
        import traceback

        shown = traceback.TracebackException.from_exception(error)
        shown.stack[:] = [frame for frame in shown.stack if frame.filename != __file__]
        sys.exit("".join(shown.format()).rstrip())


if __name__ == "__main__":
    main()
