"""Whose each Python file of the working folder is."""

from __future__ import annotations

import io
import json
import os
import sys
from pathlib import Path
from typing import Any

ROOT = os.getcwd()
# `load` fills these, since a fork server imports the runner before there is any student.
OWN: set[str] = set()
# The teacher's and the judge's, with their contents.
SUPPLIED: dict[str, bytes] = {}
# What the assignment asks for: the names of its modules, and of the functions and classes in them.
EXPECTED_MODULES: set[str] = set()
EXPECTED_DEFINITIONS: set[str] = set()
# `formats/gradescope/usual.rs` writes these settings, for an autograder that is opened as it is.
AUTOGRADER: dict[str, Any] = {}


def load(build: Path) -> None:
    """`build` has the files of the working folder, as they were before any program ran."""
    listed, settings = json.loads((build / ".judge/files.json").read_bytes()), build / "judge-gradescope.json"
    OWN.update(os.path.join(ROOT, name) for name in listed["own"])
    SUPPLIED.update((os.path.join(ROOT, name), (build / name).read_bytes()) for name in listed["supplied"])
    EXPECTED_MODULES.update(listed["modules"])
    EXPECTED_DEFINITIONS.update(listed["definitions"])
    AUTOGRADER.update(json.loads(settings.read_bytes()) if settings.exists() else {})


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
