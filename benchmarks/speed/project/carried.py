"""Holds the guards of tables and spans, which mask what those in `guards` do."""

from guards import redact, walk


def table(frame):
    return frame.astype(object).map(lambda cell: redact(cell) if isinstance(cell, str) else cell)


def span(exporter):
    from opentelemetry.sdk.trace import Event, ReadableSpan
    from opentelemetry.sdk.trace.export import SpanExporter

    def masked(old):
        events = [Event(redact(one.name), walk(dict(one.attributes)), one.timestamp) for one in old.events]
        kept = {name: getattr(old, name) for name in ("context", "resource", "links", "status")}
        return ReadableSpan(redact(old.name), attributes=walk(dict(old.attributes)), events=events, **kept)

    class Masking(SpanExporter):
        def export(self, spans):
            return exporter.export([masked(one) for one in spans])

    return Masking()
