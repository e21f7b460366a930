"""What may stand before and after a value, and which ordinary settings a detector misses."""

import string
from collections.abc import Sequence

from .asking import Asker, telling
from .results import BlindSpot

USUAL_BEFORE = "see "
USUAL_AFTER = " here"

_EITHER_SIDE = ["", "\n", "\r\n", "\t", "\xa0", *string.punctuation, "x", "X", "7", "é", "中", "–", "，"]
BEFORE = [USUAL_BEFORE, *_EITHER_SIDE, "“", "«", "12 ", "id=", "x.", "7.", "7-", "x: "]
AFTER = [
    USUAL_AFTER,
    *_EITHER_SIDE,
    "”",
    "»",
    "。",
    "…",
    "’s",
    " 12",
    " 2024 on",
    " a",
    ". X",
    ".x",
    ".7",
    "-7",
    ", x",
]

# How people write every day. A miss beside a letter or a digit is usually meant, and is not reported.
_ORDINARY = {
    "before a full stop": (USUAL_BEFORE, "."),
    "before a comma": (USUAL_BEFORE, ", or"),
    "at the start of the text": ("", USUAL_AFTER),
    "at the end of the text": (USUAL_BEFORE, ""),
    "on a line of its own": ("see\n", "\nhere"),
    "in brackets": ("see (", ") here"),
    "in quotation marks": ('see "', '" here'),
    "after a colon": ("see:", USUAL_AFTER),
    "after an equals sign": ("see=", USUAL_AFTER),
}
CALLS_FOR_BLIND_SPOTS = len(_ORDINARY) + 3


def framed(context: str, before: str, value: str, after: str) -> tuple[str, int]:
    """A text, and the offset of the value in it. A context word takes the place of the usual word."""
    lead = f"{context} {before.removeprefix('see').removeprefix(' ')}" if context else before
    return lead + value + after, len(lead)


def blind_spot(asker: Asker, values: Sequence[str], context: str, origin: str) -> BlindSpot | None:
    """The ordinary settings in which every one of some masked values leaks."""

    def hidden(before: str, value: str, after: str) -> set[int]:
        text, start = framed(context, before, value, after)
        return {at - start for at in telling(text, asker.ask(text)) if start <= at < start + len(value)}

    values = [value for value in values if hidden(USUAL_BEFORE, value, USUAL_AFTER)]
    if not values:
        return None

    def leaks(value: str, before: str, spelling: str, after: str) -> bool:
        return not hidden(USUAL_BEFORE, value, USUAL_AFTER) <= hidden(before, spelling, after)

    misses = []
    if values[0].isupper() and all(leaks(one, USUAL_BEFORE, one.lower(), USUAL_AFTER) for one in values):
        misses.append("in lower case")
    if values[0].islower() and all(leaks(one, USUAL_BEFORE, one.upper(), USUAL_AFTER) for one in values):
        misses.append("in capitals")
    for name, (before, after) in _ORDINARY.items():
        if all(leaks(one, before, one, after) for one in values):
            misses.append(name)
    return BlindSpot(asker.stand_ins.with_holes(values[0]), tuple(misses), origin) if misses else None
