"""Names the fields of the user's records, and hides the keys that may be values.

A field's name is printed and stored. It is the keys above a value, joined by dots, such as `contact.email`.
Lists add nothing to it. But a key may be a value, as in `{"balances": {"kowalska": 12}}`, so one that is not
known to be safe becomes `*`. A key is safe on any of these grounds:

1. The config names it, in `protect` or `keep`.
2. It is made of ordinary words for fields, from `fixtures/fields/`. If it is written as a surname is, as
   `Price`, most records must have it too.
3. It is a part of the layout: most records have it, it is spelt as code spells names, the keys beside it are
   mostly ordinary, and no name or login among the values repeats it. Below the top level, it must also have
   an ordinary word.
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
_DATA = re.compile(r"\w@\w|\d{5}|\d[ -]\d{3}|\d[-./]\d\d?[-./]\d")
_MOST_REMEMBERED = 100_000
_SAMPLE = 1_000


class FieldNamer:
    """Names the fields of one corpus.

    >>> names = FieldNamer([{"contact": {"ann@example.org": 1}}], configured=[])
    >>> names.of(names.of("", "contact"), "ann@example.org")
    'contact.*'
    """

    def __init__(
        self,
        records: Sequence[dict[str, Any]],
        configured: Iterable[str],
        headers: Sequence[Sequence[str]] = (),
    ) -> None:
        """Learns the layout from the first records, and from the first row of each file that is a table."""
        self._configured = [f".{name}." for name in configured]
        self._names: dict[tuple[str, object], str] = {}
        self._columns = {cell: number for cells in reversed(headers) for number, cell in enumerate(cells, 1)}
        sample, self._words_of_values = records[:_SAMPLE], set[str]()
        counts: Counter[str] = Counter()
        groups: set[frozenset[str]] = set()
        for record in sample:
            own: set[frozenset[str]] = set()
            for text in _keys_and_strings(record, own):
                if " " not in text or text.istitle():  # it is no sentence
                    self._words_of_values.update(words_of_name(text[:_SAMPLE]))
            counts.update(frozenset[str]().union(*own))
            groups |= own
        real = [cells for cells in headers if self._is_a_header(cells)]
        self._data = set(self._columns).difference(*real)
        """These cells stand only in first rows that may be data."""
        self._usual = {key for key, count in counts.items() if count > 1 and 2 * count >= len(sample)}.union(
            *real
        )
        layouts = {*(group & self._usual for group in groups), *map(frozenset, real)}
        self._in_a_layout = {key for keys in layouts if self._are_mostly_ordinary(keys) for key in keys}

    @property
    def lacks_a_header(self) -> bool:
        """Tells whether the first row of a table may be data, so that its cells are not shown."""
        return bool(self._data)

    def of(self, parent: str, key: object) -> str:
        """Names the field under a key, given the name of the field around it, which is "" at the top."""
        if (name := self._names.get((parent, key))) is None:
            if self._is_safe(str(key), is_at_the_top=not parent):
                name = f"{parent}.{key}" if parent else str(key)
            elif not parent and key in self._columns:
                name = f"column {self._columns[str(key)]}"
            else:
                name = f"{parent}.{HIDDEN}" if parent else HIDDEN
            if len(self._names) < _MOST_REMEMBERED:
                self._names[parent, key] = name
        return name

    def _is_safe(self, key: str, is_at_the_top: bool) -> bool:
        if self._is_configured(key):
            return True
        if not _NAME.fullmatch(key) or (is_at_the_top and key in self._data):
            return False
        words, unknown = _words_in(key)
        if not unknown:
            may_be_a_surname = key.istitle() and key.replace(" ", "").isalpha()
            return bool(words) and (key in self._usual or not may_be_a_surname)
        if (
            key not in self._in_a_layout
            or {" ", "."} & set(key)
            or self._words_of_values.intersection(unknown)
        ):
            return False
        return len(unknown) < len(words) or (is_at_the_top and key.isascii() and key.islower())

    def _is_configured(self, key: str) -> bool:
        return any(f".{key}." in name for name in self._configured)

    def _is_a_header(self, cells: Sequence[str]) -> bool:
        """Tells whether the first row of a table names its columns, as opposed to being its first record."""
        if any(f".{cell}." in self._configured for cell in cells):
            return True
        return not any(map(_DATA.search, cells)) and self._are_mostly_ordinary(cells)

    def _are_mostly_ordinary(self, keys: Iterable[str]) -> bool:
        """Tells whether some of these keys are all ordinary, and so are more than half of their words."""
        parts = [([key], []) if self._is_configured(key) else _words_in(key) for key in keys]
        has_a_plain_one = any(words and not unknown for words, unknown in parts)
        return has_a_plain_one and sum(len(words) - 2 * len(unknown) for words, unknown in parts) > 0


def is_ordinary(name: str) -> bool:
    """Tells whether a name has only ordinary words and small numbers, as `customers-2024` has."""
    return not _words_in(name)[1] and not _DATA.search(re.sub(r"\b0+", "", name))


def matches(pattern: str, name: str) -> bool:
    """Tells whether a field of the config takes in a field. It does all below it too, and `*` is any key.

    >>> matches("users.*", "users.admin.email")
    True
    """
    wanted, keys = pattern.split("."), name.split(".")
    return len(wanted) <= len(keys) and all(
        one in (HIDDEN, key) for one, key in zip(wanted, keys, strict=False)
    )


def _words_in(key: str) -> tuple[list[str], list[str]]:
    """Returns the words of a key, and those of them that are not ordinary."""
    words = [word for word in words_of_name(key.rstrip("0123456789")) if not word.isdigit()]
    known = _ordinary_words()
    return words, [word for word in words if known.isdisjoint((word, word[:-1] * word.endswith("s")))]


@cache
def _ordinary_words() -> frozenset[str]:
    names = [name.words for language in ("en", "pl") for name in names_in(language)]
    return frozenset(words_of_name(" ".join([(PACKS / "fields" / "words.txt").read_text("utf-8"), *names])))


def _keys_and_strings(value: Any, keys: set[frozenset[str]]) -> Iterator[str]:
    """Yields the strings within a value, and adds the keys of each of its dicts to `keys`."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        keys.add(frozenset(value if isinstance(value, dict) else ()))
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _keys_and_strings(inner, keys)
