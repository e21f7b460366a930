"""Takes pinned text through the run's one detector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...entities import REDACTED, Labels
from ...model import Document, Span
from ..runner import Progress
from ..suite import Detection
from .pins import Pins, pins_of


class Masked(NamedTuple):
    pins: Sequence[Pins]
    """What is masked in each text."""
    versions: Mapping[str, str]
    notes: Sequence[str]
    is_cached: bool
    """The detector was not called."""


@dataclass(frozen=True)
class Masking:
    detection: Detection
    labels: Labels
    progress: Progress

    def __call__(self, documents: Sequence[Document], expected: Sequence[Pins]) -> Masked:
        """`expected` stands in for gold values, so that a redactor's `[BUSY]` does not mask a whole text."""
        labelled = [_with_pins(one, pins) for one, pins in zip(documents, expected, strict=True)]
        run = self.detection.run(labelled, self.labels, self.progress)
        pins = [pins_of(predictions, self.labels) for predictions in run.predictions]
        return Masked(pins, run.setup.versions, run.setup.notes, is_cached=run.cached == len(documents))


def _with_pins(one: Document, pins: Pins) -> Document:
    if not pins:
        return one
    spans = tuple([Span(pin.start, pin.end, REDACTED) for pin in pins])
    # Not dataclasses.replace, which takes three times as long.
    return Document(
        one.id, one.language, one.text, spans, (), one.tags, one.private, "", one.origin, one.hidden
    )
