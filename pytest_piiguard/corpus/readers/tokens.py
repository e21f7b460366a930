"""From tokens and their tags to a text and its spans."""

import unicodedata
from collections.abc import Sequence

from ...model import Range
from .records import Mark
from .values import BadRow


def joined(tokens: Sequence[str]) -> tuple[str, list[Range]]:
    """With a space between tokens, except between Chinese or Japanese ones in a sentence of such."""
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
    """Of Chinese or Japanese, their punctuation included."""
    is_korean = "\uac00" <= character <= "\ud7a3"
    return unicodedata.east_asian_width(character) in ("W", "F") and not is_korean


def aligned(tokens: Sequence[str], text: str, lines: Sequence[int]) -> list[Range]:
    """Where each token stands in the text, from which it may differ in whitespace only."""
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


def marks_of(tags: Sequence[str], ranges: Sequence[Range]) -> list[Mark]:
    """An I- tag with nothing to continue starts a span, which also reads IOB1."""
    marks: list[Mark] = []
    is_open = False
    for tag, (start, end) in zip(tags, ranges, strict=True):
        prefix, _, label = tag.partition("-")
        prefix = prefix.upper()
        if is_open and prefix in ("I", "E", "L") and label.upper() == marks[-1].label.upper():
            marks[-1] = marks[-1]._replace(end=end)
        elif label:
            marks.append(Mark(start, end, label))
        is_open = prefix in ("B", "I")
    return [mark for mark in marks if mark.start < mark.end]
