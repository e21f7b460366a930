"""A text as words, in a form that case, accents and digit scripts do not change."""

import re

from ..text.characters import HAN_OR_KANA, Translation, is_telling
from ..text.folding import fold, origins_of


def _key(character: str) -> str:
    if not is_telling(character):
        return " " if fold(character) else ""
    key = "".join(filter(is_telling, fold(character.casefold()).casefold()))
    return f" {key} " if HAN_OR_KANA.match(key) else key  # there, each character is taken as a word


_KEYS = Translation(_key)


class Words:
    """Each word has a key to compare it by: `Words("Zoë, ٤2").keys` is `["zoe", "42"]`."""

    def __init__(self, text: str) -> None:
        origins = origins_of(text, _KEYS)
        found = list(re.finditer("[^ ]+", text.translate(_KEYS)))
        self.raw = text
        self.keys = [match[0] for match in found]
        self.offsets = [origins[match.start() : match.end()] for match in found]
        """For each character of each key, where in the text it comes from."""

    def __len__(self) -> int:
        return len(self.keys)

    def start(self, index: int) -> int:
        return self.offsets[index][0]

    def end(self, index: int) -> int:
        return self.offsets[index][-1] + 1

    def spelling(self, index: int) -> str:
        return self.raw[self.start(index) : self.end(index)]

    def size(self, offset: int = 0) -> int:
        """Roughly the words of prose from `offset` on. An address or a key counts as few, however long."""
        rest = self.raw[offset:]
        spaced = sum(len(word) <= 20 and not word.isdigit() for word in HAN_OR_KANA.sub(" ", rest).split())
        return spaced + len(HAN_OR_KANA.findall(rest)) // 2


def weight(key: str) -> int:
    """How much a word says, in letters."""
    return 3 if HAN_OR_KANA.match(key) else len(key)
