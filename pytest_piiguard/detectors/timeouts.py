"""Interrupts a call to a detector that hangs.

Only a signal can interrupt a regular expression, and only on the main thread of a POSIX system. Elsewhere a
call takes as long as it takes. Two clocks send that signal. The clock of CPU time reaches a pattern that
holds the interpreter's lock, and a thread reaches a call that waits. Neither uses SIGALRM, which
pytest-timeout and the detector itself may need.

A call that works is given its seconds in CPU time, so that a busy machine makes no hang of it.
"""

import signal
import threading
from collections.abc import Callable
from time import monotonic, process_time
from typing import NamedTuple, Self, TypeVar

T = TypeVar("T")

_TICK = 0.05
"""An overdue call gets the signal again after so many seconds, in case the detector catches everything."""
_LONGEST = 10
"""By the clock, a call may take this many times its seconds, whatever it does."""
_IDLE = 0.02
"""Under this share of a core, a call is waiting, and not merely slowed by a busy machine."""


class Hang(BaseException):
    """Ends a call that hangs. No `except Exception` in the detector takes it for an error of its own."""


class _TimedCall(NamedTuple):
    """Is the call that is under way, with both clocks as they stood when it began."""

    seconds: float
    started: float
    used_before: float
    is_unwanted: Callable[[], bool]

    @property
    def is_overdue(self) -> bool:
        passed, used = monotonic() - self.started, process_time() - self.used_before
        has_had_its_time = used >= self.seconds or used < _IDLE * passed or passed >= _LONGEST * self.seconds
        return (passed >= self.seconds and has_had_its_time) or self.is_unwanted()


class Alarm:
    """Watches any number of calls, one after another, at little cost for each.

    Use it as a context manager, and make each call through `within`:

        with Alarm() as alarm:
            spans = alarm.within(5, lambda: detect(text))
    """

    def __enter__(self) -> Self:
        self._works = hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread()
        self._call: _TimedCall | None = None
        self._has_rung = False
        if self._works:
            self._former_handler = signal.signal(signal.SIGVTALRM, self._ring)
            self._is_over = threading.Event()
            self._watcher = threading.Thread(target=self._watch, args=[threading.get_ident()], daemon=True)
            self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._works:
            self._call = None
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            self._is_over.set()
            self._watcher.join()
            signal.signal(signal.SIGVTALRM, self._former_handler)

    def within(
        self, seconds: float, call: Callable[[], T], is_unwanted: Callable[[], bool] = lambda: False
    ) -> T:
        """Gives the call's result. If the time runs out, it raises `Hang`, whatever the call made of that.

        The time also runs out as soon as `is_unwanted` says so.
        """
        if not self._works:
            return call()
        self._has_rung, self._call = False, _TimedCall(seconds, monotonic(), process_time(), is_unwanted)
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, _TICK)
        try:
            return call()
        finally:
            self._call = None
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            if self._has_rung:
                raise Hang from None

    def _watch(self, caller: int) -> None:
        while not self._is_over.wait(_TICK):
            if (call := self._call) and call.is_overdue:
                signal.pthread_kill(caller, signal.SIGVTALRM)

    def _ring(self, *_: object) -> None:
        if self._call and self._call.is_overdue:
            self._has_rung = True
            raise Hang
