"""Checks pinned text: the texts of one corpus and language that have no labels, held to what was masked."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat

from ...baseline.changes import Changes, PinnedText, compare_pins, follow_pins
from ...baseline.pins import Pin, Pins, bracketed
from ...baseline.probes import Finding
from ...baseline.record import Fault, Record
from ...collector import collector_paused
from ...config.floors import Tag
from ...corpus.base import Corpus
from ...model import FIELD, PINNED, Answer, Document, ItemKey, Place, Tags
from ...text.characters import shape_of
from ...text.printing import clipped
from ..evidence import Evidence, Gold, Predicted, Sample, what_came_out
from ..pinned.replay import LABEL, NAMES, PATTERN, REGEX, Replay, layout_tags, spans_of
from .base import Context, Measurement, Scored

_SHOWN_GAINS = 200
_LONGEST_QUOTE = 90


@dataclass(frozen=True)
class Source:
    """Counts the pins of one pattern or label."""

    tag: str
    name: str
    pinned: int
    lost: int
    pattern: str = ""


@dataclass(frozen=True)
class Kept:
    """Counts the pins that are still masked and have the same tags."""

    tags: Tags
    pins: int


@dataclass(frozen=True, kw_only=True)
class _PinnedMeasurement(Measurement):
    """Measures pinned text, which is replayed from its record, so the changes are known from the start."""

    changes: Changes
    replay: Replay = field(repr=False)

    def changes_since(self, old: Record) -> Changes:
        return self.changes

    def without(self, losses: Sequence[Fault], changes: Changes) -> Record:
        return self.replay.with_pins(self.record, {fault.where for fault in losses})


@dataclass(frozen=True, kw_only=True)
class PinnedItem(Scored):
    """Holds the counts of `docs/reference/pinned-text.md`. No recall is known, so there is none."""

    texts: int
    pinned: int
    kept: int
    gained: int
    new_texts: int
    sources: Sequence[Source]
    changed: Evidence
    """These texts differ from the baseline. Their pins stand as gold values."""
    notes: Sequence[str]
    findings: Sequence[Finding]
    """These are new since the baseline."""
    unprobed: Sequence[str] = ()
    """These patterns were found and have no probe."""
    kept_by_tags: Sequence[Kept] | None = None
    """This is given only where a pin was lost in a carrier, whose tags tell the cause."""
    versions: Mapping[str, str] = field(default_factory=dict)

    section = PINNED
    total = "pinned"
    position = 2
    keeps_faults = False
    takes_a_replay = True

    @classmethod
    def names(cls, corpus: Corpus, language: str) -> Iterable[str]:
        return [PINNED] if corpus.is_pinned else []

    @classmethod
    def tags_in(cls, document: Document, key: ItemKey) -> Iterable[Tags]:
        return ()

    @classmethod
    @collector_paused()
    def measure(cls, key: ItemKey, run: Replay, context: Context) -> Measurement:
        changes = compare_pins(run.texts.changed.values(), run.gone)
        counts = _PinCounts(run, changes, context)
        figures = {
            "texts": len(run.texts),
            "pinned": counts.pinned.total(),
            "kept": counts.pinned.total() - counts.lost.total(),
            "gained": len(changes.better),
            "new_texts": counts.new_texts,
            "sources": counts.sources(),
            "changed": Evidence(None, list(counts.tags), counts.samples),
            "notes": list(run.setup.notes),
            "findings": list(run.findings),
            "unprobed": list(run.unprobed),
            "kept_by_tags": counts.kept_by_tags(),
            "versions": run.setup.summary,
        }
        record = run.with_pins(replace(context.record(run.setup, {}), match="masked"), ())
        changes = changes._replace(worse=counts.losses())
        protects = any(run.texts.now)
        return _PinnedMeasurement(
            record, figures, remarks=counts.remarks, protects=protects, changes=changes, replay=run
        )

    @classmethod
    def compare_records(cls, key: ItemKey, old: Record, new: Record) -> tuple[Changes, Sequence[Document]]:
        if old.probes is not None and new.probes is not None:
            from ..pinned.probes import follow_stored_probes

            texts, gone = follow_stored_probes(old.probes, new.probes, key.language)
            return compare_pins(texts, gone)._replace(unrecorded=()), [text.document for text in texts]
        # Every character is taken for a letter, since a record does not say which are.
        documents = [
            Document(f"text {number}", key.language, "a" * (seen.length or 0), fingerprint=seen.fingerprint)
            for number, seen in enumerate(new.seen.values(), 1)
        ]
        followed, gone = follow_pins(old.seen, documents, [seen.pins for seen in new.seen.values()])
        return compare_pins(followed.changed.values(), gone)._replace(unrecorded=()), ()

    @property
    def own_versions(self) -> Mapping[str, str]:
        """Gives the detector's versions, unless there was no text and so it did not run."""
        return self.versions if self.texts else {}


