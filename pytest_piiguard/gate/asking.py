"""Sends documents to the detector in batches, checks each answer, and uses the cache if there is one.

A detector's failure is always an error, and never an empty answer.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from itertools import chain
from operator import attrgetter
from time import perf_counter
from typing import TYPE_CHECKING, NamedTuple

from ..detectors import registry
from ..detectors.base import Detector, Setup, Spec
from ..detectors.calling import Progress, Stopped, ask, guarded, no_progress, silenced
from ..detectors.quoting import QuotingLabels
from ..entities import REDACTED, Labels
from ..errors import DetectorError
from ..model import Answer, Document
from .sharing import DOCUMENTS_IN_A_PART, Helpers, Job

if TYPE_CHECKING:
    from .cache import Cache

_RETURNED = attrgetter("returned")


class Answered(NamedTuple):
    """Holds the detector's answers for some documents."""

    answers: Sequence[Answer]
    seconds: float
    cached: int
    setup: Setup | None = None
    """This is what the detector says of itself after answering. Of a part, only a helper tells it."""


def load_detector(spec: Spec) -> Detector:
    """Builds the detector that the user asked for. Any failure is a `DetectorError`."""
    return guarded(lambda: registry.load(spec), "the detector could not be loaded", private=False)


def prepare(detector: Detector, language: str) -> Setup:
    """Gets the detector ready for a language, and says what it runs with."""
    failed = f"the detector could not be loaded for {language}"
    setup = guarded(lambda: detector.prepare(language), failed, private=False)
    if setup.versions.get("device", "").startswith("cuda:"):  # which of several GPUs is no part of the result
        return setup._replace(versions={**setup.versions, "device": "cuda"})
    return setup


def settle(detector: Detector) -> None:
    """Has the detector end a run of texts. It raises if their answers cannot be trusted."""
    guarded(detector.settle, "the detector failed", detector.has_seen_private_text)


class Asking:
    """Asks the detector about documents of one language, in batches that are the same on every run."""

    def __init__(
        self, detector: Detector, language: str, labels: Labels, cache: "Cache | None", follow_up: bool = True
    ) -> None:
        """Gets the detector ready. With `follow_up`, it may be asked more in order to read a reply."""
        self._detector, self._language, self._labels, self._follow_up = detector, language, labels, follow_up
        setup = prepare(detector, language)
        self._why_not_cached = cache.why_not_used(detector, setup) if cache else ""
        self._batches = (
            cache.batches(detector, setup, language) if cache and not self._why_not_cached else None
        )

    def all_of(
        self, documents: Sequence[Document], progress: Progress, helpers: Helpers | None
    ) -> tuple[Answered, Setup]:
        """Gives the answers for all documents, and the setup. Helpers may take parts of them."""
        detector = self._detector
        detector.whole().has_seen_private_text |= any(document.private for document in documents)
        size = detector.whole_batches(DOCUMENTS_IN_A_PART)
        with silenced() if self._is_private else nullcontext():
            if helpers and len(documents) > size:
                parts = [documents[first : first + size] for first in range(0, len(documents), size)]
                results = list(helpers.map(Job("answer", self._language, self._is_private), self._ask, parts))
            else:
                results = [self._ask(documents, progress)]
        # It is asked again, since it may have counted something, or have turned out to be a redactor.
        setup = _one_setup(prepare(detector, self._language), results)
        answers = list(chain.from_iterable(one.answers for one in results))
        seconds, cached = sum(one.seconds for one in results), sum(one.cached for one in results)
        notes = (*setup.notes, *filter(None, [self._why_not_cached]))
        return Answered(answers, seconds, cached), setup._replace(notes=notes)

    def for_another(self, documents: Sequence[Document]) -> Answered:
        """Gives the answers for a part of another worker's documents, with all that the owner must check."""
        answered = self._ask(documents)
        settle(self._detector)
        return answered._replace(setup=prepare(self._detector, self._language))

    @property
    def _is_private(self) -> bool:
        return self._detector.whole().has_seen_private_text

    def _ask(self, documents: Sequence[Document], progress: Progress = no_progress) -> Answered:
        detector, batches, private = self._detector, self._batches, self._is_private
        quoting = QuotingLabels(documents, self._labels) if batches else None
        answers: list[Answer] = []
        seconds, cached, is_loaded = 0.0, 0, False
        for first in range(0, len(documents), detector.batch_size):
            progress(first, len(documents))
            batch = documents[first : first + detector.batch_size]
            if batches and (kept := batches.get(batch)):
                given, taken = kept
                cached += len(batch)
            else:
                if not is_loaded:
                    failed = f"the detector could not be loaded for {self._language}"
                    guarded(partial(detector.load_now, self._language), failed, private=False)
                    is_loaded = True
                started = perf_counter()
                given = _read(detector, batch, _checked_answers(detector, batch, private), self._follow_up)
                taken = perf_counter() - started
                if (
                    batches
                    and quoting
                    and not any(map(quoting.among, batch, [one.predictions for one in given]))
                ):
                    batches.put(batch, given, taken, private)
            answers += given
            seconds += taken
        return Answered(answers, seconds, cached)


