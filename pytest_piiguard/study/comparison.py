"""Compares several detectors on the same documents.

1. `pair` lines up their reports document by document, and refuses reports of different corpora.
2. `compare` gathers recall, precision, F1 and false alarms, and counts which detector leaks what.
3. For each of those figures, `rates` or `tallied` gives every detector's value, and how it differs from the
   first detector's.

The differences are paired by value and by document, so they show a change that two separate intervals would
hide.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import NamedTuple

from ..entities import Labels
from ..errors import ConfigError, suggest
from ..gate.checks.pinned import PinnedItem
from ..gate.evidence import Gold, Sample
from ..gate.items import RunEntry
from ..gate.verdict import ALPHA
from ..model import Range, Unit
from ..report.schema import Report
from ..scoring.statistics import Interval, Rate, Tally, bootstrap, f1, rate_difference, two_sided_p_value
from ..text.characters import shape_of
from ..text.printing import listed

ALL = "all"
EXACT = "exact match"

Documents = Sequence[Sequence[Sample]]
_Keyed = Iterable[tuple[str, tuple[int | None, ...]]]

_MASKED = "masked"

Hits = tuple[tuple[int | None, ...], ...]
"""This says, for each value of one document, whether each detector hit it.

None stands where that takes labels, and the detector is a redactor, which gives none.
"""

_NOTHING = Tally(0, 0, 0, 0)


class Leak(NamedTuple):
    """Holds a value that one detector leaks and all the others mask."""

    language: str
    sample: Sample
    gold: Gold


@dataclass
class Overlap:
    """Counts the leaks of one entity by which detectors have them."""

    values: int = 0
    only: Counter[int] = field(default_factory=Counter)
    """This counts, by a detector's index, the values that it leaks and all the others mask."""
    every: int = 0
    """This counts the values that every detector leaks."""
    together: int = 0
    """This counts the values that still leak when every detector's predictions are masked."""

    @property
    def union(self) -> Rate:
        return Rate(self.values - self.together, self.values)


class Figure(NamedTuple):
    """Holds one detector's figure, with its 95% interval, and its counts if it is a rate."""

    value: float
    interval: Interval
    rate: Rate | None = None


class Difference(NamedTuple):
    """Says how a detector's figure differs from the first detector's."""

    value: float
    interval: Interval
    changed: int
    """This counts the documents in which the two differ."""
    lost: int | None = None
    gained: int | None = None

    @property
    def p_value(self) -> float | None:
        return None if self.lost is None or self.gained is None else two_sided_p_value(self.lost, self.gained)

    @property
    def is_noise(self) -> bool:
        """Tells whether the difference may be chance.

        It is if its interval holds 0. A bootstrap of a few documents is too sure of itself, so it is also
        noise if an exact test on the changed documents or values says so.
        """
        low, high = self.interval
        return low <= 0 <= high or two_sided_p_value(self.changed, 0) > ALPHA or (self.p_value or 0) > ALPHA


class Measure(NamedTuple):
    """Holds one figure for all detectors. None stands where a detector has no such figure."""

    figures: Sequence[Figure | None]
    differences: Sequence[Difference | None]
    """There is one for each detector after the first."""


class DetectorComparison(NamedTuple):
    """Holds all that is compared on one corpus."""

    entities: dict[str, Measure]
    groups: dict[str, dict[str, Measure]]
    languages: dict[str, tuple[Measure | None, Measure]]
    """This has each language's recall, and its F1 by exact match. It is empty if there is only one."""
    negatives: dict[str, Measure]
    overlaps: dict[str, Overlap]
    only: Sequence[Sequence[Leak]]
    """This has, for each detector, the values that it alone leaks."""
    union_negatives: Rate
    negatives_by_language: dict[str, Measure]
    """This has the share of hard negatives masked. It is empty if there is only one language."""


class Paired(NamedTuple):
    """Holds one corpus and language as each of the reports has it."""

    corpus: str
    language: str
    runs: Sequence[RunEntry]
    documents: Sequence[Sequence[Sample]]
    """This has, for each document, what each report made of it."""


class Scope(NamedTuple):
    """Names the corpora and languages to look at. Naming none means all."""

    corpora: Collection[str] = ()
    languages: Collection[str] = ()

    def holds(self, unit: Unit) -> bool:
        """Tells whether a corpus and language is in scope."""
        has_corpus = not self.corpora or unit.corpus in self.corpora
        return has_corpus and (not self.languages or unit.language in self.languages)

    def runs(self, name: str, report: Report) -> dict[Unit, RunEntry]:
        """Returns the runs of a report that are in scope. `name` is the report's file, for error messages."""
        runs = {run.unit: run for run in report.runs}
        pinned = {item.corpus for item in report.of(PinnedItem) if item.texts}
        if unusable := sorted(pinned.intersection(self.corpora) if runs else pinned):
            raise ConfigError(
                f"{name} has only pins for {listed(unusable)}, and this command needs labelled documents; "
                "`piiguard report` shows which pins were lost"
            )
        for part, wanted in (("corpus", self.corpora), ("language", self.languages)):
            known = {getattr(unit, part) for unit in runs}
            if missing := sorted(set(wanted) - known):
                raise ConfigError(f"{name} has no {part} {missing[0]!r}; {suggest(missing[0], known)}")
            runs = {unit: run for unit, run in runs.items() if not wanted or getattr(unit, part) in wanted}
        if not runs or not all(run.evidence for run in runs.values()):
            raise ConfigError(f"{name} holds no scored documents; write it again with --piiguard-report")
        return runs


