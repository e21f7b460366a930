"""The line around a value, cut into the pieces that each output marks in its own way."""

from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import category, combining

from ..gate.evidence import Sample
from ..model import Place, Range
from ..text.printing import around

_LONGEST_LETTER = 8
_VIRAMA = 9
"""The combining class of the signs that join two Indic consonants into one letter."""


class Piece(NamedTuple):
    text: str
    is_marked: bool = False


class Example(NamedTuple):
    """One fault, to be shown in its document."""

    place: Place
    marked: Sequence[Range]
    """The characters to look at."""
    sample: Sample | None
    """None if the report does not hold the document."""
    remark: str = ""

    @property
    def where(self) -> str:
        origin = f"{self.sample.origin}, " if self.sample and self.sample.origin else ""
        return f"{origin}{self.place.document} {self.place.start}-{self.place.end}"

    def pieces(self, context: int = 40, ellipsis: str = "…") -> list[Piece]:
        """With `context` characters on each side, and of a long value at most three times as many."""
        if self.sample is None:
            return []
        text, start = self.sample.text, self.place.start
        low, high = around(text, start, min(self.place.end, start + 3 * context), context)
        low, high = _whole_letters(text, low, high)
        pieces = [Piece(ellipsis)] if low and text[low - 1] != "\n" else []
        for first, last in self.marked:
            first, last = _whole_letters(text, first, last)
            if first < high:
                first, last = max(first, low), min(last, high)
                pieces += [Piece(text[low:first]), Piece(text[first:last], is_marked=True)]
                low = last
        pieces.append(Piece(text[low:high]))
        if text[high : high + 1] not in ("", "\n"):
            pieces.append(Piece(ellipsis))
        return [piece for piece in pieces if piece.text]

    def bracketed(self) -> str:
        """The line as plain text: `PESEL: ⟦85031412347⟧`."""
        return "".join(f"⟦{text}⟧" if is_marked else text for text, is_marked in self.pieces())


def _whole_letters(text: str, start: int, end: int) -> Range:
    """Widens a range so that it parts no letter from its accent or vowel sign."""
    low, high = start, end
    while start - low < _LONGEST_LETTER and _is_inside_a_letter(text, low):
        low -= 1
    while high - end < _LONGEST_LETTER and _is_inside_a_letter(text, high):
        high += 1
    return low, high


def _is_inside_a_letter(text: str, at: int) -> bool:
    if not 0 < at < len(text):
        return False
    return category(text[at]).startswith("M") or (combining(text[at - 1]) == _VIRAMA and text[at].isalpha())
