"""Defines what comparing a text with one reply gives, and works with the stretches in that."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..model import Copy, Doubt, Edit, Range
from ..text.characters import is_telling
from ..text.offsets import outside, overlapping, united


class Changes(NamedTuple):
    """Says what one reply has done to its text, before the search for copies."""

    hidden: Sequence[Range] = ()
    edits: Sequence[Edit] = ()
    written: Sequence[Edit] = ()
    """These are the edits without their constant placeholders. What is left of them may hold a copy."""
    unexplained: Sequence[Edit] = ()
    """These edits are not known placeholders, so what they share with the text may be chance."""
    moved: Sequence[str] = ()
    """These parts of the reply are still to be searched for words of the text."""
    doubt: Doubt | None = None


def with_letters(text: str, ranges: Iterable[Range]) -> Iterator[Range]:
    """Yields those ranges that hold a letter or a digit, without the white space at their ends."""
    for start, end in ranges:
        part = text[start:end]
        if any(map(is_telling, part)):
            yield end - len(part.lstrip()), start + len(part.rstrip())


def left_of(text: str, ranges: Iterable[Range], holes: Sequence[Range]) -> list[Range]:
    """Returns the parts of some ranges that lie outside the holes and hold a letter or a digit."""
    return list(
        with_letters(text, (part for one in ranges for part in outside(one, overlapping(holes, *one))))
    )


def without(text: str, hidden: Sequence[Range], shown: Iterable[Range | Copy]) -> Sequence[Range]:
    """Takes some stretches that can be read, in any order, out of the hidden ones."""
    holes = united(one[:2] for one in shown)
    return left_of(text, hidden, holes) if holes else hidden
