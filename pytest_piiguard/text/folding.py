"""Reduces the many spellings of a text to one, so that a rule is written once."""

import unicodedata

from ..model import Prediction

# Letters of the scripts that put spaces between words, with their vowel signs, which \w leaves out.
LETTERS = r"A-Za-z\u00c0-\u024f\u0370-\u052f\u0621-\u065f\u066e-\u06d3\u0900-\u0963\u0971-\u09e3"
CAPITALS = r"A-ZÆŒÞÐ\u0391-\u03a9\u0400-\u042fҐ"
HAN = r"\u3400-\u9fff"

# What Unicode does not decompose: stroked letters, apostrophes, and Arabic forms of Persian letters.
_SAME = dict(zip("łŁøØđĐ’‘ʼ−يىك،٫", "lLoOdD'''-ییک,.", strict=True))
_NUKTAS = "\u093c\u09bc"


class _Folds(dict[int, str]):
    def __missing__(self, point: int) -> str:
        character = chr(point)
        parts = (
            character if unicodedata.category(character) == "No" else unicodedata.normalize("NFKD", character)
        )
        self[point] = "".join(map(_plain, parts))
        return self[point]


def _plain(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.decimal(character))
    if category == "Cf" or character in _NUKTAS or "\u0300" <= character <= "\u036f" or character == "\r":
        return ""
    return {"Zs": " ", "Pd": "-"}.get(category) or _SAME.get(character, character)


_FOLDS = _Folds()


def fold(text: str) -> str:
    """ASCII digits, spaces and hyphens; no accents and no invisible characters. Letter case stays."""
    return text.translate(_FOLDS)


def unfold(text: str, found: list[Prediction]) -> list[Prediction]:
    """Moves predictions on `fold(text)` back to `text`."""
    if not found or all(len(_FOLDS[ord(character)]) == 1 for character in set(text)):
        return sorted(found)
    origins = [index for index, character in enumerate(text) for _ in _FOLDS[ord(character)]]
    moved = []
    for one in found:
        end = origins[one.end - 1] + 1
        while end < len(text) and unicodedata.category(text[end]) == "Mn" and not _FOLDS[ord(text[end])]:
            end += 1  # the last letter's accent
        moved.append(one._replace(start=origins[one.start], end=end))
    return sorted(moved)
