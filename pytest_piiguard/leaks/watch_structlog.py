"""Notes what structlog's processors put out, so that one that redacts is given its due."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any
from unittest.mock import patch

from .journal import Journal, Seen, caller
from .watch_logging import LoggingWatch

_LEVELS = {"debug": 10, "info": 20, "warning": 30, "error": 40}


@contextmanager
def watching_structlog(journal: Journal, logs: LoggingWatch) -> Iterator[None]:
    structlog: Any = sys.modules["structlog"]
    process = structlog.BoundLoggerBase._process_event
    by_level = structlog.stdlib.filter_by_level

    def note(method: str, output: Any) -> None:
        journal.add_parts(Seen(caller(), f"{method.upper()} event of structlog", ""), {"output": output})

    def note_unwritten(logger: Any, method: str, event: object, fields: object) -> None:
        if not journal.listens():
            return
        others = [one for one in logger._processors if one is not by_level]
        with suppress(Exception, structlog.DropEvent):  # the application would not have run this
            unfiltered = structlog.BoundLoggerBase(logger._logger, others, logger._context)
            output = process(unfiltered, method, event, fields)
            if isinstance(logger._logger, logging.Logger):
                logs.note_unwritten(logger._logger, _record(logger._logger, method, *output))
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


def plant_in_structlog(journal: Journal, written: str, unwritten: str) -> None:
    structlog: Any = sys.modules["structlog"]
    kind = structlog.make_filtering_bound_logger(logging.INFO)
    with watching_structlog(journal, LoggingWatch(journal)):
        logger = kind(structlog.ReturnLogger(), [structlog.processors.KeyValueRenderer()], {})
        logger.info(written)
        logger.debug(unwritten)


def _record(logger: logging.Logger, method: str, arguments: Any, options: Any) -> logging.LogRecord:
    """The record that `logging` would have made of the processors' output."""
    path, line = caller() or ("", 0)
    message = arguments[0] if arguments else options.get("msg")
    level, extra = _LEVELS.get(method, logging.ERROR), options.get("extra")
    return logger.makeRecord(logger.name, level, path, line, message, arguments[1:], None, extra=extra)
