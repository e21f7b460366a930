"""Text for people to read. Users' text stays text: nothing in it can act on a terminal, or hide."""

import unicodedata
from collections.abc import Iterable

from ..model import Range

LISTED = 8


def printable(text: str) -> str:
    r"""Spells out control and invisible characters: `printable("a\x1b")` is `r"a\x1b"`."""
    if text.isprintable():
        return text
    return "".join(one if one.isprintable() else one.encode("unicode_escape").decode() for one in text)


def printable_lines(text: str) -> str:
    """`printable`, but line breaks stay."""
    return "\n".join(map(printable, text.split("\n")))


def counted(count: int, one: str, many: str = "") -> str:
    """A number with its noun: `counted(2, "leak")` is `"2 leaks"`."""
    plural = many or f"{one}s"
    return f"{count} {one if count == 1 else plural}"


def clipped(text: str, most: int = 200) -> str:
    """At most so many characters: `clipped("abcdef", 4)` is `"abc…"`."""
    return text if len(text) <= most else text[: most - 1] + "…"


def around(text: str, start: int, end: int, context: int) -> Range:
    r"""Widens a range on each side, but not past a line break: `around("a\nbcdef", 3, 4, 2)` is `(2, 6)`."""
    before = text[max(start - context, 0) : start].rpartition("\n")[2]
    after = text[end : end + context].partition("\n")[0]
    return start - len(before), min(end + len(after), len(text))


def listed(names: Iterable[str], most: int | None = LISTED) -> str:
    """The first few of the distinct names: `listed(["a", "a", "b", "c"], 2)` is `"a, b and 1 more"`."""
    distinct = list(dict.fromkeys(names))
    shown = distinct[:most]
    left_out = len(distinct) - len(shown)
    return ", ".join(shown) + (f" and {left_out} more" if left_out else "")


def width(text: str) -> int:
    """The columns that a text takes in a terminal: `width("王 é")` is `4`."""
    spacing = [one for one in text if unicodedata.category(one) not in ("Mn", "Me")]
    wide = [one for one in spacing if unicodedata.east_asian_width(one) in "WF"]
    return len(spacing) + len(wide)
