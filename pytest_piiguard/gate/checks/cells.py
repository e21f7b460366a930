"""Checks each cell: the gold values of one entity in one corpus and language."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from ...baseline.record import Fault, Record, seen_documents
from ...collector import collector_paused
from ...config.floors import FLOORS, Floor
from ...corpus.base import Corpus
from ...entities import GROUP_OF, Labels
from ...model import Document, ItemKey, Range, Tags
from ...scoring.scorer import Cell, Scores, unmasked
from ...scoring.statistics import Interval, Rate, f1, f1_interval
from ..detection import Run
from ..items import RateEntry
from .base import Context, Measurement, Scored, counts_for


@dataclass(frozen=True)
class F1:
    """Is a cell's F1 score, with its 95% interval."""

    value: float
    interval: Interval


@dataclass(frozen=True, kw_only=True)
class CellItem(Scored):
    """Holds the counts of `docs/reference/scoring.md`. Those that need labels are None for a redactor."""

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
    total = "gold"
    position = 0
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
    @collector_paused()
    def measure(cls, key: ItemKey, run: Run, context: Context) -> Measurement:
        cell, labelled, match = run.scores.cells[key.entity], run.labelled, context.config.settings.match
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
        record = context.record(run.setup, counts_for(run, cell.counts, context), faults)
        record = replace(record, seen=seen_documents(documents.values(), places))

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
            if context.detailed:
                interval = f1_interval(cell.tallies(match, len(run.scores.documents)))
                figures["f1"] = F1(f1(recall, cell.precision), interval)

        def rate_for(floor: Floor) -> Rate | None:
            if floor.metric == "recall":
                return cell.recall(match, floor.tag)
            return cell.precision if labelled else None

        touched = (one for one in cell.outcomes if one.typed or one.labels)
        protects = any(one.visible != unmasked(one.document.text, *one.span[:2]) for one in touched)
        return Measurement(record, figures, rate_for, documents=list(documents.values()), protects=protects)

    @classmethod
    def implied_counts(cls, record: Record) -> Mapping[str, int]:
        gold, faults = record.counts.get("gold", -1), record.faults
        matched = gold - len([fault for fault in faults if fault.missed])
        return {record.match: matched, "masked": gold - len([fault for fault in faults if fault.visible])}


def _why_at_zero(key: ItemKey, scores: Scores, labels: Labels) -> str | None:
    """Guesses why a cell has no recall."""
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
    """Finds the wrong label that at least half of the values got."""
    seen: Counter[str] = Counter()
    for outcome in cell.outcomes:
        seen.update(set(outcome.labels))
    for label, count in seen.most_common(1):
        if 2 * count >= len(cell.outcomes):
            return label
    return None
