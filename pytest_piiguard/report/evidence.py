"""The documents of a run as the JSON report keeps them: gold values, predictions and what became of each.

Rows are arrays, to keep a report small. A later release may add columns at the end, so readers ignore those.
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from decimal import Decimal
from math import floor, isfinite
from typing import Any, NamedTuple

from ..entities import IGNORE, Labels, group_of
from ..gate.runner import Run
from ..model import Document, Prediction, Range, Tags
from ..scoring.scorer import ALLOWED_EXCESS
from ..scoring.statistics import Rate
from ..text.characters import character_map, shape_of

Entry = dict[str, Any]
Tag = tuple[str, str]

_SCORE_STEPS = 10_000
_SCRIPT_SAMPLE = 300


class Gold(NamedTuple):
    start: int
    end: int
    entity: str
    tags: Sequence[int]
    masked: int
    found: int | None
    typed: int | None
    exact: int
    visible: Sequence[Range]
    labels: Sequence[str] | None


class HardNegative(NamedTuple):
    start: int
    end: int
    kind: str
    tags: Sequence[int]
    masked: int
    masked_as_identifier: int | None


class Predicted(NamedTuple):
    start: int
    end: int
    label: str
    score: float | None
    correct: int | None


class Sample(NamedTuple):
    """One document, as read back from a report."""

    id: str
    text: str
    private: bool
    origin: str
    tags: Sequence[int]
    gold: Sequence[Gold]
    negatives: Sequence[HardNegative]
    predictions: Sequence[Predicted]
    strays: Sequence[Range]


class Evidence(NamedTuple):
    samples: Sequence[Sample]
    tags: Sequence[Tag]
    """What the numbers in a `tags` field stand for."""

    def tags_of(self, sample: Sample, mark: Gold | HardNegative | None = None) -> dict[str, str]:
        return dict(self.tags[number] for number in (*sample.tags, *(mark.tags if mark else ())))


def read_evidence(entry: Entry | None) -> Evidence:
    if not entry:
        return Evidence((), ())
    gold, negative, predicted = (len(shape._fields) for shape in (Gold, HardNegative, Predicted))
    samples = [
        Sample(
            one["id"],
            one["text"],
            one.get("private", False),
            one.get("origin", ""),
            one.get("tags", ()),
            [Gold._make(row[:gold]) for row in one.get("gold", ())],
            [HardNegative._make(row[:negative]) for row in one.get("negatives", ())],
            [Predicted._make(row[:predicted]) for row in one.get("predictions", ())],
            one.get("strays", ()),
        )
        for one in entry["documents"]
    ]
    return Evidence(samples, [(name, value) for name, value in entry["tags"]])


def evidence_entry(run: Run, labels: Labels) -> Entry:
    scores, labelled = run.scores, run.setup.labelled
    numbers: dict[Tag, int] = {}

    def numbered(document: Document, tags: Tags) -> list[int]:
        return [numbers.setdefault(pair, len(numbers)) for pair in document.shown_tags(tags).items()]

    def flag(value: bool) -> int | None:
        return int(value) if labelled else None

    rows: defaultdict[str, defaultdict[str, list[list[Any]]]] = defaultdict(lambda: defaultdict(list))
    for cell in scores.cells.values():
        for document, span, masked, found, typed, exact, visible, others in cell.outcomes:
            rows[document.id]["gold"].append(
                [
                    *(span.start, span.end, span.entity, numbered(document, span.tags)),
                    *(int(masked), flag(found), flag(typed), int(exact)),
                    *(list(map(list, visible)), list(dict.fromkeys(others)) if labelled else None),
                ]
            )
    for document, negative, masked, as_identifier in scores.false_alarms.outcomes:
        rows[document.id]["negatives"].append(
            [
                *negative[:2],
                document.shown(negative.kind),
                numbered(document, negative.tags),
                int(masked),
                flag(as_identifier),
            ]
        )
    for document, start, end in scores.false_alarms.strays:
        rows[document.id]["strays"].append([start, end])
    documents = []
    for document, predictions in zip(scores.documents, run.predictions, strict=True):
        optional = {
            "private": document.private,
            "origin": document.shown_origin,
            "tags": numbered(document, document.tags),
            **{name: sorted(found, key=lambda row: row[:3]) for name, found in rows[document.id].items()},
            "predictions": _predictions(document, predictions, labels, labelled),
        }
        text = shape_of(document.text) if document.private else document.text
        documents.append({"id": document.id, "text": text} | {k: v for k, v in optional.items() if v})
    return {"script": script_of(scores.documents), "tags": list(map(list, numbers)), "documents": documents}


def _predictions(
    document: Document, predictions: Iterable[Prediction], labels: Labels, labelled: bool
) -> list[list[Any]]:
    scores: defaultdict[tuple[int, int, str], list[float]] = defaultdict(list)
    for start, end, label, score in predictions:
        if labels[label] != IGNORE:  # one with no score passes every threshold
            scores[start, end, labels[label]].append(float("inf") if score is None else score)
    if not scores:
        return []
    clean = character_map(document.text)
    under: defaultdict[str, bytearray] = defaultdict(lambda: bytearray(len(clean)))
    for start, end, entity, _ in document.spans:
        clean[start:end] = bytes(end - start)
        under[group_of(entity)][start:end] = b"\1" * (end - start)
    rows = []
    for (start, end, label), given in sorted(scores.items()):
        correct = 1 in under[group_of(label)][start:end] and clean.count(1, start, end) <= ALLOWED_EXCESS
        rows.append([start, end, label, _rounded_down(max(given)), int(correct) if labelled else None])
    return rows


def group_rates(run: Run, labels: Labels) -> dict[str, Rate]:
    """The precision of the predictions that several cells share, because their label is a group."""
    cells = Counter(map(group_of, run.scores.cells))
    groups = [label for label in run.scores.labels if cells[label] > 1]
    rates = {}
    for group in groups:
        rows = []
        for document, predictions in zip(run.scores.documents, run.predictions, strict=True):
            own = [one for one in predictions if labels[one.label] == group]
            rows += _predictions(document, own, labels, labelled=True)
        rates[group] = _precision([Predicted._make(row) for row in rows])
    return rates


def group_precision(run: Entry, group: str) -> Rate:
    """One of those rates, read back from a report. A report of release 0.1.0 has only the evidence."""
    if "group_precision" in run:
        rate = run["group_precision"].get(group)
        return Rate(rate["hits"], rate["total"]) if rate else Rate(0, 0)
    own = []
    for sample in read_evidence(run.get("evidence")).samples:
        own += [one for one in sample.predictions if one.label == group]
    return _precision(own)


def _precision(predictions: Sequence[Predicted]) -> Rate:
    return Rate(len([one for one in predictions if one.correct]), len(predictions))


def _rounded_down(score: float) -> float | None:
    """Down, because Presidio's 0.39999999999999997 does not pass a threshold of 0.4."""
    return floor(Decimal(str(score)) * _SCORE_STEPS) / _SCORE_STEPS if isfinite(score) else None


def script_of(documents: Sequence[Document]) -> str | None:
    """Text in any script holds Latin e-mail addresses and keys, so a tenth of the letters is enough."""
    step = len(documents) // _SCRIPT_SAMPLE + 1
    scripts: Counter[str] = Counter()
    for letter, count in Counter("".join(one.text[:300] for one in documents[::step])).items():
        if letter.isalpha():
            scripts[unicodedata.name(letter, "UNKNOWN").split()[0]] += count
    common = [name for name, count in scripts.most_common() if 10 * count >= scripts.total()]
    name = min(common, key=lambda name: name == "LATIN", default=None)
    return name if name in (None, "CJK") else str(name).title()
