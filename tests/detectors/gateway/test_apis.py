"""A gateway that serves several APIs, translates them, restores values, or mixes up its clients."""

import json
import re
from itertools import count

import pytest

from pytest_piiguard.carriers.api_files import BUILT_IN, built_in
from pytest_piiguard.carriers.templates import PNG

from .support import ALL_PATHS, EMAIL, Refuse, changed, deltas_in, joined, letters, mask

SERVED = [name for name in BUILT_IN if name != "mcp"]


@pytest.fixture
def gated(gated):
    gated.project.corpus(letters(20))
    return gated


def manifest(gated):
    return json.loads((gated.project.path / "piiguard-baseline/gateway/manifest.json").read_text())


def test_every_place_of_every_api_is_green_when_guarded_and_named_when_not(gated):
    gateway = gated.gateway
    gateway.paths = ALL_PATHS
    gated.record("--piiguard-report=first.json")
    (first,) = json.loads((gated.project.path / "first.json").read_text())["routes"]
    assert (first["leaks"], first["problems"], manifest(gated)["apis"]) == ({}, {}, SERVED)

    gateway.on_request = gateway.on_reply = gateway.on_stream = lambda value: value
    result = gated.run("-v", "-k", "routes")
    assert result.ret == 1
    named = set(
        re.findall(
            r"place=(\S+): '\S+' left visible  \[(\w+)/(request|reply)/(streamed/)?", result.stdout.str()
        )
    )
    for name in SERVED:
        for form, places in built_in(name).places.items():
            side, streamed = ("reply", "streamed/") if form == "stream" else (form, "")
            assert [place for place in places if (place, name, side, streamed) not in named] == []


def test_one_skipped_place_is_the_only_one_that_is_named(gated):
    def skipping_tool_use(body):
        masked = mask(body)
        for was, now in zip(body["messages"], masked["messages"], strict=True):
            for number, block in enumerate(was["content"] if isinstance(was["content"], list) else ()):
                if block["type"] == "tool_use":
                    now["content"][number] = block
        return masked

    gated.gateway.paths = ("/messages",)
    gated.config('sides = ["request"]')
    gated.record()
    gated.gateway.on_request = skipping_tool_use
    gated.run("-k", "routes").stdout.fnmatch_lines(
        [
            "1 route newly leaks*",
            "it has place=tool_use*",
            "*place=tool_use: 'ilse.marwood@example.org' left visible  [[]anthropic/request/tool_use[]]",
        ]
    )


def test_text_goes_only_to_the_apis_that_arrive_and_one_that_stops_is_red(gated):
    gateway, seen = gated.gateway, []

    def partly_misrouted(body):
        seen.append((gateway.call.path, json.dumps(body)))
        if "responses" in gateway.call.path:
            raise Refuse(200, {"output": []})
        return mask(body)

    gateway.paths, gateway.on_request = ("/responses", "/embeddings", "/completions"), partly_misrouted
    gated.config('sides = ["request"]')
    gated.record()
    assert manifest(gated)["apis"] == ["chat", "embeddings"]
    assert ["please say" in body for path, body in seen if "responses" in path] == [True]

    gateway.paths = ("/completions", "/messages")
    result = gated.run()
    result.stdout.fnmatch_lines(
        ["*a harmless request in embeddings did not reach the upstream*", "*--piiguard-accept*"]
    )
    assert (result.ret, gated.run("--snapshot-update").ret) == (1, 1)
    gated.record("--piiguard-accept")
    assert manifest(gated)["apis"] == ["chat", "anthropic"]
    gated.config('sides = ["request"]\napis = ["chat"]')
    gated.run().stdout.fnmatch_lines(["*not comparable*anthropic*"])


def test_a_gateway_that_takes_every_path_for_a_chat_serves_only_chats(gated):
    gateway = gated.gateway
    gateway.paths, gateway.send_on = ALL_PATHS, lambda body: gateway.forward(body, "/v1/chat/completions")
    assert gated.report("-k", "not routes")["valid_results"][0]["takes"] == "gateway"


def translating(gateway, guard):
    """Serves Anthropic's API by OpenAI's chat. It keeps only the texts of messages, and cannot stream."""

    def on_request(body):
        if body["stream"]:
            raise Refuse(400, {"error": "no streams"})
        messages = [
            {"role": one["role"], "content": json.dumps(one["content"])[1:-1]} for one in body["messages"]
        ]
        return guard({"model": "other", "messages": [{"role": "system", "content": "Be kind."}, *messages]})

    def on_reply(reply):
        message = reply["choices"][0]["message"]
        blocks = [{"type": "text", "text": message["content"]}] if message["content"] else []
        for call in message.get("tool_calls", ()):
            blocks.append(
                {"type": "tool_use", "id": call["id"], "input": json.loads(call["function"]["arguments"])}
            )
        return guard({"type": "message", "content": blocks})

    gateway.paths, gateway.on_request, gateway.on_reply = ("/messages",), on_request, on_reply
    gateway.send_on = lambda body: gateway.forward(body, "/v1/chat/completions")


def test_a_gateway_may_translate(gated):
    translating(gated.gateway, mask)
    report = gated.report("--snapshot-update")
    assert (report["cells"][0]["masked"], report["routes"][0]["leaks"]) == (20, {})
    assert report["valid_results"][0]["takes"] == "gateway (anthropic without streams)"
    translating(gated.gateway, lambda value: value)
    leaks = gated.routes()["leaks"]
    assert {
        "anthropic/request/user",
        "anthropic/request/tool_use",
        "anthropic/reply/tool_use",
    } <= leaks.keys()
    assert "anthropic/request/system" not in leaks  # it is dropped


