"""What a detector masks in a text, and how that differs from what it masked before."""

from bisect import bisect_right
from collections.abc import Container, Iterable, Sequence
from hashlib import sha256
from typing import NamedTuple

from ...entities import REDACTED
from ...model import Document, Place, Prediction, Range, Span
from ...scoring.scorer import score
from ..baseline import Fault

_SEAL = "sha256 "


class Pin(NamedTuple):
    """A masked stretch of a text. The label only explains a failure: any label keeps a pin masked."""

    start: int
    end: int
    label: str = ""


Pins = tuple[Pin, ...]
"""In order, and none overlaps another."""


class PinnedText(NamedTuple):
    """One text, with what was masked in it and what is."""

    document: Document
    before: Pins | None
    """None if the baseline has not seen the text."""
    now: Pins
    is_doubtful: bool = False
    """`before` may belong to another text of the same shape."""

    def keeping(self, unaccepted: Container[Place]) -> Pins:
        """What is masked now, and the pins at these places, which have to be masked again."""
        if self.before == self.now:
            return self.now
        id = self.document.id
        kept = [pin for pin in self.before or () if Place(id, pin.start, pin.end) in unaccepted]
        return joined([*kept, *self.now]) if kept else self.now


def joined(pins: Iterable[Pin]) -> Pins:
    """`joined([Pin(0, 4), Pin(2, 6)])` is `(Pin(0, 6),)`. The first and longest gives its label."""
    apart: list[Pin] = []
    for pin in sorted(pins, key=lambda pin: (pin.start, -pin.end, pin.label)):
        if apart and pin.start < apart[-1].end:
            apart[-1] = apart[-1]._replace(end=max(pin.end, apart[-1].end))
        else:
            apart.append(pin)
    return tuple(apart)


def places_of(pins: Pins) -> tuple[Range, ...]:
    return tuple([(pin.start, pin.end) for pin in pins])


def uncovered(document: Document, pins: Pins, masks: Pins) -> list[Fault]:
    """The pins of which the masks leave a letter or a digit visible, by the scorer's rule."""
    spans = tuple([Span(pin.start, pin.end, REDACTED) for pin in pins if not _lies_in_one(pin, masks)])
    if not spans:
        return []
    predictions = [Prediction(mask.start, mask.end, REDACTED) for mask in masks]
    scores = score([Document(document.id, document.language, document.text, spans)], [predictions])
    faults = []
    for outcome in scores.cells[REDACTED].outcomes:
        if outcome.visible:
            faults.append(Fault(document.id, outcome.span.start, outcome.span.end, outcome.visible))
    return faults


def _lies_in_one(pin: Pin, masks: Pins) -> bool:
    after = bisect_right(masks, pin.start, key=lambda mask: mask.start)
    return after > 0 and pin.end <= masks[after - 1].end


def bracketed(text: str, pins: Iterable[Pin], start: int = 0, end: int | None = None) -> str:
    """A text or a part of it, with what is masked: `bracketed("id 42", [Pin(3, 5)])` is `"id ⟦42⟧"`."""
    end = len(text) if end is None else end
    shown = []
    for pin in pins:
        low, high = max(pin.start, start), min(pin.end, end)
        if low < high:
            shown.append(f"{text[start:low]}⟦{text[low:high]}⟧")
            start = high
    return "".join(shown) + text[start:end]


def sealed(lines: Sequence[str]) -> tuple[str, ...]:
    """The lines and their digest. A probe that was deleted or unmarked by hand would excuse a leak."""
    return (*lines, _SEAL + sha256("\n".join(lines).encode(errors="surrogatepass")).hexdigest()[:16])


def unsealed(lines: Sequence[str]) -> Sequence[str] | None:
    """The lines without their digest, or None if they are not those that were recorded."""
    return lines[:-1] if lines and sealed(lines[:-1])[-1] == lines[-1] else None
