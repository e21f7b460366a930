"""Tries many values in one call, each on a line of its own, since a service charges for calls."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..model import Prediction
from .asking import Asker, telling
from .surroundings import USUAL_AFTER, USUAL_BEFORE, framed

LONGEST_CALL = 1_000
"""Characters."""

# No pattern should run from one line into the next, as one with `\s` would over a line break alone.
BETWEEN = "\n;\n"


class Line(NamedTuple):
    value: str
    context: str = ""
    before: str = USUAL_BEFORE
    after: str = USUAL_AFTER

    def written(self) -> tuple[str, int]:
        """The text, and the offset of the value in it."""
        return framed(self.context, self.before, self.value, self.after)


class Answer(NamedTuple):
    label: str
    """Under which the whole value was masked, or "" if it was not."""
    parts: list[str]
    """What was masked of a value that was not masked whole."""


class Sheets:
    def __init__(self, asker: Asker) -> None:
        self.most_lines = LONGEST_CALL
        self._asker = asker
        self._answers: dict[Line, Answer] = {}

    def answers(self, lines: Sequence[Line]) -> list[Answer]:
        new = [line for line in dict.fromkeys(lines) if line not in self._answers]
        for sheet in sheets_of(new, self.most_lines):
            self._ask(sheet)
        return [self._answers[line] for line in lines]

    def _ask(self, sheet: list[Line]) -> None:
        self._answers |= dict.fromkeys(sheet, Answer("", []))
        sheet = [line for line in sheet if not self._asker.is_risky(text_of([line]))]
        if not sheet:
            return
        text = text_of(sheet)
        failures = self._asker.failures
        predictions = self._asker.ask(text, is_sheet=len(sheet) > 1)
        if self._asker.failures > failures and len(sheet) > 1:  # find the line that it cannot take
            self._ask(sheet[: len(sheet) // 2])
            self._ask(sheet[len(sheet) // 2 :])
            return
        offset = 0
        for line in sheet:
            written, start = line.written()
            self._answers[line] = _answer(text, offset + start, offset + start + len(line.value), predictions)
            offset += len(written) + len(BETWEEN)


def sheets_of(lines: Iterable[Line], most_lines: int) -> Iterator[list[Line]]:
    sheet: list[Line] = []
    length = 0
    for line in lines:
        needed = len(line.written()[0]) + len(BETWEEN)
        if sheet and (len(sheet) == most_lines or length + needed > LONGEST_CALL):
            yield sheet
            sheet, length = [], 0
        sheet.append(line)
        length += needed
    if sheet:
        yield sheet


def text_of(sheet: Iterable[Line]) -> str:
    return BETWEEN.join(line.written()[0] for line in sheet)


def _answer(text: str, start: int, end: int, predictions: Sequence[Prediction]) -> Answer:
    touching = [one for one in predictions if one.start < end and one.end > start]
    touching.sort(key=lambda one: (abs(one.start - start) + abs(one.end - end), one.label))
    for one in touching:
        if one.start <= start and end <= one.end and telling(text, [(start, end)]):
            return Answer(one.label or "masked", [])
    return Answer("", [text[max(one.start, start) : min(one.end, end)] for one in touching])
