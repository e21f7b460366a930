"""A scripted HTTP server on loopback, and short ways to call an adapter."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

from pytest_piiguard.detectors.base import Spec
from pytest_piiguard.entities import Labels
from pytest_piiguard.gate.asking import load_detector
from pytest_piiguard.gate.detection import run_detector
from pytest_piiguard.model import Document

HANG_UP = object()


@dataclass
class Response:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Server(ThreadingHTTPServer):
    """`answer` takes a request's JSON, and gives JSON, a `Response` or `HANG_UP`."""

    request_queue_size = 64

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.requests, self.answer, self.closing = [], lambda body: [], threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def script(self, *answers):
        """One answer after another. The last one repeats."""
        left = list(answers)
        self.answer = lambda body: left.pop(0) if len(left) > 1 else left[0]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
        if (answer := self.server.answer(body)) is HANG_UP:
            return
        response = answer if isinstance(answer, Response) else Response(answer)
        data = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        with suppress(ConnectionError):  # the client may have given up
            self.send_response(response.status)
            for name, value in {"Content-Length": len(data), **response.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *arguments):
        pass


def completion(content, finish_reason="stop", **message):
    content = json.dumps(content) if isinstance(content, list | dict) else content
    return {"choices": [{"finish_reason": finish_reason, "message": {"content": content, **message}}]}


def load(kind, argument="", **options):
    return load_detector(Spec(kind, str(argument), options, device="cpu"))


def run(detector, *texts, language="en"):
    return run_detector(
        detector, [Document(f"d{n}", language, text) for n, text in enumerate(texts)], Labels()
    )


def found(detector, text, language="en"):
    return [text[one.start : one.end] for one in run(detector, text, language=language).predictions[0]]


def written(project, result):
    """All that a run printed or stored."""
    given = ("tickets.jsonl", "mine.py", "pyproject.toml")
    files = [path for path in project.path.rglob("*") if path.is_file() and path.name not in given]
    return "".join(
        [result.stdout.str(), result.stderr.str(), *(path.read_text(errors="replace") for path in files)]
    )
