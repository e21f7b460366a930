"""Documents to predictions to scores. A detector's failure is an error, never an empty result."""

import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, TypeVar

from ..detectors import registry
from ..detectors.base import Detector, Setup, Spec
from ..detectors.quoting import QuotingLabels
from ..entities import INVALID, ONLY_A_PLACEHOLDER, ONLY_UNKNOWN_TAGS, REDACTED, Labels
from ..errors import DetectorError, PiiguardError
from ..model import RESULT, Document, Prediction
from ..scoring.outcomes import Scores
from ..scoring.scorer import ALLOWED_EXCESS, score
from ..text.characters import character_map
from .refusals import refused_spans
from .silence import silenced

if TYPE_CHECKING:
    from .cache import Cache

T = TypeVar("T")

_CLEAN_CHARACTERS = {ONLY_A_PLACEHOLDER: ALLOWED_EXCESS, ONLY_UNKNOWN_TAGS: 0}
"""How much clean text such a reply may have swallowed: <PERSON> may take a title, and [BUSY] nothing."""

Progress = Callable[[int, int], None]
"""Called with the documents done and their total."""


def no_progress(done: int, total: int) -> None:
    pass


@dataclass(frozen=True)
class Run:
    """One detector over one corpus and language."""

    scores: Scores
    setup: Setup
    seconds: float
    predictions: Sequence[Sequence[Prediction]] = field(repr=False)
    cached: int = 0
    """How many documents' predictions came from the cache."""
    refused: frozenset[str] = frozenset()
    """The ids of the documents that the guard refused as too long."""
    invalid: Mapping[str, str] = field(default_factory=dict)
    """By a document's id, what is wrong with the result that a carrier got for it."""


def load_detector(spec: Spec) -> Detector:
    return guarded(lambda: registry.load(spec), "the detector could not be loaded", private=False)


def run(
    detector: Detector,
    documents: Sequence[Document],
    labels: Labels,
    progress: Progress = no_progress,
    cache: "Cache | None" = None,
) -> Run:
    """Gives the documents of one language to the detector, in batches, and scores its answers."""
    language = documents[0].language_for_detectors
    failed = f"the detector could not be loaded for {language}"
    setup = guarded(lambda: _prepare(detector, language), failed, private=False)
    shelf = cache.shelf(detector, setup, language) if cache else None
    shelf, notes = (None, [shelf]) if isinstance(shelf, str) else (shelf, [])
    private = any(document.private for document in documents)
    predictions: list[Sequence[Prediction]] = []
    invalid: dict[str, str] = {}
    quoting = QuotingLabels(documents, labels)
    seconds, cached, doubted = 0.0, 0, 0
    with silenced() if private else nullcontext():
        for first in range(0, len(documents), detector.batch_size):
            progress(first, len(documents))
            batch = documents[first : first + detector.batch_size]
            if shelf and (kept := shelf.get(batch)):
                found, taken = kept
                cached += len(batch)
            else:
                guarded(lambda: detector.wake(language), failed, private=False)
                started = perf_counter()
                found = _predict(detector, batch, private)
                taken = perf_counter() - started
                if shelf and not any(map(quoting.among, batch, found)):
                    shelf.put(batch, found, taken)
            for document, given in zip(batch, found, strict=True):
                if given and given[-1].label.startswith(INVALID):
                    invalid[document.id], given = given[-1].label.removeprefix(INVALID), given[:-1]
                believed = _without_doubtful_masking(document, given)
                if given and not believed:
                    doubted += 1
                predictions.append(quoting.renamed(document, believed))
            seconds += taken
    if doubted:
        notes.append(
            f"{language}: {doubted} of {len(documents)} redacted texts are only a placeholder, though the "
            "original has clean text too, so they are taken for failures and their values count as leaks"
        )
    if detector.carrier:
        documents = [_with_problem(detector.carrier.tagged(one), invalid.get(one.id)) for one in documents]
    scores = score(documents, predictions, labels)
    # Asked again: a detector may have counted something, or have turned out to be a redactor.
    setup = _prepare(detector, language)
    labelled = setup.labelled and REDACTED not in scores.labels
    setup = Setup(setup.versions, (*setup.notes, *notes), labelled)
    return Run(scores, setup, seconds, predictions, cached, invalid=invalid)


