"""The round trip's kind of item: one check, over the documents of one language."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..config.floors import CONVERSATION_CHECKS, DOCUMENT_CHECKS, RATE, ROUND_TRIP, ROUND_TRIP_CHECKS
from ..corpus.base import Corpus
from ..errors import DetectorError
from ..gate.baseline import FAILED, Fault, Record, tidied
from ..gate.entries import FaultEntry, RateEntry
from ..gate.evidence import Evidence, Sample
from ..gate.kinds.base import LOSSES, Change, Listing, Measurement, Scored, Terms, Tracked
from ..model import Document, ItemKey, Match, Tags
from ..scoring.figures import rate_columns
from ..text.printing import clipped
from .flaws import OWN_VAULT, WHOLE_HISTORY, applies

if TYPE_CHECKING:
    from .running import Run

BROKEN = Change(
    "Broken round trips",
    ("new fault in a round trip", "new faults in round trips"),
    ("new fault", "new faults"),
)
WITH_CONVERSATIONS = f"{ROUND_TRIP}@2"
_WITHOUT_CONVERSATIONS = f"{ROUND_TRIP}@1"
_LONGEST_REMARK = 300

_NOTES = {
    WHOLE_HISTORY: "mask has no parameter `vault` or `conversation`, so each turn went with all before it",
    OWN_VAULT: "mask returns no vault and has no parameter `conversation`, so all conversations ran on one",
}
_USUAL_CAUSES = {
    "turns_one_placeholder": "does each turn look in the vault before it makes a placeholder?",
    "turns_not_merged": "does the numbering start again at each call, though the vault is kept?",
    "turns_restored": "does a later call overwrite or drop what the vault held?",
    "isolated": "is there one vault for all, as in a global, a class attribute or a default argument?",
}


@dataclass(frozen=True, kw_only=True)
class RoundTripItem(Scored):
    documents: int
    passed: int
    pseudonymiser: str
    spans: str
    corpus_version: str
    versions: Mapping[str, str]
    rate: RateEntry
    by_people: Mapping[str, RateEntry]
    document_tags: Mapping[str, Tags] | None = None
    """By id, if any document fails. A report has no other trace of these documents."""
    turns: str | None = None
    """For a check on conversations, how the pseudonymiser learnt of earlier turns."""

    section = "round_trips"
    metrics = (RATE,)
    changes = (*LOSSES.values(), BROKEN)
    cases_are = "documents"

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
    def measure(cls, key: ItemKey, run: "Run", terms: Terms) -> Measurement:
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
        record = Record(
            corpus=terms.corpus_version,
            # Gold spans cannot stand in for a detector's, nor a whole history for a vault that is kept.
            match=f"{run.spans}, {turns}" if turns else run.spans,
            versions=tidied(run.versions),
            counts=result.counts,
            faults=tuple(sorted(faults)),
            seen={},
        )
        tags = {one.document.id: dict(one.document.tags) for one in result.attempts}
        people = sorted({own["people"] for own in tags.values()})
        figures = {
            **record.counts,
            "pseudonymiser": run.pseudonymiser,
            "spans": run.spans,
            "corpus_version": record.corpus,
            "versions": record.versions,
            "rate": RateEntry.of(result.rate()),
            "by_people": {count: RateEntry.of(result.rate(("people", count))) for count in people},
            "document_tags": tags if faults else None,
            "turns": turns,
        }
        return Measurement(figures, record, lambda floor: result.rate(floor.tag), remarks)

    @classmethod
    def implied_counts(cls, record: Record) -> Mapping[str, int]:
        failing = {fault.document for fault in record.faults}
        return {"passed": record.counts.get("documents", -1) - len(failing)}

    @classmethod
    def counts_of_part(cls, part: Record, new: Record) -> Mapping[str, int]:
        documents, failing = new.counts["documents"], {fault.document for fault in part.faults}
        return {"documents": documents, "passed": documents - len(failing)}

    def tracked(self, match: Match) -> Sequence[Tracked]:
        return [Tracked("rate", hits="passed", total="documents")]

    def remark(self, fault: FaultEntry, sample: Sample | None, match: Match, fixed: bool) -> str:
        return "passes again" if fixed else fault.remark

    def change_in(self, fault: FaultEntry) -> Change:
        return BROKEN if fault.alarm else super().change_in(fault)

    def cases(self, evidence: Evidence) -> Mapping[Hashable, Tags]:
        return {id: tags for id, tags in (self.document_tags or {}).items()}  # noqa: C416  (it widens the keys)

    def case_of(self, fault: FaultEntry) -> Hashable:
        return fault.document

    @property
    def advice(self) -> str | None:
        has_new_faults = self.baseline.worse or (self.floors_failed and self.faults)
        return _USUAL_CAUSES.get(self.entity) if has_new_faults else None

    @classmethod
    def notes_on(cls, items: Sequence["RoundTripItem"]) -> Iterable[str]:
        return [_NOTES[item.turns] for item in items if item.turns in _NOTES]

    @classmethod
    def listing(cls, items: Sequence["RoundTripItem"]) -> Listing:
        first = items[0]
        what = f"{first.corpus_version}, {first.pseudonymiser}, {first.spans}"
        rows = [[what, "documents passed", "95%", "one person", "two people", ""]]
        for item in sorted(items, key=lambda one: (one.language, ROUND_TRIP_CHECKS.index(one.entity))):
            row = [f"{item.language}::{item.entity}", *rate_columns(item.rate.rate)]
            for count in ("1", "2"):
                row.append(rate_columns(item.by_people[count].rate).rate if count in item.by_people else "-")
            rows.append([*row, item.flag])
        return Listing("Round trip", rows)
