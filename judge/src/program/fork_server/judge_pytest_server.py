"""Lets `pytest_runner.py` serve forks, and saves each child the work that is the same for every student."""

from __future__ import annotations

import _imp
import binascii
import contextlib
import gc
import importlib.metadata
import marshal
import os
import sys
import warnings
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import _pytest.config
import judge_forking
import pytest
from _pytest.assertion import rewrite
from judge_files import ROOT, SUPPLIED

if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType

# `engine/suite/rewritten.rs` writes it.
REWRITTEN = Path(ROOT, ".judge/rewritten")
VERSIONS = (sys.version, pytest.__version__)
# Of source, in one run. Rewriting it must fit the time that a runner has to start.
MAX_BYTES_TO_REWRITE = 64 << 10
# Keeps pytest from looking through every package for plugins.
NO_SEARCH = "PYTEST_DISABLE_PLUGIN_AUTOLOAD"


class EnvironmentRestorer:
    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        del os.environ[NO_SEARCH]


def serve(options: list[str]) -> None:
    """Returns only in a child."""
    del sys.argv[1:]
    # To look through the modules for garbage, a child would have to copy their pages.
    gc.freeze()
    prepare_config(options)
    judge_forking.serve(gc.collect)
    # This file's folder is gone by now, and `multiprocessing` may start the script again.
    sys.path[0] = os.path.join(ROOT, ".judge")
    sys.argv[0] = sys.modules["__main__"].__file__ = os.path.join(sys.path[0], "pytest_runner.py")


def prepare_config(options: list[str]) -> None:
    """Has pytest's own plugins registered, and looks for others. Neither reads the working folder."""
    get_config = _pytest.config.get_config
    config = get_config(options)
    points = (point for package in importlib.metadata.distributions() for point in package.entry_points)
    if NO_SEARCH not in os.environ and all(point.group != "pytest11" for point in points):
        os.environ[NO_SEARCH] = "1"
        config.pluginmanager.register(EnvironmentRestorer())

    def prepared(args: list[str], plugins: Any) -> pytest.Config:
        _pytest.config.get_config = get_config
        config.invocation_params = config.InvocationParams(args=tuple(args), plugins=plugins, dir=Path(ROOT))
        return config

    vars(_pytest.config).update(get_config=prepared)


def reuse_rewritten(files: list[str], send: Callable[..., None]) -> None:
    """Has pytest use test files as an earlier run rewrote them, and sends the judge those of `files` that are new.

    None of the student's code has run yet, so other students' runs can trust what is sent.
    """
    if not REWRITTEN.exists():
        return
    codes: dict[str, CodeType] = {}
    for line in REWRITTEN.read_bytes().split():
        versions, name, code = marshal.loads(zlib.decompress(binascii.a2b_base64(line)))
        if versions == VERSIONS:
            codes[os.path.join(ROOT, name)] = marshal.loads(code)
    REWRITTEN.unlink()
    rewrite_test, room = rewrite._rewrite_test, MAX_BYTES_TO_REWRITE
    for file in (os.path.join(ROOT, name) for name in files):
        if file in SUPPLIED and file not in codes and len(SUPPLIED[file]) <= room:
            room -= len(SUPPLIED[file])
            # pytest meets the same error or warning later, and reports it in its own way.
            with contextlib.suppress(Exception), warnings.catch_warnings():
                warnings.simplefilter("error")
                _, codes[file] = rewrite_test(Path(file), None)  # type: ignore[arg-type]
                name = os.path.relpath(file, ROOT)
                packed = zlib.compress(marshal.dumps((VERSIONS, name, marshal.dumps(codes[file]))))
                send("rewritten", file=name, output=binascii.b2a_base64(packed).decode())

    def rewritten(path: Path, config: pytest.Config) -> tuple[os.stat_result, CodeType]:
        file = str(path)
        if file not in codes or config.getini("enable_assertion_pass_hook") or path.read_bytes() != SUPPLIED[file]:
            return rewrite_test(path, config)
        # The working folder of the run that rewrote it may have had another path.
        _imp._fix_co_filename(codes[file], file)  # type: ignore[attr-defined]
        return path.stat(), codes[file]

    vars(rewrite).update(_rewrite_test=rewritten)
