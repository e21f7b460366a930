"""A small gateway on loopback that masks e-mail addresses, with a hook for each way to go wrong."""

import json
import re
import socket
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pytest_piiguard.detectors.gateway.routes import GatewayCarrier
from pytest_piiguard.model import Document
from tests.support.project import document

EMAIL = re.compile(r"(?<![\w.])[\w.]{1,64}@example\.(?:com|net|org)")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def ids_on_every_route(count):
    """So many ids, taken in turn from each side and place, streamed and not."""
    carrier, by_route = GatewayCarrier(["request", "reply"]), {}
    for number in range(1000):
        layout = carrier.layout(Document(f"m{number}", "en", "a"))
        by_route.setdefault((layout["side"], layout["streamed"], layout["place"]), []).append(f"m{number}")
    return [id for turn in zip(*by_route.values(), strict=False) for id in turn][:count]


def letters(count):
    rows = []
    for number, id in enumerate(ids_on_every_route(count)):
        address = f"bram.oakley{number}@example.com"
        text = f"Please send the receipt to {address}, thank you."
        rows.append(document(id, text, (address, "EMAIL"), language="en"))
    return rows


def mask(value):
    if isinstance(value, dict):
        return {key: mask(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [mask(inner) for inner in value]
    return EMAIL.sub("[EMAIL]", value) if isinstance(value, str) else value


def joined(events):
    """The events of a stream, with all of its text in the first."""
    first, *middle, last = events
    delta = first["choices"][0]["delta"]
    for event in middle:
        more = event["choices"][0]["delta"]
        if "tool_calls" in more:
            delta["tool_calls"][0]["function"]["arguments"] += more["tool_calls"][0]["function"]["arguments"]
        else:
            delta["content"] += more["content"]
    return [first, last]


class Refuse(Exception):
    """With a status and a body."""


class Gateway(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.upstream_port = f"http://127.0.0.1:{self.server_port}/v1", free_port()
        self.on_request, self.on_reply = mask, mask
        self.on_stream = lambda events: mask(joined(events))
        self.requests = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def forward(self, body):
        connection = HTTPConnection("127.0.0.1", self.upstream_port, timeout=30)
        try:
            connection.request("POST", "/v1/chat/completions", json.dumps(body))
            return connection.getresponse().read().decode()
        finally:
            connection.close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        gateway, status = self.server, 200
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        gateway.requests.append(json.dumps(body))
        try:
            reply = gateway.forward(gateway.on_request(body))
            if body["stream"]:
                events = [json.loads(one) for one in re.findall(r"data: (\{.*)", reply)]
                reply = "".join(f"data: {json.dumps(one)}\n\n" for one in gateway.on_stream(events))
            else:
                reply = json.dumps(gateway.on_reply(json.loads(reply)))
        except Refuse as refusal:
            status, reply = refusal.args[0], json.dumps(refusal.args[1])
        self.send_response(status)
        self.end_headers()
        self.wfile.write(reply.encode())

    def log_message(self, *arguments):
        pass
