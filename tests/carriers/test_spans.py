"""`takes = "span"` with the real OpenTelemetry SDK."""

import pytest

SCRUBBING = """
from dataclasses import dataclass
from guards import walk
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import Event, ReadableSpan, SpanProcessor
from opentelemetry.sdk.trace.export import *
from opentelemetry.trace import Link, Status

def scrubbed(span):
    def clean(part, value):
        return value if part == SKIPS else walk(value)

    def attributes(part, owner):
        return {
            key: clean("array" if isinstance(one, tuple) else part, one) for key, one in (owner.attributes or {}).items()
        }

    events = [
        Event(clean("event_name", one.name), attributes("exception" if one.name == "exception" else "event_attribute", one))
        for one in span.events
    ]
    return ReadableSpan(
        clean("name", span.name), span.context, None, Resource(attributes("resource", span.resource)),
        attributes("attribute", span), events, [Link(one.context, attributes("link", one)) for one in span.links],
        status=Status(span.status.status_code, clean("status", span.status.description)),
    )

class Exporter(SpanExporter):
    def __init__(self, inner):
        self.inner = inner
    def export(self, spans):
        return self.inner.export([scrubbed(one) for one in spans if not (SKIPS == "span" and one.events)])

@dataclass
class Processor(SpanProcessor):
    inner: SpanProcessor
    def on_end(self, span):
        self.inner.on_end(scrubbed(span))

class Subclass(ConsoleSpanExporter):
    def export(self, spans):
        return super().export([scrubbed(one) for one in spans])

@dataclass
class ByName(SpanProcessor):
    exporters: dict
    def on_end(self, span):
        self.exporters["main"].export([scrubbed(span)])

class Network(SpanExporter):
    def export(self, spans):
        raise AssertionError("a span has left the process")
"""
FLAG = "--piiguard-takes=span"
SOUND = [r"results that are not valid +0 of", r"masked as .* leaking here +0 of 2\d\d"]


def guard(project, expression="Exporter", skips=""):
    project.detector(f"{SCRUBBING}\nSKIPS = {skips!r}\ndetect = {expression}\n")


def test_each_part_of_a_span_that_is_skipped_is_red_and_named(guarded):
    guard(guarded)
    guarded.record(FLAG).stdout.re_match_lines(SOUND)
    parts = "name attribute array event_name event_attribute exception status resource link"
    for part in [*parts.split(), "span"]:
        guard(guarded, skips=part)
        result, cause = guarded.run(), "result=lost_span" if part == "span" else f"place={part}"
        assert (result.ret, cause in result.stdout.str()) == (1, True), part


@pytest.mark.parametrize(
    "expression",
    [
        "Exporter(Network())",
        "Processor(SimpleSpanProcessor(Network()))",
        "Processor(BatchSpanProcessor(Network()))",
        "BatchSpanProcessor(Exporter(Network()))",
        "lambda exporter: Processor(SimpleSpanProcessor(exporter))",
        "Subclass(out=None)",
        "ByName({'main': Network()})",
    ],
)
def test_a_guard_is_read_at_the_end_of_its_chain_and_nothing_is_sent(guarded, expression):
    guard(guarded, expression)
    guarded.record(FLAG).stdout.re_match_lines(SOUND)


def test_a_processor_that_scrubs_at_the_start_misses_what_is_set_later(guarded):
    source = (
        "from guards import walk\nfrom opentelemetry.sdk.trace import SpanProcessor\n"
        "class Scrubber(SpanProcessor):\n    def {}:\n        {}\ndetect = Scrubber()\n"
    )
    guarded.detector(source.format("on_end(self, span)", "span._attributes = walk(dict(span.attributes))"))
    guarded.record(FLAG)
    guarded.detector(
        source.format(
            "on_start(self, span, parent_context)", "span.set_attributes(walk(dict(span.attributes)))"
        )
    )
    guarded.run().stdout.fnmatch_lines(["all * have *set=later*"])


def test_scrubbing_after_the_export_is_too_late(guarded):
    source = (
        "from guards import walk\nfrom opentelemetry.sdk.trace.export import SimpleSpanProcessor\n"
        "class detect(SimpleSpanProcessor):\n    def on_end(self, span):\n        {}; {}\n"
    )
    steps = ["span._attributes = walk(dict(span.attributes))", "super().on_end(span)"]
    guarded.detector(source.format(*steps))
    guarded.record(FLAG)
    guarded.detector(source.format(*reversed(steps)))
    guarded.run().stdout.fnmatch_lines(["FAILED *EMAIL - * values newly leak (masked * -> 0.00*"])


def test_a_class_that_takes_no_exporter_is_made_without_one(guarded):
    guarded.detector(
        "from guards import walk\nclass detect:\n    on_start = _on_ending = force_flush = lambda *_, **__: None\n"
        "    def on_end(self, span):\n        span._attributes = walk(dict(span.attributes))\n"
    )
    assert guarded.run(FLAG, "--snapshot-update").ret == 0


def test_the_sdks_own_limit_on_length_does_not_pass_for_masking(guarded, monkeypatch):
    monkeypatch.setenv("OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT", "3")
    guard(guarded)
    guarded.record(FLAG).stdout.re_match_lines(SOUND)


@pytest.mark.parametrize(
    ("expression", "message"),
    [("Network()", "*passes its spans to no other exporter*"), ("lambda exporter: 3", "*cannot take span*")],
)
def test_a_guard_that_cannot_be_watched_is_an_error(guarded, expression, message):
    guard(guarded, expression)
    guarded.run(FLAG, "--snapshot-update").stdout.fnmatch_lines([message])
    assert not guarded.baselines()
