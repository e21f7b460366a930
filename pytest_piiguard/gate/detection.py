"""Takes the documents of one language through the detector, and gives a `Run` with its answers.

`run_detector` is the way in. It has `asking` collect the answers, and applies the detector's policies, so
that the scorer and the checks see only ordinary predictions.

A blocker refuses a whole text, so one value that it finds would hide all that it misses. For such a
detector a document becomes *single* texts: one for each value, one for each hard negative, and one with
neither. What a single text leaves out is written over with spaces, so every offset stays.
"""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from ..detectors.base import Detector, Setup
from ..detectors.calling import Progress, no_progress
from ..detectors.policy import NO_POLICY, GuardPolicy
from ..detectors.quoting import QuotingLabels
from ..entities import IGNORE, REDACTED, Labels
from ..model import (
    HASHES,
    RESULT,
    Answer,
    Document,
    Doubt,
    Negative,
    Policy,
    Prediction,
    Range,
    Refusal,
    Span,
)
from ..scoring.scorer import ALLOWED_EXCESS, Scores, score
from ..text.characters import character_map, is_telling
from ..text.offsets import outside, united, written_over
from .asking import Asking
from .sharing import Helpers

if TYPE_CHECKING:
    from .cache import Cache

_CLEAN_CHARACTERS = {Doubt.ONLY_A_PLACEHOLDER: ALLOWED_EXCESS, Doubt.ONLY_UNKNOWN_TAGS: 0}
"""A doubtful reply may swallow this much clean text: <PERSON> may take a title, and [BUSY] nothing."""
_NOTES = {
    Doubt.UNRELATED: (
        "empty or have next to nothing in common with the original, so their values count as leaks"
    ),
    Doubt.ONLY_A_PLACEHOLDER: (
        "only a placeholder, though the original has clean text too, "
        "so they are taken for failures and their values count as leaks"
    ),
    Doubt.CUT_OFF: "cut short, so the lost part counts as masked, and its clean text as false alarms",
}
_CHARACTERS_AT_ONCE = 20_000_000
"""A blocker gets this much at a time, since a long document with many values makes many long texts."""
_LAST_DIGITS = re.compile(r"(?:\d[\W_]*){1,4}$")


@dataclass(frozen=True)
class Run:
    """Holds what one detector answered for the documents of one corpus and language."""

    documents: Sequence[Document] = field(repr=False)
    """These have the tags of their carrier too, if they went in one."""
    answers: Sequence[Answer] = field(repr=False)
    labels: Labels = field(repr=False)
    setup: Setup
    seconds: float = 0.0
    cached: int = 0
    """So many of the answers came from the cache."""
    doubts: Mapping[Doubt, int] = field(default_factory=dict)
    """This counts the replies that may be failures. The setup's last notes tell of them."""

    @property
    def predictions(self) -> list[Sequence[Prediction]]:
        return [answer.predictions for answer in self.answers]

    @cached_property
    def refused(self) -> set[str]:
        """Gives the ids of the documents that the guard refused as too long."""
        pairs = zip(self.documents, self.answers, strict=True)
        return {document.id for document, answer in pairs if answer.refusal is Refusal.TOO_LONG}

    @property
    def invalid(self) -> dict[str, str]:
        """Says what is wrong with each result that is not valid, by its document's id."""
        pairs = zip(self.documents, self.answers, strict=True)
        return {document.id: answer.problem for document, answer in pairs if answer.problem}

    @property
    def replies(self) -> dict[str, Answer]:
        """Gives the answers that were read from a changed text or payload, by their documents' ids."""
        pairs = zip(self.documents, self.answers, strict=True)
        return {document.id: answer for document, answer in pairs if answer.edits or answer.copies}

    @cached_property
    def scores(self) -> Scores:
        """Scores the answers when that is first needed, which for pinned text is never."""
        return score(self.documents, self.predictions, self.labels)

    @property
    def labelled(self) -> bool:
        """Tells whether the detector says what it masks as what. A redactor and a blocker do not."""
        return self.setup.labelled and REDACTED not in self.scores.labels


def run_detector(
    detector: Detector,
    documents: Sequence[Document],
    labels: Labels,
    progress: Progress = no_progress,
    cache: "Cache | None" = None,
    helpers: Helpers | None = None,
) -> Run:
    """Gives the documents of one language to the detector, and applies its policies to the answers."""
    policy = detector.policy
    run = (_run_one_value_each if policy.blocks else _run_batches)(
        detector, documents, labels, progress, cache, helpers
    )
    return under_policy(policy, run)


