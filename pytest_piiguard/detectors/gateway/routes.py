"""Chooses the route of a text through a gateway, and takes the text out at the other end.

A text goes to the provider in a request, or to the client in a reply. A request is laid out by the `messages`
carrier, and a streamed reply is cut by the `stream` carrier. The gateway's options are here too, since they
say which sides are tested.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ...carriers.base import Carrier, Shipment, pick
from ...carriers.messages import MessagesCarrier
from ...carriers.stream import StreamCarrier
from ...carriers.templates import TEXT, Encoded, filled, read, strings_in
from ...model import Document, Returned, Tags
from ..base import Spec
from .wire import Script

if TYPE_CHECKING:
    from .link import Arrival, CallResult

Side = Literal["request", "reply"]
SIDES: tuple[Side, ...] = ("request", "reply")

_MESSAGES, _STREAM = MessagesCarrier(), StreamCarrier()
_ARGUMENTS = Encoded({"note": TEXT})
_ROUTES: Mapping[str, Tags] = {
    "request": {"side": "request", "streamed": "no", **_MESSAGES.plainest},
    "reply": {"side": "reply", "streamed": "no", "place": "content"},
    "stream": {"side": "reply", "streamed": "yes", "place": "content", "chunks": "64", "ending": "kept"},
}
"""These are the plain routes, for a document whose id ends in "@" and one of these names."""


@dataclass(frozen=True)
class GatewayOptions:
    """Holds what the config can set for a gateway."""

    model: str = "piiguard"
    """This is the name of the model that the gateway routes to our upstream."""
    upstream_port: int = 8765
    sides: tuple[Side, ...] = SIDES
    """These are the sides that the gateway is meant to guard."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    timeout: float = 60.0
    version: str = ""


def options_of(spec: Spec) -> GatewayOptions:
    """Reads and checks the options of a gateway."""
    options = spec.read_options(GatewayOptions)
    if not 0 < options.upstream_port < 2**16:
        raise (spec.place / "upstream_port").error("must be between 1 and 65535")
    if not options.sides:
        raise (spec.place / "sides").error("is empty; leave the key out for its default")
    return options


class Call(NamedTuple):
    """Describes one call through the gateway.

    The text is in the messages or in the script. The other is left to `Link`, and is harmless.
    """

    streamed: bool
    messages: Sequence[Any] = ()
    script: Script | None = None


Send = Callable[[Call], "CallResult"]


class GatewayCarrier(Carrier):
    """Carries a document through a gateway, on one of the sides that it guards."""

    name = "gateway"
    tag_names = tuple(dict.fromkeys(("side", "streamed", *_MESSAGES.tag_names, *_STREAM.tag_names)))
    plainest = MappingProxyType({})
    """This is empty, which `exchange` takes for the plain route on the first side."""
    plainest_is = "as one whole message"

    def __init__(self, sides: Sequence[Side]) -> None:
        self.sides = [side for side in SIDES if side in sides]

    def layout(self, document: Document) -> Tags:
        """Returns the route of a document: the one that its id names, or else one picked by its id."""
        id = document.id
        _, at, name = id.rpartition("@")
        if at and name in _ROUTES and _ROUTES[name]["side"] in self.sides:
            return _ROUTES[name]
        side = pick(id, "side", self.sides)
        layout = {"side": side, "streamed": pick(id, "streamed", ("no", "yes"))}
        if side == "request":
            layout |= _MESSAGES.layout(document)
            if layout["role"] == "developer":  # a gateway may rightly rename it for its provider
                layout["role"] = "system"
            return layout
        layout["place"] = pick(id, "place", ("content", "content", "content", "tool_arguments"))
        if layout["streamed"] == "yes":
            layout |= _STREAM.layout(document)
            if layout["place"] == "tool_arguments":  # JSON cannot end early
                layout |= {"place": "streamed_tool_arguments", "ending": "kept"}
        return layout

    def on_every_route(self, document: Document) -> list[Document]:
        """Returns a copy of the document for each plain route on the guarded sides."""
        names = [name for name, layout in _ROUTES.items() if layout["side"] in self.sides]
        return [replace(document, id=f"{document.id}@{name}") for name in names]

    def tagged(self, document: Document) -> Document:
        """Returns the document with the tags that describe its route."""
        layout = self.layout(document)
        if layout.get("place") == "content" and _STREAM.layout(document).items() <= layout.items():
            document = _STREAM.tagged(document)
        return replace(document, tags={**document.tags, **layout})

    def pack(self, document: Document, layout: Tags) -> Shipment:
        """Packs a document into a request. A reply may take two calls, so only `exchange` can make one."""
        shipment = _MESSAGES.pack(document, layout)
        return Shipment(Call(layout["streamed"] == "yes", shipment.payload), partial(_arrived, shipment))

    def exchange(self, document: Document, layout: Tags, send: Send) -> Returned:
        """Sends a document on the route of a layout, and returns what came out at the other end."""
        layout = layout or _ROUTES[self.sides[0]]
        if layout["side"] == "request":
            return super().exchange(document, layout, send)
        if layout["place"] == "content":
            return _in_content(document, layout, send)
        return _in_a_tool_call(document, layout, send)


