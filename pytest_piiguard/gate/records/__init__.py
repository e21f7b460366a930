"""Takes the user's records through a guard, and holds each field to what was masked in it.

A file may have a million rows, which is too many to make a document of each value. So the steps keep only the
shape of each value and an answer that many values share:

1. `sending` gives the records to the guard as they are, and `pairing` finds what became of each value.
2. `reading` works out what is hidden of each changed value, and `values` keeps the answers by field.
3. `templates` puts values of ours into each string of each layout in turn, and adds those as further fields.
4. `pins` compares the fields that have no label with the baseline, and `labelled` scores the others.

`replay_records` does all of that, and gives a `Replay`, as other pinned text does.
"""

from ...baseline.changes import PinnedTexts
from ...baseline.record import Record
from ...corpus.base import Corpus
from ...model import FIELD, SPELT_OUT, Document, Unit
from ..asking import prepare
from ..detection import Run, under_policy
from ..pinned.replay import Masking, Replay, notes_on_pins
from .labelled import labelled_values
from .pins import FieldPins
from .sending import Sender
from .templates import with_our_values


def replay_records(
    unit: Unit, corpus: Corpus, old: Record | None, masking: Masking, updating: bool, show_values: bool
) -> Replay:
    """Runs a corpus of records, and lines its fields up with what the baseline has of them."""
    records, detector = corpus.records, masking.detector
    assert records is not None
    sender = Sender(records, masking, show_values)
    fields = sender.send_all()
    ours, notes = with_our_values(records, masking, unit)

    documents, answers = labelled_values(records, corpus.documents(unit.language), fields, unit.language)
    shown = [one._replace(private=False) for one in documents] if show_values else documents
    setup = prepare(detector, unit.language)
    run = under_policy(detector.policy, Run(shown, answers, masking.labels, setup, sender.seconds))

    pins = FieldPins(records, [*fields.values(), *ours], old.seen if old else {}, masking)
    texts = PinnedTexts.of(pins.texts)
    if not records.has_labels or texts:
        notes += notes_on_pins(unit, texts, may_wait=bool(old) and not updating)
    return Replay(
        texts,
        pins.recorded,
        run.setup,
        sender.problems,
        pins.gone,
        remarks=pins.remarks,
        answers=pins.answers,
        fields=[Document(name, unit.language, "", tags={FIELD: name}, payload=SPELT_OUT) for name in fields],
        labelled=run if records.has_labels else None,
    ).noting(*notes)
