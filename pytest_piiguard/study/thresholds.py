"""Recall against false alarms at each threshold, from the scores of one run."""

from collections import Counter
from collections.abc import Mapping, Sequence
from hashlib import sha256
from itertools import pairwise
from typing import NamedTuple

from ..gate.entries import RunEntry
from ..gate.evidence import NO_EVIDENCE, Sample
from ..model import Document, Match, Negative, Prediction, Span
from ..scoring.scorer import score
from ..scoring.statistics import Rate

_GRID = (*(step / 20 for step in range(1, 20)), 0.98, 0.99, 0.999)
_ONE_IN = 3
"""Of the documents of a corpus with no dev split, those that take its place."""


class Standing(NamedTuple):
    """What the detector does when predictions under a threshold are dropped."""

    threshold: float
    recall: Rate
    negatives: Rate
    overmasked: Rate
    false_alarms: int
    """As the gate counts them: hard negatives masked, and stretches of clean text masked."""

    def cost(self, leak_cost: float) -> float:
        return leak_cost * (self.recall.total - self.recall.hits) + self.false_alarms


class Splits(NamedTuple):
    dev: Sequence[Sample]
    test: Sequence[Sample]
    source: str
    """ "corpus", "tag" or "hash"."""


class Study(NamedTuple):
    splits: Splits
    dev: Sequence[Standing]
    test: Sequence[Standing]
    """At the same thresholds, of which the first drops nothing."""
    chosen: int | None
    """None if the dev split has no gold value to choose by."""


def study(run: RunEntry, match: Match, leak_cost: float) -> Study | None:
    """None if the detector gave no scores."""
    splits = splits_of(run)
    if not (scores := _scores([*splits.dev, *splits.test])):
        return None
    thresholds = _candidates(min(scores), _scores(splits.dev))
    dev, test = (curve(samples, thresholds, match, run.groups) for samples in (splits.dev, splits.test))
    costs = [standing.cost(leak_cost) for standing in dev]
    # Of equals the lowest, which leaks least on text that the dev split does not show.
    return Study(splits, dev, test, costs.index(min(costs)) if dev[0].recall.total else None)


def splits_of(run: RunEntry) -> Splits:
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
) -> list[Standing]:
    """`thresholds` rise. Each step scores again only the documents that lose a prediction to it."""
    documents = [(_document(sample, groups), _predictions(sample)) for sample in samples]
    counts = _counts(documents, thresholds[0], match)
    standings = [_standing(thresholds[0], counts)]
    for low, high in pairwise(thresholds):
        touched = [
            (document, found)
            for document, found in documents
            if any(one.score is not None and low <= one.score < high for one in found)
        ]
        counts.subtract(_counts(touched, low, match))
        counts.update(_counts(touched, high, match))
        standings.append(_standing(high, counts))
    return standings


def _scores(samples: Sequence[Sample]) -> set[float]:
    return {one.score for sample in samples for one in sample.predictions if one.score is not None}


def _candidates(lowest: float, scores: set[float]) -> list[float]:
    """The scores themselves while they are few, as Presidio's are, and else round numbers."""
    if len(scores) > len(_GRID):
        highest = max(scores)
        start, width = (0, 1) if 0 <= lowest <= highest <= 1 else (lowest, highest - lowest)
        scores = {one for step in _GRID if lowest < (one := round(start + step * width, 4)) <= highest}
    return sorted({lowest, *scores})


def _document(sample: Sample, groups: Mapping[str, str]) -> Document:
    """A shape scores as its text does: it keeps which code points are letters, marks and digits."""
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
    kept = ([one for one in found if one.score is None or one.score >= threshold] for _, found in documents)
    scores = score([document for document, _ in documents], kept)
    counts = Counter(scores.false_alarms.counts | {"strays": len(scores.false_alarms.strays)})
    for cell in scores.cells.values():
        counts.update(cell.recall(match)._asdict())
    return counts


def _standing(threshold: float, counts: Counter[str]) -> Standing:
    return Standing(
        threshold,
        Rate(counts["hits"], counts["total"]),
        Rate(counts["negatives_masked"], counts["negatives"]),
        Rate(counts["overmasked_chars"], counts["clean_chars"]),
        counts["negatives_masked"] + counts["strays"],
    )
