"""Splits a loaded pattern into its entries, and hides the characters that they spell out.

`entries_of` does the splitting. There are two ways to hide: `outline_of` writes an entry with holes, which
may be stored, and `StandIns` exchanges its characters, so that the search never has the real ones.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from ..holes import HOLES, LETTER, SEPARATORS, hole_for, needs_hole
from ..tree import Alternation, Anchor, Chars, Look, Node, Repeat, Series, descendants

_ANY_HOLE = "".join(HOLES)
_SPELT = rf"(?:[{_ANY_HOLE}]|\[[^\]]*[{_ANY_HOLE}][^\]]*\])"
_WORDS = re.compile(rf"{_SPELT}(?:\\?[ {re.escape(SEPARATORS)}]|{_SPELT})*")


def spells(node: Node) -> bool:
    r"""Tells whether a part asks for particular characters, as `EMP` and `[oó]` do and `\d` does not."""
    return any(isinstance(one, Chars) and one.spelt for one in descendants(node))


def entries_of(root: Series) -> list[Series]:
    r"""Returns one pattern for each alternative of the longest list in a pattern.

    The entries of `\b(?:Ann|Bob)\w*` are `\bAnn\w*` and `\bBob\w*`. A pattern with no list is its only entry.
    """
    longest: list[Node] = []
    position = 0
    for number, part in enumerate(root.parts):
        if len(ways := _ways_of(part)) > max(len(longest), 1):
            longest, position = ways, number
    before, after = root.parts[:position], root.parts[position + 1 :]
    return [Series([*before, one, *after], root.number) for one in longest] or [root]


def outlined_entries(root: Series) -> list[tuple[str, Series]]:
    """Returns each entry of a pattern with its outline."""
    return [(outline_of(entry), entry) for entry in entries_of(root)]


def _ways_of(node: Node) -> list[Node]:
    """Returns the alternatives that a part lists. An optional word counts as a list of nothing and itself."""
    if isinstance(node, Series):
        return list(entries_of(node))
    if isinstance(node, Alternation) and spells(node):
        return [entry for one in node.alternatives for entry in entries_of(one)]
    if isinstance(node, Repeat) and (node.least, node.most) == (0, 1) and spells(node):
        return [Series([]), *_ways_of(node.body)]
    return [node]


def with_classes_spelt(root: Series) -> Series:
    """Copies an entry, as if each class that stands for a fixed number of characters listed its members."""

    def copied(node: Node) -> Node:
        if isinstance(node, Chars):
            return replace(node, spelt=node.spelt + "".join(filter(str.isalnum, node.members)))
        if isinstance(node, Alternation):
            return Alternation([with_classes_spelt(one) for one in node.alternatives])
        if isinstance(node, Repeat) and node.least == node.most:
            return replace(node, body=copied(node.body))
        return with_classes_spelt(node) if isinstance(node, Series) else node

    return Series([copied(part) for part in root.parts], root.number)


def outline_of(node: Node) -> str:
    r"""Writes a pattern with holes for the characters that it spells out, as in `\bⒶⒶⒶ\-\d{5,6}`.

    What a negative lookaround spells out is left out whole, so that its length plays no part.
    """
    return _rendered(node, lambda chars: chars.outline, hides=True)


def source_of(node: Node) -> str:
    """Writes a tree as a pattern again, with its real characters."""
    return _rendered(node, lambda chars: chars.source, hides=False)


def without_lengths(outline: str) -> str:
    """Makes one hole of each run of words, so that all entries of a plain list have the same outline."""
    return _WORDS.sub(LETTER, outline)


def _rendered(node: Node, write: Callable[[Chars], str], hides: bool) -> str:
    """Writes a tree as a pattern, with `write` for each character. `hides` makes it fit for an outline."""
    if isinstance(node, Chars):
        return write(node)
    if isinstance(node, Anchor):
        return node.source
    if isinstance(node, Series):
        inside = "".join([_rendered(part, write, hides) for part in node.parts])
        return inside if node.number is None else f"({inside})"
    if isinstance(node, Alternation):
        alternatives = [_rendered(one, write, hides) for one in node.alternatives]
        # Those that were joined from a set come in another order in each run.
        return f"(?:{'|'.join(sorted(set(alternatives)) if hides else alternatives)})"
    if isinstance(node, Repeat):
        body = _rendered(node.body, write, hides)
        return (body if isinstance(node.body, Chars) else f"(?:{body})") + _quantifier(node)
    if isinstance(node, Look):
        body = "…" if hides and node.negated and spells(node.body) else _rendered(node.body, write, hides)
        return f"(?{'' if node.ahead else '<'}{'!' if node.negated else '='}{body})"
    return f"\\{node.number}"


def _quantifier(repeat: Repeat) -> str:
    least, most = repeat.least, repeat.most
    counts = f"{{{least}}}" if least == most else f"{{{least},{'' if most is None else most}}}"
    return {"{0,1}": "?", "{0,}": "*", "{1,}": "+"}.get(counts, counts) + ("?" if repeat.lazy else "")


class StandIns:
    """Gives each character a stand-in of its own sort, from scripts that no probe uses otherwise.

    A letter with two cases gets a letter with two cases, so the search can change case as it does elsewhere.
    """

    def __init__(self) -> None:
        self._stand_ins: dict[str, str] = {}
        self._real: dict[int, str] = {}
        self._holes: dict[int, str] = {}
        self._cased = (one for one in _characters(0x10401, 0x1E944) if _has_two_cases(one) and one.islower())
        self._digits = filter(str.isdecimal, _characters(0x104A1, 0x1FBFA))
        self._letters = _characters(0x20100, 0x2A600)
        self._others = _characters(0xF0100, 0xFFF00)

    def for_text(self, text: str) -> str:
        """Returns a text with a stand-in for each character but white space and separators."""
        return "".join([self._stand_in(one) if needs_hole(one) else one for one in text])

    def for_pattern(self, root: Series) -> Series:
        """Copies a pattern. The copy draws stand-ins, and matches them as it would the real characters."""
        return Series([self._for_part(part) for part in root.parts], root.number)

    def real(self, text: str) -> str:
        """Puts the real characters back. Only the detector may get the result."""
        return text.translate(self._real) if self._real else text

    def with_holes(self, text: str) -> str:
        """Returns a text with a hole for each stand-in, which makes it fit to be stored."""
        return text.translate(self._holes) if self._holes else text

    def are_in(self, text: str) -> bool:
        """Tells whether a text has any stand-in."""
        return self.real(text) != text

    def _for_part(self, node: Node) -> Node:
        if isinstance(node, Chars):
            return self._for_chars(node)
        if isinstance(node, Series):
            return self.for_pattern(node)
        if isinstance(node, Alternation):
            return Alternation([self.for_pattern(one) for one in node.alternatives])
        if isinstance(node, Repeat):
            return replace(node, body=self._for_part(node.body))
        return replace(node, body=self.for_pattern(node.body)) if isinstance(node, Look) else node

    def _for_chars(self, chars: Chars) -> Chars:
        def replaced(members: str) -> str:
            return "".join([self._stand_in(one) if one in chars.spelt else one for one in members])

        return replace(
            chars,
            contains=lambda character: chars.contains(self.real(character)),
            members=replaced(chars.members),
            usual=replaced(chars.usual),
            known={},
        )

    def _stand_in(self, character: str) -> str:
        """Returns a character's stand-in, and gives it the next free one of its sort if it has none yet."""
        if character not in self._stand_ins:
            if _has_two_cases(character) and (small := next(self._cased, "")):
                self._pair(character.lower(), small)
                self._pair(character.upper(), small.upper())
            elif character.isdecimal():
                self._pair(character, next(self._digits))
            else:
                self._pair(character, next(self._letters if character.isalpha() else self._others))
        return self._stand_ins[character]

    def _pair(self, character: str, stand_in: str) -> None:
        self._stand_ins[character] = stand_in
        self._real[ord(stand_in)], self._holes[ord(stand_in)] = character, hole_for(character)


def _characters(first: int, stop: int) -> Iterator[str]:
    return map(chr, range(first, stop))


def _has_two_cases(character: str) -> bool:
    other = character.swapcase()
    return character.isalpha() and len(other) == 1 and other != character and other.swapcase() == character
