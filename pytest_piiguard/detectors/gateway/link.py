"""Makes one call through the gateway, and sees it from both ends.

`Link` is the client. `Upstream` is the provider that the gateway forwards to: a server on loopback that keeps
what it is sent. A gateway that is routed wrongly could pass a text to a real provider, so no text is sent
unless the last call reached our upstream.
"""

import fcntl
import json
import os
import random
import socket
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import TYPE_CHECKING, Any, NamedTuple

from ...errors import DetectorError
from ...model import Refusal
from ..base import Spec
from ..policy import Answered
from ..services.client import Client, HttpError, HttpOptions
from ..services.urls import chat_url
from .routes import GatewayOptions
from .wire import TOOL, Received, Script, read_reply, streamed_reply, whole_reply

if TYPE_CHECKING:
    from .routes import Call

_HARMLESS_WORDS = (
    "again",
    "also",
    "here",
    "just",
    "maybe",
    "now",
    "often",
    "once",
    "quite",
    "soon",
    "still",
    "then",
)
_TOOLS = [
    {"type": "function", "function": {"name": TOOL, "parameters": {"type": "object", "properties": {}}}}
]
_DONE = Script(["done"])

HOST = "127.0.0.1"


class Arrival(NamedTuple):
    """Holds a request that reached the provider."""

    body: Mapping[str, Any]
    headers: Mapping[str, str]


@dataclass(frozen=True)
class CallResult:
    """Holds both ends of one call: what reached the provider, and what reached the client."""

    arrivals: Sequence[Arrival]
    received: Received
    refusal: Answered | None
    """This is the gateway's configured refusal, if that is what the client got."""
    too_long: bool = False


