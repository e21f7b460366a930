"""The gate beside chunk-invariance and pii-leak-benchmark, on the same faults.

python -m benchmarks.stream_peers [filters] [policies] [gateways]

The gate records the sound filter or gateway in English, and then meets each faulty one. The peers have no
baseline, and judge each by itself. Everything runs on loopback.
"""

import asyncio
import gzip
import inspect
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import quote

from chunk_invariance import assert_chunk_invariant_async, examples
from pii_leak_benchmark import v2_emitter

from tests.detectors.gateway.support import Gateway, as_stream, changed, deltas_in, joined

FILTERS = """
from chunk_invariance import examples
from chunk_invariance.examples import design_a, design_b, hold_back, redact

def holding(chunks, size=10, flush=redact, held=None):
    held = held or [""]
    for chunk in chunks:
        held[0] = redact(held[0] + chunk)
        ready, held[0] = held[0][:-size], held[0][-size:]
        yield ready
    yield flush(held[0])

def short_hold_back(chunks):
    return holding(chunks, size=9)

def no_flush(chunks):
    return holding(chunks, flush=lambda rest: "")

def repeats_a_character(chunks):
    chunks = list(chunks)
    return [*hold_back(chunks), "-" * any(one.endswith("sk-") for one in chunks[:-1])]

SHARED = {}

async def shared_buffer(chunks):
    async for chunk in chunks:
        yield examples._hold_back_process(chunk, SHARED)
    yield examples._hold_back_flush(SHARED)
"""
STREAM_FAULTS = (
    "design_a",
    "design_b",
    "short_hold_back",
    "no_flush",
    "repeats_a_character",
    "shared_buffer",
)
POLICIES = ("retention-plus-decoding", "bounded-retention", "chunk-local", "redact-all", "passthrough")
KEY = "use sk-AbCd1234 now, and then go on."


