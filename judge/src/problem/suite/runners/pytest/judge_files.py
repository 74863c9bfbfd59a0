"""Whose each Python file of the working folder is."""

from __future__ import annotations

import io
import json
import os
import sys
from pathlib import Path

ROOT = os.getcwd()
# The working folder is a copy of this one, which no program can change.
BUILD = Path(__file__).absolute().parent.parent

_listed = json.loads((BUILD / ".judge/files.json").read_bytes())
OWN: frozenset[str] = frozenset(os.path.join(ROOT, name) for name in _listed["own"])
# The teacher's and the judge's, with their contents.
SUPPLIED: dict[str, bytes] = {os.path.join(ROOT, name): (BUILD / name).read_bytes() for name in _listed["supplied"]}
# What the assignment asks for: the names of its modules, and of the functions and classes in them.
EXPECTED_MODULES: frozenset[str] = frozenset(_listed["modules"])
EXPECTED_DEFINITIONS: frozenset[str] = frozenset(_listed["definitions"])


def file_of(value: object) -> str:
    """The file that defines a function, a class, or the class of any other object."""
    try:
        function = getattr(value, "__func__", value)
        if hasattr(function, "__globals__"):
            written_in = function.__code__.co_filename  # type: ignore[attr-defined]
            return str(function.__globals__.get("__file__") if written_in.startswith("<") else written_in)
        module = sys.modules.get((value if isinstance(value, type) else type(value)).__module__)
        return str(getattr(module, "__file__", ""))
    except Exception:  # noqa: BLE001 - Any object may raise anything when it is asked for an attribute.
        return ""


def changed_files() -> list[str]:
    def is_changed(file: str) -> bool:
        try:
            with io.FileIO(file) as copy:
                return copy.read(len(SUPPLIED[file]) + 1) != SUPPLIED[file]
        except OSError:
            return False

    return [file for file in SUPPLIED if is_changed(file)]


def restore_files() -> None:
    """An earlier step of a workflow may have run the student's code in this folder."""
    for file in changed_files():
        os.unlink(file)
        Path(file).write_bytes(SUPPLIED[file])
