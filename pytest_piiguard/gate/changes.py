"""Compares a run with its baseline, value by value."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..model import Range
from .baseline import OVERMASKED, Fault, Record
from .pairing import Pair, by_document, pair_documents


class Gone(NamedTuple):
    """What the baseline knew and the corpus has lost: deleted, relabelled, or under another id."""

    documents: Sequence[str] = ()
    """The ids of the documents that are gone or have lost a value, as far as they may be shown."""
    size: int = 0
    """Values for a cell, and documents for the false alarms."""


class Changes(NamedTuple):
    worse: Sequence[Fault] = ()
    """Faults of this run that are new, or larger than they were."""
    better: Sequence[Fault] = ()
    """Faults of the baseline that are gone, or smaller."""
    unrecorded: Sequence[Fault] = ()
    """Faults in documents that the baseline has not seen."""
    gone: Gone = Gone()
    before: Sequence[Fault] = ()
    """The faults of the baseline, with the ids and offsets that they would have in this run."""


def compare(old: Record, new: Record) -> Changes:
    if (old.counts, old.faults, old.seen, old.match) == (new.counts, new.faults, new.seen, new.match):
        return Changes()
    after = by_document(new.faults)
    pairs = pair_documents(old, new)
    same_match = old.match == new.match
    worse: list[Fault] = []
    better: list[Fault] = []
    for pair in pairs:
        faults = after.get(pair.new_id, [])
        worse += _beyond(faults, pair.old_faults, same_match)
        better += _beyond(pair.old_faults, faults, same_match)
    known = {pair.new_id for pair in pairs}
    unrecorded = [fault for fault in new.faults if fault.document not in known]
    before = [fault for pair in pairs for fault in pair.old_faults]
    return Changes(sorted(worse), sorted(better), unrecorded, _gone(old, new, pairs), before)


def _gone(old: Record, new: Record, pairs: Sequence[Pair]) -> Gone:
    if not old.seen:  # a frozen corpus
        return Gone()
    deleted = old.seen.keys() - {pair.old_id for pair in pairs}
    reduced = [pair for pair in pairs if pair.lost_values]
    # Format 1 may hold an id that gives a value away, and without its document that cannot be told.
    shown = [id for id in deleted if old.seen[id].places is not None] + [pair.new_id for pair in reduced]
    if "gold" not in old.counts:
        count = len(deleted) + len(reduced)
        negatives_left = sum(len(new.seen[pair.new_id].places or ()) for pair in pairs)
        return Gone(sorted(shown), max(count, int(negatives_left < old.counts.get("negatives", 0))))
    count = sum(len(old.seen[id].places or ()) or 1 for id in deleted)
    count += sum(pair.lost_values for pair in reduced)
    # Format 1 has no places, only the total.
    values_left = sum(len(new.seen[pair.new_id].places or ()) for pair in pairs)
    return Gone(sorted(shown), max(count, old.counts["gold"] - values_left))


def _beyond(faults: Iterable[Fault], allowed: Sequence[Fault], same_match: bool) -> Iterator[Fault]:
    """Those faults of one document that the allowed ones do not cover."""
    overmasked = sorted(one.place for one in allowed if one.alarm == OVERMASKED)
    values = {one.place: one for one in allowed if one.alarm != OVERMASKED}
    for fault in faults:
        was = values.get(fault.place)
        if fault.alarm == OVERMASKED:
            is_new = not _is_within(fault.place, overmasked)
        elif fault.alarm:
            is_new = was is None
        else:
            shows_more = not all(_is_within(run, was.visible if was else ()) for run in fault.visible)
            is_new = shows_more or (same_match and fault.missed and not (was and was.missed))
        if is_new:
            yield fault


def _is_within(inner: Range, outer: Sequence[Range]) -> bool:
    """`outer` is in order, and its ranges do not overlap."""
    start, end = inner
    after = bisect_right(outer, start, key=lambda one: one[0])
    return after > 0 and end <= outer[after - 1][1]
