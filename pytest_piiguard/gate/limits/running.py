"""Takes the texts of `limits` through the detector. Nothing is cached, since time is under test."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from ...config.limits import Limits
from ...corpus.limits import recipe_of
from ...detectors.base import Detector
from ...entities import Labels
from ...model import LIMITS, Document, Prediction
from ...scoring.outcomes import Outcome, Scores
from ...scoring.scorer import score
from ...text.printing import counted
from .. import policies
from ..runner import Progress, Run, guarded
from .attempts import attempt
from .growth import Growth, measure_growth


@dataclass(frozen=True, kw_only=True)
class LimitsRun(Run):
    measure_growth: Callable[[], Sequence[Growth]] = field(repr=False)
    """Only the item that needs it spends the time."""


def run_limits(
    detector: Detector, documents: Sequence[Document], labels: Labels, limits: Limits, progress: Progress
) -> LimitsRun:
    failed = f"the detector could not be loaded for {limits.language}"
    guarded(lambda: detector.prepare(limits.language), failed, private=False)  # loading is no hang
    if carrier := detector.carrier:
        documents = [copy for document in documents for copy in carrier.on_every_route(document)]
    runs: list[Run] = []
    for done, document in enumerate(documents):
        progress(done, len(documents))
        runs.append(attempt(partial(policies.run, detector, [document], labels), document, limits))
    sent: list[Document] = []
    predictions: list[Sequence[Prediction]] = []
    notes: list[str] = []
    refused: set[str] = set()
    invalid: dict[str, str] = {}
    for run in runs:
        sent += run.scores.documents
        predictions += [_withheld(*run.scores.documents)] if run.refused else run.predictions
        notes += run.setup.notes
        refused |= run.refused
        invalid |= run.invalid
    scores = score(sent, predictions, labels)
    setup = runs[-1].setup._replace(
        notes=(*dict.fromkeys(notes), *_lost_at_limits(scores)),
        labelled=all(run.setup.labelled for run in runs if not run.refused),
    )
    return LimitsRun(
        scores,
        setup,
        sum(run.seconds for run in runs),
        predictions,
        refused=frozenset(refused),
        invalid=invalid,
        measure_growth=partial(measure_growth, detector, limits),
    )


def _withheld(document: Document) -> list[Prediction]:
    """A refused text shows no value. It is no false alarm either, as the item `refusals` counts it."""
    return [Prediction(span.start, span.end, span.entity) for span in document.spans]


def _lost_at_limits(scores: Scores) -> Iterator[str]:
    """A first recording excuses every leak, so those that only size or repetition causes are pointed out."""
    outcomes = [outcome for cell in scores.cells.values() for outcome in cell.outcomes]
    within_reach = {_value(one) for one in outcomes if one.document.tags["input"] == "short" and one.masked}
    lost = [one for one in outcomes if not one.masked and _value(one) in within_reach]
    if lost:
        smallest = min((one.document for one in lost), key=lambda document: len(document.text))
        values = counted(
            len(lost),
            "value that is masked in a short text leaks",
            "values that are masked in a short text leak",
        )
        yield f"{LIMITS}: {values} in another; the smallest is {recipe_of(smallest)}"


def _value(outcome: Outcome) -> tuple[str, str]:
    """With its route, if it took one of several."""
    _, _, route = outcome.document.id.partition("@")
    return outcome.document.text[outcome.span.start : outcome.span.end], route
