"""Replaces loaded characters by others, so that the search for probes never has the real ones."""

from collections.abc import Iterator
from dataclasses import replace

from ..holes import hole_for, needs_hole
from ..tree import Chars, Choice, Look, Node, Repeat, Series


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
        return "".join([self._stand_in(one) if needs_hole(one) else one for one in text])

    def for_pattern(self, root: Series) -> Series:
        """Copies a pattern. The copy draws stand-ins, and matches them as it would the real characters."""
        return Series([self._for_part(part) for part in root.parts], root.number)

    def real(self, text: str) -> str:
        """Puts the real characters back. Only the detector may get the result."""
        return text.translate(self._real) if self._real else text

    def with_holes(self, text: str) -> str:
        return text.translate(self._holes) if self._holes else text

    def are_in(self, text: str) -> bool:
        return self.real(text) != text

    def _for_part(self, node: Node) -> Node:
        if isinstance(node, Chars):
            return self._for_chars(node)
        if isinstance(node, Series):
            return self.for_pattern(node)
        if isinstance(node, Choice):
            return Choice([self.for_pattern(one) for one in node.alternatives])
        if isinstance(node, Repeat):
            return replace(node, body=self._for_part(node.body))
        return replace(node, body=self.for_pattern(node.body)) if isinstance(node, Look) else node

    def _for_chars(self, chars: Chars) -> Chars:
        def replaced(members: str) -> str:
            return "".join([self._stand_in(one) if one in chars.spelt else one for one in members])

        return replace(
            chars,
            is_written=lambda character: chars.is_written(self.real(character)),
            members=replaced(chars.members),
            usual=replaced(chars.usual),
            known={},
        )

    def _stand_in(self, character: str) -> str:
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
