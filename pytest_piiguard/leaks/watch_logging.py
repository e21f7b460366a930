"""Watches the standard library's `logging`.

It notes what the handlers write, so that a filter or a formatter that scrubs is given its due. Where no
handler has scrubbed a record, it notes the record itself. A record whose level is off counts too, since the
level may be on elsewhere: it goes through the filters and formatters in a dry run that writes nothing.
"""

import io
import logging
import re
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from copy import copy
from logging import Handler, Logger, LogRecord
from logging.handlers import HTTPHandler, MemoryHandler, QueueHandler, QueueListener, SocketHandler
from typing import Any
from unittest.mock import patch
from weakref import WeakKeyDictionary

from .journal import RELAYING_PACKAGES, CodeLine, Journal, Output, caller, exception_text, is_ignored

_STANDARD = {*vars(logging.makeLogRecord({})), "message", "asctime"}
_HINT = "if {} scrubs inside emit(), that cannot be seen; scrub in its filter or formatter"


class Tee:
    """Stands in for a stream or a queue, and keeps what passes. Without a target, nothing goes further."""

    def __init__(self, target: Any, kept: list[str]) -> None:
        self._target, self._kept = target, kept

    def write(self, text: str) -> Any:
        """Keeps a text, and writes it to the stream."""
        self._kept.append(text)
        return None if self._target is None else self._target.write(text)

    def put(self, text: str) -> None:
        """Keeps a text, and puts it in the queue."""
        self._kept.append(text)
        if self._target is not None:
            self._target.put(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._target, name)


class LoggingWatch:
    """Patches `logging` so that what each record would write is noted in a journal."""

    def __init__(self, journal: Journal) -> None:
        self.ignored: tuple[str, ...] = ()
        """The levels of these loggers are left as they are."""
        self._journal = journal
        self._own_fields: WeakKeyDictionary[LogRecord, set[str]] = WeakKeyDictionary()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Notes what is logged meanwhile.

        Every record is made, whatever the levels say, but handlers get only those that they would have.
        """
        is_enabled, handle, call_handlers = Logger.isEnabledFor, Logger.handle, Logger.callHandlers
        plain_handle = Handler.handle

        def always(logger: Logger, level: int) -> bool:
            watched = self._journal.listens() and not is_ignored(logger.name, self.ignored)
            return watched or is_enabled(logger, level)

        def handle_any(logger: Logger, record: LogRecord) -> None:
            if is_enabled(logger, record.levelno) or sys._getframe(1).f_code.co_name != "_log":
                handle(logger, record)
            else:
                self.note_unwritten(logger, record)

        def note_and_call(logger: Logger, record: LogRecord) -> None:
            if self._journal.listens():
                handlers = _handlers_of(logger)
                taking = _taking(handlers, record)
                if not taking:
                    self._dry_run(handlers, record)
                elif any(type(one).handle is not Handler.handle for one in taking):
                    self._note(record, self._parts(record))
            call_handlers(logger, record)

        def handle_and_note(handler: Handler, record: LogRecord) -> Any:
            if not (self._journal.listens() and _is_the_applications(handler)):
                return plain_handle(handler, record)
            return self._handle(handler, record)

        changes: dict[str, Any] = {
            "isEnabledFor": always,
            "handle": handle_any,
            "callHandlers": note_and_call,
        }
        with patch.multiple(Logger, **changes), patch.object(Handler, "handle", handle_and_note):
            yield

    def note_unwritten(self, logger: Logger, record: LogRecord) -> None:
        """Notes what a record whose level is off would write if the level were on."""
        if passed := _filtered(logger, record):
            self._dry_run(_handlers_of(logger), passed)

    def _handle(self, handler: Handler, record: LogRecord) -> LogRecord | None:
        """Does what `Handler.handle` does, and notes what the handler formats or writes."""
        fields = self._own_fields.setdefault(record, set(vars(record)))
        if not (passed := _filtered(handler, record)):
            return None
        self._own_fields.setdefault(passed, fields)
        formatted: list[str] = []
        written: list[str] = []
        if behind := _handlers_behind(handler):
            self._dry_run_behind(handler, behind, passed)
        handler.acquire()
        try:
            # Only the lock makes it safe to change the handler for a moment.
            with _tapped(handler, formatted, written) if handler.lock else nullcontext():
                handler.emit(passed)
        finally:
            handler.release()
            if not behind:
                self._note_output(handler, passed, written or formatted, wrote=bool(written))
        return passed

    def _dry_run(self, handlers: list[Handler], record: LogRecord) -> None:
        """Runs the handlers' filters and formatters on a copy of the record. Nothing is written."""
        fields = self._own_fields.get(record, set(vars(record)))
        record = copy(record)
        self._own_fields[record] = fields
        if not handlers:
            self._note(record, self._parts(record))
        for handler in _taking(handlers, record) or handlers:
            try:
                if not (passed := _filtered(handler, record)):
                    continue
                if behind := _handlers_behind(handler):
                    self._dry_run_behind(handler, behind, passed)
                else:
                    self._note_output(handler, passed, [handler.format(passed)])
            except Exception:  # the application would not have run this
                self._note(record, self._parts(record))

    def _dry_run_behind(self, relay: Handler, behind: list[Handler], record: LogRecord) -> None:
        """Makes a dry run of the handlers behind a queue or a buffer.

        They may get the real record only after the test.
        """
        if isinstance(relay, QueueHandler) and relay.formatter:
            with suppress(Exception):  # emit() reports it
                record = relay.prepare(copy(record))
        self._dry_run(behind, record)

    def _note_output(
        self, handler: Handler, record: LogRecord, output: list[str], wrote: bool = False
    ) -> None:
        """Notes a handler's output for a record.

        If the application's own code made the text, it is taken at its word. Otherwise the parts of the
        record count too. `wrote` says that the output was seen on its way to the stream.
        """
        own_emit = not _is_standard(type(handler).emit)
        own_format = not _is_standard(type(handler).format)
        own_formatter = handler.formatter is not None and not _is_standard(type(handler.formatter))
        # These pass on the whole record, whatever their formatter makes of the message.
        passes_on = isinstance(handler, QueueHandler | SocketHandler | HTTPHandler)
        trusted = output and (own_format or own_formatter or wrote) and not passes_on
        name = type(handler).__name__
        parts = {} if trusted else self._parts(record, all_extras=not output)
        parts[f"as {name} writes it"] = "".join(one for one in output if isinstance(one, str))
        may_scrub = own_emit and type(handler).__module__.partition(".")[0] not in RELAYING_PACKAGES
        self._note(record, parts, _HINT.format(name) if may_scrub else "", id(handler))

    def _parts(self, record: LogRecord, all_extras: bool = False) -> dict[str, object]:
        """Returns the parts of a record that may hold a value, by name.

        A field that a handler's filter added is left out, as it counts only if it is written. `all_extras`
        keeps it in, for when that is unknown.
        """
        parts: dict[str, object] = {"message": record.msg}
        with suppress(Exception):  # arguments that do not fit the format are still read below
            parts["message"] = record.getMessage()
        parts |= {"arguments": record.args, "stack": record.stack_info}
        fields = vars(record) if all_extras else self._own_fields.get(record, vars(record))
        parts["extras"] = {
            key: one for key, one in vars(record).items() if key in fields and key not in _STANDARD
        }
        parts["exception"] = record.exc_text or exception_text(record.exc_info)
        return parts

    def _note(self, record: LogRecord, parts: dict[str, object], hint: str = "", handler: int = 0) -> None:
        """Adds the parts of a record to the journal, with the line of the application that logged it."""
        relayed = not RELAYING_PACKAGES.isdisjoint(re.split(r"[/\\]", record.pathname)[-2:-1])
        place = caller() if relayed else CodeLine(record.pathname, record.lineno)
        what = f"{record.levelname} record of logger {record.name!r}"
        self._journal.add_parts(Output(place, what, "", record.name or "", hint, handler), parts)


