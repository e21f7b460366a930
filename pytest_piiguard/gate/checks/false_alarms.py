"""Checks the false alarms of one corpus and language: hard negatives and other clean text that is masked."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from ...baseline.record import NEGATIVE, OVERMASKED, Fault, Record, seen_documents
from ...collector import collector_paused
from ...config.floors import CEILINGS, Floor
from ...corpus.base import Corpus
from ...model import FALSE_ALARMS, Document, ItemKey, Range, Tags
from ...scoring.statistics import Rate
from ..detection import Run
from ..items import RateEntry
from .base import Context, Measurement, Scored, counts_for


@dataclass(frozen=True, kw_only=True)
class FalseAlarmsItem(Scored):
    """Holds the counts of `docs/reference/scoring.md`."""

    negatives: int
    negatives_masked: int
    negatives_masked_as_identifier: int | None
    clean_chars: int
    overmasked_chars: int
    negatives_rate: RateEntry
    overmasked_rate: RateEntry

    section = FALSE_ALARMS
    total = "negatives"
    position = 1
    metrics = CEILINGS

    @classmethod
    def names(cls, corpus: Corpus, language: str) -> Iterable[str]:
        return [FALSE_ALARMS] if corpus.has_labels else []

    @classmethod
    def tags_in(cls, document: Document, key: ItemKey) -> Iterable[Tags]:
        return [{**document.tags, **one.tags, "kind": one.kind} for one in document.negatives]

    @classmethod
    @collector_paused()
    def measure(cls, key: ItemKey, run: Run, context: Context) -> Measurement:
        alarms = run.scores.false_alarms
        faults = [Fault(one.document.id, one.start, one.end, alarm=OVERMASKED) for one in alarms.strays]
        places: dict[str, list[Range]] = {}
        for outcome in alarms.outcomes:
            id, negative = outcome.document.id, outcome.negative
            places.setdefault(id, []).append((negative.start, negative.end))
            if outcome.masked:
                faults.append(Fault(id, negative.start, negative.end, alarm=NEGATIVE))
        record = context.record(run.setup, counts_for(run, alarms.counts, context), faults)
        record = replace(record, seen=seen_documents(run.documents, places))
        figures = {
            **dict.fromkeys(alarms.counts),
            **record.counts,
            "negatives_rate": RateEntry.of(alarms.negatives()),
            "overmasked_rate": RateEntry.of(alarms.overmasked),
        }

        def rate_for(floor: Floor) -> Rate:
            return alarms.negatives(floor.tag) if floor.metric == "negatives" else alarms.overmasked

        return Measurement(record, figures, rate_for, documents=run.documents)

    @classmethod
    def implied_counts(cls, record: Record) -> Mapping[str, int]:
        return {"negatives_masked": len([fault for fault in record.faults if fault.alarm == NEGATIVE])}