class _PinCounts:
    """Counts the pins by their pattern or label, and describes the texts that differ from the record."""

    def __init__(self, replay: Replay, changes: Changes, context: Context) -> None:
        self._replay, self._carrier = replay, context.carrier
        self._may_know_private_text = context.may_know_private_text
        self._faults = {fault.where: fault for fault in (*changes.worse, *changes.unrecorded)}
        self._losses: dict[Tag, list[tuple[tuple[bool, int], Fault]]] = {}
        self._patterns: dict[Tag, str] = {}
        self.pinned: Counter[Tag] = Counter()
        self.lost: Counter[Tag] = Counter()
        self.new_texts = 0
        self.remarks: dict[Place, str] = {}
        self.tags: dict[Tag, int] = {}
        self.samples: list[Sample] = []
        shown = {fault.document for fault in (*self._faults.values(), *changes.better[:_SHOWN_GAINS])}
        texts = replay.texts
        for number, (before, now) in enumerate(zip(texts.before, texts.now, strict=True)):
            is_new = before is None or number in texts.doubtful
            self.new_texts += is_new
            if pins := now if is_new else before:
                document = texts.documents[number]
                for pin in pins:
                    self.pinned[_tag_of(document, pin)] += 1
        for text in texts.changed.values():
            if text.document.id in shown:
                self._add_change(text, text.before or ())

    def _add_change(self, text: PinnedText, before: Pins) -> None:
        document = text.document
        shown = shape_of(document.text) if document.private else document.text
        gold = []
        for pin, tags in zip(before, self._tags_of(document, before), strict=True):
            tag, fault = _tag_of(document, pin), self._faults.get(Place(document.id, pin.start, pin.end))
            if fault and not text.is_doubtful:
                self.lost[tag] += 1
                self._patterns.setdefault(tag, document.tags.get(REGEX, ""))
                self._losses.setdefault(tag, []).append(((not document.private, len(shown)), fault))
            if fault:
                self.remarks[fault.where] = self._replay.remarks.get(document.id) or _remark(text, shown, pin)
            gold.append(self._gold(pin, tags, fault))
        file = self._replay.shown_files.get(document.file, document.file)
        answer = self._replay.answers.get(document.id, Answer())
        edits, copies = what_came_out(answer, document, self._may_know_private_text)
        sample = Sample(
            id=document.id,
            text=shown,
            private=document.private,
            origin=file + document.origin.removeprefix(document.file),
            gold=tuple(gold),
            predictions=tuple(Predicted(pin.start, pin.end, pin.label, None, None) for pin in text.now),
            edits=edits,
            copies=copies,
        )
        self.samples.append(sample)

    def _tags_of(self, document: Document, pins: Pins) -> Iterator[Tags]:
        """Gives each pin's pattern or label, and how it travelled.

        A stream may cut one pin and not another.
        """
        carried: Iterable[Tags] = repeat({})
        if self._carrier and FIELD not in document.tags:
            layout = layout_tags(self._carrier, document, self._replay.invalid)
            tagged = self._carrier.tagged(document._replace(spans=spans_of(pins)))
            carried = [{**layout, **span.tags} for span in tagged.spans]
        for pin, tags in zip(pins, carried, strict=False):
            kind, name = _tag_of(document, pin)
            yield {kind: name, **tags} if name else tags

    def kept_by_tags(self) -> list[Kept] | None:
        if not (self._carrier and self.lost):
            return None
        lost = {fault.where for fault in self.losses()}
        counts: Counter[tuple[tuple[str, str], ...]] = Counter()
        for document, before, _, _ in self._replay.texts:
            pins = before or ()
            for pin, tags in zip(pins, self._tags_of(document, pins), strict=True):
                if Place(document.id, pin.start, pin.end) not in lost:
                    counts[tuple(tags.items())] += 1
        return [Kept(dict(tags), count) for tags, count in counts.items()]

    def _gold(self, pin: Pin, tags: Tags, fault: Fault | None) -> Gold:
        numbers = [self.tags.setdefault(tag, len(self.tags)) for tag in tags.items()]
        return Gold(
            pin.start,
            pin.end,
            PINNED,
            numbers,
            masked=int(fault is None),
            found=None,
            typed=None,
            exact=0,
            visible=fault.visible if fault else (),
            labels=None,
        )

    def losses(self) -> list[Fault]:
        """Orders the losses with the shortest text of each tag first, so that examples differ.

        A text of the user's comes before a made-up one.
        """
        ranked = []
        for faults in self._losses.values():
            for rank, (length, fault) in enumerate(sorted(faults)):
                ranked.append((rank, -len(faults), length, fault))
        return [fault for *_, fault in sorted(ranked)]

    def sources(self) -> list[Source]:
        sources = []
        for tag, count in sorted(self.pinned.items()):
            sources.append(Source(*tag, count, self.lost[tag], self._patterns.get(tag, "")))
        return sources


def _remark(text: PinnedText, shown: str, pin: Pin) -> str:
    r"""Describes a loss, as in `was ⟦AB1234⟧, now AB⟦1234⟧; pattern BADGE: [A-Z]{2}\d{4}`."""
    first = bisect_left(text.now, pin.start + 1, key=lambda mask: mask.end)
    masks = text.now[first : bisect_left(text.now, pin.end, key=lambda mask: mask.start)]
    was = clipped(bracketed(shown, [pin], pin.start, pin.end), _LONGEST_QUOTE)
    now = clipped(bracketed(shown, masks, pin.start, pin.end), _LONGEST_QUOTE) if masks else "not masked"
    kind, name = _tag_of(text.document, pin)
    if kind == LABEL:
        return f"was {was}{f' ({name})' if name else ''}, now {now}"
    if kind != PATTERN:
        return f"was {was}, now {now}; {'its name is from' if kind == NAMES else kind} {name}"
    source = clipped(text.document.tags[REGEX], _LONGEST_QUOTE)
    return f"was {was}, now {now}; pattern {name}{f': {source}' if source else ''}"


def _tag_of(document: Document, pin: Pin) -> tuple[str, str]:
    tags = document.tags
    for kind in (PATTERN, NAMES, FIELD) if tags else ():
        if kind in tags:
            return kind, tags[kind]
    return LABEL, tags.get(LABEL, pin.label)
