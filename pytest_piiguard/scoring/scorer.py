"""Scores predictions against gold values, by the rules in `docs/scoring.md`."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence

from ..entities import GROUP_OF, IDENTIFIER, IGNORE, Labels, group_of
from ..model import Document, Prediction, Range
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


def score(
    documents: Sequence[Document], predictions: Iterable[Iterable[Prediction]], labels: Labels | None = None
) -> Scores:
    labels = Labels() if labels is None else labels
    scorer = _Scorer()
    for document, predicted in zip(documents, predictions, strict=True):
        distinct = {
            (start, end, name) for start, end, label, _ in predicted if (name := labels[label]) != IGNORE
        }
        scorer.add(document, sorted(distinct))
    return scorer.scores(documents)


class _Scorer:
    def __init__(self) -> None:
        self._outcomes: defaultdict[str, list[Outcome]] = defaultdict(list)
        self._correct: defaultdict[str, list[str]] = defaultdict(list)
        self._wrong: defaultdict[str, list[str]] = defaultdict(list)
        self._negatives: list[NegativeOutcome] = []
        self._strays: list[Stray] = []
        self._clean = self._overmasked = 0

    def add(self, document: Document, predictions: list[_Mapped]) -> None:
        characters = character_map(document.text)
        clean = characters[:]
        by_length = _by_length(predictions) if len(predictions) > _MANY else None
        on_gold: dict[_Mapped, bool] = {}  # whether it overlaps a gold value of its own group
        group_of = GROUP_OF.get
        for span in document.spans:
            start, end, entity, _ = span
            clean[start:end] = bytes(end - start)
            group = group_of(entity, entity)
            masked = found = typed = exact = False
            overlapping = []
            for prediction in _near(by_length, start, end) if by_length else predictions:
                low, high, label = prediction
                if low < end and start < high:
                    overlapping.append(prediction)
                    if label == entity:
                        typed = found = on_gold[prediction] = True
                    elif group_of(label, label) == group:
                        found = on_gold[prediction] = True
                    else:
                        on_gold.setdefault(prediction, False)
                    if low <= start and end <= high:
                        masked = True
                        exact = exact or (low == start and end == high)
            visible = () if masked else _visible(characters[start:end], start, overlapping)
            others = tuple([label for _, _, label in overlapping]) if overlapping and not typed else ()
            self._outcomes[entity].append(
                Outcome(document, span, not visible, found, typed, exact, visible, others)
            )
        for negative in document.negatives:
            start, end, _, _ = negative
            near = _near(by_length, start, end) if by_length else predictions
            groups = [group_of(label) for low, high, label in near if low < end and start < high]
            self._negatives.append(NegativeOutcome(document, negative, bool(groups), IDENTIFIER in groups))
        self._clean += clean.count(1)
        self._add_predictions(document, predictions, on_gold, clean)

    def _add_predictions(
        self, document: Document, predictions: list[_Mapped], on_gold: dict[_Mapped, bool], clean: bytearray
    ) -> None:
        strays = []
        reach = 0
        for prediction in predictions:
            start, end, label = prediction
            excess = clean.count(1, start, end)
            tight = excess <= ALLOWED_EXCESS
            (self._correct if tight and on_gold.get(prediction) else self._wrong)[label].append(document.id)
            if excess:
                self._overmasked += clean.count(1, max(start, reach), end)
                reach = max(reach, end)
                if not (tight and prediction in on_gold):
                    strays.append(prediction)
        if strays:
            for start, end, _, _ in document.negatives:  # they are counted on their own
                clean[start:end] = bytes(end - start)
            for start, end, _ in strays:
                clean[start:end] = clean[start:end].translate(_COVER)
            self._strays += [
                Stray(document, *run.span()) for run in _COVERED_RUN.finditer(clean, strays[0][0], reach)
            ]

    def scores(self, documents: Sequence[Document]) -> Scores:
        cells = {}
        for entity in sorted(self._outcomes):
            own = sorted({entity, group_of(entity)})
            correct = [id for label in own for id in self._correct.get(label, ())]
            wrong = [id for label in own for id in self._wrong.get(label, ())]
            cells[entity] = Cell(self._outcomes[entity], correct, wrong)
        labels = sorted(self._correct.keys() | self._wrong.keys())
        counts = {label: len(self._correct[label]) + len(self._wrong[label]) for label in labels}
        alarms = FalseAlarms(self._negatives, self._strays, Rate(self._overmasked, self._clean))
        return Scores(documents, cells, alarms, counts)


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
    if 1 not in value:  # a value of symbols alone must not count as masked by nothing
        value = bytearray(b"\1" * len(value))
    if not overlapping:
        return ((offset + value.find(1), offset + value.rfind(1) + 1),)
    for start, end, _ in overlapping:
        part = slice(max(start - offset, 0), end - offset)
        value[part] = value[part].translate(_COVER)
    return tuple([(offset + run.start(), offset + run.end()) for run in _VISIBLE_RUN.finditer(value)])
