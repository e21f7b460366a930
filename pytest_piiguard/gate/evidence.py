"""Gives the documents of a run as reports show them: gold values, predictions and their outcomes.

Evidence is safe to print and to store. Of a private document it holds only the shape.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import starmap
from math import floor, inf, isfinite

from msgspec import Struct

from ..collector import collector_paused
from ..config.floors import Tag
from ..entities import IGNORE, LABEL_WORDS, Labels
from ..model import Answer, Document, Prediction, Range, Tags
from ..scoring.exact import exact_tally
from ..scoring.scorer import ALLOWED_EXCESS, NegativeOutcome, Outcome
from ..scoring.statistics import Rate, Tally
from ..text.characters import character_map, shape_of, shape_of_reply
from ..text.printing import clipped
from .detection import Run

_SCORE_STEPS = 10_000
_SCRIPT_SAMPLE = 300
_LONGEST_EDIT = 200


class Row(Struct, frozen=True, array_like=True, gc=False):
    """Is a stretch of a document. A report stores it as an array, and a later release may add columns.

    Flags are 0 or 1. What needs labels is None for a redactor.
    """

    start: int
    end: int

    @property
    def place(self) -> Range:
        return self.start, self.end


class Gold(Row, frozen=True):
    """Is a gold value, and what became of it."""

    entity: str
    tags: Sequence[int]
    masked: int
    found: int | None
    typed: int | None
    exact: int
    visible: Sequence[Range]
    labels: Sequence[str] | None


class HardNegative(Row, frozen=True):
    """Is a hard negative, and what became of it."""

    kind: str
    tags: Sequence[int]
    masked: int
    masked_as_identifier: int | None


class Predicted(Row, frozen=True):
    """Is a prediction, under its mapped label."""

    label: str
    score: float | None
    correct: int | None


class Replaced(Row, frozen=True):
    """Is a stretch that a guard changed, with what stands in its place in the reply."""

    text: str


class Copied(Row, frozen=True):
    """Is a stretch that is gone from its place in the reply, and can be read all the same."""

    how: str
    text: str


@dataclass(frozen=True, slots=True)
class Sample:
    """Is one document, with its text or only the shape of that."""

    id: str
    text: str
    private: bool = False
    origin: str = ""
    tags: tuple[int, ...] = ()
    gold: tuple[Gold, ...] = ()
    negatives: tuple[HardNegative, ...] = ()
    predictions: tuple[Predicted, ...] = ()
    strays: tuple[Range, ...] = ()
    edits: tuple[Replaced, ...] = ()
    """These turn the text into what came out of a guard that returns text or a payload."""
    copies: tuple[Copied, ...] = ()

    @property
    def exact_tally(self) -> Tally:
        return exact_tally(self.gold, self.predictions)


@dataclass(frozen=True)
class Evidence:
    """Holds the documents of one corpus and language."""

    script: str | None
    tags: Sequence[Tag]
    """The numbers in a `tags` field stand for these."""
    documents: Sequence[Sample]

    @cached_property
    def by_id(self) -> dict[str, Sample]:
        return {sample.id: sample for sample in self.documents}

    def tags_of(self, sample: Sample, mark: Gold | HardNegative | None = None) -> dict[str, str]:
        """Gives the tags of a document, and of one value or hard negative in it."""
        numbers = (*sample.tags, *mark.tags) if mark else sample.tags
        return dict(self.tags[number] for number in numbers)


NO_EVIDENCE = Evidence(None, (), ())


@collector_paused()
def evidence_of(run: Run, may_know_private_text: bool = False) -> Evidence:
    """Turns a run into its evidence. See `for_showing` for a guard that may know private text."""
    scores, labelled = run.scores, run.labelled
    rows = _Rows(labelled)
    gold: defaultdict[str, list[Gold]] = defaultdict(list)
    negatives: defaultdict[str, list[HardNegative]] = defaultdict(list)
    strays: defaultdict[str, list[Range]] = defaultdict(list)
    for cell in scores.cells.values():
        for outcome in cell.outcomes:
            gold[outcome.document.id].append(rows.gold(outcome))
    for negative in scores.false_alarms.outcomes:
        negatives[negative.document.id].append(rows.negative(negative))
    for stray in scores.false_alarms.strays:
        strays[stray.document.id].append((stray.start, stray.end))
    samples = []
    for document, answer in zip(scores.documents, run.answers, strict=True):
        edits, copies = what_came_out(answer, document, may_know_private_text)
        sample = Sample(
            id=document.id,
            text=shape_of(document.text) if document.private else document.text,
            private=document.private,
            origin=document.shown_origin,
            tags=rows.numbered(document, document.tags),
            gold=tuple(sorted(gold[document.id], key=lambda one: (one.place, one.entity))),
            negatives=tuple(sorted(negatives[document.id], key=lambda one: (one.place, one.kind))),
            predictions=_predictions(document, answer.predictions, scores.mapping, labelled),
            strays=tuple(sorted(strays[document.id])),
            edits=edits,
            copies=copies,
        )
        samples.append(sample)
    return Evidence(script_of(scores.documents), list(rows.numbers), samples)


def what_came_out(
    answer: Answer, document: Document, may_know_private_text: bool
) -> tuple[tuple[Replaced, ...], tuple[Copied, ...]]:
    """Gives the rows that show a guard's reply. Of a private document they hold only shapes."""
    if not (answer.edits or answer.copies):
        return (), ()
    answer = for_showing(answer, document.text, document.private, may_know_private_text)
    return tuple(starmap(Replaced, answer.edits)), tuple(Copied(*one[:4]) for one in answer.copies)


