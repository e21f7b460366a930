"""Gives made-up texts to a detector, within a budget, and survives those that hang or break it.

`GuardedDetector` wraps the detector for the whole search. It counts calls, remembers answers and notes
failures, and it uses an `Alarm` to interrupt a call that takes too long.

A service charges for calls, so `Batches` tries many values in one call, each on a line of its own. Such a
text is called a batch.
"""

import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from ..detectors.timeouts import Alarm, Hang
from ..model import Prediction, Range
from ..text.characters import is_telling
from .loaded.entries import StandIns
from .results import Probe, Trouble
from .surroundings import USUAL_AFTER, USUAL_BEFORE, framed

T = TypeVar("T")

Detect = Callable[[list[str]], Sequence[Sequence[Prediction]]]
"""This is a detector in one language. It returns one list of predictions for each text."""

PATIENCE = 5.0
"""A short text may take this many seconds. A detector that is slow on every text gets longer."""

_PATIENCE_OF_A_GATE = 3_600
_HARMLESS = "Nothing to see here."
_SLOWER_THAN_USUAL = 30
_USUAL_LENGTH = 200
_MOST_HANGS = 60
_MOST_HANGS_OF_AN_ORIGIN = 6
_SAFE_RUN = 16
_SAFE_LENGTH = 32
_RUN = re.compile(r"\w+")


LONGEST_CALL = 1_000
"""A batch holds at most this many characters."""

# No pattern should run from one line into the next, as one with `\s` would over a line break alone.
BETWEEN = "\n;\n"
BESIDE = " ; "
"""This parts the values of Presidio's patterns. A language model reads it as one token, and not as three."""


class Progress(NamedTuple):
    """Says how far a search is, in patterns or in calls."""

    done: int
    total: int
    unit: str


class Stop(Exception):
    """Signals that the search cannot go on. What it has found still stands."""


