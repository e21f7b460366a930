"""Users' text as HTML: escaped, and in the direction in which it is read."""

import re
from collections.abc import Sequence
from unicodedata import bidirectional
from urllib.parse import quote, urlencode

from markupsafe import Markup

from ..model import Range
from .escaping import legible
from .excerpts import Piece

_NUMBER = re.compile(r"\+?\d+(?:[-‐-–/. ]\d+)+")
"""In right-to-left text, a browser would let its groups swap places."""


def link(**parts: object) -> str:
    """An address within the page: `link(item="core::pl::PESEL")`. `page/address.js` names the parts."""
    return "#" + urlencode(parts, safe=":", errors="replace", quote_via=quote)


def direction(text: str) -> str:
    """By words. Not dir="auto": a Persian message may start with a Latin address or key."""
    words = [kinds for word in text.split() if (kinds := {*map(bidirectional, word)} & {"L", "R", "AL"})]
    return "rtl" if 4 * sum(kinds != {"L"} for kinds in words) > len(words) else "ltr"


def natural(text: str) -> Markup:
    return excerpt([Piece(text)], "")


def excerpt(pieces: Sequence[Piece], style: str) -> Markup:
    """The marked pieces get the class `style`."""
    text = "".join(piece.text for piece in pieces)
    marked: list[Range] = []
    at = 0
    for piece in pieces:
        if piece.is_marked:
            marked.append((at, at + len(piece.text)))
        at += len(piece.text)
    if direction(text) == "ltr":
        return _stretch(text, 0, len(text), marked, style)
    html, done = Markup(), 0
    for number in _NUMBER.finditer(text):
        html += _stretch(text, done, number.start(), marked, style)
        html += Markup('<bdo dir="ltr">{}</bdo>').format(_stretch(text, *number.span(), marked, style))
        done = number.end()
    return html + _stretch(text, done, len(text), marked, style)


def _stretch(text: str, start: int, end: int, marked: Sequence[Range], style: str) -> Markup:
    html = Markup()
    for first, last in marked:
        first, last = max(first, start), min(last, end)
        if first < last:
            html += legible(text[start:first])
            html += Markup('<mark class="{}">{}</mark>').format(style, legible(text[first:last]))
            start = last
    return html + legible(text[start:end])
