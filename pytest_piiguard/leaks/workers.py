"""The threads and child processes that a test may leave running."""

import threading
from multiprocessing import active_children
from time import sleep

_STEP = 0.01


def running() -> set[object]:
    return {*threading.enumerate(), *active_children()}


def wait_for(workers: set[object], seconds: float) -> None:
    """Counts steps, as a test may have frozen the clock."""
    for _ in range(round(seconds / _STEP)):
        if not workers & running():
            return
        sleep(_STEP)
