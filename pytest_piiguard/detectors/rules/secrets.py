"""Finds credentials: by their own form, or after a word such as "password"."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ...model import Prediction
from ...text.characters import HAN, LETTERS, shape_of
from .table import Language, any_word

_FORMS = re.compile(
    r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?:[^-]|-(?!----))*+(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?)"
    r"|(?<![A-Za-z0-9_-])(eyJ[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]*)"
    r"|(?:Bearer|Authorization: Basic) ([A-Za-z0-9._~+/-]{12,}=*)"
    r"|://[^\s:/@]{0,64}:([^\s/]{1,128})@"
)
TOKEN = re.compile(r"[A-Za-z0-9_+-]{20,}={0,2}")
_PREFIXED = re.compile(r"[a-z]{2,10}(?:[_-][a-z]{2,10})?_(?=[A-Za-z]*\d)[A-Za-z0-9]{20,}")
_VALUE = rf"[^\s\"'`<>{HAN}\u3001-\u303f।«»“”„]"
_ASSIGNED = re.compile(
    rf"[\"']? ?[:=]>? ?(?:\"([^\"\n]{{4,200}})\"|'([^'\n]{{4,200}})'|({_VALUE}{{4,2000}}))"
)
_WORDS = re.compile(f"{_VALUE}{{1,2000}}")
_PLAIN = re.compile(
    rf"[(-]?[{LETTERS}]+(?:[-/.][{LETTERS}]+)*|[\d./:-]+|[*x•]+|.*://.*|.+@.+\.[a-z]+|[$%]?\{{.*"
)
_REACH = 48


class Secrets:
    def __init__(self, tables: Sequence[Language]) -> None:
        self._cues = re.compile(any_word(*(table.cues.get("SECRET", "") for table in tables)))

    def find(self, text: str) -> Iterator[Prediction]:
        yield from by_form(text)
        for cue in self._cues.finditer(text):
            if span := _assigned(text, cue.end()) or _nearby(text, cue.end()):
                yield Prediction(*span, "SECRET")
        for token in TOKEN.finditer(text):
            if _PREFIXED.fullmatch(token[0]) or _looks_random(token[0]):
                yield Prediction(*token.span(), "SECRET")


def by_form(text: str) -> Iterator[Prediction]:
    for match in _FORMS.finditer(text):
        yield Prediction(*match.span(match.lastindex or 0), "SECRET")


def _assigned(text: str, position: int) -> tuple[int, int] | None:
    if not (match := _ASSIGNED.match(text, position)):
        return None
    if not match[3]:
        return match.span(match.lastindex or 0)
    value = match[3].rstrip(".,;:)]}")
    # After a colon in prose, an ordinary word is the start of a sentence.
    if value and (match[0][0] == "=" or value.isdigit() or not _PLAIN.fullmatch(value)):
        return match.start(3), match.start(3) + len(value)
    return None


def _nearby(text: str, position: int) -> tuple[int, int] | None:
    end = position
    while first := _WORDS.search(text, end, position + _REACH):
        word = _WORDS.match(text, first.start()) or first
        value, end = word[0].lstrip(":=(,").rstrip(".,;:)]}"), word.end()
        if len(value) >= 6 and not _PLAIN.fullmatch(value.rstrip("!?")):
            start = word.start() + word[0].index(value)
            return start, start + len(value)
    return None


def _looks_random(token: str) -> bool:
    """Random text changes between lower case, upper case and digits far more often than a name in code."""
    kinds = [shape for shape in shape_of(token) if shape in "Aa9"]
    changes = sum(one != other for one, other in pairwise(kinds))
    return len(set(kinds)) == 3 and changes >= 0.4 * len(token) and kinds.count("a") < 0.65 * len(token)
