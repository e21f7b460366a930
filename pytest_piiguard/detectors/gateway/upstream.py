"""The provider that the gateway forwards to: a server on loopback that keeps what it is sent."""

import fcntl
import json
import os
import socket
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, NamedTuple

from ...errors import DetectorError
from .wire import Script, streamed_reply, whole_reply

HOST = "127.0.0.1"


class Arrival(NamedTuple):
    """A request that reached the provider."""

    body: Mapping[str, Any]
    headers: Mapping[str, str]


class Upstream(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True

    def __init__(self, port: int) -> None:
        super().__init__((HOST, port), _Handler)
        self.script = Script([])
        self.arrivals: list[Arrival] = []

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A gateway that blocks a stream hangs up on it, which is nothing to report."""


@contextmanager
def listening(port: int) -> Iterator[Upstream]:
    """Holds the port for one call. xdist's workers take turns, as the gateway knows only one port."""
    lock = os.path.join(tempfile.gettempdir(), f"piiguard-upstream-{os.getuid()}-{port}.lock")
    with open(lock, "a") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        try:
            upstream = Upstream(port)
        except OSError as error:
            problem = f"the upstream cannot listen on {HOST}:{port} ({error.strerror})"
            raise DetectorError(f"{problem}; the option upstream_port sets another port") from None
        over = threading.Event()

        def serve() -> None:
            while not over.is_set():
                upstream.handle_request()

        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        try:
            yield upstream
        finally:
            over.set()
            with suppress(OSError):  # wakes the thread, which `shutdown` would leave to a poll
                socket.create_connection((HOST, port), timeout=1).close()
            thread.join()
            upstream.server_close()


class _Handler(BaseHTTPRequestHandler):
    """Speaks HTTP/1.0, so that the gateway keeps no connection to a server that is about to close."""

    server: Upstream
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        raw = self._body()
        try:
            body = dict(json.loads(raw))
        except (ValueError, TypeError):
            body = {"unreadable": raw.decode(errors="replace")}
        self.server.arrivals.append(Arrival(body, dict(self.headers)))
        self.send_response(200)
        if body.get("stream"):
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.writelines(streamed_reply(self.server.script))
        else:
            reply = whole_reply(self.server.script)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

    def _body(self) -> bytes:
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        parts = []
        while size := int(self.rfile.readline().partition(b";")[0], 16):
            parts.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(parts)

    def log_message(self, format: str, *args: Any) -> None:
        pass
