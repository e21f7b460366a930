"""Reads a reply that is nothing but its text with placeholders or masks in it, which most replies are.

No words need lining up then. What lies between the placeholders stands in the text letter for letter and in
order, so everything else is hidden.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter, ne

from ..model import Edit, Range
from ..text.characters import is_telling
from ..text.offsets import outside, united
from .changes import Changes, with_letters
from .placeholders import Kind, Placeholder
from .words import keys_of

_MASK_LETTERS = "Xx0"
_MOST_MASKS = 3
_SHORTEST_LABEL = 3
_DIFFERENT = re.compile(b"\1+")


def around_placeholders(text: str, reply: str, placeholders: Sequence[Placeholder]) -> Changes | None:
    """Finds what each placeholder replaced, or gives None if the rest of the reply is not the text.

    Where a piece between two placeholders fits in several places, it counts as visible in all of them.
    """
    groups = _neighbours(reply, placeholders)
    pieces = [reply[one[-1].end : other[0].start] for one, other in pairwise(groups)]
    start, end = groups[0][0].start, len(text) - (len(reply) - groups[-1][-1].end)
    if start >= end or text[:start] != reply[:start] or text[end:] != reply[groups[-1][-1].end :]:
        return None
    if (early := _earliest(text, pieces, start, end)) is None:
        return None
    late = _latest(text, pieces, end)
    hidden: list[Range] = []
    edits = []
    own: list[Placeholder] = []
    kept: list[Range] = []
    searched: dict[str, int] = {}
    for group, piece, first, last in zip(groups, [*pieces, ""], [*early, end], [*late, end], strict=True):
        own += group
        if first < last:  # it is not sure where this piece stood, so both of its neighbours make one edit
            kept += _places(text, piece, max(first, searched.get(piece, 0)), last)
            searched[piece] = last + 1
            continue
        if any(_is_the_texts_own(one, text, start, first) for one in own):
            return None
        edits.append(Edit(start, first, reply[own[0].start : own[-1].end]))
        hidden += outside((start, first), united(kept))
        start, own, kept = first + len(piece), [], []
    return Changes(list(with_letters(text, hidden)), edits)


def with_placeholders(
    edits: Sequence[Edit], placeholders: Sequence[Placeholder]
) -> Iterator[tuple[Edit, list[Placeholder]]]:
    """Yields each edit of a reply with the placeholders that stand in it."""
    shift = 0
    for edit in edits:
        start = edit.start + shift
        first = bisect_left(placeholders, start, key=attrgetter("start"))
        yield (
            edit,
            list(
                placeholders[
                    first : bisect_left(placeholders, start + len(edit.text), key=attrgetter("start"))
                ]
            ),
        )
        shift += len(edit.text) - (edit.end - edit.start)


def _is_the_texts_own(placeholder: Placeholder, text: str, start: int, end: int) -> bool:
    """Tells whether a guess has the very brackets, or the first word, of what it seems to have replaced."""
    if placeholder.kind is not Kind.GUESSED:
        return False
    new = placeholder.filling
    if new[0].isalpha():
        return text.startswith(new[:_SHORTEST_LABEL], start)
    return (text[start], text[end - 1]) == (new[0], new[-1])


def _neighbours(reply: str, placeholders: Sequence[Placeholder]) -> list[list[Placeholder]]:
    """Groups the placeholders with at most spaces between them, which any space of the text would fit."""
    groups = [[placeholders[0]]]
    for before, one in pairwise(placeholders):
        if reply[before.end : one.start].strip(" "):
            groups.append([])
        groups[-1].append(one)
    return groups


def _earliest(text: str, pieces: Sequence[str], at: int, end: int) -> list[int] | None:
    """Returns the first offset at which each piece can stand, with something hidden before and after it."""
    offsets = []
    for piece in pieces:
        if (at := text.find(piece, at + 1, end - 1)) < 0:
            return None
        offsets.append(at)
        at += len(piece)
    return offsets


def _latest(text: str, pieces: Sequence[str], at: int) -> list[int]:
    """Returns the last offset at which each piece can stand, given that they all fit."""
    offsets = []
    for piece in reversed(pieces):
        offsets.append(at := text.rfind(piece, 0, at - 1))
    return offsets[::-1]


def _places(text: str, piece: str, first: int, last: int) -> Iterator[Range]:
    """Yields each range in which a piece stands, starting from offset `first` to `last`."""
    while (first := text.find(piece, first, last + len(piece))) >= 0:
        yield first, first + len(piece)
        first += 1


def under_a_mask(text: str, reply: str) -> Changes | None:
    """Reads a reply in which some characters are written over one for one, as in XXX-XX-4399, or gives None.

    An X of the text that touches a run of Xs is taken for a part of that run.
    """
    if len(text) != len(reply):
        return None
    different = [run.span() for run in _DIFFERENT.finditer(bytes(map(ne, text, reply)))]
    masks = {character for start, end in different for character in reply[start:end]}
    if len(masks) > _MOST_MASKS or any(is_telling(one) and one not in _MASK_LETTERS for one in masks):
        return None
    if any(keys_of(text[start:end]) == keys_of(reply[start:end]) != [] for start, end in different):
        return None  # an x that became an X can still be read
    mask = re.escape("".join(sorted(masks - {" ", "\n"})))
    runs = re.finditer(rf"[{mask}]+(?:[ ./@:_-][{mask}]+)*", reply) if mask else ()
    masked = united([*different, *(run.span() for run in runs if run[0] != text[run.start() : run.end()])])
    edits = [Edit(start, end, reply[start:end]) for start, end in masked]
    return Changes(list(with_letters(text, masked)), edits)
