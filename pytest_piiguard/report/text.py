"""Users' text on a terminal: it stays text, and a private one shows only its shape."""

import unicodedata
from collections.abc import Sequence
from decimal import Decimal

from ..characters import shape_of
from ..model import Document, Range
from ..statistics import Rate

_CONTEXT = 30
_LONGEST = 90


def printable(text: str) -> str:
    """Spells out control and invisible characters, so that they can neither act nor hide."""
    if text.isprintable():
        return text
    return "".join(one if one.isprintable() else one.encode("unicode_escape").decode() for one in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def figure(value: float | None, places: int = 2) -> str:
    """A rate. It is never rounded to 0 or to 1, and one too small for the places keeps two digits."""
    if value is None:
        return "-"
    step = 10**-places
    if 0 < value < step:
        return format(Decimal(f"{value:.1e}"), "f")
    if 1 - step < value < 1:
        value = 1 - step
    return f"{value:.{places}f}"


def percent(value: float | None) -> str:
    """A rate in whole percent, without the sign."""
    if value is None:
        return "-"
    return "<1" if 0 < value < 0.01 else str(round(float(figure(value)) * 100))


def signed(difference: float) -> str:
    """A difference of two rates."""
    difference = round(difference, 12)  # what lies beyond is an error of the subtraction
    return ("-" if difference < 0 else "+") + figure(abs(difference), 3)


def limit_text(limit: float) -> str:
    """A floor or a ceiling, with every digit that the user gave it."""
    whole, _, decimals = format(Decimal(str(limit)), "f").partition(".")
    return f"{whole}.{decimals.ljust(2, '0')}"


def beside_limit(rate: Rate, limit: float) -> str:
    """A rate with enough places to show on which side of the limit it lies."""
    value, places = rate.value or 0, 3
    while value != limit and (float(figure(value, places)) - limit) * (value - limit) <= 0:
        places += 1
    return with_count(rate, places)


def with_count(rate: Rate, places: int = 2) -> str:
    low, high = rate.interval
    interval = f"{figure(low, places)}-{figure(high, places)}"
    return f"{figure(rate.value, places)} ({rate.hits}/{rate.total}, 95% {interval})"


def with_interval(value: float | None, interval: tuple[float, float], rate: Rate | None = None) -> str:
    count = f" {rate.hits}/{rate.total}" if rate else ""
    return f"{figure(value, 3)} [{figure(interval[0], 3)}, {figure(interval[1], 3)}]{count}"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count} {one if count == 1 else many or one + 's'}"


def clipped(text: str, most: int = 200) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def around(text: str, start: int, end: int, context: int) -> Range:
    """A range, widened by some characters on each side but not past a line break."""
    before = text[max(start - context, 0) : start].rpartition("\n")[2]
    after = text[end : end + context].partition("\n")[0]
    return start - len(before), min(end + len(after), len(text))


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
        carets += ("^" if any(first <= index < last for first, last in marked) else " ") * _width(character)
    if text[high : high + 1] not in ("", "\n"):
        shown += "..."
    where = f"{document.shown_origin}, " if document.origin else ""
    return [shown, f"{carets.rstrip()} {remark}  [{where}{document.id} {place[0]}-{place[1]}]"]


def _width(text: str) -> int:
    return sum(
        0
        if unicodedata.category(one) in ("Mn", "Me")
        else 2
        if unicodedata.east_asian_width(one) in "WF"
        else 1
        for one in text
    )


def corpus_title(name: str, version: str | None) -> str:
    """With the name that its items have, which the user may have chosen."""
    if not version:
        return name
    return version if version.partition("@")[0] == name else f"{name} ({version})"
