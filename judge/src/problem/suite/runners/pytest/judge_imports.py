"""Keeps a student's module apart from a library's of the same name, like `calendar`.

The student's own files import the student's, as they do under `python3`. The tests and the framework import the
library's, unless the assignment asks for a module of that name.
"""

from __future__ import annotations

import builtins
import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

from judge_files import EXPECTED_MODULES, OWN, ROOT, SUPPLIED

PREFIX = "own_"


def module_name(file: str) -> str:
    folder, name = os.path.split(file)
    return os.path.basename(folder) if name == "__init__.py" else os.path.splitext(name)[0]


class LibraryFinder:
    def __init__(self, names: set[str]) -> None:
        self.names = names
        self.folders = list(sys.path)

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        return PathFinder.find_spec(name, self.folders) if name in self.names else None


def is_library(name: str) -> bool:
    found = PathFinder.find_spec(name)
    return found is not None and found.loader is not None and found.origin is not None


def separate_modules(loaded_at_start: frozenset[str]) -> None:
    """Must be called before the working folder is put on the search path."""
    notebooks = [file for file in OWN if not file.endswith(".py")]
    if notebooks:
        importlib.import_module("judge_notebook").allow_imports(notebooks)
    names = {module_name(file) for file in OWN} - {module_name(file) for file in SUPPLIED}
    # No file can stand in for what Python itself starts with.
    clashes = {name for name in names - loaded_at_start - set(sys.builtin_module_names) if is_library(name)}
    for name in [name for name in sys.modules if name.partition(".")[0] in clashes & EXPECTED_MODULES]:
        del sys.modules[name]
    clashes -= EXPECTED_MODULES
    if not clashes:
        return
    sys.meta_path.insert(0, LibraryFinder(clashes))
    usual_import = builtins.__import__

    def own_import(name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        top, importer = name.partition(".")[0], (globals or {}).get("__file__", "")
        is_clash = level == 0 and top in clashes and importer in OWN and module_name(importer) != top
        if is_clash and load_own(top, [os.path.dirname(importer), ROOT]):
            name = PREFIX + name
        return usual_import(name, globals, locals, fromlist, level)

    builtins.__import__ = own_import


def load_own(name: str, folders: list[str]) -> bool:
    if PREFIX + name in sys.modules:
        return True
    found = PathFinder.find_spec(name, folders)
    spec = importlib.util.spec_from_file_location(PREFIX + name, found.origin) if found and found.origin else None
    if not spec or not spec.loader:
        return False
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(sys.modules[spec.name])
    except BaseException:
        del sys.modules[spec.name]
        raise
    return True
