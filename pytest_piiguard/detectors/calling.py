"""Calls a detector, or other code of the user's, so that nothing it does can pass for success.

`guarded` turns whatever the code raises into a `DetectorError`, `ask` turns a configured refusal into an
answer, and `silenced` keeps what the code prints about a private text out of pytest's output.
"""

import logging
import os
import string
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import TypeVar

from ..entities import LABEL_WORDS, REDACTED
from ..errors import DetectorError, PiiguardError
from ..model import Answer, Document, Prediction
from ..patching import patched
from ..text.characters import is_telling
from ..text.offsets import outside, united
from .base import Detector
from .policy import ReturnedRefusal

T = TypeVar("T")
Progress = Callable[[int, int], None]
"""This is called with the number of documents that are done, and their total."""


def no_progress(done: int, total: int) -> None:
    """Shows nothing, for a run that has no progress bar."""


class Stopped(DetectorError):
    """Says that the code timed out, exited or skipped. Calling it again might hang."""


def guarded(call: Callable[[], T], failed: str, private: bool) -> T:
    """Makes a call, and raises a `DetectorError` that begins with `failed` if the call raises anything.

    That includes SystemExit and pytest's skip, either of which would end in a green build. If the call has
    `private` text, the error leaves the exception's message out.
    """
    try:
        return call()
    except KeyboardInterrupt as interrupt:
        if private:  # --full-trace would print the arguments of the detector's frames
            raise interrupt.with_traceback(None) from None
        raise
    except PiiguardError as error:
        problem = (Stopped if isinstance(error, Stopped) else DetectorError)(
            f"{failed}: {error}{_quoted(error, private)}"
        )
    except BaseException as error:
        ordinary = isinstance(error, Exception) and not isinstance(error, TimeoutError)
        problem = (DetectorError if ordinary else Stopped)(f"{failed}: {_describe(error, private)}")
    raise problem  # outside the handler, so that it carries neither the original nor its frames


def _quoted(error: PiiguardError, private: bool) -> str:
    """Returns the lines that another program wrote before an error, unless they may be private."""
    if not (isinstance(error, DetectorError) and error.quoted):
        return ""
    if private:
        return "\n(what it wrote may quote your data; --piiguard-show-values prints it)"
    return f"\n{error.quoted}"


def _describe(error: BaseException, private: bool) -> str:
    """Returns an exception's type, its message unless that may be private, and a few of its frames."""
    text = "(its message may quote your data; --piiguard-show-values prints it)" if private else str(error)
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not Path(frame.filename).is_relative_to(Path(__file__).parents[1])]
    places = [f"  at {frame.filename}:{frame.lineno} in {frame.name}" for frame in (theirs or frames)]
    places = [place for place in places if "<frozen " not in place]
    shown = places if len(places) <= 4 else [*places[:2], "  ...", *places[-2:]]
    return "\n".join([f"{type(error).__name__}: {text}", *shown])


def ask(detector: Detector, batch: Sequence[Document]) -> Sequence[Answer]:
    """Returns the detector's answers for a batch. A configured refusal is an answer, and a crash raises."""
    try:
        return detector.answer(batch)
    except Exception as error:
        refusal = detector.policy.refusal_in(error)
        if refusal is None:
            raise
        raised = error
    if len(batch) > 1:  # which of them was refused?
        return [answer for one in batch for answer in ask(detector, [one])]
    return [Answer(_kept_back(detector, batch[0], raised), refusal)]


def _kept_back(detector: Detector, document: Document, error: Exception) -> list[Prediction]:
    """Returns the stretches of a text that a refusal keeps back, which as a rule is all of it.

    A returned string goes on in the text's place, so `"Blocked: " + text` keeps back nothing. An exception
    or an HTTP status only goes back to the caller, who has the text already.
    """
    text = document.text
    shown = _repeated(document, error, detector.policy.hashes)
    if not shown:
        return [Prediction(0, len(text), REDACTED)] if text else []
    # The guard's own words may be in the text by chance. Those stay in its refusal when the text loses them.
    without = "".join([_another_character(one) if at in shown else one for at, one in enumerate(text)])
    try:
        detector.answer([document._replace(text=without)])
    except Exception as second:
        if not detector.policy.refusal_in(second):
            raise
        shown -= _repeated(document, second, detector.policy.hashes)
    kept = outside((0, len(text)), united((at, at + 1) for at in shown))
    return [Prediction(start, end, REDACTED) for start, end in kept if any(map(is_telling, text[start:end]))]


def _repeated(document: Document, error: Exception, hashes: bool) -> set[int]:
    """Returns the offsets of the text that a returned refusal shows after its configured start."""
    if not isinstance(error, ReturnedRefusal) or not error.rest:
        return set()
    from ..visibility.copies import Copies

    text, values = document.text, united(span[:2] for span in document.spans if span.entity != REDACTED)
    # The name of an entity, as in "Blocked: PESEL", is the guard's own word, though it may need it to refuse.
    words = [word for word in error.rest.split() if word.strip(string.punctuation).lower() not in LABEL_WORDS]
    if text.strip() in error.rest:
        return set(range(len(text)))
    copies = Copies(text, [], [" ".join(words)], hashes).among([(0, len(text))], values)
    return {at for copy in copies for at in range(copy.start, copy.end)}


def _another_character(character: str) -> str:
    """Returns another character of the same sort, so that the guard is likely to refuse the text again."""
    if character.isdigit():
        return "2" if character == "1" else "1"
    other = "z" if character in "qQ" else "q"
    return other.upper() if character.isupper() else other if character.isalpha() else character


@contextmanager
def silenced() -> Iterator[None]:
    """Drops all that is printed, logged or warned meanwhile, also by native code and by threads."""
    with ExitStack() as stack:
        nowhere = stack.enter_context(open(os.devnull, "w", errors="replace"))
        _flush()
        for descriptor in (1, 2):  # for native code, and for streams that were bound earlier
            saved = os.dup(descriptor)
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, descriptor)
            os.dup2(nowhere.fileno(), descriptor)
        stack.callback(_flush)
        # pytest's captures are streams of their own, and a logger such as loguru's keeps the one it met.
        for stream in (sys.stdout, sys.stderr):
            for layer in (stream, getattr(stream, "buffer", None)):
                if hasattr(layer, "__dict__"):
                    stack.enter_context(patched(layer, {"write": len}))
        # pytest would report these later, with their messages.
        stack.enter_context(patched(threading, {"excepthook": lambda arguments: None}))
        stack.enter_context(patched(sys, {"unraisablehook": lambda arguments: None}))
        stack.enter_context(redirect_stdout(nowhere))
        stack.enter_context(redirect_stderr(nowhere))
        stack.enter_context(warnings.catch_warnings(record=True))
        stack.callback(logging.disable, logging.root.manager.disable)
        logging.disable(sys.maxsize)
        yield


def _flush() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        if stream:
            stream.flush()
