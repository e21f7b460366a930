"""Unlabelled text in a baseline, which knows each text only by its shape, and finds it again by that."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from ...model import Document, Range
from .pins import Pin, PinnedText, Pins, places_of, uncovered


class Shape(NamedTuple):
    """A text as its line in a baseline has it: `3fa9c2d41b7e length=84 12-30:EMAIL 40-51`."""

    fingerprint: str
    length: int
    pins: Pins

    def line(self) -> str:
        words = [self.fingerprint, f"length={self.length}"]
        for start, end, label in self.pins:
            words.append(f"{start}-{end}:{quote(label)}" if label else f"{start}-{end}")
        return " ".join(words)

    @classmethod
    def read(cls, line: str) -> "Shape":
        fingerprint, length, *words = line.split(" ")
        pins = []
        for word in words:
            place, _, label = word.partition(":")
            start, end = place.split("-")
            pins.append(Pin(int(start), int(end), unquote(label)))
        return cls(fingerprint, int(length.removeprefix("length=")), tuple(pins))


class Followed(NamedTuple):
    texts: list[PinnedText]
    gone: int
    """The pins of recorded texts that are not there any more."""


def follow(old: Sequence[Shape], documents: Sequence[Document], now: Sequence[Pins]) -> Followed:
    """Gives each text the pins that the baseline has for it. `now` holds what is masked in each."""
    texts = [PinnedText(document, None, pins) for document, pins in zip(documents, now, strict=True)]
    if _begins_with(documents, old):  # the file is as it was, or has been appended to
        for number, shape in enumerate(old):
            texts[number] = texts[number]._replace(before=shape.pins)
        return Followed(texts, 0)
    old_twins: defaultdict[str, list[Shape]] = defaultdict(list)
    new_twins: defaultdict[str, list[int]] = defaultdict(list)
    for shape in old:
        old_twins[shape.fingerprint].append(shape)
    for number, document in enumerate(documents):
        new_twins[document.fingerprint].append(number)
    in_place = _in_place(old, documents)
    unpaired = []
    for fingerprint, shapes in old_twins.items():
        numbers = new_twins.get(fingerprint, [])
        if fingerprint in in_place:
            for shape, number in zip(shapes, numbers, strict=True):
                texts[number] = texts[number]._replace(before=shape.pins)
        else:
            unpaired += _pair_twins(shapes, numbers, texts)
    unpaired = _pair_edited(unpaired, old_twins, texts)
    return Followed(texts, sum(len(shape.pins) for shape in unpaired))


def _begins_with(documents: Sequence[Document], old: Sequence[Shape]) -> bool:
    pairs = zip(old, documents, strict=False)
    return len(old) <= len(documents) and all(was.fingerprint == now.fingerprint for was, now in pairs)


def _in_place(old: Sequence[Shape], documents: Sequence[Document]) -> set[str]:
    """The shapes of which no text came or went, unless the order has changed. There, position decides."""
    before = Counter(shape.fingerprint for shape in old)
    after = Counter(document.fingerprint for document in documents)
    rest = (document.fingerprint for document in documents)
    for shape in old:
        is_still_there = after[shape.fingerprint] >= before[shape.fingerprint]
        if is_still_there and shape.fingerprint not in rest:  # the search goes on from the last one found
            return set()
    return {fingerprint for fingerprint, size in before.items() if after[fingerprint] == size}


def _pair_twins(shapes: list[Shape], numbers: list[int], texts: list[PinnedText]) -> list[Shape]:
    """Pairs texts of one shape, those that are masked alike first. Returns the recorded ones left over."""
    waiting: defaultdict[tuple[Range, ...], deque[int]] = defaultdict(deque)
    for number in numbers:
        waiting[places_of(texts[number].now)].append(number)
    unlike = []
    for shape in shapes:
        if alike := waiting[places_of(shape.pins)]:
            number = alike.popleft()
            texts[number] = texts[number]._replace(before=shape.pins)
        else:
            unlike.append(shape)
    # The most masked first on both sides, so that what is left over is what had the least to lose.
    unlike.sort(key=lambda shape: -_size(shape.pins))
    free = [number for number in numbers if texts[number].before is None]
    free.sort(key=lambda number: -_size(texts[number].now))
    for shape, number in zip(unlike, free, strict=False):
        texts[number] = texts[number]._replace(before=shape.pins)
    if len(numbers) > len(shapes):
        _doubt(shapes, numbers, texts)
    return unlike[len(free) :]


def _doubt(shapes: list[Shape], numbers: list[int], texts: list[PinnedText]) -> None:
    """A text that passes for new may be a recorded one that now leaks, if it stands where that one stood."""
    for shape, number in zip(shapes, numbers, strict=False):
        text = texts[number]
        if text.before is None and uncovered(text.document, shape.pins, text.now):
            texts[number] = text._replace(before=shape.pins, is_doubtful=True)


def _pair_edited(shapes: list[Shape], known: dict[str, list[Shape]], texts: list[PinnedText]) -> list[Shape]:
    """An edit gives a text another shape. It is still the same text if nothing in it has moved."""
    waiting: defaultdict[tuple[int, tuple[Range, ...]], list[int]] = defaultdict(list)
    for number, text in enumerate(texts):
        if text.document.fingerprint not in known:
            waiting[len(text.document.text), places_of(text.now)].append(number)
    unpaired = []
    for shape in shapes:
        if alike := waiting[shape.length, places_of(shape.pins)]:
            number = alike.pop()
            texts[number] = texts[number]._replace(before=shape.pins)
        else:
            unpaired.append(shape)
    return unpaired


def _size(pins: Pins) -> int:
    return sum(pin.end - pin.start for pin in pins)
