"""Turns a guard's refusal into predictions. What the refusal itself repeats of the text is not protected."""

import string
from dataclasses import replace

from ..detectors.base import Detector
from ..detectors.policy import ReturnedRefusal
from ..entities import LABEL_WORDS
from ..model import Document, Prediction
from ..text.characters import is_telling
from ..text.ranges import outside, united


def refused_spans(detector: Detector, document: Document, error: Exception, label: str) -> list[Prediction]:
    """Gives the stretches of a text that a refusal keeps back, which as a rule is all of it.

    A returned string goes on in the text's place, so `"Blocked: " + text` keeps back nothing. An exception
    or an HTTP status only goes back to the caller, who has the text already.
    """
    text = document.text
    shown = _repeated(text, error)
    if not shown:
        return [Prediction(0, len(text), label)] if text else []
    # The guard's own words may be in the text by chance. Those stay in its refusal when the text loses them.
    without = "".join([_other(one) if at in shown else one for at, one in enumerate(text)])
    try:
        detector.detect_documents([replace(document, text=without)])
    except Exception as second:
        if not detector.policy.label_for(second):
            raise
        shown -= _repeated(text, second)
    kept = outside((0, len(text)), united((at, at + 1) for at in shown))
    return [Prediction(start, end, label) for start, end in kept if any(map(is_telling, text[start:end]))]


def _repeated(text: str, error: Exception) -> set[int]:
    """Gives the offsets of the text whose characters a returned refusal shows after its configured start."""
    if not isinstance(error, ReturnedRefusal) or not error.rest:
        return set()
    from ..redaction.carriers.reading import copied_in

    # The name of an entity, as in "Blocked: PESEL", is the guard's own word, though it may need it to refuse.
    words = [word for word in error.rest.split() if word.strip(string.punctuation).lower() not in LABEL_WORDS]
    return set(range(len(text))) if text.strip() in error.rest else copied_in(text, " ".join(words))


def _other(character: str) -> str:
    """Gives another character of the same sort, so that the guard is likely to refuse the text again."""
    if character.isdigit():
        return "2" if character == "1" else "1"
    other = "z" if character in "qQ" else "q"
    return other.upper() if character.isupper() else other if character.isalpha() else character
