"""Finds the shortest call that still shows a fault of a red gate.

The guard is asked after the verdict, which nothing here can change. A fault that does not show in a call of
its own, as with a guard that keeps state, gets no reproduction.
"""

from dataclasses import asdict
from typing import NamedTuple

from ..baseline.record import FAILED
from ..carriers.stream import AT, StreamCarrier
from ..detectors.base import Detector
from ..detectors.registry import GATEWAY, URL
from ..entities import REDACTED, Labels
from ..gate.items import FaultEntry
from ..model import NO_TAGS, Document, ItemKey, Negative, Span, Tags
from ..report.calls import Reproduction
from .bases import NEED_A_CUE
from .checking import is_model
from .layouts import failing_stream
from .showing import Guard, shown_call
from .shrinking import shrunk
from .trials import Asker, Trial

_CALLS, _COSTLY_CALLS, _TO_SHOW = 200, 40, 10
_WORDS_OF_A_CUE = 4
_SHORT = 60


class Suspect(NamedTuple):
    """Holds a fault with the document that it is in, and the way in which that was sent."""

    key: ItemKey
    fault: FaultEntry
    document: Document
    layout: Tags = NO_TAGS
    was_masked_bare: bool = False
    """Its item has lost a value with no telling word nearby, so the guard did not need such a word."""


def reproduction_of(
    suspect: Suspect, guard: Guard, detector: Detector, labels: Labels
) -> Reproduction | None:
    """Shrinks the input of one fault, and shows the call. Private text is never sent again or shown."""
    document, fault = suspect.document, suspect.fault
    if document.private or not (fault.visible or fault.alarm):
        return None
    is_costly = is_model(guard.spec) or guard.spec.kind in (URL, GATEWAY)
    budget = _COSTLY_CALLS if is_costly else _CALLS
    asker = Asker(detector, document.language_for_detectors, labels, budget, guard.spec.limits.timeout)

    def fails(trial: Trial) -> bool:
        outcome = asker.outcome(trial)
        return outcome is not None and bool(outcome.problem if fault.alarm == FAILED else outcome.is_wrong)

    whole = Trial.in_document(document, _mark_of(suspect))._replace(layout=suspect.layout)
    with asker:
        trial = next(filter(fails, _simpler_ways(whole, guard)), None)
        if trial is None:
            return None
        if trial.layout.get("chunks", "whole") != "whole" and fault.alarm != FAILED:
            trial = failing_stream(asker, trial, ways=()) or trial
        # A probe is short already, and its few other characters may be what the pattern needs.
        if trial.entity != REDACTED or len(trial.text) - len(trial.value.text) > _SHORT:
            trial = shrunk(trial, fails, _WORDS_OF_A_CUE * _needs_words(suspect, trial, guard))
        asker.budget += _TO_SHOW
        call = shown_call(asker, guard, trial)
    if call is None:
        return None
    return Reproduction(**asdict(call), item=suspect.key.id, where=fault.where)


def _mark_of(suspect: Suspect) -> Span | Negative:
    """Gives the value that a fault is in. For a result that is not valid, any value will do."""
    document, (_, start, end) = suspect.document, suspect.fault.where
    if suspect.fault.alarm == FAILED or suspect.fault.document != document.id:
        return document.spans[0] if document.spans else Span(0, len(document.text), REDACTED)
    if suspect.fault.alarm:
        return Negative(start, end, "clean text")
    return next((one for one in document.spans if one[:2] == (start, end)), Span(start, end, REDACTED))


def _simpler_ways(trial: Trial, guard: Guard) -> list[Trial]:
    """Lists the ways to send a trial, from the plainest to the one in which it failed.

    A gateway keeps its route, since another may always have leaked.
    """
    ways = [] if guard.spec.kind == GATEWAY else [trial._replace(layout=NO_TAGS)]
    if "chunks" not in trial.layout:
        return [*ways, trial]
    whole, own = (
        trial._replace(layout={**trial.layout, **one}) for one in (StreamCarrier.plainest, {"ending": "kept"})
    )
    if own.layout["chunks"].startswith(AT):
        own = own._replace(cut=int(own.layout["chunks"].removeprefix(AT)) - len(own.before))
    ending_early = [one.between(one.excerpt.before) for one in (whole, own)]
    return [*ways, whole, own, *ending_early]


def _needs_words(suspect: Suspect, trial: Trial, guard: Guard) -> bool:
    """Tells whether the words before a value must stay, since without them it may always have failed."""
    if trial.entity in ("", REDACTED, *NEED_A_CUE) or is_model(guard.spec):
        return True
    return trial.value.tags.get("context") in ("cue", "key") and not suspect.was_masked_bare
