"""Plays the provider behind a gateway: a server on loopback that keeps all that it is sent."""

import json
import os
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from http.server import BaseHTTPRequestHandler
from io import BytesIO
from socketserver import ThreadingTCPServer
from time import monotonic
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from filelock import FileLock
from urllib3 import HTTPResponse
from urllib3.exceptions import HTTPError

from ...carriers.api import decoded_strings, find_text
from ...carriers.api_files import CHAT, Api
from ...errors import DetectorError
from .wire import Script, lists_of_numbers, streamed_reply, strings_in_headers, whole_reply

HOST = "127.0.0.1"

_LONGEST_WAIT = 86_400
_PAUSE = 0.02
_LONGEST_HELD = 600
_NOTHING_FOUND = {
    "id": "modr-1",
    "model": "piiguard",
    "results": [{"flagged": False, "categories": {}, "category_scores": {}}],
    "data": [],
}
"""This answers a request in no known API, such as a gateway's call for a moderation or a list of models."""


class Arrival(NamedTuple):
    """Holds a request that reached the upstream."""

    api: Api | None
    """This is None for any request but one for a model's answer."""
    body: Any
    """This is its JSON, or else its text."""
    around: Sequence[str]
    """These are the strings outside its body: the method, the path, the query, headers and trailers."""

    def strings(self) -> list[str]:
        """Gives all of its strings."""
        return [*self.around, *decoded_strings(self.body)]


class HeldStream(NamedTuple):
    """Holds a streamed reply whose events the client's thread is to write, in turn with those of others."""

    events: Iterator[bytes]
    file: Any
    is_over: threading.Event


class Upstream(ThreadingTCPServer):
    """Keeps each request in `arrivals`, and replies with its `script` in the API that the request is in."""

    daemon_threads, timeout = True, _PAUSE
    allow_reuse_address = os.name != "nt"  # on Windows, that would take a port that is in use

    def __init__(self, port: int, apis: Sequence[Api]) -> None:
        super().__init__((HOST, port), _Handler)
        self.apis, self.script = apis, Script(apis[0])
        self.arrivals: list[Arrival] = []
        self.problem = ""
        """This says why a request could not be read, so that nobody takes it for a clean one."""
        self.held: list[HeldStream] | None = None
        """If this is a list, streams wait in it."""

    def api_at(self, path: str, body: Any) -> tuple[Api | None, bool]:
        """Tells by the end of a path which API a request is in, and whether it asks for a stream."""
        fields = body if isinstance(body, dict) else {}
        for api in self.apis:
            streaming = api.file.streaming
            if streaming and streaming.path and path.endswith(_ending(streaming.path)):
                return api, True
            if path.endswith(_ending(api.file.path)):
                return api, bool(streaming and fields.get(streaming.field))
        if {"messages", "stream"} <= fields.keys():  # a chat, at a path of the gateway's own choice
            return next(api for api in self.apis if api.name == CHAT), bool(fields["stream"])
        return None, False

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Ignores the error. A gateway that blocks a stream hangs up on it, which is nothing to report."""


def _ending(path: str) -> str:
    """Returns the end of an API's path, which is the same at every provider."""
    path = urlsplit(path).path
    return path.rpartition("{model}")[2] if "{model}" in path else "/" + path.removeprefix("/v1").lstrip("/")


