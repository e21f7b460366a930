"""Cuts the line around a fault into marked and unmarked pieces, which each output shows in its own way."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from ..gate.evidence import Copied, Sample
from ..model import Place, Range
from ..text.offsets import grapheme_widths
from ..text.printing import around

_LONGEST_LETTER = 8


class Piece(NamedTuple):
    """Holds a stretch of an excerpt, and says whether it is to be highlighted."""

    text: str
    is_marked: bool = False


class Example(NamedTuple):
    """Holds one fault, to be shown in its document."""

    place: Place
    marked: Sequence[Range]
    """These are the characters to look at."""
    sample: Sample | None
    """This is the document, or None if the report does not hold it."""
    remark: str = ""

    @property
    def where(self) -> str:
        origin = f"{self.sample.origin}, " if self.sample and self.sample.origin else ""
        return f"{origin}{self.place.document} {self.place.start}-{self.place.end}"

    def pieces(self, context: int = 40, ellipsis: str = "…") -> list[Piece]:
        """Returns the line in pieces, with `context` characters on each side of the value.

        A long value is cut short after three times as many. Without a document there are no pieces.
        """
        if self.sample is None:
            return []
        text = self.sample.text
        low, high = self._line(text, context)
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

    def came_out(self, context: int = 40, ellipsis: str = "…") -> str:
        """Returns the same line as it came out of a guard, or the other string that gives the value away.

        It is empty if the detector returns spans, or has changed nothing here.
        """
        if self.sample is None:
            return ""
        if (copy := copy_at(self.sample, self.marked)) and copy.text:
            return copy.text
        text, edits = self.sample.text, self.sample.edits
        low, high = self._line(text, context)
        near = edits[
            bisect_left(edits, low, key=attrgetter("end")) : bisect_right(
                edits, high, key=attrgetter("start")
            )
        ]
        if not near:
            return ""
        parts = [ellipsis] if low and text[low - 1] != "\n" and near[0].start >= low else []
        for edit in near:
            parts += [text[low : edit.start], edit.text]
            low = max(low, edit.end)
        goes_on = text[max(low, high) :][:1] not in ("", "\n")
        return "".join([*parts, text[low:high], ellipsis if goes_on else ""])

    def _line(self, text: str, context: int) -> Range:
        start = self.place.start
        return _whole_letters(text, *around(text, start, min(self.place.end, start + 3 * context), context))

    def bracketed(self) -> str:
        """Returns the line as plain text, as in `PESEL: ⟦85031412347⟧`."""
        return "".join(f"⟦{text}⟧" if is_marked else text for text, is_marked in self.pieces())


def copy_at(sample: Sample, visible: Sequence[Range]) -> Copied | None:
    """Returns the longest copy that shows some of these ranges, or None if they are simply still there."""
    copies = [
        one for one in sample.copies if any(one.start < end and start < one.end for start, end in visible)
    ]
    return max(copies, key=lambda one: one.end - one.start, default=None)


def _whole_letters(text: str, start: int, end: int) -> Range:
    """Widens a range so that it parts no letter from its accent or vowel sign."""
    first = max(start - _LONGEST_LETTER, 0)
    near = text[first : end + _LONGEST_LETTER].replace(
        "\r", " "
    )  # a line ends before its "\n", also after "\r"
    borders = [first, *(first + at for at, ends in enumerate(grapheme_widths(near), 1) if ends)]
    return max(at for at in borders if at <= start), min((at for at in borders if at >= end), default=end)
