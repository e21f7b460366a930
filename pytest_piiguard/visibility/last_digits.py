"""Reads `****1234` as the end of one number, for a redactor that may leave the last four digits.

Without that policy, each of those digits may come from anywhere in the number. With it, the digits are traced
to the end of a number and starred out before the reply is lined up with the text.
"""

import re
from typing import NamedTuple

from ..model import Range

_DIGITS = r"\d[ -]?\d[ -]?\d[ -]?\d"
_ALONE = re.compile(rf"(?<!\d)(?<!\d[ -]){_DIGITS}(?!\d)")
_ENDINGS = re.compile(rf"(?=({_DIGITS})(?!\d))")
_GOES_ON = re.compile(r"[ -]?(\d|[*#•●█■×Xx]{2})")
_CONTEXT = 3


class StarredReply(NamedTuple):
    """Holds a reply whose last four digits were starred out, and where those digits came from."""

    reply: str
    """This is the reply with stars in place of the last digits."""
    shown: list[Range]
    """These are the ranges in which those digits stand in the text."""


def hide_last_digits(text: str, reply: str) -> StarredReply:
    """Stars out each group of four digits that a mask has left of the end of a number.

    `hide_last_digits("No 41114111", "No ****4111")` is `StarredReply("No ********", [(7, 11)])`.
    """
    endings: dict[str, list[Range]] = {}
    for ending in _ENDINGS.finditer(text):
        endings.setdefault(_bare(ending[1]), []).append(ending.span(1))
    shown: set[Range] = set()

    def hidden(digits: re.Match[str]) -> str:
        start, end = digits.span()
        if reply[max(start - _CONTEXT, 0) : end] in text:  # nothing before them was masked
            return digits[0]
        places = _sources(text, endings.get(_bare(digits[0]), []), reply[end : end + _CONTEXT])
        shown.update(places)
        return "****" if places else digits[0]

    return StarredReply(_ALONE.sub(hidden, reply), sorted(shown))


def _sources(text: str, endings: list[Range], following: str) -> list[Range]:
    """Returns those of the `endings` that four digits of the reply can have come from.

    They are the ones with the same text after them, or else all at which a number ends. There are none if the
    number goes on in the reply.
    """
    if same := [(start, end) for start, end in endings if text[end : end + _CONTEXT] == following]:
        return same
    if _GOES_ON.match(following):
        return []
    return [(start, end) for start, end in endings if not _GOES_ON.match(text, end)]


def _bare(digits: str) -> str:
    return re.sub(r"\D", "", digits)