class _Handler(BaseHTTPRequestHandler):
    """Keeps a request, and replies with the upstream's script.

    It speaks HTTP/1.0, so that the gateway keeps no connection to a server that is about to close.
    """

    server: Upstream
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        upstream, url = self.server, urlsplit(self.path)
        around = [self.command, url.path, url.query, url.fragment, *strings_in_headers(self.headers.items())]
        raw = self._unpacked(self._body(around))
        around += lists_of_numbers(raw)
        try:
            body = json.loads(raw)
        except ValueError:
            body = raw.decode(errors="replace")
        api, is_streamed = upstream.api_at(url.path.rstrip("/"), body)
        script = upstream.script
        upstream.arrivals.append(Arrival(api, body, around))
        if api and script.echoes:
            arrived = find_text(script.text, decoded_strings(body), api.strings)
            script = script._replace(text="".join(arrived.texts))
        self.send_response(200)
        if api and is_streamed:
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self._stream(streamed_reply(api, script))
        else:
            reply = whole_reply(api, script) if api else json.dumps(_NOTHING_FOUND).encode()
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

    do_GET = do_HEAD = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_POST

    def _stream(self, events: Iterator[bytes]) -> None:
        if (held := self.server.held) is None:
            self.wfile.write(b"".join(events))
        else:
            held.append(stream := HeldStream(events, self.wfile, threading.Event()))
            stream.is_over.wait(_LONGEST_HELD)

    def _body(self, around: list[str]) -> bytes:
        """Reads the body. If it is chunked, the extensions of its chunks and its trailers join `around`."""
        if "chunked" not in self.headers.get("Transfer-Encoding", "").lower():
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        parts, size = [], -1
        while size:
            digits, _, extension = self.rfile.readline().partition(b";")
            around.append(extension.decode(errors="replace").strip())
            if size := int(digits, 16):
                parts.append(self.rfile.read(size))
                self.rfile.readline()
        while trailer := self.rfile.readline().strip():
            around.append(trailer.decode(errors="replace"))
        return b"".join(parts)

    def _unpacked(self, raw: bytes) -> bytes:
        """Decompresses a body."""
        if (encoding := self.headers.get("Content-Encoding", "identity").lower()) != "identity":
            try:
                if not {one.strip() for one in encoding.split(",")} <= set(HTTPResponse.CONTENT_DECODERS):
                    raise HTTPError
                raw = HTTPResponse(BytesIO(raw), {"Content-Encoding": encoding}).data
            except HTTPError:
                self.server.problem = (
                    "a request reached the upstream in a Content-Encoding that cannot be read; "
                    "gzip and deflate can, and br and zstd with urllib3[brotli,zstd]"
                )
        return raw

    def log_message(self, format: str, *args: Any) -> None:
        """Logs nothing, where the base class would print each request."""


class Port:
    """Runs the upstream on the one port that the gateway knows.

    xdist's workers take turns at it by a lock file. Opening it takes as long as a call, so it stays open
    while calls follow each other closely, and its own thread closes it at the first pause.
    """

    def __init__(self, number: int) -> None:
        user = sha256(os.path.expanduser("~").encode(errors="replace")).hexdigest()[:8]
        path = os.path.join(tempfile.gettempdir(), f"piiguard-upstream-{user}-{number}.lock")
        self._number, self._turn = number, FileLock(path, thread_local=False)
        self._in_use = threading.Lock()
        self._upstream: Upstream | None = None
        self._last_used = 0.0

    @contextmanager
    def listening(self, apis: Sequence[Api]) -> Iterator[Upstream]:
        """Gives the upstream for one call, with no arrivals yet."""
        with self._in_use:
            upstream = self._upstream = self._upstream or self._open(apis)
            upstream.apis, upstream.arrivals, upstream.problem = apis, [], ""
            try:
                yield upstream
            finally:
                for stream in upstream.held or ():
                    stream.is_over.set()
                upstream.arrivals, upstream.held, self._last_used = [], None, monotonic()

    def _open(self, apis: Sequence[Api]) -> Upstream:
        # With no time-out, filelock takes another `Port` of this thread for a deadlock, though that lets go.
        self._turn.acquire(_LONGEST_WAIT, poll_interval=_PAUSE / 4)
        try:
            upstream = Upstream(self._number, apis)
        except OSError as error:
            self._turn.release()
            problem = f"the upstream cannot listen on {HOST}:{self._number} ({error.strerror})"
            raise DetectorError(f"{problem}; the option upstream_port sets another port") from None
        threading.Thread(target=self._serve, args=[upstream], daemon=True).start()
        return upstream

    def _serve(self, upstream: Upstream) -> None:
        while True:
            upstream.handle_request()  # it waits for one pause at most
            if monotonic() - self._last_used > _PAUSE and self._in_use.acquire(blocking=False):
                break
        self._upstream = None
        upstream.server_close()
        self._turn.release()
        self._in_use.release()
