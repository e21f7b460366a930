"""Scores predictions against gold values, by the rules in `docs/reference/scoring.md`."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence

from ..entities import IDENTIFIER, IGNORE, Labels
from ..model import Document, Prediction, Range, Span
from ..text.characters import character_map
from .outcomes import Cell, FalseAlarms, NegativeOutcome, Outcome, Scores, Stray
from .statistics import Rate

ALLOWED_EXCESS = 20
"""Characters outside all gold values that a correct prediction may cover: a title, a cue word."""

_MANY = 16
_COVER = bytes.maketrans(b"\1", b"\2")
# In a character map, 0 is no character, 1 is a visible one and 2 a covered one. A run bridges the 0s.
_VISIBLE_RUN = re.compile(b"\1(?:[\0\1]*\1)?")
_COVERED_RUN = re.compile(b"\2(?:[\0\2]*\2)?")

_Mapped = tuple[int, int, str]
"""A prediction's start, end and entity. A plain tuple, since scoring makes one for every prediction."""


def score(
    documents: Sequence[Document], predictions: Iterable[Iterable[Prediction]], labels: Labels | None = None
) -> Scores:
    """Says what became of each gold value and hard negative, given each document's predictions."""
    labels = (Labels() if labels is None else labels).for_documents(documents)
    scorer = _Scorer(labels)
    for document, predicted in zip(documents, predictions, strict=True):
        own = {(start, end, name) for start, end, label, _ in predicted if (name := labels[label]) != IGNORE}
        scorer.add(document, sorted(own))
    return scorer.scores(documents)


class _Scorer:
    """Adds up one document after another."""

    def __init__(self, labels: Labels) -> None:
        self._labels = labels
        self._outcomes: defaultdict[str, list[Outcome]] = defaultdict(list)
        # For each label, the id of the document of each prediction.
        self._correct: defaultdict[str, list[str]] = defaultdict(list)
        self._wrong: defaultdict[str, list[str]] = defaultdict(list)
        self._negatives: list[NegativeOutcome] = []
        self._strays: list[Stray] = []
        self._clean = self._overmasked = 0

    def add(self, document: Document, predictions: list[_Mapped]) -> None:
        characters, labels = character_map(document.text), self._labels
        clean = characters[:]  # those outside every gold value
        by_length = _by_length(predictions) if len(predictions) > _MANY else None
        on_gold: dict[_Mapped, bool] = {}
        for span in document.spans:
            start, end, entity, _ = span
            clean[start:end] = bytes(end - start)
            near = _near(by_length, start, end) if by_length else predictions
            self._outcomes[entity].append(_outcome(document, span, near, characters, on_gold, labels))
        for negative in document.negatives:
            start, end, _, _ = negative
            near = _near(by_length, start, end) if by_length else predictions
            groups = [labels.group_meant(label) for low, high, label in near if low < end and start < high]
            self._negatives.append(NegativeOutcome(document, negative, bool(groups), IDENTIFIER in groups))
        self._clean += clean.count(1)
        self._add_predictions(document, predictions, on_gold, clean)

    def _add_predictions(
        self, document: Document, predictions: list[_Mapped], on_gold: dict[_Mapped, bool], clean: bytearray
    ) -> None:
        """Counts each prediction as correct or wrong, and the clean characters under it."""
        strays = []
        counted_to = 0  # predictions may overlap, and a character counts once
        for prediction in predictions:
            start, end, label = prediction
            excess = clean.count(1, start, end)
            tight = excess <= ALLOWED_EXCESS
            if tight and on_gold.get(prediction):
                self._correct[label].append(document.id)
            else:
                self._wrong[label].append(document.id)
            if excess:
                self._overmasked += clean.count(1, max(start, counted_to), end)
                counted_to = max(counted_to, end)
                if not (tight and prediction in on_gold):
                    strays.append(prediction)
        if strays:
            self._strays += _stray_runs(document, strays, clean)

    def scores(self, documents: Sequence[Document]) -> Scores:
        cells = {}
        for entity in sorted(self._outcomes):
            correct, wrong = [], []
            for label in self._counted_in(entity):
                correct += self._correct.get(label, [])
                wrong += self._wrong.get(label, [])
            cells[entity] = Cell(self._outcomes[entity], correct, wrong)
        labels = sorted(self._correct.keys() | self._wrong.keys())
        counts = {label: len(self._correct[label]) + len(self._wrong[label]) for label in labels}
        alarms = FalseAlarms(self._negatives, self._strays, Rate(self._overmasked, self._clean))
        return Scores(documents, cells, alarms, counts, self._labels)

    def _counted_in(self, entity: str) -> list[str]:
        """The labels that count towards a cell's precision.

        Other tools' labels count only where ours are absent, so that a new one lowers no recorded figure.
        """
        labels, returned = self._labels, sorted(self._correct.keys() | self._wrong.keys())
        if own := [label for label in returned if label in (entity, labels.group_of(entity))]:
            return own
        meant, group = {labels.meaning(entity)}, labels.group_meant(entity)
        if all(labels.group_meant(other) != group for other in self._outcomes if other != entity):
            meant.add(group)
        return [label for label in returned if labels.meaning(label) in meant]


