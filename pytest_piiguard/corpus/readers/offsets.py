"""Puts a document's marks on their values, in code points."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from ...model import composed
from ...text.characters import ACCENTS
from ...text.offsets import code_points_at, widths_in
from .files import BOM
from .records import Mark
from .values import BadRow

UTF16 = "utf-16"

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_UNCHECKED = "before a span whose text the file does not give, so that the offsets cannot be checked"
_DISPUTED = {
    _ASTRAL: f"with an emoji {_UNCHECKED}; they were read as code points: "
    'set offsets = "code-points" or "utf-16"',
    re.compile("\r\n"): f"with CRLF {_UNCHECKED}; it was read as two characters: if saving the file put it "
    'there, save it with LF, and if not, set offsets = "code-points"',
}
_ACCENTED = re.compile(f".[{ACCENTS}]+")
_CRLF_AS_ONE = "CRLF as one character"
_LF_AS_TWO = "a line end as two characters"


class _Counting(NamedTuple):
    """One way in which a tool may have counted offsets."""

    utf16: bool = False
    line_ends: str = ""
    composed: bool = False
    bom: bool = False


def place(
    text: str, marks: Sequence[Mark], unit: str | None, had_bom: bool = False
) -> tuple[Sequence[Mark], str]:
    """The marks in code points, and what the file counted if that had to be found out.

    Only the spans' own text can prove another way of counting, and it must fit all spans of a document.
    """
    stated = _converted(text, marks, _Counting(utf16=unit == UTF16))
    if _fit(text, stated):
        return stated, ""
    if any(mark.value is not None for mark in marks):
        for same, counting in product((str.__eq__, _same_but_for_spelling), _countings(text, unit, had_bom)):
            if _fit(text, found := _converted(text, marks, counting), same):
                return found, _described(counting, unit)
    index = next(index for index, one in enumerate(stated) if not _fit(text, [one], _same_but_for_spelling))
    raise BadRow(_cause(text, marks[index], stated[index], unit), marks[index].line)


def _countings(text: str, unit: str | None, had_bom: bool) -> Iterator[_Counting]:
    """Those that would differ on this text, the likeliest first."""
    units = [unit == UTF16] if unit or not _ASTRAL.search(text) else [False, True]
    accents = [False, True] if _ACCENTED.search(text) else [False]
    for is_composed, line_ends, utf16 in product(accents, ("", _CRLF_AS_ONE, _LF_AS_TWO), units):
        yield _Counting(utf16, line_ends, is_composed)
        if had_bom:
            yield _Counting(utf16, line_ends, is_composed, bom=True)


def _described(counting: _Counting, stated_unit: str | None) -> str:
    units = "UTF-16 units" if counting.utf16 and not stated_unit else ""
    accents = "a letter and its accent as one character" if counting.composed else ""
    bom = "the byte order mark" if counting.bom else ""
    return " and ".join(part for part in (units, counting.line_ends, accents, bom) if part)


def disputes(text: str, marks: Sequence[Mark]) -> list[str]:
    """Why tools would count these offsets differently, with no value to show which way is meant."""
    reach = max((mark.end for mark in marks if mark.value is None), default=0)
    return [note for pattern, note in _DISPUTED.items() if pattern.search(text, 0, reach)]


def drift(text: str, marks: Sequence[Mark]) -> str:
    """A note on the only sign of drift where the file does not give a span's text, though no proof of it."""
    unchecked = [mark for mark in marks if mark.value is None]
    if not any(_is_askew(text, mark) for mark in unchecked):
        return ""
    note = "with a span that starts or ends within a word or on a space; check the offsets"
    if _ACCENTED.search(text, 0, max(mark.end for mark in unchecked)):
        note += ", which shift if the accents were decomposed after labelling: save the file as NFC"
    return note


def _is_askew(text: str, mark: Mark) -> bool:
    edges = (text[max(at - 1, 0) : at + 1] for at in mark.range)
    is_padded = text[mark.start].isspace() or text[mark.end - 1].isspace()
    return is_padded or any(len(pair) == 2 and _is_one_word(pair) for pair in edges)


def _is_one_word(pair: str) -> bool:
    if pair.isalpha():  # Chinese has no spaces, and no letter case
        return pair[1].islower() and pair[0].lower() != pair[0].upper()
    return pair.isdigit() or unicodedata.category(pair[1]) == "Mn"


def _converted(text: str, marks: Sequence[Mark], counting: _Counting) -> Sequence[Mark]:
    if counting == _Counting():
        return marks
    if counting.bom:  # a value that takes the mark in starts with the text
        marks = [mark._replace(start=max(mark.start - 1, 0), end=mark.end - 1) for mark in marks]
    widths = widths_in(text, "utf-16" if counting.utf16 else "code-points")
    if counting.line_ends:
        pattern, width = ("\r\n", 0) if counting.line_ends == _CRLF_AS_ONE else ("(?<!\r)\n", 2)
        for match in re.finditer(pattern, text):
            widths[match.start()] = width
    if counting.composed:
        for match in _ACCENTED.finditer(text):
            for index in range(match.start(), match.end() - len(composed(match[0]))):
                widths[index] = 0
    if all(width == 1 for width in widths):
        return marks
    indexes = code_points_at(widths)
    return [mark._replace(start=indexes.get(mark.start, -1), end=indexes.get(mark.end, -1)) for mark in marks]


def _fit(text: str, marks: Sequence[Mark], same: Callable[[str, str], bool] = str.__eq__) -> bool:
    return all(
        0 <= mark.start < mark.end <= len(text)
        and (mark.value is None or same(text[mark.start : mark.end], mark.value))
        for mark in marks
    )


def _same_but_for_spelling(there: str, value: str) -> bool:
    """Tools trim a span's text, and Label Studio writes a line break in it as backslash and n."""
    there, value = composed(there), composed(value).removeprefix(BOM)
    return there.split() in (value.split(), value.replace("\\n", "\n").split())


def _cause(text: str, given: Mark, placed: Mark, unit: str | None) -> str:
    span = f"the span {given.start}-{given.end}"
    if 0 <= placed.start < placed.end <= len(text):
        return f"{span} is not on the text that the file gives for it; offsets start at 0, end exclusive"
    if unit == UTF16:
        return f"{span} is empty, outside the text, or ends within a character in UTF-16"
    cause = f"{span} is empty or outside the text ({len(text)} code points)"
    if not unit and given.value is None and _fit(text, _converted(text, [given], _Counting(utf16=True))):
        return f'{cause}; if the file counts UTF-16 units, set offsets = "utf-16"'
    return cause
