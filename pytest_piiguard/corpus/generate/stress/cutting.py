"""Cuts documents into sentences, and sentences into excerpts. No cut goes through a value or a negative."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ....model import Document, Negative, Span
from ....text.characters import is_letter, is_unspaced
from .excerpt import Excerpt, Piece, Pieces, text_of

STOPS = ".!?。！？।؟"
_REACH = 100
"""The most characters kept on each side of a value."""

# On a text whose values are blanked with NULs. A stop before a value may end a title or a cue, such as
# "Tel.", and so may a colon before a line break, so neither is a place to cut.
_BREAK = re.compile(
    rf"(?<![:：\s])\s*\n\s*|(?<=\0[{STOPS}])\s+|(?<=[.!?])\s+(?=[^\0\s])|(?<=[{STOPS[3:]}])\s*(?=[^\0\s])"
)


def sentences_of(document: Document) -> Iterator[Pieces]:
    """Leaves out a sentence in which labels overlap, since pieces cannot.

    Only the first sentence of a line keeps `context=cue`: a later one may lean on the one before it.
    """
    text = document.text
    marks: list[Span | Negative] = [*document.spans, *document.negatives]
    marks.sort(key=lambda mark: (mark.start, mark.end))
    blanked = list(text)
    for start, end, _, _ in marks:
        blanked[start:end] = "\0" * (end - start)
    cuts = [
        cut.span()
        for cut in _BREAK.finditer("".join(blanked))
        if "\n" in cut[0] or not text[cut.end() : cut.end() + 1].islower()
    ]
    marks.reverse()
    for (_, start), (end, _) in pairwise([(0, 0), *cuts, (len(text), 0)]):
        inside = []
        while marks and marks[-1].start < end:
            inside.append(marks.pop())
        if start < end and all(first.end <= second.start for first, second in pairwise(inside)):
            pieces = (piece for piece in _pieces(text, start, end, inside) if piece.text)
            yield tuple(pieces if start == 0 or text[start - 1] == "\n" else map(_uncued, pieces))


def excerpts_of(sentence: Pieces) -> Iterator[Excerpt]:
    for index, value in enumerate(sentence):
        if value.entity:
            left, right = sentence[max(index - _REACH, 0) : index], sentence[index + 1 : index + 1 + _REACH]
            before, after = _nearest(reversed(left), -1)[::-1], _nearest(right, 1)
            if len(before) + len(after) + 1 == len(sentence) and (before, after) == (left, right):
                yield Excerpt(before, value, after)
            else:  # what was cut off may have held a cue
                yield Excerpt(tuple(map(_uncued, before)), _uncued(value), tuple(map(_uncued, after)))


def has_suffix(excerpt: Excerpt) -> bool:
    """An ending is attached to the value, as in "Ann's", so nothing can be put between them."""
    letter = text_of(excerpt.after)[:2].lstrip("-'’\u200c")[:1]
    return bool(letter) and is_letter(letter) and not is_unspaced(letter)


def _pieces(text: str, start: int, end: int, marks: Iterable[Span | Negative]) -> Iterator[Piece]:
    for mark in marks:
        yield Piece(text[start : mark.start])
        label = (mark.entity, "") if isinstance(mark, Span) else ("", mark.kind)
        yield Piece(text[mark.start : mark.end], *label, mark.tags)
        start = mark.end
    yield Piece(text[start:end])


def _nearest(outward: Iterable[Piece], direction: int) -> Pieces:
    kept, room = [], _REACH
    for piece in outward:
        if len(piece.text) > room:
            if piece.is_clean:
                near = piece.text[::direction][:room]
                kept.append(Piece((near.rpartition(" ")[0] or near)[::direction]))
            break
        kept.append(piece)
        room -= len(piece.text)
    return tuple(kept)


def _uncued(piece: Piece) -> Piece:
    return piece.tagged(context="") if piece.tags.get("context") == "cue" else piece
