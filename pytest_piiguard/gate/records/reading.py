"""Works out what is hidden of a value that a guard has changed, fast enough for a million of them."""

import re
from collections import Counter, defaultdict
from functools import lru_cache

from ...corpus.readers.user_records import Record
from ...corpus.records import KEYS, Value, with_text_at
from ...detectors.base import Detector
from ...entities import REDACTED
from ...model import Answer, Copy, Document, Edit, Payload, Prediction, Returned
from ...text.offsets import united
from ...visibility.changes import left_of
from ...visibility.copies import ELSEWHERE, PLAIN
from ...visibility.edits import shared_end, shared_start
from ..replies import read_answer
from .values import UNCHANGED

MOST_REMEMBERED = 50_000
_PROOFS = 3
"""A string is a constant of the guard's once it has shown nothing of this many values of a field."""
_PROOFS_OF_A_FORM = 200
"""The same holds for tokens or fakes of one length and alphabet, if none of them has ever shown anything."""
_RUN = 5
"""A string that has so many characters in a row of a value is always read."""
_HEXADECIMAL = re.compile(r"[0-9a-f]+|[0-9A-F]+")


class _Harmless:
    """Learns which of the strings that a guard writes show nothing of a field's values.

    A string's *form* is its length, and whether it is hexadecimal.
    """

    def __init__(self) -> None:
        self._strings: Counter[str] = Counter()
        self._forms: Counter[tuple[int, bool]] = Counter()
        self._doubted: set[tuple[int, bool]] = set()

    def has(self, string: str, text: str) -> bool:
        """Tells whether a string need not be searched for a value's text."""
        if self._strings.get(string, 0) >= _PROOFS:
            return text not in string or len(text) < _RUN - 1
        form = _form_of(string)
        if self._forms[form] < _PROOFS_OF_A_FORM or form in self._doubted:
            return False
        text, string = text.casefold(), string.casefold()
        if text in string or text[: _RUN - 1] in string or text[1 - _RUN :] in string:
            return False
        return not any(text[at : at + _RUN] in string for at in range(1, len(text) - _RUN))

    def learn(self, strings: list[str], showed_nothing: bool) -> None:
        """Takes note of what was written for one value."""
        for string in set(strings):
            if not showed_nothing:
                self._doubted.add(_form_of(string))
                self._strings.pop(string, None)
                continue
            self._forms[_form_of(string)] += 1
            if len(self._strings) < MOST_REMEMBERED or string in self._strings:
                self._strings[string] += 1


class ValueReader:
    """Reads the values of one corpus of records.

    Reading is slow, and most guards write a few placeholders over and over, or tokens of one form. So what
    has often hidden a value whole, or the one stretch that it replaced, is taken at its word from then on.
    """

    def __init__(self, detector: Detector, language: str) -> None:
        self._detector, self._language = detector, language
        self._read_before: dict[tuple[str, ...], Answer] = {}
        self._for_all: defaultdict[str, _Harmless] = defaultdict(_Harmless)
        """This has, by field, what stands for a whole value."""
        self._for_a_part: defaultdict[str, _Harmless] = defaultdict(_Harmless)
        self._elsewhere: defaultdict[str, _Harmless] = defaultdict(_Harmless)
        self._copied: Counter[str] = Counter()
        """This counts the values of a field that stood somewhere else, just as they were."""
        self._stayed: Counter[str] = Counter()
        """This counts those that came back unchanged, and not by chance."""

    def read_unchanged(self, record: Record, value: Value) -> Answer:
        """Gives the answer for a value that came back as it was, which a random fake may do by chance."""
        if self._stayed[value.field] < _PROOFS:
            if (answer := self._read_fully(record, value, value.text, [])).predictions:
                return answer
            self._stayed[value.field] += 1
        return UNCHANGED

    def read(self, record: Record, value: Value, reply: str | None, elsewhere: list[str]) -> Answer:
        """Works out what is hidden of a changed value, given its reply and the strings that may copy it."""
        field, text, new = value.field, value.text, reply or ""
        if elsewhere and self._copied[field] >= _PROOFS and text in elsewhere:
            return copied(text)
        is_nowhere_else = not elsewhere or all(self._elsewhere[field].has(one, text) for one in elsewhere)
        if is_nowhere_else and (not new or self._for_all[field].has(new, text)):
            return _one_edit(0, len(text), new)
        start = shared_start(text, new)
        kept = shared_end(text[start:], new[start:])
        end, middle = len(text) - kept, new[start : len(new) - kept]
        is_one_stretch = start < end and end - start < len(text)
        if is_nowhere_else and is_one_stretch and self._for_a_part[field].has(middle, text[start:end]):
            return _one_edit(start, end, middle)
        if answer := self._read_before.get((field, text, new, *elsewhere)):
            return answer

        answer = self._read_fully(record, value, reply, elsewhere)
        hidden = united(one[:2] for one in answer.predictions)
        hides_all = not left_of(text, [(0, len(text))], hidden)
        hides_the_stretch = bool(hidden) and start <= hidden[0][0] and hidden[-1][1] <= end
        hides_the_stretch = hides_the_stretch and not left_of(text, [(start, end)], hidden)
        self._copied[field] += not hidden and text in elsewhere
        self._elsewhere[field].learn(elsewhere, not answer.copies)
        self._for_all[field].learn([new], hides_all)
        if hides_all:
            answer = _one_edit(0, len(text), new)
        elif is_one_stretch:
            self._for_a_part[field].learn([middle], hides_the_stretch)
            answer = _one_edit(start, end, middle) if hides_the_stretch else answer
        if len(self._read_before) < MOST_REMEMBERED:
            self._read_before[field, text, new, *elsewhere] = answer
        return answer

    def _read_fully(self, record: Record, value: Value, reply: str | None, elsewhere: list[str]) -> Answer:
        whole = 0, len(value.text)
        is_a_key = value.field.endswith(KEYS)
        payload = None if is_a_key else Payload(with_text_at(record, value.location), *whole)
        document = Document("", self._language, value.text, private=True, payload=payload)
        returned = Returned([] if reply is None else [reply], elsewhere, part=whole)
        return read_answer(self._detector, document, Answer(returned=returned))


def copied(text: str) -> Answer:
    """Gives the answer for a value that has left its place, and stands elsewhere in the result."""
    return Answer(copies=[Copy(0, len(text), f"{PLAIN} {ELSEWHERE}")])


def _form_of(string: str) -> tuple[int, bool]:
    return len(string), bool(_HEXADECIMAL.fullmatch(string))


@lru_cache(maxsize=4096)
def _one_edit(start: int, end: int, placeholder: str) -> Answer:
    return Answer([Prediction(start, end, REDACTED)], edits=[Edit(start, end, placeholder)])
