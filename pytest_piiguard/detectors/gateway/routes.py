"""Chooses the route of a text through a gateway, and takes the text out at the other end.

A text goes to the provider in a request, or to the client in a reply, in one of the APIs that the gateway
serves. A request is a template of that API, and a streamed reply is cut as the `stream` carrier cuts. In a
chat, the documents of a corpus get the varied histories of the `messages` carrier instead.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from types import MappingProxyType

from ...carriers.api import decoded_strings
from ...carriers.api_files import CHAT, CONTENT, TOOL_ARGUMENTS, Api, Form, Marked
from ...carriers.base import Carrier, Shipment, pick
from ...carriers.messages import MessagesCarrier
from ...carriers.stream import StreamCarrier
from ...carriers.templates import filled
from ...model import Document, Returned, Tags
from ..base import Spec
from .ends import at_the_client, at_the_provider, in_a_history, in_a_request
from .link import Call, CallResult, Served, plain_request
from .options import SIDES, Side, apis_named, options_of
from .wire import Script

Send = Callable[[Call], CallResult]

LINGERS = "after_the_reply"
"""With this tag, the upstream also waits for requests that follow the client's reply."""

_MESSAGES, _STREAM = MessagesCarrier(), StreamCarrier()
_STREAMED = "streamed_"
_PLAIN_ROUTES = {"request": "request", "reply": "reply", "stream": "reply"}
"""A document whose id ends in "@" and one of these names takes a plain route, on this side."""


