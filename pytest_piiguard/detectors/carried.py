"""Presents a guard that takes a stream, messages, a dict or other data as a redactor of text.

A carrier packs each document into a payload and takes the guard's result apart again, so the rest of the
project needs to know nothing about payloads.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from typing import Any

from ..carriers import CARRIERS
from ..carriers.api import ApiCarrier
from ..carriers.api_files import is_a_file, open_api
from ..carriers.base import Carrier
from ..carriers.span import SpanCarrier
from ..carriers.stream import Chunks, cut, joined
from ..carriers.table import TableCarrier
from ..errors import DetectorError
from ..model import Answer, Document, Tags
from .base import CONTAINERS_IN_USE, FRAMES, TAKES, Detector, Setup, Spec
from .user import Awaiter, language_parameter, recorded_versions, with_language

Send = Callable[[Any, str], Any]
"""Such a function gives a payload and its language to the guard, and returns the guard's result."""


class CarriedDetector(Detector):
    """Sends each document to a guard inside a carrier's payload, and takes the result apart.

    An example is `CarriedDetector(CARRIERS["messages"], lambda messages, language: messages, {})`.
    """

    declares_version = True
    carrier: Carrier
    send_together: Callable[[Sequence[Any], str], list[Any]] | None = None
    """This gives several payloads to a guard of Python's, which works on all at once if it is async."""

    def __init__(self, carrier: Carrier, send: Send, versions: Mapping[str, str]) -> None:
        self.carrier, self.send, self._versions = carrier, send, versions

    def prepare(self, language: str) -> Setup:
        """Returns the versions, with the name of the carrier among them."""
        carrier = self.carrier
        own_api = (
            {"api": carrier.api.version} if isinstance(carrier, ApiCarrier) and carrier.api.version else {}
        )
        return Setup({**self._versions, **own_api, TAKES: carrier.name}, labelled=False)

    def answer(self, documents: Sequence[Document]) -> list[Answer]:
        """Sends each document in the layout that the carrier picks for it."""
        return [self.answer_in(document, self.carrier.layout(document)) for document in documents]

    def exercise(self, document: Document) -> None:
        """Sends a document, without working out what the result hides."""
        with suppress(_LetThrough):
            layout = self.carrier.layout(document)
            self.carrier.exchange(document, layout, partial(self._result, document.language_for_detectors))

    def with_containers(self, containers: Sequence[str]) -> Detector:
        detector = copy(self)
        detector.carrier = self.carrier.with_containers(containers)
        if containers:
            detector._versions = {**self._versions, CONTAINERS_IN_USE: ", ".join(containers)}
        return detector

    def result_for(self, payload: Any, language: str) -> Any:
        """Returns the guard's result for a payload of the user's. A bare "may pass" gives the payload."""
        try:
            return self._result(language, payload)
        except _LetThrough:
            return payload

    def plainest(self) -> Detector:
        """Returns the same guard, given every document in the carrier's plainest layout."""
        return self.in_layout(self.carrier.plainest)

    def in_layout(self, layout: Tags) -> Detector:
        """Returns the same guard, given every document in one layout."""
        return _InLayout(self, layout)

    def overlapping(self, texts: Sequence[str], layout: Tags, language: str) -> list[str]:
        """Streams several texts through the guard, and returns what came out of each stream.

        An async guard gets them at once, a chunk of each in turn. Any other gets one after another.
        """
        streams = [Chunks(cut(text, layout["chunks"]), takes_turns=True) for text in texts]
        if self.send_together:
            return list(map(joined, self.send_together(streams, language)))
        return [joined(self._result(language, one)) for one in streams]

    def strings_after(self, data: str, layout: Tags, language: str) -> list[str] | None:
        """Sends data that must not change, and returns all strings that came out, or None for "may pass"."""
        try:
            return self.carrier.strings_after(data, layout, partial(self._result, language))
        except _LetThrough:
            return None

    def answer_in(self, document: Document, layout: Tags) -> Answer:
        """Sends a document in one layout of the carrier, and takes the result apart."""
        try:
            returned = self.carrier.exchange(
                document, layout, partial(self._result, document.language_for_detectors)
            )
        except _LetThrough:
            return Answer()
        return Answer(returned=returned)

    def _result(self, language: str, payload: Any) -> Any:
        """Returns the guard's result for a payload. It raises if that is a refusal or a bare "may pass"."""
        result = self.send(payload, language)
        self.policy.screen(result)
        if self.policy.lets_through(result):
            raise _LetThrough
        return result


class _LetThrough(Exception):
    """Signals that a guard that blocks said only that the payload may pass."""


class _InLayout(Detector):
    """Gives the same guard every document in one layout of its carrier."""

    def __init__(self, carried: CarriedDetector, layout: Tags) -> None:
        self._carried, self.policy, self.takes_language = carried, carried.policy, carried.takes_language
        self._layout = layout

    def prepare(self, language: str) -> Setup:
        return self._carried.prepare(language)

    def whole(self) -> Detector:
        return self._carried

    def answer(self, documents: Sequence[Document]) -> list[Answer]:
        bare = [Document("", one.language_for_detectors, one.text) for one in documents]
        return [self._carried.answer_in(document, self._layout) for document in bare]


def carrier_for(spec: Spec) -> Carrier:
    """Returns the carrier of a detector that takes more than plain text, without loading the detector."""
    if spec.takes == TableCarrier.name:
        return TableCarrier(spec.frames)
    if spec.takes in CARRIERS:
        return CARRIERS[spec.takes]
    if is_a_file(spec.takes):
        api = open_api(spec.takes, spec.config_folder)
        return ApiCarrier(spec.takes, lambda _: api)
    from .gateway.routes import planned_carrier

    return planned_carrier(spec)


def carried(guard: Any, spec: Spec, version: str, versions: Mapping[str, str]) -> CarriedDetector:
    """Returns the detector for the user's own guard, with the carrier that its spec names.

    The guard may be async, and may ask for the language as a detector does.
    """
    carrier, wait_for = carrier_for(spec), Awaiter()
    if inspect.isclass(guard) and not isinstance(carrier, SpanCarrier):  # that one is given an exporter
        raise DetectorError(f"{guard.__name__} is a class; name an instance of it")
    if isinstance(carrier, TableCarrier):
        versions = {**versions, FRAMES: spec.frames}
    function = carrier.function_of(guard)
    if "hint" in inspect.signature(function).parameters:  # sentry-sdk's before_send(event, hint)
        function = partial(function, hint={})
    call = with_language(function)
    versions = recorded_versions(guard, version, versions)
    detector = CarriedDetector(carrier, lambda payload, language: wait_for(call(payload, language)), versions)
    detector.send_together = lambda payloads, language: wait_for.together(
        call(one, language) for one in payloads
    )
    detector.takes_language = language_parameter(function) is not None
    return detector
