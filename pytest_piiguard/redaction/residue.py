"""Finds what is still to be seen of a text: words that stayed or moved, and pieces of words."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, groupby, pairwise

from ..model import Range
from ..text.characters import HAN_OR_KANA
from .alignment import Alignment, Kind
from .words import Words, weight

# Shorter runs than these are shared by chance between a value and its fake or its hash.
_AT_AN_END = 3
_INSIDE = 5
_ANYWHERE = 8
_SLACK = 2
"""Words by which a fake value can pull the alignment aside."""
_LONGEST_STEM = 16
_INITIALS = 4

_NEXT_WORD = re.compile("_[A-Z]")
_XS = re.compile("X+|x{2,}")
_FILLER = re.compile(r"(\w)\1{3,}")
MASK = re.compile(f"{_XS.pattern}|{_FILLER.pattern}")


class _Index(defaultdict[str, list[int]]):
    """From a string to the words of the reply that have it, in order."""

    def __init__(self) -> None:
        super().__init__(list)

    def add(self, strings: Iterable[str], place: int) -> None:
        for string in set(strings):
            self[string].append(place)

    def has(self, string: str, low: int, high: int) -> bool:
        places = self.get(string, [])
        return bisect_left(places, low) < bisect_left(places, high)


class _NewWords:
    def __init__(self, alignment: Alignment) -> None:
        self.whole, self.inside, self.heads, self.tails = _Index(), _Index(), _Index(), _Index()
        reply, splices = alignment.reply, _Splices(alignment)
        plains = {j: alignment.plain[reply.start(j) : reply.end(j)] for j in alignment.new}
        fillers = set(_FILLER.findall(" ".join(plains.values())))
        masks = [_XS, *(re.compile(f"{_XS.pattern}|{filler}") for filler in sorted(fillers))]
        for j, plain in plains.items():
            key, kind = reply.keys[j], alignment.kinds[j]
            if kind is Kind.TAG:
                continue
            if len(key) >= _AT_AN_END and not _in_one_blob(alignment, j - 1, j):
                self.heads.add([key[:_AT_AN_END]], j)
            if len(key) >= _AT_AN_END and not _in_one_blob(alignment, j, j + 1):
                self.tails.add([key[-_AT_AN_END:]], j)
            if kind is Kind.BLOB:
                pieces = set(Words(plain).keys)
                if len(key) > _ANYWHERE:  # four characters can cling to Base64 and leave its length in order
                    self.whole.add([key[:4], key[-4:]], j)
            else:
                pieces = set(Words(" ".join(mask.sub(" ", plain) for mask in masks)).keys)
            if len(pieces) == 1 and splices.is_ending(j, *pieces):
                self.tails.add(pieces, j)
                continue
            if kind is Kind.PLAIN:
                self.whole.add([key], j)
                for head, tail in splices(key, j):
                    self.heads.add([head], j)
                    self.tails.add([tail], j)
            pieces.update(*filter(partial(splices.abbreviates, j), list(pieces)))
            self.whole.add(pieces, j)
            self.inside.add(chain.from_iterable(map(_telling_parts, pieces)), j)

    def showing(self, key: str, low: int, high: int) -> Iterator[Range]:
        """The parts of a word that these words show."""
        for end in range(min(max(len(key), 2), _AT_AN_END), min(len(key), _LONGEST_STEM) + 1):
            if key[:end] in self.whole and (end >= _AT_AN_END or key.isalpha()):  # moved, less its ending
                yield 0, end
        if weight(key) >= _AT_AN_END and key in self.whole:  # moved
            yield 0, len(key)
        for size in range(1, min(len(key), _AT_AN_END) + 1):
            if self.heads.has(key[:size], low, high):
                yield 0, size
            if self.tails.has(key[-size:], low, high):
                yield len(key) - size, len(key)
        for start, end in _cuts(key):
            index = self.inside if end - start in (len(key), _INSIDE) else self.whole
            if index.has(key[start:end], low, high):
                yield start, end


class _Splices:
    """Words that deletions made: the start of one joined to the end of the same or a later one."""

    def __init__(self, alignment: Alignment) -> None:
        self._alignment, self._starts, self._ends = alignment, _Index(), _Index()
        untagged = (j for j in alignment.new if alignment.kinds[j] is not Kind.TAG)
        sources = [range(low, high) for low, high in set(map(alignment.sources, untagged))]
        for i in sorted(set().union(*sources)):
            key = alignment.text.keys[i]
            sizes = range(1, min(len(key), _LONGEST_STEM) + 1)
            self._starts.add((key[:size] for size in sizes), i)
            self._ends.add((key[-size:] for size in sizes), i)

    def __call__(self, key: str, j: int) -> Iterator[tuple[str, str]]:
        low, high = self._alignment.sources(j)
        for cut in range(1, min(len(key), _LONGEST_STEM + 1)):
            if self._starts.has(key[:cut], low, high) and self._ends.has(key[cut:], low, high):
                yield key[:cut][:_AT_AN_END], key[cut:][-_AT_AN_END:]

    def is_ending(self, j: int, piece: str) -> bool:
        """A case ending between the placeholder of a name and a space came from no other place."""
        reply, key = self._alignment.reply, self._alignment.reply.keys[j]
        if len(piece) >= _AT_AN_END or piece.isascii() or key.find(piece) != len(key) - len(piece):
            return False
        start, end = reply.start(j), reply.end(j)
        glued = piece != key or reply.raw[start - 1 : start] in (">", "]", "}", "*", "=")
        before_space = reply.raw.startswith(" ", end)
        return glued and before_space and self._ends.has(piece, *self._alignment.sources(j))

    def abbreviates(self, j: int, piece: str) -> bool:
        """As JK does Jan Kowalski."""
        low, high = self._alignment.sources(j)
        if len(piece) > _INITIALS:
            return False
        characters = chain.from_iterable(self._alignment.text.keys[i] for i in range(low, high))
        return all(character in characters for character in piece)


def _in_one_blob(alignment: Alignment, first: int, second: int) -> bool:
    """Base64 has punctuation of its own, which ends no word of the text."""
    reply = alignment.reply
    if first < 0 or alignment.kinds[first : second + 1] != [Kind.BLOB] * 2:
        return False
    return not reply.raw[reply.end(first) : reply.start(second)].strip("+/_-")


def visible_in(alignment: Alignment) -> set[int]:
    """The offsets of the text whose characters can still be read in the reply."""
    text, reply = alignment.text, alignment.reply
    every, new = _Index(), _NewWords(alignment)
    for j, key in enumerate(reply.keys):
        in_tag = alignment.kinds[j] is Kind.TAG
        country = in_tag and len(key) == 2 and _NEXT_WORD.match(reply.raw, reply.end(j))
        if not country:  # the NL of <NL_BSN> is not that of example.nl
            every.add([key], j)
    visible: set[int] = set()
    for key, offsets, low, high in zip(text.keys, text.offsets, alignment.low, alignment.high, strict=True):
        if every.has(key, low, high):
            visible.update(offsets)
        else:
            for start, end in new.showing(key, low - _SLACK, high + _SLACK):
                visible.update(offsets[start:end])
    return visible | _regrouped(alignment) | _moved_in_pairs(alignment)


def _moved_in_pairs(alignment: Alignment) -> set[int]:
    """Words such as those of 10.0.0.1 are too short to tell alone."""
    text, keys = alignment.text, alignment.reply.keys
    plain = [j for j in alignment.new if alignment.kinds[j] is Kind.PLAIN]
    seen = {(keys[j], keys[k]) for j, k in pairwise(plain) if k == j + 1}
    visible: set[int] = set()
    for i, pair in enumerate(pairwise(text.keys)):
        if pair in seen:
            visible.update(text.offsets[i], text.offsets[i + 1])
    return visible


def _regrouped(alignment: Alignment) -> set[int]:
    """Long runs that the new words repeat, wherever they are and however they are spaced."""
    untagged = {j for j in alignment.new if alignment.kinds[j] is not Kind.TAG}
    seen: set[str] = set()
    for are_untagged, neighbours in groupby(range(len(alignment.reply)), untagged.__contains__):
        run, _ = _stream(alignment.reply, neighbours if are_untagged else ())
        seen.update(run[start : start + _ANYWHERE] for start in range(len(run) - _ANYWHERE + 1))
    if not seen:
        return set()
    stream, offsets = _stream(alignment.text, range(len(alignment.text)))
    starts = (start for start in range(len(stream)) if stream[start : start + _ANYWHERE] in seen)
    return set().union(*(offsets[start : start + _ANYWHERE] for start in starts))


def _stream(words: Words, indices: Iterable[int]) -> tuple[str, list[int]]:
    """The words with nothing between them. A Chinese character is repeated, so that two make a long run."""
    parts, offsets = [], []
    for index in indices:
        times = _ANYWHERE // 2 if HAN_OR_KANA.match(words.keys[index]) else 1
        parts.append(words.keys[index] * times)
        offsets += words.offsets[index] * times
    return "".join(parts), offsets


def _telling_parts(key: str) -> Iterator[str]:
    """One or two characters tell something only if they stand alone."""
    for start, end in _cuts(key):
        if end - start >= min(_AT_AN_END, len(key)):
            yield key[start:end]


def _cuts(key: str) -> Iterator[Range]:
    for start in range(len(key)):
        for end in range(start + 1, min(start + _INSIDE, len(key)) + 1):
            yield start, end