def answers_as_given(detector: Detector, documents: Sequence[Document], labels: Labels) -> Sequence[Answer]:
    """Gives the answers for these very texts, so that a call by hand shows whatever they show.

    Unlike `run_detector`, it takes no text apart for a blocker, and puts no value into other texts.
    """
    run = _run_batches(detector, documents, labels, no_progress, None, None, follow_up=False)
    return under_policy(detector.policy, run).answers


def under_policy(policy: GuardPolicy, run: Run) -> Run:
    """Counts as masked what a guard's policies allow it to leave, and adds those to the run's setup."""
    if policy == NO_POLICY:
        return run
    labels = run.labels.for_documents(run.documents)
    entities = [labels[entity] for entity in policy.last_four]
    answers = [
        answer._replace(predictions=_over_last_digits(document, answer.predictions, entities, labels))
        for document, answer in zip(run.documents, run.answers, strict=True)
    ]
    policies = [Policy("last_four", "on", entity) for entity in entities]
    if policy.blocks:
        policies.append(Policy("blocks", str(policy.blocks)))
    if policy.hashes:
        policies.append(HASHES)
    policies += [Policy("placeholders", one) for one in policy.placeholders]
    versions = dict(run.setup.summary)
    if policy.too_long:  # each such refusal is a fault, so the setting alone makes nothing easier
        versions["too_long"] = str(policy.too_long)
    labelled = run.setup.labelled and not policy.blocks
    return replace(run, answers=answers, setup=Setup(versions, run.setup.notes, labelled, tuple(policies)))


def _run_batches(
    detector: Detector,
    documents: Sequence[Document],
    labels: Labels,
    progress: Progress,
    cache: "Cache | None",
    helpers: Helpers | None,
    follow_up: bool = True,
) -> Run:
    """Sends the documents as they are, and takes out of the answers what must not count or be shown."""
    language = documents[0].language_for_detectors
    asking = Asking(detector, language, labels, cache, follow_up)
    (given, seconds, cached, _), setup = asking.all_of(documents, progress, helpers)
    quoting = QuotingLabels(documents, labels)
    answers: list[Answer] = []
    doubts: Counter[Doubt] = Counter()
    for document, answer in zip(documents, given, strict=True):
        if answer.doubt in (Doubt.UNRELATED, Doubt.CUT_OFF):
            doubts[answer.doubt] += 1
        elif answer.doubt and _is_a_failure(document, answer):
            answer = answer._replace(predictions=())
            doubts[Doubt.ONLY_A_PLACEHOLDER] += 1
        answers.append(quoting.renamed(document, answer) if answer.predictions else answer)
    if carrier := detector.carrier:
        documents = [
            _with_problem(carrier.tagged(one), answer) for one, answer in zip(documents, answers, strict=True)
        ]
    notes = (*setup.notes, *notes_on_doubts(language, doubts, len(documents)))
    return Run(documents, answers, labels, setup._replace(notes=notes), seconds, cached, doubts)


def notes_on_doubts(language: str, doubts: Mapping[Doubt, int], texts: int) -> list[str]:
    """Says for the summary how many of so many replies may be failures."""
    return [
        f"{language}: {count} of {texts} redacted texts are {_NOTES[one]}" for one, count in doubts.items()
    ]


def _is_a_failure(document: Document, answer: Answer) -> bool:
    """Tells whether a reply that is only a placeholder has replaced too much clean text to be masking."""
    if not (answer.doubt and answer.predictions and document.spans):
        return False
    clean = character_map(document.text)
    for span in document.spans:
        clean[span.start : span.end] = bytes(span.end - span.start)
    replaced = united([(one.start, one.end) for one in answer.predictions])
    return sum(clean.count(1, start, end) for start, end in replaced) > _CLEAN_CHARACTERS[answer.doubt]


def _with_problem(document: Document, answer: Answer) -> Document:
    """Tags a document with what is wrong with its result, so that a failure can name that as the cause."""
    return document._replace(tags={**document.tags, RESULT: answer.problem}) if answer.problem else document


