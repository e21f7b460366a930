"""A guard that takes a stream, messages, JSON or a log record, seen as a redactor of text."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from ..entities import INVALID
from ..errors import DetectorError
from ..model import Document, Prediction, Tags
from ..redaction.carriers import CARRIERS
from ..redaction.carriers.base import Carrier
from ..redaction.carriers.reading import reading_of
from .awaiting import Awaiter
from .base import TAKES, Detector, Setup, Spec
from .gateway.options import options_of
from .gateway.routes import GatewayCarrier
from .user import language_parameter, recorded_versions, with_language

Send = Callable[[Any, str], Any]
"""Gives a payload and its language to the guard, and returns the guard's result."""


class CarriedDetector(Detector):
    """As in `CarriedDetector(CARRIERS["messages"], lambda messages, language: messages, {})`."""

    declares_version = True
    carrier: Carrier

    def __init__(self, carrier: Carrier, send: Send, versions: Mapping[str, str]) -> None:
        self.carrier, self._send, self._versions = carrier, send, versions

    def prepare(self, language: str) -> Setup:
        return Setup({**self._versions, TAKES: self.carrier.name}, labelled=False)

    def detect_documents(self, documents: Sequence[Document]) -> list[list[Prediction]]:
        return [self._hidden(document, self.carrier.layout(document)) for document in documents]

    def detect_batch(self, texts: Sequence[str], language: str) -> list[list[Prediction]]:
        """A text that is no document goes in the plainest form."""
        return [self._hidden(Document("", language, text), self.carrier.plainest) for text in texts]

    def exercise(self, document: Document) -> None:
        with suppress(_LetThrough):
            layout = self.carrier.layout(document)
            self.carrier.exchange(document, layout, partial(self._result, document.language_for_detectors))

    def plainest(self) -> Detector:
        return _Plainest(self)

    def _hidden(self, document: Document, layout: Tags) -> list[Prediction]:
        try:
            returned = self.carrier.exchange(
                document, layout, partial(self._result, document.language_for_detectors)
            )
        except _LetThrough:
            return []
        hidden, problem = reading_of(document.text, returned, last_four=bool(self.policy.last_four))
        return [*hidden, Prediction(0, 0, INVALID + problem)] if problem else hidden

    def _result(self, language: str, payload: Any) -> Any:
        result = self._send(payload, language)
        self.policy.screen(result)
        if self.policy.lets_through(result):
            raise _LetThrough
        return result


class _LetThrough(Exception):
    """A guard that blocks said only that the payload may pass."""


class _Plainest(Detector):
    """The same guard, given every document in its carrier's plainest form."""

    def __init__(self, carried: CarriedDetector) -> None:
        self._carried, self.policy, self.takes_language = carried, carried.policy, carried.takes_language

    def prepare(self, language: str) -> Setup:
        return self._carried.prepare(language)

    def detect_batch(self, texts: Sequence[str], language: str) -> list[list[Prediction]]:
        return self._carried.detect_batch(texts, language)


def carrier_for(spec: Spec) -> Carrier:
    if spec.takes in CARRIERS:
        return CARRIERS[spec.takes]
    return GatewayCarrier(options_of(spec).sides)


def carried(guard: Any, takes: str, version: str, versions: Mapping[str, str]) -> CarriedDetector:
    """The user's own guard. It may be async, and may ask for the language as a detector does."""
    if inspect.isclass(guard):
        raise DetectorError(f"{guard.__name__} is a class; name an instance of it")
    carrier, settle = CARRIERS[takes], Awaiter()
    function = carrier.function_of(guard)
    if "hint" in inspect.signature(function).parameters:  # sentry-sdk's before_send(event, hint)
        function = partial(function, hint={})
    call = with_language(function)
    versions = recorded_versions(guard, version, versions)
    detector = CarriedDetector(carrier, lambda payload, language: settle(call(payload, language)), versions)
    detector.takes_language = language_parameter(function) is not None
    return detector
