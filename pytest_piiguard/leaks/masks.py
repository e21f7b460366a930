"""Finds a value that is partly masked, such as 850314***** or ****2347, in folded text."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from ..text.folding import skeleton

_MORE = r"(?:[ ./-](?:\*++|\#\#++|xx++))*+"
# Each choice starts with a plain character, which makes the search several times faster.
_MASK = re.compile(
    rf"\*\**+{_MORE}|\#\#++{_MORE}|xx++{_MORE}|\.\.\.++"
    r"|\[(?:redacted|masked|hidden)[\]>]|<(?:redacted|masked|hidden)[\]>]"
)
_GROUPS = r"[^\x00-)+-/:-@\[-`{-\x7f]+"
_REACH = 48
_CLUE = 3


class Masked(NamedTuple):
    """A mask, and the text on either side that may belong to the same value."""

    before: str
    mask: str
    after: str


class Masks:
    """The masks of a text, filed under their nearest characters, so that a value meets only likely ones."""

    def __init__(self, text: str) -> None:
        self._by_clue: dict[str, set[Masked]] = {}
        for match in _MASK.finditer(text):
            start, end = match.span()
            masked = Masked(text[max(start - _REACH, 0) : start], match[0], text[end : end + _REACH])
            for clue in (skeleton(masked.before)[-_CLUE:], skeleton(masked.after)[:_CLUE]):
                self._by_clue.setdefault(clue, set()).add(masked)

    def visible(self, characters: str, needs_start: bool) -> tuple[int, int]:
        """How many of a value's characters show, and how many of those are its end."""
        near: set[Masked] = set()
        for start, size in product(range(len(characters)), range(1, _CLUE + 1)):
            near.update(self._by_clue.get(characters[start : start + size], ()))
        return max((_visible(characters, masked, needs_start) for masked in near), default=(0, 0))


def _visible(characters: str, masked: Masked, needs_start: bool) -> tuple[int, int]:
    # "* 1234" is a list item and "... 1234" a sentence, so only a longer mask may stand apart.
    apart = len(masked.mask) > 2 and masked.mask[0] != "."
    starts = [one[::-1] for one in _extents(_MASK.sub("*", masked.before)[::-1], apart)]
    ends = _extents(_MASK.sub("*", masked.after), apart)
    most = (0, 0)
    for start, end in product(starts, ends):
        pieces = f"{start}*{end}".split("*")
        if (start or not needs_start) and _fit(pieces, characters):
            most = max(most, (sum(map(len, pieces)), len(pieces[-1])))
    return most


def _extents(text: str, apart: bool) -> Iterator[str]:
    """The value ends where a group of characters ends, and a group that touches the mask is part of it."""
    taken, reached = "", 0
    for group in re.finditer(_GROUPS, text):
        gap = text[reached : group.start()]
        if gap:
            yield taken
            if not (re.fullmatch(r"[ ./()_+@-]{1,2}", gap) and (taken or apart)):
                return
        taken, reached = taken + group[0], group.end()
    yield taken


def _fit(pieces: list[str], characters: str) -> bool:
    first, *middle, last = pieces
    position = len(first)
    if not characters.startswith(first):
        return False
    for piece in middle:
        if (position := characters.find(piece, position)) < 0:
            return False
        position += len(piece)
    return characters[position:].endswith(last)
