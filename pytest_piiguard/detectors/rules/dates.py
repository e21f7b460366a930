"""Finds dates. One is a date of birth only where a word says so, which also spares a list of months."""

import re
from collections.abc import Iterator

from ...model import Prediction
from ...text.characters import LETTERS
from .context import Context

_DAY = r"(?:[12]\d|3[01]|0?[1-9])"
_YEAR = r"(?:1[3489]|20)\d\d"  # Persian and Bengali calendars are in their 1300s and 1400s
_MONTH = rf"[{LETTERS}]{{2,14}}\.?"
_ORDINAL = rf"(?:\.o?|-?[{LETTERS}]{{1,3}}|:[ae])?"
DATE = re.compile(
    r"(?=[\dA-Z一二])(?:"  # one test rules out most positions
    rf"(?<!\d)(?:{_YEAR}([./-]){_DAY}\1{_DAY}"
    rf"|{_DAY}([./-]) ?{_DAY}\2 ?(?:{_YEAR}|\d\d)"
    rf"|{_DAY}/{_DAY}[ -]{_YEAR}"
    rf"|{_YEAR} ?年 ?\d\d? ?月 ?{_DAY} ?[日号]?"
    rf"|{_DAY}{_ORDINAL}[\s./-](?:de |of )?{_MONTH}(?: ماه)?,?[\s/-](?:del? |سال )?{_YEAR}"
    rf")(?!\d)"
    rf"|(?<![A-Za-z])[A-Z][A-Za-z]{{2,8}}\.? {_DAY}(?:st|nd|rd|th)?,?\s{_YEAR}(?!\d)"
    r"|[一二][〇零一二三四五六七八九]{3}年[一二三四五六七八九十]{1,2}月[一二三四五六七八九十]{1,3}[日号])"
)


def births(text: str, context: Context) -> Iterator[Prediction]:
    for match in DATE.finditer(text):
        if context.distance("DATE_OF_BIRTH", text, *match.span(), checked=False) is not None:
            yield Prediction(*match.span(), "DATE_OF_BIRTH")
