"""Takes a real span through an OpenTelemetry span processor or exporter, and keeps what would be exported.

A guard may hold other processors and exporters, as a scrubbing exporter holds the one that sends. For the
length of a span, the last ones in that chain are replaced by ours, so nothing leaves the process. A guard may
also be a function or a class that takes the exporter to pass its spans to.
"""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from typing import Any
from unittest import mock

from opentelemetry.context import Context
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import ReadableSpan, SpanLimits, SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor, SpanExporter, SpanExportResult
from opentelemetry.sdk.trace.sampling import ALWAYS_ON
from opentelemetry.trace import Link, SpanContext, Status, StatusCode

from ..errors import DetectorError
from .base import takes_arguments

_DEEPEST = 5
_LIMITS = [name for name in inspect.signature(SpanLimits).parameters if name.startswith("max_")]
_NO_LIMITS = SpanLimits(**dict.fromkeys(_LIMITS, SpanLimits.UNSET))
"""The environment could otherwise have the SDK cut a text, which would pass for masking."""
_LINKED = SpanContext(trace_id=1, span_id=1, is_remote=True)


class _Collector(SpanExporter):
    """Describes each span as it is exported, since a guard may still change it afterwards."""

    def __init__(self) -> None:
        self.described: list[dict[str, Any]] = []

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        self.described += map(_described, spans)
        return SpanExportResult.SUCCESS


class _Exporting(SimpleSpanProcessor):
    """Gives each span to an exporter. The SDK's own processor would log its exception and go on."""

    def on_end(self, span: ReadableSpan) -> None:
        self.span_exporter.export((span,))


class Tracing:
    """Makes spans for one guard."""

    def __init__(self, guard: Any) -> None:
        self._collector = _Collector()
        self._ended: list[ReadableSpan] = []
        """These spans have passed a processor that has nothing behind it."""
        is_made_for_us = False
        if callable(guard) and not _is_a_part(guard):
            is_made_for_us = takes_arguments(guard, 1)
            guard = guard(self._collector) if is_made_for_us else guard()
        if not _is_a_part(guard):
            raise DetectorError(
                f"a {type(guard).__name__} cannot take span: it must be a span processor or a span exporter, "
                "or a function that takes an exporter and returns one of those"
            )
        self._guard = guard
        self._parts = list({id(one): one for one in _parts_from(guard)}.values())  # a dataclass has no hash
        self._ends = [] if is_made_for_us else [one for one in self._parts if not _held_by(one)]
        self._plain_provider = self._provider({})

    def exported(self, span: Mapping[str, Any]) -> list[dict[str, Any]]:
        """Makes the span that a dict describes, and describes each span that would be exported."""
        self._collector.described, self._ended = [], []
        provider = self._provider(span["resource"]) if "resource" in span else self._plain_provider
        with ExitStack() as stack:
            for end in self._ends:
                stack.enter_context(self._replaced(end))
            _record(provider, span)
            for part in self._parts:  # a processor may hold spans back for a batch
                if hasattr(part, "on_end"):
                    part.force_flush()
        return [*self._collector.described, *map(_described, dict.fromkeys(self._ended))]

    def _provider(self, resource: Mapping[str, Any]) -> TracerProvider:
        provider = TracerProvider(
            ALWAYS_ON, Resource(resource), shutdown_on_exit=False, span_limits=_NO_LIMITS
        )
        provider.add_span_processor(
            self._guard if hasattr(self._guard, "on_end") else _Exporting(self._guard)
        )
        return provider

    def _replaced(self, end: Any) -> AbstractContextManager[Any]:
        """Keeps what passes the last processor of a chain, or puts ours in the place of its last exporter."""
        if hasattr(end, "on_end"):
            on_end = end.on_end

            def on_end_and_keep(span: ReadableSpan) -> None:
                on_end(span)
                self._ended.append(span)

            return mock.patch.object(end, "on_end", on_end_and_keep)
        # A subclass of a library's exporter scrubs, and then has that export.
        senders = [one for one in type(end).__mro__[1:] if "export" in vars(one) and one is not SpanExporter]
        if senders and not type(end).export.__module__.startswith("opentelemetry."):
            return mock.patch.object(senders[-1], "export", lambda _, spans: self._collector.export(spans))
        if end is self._guard and not type(end).__module__.startswith("opentelemetry."):
            raise DetectorError(
                f"{type(end).__name__} passes its spans to no other exporter, so what it sends cannot be "
                "seen; name a function that takes an exporter and returns the guard around it"
            )
        return mock.patch.object(end, "export", self._collector.export)


def _is_a_part(value: Any) -> bool:
    """Tells whether an object is a span processor or an exporter, which need not inherit from the SDK's."""
    kind = type(value)
    is_like_one = hasattr(kind, "on_end") or (hasattr(kind, "export") and hasattr(kind, "shutdown"))
    return isinstance(value, SpanProcessor | SpanExporter) or is_like_one


def _parts_from(part: Any, depth: int = _DEEPEST) -> Iterator[Any]:
    """Yields a processor or an exporter, and all those behind it."""
    yield part
    for inner in _held_by(part) if depth else ():
        yield from _parts_from(inner, depth - 1)


def _held_by(owner: Any) -> list[Any]:
    """Returns the processors and exporters that an object holds, also in collections and in SDK helpers."""
    held = []
    for value in getattr(owner, "__dict__", {}).values():
        members = list(value.values()) if isinstance(value, dict) else value
        for one in members if isinstance(members, list | tuple | set | frozenset) else [value]:
            if _is_a_part(one):
                held.append(one)
            elif type(one).__name__ == "BatchProcessor":
                held += _held_by(one)
    return held


def _record(provider: TracerProvider, parts: Mapping[str, Any]) -> None:
    """Starts and ends one span, as an application would."""
    name, attributes, is_later = (
        parts.get("name", "work"),
        parts.get("attributes", {}),
        parts.get("is_set_later"),
    )
    links = [Link(_LINKED, one) for one in parts.get("links", ())]
    span = provider.get_tracer("app").start_span(
        "work" if is_later else name, Context(), attributes=None if is_later else attributes, links=links
    )
    if not isinstance(span, ReadableSpan):
        raise DetectorError("the OpenTelemetry SDK is switched off; unset OTEL_SDK_DISABLED")
    if is_later:
        span.update_name(name)
        span.set_attributes(attributes)
    for event in parts.get("events", ()):
        span.add_event(event["name"], event.get("attributes"))
    if "exception" in parts:
        span.record_exception(ValueError(parts["exception"]))
    if "status" in parts:
        span.set_status(Status(StatusCode.ERROR, parts["status"]))
    span.end()


def _described(span: ReadableSpan) -> dict[str, Any]:
    """Describes all that a span holds, under the names that `_record` takes."""
    return {
        "name": span.name,
        "attributes": dict(span.attributes or {}),
        "events": [{"name": one.name, "attributes": dict(one.attributes or {})} for one in span.events],
        "status": span.status.description,
        "resource": dict(span.resource.attributes),
        "links": [dict(one.attributes or {}) for one in span.links],
    }
