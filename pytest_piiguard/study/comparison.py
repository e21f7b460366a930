"""Several detectors on one corpus, paired by value and by document."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

from ..entities import Labels
from ..gate.evidence import Gold, Sample
from ..model import Range
from ..scoring.statistics import Rate, Tally
from .measures import Hits, Measure, rates, tallied
from .pairing import Paired

ALL = "all"
EXACT = "exact match"

Documents = Sequence[Sequence[Sample]]
_Keyed = Iterable[tuple[str, tuple[int | None, ...]]]


class Leak(NamedTuple):
    language: str
    sample: Sample
    gold: Gold


@dataclass
class Overlap:
    """How the leaks of one entity are shared out."""

    values: int = 0
    only: Counter[int] = field(default_factory=Counter)
    """By detector: the values that it leaks and all the others mask."""
    every: int = 0
    together: int = 0
    """The values that still leak when every detector's predictions are masked."""

    @property
    def union(self) -> Rate:
        return Rate(self.values - self.together, self.values)


class Comparison(NamedTuple):
    entities: dict[str, Measure]
    groups: dict[str, dict[str, Measure]]
    languages: dict[str, tuple[Measure | None, Measure]]
    """Recall, and F1 by exact match."""
    negatives: dict[str, Measure]
    overlaps: dict[str, Overlap]
    only: Sequence[Sequence[Leak]]
    union_negatives: Rate
    negatives_by_language: dict[str, Measure]
    """The hard negatives masked."""


def compare(parts: Sequence[Paired], match: str) -> Comparison:
    documents = [document for part in parts for document in part.documents]
    labelled = [
        all(run.labelled for run in runs) for runs in zip(*(part.runs for part in parts), strict=True)
    ]

    def values(document: Sequence[Sample]) -> _Keyed:
        return (
            (golds[0].entity, tuple([getattr(one, match) for one in golds])) for golds in _golds(document)
        )

    def pooled(document: Sequence[Sample]) -> _Keyed:
        return ((ALL, hits) for _, hits in values(document))

    languages = {
        part.language: (_rates(part.documents, pooled).get(ALL), _exact(part.documents)["F1"])
        for part in (parts if len(parts) > 1 else ())
    }
    masked = [any(hits) for document in documents for name, hits in _negatives(document) if name == _MASKED]
    negatives_by_language = {}
    for part in parts if len(parts) > 1 else ():
        if measure := _rates(part.documents, _negatives).get(_MASKED):
            negatives_by_language[part.language] = measure
    return Comparison(
        _rates(documents, pooled) | _rates(documents, values),
        {EXACT: _exact(documents)} | _groups(documents, labelled, parts),
        languages,
        _rates(documents, _negatives) | _rates(documents, _kinds),
        *_overlaps(parts),
        Rate(sum(masked), len(masked)),
        negatives_by_language,
    )


def _golds(document: Sequence[Sample]) -> Iterator[tuple[Gold, ...]]:
    return zip(*(sample.gold for sample in document), strict=True)


def _rates(documents: Documents, keyed: Callable[[Sequence[Sample]], _Keyed]) -> dict[str, Measure]:
    counts: defaultdict[str, Counter[Hits]] = defaultdict(Counter)
    for document in documents:
        own = defaultdict(list)
        for name, hits in keyed(document):
            own[name].append(hits)
        for name, found in own.items():
            counts[name][tuple(found)] += 1
    return {name: rates(counts[name], len(documents)) for name in sorted(counts)}


_MASKED = "masked"


def _negatives(document: Sequence[Sample]) -> _Keyed:
    for same in zip(*(sample.negatives for sample in document), strict=True):
        yield _MASKED, tuple([one.masked for one in same])
        yield "masked as an identifier", tuple([one.masked_as_identifier for one in same])


def _kinds(document: Sequence[Sample]) -> _Keyed:
    for same in zip(*(sample.negatives for sample in document), strict=True):
        yield f"masked: {same[0].kind}", tuple([one.masked for one in same])


def _exact(documents: Documents) -> dict[str, Measure]:
    tallies = Counter(tuple([sample.exact_tally for sample in document]) for document in documents)
    return tallied(tallies, len(documents), [True] * len(documents[0]))


def _groups(
    documents: Documents, labelled: Sequence[bool], parts: Sequence[Paired]
) -> dict[str, dict[str, Measure]]:
    declared: dict[str, str] = {}
    for part in parts:
        declared.update(part.runs[0].groups)
    group_of = Labels(declared=declared).group_meant
    counts: defaultdict[str, Counter[tuple[Tally, ...]]] = defaultdict(Counter)
    for document in documents:
        own: defaultdict[str, list[list[int]]] = defaultdict(lambda: [[0, 0, 0, 0] for _ in labelled])
        for at, sample in enumerate(document):
            for gold in sample.gold:
                tally = own[group_of(gold.entity)][at]
                tally[0] += 1
                tally[1] += bool(gold.found)
            for prediction in sample.predictions:
                tally = own[group_of(prediction.label)][at]
                tally[2] += 1
                tally[3] += bool(prediction.correct)
        for group, tallies in own.items():
            counts[group][tuple(map(Tally._make, tallies))] += 1
    with_gold = sorted(group for group, kinds in counts.items() if any(tallies[0].gold for tallies in kinds))
    return {group: tallied(counts[group], len(documents), labelled) for group in with_gold}


def _overlaps(parts: Sequence[Paired]) -> tuple[dict[str, Overlap], list[list[Leak]]]:
    everything, by_entity = Overlap(), defaultdict[str, Overlap](Overlap)
    only: list[list[Leak]] = [[] for _ in parts[0].runs]
    for part in parts:
        for document in part.documents:
            for golds in _golds(document):
                leaking = [at for at, gold in enumerate(golds) if not gold.masked]
                every = len(leaking) == len(golds)
                together = every and bool(reduce(_in_both, (gold.visible for gold in golds)))
                for overlap in (everything, by_entity[golds[0].entity]):
                    overlap.values += 1
                    overlap.every += every
                    overlap.together += together
                    if len(leaking) == 1:
                        overlap.only[leaking[0]] += 1
                if len(leaking) == 1:
                    # What one report keeps private stays so, though another may show it.
                    sample = max(document, key=lambda one: one.private)
                    only[leaking[0]].append(Leak(part.language, sample, golds[leaking[0]]))
    return {ALL: everything} | dict(sorted(by_entity.items())), only


def _in_both(ours: Sequence[Range], theirs: Sequence[Range]) -> Sequence[Range]:
    """A visible range starts on a character, so any overlap of two holds one that both leave visible."""
    return [(max(a, c), min(b, d)) for a, b in ours for c, d in theirs if max(a, c) < min(b, d)]
