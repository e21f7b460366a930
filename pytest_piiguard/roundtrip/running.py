"""Takes the documents of one language through a pseudonymiser. Its failure is an error, never a result."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from ..entities import REDACTED, Labels
from ..errors import DetectorError
from ..gate import runner
from ..model import Document, Range
from .flaws import Attempt, Flaw, RoundTrips, applies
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
    attempts: dict[str, list[Attempt]] = {check: [] for check in CHECKS}
    errors: dict[str, DetectorError] = {}
    for done, (document, ranges) in enumerate(zip(documents, spans.ranges, strict=True)):
        progress(done, len(documents))
        failed = f"the pseudonymiser failed on document {document.id}"
        trip = runner.guarded(partial(Trip, subject, document, ranges), failed, private=False)
        for check, flaws in CHECKS.items():
            if check not in errors and applies(check, document):
                try:
                    found: list[Flaw] = runner.guarded(partial(list, flaws(trip)), failed, private=False)
                except runner.Stopped:
                    raise
                except DetectorError as error:
                    errors[check] = error
                else:
                    attempts[check].append(Attempt(document, found))
    results = {check: errors.get(check) or RoundTrips(attempts[check]) for check in CHECKS}
    return Run(results, f"{spans.source} spans", {**spans.versions, **versions(), "spans": spans.source})
