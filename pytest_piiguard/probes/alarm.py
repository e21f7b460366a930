"""Interrupts a call that takes too long.

Only a signal can interrupt a regular expression, and only on the main thread of a POSIX system. Elsewhere a
call takes as long as it takes.
"""

import signal
import threading
import time
from collections.abc import Callable
from typing import Self, TypeVar

T = TypeVar("T")

_AGAIN_AFTER = 0.5


class Overdue(BaseException):
    """Not an `Exception`, so that no `except Exception` in the detector swallows it."""


class Alarm:
    """`with Alarm() as alarm: alarm.within(5, detect, text)`. Another alarm waits until the block ends."""

    def __enter__(self) -> Self:
        self._works = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
        self._is_set = False
        if self._works:
            self._entered = time.monotonic()
            self._outer_seconds, _ = signal.setitimer(signal.ITIMER_REAL, 0)
            self._outer_handler = signal.signal(signal.SIGALRM, self._ring)
        return self

    def __exit__(self, *_: object) -> None:
        if self._works:
            signal.signal(signal.SIGALRM, self._outer_handler)
            if self._outer_seconds:  # such as pytest-timeout's
                left = self._outer_seconds - (time.monotonic() - self._entered)
                signal.setitimer(signal.ITIMER_REAL, max(left, 0.001))

    def within(self, seconds: float, function: Callable[[str], T], text: str) -> T:
        """Raises `Overdue` when the time is up."""
        if not self._works:
            return function(text)
        self._is_set, self._has_rung = True, False
        signal.setitimer(signal.ITIMER_REAL, seconds, _AGAIN_AFTER)
        try:
            result = function(text)
        except Exception:
            if not self._has_rung:
                raise
        finally:
            self._is_set = False
            signal.setitimer(signal.ITIMER_REAL, 0)
        if self._has_rung:  # the detector caught the interruption, or raised another error for it
            raise Overdue
        return result

    def _ring(self, *_: object) -> None:
        if self._is_set:
            self._has_rung = True
            raise Overdue
