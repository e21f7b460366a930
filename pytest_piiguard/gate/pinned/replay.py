"""Takes pinned text through the detector, and replays the user's unlabelled text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from itertools import compress
from typing import TYPE_CHECKING

from ...baseline.changes import Gone, PinnedTexts, follow_pins
from ...baseline.pins import Pin, Pins, joined_pins
from ...baseline.probes import Finding
from ...baseline.record import Numbered, Record, Seen
from ...corpus.metadata import repeating
from ...detectors.base import Detector, Setup
from ...detectors.calling import Progress, ask
from ...entities import GROUP_OF, IGNORE, REDACTED, Labels, group_of
from ...model import (
    FIELD,
    RESULT,
    SPELT_OUT,
    Answer,
    Document,
    Doubt,
    Place,
    Prediction,
    Refusal,
    Span,
    Tags,
    Unit,
)
from ...text.characters import shape_of
from ...text.printing import counted
from ..asking import prepare
from ..detection import Run, notes_on_doubts, run_detector
from ..sharing import Helpers

if TYPE_CHECKING:
    from ...carriers.base import Carrier
    from ..cache import Cache

PATTERN, NAMES, LABEL = "pattern", "names", "label"
"""A pin has one of these tags, or `model.FIELD`: where its probe is from, or what the detector called it."""
REGEX = "regex"
"""This tag of a probe holds the source of its pattern."""
_TEXTS_AT_ONCE = 1 << 13


@dataclass(frozen=True)
class Replay:
    """Holds what the detector made of pinned text, beside what the record has."""

    texts: PinnedTexts = field(repr=False)
    with_pins: Callable[[Record, Container[Place]], Record] = field(repr=False)
    """This adds this run's pins to a record, and keeps the lost ones whose places it is given."""
    setup: Setup
    invalid: Mapping[str, str] = field(default_factory=dict)
    """This says what is wrong with each result of a carrier that is not valid, by its text's id."""
    gone: Gone = Gone()  # noqa: RUF009  (it is a tuple)
    findings: Sequence[Finding] = ()
    unprobed: Sequence[str] = ()
    remarks: Mapping[str, str] = field(default_factory=dict)
    """This has what to say of a text's loss instead of quoting it, by its id."""
    answers: Mapping[str, Answer] = field(default_factory=dict, repr=False)
    """This has the answers that show what came out of a guard, by their texts' ids."""
    shown_files: Mapping[str, str] = field(default_factory=dict)
    """This has the shape of each file name that gives a value away."""
    fields: Sequence[Document] = ()
    """For records, these stand for their fields. `invalid` is then about those, and not about the texts."""
    labelled: Run | None = field(default=None, repr=False)
    """For records that have labels, this is the run of the labelled values."""

    @property
    def documents(self) -> Sequence[Document]:
        return self.texts.documents

    def noting(self, *notes: str) -> "Replay":
        """Adds notes for the summary."""
        return replace(self, setup=self.setup._replace(notes=(*self.setup.notes, *notes)))


