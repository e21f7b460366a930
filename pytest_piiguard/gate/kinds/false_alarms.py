"""The false alarms of one corpus and language: hard negatives and other clean text that got masked."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ...config.floors import CEILINGS, Floor
from ...corpus.base import Corpus
from ...model import FALSE_ALARMS, Document, ItemKey, Match, Place, Range, Tags
from ...scoring.outcomes import Scores
from ...scoring.statistics import Rate
from ..baseline import NEGATIVE, OVERMASKED, OWN, Fault, Record, seen_documents, tidied
from ..entries import FailedFloor, FaultEntry, RateEntry
from ..evidence import Evidence, Sample
from ..runner import Run
from .base import Change, Gauge, Measurement, Scored, Terms, Tracked, fitted

NEW_ALARM = Change("New false alarms", ("new false alarm", "new false alarms"))


@dataclass(frozen=True, kw_only=True)
class FalseAlarmsItem(Scored):
    """`docs/reference/scoring.md` defines the counts."""

    negatives: int
    negatives_masked: int
    negatives_masked_as_identifier: int | None
    clean_chars: int
    overmasked_chars: int
    negatives_rate: RateEntry
    overmasked_rate: RateEntry

    section = "false_alarms"
    metrics = CEILINGS
    changes = (NEW_ALARM,)
    cases_are = "hard negatives"

    @classmethod
    def names(cls, corpus: Corpus, language: str) -> Iterable[str]:
        return [] if corpus.is_pinned else [FALSE_ALARMS]

    @classmethod
    def claims(cls, key: ItemKey) -> bool:
        return key.entity == FALSE_ALARMS

    @classmethod
    def tags_in(cls, document: Document, key: ItemKey) -> Iterable[Tags]:
        return [{**document.tags, **one.tags, "kind": one.kind} for one in document.negatives]

    @classmethod
    def measure(cls, key: ItemKey, run: Run, terms: Terms) -> Measurement:
        alarms, match = run.scores.false_alarms, terms.config.settings.match
        record = false_alarms_record(run.scores, terms.corpus_version, match, run.setup.versions)
        record = fitted(record, run, terms)
        figures = {
            **dict.fromkeys(alarms.counts),
            **record.counts,
            "negatives_rate": RateEntry.of(alarms.negatives()),
            "overmasked_rate": RateEntry.of(alarms.overmasked),
        }

        def rate_for(floor: Floor) -> Rate:
            return alarms.negatives(floor.tag) if floor.metric == "negatives" else alarms.overmasked

        return Measurement(figures, record, rate_for)

    @classmethod
    def implied_counts(cls, record: Record) -> Mapping[str, int]:
        return {"negatives_masked": len([fault for fault in record.faults if fault.alarm == NEGATIVE])}

    @classmethod
    def counts_of_part(cls, part: Record, new: Record) -> Mapping[str, int]:
        """The faults do not tell how many clean characters were masked."""
        return {"negatives": new.counts["negatives"], **cls.implied_counts(part)}

    def tracked(self, match: Match) -> Sequence[Tracked]:
        return [
            Tracked("negatives", hits="negatives_masked", total="negatives"),
            Tracked("overmasked", hits="overmasked_chars", total="clean_chars"),
        ]

    def remark(self, fault: FaultEntry, sample: Sample | None, match: Match, fixed: bool) -> str:
        masked = "was masked" if fixed else "masked"
        if sample and fault.alarm == NEGATIVE:
            place = (fault.start, fault.end)
            at = bisect_left(sample.negatives, place, key=lambda negative: negative.place)
            if at < len(sample.negatives) and sample.negatives[at].place == place:
                return f"{masked}, but is {sample.negatives[at].kind}"
        return f"{masked}, but no PII"

    def change_in(self, fault: FaultEntry) -> Change:
        return NEW_ALARM

    def cases(self, evidence: Evidence) -> Mapping[Hashable, Tags]:
        cases: dict[Hashable, Tags] = {}
        for sample in evidence.documents:
            for negative in sample.negatives:
                tags = {**evidence.tags_of(sample, negative), "kind": negative.kind}
                cases[Place(sample.id, negative.start, negative.end)] = tags
        return cases

    def faults_behind(self, floor: FailedFloor, match: Match) -> Sequence[FaultEntry]:
        alarm = NEGATIVE if floor.metric == "negatives" else OVERMASKED
        faults = self.faults or ()
        # A masked hard negative is overmasked text too, and may be all there is of it.
        return [fault for fault in faults if fault.alarm == alarm] or faults

    def gauges(self, match: Match) -> tuple[Gauge, Gauge]:
        return (
            Gauge("hard negatives masked", self.negatives_rate, low_is_good=True),
            Gauge("clean characters masked", self.overmasked_rate, low_is_good=True),
        )


def false_alarms_record(
    scores: Scores, corpus_version: str, match: Match, versions: Mapping[str, str]
) -> Record:
    """What the baseline of the false alarms holds: each hard negative and other stretch that is masked."""
    alarms = scores.false_alarms
    faults = [Fault(one.document.id, one.start, one.end, alarm=OVERMASKED) for one in alarms.strays]
    places: dict[str, list[Range]] = {}
    for outcome in alarms.outcomes:
        id, negative = outcome.document.id, outcome.negative
        places.setdefault(id, []).append((negative.start, negative.end))
        if outcome.masked:
            faults.append(Fault(id, negative.start, negative.end, alarm=NEGATIVE))
    return Record(
        corpus=corpus_version or OWN,
        match=match,
        versions=tidied(versions),
        counts=alarms.counts,
        faults=tuple(sorted(faults)),
        seen=seen_documents(scores.documents, places),
        documents=scores.documents,
        evidence="document",
    )
