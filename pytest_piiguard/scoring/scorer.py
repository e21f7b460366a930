"""Scores predictions against gold values, by the rules in `docs/reference/scoring.md`.

`score` takes the documents of one corpus and language, and returns `Scores`. That has a `Cell` for each
entity, with an `Outcome` for each of its values, and the `FalseAlarms` on all other text.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from ..collector import collector_paused
from ..config.floors import Tag
from ..entities import IDENTIFIER, IGNORE, Labels
from ..model import Document, Match, Negative, Prediction, Range, Span, Tags
from ..text.characters import character_map
from .statistics import Rate, Tally

MATCHES: tuple[Match, ...] = ("masked", "found", "typed", "exact")
NEED_LABELS = ("found", "typed", "predicted", "correct", "negatives_masked_as_identifier")
"""These counts depend on labels, so a redactor has none of them."""

ALLOWED_EXCESS = 20
"""A correct prediction may cover this many characters outside all gold values, as for a title or a cue."""

_MANY_PREDICTIONS = 16
_COVER = bytes.maketrans(b"\1", b"\2")
# In a character map, 0 is no character, 1 is a visible one and 2 a covered one. A run bridges the 0s.
_VISIBLE_RUN = re.compile(b"\1(?:[\0\1]*\1)?")
_COVERED_RUN = re.compile(b"\2(?:[\0\2]*\2)?")

_MappedPrediction = tuple[int, int, str]
"""This is a prediction's start, end and entity. It is a plain tuple, since scoring makes very many."""


class Outcome(NamedTuple):
    """Says what became of one gold value.

    It is `masked` if all its characters are covered, and `exact` if a prediction has its start and end. It is
    `found` if a prediction of its group overlaps it, and `typed` if one of its entity does.
    """

    document: Document
    span: Span
    masked: bool
    found: bool
    typed: bool
    exact: bool
    visible: tuple[Range, ...]
    """These are the runs of characters that no prediction covers."""
    labels: tuple[str, ...]
    """These are the labels of the predictions that overlap it, if none of them is its entity."""

    @property
    def tags(self) -> Tags:
        """Returns the tags of the document and of the value together."""
        return {**self.document.tags, **self.span.tags}


class NegativeOutcome(NamedTuple):
    """Says whether any prediction overlaps a hard negative, and whether one of an identifier does."""

    document: Document
    negative: Negative
    masked: bool
    masked_as_identifier: bool

    @property
    def tags(self) -> Tags:
        """Returns the tags of the document and of the negative together, with its kind as a tag too."""
        return {**self.document.tags, **self.negative.tags, "kind": self.negative.kind}


class Stray(NamedTuple):
    """Marks clean text under a prediction that touches no gold value, or reaches too far beyond one."""

    document: Document
    start: int
    end: int


@dataclass(frozen=True)
class Cell:
    """Holds the gold values of one entity, and the predictions that count towards its precision."""

    outcomes: Sequence[Outcome]
    correct_in: Sequence[str]
    """This has the id of the document of each correct prediction, as `wrong_in` has for the others."""
    wrong_in: Sequence[str]

    def recall(self, match: Match = "masked", tag: Tag | None = None) -> Rate:
        """Returns the share of values that meet `match`, out of all or out of those with a tag."""
        outcomes = [one for one in self.outcomes if tag in one.tags.items()] if tag else self.outcomes
        return Rate(sum(map(attrgetter(match), outcomes)), len(outcomes))

    @property
    def precision(self) -> Rate:
        return Rate(len(self.correct_in), len(self.correct_in) + len(self.wrong_in))

    @property
    def leaks(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.masked]

    @property
    def counts(self) -> dict[str, int]:
        """Returns the numbers of values, of hits under each match, of predictions and of correct ones."""
        hits: dict[str, int] = {match: self.recall(match).hits for match in MATCHES}
        return {
            "gold": len(self.outcomes),
            **hits,
            "predicted": self.precision.total,
            "correct": self.precision.hits,
        }

    def tallies(self, match: Match, documents: int) -> list[Tally]:
        """Returns a tally for each document, for the bootstrap.

        `documents` is their total number. Those with no value or prediction in this cell get zeros.
        """
        gold = Counter(outcome.document.id for outcome in self.outcomes)
        hits = Counter(outcome.document.id for outcome in self.outcomes if getattr(outcome, match))
        correct, wrong = Counter(self.correct_in), Counter(self.wrong_in)
        touched = [
            Tally(gold[id], hits[id], correct[id] + wrong[id], correct[id]) for id in gold | correct | wrong
        ]
        return touched + [Tally(0, 0, 0, 0)] * (documents - len(touched))