def pair(reports: Mapping[str, Report], scope: Scope) -> list[Paired]:
    """Lines up reports, which are given by their file names, and refuses those of different documents."""
    runs = {name: scope.runs(name, report) for name, report in reports.items()}
    (first_name, first), *_ = runs.items()
    for name, own in runs.items():
        if own.keys() != first.keys():
            shared = set(first).intersection(*runs.values())
            raise ConfigError(_different_parts(first_name, name, set(first), set(own), shared))
    paired = []
    for unit in first:
        samples = {name: report.evidence(unit).by_id for name, report in reports.items()}
        for name, own in list(runs.items())[1:]:
            was, now = (run.corpus_version or "a corpus of your own" for run in (first[unit], own[unit]))
            cause = f"{was} and {now}" if was != now else _difference(samples[first_name], samples[name])
            if cause:
                raise ConfigError(
                    f"{first_name} and {name} ran on different corpora: in {' '.join(unit)}, {cause}"
                )
        documents = [[own[id] for own in samples.values()] for id in sorted(samples[first_name])]
        paired.append(Paired(*unit, [own[unit] for own in runs.values()], documents))
    return paired


def _different_parts(one: str, other: str, ours: set[Unit], theirs: set[Unit], shared: set[Unit]) -> str:
    """Says which corpora and languages only one report has, and how to compare a part that all have."""
    only = [
        f"only {name} has {listed(map(' '.join, sorted(units)), 4)}"
        for name, units in ((one, ours - theirs), (other, theirs - ours))
        if units
    ]
    message = f"{one} and {other} ran on different corpora: {'; '.join(only)}"
    if not shared:
        return message
    corpus = min(shared).corpus
    languages = ",".join(sorted(language for name, language in shared if name == corpus))
    return f"{message}\nto compare a part that all have: --corpus={corpus} --lang={languages}"


def _difference(ours: Mapping[str, Sample], theirs: Mapping[str, Sample]) -> str:
    """Names the first difference between two reports' documents. It is empty if they are the same."""
    if odd := sorted(ours.keys() ^ theirs.keys()):
        return f"only one has the document {odd[0]}"
    for id, one in ours.items():
        other = theirs[id]
        same_text = one.text == other.text or (
            one.private != other.private and shape_of(one.text) == shape_of(other.text)
        )
        if not same_text or _labels(one) != _labels(other):
            return f"the document {id} has {'other labels' if same_text else 'another text'}"
    return ""


def _labels(sample: Sample) -> object:
    return [(one.place, one.entity) for one in sample.gold], [
        (one.place, one.kind) for one in sample.negatives
    ]


def compare(parts: Sequence[Paired], match: str) -> DetectorComparison:
    """Compares the detectors on the languages of one corpus. `match` is what recall counts."""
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
    return DetectorComparison(
        _rates(documents, pooled) | _rates(documents, values),
        {EXACT: _exact(documents)} | _groups(documents, labelled, parts),
        languages,
        _rates(documents, _negatives) | _rates(documents, _kinds),
        *_overlaps(parts),
        Rate(sum(masked), len(masked)),
        negatives_by_language,
    )


def _golds(document: Sequence[Sample]) -> Iterator[tuple[Gold, ...]]:
    """Yields each gold value of a document, as each report has it."""
    return zip(*(sample.gold for sample in document), strict=True)


def _rates(documents: Documents, keyed: Callable[[Sequence[Sample]], _Keyed]) -> dict[str, Measure]:
    """Returns a measure for each name that `keyed` yields, which gives a document's hits under names."""
    counts: defaultdict[str, Counter[Hits]] = defaultdict(Counter)
    for document in documents:
        own = defaultdict(list)
        for name, hits in keyed(document):
            own[name].append(hits)
        for name, found in own.items():
            counts[name][tuple(found)] += 1
    return {name: rates(counts[name], len(documents)) for name in sorted(counts)}


def _negatives(document: Sequence[Sample]) -> _Keyed:
    for same in zip(*(sample.negatives for sample in document), strict=True):
        yield _MASKED, tuple([one.masked for one in same])
        yield "masked as an identifier", tuple([one.masked_as_identifier for one in same])