class Upstream(ThreadingTCPServer):
    """Plays the provider. It keeps each request in `arrivals`, and replies with its `script`."""

    allow_reuse_address = daemon_threads = True

    def __init__(self, port: int) -> None:
        super().__init__((HOST, port), _Handler)
        self.script = Script([])
        self.arrivals: list[Arrival] = []

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Ignores the error. A gateway that blocks a stream hangs up on it, which is nothing to report."""


class _Handler(BaseHTTPRequestHandler):
    """Keeps a request, and replies with the upstream's script.

    It speaks HTTP/1.0, so that the gateway keeps no connection to a server that is about to close.
    """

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
        """Reads the body of the request, whether it is chunked or has a length."""
        if self.headers.get("Transfer-Encoding", "").lower() != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        parts = []
        while size := int(self.rfile.readline().partition(b";")[0], 16):
            parts.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(parts)

    def log_message(self, format: str, *args: Any) -> None:
        """Logs nothing, where the base class would print each request."""


@contextmanager
def listening(port: int) -> Iterator[Upstream]:
    """Runs the upstream on a port for one call.

    xdist's workers take turns by a lock file, as the gateway knows only one port.
    """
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


class Link:
    """Calls the gateway as its client, and stops for good once a request fails to reach our upstream."""

    def __init__(self, spec: Spec, options: GatewayOptions) -> None:
        # Nothing is tried again: a request that failed may have gone to a real provider.
        http = HttpOptions(headers=options.headers, timeout=options.timeout, retries=0, concurrency=1)
        self._client = Client(chat_url(spec.argument), http, spec.place)
        self._options, self._policy = options, spec.policy
        self._stopped = False

    def check_route(self) -> None:
        """Raises unless a harmless request reaches our upstream, streamed and not."""
        with listening(self._options.upstream_port) as upstream:
            for streamed in (False, True):
                self._send_harmless(upstream, streamed)
        self._stopped = False

    def send(self, call: "Call") -> CallResult:
        """Makes one call, and returns what was seen at both ends.

        A refused request need not reach the upstream. A harmless one then follows it, and must.
        """
        if self._stopped:
            raise DetectorError("nothing more is sent, since an earlier request did not reach the upstream")
        with listening(self._options.upstream_port) as upstream:
            self._stopped = True
            upstream.script = call.script or _DONE
            try:
                received, refusal = self._post(
                    call.messages or _user_messages(_harmless_text()), call.streamed, call.script
                )
            except DetectorError:
                self._stopped = not upstream.arrivals
                raise
            if refusal and call.messages:
                # A gateway that calls the provider while its guard is at work has sent the text by the time
                # that another request has passed.
                self._send_harmless(upstream, call.streamed)
            elif not upstream.arrivals:
                raise DetectorError(
                    "the gateway answered, but the request never reached the upstream; nothing more is sent\n"
                    "switch off its cache and its fallbacks; if it refused, name that as blocks in its table"
                )
            self._stopped = False
            too_long = refusal is not None and self._policy.refusal_in(refusal) is Refusal.TOO_LONG
            return CallResult(list(upstream.arrivals), received, refusal, too_long)

    def _send_harmless(self, upstream: Upstream, streamed: bool) -> None:
        """Sends a request with no PII, and raises unless it reaches the upstream and is answered.

        It leaves no trace among the arrivals.
        """
        text, upstream.script = _harmless_text(), _DONE
        try:
            _, refusal = self._post(_user_messages(text), streamed, None)
            problem = "the gateway refused it" if refusal else ""
        except DetectorError as error:
            problem = str(error)
        own = [one for one in upstream.arrivals if text in json.dumps(one.body)]
        for arrival in own:
            upstream.arrivals.remove(arrival)
        if problem or not own:
            options = self._options
            address = f"http://{HOST}:{options.upstream_port}/v1"
            what = "failed" if own else "did not reach the upstream"
            raise DetectorError(
                f"a harmless {'streamed ' if streamed else ''}request {what}, so no text is sent: "
                f"{problem or 'something else answered it'}\n"
                f"the gateway must route the model {options.model!r} to {address}; "
                "the options model and upstream_port set those"
            )

    def _post(
        self, messages: Sequence[Any], streamed: bool, script: Script | None
    ) -> tuple[Received, Answered | None]:
        """Posts a request, and returns what the client got and the refusal if there was one.

        Any other failure raises.
        """
        body = {"model": self._options.model, "messages": messages, "stream": streamed}
        if (script and script.as_tool_call) or any("tool_calls" in message for message in messages):
            body["tools"] = _TOOLS
        try:
            response = self._client.send(body)
        except HttpError as error:
            if self._policy.refusal_in(error):
                return Received(elsewhere=[str(error.answer)]), error
            hint = (
                "; if that is how it refuses a text, name it as blocks" if 400 <= error.status < 500 else ""
            )
            raise DetectorError(f"{error}{hint if self._stopped else ''}") from None
        received = read_reply(response.content)
        for answer in self._answers_in(received):
            if self._policy.refusal_in(answer):
                return _without_the_refusal(received), answer
        if received.error:
            raise DetectorError(
                "the gateway's reply broke off with an error that is not its configured refusal"
            )
        return received, None

    def _answers_in(self, received: Received) -> list[Answered]:
        """Returns each reading of a reply with the status 200 that may be a refusal."""
        if not received.error:
            return [Answered.of(received.content), Answered.of(received.content, 200)]
        # A stream has sent its status by the time that it is refused, so the error's code or words must tell.
        refusals = [one for one in (self._policy.too_long, self._policy.blocks) if one and one.status]
        fitting = [one for one in refusals if one.message or received.error_code == str(one.status)]
        return [Answered.of(received.error, one.status or 0) for one in fitting]


def _without_the_refusal(received: Received) -> Received:
    """Moves the words of a refusal to `elsewhere`. They are not the provider's, but may quote them."""
    if received.error:
        return Received(received.content, received.arguments, [*received.elsewhere, received.error])
    return Received("", received.arguments, [*received.elsewhere, received.content])


def _harmless_text() -> str:
    """Returns a random sentence that no guard takes for PII.

    It is never the same twice, or a cache would answer it. No verdict depends on its words.
    """
    return "please say " + " ".join(random.SystemRandom().choices(_HARMLESS_WORDS, k=12))


def _user_messages(text: str) -> list[dict[str, str]]:
    return [{"role": "user", "content": text}]
