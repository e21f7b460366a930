"""Fills the holes of references with the detector's own words, and counts the texts that it masks.

A `Reference` is a probe with holes. In each run a `Filler` fills them with what the detector's patterns spell
out at those places, and `count` asks the detector about the texts that result. A count cannot show that one
word has made way for another, so a `WordCheck` is kept over the words as well.
"""

import string
import zlib
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple, Self

from ...model import Prediction, Range
from ..asking import BETWEEN, LONGEST_CALL, letters_in
from ..holes import CAPITAL, DIGIT, HOLES, LETTER, filled, has_holes, hole_for, needs_hole, with_holes
from ..tree import Alternation, Backreference, Chars, Look, Node, Repeat, Series
from .entries import spells

_SAMPLE = 16
_CHECK_VALUES = 251
_MOST_ADDED = 6

Ask = Callable[[str], Sequence[Prediction]]

_MOST_COMBINATIONS = 256
_MOST_REPEATED = 8

_Ends = dict[int, set[str]]
"""This maps each offset up to which a part can match to the characters that it gives the holes on its way."""


class Reference(NamedTuple):
    """Holds a probe with holes, and pins how many of the texts that fill them the detector masks."""

    text: str
    masked: tuple[Range, ...]
    """A text counts only if the letters and digits of these stretches are masked."""
    values: tuple[Range, ...]
    """A pattern matches these stretches, and fills their holes."""
    origin: str
    outline: str
    """This is the pattern that it was made from, with holes."""
    is_entry: bool = False
    """This tells whether it is an entry in its plainest form.

    If so, the detector is asked about every text that fills it. Otherwise a sample is enough.
    """
    masked_texts: int = 0
    """This many texts were masked, and no later run may count fewer."""
    is_ascii: bool = False
    """This tells whether only ASCII letters and digits filled its holes."""


class Count(NamedTuple):
    """Holds what a run found for one reference."""

    masked_texts: int
    words: frozenset[str]
    """These words filled the holes of the masked texts, in lower case. They are never printed or stored."""

    @property
    def is_ascii(self) -> bool:
        """Tells whether all the words have only ASCII letters and digits."""
        return all(word.isascii() and word.isalnum() for word in self.words)


class WordCheck(NamedTuple):
    """Notices that a loaded word has made way for another of the same shape, which no count shows.

    It is less than one byte for all words together, so none of them can be worked out from it.
    """

    words: int
    """The digit was worked out from this many words."""
    digit: int

    @classmethod
    def of(cls, words: Collection[str]) -> "WordCheck":
        """Returns the check over some words, whatever their order."""
        return cls(len(words), sum(map(_number_of, words)) % _CHECK_VALUES)

    @classmethod
    def merged(cls, ours: Self | None, theirs: Self | None, base: Self | None) -> Self | None:
        """Returns the check over a list that has the changes of two branches, which both began at `base`."""
        left, right, old = (one or cls(0, 0) for one in (ours, theirs, base))
        words = left.words + right.words - old.words
        return cls(words, (left.digit + right.digit - old.digit) % _CHECK_VALUES) if words > 0 else None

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


class Filler:
    """Fills the holes of a text with what the detector's patterns spell out now.

    It takes every entry of those patterns, with its outline and its context words. It does not matter where a
    word comes from now, so a rule may move between files, and into source code. `strings` fill what no
    pattern does, as when a list is now looked up with no regular expression.
    """

    def __init__(
        self, entries: Iterable[tuple[str, Series, Sequence[str]]], strings: Iterable[str] = ()
    ) -> None:
        self.combinations: set[str] = set()
        """These fillings, in lower case, are from entries that have so many that some may be left out."""
        self._strings = strings
        self._alike: dict[str, list[tuple[Series, Sequence[str]]]] = {}
        self._known: dict[str, dict[str, set[str]]] = {}
        for outline, entry, context in entries:
            self._alike.setdefault(outline, []).append((entry, context))

    def texts(self, text: str, values: Sequence[Range]) -> list[str]:
        """Returns every way to fill a text. One entry must match each of `values`.

        Any other hole belongs to a context word. With more than two values, the ways of each take turns.
        """
        options = [self._ways_to_fill(text[start:end]) for start, end in values]
        if not all(options):
            return []
        rows: Iterable[Sequence[str]] = product(*map(sorted, options))
        if len(options) > 2:
            rows = zip(*map(sorted, options), strict=False)
        texts: set[str] = set()
        for row in islice(rows, None if len(options) == 1 else _MOST_COMBINATIONS):
            whole, context = text, set()
            for (start, end), characters, ways in zip(values, row, options, strict=True):
                whole = whole[:start] + filled(text[start:end], characters) + whole[end:]
                context |= ways[characters]
            texts.update(_with_context(whole, sorted(context)) if has_holes(whole) else [whole])
        return sorted(texts)

    def _ways_to_fill(self, value: str) -> dict[str, set[str]]:
        """Returns the characters that can fill a value's holes, each with its pattern's context words."""
        value = value.replace(CAPITAL, LETTER)
        if value not in self._known:
            ways = self._known[value] = {}
            for entries in self._alike.values():
                for entry, context in entries:
                    found = _match(entry, value, 0).get(len(value))
                    if not found:  # then no other entry with this outline fits
                        break
                    for characters in found:
                        ways.setdefault(characters, set()).update(context)
                    if len(found) >= _MOST_REPEATED:
                        self.combinations.update(map(str.lower, found))
            if not ways:
                ways.update({characters: set() for characters in self._by_shape.get(value, ())})
        return self._known[value]

    @cached_property
    def _by_shape(self) -> dict[str, list[str]]:
        """Maps each text with holes to the characters of the plain strings that fit it."""
        by_shape: dict[str, list[str]] = {}
        for text in self._strings:
            by_shape.setdefault(with_holes(text).lower(), []).append("".join(filter(needs_hole, text)))
        return by_shape


