"""Tells what kind of thing a character is: a letter, a mark, punctuation, or part of a script."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

# For use inside the [] of a regular expression. LETTERS are those of the scripts that put spaces between
# words, with their vowel signs, which \w leaves out.
LETTERS = r"A-Za-z\u00c0-\u024f\u0370-\u052f\u0621-\u065f\u066e-\u06d3\u0900-\u0963\u0971-\u09e3"
CAPITALS = r"A-ZÆŒÞÐ\u0391-\u03a9\u0400-\u042fҐ"
HAN = r"\u3400-\u9fff"
ACCENTS = r"\u0300-\u036f"

HAN_OR_KANA = re.compile(f"[{HAN}\u3040-\u30ff\U00020000-\U0003ffff]")

_UNSPACED_SCRIPTS = {"cjk", "hiragana", "katakana", "thai", "lao", "khmer", "myanmar"}
_ASCII_MAP = bytes(chr(code).isalnum() or chr(code) == "?" for code in range(256))
_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPE = re.compile(r"(%(?=[Aa9]{2})|&#|\\a|=(?=[A9]{2}=))[Aa9]+")
_MIXED_WORD = re.compile(r"(?<![Aa9])(?=[Aa9]*?(?:9[Aa]|[Aa]9|aA|AAa))[Aa9][Aa9+/]*")
_MAYBE_MARK = re.compile(r"[^\x00-\x7f\w]")


class Translation(dict[int, str]):
    """Serves as a table for `str.translate`, and asks a function once for each different character."""

    def __init__(self, translate: Callable[[str], str]) -> None:
        self._translate = translate

    def __missing__(self, code: int) -> str:
        self[code] = self._translate(chr(code))
        return self[code]


def is_letter(character: str) -> bool:
    """Tells whether a character is a letter or a mark, both parts of a word: `is_letter("ि")` is `True`."""
    return unicodedata.category(character)[0] in "LM"


def is_mark(character: str) -> bool:
    """Tells whether a character combines with the letter before it, as an accent or a vowel sign does.

    For example, `is_mark("ि")` is `True`.
    """
    return unicodedata.category(character)[0] == "M"


def is_accent(character: str) -> bool:
    """Tells whether a character is a Latin, Greek or Cyrillic mark, which a word can do without.

    A vowel sign is not one, so `is_accent("ि")` is `False`.
    """
    return "\u0300" <= character <= "\u036f"


def is_telling(character: str) -> bool:
    """Tells whether a character is a letter, a mark or a digit, and so must be masked in a value.

    For example, `is_telling("-")` is `False`.
    """
    return unicodedata.category(character)[0] in "LMN"


def is_punctuation(character: str) -> bool:
    """Tells whether a character is punctuation or an ASCII symbol: `is_punctuation("+")` is `True`."""
    category = unicodedata.category(character)
    return category[0] == "P" or (category[0] == "S" and character.isascii())


@cache
def name_of(character: str) -> str:
    """Returns a character's Unicode name as an identifier: `name_of("-")` is `"hyphen_minus"`."""
    return unicodedata.name(character, f"u{ord(character):04x}").lower().replace(" ", "_").replace("-", "_")


def script_of(character: str) -> str:
    """Returns the first word of a character's Unicode name: `script_of("ж")` is `"cyrillic"`."""
    return name_of(character).partition("_")[0]


def is_unspaced(character: str) -> bool:
    """Tells whether a character's script puts no spaces between words: `is_unspaced("王")` is `True`."""
    return script_of(character) in _UNSPACED_SCRIPTS


def character_map(text: str) -> bytearray:
    """Applies `is_telling` to a whole text at once: `list(character_map("a-1"))` is `[1, 0, 1]`."""
    if text.isascii():
        return bytearray(text.replace("?", " "), "ascii").translate(_ASCII_MAP)
    # Whatever is not ASCII becomes "?" and counts, which is wrong only for the few that \w does not match.
    flags = bytearray(text.replace("?", " "), "ascii", "replace").translate(_ASCII_MAP)
    for match in _MAYBE_MARK.finditer(text):
        flags[match.start()] = is_mark(match[0])
    return flags


def _shape(character: str) -> str:
    """Returns "A" or "a" for a letter, "9" for a digit and "*" for a non-ASCII symbol. Any other stays."""
    category = unicodedata.category(character)
    if is_letter(character):
        return "A" if category == "Lu" else "a"
    if category[0] == "S" and not character.isascii():
        return "*"
    return "9" if category[0] == "N" else character


_SHAPES = Translation(_shape)
_ASCII_SHAPES = bytes(range(128)).decode().translate(_SHAPES).encode().ljust(256)


def shape_of(text: str) -> str:
    """Returns a text with nothing left of what it says: `shape_of("Łódź 90-001")` is `"Aaaa 99-999"`."""
    return text.encode().translate(_ASCII_SHAPES).decode() if text.isascii() else text.translate(_SHAPES)


def shape_of_reply(reply: str) -> str:
    """Returns the shape of what a guard wrote, in which a token is only so many letters.

    Which characters of a hash, an encoding or an escape are digits or capitals would be enough to find a
    short value. So `shape_of_reply("<ID_7> 9f3a")` is `"<AA_9> aaaa"`.
    """
    return _MIXED_WORD.sub(lambda word: "a" * len(word[0]), _ESCAPE.sub(r"\1aa", shape_of(reply)))


def without_surrogates(text: str) -> str:
    """Replaces each half of an emoji by U+FFFD, since no tokenizer takes one. All offsets stay."""
    return _SURROGATE.sub("\ufffd", text)
