"""OpenAI's formats for a reply, whole and streamed: written as a provider, and read as a client."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...errors import DetectorError
from ...redaction.carriers.templates import strings_in

TOOL, CALL_ID = "save_note", "call_1"

_HEAD = {"id": "chatcmpl-piiguard", "created": 1, "model": "piiguard"}
_BOOKKEEPING = (*_HEAD, "object", "usage", "system_fingerprint", "index", "finish_reason", "role", "type")
"""Fields that hold no text. Their ids and clocks would match a value now and then."""
_DONE = "[DONE]"


@dataclass(frozen=True)
class Script:
    """What the provider is to say: the chunks of a stream, which are joined for a whole reply."""

    pieces: Sequence[str]
    as_tool_call: bool = False

    @property
    def finish_reason(self) -> str:
        return "tool_calls" if self.as_tool_call else "stop"


@dataclass
class Received:
    """What reached the client."""

    content: str = ""
    arguments: str = ""
    """Of the tool call."""
    elsewhere: list[str] = field(default_factory=list)
    error: str = ""
    """The event with which a stream broke off, as JSON."""
    error_code: str = ""


def whole_reply(script: Script) -> bytes:
    text = "".join(script.pieces)
    message: dict[str, Any] = {"role": "assistant", "content": text}
    if script.as_tool_call:
        message |= {"content": None, "tool_calls": [_call(text)]}
    choice = {"index": 0, "message": message, "finish_reason": script.finish_reason}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return json.dumps({**_HEAD, "object": "chat.completion", "choices": [choice], "usage": usage}).encode()


def streamed_reply(script: Script) -> Iterator[bytes]:
    """Server-sent events."""
    if script.as_tool_call:
        yield _event({"role": "assistant", "content": None, "tool_calls": [{"index": 0, **_call("")}]})
        for piece in script.pieces:
            yield _event({"tool_calls": [{"index": 0, "function": {"arguments": piece}}]})
    else:
        yield _event({"role": "assistant", "content": ""})
        for piece in script.pieces:
            yield _event({"content": piece})
    yield _event({}, script.finish_reason)
    yield f"data: {_DONE}\n\n".encode()


def _call(arguments: str) -> dict[str, Any]:
    return {"id": CALL_ID, "type": "function", "function": {"name": TOOL, "arguments": arguments}}


def _event(delta: dict[str, Any], finish_reason: str | None = None) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return (
        f"data: {json.dumps({**_HEAD, 'object': 'chat.completion.chunk', 'choices': [choice]})}\n\n".encode()
    )


def read_reply(body: bytes) -> Received:
    """Takes either form, since a gateway may answer a request for a stream with a whole reply."""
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
    if body.lstrip().startswith("{"):
        yield json.loads(body)
        return
    data = re.findall(r"^data: ?([^\r\n]*)", body, re.MULTILINE)
    if not data:
        raise ValueError
    yield from (json.loads(one) for one in data if one.strip() not in ("", _DONE))


def _texts_in(fields: dict[str, Any]) -> Iterator[str]:
    return strings_in([value for name, value in fields.items() if name not in _BOOKKEEPING])