def _run_one_value_each(
    detector: Detector,
    documents: Sequence[Document],
    labels: Labels,
    progress: Progress,
    cache: "Cache | None",
    helpers: Helpers | None,
) -> Run:
    """Gives a blocker one value in each text, and joins its answers for each document."""
    total = sum(len(one.spans) + len(one.negatives) + 1 for one in documents)
    answered: dict[str, list[Answer]] = {document.id: [] for document in documents}
    as_sent: dict[str, list[Span]] = {document.id: [] for document in documents}
    notes: list[str] = []
    done, seconds, cached = 0, 0.0, 0

    def count(more: int, _: int) -> None:
        progress(done + more, total)

    for singles in _portions(documents):
        part = _run_batches(detector, [single.document for single in singles], labels, count, cache, helpers)
        for single, sent, answer in zip(singles, part.documents, part.answers, strict=True):
            answered[sent.id].append(for_document(single, answer))
            for span in sent.spans:  # a carrier may send each of a document's values in another way
                as_sent[sent.id].append(span._replace(tags={**sent.tags, **span.tags}))
        notes += part.setup.notes
        done, seconds, cached = done + len(singles), seconds + part.seconds, cached + part.cached
    if detector.carrier:
        documents = [one._replace(spans=tuple(as_sent[one.id])) for one in documents]
    answers = [joined_answer(own) for own in answered.values()]
    setup = part.setup._replace(notes=tuple(dict.fromkeys(notes)))
    return Run(documents, answers, labels, setup, seconds, len(documents) * cached // done)


class Single(NamedTuple):
    """Is a copy of a document in which at most one value or hard negative is left."""

    document: Document
    subject: Span | Negative | None
    """This is the one thing in it, or None for the clean text."""
    blanks: Sequence[Range]
    """These are the stretches that are written over, in order and apart."""


def _portions(documents: Sequence[Document]) -> Iterator[list[Single]]:
    """Makes the single texts of all documents, a bounded amount at a time."""
    portion: list[Single] = []
    size = 0
    for document in documents:
        for single in singles_of(document):
            if size > _CHARACTERS_AT_ONCE:
                yield portion
                portion, size = [], 0
            portion.append(single)
            size += len(document.text)
    yield portion


def _over_last_digits(
    document: Document, given: Sequence[Prediction], entities: Container[str], labels: Labels
) -> list[Prediction]:
    """Stretches a prediction that stops only before a value's last four digits to the value's end."""
    predictions = list(given)
    for span in document.spans:
        if (
            labels.scored_as(span.entity) in entities
            and (last := _last_to_mask(document.text, span)) is not None
        ):
            for index, one in enumerate(predictions):
                if one.start <= last < one.end < span.end and labels[one.label] != IGNORE:
                    predictions[index] = one._replace(end=span.end)
    return predictions


def _last_to_mask(text: str, span: Span) -> int | None:
    """Finds the letter or digit before the last four digits. It gives None if the value has none."""
    if digits := _LAST_DIGITS.search(text, span.start, span.end):
        for offset in reversed(range(span.start, digits.start())):
            if is_telling(text[offset]):
                return offset
    return None


def singles_of(document: Document) -> Iterator[Single]:
    """Makes a text for each value and hard negative of a document, and one with neither."""
    marks: list[Span | Negative] = [*document.spans, *document.negatives]
    marked = united([(mark.start, mark.end) for mark in marks])
    for mark in marks:
        blanks = [part for one in marked for part in outside(one, [(mark.start, mark.end)])]
        spans, negatives = ((mark,), ()) if isinstance(mark, Span) else ((), (mark,))
        single = document._replace(text=_blanked(document.text, blanks), spans=spans, negatives=negatives)
        yield Single(single, mark, blanks)
    clean = _blanked(document.text, marked)
    if clean.strip() or not marks:  # a document that is only a value has no clean text
        yield Single(document._replace(text=clean, spans=(), negatives=()), None, marked)


def for_document(single: Single, answer: Answer) -> Answer:
    """Cuts the answer for a single text down to its subject. It never covers what the text left out."""
    subject, kept = single.subject, []
    for one in answer.predictions:
        if not subject or (one.start < subject.end and subject.start < one.end):
            if subject and answer.refusal:  # the clean text has an answer of its own
                one = one._replace(start=max(one.start, subject.start), end=min(one.end, subject.end))
            parts = outside((one.start, one.end), single.blanks)
            kept += [one._replace(start=start, end=end) for start, end in parts]
    return answer._replace(predictions=kept)


def joined_answer(answers: Sequence[Answer]) -> Answer:
    """Joins the answers for all single texts of one document. It is too long if any of them was."""
    predictions = {one for answer in answers for one in answer.predictions}
    refusals = {answer.refusal for answer in answers}
    return Answer(
        sorted(predictions, key=lambda one: (one.start, one.end, one.label)),
        next((one for one in (Refusal.TOO_LONG, Refusal.BLOCKED) if one in refusals), None),
        next((answer.problem for answer in reversed(answers) if answer.problem), ""),
        edits=sorted({edit for answer in answers for edit in answer.edits}),
        copies=[copy for answer in answers for copy in answer.copies],
    )


def _blanked(text: str, blanks: Sequence[Range]) -> str:
    return written_over(text, ((start, end, " " * (end - start)) for start, end in blanks))
