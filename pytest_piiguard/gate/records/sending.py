"""Gives the user's records to a guard, and reads what it made of each value.

A guard that takes a dict gets each record, one that takes messages gets a record's `messages`, and one that
takes a table gets many records in a frame. Any other cannot take a record whole, so it gets each value by
itself, under its field's name if its carrier has names.
"""

from collections.abc import Callable, Container, Mapping, Sequence
from contextlib import nullcontext
from copy import deepcopy
from functools import partial
from itertools import islice
from time import perf_counter
from typing import Any

from ...carriers.base import wrong_type
from ...carriers.data import DataCarrier
from ...carriers.log import LogCarrier
from ...carriers.messages import MessagesCarrier
from ...carriers.payloads import PayloadCarrier, dict_after
from ...carriers.table import Columns, TableCarrier
from ...carriers.templates import TEXT
from ...corpus.readers import guarded as reading
from ...corpus.readers.user_records import Record
from ...corpus.records import KEYS, Location, Records, text_of
from ...detectors.calling import guarded, silenced
from ...detectors.carried import CarriedDetector
from ...model import SPELT_OUT, Answer, Document, Payload, Refusal
from ...text.printing import listed
from ..asking import prepare
from ..detection import run_detector
from ..pinned.replay import Masking
from ..replies import answers_for
from .pairing import Result
from .reading import MOST_REMEMBERED, ValueReader, copied
from .values import UNCHANGED, FieldValues

_ROWS_IN_A_FRAME = 50_000
_RECORDS_AT_ONCE = 1_000
_SHORTEST_COPY = 4
_REFUSED: Any = object()


class Sender:
    """Sends one corpus of records, and collects the values by field."""

    def __init__(self, records: Records, masking: Masking, show_values: bool) -> None:
        self._records, self._masking, self._show_values = records, masking, show_values
        self._detector, self._language = masking.detector, masking.language
        self._fields: dict[str, FieldValues] = {}
        self._reader = ValueReader(self._detector, self._language)
        prepare(self._detector, self._language)
        self._detector.has_seen_private_text |= not show_values
        self._keeps_names = sends_fields(masking)
        self._sent_before: dict[tuple[str, str], Answer] = {}
        self.problems: dict[str, str] = {}
        """This says why a result was not valid, for each field of such a record."""
        self.seconds = 0.0

    def send_all(self) -> dict[str, FieldValues]:
        carrier, done, records = self._detector.carrier, 0, iter(self._records)
        size = _ROWS_IN_A_FRAME if isinstance(carrier, TableCarrier) else _RECORDS_AT_ONCE
        while batch := reading(self._records.path, lambda: list(islice(records, size))):
            self._masking.progress(done, len(self._records))
            with nullcontext() if self._show_values else silenced():
                if isinstance(carrier, TableCarrier):
                    self._send_frame(carrier, batch, done)
                elif isinstance(carrier, PayloadCarrier) or (
                    isinstance(carrier, MessagesCarrier)
                    and all(isinstance(one.get("messages"), list) for one in batch)
                ):
                    for number, record in enumerate(batch, done):
                        self._send_record(record, number)
                else:
                    self._send_values(batch, done)
            done += len(batch)
        return self._fields

    def _send_record(self, record: Record, number: int) -> None:
        def send(detector: CarriedDetector) -> Any:
            payload = deepcopy(record)
            if isinstance(detector.carrier, PayloadCarrier):
                return dict_after(payload, detector.result_for(payload, self._language))
            if not isinstance(
                messages := detector.result_for(payload["messages"], self._language), list | tuple
            ):
                raise wrong_type(messages, "a list of messages")
            return {**record, "messages": messages}

        result = self._call(send, f"the record at {self._records.origin(number)}")
        is_lost = result is not _REFUSED and len(record) > 1 and record.keys().isdisjoint(result)
        self._add(record, {} if result is _REFUSED else result, number, "lost_field" if is_lost else "")

    def _send_frame(self, carrier: TableCarrier, batch: Sequence[Record], first: int) -> None:
        names = dict.fromkeys(name for record in batch for name in record)
        columns = {name: [record.get(name) for record in batch] for name in names}
        rows = f"the {len(batch):,} rows from {self._records.origin(first)} on"
        frame = self._frame_of(carrier, columns, rows)
        as_sent, kept_aside = carrier.columns_of(frame), set[str]()

        def send(detector: CarriedDetector) -> Columns:
            result = detector.result_for(frame, self._language)
            result = frame if result is None else result
            found = carrier.columns_of(result)
            kept_aside.update(carrier.strings_beside_the_cells(result))
            return {
                name: _as_in_the_records(cells, as_sent[name], columns[name]) if name in columns else cells
                for name, cells in found.items()
            }

        found, problem = self._call(send, rows), ""
        if found is _REFUSED:
            found = {}
        elif any(len(cells) != len(batch) for cells in found.values()):
            problem = "lost_row"
        elif found.keys().isdisjoint(names):
            problem = "lost_column"
        elif shuffled := [name for name in names if _is_shuffled(columns[name], found.get(name, ()))]:
            found |= {name: columns[name] for name in shuffled}  # every value is still there
            self.problems |= {self._records.names.of("", name): "changed_column" for name in shuffled}
        results = zip(*found.values(), strict=True) if found and not problem else [()] * len(batch)
        for number, (record, cells) in enumerate(zip(batch, results, strict=True), first):
            self._add(record, dict(zip(found, cells, strict=False)), number, problem, kept_aside)

    def _frame_of(self, carrier: TableCarrier, columns: Columns, rows: str) -> Any:
        """Builds the frame for some `rows`, or raises an error that names the columns of mixed types."""
        mixed, uniform = [], {}
        for name, cells in columns.items():
            types = set(map(type, cells)) - {type(None)}
            if types == {int, float}:
                uniform[name] = [one if one is None else float(one) for one in cells]
            elif len(types) > 1:
                mixed.append(self._records.names.of("", name))
        cause = f"there are several types in {listed(mixed)}" if mixed else "has each column one type?"
        return guarded(
            partial(carrier.frame, columns | uniform, self._records.categories & columns.keys()),
            f"{carrier.frames} could not make one frame of {rows}; {cause}",
            private=not self._show_values,
        )

    def _send_values(self, batch: Sequence[Record], first: int) -> None:
        """Sends each value by itself. One that a field has had before is not sent again."""
        values = [
            (n, value) for n, record in enumerate(batch, first) for value in self._records.values_in(record)
        ]
        answers = {value[:2]: self._sent_before.get(value[:2]) for _, value in values}
        new = {value[:2]: (number, value) for number, value in reversed(values) if not answers[value[:2]]}
        documents = []
        for index, (number, value) in enumerate(new.values()):
            template = (
                _nested(value.location) if self._keeps_names and not value.field.endswith(KEYS) else None
            )
            payload = Payload(template, 0, len(value.text)) if template else None
            origin, private = self._records.origin(number), not self._show_values
            documents.append(
                Document(
                    str(index), self._language, value.text, private=private, origin=origin, payload=payload
                )
            )
        if documents:
            detector = self._detector if self._keeps_names else self._detector.plainest()
            run = run_detector(detector, documents, self._masking.labels)
            self.seconds += run.seconds
            answers |= zip(new, run.answers, strict=True)
        for number, (field, text, _) in values:
            answer = answers[field, text] or UNCHANGED
            if len(self._sent_before) < MOST_REMEMBERED:
                self._sent_before[field, text] = answer
            self._field(field).add(number, text, answer)
            if answer.problem:
                self.problems.setdefault(field, answer.problem)

    def _call(self, send: Callable[[Any], Any], what: str) -> Any:
        """Calls the guard, and gives `_REFUSED` if it blocks the data. Any other failure is an error."""

        def call() -> Any:
            try:
                return send(self._detector)
            except Exception as error:
                if self._detector.policy.refusal_in(error) is not Refusal.BLOCKED:
                    raise
                return _REFUSED

        started = perf_counter()
        result = guarded(call, f"the detector failed on {what}", private=not self._show_values)
        self.seconds += perf_counter() - started
        return result

    def _add(
        self,
        record: Record,
        found: Mapping[str, Any],
        number: int,
        problem: str,
        kept_aside: Container[str] = (),
    ) -> None:
        """Adds the values of one record. With a problem, nothing is known to be masked.

        The strings that are `kept_aside` stand in the result outside of any record.
        """
        result = Result(record, record if problem else found)
        pairs = [(value, result.reply_to(value)) for value in self._records.values_in(record)]
        changed = [(value.text, reply) for value, reply in pairs if reply and reply != value.text]
        for value, reply in pairs:
            if reply == value.text:
                answer = UNCHANGED if problem else self._reader.read_unchanged(record, value)
            elif value.text in kept_aside and len(value.text) >= _SHORTEST_COPY:
                answer = copied(value.text)
            else:
                # A guard may have moved the value into another field that it changed.
                others = [new for old, new in changed if value.text in new and value.text not in old]
                elsewhere = (
                    result.added + others if others and len(value.text) >= _SHORTEST_COPY else result.added
                )
                answer = self._reader.read(record, value, reply, elsewhere)
            self._field(value.field).add(number, value.text, answer)
            if problem:
                self.problems.setdefault(value.field, problem)

    def _field(self, name: str) -> FieldValues:
        if name not in self._fields:
            self._fields[name] = FieldValues(name, keeps_texts=self._show_values)
        return self._fields[name]


