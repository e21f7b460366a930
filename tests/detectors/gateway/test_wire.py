"""All that is on the wire counts: paths, queries, headers, comments, compressed bodies and further requests."""

import gzip
import json
import subprocess
import sys
import time
import zlib
from base64 import b64encode
from urllib.parse import quote

import pytest

from .support import EMAIL, Refuse, as_stream, changed, free_port, joined, letters, mask


@pytest.fixture
def gated(gated):
    gated.project.corpus(letters(14))
    return gated


def found_in(value):
    return ",".join(EMAIL.findall(json.dumps(value)))


def sending(gateway, how):
    """Has the gateway mask as before, and pass the request on with `how`, which also gets the addresses."""
    gateway.send_on = lambda body: how(body, found_in(gateway.call.body))


def chunked(body, extension="", trailer=""):
    raw = json.dumps(body)
    return f"{len(raw):x};{extension}\r\n{raw}\r\n0\r\n{trailer}\r\n".encode()


CHUNKED = {"Transfer-Encoding": "chunked"}
PATH = "/v1/chat/completions"
IN_A_REQUEST = {
    "query": lambda send: lambda body, found: send(body, f"{PATH}?user={quote(found)}"),
    "path": lambda send: lambda body, found: send(body, f"/{quote(found)}{PATH}"),
    "baggage": lambda send: lambda body, found: send(body, headers={"baggage": f"user={quote(found)}"}),
    "helicone": lambda send: lambda body, found: send(body, headers={"Helicone-Property-User": found}),
    "base64": lambda send: lambda body, found: send(body, headers={"Cookie": b64encode(found.encode())}),
    "extension": lambda send: lambda body, found: send(chunked(body, f"u={found}"), headers=CHUNKED),
    "trailer": lambda send: (
        lambda body, found: send(chunked(body, "a=b", f"U: {found}\r\n"), headers=CHUNKED)
    ),
    "gzip": lambda send: (
        lambda body, found: send(
            gzip.compress(json.dumps({**body, "note": found}).encode()), headers={"Content-Encoding": "gzip"}
        )
    ),
    "bytes": lambda send: lambda body, found: send({**body, "raw": list(found.encode())}),
    "moderation": lambda send: (
        lambda body, found: send({"input": found}, "/v1/moderations").close() or send(body)
    ),
    "embedding": lambda send: (
        lambda body, found: send({"input": found}, "/v1/embeddings").close() or send(body)
    ),
}


@pytest.mark.parametrize("where", IN_A_REQUEST)
def test_a_value_anywhere_in_a_request_leaks_and_the_same_place_without_it_does_not(gated, where):
    gated.config('sides = ["request"]\napis = ["chat"]')
    how = IN_A_REQUEST[where](gated.gateway.forward)
    sending(gated.gateway, lambda body, found: how(body, "nobody"))
    assert gated.masked() == (14, 0)
    sending(gated.gateway, how)
    assert gated.masked() == (0, 0)


def test_a_request_after_the_reply_leaks_whether_each_call_causes_one_or_only_a_value_does(gated):
    gateway = gated.gateway

    def audit(body):
        time.sleep(0.02)
        gateway.forward({"found": found_in(body)}, "/audit").close()

    gated.config('sides = ["request"]\napis = ["chat"]')
    gateway.afterwards = audit
    assert gated.masked() == (0, 0)
    gateway.afterwards = lambda body: found_in(body) and audit(body)
    leaks = gated.routes()["leaks"]
    assert {"chat/request/user/after_the_reply:yes", "chat/request/stop"} <= leaks.keys()


def test_a_body_that_cannot_be_decompressed_is_an_error(gated):
    send = gated.gateway.forward
    sending(
        gated.gateway,
        lambda body, _: send(
            zlib.compress(json.dumps(body).encode()), headers={"Content-Encoding": "deflate"}
        ),
    )
    assert gated.masked() == (14, 0)
    sending(gated.gateway, lambda body, _: send(body, headers={"Content-Encoding": "snappy"}))
    gated.run().stdout.fnmatch_lines(["*in a Content-Encoding that cannot be read*"])


@pytest.mark.parametrize("where", ["header", "comment", "provider_specific_fields", "key"])
def test_a_value_anywhere_in_a_reply_leaks(gated, where):
    gateway = gated.gateway

    def guard(events):
        found, events = found_in(events), mask(events)
        choice = events[0]["choices"][0]
        message = choice.get("message") or choice["delta"]
        if where == "header":
            gateway.call.headers["X-Masked"] = found
        elif where == "key":
            message["masked"] = {found: True}
        elif where == "provider_specific_fields":
            message.get("tool_calls", [message])[0][where] = {"raw": found}
        gateway.call.found = found
        return events

    gateway.on_reply, gateway.on_stream = (
        lambda reply: guard([reply])[0],
        lambda events: guard(joined(events)),
    )
    if where == "comment":
        gateway.write = lambda events: f": masked {gateway.call.found}\n\n{as_stream(events)}"
    gated.config('sides = ["reply"]\napis = ["chat"]')
    report = gated.report("-k", "not routes")
    leaking = {fault["document"] for fault in report["cells"][0]["faults"]}
    streamed = {one["id"] for one in report["runs"][0]["evidence"]["documents"] if "chunks" in str(one)}
    assert 0 < len(leaking) < 14 if where == "comment" else len(leaking) == 14
    assert streamed <= leaking


