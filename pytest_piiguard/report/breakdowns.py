"""Slices of a run's documents: by tag, by kind of hard negative, by label, by script and by domain."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from ..scoring.statistics import Rate, Tally, f1
from .evidence import Entry, Evidence, Sample, Tag
from .findings import Unit, unit_of

NO_GOLD = "(no gold value)"


class Confusion(NamedTuple):
    entity: str
    total: int
    same: int
    nothing: int
    others: Sequence[tuple[str, int]]


class Means(NamedTuple):
    """Each corpus and language counts once, whatever its size."""

    name: str
    over: Sequence[str]
    recall: float
    exact_precision: float
    exact_recall: float
    exact_f1: float


def recall_by_tag(evidence: Evidence, match: str) -> dict[str, dict[Tag, Rate]]:
    """By entity."""
    counts: Counter[tuple[str, Tag, int]] = Counter()
    for sample in evidence.samples:
        for gold in sample.gold:
            entity, hit = gold.entity, getattr(gold, match)
            counts.update([(entity, tag, hit) for tag in evidence.tags_of(sample, gold).items()])
    rates: dict[str, dict[Tag, Rate]] = {}
    for entity, tag, _ in counts:
        hits = counts[entity, tag, 1]
        rates.setdefault(entity, {})[tag] = Rate(hits, hits + counts[entity, tag, 0])
    return rates


def worst_first(slices: Iterable[Mapping[Tag, Rate]]) -> dict[str, list[tuple[str, Rate]]]:
    """Pools them, by the name of the tag."""
    pooled: defaultdict[Tag, Rate] = defaultdict(lambda: Rate(0, 0))
    for tag, rate in (pair for rates in slices for pair in rates.items()):
        pooled[tag] = Rate(pooled[tag].hits + rate.hits, pooled[tag].total + rate.total)
    by_name: dict[str, list[tuple[str, Rate]]] = {}
    for (name, value), rate in sorted(pooled.items(), key=lambda one: (one[1].value, -one[1].total, one[0])):
        if name != "split":
            by_name.setdefault(name, []).append((value, rate))
    return by_name


def negatives_by_kind(samples: Iterable[Sample]) -> list[tuple[str, Rate, Rate | None]]:
    """Masked, and masked as an identifier; the worst first."""
    by_kind: defaultdict[str, list[tuple[int, int | None]]] = defaultdict(list)
    for negative in (one for sample in samples for one in sample.negatives):
        by_kind[negative.kind].append((negative.masked, negative.masked_as_identifier))
    rows = []
    for kind, flags in by_kind.items():
        masked, as_identifier = zip(*flags, strict=True)
        labelled = Rate(sum(as_identifier), len(flags)) if None not in as_identifier else None
        rows.append((kind, Rate(sum(masked), len(flags)), labelled))
    return sorted(rows, key=lambda row: (-row[1].hits / row[1].total, -row[1].total, row[0]))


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


def exact_tally(sample: Sample) -> Tally:
    """By offsets alone, whatever the label."""
    gold, predicted = {one[:2] for one in sample.gold}, {one[:2] for one in sample.predictions}
    return Tally(len(gold), len(gold & predicted), len(predicted), len(gold & predicted))


def means(report: Entry, evidence: Mapping[Unit, Evidence]) -> dict[str, list[Means]]:
    """By script family and by domain; the worst first."""
    match = report["settings"]["match"]
    parts: dict[str, defaultdict[str, defaultdict[str, list[Sample]]]] = {
        what: defaultdict(lambda: defaultdict(list)) for what in ("script family", "domain")
    }
    for run in report["runs"]:
        own, (corpus, language) = evidence[unit_of(run)], unit_of(run)
        script = (run.get("evidence") or {}).get("script")
        for sample in own.samples:
            if script:
                parts["script family"][f"{script}, in {corpus}"][language].append(sample)
            if domain := own.tags_of(sample).get("domain"):
                parts["domain"][domain][f"{corpus} {language}"].append(sample)
    found = {what: [_means(*pair, match) for pair in groups.items()] for what, groups in parts.items()}
    return {what: sorted(filter(None, rows), key=lambda row: row.recall) for what, rows in found.items()}


def _means(name: str, sets: Mapping[str, Sequence[Sample]], match: str) -> Means | None:
    figures = {}
    for key, samples in sets.items():
        if hits := [getattr(gold, match) for sample in samples for gold in sample.gold]:
            gold, exact, predicted, _ = map(sum, zip(*map(exact_tally, samples), strict=True))
            recall, precision = Rate(exact, gold), Rate(exact, predicted)
            figures[key] = (fmean(hits), precision.value or 0, recall.value or 0, f1(recall, precision))
    if not figures:
        return None
    return Means(name, list(figures), *map(fmean, zip(*figures.values(), strict=True)))
