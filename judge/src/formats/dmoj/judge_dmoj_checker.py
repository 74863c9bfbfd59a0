"""Calls the function `check` of a checker that was written for DMOJ.

It is given the input, the output, the answer, the checker's file or `linematches`, and two JSON objects of further
arguments. It prints whether the output passed, the fraction that it earned, and the feedback, each on a line.
"""

import json
import runpy
import sys
import types
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any, NoReturn


class CheckerResult:
    def __init__(
        self, passed: bool, points: float, feedback: "str | None" = None, extended_feedback: "str | None" = None
    ) -> None:
        self.passed, self.points = passed, points
        self.feedback, self.extended_feedback = feedback, extended_feedback


class Unknown:
    """Stands for an argument that `check` may name, but must not use."""

    def refuse(self, *_: object) -> NoReturn:
        raise RuntimeError("only DMOJ itself tells a checker about the submission and its run")

    __getattr__ = __bool__ = __eq__ = __str__ = refuse


def utf8bytes(text: "str | bytes | None") -> "bytes | None":
    return text.encode() if isinstance(text, str) else text


def utf8text(text: "str | bytes | None", errors: str = "strict") -> "str | None":
    return text.decode("utf-8", errors) if isinstance(text, bytes) else text


def standard(process_output: "str | bytes", judge_output: "str | bytes", **_: object) -> bool:
    ours, theirs = (
        [line.split() for line in (utf8bytes(text) or b"").splitlines() if line.strip()]
        for text in (process_output, judge_output)
    )
    return ours == theirs


def linematches(output: bytes, answer: bytes, **facts: Any) -> CheckerResult:
    given, wanted = ([line for line in text.splitlines() if line] for text in (output, answer))
    weights = facts.get("point_distribution", [1])
    if len(weights) != len(wanted) or not sum(weights):
        raise ValueError("point_distribution needs a number for each line of the answer, and not only zeros")
    if len(given) != len(wanted) and facts.get("filler_lines_required", True):
        given = []
    earned = sum(weights[index] for index, line in enumerate(given[: len(wanted)]) if line == wanted[index])
    return CheckerResult(earned > 0, facts["point_value"] * (earned / sum(weights)))


def provide(name: str, **members: object) -> None:
    module = sys.modules[name] = types.ModuleType(name)
    vars(module).update(members, __path__=[])


def main() -> None:
    for package in ("dmoj", "dmoj.utils", "dmoj.checkers"):
        provide(package)
    provide("dmoj.checkers.standard", check=standard)
    provide("dmoj.error", InternalError=RuntimeError)
    provide("dmoj.result", CheckerResult=CheckerResult, Result=Unknown)
    provide("dmoj.utils.unicode", utf8bytes=utf8bytes, utf8text=utf8text)

    given, output, answer = (Path(name).read_bytes() for name in sys.argv[1:4])
    facts: dict[str, Any] = {**json.loads(sys.argv[5]), **json.loads(sys.argv[6]), "judge_input": given}
    for name in ("submission_source", "submission_language", "execution_time", "result", "case"):
        facts[name] = Unknown()
    worth = facts["point_value"]
    if worth == int(worth):
        facts["point_value"] = int(worth)
    with redirect_stdout(sys.stderr):
        name = sys.argv[4]
        check = linematches if name == "linematches" else runpy.run_path(str(Path(__file__).with_name(name)))["check"]
        try:
            result = check(output, answer, **facts)
        except UnicodeDecodeError:
            result = CheckerResult(False, 0, "the output is not UTF-8")
    if isinstance(result, bool):
        result = CheckerResult(result, worth * result)
    fraction = result.points / worth if worth else float(result.passed)
    feedback = result.feedback or result.extended_feedback or ""
    lines = ["passed" if result.passed else "failed", repr(fraction), feedback]
    sys.stdout.buffer.write("\n".join(lines).encode(errors="replace"))


main()