@dataclass(frozen=True)
class FalseAlarms:
    """Says what became of the hard negatives and of all other clean text."""

    outcomes: Sequence[NegativeOutcome]
    strays: Sequence[Stray]
    overmasked: Rate

    def negatives(self, tag: Tag | None = None) -> Rate:
        """Returns the share of hard negatives that were masked, out of all or out of those with a tag."""
        outcomes = [one for one in self.outcomes if tag in one.tags.items()] if tag else self.outcomes
        return Rate(sum(one.masked for one in outcomes), len(outcomes))

    @property
    def counts(self) -> dict[str, int]:
        """Returns the numbers of hard negatives and of clean characters, and how many were masked."""
        return {
            "negatives": len(self.outcomes),
            "negatives_masked": self.negatives().hits,
            "negatives_masked_as_identifier": sum(one.masked_as_identifier for one in self.outcomes),
            "clean_chars": self.overmasked.total,
            "overmasked_chars": self.overmasked.hits,
        }


@dataclass(frozen=True)
class Scores:
    """Holds all that scoring finds for one corpus and language. `cells` is keyed by entity."""

    documents: Sequence[Document]
    cells: Mapping[str, Cell]
    false_alarms: FalseAlarms
    precisions: Mapping[str, Rate]
    """This says how many of the predictions with each label, after mapping, are correct."""
    mapping: Labels = field(repr=False)
    """This is what mapped the labels. It has the entities that these documents declare."""

    @cached_property
    def labels(self) -> dict[str, int]:
        """Says how many predictions have each label."""
        return {label: rate.total for label, rate in self.precisions.items()}


