"""Provides the detector for a URL: a service that takes JSON and answers with spans or the redacted text.

The options give a template for the request, and say where the fields of the reply are. A reply in the shape
of a known library or vendor needs no paths.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any
from urllib.parse import urlsplit

from ...errors import DetectorError
from ...model import Answer, Prediction
from ...text.offsets import OffsetUnit
from ..base import Detector, Setup, Spec
from ..libraries import digest_of
from ..results import ResultReader, UnknownShape, in_code_points, read_spans, unwrapped, whole_number
from .client import Client, HttpOptions, Service
from .urls import shown

_ABSENT = object()


@dataclass(frozen=True)
class Reply:
    """Holds the dotted paths to the fields of a reply. The empty path is the reply itself.

    `spans` and `redacted` start from the reply, and the others from each span.
    """

    spans: str | None = None
    redacted: str | None = None
    start: str = "start"
    end: str = "end"
    length: str | None = None
    label: str = "entity_type"
    score: str = "score"


@dataclass(frozen=True)
class UrlOptions(HttpOptions):
    """Holds what the config can set for a URL."""

    request: Mapping[str, Any] = field(default_factory=lambda: {"text": "{text}", "language": "{language}"})
    """This is the body to send. A value that is exactly "{text}" or "{language}" is filled in."""
    reply: Reply = field(default_factory=Reply)
    offsets: OffsetUnit = "code-points"
    """This is the unit in which the service counts its offsets."""


class UrlDetector(Service):
    """Finds PII by posting each text to a service."""

    def __init__(self, spec: Spec) -> None:
        self._options = options = spec.read_options(UrlOptions)
        try:
            if '"{text}"' not in json.dumps(options.request, allow_nan=False):
                raise (spec.place / "request").error('needs a field whose value is "{text}"')
        except (TypeError, ValueError):
            raise (spec.place / "request").error("holds a value that JSON lacks, such as a date") from None
        if options.reply.spans is not None and options.reply.redacted is not None:
            raise (spec.place / "reply").error("takes spans or redacted, not both")
        super().__init__(Client(spec.argument, options, spec.place, plain=options.reply.redacted == ""))
        self._client.policy = spec.policy
        self._results = ResultReader(redacts=options.reply.redacted is not None)
        shape = [
            options.request,
            asdict(options.reply),
            sorted(options.headers),
            urlsplit(spec.argument).query,
        ]
        self._versions = {"url": shown(spec.argument), "offsets": options.offsets, "fields": digest_of(shape)}
        if options.version:
            self._versions["version"] = options.version

    def prepare(self, language: str) -> Setup:
        """Returns the versions, and whether the replies have labels."""
        return self._results.setup(self._versions)

    def request(self, text: str, language: str) -> object:
        """Returns the template with the text and the language filled in."""
        return _filled(self._options.request, {"{text}": text, "{language}": language})

    def read(self, text: str, reply: Any) -> Answer:
        """Reads a reply by the configured paths, or by its own shape if none are set."""
        fields = self._options.reply
        if fields.redacted is not None:
            return self._results.read(text, _field(reply, fields, "redacted", str), self.policy)
        if fields == Reply():
            with suppress(UnknownShape):  # the paths then say what is missing
                return Answer(read_spans(text, unwrapped(reply), self._options.offsets))
        spans = [self._span(one) for one in _field(reply, fields, "spans", list)]
        return Answer(in_code_points(text, spans, self._options.offsets))

    def _span(self, span: Any) -> Prediction:
        """Reads one span of a reply by the configured paths, in the service's own unit."""
        fields = self._options.reply
        start = _field(span, fields, "start", int)
        end = (
            start + _field(span, fields, "length", int) if fields.length else _field(span, fields, "end", int)
        )
        if not (label := _field(span, fields, "label", str)):
            raise DetectorError("a span in the reply has an empty label")
        score = _at(span, fields.score)
        return Prediction(start, end, label, float(score) if type(score) in (int, float) else None)


def load(spec: Spec) -> Detector:
    """Builds the detector. No request is made yet."""
    return UrlDetector(spec)


def _filled(template: Any, values: Mapping[str, str]) -> Any:
    """Returns a copy of the template in which each string that is a key of `values` is replaced."""
    if isinstance(template, Mapping):
        return {key: _filled(value, values) for key, value in template.items()}
    if isinstance(template, list):
        return [_filled(value, values) for value in template]
    return values.get(template, template)


def _field(value: Any, fields: Reply, name: str, kind: type) -> Any:
    """Returns the value at the path that `reply.<name>` gives, and raises unless it is a `kind`."""
    path = getattr(fields, name) or ""
    found = whole_number(_at(value, path)) if kind is int else _at(value, path)
    if type(found) is not kind:
        what = {list: "list", str: "string", int: "whole number"}[kind]
        whose = "the reply" if name in ("spans", "redacted") else "a span in the reply"
        problem = f"has no {what} at {path!r}" if path else f"is no {what}"
        raise DetectorError(f"{whose} {problem}; the option reply.{name} says where to look")
    return found


def _at(value: Any, path: str) -> Any:
    """Returns the value at a dotted path, or `_ABSENT`. A number in the path indexes a list."""
    for step in filter(None, path.split(".")):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step, _ABSENT) if isinstance(value, dict) else _ABSENT
    return value
