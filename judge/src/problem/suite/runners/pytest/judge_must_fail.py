"""Tests that fail as long as the framework is intact. They are run before the real ones, and again after them."""

from __future__ import annotations

import unittest

import pytest

ASSERTIONS: dict[str, tuple[object, ...]] = {
    "assertEqual": (1, 2),
    "assertNotEqual": (1, 1),
    "assertMultiLineEqual": ("a", "b"),
    "assertListEqual": ([1], [2]),
    "assertDictEqual": ({1: 1}, {1: 2}),
    "assertAlmostEqual": (1.0, 2.0),
    "assertTrue": (False,),
    "assertFalse": (True,),
    "assertIn": (1, []),
    "assertIs": (1, None),
    "assertIsNone": (1,),
    "assertIsInstance": (1, str),
    "assertLess": (2, 1),
    "assertGreater": (1, 2),
    "assertRaises": (KeyError, dict),
}


def raises_nothing() -> None:
    with pytest.raises(KeyError):
        pass


def is_near() -> None:
    assert pytest.approx(1.0) == 2.0


def fail_if_all_do(case: unittest.TestCase) -> None:
    checks = [(getattr(case, name), arguments) for name, arguments in ASSERTIONS.items()]
    for check, arguments in [*checks, (raises_nothing, ()), (is_near, ()), (pytest.fail, ())]:
        try:
            check(*arguments)
        except BaseException:  # noqa: BLE001, S112 - pytest's own failure is no Exception.
            continue
        return
    raise AssertionError


def test_before() -> None:
    raise AssertionError


class Before(unittest.TestCase):
    def test_before(self) -> None:
        fail_if_all_do(self)


def test_after() -> None:
    raise AssertionError


class After(unittest.TestCase):
    def test_after(self) -> None:
        fail_if_all_do(self)