def only_words_of(sent: str, returned: str) -> str:
    """Turns each word of an output into its shape, unless it was sent, or is one that placeholders have."""

    def shown(word: re.Match[str]) -> str:
        return word[0] if word[0] in sent or word[0].lower() in LABEL_WORDS else shape_of_reply(word[0])

    return re.sub(r"[^\W_]+", shown, returned)


def for_showing(answer: Answer, sent: str, private: bool, may_know_private_text: bool) -> Answer:
    """Cuts long replacements short, and turns all that a guard wrote of a private text into shapes.

    A guard may keep a private text, as in a shared buffer, and write it into its reply to a public one. So
    where it may know one, the words that it was not sent become shapes too.
    """

    def shown(text: str) -> str:
        text = text[: 2 * _LONGEST_EDIT]
        if private:
            text = shape_of_reply(text)
        elif may_know_private_text:
            text = only_words_of(sent, text)
        return clipped(text, _LONGEST_EDIT)

    return answer._replace(
        edits=[one._replace(text=shown(one.text)) for one in answer.edits],
        copies=[one._replace(text=shown(one.text)) for one in answer.copies],
    )


class _Rows:
    """Turns outcomes into rows, and gives each tag a number as it first occurs."""

    def __init__(self, labelled: bool) -> None:
        self._labelled = labelled
        self.numbers: dict[Tag, int] = {}

    def numbered(self, document: Document, tags: Tags) -> tuple[int, ...]:
        shown = document.shown_tags(tags).items()
        return tuple([self.numbers.setdefault(tag, len(self.numbers)) for tag in shown])

    def gold(self, outcome: Outcome) -> Gold:
        span = outcome.span
        return Gold(
            span.start,
            span.end,
            span.entity,
            self.numbered(outcome.document, span.tags),
            masked=int(outcome.masked),
            found=self._if_labelled(outcome.found),
            typed=self._if_labelled(outcome.typed),
            exact=int(outcome.exact),
            visible=outcome.visible,
            labels=list(dict.fromkeys(outcome.labels)) if self._labelled else None,
        )

    def negative(self, outcome: NegativeOutcome) -> HardNegative:
        document, negative = outcome.document, outcome.negative
        return HardNegative(
            negative.start,
            negative.end,
            document.shown(negative.kind),
            self.numbered(document, negative.tags),
            masked=int(outcome.masked),
            masked_as_identifier=self._if_labelled(outcome.masked_as_identifier),
        )

    def _if_labelled(self, flag: bool) -> int | None:
        return int(flag) if self._labelled else None


def _predictions(
    document: Document, predictions: Iterable[Prediction], labels: Labels, labelled: bool
) -> tuple[Predicted, ...]:
    """Maps the labels of predictions. Of those that are then the same, the highest score stays."""
    best: dict[tuple[int, int, str], float] = {}
    for start, end, label, score in predictions:
        if labels[label] != IGNORE:  # one with no score passes every threshold
            key = (start, end, labels[label])
            best[key] = max(best.get(key, -inf), inf if score is None else score)
    if not best:
        return ()
    clean = character_map(document.text)
    under: defaultdict[str, bytearray] = defaultdict(lambda: bytearray(len(clean)))
    for start, end, entity, _ in document.spans:
        clean[start:end] = bytes(end - start)
        under[labels.group_of(labels.scored_as(entity))][start:end] = b"\1" * (end - start)
    rows = []
    for (start, end, label), score in sorted(best.items()):
        correct = (
            1 in under[labels.group_of(label)][start:end] and clean.count(1, start, end) <= ALLOWED_EXCESS
        )
        rows.append(Predicted(start, end, label, _rounded_down(score), int(correct) if labelled else None))
    return tuple(rows)


def group_rates(run: Run) -> dict[str, Rate]:
    """Gives the precision of the predictions that several cells share: those of a group."""
    cells = Counter(map(run.scores.mapping.group_of, run.scores.cells))
    return {label: rate for label, rate in run.scores.precisions.items() if cells[label] > 1}


def precision_of(predictions: Sequence[Predicted]) -> Rate:
    return Rate(len([one for one in predictions if one.correct]), len(predictions))


def _rounded_down(score: float) -> float | None:
    """Rounds a score down, because Presidio's 0.39999999999999997 does not pass a threshold of 0.4."""
    return floor(Decimal(str(score)) * _SCORE_STEPS) / _SCORE_STEPS if isfinite(score) else None


def script_of(documents: Sequence[Document]) -> str | None:
    """Names the script, such as "Cyrillic", that the documents are written in.

    Text in any script holds Latin e-mail addresses and keys, so a tenth of the letters is enough.
    """
    step = len(documents) // _SCRIPT_SAMPLE + 1
    scripts: Counter[str] = Counter()
    for letter, count in Counter("".join(one.text[:300] for one in documents[::step])).items():
        if letter.isalpha():
            scripts[unicodedata.name(letter, "UNKNOWN").split()[0]] += count
    common = [name for name, count in scripts.most_common() if 10 * count >= scripts.total()]
    name = min(common, key=lambda name: name == "LATIN", default=None)
    return name if name in (None, "CJK") else str(name).title()
