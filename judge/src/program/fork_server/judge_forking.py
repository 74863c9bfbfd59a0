"""The interpreter's side of a fork server.

Descriptor 1 is a socket on which the supervisor asks for a child. Descriptor 2 is one from which only that child
reads: its arguments and its three streams.
"""

import os
import sys

# To import `typing` for this would leave it loaded in every program.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

CONTROL, REQUESTS = 1, 2
MAX_REQUEST_BYTES = 1 << 16


def is_fork_like_new_process() -> bool:
    here = os.getcwd()
    return (
        sys.implementation.name == "cpython"
        and sys.version_info >= (3, 8)
        and not sys.flags.hash_randomization
        and not any(os.path.abspath(folder).startswith(here) for folder in sys.path)
        and len(os.listdir("/proc/self/task")) == 1
        # The listing itself takes the fourth descriptor.
        and len(os.listdir("/proc/self/fd")) == 4
    )


def fork_on_request() -> None:
    """Returns only in a child."""
    os.write(CONTROL, b"\0")
    while os.read(CONTROL, 1):
        # The middle process exits at once, which makes the child the supervisor's own.
        middle = os.fork()
        if middle == 0:
            if os.fork() == 0:
                os.setpgid(0, 0)
                return
            os._exit(0)
        os.waitpid(middle, 0)
        os.write(CONTROL, b"\0")
    os._exit(0)


def serve(before_forking: "Callable[[], object]") -> None:
    """Returns only in a child, which then has its own arguments and streams."""
    if not is_fork_like_new_process():
        os._exit(1)
    modules = set(sys.modules)
    import _socket

    for name in sys.modules.keys() - modules:
        del sys.modules[name]
    requests = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET, 0, REQUESTS)
    sys.stdout.flush()
    sys.stderr.flush()
    # A child could reopen the server's input through /proc, and leave something there.
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    before_forking()
    fork_on_request()

    message, [(_, _, descriptors)], _, _ = requests.recvmsg(MAX_REQUEST_BYTES, _socket.CMSG_SPACE(12))
    requests.detach()
    for stream, descriptor in enumerate(memoryview(descriptors).cast("i")):
        os.dup2(descriptor, stream)
        os.close(descriptor)
    arguments = [os.fsdecode(word) for word in message.split(b"\0")[1:]]
    sys.argv += arguments
    getattr(sys, "orig_argv", []).extend(arguments)
