"""Turns pieces into a document, and reads off its text the tags that describe a value's surroundings."""

import re
import unicodedata
from itertools import takewhile
from typing import NamedTuple

from ....model import Document, Negative, Span, Tags
from ....text.characters import is_letter, is_punctuation, is_unspaced, name_of
from .excerpt import Piece, Pieces, text_of
from .spellings import is_number, numerals_of

_SIGHT = 40


class _Placed(NamedTuple):
    start: int
    end: int
    piece: Piece


def assemble(id: str, language: str, pieces: Pieces, tags: Tags) -> Document:
    text = text_of(pieces)
    values, negatives = [], []
    end = 0
    for piece in pieces:
        start, end = end, end + len(piece.text)
        if piece.entity:
            values.append(_Placed(start, end, piece))
        elif piece.kind:
            negatives.append(Negative(start, end, piece.kind, piece.tags))
    spans = []
    for index, (start, end, piece) in enumerate(values):
        gap_before = start - values[index - 1].end if index else _SIGHT
        gap_after = values[index + 1].start - end if index + 1 < len(values) else _SIGHT
        seen = {
            **_spelling(piece),
            **_side("before", text[max(start - _SIGHT, 0) : start][::-1], gap_before),
            **_side("after", text[end : end + _SIGHT], gap_after),
        }
        spans.append(Span(start, end, piece.entity, piece.tagged(**seen).tags))
    return Document(id, language, text, tuple(spans), tuple(negatives), tags)


def _spelling(value: Piece) -> dict[str, str]:
    """Packs have many names for a number's spelling. Here separators decide; a pack's name is `style`."""
    tags = {}
    if digit := re.search(r"(?![0-9])\d", value.text):
        tags["numerals"] = numerals_of(digit[0])
    if is_number(value) and value.tags.get("unusual") != "escaped":
        text = unicodedata.normalize("NFKC", value.text)
        separators = {"grouped": " ", "dashed": "[-\u2010-\u2015]", "dotted": r"\.", "slash": "/"}
        tags["spelling"] = next((name for name, one in separators.items() if re.search(one, text)), "plain")
        if (style := value.tags.get("spelling", "")) != tags["spelling"]:
            tags["style"] = style
    return tags


def _side(side: str, outward: str, gap: int) -> dict[str, str]:
    """`outward` is the text as read away from the value, and `gap` the distance to the next value."""
    if not outward:
        return {side: "start" if side == "before" else "end"}
    nearest = outward[0]
    if nearest in "\r\n":
        return {side: "line_break"}
    if gap <= 1:
        return {side: "value"}
    if nearest == " ":
        if word := "".join(takewhile(is_letter, outward[1:])):
            return {side: "word", **(_word(word) if side == "after" else {})}
        return {side: "number" if outward[1:2].isdigit() else "space"}
    if is_letter(nearest):
        return {side: "unspaced_letter" if is_unspaced(nearest) else "letter"}
    if nearest.isdigit():
        return {side: "digit"}
    kind = "punctuation" if is_punctuation(nearest) else "space" if nearest.isspace() else "symbol"
    return {side: kind, f"{side}_mark": "tab" if nearest == "\t" else name_of(nearest)}


def _word(word: str) -> dict[str, str]:
    tags = {"after_length": str(len(word))}
    if word[0].isupper() or word.isupper():
        tags["after_case"] = "upper" if word.isupper() else "capital"
    else:
        tags["after_case"] = "lower" if word.islower() else ""
    return tags
