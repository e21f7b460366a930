"""Defines pins: the stretches that a detector masked in text without labels, and must go on masking."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..model import Range
from ..text.offsets import in_both


class Pin(NamedTuple):
    """Is a masked stretch of a text. The label only explains a failure: any label keeps a pin masked."""

    start: int
    end: int
    label: str = ""


Pins = tuple[Pin, ...]
"""The pins of one text are in order, and none overlaps another."""


def joined_pins(pins: Iterable[Pin]) -> Pins:
    """Joins pins that overlap: `joined_pins([Pin(0, 4), Pin(2, 6)])` is `(Pin(0, 6),)`.

    The first and longest of them gives its label.
    """
    apart: list[Pin] = []
    for pin in sorted(pins, key=lambda pin: (pin.start, -pin.end, pin.label)):
        if apart and pin.start < apart[-1].end:
            apart[-1] = apart[-1]._replace(end=max(pin.end, apart[-1].end))
        else:
            apart.append(pin)
    return tuple(apart)


def places_of(pins: Pins) -> tuple[Range, ...]:
    return tuple([(pin.start, pin.end) for pin in pins])


def pins_within(pins: Pins, places: Sequence[Range]) -> Pins:
    """Returns the parts of some pins that lie in these places, without their labels."""
    return tuple([Pin(start, end) for start, end in in_both(places_of(pins), places)])


def bracketed(text: str, pins: Iterable[Pin], start: int = 0, end: int | None = None) -> str:
    """Marks the pins in a text, or a part of it: `bracketed("id 42", [Pin(3, 5)])` is `"id ⟦42⟧"`."""
    end = len(text) if end is None else end
    shown = []
    for pin in pins:
        low, high = max(pin.start, start), min(pin.end, end)
        if low < high:
            shown.append(f"{text[start:low]}⟦{text[low:high]}⟧")
            start = high
    return "".join(shown) + text[start:end]
