"""Copies what reaches standard output and error below Python: from a child process, or from native code."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

from .code_pages import as_text

_PAUSE = 0.05


class Descriptors:
    """The files last until `close`, because a child process keeps writing to the one that it inherited."""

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
        self._stack.close()

    @contextmanager
    def copied(self, note: Callable[[str, str], None]) -> Iterator[None]:
        """The output still reaches the terminal as it comes, so that a debugger stays usable."""
        _flush()
        terminals = {number: os.fdopen(os.dup(number), "wb") for number in self._files}
        chunks: dict[str, list[bytes]] = {name: [] for name, _, _ in self._files.values()}
        done = Event()

        def pass_on() -> None:
            last = False
            while not last:
                last = done.wait(_PAUSE)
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
