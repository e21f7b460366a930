"""Collects what the watchers see during a test, also in child processes.

Each watcher adds `Output` entries to a `Journal`. This module also has the helpers that the watchers share,
and `check_watcher`, which makes sure that a watcher still works.
"""

import json
import os
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from threading import get_ident
from typing import NamedTuple

from .canary import CanaryError
from .objects import texts_logged

RELAYING_PACKAGES = {
    "pytest_piiguard",
    "_pytest",
    "pluggy",
    "loguru",
    "structlog",
    "rich",
    "click",
    "colorama",
}
"""These packages only pass text on, so a leak is never blamed on a line of theirs."""

_WRITTEN, _UNWRITTEN = "planted at a level that is on", "planted at a level that is off"


class CodeLine(NamedTuple):
    """Names a line of source code. It prints relative to the working directory."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file.removeprefix(os.getcwd() + os.sep)}:{self.line}"


class Output(NamedTuple):
    """Holds one piece of output, with the line of code that made it.

    `what` names the kind of output for a message, such as "stdout" or "a warning".
    """

    place: CodeLine | None
    what: str
    text: str
    logger: str = ""
    hint: str = ""
    """This is what to tell the user if the text holds a leak."""
    handler: int = 0
    """This tells apart the copies of a record that several handlers got."""


class Journal:
    """Keeps what was seen until it is taken.

    `owner` is the id of the process that runs the test. A child process cannot reach its parent's list, so it
    appends to a file that the parent reads.
    """

    def __init__(self, path: Path, owner: int) -> None:
        self.path, self.owner = path, owner
        self.muted: int | None = None
        """The output of this thread does not count. It is pytest's own, while it runs no marked test."""
        self._seen: list[Output] = []
        self._bytes_read = 0

    def listens(self) -> bool:
        """Tells whether the output of the current thread counts."""
        return get_ident() != self.muted

    def add(self, seen: Output) -> None:
        """Adds an entry, unless the current thread is muted."""
        if not self.listens():
            return
        if os.getpid() == self.owner:
            self._seen.append(seen)
            return
        with suppress(FileNotFoundError), self.path.open("ab", 0) as file:  # the run may be over
            file.write(json.dumps(seen).encode() + b"\n")

    def add_parts(self, source: Output, parts: Mapping[str, object]) -> None:
        """Adds an entry like `source` for each named part of a log record that holds text.

        The parts are turned into text at once, as the application may change them afterwards.
        """
        for name, part in parts.items():
            if text := "\n".join(one.text for one in texts_logged(part, name)):
                self.add(source._replace(what=f"{source.what} ({name})", text=text))

    def take(self) -> list[Output]:
        """Returns all that came since the last call. Other threads and processes may still be adding."""
        taken = self._seen[:]
        del self._seen[: len(taken)]
        with self.path.open("rb") as file:
            file.seek(self._bytes_read)
            for line in file:
                if line.endswith(b"\n"):
                    self._bytes_read += len(line)
                    place, *rest = json.loads(line)
                    taken.append(Output(place and CodeLine(*place), *rest))
        return taken


def is_ignored(logger: str, ignored: tuple[str, ...]) -> bool:
    """Tells whether a logger is one of the ignored ones or lies below one.

    For example, `is_ignored("app.sql", ("app",))` is `True`.
    """
    return any(f"{logger}.".startswith(f"{name}.") for name in ignored)


def exception_text(info: object) -> str:
    """Returns the traceback of a record's exception tuple, or the empty string if it has none."""
    return "".join(traceback.format_exception(*info)) if isinstance(info, tuple) and info[1] else ""


def caller() -> CodeLine | None:
    """Returns the nearest line on the stack that is not just passing the text on, if there is one."""
    for frame, line in traceback.walk_stack(sys._getframe()):
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package == "_pytest" and frame.f_code.co_name.startswith("pytest_"):
            break
        if package not in RELAYING_PACKAGES and package not in sys.stdlib_module_names:
            return CodeLine(frame.f_code.co_filename, line)
    return None


LogSamples = Callable[[Journal, str, str], None]
"""Such a function watches a logger of its own with the journal, and logs two texts.

The first is logged at a level that is on, and the second at a level that is off.
"""


def check_watcher(library: str, log_samples: LogSamples) -> None:
    """Raises unless the watcher of a logging library sees two sample records.

    The watchers patch their libraries' internals. If a release moved those, every leak would pass in silence.
    Neither record reaches the application's handlers.
    """
    journal = Journal(Path(os.devnull), os.getpid())
    try:
        log_samples(journal, _WRITTEN, _UNWRITTEN)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
    else:
        seen = "\n".join(one.text for one in journal.take())
        cause = next(
            (f"a record {text} was not seen" for text in (_WRITTEN, _UNWRITTEN) if text not in seen), ""
        )
    if cause:
        version = getattr(sys.modules[library], "__version__", "") if library != "logging" else ""
        raise CanaryError(
            f"{f'{library} {version}'.strip()} cannot be watched, so a leak through it would pass ({cause}); "
            "use another release of it, or a later pytest-piiguard"
        )
