"""Turns offsets that another program counted in its own unit into code points, as Python counts."""

import unicodedata
from collections.abc import Iterable
from itertools import accumulate
from typing import Literal

from .characters import is_mark

Unit = Literal["code-points", "utf-16", "utf-8"]

_JOINER = "\u200d"
_FLAG_LETTERS = frozenset(map(chr, range(0x1F1E6, 0x1F200)))


def widths_in(text: str, unit: Unit) -> list[int]:
    """How many units each character takes: `widths_in("a😀", "utf-16")` is `[1, 2]`."""
    if unit == "utf-16":
        return [2 if character > "\uffff" else 1 for character in text]
    if unit == "utf-8":
        return [len(character.encode(errors="surrogatepass")) for character in text]
    return [1] * len(text)


def grapheme_widths(text: str) -> list[int]:
    r"""The same for what a reader sees as one character: `grapheme_widths("e\u0301a")` is `[0, 1, 1]`.

    It knows marks, emoji, flags and CRLF, but not the rules for Hangul letters and Indic conjuncts.
    """
    widths = [1] * len(text)
    for index in range(1, len(text)):
        before, character = text[index - 1], text[index]
        is_flag = before in _FLAG_LETTERS and character in _FLAG_LETTERS
        if is_flag:
            joins = index == 1 or widths[index - 2] == 1  # they pair off
        elif before in "\r\n":
            joins = before + character == "\r\n"
        else:
            joins = _extends(character) or (before == _JOINER and unicodedata.category(character) == "So")
        if joins:
            widths[index - 1] = 0
    return widths


def _extends(character: str) -> bool:
    is_skin_tone = "\U0001f3fb" <= character <= "\U0001f3ff"
    is_flag_tag = "\U000e0020" <= character <= "\U000e007f"
    return is_mark(character) or character in (_JOINER, "\u200c") or is_skin_tone or is_flag_tag


def code_points_at(widths: Iterable[int]) -> dict[int, int]:
    """From offsets in units, between characters only: `code_points_at([2, 1])` is `{0: 0, 2: 1, 3: 2}`."""
    code_points: dict[int, int] = {}
    for index, offset in enumerate(accumulate(widths, initial=0)):
        code_points.setdefault(offset, index)
    return code_points
