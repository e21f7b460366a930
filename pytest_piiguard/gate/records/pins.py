"""Pins what a guard masks in the user's records, field by field.

Values are pinned in the largest group that the guard treats alike, each group as one line of the baseline:

1. A field in which every value is masked whole is one group. All of its values must stay so, whichever they
   are, so the records may be edited or replaced.
2. Else the values of one shape in a field are one group, if they are many and have the same pins.
3. Else each value is pinned by itself, as a line of unlabelled text is.

A line's fingerprint is a digest of the field's name and the shape, and its pins have that name as their
label.
"""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from hashlib import sha256

from ...baseline.changes import Gone, PinnedText, follow_pins
from ...baseline.pins import Pin, Pins, places_of
from ...baseline.record import Numbered, Record, Seen, next_id
from ...corpus.records import HEAD, KEPT, Records
from ...entities import IGNORE
from ...model import FIELD, SPELT_OUT, Answer, Document, Place
from ...visibility.changes import left_of
from ..pinned.replay import Masking, with_texts
from .values import FieldValues

_OURS = "/ours"
_MANY = 100
"""So many values of one shape form a group, and at most so many of a group are shown."""


class _Field:
    """Holds the pins of one field's values, and the groups that they form."""

    def __init__(self, values: FieldValues, masking: Masking) -> None:
        self.values, self.name = values, values.name + _OURS * values.are_ours
        """This is its name in the baseline."""
        distinct = {id(answer): answer for answer in values.answers}
        by_answer = {
            key: tuple([Pin(start, end, self.name) for start, end, _ in masking.pins_of(answer, ())])
            for key, answer in distinct.items()
        }
        self.pins = [by_answer[id(answer)] for answer in values.answers]
        self.has_pins = any(by_answer.values())

    @cached_property
    def by_shape(self) -> dict[str, list[int]]:
        """Gives the indexes of the values of each shape."""
        indexes: dict[str, list[int]] = {}
        for index, shape in enumerate(self.values.shapes):
            indexes.setdefault(shape, []).append(index)
        return indexes

    def lines(self) -> Iterator[Seen]:
        """Yields the lines that a recording would store of the field."""
        if not self.has_pins:
            return
        if all(self.pins) and not self.losing(None, range(len(self.pins))) and not self.values.are_ours:
            yield Seen.pinned(self.fingerprint(), 1, (Pin(0, 1, self.name),))
            return
        for shape, indexes in self.by_shape.items():
            distinct = {self.pins[index] for index in indexes}
            if len(indexes) >= _MANY and len(distinct) == 1 and any(distinct):
                yield Seen.pinned(self.fingerprint(shape, "all"), len(shape), distinct.pop())
            elif any(distinct):
                fingerprint = self.fingerprint(shape)
                yield from (Seen.pinned(fingerprint, len(shape), self.pins[index]) for index in indexes)

    def losing(self, pins: Pins | None, indexes: Iterable[int]) -> list[int]:
        """Picks the values in which some of these pins can be read. None stands for a whole value."""
        shapes, masks = self.values.shapes, self.pins

        @cache
        def loses(shape: str, masked: Pins) -> bool:
            return bool(
                left_of(shape, [(0, len(shape))] if pins is None else places_of(pins), places_of(masked))
            )

        return [index for index in indexes if loses(shapes[index], masks[index])]

    def fingerprint(self, *parts: str) -> str:
        return sha256("\0".join([self.name, *parts]).encode(errors="backslashreplace")).hexdigest()[:12]


