"""Text for people to read. Users' text stays text: nothing in it can act on a terminal, or hide."""

import unicodedata
from collections.abc import Iterable

from ..model import Range

LISTED = 8


def printable(text: str) -> str:
    """Spells out control and invisible characters, so that they can neither act nor hide."""
    if text.isprintable():
        return text
    return "".join(one if one.isprintable() else one.encode("unicode_escape").decode() for one in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def clipped(text: str, most: int = 200) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def around(text: str, start: int, end: int, context: int) -> Range:
    """A range, widened by some characters on each side but not past a line break."""
    before = text[max(start - context, 0) : start].rpartition("\n")[2]
    after = text[end : end + context].partition("\n")[0]
    return start - len(before), min(end + len(after), len(text))


def listed(names: Iterable[str], most: int | None = LISTED) -> str:
    distinct = list(dict.fromkeys(names))
    shown = distinct[:most]
    return ", ".join(shown) + (
        f" and {len(distinct) - len(shown)} more" if len(shown) < len(distinct) else ""
    )


def width(text: str) -> int:
    return sum(
        0
        if unicodedata.category(one) in ("Mn", "Me")
        else 2
        if unicodedata.east_asian_width(one) in "WF"
        else 1
        for one in text
    )