class GuardedDetector:
    """Wraps a detector so that the search can ask it about any text.

    It asks about each text once, and raises `Stop` when the budget is spent. A text on which the detector
    hangs or raises becomes a `Trouble`, and after a hang similar texts are left out. If the detector raises
    on a harmless text too, the failure does not depend on the text, and the exception reaches the caller.
    """

    def __init__(
        self,
        detect: Detect,
        alarm: Alarm,
        budget: int | None,
        patience: float,
        stand_ins: StandIns,
        most_hangs: int = _MOST_HANGS,
    ) -> None:
        self.budget, self.stand_ins, self._most_hangs = budget, stand_ins, most_hangs
        self.calls = 0
        self.failures = 0
        self.troubles: list[Trouble] = []
        self.origin = ""
        """This names what the texts are being made from, so that a `Trouble` can say so."""
        self._detect, self._alarm = detect, alarm
        self._patience, self._usual_time = patience, 0.0
        self._answers: dict[str, Sequence[Prediction]] = {}
        self.hangs = 0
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

    def ask(self, text: str, *, is_batch: bool = False) -> Sequence[Prediction]:
        """Returns the detector's predictions for a text.

        Nothing counts as masked in a text on which the detector hangs or raises, or is likely to hang.
        `is_batch` says that the text holds many values, so a hang on it does not tell which texts to avoid.
        """
        if text not in self._answers:
            predictions = self.guarded(self._call, text, is_batch=is_batch)
            if predictions is not None:
                self._safe_characters.update(text)
            self._answers[text] = predictions or []
        return self._answers[text]

    def is_risky(self, text: str) -> bool:
        """Tells whether a text is like one that hung the detector, or its origin has hung it too often."""
        if not self.hangs:
            return False
        return (
            self._hangs_of[self.origin] >= _MOST_HANGS_OF_AN_ORIGIN
            or len(text) >= self._risky_lengths.get(self.origin, len(text) + 1)
            or (self._risky_run is not None and _longest_run(text) >= self._risky_run)
            or not self._risky_characters.isdisjoint(text)
        )

    def guarded(self, function: Callable[[str], T], text: str, *, is_batch: bool = False) -> T | None:
        """Runs the detector, or a part of it, on a text, and returns the result.

        It returns None if the text is too risky to try, or if the call hangs or raises, which it notes. This
        is the one place where stand-ins become the real characters for the detector.
        """
        if not is_batch and self.is_risky(text):
            return None
        seconds = self._seconds_for(text)
        try:
            return self._alarm.within(seconds, partial(function, self.stand_ins.real(text)))
        except Stop:
            raise
        except Hang:
            self._note(text, f"hung: no answer in {seconds:.2g} s")
            self._check_health()
            self.hangs += 1
            if self.hangs >= self._most_hangs:
                raise Stop(f"the detector hung on {self.hangs} texts") from None
            if not is_batch:
                self._avoid(text)
        except Exception as error:
            if function == self._call:
                self._check_health()
            self._note(text, f"raised {type(error).__name__}")
        return None

    def _seconds_for(self, text: str) -> float:
        """Returns how long a text may take. After the first hang the limit is a fifth of the patience."""
        patience = self._patience / 5 if self.hangs else self._patience
        return max(patience, self._usual_time * _SLOWER_THAN_USUAL * (1 + len(text) / _USUAL_LENGTH))

    def _avoid(self, text: str) -> None:
        """Guesses why a text hung the detector, so that `is_risky` knows others like it.

        The cause is most often a long word or text, on which a pattern backtracks, or a new character.
        """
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
        """Tries a harmless text. A hang on it stops the search, and an exception is let through."""
        try:
            seconds = max(self._patience, self._seconds_for(_HARMLESS))
            self._alarm.within(seconds, partial(self._call, _HARMLESS))
        except Hang:
            raise Stop("the detector no longer answers") from None

    def _note(self, text: str, what: str) -> None:
        """Records a failure, keeping the shortest text for each origin and kind of trouble."""
        self.failures += 1
        trouble = Trouble(self.stand_ins.with_holes(text), what, self.origin)
        for number, known in enumerate(self.troubles):
            if known.origin == self.origin and known.kind == trouble.kind:
                self.troubles[number] = min(known, trouble, key=lambda one: len(one.text))
                return
        self.troubles.append(trouble)


def for_replay(detect: Detect, alarm: Alarm) -> GuardedDetector:
    """Wraps a detector for replaying, with no budget and so much time that the clock decides nothing."""
    return GuardedDetector(detect, alarm, None, _PATIENCE_OF_A_GATE, StandIns())


def _longest_run(text: str) -> int:
    return max(map(len, _RUN.findall(text)), default=0)


def letters_in(text: str, spans: Iterable[Range | Prediction]) -> set[int]:
    """Returns the offsets of the letters and digits within some spans.

    Only those tell a reader anything, so the search compares these offsets and not the spans themselves.
    """
    offsets: set[int] = set()
    for start, end, *_ in spans:
        offsets.update(at for at in range(max(start, 0), min(end, len(text))) if is_telling(text[at]))
    return offsets


def probe_of(text: str, predictions: Iterable[Prediction], origin: str) -> Probe:
    """Makes a probe of a text and its predictions, merging those that overlap or touch."""
    merged: list[Range] = []
    for start, end in sorted((one.start, one.end) for one in predictions):
        if merged and start <= merged[-1][1]:
            start, earlier_end = merged.pop()
            end = max(end, earlier_end)
        merged.append((start, end))
    return Probe(text, tuple(merged), origin)


class BatchLine(NamedTuple):
    """Holds a value with its context word and its surroundings, as one line of a batch."""

    value: str
    context: str = ""
    before: str = USUAL_BEFORE
    after: str = USUAL_AFTER

    def text_and_offset(self) -> tuple[str, int]:
        """Returns the text of the line, and the offset of the value in it."""
        return framed(self.context, self.before, self.value, self.after)


