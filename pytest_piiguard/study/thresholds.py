"""Recommends a score threshold for each corpus and language, for `piiguard thresholds`.

A report holds the score of each prediction, so one run is enough. At each threshold, the predictions under it
are dropped and the documents are scored again. The threshold that costs least on the dev split is
recommended, and the test split shows its recall and its false alarms.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import pairwise
from typing import NamedTuple

from ..errors import ConfigError
from ..gate.evidence import NO_EVIDENCE, Sample
from ..gate.items import RunEntry
from ..model import Document, Match, Negative, Prediction, Span
from ..report.schema import Report
from ..report.sheets import Chart, ChartPoint, Sheet, Table
from ..scoring.scorer import score
from ..scoring.statistics import Rate, figure, with_interval
from ..text.printing import counted, listed
from .comparison import Scope

_GRID = (*(step / 20 for step in range(1, 20)), 0.98, 0.99, 0.999)
_ONE_IN = 3
"""If a corpus has no dev split, one document in this many takes its place."""

_LOW_SCORE = 0.1


class ThresholdResult(NamedTuple):
    """Holds the detector's figures when the predictions under one threshold are dropped."""

    threshold: float
    recall: Rate
    negatives: Rate
    overmasked: Rate
    false_alarms: int
    """These are counted as by the gate: hard negatives masked, and stretches of clean text masked."""

    def cost(self, leak_cost: float) -> float:
        """Adds up the faults. A missed value counts as `leak_cost` false alarms."""
        return leak_cost * (self.recall.total - self.recall.hits) + self.false_alarms


class Splits(NamedTuple):
    """Holds the documents that choose the threshold, and those that it is then tested on."""

    dev: Sequence[Sample]
    test: Sequence[Sample]
    source: str
    """This says what divided them: "corpus", "tag" or "hash"."""


class Study(NamedTuple):
    """Holds the figures of one corpus and language at each threshold."""

    splits: Splits
    dev: Sequence[ThresholdResult]
    test: Sequence[ThresholdResult]
    """These are at the same thresholds as `dev`. The first threshold drops nothing."""
    chosen: int | None
    """This is the index of the best threshold, or None if the dev split has no gold value to choose by."""


def thresholds_sheet(name: str, report: Report, scope: Scope, leak_cost: float) -> Sheet:
    """Makes the table of recommendations, and a table for each corpus and language. `name` is the file's."""
    match, runs = report.settings.match, scope.runs(name, report)
    found = {" ".join(unit): (run, study(run, match, leak_cost)) for unit, run in runs.items()}
    studies = {title: (run, one) for title, (run, one) in found.items() if one}
    if not studies:
        raise ConfigError(f"{name}: {report.detector.name} gave no scores, so it has no threshold")
    notes = [
        "A threshold drops the predictions that score under it. Those with no score stay.",
        f"The one recommended costs least on the dev split, where a missed value costs as much as "
        f"{leak_cost:g} false alarms (--leak-cost). The test split takes no part in the choice.",
    ]
    if unscored := [title for title in found if title not in studies]:
        notes.append(f"No scores in {listed(unscored)}")
    head = ["", "threshold", f"test recall ({match})", "recall now"]
    head += ["test false alarms", "false alarms now", "split by"]
    rows = [_recommendation(title, one) for title, (_, one) in studies.items()]
    tables = [_curve_table(title, run, one, match) for title, (run, one) in studies.items()]
    return Sheet(f"Thresholds of {report.detector.name}", notes, [Table("Recommended", head, rows), *tables])


def study(run: RunEntry, match: Match, leak_cost: float) -> Study | None:
    """Tries each threshold on one corpus and language. It returns None if the detector gave no scores."""
    splits = splits_of(run)
    if not (scores := _scores([*splits.dev, *splits.test])):
        return None
    thresholds = _candidates(min(scores), _scores(splits.dev))
    dev, test = (curve(samples, thresholds, match, run.groups) for samples in (splits.dev, splits.test))
    costs = [result.cost(leak_cost) for result in dev]
    # Of equals the lowest, which leaks least on text that the dev split does not show.
    return Study(splits, dev, test, costs.index(min(costs)) if dev[0].recall.total else None)


def splits_of(run: RunEntry) -> Splits:
    """Divides a run's documents by the corpus's dev split, or else the tag split=dev, or else a hash."""
    evidence = run.evidence or NO_EVIDENCE
    samples = evidence.documents
    if run.dev and run.dev.documents:
        return Splits(run.dev.documents, samples, "corpus")
    is_dev, source = [evidence.tags_of(one).get("split") == "dev" for one in samples], "tag"
    if len(set(is_dev)) < 2:
        digests = (sha256(one.id.encode(errors="backslashreplace")).digest() for one in samples)
        is_dev, source = [int.from_bytes(digest) % _ONE_IN == 0 for digest in digests], "hash"
    dev, test = (
        [one for one, flag in zip(samples, is_dev, strict=True) if flag == side] for side in (True, False)
    )
    return Splits(dev, test, source)


def curve(
    samples: Sequence[Sample], thresholds: Sequence[float], match: Match, groups: Mapping[str, str]
) -> list[ThresholdResult]:
    """Returns the figures at each threshold. The thresholds must rise.

    Each step scores again only the documents that lose a prediction to it.
    """
    documents = [(_document(sample, groups), _predictions(sample)) for sample in samples]
    counts = _counts(documents, thresholds[0], match)
    results = [_result(thresholds[0], counts)]
    for low, high in pairwise(thresholds):
        touched = [
            (document, found)
            for document, found in documents
            if any(one.score is not None and low <= one.score < high for one in found)
        ]
        counts.subtract(_counts(touched, low, match))
        counts.update(_counts(touched, high, match))
        results.append(_result(high, counts))
    return results