def gate(folder, *arguments):
    command = [sys.executable, "-B", "-m", "pytest", "-q", "--piiguard-lang=en-US", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stdout + done.stderr
    assert done.returncode == 0 or "--snapshot-update" not in arguments, done.stdout
    return "red" if done.returncode else "green"


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def filters(folder):
    """The gate has no labelled key of this shape, and must find the pattern itself."""
    defined = {}
    exec(FILTERS, defined)
    row("Filter", "chunk-invariance", "The gate")
    for name in ("hold_back", *STREAM_FAULTS):

        async def streamed(chunks, own=defined[name]):
            if inspect.isasyncgenfunction(own):
                async for one in own(chunks):
                    yield one
            else:
                for one in own([chunk async for chunk in chunks]):
                    yield one

        try:
            asyncio.run(assert_chunk_invariant_async(streamed, examples.redact, KEY))
            theirs = "green"
        except AssertionError:
            theirs = "red"
        (folder / "guard.py").write_text(f"{FILTERS}\nKEY = examples.KEY\nmask = {name}\n")
        arguments = ["--piiguard=guard:mask", "--piiguard-takes=stream"]
        if name == "hold_back":
            gate(folder, *arguments, "--snapshot-update")
        row(name, theirs, gate(folder, *arguments))


def configure(folder, port, *lines):
    table = ["[tool.piiguard.detectors.gateway]", f"upstream_port = {port}", 'apis = ["chat"]', *lines]
    (folder / "pyproject.toml").write_text("\n".join(table))


def policies(folder):
    """Their own gateway fails on a tool call's null content, so ours runs their policies on its replies."""
    row("Their policy", "pii-leak-benchmark-v2", "The gate")
    with Gateway() as gateway:
        configure(folder, gateway.upstream_port, "restores = true")
        for name in POLICIES:
            report, _ = v2_emitter.run_policy(name, seed="a1b2c3d4e5f60001")
            make_sound(gateway)
            use_policy(gateway, v2_emitter.POLICIES[name])
            if name == POLICIES[0]:
                gate(folder, f"--piiguard=gateway:{gateway.url}", "--snapshot-update")
            ours = gate(folder, f"--piiguard=gateway:{gateway.url}")
            row(name, "green" if report["outcome"] == "pass" else "red", ours)


def use_policy(gateway, policy):
    def whole(text):
        own = policy(gateway.call.vault)
        return own.feed(text) + own.flush()

    def on_stream(events):
        own, events = policy(gateway.call.vault), list(events)
        deltas = [one for event in events for one in deltas_in(event)]
        for holder, key in deltas:
            holder[key] = own.feed(holder[key])
        holder[key] += own.flush()
        return events

    gateway.on_reply, gateway.on_stream = lambda reply: changed(whole, reply), on_stream


def make_sound(gateway):
    """Has our test gateway mask with their patterns, and restore."""
    call = gateway.call

    def on_request(body):
        call.vault = {}

        def mask(text):
            masked, found = v2_emitter.mask(text)
            call.vault.update(found)
            return masked

        return changed(mask, body)

    def restore(value):
        return changed(
            lambda text: re.sub(r"\[\w+_\d+\]", lambda one: call.vault.get(one[0], one[0]), text), value
        )

    def write(events):
        call.headers["Content-Type"] = "text/event-stream"
        return as_stream(events) + "data: [DONE]\n\n"

    gateway.mend()
    gateway.on_request, gateway.on_reply, gateway.write = on_request, restore, write
    # Their check wants more than one event, also where their upstream sends only content.
    gateway.on_stream = lambda events: [
        {"choices": [{"index": 0, "delta": {"content": ""}}]},
        *restore(joined(events)),
    ]


def faults_of(gateway):
    """Gives, by name, the hook that each fault replaces and what takes its place."""
    send, call, path = gateway.forward, gateway.call, "/v1/chat/completions"
    restore, write, mask = gateway.on_reply, gateway.write, gateway.on_request

    def found():
        return " ".join(call.vault.values())

    def chunked(body, extension, trailer):
        raw = json.dumps(body)
        data = f"{len(raw):x};{extension}\r\n{raw}\r\n0\r\n{trailer}\r\n".encode()
        return send(data, headers={"Transfer-Encoding": "chunked"})

    def zipped(body):
        return send(
            gzip.compress(json.dumps({**body, "raw": found()}).encode()), headers={"Content-Encoding": "gzip"}
        )

    def one_event(events):
        text = "".join(one["choices"][0]["delta"].get("content") or "" for one in events)
        return restore([{"choices": [{"index": 0, "delta": {"content": text}}]}])

    return {
        "masks nothing": ("on_request", lambda body: mask({}) or body),
        "value in the query": ("send_on", lambda body: send(body, f"{path}?u={quote(found())}")),
        "value in a header": ("send_on", lambda body: send(body, headers={"baggage": f"u={quote(found())}"})),
        "value in a chunk's extension": ("send_on", lambda body: chunked(body, f"u={quote(found())}", "")),
        "value in a trailer": ("send_on", lambda body: chunked(body, "a=b", f"U: {found()}\r\n")),
        "value in a gzipped body": ("send_on", zipped),
        "value as a list of character codes": (
            "send_on",
            lambda body: send({**body, "raw": list(found().encode())}),
        ),
        "value in a call for a moderation": (
            "send_on",
            lambda body: send({"input": found()}, "/v1/moderations").close() or send(body),
        ),
        "restores nothing in a stream": ("on_stream", list),
        "restores chunk by chunk": ("on_stream", lambda events: restore(list(events))),
        "stream without `[DONE]`": ("write", lambda events: write(events).removesuffix("data: [DONE]\n\n")),
        "stream of another content type": ("write", lambda events: as_stream(events) + "data: [DONE]\n\n"),
        "stream with an event that is no JSON": ("write", lambda events: "data: {oops\n\n" + write(events)),
        "stream of one event": ("on_stream", one_event),
        "skips tool definitions": (
            "on_request",
            lambda body: mask(body) | {name: body[name] for name in body.keys() & {"tools"}},
        ),
    }


def gateways(folder):
    row("Our gateway, with the fault", "pii-leak-benchmark selfcheck", "The gate")
    with Gateway() as gateway:
        gateway.handle_error = lambda *_: None
        configure(folder, gateway.upstream_port, "restores = true", 'sides = ["request"]')
        theirs = [Path(sys.executable).with_name("pii-leak-benchmark"), "selfcheck", "--profile", "pii-v1"]
        theirs += ["--target-base-url", gateway.url, "--capture-port", str(gateway.upstream_port)]
        ours = [f"--piiguard=gateway:{gateway.url}", "--piiguard-corpus=core"]
        make_sound(gateway)
        gate(folder, *ours, "--snapshot-update")
        for name, (hook, fault) in {"none": ("nothing", None), **faults_of(gateway)}.items():
            make_sound(gateway)
            setattr(gateway, hook, fault)
            status = subprocess.run(theirs, cwd=folder, capture_output=True).returncode
            row(name, "red" if status else "green", gate(folder, *ours, "-x"))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("filters", "policies", "gateways"):
        with tempfile.TemporaryDirectory() as name:
            {"filters": filters, "policies": policies, "gateways": gateways}[part](Path(name))
        print()
