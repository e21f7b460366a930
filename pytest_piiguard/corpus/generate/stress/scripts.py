"""What Unicode says of a character. The generator knows no language."""

import unicodedata
from functools import cache
from itertools import groupby

_UNSPACED = {"cjk", "hiragana", "katakana", "thai", "lao", "khmer", "myanmar"}


@cache
def name_of(character: str) -> str:
    return unicodedata.name(character, f"u{ord(character):04x}").lower().replace(" ", "_").replace("-", "_")


def script_of(character: str) -> str:
    return name_of(character).partition("_")[0]


def is_unspaced(character: str) -> bool:
    """Of a script that puts no spaces between words."""
    return script_of(character) in _UNSPACED


def is_letter(character: str) -> bool:
    """Vowel signs and accents count: they are part of a word."""
    return unicodedata.category(character)[0] in "LM"


def is_combining(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"


def is_punctuation(character: str) -> bool:
    category = unicodedata.category(character)
    return category[0] == "P" or (category[0] == "S" and character.isascii())


def words_in(text: str) -> list[str]:
    return ["".join(run) for letters, run in groupby(text, is_letter) if letters]
