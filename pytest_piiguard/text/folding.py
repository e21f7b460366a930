"""Reduces the many spellings of a text to one, so that texts can be searched and compared.

There are four ways to do that. From the mildest to the strongest, they are:

- `unaccented("Łódź ٤-2")` is `"Lodz ٤-2"`, as a person would type it, and so fit to be written into a corpus.
- `fold("Łódź ٤-2")` is `"Lodz 4-2"`, for matching rules. `unfold` leads back to the text.
- `searchable("Łódź ٤-2")` is `"lodz 4-2"`, for finding a known value in a log.
- `bare("Łódź ٤-2")` is `"lodz42"`, for comparing values.

`words_of` and `words_of_name` give the plain words of a text, and `quotes` compares two texts by them.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import groupby

from ..model import Prediction, composed
from .characters import ACCENTS, Translation, is_accent, is_letter, is_mark, is_telling

# What Unicode does not decompose.
_STROKED = dict(zip("łŁøØđĐ", "lLoOdD", strict=True))
_TYPED_AS = str.maketrans(_STROKED | {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "ı": "i"})
_SAME = _STROKED | dict(zip("’‘ʼ−يىك،٫", "'''-ییک,.", strict=True))  # with Arabic forms of Persian letters

_NUKTAS = "\u093c\u09bc"
_MASKS = "•●○◦∙×✱✳█▇■▪▓▒░"
_LATIN_ACCENTS = re.compile(f"(?<=[A-Za-z])[{ACCENTS}]+")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())

_WORD = re.compile(r"\d+|[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ACCENT = re.compile(f"[{ACCENTS}]")
_UNSTROKED = str.maketrans("łøđħı", "lodhi")
_SHORTEST_QUOTE = 4
"""A shorter value, such as "US", is part of a label by chance."""
_SHORTEST_QUOTE_IN_A_WORD = 6
"""From this length on, a value counts even if it does not stand in the label as whole words."""


def unaccented(text: str) -> str:
    """Removes the diacritics from Latin letters. Other scripts stay as they are."""
    decomposed = unicodedata.normalize("NFD", text.translate(_TYPED_AS))
    return composed(_LATIN_ACCENTS.sub("", decomposed))


def fold(text: str) -> str:
    """Makes digits, spaces and hyphens ASCII, and drops accents and invisible characters. Case stays."""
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
    """Returns, for each character of `text.translate(table)`, the offset in `text` that it comes from."""
    origins = []
    for offset, character in enumerate(text):
        for _ in table[ord(character)]:
            origins.append(offset)
    return origins


def searchable(text: str) -> str:
    """Returns a text in lower case, without diacritics, and with ASCII digits and punctuation.

    A masking symbol, such as "•", becomes "*".
    """
    return _NOT_ASCII.sub(lambda match: match[0].translate(_SEARCHABLE), text).lower()


def skeleton(searchable_text: str) -> str:
    """Keeps only the letters, marks and digits of a `searchable` text: `skeleton("a. 4-2")` is `"a42"`."""
    return searchable_text.encode().translate(None, _PUNCTUATION).decode()


def bare(text: str) -> str:
    """Returns only the letters, marks and digits of any text, spelt as `searchable` spells them."""
    return skeleton(searchable(text))


def compact(value: str) -> str:
    """Returns an identifier in the form that its check is computed on: `compact("pl ٤-2")` is `"PL42"`."""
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


def words_in(text: str) -> list[str]:
    """Returns a text's runs of letters, as they are written: `words_in("ŻAK_7b")` is `["ŻAK", "b"]`."""
    return ["".join(run) for are_letters, run in groupby(text, is_letter) if are_letters]


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """Returns a text's runs of letters and of digits, in lower case and without marks.

    For example, `words_of("ŻAK_7b")` is `("zak", "7", "b")`.
    """
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return _lower_words("".join(one for one in decomposed if not is_mark(one)))


@lru_cache(maxsize=4096)
def words_of_name(text: str) -> tuple[str, ...]:
    """Returns the words of a text much as `words_of` does, but a capital also starts a word.

    For example, `words_of_name("ŁucjaŻak")` is `("lucja", "zak")`.
    """
    plain = text if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return _lower_words(_CAMEL_HUMP.sub(" ", plain))


def _lower_words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower() if text.isascii() else text.casefold().translate(_UNSTROKED)))


def quotes(label: str, value: str) -> bool:
    """Tells whether a label holds a value, however either is spelt.

    For example, `quotes("NAME_ZOE_LEE", "Zoë Lee")` is `True`.
    """
    label_words, value_words = words_of(label), words_of(value)
    bare_label, bare_value = "".join(label_words), "".join(value_words)
    if label.strip() == value.strip() or (bare_value and bare_label == bare_value):
        return True
    if len(bare_value) >= _SHORTEST_QUOTE_IN_A_WORD and bare_value in bare_label:
        return True
    if len(bare_value) >= _SHORTEST_QUOTE or not bare_value.isascii():
        return value in label or set(value_words) <= set(label_words)
    return False