def sends_fields(masking: Masking) -> bool:
    """Tells whether a value can travel under its field's name.

    A log formatter may write no extras at all. Every field would then seem masked, and nothing be tested.
    """
    detector = masking.detector
    if not isinstance(detector.carrier, LogCarrier):
        return isinstance(detector.carrier, DataCarrier)
    harmless = Document("", masking.language, '{"colour": "green"}', payload=SPELT_OUT)
    return any(one.returned and one.returned.texts for one in answers_for(detector, [harmless]) or ())


def _nested(location: Location) -> Any:
    """Returns a template that has nothing but the keys that lead to a value."""
    if not location:
        return TEXT
    inner = _nested(location[1:])
    return {location[0]: inner} if isinstance(location[0], str) else [inner]


def _as_in_the_records(found: list[Any], sent: list[Any], own: list[Any]) -> list[Any]:
    """Puts a record's own value in the place of each cell that came back as it was sent.

    A frame may hold a value less exactly than the file does, and that must not pass for masking.
    """
    if len(found) != len(sent):
        return found
    return [
        value if type(new) is type(old) and new == old else new
        for new, old, value in zip(found, sent, own, strict=True)
    ]


def _is_shuffled(sent: Sequence[Any], found: Sequence[Any]) -> bool:
    """Tells whether most of a column's changed values only stand in other rows now."""
    pairs = [
        (old, new)
        for old, new in zip(sent, found, strict=False)
        if isinstance(old, (str, int)) and old != new
    ]
    changed = {text_of(old) for old, _ in pairs}
    return len(changed) > 1 and 2 * len(changed.intersection(text_of(new) for _, new in pairs)) > len(changed)
