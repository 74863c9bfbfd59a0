"""Fits pexpect, by which check50 talks to programs, to the sandbox and to a machine that others use too."""

from __future__ import annotations

import contextlib
import fcntl
import os
import pty
import signal
import socket
import termios
import time
from pathlib import Path
from typing import Any

import pexpect  # type: ignore[import-untyped, import-not-found, unused-ignore]

SLICE_SECONDS = 0.1
# However busy the machine is, a wait ends after this many times its timeout.
MOST_STRETCH = 10


class Terminals:
    def __init__(self) -> None:
        # `sandbox/supervisor/terminal_server.rs` describes it.
        self.server = socket.socket(fileno=int(os.environ.pop("JUDGE_TERMINALS")))
        self.server.set_inheritable(False)
        self.sessions: list[int] = []
        # The last wait ran out while the program was still computing.
        self.was_busy = False
        self.plain_wait = pexpect.expect.Expecter.expect_loop
        pty.fork = self.fork
        pexpect.expect.Expecter.expect_loop = lambda expecter, timeout=-1: self.wait(expecter, timeout)

    def fork(self) -> tuple[int, int]:
        self.server.send(b"?")
        ours, theirs = socket.recv_fds(self.server, 4, 2)[1]
        child = os.fork()
        if child:
            os.close(theirs)
            os.set_inheritable(ours, False)
            self.sessions.append(child)
            return child, ours
        os.setsid()
        fcntl.ioctl(theirs, termios.TIOCSCTTY, 0)
        for stream in range(3):
            os.dup2(theirs, stream)
        return 0, -1

    def wait(self, expecter: Any, timeout: float | None) -> Any:
        """Time in which the program waits for a core does not count, so that other work costs no check."""
        self.was_busy = False
        if timeout is None or timeout <= 0 or expecter.searcher.timeout_index >= 0:
            return self.plain_wait(expecter, timeout)
        left, end, cpu = timeout, time.monotonic() + MOST_STRETCH * timeout, activity(expecter.spawn.pid)[0]
        while True:
            started = time.monotonic()
            try:
                return self.plain_wait(expecter, min(max(left, 0.01), SLICE_SECONDS))
            except pexpect.TIMEOUT:
                cpu_before, (cpu, is_runnable) = cpu, activity(expecter.spawn.pid)
                passed = time.monotonic() - started
                left -= min(passed, max(cpu - cpu_before, 0)) if is_runnable else passed
                if left <= 0 or time.monotonic() > end:
                    self.was_busy = is_runnable
                    raise

    def end_programs(self) -> None:
        """One that a check left running would slow the next."""
        for session in self.sessions:
            with contextlib.suppress(OSError):
                os.killpg(session, signal.SIGKILL)


def activity(pid: int) -> tuple[float, bool]:
    """The CPU seconds of a process and its descendants, and whether any of them could run now."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_bytes().split()
    except OSError:
        return 0, False
    own = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK"), fields[0] in (b"R", b"D")
    tree = [own, *(activity(int(child)) for child in children)]
    return sum(cpu for cpu, _ in tree), any(is_runnable for _, is_runnable in tree)
