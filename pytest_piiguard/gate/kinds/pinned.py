"""Pinned text: the texts of one corpus and language that have no labels, held to what was masked before."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Literal

from ...corpus.base import Corpus
from ...model import PINNED, Document, ItemKey, Match, Place, Tags
from ...text.characters import shape_of
from ...text.printing import clipped, listed
from ..baseline import OWN, Fault, Record, tidied
from ..changes import Changes, Gone
from ..entries import FaultEntry
from ..evidence import Evidence, Gold, Predicted, Sample
from ..pinned.pins import Pin, PinnedText, Pins, bracketed, sealed, uncovered, unsealed
from .base import Change, Listing, Measurement, Scored, Terms, Tracked

LOST_PIN = Change(
    "No longer masked",
    ("pinned value no longer masked", "pinned values no longer masked"),
    ("pinned value is no longer masked", "pinned values are no longer masked"),
)
PATTERN, LABEL = "pattern", "label"
"""The tags of a pin: the name of its probe's pattern, or else what the detector called it."""
REGEX = "regex"
"""The tag of a probe that holds the source of its pattern."""

_OURS = "pytest_piiguard.detectors."
_SHOWN_GAINS = 200
_SHOWN_FINDINGS = 4
_LONGEST_QUOTE = 90


@dataclass(frozen=True)
class Finding:
    """Something that the search for probes showed."""

    sort: Literal["blind", "trouble", "unmasked"]
    origin: str
    text: str


@dataclass(frozen=True)
class Replay:
    """What the detector made of pinned text, beside what its baseline holds."""

    texts: Sequence[PinnedText] = field(repr=False)
    lines: Callable[[Container[Place]], Sequence[str]] = field(repr=False)
    """Those of the baseline if this run were recorded, still with the lost pins whose places it is given."""
    versions: Mapping[str, str]
    notes: Sequence[str] = ()
    gone: int = 0
    """How many pins have lost their text."""
    findings: Sequence[Finding] = ()
    unprobed: Sequence[str] = ()
    remarks: Mapping[str, str] = field(default_factory=dict)
    """By a text's id, what to say of its loss instead of quoting it."""
    shown_files: Mapping[str, str] = field(default_factory=dict)
    """The shape of each file name that gives a value away."""
    carrier_tags: Mapping[str, Tags] = field(default_factory=dict, repr=False)
    """How each text travelled, by its id, if the guard takes a carrier."""
    pin_tags: Callable[[Document, Pins], Sequence[Tags]] | None = None
    """Tells the same of each pin of a text, since a cut may fall inside one and not another."""


@dataclass(frozen=True)
class Source:
    """The pins that have one tag."""

    tag: str
    name: str
    pinned: int
    lost: int
    pattern: str = ""


@dataclass(frozen=True)
class Kept:
    """Pins that are still masked and have the same tags."""

    tags: Tags
    pins: int