def _arrived(shipment: Shipment, seen: "CallResult") -> Returned:
    """Takes the text out of the requests that reached the provider.

    Whatever reached the provider is scored, even if the client was told of a refusal.
    """
    if seen.refusal and not seen.arrivals:
        raise seen.refusal
    returned = Returned()
    for arrival in seen.arrivals:
        messages = arrival.body.get("messages")
        own = shipment.unpack(messages if isinstance(messages, list) else [])
        returned.texts += own.texts
        returned.elsewhere += [*own.elsewhere, *_beside_the_messages(arrival)]
        returned.fail(own.problem)
    return returned


def _beside_the_messages(arrival: "Arrival") -> Iterable[str]:
    """Returns the strings in a request's other fields, and in the headers that a gateway makes up.

    The headers in which OpenAI's client describes itself are left out.
    """
    others = [value for name, value in arrival.body.items() if name not in ("messages", "model", "tools")]
    for name, value in arrival.headers.items():
        if re.match("x-(?!stainless)", name, re.IGNORECASE):
            others.append(value)
    return strings_in(others)


def _in_content(document: Document, layout: Tags, send: Send) -> Returned:
    """Has the provider reply with the text, and returns what reached the client."""
    elsewhere: list[str] = []

    def through(chunks: Iterable[str]) -> list[str]:
        script = Script(list(chunks))
        seen = send(Call(layout["streamed"] == "yes", script=script))
        elsewhere.extend([*seen.received.elsewhere, seen.received.arguments])
        return [_delivered("".join(script.pieces), seen.received.content, seen)]

    returned = _STREAM.exchange(document, {**_STREAM.plainest, **layout}, through)
    return replace(returned, elsewhere=elsewhere)


def _in_a_tool_call(document: Document, layout: Tags, send: Send) -> Returned:
    """Has the provider put the text in the arguments of a tool call, and returns what reached the client."""
    arguments = replace(document, text=filled(_ARGUMENTS, document.text))
    pieces = list(_STREAM.pack(arguments, {**_STREAM.plainest, **layout}).payload)
    seen = send(Call(layout["streamed"] == "yes", script=Script(pieces, as_tool_call=True)))
    received = seen.received
    if seen.refusal and received.arguments != arguments.text:
        opening = arguments.text.index(': "') + len(': "')
        returned = Returned([_delivered(document.text, received.arguments[opening:], seen)])
    else:
        returned = read(_ARGUMENTS, received.arguments)
    returned.elsewhere += [*received.elsewhere, received.content]
    return returned


def _delivered(text: str, received: str, seen: "CallResult") -> str:
    """Returns what the client got of a text, with stars for what a refusal withheld.

    A refusal withholds only the rest of a stream. What the client had by then stays visible.
    """
    if seen.refusal is None:
        return received
    if seen.too_long and not received:
        raise seen.refusal
    return received + re.sub(r"\S", "*", text[len(received) :])
