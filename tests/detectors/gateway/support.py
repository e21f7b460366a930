"""A small gateway on loopback that masks e-mail addresses in any API, with a hook for each way to go wrong."""

import json
import re
import socket
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pytest_piiguard.carriers.api_files import built_in
from pytest_piiguard.detectors.gateway.link import Served
from pytest_piiguard.detectors.gateway.routes import GatewayCarrier
from pytest_piiguard.model import Document
from tests.support.project import document

EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
CHATS = GatewayCarrier(["request", "reply"], [Served(built_in("chat"), streams=True)])
ALL_PATHS = ("/chat/completions", "/responses", "/messages", "enerateContent", "/embeddings")
_DELTAS = {"content", "arguments", "text", "partial_json", "thinking", "delta", "refusal", "transcript"}
_DELTAS |= {"reasoning", "reasoning_content", "extra_note", "stdout", "stderr", "stringValue"}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def ids_on_every_route(count):
    """So many ids, taken in turn from each side and place of a chat, streamed and not."""
    by_route = {}
    for number in range(1000):
        layout = CHATS.layout(Document(f"m{number}", "en", "a"))
        by_route.setdefault((layout["side"], layout["streamed"], layout["place"]), []).append(f"m{number}")
    return [id for turn in zip(*by_route.values(), strict=False) for id in turn][:count]


def letters(count):
    rows = []
    for number, id in enumerate(ids_on_every_route(count)):
        address = f"bram.oakley{number}@example.com"
        text = f"Please send the receipt to {address}, thank you."
        rows.append(document(id, text, (address, "EMAIL"), language="en"))
    return rows


def changed(change, value):
    """A copy of some JSON, with each string changed."""
    if isinstance(value, dict):
        return {key: changed(change, inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [changed(change, inner) for inner in value]
    return change(value) if isinstance(value, str) else value


def mask(value):
    return changed(lambda text: EMAIL.sub("[EMAIL]", text), value)


def deltas_in(value):
    """Yields each dict and key of an event that holds a piece of streamed text."""
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(inner, dict | list):
            yield from deltas_in(inner)
        elif key in _DELTAS and isinstance(inner, str):
            yield value, key


def joined(events):
    """The events of a stream, in which those that differ only by their piece of text have become one."""
    merged, last_shape = [], None
    for event in json.loads(json.dumps(list(events))):
        pieces = [(holder, key, holder[key]) for holder, key in deltas_in(event)]
        for holder, key, _ in pieces:
            holder[key] = ""
        if (shape := json.dumps({**event, "sequence_number": 0})) != last_shape or not pieces:
            merged.append(event)
        last_shape = shape
        for (holder, key), (_, _, piece) in zip(deltas_in(merged[-1]), pieces, strict=True):
            holder[key] += piece
    return merged


def as_stream(events):
    return "".join(f"data: {json.dumps(one)}\n\n" for one in events)


class Refuse(Exception):
    """With a status and a body."""


class Gateway(ThreadingHTTPServer):
    """`call` has what belongs to the request at hand: its `path`, and the `headers` and `status` of its reply."""

    def __init__(self, paths=ALL_PATHS[:1]):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.upstream_port = f"http://127.0.0.1:{self.server_port}/v1", free_port()
        self.paths, self.call, self.requests = paths, threading.local(), []
        self.mend()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def mend(self):
        self.on_request, self.on_reply, self.write, self.afterwards = mask, mask, as_stream, lambda body: None
        self.on_stream = lambda events: mask(joined(events))
        self.send_on = self.forward

    def forward(self, body, path=None, headers=()):
        """Gives the upstream's response, before its body has been read."""
        connection = HTTPConnection("127.0.0.1", self.upstream_port, timeout=30)
        raw = json.dumps(body) if isinstance(body, dict) else body
        connection.request("POST", path or self.call.path, raw, dict(headers))
        return connection.getresponse()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        gateway, call = self.server, self.server.call
        call.path, call.headers, call.status = self.path, {}, 200
        call.body = body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        gateway.requests.append(json.dumps(body))
        try:
            if not self.path.partition("?")[0].endswith(gateway.paths):
                raise Refuse(404, {"error": "no such path"})
            with gateway.send_on(gateway.on_request(body)) as response:
                if "event-stream" in response.headers["Content-Type"]:
                    events = (json.loads(line[6:]) for line in response if line.startswith(b"data: {"))
                    reply = gateway.write(gateway.on_stream(events))
                else:
                    reply = json.dumps(gateway.on_reply(json.load(response)))
        except Refuse as refusal:
            call.status, reply = refusal.args[0], json.dumps(refusal.args[1])
        reply = reply.encode() if isinstance(reply, str) else reply
        self.send_response(call.status)
        for name, value in {**call.headers, "Content-Length": len(reply)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply)
        gateway.afterwards(body)

    def log_message(self, *arguments):
        pass


class Gated:
    """A project whose detector is a gateway."""

    def __init__(self, project, gateway):
        self.project, self.gateway = project, gateway
        project.corpus(letters(60))
        self.config()

    def config(self, more="", settings="", **options):
        table = f"[tool.piiguard.detectors.gateway]\nupstream_port = {self.gateway.upstream_port}\n{more}"
        self.project.config(f'entities = ["EMAIL"]\n{settings}\n{table}', **options)

    def run(self, *arguments, **options):
        return self.project.run(*arguments, detector=f"gateway:{self.gateway.url}", **options)

    def record(self, *arguments):
        return self.project.record(*arguments, detector=f"gateway:{self.gateway.url}")

    def report(self, *arguments):
        return self.project.report(*arguments, detector=f"gateway:{self.gateway.url}")

    def masked(self):
        report = self.report("-k", "not routes")
        return report["cells"][0]["masked"], report["false_alarms"][0]["overmasked_chars"]

    def routes(self):
        return self.report("-k", "routes")["routes"][0]

    def texts_sent(self):
        return [one for one in self.gateway.requests if "receipt" in one]