def count(reference: Reference, filler: Filler, ask: Ask) -> Count:
    """Counts the fillings of a reference in which its pins are masked.

    For an entry, the detector is asked about all of them. Otherwise it is asked about a sample, and if it
    masks any of those, the rest count because a live pattern matches them. The sample is the first texts in
    an order that no list has, so it hardly changes when a word is added. A reference with several values
    counts as 0 or 1.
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
    """Tells whether the detector masks all that a reference pins, in one text that fills it."""
    return letters_in(text, reference.masked) <= letters_in(text, ask(text))


def _masked_among(reference: Reference, texts: Sequence[str], ask: Ask) -> Collection[str]:
    """Returns those of some texts that are masked.

    It asks about many texts in one call, and alone about each that was not masked there.
    """
    step = len(reference.text) + len(BETWEEN)
    size = max(LONGEST_CALL // step, 1)
    masked = []
    for first in range(0, len(texts), size):
        some = texts[first : first + size]
        batch = BETWEEN.join(some)
        # A refusal of the whole batch says nothing of any one text.
        hidden = letters_in(batch, [one for one in ask(batch) if one.end - one.start < step])
        for number, text in enumerate(some):
            pinned = {number * step + at for at in letters_in(text, reference.masked)}
            if pinned <= hidden or _is_masked(reference, text, ask):
                masked.append(text)
    return masked


def _with_context(text: str, words: Sequence[str]) -> list[str]:
    """Fills the remaining holes with each word that fits them. Two patterns may each need their own."""
    texts = []
    for word in words:
        holes = with_holes(word)
        if has_holes(holes) and (whole := text.replace(holes + " ", word + " ")) != text:
            texts += _with_context(whole, words) if has_holes(whole) else [whole]
    return texts


def _match(node: Node, text: str, at: int) -> _Ends:
    """Matches a part against a text with holes, from an offset, and returns each way in which it can end.

    It matches loosely, without regard to case or boundaries, since the detector has the last word.
    """
    if isinstance(node, Chars):
        character = text[at : at + 1]
        if character in HOLES:
            fitting = {one.lower(): one for one in node.spelt if hole_for(one).lower() == character}
            return {at + 1: set(fitting.values())} if fitting else {}
        is_taken = character and (node.accepts(character) or node.accepts(character.swapcase()[0]))
        return {at + 1: {""}} if is_taken else {}
    ends: _Ends = {}
    if isinstance(node, Series):
        ends = {at: {""}}
        for part in node.parts:
            if not (ends := _followed_by(ends, part, text)):
                break
    elif isinstance(node, Alternation):
        for alternative in node.alternatives:
            _add(ends, _match(alternative, text, at))
    elif isinstance(node, Repeat):
        reached, count = {at: {""}}, 0
        while reached and count <= (node.least + len(text) if node.most is None else node.most):
            if count >= node.least:
                _add(ends, reached)
            reached, count = _followed_by(reached, node.body, text), count + 1
            if count > 1:  # one round gives every word, and more would give their combinations without end
                reached = {end: set(sorted(ways)[:_MOST_REPEATED]) for end, ways in reached.items()}
    elif isinstance(node, Backreference):
        ends = {end: {""} for end in range(at, len(text) + 1) if not has_holes(text[at:end])}
    elif isinstance(node, Look) and spells(node):  # the value takes in what such a lookaround asks for
        ends = _match(node.body, text, at)
    else:
        ends = {at: {""}}
    return ends


def _followed_by(ends: _Ends, node: Node, text: str) -> _Ends:
    """Returns the ways in which a match can end when one more part follows it."""
    further: _Ends = {}
    for at, firsts in ends.items():
        _add(further, {end: _combined(firsts, seconds) for end, seconds in _match(node, text, at).items()})
    return further


def _add(ends: _Ends, more: _Ends) -> None:
    for end, ways in more.items():
        ends.setdefault(end, set()).update(ways)


def _combined(firsts: set[str], seconds: set[str]) -> set[str]:
    """Returns every combination or, if those are too many, enough to use each first and each second once."""
    if len(firsts) * len(seconds) <= _MOST_COMBINATIONS:
        return {first + second for first in firsts for second in seconds}
    starts, rests = sorted(firsts), sorted(seconds)
    some = {first + second for first, second in islice(product(starts, rests), _MOST_COMBINATIONS)}
    return some | {first + rests[0] for first in starts} | {starts[0] + second for second in rests}
