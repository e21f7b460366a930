"""Compares a run with its baseline, value by value."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol, TypeVar

from ..model import Place, Range
from .baseline import OVERMASKED, Fault, Record
from .pairing import Pair, by_document, pair_documents

Loss = Literal["new leak", "larger leak", "lost match"]


class Placed(Protocol):
    @property
    def where(self) -> Place: ...


P = TypeVar("P", bound=Placed)


class Gone(NamedTuple):
    """What the baseline knew and the corpus has lost: deleted, relabelled, or under another id."""

    documents: Sequence[str] = ()
    """The ids of the documents that are gone or have lost a value, as far as they may be shown."""
    size: int = 0
    """In values or in documents, as `Record.evidence` says."""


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
    """What is worse and what is better in a run than in its baseline."""
    if new.changes is not None:
        return new.changes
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
    # Format 1 has no places, so there only the totals show a loss.
    places_left = sum(len(new.seen[pair.new_id].places or ()) for pair in pairs)
    if new.evidence == "document":
        count = len(deleted) + len(reduced)
        if not count and places_left < old.counts.get("negatives", 0):
            count = 1
        return Gone(sorted(shown), count)
    count = sum(len(old.seen[id].places or ()) or 1 for id in deleted)
    count += sum(pair.lost_values for pair in reduced)
    return Gone(sorted(shown), max(count, old.counts.get("gold", 0) - places_left))


def losses_in(changes: Changes) -> dict[Fault, Loss]:
    """How each value got worse."""
    before = {fault.where: fault.visible for fault in changes.before}
    losses: dict[Fault, Loss] = {}
    for fault in changes.worse:
        if fault.alarm:
            continue
        was_visible = before.get(fault.where, ())
        if all(_is_within(run, was_visible) for run in fault.visible):
            losses[fault] = "lost match"
        else:
            losses[fault] = "larger leak" if was_visible else "new leak"
    return losses


def fixes_among(better: Iterable[P], worse: Iterable[P]) -> list[P]:
    """What got better. A value that shows some characters less and others more got worse instead."""
    worse_places = {fault.where for fault in worse}
    return [fault for fault in better if fault.where not in worse_places]


def version_changes(old: Mapping[str, str], new: Mapping[str, str]) -> list[str]:
    """Lines such as `presidio-analyzer 2.2.360 -> 2.2.361`."""
    lines = []
    for name in sorted({*old, *new}):
        was, now = old.get(name), new.get(name)
        if was != now:
            unset = "false" if "true" in (was, now) else "(none)"  # a switch is recorded only when it is on
            lines.append(f"{name} {unset if was is None else was} -> {unset if now is None else now}")
    return lines


def without_losses(new: Record, losses: Sequence[Fault], before: Sequence[Fault]) -> tuple[Fault, ...]:
    """The faults of a run, with those of its losses put back to what the baseline had in their place."""
    faults, earlier = set(new.faults).difference(losses), by_document(before)
    for loss in losses:
        for was in earlier.get(loss.document, ()):
            overlaps = was.start < loss.end and loss.start < was.end
            if was.place == loss.place or (overlaps and was.alarm == loss.alarm == OVERMASKED):
                faults.add(was)
    return tuple(sorted(faults))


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
