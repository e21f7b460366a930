"""Ends a call that hangs.

Two clocks send one signal. That of CPU time reaches a pattern that holds the interpreter's lock, and a thread
reaches a call that waits. Neither is SIGALRM, which pytest-timeout and the guard itself may be using.
"""

import signal
import threading
from collections.abc import Callable
from time import monotonic, process_time
from typing import TypeVar

T = TypeVar("T")

_AGAIN = 0.25
"""Seconds until the signal comes again, for a guard that catches everything."""
_LONGEST = 10
"""How many times its seconds a call may take by the clock, whatever it does."""
_IDLE = 0.02
"""The share of a core under which a call is waiting, and not merely slowed by a busy machine."""


class Hang(BaseException):
    """No `except Exception` of the guard's takes it for an error of its own."""


def within(seconds: float, call: Callable[[], T]) -> T:
    """The call's result. If the time runs out, `Hang` is raised, whatever the call makes of that.

    A call that works gets so many seconds of CPU time, so that a busy machine makes no hang of it.
    """
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        return call()
    started, used_before = monotonic(), process_time()
    caller, over = threading.get_ident(), threading.Event()
    armed, expired = True, False

    def interrupt(*_: object) -> None:
        nonlocal expired
        passed, used = monotonic() - started, process_time() - used_before
        is_over = used >= seconds or used < _IDLE * passed or passed >= _LONGEST * seconds
        if armed and passed >= seconds and is_over:
            expired = True
            raise Hang

    def watch() -> None:
        wait = seconds
        while not over.wait(wait):
            signal.pthread_kill(caller, signal.SIGVTALRM)
            wait = _AGAIN

    former = signal.signal(signal.SIGVTALRM, interrupt)
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    signal.setitimer(signal.ITIMER_VIRTUAL, _AGAIN, _AGAIN)
    try:
        return call()
    finally:
        armed = False
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        over.set()
        watcher.join()
        signal.signal(signal.SIGVTALRM, former)
        if expired:
            raise Hang from None