def _one_setup(own: Setup, parts: Sequence[Answered]) -> Setup:
    """Adds what the helpers say of their detectors to this one's setup. It raises unless all are the same."""
    notes, labelled = list(own.notes), own.labelled
    for theirs in [part.setup for part in parts if part.setup]:
        names = {name for name, _ in set(own.versions.items()) ^ set(theirs.versions.items())}
        if names:
            raise DetectorError(
                f"the workers do not all run the same detector: they differ in {', '.join(sorted(names))}"
            )
        notes += [note for note in theirs.notes if note not in notes]
        labelled &= theirs.labelled
    for part in parts if not labelled else ():
        labels = (one.label for answer in part.answers for one in answer.predictions)
        if (part.setup or own).labelled and any(label != REDACTED for label in labels):
            raise DetectorError("the detector returned spans on one worker, and a string on another")
    return own._replace(notes=tuple(notes), labelled=labelled)


def _checked_answers(detector: Detector, batch: Sequence[Document], private: bool) -> Sequence[Answer]:
    """Asks about one batch. An error names the document that is to blame."""
    try:
        answers = guarded(partial(ask, detector, batch), "", private)
    except DetectorError as error:
        if len(batch) > 1 and not isinstance(error, Stopped):
            for document in batch:  # find the one to blame
                _checked_answers(detector, [document], private)
        raise type(error)(_failed_on(detector, batch, private) + str(error)) from None
    if len(answers) != len(batch):
        failed = _failed_on(detector, batch, private)
        raise DetectorError(f"{failed}: it returned {len(answers)} results for {len(batch)} texts")
    for document, answer in zip(batch, answers, strict=True):
        for start, end, _, _ in answer.predictions:
            if not 0 <= start < end <= len(document.text):
                cause = "is empty or runs backwards" if end <= start else "lies outside the text"
                raise DetectorError(
                    f"the detector failed on {_name(document)}: the span {start}-{end} {cause} "
                    f"({len(document.text)} code points)"
                )
    return answers


def _failed_on(detector: Detector, batch: Sequence[Document], private: bool) -> str:
    """Gives the words with which an error in a batch begins."""
    if len(batch) > 1:
        return f"the detector failed on the {len(batch)} documents from {_name(batch[0])} on"
    failed = f"the detector failed on {_name(batch[0])}"
    if batch[0].payload and not private:
        return f"{failed}, which is {batch[0].text}"
    if detector.carrier and (layout := detector.carrier.layout(batch[0])):
        return f"{failed}, sent with {', '.join(map('='.join, layout.items()))}"
    return failed


def _read(
    detector: Detector, batch: Sequence[Document], answers: Sequence[Answer], follow_up: bool
) -> Sequence[Answer]:
    """Works out what each returned text or payload hides, which may take more calls to the detector."""
    if not any(map(_RETURNED, answers)):
        return answers
    from .replies import read_answer

    read = []
    for document, answer in zip(batch, answers, strict=True):
        failed = f"the detector failed on {_name(document)}"
        try:
            read.append(read_answer(detector, document, answer, follow_up))
        except DetectorError as error:
            raise type(error)(f"{failed}: {error}") from None
    return read


def _name(document: Document) -> str:
    return f"document {document.id}" + (f" ({document.shown_origin})" if document.origin else "")