class FieldPins:
    """Lines up the values of all fields with the lines that the baseline has, which are `old`."""

    def __init__(
        self, records: Records, fields: Sequence[FieldValues], old: Mapping[str, Seen], masking: Masking
    ) -> None:
        self._records, self._old, self._language = records, old, masking.language
        self._fields = [_Field(one, masking) for one in fields if self._is_pinned(one)]
        self._recorded = {seen.fingerprint: seen for seen in old.values()}
        self._ranks: Counter[str] = Counter()
        self.texts: list[PinnedText] = []
        self.remarks: dict[str, str] = {}
        self.answers: dict[str, Answer] = {}

        single: list[tuple[_Field, int, str]] = []
        in_old = {label for seen in old.values() for label in seen.labels}
        for field in self._fields:
            if field.has_pins or field.name in in_old:
                single += self._line_up_groups(field, is_new=field.name not in in_old)
        grouped = {text.document.fingerprint for text in self.texts}
        rest = [seen for seen in old.values() if seen.fingerprint not in grouped]
        ours = {seen.fingerprint for seen in rest if any(one.endswith(_OURS) for one in seen.labels)}
        self.gone = self._line_up_values(
            [seen for seen in rest if seen.fingerprint not in ours],
            [one for one in single if not one[0].values.are_ours],
        )
        # How many of our values are sent depends on the layouts, so fewer of them are no loss.
        self._line_up_values(
            [seen for seen in rest if seen.fingerprint in ours],
            [one for one in single if one[0].values.are_ours],
        )

    def recorded(self, record: Record, unaccepted: Container[Place]) -> Record:
        """Adds this run's pins to a record. A field with a loss that is not accepted keeps its lines."""
        kept = {one.document.tags[FIELD] for one in self.texts if one.keeping(unaccepted) != one.now}
        own = {one.document.fingerprint for one in self.texts if one.document.tags[FIELD] in kept}
        lines = [seen for seen in self._old.values() if seen.fingerprint in own]
        lines += [line for field in self._fields if field.values.name not in kept for line in field.lines()]
        return with_texts(record, lines)

    def _is_pinned(self, values: FieldValues) -> bool:
        """Tells whether a field has no label, or more protected values than are scored one by one."""
        label = "" if values.are_ours else self._records.label_of(values.name)
        return not label or (label not in (KEPT, IGNORE) and values.records[-1] >= HEAD)

    def _line_up_groups(self, field: _Field, is_new: bool) -> Iterator[tuple[_Field, int, str]]:
        """Adds the texts of a field's groups, and yields its other values that are or were pinned.

        The groups are those of the baseline. A field that it lacks has those that it would be recorded with.
        """
        lines = {line.fingerprint: line for line in field.lines()} if is_new else self._recorded
        if field.fingerprint() in lines:
            self._add_group(field, field.fingerprint(), range(len(field.pins)), None, is_new)
            return
        for shape, indexes in field.by_shape.items():
            if line := lines.get(field.fingerprint(shape, "all")):
                self._add_group(field, line.fingerprint, indexes, line.pins, is_new)
            elif (fingerprint := field.fingerprint(shape)) in lines or any(
                field.pins[one] for one in indexes
            ):
                yield from ((field, index, fingerprint) for index in indexes)

    def _line_up_values(self, lines: Sequence[Seen], values: Sequence[tuple[_Field, int, str]]) -> Gone:
        """Adds the texts of values that are pinned one by one, and says which fields have lost lines."""
        documents = [self._document(*one) for one in values]
        texts, gone = follow_pins(
            Numbered(lines), documents, [field.pins[index] for field, index, _ in values]
        )
        self.texts += texts
        missing = Counter(one.fingerprint for one in lines) - Counter(one.fingerprint for one in documents)
        names = {name for one in lines if one.fingerprint in missing for name in one.labels}
        return gone._replace(documents=[f"field {name}" for name in sorted(names)] if gone.size else ())

    def _add_group(
        self, field: _Field, fingerprint: str, indexes: Sequence[int], pins: Pins | None, is_new: bool
    ) -> None:
        """Adds some values of a group as texts, starting with those that leak."""
        losing = field.losing(pins, indexes)
        for index in list(dict.fromkeys([*losing[:_MANY], *indexes[:_MANY]]))[:_MANY]:
            document, now = self._document(field, index, fingerprint), field.pins[index]
            before = pins or (Pin(0, len(document.text), field.name),)
            self.texts.append(PinnedText(document, None if is_new else before, now))
            if len(indexes) > _MANY:
                self.remarks[document.id] = (
                    f"{len(losing):,} of {len(indexes):,} such values leak; field {field.values.name}"
                )

    def _document(self, field: _Field, index: int, fingerprint: str) -> Document:
        values, id = field.values, next_id(fingerprint, self._ranks)
        self.answers[id] = values.answers[index]
        if values.are_ours:
            self.remarks[id] = (
                f"was masked in field {values.name}, now is not; it is a made-up value in your layout"
            )
        return Document(
            id,
            self._language,
            values.texts[index],
            tags={FIELD: values.name},
            private=not values.keeps_texts,
            fingerprint=fingerprint,
            origin=self._records.origin(values.records[index]),
            payload=SPELT_OUT,
        )