@collector_paused()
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
    """Scores one document after another, and adds up the results."""

    def __init__(self, labels: Labels) -> None:
        self._labels = labels
        self._outcomes: defaultdict[str, list[Outcome]] = defaultdict(list)
        # For each label, the id of the document of each prediction.
        self._correct: defaultdict[str, list[str]] = defaultdict(list)
        self._wrong: defaultdict[str, list[str]] = defaultdict(list)
        self._negatives: list[NegativeOutcome] = []
        self._strays: list[Stray] = []
        self._clean = self._overmasked = 0

    def add(self, document: Document, predictions: list[_MappedPrediction]) -> None:
        """Scores one document. Its predictions must be distinct and sorted."""
        characters, labels = character_map(document.text), self._labels
        clean = characters[:]  # those outside every gold value
        by_length = _by_length(predictions) if len(predictions) > _MANY_PREDICTIONS else None
        on_gold: dict[_MappedPrediction, bool] = {}
        for span in document.spans:
            start, end, entity, _ = span
            clean[start:end] = bytes(end - start)
            near = _near(by_length, start, end) if by_length else predictions
            self._outcomes[entity].append(_outcome(document, span, near, characters, on_gold, labels))
        for negative in document.negatives:
            start, end, _, _ = negative
            near = _near(by_length, start, end) if by_length else predictions
            groups = [labels.group_of(label) for low, high, label in near if low < end and start < high]
            self._negatives.append(NegativeOutcome(document, negative, bool(groups), IDENTIFIER in groups))
        self._clean += clean.count(1)
        self._add_predictions(document, predictions, on_gold, clean)

    def _add_predictions(
        self,
        document: Document,
        predictions: list[_MappedPrediction],
        on_gold: dict[_MappedPrediction, bool],
        clean: bytearray,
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
        """Returns the totals. A cell gets the predictions that are labelled with its entity or its group."""
        cells = {}
        for entity in sorted(self._outcomes):
            correct, wrong = [], []
            wanted = self._labels.scored_as(entity)
            for label in sorted({wanted, self._labels.group_of(wanted)}):
                correct += self._correct.get(label, [])
                wrong += self._wrong.get(label, [])
            cells[entity] = Cell(self._outcomes[entity], correct, wrong)
        labels = sorted(self._correct.keys() | self._wrong.keys())
        hits = {label: len(self._correct[label]) for label in labels}
        rates = {label: Rate(hits[label], hits[label] + len(self._wrong[label])) for label in labels}
        alarms = FalseAlarms(self._negatives, self._strays, Rate(self._overmasked, self._clean))
        return Scores(documents, cells, alarms, rates, self._labels)


def _outcome(
    document: Document,
    span: Span,
    near: list[_MappedPrediction],
    characters: bytearray,
    on_gold: dict[_MappedPrediction, bool],
    labels: Labels,
) -> Outcome:
    """Says what became of one gold value, given the predictions near it.

    It also notes in `on_gold` each prediction that overlaps the value. The entry becomes true once the
    prediction overlaps a value of its own group.
    """
    start, end, entity = span.start, span.end, labels.scored_as(span.entity)
    masked = found = typed = exact = False
    overlapping = []
    for prediction in near:
        low, high, label = prediction
        if high <= start or end <= low:
            continue
        overlapping.append(prediction)
        if label == entity:
            typed = found = on_gold[prediction] = True
        elif labels.group_of(label) == labels.group_of(entity):
            found = on_gold[prediction] = True
        else:
            on_gold.setdefault(prediction, False)
        if low <= start and end <= high:
            masked = True
            exact = exact or (low == start and end == high)
    visible = () if masked else visible_runs(characters[start:end], start, overlapping)
    others = tuple([label for _, _, label in overlapping]) if overlapping and not typed else ()
    return Outcome(document, span, not visible, found, typed, exact, visible, others)


def _stray_runs(document: Document, strays: list[_MappedPrediction], clean: bytearray) -> list[Stray]:
    """Returns the runs of clean text under the stray predictions, and overwrites `clean` in doing so.

    Hard negatives are left out, because they are counted on their own.
    """
    for start, end, _, _ in document.negatives:
        clean[start:end] = bytes(end - start)
    for start, end, _ in strays:
        clean[start:end] = clean[start:end].translate(_COVER)
    return [Stray(document, *run.span()) for run in _COVERED_RUN.finditer(clean)]


def _by_length(predictions: list[_MappedPrediction]) -> dict[int, list[_MappedPrediction]]:
    """Groups predictions by the power of two above their length.

    `_near` must look back as far as a prediction can be long. With groups, a long one widens no other's
    search.
    """
    grouped: dict[int, list[_MappedPrediction]] = {}
    for prediction in predictions:
        start, end, _ = prediction
        grouped.setdefault(2 ** (end - start).bit_length(), []).append(prediction)
    return grouped


def _near(by_length: dict[int, list[_MappedPrediction]], start: int, end: int) -> list[_MappedPrediction]:
    """Returns the predictions that may overlap a range. It bisects, so a long document is not quadratic."""
    near = []
    for longest, predictions in by_length.items():
        near += predictions[bisect_left(predictions, (start - longest,)) : bisect_left(predictions, (end,))]
    return sorted(near)


def visible_runs(
    value: bytearray, offset: int, overlapping: Sequence[_MappedPrediction]
) -> tuple[Range, ...]:
    """Returns the runs of a value that no prediction covers.

    `value` is the value's character map, and `offset` is where it starts in the text.
    """
    if 1 not in value:  # a value of symbols alone must not count as masked by nothing
        value = bytearray(b"\1" * len(value))
    if not overlapping:
        return ((offset + value.find(1), offset + value.rfind(1) + 1),)
    for start, end, _ in overlapping:
        part = slice(max(start - offset, 0), end - offset)
        value[part] = value[part].translate(_COVER)
    return tuple([(offset + run.start(), offset + run.end()) for run in _VISIBLE_RUN.finditer(value)])


def unmasked(text: str, start: int, end: int) -> tuple[Range, ...]:
    """Returns what is visible of a value that no prediction touches.

    For example, `unmasked("(12)", 0, 4)` is `((1, 3),)`.
    """
    return visible_runs(character_map(text[start:end]), start, [])
