"""Takes the documents of one language through a pseudonymiser. Its failure is an error, never a result."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from ..entities import REDACTED, Labels
from ..errors import DetectorError
from ..gate import runner
from ..model import Document, Range
from .conversations import TURN_CHECKS, Play
from .flaws import Attempt, Flaw, RoundTrips, applies, is_conversation
from .subject import Subject
from .trip import CHECKS, Trip


@dataclass(frozen=True)
class Spans:
    """Where the names are, for a pseudonymiser that does not look for them itself."""

    source: str
    ranges: Sequence[Sequence[Range]]
    versions: Mapping[str, str]


@dataclass(frozen=True)
class Run:
    """One pseudonymiser over the documents of one language."""

    results: Mapping[str, RoundTrips | DetectorError]
    """By check. A restore that raises on a reply spoils only the check that sent one."""
    spans: str
    versions: Mapping[str, str]
    turns: str
    """How the pseudonymiser learnt of a conversation's earlier turns."""
    pseudonymiser: str = ""


def gold_spans(documents: Sequence[Document]) -> Spans:
    ranges = []
    for document in documents:
        ranges.append([(span.start, span.end) for span in document.spans])
    return Spans("gold", ranges, {})


def detected_spans(name: str, run: runner.Run, labels: Labels) -> Spans:
    ranges = []
    for found in run.predictions:
        ranges.append([(one.start, one.end) for one in found if labels[one.label] in ("PERSON", REDACTED)])
    return Spans(name, ranges, run.setup.versions)


def run(
    subject: Subject,
    documents: Sequence[Document],
    find: Callable[[Sequence[Document]], Spans] = gold_spans,
    progress: runner.Progress = runner.no_progress,
) -> Run:
    """Every check runs, selected or not, so that one that keeps state always sees the same calls."""
    language = documents[0].language
    versions = partial(subject.versions, language)
    runner.guarded(versions, f"the pseudonymiser could not be loaded for {language}", private=False)
    spans = find(documents) if subject.takes_spans else Spans("own", [()] * len(documents), {})
    tally = _Tally()
    for done, (document, ranges) in enumerate(zip(documents, spans.ranges, strict=True)):
        progress(done, len(documents))
        if is_conversation(document):
            play = runner.guarded(partial(Play, subject, document, ranges), _failed(document), private=False)
            tally.add(document, {check: partial(flaws, play) for check, flaws in TURN_CHECKS.items()})
        else:
            trip = runner.guarded(partial(Trip, subject, document, ranges), _failed(document), private=False)
            tally.add(document, {check: partial(flaws, trip) for check, flaws in CHECKS.items()})
    all_versions = {**spans.versions, **versions(), "spans": spans.source}
    return Run(tally.results, f"{spans.source} spans", all_versions, subject.turns)


class _Tally:
    """Gathers each check's attempts, up to its first error."""

    def __init__(self) -> None:
        self._attempts: dict[str, list[Attempt]] = {}
        self._errors: dict[str, DetectorError] = {}

    @property
    def results(self) -> dict[str, RoundTrips | DetectorError]:
        return {check: self._errors.get(check) or RoundTrips(own) for check, own in self._attempts.items()}

    def add(self, document: Document, checks: Mapping[str, Callable[[], Iterable[Flaw]]]) -> None:
        for check, flaws in checks.items():
            attempts = self._attempts.setdefault(check, [])
            if check in self._errors or not applies(check, document):
                continue
            try:
                found: list[Flaw] = runner.guarded(partial(list, flaws()), _failed(document), private=False)
            except runner.Stopped:
                raise
            except DetectorError as error:
                self._errors[check] = error
            else:
                attempts.append(Attempt(document, found))


def _failed(document: Document) -> str:
    return f"the pseudonymiser failed on document {document.id}"
