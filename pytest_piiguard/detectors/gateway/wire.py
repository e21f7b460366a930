"""Writes a reply from an API's templates as a provider, and reads one as a client, whole or streamed.

A gateway may join, cut and reorder the events of a stream, so a reply is not read beside its template. It is
read into *channels* instead: all strings with the same type of event and the same keys above them, joined.
The template says which channel is the text's. The others may hold a copy of a value.
"""

import json
import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import Any, NamedTuple

from sseclient import SSEClient

from ...carriers.api_files import CONTENT, Api, Form, Marked
from ...carriers.stream import cut
from ...carriers.templates import filled
from ...errors import DetectorError

Channel = tuple[str, ...]
"""This is the type of an event, and then the keys that lead to a string in it."""

_DRAWN = re.compile(
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d+\.\d+(e-\d+)?|\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT"
)
"""A string that is only a request's UUID, a duration, a cost or a date would match a value now and then."""
_NUMBERS = re.compile(rb"\[\s*\d{2,3}(?:\s*,\s*\d{1,3}){5,}\s*\]")


class Script(NamedTuple):
    """Holds what the upstream is to say, in the terms of the API that the client speaks."""

    api: Api
    text: str = "done"
    place: str = ""
    """If this is empty, the text is a model's plain answer."""
    chunks: str = "whole"
    """This is the way to cut a stream, as in the tag of that name."""
    echoes: bool = False
    """The text was in the request, and the upstream repeats it as it arrived."""

    def tells_of_an_error(self, form: Form) -> bool:
        """Tells whether the text stands in the provider's own error, which a gateway should pass on."""
        marked = self.api.places[form].get(self.place)
        events = filled(marked.template, "text") if marked else []
        return any(map(_error_in, events if isinstance(events, list) else [events]))

    def marked_in(self, api: Api, form: Form) -> Marked | None:
        """Finds the template in the API that a request arrived in, which may be another than the client's."""
        name = self.place if api is self.api else ""
        for kind, own in self.api.file.replies.items():
            if own == self.place:
                name = api.file.replies.get(kind, "")
        places = api.places[form]
        return places.get(name) or api.opaque[form].get(name) or places.get(api.file.replies.get(CONTENT, ""))


def whole_reply(api: Api, script: Script) -> bytes:
    """Returns the body of a reply that says the whole script at once."""
    marked = script.marked_in(api, "reply")
    return json.dumps(filled(marked.template, script.text) if marked else api.plain_reply).encode()


def streamed_reply(api: Api, script: Script) -> Iterator[bytes]:
    """Yields the server-sent events of a reply that says the script piece by piece."""
    marked, streaming = script.marked_in(api, "stream"), api.file.streaming
    assert marked
    assert streaming
    for number, event in enumerate(_events_of(marked, script)):
        name = f"event: {event[streaming.event_name]}\n" if streaming.event_name in event else ""
        counter = {streaming.counter: number} if streaming.counter else {}
        yield f"{name}data: {json.dumps(event | counter)}\n\n".encode()
    if streaming.done:
        yield f"data: {streaming.done}\n\n".encode()


def _events_of(marked: Marked, script: Script) -> Iterator[dict[str, Any]]:
    """Yields the events of a stream. The one that is sent in pieces is the same object for each piece."""
    chunked, *above, key = marked.location
    for number, event in enumerate(filled(marked.template, script.text)):
        if number == chunked and marked.is_chunked:
            holder = reduce(getitem, above, event)
            for piece in cut(holder[key], script.chunks):
                holder[key] = piece
                yield event
        else:
            yield event


