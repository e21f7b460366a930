"""Looks for a known value in a folded text, such as a canary in a log.

The value may stand there in three ways:

1. whole, with any separators between its characters (`has_whole`);
2. cut short, with more than half of it left (`has_part`);
3. partly masked, such as 850314***** or ****2347 (`Masks`).

The shorter a value is, the more its surroundings must say: nine digits occur by chance in a large log, inside
a longer number or across a timestamp. A length is therefore measured as a *weight*, in which a digit counts
as one and a letter for more.
"""

import re
from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from ..text.folding import skeleton

SHORTEST_VALUE = 6
"""A value of less weight than this is found by chance, however it stands."""
_ANYWHERE = 11
"""From this weight on, neither the neighbours nor the kind of separator matter."""
_SHORTEST_PART = 8
_ANY_GAP = r"\s*+(?:[\x00-\x08!-/:-@\[-`{-~]\s*+){0,4}"
_GROUP_GAP = r"(?:[\x00 ./()_+-]{0,3}|, )"

_MORE_MASKS = r"(?:[ ./-](?:\*++|\#\#++|xx++))*+"
# Each choice starts with a plain character, which makes the search several times faster.
_MASK = re.compile(
    rf"\*\**+{_MORE_MASKS}|\#\#++{_MORE_MASKS}|xx++{_MORE_MASKS}|\.\.\.++"
    r"|\[(?:redacted|masked|hidden)[\]>]|<(?:redacted|masked|hidden)[\]>]"
)
_GROUPS = r"[^\x00-)+-/:-@\[-`{-\x7f]+"
_MASK_REACH = 48
_KEY_LENGTH = 3


class MaskInContext(NamedTuple):
    """Holds a mask, and the text on either side that may belong to the same value."""

    before: str
    mask: str
    after: str


class Masks:
    """Holds the masks of a folded text, such as ***** or [redacted], with their surroundings.

    They are filed under their nearest characters, so that a value is compared only with likely ones.
    """

    def __init__(self, text: str) -> None:
        self._by_key: dict[str, set[MaskInContext]] = {}
        for match in _MASK.finditer(text):
            start, end = match.span()
            masked = MaskInContext(
                text[max(start - _MASK_REACH, 0) : start], match[0], text[end : end + _MASK_REACH]
            )
            for key in (skeleton(masked.before)[-_KEY_LENGTH:], skeleton(masked.after)[:_KEY_LENGTH]):
                self._by_key.setdefault(key, set()).add(masked)

    def visible(self, characters: str, needs_start: bool) -> tuple[int, int]:
        """Returns how many of a value's characters show around a mask, and how many of those are its end."""
        near: set[MaskInContext] = set()
        for start, size in product(range(len(characters)), range(1, _KEY_LENGTH + 1)):
            near.update(self._by_key.get(characters[start : start + size], ()))
        return max((_visible_around(characters, masked, needs_start) for masked in near), default=(0, 0))


def weight(characters: str) -> float:
    """Returns the length of some characters, counted in digits. A letter is rarer, so it counts for more."""
    return sum(map(_weight_of, characters))


def _weight_of(character: str) -> float:
    if character.isdigit():
        return 1
    return 1.25 if character < "\u2e80" else 3  # from there on, scripts have thousands of characters


def has_whole(characters: str, text: str) -> bool:
    """Tells whether a folded text has all of a value's characters, with only separators between them.

    A short value must also be grouped as a number would be, and must touch no other digit.
    """
    if weight(characters) >= _ANYWHERE:
        return bool(re.search(_ANY_GAP.join(characters), text))
    return any(_stands_alone(match) for match in re.finditer(_GROUP_GAP.join(characters), text))


def parts_of(characters: str) -> tuple[list[str], list[str]]:
    """Returns the beginnings and the ends that are more than half of a value, from short to long."""
    lengths = range(len(characters) // 2 + 1, len(characters))
    starts, ends = [characters[:length] for length in lengths], [characters[-length:] for length in lengths]
    return _heavy_enough(starts), _heavy_enough(ends)


def has_part(characters: str, text: str, *, is_start: bool) -> bool:
    """Tells whether a folded text has this beginning or end of a value, cut short.

    It is false where the text goes on differently, as another account at the same bank does.
    """
    return any(_cut_short(characters, text, is_start))


def _cut_short(characters: str, text: str, is_start: bool) -> Iterator[bool]:
    """Yields, for the places that have these characters, whether the value breaks off there."""
    for match in re.finditer(_GROUP_GAP.join(characters), text):
        start, end = match.span()
        beyond = text[end : end + 2] if is_start else text[max(start - 2, 0) : start][::-1]
        if len(match[0]) == len(characters):
            yield _stands_alone(match, str.isalnum)
        elif weight(characters) > _SHORTEST_PART:
            goes_on = re.fullmatch(r"[ ./:-]\d", beyond)
            yield _stands_alone(match, str.isalnum) and not goes_on


def _heavy_enough(parts: list[str]) -> list[str]:
    return [one for one in parts if weight(one) >= _SHORTEST_PART]


def _stands_alone(match: re.Match[str], joins: Callable[[str], bool] = str.isdigit) -> bool:
    """Tells whether neither neighbour of a match is a character that `joins` it to something longer."""
    start, end = match.span()
    return not (joins(match.string[start - 1 : start]) or joins(match.string[end : end + 1]))


def _visible_around(characters: str, masked: MaskInContext, needs_start: bool) -> tuple[int, int]:
    """Returns how many of a value's characters show around one mask, and how many of those are its end."""
    # "* 1234" is a list item and "... 1234" a sentence, so only a longer mask may stand apart.
    apart = len(masked.mask) > 2 and masked.mask[0] != "."
    starts = [one[::-1] for one in _extents(_MASK.sub("*", masked.before)[::-1], apart)]
    ends = _extents(_MASK.sub("*", masked.after), apart)
    most = (0, 0)
    for start, end in product(starts, ends):
        pieces = f"{start}*{end}".split("*")
        if (start or not needs_start) and _fit_in_order(pieces, characters):
            most = max(most, (sum(map(len, pieces)), len(pieces[-1])))
    return most


def _extents(text: str, apart: bool) -> Iterator[str]:
    """Yields each reading of how much of the text beside a mask belongs to the masked value.

    The value ends where a group of characters ends, and a group that touches the mask is part of it. `apart`
    allows a separator between the mask and the first group.
    """
    taken, reached = "", 0
    for group in re.finditer(_GROUPS, text):
        gap = text[reached : group.start()]
        if gap:
            yield taken
            if not (re.fullmatch(r"[ ./()_+@-]{1,2}", gap) and (taken or apart)):
                return
        taken, reached = taken + group[0], group.end()
    yield taken


def _fit_in_order(pieces: list[str], characters: str) -> bool:
    """Tells whether a value starts with the first piece, ends with the last, and has the others in order."""
    first, *middle, last = pieces
    position = len(first)
    if not characters.startswith(first):
        return False
    for piece in middle:
        if (position := characters.find(piece, position)) < 0:
            return False
        position += len(piece)
    return characters[position:].endswith(last)
