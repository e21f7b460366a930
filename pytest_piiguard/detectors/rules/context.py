"""Decides what the words around a number say about it. It reads a fixed distance, so time stays linear."""

import re
from collections.abc import Sequence
from functools import cached_property

from .table import Language, any_word

_BEFORE, _AFTER, _NEXT_TO = 80, 40, 32

_NUMBER = re.compile(r"\d(?:[ ./-]?\d){3}")
# A full stop after a short word is taken for an abbreviation: "tel. Anny", "Nr. 5".
_NEW_TOPIC = re.compile(r"\d{3}|[!?;।。؟]|\w{5}\.\s|\n\s*\n")
_CLAUSE_END = re.compile(r"[\d,.!?;।。؟\n]")
_OWN_VALUE = re.compile(r"[^\d,!?;।。؟\n)]{0,20}\d")


class Context:
    def __init__(self, tables: Sequence[Language]) -> None:
        self._tables = tables
        self._cues = {}
        for entity in set().union(*(table.cues for table in tables)):
            self._cues[entity] = re.compile(any_word(*(table.cues.get(entity, "") for table in tables)))

    @cached_property
    def _lookalikes(self) -> re.Pattern[str]:
        return re.compile(any_word(*(table.lookalikes for table in self._tables)))

    def distance(self, entity: str, text: str, start: int, end: int, *, checked: bool) -> int | None:
        """How far off a context word is that speaks of this value; None if there is none.

        A word reaches over other numbers, as in a list, only to a value that passed a check.
        """
        cues = self._cues[entity]
        if cue := _last(cues, text, start - _BEFORE, start):
            rival = self._rival(entity, text, cue.end(), start)
            if checked:
                holds = not rival or not _NEW_TOPIC.search(text, cue.end(), rival.start())
            else:
                holds = not rival and not _NUMBER.search(text, cue.end(), start)
            if holds:
                return start - cue.end()
        cue = cues.search(text, end, end + _AFTER)
        if cue and not _CLAUSE_END.search(text, end, cue.start()) and not _OWN_VALUE.match(text, cue.end()):
            return None if self.denies(entity, text, start) else _BEFORE + cue.start() - end
        return None

    def denies(self, entity: str, text: str, start: int) -> bool:
        """Whether the words just before a value call it an order number, a phone number or the like."""
        rival = self._rival(entity, text, start - _NEXT_TO, start)
        return rival is not None and not _NEW_TOPIC.search(text, rival.end(), start)

    def _rival(self, entity: str, text: str, start: int, end: int) -> re.Match[str] | None:
        rival = _last(self._lookalikes, text, start, end)
        if entity == "PHONE":
            return rival
        return _last(self._cues["PHONE"], text, rival.end() if rival else start, end) or rival


def _last(pattern: re.Pattern[str], text: str, start: int, end: int) -> re.Match[str] | None:
    matches = list(pattern.finditer(text, max(start, 0), end))
    return matches[-1] if matches else None
