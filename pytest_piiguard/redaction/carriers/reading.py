"""From a result that was taken apart to the spans that it hides. What is in doubt counts as visible."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...entities import REDACTED
from ...errors import DetectorError
from ...model import Prediction
from ...text.characters import character_map
from ...text.escapes import without_added_escapes
from .. import recover
from ..words import Words, weight
from .base import Returned

_RUN = 8
"""Characters in a row, from the start of a word, that no other string has by chance."""
_FEWEST_LETTERS, _FEWEST_DIGITS = 3, 4
_CLOCK = re.compile(r"(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?|\b\d{10}\.\d+")
"""A timestamp that the guard added would match a value now and then, and turn a sound build red."""
_SCRUBBED = re.compile(r"[<\[{(*]*(?:filtered|redacted|masked|scrubbed|hidden|removed)[>\]})*]*|\*{3,}", re.I)
"""What a scrubber leaves of a field that it hides whole."""
_HIDDEN_RUN = re.compile(b"\1+")


class Reading(NamedTuple):
    hidden: list[Prediction]
    problem: str
    """Why the result is no longer valid, if it is not."""


def reading_of(text: str, returned: Returned, last_four: bool = False) -> Reading:
    """A character is hidden if every place that held the text hides it, and no copy stands elsewhere.

    >>> reading_of("I am Ann Lee.", Returned(["I am *** ***."], elsewhere=["from Lee"])).hidden
    [Prediction(start=5, end=9, label='REDACTED', score=None)]
    """
    if not returned.texts and returned.elsewhere:  # the result has another shape, but may still hold the text
        *rest, longest = sorted(returned.elsewhere, key=len)
        returned = Returned([longest], rest, returned.problem)
    recovered = [_recovered(text, reply, last_four) for reply in dict.fromkeys(returned.texts)]
    found = [one for one in recovered if one is not None]
    if not found or len(found) < len(recovered):
        return Reading([], returned.problem or "lost_text")
    hidden, *others = found
    if not hidden or not (others or returned.elsewhere):
        return Reading(hidden, returned.problem)
    flags = _flags(len(text), hidden)
    for other in others:
        flags = bytearray(map(min, flags, _flags(len(text), other)))
    if strings := _words_of_each(returned.elsewhere, text):
        for start, end, _, _ in hidden:
            for offset in _copied(text[start:end], strings):
                flags[start + offset] = 0
    return Reading(list(_still_hidden(text, hidden, flags)), returned.problem)


def _recovered(text: str, reply: str, last_four: bool) -> list[Prediction] | None:
    if reply != text and _SCRUBBED.fullmatch(reply):
        return [Prediction(0, len(text), REDACTED)] if text else []
    try:
        return recover(text, reply, last_four=last_four)
    except DetectorError:  # the reply is empty, unrelated or cut off
        return None


def _flags(length: int, hidden: Iterable[Prediction]) -> bytearray:
    flags = bytearray(length)
    for start, end, _, _ in hidden:
        flags[start:end] = b"\1" * (end - start)
    return flags


def _still_hidden(text: str, hidden: Sequence[Prediction], flags: bytearray) -> Iterator[Prediction]:
    for one in hidden:
        for run in _HIDDEN_RUN.finditer(flags, one.start, one.end):
            if 1 in character_map(text[run.start() : run.end()]):
                yield one._replace(start=run.start(), end=run.end())


def _words_of_each(strings: Iterable[str], text: str) -> list[list[str]]:
    words = []
    for string in dict.fromkeys(strings):
        without_clock = _CLOCK.sub(lambda time: time[0] if time[0] in text else " ", string)
        if keys := Words(without_added_escapes(text, without_clock)).keys:
            words.append(keys)
    return words


def _copied(value: str, strings: Sequence[Sequence[str]]) -> Iterator[int]:
    """The offsets of a hidden stretch whose characters one of the strings shows."""
    words = Words(value)
    letters = "".join(words.keys)
    offsets: list[int] = []
    starts = []
    for own in words.offsets:
        starts.append(len(offsets))
        offsets += own
    for keys in strings:
        joined = "".join(keys)
        for start in starts:
            yield from offsets[start : start + _length_shown(letters[start:], joined)]
        for key, own in zip(words.keys, words.offsets, strict=True):
            if key in keys and key.isalpha() and weight(key) >= _FEWEST_LETTERS:
                yield from own
        if len(joined) >= _FEWEST_DIGITS and letters.startswith(joined):
            yield from offsets[: len(joined)]
        if len(joined) >= _FEWEST_DIGITS and letters.endswith(joined):  # as in a field "last4"
            yield from offsets[-len(joined) :]


def _length_shown(letters: str, joined: str) -> int:
    """How many of the first letters stand in a row in `joined`, if they are enough to tell."""
    if len(letters) < _RUN or letters[:_RUN] not in joined:
        return 0
    length = _RUN
    while length < len(letters) and letters[: length + 1] in joined:
        length += 1
    return length
