"""Keeps luck out of the pins of probes, for a guard that writes random tokens or fakes.

A random `AGE-41152` has the 115 that it replaced, and one reply seems to hide a digit that the next seems to
show. Among a thousand probes, that happens in every run. So a recording pins only what further replies hide
too, and a pin is lost only if further replies show it too. A guard that repeats itself is not asked on.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import starmap

from ...baseline.changes import PinnedText
from ...baseline.pins import Pin, Pins, joined_pins, pins_within, places_of
from ...detectors.calling import no_progress
from ...model import Answer, Range
from ...text.offsets import in_both, overlapping, united
from ...visibility.changes import left_of
from .replay import Masking

_MORE_REPLIES = 3
_MOST_REPLIES = 8
"""New pins must hold in `_MORE_REPLIES` in a row, and those that have not after so many are given up."""


def without_luck(text: PinnedText, answer: Answer, masking: Masking, updating: bool) -> PinnedText:
    """Corrects what is masked in a probe, given the answer that showed it."""
    if not answer.edits or text.now == text.before:
        return text
    masking = replace(masking, cache=None, progress=no_progress)
    text = text._replace(now=_with_unlucky_pins(text, answer, masking))
    return text._replace(now=_without_lucky_pins(text, answer, masking)) if updating else text


def _with_unlucky_pins(text: PinnedText, answer: Answer, masking: Masking) -> Pins:
    """Adds the lost pins that another reply hides.

    A pin in which the guard has replaced nothing stays lost, so that failing now and again does not pass.
    """
    before, now = text.before or (), text.now
    edits = [edit[:2] for edit in answer.edits]
    replaced = [one for one in places_of(before) if overlapping(edits, *one)]
    for _ in range(_MORE_REPLIES):
        if not (lost := left_of(text.document.text, replaced, places_of(now))):
            break
        again, is_the_same = _ask_again(text, before, answer, masking)
        if is_the_same:
            break
        now = joined_pins([*now, *starmap(Pin, in_both(lost, again))])
    return now


def _without_lucky_pins(text: PinnedText, answer: Answer, masking: Masking) -> Pins:
    """Drops the new pins that another reply shows."""
    now, in_a_row = text.now, 0
    old = pins_within(text.before or (), places_of(now))
    for _ in range(_MOST_REPLIES):
        if not left_of(text.document.text, places_of(now), places_of(old)):
            return now
        again, is_the_same = _ask_again(text, now, answer, masking)
        held = united([*places_of(old), *again])
        if left_of(text.document.text, places_of(now), held):
            now, in_a_row = pins_within(now, held), 0
        elif is_the_same or (in_a_row := in_a_row + 1) >= _MORE_REPLIES:
            return now
    return old


def _ask_again(
    text: PinnedText, pins: Pins, answer: Answer, masking: Masking
) -> tuple[Sequence[Range], bool]:
    """Gives what a new reply hides, and whether it is the first one over again."""
    (masked,), run = masking.mask([text.document], [pins])
    return places_of(masked), run.answers[0].edits == answer.edits
