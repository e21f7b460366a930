"""Tells quadratic work from linear work by CPU time, which a busy machine hardly changes.

One long run is timed against the same number of characters in 32 short ones. Linear work takes the same time
for both, and quadratic work 32 times as long for the one.
"""

import gc
from collections.abc import Sequence
from dataclasses import dataclass, replace
from time import process_time

from ...config.limits import Limits
from ...corpus.limits import RUNS, recipe_of, room_for_a_run, run_of
from ...detectors.base import Detector
from ...model import Document
from ..runner import guarded
from .attempts import attempt

PIECES = 32
_STEPS = ((16_000, 20), (64_000, 6))
"""Sizes of the long run, each with the ratio that is too high. The first spares a plain case the second."""
_NOTICEABLE = 0.05
"""Seconds of CPU time under which no ratio counts."""
_SLOW = 0.5
"""Seconds from which the first step is long enough to clear a detector."""
_TRIES = 3


@dataclass(frozen=True)
class Growth:
    """What was measured on one kind of run."""

    run: str
    recipe: str
    seconds: float
    seconds_in_pieces: float
    quadratic: bool


def measure_growth(detector: Detector, limits: Limits) -> list[Growth]:
    return [_growth(detector, limits, name) for name in RUNS]


def _growth(detector: Detector, limits: Limits, name: str) -> Growth:
    room = room_for_a_run(limits.top_size)
    for size, too_high in _STEPS:
        growth = _timed(detector, limits, name, min(size, room), too_high)
        is_slow_but_linear = _SLOW < growth.seconds < 2 * growth.seconds_in_pieces
        if growth.quadratic or is_slow_but_linear:
            break
    return growth


def _timed(detector: Detector, limits: Limits, name: str, size: int, too_high: int) -> Growth:
    """Every try must look quadratic. No two texts are the same, since a guard may keep its answers."""

    def text(size: int, number: int) -> Document:
        # A blocker may stop at a value before its slow pattern has run.
        document = run_of(name, size, with_values=not detector.policy.blocks)
        ending = " " + "".join("abcdefghij"[int(digit)] for digit in str(number))
        return replace(document, language=limits.language, text=document.text + ending)

    size -= len(" abc")
    for number in range(_TRIES):
        whole = text(size, number)
        seconds = _seconds(detector, limits, [whole])
        pieces = [text(size // PIECES, number * PIECES + piece) for piece in range(PIECES)]
        in_pieces = _seconds(detector, limits, pieces)
        quadratic = seconds > max(_NOTICEABLE, too_high * in_pieces)
        if not quadratic:
            break
    return Growth(name, recipe_of(whole), round(seconds, 4), round(in_pieces, 4), quadratic)


def _seconds(detector: Detector, limits: Limits, documents: Sequence[Document]) -> float:
    """The collector is off meanwhile, as its pauses depend on all else that the process holds."""

    def work() -> float:
        started = process_time()
        for document in documents:
            try:
                detector.exercise(document)
            except Exception as error:
                if not detector.policy.label_for(error):
                    raise
        return process_time() - started

    was_on = gc.isenabled()
    gc.disable()
    try:
        return attempt(lambda: guarded(work, "the detector failed", private=False), documents[0], limits)
    finally:
        if was_on:
            gc.enable()
