"""Works out what is hidden of a value that a guard has changed, fast enough for a million of them."""

from collections import Counter
from functools import lru_cache

from ...corpus.readers.user_records import Record
from ...corpus.records import KEYS, Value, with_text_at
from ...detectors.base import Detector
from ...entities import REDACTED
from ...model import Answer, Document, Edit, Payload, Prediction, Returned
from ...text.offsets import united
from ...visibility.changes import left_of
from ...visibility.edits import shared_end, shared_start
from ..replies import read_answer

MOST_REMEMBERED = 50_000
_PROOFS = 3
"""What a guard writes is a constant placeholder once it has hidden this many values of a field."""


class ValueReader:
    """Reads the changed values of one corpus of records."""

    def __init__(self, detector: Detector, language: str) -> None:
        self._detector, self._language = detector, language
        self._read_before: dict[tuple[str, str, str], Answer] = {}
        self._hides_all: Counter[tuple[str, str]] = Counter()
        """This counts the values of a field that a reply has hidden whole."""
        self._hides_a_part: Counter[tuple[str, str]] = Counter()
        """This counts those in which a placeholder has hidden the one stretch that it replaced."""

    def read(self, record: Record, value: Value, reply: str | None, elsewhere: list[str]) -> Answer:
        """Works out what is hidden of a changed value.

        That is slow, and most guards write a few placeholders over and over. So one that has replaced a whole
        value, or one stretch of it, several times is taken at its word from then on.
        """
        field, text, _ = value
        if elsewhere:
            return self._read_fully(record, value, reply, elsewhere)
        new = reply or ""
        if not new or self._hides_all[field, new] >= _PROOFS:
            return _one_edit(0, len(text), new)
        start = shared_start(text, new)
        kept = shared_end(text[start:], new[start:])
        end, middle = len(text) - kept, new[start : len(new) - kept]
        if start < end and self._hides_a_part[field, middle] >= _PROOFS:
            return _one_edit(start, end, middle)
        if answer := self._read_before.get((field, text, new)):
            return answer
        answer = self._read_fully(record, value, reply, [])
        hidden = united(one[:2] for one in answer.predictions)
        if not left_of(text, [(0, len(text))], hidden):
            answer, counts, placeholder = _one_edit(0, len(text), new), self._hides_all, new
        elif (
            hidden
            and start <= hidden[0][0]
            and hidden[-1][1] <= end
            and not left_of(text, [(start, end)], hidden)
        ):
            answer, counts, placeholder = _one_edit(start, end, middle), self._hides_a_part, middle
        else:
            counts, placeholder = Counter(), ""
        if len(counts) < MOST_REMEMBERED or (field, placeholder) in counts:
            counts[field, placeholder] += 1
        if len(self._read_before) < MOST_REMEMBERED:
            self._read_before[field, text, new] = answer
        return answer

    def _read_fully(self, record: Record, value: Value, reply: str | None, elsewhere: list[str]) -> Answer:
        whole = 0, len(value.text)
        is_a_key = value.field.endswith(KEYS)
        payload = None if is_a_key else Payload(with_text_at(record, value.location), *whole)
        document = Document("", self._language, value.text, private=True, payload=payload)
        returned = Returned([] if reply is None else [reply], elsewhere, part=whole)
        return read_answer(self._detector, document, Answer(returned=returned))


@lru_cache(maxsize=4096)
def _one_edit(start: int, end: int, placeholder: str) -> Answer:
    return Answer([Prediction(start, end, REDACTED)], edits=[Edit(start, end, placeholder)])