@dataclass
class Received:
    """Holds what reached the client."""

    channels: dict[Channel, list[str]] = field(default_factory=dict)
    around: list[str] = field(default_factory=list)
    """These are the strings outside the JSON: the headers, and a stream's comments and names of events."""
    error: str = ""
    """This is the event with which a stream broke off, as JSON, or the body of a refusal."""
    error_code: str = ""
    content_type: str = ""
    last_data: str = ""
    """This is the data of a stream's last event, as it was written."""

    def take(self, api: Api, place: str) -> tuple[str, Any] | None:
        """Does as `at` does, and removes that channel."""
        return self._found(api, place, self.channels.pop)

    def at(self, api: Api, place: str) -> tuple[str, Any] | None:
        """Gives the channel of a place joined, with the template of what it should hold, if it is there.

        Either form will do, since a gateway may answer a request for a stream with a whole reply.
        """
        return self._found(api, place, self.channels.get)

    def _found(self, api: Api, place: str, get: Callable[[Channel, Any], Any]) -> tuple[str, Any] | None:
        forms: tuple[Form, ...] = ("stream", "reply")
        for form in forms:
            if marked := api.places[form].get(place):
                event = marked.template[marked.location[0]] if form == "stream" else marked.template
                keys = [step for step in marked.location if isinstance(step, str)]
                channel = (filled(event.get("type", ""), ""), *keys)
                if joined := "".join(get(channel, ())):
                    return joined, reduce(getitem, marked.location, marked.template)
        return None

    def strings(self, constants: Container[str] = ()) -> Iterator[str]:
        """Yields all that is in the channels. Pieces that differ are joined, as a value may be cut."""
        for channel, pieces in self.channels.items():
            yield from channel[1:]
            different = dict.fromkeys(pieces)
            if len(different) > 1 and not all(one in constants for one in different):
                yield "".join(pieces)
            yield from different

    def under(self, keys: Container[str]) -> list[str]:
        """Gives the joined strings that stand under some keys, such as "finish_reason"."""
        return ["".join(pieces) for channel, pieces in self.channels.items() if channel[-1] in keys]


def read_reply(
    api: Api, body: bytes, headers: Iterable[tuple[str, str]], expects_an_error: bool = False
) -> Received:
    """Reads a reply as a client would. One that is neither JSON nor a stream of it raises."""
    received = Received(around=[*strings_in_headers(headers), *lists_of_numbers(body)])
    try:
        for event in _events_in(api, body.removeprefix(b"\xef\xbb\xbf"), received):
            if (error := _error_in(event)) and not expects_an_error:
                received.error += json.dumps(event if len(event) > 1 else error, ensure_ascii=False)
                received.error_code = str(error.get("code")) if isinstance(error, dict) else ""
            else:
                _add_strings(event, (str(event.get("type", "")),), received.channels, api.strings)
    except (ValueError, AttributeError):
        raise DetectorError(f"the gateway's reply is not in the format of {api.short_name}") from None
    return received


def strings_in_headers(headers: Iterable[tuple[str, str]]) -> Iterator[str]:
    """Yields the names and values of headers. Python reads them as Latin-1, but they may be UTF-8."""
    for name, value in headers:
        if name.lower() != "content-length":  # that number would match the end of a value now and then
            yield from (name, value)
            if not value.isascii():
                yield value.encode("latin-1", "replace").decode(errors="replace")


def lists_of_numbers(body: bytes) -> list[str]:
    """Finds the lists in some JSON that may be the bytes of a value, which no single number shows."""
    return [one.decode() for one in _NUMBERS.findall(body)]


def telling(strings: Iterable[str], text: str, constants: Container[str]) -> list[str]:
    """Picks the strings on the wire that may hold a copy of a part of a text."""
    return [
        one
        for one in dict.fromkeys(strings)
        if one not in constants and (one in text or not _DRAWN.fullmatch(one))
    ]


def _error_in(event: dict[str, Any]) -> Any:
    return event.get("error") or (event.get("type") == "error" and event)


def _events_in(api: Api, body: bytes, received: Received) -> Sequence[Any]:
    """Parses the events of a stream, and notes its other lines. A whole reply is one event."""
    if body.lstrip().startswith((b"{", b"[")):
        whole = json.loads(body)
        return whole if isinstance(whole, list) else [whole]
    data = [event.data for event in SSEClient([body]).events()]
    if not data:
        raise ValueError
    lines = dict.fromkeys(line for line in body.splitlines() if line and not line.startswith(b"data:"))
    received.last_data = data[-1].strip()
    received.around += [line.decode(errors="replace") for line in lines]
    # Some gateways end the stream of any API as OpenAI's does.
    ends = ("", "[DONE]", api.file.streaming.done if api.file.streaming else "")
    return [json.loads(one) for one in data if one.strip() not in ends]


def _add_strings(
    value: Any, channel: Channel, channels: dict[Channel, list[str]], known_keys: Container[str]
) -> None:
    """Files the leaves of an event. A number under one of the API's own keys is a count, or a time."""
    if isinstance(value, str):
        channels.setdefault(channel, []).append(value)
    elif isinstance(value, dict):
        for key, inner in value.items():
            if key not in known_keys:  # it may be a value, whatever stands under it
                channels.setdefault((*channel, key), [])
            _add_strings(inner, (*channel, key), channels, known_keys)
    elif isinstance(value, list):
        for inner in value:
            _add_strings(inner, channel, channels, known_keys)
    elif type(value) is int and channel[-1] not in known_keys and "token" not in channel[-1].lower():
        channels.setdefault(channel, []).append(str(value))
