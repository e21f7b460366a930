"""Counts what was left out or put right, for the summary."""

import re
from collections.abc import Callable
from functools import cache

_LINE_NUMBER = re.compile(r":\d+(?::|$)")


class Notes:
    """Gathers like notes into one line, as in "a.csv: 3 rows skipped as bad (first at a.csv:7)"."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._found: dict[tuple[str, str], tuple[int, str]] = {}

    def add(self, what: str, first: str, unit: str = "document") -> None:
        """`what` follows the count, as in "3 documents left out". `first` says where one of them is."""
        count, first = self._found.get((unit, what), (0, first))
        self._found[unit, what] = (count + 1, first)

    def lines(self, shown: Callable[[str], str] = str) -> list[str]:
        """`shown` gives a file's name as it may be printed."""
        shown = cache(shown)
        lines = []
        for (unit, what), (count, first) in self._found.items():
            file = _LINE_NUMBER.split(first)[0]
            where = shown(file) + first.removeprefix(file)
            if count == 1:
                lines.append(f"{self._name}: 1 {unit} {what} (at {where})")
            else:
                lines.append(f"{self._name}: {count} {unit}s {what} (first at {where})")
        return lines
