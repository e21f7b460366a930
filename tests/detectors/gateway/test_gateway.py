"""A gateway, with the gate as its client and as its provider."""

import json
import socket
from collections import Counter

import pytest

from pytest_piiguard.model import Document

from .support import CHATS, EMAIL, Refuse, joined, letters, mask

BLOCKS = 'blocks = { status = 400, message = "holds PII" }'
NO = {"error": {"message": "it holds PII"}}


def answer(text):
    return {"choices": [{"message": {"role": "assistant", "content": text}}]}


def refusing(status, body):
    def guard(value):
        if EMAIL.search(json.dumps(value)):
            raise Refuse(status, body)
        return value

    return guard


def test_a_sound_gateway_masks_everything_also_under_workers(gated):
    assert gated.masked() == (60, 0)
    gated.project.corpus([*letters(30), *({**one, "language": "de"} for one in letters(30))])
    gated.record()
    assert (gated.project.path / "piiguard-baseline/gateway/tickets/en.txt").is_file()
    gated.run("-n", "2", subprocess=True).assert_outcomes(passed=7)


def skip_tool_calls(body):
    messages = [one if "tool_calls" in one else mask(one) for one in body["messages"]]
    return {**body, "messages": messages}


def break_json(body):
    for message in (body := mask(body))["messages"]:
        for call in message.get("tool_calls", ()):
            call["function"]["arguments"] += "}"
    return body


@pytest.mark.parametrize(
    ("hook", "fault", "cause"),
    [
        ("on_request", skip_tool_calls, "place=tool_arguments"),
        ("on_request", lambda body: body if body["stream"] else mask(body), "side=request streamed=yes"),
        ("on_request", lambda body: {**mask(body), "metadata": body["messages"]}, "side=request"),
        ("on_request", break_json, "side=request"),
        ("on_reply", lambda reply: reply, "side=reply streamed=no"),
        ("on_reply", lambda reply: {**mask(reply), "found": EMAIL.findall(json.dumps(reply))}, "side=reply"),
        ("on_stream", lambda events: mask(list(events)), "side=reply streamed=yes"),
    ],
)  # fmt: skip
def test_a_fault_is_red_with_its_cause(gated, hook, fault, cause):
    gated.record()
    setattr(gated.gateway, hook, fault)
    result = gated.run("-k", "not routes")
    assert result.ret == 1
    why = " ".join(line for line in result.outlines if line.startswith("all "))
    assert [tag for tag in cause.split() if tag not in why] == []


def test_a_misrouted_gateway_is_sent_no_text(gated):
    def elsewhere(body):
        raise Refuse(200, answer("done"))

    gated.gateway.on_request = elsewhere
    result = gated.run("--snapshot-update")
    result.stdout.fnmatch_lines(
        ["*a harmless request did not reach the upstream*", "*route the model 'piiguard' to*"]
    )
    gated.gateway.on_request = lambda body: elsewhere(body) if body["stream"] else body
    gated.run().stdout.fnmatch_lines(["*a harmless streamed request did not reach*"])
    assert (result.ret, gated.texts_sent(), gated.project.baselines()) == (1, [], {})


@pytest.mark.parametrize(("status", "body"), [(200, answer("done")), (500, NO), (400, {"error": "no model"})])
def test_nothing_more_is_sent_after_a_request_that_never_arrived(gated, status, body):
    gated.project.corpus([*letters(9), *({**one, "language": "de"} for one in letters(9))])
    gated.config(BLOCKS)
    gated.gateway.on_request = refusing(status, body)
    assert gated.run("--snapshot-update").ret == 1
    assert (len(gated.texts_sent()), gated.project.baselines()) == (1, {})


@pytest.mark.parametrize(
    ("table", "status", "body"),
    [(BLOCKS, 400, NO), ('blocks = { returns = "Sorry" }', 200, answer("Sorry, no."))],
)
def test_the_configured_refusal_protects_a_value_on_both_sides(gated, table, status, body):
    gated.config(table)
    guard = gated.gateway.on_request = gated.gateway.on_reply = refusing(status, body)
    gated.gateway.on_stream = lambda events: guard(joined(events))
    assert gated.masked() == (60, 0)


def test_a_refusal_protects_nothing_that_was_sent_on_or_quoted(gated):
    gateway, guard = gated.gateway, refusing(400, NO)

    def meanwhile(body):
        gateway.forward(body).close()
        return guard(body)

    def quoting(reply):
        return refusing(400, {"error": f"it holds PII: {EMAIL.findall(json.dumps(reply))}"})(reply)

    def too_late(events):
        found = EMAIL.search(json.dumps(joined(events := list(events))))
        return [*events[:-1], NO] if found else events

    gated.config(BLOCKS)
    gateway.on_request, gateway.on_reply, gateway.on_stream = meanwhile, quoting, too_late
    assert gated.masked() == (0, 0)


def test_leaving_a_side_out_takes_accept(gated):
    gated.record()
    gated.config('sides = ["request"]')
    gated.gateway.on_reply = gated.gateway.on_stream = lambda reply: reply
    gated.run("--snapshot-update").stdout.fnmatch_lines(
        ["*takes=gateway (request only)*", "*--piiguard-accept*"]
    )
    assert gated.masked() == (60, 0)


def test_limits_takes_every_route(gated):
    gated.config("limits = { top_size = 2000 }", corpora=["limits"])
    gated.record()
    gated.gateway.on_request = lambda body: body if "7.3." * 300 in json.dumps(body) else mask(body)
    gated.run().stdout.fnmatch_lines(
        ["2 values newly leak*", "*run=digits_and_dots*", "*run-digits_and_dots@request*"]
    )


def test_a_port_in_use_and_a_missing_url_are_told(gated):
    with socket.create_server(("127.0.0.1", gated.gateway.upstream_port)):
        gated.run().stdout.fnmatch_lines(["*cannot listen on 127.0.0.1:*upstream_port*"])
    gated.project.run(detector="gateway:localhost:4000").stderr.fnmatch_lines(["*is written with its URL*"])


def test_a_module_called_gateway_is_still_the_users_own(project):
    (project.path / "gateway.py").write_text("def detect(text): return []")
    project.record("--piiguard-accept", detector="gateway:detect")


def test_where_each_document_goes_never_changes():
    """Baselines depend on it."""
    layouts = [CHATS.layout(Document(f"d{number}", "en", "a")) for number in range(400)]
    assert Counter((one["side"], one["streamed"]) for one in layouts) == {
        ("reply", "no"): 103,
        ("reply", "yes"): 86,
        ("request", "no"): 113,
        ("request", "yes"): 98,
    }
