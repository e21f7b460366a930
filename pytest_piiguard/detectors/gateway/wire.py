"""Writes a reply in OpenAI's chat format as a provider, and reads one as a client, whole or streamed."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...carriers.templates import strings_in
from ...errors import DetectorError

TOOL, CALL_ID = "save_note", "call_1"

_HEAD = {"id": "chatcmpl-piiguard", "created": 1, "model": "piiguard"}
_BOOKKEEPING = (*_HEAD, "object", "usage", "system_fingerprint", "index", "finish_reason", "role", "type")
"""These fields hold no text. Their ids and clocks would match a value now and then."""
_DONE = "[DONE]"


@dataclass(frozen=True)
class Script:
    """Holds what the provider is to say: the chunks of a stream, which are joined for a whole reply."""

    pieces: Sequence[str]
    as_tool_call: bool = False

    @property
    def finish_reason(self) -> str:
        """Gives the reason with which such a reply ends."""
        return "tool_calls" if self.as_tool_call else "stop"


@dataclass
class Received:
    """Holds what reached the client."""

    content: str = ""
    arguments: str = ""
    """These are the arguments of the tool call."""
    elsewhere: list[str] = field(default_factory=list)
    """These are the strings in all other fields, which may hold a copy of a value."""
    error: str = ""
    """This is the event with which a stream broke off, as JSON."""
    error_code: str = ""


def whole_reply(script: Script) -> bytes:
    """Returns the body of a reply that says the whole script at once."""
    text = "".join(script.pieces)
    message: dict[str, Any] = {"role": "assistant", "content": text}
    if script.as_tool_call:
        message |= {"content": None, "tool_calls": [_tool_call(text)]}
    choice = {"index": 0, "message": message, "finish_reason": script.finish_reason}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return json.dumps({**_HEAD, "object": "chat.completion", "choices": [choice], "usage": usage}).encode()


def streamed_reply(script: Script) -> Iterator[bytes]:
    """Yields the server-sent events of a reply that says the script piece by piece."""
    if script.as_tool_call:
        yield _event({"role": "assistant", "content": None, "tool_calls": [{"index": 0, **_tool_call("")}]})
        for piece in script.pieces:
            yield _event({"tool_calls": [{"index": 0, "function": {"arguments": piece}}]})
    else:
        yield _event({"role": "assistant", "content": ""})
        for piece in script.pieces:
            yield _event({"content": piece})
    yield _event({}, script.finish_reason)
    yield f"data: {_DONE}\n\n".encode()


def _tool_call(arguments: str) -> dict[str, Any]:
    return {"id": CALL_ID, "type": "function", "function": {"name": TOOL, "arguments": arguments}}


def _event(delta: dict[str, Any], finish_reason: str | None = None) -> bytes:
    """Returns one server-sent event with a chunk of the reply."""
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return (
        f"data: {json.dumps({**_HEAD, 'object': 'chat.completion.chunk', 'choices': [choice]})}\n\n".encode()
    )


def read_reply(body: bytes) -> Received:
    """Reads the body of a reply as a client would.

    It takes either form, since a gateway may answer a request for a stream with a whole reply.
    """
    received, content, arguments = Received(), [], []
    try:
        for event in _events_in(body.decode("utf-8-sig")):
            if event.get("error"):
                error = event["error"]
                received.error = json.dumps(error, ensure_ascii=False)
                received.error_code = str(error.get("code")) if isinstance(error, dict) else ""
                continue
            for choice in event.pop("choices", None) or ():
                message = choice.pop("delta", None) or choice.pop("message", None) or {}
                content.append(message.pop("content", None) or "")
                for call in message.pop("tool_calls", None) or ():
                    arguments.append((call.get("function") or {}).get("arguments") or "")
                received.elsewhere += [*_texts_in(message), *_texts_in(choice)]
            received.elsewhere += _texts_in(event)
        received.content, received.arguments = "".join(content), "".join(arguments)
    except (ValueError, AttributeError, TypeError):
        raise DetectorError("the gateway's reply is not in OpenAI's chat format") from None
    return received


def _events_in(body: str) -> Iterator[Any]:
    """Yields the JSON of each event of a stream. A whole reply counts as one event."""
    if body.lstrip().startswith("{"):
        yield json.loads(body)
        return
    data = re.findall(r"^data: ?([^\r\n]*)", body, re.MULTILINE)
    if not data:
        raise ValueError
    yield from (json.loads(one) for one in data if one.strip() not in ("", _DONE))


def _texts_in(fields: dict[str, Any]) -> Iterator[str]:
    """Yields the strings in all fields but those for bookkeeping."""
    return strings_in([value for name, value in fields.items() if name not in _BOOKKEEPING])
