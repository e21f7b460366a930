"""A reference is a probe with holes. It pins how many of the texts that fill them the detector masks."""

import string
import zlib
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from ...model import Prediction, Range
from ..asking import telling
from ..holes import DIGIT, HOLES, filled
from ..sheets import BETWEEN, LONGEST_CALL
from .filling import Filler

_SAMPLE = 16
_CHECK_VALUES = 251
_MOST_ADDED = 6

Ask = Callable[[str], Sequence[Prediction]]


class Reference(NamedTuple):
    text: str
    masked: tuple[Range, ...]
    values: tuple[Range, ...]
    """The stretches that a pattern matches, and fills."""
    origin: str
    outline: str
    """The pattern that it was made from, with holes."""
    is_entry: bool = False
    """It is an entry in its plainest form, so the detector is asked about every text. Else a sample does."""
    masked_texts: int = 0
    is_ascii: bool = False
    """Only ASCII letters and digits filled its holes."""


class Count(NamedTuple):
    """What a run found for one reference."""

    masked_texts: int
    words: frozenset[str]
    """What filled the holes of the masked texts, in lower case. They are never printed or stored."""

    @property
    def is_ascii(self) -> bool:
        return all(word.isascii() and word.isalnum() for word in self.words)


class Check(NamedTuple):
    """Notices that a loaded word has made way for another of the same shape, which no count shows.

    It is less than one byte for all words together, so none of them can be worked out from it.
    """

    words: int
    digit: int

    @classmethod
    def of(cls, words: Collection[str]) -> "Check":
        return cls(len(words), sum(map(_number_of, words)) % _CHECK_VALUES)

    def fits(self, words: Collection[str], maybe_new: Collection[str]) -> bool:
        """Tells whether the checked words can still be among `words`, of which only `maybe_new` can be new.

        With many new words nearly any digit can be had, so then it always says yes.
        """
        added = len(words) - self.words
        if not 0 <= added <= min(_MOST_ADDED, len(maybe_new)):
            return True
        sums = [{0}, *(set[int]() for _ in range(added))]  # what 0, 1, 2, ... of the new words can add up to
        for number in map(_number_of, maybe_new):
            for size in range(added, 0, -1):
                sums[size] |= {(total + number) % _CHECK_VALUES for total in sums[size - 1]}
        return (self.of(words).digit - self.digit) % _CHECK_VALUES in sums[added]


def _number_of(word: str) -> int:
    return int.from_bytes(word.encode(errors="surrogatepass")) % _CHECK_VALUES


def count(reference: Reference, filler: Filler, ask: Ask) -> Count:
    """Fills a reference in every way, and counts the texts in which its pins are masked.

    A text outside the sample counts because a live pattern matches it. The sample is the first texts in an
    order that no list has, so adding a word to a list never lowers a count.
    """
    texts = filler.texts(reference.text, reference.values)
    texts.sort(key=lambda text: zlib.crc32(text.encode(errors="surrogatepass")))
    if len(reference.values) > 1:  # other references count the words, and this one tests the code
        return Count(int(any(_is_masked(reference, text, ask) for text in texts)), frozenset())
    sample, rest = texts[:_SAMPLE], texts[_SAMPLE:]
    masked = [text for text in sample if _is_masked(reference, text, ask)]
    if reference.is_entry:
        masked += _masked_among(reference, rest, ask)
    elif masked:
        masked += rest
    holes = [at for at, one in enumerate(reference.text) if one in HOLES]
    words = ["".join([text[at] for at in holes]).lower() for text in masked]
    return Count(len(masked), frozenset(words))


def masks_any_word(reference: Reference, ask: Ask) -> bool:
    r"""Tells whether the detector masks the text whatever fills its holes.

    That is so after `EMP-\d+` has been widened to `[A-Z]{3}-\d+`, from which the word can no longer be had.
    """
    holes = [one for one in reference.text if one in HOLES]
    for turn in range(len(string.ascii_lowercase)):
        characters = ""
        for at, hole in enumerate(holes):
            alphabet = string.digits if hole == DIGIT else string.ascii_lowercase
            characters += alphabet[(turn + 7 * at) % len(alphabet)]
        if not _is_masked(reference, filled(reference.text, characters), ask):
            return False
    return True


def _is_masked(reference: Reference, text: str, ask: Ask) -> bool:
    return telling(text, reference.masked) <= telling(text, ask(text))


def _masked_among(reference: Reference, texts: Sequence[str], ask: Ask) -> Collection[str]:
    """Asks about many texts in one call, and alone about each that was not masked there."""
    step = len(reference.text) + len(BETWEEN)
    size = max(LONGEST_CALL // step, 1)
    masked = []
    for first in range(0, len(texts), size):
        some = texts[first : first + size]
        sheet = BETWEEN.join(some)
        # A refusal of the whole sheet says nothing of any one text.
        hidden = telling(sheet, [one for one in ask(sheet) if one.end - one.start < step])
        for number, text in enumerate(some):
            pinned = {number * step + at for at in telling(text, reference.masked)}
            if pinned <= hidden or _is_masked(reference, text, ask):
                masked.append(text)
    return masked
