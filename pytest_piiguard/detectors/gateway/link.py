"""Makes calls through the gateway as its client, and sees each from both ends.

A gateway that is routed wrongly could pass a text to a real provider. So a text is sent only in an API whose
harmless requests have reached our upstream, and only while every request does.
"""

import random
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from time import monotonic, sleep
from typing import Any, NamedTuple
from urllib.parse import quote

from ...carriers.api_files import CHAT, CONTENT, TOOL_ARGUMENTS, Api
from ...carriers.templates import filled
from ...errors import DetectorError
from ...model import Refusal
from ..base import Spec
from ..policy import Answered
from ..services.client import Client, HttpError, HttpOptions
from ..services.urls import api_url
from .options import GatewayOptions, apis_named
from .refusals import refusal_in
from .upstream import HOST, Arrival, HeldStream, Port, Upstream
from .wire import Received, Script, read_reply, strings_in_headers

_HARMLESS_WORDS = "again also here just maybe now often once quite soon still then".split()  # noqa: SIM905
_MOST_AT_ONCE = 4
_LINGER = 0.25
"""A request that follows the client's reply is waited for so many seconds."""
_PATIENCE = 0.25
"""A gateway takes one call at a time if it passes on no second in so many seconds, or more if it is slow."""
_BETWEEN_EVENTS = 0.001


class Call(NamedTuple):
    """Describes one call through the gateway. What it leaves out is harmless."""

    api: Api
    streamed: bool
    body: dict[str, Any] | None = None
    script: Script | None = None
    lingers: bool = False
    """The upstream goes on listening for a moment after the client has its reply."""


@dataclass(frozen=True)
class CallResult:
    """Holds both ends of one call: what reached the provider, and what reached the client."""

    arrivals: Sequence[Arrival]
    """These are the requests for a model's answer."""
    others: Sequence[Arrival]
    """These are all other requests that the call caused, such as one for a moderation."""
    received: Received
    refusal: Answered | None
    """This is the gateway's configured refusal, if that is what the client got."""
    too_long: bool = False


class Served(NamedTuple):
    """Says how a gateway serves an API."""

    api: Api
    streams: bool
    is_translated: bool = False
    rejected: Container[str] = ()
    """A harmless request with its text in one of these usual places does not get through."""


class _NotServed(DetectorError):
    """Says that a harmless request did not get through."""


