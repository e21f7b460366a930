"""Checks a pseudonymiser: each item is one property of its round trip, over the documents of one language."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ...baseline.record import FAILED, Fault, Record
from ...config.floors import CONVERSATION_CHECKS, DOCUMENT_CHECKS, RATE, ROUND_TRIP, ROUND_TRIP_CHECKS
from ...corpus.base import Corpus
from ...errors import DetectorError
from ...model import Document, ItemKey, Tags
from ...roundtrip.trip import applies
from ...text.printing import clipped
from ..items import RateEntry
from .base import Context, Measurement, Scored

if TYPE_CHECKING:
    from ...roundtrip.running import RoundTripRun

_WITHOUT_CONVERSATIONS = f"{ROUND_TRIP}@1"
_LONGEST_REMARK = 300


@dataclass(frozen=True, kw_only=True)
class RoundTripItem(Scored):
    """Counts the documents that pass. `docs/reference/round-trip.md` defines the fields."""

    documents: int
    passed: int
    pseudonymiser: str
    spans: str
    corpus_version: str
    versions: Mapping[str, str]
    rate: RateEntry
    by_people: Mapping[str, RateEntry]
    document_tags: Mapping[str, Tags] | None = None
    """These are given by id if any document fails, since a report has no other trace of them."""
    turns: str | None = None
    """For a check on conversations, this says how the pseudonymiser learnt of earlier turns."""

    section = "round_trips"
    total = "documents"
    position = 6
    metrics = (RATE,)
    role = "pseudonymiser"

    @classmethod
    def names(cls, corpus: Corpus, language: str) -> Iterable[str]:
        return DOCUMENT_CHECKS if corpus.version == _WITHOUT_CONVERSATIONS else ROUND_TRIP_CHECKS

    @classmethod
    def claims(cls, key: ItemKey) -> bool:
        return key.corpus == ROUND_TRIP and key.entity in ROUND_TRIP_CHECKS

    @classmethod
    def tags_in(cls, document: Document, key: ItemKey) -> Iterable[Tags]:
        return [document.tags] if applies(key.entity, document) else []

    @classmethod
    def measure(cls, key: ItemKey, run: "RoundTripRun", context: Context) -> Measurement:
        result = run.results[key.entity]
        if isinstance(result, DetectorError):
            raise result
        faults, remarks = [], {}
        for document, flaws in result.attempts:
            for flaw in flaws:
                alarm = "" if flaw.visible else FAILED
                fault = Fault(document.id, flaw.start, flaw.end, flaw.visible, alarm=alarm)
                faults.append(fault)
                remarks[fault.where] = clipped(flaw.remark, _LONGEST_REMARK)
        turns = run.turns if key.entity in CONVERSATION_CHECKS else None
        # Gold spans cannot stand in for a detector's, nor a whole history for a vault that is kept.
        match = f"{run.spans}, {turns}" if turns else run.spans
        record = replace(context.record(run.setup, result.counts, faults), match=match)
        tags = {one.document.id: dict(one.document.tags) for one in result.attempts}
        people = sorted({own["people"] for own in tags.values()})
        figures = {
            **record.counts,
            "pseudonymiser": run.pseudonymiser,
            "spans": run.spans,
            "corpus_version": record.corpus,
            "versions": record.setup,
            "rate": RateEntry.of(result.rate()),
            "by_people": {count: RateEntry.of(result.rate(("people", count))) for count in people},
            "document_tags": tags if faults else None,
            "turns": turns,
        }
        return Measurement(record, figures, lambda floor: result.rate(floor.tag), remarks)

    @classmethod
    def implied_counts(cls, record: Record) -> Mapping[str, int]:
        failing = {fault.document for fault in record.faults}
        return {"passed": record.counts.get("documents", -1) - len(failing)}
