"""Finds out what a logging filter, formatter or handler, or a structlog processor, makes of a record.

`writer_for` turns any of these into one kind of function, from a record to the text that would be written.

A handler is the hard case, because the record must not reach its file, queue or socket. Where we can put
something of ours in their place, the handler runs. Otherwise only its filters and its formatter run, and
`_inspect_handler` reads its source code to learn whether it would use that formatter.
"""

import ast
import inspect
import io
import logging
import pickle
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, partial
from logging.handlers import BufferingHandler, HTTPHandler, MemoryHandler, QueueHandler, SocketHandler
from types import FunctionType
from typing import Any, Literal, NamedTuple, NoReturn
from urllib.parse import parse_qsl

from ..errors import DetectorError
from ..patching import patched
from .base import takes_arguments, wrong_type
from .templates import strings_in


class Unformattable:
    """Stands for a record whose message and arguments no longer fit each other."""


Written = str | Literal[False] | Unformattable
"""This is what is written of a record.

It is False for a record that was dropped, so that `blocks = { returns = false }` can make that a refusal.
"""

STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}
_FIELDS_WITH_TEXT = {"msg", "message", "args", "exc_info", "exc_text", "stack_info"}
_PLAIN_FORMATTER = logging.Formatter()
LOGGING_MODULES = {"logging", "logging.handlers"}


def writer_for(guard: Any) -> Callable[[logging.LogRecord], Written]:
    """Returns a function that gives a record to the guard, and returns all that would be written of it."""
    if isinstance(guard, logging.Handler):
        return partial(_through_handler, guard)
    if isinstance(guard, logging.Formatter):
        return partial(_formatted, guard.format)
    if isinstance(guard, logging.Logger):
        raise DetectorError("a Logger cannot take log: name one of its handlers or filters")
    if hasattr(guard, "filter"):
        return partial(_through_filter, guard.filter)
    if takes_arguments(guard, 1):
        return partial(_through_filter, guard)
    if takes_arguments(guard, 3):
        return partial(_through_processor, guard)
    raise DetectorError(
        f"a {type(guard).__name__} cannot take log: it must be a logging filter, formatter or handler, "
        "or a structlog processor, which is a function of (logger, method_name, event_dict)"
    )


def _filtered(filter: Callable[..., Any], record: logging.LogRecord) -> logging.LogRecord | Written:
    """Runs a filter, and returns the record that goes on, or else False or `Unformattable`."""
    verdict = filter(record)
    if not verdict:
        return False
    if isinstance(verdict, logging.LogRecord) and sys.version_info >= (3, 12):  # before, it is only true
        record = verdict
    try:
        record.getMessage()
    except (TypeError, ValueError, KeyError):
        return Unformattable()
    return record


def _through_filter(filter: Callable[..., Any], record: logging.LogRecord) -> Written:
    """Returns what may be written of a record after it has passed a filter."""
    kept = _filtered(filter, record)
    return _with_extras(kept) if isinstance(kept, logging.LogRecord) else kept


def _with_extras(record: logging.LogRecord) -> str:
    """Returns what the standard formatter writes, and every extra, since the real formatter is unknown."""
    extras = {name: value for name, value in vars(record).items() if name not in STANDARD_FIELDS}
    return "\n".join([_PLAIN_FORMATTER.format(record), *strings_in(extras)])


def _formatted(format: Callable[[logging.LogRecord], Any], record: logging.LogRecord) -> str:
    """Returns the line that a formatter makes of a record, and raises if that is no string."""
    line = format(record)
    if not isinstance(line, str):
        raise wrong_type(line, "a string")
    return line


def _through_handler(handler: logging.Handler, record: logging.LogRecord) -> Written:
    """Returns what a handler would write. Nothing reaches its own file, queue or socket."""
    inner = {name: one for name, one in vars(handler).items() if isinstance(one, logging.Handler)}
    is_custom = {handler.emit.__module__, handler.handle.__module__} - LOGGING_MODULES
    if is_custom and (inner or "stream" in vars(handler)):
        return _emitted(handler, inner, record)
    kind: type = type(handler)
    own = _inspect_handler(kind) if is_custom else _HandlerCode(calls_super=True)
    if isinstance(handler, SocketHandler | HTTPHandler) and own.calls_super:
        return _sent(handler, record)
    kept = _filtered(handler.filter, record)
    if not isinstance(kept, logging.LogRecord):
        return kept
    if isinstance(handler, QueueHandler):
        return _with_extras(handler.prepare(kept))
    if isinstance(handler, MemoryHandler) and handler.target:
        return _through_handler(handler.target, kept)
    formats = own.may_format or (own.calls_super and not isinstance(handler, BufferingHandler))
    return _formatted(handler.format, kept) if formats and not own.reads_message else _with_extras(kept)


