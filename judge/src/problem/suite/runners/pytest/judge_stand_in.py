"""Takes the place of a module that is yet to be written, so that its tests can be loaded and listed."""

from __future__ import annotations

import itertools as _itertools

_calls = _itertools.count()


class _Anything(int):
    """It is 0, since a test may make a score of it."""

    def __getattr__(self, name: str) -> _Anything:
        return __getattr__(name)

    def __call__(self, *_: object, **__: object) -> _Anything:
        # A test may loop until the answer changes.
        if next(_calls) > 100_000:
            raise NotImplementedError
        return _Anything()

    def __mro_entries__(self, _: object) -> tuple[type]:
        return (object,)


def __getattr__(name: str) -> _Anything:
    if name.startswith("__"):
        raise AttributeError(name)
    return _Anything()
