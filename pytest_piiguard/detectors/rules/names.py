"""Finds a name only beside a title or after a label. There is no list of names."""

import re
from collections.abc import Iterator, Sequence

from ...model import Prediction
from ...text.characters import CAPITALS, HAN, LETTERS
from .table import Language, any_word

_PARTICLE = r"(?:(?:van|von|de[nrl]?|d[aio]s?|du|della|l[ae]|te[nr]?|zu|af) ){0,2}(?:d')?"
_CAPITALISED = rf"{_PARTICLE}[{CAPITALS}](?:\.|'?[{LETTERS}]{{1,30}}(?:['-][{LETTERS}]{{1,30}}){{0,2}})"
_CASELESS = r"[\u0621-\u065f\u066e-\u06d3\u0900-\u0963\u0971-\u09e3]{2,20}"


class Names:
    def __init__(self, tables: Sequence[Language]) -> None:
        titles = any_word(*(table.titles for table in tables))
        labels = any_word(*(table.labels for table in tables))
        after = any_word(*(table.titles_after for table in tables))
        stops = any_word(*(table.stops + "," + table.titles_after for table in tables))
        caseless, han = f"(?!{stops}){_CASELESS}", f"(?!{stops})[{HAN}]"
        name = rf"{_CAPITALISED}(?: {_CAPITALISED}){{0,3}}|{caseless}(?: {caseless}){{0,2}}|(?:{han}){{2,3}}"
        self._introduced = re.compile(
            rf"(?:{titles} ?|{labels}[\"']? ?[:=] ?[\"']?)(?:{titles} ?){{0,3}}+({name})"
        )
        self._title_after = re.compile(after)
        self._before_title = re.compile(
            rf"((?:{han}){{1,3}}|(?<![{LETTERS}]){caseless}(?: {caseless})?) ?(?={after}\Z)"
        )

    def find(self, text: str) -> Iterator[Prediction]:
        for match in self._introduced.finditer(text):
            yield Prediction(*match.span(1), "PERSON")
        for title in self._title_after.finditer(text):
            if name := self._before_title.search(text, max(title.start() - 42, 0), title.end()):
                yield Prediction(*name.span(1), "PERSON")
