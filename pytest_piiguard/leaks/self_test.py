"""Has a watcher of logs show that it sees a planted record.

The watchers patch their libraries' internals. If a release moved those, every leak would pass in silence.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from .canary import CanaryError
from .journal import Journal

Plant = Callable[[Journal, str, str], None]
"""Watches a logger of its own with the journal. Logs one text at a level that is on, and one that is off."""

_WRITTEN, _UNWRITTEN = "planted at a level that is on", "planted at a level that is off"


def prove(library: str, plant: Plant) -> None:
    """Raises unless the watcher sees both records. Neither reaches the application's handlers."""
    journal = Journal(Path(os.devnull), os.getpid())
    try:
        plant(journal, _WRITTEN, _UNWRITTEN)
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