@dataclass(frozen=True)
class Masking:
    """Finds what the detector masks in texts of one language, as far as it counts for pins."""

    detector: Detector
    language: str
    labels: Labels
    entities: Sequence[str] | None
    """These are what the config says the detector is meant to protect."""
    progress: Progress
    cache: "Cache | None"
    helpers: Helpers | None = None

    def mask(self, documents: Sequence[Document], expected: Sequence[Pins]) -> tuple[list[Pins], Run]:
        """Gives what is masked in each text, and the run that showed it.

        The `expected` pins stand in for gold values, so that a redactor's `[BUSY]` does not mask a whole
        text.
        """
        if not documents:
            return [], Run([], [], self.labels, Setup(self.plain.prepare(self.language).versions))
        if not self.detector.policy.blocks:  # a blocker would be sent each value on its own
            documents = [_with_pins(one, pins) for one, pins in zip(documents, expected, strict=True)]
        run = run_detector(self.detector, documents, self.labels, self.progress, self.cache, self.helpers)
        known: dict[tuple[object, ...], Pins] = {}  # the lines of a log are masked in few ways
        masked = []
        for answer, pins in zip(run.answers, expected, strict=True):
            key = answer.refusal, pins, *answer.predictions
            if (found := known.get(key)) is None:
                found = known[key] = self.pins_of(answer, pins)
            masked.append(found)
        return masked, run

    @cached_property
    def plain(self) -> Detector:
        """Gives the detector itself, loaded and ready, with nothing varied by a carrier."""
        detector = self.detector.plainest()
        prepare(detector, self.language)
        return detector

    def detect(self, texts: Sequence[str], id: str = "", as_fields: bool = False) -> list[list[Prediction]]:
        """Asks the detector with no cache, and lets its own exceptions through.

        With an `id`, the texts travel through a carrier as a document of that id would. Else they go plainly,
        or `as_fields` as the data that they spell out.
        """
        detector = self.detector if (id or as_fields) and self.detector.carrier else self.plain
        payload = SPELT_OUT if as_fields else None
        documents = [Document(id, self.language, text, payload=payload) for text in texts]
        answers = ask(detector, documents)
        if any(answer.returned for answer in answers):
            from ..replies import read_answer

            answers = [
                read_answer(detector, *pair, follow_up=False) for pair in zip(documents, answers, strict=True)
            ]
        return [[one for one in self._masks(answer) if self.is_protected(one.label)] for answer in answers]

    def pins_of(self, answer: Answer, expected: Pins) -> Pins:
        """Keeps the predictions of protected entities, and any other that lies on a recorded pin."""
        pins = []
        for start, end, label, _ in self._masks(answer):
            if self.is_protected(label) or any(pin.start < end and start < pin.end for pin in expected):
                # A label that is in no table is not stored, as it may be a value.
                pins.append(Pin(start, end, self.labels[label] if self.labels.knows(label) else ""))
        return joined_pins(pins)

    def _masks(self, answer: Answer) -> list[Prediction]:
        if answer.refusal is Refusal.TOO_LONG:
            return []
        return [one for one in answer.predictions if self.labels[one.label] != IGNORE]

    def is_protected(self, label: str) -> bool:
        entity = self.labels[label]
        return self.entities is None or entity not in GROUP_OF or entity in self._protected

    @cached_property
    def _protected(self) -> set[str]:
        """Gives the entities that `entities` names, with the groups above them and the members below."""
        named = {self.labels[name] for name in self.entities or ()}
        members = {entity for entity, group in GROUP_OF.items() if group in named}
        return named | members | set(map(group_of, named))


