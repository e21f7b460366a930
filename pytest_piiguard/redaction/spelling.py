"""Finds what a placeholder spells out of the text that it replaced, as [PERSON_JKOWALSKI] does.

A true label shares three letters with a name too often for the rules that hold for a fake value.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from ..entities import LABEL_WORDS
from ..model import Range
from .alignment import TAG, Alignment, Kind
from .words import Words

_WHOLE = 3
"""Letters from which a word of a tag tells, if the replaced text has all of it."""
_RUN = 5
"""Letters in a row that tell within a longer word of a tag. A word outside a tag must be as long."""
_RUN_ANYWHERE = 8
_LONG_LABEL_WORDS = sorted((word for word in LABEL_WORDS if len(word) >= _RUN), reverse=True)
_GLUED_LABEL = re.compile(f"^(?:{'|'.join(_LONG_LABEL_WORDS)})")


def spelt_out(alignment: Alignment) -> set[int]:
    """The offsets of the text whose characters a placeholder gives away."""
    text = alignment.text
    visible: set[int] = set()
    every_piece: set[str] = set()
    for sources, pieces in _pieces_of_tags(alignment).items():
        replaced = range(*sources)
        short = {piece for piece in map(_unglued, pieces) if _WHOLE <= len(piece) < _RUN}
        visible.update(_found(short | _runs(pieces, _RUN), text, replaced))
        if "".join(text.keys[i][0] for i in replaced) in pieces:  # initials
            visible.update(text.start(i) for i in replaced)
        every_piece.update(pieces)
    visible.update(_found(_runs(every_piece, _RUN_ANYWHERE), text, range(len(text))))
    for sources, words in _other_words(alignment).items():
        visible.update(_found(words, text, range(*sources)))
    return visible


def _pieces_of_tags(alignment: Alignment) -> dict[Range, set[str]]:
    """For the words of the text that tags replaced, the words in those tags that are not a label's."""
    reply = alignment.reply
    new_word_at = {reply.start(j): j for j in alignment.new}
    pieces: defaultdict[Range, set[str]] = defaultdict(set)
    for tag in TAG.finditer(reply.raw):
        inside = [new_word_at[offset] for offset in range(*tag.span()) if offset in new_word_at]
        words = [reply.keys[j] for j in inside if reply.keys[j] not in LABEL_WORDS]
        spaced_out = "".join(word for word in words if len(word) < _WHOLE)
        if telling := {piece for piece in (*words, "".join(words), spaced_out) if len(piece) > 1}:
            pieces[alignment.sources(inside[-1])].update(telling)
    return pieces


def _other_words(alignment: Alignment) -> dict[Range, set[str]]:
    """The same for the new words outside tags, such as the "ulpolna" of [address_ulpolna_9f86d081]."""
    words: defaultdict[Range, set[str]] = defaultdict(set)
    for j in alignment.new:
        word = _unglued(alignment.reply.keys[j])
        if alignment.kinds[j] is not Kind.TAG and len(word) >= _RUN:
            words[alignment.sources(j)].add(word)
    return words


def _unglued(piece: str) -> str:
    """The "jan" of [PERSONJAN]."""
    rest = _GLUED_LABEL.sub("", piece)
    return "" if rest in LABEL_WORDS else rest


def _runs(pieces: Iterable[str], size: int) -> set[str]:
    runs: set[str] = set()
    for piece in map(_unglued, pieces):
        runs.update(piece[start : start + size] for start in range(len(piece) - size + 1))
    return runs


def _found(parts: set[str], text: Words, indices: range) -> Iterator[int]:
    """The offsets at which these words of the text have one of the parts."""
    if not parts:
        return
    for offsets, spelling in _spellings(text, indices):
        for size in set(map(len, parts)):
            for start in range(len(spelling) - size + 1):
                if spelling[start : start + size] in parts:
                    yield from offsets[start : start + size]


def _spellings(text: Words, indices: range) -> Iterator[tuple[list[int], str]]:
    """The words run together, as a placeholder's maker may leave them: whole, less digits, or only A to Z."""
    whole: list[tuple[int, str]] = []
    for index in indices:
        whole += zip(text.offsets[index], text.keys[index], strict=True)
    letters = [(offset, one) for offset, one in whole if not one.isdigit()]
    a_to_z = [(offset, one) for offset, one in letters if text.raw[offset].isascii()]
    for kept in (whole, letters, a_to_z):
        yield [offset for offset, _ in kept], "".join(one for _, one in kept)