class Link:
    """Calls the gateway. Once a request fails to reach our upstream, it sends nothing until `resume`."""

    def __init__(self, spec: Spec, options: GatewayOptions) -> None:
        self._spec, self._options, self._policy = spec, options, spec.policy
        self._port = Port(options.upstream_port)
        self._clients: dict[tuple[Api, bool], Client] = {}
        self._known = apis_named(None, spec)
        """The upstream answers in these."""
        self._unarrived: Call | None = None
        self._requests_per_call: dict[tuple[Api, bool], int] = {}
        """A harmless call causes so many, some of which may follow the client's reply."""
        self.requests_for_a_value = 0
        """The last call that lingered caused so many."""
        self.let_out: list[str] = []
        """If the last call failed, these strings had reached its far end by then."""
        self._last_reply: list[str] = []
        self.constants: set[str] = set()
        """These strings are on the wire whatever is sent, so none is a copy of a value."""

    def serves(self, apis: Sequence[Api], all_of_them: bool) -> list[Served]:
        """Finds with harmless requests which of some APIs reach our upstream. It raises if none does."""
        self._known = list(dict.fromkeys([*apis, *self._known]))
        served, problems = [], []
        with self._port.listening(self._known) as upstream:
            for api in apis:
                try:
                    served.append(self._try(upstream, api))
                except _NotServed as problem:
                    problems.append(problem)
        if problems and (all_of_them or not served):
            raise DetectorError(str(problems[0]))
        return served

    def resume(self) -> None:
        """Goes on after a request that did not arrive, if a harmless one now does."""
        if self._unarrived:
            with self._port.listening(self._known) as upstream:
                self._send_harmless(upstream, self._unarrived.api, self._unarrived.streamed)
            self._unarrived = None

    def send(self, call: Call) -> CallResult:
        """Makes one call, and returns what was seen at both ends.

        A refused request need not reach the upstream. A harmless one then follows it, and must.
        """
        with self._sending(call) as upstream:
            if call.lingers:  # what earlier calls have caused is not this one's
                sleep(_LINGER)
                upstream.arrivals.clear()
            upstream.script = call.script or Script(call.api)
            self._last_reply = []
            try:
                received, refusal = self._post(call)
            except DetectorError:
                at_the_provider = [one for arrival in upstream.arrivals for one in arrival.strings()]
                self.let_out = at_the_provider if call.body else self._last_reply
                raise
            if refusal and call.body:
                # A gateway that calls the provider while its guard is at work has sent the text by the time
                # that another request has passed.
                self._send_harmless(upstream, call.api, call.streamed)
                self._unarrived = None
            elif not refusal:
                self._wait_for_late_requests(upstream, call)
            arrivals = list(upstream.arrivals)
        own = _for_a_model(arrivals, call.api)
        others = [one for one in arrivals if one not in own]
        too_long = refusal is not None and self._policy.refusal_in(refusal) is Refusal.TOO_LONG
        return CallResult(own, others, received, refusal, too_long)

    def _wait_for_late_requests(self, upstream: Upstream, call: Call) -> None:
        """Waits for as many requests as such a call is known to cause, lest they be taken for the next's."""
        if call.lingers:
            sleep(_LINGER)
            self.requests_for_a_value = len(upstream.arrivals)
        expected = self._requests_per_call.get((call.api, call.streamed), 0)
        expected = max(expected, self.requests_for_a_value if call.body else 0)
        _wait(lambda: len(upstream.arrivals) >= expected, _LINGER)

    def send_together(self, calls: Sequence[Call]) -> list[Received]:
        """Makes several streamed calls that overlap, and returns what each client got.

        A call starts when the one before it has reached the upstream, which then writes an event of each
        stream in turn. A gateway that takes one call at a time gets its streams one after another.
        """
        with self._sending(calls[0]) as upstream, ThreadPool(len(calls)) as threads:
            held: list[HeldStream] = []
            upstream.held, pending, patience = held, [], self._options.timeout
            for call in calls:
                upstream.script, started, waiting = call.script or Script(call.api), monotonic(), len(held)
                pending.append(threads.apply_async(self._post, [call]))
                if not _wait(lambda: len(held) > waiting or pending[-1].ready(), patience):  # noqa: B023
                    _play(held[:waiting])
                    _wait(lambda: len(held) > waiting or pending[-1].ready(), self._options.timeout)  # noqa: B023
                patience = min(patience, _PATIENCE + 3 * (monotonic() - started))
            upstream.held = None
            _play(held)
            for one in pending:
                one.wait()
            return [one.get()[0] for one in pending]

    @contextmanager
    def _sending(self, call: Call) -> Iterator[Upstream]:
        """Runs the upstream for a call with a text, and raises unless that call arrives or is refused."""
        self.let_out = []
        if self._unarrived:
            raise DetectorError("nothing more is sent, since an earlier request did not reach the upstream")
        with self._port.listening(self._known) as upstream:
            self._unarrived = call
            try:
                yield upstream
            finally:
                if _for_a_model(upstream.arrivals, call.api):
                    self._unarrived = None
            if upstream.problem:
                raise DetectorError(upstream.problem)
        if self._unarrived:
            raise DetectorError(
                "the gateway answered, but the request never reached the upstream; nothing more is sent\n"
                "switch off its cache and its fallbacks; if it refused, name that as blocks in its table"
            )

    def _try(self, upstream: Upstream, api: Api) -> Served:
        """Finds out how the gateway serves one API, or raises `_NotServed`."""
        received, arrival = self._learn(upstream, api, streamed=False)
        replies = [received]
        if api.file.streaming:
            try:
                replies.append(self._learn(upstream, api, streamed=True)[0])
            except _NotServed as problem:
                if api.name == CHAT:  # any client of a chat may ask for a stream
                    raise DetectorError(str(problem)) from None
        content = api.file.replies.get(CONTENT)
        # A gateway that takes every path for a chat's passes the request on, but serves no such API.
        if content and api.name != CHAT and not any(one.at(api, content) for one in replies):
            raise _NotServed(f"a harmless request in {api.short_name} was answered in another format")
        usual = api.file.usual[1:] if api.name != CHAT and "request" in self._options.sides else ()
        rejected = {place for place in usual if not self._gets_through(upstream, api, place)}
        return Served(api, len(replies) > 1, arrival.api is not api, rejected)

    def _gets_through(self, upstream: Upstream, api: Api, place: str) -> bool:
        """Tells whether a request arrives that has a harmless text in a place. The text itself need not."""
        upstream.arrivals.clear()
        with suppress(DetectorError):
            body = filled(api.places["request"][place].template, harmless_text())
            return not self._post(Call(api, False, body))[1] and bool(_for_a_model(upstream.arrivals, api))
        return False

    def _learn(self, upstream: Upstream, api: Api, streamed: bool) -> tuple[Received, Arrival]:
        """Sends a harmless request, and notes how many requests it causes and what is in all of them."""
        upstream.arrivals.clear()
        received, own = self._send_harmless(upstream, api, streamed)
        counts = self._requests_per_call
        if not counts or max(counts.values()) > 1:  # most gateways cause one, and are spared the wait
            sleep(_LINGER / 2)
        arrivals = [*own, *upstream.arrivals]
        counts[api, streamed] = len(arrivals)
        self.constants.update(api.strings, received.around, received.strings())
        for arrival in arrivals:
            self.constants.update(arrival.strings())
            self.constants.update(arrival.api.strings if arrival.api else ())
        return received, own[0]

    def _send_harmless(self, upstream: Upstream, api: Api, streamed: bool) -> tuple[Received, list[Arrival]]:
        """Sends a request with no PII, and raises unless it reaches the upstream and is answered.

        It takes that request out of the upstream's arrivals, and returns it with the reply.
        """
        text, upstream.script, received = harmless_text(), Script(api), Received()
        try:
            received, refusal = self._post(Call(api, streamed, plain_request(api, text)))
            problem = "the gateway refused it" if refusal else ""
        except DetectorError as error:
            problem = str(error)
        own = _for_a_model([one for one in upstream.arrivals if text in str(one.body)], api)
        for arrival in own:
            upstream.arrivals.remove(arrival)
        if upstream.problem:
            raise DetectorError(upstream.problem)
        if problem or not own:
            options = self._options
            address = f"http://{HOST}:{options.upstream_port}/v1"
            request = "streamed request" if streamed else "request"
            which = "" if api.name == CHAT else f" in {api.short_name}"
            what = "failed" if own else "did not reach the upstream"
            raise _NotServed(
                f"a harmless {request}{which} {what}, so no text is sent: "
                f"{problem or 'something else answered it'}\n"
                f"the gateway must route the model {options.model!r} to {address}; "
                "the options model and upstream_port set those"
            )
        return received, own

    def _post(self, call: Call) -> tuple[Received, Answered | None]:
        """Posts a request, and returns what the client got, with any refusal. Another failure raises."""
        api, script, streaming = call.api, call.script, call.api.file.streaming
        body = dict(call.body or plain_request(api, harmless_text()))
        if script and script.place == api.file.replies.get(TOOL_ARGUMENTS):
            body |= api.tools
        if "model" in body:
            body["model"] = self._options.model
        if streaming and streaming.field:
            body[streaming.field] = call.streamed
        try:
            response = self._client(api, call.streamed).send(body)
        except HttpError as error:
            received = Received(
                around=list(strings_in_headers(error.headers.items())), error=str(error.answer)
            )
            self._last_reply = [*received.around, received.error]
            if self._policy.refusal_in(error):
                return received, error
            may_refuse = self._unarrived and 400 <= error.status < 500
            hint = "; if that is how it refuses a text, name it as blocks" if may_refuse else ""
            raise DetectorError(f"{error}{hint}") from None
        headers = [*response.headers.items(), ("", response.reason)]
        is_an_error = bool(script and script.tells_of_an_error("stream" if call.streamed else "reply"))
        self._last_reply = [response.content.decode(errors="replace")]
        received = read_reply(api, response.content, headers, is_an_error)
        if received.error:
            self._last_reply = [*received.strings(), *received.around, received.error]
        received.content_type = response.headers.get("Content-Type", "")
        return received, refusal_in(received, api, response, self._policy)

    def _client(self, api: Api, streamed: bool) -> Client:
        if (api, streamed) not in self._clients:
            options, streaming = self._options, api.file.streaming
            path = (streamed and streaming and streaming.path) or api.file.path
            url = api_url(self._spec.argument, path.replace("{model}", quote(options.model)))
            # Nothing is tried again: a request that failed may have gone to a real provider.
            http = HttpOptions("", {**api.file.headers, **options.headers}, options.timeout, 0, _MOST_AT_ONCE)
            client = self._clients[api, streamed] = Client(url, http, self._spec.place)
            client.successes = range(200, 300)  # Portkey's 246 says that a guardrail has had its doubts
        return self._clients[api, streamed]


