"""Joins hidden characters into ranges, with the punctuation that went with them."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from ..model import Range
from ..text.characters import character_map
from .alignment import Alignment

_REACH = 400
"""Characters of the reply, from either end of a stretch, in which its punctuation is looked for."""


def hidden_ranges(alignment: Alignment, visible: set[int]) -> Iterator[Range]:
    text = alignment.text.raw
    word_at: dict[int, int] = {}
    for i, offsets in enumerate(alignment.text.offsets):
        word_at.update(dict.fromkeys(offsets, i))
    characters = [offset for offset, flag in enumerate(character_map(text)) if flag]
    marks = {}
    hidden = False
    for offset in characters:
        if offset in word_at:  # an accent goes with its letter
            hidden = offset not in visible
        marks[offset] = hidden
    done = 0
    for hidden, group in groupby(characters, marks.__getitem__):
        run = list(group)
        before = characters[done - 1] + 1 if done else 0
        done += len(run)
        if hidden:
            words = [word_at[offset] for offset in run if offset in word_at]
            after = characters[done] if done < len(characters) else len(text)
            yield from _ranges(text, run, before, after, _stretch(alignment, words[0], words[-1]))


def _stretch(alignment: Alignment, first: int, last: int) -> str:
    """What stands in the reply where these words stood."""
    reply, low, high = alignment.reply, alignment.low[first], alignment.high[last]
    start = reply.end(low - 1) if low else 0
    end = reply.start(high) if high < len(reply) else len(reply.raw)
    if end - start > 2 * _REACH:
        return reply.raw[start : start + _REACH] + reply.raw[end - _REACH : end]
    return reply.raw[start:end]


def _ranges(text: str, run: list[int], least: int, most: int, stretch: str) -> Iterator[Range]:
    def gone(character: str) -> bool:
        return not character.isspace() and character not in stretch

    start, end = run[0], run[-1] + 1
    around = text[least:start] + text[end:most]
    while start > least and gone(text[start - 1]):
        start -= 1
    while end < most and gone(text[end]):
        end += 1
    for left, right in pairwise(run):
        between = text[left + 1 : right].replace(" ", "")
        if any(stretch.count(character) > around.count(character) for character in between):
            yield start, left + 1
            start = right
    yield start, end
