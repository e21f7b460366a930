"""Turns offsets that another program counted in its own unit into code points, as Python counts."""

from collections.abc import Iterable
from itertools import accumulate
from typing import Literal

Unit = Literal["code-points", "utf-16", "utf-8"]


def widths_in(text: str, unit: Unit) -> list[int]:
    """How many units each character takes: `widths_in("a😀", "utf-16")` is `[1, 2]`."""
    if unit == "utf-16":
        return [2 if character > "\uffff" else 1 for character in text]
    if unit == "utf-8":
        return [len(character.encode(errors="surrogatepass")) for character in text]
    return [1] * len(text)


def code_points_at(widths: Iterable[int]) -> dict[int, int]:
    """From offsets in units, between characters only: `code_points_at([2, 1])` is `{0: 0, 2: 1, 3: 2}`."""
    code_points: dict[int, int] = {}
    for index, offset in enumerate(accumulate(widths, initial=0)):
        code_points.setdefault(offset, index)
    return code_points