def _scores(samples: Sequence[Sample]) -> set[float]:
    return {one.score for sample in samples for one in sample.predictions if one.score is not None}


def _candidates(lowest: float, scores: set[float]) -> list[float]:
    """Returns the thresholds to try: the scores if they are few, as Presidio's are, or round numbers."""
    if len(scores) > len(_GRID):
        highest = max(scores)
        start, width = (0, 1) if 0 <= lowest <= highest <= 1 else (lowest, highest - lowest)
        scores = {one for step in _GRID if lowest < (one := round(start + step * width, 4)) <= highest}
    return sorted({lowest, *scores})


def _document(sample: Sample, groups: Mapping[str, str]) -> Document:
    """Turns a report's sample back into a document that can be scored.

    A private text is stored as its shape. That scores as the text does, since it keeps which code points are
    letters, marks and digits.
    """
    spans = tuple(
        Span(one.start, one.end, one.entity, {"group": groups.get(one.entity, "")}) for one in sample.gold
    )
    negatives = tuple(Negative(one.start, one.end, one.kind) for one in sample.negatives)
    return Document(sample.id, "", sample.text, spans, negatives)


def _predictions(sample: Sample) -> list[Prediction]:
    return [Prediction(one.start, one.end, one.label, one.score) for one in sample.predictions]


def _counts(
    documents: Sequence[tuple[Document, Sequence[Prediction]]], threshold: float, match: Match
) -> Counter[str]:
    """Scores the documents without the predictions under the threshold. Those with no score stay."""
    kept = ([one for one in found if one.score is None or one.score >= threshold] for _, found in documents)
    scores = score([document for document, _ in documents], kept)
    counts = Counter(scores.false_alarms.counts | {"strays": len(scores.false_alarms.strays)})
    for cell in scores.cells.values():
        counts.update(cell.recall(match)._asdict())
    return counts


def _result(threshold: float, counts: Counter[str]) -> ThresholdResult:
    return ThresholdResult(
        threshold,
        Rate(counts["hits"], counts["total"]),
        Rate(counts["negatives_masked"], counts["negatives"]),
        Rate(counts["overmasked_chars"], counts["clean_chars"]),
        counts["negatives_masked"] + counts["strays"],
    )


def _rate(rate: Rate) -> str:
    return with_interval(rate.value, rate.interval, rate) if rate.total else "-"


def _recommendation(title: str, one: Study) -> list[str]:
    chosen, now = one.test[one.chosen or 0], one.test[0]
    threshold = "none" if one.chosen is None else f"{chosen.threshold:g}" if one.chosen else "do not raise"
    figures = [
        _rate(chosen.recall),
        figure(now.recall.value, 3),
        str(chosen.false_alarms),
        str(now.false_alarms),
    ]
    return [title, threshold, *figures, one.splits.source]


def _curve_table(title: str, run: RunEntry, one: Study, match: str) -> Table:
    """Makes the table and the chart of one corpus and language."""

    def row(at: int, dev: ThresholdResult, test: ThresholdResult) -> list[str]:
        return [
            *(f"{dev.threshold:g}", figure(dev.recall.value, 3), str(dev.false_alarms)),
            *(_rate(test.recall), str(test.false_alarms), _rate(test.negatives)),
            *(figure(test.overmasked.value, 4), "recommended" * (at == one.chosen)),
        ]

    head = ["threshold", "dev recall", "dev false alarms", f"test recall ({match})", "test false alarms"]
    head += ["test hard negatives masked", "test overmasked", ""]
    points = [
        ChartPoint(test.false_alarms, test.recall.value or 0, f"{test.threshold:g}", at == one.chosen)
        for at, test in enumerate(one.test)
    ]
    rows = [row(at, *both) for at, both in enumerate(zip(one.dev, one.test, strict=True))]
    return Table(title, head, rows, list(_notes(run, one)), Chart("test false alarms", "test recall", points))


def _notes(run: RunEntry, one: Study) -> Iterator[str]:
    """Says how the documents were split, and warns if the detector's own threshold may cut off the curve."""
    dev, test, source = one.splits
    sizes = f"{counted(len(dev), 'dev document')} and {counted(len(test), 'test document')}"
    if source == "hash":
        yield f"The report has no dev split, so a hash of the id gave {sizes}."
        if (run.corpus_version or "").startswith("core@"):
            yield "A run with --piiguard-thresholds scores this corpus's own dev split."
    else:
        yield f"{sizes}, by the {'tag split=dev' if source == 'tag' else 'split of the corpus'}."
    if one.chosen is None:
        yield "The dev split has no gold value, so nothing is recommended."
    own, lowest = run.versions.get("threshold"), one.dev[0].threshold
    if own not in (None, "0"):
        yield (
            f"The detector's own threshold of {own} cuts off the curve: nothing under it was returned. "
            "Run it with threshold = 0 to see the rest."
        )
    elif own is None and lowest > _LOW_SCORE:
        yield f"No score is under {lowest:g}. A threshold inside the detector may cut off the curve."
