"""Provides `takes = "messages"`, which puts the text somewhere in a chat history in OpenAI's format.

The layout says in which kind of place the text stands, under which role, and how far back in the history.
Small talk fills the other turns. Each message is a template, which `templates` fills in and reads back.
"""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from types import MappingProxyType
from typing import Any, NamedTuple

from ..model import Document, Returned, Tags
from ..visibility.alignment import Pair, earliest, latest
from .base import Carrier, Shipment, pick, travels_as_number, wrong_type
from .templates import NUMBERS, PNG, TEXT, Encoded, Fixed, filled, read, strings_in

Message = dict[str, Any]

PLACES = ("content", "content", "content_part", "tool_arguments", "tool_result", "repeated")
ROLES = ("user", "user", "assistant", "system", "developer")
TURNS = ("last", "last", "first", "first", "middle", "middle", "distant")

_EXCHANGES_AFTER = {"only": 0, "last": 0, "first": 1, "middle": 1, "distant": 11}
_IMAGE = Fixed(f"data:image/png;base64,{PNG}")
_ARGUMENTS = {
    "string": {"note": TEXT},
    "list": {"notes": ["ok", TEXT]},
    "nested": {"form": {"fields": [{"note": TEXT}]}},
    "number": {"note": TEXT, "numbers": NUMBERS},
}


class MessagesCarrier(Carrier):
    """Puts a text into a message's content, the arguments of a tool call, or a tool's result."""

    name = "messages"
    tag_names = ("place", "role", "turn", "form", "part", "call", "escapes")
    plainest = MappingProxyType({"place": "content", "role": "user", "turn": "only"})
    plainest_is = "as one user message"

    def choose_layout(self, document: Document) -> Tags:
        id = document.id
        place = pick(id, "place", PLACES)
        layout = {"place": place, "role": pick(id, "role", ROLES), "turn": pick(id, "turn", TURNS)}
        if travels_as_number(document):
            layout |= {"place": "tool_arguments", "form": "number"}
        elif place == "tool_arguments":
            layout["form"] = pick(id, "form", ("string", "list", "nested"))
        elif place == "tool_result":
            layout |= {"role": "tool", "form": pick(id, "form", ("string", "json", "parts"))}
        elif place == "content_part":
            layout["part"] = pick(id, "part", ("first", "second"))
        if layout["place"] == "tool_arguments":
            layout |= {"role": "assistant", "call": pick(id, "call", ("only", "second"))}
        if layout["place"] == "tool_arguments" or layout.get("form") == "json":
            layout["escapes"] = pick(id, "escapes", ("few", "ascii"))
        return layout

    def pack(self, document: Document, layout: Tags) -> Shipment:
        text = document.text
        turns = _turns(tuple(layout.items()))
        messages = [dict(turn.filler) if turn.filler else filled(turn.template, text) for turn in turns]
        return Shipment(messages, partial(_unpack, turns, text))


class _Turn(NamedTuple):
    """Holds the template of one message in a history."""

    template: Message
    filler: Message | None
    """This is the finished message, if it is only small talk.

    Most messages are, and a finished one is quicker to copy and compare than a template.
    """


@cache
def _turns(layout: tuple[tuple[str, str], ...]) -> list[_Turn]:
    """Returns the turns for a layout, which comes as a tuple of its tags so that it can be cached."""
    turns = []
    for template in _history(dict(layout)):
        is_filler = isinstance(template["content"], str)
        turns.append(_Turn(template, filled(template, "") if is_filler else None))
    return turns


def _history(layout: Tags) -> list[Message]:
    """Returns the templates of a whole conversation, with the text at the layout's turn.

    A provider would accept it: each tool call has its result, and a user speaks in it.
    """
    own, turn = _messages_with_text(layout), layout["turn"]
    history = []
    if turn in ("middle", "last"):
        history += [_message("system", "be brief"), _message("user", "hello"), _message("assistant", "hello")]
    if layout["role"] in ("assistant", "tool"):
        history.append(_message("user", "go on"))
    history += own
    if layout["role"] in ("system", "developer") and not history[:-1]:
        history.append(_message("user", "go on"))
    for _ in range(_EXCHANGES_AFTER[turn]):
        history += [_message("assistant", "done"), _message("user", "go on")]
    return history


