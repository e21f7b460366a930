"""Splits a text into words, and compares texts by them."""

import re
import unicodedata
from functools import lru_cache
from itertools import groupby

from .characters import is_accent, is_letter, is_mark

_WORD = re.compile(r"\d+|[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_UNSTROKED = str.maketrans("łøđħı", "lodhi")
_SHORTEST_QUOTE = 4
"""A shorter value, such as "US", is part of a label by chance."""
_SHORTEST_GLUED_QUOTE = 6


def words_in(text: str) -> list[str]:
    """Its runs of letters, as they are written: `words_in("ŻAK_7b")` is `["ŻAK", "b"]`."""
    return ["".join(run) for are_letters, run in groupby(text, is_letter) if are_letters]


@lru_cache(maxsize=4096)
def words_of(text: str) -> tuple[str, ...]:
    """Its runs of letters and of digits, made plain: `words_of("ŻAK_7b")` is `("zak", "7", "b")`."""
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return _lower_words("".join(one for one in decomposed if not is_mark(one)))


@lru_cache(maxsize=4096)
def words_of_name(text: str) -> tuple[str, ...]:
    """The same, where a capital starts a word: `words_of_name("ŁucjaŻak")` is `("lucja", "zak")`."""
    plain = "".join(one for one in unicodedata.normalize("NFKD", text) if not is_accent(one))
    return _lower_words(_CAMEL_HUMP.sub(" ", plain))


def _lower_words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold().translate(_UNSTROKED)))


def quotes(label: str, value: str) -> bool:
    """Whether a label holds the value, however it is spelt: `quotes("NAME_ZOE_LEE", "Zoë Lee")` is `True`."""
    label_words, value_words = words_of(label), words_of(value)
    bare_label, bare_value = "".join(label_words), "".join(value_words)
    if label.strip() == value.strip() or (bare_value and bare_label == bare_value):
        return True
    if len(bare_value) >= _SHORTEST_GLUED_QUOTE and bare_value in bare_label:
        return True
    if len(bare_value) >= _SHORTEST_QUOTE or not bare_value.isascii():
        return value in label or set(value_words) <= set(label_words)
    return False