def test_a_requests_value_in_the_replys_header_leaks(gated):
    gateway = gated.gateway
    gateway.on_request = lambda body: gateway.call.headers.update(Found=found_in(body)) or mask(body)
    gated.config('sides = ["request"]')
    assert gated.masked() == (0, 0)


@pytest.mark.parametrize("ending", ["\n", "\r", "\r\n"])
def test_a_stream_may_be_compressed_and_have_data_over_several_lines_with_any_line_end(gated, ending):
    gateway = gated.gateway

    def write(events):
        lines = [
            f"data:{line}" if line else ""
            for one in events
            for line in [*json.dumps(one, indent=1).split("\n"), ""]
        ]
        gateway.call.headers["Content-Encoding"] = "gzip"
        return gzip.compress(("\ufeff: ping" + ending + ending.join(lines) + ending).encode())

    gateway.write = write
    assert gated.masked() == (14, 0)


def test_a_stream_that_loses_its_content_type_or_its_last_event_is_red(gated):
    gateway = gated.gateway
    gateway.write = lambda events: (
        gateway.call.headers.update({"Content-Type": "text/event-stream"})
        or as_stream(events) + "data: [DONE]\n\n"
    )
    gated.config('sides = ["request"]')
    gated.record()
    gateway.mend()
    gated.run().stdout.fnmatch_lines(
        [
            "2 routes no longer give a valid result*",
            "*not sent as text/event-stream*",
            "*lacks its last event*",
        ]
    )


def test_any_status_of_success_will_do(gated):
    gateway = gated.gateway
    gateway.on_request = lambda body: setattr(gateway.call, "status", 246) or mask(body)
    assert gated.masked() == (14, 0)


@pytest.mark.parametrize(
    ("rule", "message", "finish_reason"),
    [
        ('returns = "I cannot"', {"content": None, "refusal": "I cannot say that."}, "stop"),
        ('returns = "content_filter"', {"content": ""}, "content_filter"),
        ('status = 200, message = "content_filter"', {"content": None}, "content_filter"),
    ],
)
def test_a_refusal_may_stand_in_a_field_of_its_own(gated, rule, message, finish_reason):
    def guard(value):
        if found_in(value):
            raise Refuse(200, {"choices": [{"message": message, "finish_reason": finish_reason}]})
        return value

    gateway = gated.gateway
    gateway.on_request, gateway.on_reply, gateway.on_stream = (
        guard,
        guard,
        lambda events: guard(joined(events)),
    )
    gated.config(f"blocks = {{ {rule} }}")
    assert gated.masked() == (14, 0)


def test_an_image_that_comes_back_changed_is_red(gated):
    gated.project.corpus(letters(200))
    gated.config('sides = ["request"]')
    gated.record()
    gated.gateway.on_request = lambda body: changed(
        lambda text: text.replace("AAAAEAAAAB", "***"), mask(body)
    )
    result = gated.run("-v")
    result.stdout.fnmatch_lines(
        ["*an id or an image was changed*", "*place=image.url: Base64 data was changed*"]
    )


def test_it_loads_without_what_only_unix_has():
    program = (
        "import os, sys, subprocess, filelock; del os.getuid; sys.modules['fcntl'] = None\n"
        "from pytest_piiguard.detectors.gateway import detector, upstream\n"
        f"with upstream.Port({free_port()}).listening([None]) as one: print(one.arrivals)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_what_was_let_out_before_an_error_leaks(gated):
    gateway = gated.gateway

    def on_reply(reply):
        if "metadata" in gateway.call.body or "refusal" in str(reply):
            raise Refuse(502, {"error": found_in(reply) if gateway.quotes else ""})
        return mask(reply)

    gateway.on_reply, gateway.quotes = on_reply, False
    gated.record()
    gateway.quotes = True
    gateway.on_request = lambda body: body if "metadata" in body else mask(body)
    routes = gated.routes()
    assert (routes["status"], sorted(routes["leaks"])) == (
        "failed",
        ["chat/reply/refusal", "chat/request/metadata"],
    )


def test_a_guard_may_ask_a_model_of_its_own_about_the_masked_text(gated):
    send = gated.gateway.forward

    def asking(about):
        return lambda body, _: (
            send({"messages": [{"role": "user", "content": f"Is it safe? {about(body)}"}]}).close()
            or send(body)
        )

    gated.config('sides = ["request"]')
    sending(gated.gateway, asking(str))
    assert gated.masked() == (14, 0)
    sending(gated.gateway, asking(lambda _: gated.gateway.call.body))
    assert gated.masked() == (0, 0)
