"""Watches loguru and structlog, as `watch_logging` watches the standard library.

For loguru it notes what the handlers write, and the record itself where no handler has scrubbed it. For
structlog it notes what the processors put out, so that one that redacts is given its due. In both, a record
whose level is off counts as what it would write if the level were on.
"""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any
from unittest.mock import patch

from .journal import CodeLine, Journal, Output, caller, exception_text
from .watch_logging import LoggingWatch, Tee

_SINK_HINT = (
    "if the sink itself scrubs, that cannot be seen; scrub in a patcher, a filter or a format function"
)

_LEVELS = {"debug": 10, "info": 20, "warning": 30, "error": 40}


@contextmanager
def watching_loguru(journal: Journal, logger: Any) -> Iterator[None]:
    """Notes what loguru logs meanwhile.

    A sink of our own at level 0 makes loguru build every record. Each handler runs as a copy whose sink also
    keeps the output. For a level that is off, that copy writes nothing.
    """
    handler_class = sys.modules["loguru._handler"].Handler
    add = partial(logger.add, _discard, level=0)
    emit, remove, sink = handler_class.emit, type(logger).remove, add()

    def remove_theirs(own: Any, handler_id: int | None = None) -> None:
        """Removes sinks as asked, and puts ours back.

        An application's set-up usually starts by removing every sink.
        """
        nonlocal sink
        remove(own, handler_id)
        if handler_id in (None, sink) and sink not in logger._core.handlers:
            sink = add()

    def run(handler: Any, record: Any, arguments: tuple[Any, ...], *, for_real: bool) -> None:
        """Runs a copy of a handler and notes its output. Only `for_real` does that reach the sink."""
        output: list[str] = []
        twin = object.__new__(handler_class)
        vars(twin).update(vars(handler))
        twin._sink = Tee(handler._sink if for_real else None, output)
        twin._queue = Tee(handler._queue if for_real else None, output)
        if not for_real:
            twin._levelno = 0
        emit(twin, record, *arguments)
        kind = type(handler._sink).__name__
        if output and not (for_real and kind == "StandardSink" and not handler._enqueue):  # watched there
            parts = {} if handler._is_formatter_dynamic else _loguru_parts(record)
            parts[f"as sink {handler._name} gets it"] = str(output[0])
            _note_loguru_record(
                journal, record, parts, "" if kind in ("FileSink", "StreamSink") else _SINK_HINT, handler._id
            )

    def emit_and_note(handler: Any, record: Any, *arguments: Any) -> None:
        theirs = dict(logger._core.handlers)
        if handler is not theirs.pop(sink, None):
            run(handler, record, arguments, for_real=True)
        elif not theirs:
            _note_loguru_record(journal, record, _loguru_parts(record))
        elif all(one.levelno > record["level"].no for one in theirs.values()):
            for one in theirs.values():
                with suppress(Exception):  # the application would not have run this
                    run(one, record, arguments, for_real=False)

    try:
        with (
            patch.object(type(logger), "remove", remove_theirs),
            patch.object(handler_class, "emit", emit_and_note),
        ):
            yield
    finally:
        with suppress(ValueError):  # removed through a reference that was taken earlier
            logger.remove(sink)


def log_samples_in_loguru(journal: Journal, written: str, unwritten: str) -> None:
    """Logs two texts to a watched loguru logger of its own, for `check_watcher`."""
    logger = sys.modules["loguru"].logger.bind()
    logger._core = type(logger._core)()  # so that it has none of the application's sinks
    logger.add(_discard, level="INFO")
    with watching_loguru(journal, logger):
        logger.info(written)
        logger.debug(unwritten)


def _discard(message: str) -> None:
    """Drops a message. It is not a lambda, as an application may pickle its logger for a child process."""


def _loguru_parts(record: Any) -> dict[str, object]:
    """Returns the parts of a loguru record that may hold a value, by name."""
    exception = exception_text(record["exception"])
    return {"message": record["message"], "extras": record["extra"], "exception": exception}


def _note_loguru_record(
    journal: Journal, record: Any, parts: dict[str, object], hint: str = "", handler: int = 0
) -> None:
    place = CodeLine(record["file"].path, record["line"])
    what = f"{record['level'].name} record of loguru"
    journal.add_parts(Output(place, what, "", record["name"] or "", hint, handler), parts)


@contextmanager
def watching_structlog(journal: Journal, logs: LoggingWatch) -> Iterator[None]:
    """Notes what structlog's processors put out meanwhile.

    An event that goes on to the standard library is left to `logs`.
    """
    structlog: Any = sys.modules["structlog"]
    process = structlog.BoundLoggerBase._process_event
    by_level = structlog.stdlib.filter_by_level

    def note(method: str, output: Any) -> None:
        journal.add_parts(Output(caller(), f"{method.upper()} event of structlog", ""), {"output": output})

    def note_unwritten(logger: Any, method: str, event: object, fields: object) -> None:
        if not journal.listens():
            return
        others = [one for one in logger._processors if one is not by_level]
        with suppress(Exception, structlog.DropEvent):  # the application would not have run this
            unfiltered = structlog.BoundLoggerBase(logger._logger, others, logger._context)
            output = process(unfiltered, method, event, fields)
            if isinstance(logger._logger, logging.Logger):
                logs.note_unwritten(logger._logger, _logging_record(logger._logger, method, *output))
            else:
                note(method, output)

    def process_and_note(logger: Any, method: str, event: object, fields: object) -> Any:
        try:
            output = process(logger, method, event, fields)
        except structlog.DropEvent:
            if by_level in logger._processors:
                note_unwritten(logger, method, event, fields)
            raise
        if not isinstance(logger._logger, logging.Logger):  # which makes a record of its own
            note(method, output)
        return output

    def unwritten(method: str, is_async: bool) -> Callable[..., Any]:
        def log(logger: Any, /, event: object = None, *arguments: object, **fields: object) -> None:
            note_unwritten(logger, method, event, fields | ({"arguments": arguments} if arguments else {}))

        async def awaited(*arguments: Any, **fields: Any) -> None:
            log(*arguments, **fields)

        return awaited if is_async else log

    with ExitStack() as stack:
        stack.enter_context(patch.object(structlog.BoundLoggerBase, "_process_event", process_and_note))
        for least in (logging.INFO, logging.WARNING, logging.ERROR, logging.CRITICAL):
            below = [name for name, level in _LEVELS.items() if level < least]
            methods: dict[str, Any] = {name: unwritten(name, is_async=False) for name in below}
            methods |= {f"a{name}": unwritten(name, is_async=True) for name in below}
            stack.enter_context(patch.multiple(structlog.make_filtering_bound_logger(least), **methods))
        yield


def log_samples_in_structlog(journal: Journal, written: str, unwritten: str) -> None:
    """Logs two texts to a watched structlog logger of its own, for `check_watcher`."""
    structlog: Any = sys.modules["structlog"]
    kind = structlog.make_filtering_bound_logger(logging.INFO)
    with watching_structlog(journal, LoggingWatch(journal)):
        logger = kind(structlog.ReturnLogger(), [structlog.processors.KeyValueRenderer()], {})
        logger.info(written)
        logger.debug(unwritten)


def _logging_record(logger: logging.Logger, method: str, arguments: Any, options: Any) -> logging.LogRecord:
    """Returns the record that `logging` would have made of the output of structlog's processors."""
    path, line = caller() or ("", 0)
    message = arguments[0] if arguments else options.get("msg")
    level, extra = _LEVELS.get(method, logging.ERROR), options.get("extra")
    return logger.makeRecord(logger.name, level, path, line, message, arguments[1:], None, extra=extra)
