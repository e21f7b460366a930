"""Pauses Python's garbage collector for work that makes many small objects and no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Turns the collector off for a block or a function.

    It would search a large corpus's objects again and again, which takes a quarter of the time. Keep it
    out of a detector's run over a corpus, which may leave cycles that hold large tensors.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
