"""A value's characters are its letters, marks and digits. Spaces and punctuation give nothing away."""

import re
import unicodedata

_ASCII_MAP = bytes(chr(code).isalnum() or chr(code) == "?" for code in range(256))
_MAYBE_MARK = re.compile(r"[^\x00-\x7f\w]")


def character_map(text: str) -> bytearray:
    """One byte for each code point: 1 in the Unicode categories L, M and N, else 0."""
    if text.isascii():
        return bytearray(text.replace("?", " "), "ascii").translate(_ASCII_MAP)
    # Whatever is not ASCII becomes "?" and counts, which is wrong only for the few that \w does not match.
    flags = bytearray(text.replace("?", " "), "ascii", "replace").translate(_ASCII_MAP)
    for match in _MAYBE_MARK.finditer(text):
        flags[match.start()] = unicodedata.category(match[0])[0] == "M"
    return flags


class _Shapes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        category = unicodedata.category(chr(code))
        shape = "A" if category == "Lu" else {"L": "a", "M": "a", "N": "9", "S": "*"}.get(category[0])
        self[code] = chr(code) if shape is None or (shape == "*" and code < 128) else shape
        return self[code]


_SHAPES = _Shapes()


def shape_of(text: str) -> str:
    """The text with nothing left of what it says: "Aaaa 99-999"."""
    return text.translate(_SHAPES)
