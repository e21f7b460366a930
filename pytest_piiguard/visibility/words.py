"""Splits a text into words that can be compared, and finds the blobs in a reply.

Words are compared by a key that case, accents and the script of digits do not change. A blob is a hash or a
cipher text. Any short string turns up in one by chance, so it must not be read as ordinary words.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..text.characters import HAN_OR_KANA, Translation, is_telling
from ..text.folding import fold, origins_of

BLOB = re.compile(r"[A-Za-z0-9+/_-]{32,}=*")

_DIGEST_SIZES = (32, 40, 56, 64, 96, 128)
_LONG_WORD = re.compile(r"[A-Za-z0-9]{32,}")
_HEX = re.compile(r"[0-9a-fA-F]{32}")
_REPEAT = re.compile(r"(.)\1{7}")


def _key(character: str) -> str:
    """Returns what a character adds to a key. A character that divides words becomes a space."""
    if not is_telling(character):
        return " " if fold(character) else ""
    key = "".join(filter(is_telling, fold(character.casefold()).casefold()))
    return f" {key} " if HAN_OR_KANA.match(key) else key  # there, each character is taken as a word


_KEYS = Translation(_key)


def keys_of(text: str) -> list[str]:
    """Returns the keys of a text's words, as `Words` does, but faster and without their offsets."""
    return text.translate(_KEYS).split()


def letters_of(text: str) -> str:
    """Returns the keys of a text's words run together: `letters_of("Zoë, ٤2")` is `"zoe42"`."""
    return "".join(keys_of(text))


class Words:
    """Holds the words of a text, each with its key and its offsets.

    For example, `Words("Zoë, ٤2").keys` is `["zoe", "42"]`.
    """

    def __init__(self, text: str) -> None:
        translated = text.translate(_KEYS)
        is_one_to_one = text.isascii() and len(translated) == len(text)
        origins = list(range(len(text))) if is_one_to_one else origins_of(text, _KEYS)
        found = list(re.finditer("[^ ]+", translated))
        self.raw = text
        self.keys = [match[0] for match in found]
        self.offsets = [origins[match.start() : match.end()] for match in found]
        """This gives, for each character of each key, the offset in the text that it comes from."""

    def __len__(self) -> int:
        return len(self.keys)

    def start(self, index: int) -> int:
        """Returns the offset at which a word starts in the text."""
        return self.offsets[index][0]

    def end(self, index: int) -> int:
        """Returns the offset just after a word in the text."""
        return self.offsets[index][-1] + 1

    def spelling(self, index: int) -> str:
        """Returns a word as the text writes it."""
        return self.raw[self.start(index) : self.end(index)]


def prose_words(text: str) -> int:
    """Estimates the number of words of prose in a text.

    An address or an API key counts as few, however long.
    """
    spaced = sum(len(word) <= 20 and not word.isdigit() for word in HAN_OR_KANA.sub(" ", text).split())
    return spaced + len(HAN_OR_KANA.findall(text)) // 2


def weight(key: str) -> int:
    """Returns how much a word says, in letters. A Chinese or Japanese character counts as three."""
    return 3 if HAN_OR_KANA.match(key) else len(key)


class Blob(NamedTuple):
    """Holds the range of a hash or a cipher text in a reply."""

    start: int
    end: int
    maybe_text: list[int]
    """These offsets may hold a character of the text that was left touching the blob.

    There are none if the blob has the exact length of a digest or of whole Base64.
    """


def blobs(reply: str) -> Iterator[Blob]:
    """Yields the hexadecimal digests in a reply, and then the runs of Base64 in the rest of it."""
    rest = list(reply)
    for match in _LONG_WORD.finditer(reply):
        if _HEX.search(word := match[0]) and not _REPEAT.search(word):
            start, end = match.span()
            rest[start:end] = " " * len(word)
            between = [start + size for size in _DIGEST_SIZES if 2 * size < len(word)]
            whole = len(word) in _DIGEST_SIZES and bool(re.fullmatch("[0-9a-fA-F]+", word))
            yield Blob(start, end, [] if whole else [start, *between, end - 1])
    for match in BLOB.finditer("".join(rest)):
        if _is_base64(blob := match[0]):
            inner = [offset for offset, one in enumerate(blob, match.start()) if one.isalnum()]
            whole = len(blob) % 4 == 0 or len(blob.removeprefix("/")) % 4 == 0
            yield Blob(*match.span(), [] if whole else [inner[0], inner[-1]])


def _is_base64(blob: str) -> bool:
    """Tells whether a long run has the mix of characters that Base64 has and a word or a mask lacks."""
    mixed = re.search("[a-z]", blob) and (re.search("[0-9]", blob) or blob.endswith("="))
    return bool(mixed) and not _REPEAT.search(blob)
