"""Reads `****1234` as the end of one number. Without a policy, each digit may come from anywhere in it."""

import re
from typing import NamedTuple

from ..model import Range

_DIGITS = r"\d[ -]?\d[ -]?\d[ -]?\d"
_ALONE = re.compile(rf"(?<!\d)(?<!\d[ -]){_DIGITS}(?!\d)")
_ENDINGS = re.compile(rf"(?=({_DIGITS})(?!\d))")
_GOES_ON = re.compile(r"[ -]?(\d|[*#•●█■×Xx]{2})")
_CONTEXT = 3


class Hidden(NamedTuple):
    reply: str
    """With stars in place of the last digits."""
    shown: list[Range]
    """Where those digits stand in the text."""


def hide_last_digits(text: str, reply: str) -> Hidden:
    """`hide_last_digits("No 41114111", "No ****4111")` is `Hidden("No ********", [(7, 11)])`."""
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

    return Hidden(_ALONE.sub(hidden, reply), sorted(shown))


def _sources(text: str, endings: list[Range], following: str) -> list[Range]:
    """The places with the same text after them, or else all at which a number ends."""
    if same := [(start, end) for start, end in endings if text[end : end + _CONTEXT] == following]:
        return same
    if _GOES_ON.match(following):
        return []
    return [(start, end) for start, end in endings if not _GOES_ON.match(text, end)]


def _bare(digits: str) -> str:
    return re.sub(r"\D", "", digits)
