"""Reduces the many spellings of a text to one. From the mildest to the strongest:

`unaccented("Łódź ٤-2")` is `"Lodz ٤-2"`, as a person would type it, and so fit to be written into a corpus.
`fold("Łódź ٤-2")` is `"Lodz 4-2"`, for matching rules; `unfold` leads back to the text.
`searchable("Łódź ٤-2")` is `"lodz 4-2"`, for finding a known value in a log.
`bare("Łódź ٤-2")` is `"lodz42"`, for comparing values.
"""

import re
import unicodedata

from ..model import Prediction, composed
from .characters import ACCENTS, Translation, is_accent, is_telling

# What Unicode does not decompose.
_STROKED = dict(zip("łŁøØđĐ", "lLoOdD", strict=True))
_TYPED_AS = str.maketrans(_STROKED | {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "ı": "i"})
_SAME = _STROKED | dict(zip("’‘ʼ−يىك،٫", "'''-ییک,.", strict=True))  # with Arabic forms of Persian letters

_NUKTAS = "\u093c\u09bc"
_MASKS = "•●○◦∙×✱✳█▇■▪▓▒░"
_LATIN_ACCENTS = re.compile(f"(?<=[A-Za-z])[{ACCENTS}]+")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())


def unaccented(text: str) -> str:
    """Latin letters without their diacritics. Other scripts stay as they are."""
    decomposed = unicodedata.normalize("NFD", text.translate(_TYPED_AS))
    return composed(_LATIN_ACCENTS.sub("", decomposed))


def fold(text: str) -> str:
    """ASCII digits, spaces and hyphens; no accents and no invisible characters. Letter case stays."""
    return text.translate(_FOLDS)


def unfold(text: str, found: list[Prediction]) -> list[Prediction]:
    """Moves predictions on `fold(text)` back to `text`."""
    if not found or all(len(fold(character)) == 1 for character in set(text)):
        return sorted(found)
    origins = origins_of(text, _FOLDS)
    moved = []
    for one in found:
        end = origins[one.end - 1] + 1
        while end < len(text) and unicodedata.category(text[end]) == "Mn" and not fold(text[end]):
            end += 1  # the last letter's accent
        moved.append(one._replace(start=origins[one.start], end=end))
    return sorted(moved)


def origins_of(text: str, table: Translation) -> list[int]:
    """For each character of `text.translate(table)`, the offset in `text` that it comes from."""
    origins = []
    for offset, character in enumerate(text):
        for _ in table[ord(character)]:
            origins.append(offset)
    return origins


def searchable(text: str) -> str:
    """Lower case, no diacritics, ASCII digits and ASCII punctuation; a masking symbol becomes "*"."""
    return _NOT_ASCII.sub(lambda match: match[0].translate(_SEARCHABLE), text).lower()


def skeleton(searchable_text: str) -> str:
    """Only the letters, marks and digits of a `searchable` text: `skeleton("a. 4-2")` is `"a42"`."""
    return searchable_text.encode().translate(None, _PUNCTUATION).decode()


def bare(text: str) -> str:
    return skeleton(searchable(text))


def compact(value: str) -> str:
    """An identifier as its check digit is computed: `compact("pl ٤-2")` is `"PL42"`."""
    return "".join(str(unicodedata.digit(one, one)) for one in value.upper() if one.isalnum())


def _folded(character: str) -> str:
    category = unicodedata.category(character)
    if category == "No":  # "½" and "²" are no digits of a number
        return character
    return "".join(map(_folded_part, unicodedata.normalize("NFKD", character)))


def _folded_part(part: str) -> str:
    category = unicodedata.category(part)
    if category == "Nd":
        return str(unicodedata.decimal(part))
    if category == "Cf" or part in _NUKTAS or is_accent(part) or part == "\r":
        return ""
    return {"Zs": " ", "Pd": "-"}.get(category) or _SAME.get(part, part)


def _searchable(character: str) -> str:
    parts = unicodedata.normalize("NFKD", unaccented(character)).casefold()
    return "".join(map(_searchable_part, parts))


def _searchable_part(part: str) -> str:
    if part.isascii():
        return part
    if part in _MASKS:
        return "*"
    if is_accent(part):
        return ""
    return str(unicodedata.digit(part, part)) if is_telling(part) else " "


_FOLDS = Translation(_folded)
_SEARCHABLE = Translation(_searchable)