def _outcome(
    document: Document,
    span: Span,
    near: list[_Mapped],
    characters: bytearray,
    on_gold: dict[_Mapped, bool],
    labels: Labels,
) -> Outcome:
    """Also notes in `on_gold` each prediction on the value: True once it is on a value of its own group."""
    start, end, entity, _ = span
    masked = found = typed = exact = False
    overlapping = []
    for prediction in near:
        low, high, label = prediction
        if high <= start or end <= low:
            continue
        overlapping.append(prediction)
        if label == entity:
            typed = found = on_gold[prediction] = True
        elif labels.group_meant(label) == labels.group_meant(entity):
            found = on_gold[prediction] = True
            # Two labels that both mean an entity may still tell its values apart, as PATIENT and DOCTOR do.
            typed = typed or labels.meaning(label) == entity or label == labels.meaning(entity)
        else:
            on_gold.setdefault(prediction, False)
        if low <= start and end <= high:
            masked = True
            exact = exact or (low == start and end == high)
    visible = () if masked else _visible(characters[start:end], start, overlapping)
    others = tuple([label for _, _, label in overlapping]) if overlapping and not typed else ()
    return Outcome(document, span, not visible, found, typed, exact, visible, others)


def _stray_runs(document: Document, strays: list[_Mapped], clean: bytearray) -> list[Stray]:
    """The runs of clean text under the strays, but for hard negatives, which are counted on their own."""
    for start, end, _, _ in document.negatives:
        clean[start:end] = bytes(end - start)
    for start, end, _ in strays:
        clean[start:end] = clean[start:end].translate(_COVER)
    return [Stray(document, *run.span()) for run in _COVERED_RUN.finditer(clean)]


def _by_length(predictions: list[_Mapped]) -> dict[int, list[_Mapped]]:
    """Grouped by the power of two above their length, so that a long one widens no other's search."""
    grouped: dict[int, list[_Mapped]] = {}
    for prediction in predictions:
        start, end, _ = prediction
        grouped.setdefault(2 ** (end - start).bit_length(), []).append(prediction)
    return grouped


def _near(by_length: dict[int, list[_Mapped]], start: int, end: int) -> list[_Mapped]:
    """The predictions that may overlap a range, so that a long document is not quadratic."""
    near = []
    for longest, predictions in by_length.items():
        near += predictions[bisect_left(predictions, (start - longest,)) : bisect_left(predictions, (end,))]
    return sorted(near)


def _visible(value: bytearray, offset: int, overlapping: list[_Mapped]) -> tuple[Range, ...]:
    """The runs that no prediction covers. `value` is a character map that starts at `offset`."""
    if 1 not in value:  # a value of symbols alone must not count as masked by nothing
        value = bytearray(b"\1" * len(value))
    if not overlapping:
        return ((offset + value.find(1), offset + value.rfind(1) + 1),)
    for start, end, _ in overlapping:
        part = slice(max(start - offset, 0), end - offset)
        value[part] = value[part].translate(_COVER)
    return tuple([(offset + run.start(), offset + run.end()) for run in _VISIBLE_RUN.finditer(value)])
