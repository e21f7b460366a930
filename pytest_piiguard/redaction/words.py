"""A text as words, in a form that case, accents and digit scripts do not change."""

import re
import unicodedata

from ..model import Range
from ..text.folding import HAN, fold

UNSPACED = re.compile(f"[{HAN}\u3040-\u30ff\U00020000-\U0003ffff]")
"""Chinese and Japanese, where each character is taken as a word."""


class _Keys(dict[str, str]):
    def __missing__(self, character: str) -> str:
        if unicodedata.category(character)[0] not in "LMN":
            key = " " if fold(character) else ""
        else:
            plain = fold(character.casefold()).casefold()
            key = "".join(one for one in plain if unicodedata.category(one)[0] in "LMN")
        self[character] = f" {key} " if UNSPACED.match(key) else key
        return self[character]


_KEYS = _Keys()


class Words:
    def __init__(self, text: str) -> None:
        keys = [_KEYS[character] for character in text]
        origins = [offset for offset, key in enumerate(keys) for _ in key]
        found = list(re.finditer("[^ ]+", "".join(keys)))
        self.raw = text
        self.keys = [match[0] for match in found]
        self.offsets = [origins[match.start() : match.end()] for match in found]
        """For each character of each key, where in the text it comes from."""

    def __len__(self) -> int:
        return len(self.keys)

    def extent(self, index: int) -> Range:
        return self.offsets[index][0], self.offsets[index][-1] + 1

    def spelling(self, index: int) -> str:
        return self.raw[slice(*self.extent(index))]

    def size(self, offset: int = 0) -> int:
        """Roughly the words of prose from `offset` on. An address or a key counts as few, however long."""
        rest = self.raw[offset:]
        spaced = sum(len(word) <= 20 and not word.isdigit() for word in UNSPACED.sub(" ", rest).split())
        return spaced + len(UNSPACED.findall(rest)) // 2


def weight(key: str) -> int:
    """How much a word says, in letters."""
    return 3 if UNSPACED.match(key) else len(key)
