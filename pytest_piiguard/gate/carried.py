"""What the gate adds for a guard that takes a carrier: one more item, and the carrier's tags."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from ..config.floors import VALID, Floor
from ..corpus.sources import PROBES
from ..entities import REDACTED, Labels
from ..errors import DetectorError
from ..model import RESULT, VALID_RESULTS, Document, ItemKey, Prediction, Span, Tags, Unit
from ..redaction.carriers.base import Carrier
from ..scoring.outcomes import Scores
from ..scoring.scorer import score
from . import policies
from .baseline import FAILED, Fault, Record
from .checks import Baseline, Check
from .kinds import DETECTOR_KINDS
from .kinds.pinned import Replay
from .kinds.valid_results import Carriage, ValidResultsItem
from .pinned.pins import Pins
from .pinned.plan import PinningPlan
from .pinned.suite import PinningSuite
from .plainest import Plainest, compared
from .runner import Progress, Run
from .suite import Detection
from .verdict import Policy


class CarriedPlan(PinningPlan):
    kinds = (*DETECTOR_KINDS, ValidResultsItem)

    def __init__(self, carrier: Carrier, *arguments: Any, **options: Any) -> None:
        self.carrier = carrier
        super().__init__(*arguments, **options)

    def tagged(self, document: Document) -> Document:
        return self.carrier.tagged(document)

    def floors_for(self, key: ItemKey) -> list[Floor]:
        """With no baseline to excuse it, and no floor that allows it, every invalid result fails."""
        floors = super().floors_for(key)
        if floors or key.entity != VALID_RESULTS or self.config.settings.baseline is not False:
            return floors
        return [Floor(key, None, VALID, 1.0, self.config.place / "baseline")]


@dataclass(frozen=True)
class _Watched(Detection):
    """Pinned text keeps only the spans of a run, so this keeps what was wrong with its results."""

    invalid: dict[str, str] = field(default_factory=dict)

    def run(self, documents: Sequence[Document], labels: Labels, progress: Progress) -> Run:
        run = super().run(documents, labels, progress)
        for document in documents:
            self.invalid.pop(document.id, None)
        self.invalid.update(run.invalid)
        return run


def _excusing_new_probes(old: Record, replay: Replay) -> Record:
    """A probe that this recording has just made was never valid, so its result is no regression."""
    new = [text.document.id for text in replay.texts if text.before is None]
    faults = [Fault(id, 0, 0, alarm=FAILED) for id in new if RESULT in replay.carrier_tags[id]]
    return replace(old, faults=tuple(sorted({*old.faults, *faults})))


class CarriedSuite(PinningSuite):
    plan: CarriedPlan

    def run_unit(self, unit: Unit, progress: Progress) -> Any:
        detection = self._detection
        self._detection = watched = _Watched(detection.name, detection.load, detection.cache)
        run = super().run_unit(unit, progress)
        if not isinstance(run, Replay):
            return run
        tags = self._tags_of([text.document for text in run.texts], watched.invalid)
        return replace(run, carrier_tags=tags, pin_tags=partial(self._pin_tags, tags))

    def _tags_of(self, documents: Iterable[Document], invalid: Mapping[str, str]) -> dict[str, Tags]:
        tags: dict[str, Tags] = {}
        for document in documents:
            problem = {RESULT: invalid[document.id]} if document.id in invalid else {}
            tags[document.id] = {**self.plan.carrier.layout(document), **problem}
        return tags

    def _pin_tags(self, tags: Mapping[str, Tags], document: Document, pins: Pins) -> list[Tags]:
        spans = tuple([Span(pin.start, pin.end, REDACTED) for pin in pins])
        tagged = self.plan.tagged(replace(document, spans=spans))
        return [{**tags[document.id], **span.tags} for span in tagged.spans]

    def check(self, key: ItemKey, run: Any, old: Baseline, policy: Policy) -> Check:
        if key.entity != VALID_RESULTS:
            return super().check(key, run, old, policy)
        carriage = self._carriage(run, self._beside_plainest(run) if policy.update else None)
        if key.corpus == PROBES and isinstance(old, Record):
            old = _excusing_new_probes(old, run)
        check = super().check(key, carriage, old, policy)
        return self._left_out(check) if self._is_tentative(key.unit) and not carriage.tags else check

    def _carriage(self, run: Run | Replay, plainest: Plainest | None) -> Carriage:
        if isinstance(run, Replay):
            return Carriage(run.carrier_tags, run.versions, plainest)
        return Carriage(self._tags_of(run.scores.documents, run.invalid), run.setup.versions, plainest)

    def _beside_plainest(self, run: Run | Replay) -> Plainest | None:
        """Sends the same documents again, in the carrier's plainest form. No verdict depends on it."""
        carrier = self.plan.carrier
        documents = [text.document for text in run.texts] if isinstance(run, Replay) else run.scores.documents
        if not documents:
            return None
        try:
            plain = policies.run(self._detection.load(()).plainest(), documents, self.labels)
        except DetectorError as error:
            return Plainest(carrier.plainest_is, error=str(error).splitlines()[0])
        if isinstance(run, Run):
            return compared(carrier, plain.scores, run.scores)
        return compared(carrier, *self._scored_on(plain, run))

    def _scored_on(self, plain: Run, replay: Replay) -> tuple[Scores, Scores]:
        """For text without labels, what the plainest form masks stands in for the gold values."""
        documents, carried = [], []
        for text, masked in zip(replay.texts, plain.predictions, strict=True):
            spans = tuple([Span(one.start, one.end, REDACTED) for one in masked])
            documents.append(self.plan.tagged(replace(text.document, spans=spans)))
            carried.append([Prediction(pin.start, pin.end, REDACTED) for pin in text.now])
        return score(documents, plain.predictions), score(documents, carried)
