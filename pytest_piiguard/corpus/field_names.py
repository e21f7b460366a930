"""Names the fields of the user's records, and hides the keys that may be values.

A field's name is printed and stored. It is the keys above a value, joined by dots, such as `contact.email`.
Lists add nothing to it. But a key may be a value, as in `{"balances": {"kowalska": 12}}`, so one that is not
known to be safe becomes `*`. A key is safe on any of these grounds:

1. The config names it, in `protect` or `keep`.
2. It is made of ordinary words for fields, from `fixtures/fields/`.
3. It is a part of the layout: most records have it, it is spelt as code spells names, and no value repeats
   it. Below the top level, it must also have an ordinary word.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from ..text.folding import words_of_name
from .generate.fields import names_in
from .store import PACKS

HIDDEN = "*"

_NAME = re.compile(r"[@$_]{0,2}[^\W\d]+(?:[ ._-][^\W\d]+)*[ _-]?\d{0,2}")
_MOST_REMEMBERED = 100_000
_SAMPLE = 1_000


class FieldNamer:
    """Names the fields of one corpus.

    >>> names = FieldNamer([{"contact": {"ann@example.org": 1}}], configured=[], has_a_header=False)
    >>> names.of(names.of("", "contact"), "ann@example.org")
    'contact.*'
    """

    def __init__(
        self, records: Sequence[dict[str, Any]], configured: Iterable[str], has_a_header: bool
    ) -> None:
        """Takes the first records, from which it learns the layout, and the fields that the config names."""
        self._configured = [f".{name}." for name in configured]
        self._names: dict[tuple[str, object], str] = {}
        self._columns = list(records[0]) if has_a_header else []
        sample = records[:_SAMPLE]
        counts: Counter[str] = Counter()
        self._words_of_values: set[str] = set()
        for record in sample:
            keys: set[str] = set()
            for text in _keys_and_strings(record, keys):
                self._words_of_values.update(words_of_name(text[:_SAMPLE]))
            counts.update(keys)
        self._usual = {key for key, count in counts.items() if count > 1 and 2 * count >= len(sample)}
        self.lacks_a_header = has_a_header and not _is_a_header(self._columns, self._configured)
        """The first row of the table may be data, so none of its cells is shown."""
        if has_a_header:
            self._usual = set() if self.lacks_a_header else self._usual.union(self._columns)

    def of(self, parent: str, key: object) -> str:
        """Names the field under a key, given the name of the field around it, which is "" at the top."""
        if (name := self._names.get((parent, key))) is None:
            if self._is_safe(str(key), is_at_the_top=not parent):
                name = f"{parent}.{key}" if parent else str(key)
            elif not parent and key in self._columns:
                name = f"column {self._columns.index(str(key)) + 1}"
            else:
                name = f"{parent}.{HIDDEN}" if parent else HIDDEN
            if len(self._names) < _MOST_REMEMBERED:
                self._names[parent, key] = name
        return name

    def _is_safe(self, key: str, is_at_the_top: bool) -> bool:
        if any(f".{key}." in name for name in self._configured):
            return True
        if not _NAME.fullmatch(key) or (is_at_the_top and self.lacks_a_header):
            return False
        words, unknown = _words_in(key)
        if not unknown:
            return bool(words)
        if key not in self._usual or not self._words_of_values.isdisjoint(unknown):
            return False
        if len(unknown) < len(words):
            return is_at_the_top or " " not in key
        return is_at_the_top and key.isascii() and key.islower() and not {" ", "."} & set(key)


def matches(pattern: str, name: str) -> bool:
    """Tells whether a field of the config takes in a field. It does all below it too, and `*` is any key.

    >>> matches("users.*", "users.admin.email")
    True
    """
    wanted, keys = pattern.split("."), name.split(".")
    return len(wanted) <= len(keys) and all(
        one in (HIDDEN, key) for one, key in zip(wanted, keys, strict=False)
    )


def _is_a_header(cells: Sequence[str], configured: Sequence[str]) -> bool:
    """Tells whether the first row of a table names its columns, as opposed to being its first record."""
    if any(f".{cell}." in configured for cell in cells):
        return True
    is_data = any(re.search(r"\w@\w|\d{5}|\d[ -]\d{3}", cell) for cell in cells)
    return not is_data and any(len(words) > len(unknown) for words, unknown in map(_words_in, cells))


def _words_in(key: str) -> tuple[list[str], list[str]]:
    """Returns the words of a key, and those of them that are not ordinary."""
    words = [word for word in words_of_name(key.rstrip("0123456789")) if not word.isdigit()]
    known = _ordinary_words()
    return words, [word for word in words if known.isdisjoint((word, word[:-1] * word.endswith("s")))]


@cache
def _ordinary_words() -> frozenset[str]:
    names = [name.words for language in ("en", "pl") for name in names_in(language)]
    return frozenset(words_of_name(" ".join([(PACKS / "fields" / "words.txt").read_text("utf-8"), *names])))


def _keys_and_strings(value: Any, keys: set[str]) -> Iterator[str]:
    """Yields the strings within a value, and adds its keys to `keys`."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        keys.update(value if isinstance(value, dict) else ())
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _keys_and_strings(inner, keys)
