"""Slices of a run's documents: by tag, by kind of hard negative, by label, by script and by domain."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from ..config.floors import Tag
from ..gate.evidence import Evidence, HardNegative, Sample
from ..scoring.exact import added_up, f1_of
from ..scoring.statistics import Rate
from .pooling import pooled
from .schema import Report

NO_GOLD = "(no gold value)"


class Confusion(NamedTuple):
    entity: str
    total: int
    same: int
    nothing: int
    others: Sequence[tuple[str, int]]


class NegativeKind(NamedTuple):
    kind: str
    masked: Rate
    as_identifier: Rate | None


class Means(NamedTuple):
    """Each corpus and language counts once, whatever its size."""

    name: str
    over: Sequence[str]
    recall: float
    exact_precision: float
    exact_recall: float
    exact_f1: float


def recall_by_tag(evidence: Evidence, match: str) -> dict[str, dict[Tag, Rate]]:
    """For each entity, the recall of its values that have each tag."""
    counts: Counter[tuple[str, Tag, int]] = Counter()
    for sample in evidence.documents:
        for gold in sample.gold:
            entity, hit = gold.entity, getattr(gold, match)
            counts.update([(entity, tag, hit) for tag in evidence.tags_of(sample, gold).items()])
    rates: dict[str, dict[Tag, Rate]] = {}
    for entity, tag, _ in counts:
        hits = counts[entity, tag, 1]
        rates.setdefault(entity, {})[tag] = Rate(hits, hits + counts[entity, tag, 0])
    return rates


def worst_first(slices: Iterable[Mapping[Tag, Rate]]) -> dict[str, list[tuple[str, Rate]]]:
    """Pools the slices. For the name of each tag, it gives the tag's values with their rates."""
    by_tag: dict[Tag, list[Rate]] = {}
    for rates in slices:
        for tag, rate in rates.items():
            by_tag.setdefault(tag, []).append(rate)
    totals = {tag: pooled(rates) for tag, rates in by_tag.items()}
    by_name: dict[str, list[tuple[str, Rate]]] = {}
    for name, value in sorted(totals, key=lambda tag: (totals[tag].value, -totals[tag].total, tag)):
        if name != "split":
            by_name.setdefault(name, []).append((value, totals[name, value]))
    return by_name


def negatives_by_kind(samples: Iterable[Sample]) -> list[NegativeKind]:
    """The worst first."""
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
    """A value counts once: under its own entity if any prediction on it has that, else under the first."""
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


def means(report: Report) -> dict[str, list[Means]]:
    """By script family and by domain; the worst first."""
    by_script: defaultdict[str, defaultdict[str, list[Sample]]] = defaultdict(lambda: defaultdict(list))
    by_domain: defaultdict[str, defaultdict[str, list[Sample]]] = defaultdict(lambda: defaultdict(list))
    for run in report.runs:
        evidence = report.evidence(run.unit)
        for sample in evidence.documents:
            if evidence.script:
                by_script[f"{evidence.script}, in {run.corpus}"][run.language].append(sample)
            if domain := evidence.tags_of(sample).get("domain"):
                by_domain[domain][str(run.unit)].append(sample)
    tables = {}
    for title, groups in (("script family", by_script), ("domain", by_domain)):
        rows = [_means(name, sets, report.settings.match) for name, sets in groups.items()]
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
