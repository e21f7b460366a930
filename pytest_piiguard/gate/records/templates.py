"""Uses the layouts of the user's records as templates, with values of ours in each of their strings in turn.

A sample of records shows what a guard does with the values that happen to be in it. The field `note` may hold
an address next week, though none of the sample's notes does. So each string of each layout gets one value of
every entity, alone and in a sentence, while the rest of the record stays as it is.
"""

from collections import Counter
from collections.abc import Iterator
from functools import reduce
from operator import getitem

from ...corpus.records import KEYS, Records, Value, with_text_at
from ...detectors.calling import silenced
from ...model import Answer, Document, Payload, Prediction, Span, Unit
from ...text.offsets import in_both, united
from ...text.printing import counted, listed
from ..pinned.replay import Masking
from ..replies import answers_for, read_answer, sample_in
from .sending import sends_fields
from .values import UNCHANGED, FieldValues

_MOST_STRINGS = 500
_MOST_LAYOUTS_OF_A_FIELD = 5


def with_our_values(records: Records, masking: Masking, unit: Unit) -> tuple[list[FieldValues], list[str]]:
    """Sends the templates, and gives what came of them as further fields, with the notes for the summary.

    A guard that has no place for a record is not asked, since the built-in corpora show the same.
    """
    if not sends_fields(masking):
        return [], []
    places, notes = list(_places_in(records)), []
    if len(places) > _MOST_STRINGS:
        notes.append(f"{unit}: our values were put into the first {_MOST_STRINGS} of {len(places)} strings")
    fields: dict[str, FieldValues] = {}
    with silenced():
        for number, value in places[:_MOST_STRINGS]:
            values = fields.setdefault(value.field, FieldValues(value.field, keeps_texts=True, are_ours=True))
            template = with_text_at(records.head[number], value.location)
            for sample in _samples(masking.language):
                document = sample._replace(private=True, payload=Payload(template, 0, len(sample.text)))
                values.add(number, sample.text, _answer_for(document, masking))
    if open_fields := [name for name, one in fields.items() if not any(a.predictions for a in one.answers)]:
        share = f"{len(open_fields)} of {counted(len(fields), 'string field')}"
        notes.append(f"{unit}: none of our values is masked in {share}: {listed(open_fields)}")
    return list(fields.values()), notes


def _places_in(records: Records) -> Iterator[tuple[int, Value]]:
    """Yields the strings of the first record of each layout, which is the set of a record's fields."""
    layouts: set[frozenset[str]] = set()
    used: Counter[str] = Counter()
    for number, record in enumerate(records.head):
        values = {one.field: one for one in records.values_in(record) if not one.field.endswith(KEYS)}
        if frozenset(values) not in layouts:
            layouts.add(frozenset(values))
            for field, value in values.items():
                if (
                    isinstance(reduce(getitem, value.location, record), str)
                    and used[field] < _MOST_LAYOUTS_OF_A_FIELD
                ):
                    used[field] += 1
                    yield number, value


def _samples(language: str) -> Iterator[Document]:
    """Yields for each entity the shortest sample text that has it, and its value alone."""
    shortest: dict[str, tuple[Document, Span]] = {}
    for document in sorted(sample_in(language), key=lambda one: -len(one.text)):
        shortest |= {span.entity: (document, span) for span in document.spans}
    yield from {document.id: document._replace(negatives=()) for document, _ in shortest.values()}.values()
    for document, span in shortest.values():
        value = document.text[span.start : span.end]
        yield document._replace(text=value, spans=(span._replace(start=0, end=len(value)),), negatives=())


def _answer_for(document: Document, masking: Masking) -> Answer:
    """Gives what the guard hides of our values, and nothing of its reply, which may hold the user's text.

    A guard may rightly refuse an address where it expects a date. Then nothing counts as hidden.
    """
    if not (answers := answers_for(masking.detector, [document])):
        return UNCHANGED
    given = read_answer(masking.detector, document, answers[0], follow_up=False).predictions
    hidden = in_both(united(one[:2] for one in given), united(one[:2] for one in document.spans))
    return Answer([Prediction(start, end, given[0].label) for start, end in hidden])
