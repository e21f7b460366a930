"""Works with ranges of a text, which are pairs of offsets.

It also converts offsets that another program counted in its own unit to code points, which Python counts.
`widths_in` or `grapheme_widths` measures each character, and `code_points_at` makes a table of that.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from operator import itemgetter
from typing import Literal

from ..model import Range

OffsetUnit = Literal["code-points", "utf-16", "utf-8"]


def united(ranges: Iterable[Range]) -> list[Range]:
    """Sorts ranges, and joins those that overlap or touch.

    For example, `united([(4, 6), (0, 2), (1, 3)])` is `[(0, 3), (4, 6)]`.
    """
    result: list[Range] = []
    for start, end in sorted(ranges):
        if result:
            last_start, last_end = result[-1]
            if start <= last_end:
                result[-1] = (last_start, max(end, last_end))
                continue
        result.append((start, end))
    return result


def outside(whole: Range, holes: Iterable[Range]) -> Iterator[Range]:
    """Yields the parts of a range that lie outside some holes, which must be sorted.

    For example, `list(outside((0, 5), [(1, 2)]))` is `[(0, 1), (2, 5)]`.
    """
    start, end = whole
    for low, high in holes:
        if start < min(low, end):
            yield start, min(low, end)
        start = max(start, high)
    if start < end:
        yield start, end


def written_over(text: str, changes: Iterable[tuple[int, int, str]]) -> str:
    """Puts a new string in the place of each of some ranges, which must be sorted and apart.

    For example, `written_over("Hi Ann!", [(3, 6, "you")])` is `"Hi you!"`.
    """
    parts, done = [], 0
    for start, end, new in changes:
        parts += [text[done:start], new]
        done = end
    return "".join([*parts, text[done:]])


def widths_in(text: str, unit: OffsetUnit) -> list[int]:
    """Returns how many units each character takes: `widths_in("a😀", "utf-16")` is `[1, 2]`."""
    if unit == "utf-16":
        return [2 if character > "\uffff" else 1 for character in text]
    if unit == "utf-8":
        return [len(character.encode(errors="surrogatepass")) for character in text]
    return [1] * len(text)


def grapheme_widths(text: str) -> list[int]:
    r"""Returns each character's width in graphemes, which are what a reader sees as one character.

    A grapheme counts at its last code point, so `grapheme_widths("e\u0301a")` is `[0, 1, 1]`.
    """
    import regex  # few runs need it

    widths = [0] * len(text)
    for letter in regex.finditer(r"\X", text):
        widths[letter.end() - 1] = 1
    return widths


def code_points_at(widths: Iterable[int]) -> dict[int, int]:
    """Maps offsets in another unit to code points, given the width of each character.

    An offset inside a character is left out, so `code_points_at([2, 1])` is `{0: 0, 2: 1, 3: 2}`.
    """
    code_points: dict[int, int] = {}
    for index, offset in enumerate(accumulate(widths, initial=0)):
        code_points.setdefault(offset, index)
    return code_points


def overlapping(ranges: Sequence[Range], start: int, end: int) -> Sequence[Range]:
    """Returns those of some ranges, which must be sorted and apart, that overlap one more.

    For example, `overlapping([(0, 2), (3, 5)], 4, 9)` is `[(3, 5)]`.
    """
    first = bisect_right(ranges, start, key=itemgetter(1))
    return ranges[first : bisect_left(ranges, end, first, key=itemgetter(0))]


def in_both(first: Sequence[Range], second: Sequence[Range]) -> list[Range]:
    """Returns what two lists of ranges, each in order and apart, have in common."""
    return [
        (max(start, low), min(end, high))
        for start, end in first
        for low, high in overlapping(second, start, end)
    ]
