"""Lines up the words of a text with those of its redacted form.

The words that stayed are a longest common subsequence of the two lists of words. There are often several, and
a diff library gives one of its own choice, which would settle a doubt by chance. So `earliest` and `latest`
find the two outermost ones. Every other one lies between them, and `Alignment` keeps that whole range for
each word.

Two things keep the table cheap. Its rows are the bits of an integer (Hyyrö, 2004), and a large one is halved
(Hirschberg, 1975).
"""

import re
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import accumulate

from ..model import Range
from .words import Words, blobs

TAG = re.compile(r"[<\[{](?![A-Z_ -]*XX)[A-Z][A-Z_ -]*(?P<counter>(?<=[_ -])(?:0\d+|\d\d?))?[>\]}]")
"""This matches a placeholder in brackets, such as <EMAIL> or [PERSON_2]."""

_SHORT_COUNTER = 3
"""A counter of at most this many digits is in a text by chance."""

Pair = tuple[int, int]
"""A pair holds the index of a word in the first list and that of its match in the second."""

CELLS = 1 << 26
"""A table with more cells than this is halved instead of being held whole."""


class WordKind(Enum):
    """Says whether a word of the reply is ordinary text, part of a tag, or part of a blob."""

    PLAIN = auto()
    TAG = auto()
    BLOB = auto()


class Alignment:
    """Holds which words of the reply can have come from which words of the text.

    Throughout, i counts the words of the text and j those of the reply. `pairs` holds the matches (i, j) of
    the earliest common subsequence, and `kinds` holds the kind of each word of the reply.
    """

    def __init__(self, text: str, reply: str) -> None:
        self.text = Words(text)
        self.reply = Words(_without_counters(self.text, reply))
        self._set_placeholders_aside()
        keys = self.reply.keys
        if not TAG.search(text):  # then the word in <EMAIL> is not the "email" before it
            keys = ["" if kind is WordKind.TAG else key for key, kind in zip(keys, self.kinds, strict=True)]
        early, late = earliest(self.text.keys, keys), latest(self.text.keys, keys)
        self.pairs = early
        certain = self._unchanged(early) & self._unchanged(late)
        self.new = [j for j in range(len(keys)) if j not in certain]
        """These are the indices of the words of the reply that the text may not account for."""

        self.low, self.high = [0] * len(self.text), [len(keys)] * len(self.text)
        """Word i of the text can only have become words low[i] to high[i] of the reply, the last excluded."""
        matched, reached = dict(late), 0
        for i in range(len(self.text)):
            self.low[i] = matched.get(i, reached)
            reached = matched[i] + 1 if i in matched else reached
        matched, reached = dict(early), len(keys)
        for i in reversed(range(len(self.text))):
            self.high[i] = matched[i] + 1 if i in matched else reached
            reached = matched.get(i, reached)

    def sources(self, j: int) -> Range:
        """Returns the range of words of the text that word j of the reply can have come from."""
        return bisect_right(self.high, j), bisect_right(self.low, j)

    def _unchanged(self, pairs: list[Pair]) -> set[int]:
        """Returns the words of the reply that are spelt exactly like their match.

        An equal key is not enough. A "Da" that lines up with "da" may as well be what is left of "D'Angelo
        Luca".
        """
        return {j for i, j in pairs if self.text.spelling(i) == self.reply.spelling(j)}

    def _set_placeholders_aside(self) -> None:
        """Finds the tags and blobs of the reply, and sets `kinds` and `plain`."""
        raw = self.reply.raw
        plain, kinds = list(raw), [WordKind.PLAIN] * len(raw)
        """This is the reply with spaces in place of its tags and blobs."""
        for start, end, maybe_text in blobs(raw):
            kinds[start:end], plain[start:end] = [WordKind.BLOB] * (end - start), " " * (end - start)
            for offset in maybe_text:
                plain[offset] = raw[offset]
        for start, end in (match.span() for match in TAG.finditer(raw)):
            kinds[start:end], plain[start:end] = [WordKind.TAG] * (end - start), " " * (end - start)
        self.kinds = [kinds[offsets[0]] for offsets in self.reply.offsets]
        self.plain = "".join(plain)
        """The reply with spaces in place of its tags and blobs."""


def _without_counters(text: Words, reply: str) -> str:
    """Returns the reply without the counters in its tags, except those that may come from the text.

    The 2 of <PERSON_2> is nobody's house number, but the 0347 of <CARD_0347> may be the card's.
    """
    own = {match[0] for match in TAG.finditer(text.raw)}
    characters = "".join(text.keys)
    in_order = {str(number) for number in range(len(TAG.findall(reply)) + 1)}

    def without_counter(tag: re.Match[str]) -> str:
        counter = tag["counter"]
        if not counter or tag[0] in own:
            return tag[0]
        bare = tag[0].replace(counter, "")
        counts = len(counter) <= _SHORT_COUNTER or (counter.lstrip("0") or "0") in in_order
        if not counts and counter in characters:
            return f"{bare}{counter} "  # outside the tag, where it is read like any number
        return bare

    return TAG.sub(without_counter, reply)


def earliest(a: Sequence[str], b: Sequence[str]) -> list[Pair]:
    """Returns the matches of the longest common subsequence that lies earliest in `a`.

    In the table, that is the best path that passes through `b` first.
    """
    if len(a) * len(b) > CELLS and len(a) > 1:
        half = len(a) // 2
        before, after = _lengths(a[:half], b), _lengths(a[half:][::-1], b[::-1])
        cut = max(range(len(b) + 1), key=lambda j: (before[j] + after[len(b) - j], j))
        rest = [(i + half, j + cut) for i, j in earliest(a[half:], b[cut:])]
        return earliest(a[:half], b[:cut]) + rest
    rows = list(_rows(a, b))
    pairs = []
    j = len(b)
    for i in reversed(range(len(a))):
        within = (1 << j) - 1
        above, here = ~rows[i] & within, ~rows[i + 1] & within
        if here.bit_count() > above.bit_count():
            j -= 1
            while b[j] != a[i]:
                j -= 1
            pairs.append((i, j))
    return pairs[::-1]


def latest(a: Sequence[str], b: Sequence[str]) -> list[Pair]:
    """Returns the matches of the longest common subsequence that lies latest in `a`."""
    return [(len(a) - 1 - i, len(b) - 1 - j) for i, j in reversed(earliest(a[::-1], b[::-1]))]


def _rows(a: Sequence[str], b: Sequence[str]) -> Iterator[int]:
    """Yields the row of the table for each beginning of `a`.

    A row is an integer with a 0 bit at each word of `b` that lengthens the subsequence.
    """
    places: defaultdict[str, int] = defaultdict(int)
    for j, word in enumerate(b):
        places[word] |= 1 << j
    row = ones = (1 << len(b)) - 1
    yield row
    for word in a:
        matched = row & places[word]
        row = ((row + matched) | (row - matched)) & ones
        yield row


def _lengths(a: Sequence[str], b: Sequence[str]) -> list[int]:
    """Returns the length of the longest subsequence that `a` shares with each beginning of `b`."""
    last = deque(_rows(a, b), maxlen=1)[0]
    return list(accumulate((bit == "0" for bit in reversed(f"{last:0{len(b)}b}")), initial=0))
