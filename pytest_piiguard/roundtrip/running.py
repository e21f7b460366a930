"""Takes the documents of one language through a pseudonymiser, and gathers the results by check.

A failure of the pseudonymiser is an error, and never a result.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from ..detectors.base import Setup
from ..detectors.calling import Progress, Stopped, guarded, no_progress
from ..entities import REDACTED, Labels
from ..errors import DetectorError
from ..model import HASHES, Document, Prediction, Range
from .conversations import TURN_CHECKS, Play
from .subject import Subject
from .trip import CHECKS, Attempt, Flaw, RoundTrips, Trip, applies, is_conversation


@dataclass(frozen=True)
class Spans:
    """Says where the names are, for a pseudonymiser that does not look for them itself."""

    source: str
    ranges: Sequence[Sequence[Range]]
    setup: Setup


@dataclass(frozen=True)
class RoundTripRun:
    """Holds what one pseudonymiser made of the documents of one language."""

    results: Mapping[str, RoundTrips | DetectorError]
    """These are by check, so a restore that raises on a reply spoils only the check that sent one."""
    spans: str
    setup: Setup
    turns: str
    """This says how the pseudonymiser learnt of a conversation's earlier turns."""
    pseudonymiser: str = ""


def gold_spans(documents: Sequence[Document]) -> Spans:
    """Takes the gold values as the names, for a run without a detector."""
    ranges = []
    for document in documents:
        ranges.append([(span.start, span.end) for span in document.spans])
    return Spans("gold", ranges, Setup({}))


def names_among(predictions: Sequence[Sequence[Prediction]], labels: Labels) -> list[list[Range]]:
    """Picks, for each document, what a detector has called a person or a redactor has hidden."""
    return [
        [(one.start, one.end) for one in found if labels[one.label] in ("PERSON", REDACTED)]
        for found in predictions
    ]


def run_round_trip(
    subject: Subject,
    documents: Sequence[Document],
    find: Callable[[Sequence[Document]], Spans] = gold_spans,
    progress: Progress = no_progress,
) -> RoundTripRun:
    """Runs every check on the documents, which are all in one language.

    Checks that are not selected run too, so that a pseudonymiser with state always sees the same calls.
    `find` says where the names are, if the pseudonymiser needs to be told.
    """
    language = documents[0].language
    versions = partial(subject.versions, language)
    guarded(versions, f"the pseudonymiser could not be loaded for {language}", private=False)
    spans = find(documents) if subject.takes_spans else Spans("own", [()] * len(documents), Setup({}))
    attempts = _AttemptsByCheck()
    for done, (document, ranges) in enumerate(zip(documents, spans.ranges, strict=True)):
        progress(done, len(documents))
        if is_conversation(document):
            play = guarded(partial(Play, subject, document, ranges), _failed(document), private=False)
            attempts.add(document, {check: partial(flaws, play) for check, flaws in TURN_CHECKS.items()})
        else:
            trip = guarded(partial(Trip, subject, document, ranges), _failed(document), private=False)
            attempts.add(document, {check: partial(flaws, trip) for check, flaws in CHECKS.items()})
    setup = spans.setup._replace(versions={**spans.setup.versions, **versions(), "spans": spans.source})
    if subject.allow_hashes:
        setup = setup._replace(policies=tuple({*setup.policies, HASHES}))
    return RoundTripRun(attempts.results, f"{spans.source} spans", setup, subject.turns)


class _AttemptsByCheck:
    """Gathers each check's attempts, up to its first error."""

    def __init__(self) -> None:
        self._attempts: dict[str, list[Attempt]] = {}
        self._errors: dict[str, DetectorError] = {}

    @property
    def results(self) -> dict[str, RoundTrips | DetectorError]:
        """Maps each check to its error if it had one, and else to its attempts."""
        return {check: self._errors.get(check) or RoundTrips(own) for check, own in self._attempts.items()}

    def add(self, document: Document, checks: Mapping[str, Callable[[], Iterable[Flaw]]]) -> None:
        """Runs on a document each check that applies to it and has not raised before.

        An error ends only its own check. After a time-out or an exit, nothing more is run.
        """
        for check, flaws in checks.items():
            attempts = self._attempts.setdefault(check, [])
            if check in self._errors or not applies(check, document):
                continue
            try:
                found: list[Flaw] = guarded(partial(list, flaws()), _failed(document), private=False)
            except Stopped:
                raise
            except DetectorError as error:
                self._errors[check] = error
            else:
                attempts.append(Attempt(document, found))


def _failed(document: Document) -> str:
    return f"the pseudonymiser failed on document {document.id}"
