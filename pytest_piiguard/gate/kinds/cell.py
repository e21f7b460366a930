"""A cell: the gold values of one entity in one corpus and language."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ...config.floors import FLOORS, Floor
from ...corpus.base import Corpus
from ...entities import GROUP_OF, Labels
from ...model import Document, ItemKey, Match, Place, Range, Tags
from ...scoring.outcomes import Cell, Scores
from ...scoring.statistics import Interval, Rate, f1, f1_interval
from ..baseline import OWN, Fault, Record, seen_documents, tidied
from ..entries import FailedFloor, FaultEntry, RateEntry
from ..evidence import Evidence, Gold, Sample
from ..runner import Run
from .base import Gauge, Measurement, Scored, Terms, Tracked, fitted


@dataclass(frozen=True)
class F1:
    value: float
    interval: Interval


@dataclass(frozen=True, kw_only=True)
class CellItem(Scored):
    """`docs/reference/scoring.md` defines the counts. Those that need labels are None for a redactor."""

    gold: int
    masked: int
    found: int | None
    typed: int | None
    exact: int
    predicted: int | None
    correct: int | None
    recall: RateEntry
    precision: RateEntry | None
    hint: str | None
    f1: F1 | None

    section = "cells"
    metrics = FLOORS
    is_for_an_entity = True

    @classmethod
    def names(cls, corpus: Corpus, language: str) -> Iterable[str]:
        return corpus.entities[language]

    @classmethod
    def claims(cls, key: ItemKey) -> bool:
        return True  # an entity can have any name

    @classmethod
    def tags_in(cls, document: Document, key: ItemKey) -> Iterable[Tags]:
        return [{**document.tags, **span.tags} for span in document.spans if span.entity == key.entity]

    @classmethod
    def measure(cls, key: ItemKey, run: Run, terms: Terms) -> Measurement:
        cell, labelled, match = run.scores.cells[key.entity], run.setup.labelled, terms.config.settings.match
        record = fitted(cell_record(cell, terms.corpus_version, match, run.setup.versions), run, terms)
        recall = cell.recall(match)
        figures: dict[str, object] = {
            **dict.fromkeys([*cell.counts, "precision", "hint", "f1"]),
            **record.counts,
            "recall": RateEntry.of(recall),
        }
        if labelled:
            figures["precision"] = RateEntry.of(cell.precision)
            if key.entity in run.scores.mapping.declared:  # the summary says once which of those it lacks
                needs_hint = bool(record.counts["masked"]) and not recall.hits
            else:
                needs_hint = not (recall.hits and record.counts["found"])
            if needs_hint:
                figures["hint"] = _why_at_zero(key, run.scores, run.scores.mapping)
            if terms.detailed:
                interval = f1_interval(cell.tallies(match, len(run.scores.documents)))
                figures["f1"] = F1(f1(recall, cell.precision), interval)

        def rate_for(floor: Floor) -> Rate | None:
            if floor.metric == "recall":
                return cell.recall(match, floor.tag)
            return cell.precision if labelled else None

        return Measurement(figures, record, rate_for)

    @classmethod
    def implied_counts(cls, record: Record) -> Mapping[str, int]:
        leaks = [fault for fault in record.faults if fault.visible]
        return {"masked": record.counts.get("gold", -1) - len(leaks)}

    @classmethod
    def counts_of_part(cls, part: Record, new: Record) -> Mapping[str, int]:
        gold = new.counts["gold"]
        missed = [fault for fault in part.faults if fault.missed]
        leaks = [fault for fault in part.faults if fault.visible]
        return {"gold": gold, part.match: gold - len(missed), "masked": gold - len(leaks)}

    def tracked(self, match: Match) -> Sequence[Tracked]:
        return [Tracked(name, hits=name, total="gold") for name in dict.fromkeys(("masked", match))]

    def remark(self, fault: FaultEntry, sample: Sample | None, match: Match, fixed: bool) -> str:
        gold = self._gold_at(fault, sample)
        if fixed and not fault.visible:
            return "matched again"
        if fixed:
            return "was left visible and still is in part" if gold and not gold.masked else "was left visible"
        if fault.visible and fault.loss != "lost match":
            return "left visible"
        remark = f"not {match}"
        if gold and gold.labels:
            remark += f", labelled {'/'.join(gold.labels)}"
        return f"{remark}, and leaked before" if fault.visible else remark

    def _gold_at(self, fault: FaultEntry, sample: Sample | None) -> Gold | None:
        values = sample.gold if sample else ()
        wanted = ((fault.start, fault.end), self.entity)
        at = bisect_left(values, wanted, key=lambda gold: (gold.place, gold.entity))
        return values[at] if at < len(values) and (values[at].place, values[at].entity) == wanted else None

    def cases(self, evidence: Evidence) -> Mapping[Hashable, Tags]:
        cases: dict[Hashable, Tags] = {}
        for sample in evidence.documents:
            for gold in sample.gold:
                if gold.entity == self.entity:
                    cases[Place(sample.id, gold.start, gold.end)] = evidence.tags_of(sample, gold)
        return cases

    def faults_behind(self, floor: FailedFloor, match: Match) -> Sequence[FaultEntry]:
        if floor.metric == "precision":  # a wrong prediction is a fault of the false alarms
            return ()
        return [fault for fault in self.faults or () if match == "masked" or fault.missed]

    @property
    def advice(self) -> str | None:
        return self.hint

    def gauges(self, match: Match) -> tuple[Gauge, Gauge]:
        return Gauge(f"recall ({match})", self.recall), Gauge("precision", self.precision)


def cell_record(cell: Cell, corpus_version: str, match: Match, versions: Mapping[str, str]) -> Record:
    """What a cell's baseline holds: each value that leaks or misses the configured match."""
    faults = []
    documents: dict[str, Document] = {}
    places: dict[str, list[Range]] = {}
    for outcome in cell.outcomes:
        document, span = outcome.document, outcome.span
        documents[document.id] = document
        places.setdefault(document.id, []).append((span.start, span.end))
        missed = match != "masked" and not getattr(outcome, match)
        if missed or outcome.visible:
            faults.append(Fault(document.id, span.start, span.end, outcome.visible, missed))
    return Record(
        corpus=corpus_version or OWN,
        match=match,
        versions=tidied(versions),
        counts=cell.counts,
        faults=tuple(sorted(faults)),
        seen=seen_documents(documents.values(), places),
        documents=list(documents.values()),
    )


def _why_at_zero(key: ItemKey, scores: Scores, labels: Labels) -> str | None:
    if not scores.labels:
        return f"the detector returned nothing at all for {key.language!r}; does it support that language?"
    label = _usual_label(scores.cells[key.entity])
    if label and not labels.knows(label):
        return (
            f'the detector calls these {label}, which is in no table: labels = {{ {label} = "{key.entity}" }}'
        )
    if key.entity not in GROUP_OF and not labels.knows(key.entity):
        return 'the corpus label is in no table; map or "ignore" it in `labels`, where "*" takes all such'
    if label:
        return f"the detector calls these {label}"
    if key.entity not in scores.labels:
        return (
            f"the detector never returned {key.entity} for {key.language!r}; "
            "is that recognizer off, or under the threshold?"
        )
    return None


def _usual_label(cell: Cell) -> str | None:
    """The wrong label that at least half of the values got."""
    seen: Counter[str] = Counter()
    for outcome in cell.outcomes:
        seen.update(set(outcome.labels))
    for label, count in seen.most_common(1):
        if 2 * count >= len(cell.outcomes):
            return label
    return None
