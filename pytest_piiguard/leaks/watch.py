"""Notes what is logged, printed or warned while a test runs, and who did it. It changes none of that."""

import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any
from unittest.mock import patch

from .journal import Journal, Seen, caller
from .self_test import prove
from .watch_logging import LoggingWatch, plant_in_logging
from .watch_loguru import plant_in_loguru, watching_loguru
from .watch_structlog import plant_in_structlog, watching_structlog

_PLANTS = {"logging": plant_in_logging, "loguru": plant_in_loguru, "structlog": plant_in_structlog}
_IN_THIS_CHILD = ExitStack()  # never closed: a spawned process is watched until it ends


class Watch:
    def __init__(self, journal: Journal) -> None:
        self.journal, self.logs = journal, LoggingWatch(journal)
        self._stack = ExitStack()
        self._libraries: list[str] = []
        self._proven: set[str] = set()
        self._streams: list[object] = []

    def start(self) -> None:
        """Watches all that is not watched yet: libraries get imported, and pytest swaps the streams."""
        for library, plant in _PLANTS.items():
            if library in sys.modules and library not in self._libraries:
                if library not in self._proven:
                    prove(library, plant)
                    self._proven.add(library)
                self._libraries.append(library)
                self._watch(library)
        for name in ("stdout", "stderr"):
            self._tap(name, getattr(sys, name))
            self._tap(name, getattr(sys, f"__{name}__"))

    def _watch(self, library: str) -> None:
        if library == "loguru":
            self._stack.enter_context(watching_loguru(self.journal, sys.modules["loguru"].logger))
        elif library == "structlog":
            self._stack.enter_context(watching_structlog(self.journal, self.logs))
        else:
            self._stack.enter_context(self.logs.watching())
            self._stack.enter_context(self._spawned_children())

    def stop(self) -> None:
        self._stack.close()
        self._libraries, self._streams = [], []

    @contextmanager
    def all_warnings(self) -> Iterator[None]:
        """Keeps a filter in first place that reads each warning and matches none."""
        reader = _Reader(lambda text: self.journal.add(Seen(caller(), "a warning", text)))
        entry = ("default", reader, Warning, None, 0)

        def place(at_front: bool) -> None:
            filters: Any = warnings.filters
            others = [one for one in filters if one is not entry]
            filters[:] = [entry, *others] if at_front else others

        def then_first(function: Callable[..., None]) -> Callable[..., None]:
            def change(*arguments: Any, **options: Any) -> None:
                function(*arguments, **options)
                place(at_front=True)

            return change

        names = ("simplefilter", "filterwarnings", "resetwarnings")
        changes: dict[str, Any] = {name: then_first(getattr(warnings, name)) for name in names}
        with warnings.catch_warnings():  # makes Python forget which warnings it has shown
            pass
        with patch.multiple(warnings, **changes):
            place(at_front=True)
            try:
                yield
            finally:
                place(at_front=False)

    def _tap(self, name: str, stream: Any) -> None:
        """Taps the object itself, as a handler may have bound it long ago."""
        if not hasattr(stream, "__dict__") or any(stream is one for one in self._streams):
            return
        write = stream.write

        def tapped(text: str) -> Any:
            if isinstance(text, str):
                self.journal.add(Seen(caller(), name, text))
            return write(text)

        self._streams.append(stream)
        self._stack.enter_context(patch.object(stream, "write", tapped))

    @contextmanager
    def _spawned_children(self) -> Iterator[None]:
        """A forked child inherits the watch. A spawned one starts its own as it unpickles its Process."""
        start = BaseProcess.start

        def start_watched(process: Any) -> None:
            if self.journal.listens():
                process._piiguard_watch = _ChildWatch(self.journal, self._libraries, self.logs.ignored)
            start(process)

        with patch.object(BaseProcess, "start", start_watched):
            yield


class _ChildWatch:
    def __init__(self, journal: Journal, libraries: list[str], ignored: tuple[str, ...]) -> None:
        self._arguments = (journal.path, journal.owner, libraries, ignored)

    def __reduce__(self) -> tuple[Any, ...]:
        return _watch_this_child, self._arguments


def _watch_this_child(path: Path, owner: int, libraries: list[str], ignored: tuple[str, ...]) -> None:
    for name in libraries:
        import_module(name)
    watch = Watch(Journal(path, owner))
    watch.logs.ignored = ignored
    watch.start()
    _IN_THIS_CHILD.callback(watch.stop)
    _IN_THIS_CHILD.enter_context(watch.all_warnings())


class _Reader:
    """Stands in a warning filter in place of a compiled pattern."""

    pattern = "(?!)"

    def __init__(self, read: Callable[[str], None]) -> None:
        self.match = read

    def __reduce__(self) -> tuple[Any, ...]:
        return re.compile, (self.pattern,)  # process pools pickle the filters