@dataclass(frozen=True, kw_only=True)
class PinnedItem(Scored):
    """`docs/reference/pinned-text.md` defines the counts. No recall is known, so there is none."""

    texts: int
    pinned: int
    kept: int
    gained: int
    new_texts: int
    sources: Sequence[Source]
    changed: Evidence
    """The texts that differ from the baseline. Their pins stand as gold values."""
    notes: Sequence[str]
    findings: Sequence[Finding]
    """Those that are new since the baseline."""
    unprobed: Sequence[str] = ()
    """The patterns that were found and have no probe."""
    kept_by_tags: Sequence[Kept] | None = None
    """Only where a pin was lost in a carrier, whose tags tell the cause."""
    versions: Mapping[str, str] = field(default_factory=dict)

    section = "pinned"
    changes = (LOST_PIN,)

    @classmethod
    def names(cls, corpus: Corpus, language: str) -> Iterable[str]:
        return [PINNED] if corpus.is_pinned else []

    @classmethod
    def claims(cls, key: ItemKey) -> bool:
        return key.entity == PINNED

    @classmethod
    def measure(cls, key: ItemKey, run: Replay, terms: Terms) -> Measurement:
        tally = _Tally(run)
        for text in run.texts:
            tally.add(text)
        masked = sum(len(text.now) for text in run.texts)
        record = Record(
            corpus=OWN,
            match="masked",
            versions=tidied(run.versions),
            counts={"texts": len(run.texts), "pinned": masked, "kept": masked},
            faults=(),
            seen={},
            pins=sealed(run.lines(())),
            pins_keeping=lambda places: sealed(run.lines(places)),
            changes=Changes(tally.losses(), tally.gains, tally.doubts, Gone(size=run.gone)),
        )
        figures = {
            "texts": len(run.texts),
            "pinned": tally.pinned.total(),
            "kept": tally.pinned.total() - tally.lost.total(),
            "gained": len(tally.gains),
            "new_texts": tally.new_texts,
            "sources": tally.sources(),
            "changed": Evidence(None, list(tally.tags), tally.samples),
            "notes": list(run.notes),
            "findings": list(run.findings),
            "unprobed": list(run.unprobed),
            "kept_by_tags": tally.kept_by_tags(),
            "versions": {name: str(value) for name, value in run.versions.items()},
        }
        return Measurement(figures, record, lambda floor: None, tally.remarks)

    @classmethod
    def adds_up(cls, record: Record) -> bool:
        return unsealed(record.pins) is not None and not record.faults

    def tracked(self, match: Match) -> Sequence[Tracked]:
        return [Tracked("still masked", hits="kept", total="pinned")]

    def remark(self, fault: FaultEntry, sample: Sample | None, match: Match, fixed: bool) -> str:
        return "newly masked" if fixed else fault.remark

    def change_in(self, fault: FaultEntry) -> Change:
        return LOST_PIN

    @property
    def own_versions(self) -> Mapping[str, str]:
        """With no text, the detector did not run."""
        return self.versions if self.texts else {}

    def evidence_beside(self, evidence: Evidence) -> Evidence:
        return self.changed

    def cases(self, evidence: Evidence) -> Mapping[Hashable, Tags]:
        """A pin that is still masked has no place in a report, so a number stands for it."""
        cases: dict[Hashable, Tags] = {}
        for sample in self.changed.documents:
            for gold in sample.gold:
                if not gold.masked:
                    cases[Place(sample.id, gold.start, gold.end)] = self.changed.tags_of(sample, gold)
        by_source = [
            Kept({one.tag: one.name} if one.name else {}, one.pinned - one.lost) for one in self.sources
        ]
        for kept in self.kept_by_tags or by_source:
            cases |= dict.fromkeys(range(len(cases), len(cases) + kept.pins), kept.tags)
        return cases

    @classmethod
    def notes_on(cls, items: Sequence["PinnedItem"]) -> Iterable[str]:
        """Many languages find the same, so each finding is told once, and only the first few."""
        found: dict[str, dict[str, None]] = defaultdict(dict)
        for item in items:
            yield from item.notes
            for finding in item.findings:
                found[finding.sort][finding.text] = None
        yield from _first_few("probes: the detector", list(found["trouble"]))
        yield from _first_few("blind spot: it", list(found["blind"]))
        if unprobed := sorted({name.removeprefix(_OURS) for item in items for name in item.unprobed}):
            yield f"probes: none were found for {listed(unprobed, None)}, so a change there can go unnoticed"

    @property
    def details(self) -> Sequence[Listing]:
        rows = [["pattern or label", "pinned", "lost", "expression"]]
        for source in sorted(self.sources, key=lambda source: -source.lost):
            rows.append([source.name or "(no label)", str(source.pinned), str(source.lost), source.pattern])
        return [Listing("Pins by source", rows)] if self.sources else []

    @classmethod
    def listing(cls, items: Sequence["PinnedItem"]) -> Listing | None:
        rows = [["pinned text (no recall is known)", "texts", "pinned", "lost", "newly masked", ""]]
        for item in items:
            if item.texts:
                counts = (item.texts, item.pinned, item.pinned - item.kept, item.gained)
                rows.append([f"{item.corpus}::{item.language}", *map(str, counts), item.flag])
        return Listing("Pinned text", rows) if len(rows) > 1 else None


