"""Finds street addresses by each country's layout."""

import re
from collections.abc import Iterator, Sequence

from ...model import Prediction
from ...text.characters import CAPITALS, HAN, LETTERS
from ...text.folding import fold
from .table import Language

_WORD = rf"[{CAPITALS}][{LETTERS}'-]{{0,30}}"
_LINK = r"(?:(?:d[aeiou]s?|de[lnr]|dell[aeo]|degli|dei|l[aeo]s?|van|aan|am|an|im|sur|nad|i) |(?:[dl]|dell)')"
PARTS = {
    "<start>": rf"(?<![{LETTERS}0-9])",
    "<word>": _WORD,
    "<stem>": rf"[{CAPITALS}][{LETTERS}-]{{1,30}}?",
    "<name>": rf"{_LINK}{{0,2}}(?:\d\d? |[{LETTERS}]{{1,4}}\. ?)?{_WORD}(?: {_LINK}{{0,2}}{_WORD}){{0,4}}",
    "<town>": rf"{_WORD}(?: {_LINK}{{0,2}}{_WORD}){{0,2}}",
    "<house>": rf"\d{{1,5}}(?: ?[A-ZА-Д]|-?[a-zа-дА-Д])?(?:[/-]\d{{1,4}}[A-Za-z]?)?(?![{LETTERS}0-9])",
    "<,>": r"(?:,\s?|\s(?:- )?)",
    "<any>": rf"[{LETTERS}0-9/#.-]{{1,24}}",
    "<han>": f"[{HAN}]",
}


class Addresses:
    def __init__(self, tables: Sequence[Language]) -> None:
        self._layouts = []
        for table in tables:
            for layout in map(fold, table.addresses):
                self._layouts.append(re.compile(re.sub("|".join(PARTS), lambda part: PARTS[part[0]], layout)))

    def find(self, text: str) -> Iterator[Prediction]:
        for layout in self._layouts:
            for match in layout.finditer(text):
                yield Prediction(*match.span(match.lastindex or 0), "ADDRESS")