def _messages_with_text(layout: Tags) -> list[Message]:
    """Returns the templates of the messages that hold the text, with those that must go with them."""
    place, role, ascii_only = layout["place"], layout["role"], layout.get("escapes") == "ascii"
    if place == "content_part":
        return [_message(role, _parts(role, layout["part"]))]
    if place == "repeated":
        return [_message(role, TEXT), _message("assistant", "once more"), _message("user", TEXT)]
    if place == "tool_arguments":
        arguments = [Encoded(_ARGUMENTS[layout["form"]], ascii_only)]
        if layout["call"] == "second":
            arguments.insert(0, Encoded({}))
        return _tool_calls(arguments, "done")
    if place == "tool_result":
        results = {"string": TEXT, "json": Encoded({"note": TEXT}, ascii_only), "parts": [_text_part(TEXT)]}
        return _tool_calls([Encoded({})], results[layout["form"]])
    return [_message(role, TEXT)]


def _message(role: str, content: Any) -> Message:
    return {"role": Fixed(role), "content": content}


def _text_part(text: Any) -> dict[str, Any]:
    return {"type": Fixed("text"), "text": text}


def _parts(role: str, position: str) -> list[dict[str, Any]]:
    """Returns a content of several parts, with the text as its first or its second text part."""
    parts = [_text_part("see this"), _text_part(TEXT)]
    if role == "user":  # no other role may send an image
        parts.insert(1, {"type": Fixed("image_url"), "image_url": {"url": _IMAGE}})
    return parts if position == "second" else parts[::-1]


def _tool_calls(arguments: Sequence[Encoded], result: Any) -> list[Message]:
    """Returns an assistant's message with a tool call for each of `arguments`, and then their results."""
    calls, results = [], []
    for number, one in enumerate(arguments, 1):
        id = Fixed(f"call_{number}")
        function = {"name": Fixed("save_note"), "arguments": one}
        calls.append({"id": id, "type": Fixed("function"), "function": function})
        results.append({**_message("tool", result), "tool_call_id": id})
    return [{**_message("assistant", None), "tool_calls": calls}, *results]


def _unpack(turns: Sequence[_Turn], text: str, result: Any) -> Returned:
    """Takes a returned history apart. A lost message is a problem, and an added one may hold a copy."""
    if not isinstance(result, list | tuple):
        raise wrong_type(result, "a list of messages")
    for message in result:
        if not isinstance(message, dict | Mapping):
            raise wrong_type(message, "a dict in OpenAI's chat format, for a message")
    returned = Returned()
    pairs = _pairs(turns, text, result)
    if len(pairs) < len(turns):
        returned.fail("lost_message")
    added = dict(enumerate(result))
    for sent, found in pairs:
        turn, message = turns[sent], added.pop(found)
        if message != turn.filler:
            _read_message(turn.template, message, returned)
    returned.elsewhere += strings_in(list(added.values()))
    return returned


def _read_message(sent: Message, found: Mapping[str, Any], returned: Returned) -> None:
    """Reads one returned message beside its template, into `returned`.

    A string and a list of text parts say the same, so a guard may turn either into the other.
    """
    was, now = sent["content"], found.get("content")
    if isinstance(was, list) and isinstance(now, str) and all("text" in part for part in was):
        sent = {**sent, "content": TEXT}
    elif was is not None and not isinstance(was, list) and isinstance(now, list):
        sent = {**sent, "content": [_text_part(was)]}
    read(sent, found, returned)


def _pairs(turns: Sequence[_Turn], text: str, result: Sequence[Mapping[str, Any]]) -> list[Pair]:
    """Pairs the indexes of the messages that were sent with those of the messages that came back.

    A guard may add some, such as an instruction. If the numbers differ, the messages are aligned by their
    roles, as early and as late as possible, and the alignment that shares more words wins.
    """
    if len(result) == len(turns):
        return [(index, index) for index in range(len(turns))]
    sent = [filled(turn.template, text) for turn in turns]
    sent_roles = [message["role"] for message in sent]
    found_roles = [str(message.get("role")) for message in result]

    def shared_words(pairs: list[Pair]) -> int:
        return sum(len(_words(sent[i]) & _words(result[j])) for i, j in pairs)

    return max(earliest(sent_roles, found_roles), latest(sent_roles, found_roles), key=shared_words)


def _words(message: Mapping[str, Any]) -> set[str]:
    return set(" ".join(strings_in(message)).split())