def _first_few(start: str, findings: Sequence[str]) -> list[str]:
    lines = [f"{start} {text}" for text in findings[:_SHOWN_FINDINGS]]
    more = len(findings) - len(lines)
    return [*lines, f"... {more} more at the top of the files of probes in the baseline"] if more else lines


class _Tally:
    """Adds up one text after another."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._losses: dict[tuple[str, str], list[tuple[int, Fault]]] = {}
        self._patterns: dict[tuple[str, str], str] = {}
        self.pinned: Counter[tuple[str, str]] = Counter()
        self.lost: Counter[tuple[str, str]] = Counter()
        self.gains: list[Fault] = []
        self.doubts: list[Fault] = []
        self.new_texts = 0
        self.remarks: dict[Place, str] = {}
        self.tags: dict[tuple[str, str], int] = {}
        self.samples: list[Sample] = []

    def add(self, text: PinnedText) -> None:
        document, before, now, is_doubtful = text
        if before is None or is_doubtful:
            self.new_texts += 1
        for pin in now if before is None or is_doubtful else before:
            self.pinned[_tag_of(document, pin)] += 1
        if before is None or before == now:
            return
        losses = uncovered(document, before, now)
        gains = [] if is_doubtful else uncovered(document, now, before)
        self.gains += gains
        if losses or (gains and len(self.gains) <= _SHOWN_GAINS):
            self._add_change(text, before, {fault.place: fault for fault in losses})

    def _add_change(self, text: PinnedText, before: Pins, losses: Mapping[tuple[int, int], Fault]) -> None:
        document = text.document
        shown = shape_of(document.text) if document.private else document.text
        gold = []
        for pin, tags in zip(before, self._tags_of(document, before), strict=True):
            tag, fault = _tag_of(document, pin), losses.get((pin.start, pin.end))
            if fault and text.is_doubtful:
                self.doubts.append(fault)
            elif fault:
                self.lost[tag] += 1
                self._patterns.setdefault(tag, document.tags.get(REGEX, ""))
                self._losses.setdefault(tag, []).append((len(shown), fault))
            if fault:
                self.remarks[fault.where] = self._replay.remarks.get(document.id) or _remark(text, shown, pin)
            gold.append(self._gold(pin, tags, fault))
        file = self._replay.shown_files.get(document.file, document.file)
        sample = Sample(
            id=document.id,
            text=shown,
            private=document.private,
            origin=file + document.origin.removeprefix(document.file),
            gold=tuple(gold),
            predictions=tuple(Predicted(pin.start, pin.end, pin.label, None, None) for pin in text.now),
        )
        self.samples.append(sample)

    def _tags_of(self, document: Document, pins: Pins) -> Iterable[Tags]:
        pin_tags = self._replay.pin_tags
        for pin, carried in zip(pins, pin_tags(document, pins) if pin_tags else repeat({}), strict=False):
            kind, name = _tag_of(document, pin)
            yield {kind: name, **carried} if name else carried

    def kept_by_tags(self) -> list[Kept] | None:
        if not (self._replay.pin_tags and self.lost):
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
        """The shortest text of each tag comes first, so that the first examples show different things."""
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
    r"""Such as `was ⟦AB1234⟧, now AB⟦1234⟧; pattern BADGE: [A-Z]{2}\d{4}`."""
    first = bisect_left(text.now, pin.start + 1, key=lambda mask: mask.end)
    masks = text.now[first : bisect_left(text.now, pin.end, key=lambda mask: mask.start)]
    was = clipped(bracketed(shown, [pin], pin.start, pin.end), _LONGEST_QUOTE)
    now = clipped(bracketed(shown, masks, pin.start, pin.end), _LONGEST_QUOTE) if masks else "not masked"
    kind, name = _tag_of(text.document, pin)
    if kind == LABEL:
        return f"was {was}{f' ({name})' if name else ''}, now {now}"
    source = clipped(text.document.tags[REGEX], _LONGEST_QUOTE)
    return f"was {was}, now {now}; pattern {name}{f': {source}' if source else ''}"


def _tag_of(document: Document, pin: Pin) -> tuple[str, str]:
    tags = document.tags
    return (PATTERN, tags[PATTERN]) if PATTERN in tags else (LABEL, tags.get(LABEL, pin.label))
