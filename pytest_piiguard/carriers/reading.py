"""Works out which stretches of a text are hidden in a result that a carrier has taken apart.

`visibility.recover` compares the text with what came back in its place. The other strings of the result are
then searched for copies of what seemed hidden. What is in doubt counts as visible.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from ..entities import REDACTED
from ..errors import DetectorError
from ..model import Answer, Prediction
from ..text.characters import character_map
from ..text.escapes import without_added_escapes
from ..visibility import recover
from ..visibility.words import Words, weight
from .base import Returned

_SHORTEST_RUN = 8
"""No other string has by chance this many characters in a row, counted from the start of a word."""
_LONGEST_RUN = 200
_WORDS_OF_A_VALUE = 4
"""A text of up to this many words may rightly come back as something else, such as a fake value."""
_FEWEST_LETTERS, _FEWEST_DIGITS = 3, 4
_CLOCK = re.compile(r"(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?|\b\d{10}\.\d+")
"""This matches a timestamp. One that the guard added would match a value at times, and fail a sound build."""
_SCRUBBED = re.compile(r"[<\[{(*]*(?:filtered|redacted|masked|scrubbed|hidden|removed)[>\]})*]*|\*{3,}", re.I)
"""This matches what a scrubber leaves of a field that it hides whole."""
_HIDDEN_RUN = re.compile(b"\1+")


def read_answer(text: str, returned: Returned, last_four: bool = False) -> Answer:
    """Returns the answer that a guard's result gives for a text.

    A character is hidden if every place that held the text hides it, and no copy of it stands elsewhere.

    >>> read_answer("I am Ann Lee.", Returned(["I am *** ***."], elsewhere=["from Lee"])).predictions
    [Prediction(start=5, end=9, label='REDACTED', score=None)]
    """
    if not returned.texts and returned.elsewhere:  # the result has another shape, but may still hold the text
        *rest, longest = sorted(returned.elsewhere, key=len)
        returned = Returned([longest], rest, returned.problem)
    recovered = [_recovered(text, reply, last_four) for reply in dict.fromkeys(returned.texts)]
    found = [one for one in recovered if one is not None]
    if not found or len(found) < len(recovered):
        may_be_one_value = bool(recovered) and Words(text).size() <= _WORDS_OF_A_VALUE
        return Answer(problem=returned.problem or ("" if may_be_one_value else "lost_text"))
    first, *repeats = found
    hidden = first.predictions
    if not hidden or not (repeats or returned.elsewhere):
        return first._replace(problem=returned.problem)
    flags = _flags(len(text), hidden)
    for repeat in repeats:
        flags = bytearray(map(min, flags, _flags(len(text), repeat.predictions)))
    if others := _other_strings(returned.elsewhere, text):
        for start, end, _, _ in hidden:
            for offset in _copied(text[start:end], others):
                flags[start + offset] = 0
    return Answer(list(_still_hidden(text, hidden, flags)), problem=returned.problem, doubt=first.doubt)


def copied_in(text: str, other: str) -> set[int]:
    """Returns the offsets of a text whose characters another string shows."""
    return set(_copied(text, _other_strings([other], text)))


def _recovered(text: str, reply: str, last_four: bool) -> Answer | None:
    """Returns what one reply hides of a text, or None if the reply is empty, unrelated or cut off."""
    if reply != text and _SCRUBBED.fullmatch(reply):
        return Answer([Prediction(0, len(text), REDACTED)] if text else [])
    try:
        return recover(text, reply, last_four=last_four)
    except DetectorError:  # the reply is empty, unrelated or cut off
        return None


def _flags(length: int, hidden: Iterable[Prediction]) -> bytearray:
    """Returns a byte for each character of a text, which is 1 where the character is hidden."""
    flags = bytearray(length)
    for start, end, _, _ in hidden:
        flags[start:end] = b"\1" * (end - start)
    return flags


def _still_hidden(text: str, hidden: Sequence[Prediction], flags: bytearray) -> Iterator[Prediction]:
    """Yields the parts of the predictions that `flags` still marks, if they have a letter or a digit."""
    for one in hidden:
        for run in _HIDDEN_RUN.finditer(flags, one.start, one.end):
            if 1 in character_map(text[run.start() : run.end()]):
                yield one._replace(start=run.start(), end=run.end())


class _OtherString(NamedTuple):
    """Holds a string that stands elsewhere in the result, in the spelling of `Words`."""

    words: set[str]
    letters: str


def _other_strings(strings: Iterable[str], text: str) -> list[_OtherString]:
    """Prepares strings for the search, without the timestamps and the escapes that the guard added."""
    others = []
    for string in dict.fromkeys(strings):
        without_clock = _CLOCK.sub(lambda time: time[0] if time[0] in text else " ", string)
        if keys := Words(without_added_escapes(text, without_clock)).keys:
            others.append(_OtherString(set(keys), "".join(keys)))
    return others


def _copied(value: str, others: Sequence[_OtherString]) -> Iterator[int]:
    """Yields the offsets of a hidden stretch whose characters another string shows.

    That string may have a long run of them, or a whole word. It may also be nothing but the stretch's
    beginning or end.
    """
    words = Words(value)
    letters = "".join(words.keys)
    offsets = list(chain.from_iterable(words.offsets))
    for other in others:
        start = 0
        for key in words.keys:
            length = _length_shown(letters[start : start + _LONGEST_RUN], other.letters)
            if key in other.words and key.isalpha() and weight(key) >= _FEWEST_LETTERS:
                length = max(length, len(key))
            yield from offsets[start : start + length]
            start += len(key)
        size = len(other.letters)
        if size >= _FEWEST_DIGITS and letters.startswith(other.letters):
            yield from offsets[:size]
        if size >= _FEWEST_DIGITS and letters.endswith(other.letters):  # as in a field "last4"
            yield from offsets[-size:]


def _length_shown(letters: str, other: str) -> int:
    """Returns how many of the first letters stand in a row in the other string, or 0 if too few to tell."""
    if len(letters) < _SHORTEST_RUN or letters[:_SHORTEST_RUN] not in other:
        return 0
    return bisect_left(range(1, len(letters) + 1), True, key=lambda size: letters[:size] not in other)
