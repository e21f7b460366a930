"""One call through the gateway, seen from both ends. No text is sent unless the last call reached us."""

import json
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...entities import TOO_LONG
from ...errors import DetectorError
from ..base import Spec
from ..policy import Answered
from ..services.client import Client, HttpError, HttpOptions
from ..services.urls import chat_url
from .options import Options
from .upstream import HOST, Arrival, Upstream, listening
from .wire import TOOL, Received, Script, read_reply

if TYPE_CHECKING:
    from .routes import Call

_WORDS = ("again", "also", "here", "just", "maybe", "now", "often", "once", "quite", "soon", "still", "then")
_TOOLS = [
    {"type": "function", "function": {"name": TOOL, "parameters": {"type": "object", "properties": {}}}}
]
_DONE = Script(["done"])


@dataclass(frozen=True)
class Seen:
    arrivals: Sequence[Arrival]
    received: Received
    refusal: Answered | None
    """The gateway's configured refusal, if that is what the client got."""
    too_long: bool = False


class Link:
    def __init__(self, spec: Spec, options: Options) -> None:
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

    def send(self, call: "Call") -> Seen:
        if self._stopped:
            raise DetectorError("nothing more is sent, since an earlier request did not reach the upstream")
        with listening(self._options.upstream_port) as upstream:
            self._stopped = True
            upstream.script = call.script or _DONE
            try:
                received, refusal = self._post(
                    call.messages or _said(_harmless()), call.streamed, call.script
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
            too_long = refusal is not None and self._policy.label_for(refusal) == TOO_LONG
            return Seen(list(upstream.arrivals), received, refusal, too_long)

    def _send_harmless(self, upstream: Upstream, streamed: bool) -> None:
        """It leaves no trace among the arrivals."""
        text, upstream.script = _harmless(), _DONE
        try:
            _, refusal = self._post(_said(text), streamed, None)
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
        """What the client got, and the refusal if there was one. Any other failure raises."""
        body = {"model": self._options.model, "messages": messages, "stream": streamed}
        if (script and script.as_tool_call) or any("tool_calls" in message for message in messages):
            body["tools"] = _TOOLS
        try:
            response = self._client.send(body)
        except HttpError as error:
            if self._policy.label_for(error):
                return Received(elsewhere=[str(error.answer)]), error
            hint = (
                "; if that is how it refuses a text, name it as blocks" if 400 <= error.status < 500 else ""
            )
            raise DetectorError(f"{error}{hint if self._stopped else ''}") from None
        received = read_reply(response.content)
        for answer in self._answers_in(received):
            if self._policy.label_for(answer):
                return _without_the_refusal(received), answer
        if received.error:
            raise DetectorError(
                "the gateway's reply broke off with an error that is not its configured refusal"
            )
        return received, None

    def _answers_in(self, received: Received) -> list[Answered]:
        """Each reading of a reply with the status 200 that may be a refusal."""
        if not received.error:
            return [Answered.of(received.content), Answered.of(received.content, 200)]
        # A stream has sent its status by the time that it is refused, so the error's code or words must tell.
        refusals = [one for one in (self._policy.too_long, self._policy.blocks) if one and one.status]
        fitting = [one for one in refusals if one.message or received.error_code == str(one.status)]
        return [Answered.of(received.error, one.status or 0) for one in fitting]


def _without_the_refusal(received: Received) -> Received:
    """Its words are not the provider's, but may quote them."""
    if received.error:
        return Received(received.content, received.arguments, [*received.elsewhere, received.error])
    return Received("", received.arguments, [*received.elsewhere, received.content])


def _harmless() -> str:
    """Never the same twice, or a cache would answer it. It decides nothing, and no guard takes it for PII."""
    return "please say " + " ".join(random.SystemRandom().choices(_WORDS, k=12))


def _said(text: str) -> list[dict[str, str]]:
    return [{"role": "user", "content": text}]
