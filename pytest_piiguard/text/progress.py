"""Shows how far the detector is, on a terminal, even while pytest captures all other output."""

import os
from time import monotonic

_WIDTH = 20
_PAUSE = 0.1
# Save the cursor, stop wrapping, write, clear the rest of the line, wrap again, restore the cursor.
_AFTER_CURSOR = "\x1b7\x1b[?7l{}\x1b[K\x1b[?7h\x1b8"


class ProgressBar:
    """Shows a progress bar after the cursor, and leaves the line as it was."""

    def __init__(self, enabled: bool = True, descriptor: int = 1) -> None:
        # pytest redirects the descriptor while an item runs, so keep a copy of the real one.
        is_shown = enabled and os.isatty(descriptor) and os.environ.get("TERM") != "dumb"
        self._terminal = os.dup(descriptor) if is_shown else None
        self._next = 0.0

    def show(self, label: str, done: int, total: int) -> None:
        if self._terminal is not None and (not done or monotonic() >= self._next):
            self._next = monotonic() + _PAUSE
            self._write(f" {label} [{'#' * (_WIDTH * done // total):-<{_WIDTH}}] {done}/{total}")

    def say(self, text: str) -> None:
        self._write(f" {text}")

    def clear(self) -> None:
        self._write("")

    def close(self) -> None:
        if self._terminal is not None:
            os.close(self._terminal)
            self._terminal = None

    def _write(self, text: str) -> None:
        if self._terminal is not None:
            os.write(self._terminal, _AFTER_CURSOR.format(text).encode())
