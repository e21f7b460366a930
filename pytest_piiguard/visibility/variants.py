"""Makes variants of a text, in which some characters are others of the same sort.

A variant has the length and the shape of its text, so a guard is likely to find the same values in it, and
all offsets stay. The same text always gives the same variants.
"""

import unicodedata
from collections.abc import Iterable
from random import Random

from ..model import Range
from ..text.characters import Translation, is_telling
from ..text.offsets import united, written_over
from .words import letters_of

_ASCII_SORTS = ("0123456789", "abcdef", "ABCDEF", "ghijklmnopqrstuvwxyz", "GHIJKLMNOPQRSTUVWXYZ")
"""A hexadecimal digit stays one."""
_MASKS = "0xX"
_NEAR = 9
_TOP_DOMAINS = {2: ("pl", "de", "fr", "it"), 3: ("com", "org", "net")}
"""A guard may know the real top-level domains, so one is changed to another."""
_REACH = 40
_PERIOD = 4


class Variants:
    """Makes one variant of a text after another."""

    def __init__(self, text: str) -> None:
        self._text, self._random = text, Random(0)

    def with_others_in(self, ranges: Iterable[Range]) -> str:
        """Changes every letter and digit in some ranges."""
        return written_over(
            self._text, ((start, end, self._other(start, end)) for start, end in united(ranges))
        )

    def with_a_few_changes_in(self, groups: Iterable[Iterable[Range]]) -> str:
        """Changes a few digits in each group of ranges, and one letter if it has more of those.

        More might keep the guard from finding the value.
        """
        changes: dict[int, str] = {}
        for group in groups:
            offsets = [at for start, end in group for at in range(start, min(end, start + _REACH))]
            digits = {at: self._text[at] for at in offsets if self._text[at].isdecimal()}
            letters = [at for at in offsets if at not in digits and is_telling(self._text[at])]
            if digits:
                changes |= self._other_digits(digits)
            if len(letters) > len(digits):
                at = self._random.choice(letters)
                changes[at] = self._other(at, at + 1)
        return written_over(self._text, ((at, at + 1, new) for at, new in sorted(changes.items())))

    def _other_digits(self, digits: dict[int, str]) -> dict[int, str]:
        """Changes a few digits of a number, by turns in ways that keep the most usual checksums right.

        Two digits that are four apart weigh the same in a card's number, and 97 adds nothing to an IBAN.
        """
        places, way = list(digits), self._random.randrange(4)
        if len(places) > _PERIOD and way < 2:
            first = self._random.randrange(len(places) - _PERIOD)
            one, other = places[first], places[first + _PERIOD]
            if way == 0 and digits[one] != digits[other]:
                return {one: digits[other], other: digits[one]}
            three = places[first : first + 3]
            number = int("".join(digits[at] for at in three))
            return dict(zip(three, f"{number + 97 if number < 900 else number - 97:03}", strict=True))
        chosen = (
            self._random.sample(places, 2)
            if way == 2 and len(places) > 1
            else [self._random.choice(places[-3:])]
        )
        return {at: self._other(at, at + 1) for at in chosen}

    def half_of(self, ranges: list[Range]) -> list[Range]:
        """Picks about half of some ranges, and at least one."""
        return [one for one in ranges if self._random.random() < 0.5] or ranges[-1:]

    def _other(self, start: int, end: int) -> str:
        old = self._text[start:end]
        if self._text[start - 1 : start] == "." and old.isalpha() and len(old) in _TOP_DOMAINS:
            return self._random.choice([one for one in _TOP_DOMAINS[len(old)] if one != old.lower()])
        return "".join(self._random.choice(_ALIKE[ord(character)]) for character in old)


def _alike(character: str) -> str:
    """Returns other characters of the same sort and script, or the character itself if it has none."""
    key, code = letters_of(character), ord(character)
    if not key:
        return character
    if character.isascii():
        near = [one for sort in _ASCII_SORTS if character in sort for one in sort if one not in _MASKS]
    else:
        near = [chr(other) for other in range(code - _NEAR, code + _NEAR + 1)]
    category = unicodedata.category(character)
    others = [
        one for one in near if unicodedata.category(one) == category and letters_of(one) not in (key, "")
    ]
    return "".join(others) or character


_ALIKE = Translation(_alike)
