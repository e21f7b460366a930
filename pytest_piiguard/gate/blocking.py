"""One value in each text, for a guard that blocks: a value that it finds would hide all that it misses.

A document becomes a text for each value, one for each hard negative, and one with neither. What a text
leaves out is written over with spaces, so every offset stays.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..entities import BLOCKED, TOO_LONG
from ..model import Document, Negative, Prediction, Range, Span
from ..text.ranges import outside, united


class Single(NamedTuple):
    document: Document
    """What the guard is given."""
    original: str
    """The id of the document that it is made from."""
    subject: Span | Negative | None
    """The one thing in it. None for the clean text."""
    blanks: Sequence[Range]
    """In order and apart."""


def singles_of(document: Document) -> Iterator[Single]:
    marks: list[Span | Negative] = [*document.spans, *document.negatives]
    marked = united([(mark.start, mark.end) for mark in marks])
    for mark in marks:
        blanks = [part for one in marked for part in outside(one, [(mark.start, mark.end)])]
        spans, negatives = ((mark,), ()) if isinstance(mark, Span) else ((), (mark,))
        single = replace(document, text=_blanked(document.text, blanks), spans=spans, negatives=negatives)
        yield Single(single, document.id, mark, blanks)
    clean = _blanked(document.text, marked)
    if clean.strip() or not marks:  # a document that is only a value has no clean text
        yield Single(replace(document, text=clean, spans=(), negatives=()), document.id, None, marked)


def joined(single: Single, given: Sequence[Prediction]) -> list[Prediction]:
    """What the answer to one text says of its document. It never covers what that text left out."""
    subject, kept = single.subject, []
    for one in given:
        if not subject or (one.start < subject.end and subject.start < one.end):
            if subject and one.label in (BLOCKED, TOO_LONG):  # the clean text has an answer of its own
                one = one._replace(start=max(one.start, subject.start), end=min(one.end, subject.end))
            parts = outside((one.start, one.end), single.blanks)
            kept += [one._replace(start=start, end=end) for start, end in parts]
    return kept


def _blanked(text: str, blanks: Sequence[Range]) -> str:
    parts, done = [], 0
    for start, end in blanks:
        parts += [text[done:start], " " * (end - start)]
        done = end
    return "".join([*parts, text[done:]])
