"""Turns tokens and their tags into a text and its marks, for the formats that have no offsets.

`join_tokens` makes a text where the file has none, and `align_tokens` finds the tokens in one that it has.
Both give each token's range, from which `marks_from_tags` makes the marks.
"""

import unicodedata
from collections.abc import Sequence

from ...model import Range
from .files import BadRow
from .records import LabelledRange


def join_tokens(tokens: Sequence[str]) -> tuple[str, list[Range]]:
    """Joins tokens into a text, and returns it with the range of each token.

    A space stands between tokens, except between Chinese or Japanese ones in a sentence that is mostly such.
    """
    words = [token for token in tokens if token[:1].isalpha()]
    # A name that an English sentence quotes, such as "川端 康成", had its space.
    is_spaced = len([word for word in words if _is_wide(word[0])]) < len(words) / 2
    text, ranges = "", []
    for token in tokens:
        if text and (is_spaced or not (_is_wide(text[-1]) and _is_wide(token[:1] or " "))):
            text += " "
        ranges.append((len(text), len(text) + len(token)))
        text += token
    return text, ranges


def _is_wide(character: str) -> bool:
    """Tells whether a character is Chinese or Japanese, their punctuation included."""
    is_korean = "\uac00" <= character <= "\ud7a3"
    return unicodedata.east_asian_width(character) in ("W", "F") and not is_korean


def align_tokens(tokens: Sequence[str], text: str, lines: Sequence[int]) -> list[Range]:
    """Returns the range of each token in a text, from which the tokens may differ in whitespace only.

    `lines` holds each token's line in the file, for the error.
    """
    places = [index for index, character in enumerate(text) if not character.isspace()]
    squeezed = "".join(text.split())
    ranges: list[Range] = []
    position = end = 0
    for token, line in zip(tokens, lines, strict=True):
        token = "".join(token.split())
        if not squeezed.startswith(token, position):
            raise BadRow("the token is not the next one in the sentence's # text line", line)
        if token:
            start, end = places[position], places[position + len(token) - 1] + 1
        else:
            start = end
        ranges.append((start, end))
        position += len(token)
    if position < len(squeezed):
        raise BadRow("the tokens end before the sentence's # text line does", lines[-1])
    return ranges


def marks_from_tags(tags: Sequence[str], ranges: Sequence[Range]) -> list[LabelledRange]:
    """Returns a mark for each run of tokens that tags such as B-PER and I-PER join into one span.

    An I- tag with nothing to continue starts a span, so this also reads IOB1.
    """
    marks: list[LabelledRange] = []
    is_open = False
    for tag, (start, end) in zip(tags, ranges, strict=True):
        prefix, _, label = tag.partition("-")
        prefix = prefix.upper()
        if is_open and prefix in ("I", "E", "L") and label.upper() == marks[-1].label.upper():
            marks[-1] = marks[-1]._replace(end=end)
        elif label:
            marks.append(LabelledRange(start, end, label))
        is_open = prefix in ("B", "I")
    return [mark for mark in marks if mark.start < mark.end]
