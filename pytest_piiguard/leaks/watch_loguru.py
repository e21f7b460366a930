"""Notes what loguru's handlers write, and the record itself where no handler has scrubbed it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any
from unittest.mock import patch

from .journal import Journal, Place, Seen, exception_text
from .watch_logging import Tee

_HINT = "if the sink itself scrubs, that cannot be seen; scrub in a patcher, a filter or a format function"


@contextmanager
def watching_loguru(journal: Journal, logger: Any) -> Iterator[None]:
    """A sink of our own at level 0 makes loguru build every record."""
    handler_class = sys.modules["loguru._handler"].Handler
    add = partial(logger.add, _discard, level=0)
    emit, remove, sink = handler_class.emit, type(logger).remove, add()

    def remove_theirs(own: Any, handler_id: int | None = None) -> None:
        """An application's set-up usually starts by removing every sink."""
        nonlocal sink
        remove(own, handler_id)
        if handler_id in (None, sink) and sink not in logger._core.handlers:
            sink = add()

    def run(handler: Any, record: Any, arguments: tuple[Any, ...], *, for_real: bool) -> None:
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
            parts = {} if handler._is_formatter_dynamic else _parts(record)
            parts[f"as sink {handler._name} gets it"] = str(output[0])
            _note(journal, record, parts, "" if kind in ("FileSink", "StreamSink") else _HINT, handler._id)

    def emit_and_note(handler: Any, record: Any, *arguments: Any) -> None:
        theirs = dict(logger._core.handlers)
        if handler is not theirs.pop(sink, None):
            run(handler, record, arguments, for_real=True)
        elif not theirs:
            _note(journal, record, _parts(record))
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


def plant_in_loguru(journal: Journal, written: str, unwritten: str) -> None:
    logger = sys.modules["loguru"].logger.bind()
    logger._core = type(logger._core)()  # so that it has none of the application's sinks
    logger.add(_discard, level="INFO")
    with watching_loguru(journal, logger):
        logger.info(written)
        logger.debug(unwritten)


def _discard(message: str) -> None:
    """Not a lambda, as an application may pickle its logger for a child process."""


def _parts(record: Any) -> dict[str, object]:
    exception = exception_text(record["exception"])
    return {"message": record["message"], "extras": record["extra"], "exception": exception}


def _note(journal: Journal, record: Any, parts: dict[str, object], hint: str = "", handler: int = 0) -> None:
    place = Place(record["file"].path, record["line"])
    what = f"{record['level'].name} record of loguru"
    journal.add_parts(Seen(place, what, "", record["name"] or "", hint, handler), parts)
