"""Checks that a guard which takes a carrier returns something that its caller can still use.

A recording also sends the documents in the carrier's plainest form, such as one chunk of a stream. What is
masked there and leaks in the other layouts shows where the guard does not look. No verdict depends on that.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ...baseline.changes import PinnedTexts
from ...baseline.record import FAILED, Fault, Record
from ...config.floors import VALID, Floor
from ...corpus.base import Corpus
from ...corpus.sources import PROBES
from ...detectors.base import TAKES
from ...entities import REDACTED
from ...errors import DetectorError
from ...model import RESULT, VALID_RESULTS, ItemKey, Place, Prediction, Span, Tags
from ...scoring.scorer import Outcome, Scores, score
from ...scoring.statistics import Rate
from ..detection import Run
from ..items import RateEntry
from ..pinned.replay import Replay, layout_tags
from .base import Context, Measurement, Scored

if TYPE_CHECKING:
    from ...carriers.base import Carrier


PROBLEMS = {
    "broken_json": "came back as broken JSON",
    "broken_format": "the record's arguments no longer fit its message",
    "lost_message": "a message was lost",
    "lost_ending": "the end of the stream never came out",
    "lost_record": "the record was dropped",
    "lost_span": "the span was dropped",
    "lost_row": "the table came back with another number of rows",
    "lost_column": "a column was lost",
    "changed_column": "a clean column was changed, or the rows were reordered",
    "lost_field": "a field was lost",
    "lost_item": "an item of a list was lost",
    "lost_text": "the text came back empty, cut off or as something else",
    "changed_field": "a role, a type, a tool's name, an id or an image was changed",
    "changed_type": "a field came back as another type",
}


@dataclass(frozen=True)
class Route:
    """Counts the values that travelled alike, among those that the plainest form masks."""

    tags: Sequence[str]
    """These are the carrier's, such as "place=tool_arguments". The most telling come first."""
    values: int
    leaks: Mapping[str, int]
    """These are counted by entity."""


@dataclass(frozen=True)
class Plainest:
    """Compares the plainest form of a carrier with all of its layouts."""

    form: str
    """This says it in words, such as "as one chunk"."""
    routes: Sequence[Route] = ()
    error: str = ""
    """This says why the guard could not be run in that form."""


@dataclass(frozen=True, kw_only=True)
class ValidResultsItem(Scored):
    """Counts the results that are valid. `docs/reference/carriers.md` defines the fields."""

    takes: str
    documents: int
    valid: int
    rate: RateEntry
    problems: Mapping[str, int]
    document_tags: Mapping[str, Tags] | None = None
    plainest: Plainest | None = None

    section = VALID_RESULTS
    total = "documents"
    position = 5
    metrics = (VALID,)
    needs_carrier = True
    takes_a_replay = True

    @classmethod
    def names(cls, corpus: Corpus, language: str) -> Iterable[str]:
        return [VALID_RESULTS]

    @classmethod
    def measure(cls, key: ItemKey, run: Run | Replay, context: Context) -> Measurement:
        assert context.carrier
        invalid = run.invalid
        checked = run.fields if isinstance(run, Replay) and run.fields else run.documents
        tags = {one.id: layout_tags(context.carrier, one, invalid) for one in checked}
        faults = [Fault(id, 0, 0, alarm=FAILED) for id in invalid]
        counts = {"documents": len(tags), "valid": len(tags) - len(faults)}

        def rate_for(floor: Floor) -> Rate:
            ids = [id for id, own in tags.items() if not floor.tag or floor.tag in own.items()]
            return Rate(len([id for id in ids if id not in invalid]), len(ids))

        figures = {
            **counts,
            "takes": run.setup.versions.get(TAKES, ""),
            "rate": RateEntry.of(Rate(counts["valid"], counts["documents"])),
            "problems": dict(Counter(invalid.values())),
            "document_tags": tags if faults else None,
            "plainest": _beside_plainest(run, context.carrier, context),
        }
        # A probe that this recording has just made was never valid, so its result is no regression.
        new = (
            {one.document.id for one in run.texts if one.before is None}
            if isinstance(run, Replay) and key.corpus == PROBES
            else ()
        )
        return Measurement(
            # It has no `seen` lines: the other items notice a document that is gone.
            replace(context.record(run.setup, counts, faults), match=VALID),
            figures,
            rate_for,
            remarks={Place(id, 0, 0): PROBLEMS.get(problem, problem) for id, problem in invalid.items()},
            excused=[fault for fault in faults if fault.document in new],
        )

    @classmethod
    def implied_counts(cls, record: Record) -> Mapping[str, int]:
        return {"valid": record.counts.get("documents", -1) - len(record.faults)}


def _beside_plainest(run: Run | Replay, carrier: "Carrier", context: Context) -> Plainest | None:
    """Sends the same documents again in the plainest form, if this is a recording."""
    if not context.run_plainest:
        return None
    run = _without_fields(run)
    if not run.documents:
        return None
    try:
        plain = context.run_plainest(run.documents)
    except DetectorError as error:
        return Plainest(carrier.plainest_is, error=str(error).splitlines()[0])
    if isinstance(run, Run):
        return _compared(carrier, plain.scores, run.scores)
    # For text without labels, what the plainest form masks stands in for the gold values.
    documents, carried = [], []
    for text, masked in zip(run.texts, plain.predictions, strict=True):
        spans = tuple([Span(one.start, one.end, REDACTED) for one in masked])
        documents.append(carrier.tagged(text.document._replace(spans=spans)))
        # Only the last value of a long probe may be pinned, so its reply says what is masked.
        answer = run.answers.get(text.document.id)
        carried.append(
            [Prediction(*one[:2], REDACTED) for one in (answer.predictions if answer else text.now)]
        )
    return _compared(carrier, score(documents, plain.predictions), score(documents, carried))


def _without_fields(run: Run | Replay) -> Run | Replay:
    """Leaves out the documents that are fields, since no layout is to blame for their leaks."""
    if isinstance(run, Replay):
        return replace(run, texts=PinnedTexts.of([one for one in run.texts if not one.document.payload]))
    kept = [number for number, one in enumerate(run.documents) if not one.payload]
    if len(kept) == len(run.documents):
        return run
    return replace(run, documents=[run.documents[n] for n in kept], answers=[run.answers[n] for n in kept])


def _compared(carrier: "Carrier", plain: Scores, carried: Scores) -> Plainest:
    masked = {_place(outcome) for outcome in _outcomes(plain) if outcome.masked}
    values: Counter[tuple[str, ...]] = Counter()
    leaks: dict[tuple[str, ...], Counter[str]] = {}
    for outcome in _outcomes(carried):
        if _place(outcome) in masked:
            own = outcome.tags
            tags = tuple([f"{name}={own[name]}" for name in (RESULT, *carrier.tag_names) if name in own])
            values[tags] += 1
            if not outcome.masked:
                leaks.setdefault(tags, Counter())[outcome.span.entity] += 1
    if not leaks:  # there is nothing to tell apart
        return Plainest(carrier.plainest_is, [Route([], values.total(), {})])
    routes = [Route(list(tags), count, dict(leaks.get(tags, {}))) for tags, count in sorted(values.items())]
    return Plainest(carrier.plainest_is, routes)


def _outcomes(scores: Scores) -> Iterable[Outcome]:
    for cell in scores.cells.values():
        yield from cell.outcomes


def _place(outcome: Outcome) -> Place:
    return Place(outcome.document.id, outcome.span.start, outcome.span.end)