def replay_unlabelled(
    unit: Unit, documents: Sequence[Document], old: Record | None, masking: Masking, updating: bool
) -> Replay:
    """Runs the detector over the user's texts, and gives each the pins that its record has.

    It takes a bounded number at a time, and keeps little more of each than what is masked in it.
    """
    seen = old.seen if old else {}
    likely, in_order, describe = _likely_pins(seen.values()), iter(seen.values()), cache(Seen.pinned)
    masked: list[Pins] = []
    described: list[Seen] = []
    invalid: dict[str, str] = {}
    replies: dict[str, Answer] = {}
    notes: list[str] = []
    doubts: Counter[Doubt] = Counter()

    def progress(done: int, _: int) -> None:
        masking.progress(len(masked) + done, len(documents))

    size = masking.detector.whole_batches(_TEXTS_AT_ONCE)
    for first in range(0, len(documents), size):
        some = documents[first : first + size]
        expected = [likely.get(one.fingerprint, ()) for one in some]
        pins, run = replace(masking, progress=progress).mask(some, expected)
        own = [describe(one.fingerprint, len(one.text), now) for one, now in zip(some, pins, strict=True)]
        masked += pins
        described += own
        invalid |= run.invalid
        doubts.update(run.doubts)
        notes += run.setup.notes[: len(run.setup.notes) - len(run.doubts)]
        # A reply is shown only if its text is not masked as it was, or for the sake of its carrier.
        for document, answer, usual, now, line in zip(some, run.answers, expected, pins, own, strict=True):
            is_as_recorded = next(in_order, line) == line and (now == usual or not old)
            if (answer.edits or answer.copies) and (masking.detector.carrier or not is_as_recorded):
                replies[document.id] = answer
    texts, gone = follow_pins(seen, documents, masked, Numbered(described))

    def with_pins(record: Record, unaccepted: Container[Place]) -> Record:
        kept = list(described)
        for number, text in texts.changed.items():
            kept[number] = describe(*kept[number][:2], text.keeping(unaccepted))
        return with_texts(record, kept)

    notes += notes_on_doubts(unit.language, doubts, len(documents))
    setup = run.setup._replace(notes=tuple(dict.fromkeys(notes)))
    replay = Replay(
        texts, with_pins, setup, invalid, gone, answers=replies, shown_files=_telling_files(texts)
    )
    return replay.noting(*notes_on_pins(unit, texts, may_wait=bool(old) and not updating))


def with_texts(record: Record, texts: Sequence[Seen]) -> Record:
    """Returns a record that pins these texts of the user's."""
    size = sum([len(one.places) for one in texts if one.places])
    return replace(record, counts={"texts": len(texts), "pinned": size, "kept": size}, seen=Numbered(texts))


def notes_on_pins(unit: Unit, texts: PinnedTexts, may_wait: bool) -> Iterator[str]:
    """Says if nothing is pinned, or, if texts `may_wait`, how many new ones wait for a recording."""
    if may_wait and (waiting := list(compress(texts.before, texts.now)).count(None)):
        what = counted(waiting, "new text is", "new texts are")
        yield f"{unit}: {what} not pinned until the next --snapshot-update"
    if not (any(texts.now) or any(texts.before)):
        yield f"{unit}: the detector masks nothing in this text, so nothing is pinned"


def layout_tags(carrier: "Carrier", document: Document, invalid: Mapping[str, str]) -> Tags:
    """Says how a document travelled, and what is wrong with its result if anything is."""
    layout = document.tags if FIELD in document.tags and document.payload else carrier.layout(document)
    return {**layout, **({RESULT: invalid[document.id]} if document.id in invalid else {})}


@lru_cache(maxsize=4096)
def spans_of(pins: Pins) -> tuple[Span, ...]:
    """Turns pins into gold values."""
    return tuple([Span(pin.start, pin.end, REDACTED) for pin in pins])


def _with_pins(one: Document, pins: Pins) -> Document:
    return one._replace(spans=spans_of(pins), negatives=(), fingerprint="") if pins else one


def _likely_pins(old: Iterable[Seen]) -> dict[str, Pins]:
    """Gives the pins of the most masked recorded text of each shape, by its fingerprint."""
    distinct = reversed(dict.fromkeys(reversed(list(old))))
    ranked = sorted(distinct, key=lambda seen: sum(end - start for start, end in seen.places or ()))
    return {seen.fingerprint: seen.pins for seen in ranked if seen.places}


def _telling_files(texts: PinnedTexts) -> dict[str, str]:
    """Gives the shape of each name in a folder that repeats a value of its file, if that will be shown."""
    shown, documents = {text.document.file for text in texts.changed.values()}, texts.documents
    if not shown or documents[0].file == documents[-1].file or not documents[0].private:
        return {}  # one file's name is that of its item too
    values: defaultdict[str, set[str]] = defaultdict(set)
    for document, before, now, _ in texts:
        if document.file in shown:
            values[document.file].update(
                document.text[pin.start : pin.end] for pin in (*(before or ()), *now)
            )
    return {file: shape_of(file) for file in shown if repeating([file], values[file])}
