"""Lets a student's code close the standard streams, wrap them or set their encoding, at no cost to any test."""

from __future__ import annotations

import codecs
import contextlib
import io
import sys
from typing import Any

import pytest


class NoInputError(OSError):
    """The code reads standard input, and the test has given none."""


class NoInput(io.RawIOBase):
    def readable(self) -> bool:
        return True

    def readinto(self, _: object) -> int:
        raise NoInputError("the test gives no input")

    def fileno(self) -> int:
        return 0


class Decoder(io.RawIOBase):
    """Writes bytes to a stream of text."""

    def __init__(self, stream: io.StringIO) -> None:
        self.stream = stream
        self.decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.stream.write(self.decoder.decode(bytes(data)))
        return len(data)


class StringIO(io.StringIO):
    """Tests put one in place of a standard stream. While it stands there, it does what such a stream does."""

    def __getattr__(self, name: str) -> Any:
        if not self.is_standard() or name not in ("buffer", "reconfigure"):
            raise AttributeError(f"'StringIO' object has no attribute '{name}'")
        if name == "reconfigure":
            return lambda **_: None
        vars(self)[name] = io.BytesIO(self.read().encode()) if self is sys.stdin else Decoder(self)
        return vars(self)[name]

    @property
    def encoding(self) -> str | None:  # type: ignore[override]
        return "utf-8" if self.is_standard() else None

    def is_standard(self) -> bool:
        return self is sys.stdin or self is sys.stdout or self is sys.stderr

    def detach(self) -> Any:
        return self.buffer if self.is_standard() else super().detach()

    def close(self) -> None:
        if not self.is_standard():
            super().close()

    def getvalue(self) -> str:
        flush()
        return super().getvalue()


def flush() -> None:
    """A wrapper of the student's holds text back."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            with contextlib.suppress(OSError, ValueError):
                stream.flush()


def is_called_by_pytest() -> bool:
    return bool(sys._getframe(2).f_globals.get("__name__") == "_pytest.capture")


def protect(stream: Any, descriptor: int) -> None:
    """Only pytest can then close the stream. It opens the standard descriptors afresh for each test."""
    if not isinstance(stream, io.TextIOWrapper) or "close" in vars(stream) or stream.closed:
        return
    buffer: Any = stream.buffer
    real_close, real_fileno = stream.close, stream.fileno

    def close() -> None:
        if is_called_by_pytest():
            vars(buffer).pop("close", None)
            real_close()

    def fileno() -> int:
        real = real_fileno()
        return real if is_called_by_pytest() else descriptor

    vars(buffer).update(close=lambda: None)
    vars(stream).update(close=close, fileno=fileno, detach=lambda: buffer)


def protect_all() -> None:
    # pytest's own stand-in for the input is no stream that could be wrapped.
    if type(sys.stdin).__name__ == "DontReadFromInput":
        sys.stdin = io.TextIOWrapper(io.BufferedReader(NoInput()), encoding="utf-8")
    for descriptor, stream in enumerate((sys.stdin, sys.stdout, sys.stderr)):
        protect(stream, descriptor)


def install() -> None:
    protect_all()
    vars(io).update(StringIO=StringIO)
    read_captured = pytest.CaptureFixture.readouterr

    def readouterr(self: pytest.CaptureFixture[Any]) -> Any:
        flush()
        return read_captured(self)

    pytest.CaptureFixture.readouterr = readouterr  # type: ignore[method-assign]