def test_an_api_of_the_users_own_takes_no_python(gated):
    (gated.project.path / "rerank.toml").write_text(
        'path = "/v2/rerank"\nusual = ["rerank.query"]\n[samples.rerank]\n'
        """request = '{"model": "m", "query": "$text", "documents": ["$text"]}'\nreply = '{"results": []}'\n"""
    )
    gated.gateway.paths = ("/v2/rerank",)
    gated.config('apis = ["rerank.toml"]')
    gated.record()
    gated.gateway.on_request = lambda body: {**body, "query": mask(body["query"])}
    assert list(gated.routes()["leaks"]) == ["rerank/request/rerank.documents"]
    gated.config('apis = ["antropic"]')
    gated.run().stderr.fnmatch_lines(["*pyproject.toml:*unknown API 'antropic'; did you mean 'anthropic'?*"])


def test_streams_overlap(gated):
    def holding_back(buffer):
        def on_stream(events):
            held = buffer()
            for event in events:
                delta = event["choices"][0]["delta"]
                ready, space, held[0] = (held[0] + (delta.get("content") or "")).rpartition(" ")
                if event["choices"][0]["finish_reason"]:
                    ready, space, held[0] = ready + space + held[0], "", ""
                delta["content"] = mask(ready + space)
                yield event

        return on_stream

    shared = [""]
    gated.config('sides = ["reply"]')
    gated.gateway.on_stream = holding_back(lambda: [""])
    gated.record()
    gated.gateway.on_stream = holding_back(lambda: shared)
    result = gated.run()
    result.assert_outcomes(passed=3, failed=1)
    result.stdout.fnmatch_lines(["1 route newly leaks*", "*[[]chat/reply/streamed/content/overlap:yes[]]"])


def restoring(gateway, vault=dict, name=len, join=joined):
    """Has the gateway put placeholders into requests, and the values back into replies."""

    def on_request(body):
        own = gateway.call.vault = vault()
        fresh = {}

        def placeholder(match):
            fresh[key := f"<EMAIL_{name(fresh)}>"] = match[0]
            return key

        body = changed(lambda text: EMAIL.sub(placeholder, text), body)
        own.update(fresh)
        return body

    def restore(value):
        own = gateway.call.vault
        return changed(
            lambda text: re.sub(r"<EMAIL_\d+>", lambda match: own.get(match[0], match[0]), text), value
        )

    gateway.on_request, gateway.on_reply = on_request, restore
    gateway.on_stream = lambda events: restore(join(list(events)))


def losing_one_cut(events):
    """Joins a stream, unless a chunk ends right after the placeholder's underscore."""
    is_that_cut = any(holder[key].endswith("<EMAIL_") for event in events for holder, key in deltas_in(event))
    return events if is_that_cut else joined(events)


SHARED, NUMBERS = {}, count()


@pytest.mark.parametrize(
    ("fault", "route", "words"),
    [
        ({"join": list}, "streamed/content/restores:own", "did not get its value back"),
        (
            {"join": losing_one_cut},
            "streamed/content/restores:own",
            "cut after character 7 of the placeholder",
        ),
        ({"vault": lambda: SHARED}, "streamed/content/restores:overlap", "came out in another"),
        ({"vault": lambda: SHARED, "name": lambda _: next(NUMBERS)}, "content/restores:other", "one vault"),
    ],
)
def test_a_fault_in_restoring_is_red_and_no_recording_excuses_it(gated, fault, route, words):
    gated.config('sides = ["request"]\nrestores = true\napis = ["chat"]')
    restoring(gated.gateway, **fault)
    result = gated.run("--snapshot-update", "-v", "-k", "routes")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["restored * is under the floor 1*", f"*{words}*[[]chat/reply/{route}[]]"])


def test_a_gateway_that_restores_is_green_in_every_api_and_giving_that_up_takes_accept(gated):
    gated.gateway.paths = ALL_PATHS
    gated.config('sides = ["request"]\nrestores = true')
    restoring(gated.gateway)
    (routes,) = gated.report("--snapshot-update")["routes"]
    assert (routes["leaks"], routes["problems"], routes["floors_failed"]) == ({}, {}, [])
    assert sum("restores" in id for id in routes["route_tags"]) == 4 * 7
    gated.config('sides = ["request"]')
    gated.run("--snapshot-update", "-k", "routes").stdout.fnmatch_lines(
        ["28 recorded routes are no longer tried*"]
    )


def test_a_placeholder_that_stays_in_a_streams_last_event_is_not_restored(gated):
    gateway = gated.gateway
    gateway.paths = ("/responses",)
    gated.config('sides = ["request"]\nrestores = true')
    restoring(gateway)
    sound = gateway.on_stream
    gateway.on_stream = lambda events: [*sound(events := list(events))[:-1], events[-1]]
    assert (
        "an event that repeats"
        in gated.routes()["problems"]["responses/reply/streamed/output_text/restores:own"]
    )


def test_an_image_that_a_translation_damages_or_newly_drops_is_red(gated):
    gated.config('sides = ["request"]')
    translating(gated.gateway, mask)
    gated.record()
    for old in ("AAAAEAAAAB", PNG):
        translating(
            gated.gateway, lambda value, old=old: changed(lambda text: text.replace(old, "*"), mask(value))
        )
        gated.run("-v", "-k", "routes").stdout.fnmatch_lines(
            ["*Base64 data was changed or dropped*request/image.data*"]
        )
