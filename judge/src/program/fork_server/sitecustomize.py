"""Makes a started interpreter fork once for each run, so that it need not start again.

Python imports this before it opens the script. The server never returns from that import. Each child does, and the
interpreter then runs the script as it always does.
"""

import atexit
import os
import sys

# Looking through more new objects than this would cost more than a full shutdown.
MAX_NEW_BLOCKS = 30_000


def leave_search_path() -> None:
    """Undoes the way in which this file was found."""
    folder, has_more, rest = os.environ["PYTHONPATH"].partition(":")
    if has_more:
        os.environ["PYTHONPATH"] = rest
    else:
        del os.environ["PYTHONPATH"]
    sys.path.remove(folder)
    sys.path_importer_cache.pop(folder, None)


def import_hidden_module() -> "ImportError | None":
    """Imports the `sitecustomize` that this one hides, or returns the error that `site` expects if there is none."""
    del sys.modules["sitecustomize"]
    try:
        __import__("sitecustomize")
    except ImportError as error:
        return error
    return None


def is_foreign_code(module: object) -> bool:
    """Code in C from outside the standard library may have work to do at exit that Python cannot see."""
    file = str(getattr(module, "__file__", ""))
    return file.endswith(".so") and "/lib-dynload/" not in file


def has_finalizer(thing: object) -> bool:
    kind = type(thing)
    if issubclass(kind, type):
        return "__del__" in vars(thing)
    if hasattr(kind, "__callback__"):
        # Abstract classes keep their caches tidy with `_destroy`.
        callback = getattr(thing, "__callback__", None)
        return callback is not None and getattr(callback, "__name__", "") != "_destroy"
    return hasattr(kind, "__del__") or kind.__name__.endswith("ProxyType")


def prepare_quick_exit() -> None:
    """Has a child skip the shutdown, which costs as much as all the rest, where that would do nothing but free memory.

    The server's objects are frozen, so the collector lists only those that the script made.
    """
    import gc

    del sys.modules["gc"]
    streams, modules = (sys.stdout, sys.stderr), set(sys.modules)
    most_blocks, exit_at_once = sys.getallocatedblocks() + MAX_NEW_BLOCKS, os._exit

    def has_nothing_left_to_do() -> bool:
        main = vars(sys.modules["__main__"])
        # Python takes `__file__` away once a script has run to its end, but not after `sys.exit`.
        has_ended = "__file__" not in main and type(main["__loader__"]).__name__ == "SourceFileLoader"
        if not has_ended or hasattr(sys, "last_value") or sys.getallocatedblocks() > most_blocks:
            return False
        imported = sys.modules.keys() - modules
        return (
            (sys.stdout, sys.stderr) == streams
            and not imported & {"gc", "_ctypes"}
            and not any(is_foreign_code(sys.modules[name]) for name in imported)
            and not any(map(has_finalizer, gc.get_objects()))
        )

    def finish() -> None:
        try:
            if has_nothing_left_to_do():
                for stream in streams:
                    stream.flush()
                exit_at_once(0)
        except Exception:  # noqa: BLE001, S110
            pass  # The full shutdown meets the same trouble, and reports it in its own way.
        gc.unfreeze()

    # It runs after the script's threads have ended, and after the script's own handlers.
    atexit.register(finish)
    # These run just before it, so that a script's tracer does not see it.
    atexit.register(sys.settrace, None)
    atexit.register(sys.setprofile, None)
    gc.freeze()


try:
    import judge_forking

    del sys.modules["judge_forking"]
    leave_search_path()
    absence = import_hidden_module()
    judge_forking.serve(prepare_quick_exit)
except BaseException:  # noqa: BLE001
    # `site` would print the error and go on to the script, which the server must never run.
    os._exit(1)
if absence:
    raise absence