class _FakeConnection:
    """Takes the place of a socket or an HTTP connection, and keeps the fields of each record that is sent."""

    def __init__(self) -> None:
        self.fields: list[tuple[str, object]] = []

    def send_pickled(self, data: bytes) -> None:
        try:
            self.fields += pickle.loads(data[4:]).items()  # made in this process, by the handler
        except Exception:  # the handler has a format of its own
            self.fields.append(("message", data.decode(errors="replace")))

    def putrequest(self, method: str, url: str) -> None:
        self.fields += parse_qsl(url.partition("?")[2])

    def send(self, data: bytes) -> None:
        self.fields += parse_qsl(data.decode())

    def putheader(self, *header: object) -> None:
        """Does nothing, since the headers, like the response, hold nothing of the record."""

    endheaders = getresponse = putheader


def _sent(handler: logging.Handler, record: logging.LogRecord) -> Written:
    """Returns what a handler would send over the network: the record's fields, whatever its formatter."""
    connection = _FakeConnection()
    ours = {
        "send": connection.send_pickled,
        "getConnection": lambda *_: connection,
        "handleError": _raise_again,
    }
    with patched(handler, ours):
        handler.handle(record)
    fields = [
        value for name, value in connection.fields if name in _FIELDS_WITH_TEXT or name not in STANDARD_FIELDS
    ]
    return "\n".join(strings_in(fields)) if connection.fields else False


class _StandInHandler(logging.Handler):
    """Takes the place of a handler to which the user's passes its records, and keeps what it would write."""

    def __init__(self, original: logging.Handler, stream: io.StringIO) -> None:
        super().__init__()
        self._original, self._stream = original, stream

    def emit(self, record: logging.LogRecord) -> None:
        written = _through_handler(self._original, record)
        if isinstance(written, str):
            self._stream.write(written)


def _emitted(
    handler: logging.Handler, inner: Mapping[str, logging.Handler], record: logging.LogRecord
) -> Written:
    """Runs an `emit` of the user's own, and returns what it wrote.

    Meanwhile its stream, and the handlers behind it, are replaced by ours.
    """
    stream = io.StringIO()
    stand_ins: dict[str, object] = {name: _StandInHandler(one, stream) for name, one in inner.items()}
    with patched(handler, {**stand_ins, "stream": stream, "handleError": _raise_again}):
        handler.handle(record)
        handler.flush()
    return stream.getvalue() or False


def _raise_again(record: logging.LogRecord) -> NoReturn:
    """Raises the exception that a handler has caught, where `logging` would print it and go on."""
    raise


def _through_processor(processor: Callable[..., Any], record: logging.LogRecord) -> Written:
    """Gives a record to a structlog processor as an event, and returns the strings of its result.

    The event is as it stands after structlog's `format_exc_info`, and before its renderer.
    """
    event = {name: value for name, value in vars(record).items() if name not in STANDARD_FIELDS}
    event["event"] = record.getMessage() if isinstance(record.args, dict) else record.msg
    if record.args and isinstance(record.args, tuple):
        event["positional_args"] = record.args
    if record.exc_info:
        event["exception"] = _PLAIN_FORMATTER.formatException(record.exc_info)
    try:
        result = processor(None, record.levelname.lower(), event)
    except BaseException as error:
        if type(error).__name__ == "DropEvent":
            return False
        raise
    if not isinstance(result, Mapping | str | bytes | tuple):
        raise wrong_type(result, "the event dict")
    return result.decode(errors="replace") if isinstance(result, bytes) else "\n".join(strings_in(result))


class _HandlerCode(NamedTuple):
    """Says what a handler's own code does with a record."""

    calls_super: bool = False
    may_format: bool = False
    """If true, it uses its formatter, or hands itself to a function that may."""
    reads_message: bool = False
    """If true, it takes the message from the record itself, past any formatter."""


@cache
def _inspect_handler(kind: type) -> _HandlerCode:
    """Reads the source of a handler class's methods. They are not run, since they may use the network."""
    found: set[str] = set()
    for base in kind.__mro__:
        for name, method in vars(base).items() if base.__module__ not in LOGGING_MODULES else ():
            if isinstance(method, FunctionType) and name not in ("__init__", "filter", "format"):
                with suppress(OSError, SyntaxError):  # without its source, it counts as sending the record
                    found.update(_uses_in(ast.parse(textwrap.dedent(inspect.getsource(method)))))
    reads_message = not found.isdisjoint(("record.getMessage", "record.msg", "record.args"))
    may_format = not found.isdisjoint(("self", "self.format", "self.formatter"))
    return _HandlerCode("super().emit" in found, may_format, reads_message)


def _uses_in(method: ast.Module) -> Iterator[str]:
    """Yields what a method reads, as in "self.format" or "record.msg", and "self" if it passes that on."""
    nodes = list(ast.walk(method))
    own = next((node.arg for node in nodes if isinstance(node, ast.arg)), "")
    for node in nodes:
        if isinstance(node, ast.Call) and any(getattr(one, "id", None) == own for one in node.args):
            yield "self"
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
            owner = ast.unparse(node.value).partition("(")[0]
            sort = {own: "self", "super": "super()"}.get(owner, "record")
            yield f"{sort}.{node.attr}"
