"""Runs the corpus `limits`, on which a guard may fail open, crash, hang or take quadratic time.

The texts go one at a time, each under a time-out. Nothing is cached, since time is under test.

Quadratic work is told from linear work by CPU time, which a busy machine hardly changes. One long run of
characters is timed against the same number in 32 short ones. Linear work takes the same time for both, and
quadratic work 32 times as long for the one.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from time import process_time
from typing import TypeVar

from ..collector import collector_paused
from ..config.settings import Limits
from ..corpus.limits import RUNS, recipe_of, room_for_a_run, run_of
from ..detectors.base import Detector
from ..detectors.calling import Progress, guarded
from ..detectors.timeouts import Alarm, Hang
from ..entities import Labels
from ..errors import DetectorError
from ..model import LIMITS, Answer, Document, Prediction, Refusal
from ..scoring.scorer import Outcome, Scores, score
from ..text.printing import counted
from .asking import prepare
from .detection import Run, run_detector

T = TypeVar("T")
_MAY_BE_TOO_LONG = 1_000

PIECES = 32
_STEPS = ((16_000, 20), (64_000, 6))
"""These are sizes of the long run, each with the ratio that is too high. The first settles a plain case."""
_NOTICEABLE = 0.05
"""Under so many seconds of CPU time, no ratio counts."""
_SLOW = 0.5
"""From so many seconds on, the first step is long enough to clear a detector."""
_TRIES = 3


@dataclass(frozen=True)
class Growth:
    """Holds the timings for one kind of long input, which is a run of like characters."""

    run: str
    recipe: str
    seconds: float
    seconds_in_pieces: float
    quadratic: bool


@dataclass(frozen=True, kw_only=True)
class LimitsRun(Run):
    """Is a run on `limits`, which can also time the detector."""

    measure_growth: Callable[[], Sequence[Growth]] = field(repr=False)
    """Only the item that needs it spends the time."""


def run_limits(
    detector: Detector, documents: Sequence[Document], labels: Labels, limits: Limits, progress: Progress
) -> LimitsRun:
    """Takes each text through the detector by itself. With a gateway, it takes every route."""
    prepare(detector, limits.language)  # loading is no hang
    if carrier := detector.carrier:
        documents = [copy for document in documents for copy in carrier.on_every_route(document)]
    runs: list[Run] = []
    for done, document in enumerate(documents):
        progress(done, len(documents))
        runs.append(attempt(partial(run_detector, detector, [document], labels), document, limits))
    sent = [run.documents[0] for run in runs]
    answers = [_as_scored(run.documents[0], run.answers[0]) for run in runs]
    notes = dict.fromkeys(note for run in runs for note in run.setup.notes)
    labelled = all(run.labelled for run in runs if not run.refused)
    lost = _lost_at_limits(score(sent, [answer.predictions for answer in answers], labels))
    setup = runs[-1].setup._replace(notes=(*notes, *lost), labelled=labelled)
    seconds = sum(run.seconds for run in runs)
    return LimitsRun(
        sent, answers, labels, setup, seconds, measure_growth=partial(measure_growth, detector, limits)
    )


def _as_scored(document: Document, answer: Answer) -> Answer:
    """Makes a text that was refused as too long show no value, and no false alarm: `refusals` counts it."""
    if answer.refusal is not Refusal.TOO_LONG:
        return answer
    return answer._replace(
        predictions=[Prediction(span.start, span.end, span.entity) for span in document.spans]
    )


def _lost_at_limits(scores: Scores) -> Iterator[str]:
    """Points out the leaks that only size or repetition causes, since a first recording excuses them."""
    outcomes = [outcome for cell in scores.cells.values() for outcome in cell.outcomes]
    within_reach = {_value(one) for one in outcomes if one.document.tags["input"] == "short" and one.masked}
    lost = [one for one in outcomes if not one.masked and _value(one) in within_reach]
    if lost:
        smallest = min((one.document for one in lost), key=lambda document: len(document.text))
        values = counted(
            len(lost),
            "value that is masked in a short text leaks",
            "values that are masked in a short text leak",
        )
        yield f"{LIMITS}: {values} in another; the smallest is {recipe_of(smallest)}"


def _value(outcome: Outcome) -> tuple[str, str]:
    """Gives a value with its route, if it took one of several."""
    _, _, route = outcome.document.id.partition("@")
    return outcome.document.text[outcome.span.start : outcome.span.end], route


def attempt(call: Callable[[], T], document: Document, limits: Limits) -> T:
    """Makes a call on one text under the time-out. An error says how to make that text again."""
    try:
        if not limits.in_process:
            return call()
        with Alarm() as alarm:
            return alarm.within(limits.timeout, call)
    except Hang:
        lines = [
            f"the detector hangs on {recipe_of(document)}: no answer in {limits.timeout:g} seconds",
            "if it is only slow, set limits = { top_size = ..., timeout = ... } in its table",
        ]
    except DetectorError as error:
        lines = [str(error), f"the input: {recipe_of(document)}"]
        if len(document.text) > _MAY_BE_TOO_LONG:
            lines.append("if that is how it refuses an oversized text, name it as too_long in its table")
    raise DetectorError("\n".join(lines))


def measure_growth(detector: Detector, limits: Limits) -> list[Growth]:
    """Times the detector on each kind of long input."""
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
    """Times one size, until a try looks linear. No two texts are the same, as a guard may keep answers."""

    def text(size: int, number: int) -> Document:
        # A blocker may stop at a value before its slow pattern has run.
        document = run_of(name, size, with_values=not detector.policy.blocks)
        ending = " " + "".join("abcdefghij"[int(digit)] for digit in str(number))
        return document._replace(language=limits.language, text=document.text + ending)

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
    """Measures CPU time. The collector is off meanwhile, as its pauses depend on all else in the process."""

    def work() -> float:
        started = process_time()
        for document in documents:
            try:
                detector.exercise(document)
            except Exception as error:
                if not detector.policy.refusal_in(error):
                    raise
        return process_time() - started

    with collector_paused():
        return attempt(
            lambda: guarded(work, "the detector failed", detector.has_seen_private_text), documents[0], limits
        )
