"""Keeps a detector from ending the process with the status 0 before the gate has its verdict.

`os._exit(0)` and C's `exit(0)` raise nothing that could be caught, so the run would pass for a success.
"""

import ctypes
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

import pytest

_ExitHandler = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int)


@contextmanager
def no_silent_success() -> Iterator[None]:
    """Turns such an exit into a failure while the block runs. A forked child may still leave as it likes."""
    leave, process, stderr = os._exit, os.getpid(), os.dup(2)  # 2 itself is captured while an item runs
    watching = True

    def refuse_success(call: str, status: int) -> None:
        if watching and status % 256 == 0 and os.getpid() == process:
            message = f"\npiiguard: {call} was called before the gate had its verdict, so the run is red\n"
            os.write(stderr, message.encode())
            leave(pytest.ExitCode.TESTS_FAILED)

    def guarded(status: int) -> NoReturn:
        refuse_success("os._exit(0)", status)
        leave(status)

    remove_handler = _on_native_exit(lambda status: refuse_success("exit(0) in native code", status))
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(os, "_exit", guarded)
            yield
    finally:
        watching = False
        remove_handler()
        os.close(stderr)


def _on_native_exit(callback: Callable[[int], None]) -> Callable[[], None]:
    """Has C's exit() call back with its status. Returns what removes the handler, by calling it with 0.

    A handler that is still registered when Python has shut down crashes the process, and one from atexit()
    cannot be removed. So this uses the calls with which a shared library adds its own handlers and has them
    removed on unloading. Only glibc is known to pass the status and to remove them.
    """
    if sys.platform != "linux" or not hasattr(libc := ctypes.CDLL(None), "gnu_get_libc_version"):
        return lambda: None
    handler = _ExitHandler(lambda _, status: callback(status))
    libc["__cxa_atexit"](handler, None, handler)  # its own address stands for the library

    def remove() -> None:
        libc["__cxa_finalize"](handler)

    return remove
