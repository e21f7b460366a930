"""Fills the holes of a text with what the detector's patterns spell out at those places today."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice, product

from ...model import Range
from ..holes import CAPITAL, HOLES, LETTER, filled, has_holes, hole_for, needs_hole, with_holes
from ..tree import Backreference, Chars, Choice, Look, Node, Repeat, Series
from .entries import spells

_MOST_COMBINATIONS = 256
_MOST_REPEATED = 8

_Ends = dict[int, set[str]]
"""For each offset up to which a part can match, the characters that it can give to the holes on its way."""


class Filler:
    """Takes every entry of the detector's patterns, with its outline and its context words.

    It does not matter where a word comes from now, so a rule may move between files, and into source code.
    `strings` fill what no pattern does, as when a list is now looked up with no regular expression.
    """

    def __init__(
        self, entries: Iterable[tuple[str, Series, Sequence[str]]], strings: Iterable[str] = ()
    ) -> None:
        self.combinations: set[str] = set()
        """The fillings of entries that have so many that some are left out, in lower case."""
        self._strings = strings
        self._alike: dict[str, list[tuple[Series, Sequence[str]]]] = {}
        self._known: dict[str, dict[str, set[str]]] = {}
        for outline, entry, context in entries:
            self._alike.setdefault(outline, []).append((entry, context))

    def texts(self, text: str, values: Sequence[Range]) -> list[str]:
        """Gives every way to fill a text. One entry must match each of `values`.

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
        """Gives the characters that can fill a value's holes, each with the context words of its pattern."""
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
        by_shape: dict[str, list[str]] = {}
        for text in self._strings:
            by_shape.setdefault(with_holes(text).lower(), []).append("".join(filter(needs_hole, text)))
        return by_shape


def _with_context(text: str, words: Sequence[str]) -> list[str]:
    """Fills the remaining holes with each word that fits them. Two patterns may each need their own."""
    texts = []
    for word in words:
        holes = with_holes(word)
        if has_holes(holes) and (whole := text.replace(holes + " ", word + " ")) != text:
            texts += _with_context(whole, words) if has_holes(whole) else [whole]
    return texts


def _match(node: Node, text: str, at: int) -> _Ends:
    """Matches loosely, without regard to case or boundaries, since the detector has the last word."""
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
    elif isinstance(node, Choice):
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
    further: _Ends = {}
    for at, firsts in ends.items():
        _add(further, {end: _combined(firsts, seconds) for end, seconds in _match(node, text, at).items()})
    return further


def _add(ends: _Ends, more: _Ends) -> None:
    for end, ways in more.items():
        ends.setdefault(end, set()).update(ways)


def _combined(firsts: set[str], seconds: set[str]) -> set[str]:
    """Gives every combination, or where those are too many, enough to use each first and each second once."""
    if len(firsts) * len(seconds) <= _MOST_COMBINATIONS:
        return {first + second for first in firsts for second in seconds}
    starts, rests = sorted(firsts), sorted(seconds)
    some = {first + second for first, second in islice(product(starts, rests), _MOST_COMBINATIONS)}
    return some | {first + rests[0] for first in starts} | {starts[0] + second for second in rests}
