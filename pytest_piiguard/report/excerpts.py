"""The line around a value."""

from collections.abc import Sequence

from ..model import Document, Range
from ..text.characters import shape_of
from ..text.printing import around, printable, width

_CONTEXT = 30
_LONGEST = 90


def excerpt(document: Document, place: Range, marked: Sequence[Range], remark: str) -> list[str]:
    """The line around a place, and a line of carets under what is marked."""
    start, end = place[0], min(place[1], place[0] + _LONGEST)
    text = document.text
    low, high = around(text, start, end, _CONTEXT)
    shown = "..." if low and text[low - 1] != "\n" else ""
    carets = " " * len(shown)
    for index, character in enumerate(shape_of(text[low:high]) if document.private else text[low:high], low):
        character = printable(character)
        shown += character
        carets += ("^" if any(first <= index < last for first, last in marked) else " ") * width(character)
    if text[high : high + 1] not in ("", "\n"):
        shown += "..."
    where = f"{document.shown_origin}, " if document.origin else ""
    return [shown, f"{carets.rstrip()} {remark}  [{where}{document.id} {place[0]}-{place[1]}]"]
