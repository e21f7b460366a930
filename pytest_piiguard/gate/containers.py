"""Finds out which of Python's containers a guard accepts, such as a tuple, a set or bytes.

A guard that takes only JSON raises on a set, and is none the worse for it. So a first recording tries each
container, and the manifest keeps those that came through. From then on they are part of the gate, and a guard
that raises on one of them has failed.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from ..carriers.containers import CONTAINER
from ..carriers.data import DataCarrier
from ..detectors.base import Detector
from ..detectors.calling import guarded
from ..detectors.carried import CarriedDetector
from ..errors import DetectorError
from ..model import Document, Tags
from .replies import sample_in

_SAMPLED = ("en", "pl")


def accepted_containers(detector: Detector, candidates: Sequence[str], language: str) -> list[str]:
    """Picks the containers in which a guard handles a sample as well as it does in a plain string.

    The sample has values of many sorts, since a guard may fail only where it has something to mask.
    """
    carrier = detector.carrier
    if not (isinstance(detector, CarriedDetector) and isinstance(carrier, DataCarrier)):
        return []
    if (layout := carrier.container_layout) is None:
        return []
    texts = ["hello"]
    for sample in map(sample_in, _SAMPLED):
        with_an_entity = {span.entity: one.text for one in sample for span in one.spans}
        texts += dict.fromkeys(with_an_entity.values())

    def comes_through(text: str, tags: Tags) -> bool:
        with suppress(DetectorError):
            send = partial(detector.answer_in, Document("", language, text), {**layout, **tags})
            returned = guarded(send, "it was asked about a further text", private=True).returned
            return not (returned and returned.problem)
        return False

    texts = [text for text in texts if comes_through(text, {})]
    return [
        one for one in candidates if texts and all(comes_through(text, {CONTAINER: one}) for text in texts)
    ]
