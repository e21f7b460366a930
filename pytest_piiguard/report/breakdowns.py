"""Breaks a run's figures down by tag, kind of hard negative, label, script and domain, for the HTML page."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from math import sqrt
from statistics import fmean
from typing import NamedTuple

from ..config.floors import Tag
from ..gate.evidence import Evidence, HardNegative, Sample
from ..model import FALSE_ALARMS, Unit
from ..scoring.exact import added_up, f1_of
from ..scoring.statistics import Rate
from .schema import pooled

NO_GOLD = "(no gold value)"
_TELLING = 4
"""A tag with this score is taken to go with misses. About one tag in 30,000 scores so high by chance."""


class Slices(NamedTuple):
    """Holds the recall of one cell, as a whole and by tag."""

    whole: Rate
    by_tag: dict[Tag, Rate]


class TagRate(NamedTuple):
    """Holds the recall of the values that have one tag."""

    name: str
    value: str
    rate: Rate
    score: float
    """This says by how many standard deviations they are missed more than the others of their cells."""

    @property
    def is_telling(self) -> bool:
        return self.score >= _TELLING


class Confusion(NamedTuple):
    """Counts the values of one entity by the label that they got: the same, none, or another."""

    entity: str
    total: int
    same: int
    nothing: int
    others: Sequence[tuple[str, int]]


class NegativeKind(NamedTuple):
    """Says how many hard negatives of one kind were masked, and how many as an identifier."""

    kind: str
    masked: Rate
    as_identifier: Rate | None


class Means(NamedTuple):
    """Holds the mean figures of a script family or a domain.

    Each corpus and language counts once, whatever its size.
    """

    name: str
    over: Sequence[str]
    recall: float
    exact_precision: float
    exact_recall: float
    exact_f1: float


def gated_only(evidence: Evidence, entities: Collection[str]) -> Evidence:
    """Removes the values of other entities, and the predictions that name them or lie only on them.

    The hard negatives stay only if false alarms are among the `entities`.
    """
    others: set[str] = set()
    for sample in evidence.documents:
        others.update(gold.entity for gold in sample.gold if gold.entity not in entities)
    samples = []
    for sample in evidence.documents:
        elsewhere = bytearray(len(sample.text))
        for gold in sorted(sample.gold, key=lambda gold: gold.entity in entities):
            flag = b"\1" if gold.entity in others else b"\0"
            elsewhere[gold.start : gold.end] = flag * (gold.end - gold.start)
        predictions = [
            one
            for one in sample.predictions
            if one.label not in others and 0 in elsewhere[one.start : one.end]
        ]
        gated = [gold for gold in sample.gold if gold.entity in entities]
        negatives = sample.negatives if FALSE_ALARMS in entities else ()
        samples.append(
            replace(sample, gold=tuple(gated), predictions=tuple(predictions), negatives=negatives)
        )
    return replace(evidence, documents=samples)


def recall_by_tag(evidence: Evidence, match: str) -> dict[str, Slices]:
    """Returns, for each entity, the recall of its values that have each tag."""
    totals: Counter[tuple[str, int]] = Counter()
    counts: Counter[tuple[str, Tag, int]] = Counter()
    for sample in evidence.documents:
        for gold in sample.gold:
            entity, hit = gold.entity, getattr(gold, match)
            totals[entity, hit] += 1
            counts.update([(entity, tag, hit) for tag in evidence.tags_of(sample, gold).items()])
    slices = {}
    for entity, _ in totals:
        slices[entity] = Slices(Rate(totals[entity, 1], totals[entity, 1] + totals[entity, 0]), {})
    for entity, tag, _ in counts:
        hits = counts[entity, tag, 1]
        slices[entity].by_tag[tag] = Rate(hits, hits + counts[entity, tag, 0])
    return slices


def most_telling_first(cells: Iterable[Slices]) -> list[TagRate]:
    """Pools the cells, and ranks each tag by how surely its values are missed more than their cell's others.

    That is the Cochran-Mantel-Haenszel score. By recall alone, a tag would rank high merely for being rare,
    or for being frequent in a weak entity.
    """
    rates: defaultdict[Tag, list[Rate]] = defaultdict(list)
    excess: defaultdict[Tag, float] = defaultdict(float)
    variance: defaultdict[Tag, float] = defaultdict(float)
    for whole, by_tag in cells:
        recall = whole.hits / whole.total
        for tag, rate in by_tag.items():
            rates[tag].append(rate)
            if rate.total < whole.total:
                excess[tag] += rate.total * recall - rate.hits
                share_without = (whole.total - rate.total) / (whole.total - 1)
                variance[tag] += rate.total * recall * (1 - recall) * share_without
    ranked = []
    for tag, own in rates.items():
        name, value = tag
        if name != "split":
            score = excess[tag] / sqrt(variance[tag]) if variance[tag] else 0
            ranked.append(TagRate(name, value, pooled(own), score))
    return sorted(ranked, key=lambda one: (-round(one.score, 9), one.rate.value, one.name, one.value))


def by_name(ranked: Iterable[TagRate]) -> dict[str, list[TagRate]]:
    """Groups ranked tags by name. The names and their values keep the order of the ranking."""
    names: dict[str, list[TagRate]] = {}
    for one in ranked:
        names.setdefault(one.name, []).append(one)
    return names


def negatives_by_kind(samples: Iterable[Sample]) -> list[NegativeKind]:
    """Returns a row for each kind of hard negative, starting with the kind that is most often masked."""
    by_kind: dict[str, list[HardNegative]] = {}
    for sample in samples:
        for negative in sample.negatives:
            by_kind.setdefault(negative.kind, []).append(negative)
    rows = []
    for kind, own in by_kind.items():
        flags = [one.masked_as_identifier for one in own]
        as_identifier = None if None in flags else Rate(flags.count(1), len(own))
        rows.append(NegativeKind(kind, Rate(sum(one.masked for one in own), len(own)), as_identifier))
    return sorted(rows, key=lambda row: (-row.masked.hits / row.masked.total, -row.masked.total, row.kind))


def confusion(samples: Iterable[Sample]) -> list[Confusion]:
    """Counts the labels that the values of each entity got, and those of predictions on no gold value.

    A value counts once: under its own entity if any prediction on it has that, and else under its first
    label.
    """
    seen: defaultdict[str, Counter[str | None]] = defaultdict(Counter)
    for sample in samples:
        covered = bytearray(len(sample.text))
        for gold in sample.gold:
            covered[gold.start : gold.end] = b"\1" * (gold.end - gold.start)
            seen[gold.entity][gold.entity if gold.typed else gold.labels[0] if gold.labels else None] += 1
        for one in sample.predictions:
            if covered.find(1, one.start, one.end) < 0:
                seen[NO_GOLD][one.label] += 1
    return [
        Confusion(
            entity,
            labels.total(),
            labels[entity],
            labels[None],
            [(label, count) for label, count in labels.most_common() if label and label != entity],
        )
        for entity, labels in sorted(seen.items(), key=lambda pair: (pair[0] == NO_GOLD, pair[0]))
    ]


def means(documents: Mapping[Unit, Evidence], match: str) -> dict[str, list[Means]]:
    """Returns the mean figures by script family and by domain, each with the lowest recall first."""
    by_script: defaultdict[str, defaultdict[str, list[Sample]]] = defaultdict(lambda: defaultdict(list))
    by_domain: defaultdict[str, defaultdict[str, list[Sample]]] = defaultdict(lambda: defaultdict(list))
    for unit, evidence in documents.items():
        for sample in evidence.documents:
            if evidence.script:
                by_script[f"{evidence.script}, in {unit.corpus}"][unit.language].append(sample)
            if domain := evidence.tags_of(sample).get("domain"):
                by_domain[domain][str(unit)].append(sample)
    tables = {}
    for title, groups in (("script family", by_script), ("domain", by_domain)):
        rows = [_means(name, sets, match) for name, sets in groups.items()]
        tables[title] = sorted(filter(None, rows), key=lambda row: row.recall)
    return tables


def _means(name: str, sets: Mapping[str, Sequence[Sample]], match: str) -> Means | None:
    figures = {}
    for key, samples in sets.items():
        if hits := [getattr(gold, match) for sample in samples for gold in sample.gold]:
            exact = added_up(sample.exact_tally for sample in samples)
            precision = Rate(exact.correct, exact.predicted).value or 0
            figures[key] = (fmean(hits), precision, exact.hits / exact.gold, f1_of(exact))
    if not figures:
        return None
    return Means(name, list(figures), *map(fmean, zip(*figures.values(), strict=True)))