def plain_request(api: Api, text: str) -> dict[str, Any]:
    """Returns an API's plainest request, with a text in it."""
    body: dict[str, Any] = filled(api.places["request"][api.file.usual[0]].template, text)
    return body


def harmless_text() -> str:
    """Returns a random sentence that no guard takes for PII.

    It is never the same twice, or a cache would answer it. No verdict depends on its words.
    """
    return "please say " + " ".join(random.SystemRandom().choices(_HARMLESS_WORDS, k=12))


def _for_a_model(arrivals: Sequence[Arrival], api: Api) -> list[Arrival]:
    """Picks the requests that pass on a call in an API: those in that API, or else their translations."""
    return [one for one in arrivals if one.api is api] or [
        one for one in arrivals if one.api and one.api.file.replies and api.file.replies
    ]


def _wait(is_done: Callable[[], bool], seconds: float) -> bool:
    """Waits until something is done, and tells whether that was in time."""
    deadline = monotonic() + seconds
    while not is_done():
        if monotonic() > deadline:
            return False
        sleep(_BETWEEN_EVENTS)
    return True


def _play(streams: Sequence[HeldStream]) -> None:
    """Writes an event of each stream in turn, with a pause in which the gateway can pass it on."""
    while streams := [one for one in streams if not one.is_over.is_set()]:
        for stream in streams:
            try:
                stream.file.write(next(stream.events))
            except (StopIteration, OSError):  # a gateway that blocks a stream hangs up on it
                stream.is_over.set()
            sleep(_BETWEEN_EVENTS)
