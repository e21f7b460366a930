"""Lines up the words of a text with those of its redacted form."""

import re
from bisect import bisect_right
from enum import Enum, auto

from ..model import Range
from .blobs import blobs
from .subsequence import Pair, earliest, latest
from .words import Words

TAG = re.compile(r"[<\[{](?![A-Z_ -]*XX)[A-Z][A-Z_ -]*(?P<counter>(?<=[_ -])(?:0\d+|\d\d?))?[>\]}]")

_SHORT_COUNTER = 3
"""So few digits are in a text by chance."""


class Kind(Enum):
    PLAIN = auto()
    TAG = auto()
    BLOB = auto()


class Alignment:
    """Which words of the reply are which of the text. Throughout, i counts the text's and j the reply's."""

    def __init__(self, text: str, reply: str) -> None:
        self.text = Words(text)
        self.reply = Words(_without_counters(self.text, reply))
        self._set_placeholders_aside()
        keys = self.reply.keys
        if not TAG.search(text):  # then the word in <EMAIL> is not the "email" before it
            keys = ["" if kind is Kind.TAG else key for key, kind in zip(keys, self.kinds, strict=True)]
        early, late = earliest(self.text.keys, keys), latest(self.text.keys, keys)
        self.pairs = early
        certain = self._unchanged(early) & self._unchanged(late)
        self.new = [j for j in range(len(keys)) if j not in certain]
        """The words of the reply that the text may not account for."""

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
        """The words of the text that word j of the reply can have come from, the last excluded."""
        return bisect_right(self.high, j), bisect_right(self.low, j)

    def _unchanged(self, pairs: list[Pair]) -> set[int]:
        """A "Da" that lines up with "da" may as well be what is left of "D'Angelo Luca"."""
        return {j for i, j in pairs if self.text.spelling(i) == self.reply.spelling(j)}

    def _set_placeholders_aside(self) -> None:
        raw = self.reply.raw
        plain, kinds = list(raw), [Kind.PLAIN] * len(raw)
        for start, end, clinging in blobs(raw):
            kinds[start:end], plain[start:end] = [Kind.BLOB] * (end - start), " " * (end - start)
            for offset in clinging:
                plain[offset] = raw[offset]
        for start, end in (match.span() for match in TAG.finditer(raw)):
            kinds[start:end], plain[start:end] = [Kind.TAG] * (end - start), " " * (end - start)
        self.kinds = [kinds[offsets[0]] for offsets in self.reply.offsets]
        self.plain = "".join(plain)
        """The reply with spaces in place of its tags and blobs."""


def _without_counters(text: Words, reply: str) -> str:
    """The 2 of <PERSON_2> is nobody's house number, but the 0347 of <CARD_0347> may be the card's."""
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