class _OwnLogger(Logger):
    """Makes its records without the application's factory, which may scrub them."""

    def makeRecord(self, *arguments: Any, **options: Any) -> LogRecord:
        return LogRecord(*arguments[:7])


def log_samples_in_logging(journal: Journal, written: str, unwritten: str) -> None:
    """Logs two texts to watched loggers of its own, for `check_watcher`."""
    logger = _OwnLogger("pytest_piiguard.self_test", logging.DEBUG)  # it has no parent, so no other handler
    logger.addHandler(logging.StreamHandler(io.StringIO()))
    with LoggingWatch(journal).watching():
        logger.debug(written)
        logger = _OwnLogger(logger.name, logging.ERROR)
        logger.debug(unwritten)


@contextmanager
def _tapped(handler: Any, formatted: list[str], written: list[str]) -> Iterator[None]:
    """Keeps what a handler formats meanwhile, and what an `emit` of its own writes to its stream."""
    format_record = handler.format

    def format_and_keep(record: LogRecord) -> str:
        formatted.append(format_record(record))
        return formatted[-1]

    with ExitStack() as stack:
        stack.enter_context(patch.object(handler, "format", format_and_keep))
        stream = vars(handler).get("stream")
        if stream is not None and not _is_standard(type(handler).emit):
            handler.stream = tee = Tee(stream, written)

            @stack.callback
            def restore() -> None:
                if handler.stream is tee:  # else the file was rotated
                    handler.stream = stream

        yield


def _filtered(filterer: logging.Filterer, record: LogRecord) -> LogRecord | None:
    """Returns the record that the filters let through, which may be a new one, or None if they drop it."""
    passed = filterer.filter(record)
    if isinstance(passed, LogRecord):
        return passed
    return record if passed else None


def _is_standard(code: Callable[..., object]) -> bool:
    """Tells whether a class or a function is the standard library's own."""
    return code.__module__ in ("logging", "logging.handlers")


def _is_the_applications(handler: Handler) -> bool:
    """Tells whether a handler is neither a null handler nor one of pytest's."""
    return not (isinstance(handler, logging.NullHandler) or type(handler).__module__.startswith("_pytest."))


def _handlers_of(logger: Logger) -> list[Handler]:
    """Returns the application's handlers that a logger's records reach, with those of its parents."""
    above = _handlers_of(logger.parent) if logger.parent and logger.propagate else []
    return [*filter(_is_the_applications, logger.handlers), *above]


def _taking(handlers: list[Handler], record: LogRecord) -> list[Handler]:
    """Returns the handlers whose level lets the record in."""
    return [handler for handler in handlers if record.levelno >= handler.level]


def _handlers_behind(handler: Handler) -> list[Handler]:
    """Returns the handlers to which a buffer or a queue passes its records on."""
    if isinstance(handler, MemoryHandler) and handler.target:
        return [handler.target]
    if isinstance(handler, QueueHandler):
        for thread in threading.enumerate():
            listener = getattr(getattr(thread, "_target", None), "__self__", None)
            if isinstance(listener, QueueListener) and listener.queue is handler.queue:
                return list(listener.handlers)
    return []