class LineResult(NamedTuple):
    """Says what the detector masked of the value on one line."""

    label: str
    """The whole value was masked under this label. It is empty if the value was not masked whole."""
    parts: list[str]
    """These parts were masked, of a value that was not masked whole."""


class Batches:
    """Asks the detector about lines in batches, to save calls, and remembers the result for each line."""

    def __init__(self, detector: GuardedDetector) -> None:
        self.most_lines = LONGEST_CALL
        """A batch holds at most this many lines. At first only its length in characters limits it."""
        self._detector = detector
        self._answers: dict[BatchLine, LineResult] = {}

    def answers(self, lines: Sequence[BatchLine]) -> list[LineResult]:
        """Returns the result for each line, asking only about those that are new."""
        new = [line for line in dict.fromkeys(lines) if line not in self._answers]
        for batch in batches_of(new, self.most_lines):
            self._ask(batch)
        return [self._answers[line] for line in lines]

    def _ask(self, batch: list[BatchLine]) -> None:
        """Asks about one batch. If the detector fails on it, each half is tried by itself."""
        self._answers |= dict.fromkeys(batch, LineResult("", []))
        batch = [line for line in batch if not self._detector.is_risky(text_of([line]))]
        if not batch:
            return
        text = text_of(batch)
        failures = self._detector.failures
        predictions = self._detector.ask(text, is_batch=len(batch) > 1)
        if self._detector.failures > failures and len(batch) > 1:  # find the line that it cannot take
            self._ask(batch[: len(batch) // 2])
            self._ask(batch[len(batch) // 2 :])
            return
        offset = 0
        for line in batch:
            written, start = line.text_and_offset()
            self._answers[line] = _answer(text, offset + start, offset + start + len(line.value), predictions)
            offset += len(written) + len(BETWEEN)


def batches_of(lines: Iterable[BatchLine], most_lines: int) -> Iterator[list[BatchLine]]:
    """Yields the lines in batches of at most `most_lines` lines and `LONGEST_CALL` characters."""
    batch: list[BatchLine] = []
    length = 0
    for line in lines:
        needed = len(line.text_and_offset()[0]) + len(BETWEEN)
        if batch and (len(batch) == most_lines or length + needed > LONGEST_CALL):
            yield batch
            batch, length = [], 0
        batch.append(line)
        length += needed
    if batch:
        yield batch


def answers_by_line(
    detector: GuardedDetector, lines: Sequence[str]
) -> tuple[str, list[list[Prediction]]] | None:
    """Asks about several lines in one text, and returns that text and the predictions that touch each line.

    Their offsets count from the line's start. It returns None if the detector fails on the text.
    """
    text, failures = BESIDE.join(lines), detector.failures
    predictions = detector.ask(text, is_batch=True)
    if detector.failures > failures:
        return None
    by_line, offset = [], 0
    for line in lines:
        touching = [one for one in predictions if one.start < offset + len(line) and one.end > offset]
        by_line.append([one._replace(start=one.start - offset, end=one.end - offset) for one in touching])
        offset += len(line) + len(BESIDE)
    return text, by_line


def text_of(batch: Iterable[BatchLine]) -> str:
    """Joins the lines of a batch into the text that the detector gets."""
    return BETWEEN.join(line.text_and_offset()[0] for line in batch)


def _answer(text: str, start: int, end: int, predictions: Sequence[Prediction]) -> LineResult:
    """Returns the result for the value from `start` to `end`, by the prediction that fits it best."""
    touching = [one for one in predictions if one.start < end and one.end > start]
    touching.sort(key=lambda one: (abs(one.start - start) + abs(one.end - end), one.label))
    for one in touching:
        if one.start <= start and end <= one.end and letters_in(text, [(start, end)]):
            return LineResult(one.label or "masked", [])
    return LineResult("", [text[max(one.start, start) : min(one.end, end)] for one in touching])
