"""Notes what is logged, printed or warned while a test runs, and who did it. It changes none of that.

`Watch` covers what goes through Python. `Descriptors` copies what reaches standard output and error below
Python, from a child process or from native code. `running` and `wait_for` let a check wait for the threads
and child processes that a test leaves running.
"""

import os
import re
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from multiprocessing import active_children
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from time import sleep
from typing import Any
from unittest.mock import patch

from ..visibility.decoding import as_text
from .journal import Journal, Output, caller, check_watcher
from .watch_libraries import (
    log_samples_in_loguru,
    log_samples_in_structlog,
    watching_loguru,
    watching_structlog,
)
from .watch_logging import LoggingWatch, log_samples_in_logging

_LOG_SAMPLES = {
    "logging": log_samples_in_logging,
    "loguru": log_samples_in_loguru,
    "structlog": log_samples_in_structlog,
}
_IN_THIS_CHILD = ExitStack()  # never closed: a spawned process is watched until it ends

_COPY_INTERVAL = 0.05

_WAIT_INTERVAL = 0.01


class Watch:
    """Patches the logging libraries, the standard streams and warnings, and notes their output."""

    def __init__(self, journal: Journal) -> None:
        self.journal, self.logs = journal, LoggingWatch(journal)
        self._stack = ExitStack()
        self._libraries: list[str] = []
        self._checked: set[str] = set()
        self._streams: list[object] = []

    def start(self) -> None:
        """Starts to watch all that is not watched yet.

        It can be called again, because libraries get imported later and pytest swaps the streams. The watcher
        of each library is checked before its first use.
        """
        for library, log_samples in _LOG_SAMPLES.items():
            if library in sys.modules and library not in self._libraries:
                if library not in self._checked:
                    check_watcher(library, log_samples)
                    self._checked.add(library)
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
        """Undoes all that `start` has patched."""
        self._stack.close()
        self._libraries, self._streams = [], []

    @contextmanager
    def all_warnings(self) -> Iterator[None]:
        """Notes every warning meanwhile, even one that a filter ignores.

        It keeps a filter in first place that reads each warning and matches none.
        """
        reader = _WarningReader(lambda text: self.journal.add(Output(caller(), "a warning", text)))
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
        """Notes what is written to a stream.

        It patches the stream object itself, as a handler may have bound it long ago.
        """
        if not hasattr(stream, "__dict__") or any(stream is one for one in self._streams):
            return
        write = stream.write

        def tapped(text: str) -> Any:
            if isinstance(text, str):
                self.journal.add(Output(caller(), name, text))
            return write(text)

        self._streams.append(stream)
        self._stack.enter_context(patch.object(stream, "write", tapped))

    @contextmanager
    def _spawned_children(self) -> Iterator[None]:
        """Extends the watch to the processes that `multiprocessing` starts meanwhile.

        A forked child inherits the watch. A spawned one starts its own as it unpickles its Process.
        """
        start = BaseProcess.start

        def start_watched(process: Any) -> None:
            if self.journal.listens():
                process._piiguard_watch = _ChildWatch(self.journal, self._libraries, self.logs.ignored)
            start(process)

        with patch.object(BaseProcess, "start", start_watched):
            yield


class _ChildWatch:
    """Starts a watch in the child process that unpickles it."""

    def __init__(self, journal: Journal, libraries: list[str], ignored: tuple[str, ...]) -> None:
        self._arguments = (journal.path, journal.owner, libraries, ignored)

    def __reduce__(self) -> tuple[Any, ...]:
        return _watch_this_child, self._arguments


def _watch_this_child(path: Path, owner: int, libraries: list[str], ignored: tuple[str, ...]) -> None:
    """Watches the current process until it ends, and writes to its parent's journal."""
    for name in libraries:
        import_module(name)
    watch = Watch(Journal(path, owner))
    watch.logs.ignored = ignored
    watch.start()
    _IN_THIS_CHILD.callback(watch.stop)
    _IN_THIS_CHILD.enter_context(watch.all_warnings())


class _WarningReader:
    """Stands in a warning filter in place of a compiled pattern, and so is shown each warning's text."""

    pattern = "(?!)"

    def __init__(self, read: Callable[[str], None]) -> None:
        self.match = read

    def __reduce__(self) -> tuple[Any, ...]:
        return re.compile, (self.pattern,)  # process pools pickle the filters


class Descriptors:
    """Copies what is written to file descriptors 1 and 2, by pointing them at temporary files.

    The files last until `close`, because a child process keeps writing to the one that it inherited.
    """

    def __init__(self) -> None:
        self._stack = ExitStack()
        keep = self._stack.enter_context
        folder = Path(keep(TemporaryDirectory(ignore_cleanup_errors=True)))
        self._files = {
            number: (name, keep((folder / name).open("ab", 0)), keep((folder / name).open("rb", 0)))
            for number, name in ((1, "stdout"), (2, "stderr"))
            # Python goes on writing to a Windows console as to a console, which fails once it is a file.
            if not (sys.platform == "win32" and os.isatty(number))
        }

    def close(self) -> None:
        """Closes and removes the temporary files."""
        self._stack.close()

    @contextmanager
    def copied(self, note: Callable[[str, str], None]) -> Iterator[None]:
        """Copies the output meanwhile, and at the end calls `note` with each stream's name and text.

        The output still reaches the terminal as it comes, so that a debugger stays usable.
        """
        _flush()
        terminals = {number: os.fdopen(os.dup(number), "wb") for number in self._files}
        chunks: dict[str, list[bytes]] = {name: [] for name, _, _ in self._files.values()}
        done = Event()

        def pass_on() -> None:
            last = False
            while not last:
                last = done.wait(_COPY_INTERVAL)
                for number, (name, _, reader) in self._files.items():
                    chunks[name].append(reader.read())
                    terminals[number].write(chunks[name][-1])
                    terminals[number].flush()

        for number, (_, writer, _) in self._files.items():
            os.dup2(writer.fileno(), number)
        thread = Thread(target=pass_on, daemon=True)
        thread.start()
        try:
            yield
        finally:
            _flush()
            done.set()
            thread.join()
            for number, terminal in terminals.items():
                os.dup2(terminal.fileno(), number)
                terminal.close()
            for name, data in chunks.items():
                note(name, as_text(b"".join(data)))


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        if stream and not stream.closed:
            stream.flush()


def running() -> set[object]:
    """Returns the threads and the `multiprocessing` children that are alive."""
    return {*threading.enumerate(), *active_children()}


def wait_for(workers: set[object], seconds: float) -> None:
    """Waits until these threads and processes have ended, for about `seconds` at most.

    It counts steps instead of reading the clock, which a test may have frozen.
    """
    for _ in range(round(seconds / _WAIT_INTERVAL)):
        if not workers & running():
            return
        sleep(_WAIT_INTERVAL)
