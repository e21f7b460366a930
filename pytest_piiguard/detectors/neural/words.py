"""Joins subwords into words, for models that were trained to tag only a word's first subword."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from ...text.characters import is_mark, is_telling

_UNSPACED = (
    "CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR",
    "TIBETAN",
)  # fmt: skip


class Word(NamedTuple):
    token: int
    """The index of the first subword."""
    start: int
    end: int


def join_subwords(
    text: str, offsets: Sequence[tuple[int, int]], word_ids: Sequence[int | None]
) -> list[Word]:
    """A tokenizer's words can be too long: SentencePiece's hold a name's comma, or a Chinese sentence."""
    words: list[Word] = []
    for token, (start, end) in enumerate(offsets):
        while end < len(text) and is_mark(text[end]):  # a tokenizer that strips accents leaves them out
            end += 1
        overlaps = words and start < words[-1].end
        shares_a_word = words and word_ids[token] == word_ids[token - 1]
        if overlaps or (shares_a_word and _is_unfinished(text, words[-1], start)):
            words[-1] = words[-1]._replace(end=max(end, words[-1].end))
        else:
            words.append(Word(token, start, end))
    return words


def _is_unfinished(text: str, word: Word, following: int) -> bool:
    only_a_space_marker = not text[word.start : word.end].strip()
    return only_a_space_marker or all(map(_is_in_spaced_word, text[word.end - 1 : following + 1]))


@cache
def _is_in_spaced_word(character: str) -> bool:
    spelled = is_telling(character) or unicodedata.category(character) == "Cf"
    return spelled and not unicodedata.name(character, "").startswith(_UNSPACED)