def _kinds(document: Sequence[Sample]) -> _Keyed:
    for same in zip(*(sample.negatives for sample in document), strict=True):
        yield f"masked: {same[0].kind}", tuple([one.masked for one in same])


def _exact(documents: Documents) -> dict[str, Measure]:
    """Returns precision, recall and F1 by exact match."""
    tallies = Counter(tuple([sample.exact_tally for sample in document]) for document in documents)
    return tallied(tallies, len(documents), [True] * len(documents[0]))


def _groups(
    documents: Documents, labelled: Sequence[bool], parts: Sequence[Paired]
) -> dict[str, dict[str, Measure]]:
    """Returns precision, recall and F1 for each group of entities that has gold values."""
    declared: dict[str, str] = {}
    for part in parts:
        declared.update(part.runs[0].groups)
    labels = Labels(declared=declared)

    def group_of(entity: str) -> str:
        return labels.group_of(labels.scored_as(entity))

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
    """Counts each entity's leaks by who has them, and lists for each detector those that only it has."""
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
    """Returns what two detectors both leave visible.

    A visible range starts on a readable character, so any overlap of two holds one that both leave visible.
    """
    return [(max(a, c), min(b, d)) for a, b in ours for c, d in theirs if max(a, c) < min(b, d)]


def rates(documents: Mapping[Hits, int], total: int) -> Measure:
    """Returns each detector's rate of hits, and how it differs from the first detector's.

    `documents` counts the documents that have each pattern of hits. `total` counts all documents, including
    those with no such value.
    """
    values: Counter[tuple[int | None, ...]] = Counter()
    for hits, count in documents.items():
        for value in hits:
            values[value] += count
    figures: list[Figure | None] = []
    for at in range(len(next(iter(values)))):
        rate = Rate(sum(count for value, count in values.items() if value[at]), values.total())
        known = all(value[at] is not None for value in values)
        figures.append(Figure(rate.hits / rate.total, rate.interval, rate) if known else None)

    def difference(at: int) -> Difference:
        gains = Counter({(0, 0): total - sum(documents.values())})
        for hits, count in documents.items():
            gains[len(hits), sum(bool(value[at]) - bool(value[0]) for value in hits)] += count
        changed = sum(count for hits, count in documents.items() if any(one[0] != one[at] for one in hits))
        lost, gained = (
            sum(count for value, count in values.items() if (value[0], value[at]) == move)
            for move in ((1, 0), (0, 1))
        )
        interval = rate_difference(+gains) if changed else (0.0, 0.0)
        return Difference((gained - lost) / values.total(), interval, changed, lost, gained)

    return Measure(
        figures, [difference(at) if figures[0] and figures[at] else None for at in range(1, len(figures))]
    )


def tallied(
    documents: Mapping[tuple[Tally, ...], int], total: int, known: Sequence[bool]
) -> dict[str, Measure]:
    """Returns precision, recall and F1, from each detector's tally of each document.

    `documents` counts the documents that have each set of tallies, and `total` counts all documents. A
    detector gets no figures where `known` is false.
    """
    documents = Counter(documents) + Counter({(_NOTHING,) * len(known): total - sum(documents.values())})
    names = ("precision", "recall", "F1")
    if not any(tallies[0].gold for tallies in documents):
        return {name: Measure([None] * len(known), [None] * (len(known) - 1)) for name in names}
    drawn = bootstrap(documents)
    figures = [_figures(documents, at, own) if known[at] else {} for at, own in enumerate(drawn.intervals)]

    def difference(name: str, at: int) -> Difference | None:
        if name not in figures[0] or name not in figures[at]:
            return None
        part = {"recall": slice(2), "precision": slice(2, 4), "F1": slice(4)}[name]
        changed = sum(count for tallies, count in documents.items() if tallies[0][part] != tallies[at][part])
        value = figures[at][name].value - figures[0][name].value
        return Difference(value, drawn.differences[at - 1][name], changed)

    return {
        name: Measure(
            [one.get(name) for one in figures], [difference(name, at) for at in range(1, len(known))]
        )
        for name in names
    }


def _figures(
    documents: Mapping[tuple[Tally, ...], int], at: int, intervals: Mapping[str, Interval]
) -> dict[str, Figure]:
    """Returns the figures of the detector at one index. A rate with nothing to count is left out."""
    gold, hits, predicted, correct = (
        sum(tallies[at][part] * count for tallies, count in documents.items()) for part in range(4)
    )
    rates = {"recall": Rate(hits, gold), "precision": Rate(correct, predicted)}
    figures = {
        name: Figure(one.hits / one.total, intervals[name], one) for name, one in rates.items() if one.total
    }
    return figures | {"F1": Figure(f1(rates["recall"], rates["precision"]), intervals["F1"])}
