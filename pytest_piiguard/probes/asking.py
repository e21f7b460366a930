"""Gives made-up texts to a detector, within a budget, and outlives those that hang or break it."""

import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from ..model import Prediction, Range
from ..text.characters import is_telling
from ..text.printing import clipped, printable
from .results import Probe, Trouble

T = TypeVar("T")

Detect = Callable[[list[str]], Sequence[Sequence[Prediction]]]
"""A detector in one language: one list of predictions for each text."""

PATIENCE = 5.0
"""Seconds that a short text may take. A detector that is slow on every text gets longer."""

_HARMLESS = "Nothing to see here."
_SLOWER_THAN_USUAL = 30
_MOST_HANGS = 6


class Progress(NamedTuple):
    """How far a search is, in patterns or in calls."""

    done: int
    total: int
    unit: str


class Stop(Exception):
    """The search cannot go on. What it has found still stands."""


class Hung(Exception):
    """The detector hung on a text, and is well again. The search should leave texts of that kind."""


class _Overdue(BaseException):
    """Not an `Exception`, so that no `except Exception` in the detector swallows it."""


class Asker:
    """Asks about each text once. A failure that does not depend on the text is the caller's to see."""

    def __init__(self, detect: Detect, budget: int | None = None, patience: float = PATIENCE) -> None:
        self.budget = budget
        self.calls = 0
        self.failures = 0
        self.troubles: list[Trouble] = []
        self.origin = ""
        """What the texts are being made from, for a `Trouble`."""
        self._detect = detect
        self._patience = patience
        self._answers: dict[str, Sequence[Prediction]] = {}
        self._hangs = 0

    def start(self) -> None:
        """Lets the detector load what it needs, and learns how long it takes as a rule."""
        self._call(_HARMLESS)
        started = time.monotonic()
        self._call(_HARMLESS.lower())
        self._patience = max(self._patience, round((time.monotonic() - started) * _SLOWER_THAN_USUAL))

    def ask(self, text: str) -> Sequence[Prediction]:
        """Nothing counts as masked in a text on which the detector raises."""
        if text not in self._answers:
            self._answers[text] = self.guarded(self._call, text) or []
        return self._answers[text]

    def guarded(self, function: Callable[[str], T], text: str) -> T | None:
        """Runs the detector, or a part of it, and notes the text if it hangs or raises."""
        try:
            with _deadline(self._patience):
                return function(text)
        except Stop:
            raise
        except _Overdue:
            self._note(text, f"gave no answer in {self._patience:g} s")
            self._hangs += 1
            if self._hangs >= _MOST_HANGS:
                raise Stop(f"the detector hung {_MOST_HANGS} times") from None
            self._check_health()
            raise Hung from None
        except Exception as error:
            if function == self._call:
                self._check_health()
            message = str(error).partition("\n")[0]
            self._note(text, printable(clipped(f"raised {type(error).__name__}: {message}", 100)))
            return None

    def _call(self, text: str) -> Sequence[Prediction]:
        if self.budget is not None and self.calls >= self.budget:
            raise Stop(f"the budget of {self.budget:,} calls is spent")
        self.calls += 1
        (predictions,) = self._detect([text])
        return predictions

    def _check_health(self) -> None:
        try:
            with _deadline(self._patience):
                self._call(_HARMLESS)
        except _Overdue:
            raise Stop("the detector no longer answers") from None

    def _note(self, text: str, what: str) -> None:
        """Keeps the shortest text for each origin and kind of trouble."""
        self.failures += 1
        trouble = Trouble(text, what, self.origin)
        for number, known in enumerate(self.troubles):
            if known.origin == self.origin and known.what.partition(":")[0] == what.partition(":")[0]:
                self.troubles[number] = min(known, trouble, key=lambda one: len(one.text))
                return
        self.troubles.append(trouble)


@contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    """Only a signal can interrupt a regular expression, and only on the main thread of a POSIX system."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def interrupt(*_: object) -> None:
        raise _Overdue

    handler = signal.signal(signal.SIGALRM, interrupt)
    started = time.monotonic()
    outer, interval = signal.setitimer(signal.ITIMER_REAL, seconds, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, handler)
        if outer:  # such as pytest-timeout's
            signal.setitimer(signal.ITIMER_REAL, max(outer - (time.monotonic() - started), 0.001), interval)


def telling(text: str, spans: Iterable[Range | Prediction]) -> set[int]:
    """The offsets of the letters and digits within some spans."""
    offsets: set[int] = set()
    for start, end, *_ in spans:
        offsets.update(at for at in range(max(start, 0), min(end, len(text))) if is_telling(text[at]))
    return offsets


def probe_of(text: str, predictions: Iterable[Prediction], origin: str) -> Probe:
    merged: list[Range] = []
    for start, end in sorted((one.start, one.end) for one in predictions):
        if merged and start <= merged[-1][1]:
            start, earlier_end = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end))
    return Probe(text, tuple(merged), origin)
