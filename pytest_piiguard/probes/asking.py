"""Gives made-up texts to a detector, within a budget, and outlives those that hang or break it."""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from ..model import Prediction, Range
from ..text.characters import is_telling
from .alarm import Alarm, Overdue
from .loaded.stand_ins import StandIns
from .results import Probe, Trouble

T = TypeVar("T")

Detect = Callable[[list[str]], Sequence[Sequence[Prediction]]]
"""A detector in one language: one list of predictions for each text."""

PATIENCE = 5.0
"""Seconds that a short text may take. A detector that is slow on every text gets longer."""

_PATIENCE_OF_A_GATE = 3_600
_HARMLESS = "Nothing to see here."
_SLOWER_THAN_USUAL = 30
_USUAL_LENGTH = 200
_MOST_HANGS = 60
_MOST_HANGS_OF_AN_ORIGIN = 6
_SAFE_RUN = 16
_SAFE_LENGTH = 32
_RUN = re.compile(r"\w+")


class Progress(NamedTuple):
    """How far a search is, in patterns or in calls."""

    done: int
    total: int
    unit: str


class Stop(Exception):
    """The search cannot go on. What it has found still stands."""


class Asker:
    """Asks about each text once. A failure that does not depend on the text is the caller's to see."""

    def __init__(
        self, detect: Detect, alarm: Alarm, budget: int | None, patience: float, stand_ins: StandIns
    ) -> None:
        self.budget, self.stand_ins = budget, stand_ins
        self.calls = 0
        self.failures = 0
        self.troubles: list[Trouble] = []
        self.origin = ""
        """What the texts are being made from, for a `Trouble`."""
        self._detect, self._alarm = detect, alarm
        self._patience, self._usual_time = patience, 0.0
        self._answers: dict[str, Sequence[Prediction]] = {}
        self._hangs = 0
        self._safe_characters = set(_HARMLESS)
        self._risky_characters: set[str] = set()
        self._risky_run: int | None = None
        self._risky_lengths: dict[str, int] = {}
        self._hangs_of: Counter[str] = Counter()

    def start(self) -> None:
        """Lets the detector load what it needs, and learns how long it takes as a rule."""
        self._call(_HARMLESS)
        started = time.monotonic()
        self._call(_HARMLESS.lower())
        self._usual_time = time.monotonic() - started

    def ask(self, text: str, *, is_sheet: bool = False) -> Sequence[Prediction]:
        """Nothing counts as masked in a text on which the detector hangs or raises, or is likely to hang.

        A sheet holds many values, so a hang on it does not tell which texts to avoid.
        """
        if text not in self._answers:
            predictions = self.guarded(self._call, text, is_sheet=is_sheet)
            if predictions is not None:
                self._safe_characters.update(text)
            self._answers[text] = predictions or []
        return self._answers[text]

    def is_risky(self, text: str) -> bool:
        """Whether a text is like one that hung the detector."""
        if not self._hangs:
            return False
        return (
            self._hangs_of[self.origin] >= _MOST_HANGS_OF_AN_ORIGIN
            or len(text) >= self._risky_lengths.get(self.origin, len(text) + 1)
            or (self._risky_run is not None and _longest_run(text) >= self._risky_run)
            or not self._risky_characters.isdisjoint(text)
        )

    def guarded(self, function: Callable[[str], T], text: str, *, is_sheet: bool = False) -> T | None:
        """Runs the detector, or a part of it, and notes the text if it hangs or raises.

        This is the one place where stand-ins become the real characters again.
        """
        if not is_sheet and self.is_risky(text):
            return None
        seconds = self._seconds_for(text)
        try:
            return self._alarm.within(seconds, function, self.stand_ins.real(text))
        except Stop:
            raise
        except Overdue:
            self._note(text, f"hung: no answer in {seconds:.2g} s")
            self._check_health()
            self._hangs += 1
            if self._hangs >= _MOST_HANGS:
                raise Stop(f"the detector hung on {_MOST_HANGS} texts") from None
            if not is_sheet:
                self._avoid(text)
        except Exception as error:
            if function == self._call:
                self._check_health()
            self._note(text, f"raised {type(error).__name__}")
        return None

    def _seconds_for(self, text: str) -> float:
        patience = self._patience / 5 if self._hangs else self._patience
        return max(patience, self._usual_time * _SLOWER_THAN_USUAL * (1 + len(text) / _USUAL_LENGTH))

    def _avoid(self, text: str) -> None:
        """The cause is most often a long word or text, on which a pattern backtracks, or a new character."""
        self._hangs_of[self.origin] += 1
        if _longest_run(text) > _SAFE_RUN:
            self._risky_run = max(_longest_run(text) * 2 // 3, _SAFE_RUN)
        elif len(text) > _SAFE_LENGTH:
            self._risky_lengths[self.origin] = max(len(text) * 2 // 3, _SAFE_LENGTH)
        else:
            new = set(text) - self._safe_characters
            self._risky_characters |= {one for one in new if not (one.isascii() and one.isalnum())}

    def _call(self, text: str) -> Sequence[Prediction]:
        if self.budget is not None and self.calls >= self.budget:
            raise Stop(f"the budget of {self.budget:,} calls is spent")
        self.calls += 1
        (predictions,) = self._detect([text])
        return predictions

    def _check_health(self) -> None:
        try:
            self._alarm.within(max(self._patience, self._seconds_for(_HARMLESS)), self._call, _HARMLESS)
        except Overdue:
            raise Stop("the detector no longer answers") from None

    def _note(self, text: str, what: str) -> None:
        """Keeps the shortest text for each origin and kind of trouble."""
        self.failures += 1
        trouble = Trouble(self.stand_ins.with_holes(text), what, self.origin)
        for number, known in enumerate(self.troubles):
            if known.origin == self.origin and known.kind == trouble.kind:
                self.troubles[number] = min(known, trouble, key=lambda one: len(one.text))
                return
        self.troubles.append(trouble)


def patient_asker(detect: Detect, alarm: Alarm) -> Asker:
    """Makes an asker for replaying, which has no budget and decides nothing by the clock."""
    return Asker(detect, alarm, None, _PATIENCE_OF_A_GATE, StandIns())


def _longest_run(text: str) -> int:
    return max(map(len, _RUN.findall(text)), default=0)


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