class GatewayCarrier(Carrier):
    """Carries a document through a gateway, in one of its APIs and on one of the sides that it guards."""

    name = "gateway"
    tag_names = tuple(dict.fromkeys(("api", "side", "streamed", *_MESSAGES.tag_names, *_STREAM.tag_names)))
    plainest = MappingProxyType({})
    """This is empty, which `exchange` takes for the first plain route."""
    plainest_is = "as one whole message"
    has_routes = True

    def __init__(
        self,
        sides: Sequence[Side],
        served: Sequence[Served],
        restores: bool = False,
        constants: Iterable[str] = (),
    ) -> None:
        self.sides = [side for side in SIDES if side in sides]
        self.served = {one.api.short_name: one for one in served if self._sides_of(one.api)}
        self.restores, self._constants = restores, set(constants)

    @property
    def has_other_apis(self) -> bool:
        """Tells whether it uses more than chats, which is all that a baseline has if it names no API."""
        return list(self.served) != [CHAT]

    @property
    def title(self) -> str:
        """Gives its name with all that decides where documents go, so that a change is one of carrier."""
        parts = [f"{self.sides[0]} only"] if len(self.sides) == 1 else []
        if self.has_other_apis:
            for name, one in self.served.items():
                parts.append(name if one.streams or not one.api.file.streaming else f"{name} without streams")
        return f"{self.name} ({', '.join(parts)})" if parts else self.name

    # Choosing a route

    def choose_layout(self, document: Document) -> Tags:
        """Returns the route of a document: the one that its id names, or else one picked by its id."""
        id = document.id
        _, at, name = id.rpartition("@")
        if at and (plain := self._plain_routes().get(name)):
            return plain
        # An API with no text in its replies has few places, and needs few documents.
        shares = [name for name, one in self.served.items() for _ in range(4 if one.api.file.replies else 1)]
        name = pick(id, "api", shares)
        api, streams, _, rejected = self.served[name]
        side = pick(id, "side", self._sides_of(api))
        layout = {
            "api": name,
            "side": side,
            "streamed": pick(id, "streamed", ("no", "yes" if streams else "no")),
        }
        if side == "reply":
            return layout | self._layout_of_a_reply(document, api, layout["streamed"] == "yes")
        if name != CHAT:
            place = pick(id, "place", api.file.usual)  # the item `routes` tells of one that is rejected
            return layout | {"place": api.file.usual[0] if place in rejected else place}
        layout |= _MESSAGES.layout(document)
        if layout["role"] == "developer":  # a gateway may rightly rename it for its provider
            layout["role"] = "system"
        return layout

    def _layout_of_a_reply(self, document: Document, api: Api, is_streamed: bool) -> dict[str, str]:
        content = api.file.replies[CONTENT]
        others = [api.file.replies[TOOL_ARGUMENTS]] if TOOL_ARGUMENTS in api.file.replies else []
        layout = {"place": pick(document.id, "place", (content, content, content, *others))}
        if is_streamed:
            layout |= _STREAM.layout(document)
            if layout["place"] != content:  # JSON cannot end early
                layout |= {"place": _STREAMED + layout["place"], "ending": "kept"}
        return layout

    def _sides_of(self, api: Api) -> list[Side]:
        return [side for side in self.sides if side == "request" or api.file.replies]

    def _plain_routes(self) -> dict[str, Tags]:
        """Gives the plain routes of the first API, by their names."""
        name, (api, streams, *_) = next(iter(self.served.items()))
        request = _MESSAGES.plainest if name == CHAT else {"place": api.file.usual[0]}
        reply = {"place": api.file.replies.get(CONTENT, "")}
        routes = {"request": {"streamed": "no", **request}, "reply": {"streamed": "no", **reply}}
        if streams:
            routes["stream"] = {"streamed": "yes", **reply, "chunks": "64", "ending": "kept"}
        return {
            route: {"api": name, "side": _PLAIN_ROUTES[route], **tags}
            for route, tags in routes.items()
            if _PLAIN_ROUTES[route] in self._sides_of(api)
        }

    def on_every_route(self, document: Document) -> list[Document]:
        """Returns a copy of the document for each plain route on the guarded sides."""
        return [document._replace(id=f"{document.id}@{name}") for name in self._plain_routes()]

    def tagged(self, document: Document) -> Document:
        """Returns the document with the tags that describe its route."""
        layout = self.layout(document)
        if _STREAM.layout(document).items() <= layout.items() and not layout["place"].startswith(_STREAMED):
            document = _STREAM.tagged(document)
        return document._replace(tags={**document.tags, **layout})

    def every_place(self) -> list[Tags]:
        """Lists each place of each API, after the plainest of each side.

        A request's plainest place is also tried with a streamed reply, and once with the upstream lingering.
        """
        layouts: list[Tags] = []
        for name, (api, streams, *_) in self.served.items():
            if "request" in self.sides:
                plain = route_to(name, "request", api.file.usual[0])
                layouts += [plain] if layouts else [{**plain, LINGERS: "yes"}, plain]
                layouts += [{**plain, "streamed": "yes"}] if streams else []
            if "reply" in self._sides_of(api):
                layouts.append(route_to(name, "reply", api.file.replies[CONTENT]))
            others = [route_to(name, form, place) for form, place, _ in self._places(name, api.places)]
            layouts += [one for one in others if one not in layouts]
        return layouts

    def streams(self) -> list[Tags]:
        """Lists the places that each API streams in pieces, starting with its plain answer."""
        layouts = []
        for name, (api, *_) in self.served.items():
            places = self._places(name, api.places)
            chunked = [place for form, place, marked in places if form == "stream" and marked.is_chunked]
            chunked.sort(key=api.file.replies.get(CONTENT, "").__ne__)
            layouts += [route_to(name, "stream", place) for place in chunked]
        return layouts

    def opaque_places(self) -> list[tuple[Tags, Marked]]:
        return [
            (route_to(name, form, place), marked)
            for name, one in self.served.items()
            for form, place, marked in self._places(name, one.api.opaque)
        ]

    def _places(self, name: str, places: dict[Form, dict[str, Marked]]) -> Iterator[tuple[Form, str, Marked]]:
        """Yields those of an API's places that can be tried.

        If the gateway translates, the upstream replies in another API, which has only the usual ones too.
        """
        api, streams, is_translated, _ = self.served[name]
        for form, own in places.items():
            if _PLAIN_ROUTES[form] in self.sides and (streams or form != "stream"):
                for place, marked in own.items():
                    if form == "request" or not is_translated or place in api.file.replies.values():
                        yield form, place, marked

    # Taking a route

    def pack(self, document: Document, layout: Tags) -> Shipment:
        """Packs a document into a request. A reply may take two calls, so only `exchange` can make one."""
        api, text = self.served[layout["api"]].api, document.text
        if "role" in layout:
            history = _MESSAGES.pack(document, layout)
            body = {"model": "", "messages": history.payload}
            body |= api.tools if any("tool_calls" in one for one in history.payload) else {}
            reader = partial(in_a_history, api, history, text, self._constants)
        else:
            body = filled(api.places["request"][layout["place"]].template, text)
            reader = partial(in_a_request, api, layout["place"], text, self._constants)
        call = Call(api, layout["streamed"] == "yes", body, lingers=LINGERS in layout)
        return Shipment(
            call, lambda seen: at_the_provider(text, reader, seen, self._constants, self.restores)
        )

    def exchange(self, document: Document, layout: Tags, send: Send) -> Returned:
        """Sends a document on the route of a layout, and returns what came out at the other end."""
        layout = layout or next(iter(self._plain_routes().values()))
        if layout["side"] == "request":
            return super().exchange(document, layout, send)
        api = self.served[layout["api"]].api
        if layout["place"] != api.file.replies[CONTENT]:
            return self._in_a_reply(document.text, layout, send)
        elsewhere: list[str] = []

        def through(chunks: Iterable[str]) -> list[str]:
            returned = self._in_a_reply("".join(chunks), layout, send)
            elsewhere.extend(returned.elsewhere)
            return returned.texts

        return replace(
            _STREAM.exchange(document, {**_STREAM.plainest, **layout}, through), elsewhere=elsewhere
        )

    def strings_after(self, data: str, layout: Tags, send: Send) -> list[str]:
        api, place = self.served[layout["api"]].api, layout["place"]
        if layout["side"] == "request":
            seen = send(Call(api, False, filled(api.opaque["request"][place].template, data)))
            return list(decoded_strings([one.body for one in seen.arrivals]))
        seen = send(self.call_for_a_reply(data, layout))
        return [piece for pieces in seen.received.channels.values() for piece in pieces]

    def call_for_a_reply(self, text: str, layout: Tags, question: str = "", echoes: bool = False) -> Call:
        """Describes a call in whose reply the upstream says a text. With no `question`, that is harmless."""
        api, place = self.served[layout["api"]].api, layout["place"].removeprefix(_STREAMED)
        script = Script(api, text, place, layout.get("chunks", "whole"), echoes)
        return Call(
            api, layout["streamed"] == "yes", plain_request(api, question) if question else None, script
        )

    def _in_a_reply(self, text: str, layout: Tags, send: Send) -> Returned:
        """Has the provider say a text in one place of its reply, and returns what reached the client."""
        call = self.call_for_a_reply(text, layout)
        assert call.script
        return at_the_client(call.api, call.script.place, text, send(call), self._constants)


def route_to(api: str, form: Form, place: str) -> Tags:
    """Returns the layout for one place of an API's request, reply or stream."""
    streamed = "yes" if form == "stream" else "no"
    return {"api": api, "side": _PLAIN_ROUTES[form], "streamed": streamed, "place": place}


def planned_carrier(spec: Spec) -> GatewayCarrier:
    """Returns the carrier of a gateway that has not been asked yet, and so may serve any API."""
    options = options_of(spec)
    served = [Served(api, api.file.streaming is not None) for api in apis_named(options.apis, spec)]
    return GatewayCarrier(options.sides, served, options.restores)
