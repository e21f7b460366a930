"""Takes pinned text through the run's one detector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ...detectors.base import Detector
from ...entities import BLOCKED, GROUP_OF, IGNORE, INVALID, REDACTED, TOO_LONG, Labels, group_of
from ...model import Document, Prediction, Span
from .. import runner
from ..suite import Detection
from .pins import Pin, Pins, joined


class Masked(NamedTuple):
    pins: Sequence[Pins]
    """What is masked in each text."""
    versions: Mapping[str, str]
    notes: Sequence[str]
    is_cached: bool
    """The detector was not called."""


@dataclass(frozen=True)
class Masking:
    """The detector in one language, and which of its predictions count."""

    detection: Detection
    language: str
    labels: Labels
    entities: Sequence[str] | None
    progress: runner.Progress

    def mask(self, documents: Sequence[Document], expected: Sequence[Pins]) -> Masked:
        """`expected` stands in for gold values, so that a redactor's `[BUSY]` does not mask a whole text."""
        if not documents:
            return Masked([], self.plain.prepare(self.language).versions, (), is_cached=False)
        if not self.detection.load(()).policy.blocks:  # a blocker would be sent each value on its own
            documents = [_with_pins(one, pins) for one, pins in zip(documents, expected, strict=True)]
        run = self.detection.run(documents, self.labels, self.progress)
        pins = []
        for document, predictions in zip(documents, run.predictions, strict=True):
            pins.append(() if document.id in run.refused else self._pins_of(predictions))
        return Masked(pins, run.setup.versions, run.setup.notes, is_cached=run.cached == len(documents))

    @cached_property
    def plain(self) -> Detector:
        """The detector itself, loaded and ready, with nothing varied by a carrier."""
        detector = self.detection.load(()).plainest()
        failed = f"the detector could not be loaded for {self.language}"
        runner.guarded(lambda: detector.prepare(self.language), failed, private=False)
        return detector

    def detect(self, texts: Sequence[str], id: str = "") -> list[list[Prediction]]:
        """Asks the detector with no cache, and lets its own exceptions through.

        With an `id`, the texts travel through a carrier as a document of that id would. Else they go plainly.
        """
        loaded = self.detection.load(())
        detector = loaded if id and loaded.carrier else self.plain
        answers = []
        for predictions in runner.answers(detector, [Document(id, self.language, text) for text in texts]):
            answers.append([one for one in predictions if self._label_of(one.label) is not None])
        return answers

    def _pins_of(self, predictions: Sequence[Prediction]) -> Pins:
        pins = []
        for start, end, label, _ in predictions:
            if (stored := self._label_of(label)) is not None:
                pins.append(Pin(start, end, stored))
        return joined(pins)

    def _label_of(self, label: str) -> str | None:
        """None if it masks nothing that counts. A label in no table is not kept, as it may be a value."""
        entity = self.labels[label]
        if entity == IGNORE or label == TOO_LONG or label.startswith(INVALID):
            return None
        if entity in GROUP_OF and self.entities is not None and entity not in self._protected:
            return None
        return entity if self.labels.knows(label) and label not in (REDACTED, BLOCKED) else ""

    @cached_property
    def _protected(self) -> set[str]:
        """The entities that `entities` names, with the groups above them and the members below."""
        named = {self.labels[name] for name in self.entities or ()}
        named.update([self.labels.meaning(name) for name in named])
        members = {entity for entity, group in GROUP_OF.items() if group in named}
        return named | members | set(map(group_of, named))


def _with_pins(one: Document, pins: Pins) -> Document:
    if not pins:
        return one
    spans = tuple([Span(pin.start, pin.end, REDACTED) for pin in pins])
    # Not dataclasses.replace, which takes three times as long.
    return Document(
        one.id, one.language, one.text, spans, (), one.tags, one.private, "", one.origin, one.hidden
    )
