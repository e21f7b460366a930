"""Collects what was seen, also by child processes."""

import json
import os
import sys
import traceback
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from threading import get_ident
from typing import NamedTuple

from .objects import texts_logged

MESSENGERS = {"pytest_piiguard", "_pytest", "pluggy", "loguru", "structlog", "rich", "click", "colorama"}


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file.removeprefix(os.getcwd() + os.sep)}:{self.line}"


class Seen(NamedTuple):
    place: Place | None
    what: str
    text: str
    logger: str = ""
    hint: str = ""
    """What to tell the user if this is a leak."""
    handler: int = 0
    """Tells apart the copies of a record that several handlers got."""


class Journal:
    """A child process cannot reach its parent's list, so it appends to a file that the parent reads."""

    def __init__(self, path: Path, owner: int) -> None:
        self.path, self.owner = path, owner
        self.muted: int | None = None
        """A thread whose output does not count: pytest's own, while it runs no marked test."""
        self._seen: list[Seen] = []
        self._bytes_read = 0

    def listens(self) -> bool:
        return get_ident() != self.muted

    def add(self, seen: Seen) -> None:
        if not self.listens():
            return
        if os.getpid() == self.owner:
            self._seen.append(seen)
            return
        with suppress(FileNotFoundError), self.path.open("ab", 0) as file:  # the run may be over
            file.write(json.dumps(seen).encode() + b"\n")

    def add_parts(self, source: Seen, parts: Mapping[str, object]) -> None:
        """Turns the parts into text at once, as the application may change them afterwards."""
        for name, part in parts.items():
            if text := "\n".join(one.text for one in texts_logged(part, name)):
                self.add(source._replace(what=f"{source.what} ({name})", text=text))

    def take(self) -> list[Seen]:
        """All that came since the last call. Other threads and processes may still be adding."""
        taken = self._seen[:]
        del self._seen[: len(taken)]
        with self.path.open("rb") as file:
            file.seek(self._bytes_read)
            for line in file:
                if line.endswith(b"\n"):
                    self._bytes_read += len(line)
                    place, *rest = json.loads(line)
                    taken.append(Seen(place and Place(*place), *rest))
        return taken


def is_ignored(logger: str, ignored: tuple[str, ...]) -> bool:
    """A name covers the loggers below it: `is_ignored("app.sql", ("app",))` is `True`."""
    return any(f"{logger}.".startswith(f"{name}.") for name in ignored)


def exception_text(info: object) -> str:
    return "".join(traceback.format_exception(*info)) if isinstance(info, tuple) and info[1] else ""


def caller() -> Place | None:
    """The nearest line that is not just passing the text on."""
    for frame, line in traceback.walk_stack(sys._getframe()):
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package == "_pytest" and frame.f_code.co_name.startswith("pytest_"):
            break
        if package not in MESSENGERS and package not in sys.stdlib_module_names:
            return Place(frame.f_code.co_filename, line)
    return None