def _with_problem(document: Document, problem: str | None) -> Document:
    return replace(document, tags={**document.tags, RESULT: problem}) if problem else document


def _prepare(detector: Detector, language: str) -> Setup:
    """Which of several GPUs a worker was given is no part of the result."""
    setup = detector.prepare(language)
    device = setup.versions.get("device", "")
    return (
        setup._replace(versions={**setup.versions, "device": "cuda"}) if device.startswith("cuda:") else setup
    )


def _predict(detector: Detector, batch: Sequence[Document], private: bool) -> list[Sequence[Prediction]]:
    failed = f"the detector failed on {_name(batch[0])}"
    if len(batch) > 1:
        failed = f"the detector failed on the {len(batch)} documents from {_name(batch[0])} on"
    elif detector.carrier:
        layout = detector.carrier.layout(batch[0])
        failed += f", sent with {', '.join(map('='.join, layout.items()))}"
    try:
        results = guarded(lambda: answers(detector, batch), failed, private)
    except DetectorError as error:
        if len(batch) > 1 and not isinstance(error, Stopped):
            for document in batch:  # find the one to blame
                _predict(detector, [document], private)
        raise
    if len(results) != len(batch):
        raise DetectorError(f"{failed}: it returned {len(results)} results for {len(batch)} texts")
    for document, result in zip(batch, results, strict=True):
        for start, end, label, _ in result:
            if not 0 <= start < end <= len(document.text) and not label.startswith(INVALID):
                cause = "is empty or runs backwards" if end <= start else "lies outside the text"
                raise DetectorError(
                    f"the detector failed on {_name(document)}: the span {start}-{end} {cause} "
                    f"({len(document.text)} code points)"
                )
    return list(results)


def answers(detector: Detector, batch: Sequence[Document]) -> Sequence[Sequence[Prediction]]:
    """Asks the detector about a batch. A configured refusal becomes a prediction over what it keeps back."""
    try:
        return detector.detect_documents(batch)
    except Exception as error:
        label = detector.policy.label_for(error)
        if label is None:
            raise
        refusal = error
    if len(batch) > 1:  # which of them was refused?
        return [answer for one in batch for answer in answers(detector, [one])]
    return [refused_spans(detector, batch[0], refusal, label)]


def _without_doubtful_masking(document: Document, predictions: Sequence[Prediction]) -> Sequence[Prediction]:
    """A reply with no word of the text masks a text that is only values. For any other, it is a failure."""
    if not predictions or predictions[0].label not in _CLEAN_CHARACTERS:
        return predictions
    clean = character_map(document.text)
    for span in document.spans:
        clean[span.start : span.end] = bytes(span.end - span.start)
    if document.spans and clean.count(1) > _CLEAN_CHARACTERS[predictions[0].label]:
        return []
    return [one._replace(label=REDACTED) for one in predictions]


def _name(document: Document) -> str:
    return f"document {document.id}" + (f" ({document.shown_origin})" if document.origin else "")


class Stopped(DetectorError):
    """A time-out, an exit or a skip. Calling the detector again might hang."""


def guarded(call: Callable[[], T], failed: str, private: bool) -> T:
    """Also catches SystemExit and pytest's skip, either of which would end in a green build."""
    try:
        return call()
    except KeyboardInterrupt as interrupt:
        if private:  # --full-trace would print the arguments of the detector's frames
            raise interrupt.with_traceback(None) from None
        raise
    except PiiguardError as error:
        problem = DetectorError(f"{failed}: {error}")
    except BaseException as error:
        ordinary = isinstance(error, Exception) and not isinstance(error, TimeoutError)
        problem = (DetectorError if ordinary else Stopped)(f"{failed}: {_describe(error, private)}")
    raise problem  # outside the handler, so that it carries neither the original nor its frames


def _describe(error: BaseException, private: bool) -> str:
    text = "(its message may quote your data; --piiguard-show-values prints it)" if private else str(error)
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not Path(frame.filename).is_relative_to(Path(__file__).parents[1])]
    places = [f"  at {frame.filename}:{frame.lineno} in {frame.name}" for frame in (theirs or frames)]
    places = [place for place in places if "<frozen " not in place]
    shown = places if len(places) <= 4 else [*places[:2], "  ...", *places[-2:]]
    return "\n".join([f"{type(error).__name__}: {text}", *shown])
