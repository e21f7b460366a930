"""`piiguard check` on guards that take more than text, and its incidents in a gate."""

import pytest

from ..detectors.gateway.support import ALL_PATHS, Gateway, mask
from ..support.project import document

LEAKY = {
    "stream": ("def detect(chunks):\n    yield from map(redact, chunks)", "when the stream is cut inside"),
    "messages": (
        "def detect(messages):\n    return [one if one['role'] == 'tool' else walk(one) for one in messages]",
        " at place=tool_result",
    ),
    "json": (
        "def detect(event):\n    return {key: one if key == '_meta' else walk(one) for key, one in event.items()}",
        "depth=1 with field=_meta",
    ),
    "log": (
        "def detect(record):\n    error = record.exc_info\n    log_filter(record)\n"
        "    record.exc_info, record.exc_text = error, None\n    return True",
        " at place=exception",
    ),
    "anthropic": (
        "def detect(body):\n    return {**walk(body), **{k: body[k] for k in body if k == 'system'}}",
        "place=system",
    ),
    "table": (
        "def detect(frame):\n    return frame.head(100).map(walk).combine_first(frame.astype(object)) if len(frame) > 100 else frame.map(walk)",
        "row=",
    ),
}
SOUND = {"stream": "stream", "messages": "walk", "json": "walk", "log": "log_filter", "anthropic": "walk"}


def gate(checking, takes):
    checking.project.config("", corpora=["x"])
    table = '[tool.piiguard]\ncorpora = [{ path = "found.jsonl", must_pass = true }]\nbaseline = false\n'
    (checking.path / "pyproject.toml").write_text(table)
    return checking.project.report(f"--piiguard-takes={takes}")


@pytest.mark.parametrize("takes", LEAKY)
def test_a_fault_of_the_carrier_is_found_and_its_incident_is_red_until_it_is_mended(checking, takes):
    source, words = LEAKY[takes]
    checking.project.detector(f"from guards import *\n{source}\n")
    findings = checking.check(f"--takes={takes}", "--calls=700", "--incidents=found.jsonl")
    number, finding = next((at, one) for at, one in enumerate(findings, 1) if words in one["summary"])
    assert repr(checking.pasted(finding["python"])) == finding["returned"] or takes == "log"
    assert (
        finding["value"] in "".join(finding["output"])
        if takes == "stream"
        else finding["value"] in finding["returned"]
    )

    def leaking():
        return {fault["document"] for cell in gate(checking, takes)["cells"] for fault in cell["faults"]}

    assert f"finding-{number}" in leaking()
    if takes in SOUND:
        checking.project.detector(f"from guards import {SOUND[takes]} as detect\n")
        assert f"finding-{number}" not in leaking()


def test_a_scrubber_that_works_by_name(checking):
    scrubber = (
        "def detect(event):\n"
        "    return {{key: '***' if {is_secret} else detect(one) if isinstance(one, dict) else one for key, one in event.items()}}\n"
    )
    checking.project.detector(scrubber.format(is_secret="key in ('password', 'token')"))
    findings = checking.check("--takes=json", "--incidents=found.jsonl")
    by_start = {one["summary"].partition(":")[0].partition(",")[0]: one for one in findings}
    assert by_start["SECRET leaks under common names of fields"]["summary"].count("api_key") == 1
    number, spelt = next((at, one) for at, one in enumerate(findings, 1) if "is spelt" in one["summary"])
    assert checking.pasted(spelt["python"]) == spelt["output"] == spelt["input"]

    def leaking():
        return {fault["document"] for cell in gate(checking, "json")["cells"] for fault in cell["faults"]}

    assert f"finding-{number}" in leaking()
    checking.project.detector(scrubber.format(is_secret="str(key).lower() in ('password', 'token')"))
    assert f"finding-{number}" not in leaking()


def test_a_span_processor(checking):
    checking.project.detector(
        "from opentelemetry.sdk.trace import SpanProcessor\nfrom guards import redact\n"
        "class Masking(SpanProcessor):\n"
        "    def on_start(self, span, parent_context=None):\n"
        "        span.set_attributes({k: redact(v) for k, v in span.attributes.items() if isinstance(v, str)})\n"
        "detect = Masking()\n"
    )
    finding = next(one for one in checking.check("--takes=span", "--calls=700") if "place=" in one["summary"])
    assert finding["value"] in repr(checking.pasted(finding["python"]))


def test_a_gateway(checking):
    with Gateway(ALL_PATHS[:1]) as gateway:
        gateway.on_stream = lambda events: list(map(mask, events))
        checking.project.config(f"[tool.piiguard.detectors.gateway]\nupstream_port = {gateway.upstream_port}")
        findings = checking.check("--calls=700", detector=f"gateway:{gateway.url}")
        (cut,) = (one for one in findings if "the stream is cut" in one["summary"])
        assert "side=reply streamed=yes" in cut["route"]
        assert "".join(cut["input"]) == cut["output"] == checking.pasted(cut["python"])


@pytest.mark.parametrize("tag", ["json place=nope", "json place='", "json place"])
def test_a_layout_that_the_carrier_lacks_is_an_error_with_its_line(project, tag):
    project.corpus([{**document("a", "to a@b.co", ("a@b.co", "EMAIL")), "tags": {"sent_as": tag}}])
    project.detector("detect = lambda event: event")
    project.run("--piiguard-takes=json").stdout.fnmatch_lines(
        ["tickets.jsonl:1: its tag sent_as names no layout of json"]
    )
