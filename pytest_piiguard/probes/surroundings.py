"""Lists what may stand before and after a value, and puts a value into such surroundings."""

import string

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


def framed(context: str, before: str, value: str, after: str) -> tuple[str, int]:
    """Returns a value in its surroundings, and the offset of the value in that text.

    A context word takes the place of the usual word: `framed("id", "see ", "42", ".")` is `("id 42.", 3)`.
    """
    lead = f"{context} {before.removeprefix('see').removeprefix(' ')}" if context else before
    return lead + value + after, len(lead)
